"""The set `sentences` in the app and in a saved page."""

from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.data.catalog import CATALOG


def test_a_saved_page_names_the_members_and_colours_the_map_by_source(visit, tmp_path):
    scene = ds.explore("sentences", max_rows=200, method="ensemble")
    page = visit()
    page.goto(scene.save(tmp_path / "sentences.html").as_uri())
    expect(page.locator(".tile span")).to_have_text(scene.pool.names)
    expect(page.locator(".legend")).to_contain_text("negative")

    page.get_by_text("Map options").click()
    page.get_by_label("Colour by").select_option("source")
    is_tweet = (scene.parts.unused_test.source == "tweets").to_numpy()
    accuracy = scene.cached.outcome(scene.spec).right[is_tweet].mean()
    expect(page.locator(".legend")).to_contain_text(f"tweets: {accuracy:.0%} right")
    expect(page.locator(".legend")).not_to_contain_text("negative")


def test_the_menu_has_room_for_each_title_and_a_phone_for_the_neighbours_texts(visit, address):
    page = visit(f"{address}/?data=sentences&max_rows=200&k=20", 1280, 720)
    clipped = """(input, titles) => titles.filter((title) => {
      input.value = title;
      return input.scrollWidth > input.clientWidth;
    })"""
    titles = [entry.title for entry in CATALOG.values() if entry.source != "external"]
    assert page.locator(".st-key-set-data input").evaluate(clipped, titles) == []
    page.set_viewport_size({"width": 390, "height": 664})
    expect(page.locator(".beside .column.turned")).to_have_count(4)
    expect(page.locator(".beside")).to_have_css("--text-lines", "2")
    assert page.locator(".beside").evaluate("rows => rows.querySelector('.words').clientWidth") > 170
