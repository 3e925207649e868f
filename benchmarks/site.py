"""A published site in Chromium, beside a bare Streamlit page. Run: python -m benchmarks.site DIR

DIR is what `dessandbox publish --out DIR` wrote. Both servers are running already, and each visit has an empty cache.
"""

import sys
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.latency import BARE, HEADLESS, STARTS, frames, opened, report_medians
from tests.browser.driving import CHROMIUM
from tests.browser.hosts import hosted
from tests.servers import ROOT, serve

# What had arrived when the picture was first drawn. The host compresses nothing.
FIRST_BYTES = """
window.firstBytes = until(() => document.querySelector(".picture")?.shadowRoot.querySelector(".figure b")).then(() =>
  performance.getEntries().reduce((total, entry) => total + (entry.encodedBodySize ?? 0), 0));
"""


def first_visit(browser: Browser, address: str, picture: str) -> float:
    started = time.perf_counter()
    page = opened(browser, address)
    page.wait_for_selector(picture)
    seconds = time.perf_counter() - started
    page.close()
    return 1000 * seconds


def main(folder: str) -> None:
    sizes = [path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()]
    print(f"{sum(sizes) / 1e6:.0f} MB in {len(sizes)} files")
    with sync_playwright() as playwright, hosted(folder) as site, serve(*BARE, cwd=ROOT, env=HEADLESS) as (bare, _):
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        pairs = [
            (first_visit(browser, site, ".stage .figure b"), first_visit(browser, bare, ".scatterlayer .point"))
            for _ in range(STARTS)
        ]
        report_medians("To the first picture", pairs)
        print(f"{opened(browser, site, FIRST_BYTES).evaluate('firstBytes') / 1e6:.2f} MB sent until then")
        for name, path in (("Explore", ""), ("Distant diversity", "diversity/")):
            frames(browser, name, site + path, bare)


if __name__ == "__main__":
    main(sys.argv[1])
