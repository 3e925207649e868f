"""Processor time of each feature, on one thread, for a usual input and for one ten times as large.

Run: python -m benchmarks.features [PART ...]

Without names it runs every part, which takes several minutes. `--help` lists them.

A ratio far above 10 shows a feature that grows faster than its input. Most parts first run on a tiny input, so
that imports and compiling are not counted.
"""

import argparse
import io
import json
import logging
import os
import tempfile
import time
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

import dessandbox as ds
from dessandbox import cli, work
from dessandbox.data.reading.settings import Reading
from dessandbox.experiment.inputs import DataFile
from dessandbox.lessons.files import find_lesson
from dessandbox.screens import scenes, setups
from dessandbox.screens.blocks import Chart, DataTable, Picture, walk
from dessandbox.screens.link import Link, Supplied
from dessandbox.screens.pages import screen
from dessandbox.screens.results import OfferedResults
from dessandbox.screens.stage.frames import frame as stage_frame
from dessandbox.server import sharing
from dessandbox.studies.runner import complete
from dessandbox.studies.store import open_store
from dessandbox.studies.study import Inputs, Study
from tests.server import apps

METHODS = ("knora-e", "meta-des", "ola", "br-des", "pcc-des", "uwddiv", "gate", "greedy")  # some of every family
PAGES = ("explore", "data", "pool", "compare", "losses", "chains", "diversity")
COSTS = {"tiny": 1, "small": 2, "medium": 5, "large": 20, "huge": 60}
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


def uploaded(frame, **reading):
    """The settings of a link to all rows of this table with 30 trees, and the file that goes with it."""
    file = replace(DataFile.of("rows.csv", frame.to_csv(index=False).encode()), reading=Reading.of(reading))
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


def related(rows):
    """Reading tables whose rows are related in different ways, and the two answers of a verdict on one of them."""
    rng = np.random.default_rng(rows)
    subject = rng.permutation(rows) // 5
    visits = table(rows).iloc[subject].reset_index(drop=True)
    noise = pd.DataFrame(rng.normal(size=(rows, 12))).add_prefix("x")
    answers = pd.DataFrame(rng.integers(3, size=(rows, 8))).add_prefix("q")
    tables = {
        "unrelated rows": table(rows),
        "a survey": answers.assign(label=answers.q0 + answers.q1 + rng.integers(3, size=rows) > 3),
        "copies": visits,
        "near copies": visits.assign(**(visits[noise.columns] + 0.02 * noise)),
        "numbered patients": visits.assign(**(visits[noise.columns] + 0.5 * noise), patient=subject),
        "a series": noise.cumsum().assign(label=rng.integers(2, size=rows).repeat(20)[:rows]),
    }
    for name, frame in tables.items():
        frame.to_parquet(f"{name}.parquet")
    yield "read with group=False", partial(ds.read_dataset, "unrelated rows.parquet", group=False)
    for name in tables:
        yield f"read {name}", partial(ds.read_dataset, f"{name}.parquet")
    scene = ds.explore(tables["copies"].head(rows // 10), "label", size=10)
    yield "verdict on a tenth of the copies", scene.verdict


def draw_stage(scene):
    """The frames that the stage first asks for."""
    for key in ("info", "display", "votes|rows-0", "answers|knora-e|rows-0"):
        stage_frame(scene.cached, key)


def shown_rows(frame, reading, flags, pool="bagged-trees"):
    """The steps that texts, embeddings and pictures share."""
    frame.to_csv("rows.csv", index=False)
    data = yield "read_dataset", lambda: ds.read_dataset("rows.csv", "label", **reading)
    scene = yield f"explore, with 30 {pool}", lambda: ds.explore(data, pool=pool, size=30)
    yield "where", scene.where
    if scene.display:
        yield "the stage's first frames", partial(draw_stage, scene)
    yield "save as SVG", lambda: scene.save("scene.svg")
    yield "run, with ten members", partial(command, "run", "rows.csv", f"--pool={pool}", "--size=10", *flags)
    settings, supplied = uploaded(frame, **reading)
    settings |= {"pool": pool, "size": "10"}
    for page in ("data", "explore", "pool"):
        yield f"{page} page, with ten members", partial(show, page, settings, supplied)
    yield "pool page, who is chosen where", partial(show, "pool", settings | {"pool_view": "chosen"}, supplied)


def texts(rows):
    """Each text joins two of the built-in sentences, and has the class of the first."""
    data, rng = ds.load_dataset("sentences"), np.random.default_rng(rows)
    sentences = data.X[data.display.column].to_numpy()
    first, second = rng.integers(len(sentences), size=(2, rows))
    frame = pd.DataFrame({"text": sentences[first] + " " + sentences[second], "label": data.y.to_numpy()[first]})
    yield from shown_rows(frame, {"types": {"text": "text"}}, ["--type=text=text"])


def embeddings(rows):
    X, y = make_classification(rows, 96, n_informative=20, random_state=rows)
    yield from shown_rows(pd.DataFrame({"vector": X.round(4).tolist(), "label": y}), {}, [])


def pictures(rows):
    """Noisy digits of 16 by 16 pixels."""
    digits, rng = ds.load_dataset("digits"), np.random.default_rng(rows)
    drawn = rng.integers(len(digits.y), size=rows)
    enlarged = np.kron(digits.X.to_numpy()[drawn].reshape(-1, 8, 8), np.ones((2, 2), dtype=int)).reshape(rows, -1)
    frame = pd.DataFrame(enlarged + rng.integers(8, size=enlarged.shape)).add_prefix("p")
    frame["label"] = digits.y.to_numpy()[drawn]
    yield from shown_rows(frame, {"picture": "16x16"}, ["--picture=16x16"], "patches")


def boosting(rows):
    frame = table(rows)
    yield "explore, with 100 stumps", lambda: ds.explore(frame, "label", pool="boosted-stumps", size=100)
    yield "run", partial(command, "run", write_table(rows), "--pool=boosted-stumps", "--size=100", "--methods=ola")
    for name, columns in {"12 columns": frame, "2 columns": frame[["x0", "x1", "label"]]}.items():
        settings, supplied = uploaded(columns)
        settings |= {"pool": "boosted-stumps", "size": "100", "pool_view": "building"}
        for built in ("1", "2", "100"):
            yield f"growth on {name}, member {built}", partial(show, "pool", settings | {"built": built}, supplied)


def priced_table(rows):
    """Features, and five members' saved probabilities of four classes. The dearer members are better."""
    frame, rng = table(rows, classes=4), np.random.default_rng(rows)
    frame["label"] = frame.label.str.removeprefix("class ")
    truth = pd.get_dummies(frame.label)
    for skill, member in enumerate(COSTS, start=2):
        odds = np.exp(0.5 * skill * truth + rng.normal(size=truth.shape))
        frame = frame.join(odds.div(odds.sum(axis=1), axis=0).add_prefix(f"{member}_"))
    return frame, [f"{member}_{name}" for member in COSTS for name in truth]


def costs(rows):
    frame, columns = priced_table(rows)
    frame.to_csv("rows.csv", index=False)
    data = yield "read_dataset, with predictions", lambda: ds.read_dataset("rows.csv", "label", predictions=columns)
    scene = yield "explore", lambda: ds.explore(data, costs=COSTS)
    for id in ("router", "cascade"):
        method = yield f"fit: {id}", partial(scene.trial.fitted, id)
        yield f"route the test rows: {id}", partial(method.route, scene.parts.raw_test)
    yield "frontier", scene.frontier
    yield "the verdict's saving", partial(scene.cached.saving, "accuracy", None)
    yield "the rest of the verdict", scene.verdict
    yield "where", partial(scene.where, "router")
    prices = ",".join(f"{member}={cost}" for member, cost in COSTS.items())
    flags = "--target=label", f"--predictions={','.join(columns)}", f"--costs={prices}"
    yield "run --predictions --costs", partial(command, "run", "rows.csv", *flags)
    settings, supplied = uploaded(frame, target="label", predictions=columns)
    settings |= {"pool": "from-file", "costs": prices}
    yield "explore page, with the cascade", partial(show, "explore", settings | {"method": "cascade"}, supplied)
    for visit in ("first", "second"):
        yield f"chart of costs, {visit} visit", partial(show, "compare", settings | {"compare_view": "cost"}, supplied)


def fitted(rows):
    """A user's fitted forest, which is first checked for having seen the rows."""
    X, y = make_classification(2 * rows, 12, n_informative=8, random_state=rows)
    forest = RandomForestClassifier(30, random_state=0).fit(X[:rows], y[:rows])
    scene = yield "explore", lambda: ds.explore(X[rows:], y[rows:], pool=forest)
    yield "check that the rows are new", scene.cached.seen_rows


def start(rows):
    """The steps of the lesson Start, in order. It has 1,000 rows itself."""
    for number, step in enumerate(find_lesson("start")[1].steps, start=1):
        settings = step.settings(revealed=False)
        settings |= {"rows": str(rows)} if settings["data"] == "p2" else {}
        settings |= {"row": "0"} if "row" in settings else {}
        yield f"step {number}", partial(show, step.page, settings, Supplied())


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
    related: ("rows", 1000, 10_000, 100_000),
    texts: ("rows", 200, 1000, 10_000),
    embeddings: ("rows", 200, 500, 5000),
    pictures: ("rows", 200, 500, 5000),
    boosting: ("rows", 200, 1000, 10_000),
    costs: ("rows", 300, 2000, 20_000),
    fitted: ("rows", 300, 2000, 20_000),
    start: ("rows", 200, 500, 5000),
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


def main():
    by_name = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(description="Time each feature at two sizes.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(by_name)}")
    names = parser.parse_args().parts
    if unknown := set(names) - by_name.keys():
        parser.error(f"There is no part named {unknown.pop()!r}. Choose from {', '.join(by_name)}.")
    warnings.simplefilter("ignore", UserWarning)  # the reader's notes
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
    main()
