import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import dessandbox as ds
from dessandbox.methods.sizes import ensemble_size
from dessandbox.methods.space import Space
from tests import plain
from tests.made import pool_voting, random_case, warns_if_alone


@pytest.mark.parametrize("variant", ["uwddiv", "wddiv", "div-lacc", "ldiv-lacc", "div-acc"])
@given(
    seed=st.integers(0, 10_000),
    size=st.sampled_from([1, 2, 6, 63, 64, 65, 128, 129]),
    n_classes=st.integers(2, 3),
    n=st.integers(1, 4),
    k=st.sampled_from([1, 4, 99]),
    w=st.sampled_from([0.0, 0.3, 0.9, 1.0]),
    start=st.sampled_from(["accurate", "random"]),
)
@example(seed=0, size=64, n_classes=3, n=4, k=4, w=0.3, start="accurate")
def test_search_equals_the_papers_equations(variant, seed, size, n_classes, n, k, w, start):
    pool, X, y, new = random_case(seed, size, n_classes)
    params = {"w": w, "n_selected": n, "n_steps": 40, "start": start, "k": k, "metric": "euclidean"}
    method = ds.make_method(variant, pool, **{p: v for p, v in params.items() if p in ds.METHODS[variant].params})
    with warns_if_alone(pool):
        explained = method.fit(X, y).explain(new, 0)

    votes = pool.predict(X)
    near, far = plain.row_weights(variant, np.linalg.norm(X - new[0], axis=1), k)

    def objective(ensemble):
        return w * plain.local_accuracy(votes, y, ensemble, near) + (1 - w) * plain.diversity(votes, ensemble, far)

    first = plain.best_first([plain.local_accuracy(votes, y, [m], near) for m in range(size)])[:n]
    if start == "random":
        first = list(np.flatnonzero(method.random_start_))
    expected = plain.swap_search(objective, first, size, method.swaps_)
    assert np.flatnonzero(method.select(new).weights[0]).tolist() == expected
    search = explained.evidence
    for swaps, value in enumerate(search.objective):
        assert value == pytest.approx(objective(np.flatnonzero(search.members_after(swaps))))
    assert (search.members_after(len(search.left)) == explained.selected).all()


@pytest.mark.parametrize("variant", ["uwddiv", "wddiv", "div-lacc", "ldiv-lacc", "div-acc"])
@pytest.mark.parametrize(("n_rows", "n_classes"), [(64, 2), (65, 4), (150, 19)])
def test_search_equals_the_equations_on_many_rows_with_abstentions(variant, n_rows, n_classes):
    rng = np.random.default_rng(n_rows)
    x, y = rng.integers(30, size=n_rows) / 30, rng.integers(n_classes, size=n_rows)
    votes = np.where(rng.random((n_rows, 8)) < 0.5, y[:, None], rng.integers(-1, n_classes, size=(n_rows, 8)))
    saved = pd.DataFrame(votes).mask(votes < 0).add_prefix("m")
    pool = ds.Pool.from_columns({name: name for name in saved}, classes=range(n_classes))
    rows, k = saved.assign(x=x), 9
    params = {"w": 0.3, "n_selected": 3, "n_steps": 40, "k": k, "metric": "euclidean"}
    method = ds.make_method(variant, pool, **{p: v for p, v in params.items() if p in ds.METHODS[variant].params})

    for row, explained in enumerate(method.fit(rows, y).explain_each(rows[:4])):
        near, far = plain.row_weights(variant, np.abs(x - x[row]), k)

        def objective(ensemble, near=near, far=far):
            return 0.3 * plain.local_accuracy(votes, y, ensemble, near) + 0.7 * plain.diversity(votes, ensemble, far)

        first = plain.best_first([plain.local_accuracy(votes, y, [m], near) for m in range(8)])[:3]
        expected = plain.swap_search(objective, first, 8, method.swaps_)
        assert np.flatnonzero(explained.selected).tolist() == expected
        assert explained.evidence.objective[-1] == pytest.approx(objective(expected))
        assert explained.evidence.near == pytest.approx(near / near.sum())
        assert explained.evidence.far == pytest.approx(far / far.sum())


@pytest.mark.parametrize("variant", ["uwddiv", "div-lacc", "ldiv-lacc"])
def test_selecting_needs_the_neighbours_and_no_other_distance(variant, opening, monkeypatch):
    monkeypatch.delattr(Space, "distances")
    selection = ds.make_method(variant, opening.pool).fit(opening.val, opening.y_val).select(opening.test)
    assert (selection.n_selected == 11).all()


def test_instances_with_the_same_neighbours_each_get_the_path_that_they_get_alone(opening):
    method = ds.make_method("uwddiv", opening.pool, w=0.3, k=1).fit(opening.val, opening.y_val)
    together = list(method.explain_each(opening.test[:60]))
    assert len({one.evidence.order[0] for one in together}) < 60
    for row, one in enumerate(together):
        alone = method.explain(opening.test, row)
        assert (one.selected == alone.selected).all()
        assert one.evidence.entered.tolist() == alone.evidence.entered.tolist()
        assert one.evidence.objective == pytest.approx(alone.evidence.objective)


def test_at_w_1_the_start_is_the_answer(opening):
    method = ds.make_method("uwddiv", opening.pool, w=1).fit(opening.val, opening.y_val)
    assert all(len(method.explain(opening.test, i).evidence.left) == 0 for i in range(10))


def test_a_random_start_ignores_accuracy(opening):
    method = ds.make_method("uwddiv", opening.pool, start="random", n_steps=0).fit(opening.val, opening.y_val)
    weights = method.select(opening.test).weights
    assert (weights == weights[0]).all()
    assert weights[0].sum() == 11


@pytest.mark.parametrize(("pool_size", "expected"), [(1, 1), (2, 1), (30, 11), (12, 5), (74, 25), (1000, 25)])
def test_default_ensemble_size(pool_size, expected):
    assert ensemble_size(None, pool_size) == expected


def test_ptm_is_equation_10(opening):
    first, second = opening.test.proba[0, :, 1], opening.val.proba[5, :, 1]
    assert Space(opening.val, "ptm").distances(opening.test)[0, 5] == pytest.approx(
        np.sqrt(np.mean((first - second) ** 2))
    )
    # A third class that nobody predicts changes nothing.
    val, test = (rows.with_classes(np.array(["A", "B", "C"])) for rows in (opening.val, opening.test))
    assert Space(val, "ptm").distances(test) == pytest.approx(Space(opening.val, "ptm").distances(opening.test))


def test_best_n_and_best_ensemble_by_hand():
    # Members 0 to 2 are the most accurate, but fail together; 3 and 4 are right where they fail.
    right = np.array([[1, 1, 1, 0, 1]] * 2 + [[1, 1, 1, 1, 0]] * 2 + [[0, 0, 0, 1, 1]])
    X = np.arange(5.0)[:, None]
    pool = pool_voting(right, X)
    best_n, searched = (ds.make_method(id, pool, n_selected=3).fit(X, [1] * 5) for id in ("best-n", "best-ensemble"))
    assert best_n.select(X).weights[0].tolist() == [1, 1, 1, 0, 0]
    # No single swap helps here, so the search keeps its start.
    assert searched.score(X, [1] * 5) == 0.8
    right[4, 0] = 1
    searched = ds.make_method("best-ensemble", pool_voting(right, X), n_selected=3).fit(X, [1] * 5)
    assert searched.score(X, [1] * 5) == 1
