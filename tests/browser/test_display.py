"""Pictures and texts on the stage, and drawing on a picture."""

import numpy as np
import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.experiment.columns import nearest_rows
from dessandbox.experiment.instance import Instance
from dessandbox.publishing import saving
from dessandbox.screens.setups import read_edits
from tests.browser.driving import fetched, place_on, setting, settle
from tests.texts import AS_TEXT, reviews

LINK = "?data=digits&pool=patches&row=125"
SHADES = """(canvases) => canvases.map((canvas) =>
  [...canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data].filter((_, at) => at % 4 === 3))"""


@pytest.fixture(scope="module")
def scene():
    return ds.explore("digits", pool="patches")


def pictures(page, selector):
    return np.array(page.locator(f"{selector} .ink").evaluate_all(SHADES)) / 255


def expect_instance(page, scene, instance):
    """The large picture, the selected tiles and the neighbours are those of the library's explanation."""
    explained = scene.cached.explain(scene.spec, instance)
    rows = nearest_rows(explained.evidence)[0]
    expect(page.locator(".beside .chip")).to_have_text(list(map(str, scene.trial.y_val[rows])))
    expect(page.locator(".tile.selected")).to_have_count(int(explained.selected.sum()))
    for member in np.flatnonzero(explained.selected):
        expect(page.locator(".tile").nth(member)).to_contain_class("selected")
    assert pictures(page, ".pad") == pytest.approx(scene.cached.raw_row(instance).to_numpy() / 16, abs=0.003)
    assert pictures(page, ".beside") == pytest.approx(scene.parts.X_val.iloc[rows].to_numpy(), abs=0.003)


def wait_for_edit(page, part):
    page.wait_for_function("(part) => new URLSearchParams(location.search).get('edit')?.includes(part)", arg=part)


def drawn(page, scene):
    settle(page)
    return Instance(125, read_edits(scene.cached, setting(page, "edit")))


def on_pad(page, x, y):
    """The middle of a pixel."""
    box = page.locator(".pad").bounding_box()
    return box["x"] + (x + 0.5) * box["width"] / 8, box["y"] + (y + 0.5) * box["height"] / 8


def test_pointing_flips_through_the_digits_and_the_selection_follows_the_pen(visit, address, scene):
    page = visit(f"{address}/{LINK}", 1280, 720)
    fetched(page)
    for part in (".pad", ".tiles", ".map", ".beside .neighbour >> nth=6"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.mouse.move(*place_on(page, *scene.plane.share(scene.plane.project(scene.cached.raw_row(Instance(19))))[0]))
    expect(page.locator(".instance")).to_contain_text("row 19 ")
    expect_instance(page, scene, Instance(19))

    page.mouse.move(*on_pad(page, 5, 1))
    page.mouse.down()
    page.mouse.move(*on_pad(page, 5, 2), steps=4)
    expect(page.locator(".line .chip").last).to_have_text("9")  # before the button is released
    assert setting(page, "edit") == ""
    page.mouse.up()
    wait_for_edit(page, ":")
    expect_instance(page, scene, drawn(page, scene))
    assert pictures(page, ".pad")[0, [13, 21]].tolist() == [1, 1]

    page.get_by_role("button", name="Erase").click()
    page.mouse.click(*on_pad(page, 3, 7))
    wait_for_edit(page, "59:0")
    expect_instance(page, scene, drawn(page, scene))
    assert pictures(page, ".pad")[0, [13, 59]].tolist() == [1, 0]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".instance")).to_contain_text("row 125 ")
    expect_instance(page, scene, Instance(125))


def test_a_finger_and_the_keyboard_draw_too(visit, address, scene):
    page = visit(f"{address}/{LINK}", 390, 844, has_touch=True)
    for part in (".pad", ".tiles", ".map", ".verdict"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="Clear").tap()
    wait_for_edit(page, ":")
    assert not scene.cached.raw_row(drawn(page, scene)).to_numpy().any()

    finger = page.context.new_cdp_session(page)
    for kind, places in (("touchStart", [(1, 6)]), ("touchMove", [(6, 6)]), ("touchEnd", [])):
        points = [dict(zip("xy", on_pad(page, *place), strict=True)) for place in places]
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    wait_for_edit(page, "54:1")
    for key in ("ArrowUp", "ArrowUp", "ArrowUp", "Space", "Shift+ArrowUp", "Shift+ArrowLeft"):
        page.get_by_role("application", name="The instance's picture").press(key)
    wait_for_edit(page, "21:1")
    instance = drawn(page, scene)
    assert [pixel for pixel, ink in instance.edits if ink == 1] == [21, 22, 30, *range(49, 55)]
    expect_instance(page, scene, instance)


def test_a_saved_page_shows_texts_as_text_and_a_picture_without_a_pen(visit, scene, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "SECONDS", 0.01)
    frame = reviews().assign(review=lambda rows: "<img src=x> *so* " + rows.review)
    texts = ds.explore(frame, "label", reading=AS_TEXT, pool="bagged-stumps", size=4)
    page = visit(None, 1280, 720)
    page.goto(texts.save(tmp_path / "texts.html", row=0).as_uri())
    expect(page.locator(".large-text")).to_have_text(texts.parts.raw_test.review.iloc[0])
    page.mouse.move(*place_on(page, *texts.plane.share(texts.plane.project(texts.cached.raw_row(Instance(7))))[0]))
    expect(page.locator(".large-text")).to_have_text(texts.parts.raw_test.review.iloc[7])
    rows = nearest_rows(texts.cached.explain(texts.spec, Instance(7)).evidence)[0]
    expect(page.locator(".beside .words")).to_have_text(texts.parts.raw_val.review.iloc[rows].tolist())
    expect(page.locator(".stage img")).to_have_count(0)

    page.goto(scene.save(tmp_path / "digits.html", row=125).as_uri())
    expect_instance(page, scene, Instance(125))
    expect(page.get_by_role("button", name="Erase")).to_be_hidden()
