"""Students have handed in answers to the shipped lessons, so the questions and goals must stay as they were."""

import json
from pathlib import Path

import pytest

from dessandbox.lessons.files import load_lessons
from dessandbox.lessons.marking import grade

RELEASED = json.loads(Path(__file__).with_name("released_questions.json").read_text("utf-8"))


@pytest.mark.parametrize("id", RELEASED)
def test_a_perfect_hand_in_keeps_its_marks(id, tmp_path):
    lesson = load_lessons().lessons[id]
    for step, released in zip(lesson.steps, RELEASED[id], strict=True):
        asked = {key: value for key, value in released.items() if key != "answer"}
        assert {key: getattr(step, key) for key in asked} == asked

    answers = {str(number): step["answer"] for number, step in enumerate(RELEASED[id], start=1)}
    file = tmp_path / "hand-in.json"
    file.write_text(json.dumps({"format": 1, "lesson": id, "answers": answers | {"name": "A student"}}), "utf-8")
    [marks] = grade(id, lesson, [file], pytest.fail).to_dict("records")
    assert marks["score"] == marks["out of"] == sum(map(bool, answers.values()))
