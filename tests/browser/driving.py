"""Doing what a visitor does, for tests and benchmarks."""

import shutil

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SETTLED = """() => document.querySelector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    && document.querySelector('[data-testid="stMain"] [data-testid="stElementContainer"]')
    && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]')
    && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')].every(c => c.querySelector('.main-svg'))"""


def settle(page):
    page.wait_for_function(SETTLED)
    page.wait_for_timeout(250)
    page.wait_for_function(SETTLED)


def choose(page, name, text):
    """Pick from the select box of the setting `name`."""
    box = page.locator(f".st-key-{name} input")
    box.click()
    box.fill(text)
    page.get_by_role("option").filter(has_text=text).first.click()
    settle(page)


def place_on(page, chart, x, y):
    """The pixel at (x, y), from 0 to 1 from the bottom left of a chart's plot area."""
    box = page.locator(f'.st-key-chart-{chart} .nsewdrag[data-subplot="xy"]').bounding_box()
    return box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]


def slider(page, name):
    return page.locator(f".st-key-set-{name}").get_by_role("slider")


def open_page(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title).last.click()
    settle(page)


def shared_link(page):
    page.get_by_role("button", name="Share", exact=True).click()
    link = page.get_by_test_id("stPopoverBody").locator("code").inner_text()
    page.keyboard.press("Escape")
    return link
