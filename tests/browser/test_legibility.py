"""No text prints over other text, or is cut beyond reading."""

from pathlib import Path

import pytest

from tests.browser.driving import settle

SCREENS = [(1280, 720, "light"), (1280, 720, "dark"), (390, 664, "dark")]
LINKS = [
    "",
    "?data=penguins&pool=mixed&explore_view=rows",
    "?rows=200&method=pcc-des&versus=uwddiv",
    "?data=penguins&method=ola&versus=knora-u",
    "data",
    "pool",
    "compare?rows=200",
    "losses?classifiers=6&preset=experts",
    "chains",
    "diversity",
    "benchmark",
    "lessons",
]
FAULTY = """<p style="position: absolute; top: 0">first</p><p style="position: absolute; top: 3px">second</p>
<p style="margin-top: 5em; width: 2em; overflow: hidden">AdaBoost</p><input value="3750.25" style="width: 1em">
<svg><text y="20">tick</text><text y="22">label</text></svg><canvas></canvas>
<script>for (const text of ["0.25", "0.75"]) document.querySelector("canvas").getContext("2d").fillText(text, 9, 20)
</script>"""


@pytest.fixture
def page(visit):
    page = visit(None, 1280, 720)
    page.add_init_script(path=Path(__file__).with_name("legibility.js"))
    return page


def test_the_check_finds_each_kind_of_fault(page, tmp_path):
    (tmp_path / "faulty.html").write_text(FAULTY, "utf-8")
    page.goto((tmp_path / "faulty.html").as_uri())
    found = [fault[:6] for fault in page.evaluate("illegible()")]
    assert found == ["second", "cut: A", "cut: 3", "label ", "0.75 o"]


def test_a_stage_is_legible_while_its_background_is_loading(page, address):
    page.route("**/frame?*cells*", lambda route: None)  # never answered
    page.goto(f"{address}/?rows=200&method=ola&versus=knora-u")
    settle(page)
    assert page.locator(".tile").count() == 30 and page.locator(".tile canvas").count() == 0
    assert page.evaluate("illegible()") == []


def test_every_page_is_legible_on_a_projector_on_a_phone_and_in_the_dark(page, address):
    faults = {}
    for link in LINKS:
        for width, height, scheme in SCREENS:
            page.set_viewport_size({"width": width, "height": height})
            page.emulate_media(color_scheme=scheme)
            if scheme == "light":
                page.goto(f"{address}/{link}")
            settle(page)
            if found := page.evaluate("illegible()"):
                faults[link, width, scheme] = found
    assert not faults, str(faults)
