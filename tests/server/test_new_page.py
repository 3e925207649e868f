"""A page is its `fill` and one entry in the table."""

import pytest

from dessandbox.lessons.check import check_lesson
from dessandbox.params import Param
from dessandbox.publishing import course, site
from dessandbox.publishing.scene_bundles import bundle_of
from dessandbox.screens.blocks import Button, change, lead
from dessandbox.screens.pages import PAGES, Page
from tests.server.apps import complaints, open_app, press, session, words
from tests.tabs import Tab

LESSON = """format = 2
title = "Counting"
about = "A new page."
[[step]]
title = "Twice"
page = "counts"
settings = { rows = 100, size = 3, counts_view = "members", times = 2 }
look = "That makes {count}."
look_claims = ["count == 6"]
show = ["tabs", "times", "finding"]
"""


def fill(screen):
    tab = screen.tabs({"classes": "Classes", "members": "Members"})
    times = screen.control(Param("times", "Times", 1, low=1, high=5))
    scene = screen.scene()
    screen.facts["count"] = times * len(scene.pool if tab == "members" else scene.classes)
    screen.add(lead(f"The count is {screen.facts['count']}."), Button("Go on", change("losses")))


@pytest.fixture(autouse=True)
def new_page(monkeypatch):
    monkeypatch.setitem(PAGES, "counts", Page("All the counts", fill, has_scene=True))


def test_the_app_opens_its_address_with_its_tabs_and_settings():
    app = open_app("counts?rows=100&size=3&counts_view=members&times=4")
    assert "The count is 12." in words(app) and not complaints(app)
    assert "All the counts" in [page["page_name"] for page in app._registered_pages.values()]
    assert session(press(app, "Go on")).page == "losses"


def test_a_lesson_can_use_it(tmp_path, monkeypatch):
    (tmp_path / "counting.toml").write_text(LESSON)
    assert check_lesson(tmp_path / "counting.toml") == []
    monkeypatch.setenv("DESSANDBOX_LESSONS", str(tmp_path))
    tab = Tab("?lesson=counting")
    assert tab.page == "counts" and "That makes 6." in tab.words
    assert not tab.set("counts_view", "classes").texts("info")  # a student may always change the tab


def test_the_site_has_it_in_its_menu(monkeypatch):
    menus = []
    monkeypatch.setattr(site, "start_call", lambda packed, menu, source: menus.append(menu))
    links = [link for link in course.links_of_scene("moons", course.POOLS[0]) if link[0] == "counts"]
    assert "counts/index.html" in site._files(bundle_of(links, {}).packed())
    assert [entry["label"] for entry in menus[0]] == ["All the counts"]
