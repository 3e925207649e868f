"""A benchmark's folder.

`study.json` holds the format version, the settings, the data sets' digests and the package versions.
`runs.jsonl` holds one finished run a line. `results.csv` is derived from it.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from dessandbox.data.dataset import Dataset
from dessandbox.errors import UserError
from dessandbox.files import to_csv, write_atomically
from dessandbox.studies.study import Run, Study

FORMAT = 1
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
    records: dict[Run, Record] = field(default_factory=dict)

    @property
    def pending(self) -> list[Run]:
        return [run for run in self.study.runs() if run not in self.records]

    def table(self) -> pd.DataFrame:
        """A row for each run and method, with the pool's figures. `spec` is the method with its parameters."""
        rows = [{**record, **result} for record in self.in_order() for result in record["results"]]
        table = pd.DataFrame(rows, columns=[*CSV_COLUMNS, *POOL_COLUMNS, "selected"])
        table = table.astype(dict.fromkeys([*MEASURES, *POOL_COLUMNS], float))
        return table.assign(spec=[f"{row['method']}:{row['params']}".rstrip(":") for row in rows])

    def in_order(self) -> list[Record]:
        return [self.records[run] for run in sorted(self.records)]

    def csv(self) -> str:
        return to_csv(self.table()[CSV_COLUMNS])


def parse_results(study_json: bytes, runs_jsonl: bytes) -> Results:
    try:
        header = json.loads(study_json)
        if header["format"] > FORMAT:
            raise NotImplementedError(header["format"])
        settings: Record = {name: tuple(v) if isinstance(v, list) else v for name, v in header["settings"].items()}
        records = [json.loads(line) for line in runs_jsonl.splitlines()]
        by_run = {Run(*(record[name] for name in Run._fields)): record for record in records}
        results = Results(Study(**settings).checked(), dict(header["datasets"]), dict(header["versions"]), by_run)
        results.table()
    except NotImplementedError as error:
        raise UserError(f"These results have format {error}; this version reads up to {FORMAT}. Upgrade.") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"These are not whole benchmark results ({type(error).__name__}: {error}).") from None
    return results


def load_results(folder: str | Path) -> Results:
    header, runs = Path(folder) / "study.json", Path(folder) / "runs.jsonl"
    if not header.is_file():
        raise UserError(f"{folder} holds no benchmark: it has no study.json.")
    return parse_results(header.read_bytes(), runs.read_bytes() if runs.is_file() else b"")


@dataclass
class Store:
    folder: Path
    results: Results

    def add(self, run: Run, record: Record) -> None:
        self.results.records[run] = record
        lines = [json.dumps(record, separators=(",", ":")) + "\n" for record in self.results.in_order()]
        write_atomically(self.folder / "runs.jsonl", "".join(lines).encode())
        self.write_csv()

    def write_csv(self) -> None:
        write_atomically(self.folder / "results.csv", self.results.csv().encode())


@contextmanager
def open_store(folder: Path, study: Study, data: Mapping[str, Dataset]) -> Iterator[Store]:
    """Start or resume a study in `folder`, as its only writer. The lock ends with the process."""
    wanted = Results(study, {name: fingerprint(dataset) for name, dataset in data.items()}, package_versions())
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
            write_atomically(header, json.dumps(content | {"versions": wanted.versions}, indent=1).encode())
        store = Store(folder, load_results(folder))
        _require_same(folder, store.results, wanted)
        store.write_csv()  # a crash may have come between the two files
        yield store


def _require_same(folder: Path, stored: Results, wanted: Results) -> None:
    before, now = ({name: facts["digest"] for name, facts in r.datasets.items()} for r in (stored, wanted))
    checks = [("other settings", asdict(stored.study), asdict(wanted.study)), ("other data", before, now)]
    if stored.pending:
        checks.append(("other package versions", stored.versions, wanted.versions))
    for what, old, new in checks:
        for name in new:
            if old.get(name) != new[name]:
                raise UserError(
                    f"{folder} holds results made with {what}: {name} was {old.get(name)} and is now "
                    f"{new[name]}. Nothing was changed. Choose another folder."
                )


def fingerprint(data: Dataset) -> Record:
    digest = hashlib.sha256()
    for part in (data.X, data.y, data.groups):
        if part is not None:
            digest.update(pd.util.hash_pandas_object(part, index=False).to_numpy().tobytes())
    return {
        "digest": digest.hexdigest(),
        "rows": len(data.y),
        "features": data.X.shape[1],
        "classes": data.class_counts,
    }


def package_versions() -> dict[str, str]:
    from dessandbox import __version__

    return {name: __version__ if name == "dessandbox" else version(name) for name in PACKAGES}
