"""The app behind a real nginx with TLS, set up as docs/serving.md says."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import dessandbox as ds
from dessandbox.server.cookies import COOKIE
from dessandbox.studies.presets import SHIPPED
from tests.browser.driving import open_page, settle, shared_link, upload
from tests.servers import ROOT, nginx, serve

pytestmark = pytest.mark.skipif(not (shutil.which("nginx") or os.environ.get("CI")), reason="needs nginx on PATH")

MANUAL = (ROOT / "docs" / "serving.md").read_text("utf-8").replace("des.example.edu", "des.test")
IRIS = ds.load_dataset("iris")
FILE = IRIS.X.assign(**{"class": IRIS.y}).to_csv(index=False).encode()
COURSE = """location = /course {
    default_type text/html;
    return 200 '<iframe src="https://des.test:$server_port/des/data?size=5" width=1400 height=800></iframe>';
}"""
REWRITING = """location / {
    proxy_pass %s;
    proxy_http_version 1.1;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection "upgrade";
    proxy_set_header Origin http://$proxy_host;
}"""


@contextmanager
def as_documented(folder, **more):
    """Yields the proxy's port."""
    env = os.environ | dict(re.findall(r"(STREAMLIT_\w+)=(\S+) ", MANUAL)) | more
    [block] = re.findall(r"```nginx\n(.*?)```", MANUAL, re.S)
    with (
        serve(env=env, path="/des") as (address, _),
        nginx(folder, block.replace("http://127.0.0.1:8501", address.removesuffix("/des")) + COURSE) as port,
    ):
        yield port


def cookie_of(page):
    [cookie] = [cookie for cookie in page.context.cookies() if cookie["name"] == COOKIE]
    return cookie


def test_links_frames_and_uploads_work_under_a_path(visit, tmp_path):
    with as_documented(tmp_path) as port:
        page = visit(f"https://des.test:{port}/des/?size=5&rows=100", ignore_https_errors=True)
        link = shared_link(page)
        with page.expect_response(re.compile("frame=info")) as public:
            page.goto(link)
        settle(page)
        assert page.url.startswith(f"https://des.test:{port}/des")
        assert "public" in public.value.headers["cache-control"]
        wanted = {"path": "/des", "secure": True, "httpOnly": True, "sameSite": "Lax"}
        assert wanted.items() <= cookie_of(page).items()

        open_page(page, "Data")
        upload(page, "mine.csv", FILE)
        expect(page.locator(".heading h1")).to_have_text("mine.csv")
        with page.expect_response(re.compile("frame=info")) as private:
            open_page(page, "Explore")
        expect(page.locator(".legend")).to_contain_text(IRIS.y.iloc[0])
        assert private.value.headers["cache-control"] == "private, no-store"
        assert visit(ignore_https_errors=True).goto(private.value.url).status == 400


def test_one_setting_makes_uploads_work_in_another_sites_frame(visit, tmp_path):
    with as_documented(tmp_path, DESSANDBOX_EMBEDDED="1") as port:
        page = visit(ignore_https_errors=True)
        page.goto(f"https://course.test:{port}/course")
        app = page.frame_locator("iframe")
        upload(app, "mine.csv", FILE)
        expect(app.locator(".heading h1")).to_have_text("mine.csv")
        assert cookie_of(page)["partitionKey"] == "https://course.test"
        page.reload()
        expect(app.get_by_text("mine.csv: kept")).to_be_visible()
        app.get_by_role("button", name="Use", exact=True).click()
        expect(app.locator(".heading h1")).to_have_text("mine.csv")
        with page.expect_request(re.compile("frame=info")) as private:
            app.get_by_test_id("stTopNavLink").filter(has_text="Explore").last.click()
        expect(app.locator(".legend")).to_contain_text(IRIS.y.iloc[0])
        assert "x-visitor" not in private.value.headers


def test_the_starting_folder_is_listed_for_the_host_but_not_through_a_proxy_that_hides_itself(visit, tmp_path):
    shutil.copytree(SHIPPED / "distant-diversity", tmp_path / "mine")
    env = {name: value for name, value in os.environ.items() if name != "DESSANDBOX_RESULTS"}
    env |= {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    with serve(env=env, cwd=tmp_path) as (address, _), nginx(tmp_path, REWRITING % address) as port:
        for base, is_host in [(address, True), (f"https://des.test:{port}", False)]:
            page = visit(f"{base}/benchmark?result=folder:mine", ignore_https_errors=True)
            expect(page.get_by_test_id("stPlotlyChart")).to_be_visible()
            assert (page.locator(".st-key-set-result input").input_value() == "Folder mine") == is_host
