"""The router and the cascade."""

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds

COSTS = {"small": 1, "medium": 4, "large": 20}
SKILLS = {"small": 0.7, "medium": 0.75, "large": 0.88}
both = pytest.mark.parametrize("id", ["router", "cascade"])


class Column:
    """Reads its probability from a column of the row, and counts the rows that it is asked about."""

    classes_ = np.array([0, 1])

    def __init__(self, column):
        self.column, self.n_rows = column, 0

    def predict_proba(self, X):
        self.n_rows += len(X)
        chance = 1 / (1 + np.exp(-20 * np.asarray(X)[:, self.column]))
        return np.column_stack([1 - chance, chance])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def rows(seed, n=500):
    """The first column says where the rows are hard for the cheap members. The others hold the members' answers."""
    rng = np.random.default_rng(seed)
    place, y = rng.uniform(-5, 5, n), rng.integers(2, size=n)
    skills = (np.where(place > 0, 0.2, 3), np.where(place > 2.5, 0.2, 2.5), np.full(n, 1.8))
    answers = [skill * (skill * (2 * y - 1) + rng.normal(size=n)) / 10 for skill in skills]
    return np.column_stack([place, *answers]), y


def fitted(id, costs=COSTS, **params):
    members = {name: Column(1 + list(COSTS).index(name)) for name in costs}
    method = ds.make_method(id, ds.Pool.from_fitted(members).with_costs(costs), **params).fit(*rows(0))
    for member in members.values():
        member.n_rows = 0
    return method, members


@both
def test_the_default_matches_the_best_member_for_less_and_calls_only_those_it_reports(id):
    (method, members), (X, y) = fitted(id), rows(1, 1000)
    selection = method.select(X)
    assert [member.n_rows for member in members.values()] == selection.asked.sum(axis=0).tolist()
    assert (selection.asked == (selection.weights > 0)).all()
    assert (selection.asked @ method.pool_.costs).mean() < 0.6 * COSTS["large"]
    assert (selection.labels == y).mean() > (members["large"].predict(X) == y).mean() - 0.03


@both
@pytest.mark.parametrize("costs", [COSTS, dict.fromkeys(COSTS, 1)])
def test_neither_the_order_of_the_members_nor_the_unit_of_cost_matters(id, costs):
    X, _ = rows(1)
    usual = fitted(id, costs)[0].select(X)
    other = fitted(id, {name: cost / 3000 for name, cost in reversed(costs.items())})[0].select(X)
    assert (usual.asked == other.asked[:, ::-1]).all() and (usual.labels == other.labels).all()


@pytest.mark.parametrize(
    ("id", "name", "values"), [("router", "cost_weight", (9, 0.2, 0)), ("cascade", "confidence", (0, 0.9, 1))]
)
def test_the_slider_runs_from_cheap_to_dear_and_the_default_is_one_of_its_values(id, name, values):
    X, _ = rows(1)
    costs = [(fitted(id, **{name: value})[0].select(X).asked @ [*COSTS.values()]).mean() for value in values]
    assert costs[0] < costs[1] < costs[2]
    default = fitted(id)[0]
    stated = fitted(id, **{name: getattr(default, f"{name}_")})[0]
    assert (default.select(X).weights == stated.select(X).weights).all()


def test_cascades_on_one_pool_search_once_unless_more_than_the_confidence_differs(monkeypatch):
    X, y = rows(0)
    pool = ds.Pool.from_fitted({name: Column(place) for place, name in enumerate(COSTS, 1)}).with_costs(COSTS)
    outputs, searches, search = pool.outputs(X), [], ds.Cascade._validated_plan
    monkeypatch.setattr(ds.Cascade, "_validated_plan", lambda *given: searches.append(1) or search(*given))
    shared = [ds.Cascade(pool, confidence=confidence).fit(outputs, y) for confidence in (None, 0.6, 0.9)]
    assert len(searches) == 1
    assert (shared[2].select(X).weights == fitted("cascade", confidence=0.9)[0].select(X).weights).all()
    searches.clear()
    ds.Cascade(pool, voting="hard").fit(outputs, y)
    ds.Cascade(pool).fit(outputs, 1 - y)
    ds.Cascade(pool).fit(outputs, y, np.arange(len(y)) // 2)
    ds.Cascade(pool.with_costs(COSTS | {"medium": 2})).fit(outputs, y)
    assert len(searches) == 4


def test_the_cascade_stops_at_the_first_confident_turn():
    (method, _), (X, _) = fitted("cascade", confidence=0.9), rows(1, 40)
    assert method.route(X).to_numpy().nonzero()[1].tolist() == [method.members_[0]] * 40
    for why, proba in zip(method.explain_each(X), method.pool_.outputs(X).proba, strict=True):
        asked = list(why.evidence.members[: why.asked.sum()])
        reached = why.competence[asked]
        assert why.asked[asked].all() and (reached[:-1] < 0.9).all()
        assert reached[-1] >= 0.9 or len(asked) == len(method.members_)
        product = ((proba[asked] + 0.001) ** method.weights_[len(asked) - 1][:, None]).prod(axis=0)
        assert why.proba == pytest.approx(product / product.sum())


@pytest.mark.filterwarnings("ignore:Answers that the method needs")
def test_on_labels_alone_the_cascade_goes_by_agreement_and_passes_over_gaps():

    rng = np.random.default_rng(0)
    y = rng.integers(4, size=1500)
    said = {name: np.where(rng.random(1500) < skill, y, rng.integers(4, size=1500)) for name, skill in SKILLS.items()}
    table = pd.DataFrame({"label": y, **said}).map("ABCD".__getitem__)
    table.loc[::10, "small"] = None
    pool = ds.Pool.from_columns(list(COSTS)).with_costs(COSTS)
    method = ds.make_method("cascade", pool, confidence=0.9).fit(table[list(COSTS)], table.label)
    assert (method.select(table[list(COSTS)]).asked[:, 2] == (table.small != table.medium)).all()


def test_if_cheap_members_only_guess_the_cascade_asks_the_best_alone():
    X, y = rows(0)
    X[:, 1:3] = np.random.default_rng(1).normal(size=(len(X), 2))
    method = fitted("cascade")[0].fit(X, y)
    assert method.select(X).asked.sum(axis=0).tolist() == [0, 0, len(X)]
