"""Classifiers, short names and the oracle in a study, and adding to a study of one's own data."""

import importlib
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import dessandbox as ds
from dessandbox import cli
from dessandbox.data.reading.settings import Reading
from dessandbox.experiment.entrants import rival_id
from dessandbox.methods.registry import RIVALS
from dessandbox.methods.rival import Rival
from dessandbox.studies import exports
from dessandbox.studies.report import Report
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.sections import sections_of
from tests.tabs import Tab

SMALL = {"pools": "bagged-stumps", "sizes": 3, "repeats": 2, "jobs": 1}
ODD = "=<img src=x>, 50% & $a_b$"
IRIS = ds.load_dataset("iris")


class Broken(GaussianNB):
    def fit(self, X, y):
        raise RuntimeError("no luck")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("named") / "out"
    data = [f"moons:rows=100:noise={noise}" for noise in range(5)]
    methods = {"Bound": "oracle", "Ours": "knora-e:k=3", ODD: SVC(), "Bayes": GaussianNB()}
    ds.run_study(data, methods, out=out, **SMALL | {"sizes": [3, 5]})
    return out


def test_a_study_needs_no_folder_and_begins_with_the_scenes_split():
    methods = {"Ours": "knora-e:k=3", "AdaBoost": AdaBoostClassifier(n_estimators=5)}
    table = ds.run_study(["wine"], methods, **SMALL).table()
    assert table.name.tolist() == ["Ours", "AdaBoost"] * 2
    scene = ds.explore("wine", pool="bagged-stumps", size=3)
    assert table.log_loss[:2].tolist() == scene.compare(methods).log_loss.tolist()


def test_workers_give_the_same_scores():
    class Local(ExtraTreeClassifier):
        pass

    tables = [ds.run_study(["sonar"], [Local(), "ola"], **SMALL | {"jobs": jobs}).table() for jobs in (1, 2)]
    pd.testing.assert_frame_equal(*tables)
    assert set(tables[0].status) == {"ok"}


def test_a_script_that_is_run_again_gets_the_same_ids_until_its_code_changes():
    script = """
from sklearn.naive_bayes import GaussianNB
from dessandbox.experiment.entrants import rival_id
from dessandbox.methods.rival import Rival
for shift in (1, 1, 2):
    exec(f"class Mine(GaussianNB):\\n def fit(self, X, y): return super().fit(X + {shift}, y)")
    print(rival_id(Rival.of(Mine())))
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script]).split() for _ in range(2))
    assert first == second and first[0] == first[1] != first[2]


def test_a_members_code_counts_in_a_script_but_not_the_objects_that_it_uses():
    script = """
import functools, threading, time
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from dessandbox.digests import digest_of_own_code
class Client:
    def __init__(self): self.lock, self.opened = threading.Lock(), time.time()
client = Client()
class Mine(GaussianNB):
    def fit(self, X, y): return client and super().fit(X + shift(), y)
for value in (1, 1, 2):
    exec(f"@functools.cache\\ndef shift(): return {value}")
    print(digest_of_own_code({"mine": make_pipeline(Mine()), "other": GaussianNB()}))
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script]).split() for _ in range(2))
    assert first == second and first[0] == first[1] != first[2]


def test_a_study_refuses_a_member_whose_file_was_edited(tmp_path, monkeypatch):
    source = "from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass\n"
    (tmp_path / "edited_member.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    pool = [importlib.import_module("edited_member").Mine(), GaussianNB()]
    for repeats in (1, 2):
        ds.run_study(["iris"], ["ola"], [pool], repeats=repeats, jobs=1, out=tmp_path / "out")
    (tmp_path / "edited_member.py").write_text(source + "DEPTH = 4")
    with pytest.raises(ds.UserError, match="other models"):
        ds.run_study(["iris"], ["ola"], [pool], repeats=3, jobs=1, out=tmp_path / "out")


@pytest.mark.parametrize(("edited", "matters"), [("mine", True), ("helpers", True), ("deeper", True), ("other", False)])
def test_an_edit_to_any_file_that_a_rival_uses_gives_another_id(tmp_path, monkeypatch, edited, matters):
    files = {
        "mine": "import helpers\nfrom sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass",
        "helpers": "from deeper import WIDTH",
        "deeper": "WIDTH = 1",
        "other": "",
    }
    for name, source in files.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        importlib.import_module("other")
        rival = Rival.of(importlib.import_module("mine").Mine())
        before = rival_id(rival)
        (tmp_path / f"{edited}.py").write_text(files[edited] + "\nWIDTH = 13")
        assert (rival_id(rival) != before) == matters
    finally:
        for name in files:
            del sys.modules[name]


def test_a_rival_is_named_by_its_settings_and_described_with_its_package():
    rival = Rival.of(xgboost.XGBClassifier(max_depth=3))
    assert rival.name == "XGBClassifier (max_depth=3)" and f"xgboost {xgboost.__version__}" in rival.description
    assert "from" not in Rival.of(SVC()).description


def test_a_dict_of_data_sets_takes_built_in_names_files_and_tables(tmp_path):
    IRIS.X.assign(**{"class": IRIS.y}).to_csv(tmp_path / "flowers.csv", index=False)
    data = {"iris": "iris", "Irises": "iris", "File": tmp_path / "flowers.csv", "Table": (IRIS.X, IRIS.y)}
    scores = ds.run_study(data, ["ola"], **SMALL).table().groupby("dataset").log_loss.mean()
    assert set(scores.index) == set(data) and scores["iris"] == scores["Irises"] and scores["File"] == scores["Table"]


def test_names_stay_text_in_every_output(folder, capsys):
    words = ["report", str(folder), f"--methods=Ours,{ODD},Bayes", f"--against={ODD}"]
    assert cli.main(words) == 0
    printed = capsys.readouterr().out
    assert f"Each method against {ODD}," in printed and "Ours is KNORA-E (k=3)." in printed
    assert "Bayes is GaussianNB(), trained on the training and validation rows." in printed
    assert set(pd.read_csv(folder / "results.csv").name) == {"Bound", "Ours", f"'{ODD}", "Bayes"}
    assert "<img" not in (folder / "report.html").read_text("utf-8").partition("</head>")[2]
    assert r"50\% \& \$a\_b\$" in (folder / "tables.tex").read_text("utf-8")
    assert ODD in "".join(ElementTree.parse(folder / "ranks.svg").getroot().itertext())


def test_the_page_shows_the_names(folder, monkeypatch):
    monkeypatch.setenv("DESSANDBOX_RESULTS", str(folder.parent))
    tab = Tab("benchmark?result=folder:out&benchmark_view=scores")
    assert not tab.complaints and "Bayes is GaussianNB()" in tab.words and "Bound reads the test labels" in tab.words
    assert not Tab("benchmark?result=folder:out&ranked=oracle").complaints


def test_the_oracle_is_a_column_and_changes_nothing_else(folder):
    results = ds.load_results(folder)
    report, plain = (
        next(Report.each(results, ReportOptions.of(results, names))) for names in (None, ["Ours", ODD, "Bayes"])
    )
    assert report.control == "Ours" and report.scores.omnibus == plain.scores.omnibus is not None
    for key, make in sections_of(report).items():
        [table], [without] = make().tables, sections_of(plain)[key]().tables
        if key in ("scores", "sizes"):
            assert table.cells.columns[-1] == "Bound" and not table.bold.oracle.any()
            assert table.cells.Bound.str.fullmatch(r"[\d.± ]+").all()
            assert table.bold.iloc[:, :-1].equals(without.bold)
        assert table.cells.drop(columns="Bound", errors="ignore").equals(without.cells)
    assert "Bound" not in exports.ranks_svg(report)
    for name in ("oracle", "Bound"):
        with pytest.raises(ds.UserError, match="nothing is tested against it"):
            ReportOptions.of(results, against=name)


@pytest.mark.parametrize("methods", [None, ["oracle"], ["Bound", ODD]])
def test_what_has_no_probabilities_has_no_log_loss(folder, methods):
    results = ds.load_results(folder)
    options = ReportOptions.of(results, methods, measure="log_loss")
    text = exports.summary(results, options)
    assert "Bound has no probabilities" in text and "lack a class" not in text
    assert (f"{ODD} gives no probabilities" in text) == (methods != ["oracle"])
    assert "Bound" in exports.report_html(results, options)


def test_a_name_never_passes_to_other_settings(tmp_path):
    ds.run_study(["iris"], {"Ours": "ola", "SVM": SVC()}, out=tmp_path, **SMALL)
    before = contents(tmp_path)
    for methods in ({"SVM": SVC(C=0.001)}, {"Ours": "ola:k=3"}):
        with pytest.raises(ds.UserError, match="other settings or code under the name"):
            ds.run_study(methods=methods, out=tmp_path)
    with pytest.raises(ds.UserError, match="the rival SVM, which the new runs need too"):
        ds.run_study(repeats=3, out=tmp_path)
    with pytest.raises(ds.UserError, match="the same method"):
        ds.run_study(methods={"A": "ola", "B": "ola:k=7"}, out=tmp_path)
    assert contents(tmp_path) == before

    assert cli.main(["benchmark", f"--out={tmp_path}", "--methods=Ours,best", "--jobs=1"]) == 0
    table = ds.run_study(methods={"Usual": SVC(), "SVM": SVC(C=0.001)}, out=tmp_path, jobs=1).table()
    assert table.name.tolist() == ["Ours", "Usual", "Best member", "SVM"] * 2
    assert table.accuracy[1] > table.accuracy[3]


def test_a_failing_rival_is_named_and_a_repaired_one_takes_its_place(tmp_path):
    with pytest.warns(match=r"Mine failed in 2 of 2 runs.*no luck"):
        first = ds.run_study(["iris"], {"Mine": Broken(), "Ours": "ola"}, out=tmp_path, **SMALL)
    assert first.table().status.tolist() == ["failed", "ok"] * 2
    assert "Mine is left out on iris" in (tmp_path / "report.html").read_text("utf-8")
    runs = (tmp_path / "runs.jsonl").read_bytes()
    table = ds.run_study(methods={"Mine": GaussianNB()}, out=tmp_path, jobs=1).table()
    assert table.name.tolist() == ["Ours", "Mine"] * 2 and set(table.status) == {"ok"}
    (tmp_path / "runs.jsonl").write_bytes(runs)  # as after a crash between the two files
    assert ds.load_results(tmp_path).table().name.tolist() == ["Ours"] * 2


def test_a_plugins_rival_can_be_named_anywhere(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    plugin = tmp_path / "rivals.py"
    lines = ["import dessandbox as ds", "from sklearn.svm import SVC", 'ds.register_rival("svm", SVC(C=2), "My SVM")']
    plugin.write_text("\n".join(lines))
    assert cli.main(["run", "iris", "--plugin=rivals.py", "--methods=svm", "--size=3", "--json"]) == 0
    accuracy = json.loads(capsys.readouterr().out)["results"]["svm"]["accuracy"]
    assert Tab("compare?data=iris&size=3&methods=best,svm").facts["svm"] == accuracy
    words = ["benchmark", "--datasets=iris", "--methods=ola,svm", "--size=3", "--repeats=1", "--jobs=1", "--out=out"]
    assert cli.main(words) == 0
    plugin.write_text(plugin.read_text().replace("C=2", "C=3"))
    assert cli.main([*words, "--plugin=rivals.py"]) == 2 and "was edited" in capsys.readouterr().err
    del RIVALS["svm"]
    assert ds.load_results("out").table().set_index("name").accuracy["My SVM"] == accuracy
    assert cli.main(["report", "out", "--against=My SVM"]) == 0
    assert cli.main(["benchmark", "--out=out", "--repeats=2"]) == 2 and "--plugin rivals.py" in capsys.readouterr().err


@pytest.mark.parametrize("in_python", [False, True])
def test_adding_to_a_study_of_a_file_asks_for_the_file(tmp_path, capsys, in_python):
    file, out = tmp_path / "mine.csv", tmp_path / "out"
    IRIS.X.assign(kind=IRIS.y, other=["a", "b"] * 75).to_csv(file, index=False)
    ds.run_study([file, "wine"], ["ola"], seed=5, reading={"target": "kind"}, out=out, **SMALL)

    def add(method, *files):
        """The error, if there is one."""
        if not in_python:
            words = ["benchmark", f"--out={out}", f"--methods={method}", "--jobs=1"]
            return capsys.readouterr().err if cli.main([*words, *(f"--datasets={one}" for one in files)]) else ""
        try:
            ds.run_study(files or None, [method], out=out, jobs=1)
        except ds.UserError as error:
            return str(error)
        return ""

    before = contents(out)
    assert "the file mine.csv, which the new runs need too" in add("best") and contents(out) == before
    assert not add("ola")
    (tmp_path / "moved").mkdir()
    assert not add("best", shutil.copy(file, tmp_path / "moved"))
    assert ds.load_results(out).table().spec.tolist() == ["ola", "best"] * 4
    file.write_text(file.read_text().replace("5.1", "5.2"))
    assert "mine.csv has changed" in add("lca", file)


def test_adding_to_a_study_of_a_table_and_own_models_asks_for_both(tmp_path):
    data, models = {"wine": (IRIS.X, IRIS.y)}, [GaussianNB(), DecisionTreeClassifier()]
    ds.run_study(data, ["ola"], [models], repeats=1, jobs=1, out=tmp_path)
    with pytest.raises(ds.UserError, match="your own models and the data set wine, which the new runs need too"):
        ds.run_study(methods=["best"], out=tmp_path)
    with pytest.raises(ds.UserError, match="wine has changed"):
        ds.run_study({"wine": (IRIS.X + 1, IRIS.y)}, ["best"], [models], out=tmp_path)
    assert ds.run_study(data, ["best"], [models], out=tmp_path).table().spec.tolist() == ["ola", "best"]


def test_reading_options_come_back_from_their_flags():
    options = {
        "target": "a=b",
        "group": False,
        "header": False,
        "types": {"x=y": "text"},
        "predictions": ["m=p:1", "q"],
    }
    assert Reading.from_flags(Reading.of(options).to_flags()) == Reading.of(options)
