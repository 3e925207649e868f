"""A visitor's uploads and runs, across reloads, browsers and restarts."""

import os
import re
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from tests.browser.driving import choose, setting, settle, upload
from tests.servers import serve

IRIS = ds.load_dataset("iris")
GOOD = IRIS.X.assign(site=["a", "b", "c", "d", "e", "f"] * 25, kind=IRIS.y).iloc[:, ::-1].to_csv(index=False).encode()
PLAIN = IRIS.X.assign(**{"class": IRIS.y}).to_csv(index=False).encode()
BAD = {
    "empty.csv": (b"", "is empty"),
    "binary.csv": (b"\0\1\2" * 50, "binary"),
    "cut.gz": (b"\x1f\x8b\x08", "damaged"),
    "cut.xlsx": (b"PK\x03\x04abc", "damaged"),
    "header.csv": (b"a,b,class\n", "only one row"),
    "one-class.csv": (b"x,class\n1,a\n2,a\n3,a\n", "one class"),
}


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
        expect(page.get_by_text("10 of 10 runs.", exact=True)).to_be_visible(timeout=120_000)


def test_each_kept_file_can_be_picked_and_removed_and_one_over_the_limit_is_told_why(visit, address, tmp_path):
    page = with_good_file(visit(f"{address}/data?size=5"))
    upload(page, "other.csv", PLAIN)
    expect(page.locator(".heading h1")).to_have_text("other.csv")
    settle(page)
    page.get_by_role("button", name="Use", exact=True).click()
    expect(page.locator(".heading h1")).to_have_text("good.csv")
    settle(page)
    assert "kind" in setting(page, "reading")
    press(page, "Remove")
    expect(page.get_by_text("kept 12 hours")).to_have_text([re.compile("good.csv")])

    with (tmp_path / "large.csv").open("wb") as large:
        large.truncate(51 * 2**20)
    page.locator("input[type=file]").set_input_files(large.name)
    sentence = page.get_by_test_id("stFileChip").get_by_role("alert")
    expect(sentence).to_contain_text(re.compile(r"File must be 50\S* ?MB or smaller"))
    assert sentence.evaluate("said => said.clientWidth > 100 && said.scrollHeight <= said.clientHeight")
    expect(page.locator(".heading h1")).to_have_text("good.csv")
    upload(page, "other.csv", PLAIN)
    expect(page.locator(".heading h1")).to_have_text("other.csv")
    expect(sentence).to_have_count(0)


def test_on_a_full_server_copies_of_a_file_count_once_and_benchmarks_wait_their_turn(visit):
    limits = f"upload_store.STORE.budget, job.MAX_RUNNING = {len(PLAIN)}, 1"
    code = f"from dessandbox import cli; from dessandbox.server import job, upload_store; {limits}; cli.main()"
    with serve(sys.executable, "-c", code, "--port", env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}) as served:
        first, second = pages = [visit(f"{served[0]}/data?size=5") for _ in range(2)]
        for page in pages:
            upload(page, "class.csv", PLAIN)
            expect(page.locator(".heading h1")).to_have_text("class.csv")
            page.goto(f"{served[0]}/compare?data=sonar&pool=first-generation&methods=ensemble")
            settle(page)
        for page in pages:
            page.get_by_role("button", name="Repeat over many splits").click()
            expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        expect(second.get_by_text("at place 1 in the queue")).to_be_visible()
        first.get_by_role("button", name="Cancel").click()
        expect(second.get_by_text("in the queue")).to_have_count(0)
        second.get_by_role("button", name="Cancel").click()
        expect(second.get_by_role("button", name="Resume")).to_be_visible()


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
