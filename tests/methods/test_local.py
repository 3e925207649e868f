"""Cases small enough to check by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dessandbox as ds
from dessandbox.arrays import nearest, ranking, top_mask
from tests import plain
from tests.made import pool_voting

# The instance is at 0, so the validation rows are in order of distance. Their classes are 1, 1, 0.
X = np.array([[1.0], [2], [3], [0]])
Y = [1, 1, 0]
VOTES = [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1], [1, 0, 0, 0]]


def explain(id, **params):
    return ds.make_method(id, pool_voting(VOTES, X), k=3, **params).fit(X[:3], Y).explain(X, 3)


def test_knora_e_shrinks_the_region():
    explained = explain("knora-e")
    assert explained.weights.tolist() == [1, 0, 0, 0]
    assert explained.evidence.counted[:, 0].tolist() == [True, True, False]
    assert "shrinks to the nearest 2" in explained.evidence.summary


def test_knora_u_weighs_by_hits():
    explained = explain("knora-u")
    assert explained.weights.tolist() == [2, 2, 2, 0]
    assert explained.proba == pytest.approx([2 / 3, 1 / 3])


def test_tied_members_go_to_the_first_and_the_evidence_says_so():
    explained = explain("ola")
    assert explained.weights.tolist() == [1, 0, 0, 0]
    assert "3 members tie" in explained.evidence.summary


def test_frienemy_pruning_keeps_members_that_are_right_on_both_classes():
    assert explain("knora-u", frienemy=True).weights.tolist() == [0, 2, 2, 0]


def test_an_easy_instance_goes_to_knn():
    explained = explain("knora-u", knn_below=0.4)
    assert (explained.decided_by, explained.label) == ("knn", 1)
    assert not explained.weights.any()
    assert explained.proba == pytest.approx([1 / 3, 2 / 3])
    assert explain("knora-u", knn_below=1 / 3).decided_by == "selection"


def test_a_tied_vote_goes_to_the_first_class():
    explained = ds.make_method("ensemble", pool_voting([["b", "a"]] * 4, X, ["a", "b"])).fit(X, ["b"] * 4).explain(X)
    assert (explained.label, explained.tied) == ("a", True)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12), st.integers(1, 12), st.integers(0, 99))
def test_rounding_decides_no_rank(levels, n, seed):
    values = np.array(levels) / 3 + np.random.default_rng(seed).uniform(-1e-14, 1e-14, len(levels))
    expected, n = plain.best_first(levels), min(n, len(levels))
    assert ranking(values).tolist() == expected
    assert np.flatnonzero(top_mask(values, n)).tolist() == sorted(expected[:n])
    assert nearest(-values[None], n)[0].tolist() == expected[:n]
