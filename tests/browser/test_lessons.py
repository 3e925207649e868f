"""The guide beside a moving stage."""

import json
import os
import re

from playwright.sync_api import expect
from scipy.stats import binom

import dessandbox as ds
from tests.browser.driving import RUNS, fetched, open_page, place_on, setting, settle, slider_stop
from tests.servers import serve, wait_for

WITH_DATA = """format = 2
title = "Birds"
about = "On a file."
data = "birds.csv"

[[step]]
title = "Rows"
page = "data"
look = "There are {test_rows} test rows."

[[step]]
title = "Other rows"
page = "data"
settings = { data = "moons" }
look = "These are moons."
"""


def test_words_are_marked_while_the_stage_shows_something_else(visit, address):
    page = visit(f"{address}/?lesson=local-experts&step=3", 1280, 720)
    words, live = page.locator(".step-words"), page.locator(".step-live")
    label = words.get_by_text("Before your change")
    fetched(page)
    expect(label).to_be_hidden()
    page.mouse.move(*place_on(page, 0.2, 0.2))
    expect(label).to_be_visible()
    page.mouse.move(*slider_stop(page, "k", 0))
    expect(label).to_be_hidden()

    page.mouse.down()
    page.mouse.move(*slider_stop(page, "k", 6))
    expect(label).to_be_visible()
    expect(live).to_have_count(0)
    page.mouse.up()
    settle(page)
    for _ in range(2):
        expect(live).to_have_text("Now: With k = 7, it keeps 7 for the star.")
        expect(live).to_be_visible()
        expect(page.locator(".verdict")).to_contain_text("keeps 7 members")
        expect(words).to_contain_text("At k = 1, it keeps 12.")
        expect(page.get_by_role("button", name="Next")).to_be_in_viewport(ratio=1)
        page.reload()
        settle(page)


def test_a_drawn_line_meets_a_goal_and_outlasts_a_look_elsewhere(visit, address):
    page = visit(f"{address}/?lesson=build-a-pool", 1280, 720)
    before = page.evaluate("history.length")
    page.mouse.move(*place_on(page, 0.1, 0.62))
    page.mouse.down()
    page.mouse.move(*place_on(page, 0.9, 0.62), steps=5)
    page.mouse.up()
    settle(page)
    expect(page.locator(".step-live")).to_contain_text("Done")
    assert page.evaluate("history.length") == before + 1
    members = setting(page, "members")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    expect(page.get_by_role("button", name="Swap")).to_be_visible()
    open_page(page, "Explore")
    page.get_by_role("button", name="Back to the step").click()
    settle(page)
    expect(page.locator(".step-live")).to_contain_text("Done")
    assert setting(page, "members") == members
    page.evaluate("history.go(-3)")
    expect(page).not_to_have_url(re.compile("drawn"))
    settle(page)
    expect(page.locator(".step-live")).to_contain_text("Now: The oracle is 80.0%")


def test_a_hand_in_has_the_name_and_the_answer_that_were_typed_just_before(visit, address):
    page, downloads = visit(f"{address}/?lesson=local-experts&step=5"), []
    page.on("download", lambda download: downloads.append(download))
    page.get_by_text("Your answers").click()
    settle(page)

    def handed_in(pressed):
        with page.expect_download() as download:
            page.get_by_role("button", name="Hand in").click(delay=pressed)
        settle(page)
        assert download.value.suggested_filename == "local-experts-Kim-Lee-hand-in.json"
        return json.loads(download.value.path().read_bytes())["answers"]

    page.get_by_label("Your name").fill("Kim Lee")
    assert handed_in(0) == {"name": "Kim Lee"}
    for pressed in (0, 80, 300):
        page.locator("textarea").fill(f"It shrinks by {pressed}.")
        assert handed_in(pressed) == {"5": f"It shrinks by {pressed}.", "name": "Kim Lee"}
    assert len(downloads) == 4


def test_an_answer_that_is_still_being_typed_outlasts_a_reload(visit, address):
    page = visit(f"{address}/?lesson=local-experts&step=5")
    for words in ("It ", "shrinks."):
        runs = len(RUNS[page].ended)
        page.locator("textarea").press_sequentially(words)
        wait_for(lambda runs=runs: page.evaluate("true") and len(RUNS[page].ended) > runs)
        settle(page)
    expect(page.locator("textarea")).to_be_focused()
    page.reload()
    expect(page.locator("textarea")).to_have_value("It shrinks.")


def test_a_wrong_choice_cannot_be_changed_after_the_answer_was_shown(visit, address):
    page = visit(f"{address}/?lesson=routing")
    page.get_by_text("About the same").click()
    settle(page)
    page.get_by_role("button", name="Show the answer").click()
    expect(page.locator(".st-key-guide")).to_contain_text("✗ You said")
    settle(page)
    page.go_back()
    expect(page.get_by_role("radio", name="Over 85%")).to_be_disabled()


def test_a_lessons_file_outlasts_back_and_a_reload(visit, tmp_path):
    birds = ds.load_dataset("penguins")
    birds.X.assign(**{"class": birds.y}).head(200).to_csv(tmp_path / "birds.csv", index=False)
    (tmp_path / "birds.toml").write_text(WITH_DATA, "utf-8")
    with serve(env=os.environ | {"DESSANDBOX_LESSONS": str(tmp_path)}) as (address, _):
        page = visit(f"{address}/?lesson=birds")
        page.get_by_role("button", name="Next").click()
        settle(page)
        expect(page.locator(".step-words")).to_contain_text("moons")
        for go in (page.go_back, page.reload):
            go()
            settle(page)
            expect(page.locator(".step-words")).to_contain_text("There are 40 test rows.")
            expect(page.locator(".heading h1")).to_contain_text("birds")


def test_the_tally_of_independent_voters_is_binomial(visit, address):
    page = visit(f"{address}/?lesson=voting&step=2")
    expect(page.locator(".tally-bar")).to_have_text([f"{binom.pmf(right, 7, 0.7):.1%}" for right in range(8)])
    expect(page.locator(".tally .failing")).to_have_count(4)
    expect(page.locator(".tally")).to_contain_text(f"fails {binom.cdf(3, 7, 0.7):.1%}")
