"""Does selection help here?"""

from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import dessandbox as ds
from benchmarks.tables import LEAKING
from benchmarks.verdict import noise
from dessandbox import cli
from dessandbox.errors import ReadingWarning
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.verdict import judge

SPECS = [Spec(id) for id in ("ola", "knora-u", "lca", "knora-e")]


@pytest.mark.parametrize("seed", range(3))
def test_it_helps_on_the_opening_scene(seed):
    verdict = ds.explore("p2", pool="local-linear", seed=seed).verdict()
    assert verdict.helps and str(verdict).startswith("Selection helps here. ")
    assert all(name in str(verdict) for name in ("best member", "plain vote", "static weighting", "random forest"))
    assert verdict.winner.spec == ("random-forest" if verdict.table.high["random-forest"] < 0 else verdict.champion)


def test_the_words_are_the_measured_scores(opening):
    verdict = judge(opening, SPECS)
    own, vote = opening.run(verdict.champion), opening.run("ensemble")
    gain, gains = verdict.table.loc["ensemble"], own.right.astype(int) - vote.right
    lines = [line.split("  ") for line in str(verdict).splitlines()[4:]]
    cells = {line[0]: [cell.strip() for cell in line[1:] if cell] for line in lines}
    lead = f"{100 * gain.gain:+.1f} ({100 * gain.low:+.1f} to {100 * gain.high:+.1f})"
    assert cells["The plain vote"] == [f"{vote.accuracy:.1%}", "clearly better", lead]
    assert cells[ds.METHODS[verdict.champion].name] == [f"{own.accuracy:.1%}"]
    assert f"{lead}</td>" in verdict._repr_html_() and str(verdict).isascii()
    reach = 1.96 * gains.std() / np.sqrt(200)
    assert gain.tolist() == pytest.approx(
        [vote.accuracy, gains.mean(), gains.mean() - reach, gains.mean() + reach], abs=0.012
    )


def test_the_test_rows_have_no_say_in_the_champion(opening):
    wrong = opening.parts.y_test.map({"A": "B", "B": "A"})
    flipped = judge(replace(opening, parts=replace(opening.parts, y_test=wrong)), SPECS)
    best = max(SPECS, key=lambda spec: opening.cross_validated(spec).accuracy)
    assert flipped.champion == judge(opening, SPECS).champion == best.id and flipped.answer == "does not help"


@pytest.mark.parametrize(
    ("data", "pool", "answer"),
    [
        ("p2:rows=80", "local-linear", "too few rows"),
        ("sonar", "mixed", "too few rows"),
        ("blobs", "mixed", "does not help"),
    ],
)
def test_the_other_answers(data, pool, answer):
    verdict = ds.explore(data, pool=pool, size=10).verdict(["knora-u", "ola"])
    assert verdict.answer == answer and answer in str(verdict).lower()
    assert verdict.winner.spec in ("greedy", "ensemble", "best")


@pytest.mark.parametrize("measure", ["balanced_accuracy", "f1", "g_mean", "mcc", "auc"])
def test_two_rare_rows_are_too_few_whatever_the_others(measure):
    verdict = ds.explore("moons:imbalance=100", size=5).verdict("ola", measure=measure)
    assert verdict.answer == "too few rows" and "200 test rows (2 in the rarest class)" in str(verdict)


def test_a_g_mean_of_0_for_all_tells_nothing():
    assert "every G-mean is 0" in str(
        ds.explore("digits", pool="bagged-stumps", size=2).verdict("ola", measure="g_mean")
    )


def test_noise_is_seldom_a_gain():
    assert sum(noise(seed).verdict().helps for seed in range(20)) <= 1


def test_a_lower_log_loss_is_a_gain_and_votes_are_soft(opening):
    verdict = judge(opening, [Spec("gate")], "log_loss")
    assert verdict.helps and verdict.table.score["ensemble"] == opening.run("ensemble:voting=soft").score("log_loss")


def test_own_fitted_models_and_keeping_the_winner(tmp_path):
    data = ds.load_dataset("xor", rows=1200)
    X = data.X * [1000, 1]
    seen, halves = X[:400], {"left": X.x1[:400] < 0, "right": X.x1[:400] > 0}
    pool = {
        name: make_pipeline(StandardScaler(), LogisticRegression()).fit(seen[rows], data.y[:400][rows])
        for name, rows in halves.items()
    }
    verdict = ds.explore(X[400:1000], data.y[400:1000], pool=pool).verdict()
    assert verdict.helps and "given only the validation rows" in str(verdict)
    joblib.dump(verdict.winner, tmp_path / "model.joblib")
    new = X[1000:].assign(note="further columns do no harm")[["note", "x2", "x1"]]
    assert (joblib.load(tmp_path / "model.joblib").predict(new) == data.y[1000:]).mean() > 0.9


@pytest.mark.parametrize("cross_fit", [False, True])
def test_a_recipes_winner_takes_text_and_gaps(cross_fit, tmp_path):
    scene = ds.explore("penguins", pool="mixed", size=5, cross_fit=cross_fit)
    joblib.dump(scene.verdict("ola").winner, tmp_path / "model.joblib")
    winner = joblib.load(tmp_path / "model.joblib")
    scored, share = scene.trial.run(winner.spec), winner.smoothing_
    assert winner.predict_proba(scene.parts.raw_test) == pytest.approx((1 - share) * scored.proba + share / 3)
    assert winner.predict(scene.parts.raw_test.iloc[0]) == scene.trial.run(winner.spec).labels[:1]
    with pytest.raises(ds.UserError, match="lack the column"):
        winner.predict(scene.parts.raw_test.iloc[:, 1:])


def test_the_command_says_it(capsys):
    assert cli.main(["run", "p2", "--pool=local-linear", "--methods=knora-e,ola,best"]) == 0
    assert str(ds.explore("p2", pool="local-linear").verdict(["knora-e", "ola"])) in capsys.readouterr().out


def test_static_methods_alone_get_no_verdict(opening):
    with pytest.raises(ds.UserError, match="needs a dynamic selection method"):
        judge(opening, [Spec("best"), Spec("knn")])


def with_named_parts(frame):
    return frame.assign(part=np.random.default_rng(0).choice(["train", "val", "test"], len(frame), p=[0.6, 0.2, 0.2]))


def test_named_parts_that_separate_copies_do_not_make_it_help(tmp_path, capsys):
    rng = np.random.default_rng(0)
    tosses = pd.DataFrame(rng.normal(size=(200, 4))).add_prefix("x").assign(label=rng.choice(["a", "b"], 200))
    with_named_parts(tosses.iloc[np.repeat(range(200), 6)]).to_csv(path := tmp_path / "copies.csv", index=False)
    with pytest.warns(ReadingWarning, match="Scores may be inflated"):
        scene = ds.explore(path, pool="local-linear")
    verdict = scene.verdict()
    assert [one.answer for one in verdict.conditions] == [verdict.answer, "helps"] == ["too few rows", "helps"]
    assert cli.main(["run", str(path), "--pool=local-linear"]) == 0
    said = capsys.readouterr().out
    assert "For rows that are no copies of these, there are too few rows" in said and "Selection helps" not in said


@pytest.mark.filterwarnings("ignore::dessandbox.errors.ReadingWarning")
def test_grouped_rows_get_both_answers_until_the_user_settles_it():
    X, y = LEAKING["patients_by_number"](np.random.default_rng(0))

    def verdict(group):
        return ds.explore(X, y, pool="local-linear", size=15, reading={"group": group}).verdict(["knora-e", "ola"])

    both, declared, by_row = verdict(None), verdict("paciente"), verdict(False)
    new, known = both.conditions
    assert (new.answer, new.score) == (both.answer, both.score) and not both.helps
    assert (known.answer, known.score) == (by_row.answer, by_row.score)
    assert str(both).startswith("For new values of paciente, ") and f"({known.score:.1%})" in str(both)
    assert declared.conditions == by_row.conditions == () and not declared.helps


def test_a_lead_that_a_few_copies_explain_is_no_help():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(4000, 2))).add_prefix("x")
    rows = np.concatenate([np.arange(4000), np.repeat(np.arange(75), 8)])
    labels = rng.integers(2, size=4000)[rows]
    scene = ds.explore(
        X.iloc[rows].reset_index(drop=True), labels, pool="local-linear", size=15, test_share=0.4, val_share=0.4
    )
    verdict = scene.verdict(["knora-e"])
    assert scene.data.groups is None and (verdict.table.low.drop("random-forest") > 0).all()
    assert [one.answer for one in verdict.conditions] == ["does not help", "helps"]
    assert not verdict.helps and "Keep KNORA-E" not in str(verdict)


def test_a_few_separated_copies_leave_a_real_gain_standing():
    p2 = ds.load_dataset("p2")
    rows = p2.X.assign(label=p2.y)
    with pytest.warns(ReadingWarning, match="names the parts"):
        scene = ds.explore(
            with_named_parts(pd.concat([rows, rows[:100]], ignore_index=True)), "label", pool="local-linear"
        )
    assert scene.verdict().helps and scene.verdict().conditions == ()


@pytest.mark.parametrize("as_ensemble", [False, True])
def test_models_that_know_several_spellings_of_a_class_are_scored_on_the_class(as_ensemble):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(800, 2)), columns=["a", "b"])
    y = np.where(rows.a + rng.normal(0, 0.3, 800) > 0, rng.choice(["yes", "Yes"], 800), rng.choice(["no", " NO"], 800))
    forest = RandomForestClassifier(5, random_state=0).fit(rows[:400], y[:400])
    models = forest if as_ensemble else [forest, RidgeClassifier().fit(rows[:400], y[:400])]
    with pytest.warns(ReadingWarning, match="merged spellings"):
        scene = ds.explore(rows[400:].reset_index(drop=True), y[400:], pool=models)
    test, is_yes = scene.parts.raw_test, np.isin(y[400:], ["yes", "Yes"])
    pool = scene.pool.ensemble or scene.pool
    expected = np.isin(forest.predict(test), ["yes", "Yes"]) == is_yes[test.index]
    assert np.array_equal(pool.outputs(test).right(scene.parts.y_test)[:, 0], expected)
    column = [label.lower() for label in pool.classes].index("yes")
    merged = forest.predict_proba(test)[:, np.isin(forest.classes_, ["yes", "Yes"])].sum(axis=1)
    assert np.allclose(pool.outputs(test).proba[:, 0, column], merged)
    winner = scene.verdict().winner
    assert len(winner.classes_) == 2 and winner.score(rows[400:], y[400:]) > 0.8


def test_the_winner_predicts_the_clean_spelling_and_scores_the_others_as_it():
    x = np.random.default_rng(0).random((200, 2))
    rows = pd.DataFrame(x, columns=["p", "q"])
    clean = np.where(x.sum(axis=1) > 1, "ill", "well")
    spelled = np.where(x[:, 1] > 0.3, np.char.add(clean, " "), clean)
    winner = ds.explore(rows, spelled, size=5).verdict().winner
    assert winner.classes_.tolist() == ["ill", "well"]
    assert winner.score(rows, np.char.upper(spelled)) == np.mean(winner.predict(rows) == clean) > 0.8
    for gap in (None, pd.NA, np.nan, "", "?"):
        assert winner.score(rows, [gap] * 50 + [*clean[50:]]) == winner.score(rows[50:], clean[50:])
    with pytest.raises(ds.UserError, match="not as a path"):
        winner.predict("new.csv")


@pytest.mark.parametrize("labels", [(False, True), (" no", " yes"), ("0", "1")])
def test_a_file_reaches_fitted_models_with_its_codes_and_labels_as_they_know_them(tmp_path, labels):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"size": rng.random(400), "zone": rng.choice(["01", "02", "10"], 400)})
    y = np.array(labels)[(rows.zone == "01").astype(int)]
    codes = make_column_transformer((OneHotEncoder(), ["zone"]))
    models = [make_pipeline(codes, LogisticRegression(C=C)).fit(rows[:200], y[:200]) for C in (1, 10)]
    rows.assign(label=y)[200:].to_csv(path := tmp_path / "zones.csv", index=False)
    with pytest.warns(ReadingWarning, match="gives away"):
        scene = ds.explore(path, pool=models, reading={"types": {"zone": "category"}})
    assert scene.compare(["best"]).accuracy["best"] == 1
