"""The stage in Chromium, beside bare pages in the same run. Run: python -m benchmarks.latency [PART ...]

The parts are frames, slider, click and start; by default all.
"""

import itertools
import os
import statistics
import sys
import time

import numpy as np
from playwright.sync_api import Browser, Locator, Page, sync_playwright

from tests.browser.driving import CHROMIUM, fetched, place_on, settle, watch
from tests.servers import ROOT, STREAMLIT, serve

ROUNDS, FRAMES, STARTS = 12, 300, 5
APP = (sys.executable, "-m", "dessandbox", "--port")
BARE = (*STREAMLIT, ROOT / "benchmarks" / "bare.py", "--server.port")  # run from the root, it gets the app's config
HEADLESS = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
IDLE = '[data-test-script-state="notRunning"]'
SVMS = "data=sonar&pool=subspace-svms"
SCENES = {
    "Explore": "",
    "Distant diversity": "diversity",
    "Two methods": "?versus=ola",
    "The chain": "chains",
    "Explore, 1000 SVMs": f"?{SVMS}",
    "Distant diversity, 1000 SVMs": f"diversity?{SVMS}",
}

# `until` resolves just after the first paint in which its condition holds. It looks after each paint: from a frame's
# callback, it would miss what the stage draws in a later callback of the same frame.
HELPERS = """
window.frame = () => new Promise(requestAnimationFrame);
window.until = async (holds) => {
  do {
    await frame();
    await new Promise((resolve) => setTimeout(resolve));
  } while (!holds());
  return performance.now();
};
window.slide = (input, stop) => {
  input.value = stop % (Number(input.max) + 1);
  input.dispatchEvent(new Event("input"));
};
"""
# Only whole sliders are prefetched, so no value's own frames arrive before they are asked for.
# `sliders` has the milliseconds that each whole slider took to come.
ONLY_SLIDERS_AHEAD = """
const send = window.fetch;
window.sliders = [];
window.fetch = async (address, options) => {
  const isSlider = `${address}`.includes("frame=slider");
  if (!isSlider && new Headers(options?.headers).has("X-Prefetch")) {
    return new Promise((_, reject) => options.signal.addEventListener("abort", reject));
  }
  const started = performance.now();
  const response = await send(address, options);
  if (isSlider) sliders.push(performance.now() - started);
  return response;
};
"""
EACH_FRAME = """async (target, frames) => {
  const times = [];
  for (let n = 0; n <= frames; n++) {
    times.push(await frame());
    %s
  }
  await until(() => !target.matches(".waiting"));
  return times.slice(1).map((time, n) => time - times[n]);
}"""
CLEAR = 'target.getContext("2d").clearRect(0, 0, 400, 400);'
HOVER = """const area = target.querySelector(".area"), box = area.getBoundingClientRect();
    const clientX = box.x + box.width * (0.5 + 0.45 * Math.sin(n / 9));
    const clientY = box.y + box.height * (0.5 + 0.45 * Math.sin(n / 14));
    area.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, isPrimary: true }));"""
# It ends on the last stop, where no slider begins.
DRAG = 'const input = target.querySelector(".slider input"); slide(input, n < frames ? n : input.max);'
# The frames to the selection, and the milliseconds to it and to the score.
SLIDE = """async (input, stop) => {
  const stage = input.closest(".stage"), started = performance.now();
  slide(input, stop);
  const selected = () => !stage.matches(".waiting");
  const scored = () => selected() && stage.querySelector(".figure b").textContent !== "…";
  let frames = 0;
  const times = await Promise.all([until(() => ++frames && selected()), until(scored)]);
  return [frames, ...times.map((time) => time - started)];
}"""
ECHO = """async (number) => {
  const started = performance.now();
  ask(number);
  return await until(() => echoed === number) - started;
}"""
# From the release to the paint of the exact answer, or of the bare page's new points.
WATCH_STAGE = """(stage) => {
  const exact = () => !stage.matches(".waiting") && !stage.querySelector(".instance").innerText.startsWith("This");
  window.painted = new Promise((resolve) => addEventListener("pointerup", async (event) => {
    await frame();
    await frame();
    resolve(await until(exact) - event.timeStamp);
  }, { once: true }));
}"""
WATCH_CHART = """() => {
  const first = () => document.querySelector(".scatterlayer .point")?.getAttribute("transform"), before = first();
  window.painted = new Promise((resolve) => addEventListener("pointerup", async (event) => {
    resolve(await until(() => first() && first() !== before) - event.timeStamp);
  }, { once: true, capture: true }));
}"""


def opened(browser: Browser, url: str, script: str = "") -> Page:
    page = watch(browser.new_page(viewport={"width": 1280, "height": 720}))
    page.set_default_timeout(240_000)
    page.add_init_script(HELPERS + script)
    page.goto(url)
    return page


def report(name: str, ours: float, bare: float) -> None:
    print(f"{name:76} {ours:6.1f} ms, bare {bare:6.1f} ms: {ours / bare:.2f} times", flush=True)


def report_medians(name: str, pairs: list[tuple[float, float]]) -> None:
    report(name, *map(statistics.median, zip(*pairs, strict=True)))


def frames(browser: Browser, name: str, url: str, bare: str) -> None:
    """The 95th percentile of the stage's frame times, beside an empty canvas's median."""
    ours = opened(browser, url)
    ours.wait_for_selector('.stage[data-fetching="false"]')
    if ours.locator("[data-testid=stApp]").count():  # a published site has no runs to wait for
        fetched(ours)
    plain = opened(browser, "data:text/html,<canvas width=400 height=400>")
    empty = statistics.median(plain.locator("canvas").evaluate(EACH_FRAME % CLEAR, FRAMES))
    for action, step in (("hover", HOVER), ("drag", DRAG)):
        before = ours.inner_text(".whole")
        times = ours.locator(".stage").evaluate(EACH_FRAME % step, FRAMES)
        assert ours.inner_text(".whole") != before, "the stage did not follow"
        rate = f"{1000 / np.mean(times):.0f} frames a second"
        report(f"{name}: {action}, {rate}, 95th percentile", np.percentile(times, 95), empty)


def slider(browser: Browser, name: str, url: str, bare: str) -> None:
    """A drag to values whose own frames have not arrived. Each slider has a new seed, so the server lacks them too."""
    plain = opened(browser, f"{bare}?fragment=1")
    plain.wait_for_function("'ask' in window")
    for position in itertools.count():
        ours = opened(browser, f"{url}{'&' if '?' in url else '?'}seed={1 + position}", ONLY_SLIDERS_AHEAD)
        settle(ours)
        inputs = ours.locator(".stage .slider input").all()
        ours.wait_for_function("(count) => sliders.length >= count", arg=len(inputs))
        title = f"{name}, {inputs[position].get_attribute('aria-label')}"
        print(f"{title}: the whole slider took {ours.evaluate('sliders')[position]:.0f} ms to come")
        drag(title, inputs[position], plain)
        ours.close()
        if position == len(inputs) - 1:
            return


def drag(title: str, slider: Locator, plain: Page) -> None:
    start, stops = int(slider.input_value()), int(slider.get_attribute("max") or 0) + 1
    rounds = []
    for step in range(1, min(ROUNDS + 1, stops)):
        frames, selected, scored = slider.evaluate(SLIDE, start + step)
        slider.page.wait_for_timeout(500)  # for the background
        rounds.append((frames, selected, scored, plain.evaluate(ECHO, plain.evaluate("echoed") + 1)))
        plain.wait_for_selector(IDLE)
    frames, selected, scored, echoed = np.median(rounds, axis=0)
    report(f"  To the selection, in frame {frames:g} (at worst {max(rounds)[0]})", selected, echoed)
    report("  To the test score", scored, echoed)


def click(browser: Browser, name: str, url: str, bare: str) -> None:
    """On a flat map, a click pins a point between the test rows."""
    ours, plain = opened(browser, url), opened(browser, f"{bare}?charts=1")
    fetched(ours)
    plain.wait_for_selector(".scatterlayer .point")
    pairs, rng = [], np.random.default_rng(0)
    while len(pairs) < ROUNDS:
        ours.mouse.move(*place_on(ours, *rng.uniform(0.1, 0.9, 2)))
        ours.wait_for_timeout(200)
        if ours.locator(".refusing").count() or (
            "sonar" not in url and "chains" not in url and "This point" not in ours.inner_text(".instance")
        ):
            continue
        ours.locator(".stage").evaluate(WATCH_STAGE)
        ours.mouse.down()
        ours.mouse.up()
        own = ours.evaluate("painted")
        fetched(ours)
        plain.evaluate(WATCH_CHART)
        track = plain.locator(".st-key-set-k").bounding_box()
        thumb = plain.get_by_role("slider").bounding_box()
        share = 0.2 + 0.01 * len(pairs) + 0.3 * (len(pairs) % 2)
        plain.mouse.click(track["x"] + share * track["width"], thumb["y"] + thumb["height"] / 2)
        pairs.append((own, plain.evaluate("painted")))
        plain.wait_for_selector(IDLE)
    report_medians(f"{name}: a click, to the whole explanation", pairs)


def cold_start(browser: Browser, command: tuple[object, ...], picture: str) -> float:
    started = time.perf_counter()
    with serve(*command, cwd=ROOT, env=HEADLESS) as (address, _):
        page = opened(browser, address)
        page.wait_for_selector(picture)
        seconds = time.perf_counter() - started
        page.close()
    return 1000 * seconds


def main(parts: list[str]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        if "start" in parts:
            pairs = [
                (cold_start(browser, APP, ".stage[data-fetching]"), cold_start(browser, BARE, ".scatterlayer .point"))
                for _ in range(STARTS)
            ]
            report_medians("Cold start to the first picture", pairs)
        with serve(*APP, env=HEADLESS) as (app, _), serve(*BARE, cwd=ROOT, env=HEADLESS) as (bare, _):
            for part in (part for part in (frames, slider, click) if part.__name__ in parts):
                for name, path in SCENES.items():
                    part(browser, name, f"{app}/{path}", bare)
                    for context in browser.contexts:
                        context.close()


if __name__ == "__main__":
    main(sys.argv[1:] or ["frames", "slider", "click", "start"])
