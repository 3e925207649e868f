"""Processor time of each feature, on one thread, for a usual input and for one ten times as large.

Run: python -m benchmarks.features [PART ...]

A ratio far above 10 shows a feature that grows faster than its input. Most parts first run on a tiny input, so
that imports and compiling are not counted.
"""

import io
import json
import logging
import os
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

import dessandbox as ds
from dessandbox import cli, work
from dessandbox.experiment.inputs import DataFile
from dessandbox.screens import scenes, setups
from dessandbox.screens.blocks import Chart, DataTable, Picture, walk
from dessandbox.screens.link import Link, Supplied
from dessandbox.screens.pages import screen
from dessandbox.screens.results import OfferedResults
from dessandbox.server import sharing
from dessandbox.studies.runner import complete
from dessandbox.studies.store import open_store
from dessandbox.studies.study import Inputs, Study
from tests.server import apps

METHODS = ("knora-e", "meta-des", "ola", "br-des", "pcc-des", "uwddiv", "gate", "greedy")  # some of every family
PAGES = ("explore", "data", "pool", "compare", "losses", "chains", "diversity")
LESSON = """format = 2
title = "Neighbours"
about = "A lesson on a file."
data = "rows.csv"

[[step]]
title = "More neighbours"
page = "explore"
settings = { method = "ola", size = 10, max_rows = 20000 }
look = "OLA gets {accuracy:.0%}."
task = "Raise k."
invites = ["k"]
goal = ["k > 10"]
then = { k = 13 }
answer = "It gets {accuracy:.0%}."
"""


def table(rows, features=12, classes=3):
    """Numbers with a few gaps, a column of text, and the class."""
    X, y = make_classification(rows, features, n_informative=8, n_classes=classes, class_sep=1.5, random_state=rows)
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame(X.round(7)).add_prefix("x").mask(rng.random(X.shape) < 0.01)
    return frame.assign(town=rng.choice(["north", "south", "east"], rows), label=[f"class {code}" for code in y])


def write_table(rows):
    table(rows).to_csv("rows.csv", index=False)
    return "rows.csv"


def python(rows):
    path = write_table(rows)
    data = yield "read_dataset", lambda: ds.read_dataset(path)
    scene = yield "explore: split, and build 30 trees", lambda: ds.explore(data, size=30)
    for id in METHODS:
        yield f"fit and select: {id}", partial(scene.trial.run, id)
    yield "compare", scene.compare
    verdict = yield "verdict", scene.verdict
    winner = yield "verdict.winner", lambda: verdict.winner
    yield "winner.predict, one row", lambda: winner.predict(data.X.head(1))
    yield "where", scene.where
    yield "save as SVG", lambda: scene.save("scene.svg")
    yield "save as HTML, one method", lambda: scene.save("scene.html")


def wide(columns):
    frame = table(300, columns)
    frame.to_csv("rows.csv", index=False)
    yield "read_dataset", lambda: ds.read_dataset("rows.csv")
    yield "explore a DataFrame, with 10 trees", lambda: ds.explore(frame, "label", size=10)


def command(*words):
    scenes.forget_all()  # as in a new process
    with redirect_stdout(io.StringIO()), redirect_stderr(said := io.StringIO()):
        assert cli.main(words) == 0, said.getvalue()


def commands(rows):
    path = write_table(rows)
    yield "run", partial(command, "run", path, "--size=30")
    study = f"--datasets={path}", "--size=30", "--methods=knora-e,ola,best", "--repeats=2", "--jobs=1"
    yield "benchmark, two splits", partial(command, "benchmark", *study, "--out=results")


def lessons(rows):
    file = DataFile.of("rows.csv", Path(write_table(rows)).read_bytes())
    Path("lesson.toml").write_text(LESSON)
    yield "check", partial(command, "check", "lesson.toml")
    yield "publish", partial(command, "publish", "lesson.toml", "--out=site")
    Path("answers").mkdir()
    link = f"explore?data=upload&file=rows.csv&digest={file.short_digest}&method=ola&size=10&max_rows=20000"
    for student in range(30):
        answers = {"name": f"Student {student}", "1": f"{link}&k={5 + student % 10}"}
        Path(f"answers/{student}.json").write_text(json.dumps({"format": 1, "lesson": "lesson", "answers": answers}))
    yield "grade, 30 students", partial(command, "grade", "lesson.toml", "answers", "--out=marks.csv")
    assert pd.read_csv("marks.csv").score.sum() == 12
    work.supervisor.current = work.supervisor.Supervisor()  # grade leaves the app's memory limits on


def show(page, settings, supplied):
    """Make a screen with its charts, tables and pictures."""
    made = screen(Link(page, dict(settings), supplied))
    assert not made.failure, made.failure
    for block in walk(made.blocks):
        if isinstance(block, Chart | DataTable | Picture):
            block.view() if isinstance(block, Picture) else block.make()


def uploaded(frame):
    """The settings of a link to all rows of this table with 30 trees, and the file that goes with it."""
    file = DataFile.of("rows.csv", frame.to_csv(index=False).encode())
    return setups.upload_settings(file) | {"max_rows": "20000", "pool": "bagged-trees", "size": "30"}, Supplied(file)


def pages(rows):
    settings, supplied = uploaded(table(rows))
    for page in PAGES:
        for visit in ("first", "second"):
            yield f"{page}, {visit} visit", partial(show, page, settings, supplied)
    for built in ("1", "2"):
        building = settings | {"pool_view": "building", "built": built}
        yield f"pool being built, member {built}", partial(show, "pool", building, supplied)


def upload(rows):
    """The Data page with its form, in Streamlit's test harness. The file has 50 columns."""
    content, app = table(rows, 48).to_csv(index=False).encode(), apps.open_app("data")

    def change(widget, value):
        assert not apps.complaints(apps.checked(widget.set_value(value).run()))

    yield "upload the file", lambda: change(app.file_uploader[0], ("rows.csv", content, "text/csv"))
    yield "draw the page again", app.run
    yield "open Format", partial(apps.opened, app, "Format")
    yield "change the test share", lambda: change(app.slider(key="set-test_share"), 0.3)
    yield "change the target", lambda: change(app.selectbox(key="reading-target"), "town")


def results(runs):
    """A study of ten data sets, in which every run is a copy of one."""
    names, iris = tuple(f"set {number}" for number in range(10)), ds.load_dataset("iris")
    study = Study(names, ("knora-e", "ola", "best", "ensemble"), ("bagged-stumps",), repeats=runs // 10).checked()
    inputs = Inputs(dict.fromkeys(names, iris))
    [record] = complete(replace(study, datasets=names[:1], repeats=1), inputs, "first", jobs=1).records.values()
    *earlier, last = study.runs()
    with open_store(Path("many"), study, inputs) as store:
        for run in earlier:
            store.results.records[run] = record | run._asdict() | {"study": store.results.stamp(run.dataset)}
        store.write("runs.jsonl")
        yield "store one more run", partial(store.add, record | last._asdict())
    supplied = Supplied(results=OfferedResults(is_host=True))
    for visit in ("first", "second"):
        yield f"benchmark page, {visit} visit", partial(show, "benchmark", {"result": "folder:many"}, supplied)
    yield "report command", partial(command, "report", "many")


def saving(rows):
    """Saving from the app has a deadline by the clock, so on a busy machine it gets less processor time."""
    settings, supplied = uploaded(table(rows, classes=26))
    made = screen(Link("explore", settings | {"method": "knora-e"}, supplied))
    others = ["ola", "meta-des", "pcc-des", "uwddiv", "gate"]
    yield "Save this page: 6 methods, 26 classes", partial(sharing._web_page, made, others)


# Each part's unit, and its tiny, usual and large sizes. The large study has a hundred times the runs.
PARTS = {
    python: ("rows", 300, 2000, 20_000),
    wide: ("columns", 20, 200, 2000),
    commands: ("rows", 300, 2000, 20_000),
    lessons: ("rows", None, 1000, 10_000),
    pages: ("rows", 300, 1000, 10_000),
    upload: ("rows", 300, 11_000, 110_000),
    results: ("runs", 20, 50, 5000),
    saving: ("rows", None, 2000, 20_000),
}


def timings(part, size):
    """Seconds by step. A part yields each step's name and function, and is sent the function's result."""
    scenes.forget_all()
    seconds, result = {}, None
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        steps = part(size)
        while True:
            try:
                name, step = steps.send(result)
            except StopIteration:
                return seconds
            started = time.process_time()
            result = step()
            seconds[name] = time.process_time() - started


def main(names):
    by_name = {part.__name__: part for part in PARTS}
    if unknown := set(names) - by_name.keys():
        sys.exit(f"There is no part named {unknown.pop()!r}. Choose from {', '.join(by_name)}.")
    logging.disable(logging.WARNING)  # Streamlit remarks on every call from outside its server
    os.environ.pop("DESSANDBOX_RESULTS", None)
    with ds.workers(1), threadpool_limits(1):
        for part in map(by_name.get, names or by_name):
            unit, tiny, usual, large = PARTS[part]
            if tiny:
                timings(part, tiny)
            before, after = timings(part, usual), timings(part, large)
            print(f"\n{part.__name__:40}{f'{usual:,} {unit}':>14}{f'{large:,} {unit}':>14}{'ratio':>8}")
            for name, seconds in before.items():
                print(f"  {name:38}{seconds:12.3f} s{after[name]:12.3f} s{after[name] / seconds:8.1f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
