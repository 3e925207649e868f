"""The layers that a step shows."""

import re
from collections import Counter

import pytest

from dessandbox.lessons.check import check_lesson
from dessandbox.methods.registry import METHODS
from dessandbox.screens.blocks import Chart, DataTable, Html
from dessandbox.screens.layers import EXTRA, layers_of
from dessandbox.screens.pages import PAGES
from tests.servers import ROOT
from tests.tabs import Tab

LESSON = """format = 2
title = "Mine"
about = "On layers."

[[step]]
title = "Stage"
page = "explore"
settings = { rows = 200, size = 6, show = "validation" }
show = ["map", "star"]
invites = ["k"]
look = "A star."
question = "Who is near?"
then = { show = ["map", "star", "neighbours", "tabs"] }
answer = "These."

[[step]]
title = "Table"
page = "pool"
settings = { rows = 200, size = 6, pool_view = "table" }
show = ["table"]
look = "A table."
"""


@pytest.fixture
def path(monkeypatch, tmp_path):
    monkeypatch.setenv("DESSANDBOX_LESSONS", str(tmp_path))
    (tmp_path / "mine.toml").write_text(LESSON, "utf-8")
    return tmp_path / "mine.toml"


def shown(tab):
    return layers_of(tab.page).keys() - set(tab.view["hidden"])


def test_a_step_has_only_its_layers_and_the_controls_that_it_invites(path):
    assert check_lesson(path) == []
    tab = Tab("?lesson=mine")
    assert shown(tab) == {"map", "star"}
    assert [control["name"] for control in tab.method["controls"]] == ["k"]
    assert tab.controls == ["answer:mine:1"]
    assert "tab" in tab.view["hidden"]
    assert shown(tab.press("Show the answer")) == {"map", "star", "neighbours"}
    assert "tab" not in tab.view["hidden"]
    assert tab.view["settings"]["show"] == "validation"


def test_blocks_are_layers_too(path):
    tab = Tab("?lesson=mine&step=2")
    assert (len(tab.all(DataTable)), tab.all(Chart)) == (1, [])
    assert [block for block in tab.screen.blocks if isinstance(block, Html)] == []


def test_layers_end_with_the_lesson_and_stay_on_its_page(path):
    whole = layers_of("explore").keys() - EXTRA
    assert shown(Tab("?lesson=mine").press("Leave")) == whole
    elsewhere = Tab("?lesson=mine&step=2").go_to("explore")
    assert shown(elsewhere) == whole
    assert elsewhere.press("Back to the step").all(Chart) == []


def test_a_link_from_before_a_step_had_layers_gets_them(path):
    tab = Tab("?lesson=mine&step=1&revealed=false&rows=200&size=6&show=validation")
    assert shown(tab) == {"map", "star"}
    assert "Reset" not in tab.buttons


def test_hide_takes_away_layers_and_controls_alike():
    tab = Tab("?rows=200&size=6&present=true&hide=tiles,k")
    assert shown(tab) == layers_of("explore").keys() - EXTRA - {"tiles"}
    assert tab.method["controls"] == []


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ('"neighbours"', '"neighbors"', "no layer or control neighbors to show. Did you mean neighbours?"),
        ('["table"]', '["tiles"]', "the pool page has no layer or control tiles"),
        ('["table"]', '"table"', "show must be a list of texts"),
        ('look = "A table."', 'look = "A table."\nleads_to = "chain"', "Did you mean chains?"),
    ],
)
def test_check_names_a_mistake(path, old, new, error):
    path.write_text(LESSON.replace(old, new), "utf-8")
    [found] = check_lesson(path)
    assert error in found


def test_the_manual_names_every_layer():
    section = (ROOT / "docs/writing-lessons.md").read_text("utf-8").split("## Layers")[1].split("\n## ")[0]
    assert {name for page in PAGES for name in layers_of(page)} <= set(re.findall("`(.+?)`", section))


def test_explore_opens_with_no_method_named_and_leads_to_start():
    tab = Tab()
    opening = tab.all(Html)[0].html
    assert [info.name for info in METHODS.values() if info.name in opening] == []
    assert tab.press("Start here").settings["lesson"] == "start"


def test_in_start_more_neighbours_are_a_harder_test():
    tab = Tab("?lesson=start&step=10")
    passing = [tab.put(k=k).facts["perfect"] for k in (1, 7, 15, 50)]
    assert passing == sorted(passing, reverse=True)
    assert passing[0] > passing[1] > passing[-1] == 0
    assert tab.facts["selected"] > 0


def test_in_start_most_members_learned_elsewhere():
    samples = Tab("?lesson=start&step=2").frame("samples")["rows"]
    learners = Counter(row for sample in samples for row in sample)
    assert {len(sample) for sample in samples} == {60}
    assert max(learners.values()) < len(samples) / 2
