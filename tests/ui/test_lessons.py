"""The shipped lessons, those of format 1, and the guide."""

import json
import re
from html import unescape
from pathlib import Path

import pytest

from dessandbox.ui.lessons.check import check_lesson
from dessandbox.ui.lessons.files import FOLDER, load_lessons
from tests.ui.apps import checked, commit, complaints, facts, open_app, press, words

LIBRARY = load_lessons()
RELEASED = Path(__file__).parent / "format1"  # the lessons of 0.1.0, never to be edited

OWN = """format = 2
title = "Mine"
about = "A goal, and an open question."

[[step]]
title = "Goal"
page = "losses"
settings = { preset = "independent", classifiers = 3 }
look = "Three are wrong {task_cost:.1%} of the time."
task = "Get below 15%."
invites = ["classifiers"]
goal = ["task_cost < 0.15"]
live = "{classifiers} are wrong {task_cost:.1%} of the time."
then = { classifiers = 7 }
answer = "{classifiers} are enough."

[[step]]
title = "Open"
page = "losses"
look = "A set such as {c1, c2}, and {{braces}}."
question = "Why?"
answer = "Because."
"""


def guide(app, part="step-words"):
    """The plain text of a part of the guide. The label of fixed words shows only once they are `before`."""
    found = [element.proto.body for element in app.get("html") if element.proto.body.startswith(f'<p class="{part}')]
    shown = (re.sub(r'(class="step-words(?: pinned)?">)<small.*?</small>', r"\1", body) for body in found)
    return unescape(re.sub("<.*?>", "", " ".join(shown).replace("</small>", ": ")))


def change(app, **settings):
    app.session_state["settings"].update(settings)
    return checked(app.run())


@pytest.fixture
def released(monkeypatch):
    """Their ids are taken by ours, so they end in -2."""
    monkeypatch.setenv("DESSANDBOX_LESSONS", str(RELEASED))


@pytest.fixture
def own(monkeypatch, tmp_path):
    monkeypatch.setenv("DESSANDBOX_LESSONS", str(tmp_path))
    (tmp_path / "mine.toml").write_text(OWN, "utf-8-sig", newline="\r\n")


def test_the_released_ids_still_name_lessons():
    assert (LIBRARY.unreadable, LIBRARY.notes) == ({}, [])
    assert LIBRARY.lessons.keys() >= {"voting", "local-experts", "losses", "chains", "diversity", "limits"}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.toml")), ids=lambda path: path.stem)
def test_every_claim_is_true_and_every_goal_is_open_and_can_be_met(path):
    assert check_lesson(path) == []


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.toml")), ids=lambda path: path.stem)
def test_lessons_of_format_1_run_unchanged(path):
    assert check_lesson(path) == []


def test_another_method_is_not_narrated_as_the_steps(released):
    app = open_app("?lesson=local-experts-2&step=2")
    app.radio[0].set_value("Over 85%").run()
    said = guide(press(app, "Show the answer"))
    assert said.startswith(f"Over 85%. OLA gets {facts(app)['accuracy']:.0%}")
    assert guide(change(app, present="true")) == said
    assert guide(change(app, row="3")) == f"Before your change: {said}"
    assert guide(change(app, method="knora-e")) == ""
    assert "no longer" in app.info[0].value
    assert guide(press(app, "Set the step up again")) == said


def test_a_setting_counts_though_the_claims_still_hold(released):
    app = open_app("?lesson=diversity-2&step=4")
    assert "13 near rows" in guide(app)
    assert guide(change(app, k="3")) == ""


def test_doing_what_format_1_says_keeps_its_words_and_their_numbers(released):
    app = open_app("chains?lesson=chains-2&step=6&revealed=true&chains_view=methods&row=92")
    said = guide(app)
    assert f"it scores {facts(app)['pcc_accuracy']:.0%}" in said
    assert guide(change(app, meta_features="rbf", C="100")) == f"Before your change: {said}"
    assert guide(app, "step-live") == f"Now: pcc accuracy {facts(app)['pcc_accuracy']:.0%}"


def test_a_goal_is_checked_and_a_reload_keeps_the_fixed_words(own):
    app = open_app("?lesson=mine")
    assert guide(app) == "Three are wrong 21.6% of the time."
    checked(app.number_input(key="set-classifiers").set_value(5).run())
    for visit in (app, open_app("losses?lesson=mine&revealed=false&preset=independent&classifiers=5")):
        assert guide(visit) == "Before your change: Three are wrong 21.6% of the time."
        assert guide(visit, "step-live") == "Now: 5 are wrong 16.3% of the time."
        assert visit.number_input(key="set-classifiers").value == 5
    assert guide(press(app, "Show me a way"), "step-live") == "✓ Done. 7 are enough."


def test_a_goal_is_not_met_by_a_change_that_it_does_not_invite(own):
    app = change(open_app("?lesson=mine"), preset="experts")
    assert facts(app)["task_cost"] == 0
    assert guide(app, "step") == ""


def test_a_default_is_something_that_a_step_rests_on(own):
    app = open_app("?lesson=mine&step=2")
    assert guide(app) == "A set such as {c1, c2}, and {braces}."
    assert guide(change(app, blend="0.5")) == ""
    assert guide(change(app, blend="0")).startswith("A set")
    assert guide(press(app, "Show the answer")) == "Because."


def test_a_link_with_every_default_stated_is_the_steps_own_screen(own):
    app = open_app("?lesson=mine&step=2")
    shared = next(code.value for code in app.code if "lesson=mine" in code.value)
    assert "blend=0" in shared
    again = open_app(f"losses?{shared.partition('?')[2]}")
    assert (guide(again), complaints(again)) == (guide(app), [])


def test_showing_an_open_answer_keeps_the_pool_that_was_built():
    app = change(open_app("?lesson=build-a-pool&step=6"), members="3stump-bag_knn")
    assert guide(press(app, "Show the answer")).startswith("No. You kept")
    assert facts(app)["members"] == 4


def test_a_made_up_point_meets_no_goal_about_being_wrong(own, tmp_path):
    lesson = (FOLDER / "2-local-experts.toml").read_text("utf-8").replace('0", "pool_right == 1"]', '0"]')
    (tmp_path / "wrong.toml").write_text(lesson, "utf-8")
    app = open_app("?lesson=wrong&step=7")
    assert "Done" not in guide(change(app, edit="0:0.3,1:0.3"), "step-live")
    assert "Done" in guide(change(app, edit="", row="17"), "step-live")


def test_a_change_on_the_stage_gets_a_live_line():
    app = open_app("?lesson=diversity&step=4")
    said = guide(app)
    commit(app, {"param.k": 3})
    assert guide(app) == f"Before your change: {said}"
    assert guide(app, "step-live").startswith(f"Now: With k = 3, local accuracy is {facts(app)['local_accuracy']:.3f}")


def test_one_pair_of_clones_lies_at_the_right_of_possible_values():
    layout = json.loads(open_app("?lesson=voting&step=5").get("plotly_chart")[0].proto.spec)["layout"]
    assert layout["xaxis"]["range"] == pytest.approx([0, 1], abs=0.05)
    assert layout["yaxis"]["range"] == pytest.approx([0, 0.255])


def test_chains_says_why_a_rival_has_less_risk():
    app = open_app("chains?chains_view=methods&row=92")
    assert "has less risk" not in words(app)
    change(app, meta_features="rbf", C="100")
    assert facts(app)["pm_risk"] < facts(app)["pcc_risk"]
    assert "PM-DES has less risk than PCC-DES here. PCC-DES picks only among the sets that it drew" in words(app)
