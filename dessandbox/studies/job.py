"""A study that runs in a process of its own, so that the app stays responsive and can stop it."""

import hashlib
import json
import os
import subprocess
import threading
from pathlib import Path

from platformdirs import user_data_path

from dessandbox import children
from dessandbox.errors import UserError
from dessandbox.plugins import pickled
from dessandbox.studies.runner import run_study
from dessandbox.studies.store import fingerprint, package_versions
from dessandbox.studies.study import Inputs, Study
from dessandbox.work import give_way

MAX_RUNNING, MAX_RESUMABLE = 2, 4

_processes: dict[str, subprocess.Popen[bytes]] = {}
_recent: dict[str, bytes] = {}  # what the last few jobs were given
_lock = threading.Lock()


def folder_of(job: str) -> Path:
    root = os.environ.get("DESSANDBOX_RESULTS")
    return (Path(root) / ".jobs" if root else user_data_path("dessandbox") / "jobs") / job


def start(study: Study, inputs: Inputs) -> str:
    """Start or resume a study, and return its id. Nobody can work out the id without having the data."""
    data = [fingerprint(dataset) for dataset in inputs.data.values()]
    identity = json.dumps([study.meaning(), data, study.origins(), package_versions()]).encode()
    job = hashlib.sha256(identity + pickled(inputs.models)).hexdigest()[:24]
    _launch(job, children.pack(_work, study, inputs, folder_of(job)))
    return job


def can_resume(job: str) -> bool:
    return job in _recent


def resume(job: str) -> None:
    _launch(job, _recent[job])


def _launch(job: str, message: bytes) -> None:
    with _lock:
        if is_running(job):
            return
        if sum(map(is_running, _processes)) >= MAX_RUNNING:
            raise UserError(f"This server is running {MAX_RUNNING} benchmarks already. Try again when one has ended.")
        folder = folder_of(job)
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / ".log").open("wb") as log:
            process = children.start(message, log)
        _processes[job], _recent[job] = process, message
        for old in list(_recent)[:-MAX_RESUMABLE]:
            del _recent[old]


def is_running(job: str) -> bool:
    return job in _processes and _processes[job].poll() is None


def has_failed(job: str) -> bool:
    return job in _processes and _processes[job].poll() not in (None, 0)


def cancel(job: str) -> None:
    if process := _processes.pop(job, None):
        process.kill()  # finished runs are stored already, and its workers follow it
        process.wait()


def _work(study: Study, inputs: Inputs, folder: Path) -> None:
    give_way()
    run_study(study, inputs, folder)
