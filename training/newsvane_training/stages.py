"""A recipe's slow stages, each made once for a work folder."""

import logging
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from msgspec import msgpack

from newsvane.model.predictions import Floats
from newsvane_training.outputs import replacing

Stage = TypeVar("Stage")
log = logging.getLogger(__name__)


def kept(path: Path, make: Callable[[], Stage]) -> Stage:
    if not path.exists():
        log.info("making %s", path)
        with replacing(path) as part:
            part.write_bytes(msgpack.encode(make(), enc_hook=_packed))
    return cast(Stage, msgpack.decode(path.read_bytes(), ext_hook=lambda _, packed: np.load(BytesIO(packed))))


def _packed(array: Floats) -> msgpack.Ext:
    np.save(content := BytesIO(), array)
    return msgpack.Ext(0, content.getvalue())
