"""Converting what earlier releases stored. Nothing else knows how their files differ from today's.

Format 1 (0.1) left each pool's size to its recipe, had no stamps, and recorded only the two accuracies.
In formats 1 and 2 (0.2), no method followed the study's measure, and AUC and log loss read the vote as it was cast.
Format 3 began with 0.3, which lacked the costs, the rivals, the short names and each data set's own reading options.
All three gave the oracle an AUC and a log loss.
"""

import json
import re
from dataclasses import replace
from pathlib import Path

from dessandbox.data.catalog import dataset_titles
from dessandbox.experiment.baselines import BASELINES, ORACLE
from dessandbox.experiment.spec import Spec, id_of
from dessandbox.methods.measures import MEASURES
from dessandbox.methods.registry import METHODS
from dessandbox.methods.static.greedy import BRIER
from dessandbox.pool.recipes import RECIPES
from dessandbox.studies.results import Record, Results, stamp_of
from dessandbox.studies.study import RunKey

EARLIER_SPLITS = (
    "An earlier version made these results. It did not keep duplicate rows or rows close in time together, and used "
    "named test rows only in the first holdout split. On such data, the scores may be too high."
)
# How the reports of formats 1 and 2 begin.
_REPORT_WITHOUT_CHECKSUM = re.compile(
    rb"(% Measure: .*\n(% .*\n)*)?% Needs \\usepackage\{booktabs\}\.\n"
    rb'|<!doctype html><html><head><meta charset="utf-8"><title>DES Sandbox benchmark</title>'
    rb'|<svg xmlns="[^>]*font-size="14"><title>Average ranks by '
)


def converted(stored: Results, format: int) -> Results:
    """Results as they were read from files of this format, in today's terms."""
    results = stored
    if format == 1:
        results = _from_format_1(results)
    if format <= 2:
        results = _from_format_2(results)
    for facts in results.datasets.values():
        facts.setdefault("reading", list(results.study.reading))
    for record in results.records.values():
        _clear_oracle(record)
    return results


def _from_format_1(results: Results) -> Results:
    study = results.study
    if not study.sizes:
        study = replace(study, recipe_sizes=tuple(RECIPES[id_of(pool)].size for pool in study.pools))
    results = replace(results, study=study)
    for run, record in results.records.items():
        record.setdefault("study", _stamp_of_format_2(results, run))
    return results


def _from_format_2(results: Results) -> Results:
    for run, record in results.records.items():
        is_this_studys = record.get("study") == _stamp_of_format_2(results, run)
        record["study"] = results.stamp(run.dataset) if is_this_studys else None
    has_own_data = any(id_of(name) not in dataset_titles() for name in results.datasets)
    run_as = {spec: _as_run_in_format_2(spec) for spec in results.study.methods}
    return replace(results, run_as=run_as, notes=(EARLIER_SPLITS,) if has_own_data else (), is_closed=True)


def _stamp_of_format_2(results: Results, run: RunKey) -> str:
    return stamp_of([results.study.fixed_settings(), results.datasets[run.dataset]["digest"]])


def _as_run_in_format_2(spec: str) -> str:
    """The spec with the measure and the voting that it had then."""
    id, *stated = spec.split(":")
    is_known = id in METHODS or id in BASELINES
    defaults = Spec(id if is_known else "ensemble").defaults  # a missing plug-in votes as usual
    settings: dict[str, str] = {name: defaults[name] for name in ("measure", "voting") if name in defaults}
    if id == "greedy":
        settings["measure"] = BRIER
    settings |= dict(setting.split("=", 1) for setting in stated)
    return ":".join([id, *(f"{name}={value}" for name, value in settings.items())])


def _clear_oracle(record: Record) -> None:
    for result in record["results"]:
        if result["method"] == ORACLE:
            result.update({id: None for id, measure in MEASURES.items() if measure.reads_proba and id in result})


def is_earlier_report(path: Path, content: bytes) -> bool:
    """Whether this is a report from before reports had a checksum, in the folder of its own study."""
    header = path.with_name("study.json")
    if not _REPORT_WITHOUT_CHECKSUM.match(content) or not header.exists():
        return False
    return json.loads(header.read_bytes())["format"] <= 2
