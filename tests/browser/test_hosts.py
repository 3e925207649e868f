"""A published site on the hosts that teachers use, and what a visitor sees when a request fails."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.experiment.spec import Spec
from dessandbox.publishing.site import publish
from tests.browser import hosts
from tests.browser.driving import expect_selection, fetched, slider
from tests.browser.hosts import hosted
from tests.own_lesson import LESSON
from tests.servers import ROOT

STAGE, CHART = "index.html?lesson=lines&step=2", "chains/index.html?lesson=lines&step=3"
FAULTS = {
    "no connection": lambda route: route.abort(),
    "an error": lambda route: route.fulfill(status=503, json={"message": "Busy"}),
    "a login page": lambda route: route.fulfill(content_type="text/html", body="<p>Log in"),
}


def site_of(folder, text):
    (folder / "lines.toml").write_text(text, "utf-8")
    publish(folder / "site", [str(folder / "lines.toml")], n_jobs=1)
    return folder / "site"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return site_of(tmp_path_factory.mktemp("course"), LESSON)


@pytest.fixture(scope="module")
def published(folder):
    with hosted(folder.parent) as root:
        yield f"{root}site/"


@pytest.fixture(scope="module")
def scene():
    return ds.explore("circles:rows=200", pool="local-linear", size=8).cached


def expect_answer(page, scene, k):
    spec = Spec.of("ola", k=k)
    expect(page.locator(".figure b").first).to_have_text(f"{scene.outcome(spec).accuracy:.1%}")
    row = re.search(r"\d+", page.locator(".instance").inner_text())[0]
    expect_selection(page, scene.pool, scene.selection(spec), int(row))


def expect_no_answer(page):
    expect(page.locator(".stage").get_by_text("could not be loaded").locator("visible=true")).to_be_visible()
    expect(page.locator(".line, .tile, .evidence canvas, .summary").locator("visible=true")).to_have_count(0)


def try_again(page, pattern):
    """Mend the connection and press the button, before the page tries again by itself."""
    button = page.get_by_role("button", name="Try again").first.element_handle()
    page.unroute(pattern)
    button.evaluate("button => button.click()")


@pytest.mark.parametrize("host", [hosts.Plain, hosts.NoIndexes, hosts.Redirecting, hosts.SigningWithCors])
def test_every_page_opens_and_reloads(visit, folder, scene, host):
    page = visit()
    with hosted(folder.parent, host) as root:
        page.goto(f"{root}site/{STAGE}")
        slider(page, "k").press("End")
        page.wait_for_url("**k=100**")
        page.reload()
        expect_answer(page, scene, 100)
        page.get_by_role("button", name="Next", exact=True).click()
        page.wait_for_url("**step=3**")
        page.reload()
        expect(page.locator(".chart .main-svg").first).to_be_visible()


def test_where_it_cannot_work_it_says_what_to_do(visit, folder):
    page = visit()
    page.goto((folder / "index.html").as_uri())
    expect(page.get_by_role("alert")).to_contain_text("Put the folder on a web host")
    with hosted(folder, hosts.Signing) as root:
        page.goto(root + STAGE)
        expect(page.get_by_role("alert")).to_contain_text("Put the site on a web host such as GitHub Pages")
        page.add_init_script("delete window.DecompressionStream")
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("This browser is too old")


def test_a_frame_works_with_the_documented_flags_and_otherwise_names_them(visit, folder, published, scene):
    [flags] = re.findall(r'sandbox="(.*?)"', (ROOT / "docs" / "teaching.md").read_text("utf-8"))
    frame = '<iframe sandbox="{}" src="{}" width="1200" height="720"></iframe>'
    frames = [frame.format(own, published + STAGE) for own in (flags, "allow-scripts")]
    (folder.parent / "course.html").write_text("".join(frames))
    page = visit()
    page.goto(published.replace("127.0.0.1", "course.test").replace("site/", "course.html"))
    allowed, denied = page.frame_locator("iframe >> nth=0"), page.frame_locator("iframe >> nth=1")
    expect(denied.get_by_role("alert")).to_contain_text(flags)
    expect_answer(allowed, scene, 3)
    allowed.get_by_text("Your answers", exact=True).click()
    allowed.get_by_label("Your name").fill("Kim")
    with page.expect_download():
        allowed.get_by_role("button", name="Hand in").click()
    with page.context.expect_page() as opened:
        allowed.get_by_role("link", name="Open the lesson in its own tab").click()
    expect_answer(opened.value, scene, 3)


def test_a_cached_page_and_an_open_one_find_a_site_that_was_published_again(visit, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "site")
    cached, left_open = visit(), visit()
    with hosted(tmp_path / "site") as root:
        cached.goto(root + STAGE)
        expect(cached.locator(".figure b").first).to_contain_text("%")
        left_open.goto(root)
        expect(left_open.locator(".card")).to_be_visible()
        site_of(tmp_path, LESSON.replace("rows = 200", "rows = 150").replace("OLA gets", "Now OLA gets"))
        cached.goto("about:blank")
        cached.goto(root + STAGE)
        assert cached.evaluate("performance.getEntriesByType('navigation')[0].transferSize") == 0
        expect(cached.locator(".st-key-guide")).to_contain_text("Now OLA gets")
        left_open.locator(".card button").first.click()
        expect(left_open.get_by_role("alert")).to_contain_text("The site has been updated")
        left_open.get_by_role("button", name="Try again").click()
        expect(left_open.locator(".scores")).to_contain_text("30 test rows")


@pytest.mark.parametrize("fault", ["no connection", "an error"])
def test_the_index_a_screen_and_plotly_can_each_be_tried_again(visit, published, fault):
    page = visit()
    for pattern in ("**/site.json*", "**/site-*.js", "**/frames/*", "**/plotly.js"):
        page.route(pattern, FAULTS[fault])
        page.goto(published + CHART)
        expect(page.get_by_role("alert").first).to_contain_text("could not be loaded")
        try_again(page, pattern)
        expect(page.locator(".js-plotly-plot")).to_have_count(2)


def test_a_screen_that_fails_does_not_leave_the_last_one(visit, published):
    page = visit()
    page.goto(published)
    expect(page.locator(".card")).to_be_visible()
    page.route("**/frames/*", FAULTS["an error"])
    page.locator(".card button").first.click()
    expect(page.locator("main")).to_have_text("This could not be loaded. The host answered with error 503. Try again")
    page.go_back()
    expect(page.locator(".card")).to_be_visible()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_frame_that_fails_on_the_site_hides_the_last_answer(visit, published, scene, fault):
    page, asked = visit(), []

    def only_the_screen_and_its_opening_frames(route):
        asked.append(route.request.url)
        return route.continue_() if len(asked) <= 2 else FAULTS[fault](route)

    page.route("**/frames/*", only_the_screen_and_its_opening_frames)
    page.goto(published + STAGE)
    expect_answer(page, scene, 3)
    slider(page, "k").press("End")
    expect_no_answer(page)
    try_again(page, "**/frames/*")
    expect_answer(page, scene, 100)
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)


def test_a_frame_that_fails_in_the_app_hides_the_last_answer(visit, address, scene):
    page, pattern = visit(), "**/frame?*"
    has_the_answer = re.compile("k%3D100|frame=slider")  # the whole slider's frame has it too
    page.route(pattern, lambda route: route.abort() if has_the_answer.search(route.request.url) else route.continue_())
    page.goto(f"{address}/?data=circles&rows=200&size=8&method=ola&k=3")
    expect_answer(page, scene, 3)
    slider(page, "k").press("End")
    expect_no_answer(page)
    try_again(page, pattern)
    expect_answer(page, scene, 100)
    fetched(page)

    page.route(pattern, FAULTS["an error"])
    page.locator(".st-key-set-data input").fill("Moons")
    page.get_by_role("option").filter(has_text="Moons").first.click()
    expect_no_answer(page)
    page.unroute(pattern)  # it tries again by itself
    expect(page.locator(".tile").first).to_be_visible()


def test_plotly_can_be_tried_again_in_the_app(visit, address):
    page, pattern = visit(), "**/PlotlyChart*"
    page.route(pattern, FAULTS["no connection"])
    page.goto(f"{address}/chains?data=circles&rows=200&size=5&chains_view=labels")
    expect(page.get_by_text("This could not be loaded")).to_have_count(2)
    expect(page.get_by_text("TypeError").first).to_be_hidden()
    try_again(page, pattern)
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
