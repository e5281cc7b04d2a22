"""What a second worker, or ten times the backlog, watchlist or history, does to the cost of a headline."""

import statistics

from benchmarks.pipeline.arena import WARM_UP, WORKER, Cost, in_rounds


def _round(arena, messages, large):
    yield "One worker", arena.race([WORKER], messages)
    yield "Two workers", arena.race([WORKER] * 2, messages)
    yield "Ten times the watchlist", arena.race([WORKER], messages, companies=5000)
    with arena.running([WORKER]) as (settings, processes):
        yield "Ten times the backlog", arena.work_off(settings, processes, large)
        yield (
            "After ten times the history",
            arena.work_off(settings, processes, messages, WARM_UP + len(large)),
        )


def scaling(arena, count, rounds):
    messages, large = arena.corpus.messages(count), arena.corpus.messages(10 * count, seed=1)
    runs = in_rounds(rounds, lambda: _round(arena, messages, large))
    yield "| | Workers' CPU µs | Kafka's | Redis's | Headlines a second | Lowest to highest | A worker's MB |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    for name, costs in runs.items():
        cost, rates = Cost(*map(statistics.median, zip(*costs, strict=True))), [1e6 / c.wall for c in costs]
        cpu = f"{cost.cpu:.1f} | {cost.kafka:.1f} | {cost.redis:.1f}"
        spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
        yield f"| {name} | {cpu} | {1e6 / cost.wall:,.0f} | {spread} | {cost.megabytes:.0f} |"
