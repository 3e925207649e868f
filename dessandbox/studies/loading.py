"""Reading a benchmark's folder. `store.py` describes its files."""

import json
from pathlib import Path
from typing import Any

from dessandbox.data.splitting import TEST_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment.entrants import is_rival_id, tidy_name
from dessandbox.methods.measures import MEASURE
from dessandbox.plugins import Origin
from dessandbox.studies.formats import converted
from dessandbox.studies.protocols import FOLDS, PROTOCOL, REPEATS
from dessandbox.studies.results import FORMAT, Record, Results, run_of, spec_in
from dessandbox.studies.study import TEST, Study

HEADER, RUNS = "study.json", "runs.jsonl"


def load_results(folder: str | Path) -> Results:
    """The results in a benchmark's folder, finished or not. Their `table()` is a DataFrame of all runs."""
    header, runs = Path(folder) / HEADER, Path(folder) / RUNS
    if not header.is_file():
        raise UserError(f"{folder} holds no benchmark: it has no {HEADER}.")
    return parse_results(header.read_bytes(), runs.read_bytes() if runs.is_file() else b"")


def stored_in(folder: Path) -> Results | None:
    """As `load_results`, but None if the folder holds no study yet."""
    return load_results(folder) if (folder / HEADER).exists() else None


def parse_results(study_json: bytes, runs_jsonl: bytes) -> Results:
    """Results from their two files. Raises a `UserError` if these are damaged, too new, or of two studies."""
    try:
        header = json.loads(study_json)
        if header["format"] > FORMAT:
            raise NotImplementedError(header["format"])
        results = _from_header(header)
        records = _records(runs_jsonl, results.study)
        results.records = {run_of(record): record for record in records}  # a run's last line counts
        mismatch = _unknown_dataset(results)
        if not mismatch:
            results = converted(results, header["format"])
            results.study.meaning()  # these two raise if a value is of the wrong kind
            results.table()
            mismatch = _mismatch(results)
    except NotImplementedError as error:
        raise UserError(f"These results have format {error}; this version reads up to {FORMAT}. Upgrade.") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise UserError(f"These benchmark results are damaged or incomplete ({cause}).") from None
    if mismatch:
        raise UserError(f"This {HEADER} and {RUNS} are from two different studies: {mismatch}.")
    return results


def _from_header(header: dict[str, Any]) -> Results:
    study = Study.from_json(header["settings"])
    _check_readable(study)

    def texts(key: str) -> dict[str, str]:
        return {id: tidy_name(text) for id, text in header.get(key, {}).items()}

    return Results(
        study,
        datasets={name: dict(header["datasets"][name]) for name in study.datasets},
        versions=dict(header["versions"]),
        plugins={name: Origin(*map(str, found)) for name, found in header.get("plugins", {}).items()},
        names=texts("names"),
        rivals=texts("rivals"),
        short_names=texts("short_names"),
    )


def _check_readable(study: Study) -> None:
    """Check what a reader relies on. The methods and pools need not be known here."""
    names = (*study.datasets, *study.methods, *study.pools, *study.reading)
    if not (study.datasets and study.methods and study.pools and all(isinstance(name, str) for name in names)):
        raise ValueError("its data sets, methods and pools must be lists of names")
    for param in (PROTOCOL, REPEATS, FOLDS, TEST_SHARE, MEASURE, TEST):
        param.check(getattr(study, param.name))


def _records(runs_jsonl: bytes, study: Study) -> list[Record]:
    lines = runs_jsonl.splitlines()
    if lines and not _is_json(lines[-1]):
        lines.pop()  # runs are appended, and a crash cut this one
    records = [json.loads(line) for line in lines]
    for record in records:
        record["results"] = [result for result in record["results"] if not _was_withdrawn(result, study)]
    return records


def _was_withdrawn(result: Record, study: Study) -> bool:
    """A rival that always failed leaves the header first, and a crash may come before it leaves the runs."""
    return is_rival_id(result["method"]) and result["status"] != "ok" and result["method"] not in study.methods


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def _unknown_dataset(results: Results) -> str | None:
    unknown = [run.dataset for run in results.records if run.dataset not in results.datasets]
    return f"the study has no runs of {unknown[0]}" if unknown else None


def _mismatch(results: Results) -> str | None:
    """Why the runs are not this study's, or None."""
    stamps = {name: results.stamp(name) for name in results.datasets}
    for run, record in results.records.items():
        if not results.study.has(run):
            return f"the study has no run {run.run} of {run.dataset} with {run.pool} of size {run.size}"
        specs = tuple(map(spec_in, record["results"]))
        if specs != results.study.methods[: len(specs)]:
            return "the runs have other methods"
        if record.get("study") != stamps[run.dataset]:
            return "the runs were made with other settings or data"
    return None
