"""The routes, on real servers on loopback."""

import http.client
import json
import os
import re
import socket
import threading
import time
from dataclasses import dataclass
from email.message import Message
from urllib.parse import urlencode, urlsplit

import pytest
import uvicorn
from sklearn.naive_bayes import GaussianNB
from starlette.applications import Starlette
from starlette.middleware import Middleware
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

import dessandbox as ds
from dessandbox import work
from dessandbox.experiment.inputs import DataFile
from dessandbox.screens import scenes
from dessandbox.screens.pages import FAULT
from dessandbox.screens.setups import hosted_settings, upload_settings
from dessandbox.server import application, budget, cookies, launcher, routes, scheduler
from dessandbox.server.job_index import JobEntry
from dessandbox.server.upload_store import STORE
from dessandbox.studies.study import Study
from tests.screens.test_frames import BAD_KEYS
from tests.screens.test_own_models import SCENES
from tests.server.test_uploads import FILE
from tests.servers import ROOT, STREAMLIT, serve, wait_for
from tests.stages import unpack

BASE = "/course/des"
SCENE = {"data": "blobs", "rows": 200, "noise": 1, "pool": "mixed", "size": 10}
ANN, BO = "a" * 64, "b" * 64
PAGE = {"Accept": "text/html", "Sec-Fetch-Site": "none"}


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def error(self):
        assert "no-store" in self.headers["Cache-Control"]
        return json.loads(self.body)["error"]


def ask(address, path, headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=90)
    connection.request("GET", urlsplit(address).path + path, headers=headers)
    return connection


def get(address, path, headers=None):
    connection = ask(address, path, headers or {})
    response = connection.getresponse()
    answer = Answer(response.status, response.headers, response.read())
    connection.close()
    return answer


def frame_path(key, scene=SCENE, folder=None):
    return f"/{folder or routes.folder()}/frame?{urlencode(scene | {'frame': key})}"


def cookie(secret):
    return {"Cookie": f"{cookies.COOKIE}={secret}"}


@pytest.fixture(scope="module")
def here():
    """The routes in this process, so that a test can set what they serve."""
    app = Starlette(routes=routes.routes(BASE), middleware=[Middleware(cookies.VisitorCookie, BASE, False)])
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        (thread := threading.Thread(target=server.run, args=[[listening]], daemon=True)).start()
        yield f"http://127.0.0.1:{listening.getsockname()[1]}{BASE}"
        server.should_exit = True
        thread.join()


@pytest.mark.parametrize("method", ["knora-e:k=3", "uwddiv:w=0.5", "pcc-des"])
def test_a_frame_holds_the_librarys_own_numbers(here, blobs, method):
    outcome = blobs.run(method)
    score, rows = (
        unpack(get(here, frame_path(key)).body) for key in (f"score|accuracy|{method}", f"answers|{method}|rows-0")
    )
    assert score["value"] == outcome.accuracy and (score["wrong"] == ~outcome.right).all()
    assert (rows["selected"] == (outcome.selection.weights > 0).ravel()).all()


@pytest.mark.parametrize("headers", [{}, PAGE, PAGE | cookie(ANN), {"Sec-Fetch-Site": "same-origin"}])
def test_a_public_frame_and_the_script_may_be_kept_and_never_set_a_cookie(here, headers):
    for path in (frame_path("info"), f"/{routes.folder()}/app.js"):
        answer = get(here, path, headers)
        assert (answer.status, answer.headers["Set-Cookie"]) == (200, None)
        assert {"public", "immutable"} <= set(answer.headers["Cache-Control"].split(", "))


def test_the_frames_address_changes_with_the_shipped_data_and_not_with_compiled_code(tmp_path):
    versions = []
    for name in ("scene.py", "data/bundled/iris.csv.gz", "data/catalog.toml", "__pycache__/kernel.nbi"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        for content in ("old", "new"):
            (tmp_path / name).write_text(content)
            versions.append(routes.version_of(tmp_path))
    assert len(set(versions[:6])) == 6 and len(set(versions[5:])) == 1


def is_private(answer):
    return answer.status == 200 and answer.headers["Cache-Control"].endswith("no-store")


def test_an_uploads_frames_are_for_its_owner_and_for_no_cache(here):
    file, owner = DataFile.of("mine.csv", FILE).but(target="kind"), cookies.visitor_id(ANN)
    STORE.put(owner, file.short_digest, file)
    path = frame_path("info", upload_settings(file) | {"size": 3})
    for headers in (cookie(ANN), {"X-Visitor": ANN}):
        assert is_private(answer := get(here, path, headers))
        assert unpack(answer.body)["classes"][0]["name"] == "setosa"
    for headers in ({}, cookie(BO), cookie(owner), {"X-Visitor": "nonsense"}):
        assert "does not carry the file" in get(here, path, headers).error
    STORE.remove(owner, file.short_digest)
    assert "does not carry the file" in get(here, path, cookie(ANN)).error


@pytest.mark.parametrize("kind", [*SCENES, "models on a public data set"])
def test_the_hosts_own_frames_are_for_the_apps_pages_and_for_no_cache(here, monkeypatch, kind):
    models = [GaussianNB(), GaussianNB(var_smoothing=1)]
    scene = (SCENES[kind]() if kind in SCENES else ds.explore("iris", pool=models)).cached
    path = frame_path("info", hosted_settings(scene))
    assert get(here, path).status == 400
    monkeypatch.setattr(launcher, "hosted", scene)
    answer = get(here, path, {"Sec-Fetch-Site": "same-origin"})
    assert is_private(answer) and unpack(answer.body)["members"] == scene.pool.names
    for site in ("cross-site", "same-site"):
        assert "own pages" in get(here, path, {"Sec-Fetch-Site": site}).error


@pytest.mark.parametrize(
    ("name", "value"),
    [("size", 100_000), ("rows", 10**9), ("data", "nope"), ("families", "nope"), ("off", 10), ("off", "0-9")],
)
def test_a_scene_beyond_the_limits_of_links_is_refused_and_not_replaced_by_a_default(here, name, value):
    for _ in range(2):
        answer = get(here, frame_path("info", SCENE | {name: value}))
        assert answer.status == 400 and answer.error


def test_a_bad_key_is_refused(here):
    keys = [*BAD_KEYS, "votes|at-0@" + "0:0.5," * 2500]
    assert [key for key in keys if get(here, frame_path(key)).status != 400] == []


def test_a_frame_keeps_to_the_memory_budget_and_gives_its_claim_back(here, monkeypatch):
    monkeypatch.setattr(budget, "MOST_AT_ONCE", 50 * budget.MB)
    monkeypatch.setattr(budget, "SMALL", 0)
    monkeypatch.setattr("dessandbox.experiment.memory.SURELY_SMALL", 0)
    budget.start(scenes.forget_all)
    for key, pool, size, what in [
        ("info", "subspace-svms", 999, "This pool"),
        ("answers|meta-des|rows-0", "bagged-stumps", 100, "META-DES"),
    ]:
        assert f"{what} could take" in get(here, frame_path(key, {"data": "segment", "pool": pool, "size": size})).error
    assert get(here, frame_path("score|accuracy|ola:k=11")).status == 200 and not work.supervisor.current.claims


def test_a_fault_is_logged_and_not_sent(here, monkeypatch, caplog):
    monkeypatch.setattr(routes, "frame", lambda scene, key: 1 / 0)
    answer = get(here, frame_path("fails"))
    assert (answer.status, answer.error) == (500, FAULT) and "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("headers", [{}, {"X-Prefetch": "1"}])
def test_work_ends_when_the_browser_hangs_up_and_passes_to_another_who_waits(here, monkeypatch, headers):
    begun, path = threading.Event(), frame_path(f"endless-{len(headers)}")

    def endless_at_first(scene, key):
        first = not begun.is_set()
        begun.set()
        while first and not over.is_set():
            work.report("Working", 0, 1)
            time.sleep(0.01)
        return b"first" if first else b"second"

    over = threading.Event()
    monkeypatch.setattr(routes, "frame", endless_at_first)
    try:
        leaving = ask(here, path, headers)
        assert begun.wait(90)
        staying = ask(here, path, {})
        wait_for(lambda: len(scheduler._tasks) == 2)
        leaving.close()
        assert staying.getresponse().read() == b"second"
        wait_for(lambda: not scheduler._tasks)
    finally:
        over.set()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return tmp_path_factory.mktemp("results")


@pytest.fixture(scope="module")
def app(results):
    """The whole app, under a base path."""
    command = *STREAMLIT, ROOT / "app.py", "--server.headless=true", f"--server.baseUrlPath={BASE}", "--server.port"
    with serve(*command, path=BASE, env=os.environ | {"DESSANDBOX_RESULTS": str(results)}) as (address, _):
        yield address


def page_of(app, name, headers=None):
    """All that the server sends for one run of a page."""
    request, sent = BackMsg(), b""
    request.rerun_script.page_name = name
    with connect(f"{app.replace('http', 'ws')}/_stcore/stream", additional_headers=headers, max_size=None) as stream:
        stream.send(request.SerializeToString())
        while not ForwardMsg.FromString(message := stream.recv(90)).HasField("script_finished"):
            sent += message
    return sent


@pytest.fixture(scope="module")
def folder(app):
    return re.search(rb"des/[0-9a-f]{16}", page_of(app, "losses"))[0].decode()


def test_the_routes_lie_below_the_base_path_and_check_the_host_name_and_the_version(app, folder):
    for path in (frame_path("info", folder=folder), f"/{folder}/app.js"):
        assert get(app, path).status == get(app, path, {"Host": "localhost:1"}).status == 200
        assert get(app.removesuffix(BASE), path).status == 404
        assert "host name" in get(app, path, {"Host": "rebound.invalid"}).error
        assert "Reload" in get(app, path.replace(folder, "des/0123")).error


def test_a_page_sets_a_cookie_that_scripts_cannot_read_and_caches_do_not_keep(app):
    answers = [get(app, path, PAGE) for path in ("/", "/compare")]
    given = [answer.headers["Set-Cookie"].split("; ") for answer in answers]
    assert all({"HttpOnly", "SameSite=Lax", f"Path={BASE}"} <= set(parts) for parts in given)
    assert given[0][0] != given[1][0] and all(answer.headers["Cache-Control"] == "no-store" for answer in answers)
    assert get(app, "/", PAGE | {"Sec-Fetch-Site": "cross-site"}).headers["Set-Cookie"] is None


def test_a_cookie_from_0_2_keeps_its_secret_and_its_stored_runs(app, results, monkeypatch):
    monkeypatch.setenv("DESSANDBOX_RESULTS", str(results))
    old = {"Cookie": f"dessandbox-visitor={ANN}"}
    owner = "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"  # as 0.2.0 filed that secret
    JobEntry("c" * 24, owner, Study(("iris",), ("ola",), ("mixed",)).checked(), 0).save()
    renewed = get(app, "/", PAGE | old).headers["Set-Cookie"]
    assert renewed.startswith(f"{old['Cookie']};") and "HttpOnly" in renewed
    assert b"Your run 1: iris" in page_of(app, "benchmark", old)
    assert b"Your run" not in page_of(app, "benchmark", cookie(BO))


@pytest.mark.skipif(os.name == "nt", reason="Windows does not give a socket's descriptor")
def test_a_response_is_not_held_back_by_nagles_algorithm():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        application.send_without_delay()
        with socket.create_connection(listener.getsockname()), listener.accept()[0] as connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
