"""The `dessandbox` command."""

import argparse
import io
import json
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from dessandbox.arguments import parser
from dessandbox.benchmarking import USUAL_METHODS, run_and_report, study_of, with_data
from dessandbox.data.catalog import OWN_DATASETS
from dessandbox.data.dataset import DataError
from dessandbox.data.fetch import fetch_dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.errors import LoneMemberWarning, ReadingWarning, UserError
from dessandbox.experiment.decision import is_dynamic
from dessandbox.experiment.inputs import FROM_FILE
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import for_measure, method_spec
from dessandbox.experiment.verdict import CANDIDATES
from dessandbox.methods.measures import VOTE_SHARES
from dessandbox.methods.words import count
from dessandbox.plugins import load_plugin
from dessandbox.pool.costs import about_cost, cost_text
from dessandbox.scene import Scene
from dessandbox.server.launcher import serve
from dessandbox.studies.loading import load_results, stored_in
from dessandbox.studies.presets import PRESETS, SHIPPED
from dessandbox.studies.results import Results
from dessandbox.studies.sources import is_file
from dessandbox.studies.study import SHARED
from dessandbox.work import progress

# The default table includes every default candidate of the verdict.
RUN_METHODS = tuple(dict.fromkeys([*USUAL_METHODS[:-1], *CANDIDATES, "greedy", USUAL_METHODS[-1], "oracle"]))


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console's encoding may lack a label's characters
    try:
        for path in (*args.plugins, *args.command_plugins):
            load_plugin(path)
        COMMANDS[args.command](args)
    except (UserError, OSError, MemoryError) as error:
        _say(f"dessandbox: {error}")
        return 2
    except KeyboardInterrupt:
        _say("Stopped." + (" Run the same command to go on." if args.command == "benchmark" else ""))
        return 130
    return 0


def _run(args: argparse.Namespace) -> None:
    settings = {name: getattr(args, name) for name in ("size", *SHARED)}
    setup = Setup(args.data, args.pool, reading=_reading(args, [args.data]).options, **settings)
    with progress(_show_progress if sys.stderr.isatty() else None), warnings.catch_warnings():
        warnings.simplefilter("ignore", LoneMemberWarning)  # it is printed once, among the notes
        specs = None if args.methods is None else list(map(method_spec, args.methods))
        if specs == []:
            raise UserError("--methods names no method.")
        scene = Scene(setup)
        data, trial = scene.data, scene.trial
        specs = specs or list(map(method_spec, scene.cached.usable(RUN_METHODS)))
        specs = list({str(spec.short_for_any_measure()): spec for spec in specs}.values())
        repeats, results, verdict = Counter(spec.id for spec in specs), {}, None
        for spec in specs:
            outcome = scene.cached.brief_outcome(for_measure(spec, args.measure, args.voting), False)
            results[spec.id if repeats[spec.id] == 1 else str(spec)] = outcome.scores
        if any(map(is_dynamic, specs)):
            verdict = str(scene.verdict(args.methods, measure=args.measure, voting=args.voting))
    rows, features = len(data.y), data.n_features
    account = [f"{data.name}: {rows:,} rows, {count(features, 'feature')}, classes {data.class_counts}"]
    account += [f"- {note}" for note in (*data.notes, *trial.pool.notes)]
    print(*account, sep="\n", file=sys.stderr if args.json else sys.stdout)
    positive = None if trial.positive is None else str(trial.positive)
    if args.json:
        facts = {"rows": rows, "features": features, "classes": data.class_counts, "positive": positive}
        print(json.dumps(facts | {"results": results, "verdict": verdict}))
        return
    name = FROM_FILE if setup.pool_name == FROM_FILE else setup.pool
    print(f"\n{name}, {count(len(trial.pool), 'member')}, scored on {len(trial.test):,} test rows\n")
    table, formats = pd.DataFrame(results, dtype=float).T, {"cost": cost_text}
    print(table.to_string(formatters=formats, float_format="{:.3f}".format, na_rep="-"))
    notes = [f"F1 is of {positive}, the rarer class." if positive else "F1 and AUC are unweighted means over classes."]
    notes.append(VOTE_SHARES if args.voting == "hard" else "AUC and log loss are of the members' mean probabilities.")
    notes.append(about_cost(trial.pool.has_costs))
    print("", " ".join(notes), *(("", verdict) if verdict else ()), sep="\n")


def _benchmark(args: argparse.Namespace) -> None:
    from dessandbox.studies.exports import summary

    stored = stored_in(args.out)
    study = study_of(vars(args), stored)
    sources = study.datasets if "datasets" in args or args.preset else None
    reading = _reading(args, study.datasets)
    with warnings.catch_warnings(action="ignore", category=ReadingWarning):  # the notes are printed instead
        study, inputs = with_data(study, sources, None, reading, stored)
    for name, data in inputs.data.items():
        if is_file(name) or name in OWN_DATASETS:
            _say("\n- ".join([f"{data.name}:", *data.notes]))

    def show(results: Results) -> None:
        _say(f"{time.strftime('%H:%M:%S')} {results.n_done} of {count(results.study.n_runs, 'run')} done")

    results, options = run_and_report(study, inputs, args.out, args.against, args.jobs, args.scheduler, show)
    print(summary(results, options))
    print(f"\nResults are in {args.out}: results.csv, tables.tex, report.html and ranks.svg.")


def _report(args: argparse.Namespace) -> None:
    from dessandbox.studies.exports import summary, write_reports
    from dessandbox.studies.report_options import ReportOptions

    shipped = str(args.results) in PRESETS and not args.results.exists()
    results = load_results(SHIPPED / args.results if shipped else args.results)
    if shipped and args.out is None:
        raise UserError("A shipped study's report needs --out, a folder to write to.")
    options, out = (
        ReportOptions.of(results, args.methods, args.against, args.measure, args.test),
        args.out or args.results,
    )
    written = write_reports(results, options, out, args.all_tables)
    print(f"{summary(results, options)}\n\nWrote {', '.join(written)} to {out}.")


def _check(args: argparse.Namespace) -> None:
    from dessandbox.lessons.check import check_lesson, warnings_in
    from dessandbox.lessons.files import find_lesson, read_lesson

    errors = []
    for text in args.lessons:
        path = Path(text) if Path(text).suffix or Path(text).is_file() else find_lesson(text)[1].path
        with progress(_show_progress if sys.stderr.isatty() else None):
            found = check_lesson(path)
        if not found:
            print(f"{path.name}: every step runs, and its claims are true.")
            for warning in warnings_in(read_lesson(path)):
                print(f"Warning: {warning}")
        errors += found
    if errors:
        raise UserError("\n".join([f"{count(len(errors), 'error')} to fix", *errors]))


def _publish(args: argparse.Namespace) -> None:
    from dessandbox.publishing.site import WORKING, publish

    def show(what: str, done: int, total: int) -> None:
        if what == WORKING:
            _say(f"{what}: {done} of {total} parts")

    with progress(show):
        size = publish(args.out, args.lessons, _say)
    print(f"Wrote {size / 10**6:.1f} MB to {args.out}. To try it: python -m http.server --directory {args.out}")


def _grade(args: argparse.Namespace) -> None:
    from dessandbox.lessons.files import find_lesson
    from dessandbox.lessons.marking import files_in, grade
    from dessandbox.lessons.marks_file import check_replaceable, write_marks
    from dessandbox.screens.scenes import forget_all
    from dessandbox.server import budget

    check_replaceable(args.out)
    budget.start(forget_all)  # apply the app's memory limits to students' links
    files = files_in(args.files, args.out)
    with progress(_show_progress if sys.stderr.isatty() else None):
        marks = grade(*find_lesson(args.lesson), files, _say)
    write_marks(args.out, marks)
    print(f"Marked {count(len(marks), 'file')} in {args.out}.")


def _reading(args: argparse.Namespace, sources: Sequence[str]) -> Reading:
    plain = ("target", "group", "parts", "separator", "decimal", "sheet", "encoding", "predictions", "picture")
    options = {name: getattr(args, name) for name in plain}
    options["header"] = args.header and args.header == "yes"
    options["types"] = dict.fromkeys(args.ignore, "ignore") | dict(args.type) or None
    given = [name for name, value in options.items() if value is not None and (name, value) != ("target", "class")]
    if any(map(is_file, sources)):
        return Reading.of(options)
    if given:
        raise DataError(f"{sources[0]} is a catalog set, and the {given[0]} setting is for files.")
    return Reading()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _show_progress(what: str, done: int, total: int) -> None:
    print(f"\r\033[K{what}: {done} of {total}" if done < total else "\r\033[K", end="", file=sys.stderr, flush=True)


COMMANDS: dict[str | None, Callable[[argparse.Namespace], None]] = {
    None: lambda args: serve(args.port, args.address),
    "run": _run,
    "benchmark": _benchmark,
    "report": _report,
    "check": _check,
    "publish": _publish,
    "grade": _grade,
    "fetch": lambda args: print(f"Saved {fetch_dataset(args.name)}"),
}
