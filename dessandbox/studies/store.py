"""Writing a benchmark's folder.

`study.json` holds the format version, the settings, digests of the data and the plug-ins, and the package versions.
`runs.jsonl` holds one run a line, stamped with a digest of its settings and data. `results.csv` is derived from it.
Both get each run at their end as it finishes, and are put in order when a command begins and ends.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from dessandbox.data.dataset import Dataset
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OWN, members_in
from dessandbox.experiment.spec import id_of
from dessandbox.files import FileInUseError, append_durably, write_atomically
from dessandbox.methods.registry import METHODS
from dessandbox.plugins import Origin
from dessandbox.pool.costs import read_costs, write_costs
from dessandbox.studies.results import CSV_COLUMNS, FORMAT, POOL_COLUMNS, Record, Results, load_results, spec_in
from dessandbox.studies.study import Inputs, RunKey, Study
from dessandbox.version import __version__

RUNS, CSV = "runs.jsonl", "results.csv"
PACKAGES = ("dessandbox", "numpy", "scipy", "scikit-learn", "pandas", "numba")
_OWN_POOL = f"pool {OWN}"


@dataclass
class Store:
    """Writes runs into a folder. A file that another program has locked, as on Windows, is rewritten later."""

    folder: Path
    results: Results
    _stale: set[str] = field(default_factory=set)  # files that missed a run, and must be rewritten

    def add(self, record: Record) -> None:
        """Store a finished run, or the methods that a run lacked or tried again. Its cost is that of one run."""
        run = RunKey(*(record[name] for name in RunKey._fields))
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
    plugins = study.origins() | ({_OWN_POOL: Origin("", inputs.models.digest)} if inputs.models else {})
    facts = {name: fingerprint(data) | {"in_memory": name in inputs.in_memory} for name, data in inputs.data.items()}
    names = {id: METHODS[id].name for id in map(id_of, study.methods) if f"method {id}" in plugins}
    wanted = Results(study, facts, package_versions(), plugins, names=names)
    header = folder / "study.json"
    if not header.exists() and (other := next(folder.glob("[!.]*"), None)):
        raise UserError(f"{folder} holds {other.name}, which is not part of a benchmark. Choose an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another benchmark is running in {folder}. Wait for it, or choose another folder.") from None
    with lock:
        stored = load_results(folder) if header.exists() else None
        results = _merged(folder, stored, wanted) if stored else wanted
        _check_csv(folder / CSV)
        is_current = results.format == FORMAT  # an older folder keeps its two JSON files as they are
        if is_current and results != stored:
            content = {"format": FORMAT, "settings": asdict(results.study), "datasets": results.datasets}
            content |= {"plugins": results.plugins, "names": results.names, "versions": results.versions}
            write_atomically(header, json.dumps(content, indent=1).encode())
        store, files = Store(folder, results), (RUNS, CSV) if is_current else (CSV,)
        for name in files if results.pending else ():
            store.try_to_write(name)  # a crash may have cut a line, or come between the two files
        yield store
        for name in files:
            store.write(name)


def _check_csv(path: Path) -> None:
    """Refuse to replace a results.csv whose header is not ours. Earlier versions had fewer columns."""
    lines = path.read_bytes().splitlines() if path.exists() else []
    ours = (CSV_COLUMNS, CSV_COLUMNS[: CSV_COLUMNS.index("cost")], CSV_COLUMNS[: CSV_COLUMNS.index("error") + 1])
    if lines and lines[0] not in [",".join(columns).encode() for columns in ours]:
        raise UserError(f"{path} was not written by a benchmark, so it was left alone. Move it, and try again.")


def _merged(folder: Path, stored: Results, wanted: Results) -> Results:
    """The stored results, extended by the wanted study. Raises a `UserError` if the runs would not be comparable."""

    def refusal(cause: str, advice: str = "Choose another folder.") -> UserError:
        if stored.format < FORMAT:  # any other difference may be due to the older format
            cause = "the rules of an earlier version, which are never mixed with today's"
            advice = "They still open. To go on or to add to them, run the whole study into a new folder"
            whole = replace(stored, study=study).command
            advice += f": {whole}" if whole else "."
        return UserError(f"{folder} holds results made with {cause}. Nothing was changed. {advice}")

    study = stored.study
    try:
        study = study.grown_by(wanted.study)
    except UserError as error:
        raise refusal(f"other settings: {error}") from None
    facts = {study.spelled(name): facts for name, facts in wanted.datasets.items()}
    for name in facts.keys() & stored.datasets.keys():
        if facts[name]["digest"] != stored.datasets[name]["digest"]:
            raise refusal(f"other data: {name} has changed")
    for name, now in (stored.study.origins() | wanted.plugins).items():
        if stored.plugins.get(name, now).digest != now.digest:
            raise refusal("other models" if name == _OWN_POOL else f"the {name} from before its plug-in was edited")
    datasets = {name: stored.datasets.get(name) or facts[name] for name in study.datasets}
    grown = replace(stored, study=study, datasets=datasets, plugins=stored.plugins | wanted.plugins)
    grown.names = stored.names | wanted.names
    if pending := grown.pending:
        if stored.format < FORMAT:
            raise refusal("other rules")
        for name, here in wanted.versions.items():
            if stored.versions.get(name) != here:
                raise refusal(f"other package versions: {name} was {stored.versions.get(name)} and is now {here}")
        absent = [f"the data set {run.dataset}" for run in pending if run.dataset not in facts]
        absent += [f"the {name}" for name in _code_for(grown, pending) - study.origins().keys() - wanted.plugins.keys()]
        if absent:
            raise refusal(
                f"{' and '.join(dict.fromkeys(absent))}, which the new runs need too",
                "Give those as well, or choose another folder.",
            )
    return grown


def _code_for(results: Results, runs: list[RunKey]) -> set[str]:
    """The user's own methods and pools that these runs need."""
    names = {f"pool {id_of(run.pool)}" for run in runs}
    names |= {f"method {id_of(text)}" for run in runs for text in (*results.to_retry(run), *results.lacking(run))}
    return names & results.plugins.keys()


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
