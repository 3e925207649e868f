import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dessandbox.studies.statistics import Scores, cliques, critical_difference, holm, t_test, wilcoxon

# Demšar (2006), Table 6: the AUC of C4.5 and three variants on 14 data sets. Two pairs that print alike or nearly so
# have a fourth digit here, which gives them the ranks that he prints: on iris a tie, and on voting none.
DEMSAR = {
    "C4.5": [0.763, 0.599, 0.954, 0.628, 0.882, 0.936, 0.661, 0.583, 0.775, 1, 0.940, 0.619, 0.972, 0.957],
    "m": [0.768, 0.591, 0.971, 0.661, 0.888, 0.931, 0.668, 0.583, 0.838, 1, 0.962, 0.666, 0.981, 0.978],
    "cf": [0.771, 0.590, 0.968, 0.654, 0.886, 0.916, 0.609, 0.563, 0.866, 1, 0.965, 0.614, 0.9751, 0.946],
    "m+cf": [0.798, 0.569, 0.967, 0.657, 0.898, 0.931, 0.685, 0.625, 0.875, 1, 0.962, 0.669, 0.975, 0.970],
}


def scores(by_method, failed=(), measure="accuracy"):
    """From {method: scores, shape (data sets, runs)}."""
    rows = [
        (f"d{dataset}", run, method, value, "failed" if (method, dataset, run) in failed else "ok", "it broke")
        for method, values in by_method.items()
        for (dataset, run), value in np.ndenumerate(np.reshape(values, (len(values), -1)))
    ]
    table = pd.DataFrame(rows, columns=["dataset", "run", "spec", measure, "status", "error"])
    return Scores.from_table(table, by_method, measure)


def test_demsars_worked_example():
    found = scores(DEMSAR)
    assert found.ranks[list(DEMSAR)].tolist() == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    assert found.omnibus.f == pytest.approx(3.69, abs=0.005) and found.omnibus.df == (3, 39) and found.differ
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)
    tests = found.against("C4.5")
    assert tests.ranks.to_dict() == pytest.approx({"m+cf": 0.016, "m": 0.019, "cf": 0.607}, abs=0.002)
    assert (tests.ranks_holm < 0.05).to_dict() == {"m+cf": True, "m": True, "cf": False}
    # His Table 2: the smaller sum of ranks is 12, and the method is better on 11 sets once ties are split.
    z = (12 - 14 * 15 / 4) / np.sqrt(14 * 15 * 29 / 24)
    assert tests.wilcoxon["m"] == pytest.approx(2 * stats.norm.cdf(z), abs=2e-4)
    assert tests.loc["m", ["better", "level", "worse"]].tolist() == [10, 2, 2]
    assert tests.sign["m"] == pytest.approx(stats.binomtest(11, 14).pvalue)


def test_without_ties_the_f_comes_from_scipys_chi_squared():
    values = np.random.default_rng(0).random((4, 9))
    chi2 = stats.friedmanchisquare(*values).statistic
    assert scores(dict(zip("abcd", values, strict=True))).omnibus.f == pytest.approx(8 * chi2 / (27 - chi2))


@pytest.mark.parametrize(
    "gains", [[1], [0, 0], [2, -1, 3, 4, 5], [1, 1, -1, 0, 2, 2], [0, 0, -3, -3, -1], range(-3, 12)]
)
def test_wilcoxons_p_value_is_scipys_also_with_ties(gains):
    gains = np.array(gains) / 100
    expected = stats.wilcoxon(gains, zero_method="zsplit").pvalue if gains.any() else 1
    assert wilcoxon(gains) == pytest.approx(expected)


def test_holm():
    assert holm(pd.Series([0.04, 0.01, np.nan, 0.03])).tolist() == pytest.approx(
        [0.06, 0.03, np.nan, 0.06], nan_ok=True
    )


def test_the_critical_difference_is_the_papers():
    assert critical_difference(7, 20) == pytest.approx(2.014, abs=5e-4)


@pytest.mark.parametrize(("share", "ratio"), [(0.2, 1 / 4), (0.5, 1)])
def test_the_corrected_test_is_nadeau_and_bengios(share, ratio):
    gains = np.random.default_rng(0).normal(0.01, 0.02, 25)
    t = gains.mean() / np.sqrt((1 / 25 + ratio) * gains.var(ddof=1))
    assert t_test(gains, share) == pytest.approx(2 * stats.t.sf(t, 24))
    assert t_test(gains, 0) == pytest.approx(stats.ttest_rel(gains, 0 * gains).pvalue)
    assert (t_test(np.zeros(5), share), t_test(np.full(2, 0.1), share)) == (1, 0.5)


@pytest.mark.parametrize(("measure", "sign"), [("accuracy", 1), ("log_loss", -1)])
def test_ranks_and_wins_know_which_way_is_better(measure, sign):
    noise = np.random.default_rng(0).normal(0, 0.01, (2, 6, 10))
    found = scores({"good": 0.9 + noise[0], "twin": 0.9 + noise[0], "bad": 0.9 - 0.3 * sign + noise[1]}, (), measure)
    assert found.ranks.to_dict() == {"good": 1.5, "twin": 1.5, "bad": 3} and found.differ
    assert found.by_dataset("good", "corrected", 0.2).sum().to_dict() == {"twin": 0, "bad": -6}
    assert found.against("good").gain.tolist() == pytest.approx([0, -0.3], abs=0.01)


def test_two_methods_are_tested_across_data_sets():
    found = scores({"a": np.linspace(0.5, 0.9, 8), "b": np.linspace(0.51, 0.95, 8)})
    assert found.omnibus is None
    assert found.against("a").loc["b", ["sign", "wilcoxon", "wilcoxon_holm"]].tolist() == pytest.approx([2 / 2**8] * 3)


def test_too_few_data_sets_give_words_in_place_of_a_p_value():
    found = scores({method: np.full((2, 3), value) for method, value in zip("abc", (0.1, 0.2, 0.3), strict=True)})
    assert found.omnibus is None and found.against("a").ranks.isna().all()
    assert "too few data sets" in found.omnibus_obstacle


def test_a_failure_is_left_out_openly():
    found = scores({"a": np.full((3, 2), 0.9), "b": np.full((3, 2), 0.8)}, failed={("b", 1, 0)})
    assert found.complete.index.tolist() == ["d0", "d2"]
    assert found.means.a.notna().all()
    assert found.notes == ["b is left out on d1: 1 run failed (it broke)"]
    assert found.by_dataset("a", "paired", 0.2).b.isna().tolist() == [False, True, False]


def test_cliques():
    assert cliques(pd.Series([1, 1.5, 2, 2.4, 5]), 1) == [(1, 2), (1.5, 2.4)]
