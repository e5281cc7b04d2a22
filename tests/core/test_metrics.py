from pathlib import Path

from prometheus_client.metrics import MetricWrapperBase

from newsvane import metrics


def documented(metric):
    (family,) = metric.describe()
    name = family.name + ("_total" if family.type == "counter" else "")
    labels = ", ".join(f"`{label}`" for label in metric._labelnames)
    return f"| `{name}` | {labels} | {family.documentation} |"


def test_the_operations_page_lists_every_metric():
    page = (Path(__file__).parents[2] / "docs/operations.md").read_text().splitlines()
    rows = [documented(metric) for metric in vars(metrics).values() if isinstance(metric, MetricWrapperBase)]
    assert [line for line in page if line.startswith("| `newsvane_")] == rows
