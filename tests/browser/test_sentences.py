"""The set `sentences` in a saved page."""

from playwright.sync_api import expect

import dessandbox as ds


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
