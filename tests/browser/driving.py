"""Doing what a visitor does, for tests and benchmarks."""

import shutil

from playwright.sync_api import expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SETTLED = """() => document.querySelector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    && document.querySelector('[data-testid="stMain"] [data-testid="stElementContainer"]')
    && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]')
    && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')].every(c => c.querySelector('.main-svg'))"""


def settle(page):
    page.wait_for_function(SETTLED)
    page.wait_for_timeout(250)
    page.wait_for_function(SETTLED)


def fetched(page):
    """Wait until the stage has all its frames."""
    page.wait_for_selector('.stage[data-fetching="false"]', timeout=120_000)
    settle(page)


def choose(page, name, text):
    """Pick from the select box of the setting `name`."""
    box = page.locator(f".st-key-{name} input")
    box.click()
    box.fill(text)
    page.get_by_role("option").filter(has_text=text).first.click()
    settle(page)


def place_on(page, x, y, name="Map"):
    """The pixel at (x, y), from 0 to 1 from the bottom left of the map."""
    box = page.get_by_role("application", name=name, exact=True).bounding_box()
    return box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]


def slider(page, name):
    return page.locator(".stage").get_by_role("slider", name=f"({name})")


def slider_stop(page, name, stop):
    """The pixel at which a slider of the stage has its nth value."""
    box, last = slider(page, name).bounding_box(), int(slider(page, name).get_attribute("max"))
    return box["x"] + 8 + (box["width"] - 16) * stop / last, box["y"] + box["height"] - 9


def expect_selection(page, pool, selection, row):
    """The stage lights the members of this row of `selection`, and gives its vote."""
    expect(page.locator(".heading b")).to_have_text(f"{selection.n_selected[row]} of {len(pool)} selected")
    for name, weight in zip(pool.names, selection.weights[row], strict=True):
        if weight > 0:
            expect(page.locator(f'.tile.selected[aria-label="{name}"]')).to_be_visible()
    expect(page.locator(".line .chip").last).to_have_text(str(selection.labels[row]))


def open_page(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
    settle(page)


def shared_link(page):
    page.get_by_role("button", name="Share", exact=True).click()
    link = page.get_by_test_id("stPopoverBody").locator("code").first.inner_text()
    page.keyboard.press("Escape")
    return link
