"""Members are asked only about the rows that need them, and the answers stay the same."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.experiment.spec import method_spec
from dessandbox.experiment.winner import Winner
from dessandbox.methods.selection import Weighing

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(300, 3)), columns=list("abc"))
Y = np.array(["x", "y", "z"])[(1.5 * (X.a * X.b + X.c + 9)).astype(int) % 3]
TRAIN, VAL, NEW = slice(150), slice(150, 240), slice(240, None)
TREES = {f"depth {d}": DecisionTreeClassifier(max_depth=d, random_state=0).fit(X[TRAIN], Y[TRAIN]) for d in range(1, 7)}
NEED_ALL = {"lca", "mla", "mcb", "a-posteriori", "knop", "meta-des"}


class Counted:
    """A model that notes the rows of each call."""

    def __init__(self, model):
        self.model, self.classes_, self.feature_names_in_ = model, model.classes_, model.feature_names_in_
        self.calls = []

    def predict(self, rows):
        self.calls.append(rows.index)
        return self.model.predict(rows)

    def predict_proba(self, rows):
        self.calls.append(rows.index)
        return self.model.predict_proba(rows)


@pytest.fixture
def models():
    return {name: Counted(tree) for name, tree in TREES.items()}


def calls_during(models, work, rows=X[NEW]):
    """What `work` gives for the rows, and how often each member was asked about each."""
    for model in models.values():
        model.calls.clear()
    result = work(rows)
    counts = [sum((rows.index.isin(call) for call in one.calls), np.zeros(len(rows), int)) for one in models.values()]
    return result, np.transpose(counts)


def same(selection, other):
    names = ("labels", "proba", "weights", "asked", "answered", "decided_by")
    return all(np.array_equal(getattr(selection, name), getattr(other, name)) for name in names)


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("id", ds.METHODS)
def test_a_method_calls_those_that_it_reports_and_answers_as_if_it_had_asked_all(id, voting, models):
    method = ds.make_method(id, models, voting=voting).fit(X[VAL], Y[VAL])
    informed = method.select(method.pool_.outputs(X[NEW]))
    assert same(method.select(X[NEW]), informed)
    for work, expected in ((method.predict, informed.labels), (method.predict_proba, informed.proba)):
        result, calls = calls_during(models, work)
        assert np.array_equal(result, expected) and np.array_equal(calls > 0, informed.asked)

    (route, needs_all), calls = calls_during(models, lambda rows: (method.route(rows), method.needs_all_answers))
    assert not calls.any() and route.index.equals(X[NEW].index) and route.columns.tolist() == list(models)
    if id == "cascade":  # it names only the first of those that it asks
        return
    assert np.array_equal(route, informed.asked)
    assert needs_all == (
        id in NEED_ALL or getattr(method, "metric", "") == "ptm" or getattr(method, "locality_", 0) > 0
    )
    assert informed.asked.all() if needs_all else np.array_equal(informed.asked, informed.weights > 0)


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_a_member_gets_one_call_however_many_chunks_are_weighed(voting, models, monkeypatch):
    monkeypatch.setattr("dessandbox.methods.memory.CELLS_PER_CHUNK", 100)
    method = ds.make_method("knora-e", models, voting=voting).fit(X[VAL], Y[VAL])
    calls_during(models, method.predict)
    assert {len(model.calls) for model in models.values()} == {1}


def test_a_row_that_goes_to_knn_asks_nobody_and_one_without_a_choice_asks_all(models):
    method = ds.make_method("ola", models, k=1).fit(X[VAL], Y[VAL])
    selection, calls = calls_during(models, method.select)
    assert {*zip(selection.decided_by, calls.sum(axis=1), strict=True)} == {("selection", 1), ("pool", 6)}
    method = ds.make_method("ola", models, k=3, knn_below=0.2).fit(X[VAL], Y[VAL])
    selection, calls = calls_during(models, method.select)
    assert np.array_equal(~calls.any(axis=1), selection.decided_by == "knn") and "knn" in selection.decided_by


class InTurn(ds.Method):
    """Asks the last member only where the first is unsure."""

    def _weigh(self, rows):
        unsure = rows.proba_of(0).max(axis=1) < 0.5
        weights = np.zeros((len(rows), rows.n_members))
        weights[~unsure, 0] = weights[unsure, -1] = 1
        rows.proba_of(rows.n_members - 1, unsure)
        return Weighing(weights, weights, voting="soft")


def test_a_method_can_ask_in_turn_and_nobody_is_asked_twice(models, monkeypatch):
    monkeypatch.setattr("dessandbox.methods.memory.CELLS_PER_CHUNK", 700)
    method = InTurn(models).fit(X[VAL], Y[VAL])
    selection, calls = calls_during(models, method.select)
    unsure = TREES["depth 1"].predict_proba(X[NEW]).max(axis=1) < 0.5
    assert 0 < unsure.sum() < len(unsure) and np.array_equal(calls, selection.asked)
    assert calls[:, 0].all() and np.array_equal(calls[:, -1], unsure) and not calls[:, 1:-1].any()
    assert same(selection, method.select(method.pool_.outputs(X[NEW])))
    assert method.route(X[NEW]).sum().tolist() == [60, 0, 0, 0, 0, 0] and not method.needs_all_answers


class Nested(ds.Method):
    """A plug-in that passes its rows on to another method."""

    def _learn(self):
        self.inner_ = ds.make_method("lca", self.pool_).fit(self.validation_, self.classes_[self.y_])

    def _weigh(self, rows):
        found = self.inner_.select(rows[::-1]).weights[::-1] + self.inner_.select(rows).weights
        return Weighing(found, found)


def test_a_plug_in_that_reads_the_answers_gets_them_all_without_declaring_it(models):
    method = Nested(models).fit(X[VAL], Y[VAL])
    labels, calls = calls_during(models, method.predict)
    assert (calls == 1).all() and np.array_equal(labels, method.inner_.predict(X[NEW]))
    assert method.needs_all_answers and method.route(X[NEW]).all(axis=None)


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("kind", ["mixed", "subspace-svms", "cross-fitted", "gaps", "new class", "sparse"])
def test_every_kind_of_pool_answers_the_same_for_some_rows(kind, voting):
    rows, y, id, params = X, Y.copy(), "knora-e", {}
    if kind == "sparse":
        rows, id = sparse.csr_array(X.to_numpy()), "best-n"
        pool = [LogisticRegression(C=c).fit(rows[TRAIN], y[TRAIN]) for c in (0.01, 1, 100)]
    elif kind == "cross-fitted":
        pool, params = "bagged-trees", {"cross_fit": True, "pool_size": 4}
    else:
        rows = X.assign(a=X.a.where(X.b < 1), d=np.where(X.c > 0, "up", "down")) if kind == "gaps" else X
        pool = ds.build_pool(kind if kind in ds.RECIPES else "bagged-trees", rows[TRAIN], y[TRAIN], size=8)
        y[150:160] = "a" if kind == "new class" else y[150:160]
    method = ds.make_method(id, pool, voting=voting, **params).fit(rows[VAL], y[VAL])
    selection, informed = method.select(rows[NEW]), method.select(method.pool_.outputs(rows[NEW]))
    assert not selection.asked.all() and np.array_equal(selection.labels, informed.labels)
    assert selection.proba == pytest.approx(informed.proba, abs=1e-12)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.coo_array])
def test_the_steps_before_an_ensemble_still_run_once(form):
    calls = []
    step = FunctionTransformer(lambda rows: calls.append(len(rows)) or form(rows.to_numpy()))
    forest = make_pipeline(step, RandomForestClassifier(6, random_state=0)).fit(X[TRAIN], Y[TRAIN])
    method = ds.make_method("ola", forest).fit(X[VAL], Y[VAL])
    expected = method.predict(method.pool_.outputs(X[NEW]))
    calls.clear()
    assert np.array_equal(method.predict(X[NEW]), expected) and calls == [60]


@pytest.mark.parametrize("spec", ["ola", "best", "ola:voting=hard"])
def test_the_winner_asks_each_selected_member_once(spec, models):
    trial = ds.explore(X[150:], Y[150:], pool=models).trial
    winner, outcome, rows = Winner.of(trial, method_spec(spec)), trial.run(spec), trial.parts.raw_test
    labels, calls = calls_during(models, winner.predict, rows)
    assert np.array_equal(labels, outcome.labels) and np.array_equal(calls, outcome.selection.weights > 0)
    proba, calls = calls_during(models, winner.predict_proba, rows)
    assert proba == pytest.approx((1 - winner.smoothing_) * outcome.proba + winner.smoothing_ / 3)
    assert np.array_equal(calls, winner.route(rows)) and calls.sum(axis=1).mean() == outcome.cost


def saved(with_text):
    """Rows with saved answers. The member "twin" always loses its ties with "deep", and so is never chosen."""
    deep = TREES["depth 6"].predict(X)
    rows = X.assign(deep=deep, twin=deep, right=Y)
    rows[["p_x", "p_y", "p_z"]] = TREES["depth 2"].predict_proba(X)
    members = {"deep": "deep", "twin": "twin", "low": {label: f"p_{label}" for label in "xyz"}, "right": "right"}
    rows.loc[X.c > 1, "right"] = None
    return rows.assign(side=np.where(X.a > 0, "left", "up")) if with_text else rows, ds.Pool.from_columns(members)


@pytest.mark.filterwarnings("ignore:Answers that the method needs")
@pytest.mark.parametrize("with_text", [False, True])
@pytest.mark.parametrize("through", ["method", "winner"])
def test_saved_predictions_are_needed_only_where_they_are_asked_for(through, with_text):
    rows, pool = saved(with_text)
    if through == "method":
        model = ds.make_method("ola", pool, k=15).fit(rows[VAL], Y[VAL])
    else:
        with pytest.warns(UserWarning):
            trial = ds.explore(rows[:240], pd.Series(Y[:240], name="truth"), pool=pool).trial
        model = Winner.of(trial, method_spec("ola:k=15"))
    expected, proba = model.predict(rows[NEW]), model.predict_proba(rows[NEW])
    bare = rows[NEW].drop(columns=list(pool.saved_columns))
    route = model.route(bare)
    assert not route.twin.any() and route.right.any()

    filled = bare.assign(deep=rows.deep[NEW].where(route.deep), right=rows.right[NEW].where(route.right))
    if route.low.any():
        filled = filled.join(rows[NEW].filter(like="p_")[route.low])
    assert np.array_equal(model.predict(filled), expected) and np.array_equal(model.predict_proba(filled), proba)
    with pytest.raises(ds.UserError, match="Member 'right' reads the column 'right'"):
        model.predict(filled.drop(columns="right"))
    with pytest.raises(ds.UserError, match="lack"):
        model.predict(filled.drop(columns="a"))


def follow_route(model, rows, columns_of):
    """Start without any answers and fill those that `route` marks. Return the rows, and the count of calls."""
    known = rows.assign(**{column: None for columns in columns_of.values() for column in columns})
    calls = 0
    for _ in range(len(columns_of) + 1):
        empty = pd.DataFrame({member: known[columns[0]].isna() for member, columns in columns_of.items()})
        marked = model.route(known)
        marked &= empty[marked.columns]
        calls += marked.to_numpy(int)
        for member, columns in columns_of.items():
            known.loc[marked[member], columns] = rows.loc[marked[member], columns].astype(object).fillna("no answer")
    assert not marked.any(axis=None)
    return known, calls


@pytest.mark.filterwarnings("error:Answers that the method needs")
@pytest.mark.parametrize("spec", ["cascade:confidence=0.9", "cascade:confidence=1:voting=hard", "ola", "knop"])
def test_following_the_route_ends_with_the_labels_and_the_cost_of_having_all_answers(spec, monkeypatch):
    monkeypatch.setattr("dessandbox.methods.memory.CELLS_PER_CHUNK", 1000)
    rows, pool = saved(with_text=False)
    pool, spec = pool.with_costs({"low": 1, "deep": 2, "twin": 3, "right": 9}), method_spec(spec)
    method = ds.make_method(spec.id, pool, **spec.params).fit(rows[VAL], Y[VAL])
    informed = method.select(method.pool_.outputs(rows[NEW]))
    columns_of = {"deep": ["deep"], "twin": ["twin"], "low": ["p_x", "p_y", "p_z"], "right": ["right"]}
    known, calls = follow_route(method, rows[NEW], columns_of)
    assert np.array_equal(calls, informed.asked) and (known.right == "no answer").any()
    assert np.array_equal(method.predict(known), informed.labels)
    assert np.array_equal(method.route(known), informed.asked)


@pytest.mark.filterwarnings("error:Answers that the method needs")
def test_a_kept_cascade_is_routed_row_by_row_and_warns_once_of_empty_answers():
    scene = ds.explore("sentences")
    winner, rows = Winner.of(scene.trial, method_spec("cascade")), scene.parts.raw_test
    informed, names = winner.select(rows), list(scene.pool.names)
    known, calls = follow_route(winner, rows, {name: [name] for name in names})
    assert np.array_equal(calls, informed.asked) and np.array_equal(winner.predict(known), informed.labels)

    first, second = (names[member] for member in winner.method.members_[:2])
    begun = rows.assign(**{name: np.nan for name in names if name != first})
    for work in (winner.predict, winner.predict_proba, winner.select):
        with pytest.warns(UserWarning, match=f"are empty: .*from '{second}'") as caught:
            work(begun)
        assert len(caught) == 1 and first not in str(caught[0].message)

    begun.loc[begun.index[0], first] = np.nan  # one row that lags does not hold up the others
    marked = winner.route(begun)
    assert marked.iloc[0].tolist() == [name == first for name in names]
    assert np.array_equal(marked[second][1:], informed.asked[1:, names.index(second)])
