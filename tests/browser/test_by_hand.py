import numpy as np
import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.data.drawing import Drawing
from dessandbox.pool.designs import read_designs
from tests.browser.driving import open_page, setting, settle, shared_link

PHONE = {"width": 390, "height": 800, "has_touch": True, "is_mobile": True}


def changing(page, act):
    """Does something that must be exactly one step of history."""
    before, steps = page.evaluate("[location.href, navigation.currentEntry.index]")
    act()
    page.wait_for_function("before => location.href !== before", arg=before)
    settle(page)
    assert page.evaluate("navigation.currentEntry.index") == steps + 1


def press(page, name):
    changing(page, page.get_by_role("button", name=name, exact=True).click)


def pixel(page, x, y):
    area = page.get_by_role("application", name="Map")
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    return box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]


def drag(page, start, end):
    page.mouse.move(*pixel(page, *start))
    page.mouse.down()
    page.mouse.move(*pixel(page, *end), steps=5)
    page.mouse.up()


def swipe(page, start, end):
    finger = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(np.linspace(start, end, 8).tolist()):
        kind = "touchMove" if step else "touchStart"
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def drawing(page):
    return Drawing.parse(setting(page, "points"))


def test_a_pool_is_built_with_the_mouse(visit, address):
    page = visit(f"{address}/pool?data=xor&size=3", 1280, 720)
    changing(page, page.get_by_role("checkbox", name="Line 2", exact=True).click)
    press(page, "Edit by hand")
    assert (setting(page, "members"), setting(page, "off")) == ("3from.local.linear-of3", "1")
    press(page, "Remove Line 1")
    assert setting(page, "off") == "0"

    page.get_by_label("Kind").select_option("knn")
    page.get_by_label("Count").fill("2")
    press(page, "Add")
    changing(page, lambda: page.mouse.click(*pixel(page, 0.75, 0.25)))
    changing(page, lambda: drag(page, (0.1, 0.5), (0.9, 0.5)))
    *_, bagged, expert, line = read_designs(setting(page, "members"))
    assert (bagged.text, bagged.number, expert.kind) == ("knn-bag", 2, "knn")
    assert [expert["x"], expert["y"], line["y"]] == pytest.approx([0.53, -0.53, 0], abs=0.02)
    expect(page.get_by_label("Above")).to_have_value(line["left"])
    press(page, "Swap")
    assert read_designs(setting(page, "members"))[-1]["right"] == line["left"]

    trial = ds.Setup("xor", f"custom:members={setting(page, 'members')}", off=setting(page, "off")).trial()
    expect(page.locator(".lead")).to_contain_text(f"KNORA-E is right on {trial.run('knora-e').accuracy:.1%}")
    assert f"members={setting(page, 'members')}" in shared_link(page)
    press(page, "Undo")
    assert read_designs(setting(page, "members"))[-1] == line
    page.go_back()
    expect(page.get_by_label("Above")).to_have_value(line["right"])


def test_quick_actions_all_count_and_a_refusal_changes_nothing(visit, address):
    page = visit(f"{address}/pool?pool=custom&members=5knn")
    for number in (2, 4):
        page.get_by_role("button", name=f"Remove k-NN, k=5 ({number})").dispatch_event("click")
    page.get_by_role("checkbox", name="k-NN, k=5 (5)").dispatch_event("click")
    page.wait_for_function("location.search.includes('off=2')")
    assert setting(page, "members") == "knn_knn-no3_knn-no5"
    page.get_by_label("Count").fill("99")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("at most 100 members")).to_be_visible()
    assert setting(page, "members") == "knn_knn-no3_knn-no5"


def test_a_member_is_switched_on_the_stage_and_keeps_its_place(visit, address):
    page = visit(f"{address}/?size=3")
    tile = page.get_by_role("button", name="Line 2", exact=True)
    expect(tile.locator("canvas")).to_be_visible()
    place = tile.bounding_box()
    page.get_by_role("button", name="On/off").click()
    press(page, "Line 2")
    expect(page.get_by_role("button", name="Line 1", exact=True).locator("canvas")).to_be_visible()
    assert page.get_by_role("button", name="Line 2 is off").bounding_box()["x"] == place["x"]
    press(page, "Line 3")
    page.get_by_role("button", name="Line 1", exact=True).click()
    expect(page.get_by_text("The last member stays on")).to_be_visible()
    press(page, "Line 2 is off")
    open_page(page, "Pool")
    expect(page.get_by_role("checkbox", name="Line 3", exact=True)).not_to_be_checked()
    assert setting(page, "off") == "2"


def test_data_is_painted_with_the_mouse(visit, address):
    page = visit(f"{address}/data?data=drawn", 1280, 720)
    changing(page, lambda: drag(page, (0.2, 0.8), (0.8, 0.8)))
    expect(page.get_by_text("at least two classes")).to_be_visible()
    first = drawing(page)
    assert np.abs(first.coordinates[:, 1] - 8).max() < 0.6
    page.get_by_role("button", name="Class C").click()
    changing(page, lambda: drag(page, (0.2, 0.2), (0.8, 0.2)))
    assert set(first.points) < set(drawing(page).points)

    page.get_by_label("Size").fill("0")
    page.get_by_label("Part", exact=True).select_option("test")
    before = drawing(page)
    changing(page, lambda: page.mouse.click(*pixel(page, 0.5, 0.5)))
    assert drawing(page).points[:-1] == before.points
    assert drawing(page).coordinates[-1] == pytest.approx([5, 5], abs=0.05)
    page.get_by_role("button", name="Erase").click()
    changing(page, lambda: page.mouse.click(*pixel(page, 0.5, 0.5)))
    assert drawing(page) == before
    press(page, "Undo")
    assert len(drawing(page)) == len(before) + 1
    changing(page, lambda: page.get_by_label("Start from").select_option("blobs"))
    assert drawing(page).dataset().class_counts == {"A": 66, "B": 67, "C": 67}


def test_a_line_is_drawn_with_the_keyboard(visit, address):
    page = visit(f"{address}/pool?pool=custom&members=stump")
    page.get_by_role("application", name="Map").focus()
    for key in ("ArrowLeft", "Space", *["ArrowUp"] * 4):
        page.keyboard.press(key)
    changing(page, lambda: page.keyboard.press("Space"))
    line = read_designs(setting(page, "members"))[-1]
    assert (line["u"] - line["x"], line["v"] - line["y"]) == pytest.approx((0, 1.05), abs=0.03)


def test_a_finger_paints_and_draws_and_a_scroll_changes_nothing(visit, address):
    page = visit(f"{address}/data?data=drawn", **PHONE | {"height": 664})  # low enough to scroll
    changing(page, lambda: swipe(page, pixel(page, 0.3, 0.9), pixel(page, 0.3, 0.1)))
    assert np.ptp(drawing(page).coordinates[:, 1]) > 6
    before = drawing(page)
    swipe(page, (5, 600), (5, 200))
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 0")
    settle(page)
    assert drawing(page) == before

    page = visit(f"{address}/pool?pool=custom&members=stump", **PHONE)
    changing(page, lambda: swipe(page, pixel(page, 0.4, 0.8), pixel(page, 0.5, 0.2)))
    changing(page, lambda: page.touchscreen.tap(*pixel(page, 0.7, 0.7)))
    assert [design.kind for design in read_designs(setting(page, "members"))] == ["stump", "drawn", "line"]


@pytest.mark.parametrize("link", ["pool?pool=custom&members=40stump-bag", "data?data=drawn"])
@pytest.mark.parametrize("setting", ["", "&present=true"])
def test_the_picture_and_its_tools_fit_a_projector(visit, address, link, setting):
    page = visit(f"{address}/{link}{setting}", 1280, 720)
    box = page.locator(".stage").bounding_box()
    assert box["y"] + box["height"] <= 720
    assert page.get_by_role("application", name="Map").bounding_box()["height"] > 250
