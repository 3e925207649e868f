"""A study that runs in a process of its own, so that the app stays responsive and can stop it."""

import hashlib
import json
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from platformdirs import user_data_path

from dessandbox.data.dataset import Dataset
from dessandbox.errors import UserError
from dessandbox.studies.runner import run_study
from dessandbox.studies.store import fingerprint, package_versions
from dessandbox.studies.study import Study
from dessandbox.work import serve_parent

MAX_RUNNING, MAX_RESUMABLE = 2, 4

_processes: dict[str, subprocess.Popen[bytes]] = {}
_recent: dict[str, bytes] = {}  # what the last few jobs were given
_lock = threading.Lock()


def folder_of(job: str) -> Path:
    root = os.environ.get("DESSANDBOX_RESULTS")
    return (Path(root) / ".jobs" if root else user_data_path("dessandbox") / "jobs") / job


def start(study: Study, data: Mapping[str, Dataset]) -> str:
    """Start or resume a study, and return its id. Nobody can work out the id without having the data."""
    identity = [asdict(study), {name: fingerprint(dataset) for name, dataset in data.items()}, package_versions()]
    job = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]
    _launch(job, pickle.dumps((study, dict(data), folder_of(job), os.getpid())))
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
        # The worker must import this very package, also from a checkout that is not installed.
        path = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
        command = [sys.executable, "-P", "-m", __name__]
        with (folder / ".log").open("wb") as log:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stderr=log, env=os.environ | {"PYTHONPATH": path}
            )
        _processes[job], _recent[job] = process, message
        for old in list(_recent)[:-MAX_RESUMABLE]:
            del _recent[old]
    # Through a pipe, so that an upload is never written to disk.
    threading.Thread(target=process.communicate, args=[message], daemon=True).start()


def is_running(job: str) -> bool:
    return job in _processes and _processes[job].poll() is None


def has_failed(job: str) -> bool:
    return job in _processes and _processes[job].poll() not in (None, 0)


def cancel(job: str) -> None:
    if process := _processes.pop(job, None):
        process.kill()  # finished runs are stored already, and its workers follow it
        process.wait()


def _work() -> None:
    study, data, folder, parent = pickle.load(sys.stdin.buffer)
    serve_parent(parent)
    run_study(study, data, folder)


if __name__ == "__main__":
    _work()
