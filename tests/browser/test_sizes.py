"""What is in view on a phone, on a small laptop and on a projector, in the app and on a site."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from dessandbox.lessons.files import Library, find_lesson
from dessandbox.publishing import course, lesson_bundles, scene_bundles, site
from dessandbox.screens.pages import PAGES, PAPERS
from tests.browser.driving import PAINTED, place_on, settle
from tests.browser.hosts import hosted

PHONE = {"width": 390, "height": 664, "has_touch": True, "is_mobile": True, "reduced_motion": "reduce"}
LAPTOP = {"width": 1366, "height": 650, "reduced_motion": "reduce"}
_, START = find_lesson("start")
STEPS_ON_THE_SITE = 7

# Whether each is whole in the window, with nothing over it and no scrolling box cutting it.
UNCOVERED = """parts => parts.map((part) => {
  const { left, right, top, bottom } = part.getBoundingClientRect();
  const corners = [left + 6, right - 6].flatMap((x) => [[x, top + 3], [x, bottom - 3]]);
  const own = part.closest(".verdict") ?? part;
  return corners.every(([x, y]) => own.contains(part.getRootNode().elementFromPoint(x, y)));
})"""
TEXT_SIZE = "part => parseFloat(getComputedStyle(part).fontSize)"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The opening scene, the toy example and the first steps of Start."""
    folder = tmp_path_factory.mktemp("site")
    lesson = replace(START, steps=START.steps[:STEPS_ON_THE_SITE])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "DATA", ("p2",))
        patch.setattr(course, "POOLS", ("local-linear",))
        patch.setattr("dessandbox.publishing.grids.ALWAYS", {})
        for stops in ("MAX_STOPS", "MANY_STOPS", "FEW_STOPS"):
            patch.setattr(scene_bundles, stops, 2)
        patch.setattr(lesson_bundles, "STAGE_STOPS", 2)
        patch.setattr(course, "links_of_scene", lambda data, pool: [("explore", {"data": data, "pool": pool})])
        patch.setattr(course, "links_without_scene", lambda: [("losses", {})])
        patch.setattr(site, "load_lessons", lambda: Library({"start": lesson}))
        patch.setattr(site, "read_lesson", lambda path: lesson)
        site.publish(folder, n_jobs=1)
    with hosted(folder) as address:
        yield address.rstrip("/")


@pytest.fixture(params=["address", "published"], ids=["app", "site"])
def host(request):
    return request.getfixturevalue(request.param)


def drawn(page):
    if page.locator("#root").count():
        settle(page)
    page.wait_for_selector(".stage:not(.loading, .waiting)")
    for _ in range(2):  # the guide is measured first, and then the picture
        page.evaluate(PAINTED)


def opened(visit, url, device):
    page = visit(None, **device)
    page.goto(url)
    drawn(page)
    return page


def out_of_view(page, *selectors):
    """Those with a part that cannot be seen without scrolling. A layer that is off has no parts."""
    found = {selector: page.locator(selector).filter(visible=True).evaluate_all(UNCOVERED) for selector in selectors}
    return [selector for selector, parts in found.items() if not all(parts)]


def test_on_a_phone_a_tap_changes_a_vote_that_is_in_view_with_the_map(visit, host):
    page = opened(visit, f"{host}/", PHONE)
    vote, area = page.locator(".verdict"), page.locator(".area")
    before, box = vote.inner_text(), area.bounding_box()
    assert box["height"] > 250 and out_of_view(page, ".area", ".verdict") == []
    page.touchscreen.tap(*place_on(page, 0.2, 0.2))
    expect(vote).not_to_have_text(before, use_inner_text=True)
    drawn(page)
    assert area.bounding_box() == box and out_of_view(page, ".area", ".verdict") == []
    page.get_by_role("button", name="Step through").tap()
    drawn(page)
    assert out_of_view(page, ".area", ".steps") == []


def test_a_phone_folds_its_settings_and_its_menu(visit, host):
    page = opened(visit, f"{host}/", PHONE)
    bar = page.locator(".st-key-setup").get_by_text("Data set").first
    expect(bar).to_be_hidden()
    page.get_by_role("button", name="Settings").tap()
    expect(bar).to_be_in_viewport()
    page.get_by_role("button", name="Settings").tap()
    expect(bar).to_be_hidden()
    page.locator("[data-testid=stExpandSidebarButton], nav summary").tap()
    expect(page.get_by_text(PAPERS)).to_be_in_viewport()
    entry = page.locator("[data-testid=stSidebarNavLink], nav button").filter(has_text=PAGES["losses"].title).last
    entry.tap()
    expect(page.locator(".toy")).to_be_visible()
    expect(entry).not_to_be_in_viewport()


@pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_each_step_of_start_is_whole_in_view_and_its_map_and_next_stay_in_place(visit, host, address, device):
    page = opened(visit, f"{host}/?lesson=start", device)
    steps = len(START.steps) if host == address else STEPS_ON_THE_SITE
    on_the_stage = sum(step.page == "explore" for step in START.steps[:steps])  # the last is a chart
    following = page.locator(".st-key-step-buttons").get_by_role("button").last
    faults, places = {}, set()
    for number in range(1, on_the_stage + 1):
        expect(page.locator(".step-number")).to_have_text(f"step {number} of {steps}")
        expect(page.locator(".step-words")).to_be_visible()
        drawn(page)
        parts = ".area", ".line", ".tiles", ".slider", ".figure", ".evidence .picture"
        if hidden := out_of_view(page, *parts, ".step-words p", ".st-key-step-buttons"):
            faults[number] = hidden
        area, button = page.locator(".area").bounding_box(), following.bounding_box()
        assert area["height"] > 170
        height = area["height"] if device is LAPTOP else None  # on a phone it gives way to many layers
        places.add((area["x"], area["y"], area["width"], height, round(button["x"] + button["width"]), button["y"]))
        if number < on_the_stage:
            following.click()
    assert faults == {}
    assert len(places) == 1


@pytest.mark.parametrize("device", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_a_step_with_a_question_leaves_the_map_its_words_and_next_in_view(visit, address, device):
    page = opened(visit, f"{address}/?lesson=local-experts&step=2", device)
    assert out_of_view(page, ".area", ".line", ".step-words p", ".st-key-step-next button") == []
    page.get_by_test_id("stRadioOption").first.click()
    settle(page)
    assert out_of_view(page, ".st-key-guide [kind=primary]") == []
    page.get_by_role("button", name="Show the answer").click()
    expect(page.locator(".st-key-guide")).to_contain_text("You said")
    drawn(page)
    assert out_of_view(page, ".area", ".st-key-guide .brand", ".st-key-step-next button") == []


def test_on_a_small_laptop_the_evidence_has_height(visit, address):
    page, faults = visit(None, **LAPTOP), {}
    for link in ("?", "?versus=ola", "?data=penguins&pool=mixed", "?present=true", "diversity?present=true"):
        page.goto(f"{address}/{link}&rows=200")
        drawn(page)
        hidden = out_of_view(page, ".area", ".verdict", ".evidence .picture")
        height = page.locator(".evidence .picture").bounding_box()["height"]
        if hidden or height < 85:
            faults[link] = hidden, height
    assert faults == {}


@pytest.mark.parametrize("path, texts", [("", (".line p", ".legend", ".summary")), ("losses/", (".best-vote",))])
def test_presentation_mode_enlarges_the_pictures_text(visit, host, path, texts):
    page, sizes = visit(None, **LAPTOP), {}
    for present in ("false", "true"):
        page.goto(f"{host}/{path}?present={present}")
        sizes[present] = []
        for width, height in [(1366, 650), (1280, 720), (1920, 1080)]:
            page.set_viewport_size({"width": width, "height": height})
            drawn(page)
            sizes[present] += [page.locator(text).first.evaluate(TEXT_SIZE) for text in texts]
    assert min(large / usual for usual, large in zip(*sizes.values(), strict=True)) > 1.15


def test_on_a_phone_every_tab_and_the_best_rank_are_in_view(visit, address):
    page = opened(visit, f"{address}/diversity?rows=200", PHONE)
    page.locator(".stage .tabs").scroll_into_view_if_needed()
    assert page.locator(".stage .tabs button").count() == 4 and out_of_view(page, ".stage .tabs button") == []
    for path in ("compare?rows=200&compare_view=matrix", "benchmark"):
        page.goto(f"{address}/{path}")
        settle(page)
        assert page.get_by_role("radio").count() >= 4 and out_of_view(page, "[role=radio]") == []
    expect(page.locator(".annotation").first).to_be_in_viewport(ratio=1)


def test_escape_closes_map_options_and_the_focus_outlasts_a_redrawing(visit, host):
    page = opened(visit, f"{host}/", LAPTOP)
    menu = page.get_by_text("Map options")
    menu.click()
    page.get_by_label("Test row", exact=True).press("Escape")
    expect(page.locator(".options")).to_be_hidden()
    expect(menu).to_be_focused()
    term = page.locator(".verdict dfn", has_text="whole pool")
    term.focus()
    before = page.locator(".verdict").inner_text()
    page.mouse.move(*place_on(page, 0.2, 0.2))
    expect(page.locator(".verdict")).not_to_have_text(before, use_inner_text=True)
    expect(term).to_be_focused()


def test_a_tile_keeps_the_focus_when_its_map_arrives(visit, address):
    page, held = visit(None, **LAPTOP), []
    page.route("**/frame?*cells*", lambda route: held.append(route))
    page.goto(f"{address}/?rows=200")
    drawn(page)
    tile = page.get_by_role("button", name="Line 3", exact=True)
    tile.focus()
    expect(tile.locator("canvas")).to_have_count(0)
    page.route("**/frame?*cells*", lambda route: route.continue_())
    for route in held:
        route.continue_()
    expect(tile.locator("canvas")).to_have_count(1)
    expect(tile).to_be_focused()


def test_the_papers_pages_are_one_click_from_explore_and_a_chosen_theme_outlasts_a_reload(visit, address):
    page = opened(visit, f"{address}/?rows=200", LAPTOP)
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    page.keyboard.press("Escape")
    buttons = page.locator(".st-key-papers button")
    expect(buttons).to_contain_text([one.title for one in PAGES.values() if one.section == PAPERS])
    buttons.first.click()
    expect(page.locator(".toy")).to_be_visible()
    page.reload()
    expect(page.locator(".toy.dark")).to_be_visible()
