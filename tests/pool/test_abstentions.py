"""A saved prediction without an answer is wrong, and casts no vote."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score, matthews_corrcoef

import dessandbox as ds
from dessandbox.experiment.spec import method_spec
from dessandbox.experiment.winner import Winner
from dessandbox.methods.selection import soft_vote

pytestmark = pytest.mark.filterwarnings("ignore:An abstention is wrong")

LETTERS = np.array(list("ABC"))


def quiz():
    """Three models that each skip a fifth of the questions. All skip every tenth."""
    rng = np.random.default_rng(0)
    key = rng.integers(0, 3, 300)
    frame = pd.DataFrame({"a": rng.random(300), "b": rng.random(300), "label": LETTERS[key]})
    for name, skill in (("good", 0.9), ("fair", 0.5), ("poor", 0.3)):
        said = LETTERS[np.where(rng.random(300) < skill, key, rng.integers(0, 3, 300))]
        frame[name] = np.where(rng.random(300) < 0.2, "[invalid]", said)
    frame.loc[::10, ["good", "fair", "poor"]] = None
    return frame


POOL = ds.Pool.from_columns(["good", "fair", "poor"])


@pytest.fixture(scope="module")
def scene():
    return ds.explore(quiz(), "label", pool=POOL)


@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("id", [id for id in ds.METHODS if id != "cascade"])  # which counts no votes
def test_only_the_votes_that_are_cast_count(id, voting, scene):
    outcome = scene.trial.run(f"{id}:voting={voting}")
    selection, cells = outcome.selection, scene.parts.raw_test[scene.pool.names].to_numpy(object)
    totals = np.column_stack([(selection.weights * (cells == letter)).sum(axis=1) for letter in LETTERS])
    voted, silent = totals.any(axis=1), ~totals.any(axis=1) & (selection.decided_by != "knn")
    assert selection.proba[voted] == pytest.approx(totals[voted] / totals[voted].sum(axis=1, keepdims=True))
    assert soft_vote(selection, scene.trial.test) == pytest.approx(selection.proba)
    assert silent.any() and (outcome.labels[silent] == "").all() and not selection.tied[silent].any()
    assert outcome.accuracy == outcome.right.mean() and np.isfinite(outcome.score("log_loss"))


def test_the_best_member_and_the_oracle_are_wrong_where_they_have_no_answer(scene):
    right = scene.parts.raw_test[scene.pool.names].eq(scene.parts.y_test, axis=0)
    table = scene.compare(["best", "oracle"])
    assert table.accuracy.tolist() == pytest.approx([right.good.mean(), right.any(axis=1).mean()])
    held_out = scene.trial.cross_validated("best")
    assert held_out.accuracy == (scene.parts.raw_val.good == scene.parts.y_val).mean()


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_the_measures_count_no_answer_as_scikit_learn_counts_a_further_label(scene):
    said, y, outcome = scene.trial.test.labels[:, 0], scene.trial.y_test, scene.trial.run("best")
    assert outcome.score("mcc") == pytest.approx(matthews_corrcoef(y, said))
    assert outcome.score("f1") == pytest.approx(f1_score(y, said, labels=LETTERS, average="macro"))
    assert outcome.balanced_accuracy == pytest.approx(balanced_accuracy_score(y, said))
    assert outcome.answers.confusion.sum() == (said != "").sum()
    on_validation = scene.trial.on_validation()
    for measure in ("accuracy", "f1", "mcc", "auc"):
        best = scene.trial.fitted(f"best:measure={measure}")
        assert best.competence_.max() == pytest.approx(on_validation.run(f"best:measure={measure}").score(measure))
        spec = f"greedy:measure={measure}"
        assert scene.trial.fitted(spec).merits_[-1] == pytest.approx(on_validation.run(spec).score(measure))


def test_the_note_counts_them_and_the_sentence_and_the_picture_say_so(scene, tmp_path):
    n = (~quiz().good.isin(LETTERS)).sum()
    assert f"In 300 rows, good has {n} (such as '[invalid]')" in scene.pool.notes[0]
    row = int((~scene.trial.test.voted.any(axis=1)).argmax())
    why = scene.trial.fitted("ensemble").explain(scene.trial.test, row)
    assert not why.answered and why.evidence.summary.endswith("No selected member gives an answer.")
    assert "The whole pool: no answer" in scene.save(tmp_path / "scene.svg", row=row).read_text("utf-8")


@pytest.mark.parametrize(("classes", "blank"), [(LETTERS, ""), ([0, 1, 2], -1), ([-1, 0, 1], -2)])
@pytest.mark.filterwarnings("ignore:Answers that the method needs")
def test_the_winner_scores_as_in_the_verdict(classes, blank):
    frame = quiz().replace(dict(zip(LETTERS, classes, strict=True))).infer_objects()
    scene = ds.explore(frame, "label", pool=POOL)
    winner = Winner.of(scene.trial, method_spec("knora-u"))
    test = frame.loc[scene.parts.y_test.index]
    assert winner.score(test, test.label) == scene.trial.run("knora-u").accuracy
    assert winner.predict(frame.iloc[:1]).tolist() == [blank]
    assert winner.predict_proba(frame.iloc[:1]) == pytest.approx(np.full((1, 3), 1 / 3))


def test_a_gap_among_probabilities_is_no_answer_and_no_unknown_class_matches_it():
    pool = ds.Pool.from_columns({"net": {"yes": "p"}, "llm": "said"}, ["no", "yes"])
    outputs = pool.outputs(pd.DataFrame({"p": ["0.9", "error", None], "said": ["no", "yes", "?"]}))
    assert outputs.labels.tolist() == [["yes", "no"], ["", "yes"], ["", ""]]
    assert outputs.right(["yes", "yes", "maybe"]).tolist() == [[True, False], [False, True], [False, False]]
