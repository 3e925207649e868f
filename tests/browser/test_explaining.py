"""The stage explains itself: few controls, terms, steps, a second method and the chain."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.experiment import geometry
from dessandbox.experiment.opening import opening_row
from dessandbox.experiment.spec import Spec
from tests.browser.driving import choose, expect_selection, fetched, place_on, setting, settle, slider, slider_stop

CONTROLS = ":is(button, input, select, summary, a[href]):not(.tile, [data-testid=stTopNavLink])"
IN_VIEW = """all => all.filter(one => {
    const { x, y, width, height } = one.getBoundingClientRect();
    return one.contains(one.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
}).map(one => one.ariaLabel || one.innerText)"""
PICTURE = "canvas => canvas.toDataURL()"


@pytest.fixture(scope="module")
def scene():
    return ds.explore("p2", pool="local-linear").cached


def test_the_first_screen_has_few_controls_and_its_terms_and_members_explain_themselves(visit, address, scene):
    page = visit(address, 1280, 720)
    fetched(page)
    expect(page.get_by_text("should vote?")).to_be_in_viewport(ratio=1)
    controls = page.locator(CONTROLS).evaluate_all(IN_VIEW)
    assert {"Data set", "Method", "Step through"} <= set(controls) and len(controls) <= 20, str(controls)
    page.locator(".st-key-set-method").click(position={"x": 156, "y": 20})  # on its arrow
    expect(page.get_by_role("option", name="KNORA-U")).to_be_visible()
    page.keyboard.press("Escape")

    tip = page.get_by_role("tooltip")
    page.locator(".st-key-setup dfn", has_text="Pool").hover()
    expect(tip).to_contain_text("Pool: ")
    page.locator(".verdict dfn", has_text="members").focus()
    expect(tip).to_contain_text("Member: ")
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()

    member = np.flatnonzero(scene.selection(Spec("knora-e")).weights[opening_row(scene)])[0]
    name, evidence = scene.pool.names[member], page.get_by_role("img", name="The evidence")
    pictures = evidence, page.locator(".area canvas").last  # the map's top layer has the lines
    plain = {picture.evaluate(PICTURE) for picture in pictures}

    def lit():
        expect(page.locator(".tile.pointed")).to_have_accessible_name(name)
        expect(page.locator(".members .heading")).to_contain_text(f"{name} ")
        return {picture.evaluate(PICTURE) for picture in pictures}

    page.get_by_role("button", name=name, exact=True).hover()
    by_tile = lit()
    box, left = evidence.bounding_box(), 2.6 * evidence.evaluate("one => parseFloat(getComputedStyle(one).fontSize)")
    page.mouse.move(0, 0)
    expect(page.locator(".tile.pointed")).to_have_count(0)
    evidence.hover(position={"x": left + (box["width"] - left) * (member + 0.5) / len(scene.pool), "y": 30})
    assert lit() == by_tile and not by_tile & plain
    page.mouse.move(0, 0)
    expect(page.locator(".tile.pointed")).to_have_count(0)
    page.mouse.move(*place_on(page, *np.average(scene.plane.share(geometry.boundary(scene, member)[:2]), 0, [9, 1])))
    lit()
    expect(page.locator(".tip")).to_have_text(name)


def test_step_through_plays_and_takes_keys_and_waits_under_reduced_motion(visit, address, scene):
    page = visit(f"{address}/?row=5")
    words = page.get_by_role("group", name="Steps of the selection").get_by_role("status")
    page.clock.install()
    for method, motion, reached in [("knora-e", "no-preference", 2), ("br-des", "reduce", 1)]:
        if method == "br-des":  # it has no neighbours
            choose(page, "set-method", "BR-DES")
        explained = scene.trial.fitted(method).explain(scene.trial.test, 5)
        page.emulate_media(reduced_motion=motion)
        page.get_by_role("button", name="Step through").press("Enter")
        texts = [*(step.text for step in explained.evidence.walkthrough), f" {explained.label}, "]
        expect(words).to_contain_text(f"Step 1 of {len(texts) + 1}. The pool has 30 members")
        expect(page.locator(".tile.selected")).to_have_count(0)
        page.clock.fast_forward(60_000)
        settle(page)
        expect(words).to_contain_text(f"Step {reached} of")
        page.keyboard.press("ArrowLeft")
        for text in texts:
            page.keyboard.press("ArrowRight")
            expect(words).to_contain_text(text)
        expect_selection(page, scene.pool, scene.selection(Spec(method)), 5)
        page.keyboard.press("Escape")
        expect(words).to_be_hidden()
        expect(page.get_by_role("button", name="Step through")).to_be_focused()


def test_two_methods_share_a_map_from_an_old_link_and_take_any_measure(visit, address, scene):
    page = visit(f"{address}/compare?compare_view=pair&first=knora-e&second=ola:k=3&row=0")
    first, second = (scene.trial.run(spec) for spec in ("knora-e", "ola:k=3"))
    wins = f"① wins {(first.right & ~second.right).sum()}, ② wins {(second.right & ~first.right).sum()}"
    expect(page.locator(".scores")).to_contain_text(wins)
    page.get_by_role("button", name="Open in Explore").click()
    expect(page).to_have_url(re.compile("versus=ola"))
    settle(page)
    expect(page.locator(".scores")).to_contain_text(wins)

    disputed = np.flatnonzero(first.labels != second.labels)
    for row in disputed[disputed > 0][:2]:
        page.get_by_role("button", name=f"Next disagreement ({len(disputed)})").click()
        expect(page.locator(".instance")).to_contain_text(f"Test row {row} is")
        expect(page.locator(".line:visible .chip")).to_have_text([first.labels[row], second.labels[row]])
        chosen = zip(first.selection.weights[row] > 0, second.selection.weights[row] > 0, strict=True)
        marks = page.locator(".tile").evaluate_all("tiles => tiles.map(tile => tile.dataset.by)")
        assert marks == ["①" * int(one) + "②" * int(two) for one, two in chosen]

    page.get_by_role("combobox", name="Measure").select_option("auc")
    scores = ds.Scene(scene.setup).compare(["knora-e", "ola:k=3"], measure="auc")["auc"]
    expect(page.locator(".figure b")).to_have_text([f"{score:.3f}" for score in scores])
    assert setting(page, "measure") == "auc"


def test_the_chain_follows_the_pointer_and_the_number_of_samples(visit, address):
    scene = ds.explore("p2:rows=200", pool="local-linear", size=8).cached
    page, seen = visit(f"{address}/chains?rows=200&size=8&row=0&n_samples=100&chains_view=samples"), set()

    def expect_chain(row, n_samples):
        greedy, sampled = (
            scene.trial.fitted(spec).explain(scene.trial.test, row)
            for spec in ("chade", f"pcc-des:n_samples={n_samples}")
        )
        expect(page.locator(".links .summary")).to_have_text(sampled.evidence.summary)
        expect(page.locator("tr", has_text="Greedy").locator("td").first).to_have_text(str(greedy.selected.sum()))
        picture = page.get_by_role("img", name="scenarios").evaluate(PICTURE)
        assert picture not in seen
        seen.add(picture)

    fetched(page)
    url = page.url
    for row in (3, 17):
        page.mouse.move(*place_on(page, *scene.plane.share(scene.trial.test.X[row])))
        expect_chain(row, 100)
    page.mouse.move(*slider_stop(page, "Samples", 2))
    page.mouse.down()
    for stop in (3, 6):
        page.mouse.move(*slider_stop(page, "Samples", stop))
        expect_chain(0, slider(page, "Samples").get_attribute("aria-valuetext"))
    assert page.url == url
