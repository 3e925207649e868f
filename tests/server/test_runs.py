"""Starting a benchmark, whose it is, and who sees it. The jobs' processes are stand-ins here."""

import shutil
from types import SimpleNamespace

import pytest
import streamlit as st

import dessandbox as ds
from dessandbox.server import job, job_index, visitor
from dessandbox.studies.presets import PRESETS, SHIPPED
from dessandbox.studies.runner import complete
from dessandbox.studies.study import Inputs, Study
from tests.server.apps import checked, complaints, field, go_to, open_app, press, settings, words
from tests.server.test_uploads import FILE, upload
from tests.servers import wait_for
from tests.tabs import Tab


class Process:
    status, pid = None, 0

    def poll(self):
        return self.status

    def kill(self):
        self.status = -9

    wait = poll


@pytest.fixture(autouse=True)
def calls(monkeypatch):
    calls = []
    monkeypatch.setattr(job, "_launched", {})
    monkeypatch.setattr("dessandbox.server.budget.reserve", lambda pid, nbytes: None)
    monkeypatch.setattr("dessandbox.children.pack", lambda function, *args: calls.append(args))
    monkeypatch.setattr("dessandbox.children.start", lambda call, log: Process())
    monkeypatch.setattr(job, "RETRY_SECONDS", 0.01)
    yield calls
    for id in [*job._waiting]:
        job.cancel(id)


def begun(id):
    wait_for(lambda: job.ahead_of(id) is None)
    return id


def start(data="iris", browser=None):
    app = press(open_app("benchmark", browser), "New benchmark")
    press(app.multiselect[0].set_value([data]).run(), "Start")
    return app, begun(settings(app)["result"])


def buttons(app):
    return {button.label for button in app.button}


def listed(app):
    return " ".join(app.selectbox(key="set-result").options)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_starts_with_the_data_that_is_here(preset):
    app = press(open_app("benchmark"), "New benchmark")
    next(menu for menu in app.selectbox if menu.label == "Start from").set_value(preset).run()
    assert not complaints(press(app, "Start"))
    assert set(job_index.find(begun(settings(app)["result"])).study.datasets) <= set(PRESETS[preset].datasets)


def test_a_run_is_private_until_shared_and_only_its_owner_controls_it():
    owner, id = start()
    link = f"benchmark?result={id}"
    assert "Your run 1: iris" in listed(open_app("benchmark", owner))
    other = open_app(link)
    assert "no such run" in complaints(other)[0] and "iris" not in listed(other)
    press(owner, "Share this run")
    assert not complaints(other.run()) and "Shared run: iris" in listed(other)
    assert not buttons(other) & {"Cancel", "Stop sharing", "Delete this run"}
    press(owner, "Stop sharing")
    assert "no such run" in complaints(other.run())[0]
    press(press(owner, "Delete this run"), "Keep it")
    assert job_index.folder_of(id).exists() and job.is_running(id)
    press(press(owner, "Delete this run"), "Delete it for good")
    assert not job_index.folder_of(id).exists() and not job.is_running(id) and "Your run" not in listed(owner)


def test_cancel_leaves_another_visitors_run_of_the_same_study():
    (first, mine), (_, hers) = start(), start()
    press(first, "Cancel")
    assert (job.is_running(mine), job.is_running(hers)) == (False, True)


def test_after_a_restart_a_run_resumes_and_asks_only_for_its_file(calls):
    owner = checked(upload(open_app("data")).selectbox(key="reading-target").set_value("kind").run())
    _, id = start("upload", owner)
    assert b"setosa" not in b"".join(path.read_bytes() for path in job_index.folder_of(id).iterdir())
    job._launched.clear()
    press(owner, "Remove")
    app = open_app(f"benchmark?result={id}", owner)
    for content, runs in [(FILE[:-20], False), (FILE, True)]:
        checked(app.file_uploader[-1].set_value(("renamed.csv", content, "text/csv")).run())
        assert job.is_running(begun(id)) == runs
        assert any("does not have the content" in message for message in complaints(app)) != runs
    (study, inputs, *_), (again, inputs_again, *_) = calls
    assert study == again
    assert inputs_again.data["mine.csv"].y.equals(inputs.data["mine.csv"].y)


@pytest.mark.parametrize(("status", "cause"), [(-9, "was killed"), (3, "disk is full"), (1, "log on the server")])
def test_a_stopped_job_gives_one_line_without_a_path(status, cause):
    app, id = start()
    job._launched[id].process.status = status
    [line] = complaints(app.run())
    assert cause in line and "finished runs are kept" in line and "/" not in line
    press(app, "Resume")
    assert job.is_running(id)


def test_the_starting_folder_and_ownerless_runs_are_for_the_host_alone(tmp_path, monkeypatch):
    monkeypatch.delenv("DESSANDBOX_RESULTS")
    monkeypatch.setattr(job_index, "user_data_path", lambda name: tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    for folder in (tmp_path / "secret", job_index.folder_of("a" * 24)):
        shutil.copytree(SHIPPED / "distant-diversity", folder)
    app = open_app(f"benchmark?result={'a' * 24}")
    assert "secret" not in listed(app) and "no such run" in complaints(app)[0]
    app = open_app(f"benchmark?result={'a' * 24}", is_host=True)
    assert "Folder secret" in listed(app) and not complaints(app)


@pytest.mark.parametrize(
    ("change", "is_host"),
    [
        ({}, True),
        ({"server.address": "0.0.0.0"}, False),
        ({"server.allowedHosts": ["des.example.edu"]}, False),
        ({"server.allowedHosts": []}, False),
        ({"server.enableCORS": False}, False),
        ({"Host": "des.streamlit.app"}, False),
        ({"Origin": "https://des.example.edu"}, False),
        ({"url": "https://des.example.edu/"}, False),
        ({"url": "http://localhost:8080/"}, False),
        ({"server.baseUrlPath": "des"}, False),
        ({"X-Forwarded-For": "192.0.2.1"}, False),
    ],
)
def test_the_host_is_told_by_the_servers_settings_and_a_direct_connection(monkeypatch, change, is_host):
    options = {
        "server.address": "127.0.0.1",
        "server.allowedHosts": ["localhost", "*.streamlit.app"],
        "server.enableCORS": True,
        "browser.serverAddress": "localhost",
    }
    headers = {"Host": "localhost:8501", "Origin": "http://localhost:8501"}
    monkeypatch.setattr(st, "get_option", (options | change).get)
    monkeypatch.setattr(visitor, "_serves_others", False)
    url = change.get("url", "http://localhost:8501/")
    monkeypatch.setattr(st, "context", SimpleNamespace(headers=headers | change, url=url))
    assert visitor.is_host() == is_host


def test_saved_results_of_two_studies_are_refused_and_those_of_one_open():
    def give(app, runs_of):
        files = [(path.name, path.read_bytes(), "text/plain") for path in (SHIPPED / "pcc-des/study.json", runs_of)]
        return checked(app.file_uploader[0].set_value(files).run())

    app = give(open_app("benchmark"), SHIPPED / "distant-diversity/runs.jsonl")
    assert "two different studies" in complaints(app)[0] and "uploaded" not in listed(app)
    assert not complaints(give(app, SHIPPED / "pcc-des/runs.jsonl"))
    assert settings(app)["result"] == "uploaded"


def test_six_visitors_who_press_repeat_all_get_their_turn_in_order():
    apps = [press(open_app("compare?rows=100&size=3&methods=ola"), "Repeat over many splits") for _ in range(6)]
    ids = [settings(app)["result"] for app in apps]
    assert len(set(ids)) == 6 and not any(map(complaints, apps))
    assert "place 4 in the queue" in apps[5].get("progress")[0].proto.text
    for done, id in enumerate(ids):
        wait_for(lambda done=done: list(job._launched) == ids[: done + job.MAX_RUNNING])
        assert [job.is_running(one) for one in ids] == [place >= done for place in range(6)]
        job._launched[id].process.status = 0
    assert not any(map(job.problem, ids))


def test_a_job_that_is_cancelled_or_cannot_start_does_not_hold_up_the_queue(monkeypatch, calls):
    def pack(function, study, *rest):
        if study.seed == 3:
            raise RuntimeError("no")
        calls.append(study.seed)

    monkeypatch.setattr("dessandbox.children.pack", pack)
    inputs = Inputs({"iris": ds.load_dataset("iris")})
    studies = (Study(("iris",), ("ola",), ("bagged-stumps",), seed=seed).checked() for seed in range(5))
    ids = [job.start(study, inputs, "Ann") for study in studies]
    begun(ids[1])
    job.cancel(ids[2])
    job.cancel(ids[0])
    begun(ids[4])
    assert calls == [0, 1, 4] and not job.is_running(ids[3]) and "failed" in job.problem(ids[3])


def new_benchmark(query, **typed):
    app = press(open_app(f"benchmark?{query}"), "New benchmark")
    for label, value in typed.items():
        checked(field(app, label).set_value(value).run())
    return app


def started(app, calls):
    assert not complaints(press(app, "Start"))
    begun(settings(app)["result"])
    return calls[-1][:2]


def test_a_new_benchmark_has_the_settings_of_the_data_page(calls):
    study, inputs = started(new_benchmark("data=moons&rows=200&noise=1&imbalance=3&val_share=0.3&seed=5"), calls)
    assert (study.datasets, study.val_share, study.seed) == (("moons:imbalance=3:noise=1:rows=200",), 0.3, 5)
    assert inputs.data[study.datasets[0]].class_counts == {"A": 150, "B": 50}
    assert started(new_benchmark("val_share=0.3"), calls)[0].val_share == 0.3


@pytest.mark.parametrize(
    "pool", ["size=6&off=0-3", "pool=bagged-stumps&size=4&cross_fit=true", "pool=custom&members=3stump-bag_knn&off=3"]
)
def test_a_new_benchmark_begins_with_what_the_pool_page_shows(calls, tmp_path, pool):
    query = f"rows=200&{pool}"
    app = new_benchmark(query, Methods=["knora-e"], Repeats=1)
    assert "As set on the Pool page" in words(app)
    [run] = complete(*started(app, calls), tmp_path / "out", jobs=1).table().itertuples()
    shown = Tab(f"pool?{query}").facts
    assert (run.accuracy, run.members) == (shown["accuracy"], shown["members"])


def test_members_that_are_off_do_not_carry_over_to_another_pool(calls):
    assert started(new_benchmark("size=6&off=0-3", Pools=["mixed"]), calls)[0].off == ()


def test_a_new_benchmark_has_the_repeats_that_were_typed_or_says_why_not(calls):
    assert started(new_benchmark("data=iris", Repeats=40), calls)[0].repeats == 40
    assert "repeats must be" in complaints(press(new_benchmark("data=iris", Repeats=0), "Start"))[0]
    assert len(calls) == 1


def test_a_new_benchmark_takes_the_pool_of_a_files_saved_predictions(calls, tmp_path):
    iris = ds.load_dataset("iris")
    content = iris.X.assign(label=iris.y, llm=iris.y.shift(5).bfill(), net=iris.y.shift(9).bfill()).to_csv(index=False)
    app = upload(open_app("data"), content.encode())
    checked(app.multiselect(key="reading-predictions").set_value(["llm", "net"]).run())
    app = press(go_to(app, "benchmark"), "New benchmark")
    assert field(app, "Pools").value == ["from-file"] and "Saved predictions" in field(app, "Pools").options
    begun(settings(press(field(app, "Repeats").set_value(1).run(), "Start"))["result"])
    study, inputs, *_ = calls[-1]
    table = complete(study, inputs, tmp_path / "out", 1).table()
    assert set(table.status) == {"ok"} and set(table.members) == set(table["size"]) == {2}
    assert sum(map(sum, table.confusion[0])) == 75
