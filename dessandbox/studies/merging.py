"""Adding to a stored study, and refusing what would make its runs incomparable."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from dessandbox.data.catalog import dataset_titles
from dessandbox.errors import UserError
from dessandbox.experiment.entrants import is_rival_id
from dessandbox.experiment.inputs import FROM_FILE, OWN
from dessandbox.experiment.spec import id_of
from dessandbox.studies.results import Record, Results, spec_in
from dessandbox.studies.study import FIXED, Study, once

OWN_POOL = f"pool {OWN}"  # the key of the user's models among the plug-ins
SAME_SCORES = {"0.3.0", "0.4.0"}  # releases of ours whose runs may share a folder


class _RefusalError(Exception):
    """What the stored results were made with, and what the user can do."""

    def __init__(self, cause: str, advice: str = "Choose another folder.") -> None:
        self.cause, self.advice = cause, advice


def merged(folder: Path, stored: Results, wanted: Results) -> Results:
    """The stored results, extended by the `wanted` study. That has facts only on the data and code that are here."""
    study = stored.study
    try:
        study = _union(stored.study, wanted.study)
        here = {study.spelled(name): facts for name, facts in wanted.datasets.items()}
        _check_unchanged(stored, wanted, here)
        grown = replace(
            stored,
            study=study,
            datasets={name: stored.datasets.get(name) or here[name] for name in study.datasets},
            plugins=stored.plugins | wanted.plugins,
            names=stored.names | wanted.names,
            rivals=wanted.rivals | stored.rivals,
        )
        grown = _without_failed_rivals(grown, wanted)
        grown.short_names = _short_names(grown, wanted)
        if grown.pending:
            _check_can_run(grown, wanted, here)
            grown.versions = wanted.versions
    except _RefusalError as refusal:
        reason = _closed(replace(stored, study=study)) if stored.is_closed else refusal
        message = f"{folder} holds results made with {reason.cause}. Nothing was changed. {reason.advice}"
        raise UserError(message) from None
    return grown


def _closed(whole: Results) -> _RefusalError:
    """The one reason to give for such results, since any other difference may be due to it."""
    advice = "They still open. To go on or to add to them, run the whole study into a new folder"
    advice += f": {whole.command}" if whole.command else "."
    return _RefusalError("the rules of an earlier version, which are never mixed with today's", advice)


def _union(stored: Study, wanted: Study) -> Study:
    """The data sets, methods, pools, sizes and repeats of both, with the wanted test."""
    for name in FIXED:
        old, new = getattr(stored, name), getattr(wanted, name)
        if old != new:
            old, new = ("not given" if value == "" else value for value in (old, new))
            raise _RefusalError(f"other settings: {name} was {old} and is now {new}")

    ours = stored.meaning()
    theirs = replace(wanted, measure=stored.measure).meaning()
    changes: dict[str, Any] = {}
    for name in ("datasets", "methods", "pools"):
        listed = zip(getattr(wanted, name), theirs[name], strict=True)
        added = [text for text, canonical in listed if canonical not in ours[name]]
        changes[name] = (*getattr(stored, name), *added)

    sizes = dict(zip(ours["pools"], ours["sizes"], strict=True))
    for pool, asked in zip(theirs["pools"], theirs["sizes"], strict=True):
        sizes[pool] = once([*sizes.get(pool, ()), *asked])
    if not stored.sizes and all(len(some) == 1 for some in sizes.values()):
        changes["recipe_sizes"] = tuple(size for (size,) in sizes.values())
    elif {OWN, FROM_FILE} & sizes.keys() and len(set(sizes.values())) > 1:
        raise _RefusalError("other settings: your own models have a fixed size, so the study cannot add other sizes")
    else:
        changes["sizes"] = once([size for some in sizes.values() for size in some])
        changes["recipe_sizes"] = ()

    repeats = max(stored.repeats or 0, wanted.repeats or 0)
    return replace(stored, **changes, repeats=repeats, test=wanted.test, reading=wanted.reading or stored.reading)


def _check_unchanged(stored: Results, wanted: Results, here: dict[str, Record]) -> None:
    for name in here.keys() & stored.datasets.keys():
        if here[name]["digest"] != stored.datasets[name]["digest"]:
            advice = "Give the same rows, read in the same way, or choose another folder."
            if (release := stored.versions.get("dessandbox")) != wanted.versions["dessandbox"]:
                advice += f" Version {release} made these results, and may have read the same rows differently."
            raise _RefusalError(f"other data: {name} has changed", advice)
    for name, now in (stored.study.origins() | wanted.plugins).items():
        if stored.plugins.get(name, now).digest != now.digest:
            raise _RefusalError(
                "other models" if name == OWN_POOL else f"the {name} from before its plug-in was edited"
            )


def _without_failed_rivals(results: Results, wanted: Results) -> Results:
    """Withdraw each rival that has only ever failed and is not given again, so that a repaired one can follow it."""
    tried = [result for record in results.records.values() for result in record["results"]]
    failed = {spec_in(result) for result in tried} - {spec_in(result) for result in tried if result["status"] == "ok"}
    gone = {spec for spec in failed if is_rival_id(spec) and spec not in wanted.rivals}
    methods = tuple(spec for spec in results.study.methods if spec not in gone)
    if not gone or not methods:
        return results

    def kept(by_id: dict[str, str]) -> dict[str, str]:
        return {id: text for id, text in by_id.items() if id not in gone}

    records = {
        run: record | {"results": [result for result in record["results"] if spec_in(result) not in gone]}
        for run, record in results.records.items()
    }
    return replace(
        results,
        study=replace(results.study, methods=methods),
        records=records,
        names=kept(results.names),
        rivals=kept(results.rivals),
        short_names=kept(results.short_names),
    )


def _short_names(grown: Results, wanted: Results) -> dict[str, str]:
    """A method may get a new name, but a name is never passed on to other settings."""
    study = grown.study
    spelled = {study.identity(spec): spec for spec in study.methods}
    new = {spelled[study.identity(spec)]: name for spec, name in wanted.short_names.items()}
    for spec, name in grown.short_names.items():
        if spec not in new and name in new.values():
            earlier = grown.rivals.get(spec, spec)
            advice = "Give the new one another name, or choose another folder."
            raise _RefusalError(f"other settings or code under the name {name!r}: {earlier}", advice)
    return grown.short_names | new


def _check_can_run(grown: Results, wanted: Results, here: dict[str, Record]) -> None:
    if grown.is_closed:
        raise _closed(grown)
    for package, now in wanted.versions.items():
        then = grown.versions.get(package)
        if then != now and not (package == "dessandbox" and {then, now} <= SAME_SCORES):
            raise _RefusalError(f"other package versions: {package} was {then} and is now {now}")
    if absent := _absent(grown, wanted, here):
        things, places = " and ".join(absent), "; ".join(dict.fromkeys(absent.values()))
        advice = f"A folder stores no rows, models or code, so give {'them' if len(absent) > 1 else 'it'} again"
        raise _RefusalError(f"{things}, which the new runs need too", f"{advice}: {places}.")


def _absent(grown: Results, wanted: Results, here: dict[str, Record]) -> dict[str, str]:
    """What the pending runs need and lack, each with how to give it."""
    pending = grown.pending
    methods = once([spec for run in pending for spec in (*grown.to_retry(run), *grown.lacking(run))])
    keys = [f"data {run.dataset}" for run in pending] + [f"pool {id_of(run.pool)}" for run in pending]
    keys += [f"{kind} {id_of(spec)}" for spec in methods for kind in ("method", "rival")]
    loaded = grown.study.origins() | wanted.plugins

    absent = {}
    for key in once(keys):
        if key in grown.plugins and key not in loaded:
            if key == OWN_POOL:
                absent["your own models"] = "the models in pools= of run_study"
            else:
                absent[f"the {key}"] = "the plug-in with --plugin or load_plugin"
    for name in once([run.dataset for run in pending]):
        if name in here or f"data {name}" in grown.plugins:
            continue
        if grown.datasets[name].get("in_memory"):
            absent[f"the data set {name}"] = "the table under the same name in datasets= of run_study"
        elif id_of(name) in dataset_titles():
            absent[f"the data set {name}"] = f"download it with dessandbox fetch {name}"
        else:
            absent[f"the file {name}"] = "the file's path in --datasets, or in datasets= of run_study"
    titles = grown.titles()
    for spec in methods:
        if is_rival_id(spec) and spec not in wanted.rivals:
            absent[f"the rival {titles[spec]}"] = "the classifier in methods= of run_study"
    return absent
