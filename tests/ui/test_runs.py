"""Whose a benchmark is, and who sees it. The jobs' processes are stand-ins here."""

import shutil
from types import SimpleNamespace

import pytest
import streamlit as st

from dessandbox.studies import job, job_index
from dessandbox.studies.presets import SHIPPED
from dessandbox.ui.session import visitor
from tests.ui.apps import checked, complaints, open_app, press
from tests.ui.test_uploads import FILE, upload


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
    monkeypatch.setattr("dessandbox.budget.reserve", lambda pid, nbytes: None)
    monkeypatch.setattr("dessandbox.children.pack", lambda function, *args: calls.append(args))
    monkeypatch.setattr("dessandbox.children.start", lambda call, log: Process())
    return calls


def start(data="iris", browser=None):
    app = press(open_app("benchmark", browser), "New benchmark")
    press(app.multiselect[0].set_value([data]).run(), "Start")
    return app, app.session_state["settings"]["result"]


def buttons(app):
    return {button.label for button in app.button}


def listed(app):
    return " ".join(app.selectbox(key="set-result").options)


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
        assert job.is_running(id) == runs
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
    monkeypatch.setattr(visitor, "is_host", lambda: True)
    assert "Folder secret" in listed(app.run()) and not complaints(app)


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
    monkeypatch.setattr(st, "context", SimpleNamespace(headers=headers | change))
    assert visitor.is_host() == is_host


def test_saved_results_of_two_studies_are_refused_and_those_of_one_open():
    def give(app, runs_of):
        files = [(path.name, path.read_bytes(), "text/plain") for path in (SHIPPED / "pcc-des/study.json", runs_of)]
        return checked(app.file_uploader[0].set_value(files).run())

    app = give(open_app("benchmark"), SHIPPED / "distant-diversity/runs.jsonl")
    assert "two different studies" in complaints(app)[0] and "uploaded" not in listed(app)
    assert not complaints(give(app, SHIPPED / "pcc-des/runs.jsonl"))
    assert app.session_state["settings"]["result"] == "uploaded"
