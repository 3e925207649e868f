"""What holds for every registered method."""

import pickle
import re
import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import dessandbox as ds
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.trial import Trial
from tests.made import pool_voting, warns_if_alone

pytestmark = pytest.mark.parametrize("id", ds.METHODS)


def fitted(id, trial, **params):
    return ds.make_method(id, trial.pool, **params).fit(trial.val, trial.y_val)


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_the_prediction_follows_from_the_weights(id, blobs, voting):
    if id == "cascade":
        pytest.skip("it multiplies probabilities, which test_cost_methods.py checks")
    method = fitted(id, blobs, voting=voting)
    selection = method.select(blobs.test)
    ballots = blobs.test.proba if voting == "soft" else np.eye(3)[blobs.test.votes]
    shares = np.einsum("im,imc->ic", selection.weights, ballots) / selection.weights.sum(axis=1, keepdims=True)
    assert selection.proba == pytest.approx(shares)
    assert (method.predict(blobs.parts.X_test) == np.array(["A", "B", "C"])[shares.round(10).argmax(axis=1)]).all()
    assert (selection.weights >= 0).all()
    assert (selection.weights[selection.decided_by == "pool"] == 1).all()


def test_an_instance_gets_the_same_selection_alone_in_any_order_and_when_explained(id, blobs, monkeypatch):
    method, X = fitted(id, blobs), blobs.parts.X_test
    weights = method.select(X).weights
    assert (method.select(X[::-1]).weights[::-1] == weights).all()
    for row in range(0, len(X), 4):
        assert (method.select(X.iloc[[row]]).weights[0] == weights[row]).all()
        explained = method.explain(blobs.test, row)
        assert (explained.weights == weights[row]).all()
        assert explained.evidence.summary.endswith(".")
    monkeypatch.setattr("dessandbox.methods.memory.ROWS_PER_BATCH", 17)
    monkeypatch.setattr("dessandbox.methods.memory.CELLS_PER_CHUNK", 500)
    assert (method.select(X).weights == weights).all()


def test_a_seed_repeats_with_any_number_of_workers(id, blobs, monkeypatch):
    monkeypatch.setattr("dessandbox.work.parallel.SECONDS_BEFORE_THREADS", 0)
    monkeypatch.setattr("dessandbox.methods.memory.CELLS_PER_CHUNK", 1)
    cls, threads = ds.METHODS[id].cls, set()
    weigh = cls._weigh
    monkeypatch.setattr(cls, "_weigh", lambda *args: threads.add(threading.current_thread()) or weigh(*args))
    with ds.workers(1):
        alone = fitted(id, blobs, random_state=3).select(blobs.test)
    assert threads == {threading.current_thread()}
    with ds.workers(3):
        together = fitted(id, blobs, random_state=3).select(blobs.test)
    assert len(threads) > 1, "the work was not spread"
    assert (together.weights == alone.weights).all()
    assert (together.competence == alone.competence).all()


def test_test_labels_change_no_selection(id, blobs):
    shuffled = replace(blobs, parts=replace(blobs.parts, y_test=blobs.parts.y_test[::-1]))
    first, second = (trial.run(Spec(id)) for trial in (blobs, shuffled))
    assert (first.selection.weights == second.selection.weights).all()
    assert first.accuracy != second.accuracy


def test_members_are_not_asked_again_for_known_outputs(id, blobs, monkeypatch):
    assert blobs.val.proba.any() and blobs.test.proba.any()
    monkeypatch.setattr("dessandbox.pool.member.Member._call", lambda *_: pytest.fail("a member was asked"))
    assert len(fitted(id, blobs).predict(blobs.test)) == len(blobs.test)


def test_pickling_and_cloning_keep_the_pool(id, blobs):
    method = fitted(id, blobs)
    expected = method.predict_proba(blobs.parts.X_test)
    assert (pickle.loads(pickle.dumps(method)).predict_proba(blobs.parts.X_test) == expected).all()
    twin = clone(method)
    assert twin.get_params() == method.get_params()
    with pytest.raises(NotFittedError):
        twin.predict(blobs.test)
    assert (twin.fit(blobs.val, blobs.y_val).predict_proba(blobs.test) == expected).all()


@pytest.mark.parametrize(("n_rows", "size"), [(1, 3), (2, 1), (4, 2)])
def test_sizes_shrink_to_what_fits(id, n_rows, size):
    X = np.arange(6.0)[:, None]
    pool = pool_voting(np.random.default_rng(0).integers(2, size=(6, size)), X)
    params = {name: 50 for name in ("k", "n_selected") if name in ds.METHODS[id].params}
    with warns_if_alone(pool):
        method = ds.make_method(id, pool, **params).fit(X[:n_rows], [1, 0, 1, 0][:n_rows])
    assert method.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert not re.search(
        r"(?<![\d.])1 ([a-z]+ ){0,2}(member|row|neighbour|swap|vote|set)s", method.explain(X, 5).evidence.summary
    )
    assert getattr(method, "k_", 1) <= n_rows
    assert getattr(method, "n_selected_", size) == size


def test_every_choice_of_every_parameter_runs_and_a_bad_value_is_named(id, blobs):
    for name, param in ds.METHODS[id].params.items():
        for value in param.choices or ([True] if param.kind is bool else [param.kind(param.low)]):
            assert np.isfinite(fitted(id, blobs, **{name: value}).predict_proba(blobs.test)).all()
        with pytest.raises(ValueError, match=f"^{name} must be"):
            fitted(id, blobs, **{name: -1})


def test_methods_with_neighbours_take_ptm(id, blobs):
    params = ds.METHODS[id].params
    assert "k" not in params or "metric" in params
    if "metric" in params:
        few = {"k": 7} if id == "router" else {}  # its 50 neighbours would be all the rows
        by_metric = [fitted(id, blobs, metric=m, **few).select(blobs.test).competence for m in ("euclidean", "ptm")]
        assert not np.allclose(*by_metric)


def test_bad_rows_get_a_clear_error(id, blobs):
    method, X = fitted(id, blobs), blobs.parts.X_test
    with pytest.raises(ValueError, match="NaN"):
        method.predict(X.assign(x1=np.nan))
    with pytest.raises(ValueError, match="has 1 features, but 2"):
        method.predict(X.to_numpy()[:, :1])
    with pytest.raises(ValueError, match="another pool"):
        method.predict(Trial.build(blobs.parts, Spec("bagged-stumps"), 10).test)


def test_the_registry_entry_is_complete(id):
    info = ds.METHODS[id]
    assert info.description.count(". ") == 1, "two sentences"
    assert info.rule.count("{") == info.rule.count("}")
    assert info.reference.endswith(".")
    assert all(param.help for param in info.params.values())
