"""The set `sentences` in the app: its own pool, and the map coloured by source."""

from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest

from dessandbox.data.catalog import HERE
from dessandbox.publishing.svg import svg
from dessandbox.screens.link import Link
from dessandbox.screens.pages import screen
from tests.tabs import Tab

FILE = pd.read_csv(HERE / "bundled" / "sentences.csv.gz")


def test_picking_it_selects_its_pool_and_leaving_it_gives_a_recipe_again():
    tab = Tab("?pool=bagged-stumps&size=5&off=1").set("data", "sentences")
    assert tab.frame("info")["members"] == ["VADER", "DistilBERT", "FLAN-T5 small", "FLAN-T5 base"]
    tab = Tab("?data=sentences&pool=from-file&colour=source").set("data", "iris")
    assert tab.facts["members"] == 30 and not tab.complaints
    assert list(tab.view["options"]["colour"]) == ["class"] and tab.frame("info")["colouring"] is None


def test_the_colours_and_their_scores_are_those_of_the_file():
    settings = {"data": "sentences", "method": "ensemble", "off": "1-3", "colour": "source", "paint": "member"}
    made, tab = screen(Link("explore", settings)), Tab("?data=sentences&method=ensemble&off=1-3&colour=source")
    rows = FILE.loc[made.staged.parts.y_test.index]
    colouring = tab.frame("info")["colouring"]
    assert [colouring["classes"][code]["name"] for code in colouring["codes"]["test"]] == rows.source.tolist()

    accuracy = ((rows.VADER > 0.5) == (rows["class"] == "positive")).groupby(rows.source).mean()
    shown = dict(tab.frame("score|accuracy|ensemble")["byColour"])
    for source, share in accuracy.items():
        assert made.facts[f"accuracy_on_{source}"]() == pytest.approx(share)
        assert made.facts[f"chosen_on_{source}"]() == 1
        assert shown[source] == f"{share:.0%} right"


@pytest.mark.parametrize("colour", ["class", "source"])
def test_the_still_picture_is_coloured_as_the_stage_is(colour):
    made = screen(Link("explore", {"data": "sentences"}))
    picture = ElementTree.fromstring(svg(made.staged, replace(made.staging, colour=colour)))
    assert ({"films", "products", "tweets"} <= set(picture.itertext())) == (colour == "source")
