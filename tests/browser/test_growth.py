"""Watching a pool being built, in the app and on a site."""

import threading
from functools import partial
from http.server import ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.experiment.growth import growth
from dessandbox.publishing import course, site
from tests.browser.driving import setting
from tests.browser.test_site import Host

SETTINGS = {"data": "moons", "pool": "boosted-stumps", "size": "4", "pool_view": "building"}
QUERY = "&".join(f"{name}={value}" for name, value in SETTINGS.items())


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "DATA", ("moons",))
        patch.setattr(course, "POOLS", ("boosted-stumps",))
        patch.setattr(course, "links_of_scene", lambda *_: [("pool", SETTINGS)])
        patch.setattr(course, "links_without_scene", lambda: [("losses", {})])
        patch.setattr(site, "load_lessons", lambda: site.Library({}))
        site.publish(folder, n_jobs=1)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("host", ["address", "published"])
def test_the_slider_and_play_add_members(visit, request, host):
    votes = growth(ds.explore("moons", pool="boosted-stumps", size=4).cached).vote
    page = visit(width=1280, height=720)
    page.goto(f"{request.getfixturevalue(host)}/pool?{QUERY}&built=2")
    slider, vote = page.get_by_role("slider", name="Members so far"), page.locator(".growth [role=status]")
    expect(vote).to_have_text(f"Weighted vote of 2: {votes[1]:.1%}")
    curve = page.locator(".curve").bounding_box()
    assert curve["y"] + curve["height"] <= 720

    track = slider.bounding_box()
    page.mouse.move(track["x"] + track["width"] / 3, track["y"] + track["height"] / 2)
    page.mouse.down()
    page.mouse.move(track["x"] + 2, track["y"] + track["height"] / 2)
    expect(page.locator(".growth .sentence")).to_contain_text("Stump 1 learned from all 600 training rows, with equal")
    assert setting(page, "built") == "2"  # the picture follows the hand, and the link waits for it to let go
    page.mouse.up()

    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.get_by_role("button", name="Replay")).to_be_visible()
    expect(vote).to_have_text(f"Weighted vote of 4: {votes[3]:.1%}")
    page.wait_for_url("**built=4**")
    page.go_back()
    expect(slider).to_have_attribute("aria-valuetext", "1 of 4 members")
