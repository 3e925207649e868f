"""From an action to the new picture, in Chromium, beside a bare page. Run: python -m benchmarks.latency"""

import os
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from tests.browser.driving import CHROMIUM, place_on, settle
from tests.servers import ROOT, STREAMLIT, serve

ROUNDS = 12
APP = (sys.executable, "-m", "dessandbox", "--port")
BARE = (*STREAMLIT, ROOT / "benchmarks" / "bare.py", "--server.port")  # run from the root, it gets the app's config
HEADLESS = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}

# The time from the release to the first frame after the last change to any chart.
WATCH = """() => {
  let released, painted;
  addEventListener('pointerup', event => { released = event.timeStamp; }, { once: true, capture: true });
  const observer = new MutationObserver(changes => {
    if (changes.some(change => change.target.closest?.('.js-plotly-plot .main-svg .cartesianlayer')))
      requestAnimationFrame(() => setTimeout(() => { painted = performance.now(); }));
  });
  observer.observe(document.body, { childList: true, subtree: true });
  window.painted = new Promise(resolve => {
    const timer = setInterval(() => {
      const idle = document.querySelector('[data-test-script-state="notRunning"]');
      if (idle && painted > released && performance.now() - painted > 600) {
        clearInterval(timer);
        observer.disconnect();
        resolve(painted - released);
      }
    }, 100);
  });
}"""

Action = Callable[[Page, int], None]


def slide(name: str) -> Action:
    """Each round goes to a value that no earlier round has cached."""

    def act(page: Page, round: int) -> None:
        box = page.locator(f".st-key-set-{name}").bounding_box()
        thumb = page.locator(f".st-key-set-{name}").get_by_role("slider").bounding_box()
        share = (
            [0.05, 0.7, 0.1, 0.75, 0.15, 0.8, 0.2, 0.85, 0.25, 0.9, 0.4, 0.95][round]
            if name == "w"
            else 0.19 + 0.01 * round + 0.11 * (round % 2)
        )
        page.mouse.click(box["x"] + share * box["width"], thumb["y"] + thumb["height"] / 2)

    return act


def click(page: Page, round: int) -> None:
    page.mouse.click(*place_on(page, "map", *np.random.default_rng(round).uniform(0.1, 0.9, 2)))


def switch(page: Page, round: int) -> None:
    """A new k beforehand makes sure that the method is not cached."""
    page.get_by_role("radio", name=["OLA", "KNORA-E"][round % 2]).click()


def timed(page: Page, action: Action, round: int) -> float:
    if action is switch:
        slide("k")(page, round)
        page.wait_for_timeout(400)
        settle(page)
    page.evaluate(WATCH)
    action(page, round)
    milliseconds = page.evaluate("Promise.race([painted, new Promise(r => setTimeout(r, 30000, null))])")
    assert milliseconds, "the picture did not change"
    settle(page)
    return milliseconds


def opened(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(url)
    return page


def cold_start(browser: Browser, command: tuple[object, ...]) -> float:
    started = time.perf_counter()
    with serve(*command, cwd=ROOT, env=HEADLESS) as (address, _):
        page = opened(browser, address)
        page.wait_for_selector(".js-plotly-plot .scatterlayer .point")
        seconds = time.perf_counter() - started
        page.close()
    return 1000 * seconds


def report(name: str, pairs: list[tuple[float, float]]) -> None:
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    print(f"{name:44} {ours:5.0f} ms, bare {bare:5.0f} ms: {ours / bare:.2f} times", flush=True)


def main() -> None:
    svms = "diversity?data=sonar&pool=subspace-svms"
    cases = [
        ("Explore, a click", "", click),
        ("Explore, k", "", slide("k")),
        ("Explore, another local method", "", switch),
        ("Distant diversity, w", "diversity", slide("w")),
        ("Distant diversity, k", "diversity", slide("k")),
        ("Distant diversity, w, sonar with 1000 SVMs", svms, slide("w")),
        ("Distant diversity, k, sonar with 1000 SVMs", svms, slide("k")),
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        report(
            "Cold start to the first picture", [(cold_start(browser, APP), cold_start(browser, BARE)) for _ in range(5)]
        )
        with serve(*APP, env=HEADLESS) as (app, _), serve(*BARE, cwd=ROOT, env=HEADLESS) as (bare, _):
            for name, path, action in cases:
                ours = opened(browser, f"{app}/{path}")
                ours.wait_for_selector(".js-plotly-plot")
                settle(ours)
                plain = opened(browser, f"{bare}?charts={ours.get_by_test_id('stPlotlyChart').count()}")
                settle(plain)
                report(name, [(timed(ours, action, i), timed(plain, slide("k"), i)) for i in range(ROUNDS)])
                ours.close()
                plain.close()


if __name__ == "__main__":
    main()
