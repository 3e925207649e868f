import pytest

from dessandbox.screens import edits
from dessandbox.screens.blocks import Picture, walk
from dessandbox.screens.link import Link
from dessandbox.screens.pages import screen


@pytest.mark.parametrize("view", ["best", "all", "one"])
def test_released_links_keep_their_facts(view):
    made = screen(Link("losses", {"losses_view": view, "subset": "1111"}))
    expected = {"task_cost": 0, "hamming_cost": 1 / 7, "subset_size": 3, "subset_loss": 1 / 7, "best_precision": 6 / 7}
    assert {name: made.facts[name] for name in expected} == pytest.approx(expected)
    assert (made.link.refused, made.link.read["losses_view"]) == ({}, view)


def test_the_subset_is_the_best_vote_unless_a_link_names_one_that_fits():
    made = screen(Link("losses", {"subset": "11"}))
    assert (list(made.link.refused), made.link.read["subset"], made.facts["subset_loss"]) == (["subset"], "0111", 0)


@pytest.mark.parametrize(
    ("table", "cause"), [("10:-1,01:2", "negative"), ("10:,01:2", "empty"), ("10:0", "zero"), ("none", "no rows")]
)
def test_a_bad_weight_is_named_and_can_be_changed(table, cause):
    made = screen(Link("losses", {"table": table}))
    [picture] = [block for block in walk(made.blocks) if isinstance(block, Picture)]
    assert cause in made.failure
    assert picture.view()["layout"] == "toy"


def test_an_edited_table_keeps_its_weights_when_a_classifier_is_added():
    after = edits.apply(Link("losses", {"table": "10:1,01:2"}), {"do": "resize", "value": "3"})
    assert screen(Link("losses", after)).facts["first_marginal"] == pytest.approx(1 / 3)
    assert after["table"] == "100:1,011:2"
