"""The stage in the app. What it shows is checked against `method.select`."""

import re
import time

import numpy as np
import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import dessandbox as ds
from dessandbox.experiment import geometry
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.opening import opening_row
from dessandbox.experiment.spec import Spec
from tests.browser.driving import (
    RUNS,
    expect_selection,
    fetched,
    map_options,
    place_on,
    setting,
    settle,
    slider,
    slider_stop,
)

FRAGMENT = ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
COUNT_SENDS = """() => {
  const send = WebSocket.prototype.send;
  window.sends = 0;
  WebSocket.prototype.send = function (message) { sends++; send.call(this, message); };
}"""
PARTS = ".stage :is(.bar, .area, .tools, .verdict, .members, .equation, .picture, .table)"
PARTS += ", .st-key-editor, .st-key-chart-sweep"


@pytest.fixture(scope="module")
def scene():
    return ds.explore("p2", pool="local-linear").cached


def emptiest_cell(scene):
    cells, points = scene.plane.share(scene.plane.grid), scene.plane.share(scene.trial.test.X)
    inner = (np.abs(cells - 0.5) < 0.4).all(axis=1)
    return int((np.linalg.norm(cells[:, None] - points, axis=2).min(axis=1) * inner).argmax())


def test_the_selection_follows_the_pointer_and_the_server_hears_nothing(visit, address, scene):
    page, spec, cell = visit(address), Spec("knora-e"), emptiest_cell(scene)
    expect(page.get_by_role("status").filter(has_text="Test row")).to_contain_text(re.compile("✗ wrong.*✓ right", re.S))
    fetched(page)
    assert page.url == f"{address}/"
    page.evaluate(COUNT_SENDS)
    for row in (3, 50, 120):
        page.mouse.move(*place_on(page, *scene.plane.share(scene.trial.test.X[row])))
        expect(page.locator(".instance")).to_contain_text(f"Test row {row} is {scene.trial.y_test[row]}")
        expect_selection(page, scene.pool, scene.selection(spec), row)
    page.mouse.move(*place_on(page, *scene.plane.share(scene.plane.grid[cell])))
    expect_selection(page, scene.pool, scene.method(spec).select(scene.plane.grid[[cell]]), 0)
    page.get_by_role("button", name=scene.pool.names[4], exact=True).hover()
    expect(page.locator(".legend")).to_contain_text("Selected here")
    expect_selection(page, scene.pool, scene.selection(spec), opening_row(scene))
    assert page.evaluate("sends") == 0


def test_what_a_hover_or_a_drag_shows_is_what_stays(visit, address, scene):
    page, method = visit(address), scene.method(Spec("knora-e"))
    corners = scene.plane.grid + 0.4 * (scene.plane.high - scene.plane.low) / scene.plane.side
    places, rows = scene.plane.share(corners), scene.plane.share(scene.trial.test.X)
    free = (np.linalg.norm(places[:, None] - rows, axis=2).min(axis=1) > 0.03) & (np.abs(places - 0.5) < 0.45).all(1)
    # In these cells, the point under the pointer gets another vote than the centre.
    telling = np.flatnonzero(free & (method.select(corners).labels != method.select(scene.plane.grid).labels))
    for cell, dragging in zip(telling[:: len(telling) // 3][:3], (False, True, False), strict=True):
        shown, url = method.select(scene.plane.grid[[cell]]), page.url
        if dragging:  # the star, which lies under the pointer
            page.mouse.down()
        page.mouse.move(*place_on(page, *places[cell]), steps=3)
        expect(page.locator(".instance")).to_contain_text("point is new")
        expect_selection(page, scene.pool, shown, 0)
        if not dragging:
            page.mouse.down()
        page.mouse.up()
        expect(page).not_to_have_url(url)
        settle(page)
        point = [float(item.split(":")[1]) for item in setting(page, "edit").split(",")]
        assert point == pytest.approx(scene.plane.grid[cell], abs=1e-4)
        expect_selection(page, scene.pool, shown, 0)


def test_the_stage_says_that_it_is_loading_and_the_forest_comes_after_the_picture(visit, address, scene):
    page, held = visit(), []
    page.route(re.compile("frame=info|random-forest"), lambda route: held.append(route))
    with page.expect_request(re.compile("frame=info")):
        page.goto(address)
    expect(page.get_by_text("Loading the picture")).to_be_visible()
    expect(page.locator(".stage input:visible")).to_have_count(0)
    with page.expect_request(re.compile("random-forest")):
        held.pop().continue_()
    expect_selection(page, scene.pool, scene.selection(Spec("knora-e")), opening_row(scene))
    forest = page.locator(".figure", has_text="Random forest").locator("b")
    expect(forest).to_have_text("…")
    held.pop().continue_()
    expect(forest).to_have_text(f"{scene.outcome(Spec('random-forest')).accuracy:.1%}")


def test_a_map_whose_setting_changes_while_the_script_loads_is_drawn(visit, address):
    page, held = visit(), []
    page.route("**/app.js", lambda route: held.append(route))
    page.goto(f"{address}/data")
    page.locator(".st-key-set-test_share").get_by_role("slider").focus()
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("test_share"))
    training = ds.Setup("p2", "local-linear", test_share=float(setting(page, "test_share"))).trial().parts.y_train
    expect(page.get_by_text(f"Members learn from {len(training)} training rows")).to_be_visible()
    held.pop().continue_()
    settle(page)
    expect(page.locator(".stage .caption")).to_contain_text(f"{len(training)} training rows")


def test_a_click_pins_a_point_and_keys_move_it(visit, address, scene):
    page, method = visit(address), scene.method(Spec("knora-e"))
    place = scene.plane.share(scene.plane.grid[emptiest_cell(scene)])
    entries, runs = page.evaluate("history.length"), RUNS[page].ended
    runs.clear()

    def pinned():
        expect(page.locator(".instance")).to_contain_text("Your point is new")
        settle(page)
        return np.array(re.search(r"edit=0%3A(.*?)%2C1%3A([^&]*)", page.url).groups(), dtype=float)

    page.mouse.click(*place_on(page, *place))
    point = pinned()
    assert scene.plane.share(point) == pytest.approx(place, abs=0.005)
    expect_selection(page, scene.pool, method.select(point[None]), 0)
    assert page.evaluate("history.length") == entries + 1
    before = page.url
    page.keyboard.press("ArrowRight")
    expect(page).not_to_have_url(before)
    assert scene.plane.share(pinned()) - scene.plane.share(point) == pytest.approx([1 / scene.plane.side, 0], abs=1e-3)
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("edit"))
    expect(page.locator(".instance")).to_contain_text(f"Test row {opening_row(scene)}")
    settle(page)
    assert runs == [FRAGMENT] * 3


def test_a_slider_draws_while_it_is_dragged_and_commits_on_release(visit, address, scene):
    page = visit(f"{address}/?method=ola&row=5")
    entries, url, runs = page.evaluate("history.length"), page.url, RUNS[page].ended
    runs.clear()
    page.mouse.move(*slider_stop(page, "k", 6))
    page.mouse.down()
    for stop, k in [(0, 1), (30, 100), (2, 3)]:
        page.mouse.move(*slider_stop(page, "k", stop))
        expect(page.locator(".figure b").first).to_have_text(f"{scene.outcome(Spec.of('ola', k=k)).accuracy:.1%}")
        expect_selection(page, scene.pool, scene.selection(Spec.of("ola", k=k)), 5)
    assert (page.url, runs) == (url, [])
    page.mouse.up()
    expect(page).to_have_url(re.compile("k=3"))
    settle(page)
    assert (page.evaluate("history.length"), runs) == (entries + 1, [FRAGMENT])
    page.go_back()
    expect(slider(page, "k")).to_have_attribute("aria-valuetext", "7")


def test_a_drag_shows_the_selection_without_that_values_own_frames_and_never_an_old_score(visit, address, scene):
    page = visit()
    page.route(re.compile(r"frame=(?!slider).*knora-u.*%3Ak%3D(?!7%3A)"), lambda route: None)
    with page.expect_response(re.compile("frame=slider")):
        page.goto(f"{address}/?method=knora-u&row=5")
    settle(page)
    page.mouse.move(*slider_stop(page, "k", 6))
    page.mouse.down()
    for stop, k in [(0, 1), (2, 3)]:
        page.mouse.move(*slider_stop(page, "k", stop))
        spec = Spec.of("knora-u", k=k)
        expect_selection(page, scene.pool, scene.selection(spec), 5)
        expect(page.locator(".summary")).to_have_text(scene.explain(spec, Instance(5)).evidence.summary)
        expect(page.locator(".figure b").first).to_have_text("…")


def test_the_slider_for_k_is_fetched_again_for_a_new_w(visit, address, scene):
    page = visit()
    page.route(re.compile(r"frame=(?!slider).*uwddiv.*%3Ak%3D(?!13%3A)"), lambda route: None)
    page.goto(f"{address}/diversity?row=5")
    settle(page)
    with page.expect_response(re.compile(r"frame=slider%7Ck.*w%3D0\.35")):
        slider(page, "w").press("ArrowRight")
    slider(page, "k").press("ArrowRight")
    search = scene.explain(Spec.parse("uwddiv:w=0.35:k=14:metric=euclidean"), Instance(5)).evidence
    expect(page.locator(".equation")).to_contain_text(f"0.35 × {search.accuracy[-1]:.3f} local accuracy")
    expect(page.locator(".equation")).to_contain_text(f"= {search.objective[-1]:.3f}")


def test_a_value_that_has_not_arrived_is_not_shown_as_current(visit, address):
    page = visit(f"{address}/?method=ola&rows=200")
    fetched(page)
    page.route("**/frame?*", lambda route: None)
    page.mouse.click(*place_on(page, 0.01, 0.99))
    slider(page, "k").press("ArrowRight")
    expect(page.locator(".stage")).to_have_class(re.compile("waiting"))
    expect(page.locator(".verdict [role=status]")).to_have_attribute("aria-busy", "true")


def test_w_and_k_move_the_objective_and_the_swaps(visit, address, scene):
    page = visit(f"{address}/diversity?row=5&diversity_view=path")
    expect(page.locator(".marks").first).to_have_text("paper")
    RUNS[page].ended.clear()
    for name, w, k in [("w", 0.35, 13), ("k", 0.35, 14)]:
        slider(page, name).press("ArrowRight")
        search = scene.trial.fitted(f"uwddiv:w={w}:k={k}:metric=euclidean").explain(scene.trial.test, 5).evidence
        expect(page.locator(".equation")).to_contain_text(f"{w:.2f} × {search.accuracy[-1]:.3f} local accuracy")
        expect(page.locator(".equation")).to_contain_text(f"= {search.objective[-1]:.3f}")
        expect(page.locator(".summary")).to_contain_text(f"{len(search.left)} raised the objective")
    expect(page).to_have_url(re.compile("k=14"))
    settle(page)
    assert set(RUNS[page].ended) == {FRAGMENT}
    page.get_by_role("slider", name="Replay").press("Home")
    expect(page.locator(".summary")).to_contain_text(f"The start: objective {search.objective[0]:.3f}")


def test_on_real_data_the_rows_are_the_instances_and_validation_rows_are_not(visit, address):
    scene = ds.explore("penguins", pool="mixed", size=12).cached
    page = visit(f"{address}/?data=penguins&pool=mixed&size=12&method=knora-u&show=validation&explore_view=rows&row=0")
    fetched(page)
    test, val = (
        scene.plane.share(geometry.points(scene, scene.plane.columns, part)) for part in ("test", "validation")
    )
    gaps, url = np.linalg.norm(test[:, None] - val, axis=2), page.url
    page.mouse.click(*place_on(page, *val[gaps.min(axis=0).argmax()]))
    expect(page.locator(".tip")).to_contain_text(f"Validation row {gaps.min(axis=0).argmax()} is")
    settle(page)
    assert page.url == url
    row = gaps.min(axis=1).argmax()
    page.mouse.move(*place_on(page, *test[row]))
    expect_selection(page, scene.pool, scene.selection(Spec("knora-u")), row)
    expect(page.locator("tr.own")).to_contain_text(f"{scene.parts.raw_test.body_mass_g.iloc[row]:.0f}")
    map_options(page)
    page.get_by_role("combobox", name="Up").select_option(label="island")
    expect(page).to_have_url(re.compile(rf"axes=\d%2C{scene.data.X.columns.get_loc('island')}"))


@pytest.mark.parametrize("path", ["?row=5", "compare?compare_view=matrix"])
def test_on_a_phone_a_scroll_changes_nothing_and_a_tap_shows_the_answer(visit, address, path):
    page = visit(f"{address}/{path}", 390, 664, has_touch=True, is_mobile=True)
    area = page.get_by_role("application")
    touch, box, url = page.context.new_cdp_session(page), area.bounding_box(), page.url
    sliders = page.locator(".stage .slider input").all()
    values = [one.input_value() for one in sliders]
    for start, right, down in (*((one, 100, 20) for one in sliders), (area, 30, 100)):
        x, y = start.bounding_box()["x"] + right, start.bounding_box()["y"] + down
        path = [("touchStart", 0), *(("touchMove", up) for up in (20, 40, 60)), ("touchEnd", None)]
        began = time.time()
        for step, (kind, up) in enumerate(path):  # stamped as a slow finger, which does not fling the page
            points = [] if up is None else [{"x": x, "y": y - up}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": began + step / 5})
        settle(page)
    assert [one.input_value() for one in sliders] == values
    assert page.url == url and area.bounding_box()["y"] < box["y"]
    area.tap(position={"x": 30, "y": 100})
    expect(page).not_to_have_url(url)
    expect(page.locator(".verdict")).to_be_in_viewport(ratio=0.95)


@pytest.mark.parametrize("mode", ["", "&present=true", "&present=true&lesson=voting&revealed=false"])
def test_every_part_of_the_stage_is_on_the_first_screen(visit, address, mode):
    paths = ["?method=pcc-des&n_samples=20", "?data=penguins&explore_view=rows", "?method=uwddiv&size=100"]
    paths += [f"diversity?diversity_view={tab}" for tab in ("grid", "path", "trade-off", "sweep&method=wddiv")]
    page, faults = visit(f"{address}/lessons"), []
    for path in paths:
        page.goto(f"{address}/{path}&rows=200{mode}")
        page.wait_for_selector(".stage[data-fetching]")
        for width, height in [(1280, 720), (1366, 768)]:
            page.set_viewport_size({"width": width, "height": height})
            settle(page)
            for part in page.locator(PARTS).filter(visible=True).all():
                box, name = part.bounding_box(), part.get_attribute("class")
                least = 280 if name == "area" else 90 if name in ("picture", "table") else 0
                if box["y"] + box["height"] > height or box["x"] + box["width"] > width or box["height"] < least:
                    faults.append((path, width, name, box))
    assert not faults, str(faults)
