"""The values decide which columns of predictions make a member, and whose probability each is."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.data.predictions.entries import read_marks
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.predictions.members import read_members
from dessandbox.data.reading import read_table
from dessandbox.data.reading.sheet import FormatOptions
from dessandbox.data.reading.target import UnclearTargetError

N = 400
WORDS, LETTERS = np.array(["no", "yes"]), np.array(list("abcd"))


def two_classes(seed=0, noise=0.7, shift=0.0):
    """A feature, labels 0 and 1, and three models' P(1)."""
    rng = np.random.default_rng(seed)
    x = rng.normal(shift, 1.9, N)
    return x, (rng.random(N) < expit(x)) * 1, [expit(x + rng.normal(0, noise, N)) for _ in range(3)]


def four_classes(noise=0.8):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (N, 4))
    y = LETTERS[(scores + rng.gumbel(size=(N, 4))).argmax(axis=1)]
    return y, [softmax(scores + rng.normal(0, noise, (N, 4)), axis=1) for _ in range(2)]


def members(y, columns, marks=()):
    marks = {column: Mark(column) for column in columns} | {mark.column: mark for mark in marks}
    return read_members(pd.DataFrame(columns), pd.Series(y), np.unique(y), list(marks.values()))


def roles(y, columns, marks=()):
    found = members(y, columns, marks)
    assert [source.problem for source in found if source.problem] == []
    return [{column: source.role_of(column) for column in source.columns} for source in found]


def problem(y, columns, marks=()):
    return " ".join(source.problem for source in members(y, columns, marks))


X, Y, (P, Q, R) = two_classes()


def test_a_lone_probability_goes_by_the_labels_and_not_by_its_name():
    columns = {"model_0": P, "model_1": 1 - Q, "xgb_no_show": R}
    assert roles(Y, columns) == [{"model_0": "P(1)"}, {"model_1": "P(0)"}, {"xgb_no_show": "P(1)"}]
    assert [source.name for source in members(Y, columns)] == list(columns)
    assert roles(WORDS[Y], {"xgb_no_show": R}) == [{"xgb_no_show": "P(yes)"}]


@pytest.mark.parametrize("decimals", [0, 1, 2, 8])
def test_columns_that_sum_to_one_are_one_member_in_any_order(decimals):
    p, q = P.round(decimals), Q.round(decimals)
    columns = {"Churn": p, "lr_neg": 1 - q, "NoChurn": 1 - p, "lr_pos": q}
    assert roles(Y, columns) == [{"Churn": "P(1)", "NoChurn": "P(0)"}, {"lr_neg": "P(0)", "lr_pos": "P(1)"}]
    assert members(Y, columns)[1].name == "lr"


@pytest.mark.parametrize(("total", "decimals"), [(1, 1), (1, 2), (1, 8), (100, 0), (100, 1)])
@pytest.mark.parametrize("noise", [0.8, 0.15])
def test_many_classes_shuffled_and_rounded(total, decimals, noise):
    y, models = four_classes(noise + 0.3 * (decimals == total))
    cells = [(model, code) for model in range(2) for code in range(4)]
    order = np.random.default_rng(1).permutation(8)
    columns = {f"c{at + 10}": (total * models[cells[at][0]][:, cells[at][1]]).round(decimals) for at in order}
    unit = " in percent" if total == 100 else ""
    expected = [{f"c{10 + 4 * model + code}": f"P({LETTERS[code]}){unit}" for code in range(4)} for model in range(2)]
    assert sorted(roles(y, columns), key=min) == expected


def test_models_that_agree_closely_stay_two():
    _, y, (p, q, _) = two_classes(noise=0.1)
    assert len(roles(y, {"a": p, "b": 1 - q})) == len(roles(y, {"a": (p > 0.5) * 1, "b": q})) == 2
    sure, alike = (expit(30 * (one - 0.5)).round(2) for one in (p, q))
    assert len(roles(y, {"a": sure, "b": 1 - alike})) == len(roles(y, {"a": p, "b": p})) == 2


@pytest.mark.parametrize("threshold", [0.5, 0.3])
def test_a_label_joins_its_probability_and_is_the_vote(threshold):
    columns = {"other": WORDS[(Q > 0.5) * 1], "score": P.round(2), "said": WORDS[(threshold < P) * 1]}
    assert roles(WORDS[Y], columns) == [{"other": "labels"}, {"said": "labels", "score": "P(yes)"}]
    votes, proba = members(WORDS[Y], columns)[1].answers(pd.DataFrame(columns), WORDS)
    assert (votes == (threshold < P)).all() and (proba[:, 1] == P.round(2)).all()


@pytest.mark.parametrize("shift", [0, -2])
def test_a_label_joins_its_confidence(shift):
    _, y, (p, q, _) = two_classes(shift=shift)
    columns = {"a": (p > 0.5) * 1, "b": (q > 0.5) * 1, "b_sure": np.maximum(q, 1 - q), "a_sure": np.maximum(p, 1 - p)}
    assert roles(y, columns) == [{"a": "labels", "a_sure": "confidence"}, {"b": "labels", "b_sure": "confidence"}]
    assert members(y, columns)[0].answers(pd.DataFrame(columns), np.arange(2))[1][:, 1] == pytest.approx(p, abs=1e-4)


def test_with_many_classes_a_label_joins_its_probabilities_or_confidence():
    y, (p, q) = four_classes()
    columns = {"one": LETTERS[p.argmax(axis=1)], "two": LETTERS[q.argmax(axis=1)], "score": 100 * q.max(axis=1)}
    columns |= {f"p{code}": p[:, code] for code in range(4)}
    first, second = roles(y, columns)
    assert len(first) == 5 and second == {"two": "labels", "score": "confidence in percent"}


def test_a_probability_that_stays_above_a_half_is_no_confidence():
    assert roles(Y, {"said": (Q > 0.5) * 1, "p": 0.5 + P / 2})[1:] == [{"p": "P(1)"}]


def test_a_rare_class_makes_no_confidence_of_a_probability_and_no_labels_of_percentages():
    _, y, (p, q, r) = two_classes(shift=-4)
    columns = {"a": (100 * p).round(), "b": 1 - q, "c": (r > 0.5) * 1}
    assert roles(y, columns) == [{"a": "P(1) in percent"}, {"b": "P(0)"}, {"c": "labels"}]


def test_noise_is_not_turned_to_its_better_side():
    for seed in range(30):
        assert "Whose probability is 'net_1'?" in problem(Y, {"net_1": np.random.default_rng(seed + 1).random(N)})


def test_a_model_that_is_worse_than_chance():
    assert "Whose probability" in problem(WORDS[Y], {"m_no": P, "m_yes": 1 - P})
    assert roles(WORDS[Y], {"m_no": P, "m_yes": 1 - P}, [Mark("m_yes", of="yes")]) == [
        {"m_no": "P(no)", "m_yes": "P(yes)"}
    ]
    assert roles(Y, {"said": (P < 0.5) * 1, "p": 1 - P}) == [{"said": "labels", "p": "P(1)"}]
    _, rare, (p, *_) = two_classes(shift=-3)
    assert "Whose probability" in problem(rare, {"p": (1 - p) / 5})
    pool = ds.Pool.from_columns({"bad": {1: "p"}, "good": "q"})
    with pytest.warns(match="worse than chance"):
        scene = ds.explore(pd.DataFrame({"x": X, "p": 1 - P, "q": Q}), Y, pool=pool)
    assert scene.trial.val.right(scene.trial.y_val).mean(axis=0).round().tolist() == [0, 1]
    assert "worse than chance: bad" in scene.pool.notes[-1]


@pytest.mark.parametrize(
    ("y", "column", "cause"),
    [
        (Y, X, "Turn logits"),
        (Y, np.roll(X, 1), "neither the classes"),
        (Y, 10 * P, "not between 0 and 1"),
        (WORDS[Y], np.where(P > 0.5, "pos", "neg"), "400 of 400 cells hold no answer. In row 0, '.*' is none of"),
        (WORDS[Y], np.where(P > 0.7, "Y", "no"), "'Y' is none of the classes .*, but stands for one"),
        (Y, np.where(np.arange(N) < 250, np.nan, P), "250 of 400 cells hold no answer. They are empty"),
        (four_classes()[0], P, "one column for each class"),
        (Y + (X > 1) + 1, Y + (X > 1), "0 is none of the classes .*, but stands for one"),
    ],
)
def test_a_column_that_cannot_be_read_says_why(y, column, cause):
    with pytest.raises(ds.UserError, match=cause):
        ds.Pool.from_columns(["m"]).for_rows(pd.DataFrame({"m": column}), y)


def test_an_entry_is_divided_where_that_leaves_a_column():
    table = read_table(b"x,P(y=1),prob:yes,score\n" + b"1,2,3,4\n" * 5, FormatOptions(header=True))
    entries = ["P(y=1)", "net=prob:yes:no", "SCORE:1", "score", "m=1"]
    expected = Mark("P(y=1)"), Mark("prob:yes", "net", "no"), Mark("score", None, "1"), Mark("x", "m")
    assert read_marks(entries, table) == read_marks(map(str, expected), table) == expected
    with pytest.raises(ds.UserError, match="no column 'scor'"):
        read_marks(["net=scor:yes"], table)
    with pytest.raises(ds.UserError, match="twice"):
        read_marks(["a=score", "b=score"], table)


def test_the_command_asks_and_takes_the_answer_and_training_rows_need_no_predictions(tmp_path, capsys):
    part = np.array(["train", "train", "train", "val", "test"] * 80)
    frame = pd.DataFrame({"x": X, "split": part, "label": WORDS[Y], "p": P, "coin": np.roll(Q, 1)})
    frame.loc[part == "train", ["p", "coin"]] = np.nan
    frame.to_csv(tmp_path / "t.csv", index=False)
    words = ["run", str(tmp_path / "t.csv"), "--methods=best", "--predictions"]
    assert main([*words, "p,coin"]) == 2 and "that is coin=coin:yes or coin=coin:no" in capsys.readouterr().err
    assert main([*words, "p,toss=coin:yes"]) == 0
    printed = capsys.readouterr().out
    assert "p has P(yes) in 'p'" in printed and "80 test rows" in printed and "abstention" not in printed


RIGHT = {"p": (P > 0.5) == Y, "q": (Q > 0.5) == Y, "r": (R > 0.5) == Y}
COUNT = sum(RIGHT.values())


@pytest.mark.filterwarnings("ignore::dessandbox.errors.ReadingWarning")
@pytest.mark.parametrize(
    ("column", "stays"),
    [
        (RIGHT["p"] * 1, False),
        (~RIGHT["q"], False),
        (np.where(RIGHT["r"], "richtig", "falsch"), False),
        (np.where(RIGHT["p"], "x", None), False),
        (COUNT, False),
        (1 - COUNT / 3, False),
        (COUNT > 0, False),
        (-np.log(np.where(Y, P, 1 - P)), False),
        (np.abs(X) > 1, True),
        (np.abs(X), True),
        (np.arange(N) % 50 == 0, True),
        (RIGHT["p"] ^ (np.arange(N) % 50 == 0), False),
        (RIGHT["p"] ^ (np.arange(N) % 10 == 0), False),
        (np.char.add(np.where(RIGHT["p"], "T", "F"), np.where(P > 0.5, "P", "N")), False),
        (Y - P, False),
        (Y - (R > 0.5), False),
    ],
)
def test_a_column_that_says_who_was_right_is_left_out(column, stays):
    frame = pd.DataFrame({"x": X, "p": P.round(3), "q": 1 - Q.round(1), "r": (R > 0.5) * 1, "extra": column})
    data = ds.explore(frame, Y, pool=ds.Pool.from_columns(["p", "q", "r"])).data
    assert ("extra" in data.X) == stays and "x" in data.X


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("share", [0.1, 0.3, 0.6])
def test_a_topic_in_which_a_member_only_guesses_stays(n_classes, share):
    rng = np.random.default_rng(0)
    y, is_hard = rng.integers(n_classes, size=N), rng.random(N) < share
    frame = pd.DataFrame({"x": X, "is_hard": is_hard, "a": np.where(is_hard, rng.permutation(y), y)})
    assert "is_hard" in ds.explore(frame, y, pool=ds.Pool.from_columns(["a"])).data.X


def test_a_prediction_is_not_taken_for_the_grades_of_its_grades():
    frame = pd.DataFrame({"x": X, "ok": ((P > 0.2) == Y) * 1, "predict": (P > 0.2) * 1, "q": Q})
    with pytest.warns(match="'ok': it says whether 'predict' was right"):
        assert "predict" in ds.explore(frame, Y, pool=ds.Pool.from_columns(["q"])).data.X


SAID, OTHER = WORDS[(P > 0.5) * 1], WORDS[(Q > 0.5) * 1]
GRADED = {"gold": WORDS[Y], "gpt": SAID, "llama": OTHER, "outcome": np.where(RIGHT["p"], "correct", "wrong")}


@pytest.mark.parametrize(
    ("columns", "marked", "truth"),
    [
        ({"Purchase": WORDS[Y], "Label": SAID, "Score": np.maximum(P, 1 - P)}, [], "Purchase"),
        ({"Purchase": WORDS[Y], "prediction_label": SAID, "prediction_score": np.maximum(P, 1 - P)}, [], "Purchase"),
        ({"x": X, "Purchase": WORDS[Y], "Label": SAID, "Score": np.maximum(P, 1 - P), "b": OTHER}, [], "Purchase"),
        ({"pred": SAID, "obs": WORDS[Y], "yes": P, "b": OTHER}, [], "obs"),
        ({"label": SAID, "actual": WORDS[Y]}, [], "actual"),
        (GRADED, [], "gold"),
        (GRADED, ["gpt", "llama"], "gold"),
    ],
)
def test_the_reader_asks_if_the_target_may_be_a_prediction_or_a_grade(columns, marked, truth, tmp_path):
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(UnclearTargetError) as question:
        ds.read_dataset(tmp_path / "t.csv", predictions=marked)
    assert question.value.candidates[0] == truth


def test_a_feature_that_goes_with_the_target_raises_no_question(tmp_path):
    symptom = Y ^ (np.arange(N) % 10 < 1)
    pd.DataFrame({"x": X, "symptom": symptom, "target": Y}).to_csv(tmp_path / "t.csv", index=False)
    assert ds.read_dataset(tmp_path / "t.csv").y.name == "target"
    assert ds.explore(tmp_path / "t.csv", "symptom", size=3).data.y.name == "symptom"


@pytest.mark.parametrize(("column", "words"), [(1 - P, r"has P\(0\)"), (np.where(X > 3, np.nan, P), "abstention")])
def test_explore_warns_of_a_surprising_reading(column, words):
    with pytest.warns(match=words):
        ds.explore(pd.DataFrame({"x": X, "p": column}), Y, pool=ds.Pool.from_columns(["p"]))


def test_so_is_that_of_a_model_that_is_not_in_the_pool():
    y, (p, q) = four_classes()
    frame = pd.DataFrame({"x": X, "a": LETTERS[p.argmax(axis=1)], "b": LETTERS[q.argmax(axis=1)]})
    frame.loc[:40, "a"] = None
    frame = frame.assign(a_ok=frame.a == y, b_ok=frame.b == y)
    with pytest.warns(match="abstention"), pytest.warns(match="'a_ok': it says whether 'a' was right.*'b_ok'"):
        assert list(ds.explore(frame, y, pool=ds.Pool.from_columns(["a"])).data.X) == ["x", "b", "a"]


@pytest.mark.parametrize(
    ("columns", "truth"),
    [
        ({"pred": WORDS[(P > 0.5) * 1], "obs": WORDS[Y], "yes": P}, "obs"),
        ({"label": (P > 0.5) * 1, "wahr": Y, "score": P}, "wahr"),
        ({"x": X, "True_Label": Y, "Predicted_Label": (P > 0.5) * 1}, "True_Label"),
        ({"x": X, "pred": (P > 0.5) * 1, "obs": Y}, "obs"),
        ({"a": (P > 0.5) * 1, "b": (Q > 0.5) * 1, "c": (R > 0.5) * 1, "d": Y}, "d"),
        ({"a": Y, "b": (Q > 0.5) * 1, "c": (R > 0.5) * 1, "d": (P > 0.5) * 1}, "a"),
    ],
)
def test_the_true_labels_are_offered_before_their_predictions(columns, truth, tmp_path):
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    try:
        offered = ds.read_dataset(tmp_path / "t.csv").y.name
    except UnclearTargetError as question:
        offered = question.candidates[0]
    assert offered == truth
