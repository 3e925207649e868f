import json
import os
from pathlib import Path

import pandas as pd
import pytest

from dessandbox.cli import main
from tests.own_lesson import write_lesson
from tests.tabs import Tab

GOAL = "explore?data=circles&rows=200&size=8&method=ola&k="


def hand_in(folder, name, lesson="lines", format=1, **answers):
    content = {"format": format, "lesson": lesson, "answers": {key.lstrip("_"): text for key, text in answers.items()}}
    (folder / f"{name}.json").write_text(json.dumps(content), "utf-8")


def test_goals_are_checked_again_and_bad_files_are_named(tmp_path, capsys):
    (files := tmp_path / "in").mkdir()
    hand_in(files, "a", _name="=cmd()", _1="=More", _2=f"{GOAL}40", _3="They differ.")
    hand_in(files, "b", _1="Less", _2=f"{GOAL}3")
    hand_in(files, "c", **{"2:shown": "true"})
    hand_in(files, "d", _2=f"{GOAL}3&noise=3")  # under 80%, by a change that the step does not invite
    hand_in(files, "e", _2=f"{GOAL}100000")
    hand_in(files, "other", lesson="voting")
    hand_in(files, "later", format=2)
    (files / "cut.json").write_text('{"format": 1, "ans')
    assert main(["grade", str(write_lesson(tmp_path)), str(files), "--out", str(tmp_path / "marks.csv")]) == 0
    marks = pd.read_csv(tmp_path / "marks.csv", keep_default_na=False)
    assert marks["step 1"].tolist() == ["right", "wrong", "", "", ""]
    assert marks["step 2"].tolist() == ["done", "not met", "shown", "not met", "not met"]
    assert marks.score.tolist() == [2, 0, 0, 0, 0]
    assert marks.loc[0, ["name", "step 1 answer", "step 3 answer"]].tolist() == ["'=cmd()", "'=More", "They differ."]
    said = capsys.readouterr().err
    assert all(f"{name}.json is skipped" in said for name in ("other", "later", "cut"))


def test_a_question_opens_on_its_answer_once_that_has_been_seen():
    tab = Tab("?lesson=routing&step=3")
    assert "Show the answer" in tab.press("Next").press("Back").buttons
    words = tab.set("answer:routing:3", "Yes").press("Show the answer").words
    assert tab.press("Next").press("Back").words == words
    assert tab.press("Back").press("Next").words == words


def test_a_guess_that_is_corrected_after_its_answer_stays_wrong(tmp_path, capsys):
    tab = Tab("?lesson=routing&step=3")
    tab.set("answer:routing:3", "Yes").press("Show the answer")
    tab.put(**{"answer:routing:3": "No, but it beats the vote"})  # as a tab that is still on the question does
    answers = {name.removeprefix("answer:routing:"): text for name, text in tab.settings.items() if "answer:" in name}
    hand_in(tmp_path, "a", "routing", **answers)
    for copy in "bc":
        hand_in(tmp_path, copy, "routing", _name="Kim", _3=answers["3"])
    assert main(["grade", "routing", str(tmp_path), "--out", str(tmp_path / "marks.csv")]) == 0
    assert pd.read_csv(tmp_path / "marks.csv")["step 3"].tolist() == ["wrong", "right", "right"]
    said = capsys.readouterr().err
    assert "a.json has no student's name" in said and "c.json has the same student's name" in said


def test_marks_never_replace_another_file(tmp_path):
    hand_in(tmp_path, "a")
    before = (tmp_path / "a.json").read_bytes()
    assert main(["grade", str(write_lesson(tmp_path)), str(tmp_path), "--out", str(tmp_path / "a.json")]) == 2
    assert (tmp_path / "a.json").read_bytes() == before


def test_a_mistyped_id_gets_a_suggestion(tmp_path, capsys):
    lesson = write_lesson(tmp_path)
    lesson.write_text(lesson.read_text().replace('"best"', '"knorae"').replace('"Less"', '"{accuracy:.0%}"'))
    assert main(["check", str(lesson)]) == main(["check", "votng"]) == 2
    said = capsys.readouterr().err
    assert all(text in said for text in ("Did you mean knora-e?", "choices cannot quote", "Did you mean voting?"))


def grade(folder, *files):
    return main(["grade", str(write_lesson(folder)), *map(str, files), "--out", str(folder / "marks.csv")])


def test_marks_are_replaced_only_until_the_teacher_edits_them(tmp_path, capsys):
    (files := tmp_path / "in").mkdir()
    for answer, score in [("Less", 0), ("=More", 1)]:
        hand_in(files, "a", _name="Kim", _1=answer)
        assert grade(tmp_path, files) == 0
        assert pd.read_csv(tmp_path / "marks.csv").score.tolist() == [score]
    edited = (tmp_path / "marks.csv").read_bytes().replace(b",1,2,", b",2,2,")
    (tmp_path / "marks.csv").write_bytes(edited)
    assert grade(tmp_path, files) == 2 and "has been edited" in capsys.readouterr().err
    assert (tmp_path / "marks.csv").read_bytes() == edited
    (tmp_path / "marks.csv").unlink()
    assert grade(tmp_path, files) == 0


def test_no_file_is_passed_over_in_silence_or_stops_the_others(tmp_path, capsys):
    (files := tmp_path / "in").mkdir()
    names = ["A.JSON", "b.json.txt", os.fsdecode("Zoë.json".encode("latin-1"))]
    for name in names:
        hand_in(files, "new", _name=name[0], _1="=More")
        (files / "new.json").rename(files / name)
    for at, huge in enumerate(["9" * 400, "9" * 5000, "1e999"]):
        hand_in(files, f"link{at}", _name=f"L{at}", _2=f"{GOAL}{huge}&row={huge}")
    (files / "number.json").write_text(f'{{"format": {"9" * 5000}}}')
    (files / "essay.pdf").write_bytes(b"%PDF\xff")
    (files / ".DS_Store").write_bytes(b"\0")
    assert grade(tmp_path, files) == 0
    marks = pd.read_csv(tmp_path / "marks.csv").set_index("name")
    assert marks.score.to_dict() == {"A": 1, "b": 1, "Z": 1, "L0": 0, "L1": 0, "L2": 0}
    assert marks.file["Z"].endswith(r"Zo\xeb.json")
    skipped = [Path(line.partition(" is skipped")[0]).name for line in capsys.readouterr().err.splitlines()]
    assert skipped == ["essay.pdf", "number.json"]


@pytest.mark.parametrize(
    ("lesson", "expected"),
    [("local-experts", ["right", "wrong", "", "done", "", "shown"]), ("lines", ["wrong", "done"])],
)
def test_files_from_the_app_and_the_site_of_0_3_0_keep_their_marks(tmp_path, lesson, expected):
    [file] = (Path(__file__).parent / "hand_ins").glob(f"{lesson}-*.json")
    source = str(write_lesson(tmp_path)) if lesson == "lines" else lesson
    assert main(["grade", source, str(file), "--out", str(tmp_path / "marks.csv")]) == 0
    marks = pd.read_csv(tmp_path / "marks.csv", keep_default_na=False)
    assert marks.filter(regex=r"^step \d+$").iloc[0].tolist() == expected
