"""Test rows that the data names stay its test rows."""

import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import dessandbox as ds
from dessandbox import cli
from dessandbox.data.drawing import Drawing
from dessandbox.errors import ReadingWarning
from dessandbox.studies import exports
from dessandbox.studies.report import Report
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.sections import sections_of
from dessandbox.studies.study import Inputs, Study
from tests.tabs import Tab

PROTOCOLS = ["holdout", "cv", "cv-unshuffled"]
SMALL = {"methods": ["ola", "majority"], "pools": "bagged-stumps", "sizes": 3, "jobs": 1}
NO_TEST = "so no t-test is run on them"


def later_year(parts=("train", "train", "train", "val", "test")):
    """The rule that the other rows follow is reversed in the last 40, so those score 0."""
    rng = np.random.default_rng(0)
    high = rng.permutation(200) % 2 == 0
    kind = np.where(high == (np.arange(200) < 160), "x", "y")
    return pd.DataFrame({"a": 2 * high + rng.random(200), "split": np.repeat(parts, 40), "kind": kind})


@pytest.fixture
def file(tmp_path):
    def save(*parts):
        later_year(*parts).to_csv(tmp_path / "later.csv", index=False)
        return tmp_path / "later.csv"

    return save


def splits(setup, protocol):
    study = replace(Study.of(setup, ["ola"], 1), protocol=protocol, repeats=2, val_share=0.2, test_share=0.2)
    inputs = Inputs({setup.data_name: setup.dataset()}, setup.pool if setup.has_fitted_models else None)
    found = (study.split(study.setup(run, inputs), run.run) for run in study.runs())
    return [[frozenset(y.index) for y in (one.y_train, one.y_val, one.y_test)] for one in found]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("fourth", ["val", "train"])
def test_every_run_tests_on_the_named_rows(file, protocol, fourth):
    found = splits(ds.Setup(file(["train"] * 3 + [fourth, "test"])), protocol)
    assert {test for _, _, test in found} == {frozenset(range(160, 200))}
    assert all(train | val == set(range(160)) for train, val, _ in found)
    assert len({val for _, val, _ in found}) == (1 if fourth == "val" else len(found))


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("fourth", ["val", "test"])
def test_fitted_models_are_scored_only_on_named_test_rows(file, protocol, fourth):
    with pytest.warns(ReadingWarning, match="names the parts"):
        data = ds.read_dataset(file(["train"] * 3 + [fourth, "test"]))
    found = splits(ds.Setup(data, [GaussianNB().fit(data.X[:120], data.y[:120])]), protocol)
    assert all(not train and val | test == set(range(120, 200)) for train, val, test in found)
    tests = {test for _, _, test in found}
    assert tests == {frozenset(range(160, 200))} if fourth == "val" else len(tests) > 1


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_named_rows_get_their_true_score_and_no_test(file, tmp_path, protocol):
    with pytest.warns(ReadingWarning, match="names the parts"):
        results = ds.run_study([file()], protocol=protocol, repeats=2, out=tmp_path / "out", **SMALL)
    assert set(results.table().query("spec == 'ola'").accuracy) == {0}
    options = ReportOptions.of(results)
    tables = "".join(line for line in exports.tables_tex(results, options).splitlines() if "%" not in line[:1])
    page = exports.report_html(results, options).partition("</code>")[2]
    for text in (tables, page, exports.summary(results, options), (tmp_path / "out/ranks.svg").read_text("utf-8")):
        assert NO_TEST in text
        assert not any(
            words in text for words in ("↑", "(+)", "uparrow", "random split", "cross-validation", "resampled")
        )


def test_only_the_data_sets_that_name_test_rows_go_untested(file, tmp_path, monkeypatch):
    with pytest.warns(ReadingWarning, match="names the parts"):
        results = ds.run_study([file(), "iris"], out=tmp_path / "out", **SMALL)
    [report] = Report.each(results, ReportOptions.of(results))
    assert sections_of(report)["wins"]().tables[0].cells.iloc[0].to_dict() == {
        "wins": "0",
        "ties": "0",
        "losses": "1",
        "not tested": "1",
    }
    cells = sections_of(report)["scores"]().tables[0].cells["Majority class"]
    assert "↓" in cells["iris"] and "↑" not in cells["later.csv"]
    monkeypatch.setenv("DESSANDBOX_RESULTS", str(tmp_path))
    assert any(NO_TEST in text for text in Tab("benchmark?result=folder:out").texts("warning"))


def test_a_dataset_keeps_its_named_rows_until_told_otherwise(file, tmp_path):
    for name, reading in [("named", None), ("random", {"parts": False})]:
        with pytest.warns(ReadingWarning, match="names the parts"):
            results = ds.run_study([ds.read_dataset(file())], reading=reading, repeats=2, out=tmp_path / name, **SMALL)
        assert (results.table().query("spec == 'ola'").accuracy.max() == 0) == (name == "named")


def test_one_step_splits_at_random_again(file, tmp_path):
    results = ds.run_study([file()], reading={"parts": False}, out=tmp_path / "out", **SMALL)
    assert results.table().query("spec == 'ola'").accuracy.mean() > 0.7 and "--no-parts" in results.command
    assert NO_TEST not in exports.summary(results, ReportOptions.of(results))


def test_a_drawing_is_split_anew_and_has_a_short_name_and_a_whole_command(tmp_path):
    rng = np.random.default_rng(0)
    drawing = Drawing().adding(rng.uniform(0, 6, (8, 2)), "A").adding(rng.uniform(4, 10, (8, 2)), "C")
    setup = ds.Setup(f"drawn:points={drawing}")
    first, second = splits(setup, "holdout")
    assert first[2] == set(setup.split().y_test.index) != second[2]
    words = f"benchmark --datasets drawn:points={drawing} --pool custom:members=3knn-bag --off 1 --methods ola"
    assert cli.main([*words.split(), "--repeats", "2", "--jobs", "1", "--out", str(tmp_path)]) == 0
    results = ds.load_results(tmp_path)
    table = results.table()
    assert (len(table.dataset[0]), set(table.status), set(table.members)) == (len("drawn-3fa9c1"), {"ok"}, {2})
    assert set(words.split()) <= set(shlex.split(results.command))
