import os
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import CHROMIUM, SECONDS, settle, watch
from tests.servers import serve

expect.set_options(timeout=1000 * SECONDS)
# Names that end in .test lead to this machine, and no others lead anywhere.
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# An emulated GPU, and the address bar of each unseen window, would take much of the tests' time.
LEAN = ["--disable-gpu", "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI"]
OUTSIDE = re.compile(r"https?://(?!(127\.0\.0\.1|\w+\.test)[:/])")


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Browser tests need Chromium on PATH: `apt install chromium`, or your system's equivalent."
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=LOOPBACK_ONLY + LEAN)


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture(scope="session")
def address(browser, results):
    own = {"DESSANDBOX_RESULTS": str(results), "STREAMLIT_SERVER_ALLOWED_HOSTS": "127.0.0.1 des.test"}
    with serve(env=os.environ | own) as (address, _):
        yield address


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor. The page must not fail, nor ask any other host for anything."""
    pages, faults = [], []

    def visit(url=None, width=1440, height=900, **device):
        page = watch(browser.new_page(viewport={"width": width, "height": height}, **device))
        page.set_default_timeout(1000 * SECONDS)
        page.on("request", lambda request: OUTSIDE.match(request.url) and faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(error.stack))
        pages.append(page)
        if url:
            page.goto(url)
            settle(page)
        return page

    yield visit
    faults += [text for page in pages for text in page.get_by_test_id("stException").all_inner_texts()]
    for page in pages:
        page.close()
    assert faults == []
