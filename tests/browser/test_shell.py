"""What surrounds every page: a cold server, the browser's history, the focus, and fitting the screen."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.browser.driving import choose, open_page, place_on, settle
from tests.servers import serve
from tests.visitors import Visitor

PAGES = ["", "data", "pool", "compare", "losses", "chains", "diversity", "benchmark", "lessons"]
TABS = [
    *(f"pool?pool_view={view}" for view in ("members", "building", "chosen", "diversity")),
    *(f"compare?compare_view={view}" for view in ("scores", "matrix", "overlap", "sweep")),
    *(f"chains?chains_view={view}" for view in ("labels", "member", "tree", "methods")),
    "compare?compare_view=pair",
    "losses?",
]
PICTURES = "[class*=st-key-fit-], .sheet, .stage"
LEAST_CONTRAST = """() => {
  const light = (css) => css.match(/[\\d.]+/g).slice(0, 3).map((v) => v / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0);
  const page = light(getComputedStyle(document.querySelector(".stApp")).backgroundColor);
  const texts = [...document.querySelectorAll(".js-plotly-plot text")].filter((text) => text.textContent);
  return Math.min(...texts.map((text) => (light(getComputedStyle(text).fill) + 0.05) / (page + 0.05)));
}"""


@pytest.mark.parametrize(
    "command", [(), (sys.executable, "-m", "dessandbox", "--port")], ids=["streamlit", "dessandbox"]
)
def test_thirty_deep_links_at_once_on_a_cold_server(command, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_HEADLESS", "true")
    with serve(*command) as (address, _), ThreadPoolExecutor(30) as threads:
        visitors = [Visitor(address, PAGES[1 + number % 8], rows=100, size=3) for number in range(30)]
        list(threads.map(Visitor.run, visitors))
        for visitor in visitors:
            visitor.close()
    assert [(visitor.faults, visitor.page) for visitor in visitors] == [([], PAGES[1 + n % 8]) for n in range(30)]


def test_every_action_is_one_step_back_and_forward(visit, address):
    page = visit(address)

    def screen():
        settle(page)
        parts = page.locator(".heading h1, .st-key-set-data input, .st-key-guide .brand")
        return page.url, parts.evaluate_all("parts => parts.map(part => part.value ?? part.innerText)")

    actions = [
        lambda: choose(page, "set-data", "XOR"),
        lambda: open_page(page, "The loss decides"),
        lambda: open_page(page, "Compare"),
        lambda: page.get_by_role("radio", name="Who is selected").click(),
        lambda: page.mouse.click(*place_on(page, 0.5, 0.5, "Who is selected")),
        lambda: open_page(page, "Lessons"),
        lambda: page.locator(".st-key-start-losses button").click(),
        lambda: page.get_by_role("button", name="Next").click(),
    ]
    start, screens = page.evaluate("history.length"), [screen()]
    for action in actions:
        action()
        expect(page).not_to_have_url(screens[-1][0])
        screens.append(screen())
    assert page.evaluate("history.length") == start + len(actions)
    assert "data=xor" not in screens[2][0] and "data=xor" in screens[3][0]
    for go, expected in [(page.go_back, screens[-2::-1]), (page.go_forward, screens[1:])]:
        for wanted in expected:
            go()
            assert screen() == wanted


def test_popovers_take_the_focus_and_a_lesson_keeps_it(visit, address):
    page = visit(f"{address}/?lesson=losses")
    page.get_by_role("button", name="Share", exact=True).press("Enter")
    expect(page.get_by_test_id("stPopoverBody")).to_be_focused()
    page.keyboard.press("Escape")
    settle(page)
    page.locator(".st-key-guide input[type=radio]").first.press("Space")
    settle(page)
    expect(page.get_by_role("button", name="Show the answer")).to_be_enabled()
    page.get_by_role("button", name="Show the answer").press("Enter")
    settle(page)
    expect(page.get_by_role("button", name="Next")).to_be_focused()
    page.keyboard.press("Enter")
    settle(page)
    expect(page.locator(".st-key-guide")).to_contain_text(re.compile("step 2"))
    expect(page.locator(".st-key-guide :focus")).to_have_count(1)


@pytest.mark.parametrize("mode", ["", "&present=true", "&lesson=voting&revealed=false"])
def test_every_tab_shows_its_main_picture_whole(visit, address, mode):
    page, faults = visit(f"{address}/lessons", 1280, 720), []
    page.emulate_media(color_scheme="dark")
    for tab in TABS:
        page.goto(f"{address}/{tab}&rows=200&classifiers=6{mode}")
        for width, height in [(1280, 720), (1366, 768)]:
            page.set_viewport_size({"width": width, "height": height})
            settle(page)
            box = page.locator(PICTURES).first.bounding_box()
            if box["y"] + box["height"] > height or box["x"] + box["width"] > width or box["height"] < 200:
                faults.append((tab, width, box))
        if (contrast := page.evaluate(LEAST_CONTRAST)) < 4.5:
            faults.append((tab, contrast))
        if "present" in mode:
            expect(page.get_by_role("button", name="Stop presenting")).to_be_in_viewport(ratio=1)
    assert faults == []
