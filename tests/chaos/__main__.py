"""The full chaos run: `make chaos`, or `python -m tests.chaos --help`."""

import argparse
import io
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from tests.chaos.mutants import mutant
from tests.chaos.run import Plan, run_chaos

FAULTS = ["kill"] * 20 + ["terminate", "kill_alerter"] * 3
FAULTS += ["freeze", "restart_broker", "kill_redis", "empty_redis", "watch_another"]
PARTS = ["faults", "recovery", "three-brokers", "commit-before-produce", "no-rev-guard"]


def plan_of(part, seed, headlines, folder):
    if part == "faults":
        return Plan(headlines, FAULTS, seed, kafka={"max_partitions": 24})
    if part == "recovery":  # Without a backlog or other faults, which would be timed too.
        return Plan(8000, ["kill", "terminate"] * 4, seed, kafka={"max_partitions": 24})
    if part == "three-brokers":
        kafka = {"max_partitions": 6, "replication": 3, "min_insync": 2}
        return Plan(headlines // 10, ["lose_broker", "kill", "terminate"], seed, brokers=3, kafka=kafka)
    kafka = {"max_partitions": 6, "session_timeout": 3}
    return Plan(
        headlines // 5, ["kill"] * 5, seed, kafka=kafka, worker_env=mutant(part, folder=folder), settle=0
    )


def main():
    parser = argparse.ArgumentParser(description="Faults under load, then a check that nothing was lost.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--headlines", type=int, default=500_000)
    parser.add_argument("--only", choices=PARTS, action="append")
    options, good = parser.parse_args(), True
    for part in options.only or PARTS:
        with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as logs:
            plan = plan_of(part, options.seed, options.headlines, Path(folder))
            failures, chaos = run_chaos(plan, Path(folder), lambda line: print(" ", line, file=sys.stderr))
        # A worker with a planted bug must fail the check, or the check proves nothing.
        as_expected = bool(failures) == bool(plan.worker_env)
        good &= as_expected
        if not as_expected:
            print(logs.getvalue(), file=sys.stderr)
        print(f"{part}: {'ok' if as_expected else 'FAILED'}, {len(chaos.workload.titles):,} articles")
        for failure in failures:
            print(f"  the check found: {failure}")
        for fault, seconds in chaos.recoveries.items():
            if part == "recovery":
                print(f"  from {fault} to no lag: {min(seconds):.1f} to {max(seconds):.1f} s")
    return 0 if good else 1


sys.exit(main())
