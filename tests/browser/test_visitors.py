"""A visitor's uploads and runs, across reloads, browsers and restarts."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.studies.presets import SHIPPED
from tests.browser.driving import choose, settle
from tests.servers import ROOT, STREAMLIT, serve

IRIS = ds.load_dataset("iris")
GOOD = IRIS.X.assign(site=["a", "b", "c", "d", "e", "f"] * 25, kind=IRIS.y).iloc[:, ::-1].to_csv(index=False).encode()
BAD = {
    "empty.csv": (b"", "is empty"),
    "binary.csv": (b"\0\1\2" * 50, "binary"),
    "cut.gz": (b"\x1f\x8b\x08", "damaged"),
    "cut.xlsx": (b"PK\x03\x04abc", "damaged"),
    "header.csv": (b"a,b,class\n", "only one row"),
    "one-class.csv": (b"x,class\n1,a\n2,a\n3,a\n", "one class"),
}


def upload(page, name, content):
    page.locator("input[type=file]").last.set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def press(page, name):
    page.get_by_role("button", name=name).last.click()
    settle(page)


def with_good_file(page):
    upload(page, "good.csv", GOOD)
    press(page, "kind")
    expect(page.locator(".heading h1")).to_have_text("good.csv")
    settle(page)
    return page


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def test_bad_files_change_nothing_and_a_reload_keeps_the_good_one_for_this_browser(visit, address):
    page = with_good_file(visit(f"{address}/data?size=5", 1280, 720))
    choose(page, "reading-group", "site")
    page.wait_for_url("**site**")
    link = page.url
    for name, (content, cause) in [*BAD.items()] * 2:
        upload(page, name, content)
        expect(page.get_by_test_id("stAlert")).to_contain_text(name)
        expect(page.get_by_test_id("stAlert")).to_contain_text(cause)
        settle(page)
        assert page.url == link
    press(page, "Dismiss")
    expect(page.get_by_test_id("stAlert")).to_have_count(0)
    page.go_back()
    expect(page.get_by_text("Rows with the same 'site'")).to_have_count(0)
    expect(page.locator(".heading h1")).to_have_text("good.csv")
    page.go_back()
    expect(page.locator(".heading h1")).to_contain_text("P2")
    page.goto(link)
    expect(page.get_by_text("Rows with the same 'site'")).to_be_visible()
    assert page.context.cookies() and all(cookie["value"] not in page.url for cookie in page.context.cookies())
    expect(visit(link).get_by_test_id("stAlert")).to_contain_text("does not carry the file")
    press(page, "Remove")
    page.goto(link)
    expect(page.get_by_test_id("stAlert")).to_contain_text("does not carry the file")


def test_a_run_on_an_upload_is_private_and_resumes_after_a_restart(visit, tmp_path):
    env = os.environ | {"DESSANDBOX_RESULTS": str(tmp_path)}
    with serve(env=env) as (address, _):
        page = with_good_file(visit(f"{address}/data?size=5"))
        page.goto(f"{address}/compare?{urlsplit(page.url).query}&methods=ola")
        page.get_by_role("button", name="Repeat over many splits").click()
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        expect(visit(page.url).get_by_test_id("stAlert")).to_contain_text("no such run")
    with serve(env=env) as (address, _):
        page.goto(f"{address}/benchmark")
        settle(page)
        choose(page, "set-result", "Your run 1: good.csv")
        expect(page.get_by_text("To resume, upload")).to_be_visible()
        upload(page, "good.csv", GOOD)
        expect(page.get_by_text("10 of 10 runs. The command")).to_be_visible(timeout=120_000)


def test_a_page_that_connected_without_the_cookie_takes_the_browsers_secret(visit, address):
    page = with_good_file(visit(f"{address}/data?size=5"))
    [cookie] = [cookie for cookie in page.context.cookies() if cookie["name"] == "dessandbox-visitor"]
    page.context.clear_cookies(name=cookie["name"])
    held = f"{cookie['name']}={cookie['value']}"
    page.add_init_script(f"Object.defineProperty(document, 'cookie', {{get: () => '{held}', set() {{}}}})")
    page.reload()
    expect(page.locator(".heading h1")).to_have_text("good.csv")


def test_the_starting_folder_is_listed_for_the_host_but_not_through_a_proxy(visit, tmp_path):
    shutil.copytree(SHIPPED / "distant-diversity", tmp_path / "mine")
    env = {name: value for name, value in os.environ.items() if name != "DESSANDBOX_RESULTS"}
    env |= {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    for flags, path, is_host in [((), "", True), (("--server.baseUrlPath=des",), "/des", False)]:
        command = *STREAMLIT, ROOT / "app.py", "--server.headless=true", *flags, "--server.port"
        with serve(*command, env=env, cwd=tmp_path, path=path) as (address, _):
            page = visit(f"{address}/benchmark?result=folder:mine")
            expect(page.get_by_test_id("stPlotlyChart")).to_be_visible()
            assert (page.locator(".st-key-set-result input").input_value() == "Folder mine") == is_host
            assert [c["path"] for c in page.context.cookies() if c["name"] == "dessandbox-visitor"] == [path or "/"]


@pytest.mark.parametrize("present", ["false", "true"])
@pytest.mark.parametrize("result", ["pcc-des-sizes", "distant-diversity"])
def test_every_tab_of_the_benchmark_shows_its_picture_whole(visit, address, result, present):
    page = visit(f"{address}/benchmark?result={result}&present={present}&hide=nothing", 1280, 720)
    chart = page.get_by_test_id("stPlotlyChart")
    frame, names = chart.bounding_box(), [name.bounding_box() for name in chart.locator(".annotation-text").all()]
    assert len(names) == {"pcc-des-sizes": 7, "distant-diversity": 9}[result]
    assert all(frame["x"] <= b["x"] and b["x"] + b["width"] <= frame["x"] + frame["width"] for b in names)
    for tab in page.locator(".st-key-set-benchmark_view button").all():
        tab.click()
        settle(page)
        picture = page.locator('[data-testid="stPlotlyChart"], .sheet').first
        assert bottom(picture) <= 720, tab.inner_text()
