"""Several real brokers on loopback."""

from newsvane_services.stack.kafka import LocalKafka
from newsvane_services.stack.process import free_port


class LocalCluster:
    """Brokers that each hold every partition. Any one of three may be lost."""

    def __init__(self, folder, size=3, properties=None):
        voters = [free_port() for _ in range(size)]
        self.brokers = [
            LocalKafka(folder / f"broker-{node}", properties=properties, node=node, voters=voters)
            for node in range(size)
        ]
        self.address = ",".join(broker.address for broker in self.brokers)

    def __enter__(self):
        for broker in self.brokers:
            broker.launch()
        for broker in self.brokers:
            broker.wait_until_ready()
        return self

    def __exit__(self, *_):
        for broker in self.brokers:
            broker.kill()
