"""What a second worker, or ten times the backlog, watchlist or history, does to the cost of a headline."""

from benchmarks.pipeline.arena import WARM_UP, WORKER


def _row(name, cost):
    cpu = f"{cost.cpu:.1f} | {cost.kafka:.1f} | {cost.redis:.1f}"
    return f"| {name} | {cpu} | {1e6 / cost.wall:,.0f} | {cost.megabytes:.0f} |"


def scaling(arena, count):
    messages = arena.corpus.messages(count)
    yield "| | Workers' CPU µs | Kafka's | Redis's | Headlines a second | A worker's MB |"
    yield "|---|--:|--:|--:|--:|--:|"
    yield _row("One worker", arena.race([WORKER], messages))
    yield _row("Two workers", arena.race([WORKER] * 2, messages))
    yield _row("Ten times the watchlist", arena.race([WORKER], messages, companies=5000))
    with arena.running([WORKER]) as (settings, processes):
        large = arena.corpus.messages(10 * count, seed=1)
        yield _row("Ten times the backlog", arena.work_off(settings, processes, large))
        yield _row(
            "After ten times the history", arena.work_off(settings, processes, messages, WARM_UP + len(large))
        )
