"""Doing what a visitor does, for tests and benchmarks."""

import re
import shutil
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit
from weakref import WeakKeyDictionary

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SECONDS = 60
SETTLED = """() => {
  const all = (id) => [...document.querySelectorAll(`[data-testid=${id}]`)];
  const pictures = all("stBidiComponentIsolated").filter((one) => !one.closest(".st-key-shell"));
  return document.querySelector('[data-testid=stApp][data-test-script-state=notRunning] .st-key-page')
    && document.documentElement.dataset.storage
    && !document.querySelector("[data-testid=stSkeleton], [data-stale=true]")
    && all("stPlotlyChart").every((chart) => chart.querySelector(".main-svg"))
    && pictures.every((picture) => picture.shadowRoot?.querySelector(".stage:not(.loading, .waiting), .homework"));
}"""
# Streamlit sends a change in a task of its own, and a picture takes two frames to fit itself to the window.
PAINTED = """async () => {
  for (const next of [setTimeout, requestAnimationFrame, requestAnimationFrame, setTimeout]) await new Promise(next);
}"""


@dataclass
class Runs:
    """How each run of a page's script has ended, and whether another is asked for or under way."""

    ended: list = field(default_factory=list)
    pending: bool = False

    def listen(self, socket):
        socket.on("framesent", lambda frame: self._sent(BackMsg.FromString(frame)))
        socket.on("framereceived", lambda frame: self._received(ForwardMsg.FromString(frame)))

    def _sent(self, message):
        self.pending |= message.HasField("rerun_script")

    def _received(self, message):
        if message.HasField("new_session"):
            self.pending = True
        elif message.HasField("script_finished"):
            self.ended.append(message.script_finished)
            self.pending = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


RUNS = WeakKeyDictionary()


def watch(page):
    """Call this before the page loads, so that `settle` also waits for a run that the page does not show yet."""
    RUNS[page] = runs = Runs()
    page.on("websocket", runs.listen)
    return page


def settle(page):
    """Wait until the server has answered all that the page has sent, and the answer is drawn."""
    runs, deadline = RUNS.get(page, Runs()), time.monotonic() + SECONDS
    while True:
        page.wait_for_function(SETTLED)
        before = runs.pending, len(runs.ended)
        page.evaluate(PAINTED)
        if page.evaluate(SETTLED) and before == (runs.pending, len(runs.ended)) and not runs.pending:
            return
        assert time.monotonic() < deadline, "the page did not settle"


def setting(page, name):
    """Its value in the page's address."""
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query)).get(name, "")


def upload(page, name, content):
    page.locator("input[type=file]").last.set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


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


def map_options(page):
    """Open the stage's menu, which holds the row's number, the finders and the axes."""
    page.get_by_text("Map options").click()


def slider(page, name):
    """By its label, or by the symbol in its label's brackets."""
    return page.locator(".stage").get_by_role("slider", name=re.compile(rf"^{name}$|\({name}\)"))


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
    """By the menu at the top, where the page may be folded under a section's name, or under "more"."""
    menu = page.get_by_test_id("stTopNav")
    link = menu.get_by_role("link", name=title, exact=True).or_(page.get_by_role("menuitem", name=title, exact=True))
    if not link.count():
        menu.get_by_role("button").click()
    link.last.click()
    settle(page)


def shared_link(page):
    page.get_by_role("button", name="Share", exact=True).click()
    link = page.get_by_test_id("stPopoverBody").locator("code").first.inner_text()
    page.keyboard.press("Escape")
    settle(page)
    return link
