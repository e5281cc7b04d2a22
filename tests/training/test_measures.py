"""The figures of `evaluate`, against scikit-learn's and SciPy's."""

import numpy as np
import pytest

from newsvane_training.evaluation import measures

metrics = pytest.importorskip("sklearn.metrics")
stats = pytest.importorskip("scipy.stats")


@pytest.mark.parametrize("labels", [[0, 1, 2], [0, 2]])
def test_figures_equal_scikit_learns(labels):
    rng = np.random.default_rng(0)
    truth = rng.choice(labels, 300)
    given = np.where(rng.random(300) < 0.6, truth, rng.integers(0, 3, 300))
    found = measures.figures(truth, given)
    expected = metrics.precision_recall_fscore_support(truth, given, labels=labels)
    classes = [each for each in found.classes.values() if each.rows]
    ours = [[getattr(each, name).value for each in classes] for name in ("precision", "recall", "f1")]
    assert np.allclose(ours, expected[:3], atol=1e-4)
    assert found.macro_f1.low < found.macro_f1.value < found.macro_f1.high
    assert found.macro_f1.value == pytest.approx(expected[2].mean(), abs=1e-4)
    assert found.confusion == metrics.confusion_matrix(truth, given).tolist()
    wilson = stats.binomtest(int((truth == given).sum()), 300).proportion_ci(method="wilson")
    assert (found.accuracy.low, found.accuracy.high) == pytest.approx(tuple(wilson), abs=1e-4)


def test_a_gain_is_paired():
    truth = np.arange(300) % 3
    first = np.where(np.arange(300) < 150, truth, (truth + 1) % 3)
    second = np.where(np.arange(300) < 159, truth, first)
    gain = measures.gain(measures.accuracy, truth, first, second)
    assert 0 < gain.low < gain.value == 0.03 < gain.high < 0.06


def test_calibration_error():
    probabilities = np.array([[0.95, 0.05, 0]] * 4 + [[0.25, 0.2, 0.55]] * 4, np.float32)
    error, bins = measures.calibration(probabilities, np.array([0, 0, 0, 1, 2, 2, 0, 0]))
    assert error == pytest.approx((0.2 + 0.05) / 2)
    assert [(each.rows, each.accuracy) for each in bins] == [(4, 0.5), (4, 0.75)]
