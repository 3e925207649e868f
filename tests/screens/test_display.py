"""Rows that are shown as pictures or as texts."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.experiment.places import member_segments
from dessandbox.experiment.typical import typical_rows
from dessandbox.screens.blocks import Control, Html
from dessandbox.screens.segments import segment_table
from dessandbox.screens.stage.frames import content
from tests.tabs import Tab
from tests.texts import AS_TEXT, reviews

DIGITS = "data=digits&pool=patches&max_rows=300&size=6"
MARKUP = '<img src="x"> & **so** '


@pytest.fixture(scope="module")
def texts():
    frame = reviews(telling=1)
    frame["review"] = MARKUP + frame.review + " on and on" * 60
    return ds.explore(frame, "label", reading=AS_TEXT, pool="bagged-stumps", size=5)


def pools_offered(tab):
    return next(control.options for control in tab.all(Control) if control.param.name == "pool")


def test_the_frame_has_each_rows_own_pixels():
    tab = Tab(f"?{DIGITS}")
    parts, frame = tab.screen.staged.parts, tab.frame("display")
    for part, raw in (("test", parts.raw_test), ("validation", parts.raw_val)):
        assert frame["pixels"][part].reshape(-1, 64) / 255 == pytest.approx(raw.to_numpy() / 16, abs=0.002)
    assert tab.frame(tab.view["table"])["columns"] == []


def test_a_drawing_is_an_edit_with_its_own_place_on_the_map():
    tab = Tab(f"?{DIGITS}&row=3&edit=0:1,27:0,36:0.5&explore_view=rows")
    assert tab.frame("point|projection|at-3@0:1,27:0,36:0.5")["point"] == tab.view["point"]
    assert tab.frame("point|projection|at-3")["point"] != tab.view["point"]
    assert tab.view["display"]["editLength"] > 0
    assert "feature" not in tab.controls
    assert Tab(f"?{DIGITS}&present=true&hide=editor").view["display"]["editLength"] == 0


def test_picking_the_digits_picks_their_pool_and_leaving_them_gives_it_up():
    tab = Tab("data?rows=100&max_rows=200&size=3")
    assert "patches" not in pools_offered(tab)
    assert tab.set("data", "digits").settings["pool"] == "patches"
    assert "patches" in pools_offered(tab.set("pool", "bagged-stumps"))
    assert tab.set("data", "iris").settings["pool"] == "bagged-stumps"
    assert "pool" not in tab.set("data", "digits").set("data", "iris").settings
    assert tab.draw().complaints == []


def test_texts_are_cut_and_stay_text(texts, tmp_path):
    sent = content(texts.cached, "display")["texts"]["validation"]
    assert all(len(text) <= 400 and text.endswith("…") for text in sent)
    assert all(whole.startswith(text[:-1]) for whole, text in zip(texts.parts.raw_val.review, sent, strict=True))
    root = ElementTree.parse(texts.save(tmp_path / "x.svg", row=2)).getroot()
    assert texts.parts.raw_test.review.iloc[2][:70] in " ".join(root.itertext())
    assert not [node for node in root.iter() if node.tag.endswith("img")]
    table = segment_table(texts.parts, member_segments(texts.trial, np.ones(len(texts.trial.test)))).html
    assert "&lt;img" in table and "<img" not in table


def test_typical_rows_stand_for_each_kind_in_the_group():
    parts = ds.split(ds.load_dataset("digits"))
    group = parts.y_test.isin([0, 4, 7]).to_numpy()
    rows = typical_rows(parts, group)
    assert len(set(rows)) == 6 and group[rows].all()
    assert set(parts.y_test.iloc[rows]) == {0, 4, 7}
    assert typical_rows(parts, np.arange(len(group)) == 5).tolist() == [5]


def test_where_gives_typical_rows_in_place_of_a_rule(texts):
    table = texts.where("ola")
    assert not table["where"].str.contains(r"review\[").any()
    for where, typical in zip(table["where"], table.typical, strict=True):
        assert all(texts.parts.raw_test.review.iloc[row][:50] in where for row in typical)
    assert "typical" not in ds.explore("iris", size=2).where()


def test_a_rule_about_a_category_stays_beside_the_typical_rows():
    frame = reviews().assign(shop=np.arange(200) % 2).replace({"shop": {0: "north", 1: "south"}})
    scene = ds.explore(frame, "label", reading=AS_TEXT, pool="bagged-stumps", size=2)
    best = member_segments(scene.trial, (scene.parts.raw_test.shop == "south").to_numpy(float))[0]
    assert (best.conditions, best.share, best.by_example) == (("shop is south",), 1, True)


def test_pool_shows_typical_digits():
    tab = Tab(f"pool?{DIGITS}&pool_view=chosen")
    [table] = [block.html for block in tab.all(Html) if "Rows like these" in block.html]
    shown = re.findall(r'title="Test row (\d+), of class (\d)"', table)
    truth = ds.explore("digits", pool="patches", size=1, max_rows=300).trial.y_test
    assert len(shown) >= 6 and all(truth[int(row)] == int(digit) for row, digit in shown)
    assert "pixel" not in table
