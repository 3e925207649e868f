"""A benchmark's folder.

`study.json` holds the format version, the settings, digests of the data and the plug-ins, and the package versions.
`runs.jsonl` holds one finished run a line, stamped with a digest of its study. `results.csv` is derived from it.
"""

import hashlib
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from dessandbox.data.dataset import Dataset
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OWN, OWN_DATA_NAME
from dessandbox.experiment.spec import brief_name, id_of
from dessandbox.files import FileInUseError, to_csv, write_atomically
from dessandbox.plugins import Origin
from dessandbox.pool.recipes import RECIPES
from dessandbox.studies.presets import command
from dessandbox.studies.study import PROTOCOL, REPEATS, TEST, Run, Study
from dessandbox.version import __version__

FORMAT = 2
RETRY_SECONDS = 30  # before a file that another program has open is tried again
MEASURES = ["accuracy", "balanced_accuracy", "mean_selected"]
CSV_COLUMNS = [*Run._fields, "method", "params", *MEASURES, "status", "error"]
POOL_COLUMNS = ["members", "member_error", "kappa", "disagreement"]
PACKAGES = ("dessandbox", "numpy", "scipy", "scikit-learn", "pandas", "numba")

Record = dict[str, Any]


@dataclass
class Results:
    """A study and the runs that have finished so far."""

    study: Study
    datasets: dict[str, Record]
    versions: dict[str, str]
    plugins: dict[str, Origin] = field(default_factory=dict)
    records: dict[Run, Record] = field(default_factory=dict)

    @property
    def command(self) -> str | None:
        """None for a study of models, rows or methods that only a script or a notebook had."""
        files = [found.file for found in self.plugins.values()]
        if OWN in self.study.pools or OWN_DATA_NAME in self.study.datasets or not all(files):
            return None
        return command(self.study, list(dict.fromkeys(files)))

    @property
    def outdated(self) -> list[str]:
        """The methods and recipes whose plug-in has been edited since."""
        return [name for name, now in self.study.origins().items() if self.plugins.get(name, now).digest != now.digest]

    @property
    def pending(self) -> list[Run]:
        return [run for run in self.study.runs() if run not in self.records]

    def table(self) -> pd.DataFrame:
        """A row for each run and method, with the pool's figures. `spec` is the method with its parameters."""
        rows = [{**record, **result} for record in self.in_order() for result in record["results"]]
        table = pd.DataFrame(rows, columns=[*CSV_COLUMNS, *POOL_COLUMNS, "selected"])
        table = table.astype(dict.fromkeys([*MEASURES, *POOL_COLUMNS], float))
        names = {column: table[column].map(brief_name) for column in ("dataset", "pool")}
        return table.assign(**names, spec=[_spec(row) for row in rows])

    def in_order(self) -> list[Record]:
        return [self.records[run] for run in sorted(self.records)]

    def csv(self) -> str:
        return to_csv(self.table()[CSV_COLUMNS])


def parse_results(study_json: bytes, runs_jsonl: bytes) -> Results:
    """Results from their two files. Raises a `UserError` if these are damaged, too new, or of two studies."""
    try:
        header = json.loads(study_json)
        if header["format"] > FORMAT:
            raise NotImplementedError(header["format"])
        records = [json.loads(line) for line in runs_jsonl.splitlines()]
        by_run = {Run(*(record[name] for name in Run._fields)): record for record in records}
        study = Study.from_json(header["settings"])
        if header["format"] == 1:
            study = _from_format_1(study)
        plugins = {name: Origin(*map(str, found)) for name, found in header.get("plugins", {}).items()}
        results = Results(_readable(study), dict(header["datasets"]), dict(header["versions"]), plugins, by_run)
        results.table()
        stranger = _stranger(results, _stamp(header), stamped=header["format"] > 1)
    except NotImplementedError as error:
        raise UserError(f"These results have format {error}; this version reads up to {FORMAT}. Upgrade.") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"These are not whole benchmark results ({type(error).__name__}: {error}).") from None
    if stranger:
        raise UserError(f"This study.json and runs.jsonl are from two different studies: {stranger}.")
    return results


def _stamp(header: Record) -> str:
    """Tells studies apart by their settings and their data."""
    digests = {name: facts["digest"] for name, facts in header["datasets"].items()}
    return hashlib.sha256(json.dumps([header["settings"], digests], sort_keys=True).encode()).hexdigest()[:12]


def _stranger(results: Results, stamp: str, stamped: bool) -> str | None:
    """What shows that a run is another study's. Runs of format 1 have no stamp, so only their names can tell."""
    for run, record in results.records.items():
        if not results.study.has(run):
            return f"the study has no run {run.run} of {run.dataset} with {run.pool} of size {run.size}"
        if tuple(map(_spec, record["results"])) != results.study.methods:
            return "the runs have other methods"
        if (stamped or "study" in record) and record.get("study") != stamp:
            return "the runs were made with other settings or data"
    return None


def _spec(result: Record) -> str:
    return f"{result['method']}:{result['params']}".rstrip(":")


def _from_format_1(study: Study) -> Study:
    """Format 1 left each pool's size to its recipe."""
    return study if study.sizes else replace(study, recipe_sizes=tuple(RECIPES[id_of(p)].size for p in study.pools))


def _readable(study: Study) -> Study:
    """Check what a reader relies on. The methods and pools need not be known here."""
    names = (*study.datasets, *study.methods, *study.pools, *study.reading)
    if not (study.datasets and study.methods and study.pools and all(isinstance(name, str) for name in names)):
        raise ValueError("its data sets, methods and pools must be lists of names")
    for param in (PROTOCOL, REPEATS, TEST):
        param.check(getattr(study, param.name))
    study.meaning()
    return study


def load_results(folder: str | Path) -> Results:
    """The results in a benchmark's folder, finished or not."""
    header, runs = Path(folder) / "study.json", Path(folder) / "runs.jsonl"
    if not header.is_file():
        raise UserError(f"{folder} holds no benchmark: it has no study.json.")
    return parse_results(header.read_bytes(), runs.read_bytes() if runs.is_file() else b"")


@dataclass
class Store:
    """Writes runs into a folder. A file that is open elsewhere, as on Windows, catches up later."""

    folder: Path
    results: Results
    stamp: str
    _behind: dict[str, float] = field(default_factory=dict)  # when each such file was last tried

    def add(self, run: Run, record: Record) -> None:
        """Store a finished run."""
        self.results.records[run] = record | {"study": self.stamp}
        self._behind.pop("runs.jsonl", None)  # always worth the wait
        self.try_to_write("runs.jsonl")
        self.try_to_write("results.csv")

    def try_to_write(self, name: str) -> None:
        """Bring a file up to date, unless it is in use."""
        if name not in self._behind or time.monotonic() - self._behind[name] > RETRY_SECONDS:
            self._behind[name] = time.monotonic()
            with suppress(FileInUseError):
                self._write(name)

    def catch_up(self) -> None:
        """Write the files that were in use. Raises a `FileInUseError` if one still is."""
        for name in ("runs.jsonl", "results.csv"):
            if name in self._behind:
                self._write(name)

    def _write(self, name: str) -> None:
        if name == "results.csv":
            content = self.results.csv()
        else:
            content = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in self.results.in_order())
        write_atomically(self.folder / name, content.encode())
        del self._behind[name]


@contextmanager
def open_store(folder: Path, study: Study, data: Mapping[str, Dataset]) -> Iterator[Store]:
    """Start or resume a study in `folder`, as its only writer. The lock ends with the process."""
    wanted = Results(
        study, {name: fingerprint(dataset) for name, dataset in data.items()}, package_versions(), study.origins()
    )
    header = folder / "study.json"
    if not header.exists() and (other := next(folder.glob("[!.]*"), None)):
        raise UserError(f"{folder} holds {other.name}, which is not a benchmark's. Choose an empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another benchmark is running in {folder}. Wait for it, or choose another folder.") from None
    with lock:
        if not header.exists():
            content = {"format": FORMAT, "settings": asdict(study), "datasets": wanted.datasets}
            content |= {"plugins": wanted.plugins, "versions": wanted.versions}
            write_atomically(header, json.dumps(content, indent=1).encode())
        store = Store(folder, load_results(folder), _stamp(json.loads(header.read_bytes())))
        _require_same(folder, store.results, wanted)
        store.try_to_write("results.csv")  # a crash may have come between the two files
        yield store
        store.catch_up()


def _require_same(folder: Path, stored: Results, wanted: Results) -> None:
    digests = {name: stored.datasets[name]["digest"] for name in stored.study.datasets}
    before = dict(zip(wanted.study.datasets, digests.values(), strict=False))
    now = {name: facts["digest"] for name, facts in wanted.datasets.items()}
    checks = [("other settings", stored.study.meaning(), wanted.study.meaning()), ("other data", before, now)]
    if stored.pending:
        checks.append(("other package versions", stored.versions, wanted.versions))
    for what, old, new in checks:
        for name in new:
            if old.get(name) != new[name]:
                raise UserError(
                    f"{folder} holds results made with {what}: {name} was {old.get(name)} and is now "
                    f"{new[name]}. Nothing was changed. Choose another folder."
                )
    if stored.outdated:
        raise UserError(
            f"{folder} holds scores of the {stored.outdated[0]} from before its plug-in was edited. "
            "Nothing was changed. Choose another folder."
        )


def fingerprint(data: Dataset) -> Record:
    """A digest of the rows, with their sizes."""
    digest = hashlib.sha256()
    for part in (data.X, data.y, data.groups, data.parts):
        if part is not None:
            digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
    return {
        "digest": digest.hexdigest(),
        "rows": len(data.y),
        "features": data.X.shape[1],
        "classes": data.class_counts,
    }


def package_versions() -> dict[str, str]:
    """The versions that results depend on."""
    return {name: __version__ if name == "dessandbox" else version(name) for name in PACKAGES}
