"""A study with its finished runs."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from dessandbox.experiment.baselines import BASELINES
from dessandbox.experiment.entrants import is_rival_id
from dessandbox.experiment.inputs import OWN
from dessandbox.experiment.spec import Spec, brief_name, display_name, for_measure, id_of
from dessandbox.files import to_csv
from dessandbox.methods.measures import MEASURES
from dessandbox.methods.registry import METHODS
from dessandbox.plugins import Origin
from dessandbox.pool.models import numbered
from dessandbox.studies.presets import command
from dessandbox.studies.study import RunKey, Study

FORMAT = 3  # increase it when a rule that affects scores changes, and convert the last one in formats.py
# New columns go at the end, since users' scripts may read these by position.
CSV_COLUMNS = [
    *RunKey._fields,
    *("method", "params", "accuracy", "balanced_accuracy", "mean_selected", "status", "error"),
    *("f1", "g_mean", "mcc", "auc", "log_loss", "cost", "name"),
]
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
        By name: each data set's digest, its numbers of rows, features and rows by class, its `positive` class, and
        the options for `reading` it.
    versions : dict
        Of the packages that the results depend on.
    records : dict
        By run: the pool's figures, and each method's measures, cost, confusion matrix and numbers selected.
    names : dict
        By id: the names of the plug-ins' methods and of the rivals.
    rivals : dict
        By id: each rival's settings, and the rows that it learned from, in words.
    short_names : dict
        By method: the name that it was given in a dict.
    run_as : dict
        By method: how to get the same rules today, if its text alone would not give them.
    notes : tuple of str
        What a reader must know about all the runs.
    is_closed : bool
        Whether the runs followed other rules than today's, so that no more can be added.
    """

    study: Study
    datasets: dict[str, Record]
    versions: dict[str, str]
    plugins: dict[str, Origin] = field(default_factory=dict)
    records: dict[RunKey, Record] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    rivals: dict[str, str] = field(default_factory=dict)
    short_names: dict[str, str] = field(default_factory=dict)
    run_as: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    is_closed: bool = False

    def __repr__(self) -> str:
        methods = [self.short_names.get(spec, spec) for spec in self.study.methods]
        return f"<Results: {self.n_done} of {self.study.n_runs} runs of {', '.join(methods)}>"

    @property
    def command(self) -> str | None:
        """The command that runs this study. None if its models, rows or methods came from a script or a notebook."""
        files = [found.file for found in self.plugins.values()]
        has_own_rows = any(facts.get("in_memory") for facts in self.datasets.values())
        has_own_models = OWN in self.study.pools or any(map(is_rival_id, self.study.methods))
        if has_own_rows or has_own_models or not all(files):
            return None
        return command(self.study, list(dict.fromkeys(files)))

    @property
    def outdated(self) -> list[str]:
        """The methods and recipes whose plug-in has been edited since."""
        return [name for name, now in self.study.origins().items() if self.plugins.get(name, now).digest != now.digest]

    def full_name(self, spec: str) -> str:
        """A method's own name with its stated parameters, also if its plug-in is not loaded."""
        return display_name(spec, self.names.get(id_of(spec)))

    def titles(self, methods: Sequence[str] | None = None, implied: str = "") -> dict[str, str]:
        """A distinct name for each of these methods, or of all: its short name, or else its full name.

        A setting that is `implied`, such as ":voting=soft", is left out.
        """
        methods = self.study.methods if methods is None else methods
        names = [self.short_names.get(spec) or self.full_name(spec.replace(implied, "")) for spec in methods]
        uses = Counter(names)
        for place, spec in enumerate(methods):
            if uses[names[place]] > 1 and spec not in self.short_names:
                names[place] = spec
        return dict(zip(methods, numbered(names), strict=True))

    def settings(self, spec: str) -> dict[str, Any]:
        """A method's parameters in the runs."""
        id, *stated = self.run_as.get(spec, spec).split(":")
        if id in self.rivals:
            return {}
        is_known = id in METHODS or id in BASELINES
        usual = Spec(id if is_known else "ensemble")  # a missing plug-in votes as usual
        defaults = for_measure(usual, self.study.measure).full().params
        return defaults | dict(setting.split("=", 1) for setting in stated)

    def reads_vote_shares(self, spec: str) -> bool:
        """Whether a method's AUC and log loss are of hard votes."""
        return ":voting=hard" in self.run_as.get(spec, spec)

    def lacking(self, run: RunKey) -> tuple[str, ...]:
        """The methods that a run has yet to try. A study grows only at the end of its list."""
        n_tried = len(self.records[run]["results"]) if run in self.records else 0
        return self.study.methods[n_tried:]

    def to_retry(self, run: RunKey) -> tuple[str, ...]:
        """The methods that failed in a run for a cause that may be temporary, such as a lack of memory."""
        tried = self.records[run]["results"] if run in self.records else ()
        return tuple(spec_in(result) for result in tried if result.get("retry"))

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

        `spec` is the method with its parameters, and `name` is what the reports call it. A measure or cost that was
        not recorded, or is not defined, is NaN.
        """
        rows = [{**record, **result} for record in self.in_order() for result in record["results"]]
        table = pd.DataFrame(rows, columns=[*CSV_COLUMNS, *POOL_COLUMNS, "selected", "confusion"])
        table = table.astype(dict.fromkeys([*MEASURES, "mean_selected", "cost", *POOL_COLUMNS], float))
        brief = {name: brief_name(name) for name in (*self.study.datasets, *self.study.pools)}
        table["dataset"] = table["dataset"].map(brief)
        table["pool"] = table["pool"].map(brief)
        table["spec"] = [spec_in(row) for row in rows]
        table["name"] = table["spec"].map(self.titles())
        return table

    def in_order(self) -> list[Record]:
        return [self.records[run] for run in sorted(self.records)]

    def csv(self, methods: tuple[str, ...] | None = None) -> str:
        """The text of results.csv, for all methods or for some."""
        table = self.table()
        wanted = table.spec.isin(self.study.methods if methods is None else methods)
        return to_csv(table.loc[wanted, CSV_COLUMNS])

    def stamp(self, dataset: str) -> str:
        """A digest of the settings and the data. Each run stores it, so that runs of another study are detected."""
        return stamp_of([self.study.fixed_settings(), self.datasets[dataset]["digest"], FORMAT, self.study.measure])


def stamp_of(facts: list[Any]) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def spec_in(result: Record) -> str:
    """The method of one of a run's results, with its parameters."""
    return f"{result['method']}:{result['params']}".rstrip(":")


def run_of(record: Record) -> RunKey:
    return RunKey(*(record[name] for name in RunKey._fields))
