"""The stage outside the app: in a saved page, and in a notebook's output."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.experiment.spec import Spec
from dessandbox.server import sharing
from tests.browser.driving import expect_selection, map_options, open_page, place_on, settle, slider, upload
from tests.servers import serve, wait_for
from tests.tabs import Tab

LABELS = {"A": "</script><img src=//a.invalid>", "B": '"&amp;'}
ENDLESS = """
import time
from pathlib import Path

import dessandbox as ds
from dessandbox.work import report

@ds.register("endless")
class Endless(ds.Method):
    def _learn(self):
        log = Path(__file__).with_name("log")
        log.write_text("started")
        try:
            while True:
                report("Learning", 0, 1)
                time.sleep(0.05)
        except BaseException as error:
            log.write_text(type(error).__name__)
            raise
"""


@pytest.fixture
def page(browser):
    """It must neither fail nor ask for anything."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def test_the_opening_scene_is_one_small_live_file(page, tmp_path):
    scene = ds.explore("p2", pool="local-linear")
    path = scene.save(tmp_path / "scene.html")
    assert path.stat().st_size < 2 * 10**6
    page.goto(path.as_uri())
    slider(page, "k").press("End")
    page.mouse.move(*place_on(page, *scene.plane.share(scene.trial.test.X[50])))
    expect(page.locator(".figure b").first).to_have_text(
        f"{scene.cached.outcome(Spec.of('knora-e', k=100)).accuracy:.1%}"
    )
    expect_selection(page, scene.pool, scene.cached.selection(Spec.of("knora-e", k=100)), 50)
    assert page.evaluate("document.documentElement.scrollHeight") <= 720


def test_one_file_holds_every_method_and_a_plug_in(page, tmp_path, monkeypatch):
    @ds.register("own")
    class Own(ds.LocalMethod):
        strict: bool = True

        def _judge(self, region):
            return ds.Judgement(region.right.all(axis=1) if self.strict else region.right.any(axis=1))

    monkeypatch.setattr("dessandbox.publishing.grids.MAX_STOPS", 2)
    scene = ds.explore("wine", pool="bagged-stumps", size=8)
    page.goto(scene.save(tmp_path / "all.html", list(ds.METHODS), row=4).as_uri())
    for id, info in ds.METHODS.items():
        page.get_by_role("button", name=info.name, exact=True).click()
        expect(page.locator(".figure span").first).to_have_text(info.name)
        expect_selection(page, scene.pool, scene.cached.selection(Spec(id)), 4)
    page.get_by_role("button", name="Off").click()
    expect_selection(page, scene.pool, scene.cached.selection(Spec.of("own", strict=False)), 4)


def test_a_notebook_shows_the_stage_and_a_users_text_as_text(page, tmp_path):
    data = ds.load_dataset("moons", rows=100)
    scene = ds.explore(data.X.set_axis(["<b>x</b>", "y"], axis=1), data.y.map(LABELS), size=3, method="best")
    (tmp_path / "output.html").write_text(f"<meta charset=utf-8>{scene._repr_html_()}", "utf-8")
    page.goto((tmp_path / "output.html").as_uri())
    frame = page.frame_locator("iframe")
    for label in LABELS.values():
        expect(frame.locator(".legend")).to_contain_text(label)
    frame.get_by_role("button", name="The row and its neighbours").click()
    expect(frame.locator("table")).to_contain_text("<b>x</b>")
    assert frame.locator("img").count() == 0


def test_a_page_that_ran_out_of_time_opens_and_says_what_it_lacks(page, tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "SECONDS", 0)
    tab = Tab("?data=iris&size=4&row=3")
    (tmp_path / "x.html").write_text(sharing._web_page(tab.screen, ["ola", "lca"]), "utf-8")
    page.goto((tmp_path / "x.html").as_uri())
    scene = tab.screen.staged
    expect_selection(page, scene.pool, scene.selection(scene.spec), 3)
    expect(page.locator("main")).to_contain_text("Saving ran out of time for OLA, LCA.")
    expect(page.locator("main")).to_contain_text("Some rows or scores are missing")
    map_options(page)
    page.get_by_label("Test row", exact=True).fill("4")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("lacks the answer for this instance")


def test_saving_stops_when_the_visitor_leaves_the_page_or_closes_the_tab(visit, tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS, "utf-8")
    log = tmp_path / "log"
    command = Path(sys.executable).with_name("dessandbox"), "--plugin", tmp_path / "endless.py", "--port"
    with serve(*command) as (address, _):
        for leave in (lambda app: open_page(app, "The loss decides"), lambda app: app.goto("about:blank")):
            log.write_text("")
            app = visit(f"{address}/?data=iris&size=4&method=best")
            app.get_by_role("button", name="Save this page").click()
            app.get_by_label("More methods for the web page").last.fill("Endless")
            app.get_by_role("option", name="Endless").click()
            app.keyboard.press("Tab")
            settle(app)
            app.get_by_role("button", name="Web page").last.click()
            wait_for(lambda: log.read_text() == "started")
            leave(app)
            wait_for(lambda: log.read_text() not in ("started", ""))
            assert log.read_text() == "CancelledError"


def test_the_app_saves_both_files_and_says_that_they_hold_an_uploads_rows(visit, address, page, tmp_path):
    data, app = ds.load_dataset("iris"), visit(f"{address}/data?size=4&method=best")
    table = data.X.assign(**{"class": data.y}).to_csv(index=False).encode()
    upload(app, "mine.csv", table)
    expect(app.locator(".heading h1")).to_have_text("mine.csv")
    app.get_by_test_id("stTopNavLink").filter(has_text="Explore").last.click()
    app.get_by_role("button", name="Save this page").click()
    expect(app.get_by_test_id("stPopoverBody")).to_contain_text("These files hold rows of mine.csv")
    for label, name in [("Web page", "x.html"), ("Picture for slides", "x.svg")]:
        with app.expect_download() as download:
            app.get_by_role("button", name=label).click()
        download.value.save_as(tmp_path / name)
    assert (tmp_path / "x.svg").read_text("utf-8").startswith("<svg")
    page.goto((tmp_path / "x.html").as_uri())
    expect(page.locator(".verdict")).to_have_text(app.locator(".verdict").text_content())
