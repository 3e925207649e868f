"""Splits, presets, the call from Python, and studies that grow."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox import cli
from dessandbox.studies import runner
from dessandbox.studies.presets import PRESETS
from dessandbox.studies.study import Inputs, Study
from tests.servers import ROOT

SMALL = {"pools": ["bagged-stumps"], "sizes": 3, "jobs": 1}
IRIS = ds.load_dataset("iris")


def splits(study, name="iris", data=IRIS):
    study = replace(study, datasets=(name,)).checked()
    return [study.split(study.setup(run, Inputs({name: data})), run.run) for run in study.runs()]


def sizes(parts):
    return len(parts.y_train), len(parts.y_val), len(parts.y_test)


def test_cruzs_protocol():
    study = PRESETS["cruz"].checked()
    found = splits(study, "moons", ds.load_dataset("moons", rows=400))
    assert [sizes(parts) for parts in found] == [(200, 100, 100)] * 20
    assert (study.pools, study.sizes) == (("bagged-perceptrons",), (100,))
    assert {ds.METHODS[id].params["k"].default for id in study.methods[:-3]} == {7}


def test_any_shares_and_folds():
    study = Study((), ("ola",), ("mixed",), repeats=1)
    assert sizes(splits(replace(study, val_share=0.8, test_share=0.1))[0]) == (15, 120, 15)
    assert [sizes(one) for one in splits(replace(study, protocol="cv", folds=10, val_share=0.3))] == [(90, 45, 15)] * 10
    for change, cause in [({"val_share": 0.8}, "sum to under 1"), ({"folds": 3}, "for the cv protocol")]:
        with pytest.raises(ds.UserError, match=cause):
            splits(replace(study, **change))


def test_unshuffled_folds_are_the_same_blocks_in_every_repeat():
    found = splits(Study((), ("ola",), ("mixed",), "cv-unshuffled", repeats=2))
    assert [list(parts.y_test.index) for parts in found] == np.arange(150).reshape(5, 30).tolist() * 2
    assert set(found[0].y_val.index) != set(found[5].y_val.index)


def test_python_does_what_the_command_does(tmp_path):
    words = "benchmark --datasets iris --methods ola,knn --pool bagged-stumps --size 3 --repeats 2 --jobs 1"
    assert cli.main([*words.split(), "--voting=soft", "--measure=auc", f"--out={tmp_path / 'a'}"]) == 0
    results = ds.run_study(
        ["iris"], [ds.OverallLocalAccuracy, "knn"], repeats=2, voting="soft", measure="auc", out=tmp_path / "b", **SMALL
    )
    assert results.study.methods == ("ola:voting=soft", "knn")
    for name in ("study.json", "runs.jsonl", "results.csv", "tables.tex", "ranks.svg"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    first = results.table().iloc[0]
    assert np.trace(first.confusion) / np.sum(first.confusion) == pytest.approx(first.accuracy)


def test_a_study_computes_only_what_is_new_and_ends_as_if_done_at_once(tmp_path, monkeypatch):
    ds.run_study(["iris"], ["ola"], repeats=2, out=tmp_path / "grown", **SMALL)
    scored, score = [], runner._scores
    monkeypatch.setattr(runner, "_scores", lambda trial, spec: scored.append(spec.id) or score(trial, spec))
    for datasets, methods, repeats, new in [
        (["iris"], ["best"], 2, ["best"] * 2),
        (["wine"], ["best", "ola:k=7"], 2, ["ola", "best"] * 2),
        (["wine", "iris"], ["ola"], 3, ["ola", "best"] * 2),
        (["iris"], ["ola"], 1, []),
    ]:
        ds.run_study(datasets, methods, repeats=repeats, out=tmp_path / "grown", **SMALL)
        assert scored == new
        scored.clear()
    ds.run_study(["iris", "wine"], ["ola", "best"], repeats=3, out=tmp_path / "whole", **SMALL)
    for name in ("study.json", "runs.jsonl", "tables.tex"):
        assert (tmp_path / "grown" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    grown = ds.run_study(["iris", "wine"], ["ola"], ["mixed"], sizes=4, repeats=1, jobs=1, out=tmp_path / "grown")
    assert len(grown.records) == 2 * 2 * 2 * 3 and not grown.pending


def test_a_catalog_set_need_not_be_named_again_but_ones_own_must(tmp_path):
    ds.run_study(["iris", ds.Dataset(IRIS.X, IRIS.y, "mine")], ["ola"], repeats=1, out=tmp_path, **SMALL)
    before = (tmp_path / "study.json").read_bytes()
    with pytest.raises(ds.UserError, match="the data set mine, which the new runs need too"):
        ds.run_study(["iris"], ["best"], repeats=1, out=tmp_path, **SMALL)
    assert (tmp_path / "study.json").read_bytes() == before
    results = ds.run_study({"mine": IRIS}, ["best"], repeats=1, out=tmp_path, **SMALL)
    assert len(results.table()) == 4 and results.command is None


def test_own_unfitted_models_on_an_own_table(tmp_path):
    models = {"bayes": GaussianNB(), "tree": DecisionTreeClassifier(), "line": make_pipeline(LogisticRegression(C=0.1))}
    data, settings = {"flowers": (IRIS.X.assign(kind=IRIS.y), "kind")}, {"repeats": 2, "jobs": 1, "out": tmp_path}
    table = ds.run_study(data, ["knora-u"], [models, "bagged-stumps"], **settings).table()
    assert table.groupby("pool").members.max().to_dict() == {"bagged-stumps": 50, "own": 3}
    assert table.accuracy[table.pool == "own"].min() > 0.85 and not hasattr(models["bayes"], "classes_")
    assert len(ds.run_study(data, ["best"], [models], **settings).table()) == 8
    with pytest.raises(ds.UserError, match="other models"):
        ds.run_study(data, ["ola"], [models | {"line": make_pipeline(LogisticRegression(C=1))}], **settings)


@pytest.mark.parametrize(("given", "tested"), [({}, 40), ({"val_share": 0.25}, 60), ({"protocol": "cv"}, 16)])
def test_fitted_models_get_no_training_rows(given, tested, tmp_path):
    data = ds.load_dataset("moons", rows=160)
    models = [model.fit(data.X[:80], data.y[:80]) for model in (GaussianNB(), LogisticRegression())]
    unseen = {"unseen": (data.X[80:], data.y[80:])}
    table = ds.run_study(unseen, ["ola"], models, repeats=1, jobs=1, out=tmp_path, **given).table()
    assert np.sum(table.confusion[0]) == tested


SCRIPT = """
import sys
import dessandbox as ds
from sklearn.ensemble import BaggingClassifier

@ds.register("mine")
class Mine(ds.LocalMethod):
    def _judge(self, region):
        return ds.Judgement(region.right.mean(axis=1) > BAR)

ds.run_study(["iris"], ["mine"], BaggingClassifier(n_estimators=3), repeats=int(sys.argv[1]), jobs=1, out=sys.argv[2])
"""


def test_a_script_with_its_own_method_goes_on_until_the_method_changes(tmp_path):
    def run(repeats, bar, lines_above=0):
        (script := tmp_path / "study.py").write_text("\n" * lines_above + SCRIPT.replace("BAR", bar))
        words = [sys.executable, "-c", f"__import__('runpy').run_path({str(script)!r}, run_name='__main__')"]
        return subprocess.run([*words, str(repeats), tmp_path / "out"], cwd=ROOT, capture_output=True, text=True).stderr

    assert run(1, "0.5") == run(2, "0.5", lines_above=3) == ""
    assert "before its plug-in was edited" in run(3, "0.6")
    assert len(ds.load_results(tmp_path / "out").records) == 2


def test_a_pool_that_does_not_come_out_the_same_takes_no_new_method(tmp_path):
    class Fickle(GaussianNB):
        def fit(self, X, y):
            return super().fit(X, np.random.default_rng().permutation(y))

    settings = {"pools": [[Fickle(), Fickle(), Fickle()]], "repeats": 3, "jobs": 1, "out": tmp_path}
    ds.run_study(["iris"], ["ola"], **settings)
    with pytest.raises(ds.UserError, match="differs from the one"):
        ds.run_study(["iris"], ["best"], **settings)


def test_a_folder_gives_its_settings_and_its_plugins_names_to_later_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    IRIS.X.assign(kind=IRIS.y).to_csv("mine.csv", index=False)
    (tmp_path / "mine.py").write_text(
        "import dessandbox as ds\n@ds.register('mine', 'My rule')\nclass Mine(ds.KnoraUnion): pass\n"
        "@ds.register('typo')\nclass Typo(ds.LocalMethod):\n    def _judge(self, region): return region.rihgt\n"
    )
    first = "--datasets mine.csv --target kind --methods mine,typo --plugin mine.py --size 3 --seed 7 --repeats 2"
    for words in (first, "--methods ola"):
        assert cli.main(["benchmark", *words.split(), "--voting=soft", "--jobs=1", "--out=out"]) == 0
        ds.METHODS.pop("mine", None), ds.METHODS.pop("typo", None)
    assert "(mine.py, line 6)" in capsys.readouterr().out and len(ds.load_results("out").table()) == 6
    assert cli.main(["report", "out", "--methods=ola,mine", "--against=mine", "--measure=auc"]) == 0
    tables = (tmp_path / "out/tables.tex").read_text()
    assert "OLA & My rule" in tables and "2 random splits, testing on 20\\% of the rows. Votes are soft." in tables
    assert "hard voting" not in tables
