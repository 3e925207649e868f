"""A study that runs in a process of its own, so that the app stays responsive and can stop it."""

import hashlib
import json
import shutil
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from dessandbox import children
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OwnModels
from dessandbox.plugins import pickled
from dessandbox.screens.pages import explained
from dessandbox.server import budget, job_index, job_memory
from dessandbox.server.job_index import FileUsed, JobEntry, folder_of
from dessandbox.studies.results import FORMAT
from dessandbox.studies.runner import KEPT, WORKER_KILLED, StorageError, WorkerKilledError, complete
from dessandbox.studies.store import fingerprint, package_versions
from dessandbox.studies.study import Inputs, Study
from dessandbox.work import become_worker

MAX_RUNNING, MAX_WAITING = 2, 200
RETRY_SECONDS = 1.0
NO_SPACE = "The server's disk is full, or cannot be written to."

# A job reports why it failed by its exit status, since it could not write a message to a full disk.
_FAULT, _NO_SPACE, _KILLED, _CHANGED = 1, 3, 4, 5
_CAUSES = {
    _FAULT: "The program or a plug-in failed. The run's log on the server has the details.",
    _NO_SPACE: NO_SPACE,
    _CHANGED: "The program or the data have changed since this benchmark began, so it cannot resume. Start a new one.",
}


@dataclass(frozen=True)
class _Launched:
    process: subprocess.Popen[bytes]
    nbytes: int


_launched: dict[str, _Launched] = {}
_waiting: dict[str, tuple[JobEntry, Inputs, int]] = {}  # in order, with the bytes that a run needs
_unstarted: dict[str, str] = {}  # why a job's process could not be started
_models: dict[str, OwnModels] = {}  # the host's models, which cannot be recognised after a restart
_lock = threading.Lock()


def start(study: Study, inputs: Inputs, owner: str, file: FileUsed | None = None) -> str:
    """Start a checked study for the visitor `owner`, or resume it if she has started it before. Returns the job's id.

    `file` is the upload among the data sets, if any. If the server cannot take the study, this raises a `UserError`
    and stores nothing.
    """
    data = [fingerprint(dataset) for dataset in inputs.data.values()]
    identity = json.dumps([owner, study.meaning(), data, study.origins(), package_versions(), FORMAT]).encode()
    job = hashlib.sha256(identity + pickled(inputs.models)).hexdigest()[:24]
    launch(job_index.find(job) or JobEntry(job, owner, study, time.time(), file), inputs)
    return job


def launch(entry: JobEntry, inputs: Inputs) -> None:
    """Queue a job, to do the runs that it lacks. A job that is running already is left alone."""
    needed = job_memory.worker_bytes(entry.study, inputs)
    with _lock:
        if is_running(entry.id):
            return
        if len(_waiting) >= MAX_WAITING:
            raise UserError(f"{MAX_WAITING} benchmarks are waiting already. Try again when some have ended.")
        with storing():
            entry.save()
        if inputs.models:
            _models[entry.id] = inputs.models
        _launched.pop(entry.id, None)
        _unstarted.pop(entry.id, None)
        _waiting[entry.id] = entry, inputs, needed
    threading.Thread(target=_start_in_turn, args=[entry.id], daemon=True).start()


def _start_in_turn(job: str) -> None:
    while job in _waiting:
        with _lock:
            running = [launched for launched in _launched.values() if launched.process.poll() is None]
            if ahead_of(job) == 0 and len(running) < MAX_RUNNING:
                entry, inputs, needed = _waiting[job]
                if allotted := job_memory.allot(needed, taken=sum(launched.nbytes for launched in running)):
                    _start_process(entry, inputs, *allotted)
                    del _waiting[job]
                    return
        time.sleep(RETRY_SECONDS)


def _start_process(entry: JobEntry, inputs: Inputs, workers: int, nbytes: int) -> None:
    try:
        call = children.pack(_work, entry.study, inputs, folder_of(entry.id), workers)
        with storing(), (folder_of(entry.id) / ".log").open("wb") as log:
            process = children.start(call, log)
    except Exception as error:  # or the job would stay at the head of the queue for ever
        _unstarted[entry.id] = explained(error)
    else:
        _launched[entry.id] = _Launched(process, nbytes)
        budget.reserve(process.pid, job_memory.PROCESS_START + nbytes)


@contextmanager
def storing() -> Iterator[None]:
    """Within this block, a failure to write raises a `UserError` that does not reveal the server's paths."""
    try:
        yield
    except (OSError, UserError):
        traceback.print_exc()
        raise UserError(f"{NO_SPACE} Nothing was changed.") from None


def models_of(job: str) -> OwnModels | None:
    """The host's models, if this server started the job on them."""
    return _models.get(job)


def is_running(job: str) -> bool:
    """Whether the job is at work, or waits for its turn."""
    if job in _waiting:  # checked first, since a job is launched before it leaves the queue
        return True
    return (launched := _launched.get(job)) is not None and launched.process.poll() is None


def ahead_of(job: str) -> int | None:
    """How many jobs wait before this one. None if it does not wait."""
    waiting = list(_waiting)
    return waiting.index(job) if job in waiting else None


def problem(job: str) -> str | None:
    """One line on why the job stopped by itself, fit for any visitor. None if it did not."""
    launched = _launched.get(job)
    status = launched.process.poll() if launched else None
    return f"{_CAUSES.get(status, WORKER_KILLED)} {KEPT}" if status else _unstarted.get(job)


def cancel(job: str) -> None:
    """Stop a job. Its finished runs are stored already, and its workers end with it."""
    with _lock:
        _waiting.pop(job, None)
        if launched := _launched.pop(job, None):
            launched.process.kill()
            launched.process.wait()


def delete(job: str) -> None:
    """Stop a job and remove all that it stored."""
    cancel(job)
    _models.pop(job, None)
    with storing(), suppress(FileNotFoundError):
        shutil.rmtree(folder_of(job))


def _work(study: Study, inputs: Inputs, folder: Path, workers: int) -> None:
    become_worker()
    try:
        complete(study, inputs, folder, workers)
    except UserError as error:
        with suppress(OSError):
            print(error, file=sys.stderr, flush=True)
        statuses = {StorageError: _NO_SPACE, WorkerKilledError: _KILLED}
        sys.exit(statuses.get(type(error), _CHANGED))
