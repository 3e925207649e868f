"""The lesson Start, in the app and on a site: few words, one picture that stays, and three ways to move on."""

import pytest
from playwright.sync_api import expect

from dessandbox.lessons.files import load_lessons
from dessandbox.publishing import site
from tests.browser.driving import place_on, settle
from tests.browser.hosts import hosted

STEPS = load_lessons().lessons["start"].steps
MOST_WORDS = 90
LAPTOP = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 664, "has_touch": True, "is_mobile": True}
# Every word that can be seen without scrolling, also within pictures. A tile's letter counts as one.
WORDS_IN_VIEW = """() => {
  const found = [];
  const strictly = { visibilityProperty: true, opacityProperty: true };
  const isInView = (box) => box.width > 1 && box.right > 0 && box.left < innerWidth && box.top < innerHeight;
  const collect = (node) => {
    const parent = node.parentElement;
    if (node.nodeType === Node.TEXT_NODE && parent?.checkVisibility(strictly)) {
      const isWord = (text) => /[\\p{L}\\d]/u.test(text);
      const isShown = isInView(parent.getBoundingClientRect());
      if (isShown) found.push(...node.data.split(/\\s+/).filter(isWord));
    }
    for (const child of (node.shadowRoot ?? node).childNodes) collect(child);
  };
  collect(document.body);
  return found;
}"""
# Counts the frames in which the map that was there at first is not on screen.
WATCH_MAP = """(map) => {
  window.missedFrames = 0;
  const look = () => {
    window.missedFrames += !map.checkVisibility({ visibilityProperty: true });
    requestAnimationFrame(look);
  };
  look();
}"""


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    site.publish(folder, ["start"], n_jobs=1)
    with hosted(folder) as address:
        yield address


@pytest.fixture(params=["address", "published"], ids=["app", "site"])
def start(request, visit):
    """Opens a step on a device."""

    def start(device, step=1, **options):
        page = visit(**device, **options)
        page.goto(f"{request.getfixturevalue(request.param).rstrip('/')}/?lesson=start&step={step}")
        expect_step(page, step)
        return page

    return start


def expect_step(page, number):
    expect(page.locator(".st-key-guide .brand")).to_have_text(STEPS[number - 1].title)
    expect(page.locator(".step-words")).to_be_visible()
    is_chart = STEPS[number - 1].page == "compare"
    page.wait_for_selector(".scatterlayer .point" if is_chart else ".stage.layered:not(.loading, .waiting)")
    expect(page.locator("[data-test-script-state=running], main[aria-busy=true]")).to_have_count(0)


def swipe(page, start, end):
    touches = page.context.new_cdp_session(page)
    middle = [(a + b) / 2 for a, b in zip(start, end, strict=True)]
    for kind, points in (("touchStart", [start]), ("touchMove", [middle]), ("touchMove", [end]), ("touchEnd", [])):
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_every_step_has_few_words_beside_one_map_that_stays(start, device):
    page = start(device, reduced_motion="reduce")
    area = page.get_by_role("application", name="Map", exact=True)
    area.evaluate(WATCH_MAP)
    place = area.bounding_box()
    for number in range(1, len(STEPS)):
        expect_step(page, number)
        words = page.evaluate(WORDS_IN_VIEW)
        assert 25 < len(words) <= MOST_WORDS, (number, " ".join(words))
        expect(page.locator(".step-words")).to_be_in_viewport(ratio=1)
        for tile in page.locator(".tile:visible").all()[-1:]:
            expect(tile).to_be_in_viewport(ratio=0.9)
        assert area.bounding_box() == pytest.approx(place, abs=2), number
        assert area.evaluate("(map) => map.getRootNode().getAnimations().length") == 0
        assert page.evaluate("missedFrames") == 0
        page.keyboard.press("ArrowRight")


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_the_last_step_has_few_words_beside_the_whole_chart_of_cost(start, device):
    page = start(device, step=len(STEPS))
    words = page.evaluate(WORDS_IN_VIEW)
    assert 25 < len(words) <= MOST_WORDS, " ".join(words)
    expect(page.locator(".xtitle")).to_be_in_viewport(ratio=1)
    expect(page.locator(".step-words")).to_be_in_viewport(ratio=1)


def test_a_swipe_turns_the_step_unless_it_drags_the_star(start):
    page = start(PHONE, step=7)
    swipe(page, place_on(page, 0.9, 0.5), place_on(page, 0.2, 0.5))
    expect_step(page, 8)
    handle = page.locator(".handle").bounding_box()
    star = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    swipe(page, star, (star[0] - 100, star[1]))
    page.wait_for_url("**edit=**")
    expect_step(page, 8)
    expect(page.get_by_text("Before your change")).to_be_hidden()
    swipe(page, (60, 560), (300, 560))
    expect_step(page, 7)


def test_new_layers_move_in_and_a_slider_keeps_its_arrow_keys_after_tab(start):
    page = start(LAPTOP, step=9)
    expect(page.locator(".tile").first).to_be_hidden()
    page.locator(".members").evaluate("(tiles) => { tiles.animate = () => { window.hasMoved = true; }; }")
    page.get_by_role("button", name="Next", exact=True).click()
    expect_step(page, 10)
    page.wait_for_function("window.hasMoved")
    page.keyboard.press("Tab")
    page.locator(".stage").get_by_role("slider").press("ArrowRight")
    expect(page.locator(".head b")).not_to_have_text("7")
    expect_step(page, 10)


@pytest.mark.parametrize(("step", "clicked"), [(2, ".tile >> nth=3"), (8, "role=application"), (10, "role=slider")])
def test_an_arrow_turns_the_step_after_a_click_on_the_picture(start, step, clicked):
    page = start(LAPTOP, step=step)
    page.locator(".stage").locator(clicked).click()
    expect_step(page, step)
    page.keyboard.press("ArrowRight")
    expect_step(page, step + 1)


def test_explore_and_the_menu_lead_to_start_and_back(visit, address):
    page = visit(address, **LAPTOP)
    page.get_by_role("button", name="Start here").click()
    expect_step(page, 1)
    page.get_by_test_id("stTopNavLink").filter(has_text="Explore").last.click()
    expect(page.get_by_role("button", name="Step through")).to_be_visible()
    page.get_by_test_id("stTopNavLink").filter(has_text="Start").last.click()
    expect_step(page, 1)


def test_a_picture_stays_when_the_blocks_above_it_come_and_go(visit, address):
    page = visit(f"{address}/?lesson=build-a-pool", **LAPTOP)
    first_map = page.get_by_role("application", name="Map", exact=True).element_handle()
    for step in ("2", "3"):
        page.keyboard.press("ArrowRight")
        page.wait_for_url(f"**step={step}**")
        settle(page)
        assert first_map.is_visible()
