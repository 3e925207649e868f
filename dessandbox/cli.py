"""The `dessandbox` command."""

import argparse
import io
import json
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from dessandbox.data.catalog import dataset_titles
from dessandbox.data.dataset import DataError
from dessandbox.data.fetch import fetch_dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.data.splitting import VAL_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment.setup import DEFAULT_POOL, DROP_WEAK, MAX_ROWS, Setup
from dessandbox.experiment.spec import id_of, method_spec
from dessandbox.launcher import PORT, serve
from dessandbox.methods.words import count
from dessandbox.params import SEED, Param
from dessandbox.plugins import load_plugin
from dessandbox.pool.recipes import RECIPES, SIZE
from dessandbox.pool.switches import OFF
from dessandbox.studies.presets import PRESETS
from dessandbox.studies.runner import keeping_runs, run_study
from dessandbox.studies.store import Results
from dessandbox.studies.study import PROTOCOL, REPEATS, SHARED, TEST, Inputs, Study
from dessandbox.version import __version__
from dessandbox.work import progress

DEFAULT_METHODS = ("ensemble", "best", "ola", "knora-e", "br-des", "pcc-des", "uwddiv", "random-forest", "oracle")
JOBS = Param("jobs", "Jobs", None, low=1, high=1024)


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a label's letters
    try:
        for path in (*args.plugins, *args.command_plugins):
            load_plugin(path)
        args.command(args)
    except (UserError, OSError, MemoryError) as error:
        _say(f"dessandbox: {error}")
        return 2
    except KeyboardInterrupt:
        _say("Stopped." + (" Run the same command to go on." if args.command is _benchmark else ""))
        return 130
    return 0


def _serve(args: argparse.Namespace) -> None:
    from dessandbox.ui.session.current import prepare_opening_scene

    prepare_opening_scene()
    serve(args.port, args.address)


def _run(args: argparse.Namespace) -> None:
    specs = list(dict.fromkeys(map(method_spec, args.methods)))
    if not specs:
        raise UserError("--methods names no method.")
    settings = {name: getattr(args, name) for name in ("size", *SHARED)}
    setup = Setup(args.data, args.pool, reading=_reading(args, [args.data]).options, **settings)
    with progress(_show_progress if sys.stderr.isatty() else None):
        data = setup.dataset()
        trial = setup.trial(setup.split(data))
        repeats = Counter(spec.id for spec in specs)
        results = {spec.id if repeats[spec.id] == 1 else str(spec): trial.run(spec).scores for spec in specs}
    rows, features = data.X.shape
    account = [f"{data.name}: {rows:,} rows, {count(features, 'feature')}, classes {data.class_counts}"]
    account += [f"- {note}" for note in (*data.notes, *trial.pool.notes)]
    print(*account, sep="\n", file=sys.stderr if args.json else sys.stdout)
    if args.json:
        print(json.dumps({"rows": rows, "features": features, "classes": data.class_counts, "results": results}))
    else:
        print(f"\n{setup.pool}, {count(len(trial.pool), 'member')}, scored on {len(trial.test):,} test rows\n")
        print(pd.DataFrame(results, dtype=float).T.to_string(float_format="{:.3f}".format, na_rep="-"))


def _study(args: argparse.Namespace) -> Study:
    study = PRESETS[args.preset] if args.preset else Study((), DEFAULT_METHODS[:-1], (DEFAULT_POOL,))
    return replace(study, **{name: value for name, value in vars(args).items() if name in vars(study)}).checked()


def _benchmark(args: argparse.Namespace) -> None:
    from dessandbox.studies.report import summary, write_reports

    study = _study(args)
    data, reading = {}, _reading(args, study.datasets)
    for source in study.datasets:
        options = reading.options if _is_file(source) else None
        setup = Setup(source, seed=study.seed, reading=options)
        dataset = setup.all_rows()
        if setup.data_name in data:
            raise DataError(f"Two data sets are named {dataset.name}. Rename one of the files.")
        data[setup.data_name] = dataset
        if _is_file(source):
            _say("\n- ".join([f"{dataset.name}:", *dataset.notes]))

    def show(results: Results) -> None:
        _say(f"{time.strftime('%H:%M:%S')} {len(results.records)} of {count(len(results.study.runs()), 'run')} done")

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # its remarks on the runs that Ctrl-C cancels
        study = replace(study, datasets=tuple(data), reading=reading.to_flags())
        results = run_study(study, Inputs(data), args.out, args.jobs, args.scheduler, show)
    if (table := results.table()).status.eq("failed").all():
        raise UserError(f"Every run failed. The first said: {table.error[0]}")
    with keeping_runs():
        write_reports(results, args.out)
    print(summary(results), f"Results are in {args.out}: results.csv, tables.tex and report.html.", sep="\n\n")


def _check(args: argparse.Namespace) -> None:
    from dessandbox.ui.lessons.check import check_lesson

    slips = []
    for path in args.lessons:
        with progress(_show_progress if sys.stderr.isatty() else None):
            found = check_lesson(path)
        if not found:
            print(f"{path.name}: every step runs, and its claims are true.")
        slips += found
    if slips:
        raise UserError("\n".join([f"{count(len(slips), 'slip')} to mend", *slips]))


def _fetch(args: argparse.Namespace) -> None:
    print(f"Saved {fetch_dataset(args.name)}")


def _is_file(source: str) -> bool:
    return id_of(source) not in dataset_titles()


def _reading(args: argparse.Namespace, sources: Sequence[str]) -> Reading:
    plain = ("target", "group", "parts", "separator", "decimal", "sheet", "encoding")
    options = {name: getattr(args, name) for name in plain}
    options["header"] = args.header and args.header == "yes"
    options["types"] = dict.fromkeys(args.ignore, "ignore") | dict(args.type) or None
    given = [name for name, value in options.items() if value is not None and (name, value) != ("target", "class")]
    if any(map(_is_file, sources)):
        return Reading.of(options)
    if given:
        raise DataError(f"{sources[0]} is a catalog set, and the {given[0]} setting is for files.")
    return Reading()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _show_progress(what: str, done: int, total: int) -> None:
    print(f"\r\033[K{what}: {done} of {total}" if done < total else "\r\033[K", end="", file=sys.stderr, flush=True)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _typed(param: Param) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            return param.parse(text)
        except UserError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse


def _listed(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in text.split(",") if item.strip())


def _sizes(text: str) -> tuple[int, ...]:
    return tuple(size for size in map(_typed(SIZE), _listed(text)) if size)


def _add_options(parser: Any, *params: Param) -> None:
    for param in params:
        choices = ("true", "false") if param.kind is bool else param.choices
        metavar = f"{{{','.join(choices)}}}" if choices else "N"
        parser.add_argument(f"--{param.name.replace('_', '-')}", type=_typed(param), metavar=metavar, help=param.help)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="dessandbox", description="See how dynamic ensemble selection works. Alone, starts the app.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--port", type=_typed(PORT), help="default: 8501, or the next free one")
    parser.add_argument("--address", default="127.0.0.1", help="default: this machine only")
    plugin: dict[str, Any] = {
        "action": "append",
        "default": [],
        "metavar": "FILE.py",
        "help": "your own methods, pools and data sets",
    }
    parser.add_argument("--plugin", dest="plugins", **plugin)
    parser.set_defaults(command=_serve, command_plugins=[])
    commands = parser.add_subparsers(metavar="COMMAND")
    methods_help = "ids with optional parameters, such as knora-e,uwddiv:w=0.5:k=7"
    pool_help = f"{', '.join(RECIPES)} (default: {DEFAULT_POOL})"

    run = commands.add_parser("run", help="score methods on one split")
    run.add_argument("data", metavar="DATA", help="a catalog name, a generator such as p2:noise=1, or a file")
    run.add_argument("--pool", default=DEFAULT_POOL, metavar="RECIPE", help=pool_help)
    run.add_argument("--size", type=_typed(SIZE), metavar="N", help="members (default: the recipe's own)")
    run.add_argument("--methods", type=_listed, default=DEFAULT_METHODS, metavar="A,B", help=methods_help)
    _add_options(run, SEED, MAX_ROWS, VAL_SHARE, DROP_WEAK, OFF)
    run.add_argument("--json", action="store_true", help="print one JSON object; the account goes to stderr")
    run.set_defaults(command=_run, seed=SEED.default)

    # An option that is not given leaves the preset's value.
    benchmark = commands.add_parser("benchmark", help="score methods on many splits and data sets")
    study = benchmark.add_argument_group("the study", argument_default=argparse.SUPPRESS)
    benchmark.add_argument("--out", type=Path, required=True, metavar="DIR", help="made, or resumed")
    benchmark.add_argument("--preset", choices=PRESETS, help="a paper's study; other options change it")
    study.add_argument("--datasets", type=_listed, metavar="A,B", help="catalog names or files")
    study.add_argument("--methods", type=_listed, metavar="A,B", help=methods_help)
    study.add_argument("--pool", dest="pools", type=_listed, metavar="RECIPE", help=pool_help)
    study.add_argument("--size", dest="sizes", type=_sizes, metavar="N,M", help="pool sizes")
    _add_options(study, PROTOCOL, REPEATS, SEED, MAX_ROWS, VAL_SHARE, DROP_WEAK, OFF, TEST)
    benchmark.add_argument("--jobs", type=_typed(JOBS), default=-1, metavar="N", help="cores (default: all)")
    benchmark.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler, in place of local cores")
    benchmark.set_defaults(command=_benchmark)

    for command in (run, benchmark):
        command.add_argument("--plugin", dest="command_plugins", **plugin)
        files = command.add_argument_group("reading files")
        files.add_argument("--target", metavar="COLUMN", help="the column to predict, by name or number")
        grouping = files.add_mutually_exclusive_group()
        grouping.add_argument("--group", metavar="COLUMN", help="rows that share its value stay on one side of a split")
        grouping.add_argument(
            "--no-group", dest="group", action="store_const", const=False, help="split by row though an id repeats"
        )
        parting = files.add_mutually_exclusive_group()
        parting.add_argument("--parts", metavar="COLUMN", help="it says train, validation or test for each row")
        parting.add_argument(
            "--no-parts", dest="parts", action="store_const", const=False, help="split at random though a column does"
        )
        files.add_argument("--ignore", type=_listed, default=(), metavar="A,B", help="columns to leave out")
        files.add_argument(
            "--type",
            type=lambda text: text.rpartition("=")[::2],
            action="append",
            default=[],
            metavar="COLUMN=TYPE",
            help="number or category, which keeps the column, or ignore; may be repeated",
        )
        files.add_argument("--separator", help="comma, semicolon, tab, pipe, space, or one character")
        files.add_argument("--decimal", choices=("point", "comma"))
        files.add_argument("--header", choices=("yes", "no"))
        files.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook, or the file within a zip")
        files.add_argument("--encoding", metavar="NAME", help="of a text file, such as cp1252")

    check = commands.add_parser("check", help="run every step of a lesson, and name its slips")
    check.add_argument("lessons", type=Path, nargs="+", metavar="LESSON.toml")
    check.add_argument("--plugin", dest="command_plugins", **plugin)
    check.set_defaults(command=_check)

    fetch = commands.add_parser("fetch", help="download one of the papers' data sets that we cannot ship")
    fetch.add_argument("name", metavar="NAME")
    fetch.set_defaults(command=_fetch)
    return parser
