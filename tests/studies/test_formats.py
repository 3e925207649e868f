"""Folders of earlier formats open whole, keep their numbers, and take no runs under today's rules."""

import io
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import dessandbox as ds
from dessandbox import cli
from dessandbox.data.display import PictureDisplay, TextDisplay
from dessandbox.studies import exports
from dessandbox.studies.loading import parse_results
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.store import fingerprint, package_versions

FORMAT_1 = Path(__file__).parent / "format1"  # as commit ebf29bc wrote it
FORMAT_2 = Path(__file__).parent / "format2"  # as commit 8fc7180 wrote it, less its large report.html
FORMAT_3 = Path(__file__).parent / "format3"  # as version 0.3.0 wrote it, without costs and less its reports
JSON_FILES = ("study.json", "runs.jsonl")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2, FORMAT_3])
def test_an_earlier_folder_opens_whole_with_its_numbers(folder):
    old, written = ds.load_results(folder), pd.read_csv(folder / "results.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(old.csv()))[written.columns], written)
    assert not old.pending


def test_a_folder_from_before_costs_gets_its_reports_and_an_empty_column(tmp_path):
    folder = shutil.copytree(FORMAT_3, tmp_path / "old")
    assert cli.main(["benchmark", f"--out={folder}"]) == 0
    assert pd.read_csv(folder / "results.csv").cost.isna().all()
    assert "Mean cost" not in (folder / "report.html").read_text(encoding="utf-8")
    assert all((folder / name).read_bytes() == (FORMAT_3 / name).read_bytes() for name in JSON_FILES)


@pytest.mark.parametrize(("release", "status"), [("0.4.0", 0), ("0.5.0", 2)])
def test_format_3_takes_new_runs_from_a_release_with_the_same_scores(tmp_path, monkeypatch, release, status):
    folder, old = shutil.copytree(FORMAT_3, tmp_path / "old"), ds.load_results(FORMAT_3)
    monkeypatch.setattr("dessandbox.studies.store.package_versions", lambda: old.versions | {"dessandbox": release})
    assert cli.main(["benchmark", f"--out={folder}", "--methods=lca", "--repeats=3", "--jobs=1"]) == status
    table = ds.load_results(folder).table()
    assert len(table) == (6 if status else 12)
    assert table.query("run < 2 and spec != 'lca'").log_loss.tolist() == old.table().log_loss.tolist()


def test_digits_from_before_its_pixels_shared_a_scale_takes_no_new_runs(tmp_path, monkeypatch, capsys):
    study = ["benchmark", f"--out={tmp_path}", "--datasets=digits", "--max-rows=100", "--methods=knn", "--size=2"]
    as_table = replace(ds.load_dataset("digits"), display=None)
    earlier = package_versions() | {"dessandbox": "0.3.0"}
    with monkeypatch.context() as patch:
        patch.setattr("dessandbox.experiment.setup.load_dataset", lambda id: as_table)
        patch.setattr("dessandbox.studies.store.package_versions", lambda: earlier)
        assert cli.main([*study, "--repeats=1", "--jobs=1"]) == 0
    before = contents(tmp_path)
    assert cli.main([*study, "--repeats=2", "--jobs=1"]) == 2
    said = capsys.readouterr().err
    assert "digits has changed" in said and "Version 0.3.0 made these results" in said
    assert contents(tmp_path) == before


def test_the_same_cells_are_other_data_as_a_picture_or_a_text():
    table = ds.Dataset(pd.DataFrame({"a": [0, 1], "b": [2, 3], "words": ["x", "y"]}), ["no", "yes"])
    displays = [None, PictureDisplay(("a", "b"), (1, 2)), PictureDisplay(("a", "b"), (2, 1)), TextDisplay("words")]
    digests = {fingerprint(replace(table, display=display))["digest"] for display in displays}
    assert len(digests) == len(displays)


@pytest.mark.parametrize("source", [FORMAT_2, FORMAT_3])
def test_an_earlier_folders_oracle_loses_its_auc_and_log_loss(source):
    files = ((source / name).read_bytes().replace(b'"best"', b'"oracle"') for name in JSON_FILES)
    old = parse_results(*files)
    oracle = old.table().query("spec == 'oracle'")
    assert oracle[["auc", "log_loss"]].isna().all(axis=None) and oracle.accuracy.notna().all()
    assert "Oracle" not in exports.summary(old, ReportOptions.of(old)).partition("Average ranks")[2]


def test_format_1_has_the_other_measures_not_recorded(tmp_path, capsys):
    old = ds.load_results(FORMAT_1)
    assert old.recorded == ["accuracy", "balanced_accuracy"] and old.table().f1.isna().all()
    assert cli.main(["report", str(FORMAT_1), "--measure=balanced_accuracy", f"--out={tmp_path}"]) == 0
    assert {path.name for path in tmp_path.iterdir()} == {"tables.tex", "report.html", "ranks.svg"}
    assert cli.main(["report", str(FORMAT_1), "--measure=f1", f"--out={tmp_path}"]) == 2
    assert "F1 is not recorded" in capsys.readouterr().err


def test_the_command_of_a_format_1_study_gives_the_same_scores(tmp_path):
    old = ds.load_results(FORMAT_1)
    assert cli.main([*old.command.split()[1:-1], str(tmp_path), "--jobs=1"]) == 0
    assert ds.load_results(tmp_path).table().accuracy.tolist() == pytest.approx(old.table().accuracy.tolist())


@pytest.mark.parametrize(
    ("source", "tables"), [(FORMAT_1, "% Needs \\usepackage{booktabs}.\n\\begin{table}"), (FORMAT_2, None)]
)
def test_its_own_command_replaces_an_earlier_folders_reports_and_leaves_its_runs(tmp_path, source, tables):
    folder = shutil.copytree(source, tmp_path / "old")
    if tables:
        (folder / "tables.tex").write_text(tables)
    page = '<!doctype html><html><head><meta charset="utf-8"><title>DES Sandbox benchmark</title></head></html>'
    (folder / "report.html").write_text(page)
    before, words = contents(folder), [*ds.load_results(source).command.split()[1:-1], str(folder), "--jobs=1"]
    assert cli.main(words) == 0
    changed = {name for name, content in contents(folder).items() if content != before.get(name)}
    assert changed - {"results.csv"} == {"tables.tex", "report.html", "ranks.svg"}
    for hers in ((folder / "tables.tex").read_text().replace("OLA", "Ours"), "\\begin{table}"):
        (folder / "tables.tex").write_text(hers)
        assert cli.main(words) == 2


@pytest.mark.parametrize("source", [FORMAT_1, FORMAT_2])
@pytest.mark.parametrize("more", ["--repeats=3", "--methods=lca", "resume"])
def test_an_earlier_folder_takes_no_new_runs(tmp_path, capsys, source, more):
    folder = shutil.copytree(source, tmp_path / "old")
    if more == "resume":
        (folder / "runs.jsonl").write_bytes((source / "runs.jsonl").read_bytes().splitlines(keepends=True)[0])
    before = contents(folder)
    assert cli.main(["benchmark", f"--out={folder}", "--jobs=1" if more == "resume" else more]) == 2
    said = capsys.readouterr().err
    why, command = said.split("new folder: ")
    assert "rules of an earlier version" in why
    wanted = {"resume": ds.load_results(source).command, "--repeats=3": "--repeats 3", "--methods=lca": ",lca "}
    assert wanted[more] in command
    assert contents(folder) == before


def test_an_earlier_study_is_described_by_the_rules_that_made_it():
    old = ds.load_results(FORMAT_2)
    assert old.study.measure == "balanced_accuracy"
    text = exports.summary(old, ReportOptions.of(old))
    assert "For Best member, members were chosen by accuracy, not by balanced accuracy." in text
    assert "For Greedy ensemble, members were chosen by Brier score" in text
    text = exports.summary(old, ReportOptions.of(old, measure="auc"))
    assert "For OLA and Best member, AUC is from the shares of a hard vote." in text


def test_earlier_runs_do_not_pass_for_todays():
    header, runs = ((FORMAT_2 / name).read_bytes() for name in JSON_FILES)
    with pytest.raises(ds.UserError, match="two different studies"):
        parse_results(header.replace(b'"format": 2', b'"format": 3'), runs)
