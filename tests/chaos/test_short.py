import pytest

from tests.chaos.check import count_failures
from tests.chaos.mutants import mutant
from tests.chaos.run import Plan, lag, publish, run_chaos
from tests.chaos.workload import Workload
from tests.support import eventually, start_role


@pytest.mark.timeout(420)
def test_nothing_is_lost_under_every_fault(tmp_path):
    faults = ["kill", "terminate", "kill_alerter", "freeze", "restart_broker", "kill_redis", "empty_redis"]
    plan = Plan(
        16_000, [*faults, "watch_another"], kafka={"max_partitions": 3, "session_timeout": 3}, settle=60
    )
    failures, _ = run_chaos(plan, tmp_path)
    assert failures == []


@pytest.mark.parametrize(
    ("faults", "finding"),
    [
        (["die-before-produce", "commit-before-produce"], "ids are missing"),
        (["no-rev-guard"], "buckets differ"),
    ],
)
def test_the_check_notices_a_planted_bug(settings, tmp_path, faults, finding):
    workload = Workload(seed=1)
    worker = start_role(settings, "worker", env=mutant(*faults, folder=tmp_path))
    publish(settings, workload.messages(2000))
    eventually(lambda: not worker.running or lag(settings) == 0)
    if not worker.running:
        start_role(settings, "worker")
        eventually(lambda: lag(settings) == 0)
    assert any(finding in failure for failure in count_failures(settings, workload))
