"""The number format in which transformers run."""

import torch


def quickest_floats() -> torch.autocast:
    """bfloat16 where the processor has it. It is twice as fast there, and slower than floats elsewhere."""
    native = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=native)
