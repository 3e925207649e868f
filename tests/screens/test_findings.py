"""What the pages say first, and what the picture for slides explains."""

import html
import re
from xml.etree import ElementTree

import pytest

from dessandbox.publishing.svg import svg
from dessandbox.screens import edits, scenes
from dessandbox.screens.blocks import Button, Control, Html, Text, walk
from dessandbox.screens.link import Link
from dessandbox.screens.pages import screen
from dessandbox.studies.results import Results

SMALL = {"data": "moons", "rows": "100", "size": "7"}


def words(made):
    """Those that need no click."""
    closed = [group for group in walk(made.blocks) if getattr(group, "kind", "") in ("expander", "popover")]
    hidden = {id(block) for block in walk(closed)}
    shown = [block for block in walk(made.blocks) if isinstance(block, Html | Text) and id(block) not in hidden]
    assert not made.failure
    return html.unescape(re.sub("<.*?>", "", " ".join(getattr(one, "html", None) or one.text for one in shown)))


def test_benchmark_opens_with_a_plain_finding():
    made = screen(Link("benchmark", {}))
    said = words(made)
    assert "Of these 7 methods, BR-DES ranks first by accuracy over 18 data sets." in said
    assert "clearly ahead of LP-DES and Whole pool, but the lead over Best member, PCC-DES, PM-DES and CHADE" in said
    assert not re.search("Friedman|Nemenyi|dessandbox", said)
    [pools] = [one for one in walk(made.blocks) if isinstance(one, Control) and one.param.name == "study_pool"]
    assert not any("first-generation" in label for label in pools.options.values())


@pytest.mark.parametrize(
    ("ranked", "expected"),
    [("pcc-des", "Only PCC-DES"), ("pcc-des,chade", "too few"), ("pcc-des,best,br-des", "small enough to be chance")],
)
def test_the_finding_claims_no_more_than_the_tests(ranked, expected):
    assert expected in words(screen(Link("benchmark", {"ranked": ranked})))


def test_a_shipped_study_is_read_once(monkeypatch):
    before = words(screen(Link("benchmark", {})))
    monkeypatch.delattr(Results, "table")
    assert words(screen(Link("benchmark", {}))) == before


def test_pool_shows_one_vote_and_what_the_method_gains():
    made = screen(Link("pool", {}))
    gain = 100 * (made.facts["accuracy"] - made.facts["pool_accuracy"])
    assert re.findall(r"Vote ([\d.]+%)", words(made)) == [f"{made.facts['vote']:.1%}"]
    assert f"{made.facts['accuracy']:.1%} of the 200 test rows, {gain:.1f} points above" in words(made)


@pytest.mark.parametrize(("label", "points"), [("Draw by hand", 0), ("Edit these points", 100)])
def test_drawing_starts_empty_unless_the_points_are_asked_for(label, points):
    made = screen(Link("data", dict(SMALL)))
    [edit] = [block.edit for block in walk(made.blocks) if isinstance(block, Button) and block.label == label]
    assert screen(Link("data", edits.apply(made.link, edit))).facts["points"] == points


@pytest.mark.parametrize(("on_test", "least_k", "rows"), [("false", 19, 16), ("true", 22, 20)])
def test_a_sweep_says_which_k_leave_no_distant_rows(on_test, least_k, rows):
    made = screen(Link("diversity", SMALL | {"diversity_view": "sweep", "on_test": on_test, "k": "22"}))
    assert f"From k = {least_k} up, all {rows} validation rows" in words(made)


def test_a_sweep_says_how_large_a_clear_effect_is():
    made = screen(Link("compare", SMALL | {"compare_view": "sweep", "swept": "ola"}))
    assert 0 < made.facts["spread"] < 2 * made.facts["noise"]
    assert re.search(f"may be chance.*needs over {200 * made.facts['noise']:.1f} points", words(made))


@pytest.mark.parametrize(
    ("paint", "key"),
    [
        ("prediction", "Predicted A"),
        ("count", r"\d selected"),
        ("member", "is selected here"),
        ("departs", "Overrules"),
    ],
)
def test_the_svg_has_the_chosen_background_k_and_a_legend(paint, key):
    made = screen(Link("explore", SMALL | {"paint": paint, "k": "5"}))
    texts = list(ElementTree.fromstring(svg(scenes.scene(made.link), made.staging)).itertext())
    assert {"KNORA-E, k = 5", "This instance", "Test rows", "A selected member"} <= set(texts)
    assert any(re.search(key, text) for text in texts[texts.index("This instance") :])
    assert ("Predicted A" in texts) == (paint == "prediction")
