"""The shipped lessons, those of format 1, and the guide."""

import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

from dessandbox.lessons.check import check_lesson
from dessandbox.lessons.files import FOLDER, load_lessons
from dessandbox.screens.blocks import Button, Chart, Homework, Html
from tests.servers import ROOT
from tests.tabs import Tab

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


def guide(tab, part="step-words"):
    """The plain text of a part of the guide. The label of fixed words shows only once they are `before`."""
    found = [block.html for block in tab.all(Html) if block.html.startswith(f'<div class="{part}')]
    shown = (re.sub(r'(class="step-words(?: pinned)?">)<small.*?</small>', r"\1", body) for body in found)
    return unescape(re.sub("<.*?>", "", " ".join(shown).replace("</small>", ": ")))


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
    tab = Tab("?lesson=local-experts-2&step=2")
    tab.set("answer:local-experts-2:2", "Over 85%")
    said = guide(tab.press("Show the answer"))
    assert said.startswith(f"Over 85%. OLA gets {tab.facts['accuracy']:.0%}")
    assert guide(tab.put(present="true")) == said
    assert guide(tab.put(row="3")) == f"Before your change: {said}"
    assert guide(tab.put(method="knora-e")) == ""
    assert "no longer" in tab.texts("info")[0]
    assert guide(tab.press("Back to the step")) == f"Before your change: {said}"  # the row was invited, and stays
    assert guide(tab.press("Reset")) == said


def test_a_setting_counts_though_the_claims_still_hold(released):
    tab = Tab("?lesson=diversity-2&step=4")
    assert "13 near rows" in guide(tab)
    assert guide(tab.put(k="3")) == ""


def test_doing_what_format_1_says_keeps_its_words_and_their_numbers(released):
    tab = Tab("chains?lesson=chains-2&step=6&revealed=true&chains_view=methods&row=92")
    said = guide(tab)
    assert f"it scores {tab.facts['pcc_accuracy']:.0%}" in said
    assert guide(tab.put(meta_features="rbf", C="100")) == f"Before your change: {said}"
    assert guide(tab, "step-live") == f"Now: pcc accuracy {tab.facts['pcc_accuracy']:.0%}"


def test_a_goal_is_checked_and_a_reload_keeps_the_fixed_words(own):
    tab = Tab("?lesson=mine")
    assert guide(tab) == "Three are wrong 21.6% of the time."
    tab.set("classifiers", 5)
    for visit in (tab, Tab("losses?lesson=mine&revealed=false&preset=independent&classifiers=5")):
        assert guide(visit) == "Before your change: Three are wrong 21.6% of the time."
        assert guide(visit, "step-live") == "Now: 5 are wrong 16.3% of the time."
        assert visit.control("classifiers").value == 5
    assert guide(tab.press("Show me a way"), "step-live") == "Shown. 7 are enough."


def test_a_goal_is_not_met_by_a_change_that_it_does_not_invite(own):
    tab = Tab("?lesson=mine").put(preset="experts")
    assert tab.facts["task_cost"] == 0
    assert guide(tab) == guide(tab, "step-live") == ""


def test_a_default_is_something_that_a_step_rests_on(own):
    tab = Tab("?lesson=mine&step=2")
    assert guide(tab) == "A set such as {c1, c2}, and {braces}."
    assert guide(tab.put(blend="0.5")) == ""
    assert guide(tab.put(blend="0")).startswith("A set")
    assert guide(tab.press("Show the answer")) == "Because."


def test_a_link_with_every_default_stated_is_the_steps_own_screen(own):
    tab = Tab("?lesson=mine&step=2")
    assert "blend=0" in tab.address and "lesson=mine" in tab.address
    again = Tab(tab.address)
    assert (guide(again), again.complaints) == (guide(tab), [])


def test_showing_an_open_answer_keeps_the_pool_that_was_built():
    tab = Tab("?lesson=build-a-pool&step=6").put(members="3stump-bag_knn")
    assert guide(tab.press("Show the answer")).startswith("No. If you keep")
    assert tab.facts["members"] == 4


def test_a_made_up_point_meets_no_goal_about_being_wrong(own, tmp_path):
    lesson = (FOLDER / "2-local-experts.toml").read_text("utf-8").replace('0", "pool_right == 1"]', '0"]')
    (tmp_path / "wrong.toml").write_text(lesson, "utf-8")
    tab = Tab("?lesson=wrong&step=7")
    assert "Done" not in guide(tab.put(edit="0:0.3,1:0.3"), "step-live")
    assert "Done" in guide(tab.put(edit="", row="17"), "step-live")


def test_a_met_goal_and_a_written_answer_stay_in_view(own):
    tab = Tab("?lesson=mine").put(classifiers=7).press("Next").set("answer:mine:2", "They differ.")
    assert tab.press("Show the answer").control("answer:mine:2").value == "They differ." and "Because." in guide(tab)
    assert "You met this goal earlier." in tab.press("Back").words and "Show me a way" not in tab.buttons


def test_a_change_on_the_stage_gets_a_live_line():
    tab = Tab("?lesson=diversity&step=4")
    said = guide(tab)
    tab.put(k=3)
    assert guide(tab) == f"Before your change: {said}"
    assert guide(tab, "step-live").startswith(f"Now: With k = 3, local accuracy is {tab.facts['local_accuracy']:.3f}")


def test_one_pair_of_clones_lies_at_the_right_of_possible_values():
    tab = Tab("pool?data=moons&pool=bagged-stumps&pool_view=diversity&size=2")
    layout = tab.all(Chart)[0].make().to_dict()["layout"]
    assert layout["xaxis"]["range"] == pytest.approx([0, 1], abs=0.05)
    assert layout["yaxis"]["range"] == pytest.approx([0, 0.255])


def test_chains_says_why_a_rival_has_less_risk():
    tab = Tab("chains?chains_view=methods&row=92")
    assert "has less risk" not in tab.words
    tab.put(meta_features="rbf", C="100")
    assert tab.facts["pm_risk"] < tab.facts["pcc_risk"]
    assert "PM-DES has less risk than PCC-DES here. PCC-DES picks only among the sets that it drew" in tab.words


@pytest.mark.parametrize("away", ["another tab", "another page", "another data set"])
def test_the_way_back_to_a_step_keeps_the_pool_that_was_built(away):
    built = "3stump-bag_drawn-x0-y5-u9-v5"
    tab = Tab("?lesson=build-a-pool&step=6").put(members=built)
    if away == "another tab":
        assert "Back to the step" not in tab.put(pool_view="table").buttons
    else:
        (tab.go_to("compare") if away == "another page" else tab.put(data="xor")).press("Back to the step")
    assert (tab.page, tab.settings["members"], tab.facts["members"]) == ("pool", built, 4)


@pytest.mark.parametrize("id", LIBRARY.lessons)
def test_a_student_gets_from_the_list_to_the_end_of_each_lesson(id):
    tab = Tab("lessons")
    tab.send(next(button.edit for button in tab.all(Button) if button.key == f"start-{id}"))
    for number, step in enumerate(LIBRARY.lessons[id].steps, start=1):
        assert (tab.page, tab.complaints) == (step.page, []) and "Reset" not in tab.buttons and guide(tab)
        if step.choices:
            tab.set(f"answer:{id}:{number}", step.correct)
        if step.answer:
            words = tab.press("Show me a way" if step.goal else "Show the answer").words
            assert "Shown." in words if step.goal else "✓" in words or not step.choices
        assert not tab.complaints and "Back to the step" not in tab.buttons
        tab.press("Next" if "Next" in tab.buttons else "Finish")
    if id != "start":  # it asks nothing
        assert (tab.page, tab.settings["answers_to"]) == ("answers", id)
        tab.press("All lessons")
    assert tab.page == "lessons" and "lesson" not in tab.settings


def test_a_lesson_without_questions_has_nothing_to_hand_in(tmp_path, monkeypatch):
    text = 'format = 2\ntitle = "Look"\nabout = "."\n[[step]]\ntitle = "A"\npage = "losses"\nlook = "See."'
    (tmp_path / "look.toml").write_text(text, "utf-8")
    monkeypatch.setenv("DESSANDBOX_LESSONS", str(tmp_path))
    tab = Tab("?lesson=look")
    assert not tab.all(Homework) and "storage" not in tab.words
    assert tab.press("Finish").page == "lessons"
    listed = {sheet["id"] for block in tab.all(Homework) for sheet in block.sheets}
    assert listed == load_lessons().lessons.keys() - {"look", "start"}


def test_lessons_and_the_command_that_checks_them_need_no_streamlit(own, tmp_path):
    program = f"""
import sys
sys.modules["streamlit"] = sys.modules["starlette"] = None
import dessandbox.lessons.drafts
from dessandbox.cli import main
from tests.tabs import Tab
assert "21.6%" in Tab("?lesson=mine").words and "Mine" in Tab("lessons").words
sys.exit(main(["check", {str(tmp_path / "mine.toml")!r}, {str(FOLDER / "1-voting.toml")!r}]))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).count("every step runs") == 2
