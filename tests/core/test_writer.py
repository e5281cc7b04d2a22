import asyncio

from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from kafka.partitioner.default import murmur2

from newsvane.kafka.scan import scan
from newsvane.kafka.writer import open_writer, split


@hypothesis_settings(derandomize=True, deadline=None)
@given(st.binary(max_size=40), st.integers(1, 24))
def test_keys_go_where_kafkas_own_partitioner_puts_them(key, partitions):
    assert split([(key, b"")], partitions)[(murmur2(key) & 0x7FFFFFFF) % partitions] == [(key, b"")]


def test_a_share_larger_than_a_batch_arrives_whole_and_in_order(settings):
    topic = settings.kafka.topic("headlines")
    messages = [(b"large", bytes([n]) * (600_000 if n == 7 else 100_000)) for n in range(20)]
    messages[3:3] = [(key, b"small") for key in (b"a", b"b", b"c", None)]

    async def write_and_read():
        async with open_writer(settings) as writer:
            await writer.send({topic: messages})
        return [(r.key, r.value) async for records in scan(settings, [topic]) for r in records]

    def by_key(pairs):
        return sorted(pairs, key=lambda pair: pair[0] or b"")

    assert by_key(asyncio.run(write_and_read())) == by_key(messages)
