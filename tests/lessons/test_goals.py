"""A goal is met by any right answer."""

import json

import pytest

from dessandbox.lessons.files import find_lesson
from dessandbox.lessons.marking import grade
from tests.tabs import Tab


@pytest.mark.parametrize("view", ["methods", "tree", "member", "labels"])
def test_a_goal_is_judged_alike_on_every_tab(view, tmp_path):
    tab = Tab("?lesson=chains&step=7").put(chains_view=view)
    assert "✓ Done." not in tab.put(meta_features="rbf", C=0.01).words
    assert "✓ Done." in tab.put(C=100).words
    hand_in = {"format": 1, "lesson": "chains", "answers": {"7": tab.settings["answer:chains:7"]}}
    (tmp_path / "a.json").write_text(json.dumps(hand_in))
    assert grade(*find_lesson("chains"), [tmp_path / "a.json"], print)["step 7"].tolist() == ["done"]


def test_an_uninvited_change_counts_though_the_open_tab_does_not_show_it():
    tab = Tab("?lesson=chains&step=7").put(chains_view="labels", meta_features="rbf", C=100, n_samples=300)
    assert "✓ Done." not in tab.words and "Back to the step" in tab.buttons
