"""A study with its finished runs, and reading them from the files of any format."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from dessandbox.data.splitting import TEST_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import BASELINES
from dessandbox.experiment.inputs import OWN
from dessandbox.experiment.spec import Spec, brief_name, display_name, for_measure, id_of
from dessandbox.files import to_csv
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.registry import METHODS
from dessandbox.methods.static.greedy import BRIER
from dessandbox.plugins import Origin
from dessandbox.pool.recipes import RECIPES
from dessandbox.studies.presets import command
from dessandbox.studies.protocols import FOLDS, PROTOCOL, REPEATS
from dessandbox.studies.study import FIXED, TEST, RunKey, Study

FORMAT = 3  # increase it when a rule that affects scores changes: older folders then take no new runs
FORMAT_1_MEASURES = ("accuracy", "balanced_accuracy")
# What earlier versions lacked comes last, so that their columns keep their places.
CSV_COLUMNS = [*RunKey._fields, "method", "params", *FORMAT_1_MEASURES, "mean_selected", "status", "error"]
CSV_COLUMNS += [id for id in MEASURES if id not in FORMAT_1_MEASURES] + ["cost"]
POOL_COLUMNS = ["members", "member_error", "kappa", "disagreement"]

Record = dict[str, Any]


@dataclass(repr=False)
class Results:
    """A study and the runs that have finished so far. `run_study` and `load_results` give one.

    Attributes
    ----------
    study : Study
        The settings.
    datasets : dict
        By name: each data set's digest, its numbers of rows, features and rows by class, and its `positive` class.
    versions : dict
        Of the packages that the results depend on.
    records : dict
        By run: the pool's figures, and each method's measures, cost, confusion matrix and numbers selected.
    """

    study: Study
    datasets: dict[str, Record]
    versions: dict[str, str]
    plugins: dict[str, Origin] = field(default_factory=dict)
    records: dict[RunKey, Record] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # of the plug-ins' methods, by id
    format: int = FORMAT

    def __repr__(self) -> str:
        return f"<Results: {self.n_done} of {self.study.n_runs} runs of {', '.join(self.study.methods)}>"

    @property
    def command(self) -> str | None:
        """The command that runs this study. None if its models, rows or methods came from a script or a notebook."""
        files = [found.file for found in self.plugins.values()]
        if OWN in self.study.pools or any(facts.get("in_memory") for facts in self.datasets.values()) or not all(files):
            return None
        return command(self.study, list(dict.fromkeys(files)))

    @property
    def outdated(self) -> list[str]:
        """The methods and recipes whose plug-in has been edited since."""
        return [name for name, now in self.study.origins().items() if self.plugins.get(name, now).digest != now.digest]

    def name(self, spec: str) -> str:
        """A method's name with its stated parameters, also if its plug-in is not loaded."""
        return display_name(spec, self.names.get(id_of(spec)))

    def settings(self, spec: str) -> dict[str, Any]:
        """A method's parameters in the runs. Before format 3, they did not depend on the study's measure."""
        id, *stated = spec.split(":")
        usual = Spec(id if id in METHODS or id in BASELINES else "ensemble")  # a missing plug-in votes as usual
        if self.format > 2:
            usual = for_measure(usual, self.study.measure)
        elif id == "greedy":
            usual = usual.but(measure=BRIER)
        return usual.full().params | dict(setting.split("=", 1) for setting in stated)

    def reads_vote_shares(self, spec: str) -> bool:
        """Whether a method's AUC and log loss are of hard votes. Since format 3, only if it asks for that."""
        return self.settings(spec).get("voting") == "hard" and (self.format < 3 or ":voting=hard" in spec)

    def lacking(self, run: RunKey) -> tuple[str, ...]:
        """The methods that a run has yet to try. A study grows only at the end of its list."""
        return self.study.methods[len(self.records[run]["results"]) if run in self.records else 0 :]

    def to_retry(self, run: RunKey) -> tuple[str, ...]:
        """The methods that failed in a run for a cause that may be temporary, such as a lack of memory."""
        return tuple(spec_in(one) for one in self.records.get(run, {}).get("results", ()) if one.get("retry"))

    @property
    def pending(self) -> list[RunKey]:
        """The runs that a resume works on."""
        return [run for run in self.study.runs() if self.lacking(run) or self.to_retry(run)]

    @property
    def n_done(self) -> int:
        return sum(not self.lacking(run) for run in self.records)

    @property
    def recorded(self) -> list[str]:
        """The ids of the measures that the runs recorded."""
        scored = (result for record in self.records.values() for result in record["results"] if "accuracy" in result)
        first = next(scored, MEASURES)
        return [id for id in MEASURES if id in first]

    def named_test_sets(self, pool: str) -> list[str]:
        """The data sets on which every run with this pool tests on the named test rows. All names are brief names."""
        runs = {(run.dataset, run.pool) for run, record in self.records.items() if record.get("named_test_rows")}
        return sorted(brief_name(dataset) for dataset, its_pool in runs if brief_name(its_pool) == pool)

    def table(self) -> pd.DataFrame:
        """A row for each run and method, with every measure and the pool's figures.

        `spec` is the method with its parameters. A measure or cost that was not recorded, or is not defined, is NaN.
        """
        rows = [{**record, **result} for record in self.in_order() for result in record["results"]]
        table = pd.DataFrame(rows, columns=[*CSV_COLUMNS, *POOL_COLUMNS, "selected", "confusion"])
        table = table.astype(dict.fromkeys([*MEASURES, "mean_selected", "cost", *POOL_COLUMNS], float))
        brief = {name: brief_name(name) for name in (*self.study.datasets, *self.study.pools)}
        names = {column: table[column].map(brief) for column in ("dataset", "pool")}
        return table.assign(**names, spec=[spec_in(row) for row in rows])

    def in_order(self) -> list[Record]:
        return [self.records[run] for run in sorted(self.records)]

    def csv(self, methods: tuple[str, ...] | None = None) -> str:
        """The text of results.csv, for all methods or for some."""
        table = self.table()
        return to_csv(table.loc[table.spec.isin(self.study.methods if methods is None else methods), CSV_COLUMNS])

    def stamp(self, dataset: str) -> str:
        """A digest of the settings and the data. Each run stores it, so that runs of another study are detected."""
        # Defaults are left out, so that a setting which a later version adds changes no stamp.
        settings = {name: value for name in FIXED if (value := getattr(self.study, name)) != getattr(Study, name)}
        facts = [sorted(settings.items()), self.datasets[dataset]["digest"]]
        facts += [self.format, self.study.measure] if self.format > 2 else []
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def parse_results(study_json: bytes, runs_jsonl: bytes) -> Results:
    """Results from their two files. Raises a `UserError` if these are damaged, too new, or of two studies."""
    try:
        header = json.loads(study_json)
        if header["format"] > FORMAT:
            raise NotImplementedError(header["format"])
        lines = runs_jsonl.splitlines()
        if header["format"] > 2 and lines and not _is_json(lines[-1]):
            lines.pop()  # runs are appended, and a crash cut this one
        records = [json.loads(line) for line in lines]
        by_run = {RunKey(*(record[name] for name in RunKey._fields)): record for record in records}  # the latest line
        study = Study.from_json(header["settings"])
        if header["format"] == 1:
            study = _from_format_1(study)
        plugins = {name: Origin(*map(str, found)) for name, found in header.get("plugins", {}).items()}
        facts = {name: dict(header["datasets"][name]) for name in study.datasets}
        names = {id: str(name) for id, name in header.get("names", {}).items()}
        results = Results(_readable(study), facts, dict(header["versions"]), plugins, by_run, names, header["format"])
        results.table()
        mismatch = _mismatch(results)
    except NotImplementedError as error:
        raise UserError(f"These results have format {error}; this version reads up to {FORMAT}. Upgrade.") from None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(
            f"These benchmark results are damaged or incomplete ({type(error).__name__}: {error})."
        ) from None
    if mismatch:
        raise UserError(f"This study.json and runs.jsonl are from two different studies: {mismatch}.")
    return results


def load_results(folder: str | Path) -> Results:
    """The results in a benchmark's folder, finished or not. Their `table()` is a DataFrame of all runs."""
    header, runs = Path(folder) / "study.json", Path(folder) / "runs.jsonl"
    if not header.is_file():
        raise UserError(f"{folder} holds no benchmark: it has no study.json.")
    return parse_results(header.read_bytes(), runs.read_bytes() if runs.is_file() else b"")


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def _mismatch(results: Results) -> str | None:
    """Why the runs are not this study's, or None. Runs of format 1 have no stamp, so only names are compared."""
    stamped, stamps = results.format > 1, {name: results.stamp(name) for name in results.datasets}
    for run, record in results.records.items():
        if not results.study.has(run):
            return f"the study has no run {run.run} of {run.dataset} with {run.pool} of size {run.size}"
        specs = tuple(map(spec_in, record["results"]))
        if specs != results.study.methods[: len(specs) if stamped else None]:
            return "the runs have other methods"
        if (stamped or "study" in record) and record.get("study") != stamps[run.dataset]:
            return "the runs were made with other settings or data"
    return None


def spec_in(result: Record) -> str:
    """The method of one of a run's results, with its parameters."""
    return f"{result['method']}:{result['params']}".rstrip(":")


def _from_format_1(study: Study) -> Study:
    """Format 1 left each pool's size to its recipe."""
    return study if study.sizes else replace(study, recipe_sizes=tuple(RECIPES[id_of(p)].size for p in study.pools))


def _readable(study: Study) -> Study:
    """Check what a reader relies on. The methods and pools need not be known here."""
    names = (*study.datasets, *study.methods, *study.pools, *study.reading)
    if not (study.datasets and study.methods and study.pools and all(isinstance(name, str) for name in names)):
        raise ValueError("its data sets, methods and pools must be lists of names")
    for param in (PROTOCOL, REPEATS, FOLDS, TEST_SHARE, MEASURE, TEST):
        param.check(getattr(study, param.name))
    study.meaning()
    return study
