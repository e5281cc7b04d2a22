"""Every contender does the whole job on the same backlog, in interleaved rounds."""

import statistics
import sys

from benchmarks.pipeline.arena import WORKER, peer
from benchmarks.pipeline.stages import NETWORK, stage_costs

ENGINES = ("bytewax", "quix")
# A slow scorer gets this share of the backlog, so that a round takes minutes and not an hour.
SHARES = {
    "ours": 1,
    "vader": 1,
    "tfidf-words": 1,
    "tfidf-letters": 1 / 4,
    "textbook": 1 / 8,
    "minilm": 1 / 80,
}


def throughput(arena, count, rounds, scorers, folder):
    """CPU microseconds for each headline: every round's, by `engine scorer` and by our stages."""
    entries = {"newsvane ours": (WORKER, 1)}
    entries |= {f"{e} {s}": (peer(e, s, folder), SHARES[s]) for s in scorers for e in ENGINES}
    entries |= {
        "faust ours": (peer("faust", "ours", folder), 1 / 80),
        "limit ours": (peer("bare", "ours", folder), 1),
    }
    messages, costs = arena.corpus.messages(count), {name: [] for name in entries}
    stages = []
    for number in range(rounds):
        for name, (command, share) in entries.items():
            limit = name.startswith("limit")
            cost = arena.race([command], messages[: int(count * share)], counts=not limit)
            if limit:
                stages.append(stage_costs(arena, messages))
            costs[name].append(cost.cpu + (stages[-1][NETWORK] if limit else 0))
            print(f"round {number + 1}, {name}: {costs[name][-1]:.1f} µs; {cost}", file=sys.stderr)
    return costs, stages


def table(costs, accuracy):
    ours = statistics.median(costs["newsvane ours"])
    yield "| Engine | Scorer | Macro F1 | CPU µs a headline | Lowest to highest | Our throughput per core |"
    yield "|---|---|--:|--:|--:|--:|"
    for name, runs in costs.items():
        engine, scorer = name.split()
        f1, median = accuracy.get(scorer), statistics.median(runs)
        spread = f"{min(runs):,.1f} to {max(runs):,.1f}"
        cells = engine, scorer, f"{f1:.2f}" if f1 else "", f"{median:,.1f}", spread, f"{median / ours:.2f}×"
        yield f"| {' | '.join(cells)} |"


def stage_table(stages):
    yield "| Stage | CPU µs a headline |"
    yield "|---|--:|"
    for stage in stages[0]:
        yield f"| {stage} | {statistics.median(costs[stage] for costs in stages):.1f} |"


def chart(costs, accuracy, path):
    """Accuracy against speed, with each peer's scorer on its faster engine."""
    from matplotlib.figure import Figure

    labels = {
        "vader": "VADER",
        "tfidf-words": "TF-IDF, words",
        "tfidf-letters": "TF-IDF, words and letters",
        "textbook": "Textbook BiGRU",
        "minilm": "MiniLM, frozen",
    }
    points = {
        label: (min(statistics.median(costs[f"{engine} {scorer}"]) for engine in ENGINES), accuracy[scorer])
        for scorer, label in labels.items()
        if scorer in accuracy
    }
    points["newsvane"] = statistics.median(costs["newsvane ours"]), accuracy["ours"]
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for label, (cost, f1) in points.items():
        ours = label == "newsvane"
        axes.scatter(1e6 / cost, f1, s=90 if ours else 45, color="#0b62d6" if ours else "#6b7280")
        axes.annotate(
            label,
            (1e6 / cost, f1),
            (0, 8),
            textcoords="offset points",
            ha="center",
            size=9,
            weight="bold" if ours else None,
        )
    axes.set(
        xscale="log", xlabel="Headlines a second on one core, whole job", ylabel="Macro F1 for each company"
    )
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.12)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)
