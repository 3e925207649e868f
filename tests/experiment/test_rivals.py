"""The verdict's rivals are the best by the chosen measure, and what it keeps is a sound classifier."""

import json
from contextlib import nullcontext

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, metrics
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

import dessandbox as ds
from benchmarks.verdict import class_weights
from dessandbox import cli
from dessandbox.errors import ReadingWarning
from dessandbox.experiment.comparison import selection_table
from dessandbox.experiment.spec import Spec, for_measure
from tests.made import pool_voting

PARTS = [("line", LogisticRegression()), ("bayes", GaussianNB()), ("stump", DecisionTreeClassifier(max_depth=1))]


def table(rows, noise=0.0, cut=0.0):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd"))
    return X, np.where(X.sum(axis=1) + noise * rng.normal(size=rows) > cut, "up", "down")


@pytest.fixture(scope="module")
def uneven():
    return class_weights(0)


@pytest.mark.parametrize("measure", ds.MEASURES)
def test_static_methods_choose_by_the_measure(uneven, measure):
    trial, sign = uneven.trial.on_validation(), ds.MEASURES[measure].sign
    rows = trial.val
    alone = [
        sign * ds.Outcome(rows.labels[:, m], trial.y_val, rows.proba[:, m], rows.classes, trial.positive).score(measure)
        for m in range(5)
    ]
    best, few, searched, greedy = (
        trial.run(for_measure(Spec.parse(text), measure))
        for text in ("best", "best-n:n_selected=3", "best-ensemble:n_selected=3:n_steps=50", "greedy:rounds=10")
    )
    assert sign * best.score(measure) == pytest.approx(max(alone))
    assert set(np.flatnonzero(few.selection.weights[0])) == set(np.argsort(alone)[-3:])
    assert sign * searched.score(measure) >= sign * few.score(measure) - 1e-9
    assert sign * greedy.score(measure) >= max(alone) - 1e-9


@pytest.mark.parametrize(("measure", "voting"), [("balanced_accuracy", None), ("auc", None), ("log_loss", "hard")])
def test_the_verdict_quotes_the_table(uneven, measure, voting):
    verdict = uneven.verdict("knora-u", measure=measure, voting=voting)
    scores = uneven.compare(["knora-u", *verdict.table.index], measure=measure, voting=voting)[measure]
    assert [verdict.score, *verdict.table.score] == scores.tolist()


@pytest.mark.parametrize("voting", [None, "hard", "soft"])
@pytest.mark.parametrize("measure", ds.MEASURES)
def test_the_command_gives_the_same_numbers(measure, voting, capsys):
    ids, flags = ["knora-u", "best", "ensemble", "greedy"], [f"--voting={voting}"] if voting else []
    flags += [f"--measure={measure}", f"--methods={','.join(ids)}", "--pool=mixed", "--size=4", "--json"]
    cli.main(["run", "moons:rows=150", *flags])
    printed, scene = json.loads(capsys.readouterr().out), ds.explore("moons:rows=150", pool="mixed", size=4)
    verdict = scene.verdict("knora-u", measure=measure, voting=voting)
    scores = scene.compare(ids, measure=measure, voting=voting)[measure].tolist()
    assert [printed["results"][id][measure] for id in ids] == scores == [verdict.score, *verdict.table.score[ids[1:]]]
    assert printed["verdict"] == str(verdict)


def test_f1_is_of_the_same_class_in_choosing_and_scoring():
    X, y = np.arange(5.0)[:, None], [0, 0, 0, 1, 1]
    pool = pool_voting([[0, 1], [0, 1], [0, 0], [0, 1], [0, 1]], X)
    chosen = [ds.Best(pool, measure="f1", positive=one).fit(X, y).chosen_.argmax() for one in (0, 1, None)]
    trial = ds.Setup("moons:rows=100", size=2).trial()
    assert chosen == [0, 1, 1] and trial.fitted("best:measure=f1").positive == trial.positive


@pytest.mark.parametrize(("measure", "chance"), [("f1", 2 * 0.15 / 1.15), ("g_mean", 0.5)])
def test_naming_a_rare_class_blindly_is_no_gain(measure, chance):
    rng = np.random.default_rng(1)
    scene = ds.explore(rng.normal(size=(6000, 4)), rng.random(6000) < 0.15, size=15, test_share=0.6, val_share=0.2)
    verdict = scene.verdict("ola", measure=measure)
    assert verdict.table.score["guess"] == scene.compare("guess", measure=measure)[measure].item()
    assert verdict.table.score["guess"] == pytest.approx(chance, abs=0.02)
    assert verdict.answer == "does not help" and "A blind guess" in str(verdict)


def test_a_tuned_threshold_counts():
    X, y = table(1200, noise=2, cut=4)
    pool = {name: FixedThresholdClassifier(model, threshold=0.08).fit(X[:400], y[:400]) for name, model in PARTS[:2]}
    scene = ds.explore(X[400:], y[400:], pool=pool)
    scores = scene.compare(["greedy", "best", "greedy:measure=brier"], measure="balanced_accuracy").balanced_accuracy
    assert scores.iloc[0] > scores.iloc[1] - 0.03 > scores.iloc[2] + 0.05


def test_auc_and_log_loss_are_soft_unless_hard_is_stated(uneven, capsys):
    scores = uneven.compare(["knora-u:voting=hard", "knora-u", "knora-u:voting=soft"])
    hard, usual, soft = scores[["accuracy", "auc", "log_loss"]].to_numpy().tolist()
    assert usual == [hard[0], *soft[1:]] and hard[2] > usual[2]
    assert uneven.verdict("knora-u:voting=hard", measure="log_loss").score == hard[2]
    assert uneven.cached.cross_validated(Spec("ola")).score("auc") == uneven.trial.cross_validated(
        "ola:voting=soft"
    ).score("auc")
    losses = []
    for flag in ([], ["--voting=soft"], ["--voting=hard"]):
        cli.main(["run", "moons:rows=200", "--pool=bagged-stumps", "--size=5", "--methods=ensemble", "--json", *flag])
        losses.append(json.loads(capsys.readouterr().out)["results"]["ensemble"]["log_loss"])
    assert losses[0] == losses[1] != losses[2]


def test_accuracy_asks_no_member_for_probabilities():
    scene = ds.explore("moons:rows=200", pool="bagged-perceptrons", size=5)
    assert (
        scene.cached.outcome(Spec("knora-u")).accuracy > 0.5 < scene.cached.brief_outcome(Spec("ola"), False).accuracy
    )
    assert scene.trial.test.nbytes == scene.trial.test.votes.nbytes


@pytest.mark.parametrize("how", ["fitted", "unfitted", "cross-fitted"])
@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), ensemble.AdaBoostClassifier(n_estimators=40, random_state=0)),
        ensemble.VotingClassifier(PARTS, weights=[5, 1, 1]),
        ensemble.StackingClassifier(PARTS, cv=2),
    ],
)
def test_an_own_ensemble_is_a_rival_as_built(model, how):
    X, y = table(700, noise=0.5)
    given = clone(model).fit(X[:200], y[:200]) if how == "fitted" else model
    scene = ds.explore(X[200:], y[200:], pool=given, cross_fit=how == "cross-fitted")
    parts, verdict = scene.parts, scene.verdict("knora-u")
    seen = (parts.raw_train, parts.y_train) if how == "unfitted" else (parts.raw_val, parts.y_val)
    own = given if how == "fitted" else clone(model).fit(*seen)
    assert verdict.table.score["own-ensemble"] == own.score(parts.raw_test, parts.y_test)
    assert verdict.winner.spec == "own-ensemble" and "eep your own" in str(verdict)
    assert (verdict.winner.predict(X) == own.predict(X)).all()
    assert metrics.log_loss(y, verdict.winner.predict_proba(X)) < 0.6


def test_the_winner_reads_new_rows_as_the_data_was_read():
    X, _ = table(300)
    X["site"], X["id"] = np.tile([" north", " south", " east"], 100), [f"row-{i}" for i in range(300)]
    y = X.site == " south"
    with pytest.warns(ReadingWarning, match="Left out 'id'"):
        winner = ds.explore(X, y, size=5).verdict("ola").winner
    assert (winner.predict(X[["site", *"dcba"]].assign(site=X.site.str.strip())) == y).all()
    with pytest.warns(UserWarning, match="'west' in 'site'"):
        winner.predict(X[:2].assign(site="west"))


def test_a_clearly_better_forest_is_kept():
    scene = ds.explore("p2", pool="bagged-stumps", size=5)
    verdict = scene.verdict("ola")
    assert "keep a random forest" in str(verdict).splitlines()[0].lower()
    assert verdict.winner.score(scene.parts.raw_test, scene.parts.y_test) == verdict.table.score["random-forest"]
    with pytest.raises(ds.UserError, match="selects no members"):
        verdict.winner.select(scene.parts.raw_test)


@pytest.mark.parametrize("voting", [None, "hard"])
def test_the_winner_is_a_classifier_with_sensible_probabilities(voting, tmp_path):
    scene = ds.explore(*table(600, noise=2), size=3)  # three pure trees are often sure and wrong
    joblib.dump(scene.verdict("knora-e", voting=voting).winner, tmp_path / "model.joblib")
    winner, X, y = joblib.load(tmp_path / "model.joblib"), scene.parts.raw_test, scene.parts.y_test
    check_is_fitted(winner)
    assert is_classifier(winner) and winner.classes_.tolist() == ["down", "up"]
    loss, auc, f1 = (metrics.get_scorer(name)(winner, X, y) for name in ("neg_log_loss", "roc_auc", "f1_macro"))
    scored = scene.trial.run(winner.spec)
    assert -loss < np.log(2) and auc == pytest.approx(scored.score("auc")) and f1 > 0.6
    assert clone(winner).score(X, y) == scored.accuracy
    assert permutation_importance(winner, X, y, n_repeats=2, random_state=0).importances_mean.max() > 0


@pytest.mark.parametrize("rows", [400, 150])
@pytest.mark.parametrize("alone", [True, False])
def test_rows_that_the_models_have_seen_get_no_verdict(rows, alone):
    X, y = table(400, noise=100)
    forest = ensemble.RandomForestClassifier(15, random_state=0).fit(X, y)
    pool = forest if alone else [DecisionTreeClassifier().fit(X, y), KNeighborsClassifier(1).fit(X, y)]
    scene = ds.explore(X[:rows], y[:rows], pool=pool)
    with pytest.raises(ds.UserError, match=r"fitted on these rows.*unseen=True"):
        scene.verdict("ola")
    assert scene.verdict("ola", unseen=True).score > 0.6


def test_seen_rows_are_noticed_among_named_parts_and_beside_text():
    X, y = table(400, noise=100)
    X["note"] = [f"visit {i} went {label} today" for i, label in enumerate(y)]

    def explored(step, fitted_on, **more):
        forest = make_pipeline(make_column_transformer(step), ensemble.RandomForestClassifier(15, random_state=0))
        with pytest.warns(ReadingWarning, match="Left out 'note'"):
            return ds.explore(X[200:].assign(**more), y[200:], pool=forest.fit(X[fitted_on], y[fitted_on]))

    for more in ({}, {"part": ["train", "validation", "test", "test"] * 50}):
        with pytest.raises(ds.UserError, match="fitted on these rows"):
            explored(("passthrough", list("abcd")), slice(None), **more).verdict("ola")
    reader = explored((CountVectorizer(min_df=2), "note"), slice(200))
    assert reader.verdict("ola").table.score["own-ensemble"] == 1


@pytest.mark.parametrize("kind", ["easy", "chessboard"])
def test_honest_models_that_are_all_but_perfect_get_a_verdict(kind):
    X = np.random.default_rng(0).random((4000, 2))
    y = X[:, 0] > 0.5 if kind == "easy" else (4 * X).astype(int).sum(axis=1) % 2
    forest = ensemble.RandomForestClassifier(10, random_state=0).fit(X[120:], y[120:])
    with pytest.warns(ReadingWarning, match="gives away") if kind == "easy" else nullcontext():
        assert ds.explore(X[:120], y[:120], pool=forest).verdict("ola").table.score["own-ensemble"] > 0.95


def test_a_members_name_overwrites_no_column():
    names = ["prediction", "test row", "prediction 1", "decided by", "data row"]
    scene = ds.explore(*table(100), pool=dict.fromkeys(names, DecisionTreeClassifier(max_features=1)))
    selection = scene.cached.selection(Spec("knora-u"))
    found = selection_table(scene.trial, selection)
    assert list(found)[:4] == ["test row", "data row", "prediction", "decided by"] and found.columns.is_unique
    assert (found.prediction == selection.labels).all() and (found.iloc[:, 4:] == selection.weights).all(axis=None)
