"""Step through: each sentence stands beside the picture that it speaks of."""

import re

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from tests.browser.driving import PAINTED, fetched

SCENE = "rows=200&size=8&row=3"
# Keeps the texts that each canvas has drawn since it was last cleared.
RECORD = """
const pen = CanvasRenderingContext2D.prototype;
const { fillText, clearRect } = pen;
pen.fillText = function (text, ...rest) { this.canvas.texts?.push(text); fillText.call(this, text, ...rest); };
pen.clearRect = function (...area) { this.canvas.texts = []; clearRect.apply(this, area); };
"""


@pytest.fixture(scope="module")
def scene():
    return ds.explore("p2:rows=200", pool="local-linear", size=8).cached


def open_recording(visit, url):
    page = visit(reduced_motion="reduce")
    page.add_init_script(RECORD)
    page.goto(url)
    fetched(page)
    return page


def sentences(page):
    """Goes through the steps, and gives each one's words while it is shown."""
    words = page.get_by_role("group", name="Steps of the selection").get_by_role("status")
    page.get_by_role("button", name="Step through").click()
    expect(words).to_contain_text("Step 1 of")
    for number in range(1, int(re.search(r"of (\d+)", words.inner_text())[1]) + 1):
        expect(words).to_contain_text(f"Step {number} of")
        page.evaluate(PAINTED)
        yield words.inner_text()
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize(
    ("methods", "tab"),
    [
        (("knora-e", "ola"), "versus"),
        (("uwddiv", "knop"), "rows"),
        (("div-acc", "pcc-des"), "members"),
        (("best",), "rows"),
    ],
)
def test_each_step_has_its_own_methods_picture_whichever_tab_was_open(visit, address, scene, methods, tab):
    named = "&".join(f"{name}={id}" for name, id in zip(("method", "versus"), methods, strict=False))
    page = open_recording(visit, f"{address}/?{SCENE}&{named}&explore_view={tab}")
    picture, shown = page.locator(".evidence .picture canvas"), sentences(page)
    assert ("Together they say" in next(shown)) == (len(methods) == 1)
    expect(page.locator(".line:visible")).to_have_count(1 if len(methods) == 1 else 0)
    for id in methods:
        explained, on = scene.trial.fitted(id).explain(scene.trial.test, 3), set()
        for step in explained.evidence.walkthrough:
            on |= set(step.layers)
            words = next(shown)
            assert step.text in words and (len(methods) == 1 or f"{ds.METHODS[id].name}: " in words)
            assert picture.is_visible() == bool(on & {"evidence", "competence"})
            drawn = " ".join(picture.evaluate("canvas => canvas.texts")) if picture.is_visible() else ""
            assert (f"{explained.evidence.measure} ·" in drawn) == ("competence" in on)
            legend = re.findall(r"(?:Nearest|Most similar) validation rows", page.locator(".map").inner_text())
            assert legend == [explained.evidence.rows_name] * ("neighbours" in on)
            expect(page.locator(".tile.selected")).to_have_count(int(explained.selected.sum()) * ("selection" in on))
    assert f" {explained.label}, " in next(shown)
    expect(page.locator(".line:visible")).to_have_count(2)


def test_the_chain_shows_one_panel_at_a_time(visit, address):
    page = open_recording(visit, f"{address}/chains?{SCENE}&n_samples=100")
    panel = page.locator(".links .panel:visible")
    expect(panel).to_have_attribute("data-layer", "tree")
    page.get_by_role("button", name="Likeliest or best?").click()
    expect(panel).to_contain_text("Best of all subsets")
    finding, shown = page.locator(".links .finding").inner_text(), sentences(page)
    expected = {"tree": "A branch", "scenarios": "100 paths", "candidates": "100 drawn sets", "searches": finding}
    for layer, words in expected.items():
        assert words in next(shown)
        expect(panel).to_have_attribute("data-layer", layer)
        expect(page.locator(".line:visible")).to_have_count(0)
    next(shown)
    expect(page.locator(".line:visible")).to_contain_text("PCC-DES")


def test_the_vote_names_a_class_that_is_a_number(visit, address):
    page = visit(f"{address}/?data=digits&max_rows=200&size=3&row=0")
    expect(page.locator(".instance")).to_contain_text(re.compile(r"Test row 0 is class \d\."))
    expect(page.locator(".line").first).to_contain_text(re.compile(r"The whole pool says class \d, by \d\sto\s\d"))
