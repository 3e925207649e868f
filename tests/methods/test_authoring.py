"""Writing a method of one's own."""

import math

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.figures.why import why
from dessandbox.methods.registry import by_family
from tests.made import pool_voting
from tests.methods.test_local import VOTES, X, Y


@pytest.fixture(autouse=True)
def _forget_plugins():
    before = dict(ds.METHODS)
    yield
    ds.METHODS.clear()
    ds.METHODS.update(before)


class TopFew(ds.LocalMethod):
    """The n most accurate
    members vote.

    More to say.
    """

    n: int = 2

    def _judge(self, region):
        accuracy = region.right.mean(axis=1)
        return ds.Judgement(region.top(accuracy, self.n), accuracy)


def fitted(cls, **params):
    return cls(pool_voting(VOTES, X), **params).fit(X[:3], Y)


def test_a_short_rule_gets_a_description_a_parameter_evidence_and_credit():
    ds.register("top-few")(TopFew)
    info, method = ds.METHODS["top-few"], fitted(TopFew)
    assert (info.name, info.family, info.description) == ("TopFew", ds.PLUGIN, "The n most accurate members vote.")
    assert (info.params["n"].kind, info.params["n"].top, by_family()[-1]) == (int, 20, info)
    explained = method.explain(X, 3)
    assert explained.evidence.summary == "Competence runs from 0 to 0.667. The rule selects 2 members, at 0.667."
    assert why(explained, method).data[0].y == pytest.approx([2 / 3, 2 / 3, 2 / 3, 0])
    assert method.select(X[3:]).credit[0] == pytest.approx([2 / 3, 2 / 3, 2 / 3, 0])


@pytest.mark.parametrize(("n", "decided_by"), [(0, "pool"), (4, "selection"), (5, "selection"), (99, "selection")])
def test_the_top_n_beyond_either_end(n, decided_by):
    explained = fitted(TopFew, n=n).explain(X, 3)
    assert (explained.weights.tolist(), explained.decided_by) == ([1, 1, 1, 1], decided_by)


def test_pruning_holds_for_a_rule_that_ignores_it():
    class Hits(ds.LocalMethod):
        def _judge(self, region):
            return ds.Judgement(region.right.sum(axis=1))

    assert fitted(Hits, frienemy=True).explain(X, 3).weights.tolist() == [0, 2, 2, 0]


def test_a_method_that_is_not_local_needs_only_numbers():
    class Accurate(ds.Method):
        def _weigh(self, rows):
            accuracy = np.tile(self.right_.mean(axis=0), (len(rows), 1))
            return ds.Weighing(accuracy > 0.5, accuracy)

    assert "selects 3 members" in fitted(Accurate).explain(X, 3).evidence.summary


@pytest.mark.parametrize("frienemy", [False, True])
@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (lambda ones: ds.Judgement(ones[0]), r"weights of shape \(4,\)"),
        (lambda ones: ds.Judgement(ones, ones[:, :2]), "competence of shape"),
        (lambda ones: ds.Judgement(ones * np.nan), "NaN in its weights"),
        (lambda ones: ds.Judgement(ones, ones * np.nan), "NaN in its competence"),
        (lambda ones: ds.Judgement(-ones), "negative"),
        (lambda ones: ds.Judgement(ones * np.inf), "infinite"),
        (lambda ones: ones, "must return a Judgement"),
    ],
)
def test_a_hooks_mistake_names_the_method(result, cause, frienemy):
    @ds.register("faulty")
    class Faulty(ds.LocalMethod):
        def _judge(self, region):
            return result(np.ones(region.eligible.shape))

    for ask in (fitted(Faulty, frienemy=frienemy).select, fitted(Faulty, frienemy=frienemy).explain):
        with pytest.raises(ds.UserError, match=rf"Faulty \(faulty\).*{cause}"):
            ask(X)


@pytest.mark.parametrize("id", ["a:b", "a,b", "", "a b", "a=b", TopFew, "ola", "oracle"])
def test_a_bad_or_taken_id_is_refused(id):
    before = dict(ds.METHODS)
    with pytest.raises(ds.UserError, match=r"\bid\b"):
        ds.register(id)(TopFew)
    assert before == ds.METHODS


@pytest.mark.parametrize("name", ["pool", "pool_size", "random_state", "select"])
@pytest.mark.parametrize("described", [False, True])
def test_a_reserved_parameter_name_is_refused(name, described):
    value = ds.param(ds.Param(name, "Mine", 3)) if described else 3
    with pytest.raises(ds.UserError, match=f"parameter named '{name}'"):
        ds.register("mine")(type("Mine", (TopFew,), {"__annotations__": {name: int}, name: value}))


@pytest.mark.parametrize(("param", "cause"), [(ds.Param("m", "N", 1), "one name"), (ds.Param("n", "N", -1), "default")])
def test_a_param_that_cannot_work_is_refused(param, cause):
    class Mine(TopFew):
        n: int = ds.param(param)

    with pytest.raises(ds.UserError, match=cause):
        ds.register("mine")(Mine)


def test_registering_again_replaces_and_a_new_default_keeps_the_range():
    class Second(TopFew):
        k: int = 3

    doc = ds.register("mine")(TopFew).__doc__
    assert ds.register("mine")(TopFew).__doc__ == doc
    ds.register("mine", "Mine", "A family of my own", reference="Ours.", description="It is new.", rule="E")(Second)
    k = ds.METHODS["mine"].params["k"]
    assert (by_family()[-1].cls, k.default, k.low) == (Second, 3, 1)


@pytest.mark.parametrize(
    ("default", "given", "expected"),
    [
        (3, {}, (int, 0, 20, 1)),
        (5000, {"low": 1}, (int, 1, 25_001, 100)),
        (None, {"auto": True}, (int, 0, 20, 1)),
        (0.5, {}, (float, 0, 2.5, 0.01)),
        (0.0, {}, (float, 0, 1, 0.01)),
        (0.001, {}, (float, 0, 0.005, 0.00001)),
        (-2.0, {"low": -math.inf}, (float, -10, 10, 0.1)),
    ],
)
def test_a_slider_is_finite_while_a_link_may_ask_for_anything_valid(default, given, expected):
    param = ds.Param("p", "P", default, **given)
    assert param.kind is expected[0]
    assert (param.bottom, param.top, param.step) == pytest.approx(expected[1:])
    assert param.link_high == math.inf


def test_other_kinds_come_from_the_default_too():
    assert [ds.Param("p", "P", default).kind for default in (True, "a", np.float64(1))] == [bool, str, float]
