"""Settings that outlast a reload or a look elsewhere, and that agree from page to page."""

import re

from playwright.sync_api import expect

from dessandbox.server import job_index
from tests.browser.driving import choose, open_page, setting, settle, shared_link, slider

LINES = "stump_drawn-x-1-y0.5-u2-v0.5-left.A-right.B"


def reload(page):
    page.reload()
    settle(page)


def test_a_reload_on_any_page_keeps_the_work_and_a_link_holds_only_its_page(visit, address):
    page = visit(f"{address}/data?data=moons&rows=100&pool=custom&members={LINES}&method=ola")
    page.get_by_role("button", name="Edit these points").click()
    expect(page).to_have_url(re.compile("points"))
    work = {name: setting(page, name) for name in ("data", "points", "pool", "members")} | {"method": "ola"}
    reload(page)
    for title in ("Compare", "Benchmark", "The loss decides"):
        open_page(page, title)
        reload(page)
    assert not re.search("points|members|method", page.url + shared_link(page))
    open_page(page, "Explore")
    assert {name: setting(page, name) for name in work} == work


def test_drawn_lines_wait_on_their_data_set_and_members_that_are_off_do_not_follow(visit, address):
    page = visit(f"{address}/compare?data=moons&pool=custom&members={LINES}&off=0&compare_view=matrix")
    expect(page.get_by_text("leaves out 1 member of 2 that you switched off")).to_be_visible()
    choose(page, "set-data", "XOR")
    assert (setting(page, "members"), setting(page, "off")) == ("stump", "")
    expect(page.get_by_text("switched off")).to_have_count(0)
    choose(page, "set-data", "Moons")
    assert setting(page, "members") == LINES


def test_explore_and_distant_diversity_show_the_same_row_w_and_distance(visit, address):
    page = visit(f"{address}/?method=uwddiv&rows=200&size=10")

    def shown():
        settle(page)
        row = page.get_by_label("Test row", exact=True).input_value()
        distance = page.locator(".switch [aria-pressed=true]").first.inner_text()
        return row, slider(page, "w").get_attribute("aria-valuetext"), distance

    first = shown()
    open_page(page, "Agree near, differ far")
    assert shown() == first
    page.get_by_role("button", name="Euclidean").click()
    assert shown() == (*first[:2], "Euclidean") != first
    page.evaluate("history.go(-2)")
    expect(page).not_to_have_url(re.compile("diversity"))
    assert shown() == first


def test_an_error_leaves_the_controls_that_caused_it(visit, address):
    page = visit(f"{address}/data?data=moons&rows=100&imbalance=50")
    expect(page.get_by_test_id("stAlertContentError")).to_be_visible()
    page.locator(".st-key-set-imbalance").get_by_role("slider").press("Home")
    expect(page.get_by_role("application", name="Map")).to_be_visible()
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_a_new_benchmark_takes_the_pool_as_it_is_set_and_the_repeats_as_given(visit, address, results, monkeypatch):
    monkeypatch.setenv("DESSANDBOX_RESULTS", str(results))
    page = visit(f"{address}/pool?data=moons&pool=bagged-stumps&size=7&off=1&cross_fit=true")
    open_page(page, "Benchmark")
    page.get_by_role("button", name="New benchmark").click()
    page.get_by_role("spinbutton", name="Repeats").fill("40")
    page.get_by_role("button", name="Start", exact=True).click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    study = job_index.find(setting(page, "result")).study
    assert (study.sizes, study.off, study.cross_fit, study.repeats) == ((7,), (1,), True, 40)
