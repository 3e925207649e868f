"""A study's measure decides how its methods are run, and reports by another say so."""

from dataclasses import replace

import pytest

import dessandbox as ds
from dessandbox import cli
from dessandbox.studies import exports
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.study import Study
from tests.tabs import Tab

DATA = "moons:imbalance=6:noise=3:rows=400"
SETUP = ds.Setup(DATA, "local-linear", size=12)
SMALL = {"pools": "local-linear", "sizes": 12, "repeats": 1, "jobs": 1}
CHOSEN = "For Best member and Greedy ensemble, members were chosen by balanced accuracy, not by F1."


@pytest.fixture(scope="module")
def trial():
    return SETUP.trial()


def test_static_methods_go_by_the_measure_and_other_reports_say_so(trial, tmp_path, monkeypatch):
    methods = ["ola", "best", "greedy", "best:measure=accuracy", "best:measure=balanced_accuracy"]
    results = ds.run_study([DATA], methods, measure="balanced_accuracy", out=tmp_path / "out", **SMALL)
    scores = results.table().set_index("spec").balanced_accuracy
    assert list(scores.index) == methods[:4] and scores["best"] > scores["best:measure=accuracy"]
    for id in ("best", "greedy"):
        assert scores[id] == trial.run(f"{id}:measure=balanced_accuracy").balanced_accuracy
    assert "were chosen" not in exports.summary(results, ReportOptions.of(results, methods[:3], "best"))
    options = ReportOptions.of(results, methods[:3], measure="f1")
    captions = [line for line in exports.tables_tex(results, options).splitlines() if line.startswith(r"\caption")]
    assert all(CHOSEN in text for text in (*captions, exports.summary(results, options)))
    assert CHOSEN in exports.report_html(results, options)
    monkeypatch.setenv("DESSANDBOX_RESULTS", str(tmp_path))
    assert CHOSEN in Tab("benchmark?result=folder:out&measure=f1").words


def test_a_folder_goes_on_choosing_by_its_first_measure(tmp_path, capsys):
    settings = SMALL | {"measure": "balanced_accuracy"}
    whole = ds.run_study([DATA], ["best", "greedy"], out=tmp_path / "whole", **settings | {"repeats": 2})
    ds.run_study([DATA], ["best", "greedy"], out=tmp_path / "grown", **settings)
    words = ["benchmark", f"--out={tmp_path / 'grown'}", "--measure=f1", "--jobs=1"]
    assert cli.main([*words, "--repeats=2"]) == 0
    assert ds.load_results(tmp_path / "grown") == whole and CHOSEN in capsys.readouterr().out
    assert cli.main([*words, "--methods=best:measure=f1"]) == 0
    assert ds.load_results(tmp_path / "grown").study.methods == ("best", "greedy", "best:measure=f1")


@pytest.mark.parametrize("measure", ["accuracy", "auc"])
@pytest.mark.parametrize("voting", [None, "hard"])
def test_auc_is_from_soft_votes_unless_the_user_says_otherwise(trial, tmp_path, measure, voting):
    results = ds.run_study([DATA], ["knora-u", "knn"], measure=measure, voting=voting, out=tmp_path, **SMALL)
    soft, hard = (trial.run(f"knora-u:voting={one}").score("auc") for one in ("soft", "hard"))
    assert soft != hard and results.table().auc[0] == (hard if voting else soft)
    text = exports.summary(results, ReportOptions.of(results, against="knora-u", measure="auc"))
    assert ("shares of a hard vote" in text) == bool(voting)


def test_a_comparison_that_is_repeated_states_its_measure_once():
    study = Study.of(SETUP, ["greedy:measure=f1", "best:measure=mcc"], 12, "f1")
    assert (study.methods, study.measure) == (("greedy", "best:measure=mcc"), "f1")
    assert len(replace(study, methods=("ola", "ola:voting=hard", "ola:k=7")).checked().methods) == 2
