"""Writing a benchmark's folder.

`study.json` holds the format version, the settings, digests of the data and the plug-ins, and the package versions.
It describes the rivals in words, so that reading a folder needs no code.
`runs.jsonl` holds one run a line, stamped with a digest of its settings and data. `results.csv` is derived from it.
Both get each run at their end as it finishes, and are put in order when a command begins and ends.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, astuple, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from dessandbox.data.dataset import Dataset
from dessandbox.digests import digest_of_own_code
from dessandbox.errors import UserError
from dessandbox.experiment.entrants import tidy_name
from dessandbox.experiment.inputs import members_in
from dessandbox.experiment.spec import id_of
from dessandbox.files import FileInUseError, append_durably, write_atomically
from dessandbox.methods.registry import METHODS, RIVALS
from dessandbox.methods.rival import default_name
from dessandbox.plugins import Origin
from dessandbox.pool.costs import read_costs, write_costs
from dessandbox.pool.pool import Pool
from dessandbox.studies.loading import HEADER, RUNS, stored_in
from dessandbox.studies.merging import OWN_POOL, merged
from dessandbox.studies.results import CSV_COLUMNS, FORMAT, POOL_COLUMNS, Record, Results, run_of, spec_in
from dessandbox.studies.study import Inputs, Study
from dessandbox.version import __version__

CSV = "results.csv"
PACKAGES = ("dessandbox", "numpy", "scipy", "scikit-learn", "pandas", "numba")


@dataclass
class Store:
    """Writes runs into a folder. A file that another program has locked, as on Windows, is rewritten later."""

    folder: Path
    results: Results
    _stale: set[str] = field(default_factory=set)  # files that missed a run, and must be rewritten

    def add(self, record: Record) -> None:
        """Store a finished run, or the methods that a run lacked or tried again. Its cost is that of one run."""
        run = run_of(record)
        earlier = self.results.records.get(run, {})
        if "members" in record and any(earlier.get(name, record[name]) != record[name] for name in POOL_COLUMNS):
            raise UserError(
                f"The pool {run.pool} on {run.dataset} differs from the one that {self.folder} was made with, so new "
                "methods cannot be compared with the old. Seed all its members, and choose another folder."
            )
        added = replace(self.results, records={run: record}).csv(self.results.lacking(run))
        by_method = {spec_in(one): one for one in (*earlier.get("results", ()), *record["results"])}
        whole = record | earlier | {"results": list(by_method.values()), "study": self.results.stamp(run.dataset)}
        self.results.records[run] = whole
        self._append(RUNS, _line(whole))
        self._append(CSV, added.partition("\n")[2])

    def _append(self, name: str, text: str) -> None:
        if name not in self._stale:
            try:
                append_durably(self.folder / name, text.encode())
            except PermissionError:
                self._stale.add(name)
        elif name == RUNS:  # the runs themselves must not wait for the end
            self.try_to_write(name)

    def try_to_write(self, name: str) -> None:
        """Write a file anew, unless it is in use."""
        self._stale.add(name)
        with suppress(FileInUseError):
            self.write(name)

    def write(self, name: str) -> None:
        """Write a file anew, with its runs in order. Raises a `FileInUseError` if it is in use."""
        content = self.results.csv() if name == CSV else "".join(map(_line, self.results.in_order()))
        write_atomically(self.folder / name, content.encode())
        self._stale.discard(name)


def _line(record: Record) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


@contextmanager
def open_store(folder: Path, study: Study, inputs: Inputs) -> Iterator[Store]:
    """Start, resume or add to a study in `folder`, as its only writer. The lock ends with the process."""
    wanted = _without_runs(study, inputs)
    if not (folder / HEADER).exists() and (other := next(folder.glob("[!.]*"), None)):
        raise UserError(f"{folder} holds {other.name}, which is not part of a benchmark. Choose an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another benchmark is running in {folder}. Wait for it, or choose another folder.") from None
    with lock:
        stored = stored_in(folder)
        results = merged(folder, stored, wanted) if stored else wanted
        _check_csv(folder / CSV)
        if results != stored and not results.is_closed:
            write_atomically(folder / HEADER, _header(results))
        store = Store(folder, results)
        files = (CSV,) if results.is_closed else (RUNS, CSV)
        if results.pending:
            for name in files:
                store.try_to_write(name)  # a crash may have cut a line, or come between the two files
        yield store
        for name in files:
            store.write(name)


def _without_runs(study: Study, inputs: Inputs) -> Results:
    """What a folder records of the study, and of the data and code that are here."""
    results = Results(study, {}, package_versions(), study.origins(), short_names=dict(inputs.short_names))
    if inputs.models:
        results.plugins[OWN_POOL] = Origin("", inputs.models.digest + _digest_of_code(inputs.models.models))
    for name, data in inputs.data.items():
        reading = list(inputs.readings.get(name, study.reading))
        results.datasets[name] = fingerprint(data) | {"in_memory": name in inputs.in_memory, "reading": reading}
    for id in map(id_of, study.methods):
        if f"method {id}" in results.plugins:
            results.names[id] = tidy_name(METHODS[id].name)
        elif rival := RIVALS.get(id) or inputs.rivals.get(id):
            results.names[id] = tidy_name(rival.name if id in RIVALS else default_name(rival.classifier))
            results.rivals[id] = tidy_name(rival.description)
    return results


def _header(results: Results) -> bytes:
    content = {
        "format": FORMAT,
        "settings": asdict(results.study),
        "datasets": results.datasets,
        "plugins": results.plugins,
        "names": results.names,
        "rivals": results.rivals,
        "short_names": results.short_names,
        "versions": results.versions,
    }
    return json.dumps(content, indent=1).encode()


def _check_csv(path: Path) -> None:
    """Refuse to replace a results.csv whose header is not ours. It may lack our last columns."""
    lines = path.read_bytes().splitlines() if path.exists() else []
    if not lines:
        return
    columns = lines[0].decode(errors="replace").split(",")
    if "error" not in columns or columns != CSV_COLUMNS[: len(columns)]:
        raise UserError(f"{path} was not written by a benchmark, so it was left alone. Move it, and try again.")


def fingerprint(data: Dataset) -> Record:
    """A digest of the rows, with their sizes."""
    digest = hashlib.sha256()
    saved = data.written.filter(data.predictions) if data.predictions and data.written is not None else None
    X = data.X.copy(deep=False)
    for column in X:
        if column in data.fields and data.fields[column].kind == "embedding":
            X[column] = X[column].map(lambda vector: vector.tobytes().hex(), na_action="ignore")
    for part in (X, data.y, data.groups, data.parts, saved):
        if part is not None and part.size:
            digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
    for member in members_in(data) if data.marks else ():
        if member.columns != (member.label,):  # the same probabilities give other runs if they are read another way
            digest.update(repr([(column, member.role_of(column)) for column in member.columns]).encode())
    if data.display:  # the same cells are encoded differently as a picture or a text
        digest.update(repr(astuple(data.display)).encode())
    if data.costs:
        digest.update(write_costs(read_costs(data.costs)).encode())
    return {
        "digest": digest.hexdigest(),
        "rows": len(data.y),
        "features": data.n_features,
        "classes": data.class_counts,
        "positive": None if data.positive is None else str(data.positive),
    }


def package_versions() -> dict[str, str]:
    """The versions that results depend on."""
    return {name: __version__ if name == "dessandbox" else version(name) for name in PACKAGES}


def _digest_of_code(models: Any) -> str:
    """The models' own digest names their classes, and so misses an edit to one."""
    estimators = [member.estimator for member in models.members] if isinstance(models, Pool) else models
    return digest_of_own_code(estimators)
