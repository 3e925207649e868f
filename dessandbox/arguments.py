"""The options of the `dessandbox` command."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from dessandbox.data.splitting import TEST_SHARE, VAL_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import FROM_FILE
from dessandbox.experiment.setup import DEFAULT_POOL, DROP_WEAK, MAX_ROWS
from dessandbox.methods.base import VOTING
from dessandbox.methods.measures import MEASURE
from dessandbox.params import SEED, Param
from dessandbox.pool.costs import COSTS
from dessandbox.pool.crossfit import CROSS_FIT
from dessandbox.pool.recipes import RECIPES, SIZE
from dessandbox.pool.switches import OFF
from dessandbox.server.launcher import PORT
from dessandbox.studies.presets import PRESETS
from dessandbox.studies.protocols import FOLDS, PROTOCOL, REPEATS
from dessandbox.studies.study import TEST
from dessandbox.version import __version__

JOBS = Param("jobs", "Jobs", None, low=1, high=1024)
SETUP = (SEED, MAX_ROWS, VAL_SHARE, TEST_SHARE, DROP_WEAK, CROSS_FIT, OFF, COSTS)
METHODS_HELP = "ids with optional parameters, such as knora-e,uwddiv:w=0.5:k=7"
POOL_HELP = f"{', '.join(RECIPES)} (default: {DEFAULT_POOL}, or for saved predictions, {FROM_FILE})"
AGAINST_HELP = "the control that the other methods are tested against (default: the first)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def parser() -> argparse.ArgumentParser:
    """Its result has the subcommand's name as `command`, or None for the app."""
    top = _Parser(prog="dessandbox", description="See how dynamic ensemble selection works. Alone, starts the app.")
    top.add_argument("--version", action="version", version=__version__)
    top.add_argument("--port", type=_typed(PORT), help="default: 8501, or the next free one")
    top.add_argument("--address", default="127.0.0.1", help="default: this machine only")
    _add_plugin(top, "plugins")
    top.set_defaults(command_plugins=[])
    commands = top.add_subparsers(metavar="COMMAND", dest="command")
    _run(commands.add_parser("run", help="score methods on one split, and say whether selection helps"))
    _benchmark(commands.add_parser("benchmark", help="score methods on many splits and data sets"))
    _report(commands.add_parser("report", help="write a benchmark's tables and rank diagram, for any measure"))
    check = commands.add_parser("check", help="run every step of a lesson, and name its errors")
    check.add_argument("lessons", nargs="+", metavar="LESSON", help="a lesson's file or id")
    _add_plugin(check)
    publish = commands.add_parser("publish", help="write the course, or some lessons, as a site that needs no server")
    publish.add_argument("lessons", nargs="*", metavar="LESSON", help="a lesson's file or id; by default, everything")
    publish.add_argument("--out", type=Path, required=True, metavar="DIR")
    _add_plugin(publish)
    grade = commands.add_parser("grade", help="mark the files that students have handed in")
    grade.add_argument("lesson", metavar="LESSON", help="the lesson's file or id")
    grade.add_argument("files", type=Path, nargs="+", metavar="FILES", help="hand-in files, or folders of them")
    grade.add_argument("--out", type=Path, required=True, metavar="marks.csv")
    _add_plugin(grade)
    fetch = commands.add_parser("fetch", help="download one of the papers' data sets that are not included")
    fetch.add_argument("name", metavar="NAME")
    return top


def _run(run: argparse.ArgumentParser) -> None:
    run.add_argument("data", metavar="DATA", help="a catalog name, a generator such as p2:noise=1, or a file")
    run.add_argument("--pool", metavar="RECIPE", help=POOL_HELP)
    run.add_argument("--size", type=_typed(SIZE), metavar="N", help="members (default: the recipe's own)")
    run.add_argument("--methods", type=_listed, metavar="A,B", help=METHODS_HELP)
    _add_options(run, *SETUP, MEASURE, VOTING)
    run.add_argument("--json", action="store_true", help="print one JSON object; the notes on the data go to stderr")
    run.set_defaults(seed=SEED.default, measure=MEASURE.default)
    _add_plugin(run)
    _add_reading(run)


def _benchmark(benchmark: argparse.ArgumentParser) -> None:
    benchmark.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the folder to create, resume or extend"
    )
    benchmark.add_argument("--preset", choices=PRESETS, help="a published study; other options change it")
    # An option that is not given leaves the preset's value.
    study = benchmark.add_argument_group("the study", argument_default=argparse.SUPPRESS)
    study.add_argument("--datasets", type=_listed, metavar="A,B", help="catalog names or files")
    study.add_argument("--methods", type=_listed, metavar="A,B", help=METHODS_HELP)
    study.add_argument("--pool", dest="pools", type=_listed, metavar="RECIPE", help=POOL_HELP)
    study.add_argument("--size", dest="sizes", type=_sizes, metavar="N,M", help="pool sizes")
    _add_options(study, PROTOCOL, REPEATS, FOLDS, *SETUP, MEASURE, TEST)
    _add_options(benchmark, VOTING)
    benchmark.add_argument("--against", metavar="METHOD", help=AGAINST_HELP)
    benchmark.add_argument("--jobs", type=_typed(JOBS), default=-1, metavar="N", help="cores (default: all)")
    benchmark.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler, in place of local cores")
    _add_plugin(benchmark)
    _add_reading(benchmark)


def _report(report: argparse.ArgumentParser) -> None:
    report.add_argument("results", type=Path, metavar="DIR", help="a benchmark's folder, or a shipped study's name")
    report.add_argument("--out", type=Path, metavar="DIR", help="where to write (default: that folder)")
    report.add_argument("--methods", type=_listed, metavar="A,B", help="which of the study's methods to show")
    report.add_argument("--against", metavar="METHOD", help=AGAINST_HELP)
    _add_options(report, MEASURE, TEST)
    report.add_argument("--all-tables", action="store_true", help="write every table to tables.tex")
    _add_plugin(report)


def _add_plugin(command: argparse.ArgumentParser, dest: str = "command_plugins") -> None:
    about = "your own methods, pools and data sets"
    command.add_argument("--plugin", dest=dest, action="append", default=[], metavar="FILE.py", help=about)


def _add_reading(command: argparse.ArgumentParser) -> None:
    files = command.add_argument_group("reading files")
    files.add_argument("--target", metavar="COLUMN", help="the column to predict, by name or number")
    grouping = files.add_mutually_exclusive_group()
    grouping.add_argument("--group", metavar="COLUMN", help="rows that share its value stay on one side of a split")
    grouping.add_argument(
        "--no-group", dest="group", action="store_const", const=False, help="split by row, even if rows are related"
    )
    parting = files.add_mutually_exclusive_group()
    parting.add_argument(
        "--parts", metavar="COLUMN", help="the column that says train, validation or test for each row"
    )
    parting.add_argument(
        "--no-parts",
        dest="parts",
        action="store_const",
        const=False,
        help="ignore a column of parts, and split at random",
    )
    about = (
        "columns of saved labels or probabilities, which become the pool; "
        "to state a column's member or class, write MEMBER=COLUMN:CLASS, MEMBER=COLUMN or COLUMN:CLASS"
    )
    files.add_argument("--predictions", type=_listed, metavar="A,B", help=about)
    files.add_argument("--ignore", type=_listed, default=(), metavar="A,B", help="columns to leave out")
    files.add_argument(
        "--type",
        type=lambda text: text.rpartition("=")[::2],
        action="append",
        default=[],
        metavar="COLUMN=TYPE",
        help="number, category, date, text or embedding, which keeps the column, or ignore; may be repeated",
    )
    about = "the columns of numbers are a picture's pixels, as in 28x28; 28x28:COLUMN names the first of them"
    files.add_argument("--picture", metavar="HEIGHTxWIDTH", help=about)
    files.add_argument("--separator", help="comma, semicolon, tab, pipe, space, or one character")
    files.add_argument("--decimal", choices=("point", "comma"))
    files.add_argument("--header", choices=("yes", "no"))
    files.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook, or the file within a zip")
    files.add_argument("--encoding", metavar="NAME", help="a text file's encoding, such as cp1252")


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


def _add_options(command: Any, *params: Param) -> None:
    for param in params:
        choices = ("true", "false") if param.kind is bool else param.choices
        metavar = f"{{{','.join(choices)}}}" if choices else "MEMBER=N,..." if param is COSTS else "N"
        command.add_argument(f"--{param.name.replace('_', '-')}", type=_typed(param), metavar=metavar, help=param.help)
