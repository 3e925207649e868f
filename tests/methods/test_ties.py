"""Who gets the credit where members tie."""

import pickle

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.arrays import top_mask
from dessandbox.methods.ties import share_last_places, share_two_stages
from tests.made import pool_voting, random_case
from tests.methods.test_local import VOTES, X, Y

RANKING = ["ola", "lca", "rank", "mcb", "des-mi", "des-knn", "des-clustering", "best", "best-n", "pm-des"]


def selection(id, **params):
    return ds.make_method(id, pool_voting(VOTES, X), **params).fit(X[:3], Y).select(X[3:])


def test_tied_members_share_one_place_or_several():
    assert selection("ola").credit[0] == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0])
    assert selection("best-n", n_selected=2).credit[0] == pytest.approx([2 / 3, 2 / 3, 2 / 3, 0])
    assert selection("ola").tie_decided.tolist() == [True]
    assert selection("best-n", n_selected=3).tie_decided.tolist() == [False]


def test_a_pruned_member_gets_no_share():
    assert selection("ola", frienemy=True).credit[0].tolist() == [0, 0.5, 0.5, 0]


def test_nobody_gets_credit_for_what_knn_decides():
    handed_off = selection("des-knn", knn_below=0.4)
    assert not handed_off.credit.any() and not handed_off.tie_decided.any()


def test_a_choice_that_does_not_follow_competence_is_outright():
    chosen = np.array([[0, 1, 0], [1, 0, 0]], dtype=bool)
    assert (share_last_places(chosen, np.array([[1.0, 1, 0], [1, 1, 2]])) == chosen).all()


def test_two_stages_by_hand():
    # Members 1 and 2 tie for the shortlist. If 2 gets on it, it wins; otherwise 0 does.
    chosen, shortlist = np.array([[[1, 0, 0]], [[1, 1, 0]]], dtype=bool)
    competence, cost = np.array([[[1, 0.5, 0.5]], [[2, 3, 1]]])
    assert share_two_stages(shortlist, np.ones_like(chosen), cost, chosen, competence).tolist() == [[0.5, 0, 0.5]]


@pytest.mark.parametrize("id", RANKING)
def test_credit_does_not_depend_on_the_order_of_the_pool(id, monkeypatch):
    monkeypatch.setattr("dessandbox.methods.memory.CELLS_PER_CHUNK", 100)
    pool, rows, y, _ = random_case(0, 4, 2)
    votes = np.tile(pool.predict(rows), 3)[:, :10]
    params = {"n_selected": 1} if id == "best-n" else {}
    forward, backward = (
        ds.make_method(id, pool_voting(v, rows), **params).fit(rows, y).select(rows) for v in (votes, votes[:, ::-1])
    )
    assert forward.credit == pytest.approx(backward.credit[:, ::-1])
    moved = (forward.weights != backward.weights[:, ::-1]).any(axis=1)
    assert moved.any()
    assert forward.tie_decided[moved].all()


@pytest.mark.parametrize("id", ds.METHODS)
def test_credit_adds_up_to_the_members_selected(id, blobs):
    selected = ds.make_method(id, blobs.pool).fit(blobs.val, blobs.y_val).select(blobs.test)
    credit, clear = pickle.loads(pickle.dumps(selected)).credit, ~selected.tie_decided
    assert credit.sum(axis=1) == pytest.approx(selected.n_selected)
    assert 0 <= credit.min() <= credit.max() <= 1
    assert credit[clear] == pytest.approx(1.0 * (selected.weights[clear] > 0))


@pytest.mark.parametrize(("n", "expected"), [(-1, 0), (0, 0), (2, 2), (3, 3), (4, 3), (99, 3)])
def test_the_top_n_is_none_at_zero_and_all_beyond_the_pool(n, expected):
    assert top_mask(np.array([[3.0, 2, 1]]), n).tolist() == [[place < expected for place in range(3)]]
