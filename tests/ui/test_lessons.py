from html import escape

import pytest

from dessandbox.ui.lessons.files import FOLDER, filled, holds, load_lessons
from tests.ui.apps import commit, complaints, facts, open_app, press, staged, words

LESSONS, FAULTS = load_lessons()


def test_there_are_six_lessons_of_five_to_eight_steps():
    assert (len(LESSONS), FAULTS) == (6, [])
    assert all(5 <= len(lesson.steps) <= 8 for lesson in LESSONS.values())
    assert all(step.claims and step.then for lesson in LESSONS.values() for step in lesson.steps)


@pytest.mark.parametrize("id", LESSONS)
def test_what_each_step_claims_is_true_of_its_screen(id):
    def check(app, claims, template):
        assert not complaints(app)
        assert [claim for claim in claims if not holds(claim, facts(app))] == [], (template, facts(app))
        assert "(unknown)" not in filled(template, facts(app))
        assert escape(filled(template, facts(app))) in words(app)

    for number, step in enumerate(LESSONS[id].steps, start=1):
        app = open_app(f"?lesson={id}&step={number}")
        check(app, step.look_claims, step.look)
        assert 'class="answer"' not in words(app)
        app.radio[0].set_value(step.correct).run()
        check(press(app, "Show the answer"), step.claims, step.answer)


def test_a_changed_screen_is_not_described_as_the_step():
    app = open_app("?lesson=local-experts&step=4")
    commit(app, {"param.k": 100})
    assert "no longer what this step describes" in app.info[0].value
    assert ["k", "7"] in staged(press(app, "Set the step up again"))["params"]


def test_a_teacher_can_add_a_lesson_and_a_broken_one_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("DESSANDBOX_LESSONS", str(tmp_path))
    ours = (FOLDER / "1-voting.toml").read_text("utf-8")
    (tmp_path / "mine.toml").write_text(ours.replace("Why voting works", "Mine <b>"), "utf-8-sig", newline="\r\n")
    (tmp_path / "typo.toml").write_text(ours.replace("question =", "qestion =", 1), "utf-8")
    (tmp_path / "code.toml").write_text(ours.replace("task_cost > 0.21", "exit()"), "utf-8")
    app = open_app("lessons")
    assert "7. Mine &lt;b&gt;" in words(app)
    code, typo = complaints(app)
    assert "code.toml" in code and "a claim must be like" in code
    assert "typo.toml" in typo and "qestion" in typo
