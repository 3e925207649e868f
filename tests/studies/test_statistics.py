import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dessandbox.studies.statistics import Scores, cliques, critical_difference, t_test


def scores(by_method, failed=()):
    """From {method: accuracies, shape (data sets, runs)}."""
    rows = [
        (f"d{dataset}", run, method, value, "failed" if (method, dataset, run) in failed else "ok", "it broke")
        for method, values in by_method.items()
        for (dataset, run), value in np.ndenumerate(values)
    ]
    return Scores.from_table(
        pd.DataFrame(rows, columns=["dataset", "run", "spec", "accuracy", "status", "error"]), by_method
    )


def test_the_critical_difference_is_the_papers():
    assert critical_difference(7, 20) == pytest.approx(2.014, abs=5e-4)


def test_the_corrected_test_is_nadeau_and_bengios():
    gains = np.random.default_rng(0).normal(0.01, 0.02, 25)
    t = gains.mean() / np.sqrt((1 / 25 + 1 / 4) * gains.var(ddof=1))
    assert t_test(gains, "corrected") == pytest.approx(2 * stats.t.sf(t, 24))
    assert t_test(gains, "paired") == pytest.approx(stats.ttest_rel(gains, 0 * gains).pvalue)
    assert (t_test(np.zeros(5), "corrected"), t_test(np.full(5, 0.1), "corrected")) == (1, 0)


def test_ranks_friedman_and_wins():
    noise = np.random.default_rng(0).normal(0, 0.01, (3, 6, 10))
    found = scores({"good": 0.9 + noise[0], "twin": 0.9 + noise[0], "bad": 0.6 + noise[2]})
    assert found.ranks.to_dict() == {"good": 1.5, "twin": 1.5, "bad": 3}
    assert found.friedman_p == pytest.approx(np.exp(-6))
    assert found.win_tie_loss("good", "corrected").to_numpy().tolist() == [[0, 6, 0, 0], [0, 0, 6, 0]]


def test_too_few_data_sets_give_words_in_place_of_a_p_value():
    found = scores({method: np.full((2, 3), value) for method, value in zip("abc", (0.1, 0.2, 0.3), strict=True)})
    assert found.friedman_p is None
    assert "too few data sets" in found.friedman_obstacle


def test_a_failure_is_left_out_openly():
    found = scores({"a": np.full((3, 2), 0.9), "b": np.full((3, 2), 0.8)}, failed={("b", 1, 0)})
    assert found.complete.index.tolist() == ["d0", "d2"]
    assert found.means.a.notna().all()
    assert found.notes == ["b is left out on d1: 1 runs failed (it broke)"]
    assert found.win_tie_loss("a", "paired").loc["b", "not tested"] == 1


def test_cliques():
    assert cliques(pd.Series([1, 1.5, 2, 2.4, 5]), 1) == [(1, 2), (1.5, 2.4)]
