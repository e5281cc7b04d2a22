import json
import socket
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice

from newsvane.records import encode
from newsvane.store.connection import Store
from tests.support import eventually
from tests.support.dashboard import store_history
from tests.support.mentions import alert, mention
from tests.support.recount import redis_of


@contextmanager
def events(web, query="", after=None):
    """Yields an iterator of (id, kind, data), once the stream is open."""

    def parse(lines):
        fields = {}
        for line in lines:
            if line:
                fields.update([line.split(": ", 1)])
                continue
            if "data" in fields:
                yield fields.get("id"), fields["event"], json.loads(fields["data"])
            fields = {}

    with web.stream("GET", f"events{query}", headers={"last-event-id": after} if after else {}) as answer:
        assert answer.headers["content-type"].startswith("text/event-stream")
        yield parse(answer.iter_lines())


def add_alerts(web, count, padding=0):
    pipe = redis_of(web.settings).pipeline()
    for number in range(count):
        pipe.xadd(Store(web.settings).key("events"), {"alert": encode(alert(number, note="x" * padding))})
    return [entry.decode() for entry in pipe.execute()]


def test_events_are_filtered_and_resume_where_a_client_left(web):
    now = datetime.now(UTC)
    with events(web) as everything, events(web, "?kind=alert&company=fennet") as few:
        store_history(web.settings, [mention("Dunlow fined", company="Dunlow", start=now)])
        store_history(web.settings, [mention("Fennet fined", company="Fennet", start=now)])
        seen = list(islice(everything, 4))
        assert [kind for _, kind, _ in seen] == ["mention", "alert", "mention", "alert"]
        assert next(few) == seen[3]
    with events(web, after=seen[0][0]) as resumed:
        assert list(islice(resumed, 3)) == seen[1:]
    assert web.get("events", headers={"last-event-id": "yesterday"}).status_code == 422


def test_a_client_that_never_reads_holds_up_no_other(web):
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stalled.connect(("127.0.0.1", int(web.url.rpartition(":")[2])))
        stalled.sendall(b"GET /api/v1/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 200"
        with events(web) as reader:
            # More than the sockets hold, and more than the server buffers.
            ids = add_alerts(web, 1500, padding=4000) + add_alerts(web, 3000, padding=4000)
            assert [id for id, _, _ in islice(reader, len(ids))] == ids
    eventually(lambda: "newsvane_open_streams 0.0" in web.get("/metrics").text)


def test_a_client_is_told_when_events_have_left_the_stream(web):
    ids = add_alerts(web, 2100)
    redis_of(web.settings).xtrim(Store(web.settings).key("events"), 10, approximate=False)

    def first_two():
        with events(web, after=ids[0]) as resumed:
            return [(id, kind) for id, kind, _ in islice(resumed, 2)]

    assert first_two() == [(None, "gap"), (ids[-10], "alert")]


def test_it_stops_in_order_with_a_stream_open(web):
    with events(web) as reader:
        web.role.stop()
        assert list(reader) == []
    assert web.role.process.returncode == 0
    assert "Traceback" not in web.role.output
