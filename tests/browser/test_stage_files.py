"""The stage outside the app: in a saved page, and in a notebook's output."""

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.experiment.spec import Spec
from tests.browser.driving import expect_selection, place_on, slider, upload

LABELS = {"A": "</script><img src=//a.invalid>", "B": '"&amp;'}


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
    expect(page.locator(".figure b").first).to_have_text(f"{scene.outcome(Spec.of('knora-e', k=100)).accuracy:.1%}")
    expect_selection(page, scene.pool, scene.selection(Spec.of("knora-e", k=100)), 50)
    assert page.evaluate("document.documentElement.scrollHeight") <= 720


def test_one_file_holds_every_method_and_a_plug_in(page, tmp_path, monkeypatch):
    @ds.register("own")
    class Own(ds.LocalMethod):
        strict: bool = True

        def _judge(self, region):
            return ds.Judgement(region.right.all(axis=1) if self.strict else region.right.any(axis=1))

    monkeypatch.setattr("dessandbox.publishing.bundle.MAX_STOPS", 2)
    scene = ds.explore("wine", pool="bagged-stumps", size=8)
    page.goto(scene.save(tmp_path / "all.html", list(ds.METHODS), row=4).as_uri())
    for id, info in ds.METHODS.items():
        page.get_by_role("button", name=info.name, exact=True).click()
        expect(page.locator(".figure span").first).to_have_text(info.name)
        expect_selection(page, scene.pool, scene.selection(Spec(id)), 4)
    page.get_by_role("button", name="Off").click()
    expect_selection(page, scene.pool, scene.selection(Spec.of("own", strict=False)), 4)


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
