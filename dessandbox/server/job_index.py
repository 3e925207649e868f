"""The benchmarks that were started from the app: where they are, whose they are, and what resumes them."""

import json
import os
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from dessandbox.files import write_atomically
from dessandbox.studies.study import Study

_ID = re.compile(r"[0-9a-f]{24}")
_ENTRY = ".job.json"


class FileUsed(NamedTuple):
    """An upload that a study ran on. Its rows are never stored; `reading` is its settings as JSON."""

    name: str
    digest: str
    reading: str


@dataclass(frozen=True)
class JobEntry:
    """One job. Only its `owner` sees it, unless it is `shared`. `started` is in seconds since 1970."""

    id: str
    owner: str
    study: Study
    started: float
    file: FileUsed | None = None
    shared: bool = False

    def save(self) -> None:
        """Write the entry into its job's folder, which only this account can read."""
        folder_of(self.id).mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(folder_of(self.id) / _ENTRY, json.dumps(asdict(self)).encode())


def _root() -> Path:
    root = os.environ.get("DESSANDBOX_RESULTS")
    return Path(root) / ".jobs" if root else user_data_path("dessandbox") / "jobs"


def folder_of(job: str) -> Path:
    """The benchmark folder of the job with this id."""
    return _root() / job


def is_id(text: str) -> bool:
    """Whether the text has the form of a job's id, and so is safe as a folder's name."""
    return bool(_ID.fullmatch(text))


def find(job: str) -> JobEntry | None:
    """The entry of a job, or None if there is no readable one."""
    if not is_id(job):
        return None
    try:
        entry = JobEntry(**(stored := json.loads((folder_of(job) / _ENTRY).read_bytes())))
        return replace(entry, study=Study.from_json(stored["study"]), file=entry.file and FileUsed(*entry.file))
    except (OSError, ValueError, TypeError):
        return None


def owned_by(owner: str) -> list[JobEntry]:
    """A visitor's jobs, the oldest first."""
    entries = (find(path.parent.name) for path in _root().glob(f"*/{_ENTRY}"))
    return sorted((entry for entry in entries if entry and entry.owner == owner), key=lambda entry: entry.started)


def ownerless() -> list[str]:
    """The ids of jobs that version 0.1 stored."""
    folders = (path.parent for path in _root().glob("*/study.json"))
    return sorted(folder.name for folder in folders if is_id(folder.name) and not (folder / _ENTRY).exists())
