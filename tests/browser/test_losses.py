"""The toy example, whose numbers the browser works out."""

from urllib.parse import parse_qs, urlparse

import numpy as np
import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.losses import Distribution, all_subsets
from dessandbox.screens import toy
from tests.browser.driving import settle

LOSSES = ("task", "hamming", "subset", "precision")
# Steps through the subsets, and reads the table's last line for each.
EVERY_SUBSET = """slider => Array.from({length: +slider.max + 1}, (_, place) => {
    slider.value = place;
    slider.dispatchEvent(new Event("input"));
    const cells = slider.getRootNode().querySelectorAll(".outcomes > :last-child .worked");
    return [slider.ariaValueText, [...cells].map(cell => cell.textContent)];
})"""
SHOWN = "cards => [...cards.children].map(card => card.querySelector('.minimizer').ariaLabel)"


def names(subset):
    return ", ".join(f"c{member + 1}" for member, bit in enumerate(subset) if bit) or "nobody"


def minimizers(page):
    return page.get_by_role("status", name="Minimizers")


def expect_table(page, table):
    page.wait_for_url(lambda url: parse_qs(urlparse(url).query).get("table") == [table])
    settle(page)


@pytest.mark.parametrize(
    ("rows", "blend"),
    [
        (toy.preset("paper", 4), 0),
        (toy.preset("experts", 6), 0.35),
        (toy.preset("clones", 8), 1),
        (toy.from_text("101:0.1,101:0.2,011:0.3,110:0,000:1e-9"), 0),
    ],
)
def test_every_risk_and_tie_is_the_librarys(visit, address, rows, blend):
    page = visit(f"{address}/losses?table={toy.to_text(rows)}&blend={blend}", 1280, 720)
    shown = dict(page.get_by_role("slider", name="Subset").evaluate(EVERY_SUBSET))
    blended = Distribution.from_weights(toy.merged(rows)).blend(blend)
    weights = dict(zip(map(tuple, blended.outcomes.tolist()), blended.probabilities, strict=True))
    for at, loss in enumerate(LOSSES):
        best = set(map(names, ds.minimizers(weights, loss)))
        assert {name for name, cells in shown.items() if "★" in cells[at]} == best
        assert minimizers(page).evaluate(SHOWN)[at] in best
        risks = [float(shown[names(subset)][at][:5]) for subset in all_subsets(blended.n_members)]
        np.testing.assert_allclose(risks, blended.risks(loss), atol=0.000501)
    picture = page.locator(".toy").bounding_box()
    assert picture["y"] + picture["height"] <= 720


def test_edits_show_at_once_and_reach_the_link(visit, address):
    page = visit(f"{address}/losses")
    weight = page.get_by_role("slider", name="Weight of row 4")
    at_once = weight.evaluate(
        f"""slider => {{
            slider.value = 9;
            slider.dispatchEvent(new Event("input"));
            return ({SHOWN})(slider.getRootNode().querySelector("[role=status]"));
        }}"""
    )
    weights = {(1, 1, 0, 1): 3, (1, 1, 1, 0): 2, (1, 0, 1, 1): 1, (0, 0, 1, 1): 9}
    assert at_once == [names(ds.minimizers(weights, loss)[0]) for loss in LOSSES]
    expect(page.locator(".highest")).to_have_text("87%")  # c4, and not c1

    weight.press("ArrowRight")
    weight.press("ArrowRight")
    page.get_by_role("button", name="c1 is right in row 1").click()
    page.get_by_role("button", name="Remove row 2").click()
    page.get_by_role("button", name="Add a row").click()
    expect_table(page, "0101:3,1011:1,0011:9.4,1111:1")
    assert minimizers(visit(page.url)).inner_text() == minimizers(page).inner_text()


def test_a_table_without_weight_can_be_refilled_and_a_preset_replaces_it(visit, address):
    page = visit(f"{address}/losses?table=10:1")
    page.get_by_role("button", name="Remove row 1").click()
    expect(page.locator(".best-vote")).to_contain_text("No row has any weight")
    expect(page.get_by_text("The distribution has no rows")).to_be_attached()
    page.get_by_role("button", name="Add a row").click()
    expect(page.get_by_text("The distribution has no rows")).not_to_be_attached()
    settle(page)
    page.locator(".st-key-set-preset input").click()
    page.get_by_role("option", name="The paper's example").click()
    expect(page.get_by_role("slider", name="Weight of row 1")).to_have_value("3")


def test_pointing_at_a_subset_works_it_row_by_row(visit, address):
    page = visit(f"{address}/losses?losses_view=one&subset=1000")
    last_row = page.locator(".scenarios .scenario").last.locator(".worked")
    minimizers(page).get_by_role("button", name="c1, c2, c3, c4").hover()
    expect(last_row).to_have_text(["1fails 2 to 2", "0.52 misjudged", "1no match", "0.52 of 4 wrong"])
    page.locator(".columns").hover(position={"x": 2, "y": 20})
    expect(page.locator(".title[data-layer=row-losses]")).to_contain_text("If nobody is selected")
    page.get_by_text("formula").first.click()
    expect(page.get_by_role("tooltip")).to_contain_text("h · y ≤ |h| / 2")
    expect(page.locator(".title[data-layer=row-losses]")).to_contain_text("If c1 is selected")


def test_rounding_gives_no_negative_risk(visit, address):
    page = visit(f"{address}/losses?table=0111:3,1110:2,1011:1,0011:1&blend=0.5")
    expect(page.get_by_text("fails 0.0% of the time").first).to_be_visible()
    expect(page.get_by_text("-0.0")).to_have_count(0)
