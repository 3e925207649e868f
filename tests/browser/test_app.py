"""The real app in Chromium. Numbers on screen are checked against the library."""

import os
import re
import subprocess
import sys

import pandas as pd
import psutil
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.experiment.plane import Plane
from dessandbox.experiment.spec import Spec
from dessandbox.screens.pages import PAGES
from tests.browser.driving import choose, open_page, place_on, settle, shared_link, slider, upload
from tests.servers import ROOT, serve


def test_a_newcomer_runs_pcc_des_on_sonar_and_clicks_an_instance(visit, address):
    page = visit(address)
    choose(page, "set-data", "Sonar")
    choose(page, "set-pool", "first generation")
    choose(page, "set-method", "PCC-DES")
    trial = ds.Trial.build(ds.split(ds.load_dataset("sonar")), Spec("first-generation"))
    expect(page.locator(".verdict")).to_contain_text("PCC-DES keeps")
    settle(page)
    plane = Plane(trial.parts)
    page.mouse.click(*place_on(page, *plane.share(plane.project(trial.parts.raw_test)[7])))

    explained = trial.run("pcc-des").method.explain(trial.test, 7)
    expect(page.locator(".verdict")).to_contain_text(f"Test row 7 is {trial.y_test[7]}")
    expect(page.locator(".verdict")).to_contain_text(
        f"keeps {explained.selected.sum()} members, and they say {explained.label}"
    )
    expect(page.locator(".members")).to_contain_text(f"{explained.selected.sum()} of 200 selected")


def test_settings_survive_page_switches_and_a_link_restores_them_on_a_fresh_server(visit, address):
    page = visit(f"{address}/?data=xor&noise=1&row=4")
    slider(page, "k").press("ArrowRight")
    expect(page).to_have_url(re.compile("k=8"))
    open_page(page, "Pool")
    open_page(page, "Agree near, differ far")
    expect(slider(page, "k")).to_have_attribute("aria-valuetext", "8")
    expect(page.get_by_role("spinbutton", name="Test row")).to_have_value("4")
    link = shared_link(page)
    with serve() as (fresh, process):
        listening = {c.laddr.ip for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"}
        other = visit(link.replace(address, fresh))
        assert listening == {"127.0.0.1"}
        expect(other.locator(".equation")).to_have_text(page.locator(".equation").text_content())
        expect(other.locator(".st-key-set-data input")).to_have_value("XOR (2-D)")


def test_the_matrix_opens_an_instance_in_explore(visit, address):
    page = visit(f"{address}/compare?compare_view=matrix&method=ola")
    page.mouse.click(*place_on(page, 0.5, 0.5, "Who is selected"))
    expect(page.locator(".verdict")).to_contain_text("OLA keeps")
    expect(page).to_have_url(re.compile(r"row=\d+"))


def test_the_verdict_comes_after_the_chart(visit, address):
    page, sent = visit(), []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda message: sent.append(message)))
    page.goto(f"{address}/compare?methods=ola&rows=200&seed=19")
    verdict = ds.explore("p2:rows=200", pool="local-linear", seed=19).verdict(["ola"])
    settle(page)
    words = ("Working out whether", "accuracy with its interval", verdict._repr_html_())
    waiting, chart, judged = (next(at for at, one in enumerate(sent) if text.encode() in one) for text in words)
    assert waiting < chart < judged
    expect(page.locator(".verdict")).not_to_contain_text("Working out")


def test_copy_works_by_keyboard_on_plain_http(visit, address):
    page = visit(f"{address.replace('127.0.0.1', 'des.test')}/data", 1280, 720)
    assert page.evaluate("navigator.clipboard") is None
    page.evaluate("document.body.append(Object.assign(document.createElement('textarea'), { id: 'pasted' }))")
    for name in ("Share", "Get the code"):
        page.get_by_role("button", name=name, exact=True).press("Enter")
        settle(page)
        popover, copy = page.get_by_test_id("stPopoverBody"), page.locator(".copy button").first
        for _ in range(5):
            if not page.locator(".copy :focus").count():
                page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(copy).to_have_text("Copied")
        expect(copy).to_be_focused()
        expect(copy).to_be_in_viewport(ratio=1)
        assert popover.bounding_box()["height"] > 200
        code = popover.locator("pre").first
        block, button, text = code.bounding_box(), copy.bounding_box(), code.locator("code").text_content()
        assert 0 < button["y"] - block["y"] < 16
        assert 0 < block["x"] + block["width"] - button["x"] - button["width"] < 16
        page.keyboard.press("Escape")
        settle(page)
        page.locator("#pasted").clear()
        page.locator("#pasted").press("ControlOrMeta+v")
        assert page.locator("#pasted").input_value().strip() == text.strip()


def test_a_lesson_guides_the_live_page(visit, address):
    page = visit(f"{address}/lessons")
    page.locator(".st-key-start-local-experts button").click()
    guide = page.locator(".st-key-guide")
    guide.get_by_text("About as bad").click()
    settle(page)
    guide.get_by_role("button", name="Show the answer").click()
    settle(page)
    expect(guide).to_contain_text("The best line gets")
    expect(page.locator(".verdict")).to_contain_text("Best member keeps")
    expect(guide.get_by_role("button", name="Next")).to_be_in_viewport()


def test_a_benchmark_from_compare_survives_a_reload_and_can_be_cancelled(visit, address):
    page = visit()  # the button is pressed before the verdict has come
    page.goto(f"{address}/compare?methods=ola,pcc-des,ibep-clr&data=sonar&pool=first-generation")
    page.get_by_role("button", name="Repeat over many splits").click()
    expect(page.get_by_text("You can leave this page")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Run it again")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("was stopped before its end")).to_be_visible()
    page.get_by_role("button", name="Resume").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()


def test_a_users_text_stays_text_on_every_page_and_in_downloads(visit, address, tmp_path):
    labels = ["<img src=//a.invalid>", "=1+1", "![](//b.invalid)"]
    data = ds.load_dataset("blobs", rows=90)
    table = data.X.set_axis(["<a href=//c.invalid>x</a>", "**www.d.invalid** :smile:"], axis=1)
    table = table.assign(
        **{"`[e](//e.invalid)` id": "same", "class": data.y.map(dict(zip("ABC", labels, strict=True)))}
    )
    name = "**a** <b> :red[f].csv"
    page = visit(f"{address}/data?size=5")
    upload(page, name, table.to_csv().encode())
    expect(page.locator(".heading h1")).to_have_text(name)
    choose(page, "reading-target", "www.d.invalid")
    alert = page.get_by_test_id("stAlert")
    expect(alert).to_contain_text("is continuous")
    assert "**www.d.invalid** :smile:" in alert.inner_text().replace("\u2060", "")

    for title in ("Data", "Explore", "Pool", "Who is right together", "Agree near, differ far", "Compare"):
        open_page(page, title)
        assert page.locator('a[href*=".invalid"], a[*|href*=".invalid"], img[src*=".invalid"]').count() == 0
        if title in ("Data", "Explore", "Pool", "Agree near, differ far"):
            for label in labels:
                expect(page.locator(".stage .legend")).to_contain_text(label)
    with page.expect_download() as download:
        page.get_by_role("button", name="Predictions as CSV").click()
    assert "'=1+1" in set(pd.read_csv(download.value.path())["true class"])


def test_a_chart_saves_as_svg(visit, address):
    page = visit(f"{address}/benchmark")
    page.locator(".st-key-chart-ranks").hover()
    with page.expect_download() as download:
        page.locator(".st-key-chart-ranks .modebar-btn").first.click()
    assert download.value.path().read_text().startswith("<svg")


def test_the_installed_wheel_serves_every_page_from_a_read_only_folder(visit, tmp_path):
    def run(*words):
        subprocess.run([sys.executable, "-m", *words], check=True, capture_output=True, cwd=ROOT)

    run("hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    run("pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    installed = sorted(path for path in (tmp_path / "site").rglob("*"))
    for path in installed:
        path.chmod(path.stat().st_mode & ~0o222)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "STREAMLIT_SERVER_HEADLESS": "true"}
    where = [sys.executable, "-Bc", "from dessandbox.server.launcher import app_path; print(app_path())"]
    assert subprocess.check_output(where, cwd=tmp_path, env=environment, text=True).startswith(str(tmp_path))
    environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    # Root writes anywhere unless it gives up that right.
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] * (os.name == "posix" and os.geteuid() == 0)
    command = *as_a_user, sys.executable, tmp_path / "site" / "bin" / "dessandbox", "--port"
    try:
        with serve(*command, cwd=tmp_path, env=environment) as (address, _):
            page = visit(f"{address}/diversity")
            for title in (one.title for one in PAGES.values() if one.in_menu):
                open_page(page, title)
                assert page.locator(".js-plotly-plot, .glossary, .stage, .sheet").count() > 0, title
                assert page.get_by_test_id("stAlert").count() == page.get_by_test_id("stException").count() == 0, title
    finally:
        for path in installed:
            path.chmod(path.stat().st_mode | 0o200)
    assert sorted((tmp_path / "site").rglob("*")) == installed
