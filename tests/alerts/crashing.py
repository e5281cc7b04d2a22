"""Runs the alerter and then the notifier again and again, killing each run one step further on."""

import multiprocessing
import os
import signal

from aiokafka import AIOKafkaConsumer
from kafka.admin import MemberToRemove

from newsvane.kafka.topics import admin_client
from newsvane.kafka.writer import Writer
from newsvane.settings.load import load_settings
from newsvane_services.notifier import courier
from newsvane_services.notifier.channel import open_channel
from newsvane_services.notifier.ledger import Ledger
from newsvane_services.notifier.role import run_notifier
from newsvane_streams.alerter import role


def _writes(topic):
    return lambda _, messages: any(name.endswith(topic) and batch for name, batch in messages.items())


STEPS = {
    "alerter": {
        "decisions": (Writer, "send", _writes("decisions")),
        "alerts": (Writer, "send", _writes("alerts")),
        "redis": (role, "queue_decisions", lambda store, pipe, decisions: decisions),
        "commit": (AIOKafkaConsumer, "commit", lambda *_: True),
    },
    "notifier": {
        "send": (courier, "deliver", lambda *_: True),
        "ledger": (Ledger, "delivered", lambda *_: True),
        "commit": (AIOKafkaConsumer, "commit", lambda *_: True),
    },
}


def evict(settings, name):
    """Spares the wait for a killed role's sessions to expire."""
    names = [name] if name == "alerter" else [f"{name}.{one.name}" for one in settings.alerts.destinations]
    with admin_client(settings, "evict a killed process", timeout=60) as admin:
        for group, described in admin.describe_groups(list(map(settings.kafka.group, names))).items():
            if members := [MemberToRemove(member_id=one["member_id"]) for one in described["members"]]:
                admin.remove_group_members(group, members)


def run_until(settings, name, owner, attribute, is_due):
    real = getattr(owner, attribute)

    def fatal(*arguments):
        if is_due(*arguments):
            os.kill(os.getpid(), signal.SIGKILL)
        return real(*arguments)

    setattr(owner, attribute, fatal)
    signal.alarm(120)
    (role.run_alerter if name == "alerter" else run_notifier)(settings)


def main():
    settings = load_settings(None)
    open_channel(settings.alerts.destinations[-1], None)  # The forks then share Apprise's slow start.
    for name, steps in STEPS.items():
        for step, hook in steps.items():
            child = multiprocessing.get_context("fork").Process(
                target=run_until, args=(settings, name, *hook)
            )
            child.start()
            child.join()
            assert child.exitcode == -signal.SIGKILL, f"the {name} did not reach the step {step}"
            evict(settings, name)


if __name__ == "__main__":
    main()
