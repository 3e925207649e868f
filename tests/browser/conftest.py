import os
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import CHROMIUM, settle
from tests.servers import serve

expect.set_options(timeout=40_000)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Browser tests need Chromium on PATH: `apt install chromium`, or your system's equivalent."
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="session")
def address(browser, tmp_path_factory):
    results = tmp_path_factory.mktemp("results")
    with serve(env=os.environ | {"DESSANDBOX_RESULTS": str(results)}) as (address, _):
        yield address


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor. The page must not fail, nor ask any other host for anything."""
    pages, outside = [], []

    def visit(url, width=1440, height=900, **device):
        page = browser.new_page(viewport={"width": width, "height": height}, **device)
        page.set_default_timeout(40_000)
        page.route(
            re.compile(r"^https?://(?!127\.0\.0\.1[:/])"),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        pages.append(page)
        page.goto(url)
        settle(page)
        return page

    yield visit
    failures = [text for page in pages for text in page.get_by_test_id("stException").all_inner_texts()]
    for page in pages:
        page.close()
    assert (failures, outside) == ([], [])
