"""A published site, under a path and a strict policy."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import ExitStack, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.experiment.spec import Spec
from dessandbox.publishing import course, site
from tests.browser.driving import expect_selection, place_on, slider
from tests.own_lesson import write_lesson
from tests.servers import free_port, wait_for


class Host(SimpleHTTPRequestHandler):
    def end_headers(self):
        if not self.path.endswith("course.html"):
            self.send_header("Content-Security-Policy", "default-src 'self'; style-src 'self' 'unsafe-inline'")
        super().end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("host")


@pytest.fixture(scope="module")
def published(folder):
    """Two small scenes, the toy example and one lesson."""
    scenes = [{"data": data, "size": "6", "method": id} for data in ("p2", "moons") for id in ("knora-e", "ola")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "DATA", ("p2",))
        patch.setattr(course, "POOLS", ("local-linear",))
        patch.setattr(
            course, "links_of_scene", lambda *_: [("explore", one | {"pool": "local-linear"}) for one in scenes]
        )
        patch.setattr(course, "links_without_scene", lambda: [("losses", {})])
        patch.setattr(site, "load_lessons", lambda: site.Library(dict([site.find_lesson(str(write_lesson(folder)))])))
        site.publish(folder / "any" / "path", n_jobs=1)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/any/path/"
        server.shutdown()


@pytest.fixture
def page(visit):
    page, errors = visit(width=1280, height=720), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    # The host refuses Plotly's own image of a heat map, which a canvas replaces.
    assert [error for error in errors if "data:image/png" not in error] == []


def test_the_stage_links_back_and_the_toy_example(page, published):
    scene = ds.explore("moons", pool="local-linear", size=6).cached
    page.goto(published)
    page.get_by_label("Data set").select_option("moons")
    page.get_by_label("Method").select_option("ola")
    expect(page.locator(".figure span").first).to_have_text("OLA")
    slider(page, "k").press("End")
    page.wait_for_url("**k=100**")
    page.reload()
    expect(page.locator(".figure b").first).to_have_text(f"{scene.outcome(Spec.of('ola', k=100)).accuracy:.1%}")
    page.mouse.move(*place_on(page, *scene.plane.share(scene.trial.test.X[50])))
    expect_selection(page, scene.pool, scene.selection(Spec.of("ola", k=100)), 50)
    page.go_back()
    expect(slider(page, "k")).to_have_attribute("aria-valuetext", "7")

    page.goto(f"{published}?data=moons&size=6&k=4")
    expect(page.locator(".message")).to_have_text("This page lacks your choice for “Neighbours (k)”, so it shows “3”.")
    page.goto(f"{published}losses?table=1000:1,1100:1")
    expect(page.get_by_role("slider", name="Weight of row")).to_have_count(2)


def test_a_lesson_is_done_handed_in_and_marked(page, published, folder):
    page.goto(f"{published}?lesson=lines")
    page.get_by_label("=More").check()
    page.reload()
    page.get_by_role("button", name="Show the answer").click()
    expect(page.locator(".st-key-guide")).to_contain_text("✓ You said: =More")
    page.get_by_role("button", name="Next", exact=True).click()
    slider(page, "k").press("End")
    expect(page.locator(".step-live")).to_contain_text("✓ Done.")
    for label in ("Next", "Back"):
        page.get_by_role("button", name=label, exact=True).click()
        expect(page.locator(".step-number")).to_have_text(f"step {3 if label == 'Next' else 2} of 3")
    expect(page.locator(".st-key-guide")).to_contain_text("You met this goal earlier.")
    page.get_by_role("button", name="Next", exact=True).click()
    expect(page.locator(".chart foreignObject canvas")).to_have_count(2)
    page.get_by_label("Why?").fill("<b>They take turns.")
    page.get_by_text("Your answers").click()
    page.get_by_label("Your name").fill("Zoë O'Hara")
    with page.expect_download() as download:
        page.get_by_role("button", name="Hand in").click()
    assert download.value.suggested_filename == "lines-Zoë-O-Hara-hand-in.json"
    download.value.save_as(folder / "zoe.json")
    assert (
        main(["grade", str(folder / "lines.toml"), str(folder / "zoe.json"), "--out", str(folder / "marks.csv")]) == 0
    )
    [marks] = pd.read_csv(folder / "marks.csv").to_dict("records")
    assert (marks["name"], marks["score"], marks["step 3 answer"]) == ("Zoë O'Hara", 2, "<b>They take turns.")


def test_it_works_on_a_phone_in_another_sites_frame(visit, published, folder):
    frame = f'<iframe src="{published}?lesson=lines&step=2" style="width:380px;height:800px"></iframe>'
    (folder / "course.html").write_text(frame)
    page = visit(width=400, height=840, has_touch=True)
    page.goto(published.replace("127.0.0.1", "course.test").replace("any/path/", "course.html"))
    inner = page.frame_locator("iframe")
    inner.get_by_role("button", name="Show me a way").tap()
    expect(inner.locator(".step-live")).to_contain_text("Shown.")
    expect(inner.get_by_role("application", name="Map")).to_be_in_viewport()


def test_it_works_in_firefox(published, tmp_path):
    """Playwright cannot drive a stock Firefox, so this speaks WebDriver BiDi."""
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This test needs Firefox on PATH.")
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);')
    port, sockets = free_port(), []
    command = [firefox, "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port", str(port)]

    def connected():
        with suppress(OSError):
            sockets.append(stack.enter_context(connect(f"ws://127.0.0.1:{port}/session", proxy=None)))
        return sockets

    def ask(method, **params):
        sockets[0].send(json.dumps({"id": 1, "method": method, "params": params}))
        return json.loads(sockets[0].recv(60))["result"]

    def run(script):
        found = ask("script.evaluate", expression=script, target={"context": window}, awaitPromise=False)
        return found.get("result", {}).get("value")

    with ExitStack() as stack:
        quiet = {
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
            "env": os.environ | {"HOME": str(tmp_path)},
        }
        stack.callback(stack.enter_context(subprocess.Popen(command, **quiet)).kill)
        wait_for(connected)
        ask("session.new", capabilities={})
        window = ask("browsingContext.getTree")["contexts"][0]["context"]
        ask("browsingContext.navigate", context=window, url=f"{published}?lesson=lines&step=2", wait="complete")
        stage = 'document.querySelector(".picture").shadowRoot.querySelector'
        scene = ds.explore("circles:rows=200", pool="local-linear", size=8).cached
        wait_for(
            lambda: run(f'{stage}(".figure b").textContent') == f"{scene.outcome(Spec.of('ola', k=3)).accuracy:.1%}"
        )
        moving = 'for (const type of ["input", "change"]) k.dispatchEvent(new Event(type))'
        run(f'var k = {stage}(".slider input"); k.value = k.max; {moving}')  # at once, or a redraw would undo it
        wait_for(lambda: "✓ Done." in run("document.body.innerText"))
