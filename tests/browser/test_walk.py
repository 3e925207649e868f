"""Every state that a hand can reach has a picture: in the app, on a site and in a saved page.

A longer search: WALK_SEEDS=1-20 WALK_STEPS=150 pytest tests/browser/test_walk.py -k walk_at_random
With WALK_SITE=FOLDER, it walks through a site that is already published.
"""

import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.experiment.spec import Spec
from dessandbox.lessons.files import Library, find_lesson
from dessandbox.publishing import course, lesson_bundles, scene_bundles, site
from dessandbox.server import sharing
from tests.browser.driving import map_options, place_on, setting
from tests.browser.walking import Walk
from tests.tabs import Tab

FIRST, _, LAST = os.environ.get("WALK_SEEDS", "0").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
STEPS = {"app": 3, "site": 8, "saved": 4}
POINT = "row=159&edit=0:0.9528,1:0.4902"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def publish_small(folder):
    """Two scenes of the real course with two methods and short sliders, and a lesson's step with a goal."""
    of_scene, others = course.links_of_scene, list(course.links_without_scene())

    def links(data, pool):
        for page, settings in of_scene(data, pool):
            is_slow = settings.get("compare_view") == "scores" or page in ("chains", "diversity")
            if settings.get("versus") != "pcc-des" and (data == "p2" or not is_slow):
                yield page, settings

    def add_goal(bundle, here, own, add_step=lesson_bundles._add_step):
        if here.number == 7:
            add_step(bundle, here, own)

    _, lesson = find_lesson("local-experts")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "DATA", ("p2", "penguins"))
        patch.setattr(course, "POOLS", ("local-linear",))
        patch.setattr(course, "METHODS", ("knora-e", "pcc-des"))
        patch.setattr("dessandbox.publishing.grids.ALWAYS", {})
        for stops in ("MAX_STOPS", "MANY_STOPS", "FEW_STOPS"):
            patch.setattr(scene_bundles, stops, 2)
        patch.setattr(lesson_bundles, "_add_step", add_goal)
        patch.setattr(lesson_bundles, "STAGE_STOPS", 2)
        patch.setattr(course, "links_of_scene", links)
        patch.setattr(course, "links_without_scene", lambda: others[::20])
        patch.setattr(site, "load_lessons", lambda: Library({"local-experts": lesson}))
        site.publish(folder, n_jobs=1)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    if not (folder := os.environ.get("WALK_SITE")):
        publish_small(folder := tmp_path_factory.mktemp("site"))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=Path(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Saved from the app, on a point between the rows."""
    path = tmp_path_factory.mktemp("saved") / "page.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dessandbox.publishing.grids.MAX_STOPS", 3)
        path.write_text(sharing._web_page(Tab(f"?{POINT}&size=8&show=validation").screen, ["ola"]), "utf-8")
    return path.as_uri()


@pytest.mark.parametrize("touch", [False, True], ids=["mouse", "touch"])
@pytest.mark.parametrize("host", STEPS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_walk_at_random_always_has_pythons_picture(browser, request, seed, host, touch):
    start = request.getfixturevalue({"app": "address", "site": "published", "saved": "saved"}[host])
    steps = int(os.environ.get("WALK_STEPS", STEPS[host]))
    Walk(browser, start, f"{seed} {host} {touch}", touch, is_app=host == "app").run(steps)


def opened(visit, url):
    page = visit(width=1280, height=720)
    page.goto(url)
    return page


def go_to(page, title):
    button = page.get_by_role("navigation").get_by_role("button", name=title, exact=True, include_hidden=True)
    button.wait_for(state="attached")
    if not button.is_visible():
        page.locator("nav summary").click()
    button.click()
    expect(button).to_have_attribute("aria-pressed", "true")


def test_a_point_without_an_answer_gives_way_to_the_nearest_row_and_comes_back(visit, published):
    scene = ds.explore("p2", pool="local-linear").cached
    row = ((scene.plane.share(scene.trial.test.X) - scene.plane.share([0.9528, 0.4902])) ** 2).sum(axis=1).argmin()
    page = opened(visit, f"{published}?{POINT}")
    expect(page.locator(".instance")).to_contain_text("Your point")
    page.get_by_label("Method").select_option("pcc-des")
    expect(page.locator(".instance")).to_contain_text(f"Test row {row} ")
    expect(page.locator(".message")).to_contain_text(f"no answer for that point, so the star is on test row {row}.")
    assert (setting(page, "row"), setting(page, "edit")) == (str(row), "")
    page.get_by_label("Method").select_option("knora-e")
    expect(page.locator(".instance")).to_contain_text("Your point")
    page.goto(f"{published}?{POINT}&method=pcc-des")
    expect(page.locator(".instance")).to_contain_text(f"Test row {row} ")


def test_a_page_saved_on_a_point_can_pin_a_row(visit, saved):
    page = opened(visit, saved)
    map_options(page)
    page.get_by_label("Test row", exact=True).fill("4")
    page.keyboard.press("Enter")
    page.wait_for_url("**row=4**")
    page.reload()
    expect(page.locator(".instance")).to_contain_text("Test row 4 ")


def test_choices_made_elsewhere_hide_no_tab_and_outlast_other_pages(visit, published):
    page = opened(visit, f"{published}?method=pcc-des&row=5&show=training")
    for title, tab in [
        ("Who is right together", "Beside four other methods"),
        ("Compare", "Who is selected"),
        ("Pool", "Table"),
    ]:
        go_to(page, title)
        page.get_by_role("button", name=tab).click()
        expect(page.get_by_role("button", name=tab)).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_label("Method")).to_have_value("pcc-des")
    go_to(page, "Explore")
    expect(page.locator(".instance")).to_contain_text("Test row 5 ")
    assert (setting(page, "method"), setting(page, "show")) == ("pcc-des", "training")


def test_the_sweep_opens_by_its_link_and_by_its_tab(visit, published):
    page = opened(visit, f"{published}diversity/?diversity_view=sweep")
    expect(page.locator(".chart .main-svg").first).to_be_visible()
    page.get_by_role("button", name="Members by rows").click()
    expect(page.locator(".chart")).to_have_count(0)
    page.get_by_role("button", name="Accuracy over w and k").click()
    expect(page.locator(".chart .main-svg").first).to_be_visible()


def test_a_bad_value_in_a_link_is_named_and_dropped(visit, published):
    page = opened(visit, f"{published}?show=foo&row=5")
    expect(page.locator(".message")).to_have_text("This page lacks your choice for “Points”, so it shows “Test rows”.")
    expect(page.locator(".instance")).to_contain_text("Test row 5 ")
    page.goto(f"{published}?lesson=foo")
    expect(page.locator(".message")).to_have_text("That lesson is not included here.")


def test_any_right_row_earns_the_mark_and_no_other_instance_does(visit, published):
    scene = ds.explore("p2", pool="local-linear").cached
    right = ~scene.outcome(Spec("knora-e")).right & scene.outcome(Spec("ensemble")).right
    page = opened(visit, f"{published}?lesson=local-experts&step=7")
    done = page.locator(".step-live[role=status]")
    for row in [*right.nonzero()[0][:3], *(~right).nonzero()[0][:2]]:
        page.mouse.click(*place_on(page, *scene.plane.share(scene.trial.test.X[row])))
        page.wait_for_url(f"**row={row}**")
        expect(done).to_have_count(int(right[row]))
    page.goto(f"{published}?lesson=local-experts&step=7&row=17&edit=0:0.9528,1:0.4902")
    expect(page.locator(".instance")).to_contain_text("Your point")
    expect(done).to_have_count(0)
