"""Exports say what the screen says."""

import io
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import dessandbox as ds
from dessandbox import cli
from dessandbox.screens.blocks import Download, walk
from dessandbox.screens.link import Link
from dessandbox.screens.pages import screen
from dessandbox.studies import exports, latex
from dessandbox.studies.presets import SHIPPED
from dessandbox.studies.report import Report
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.sections import sections_of
from dessandbox.studies.tables import fixed

FORMAT_1 = Path(__file__).parent / "format1"  # as commit ebf29bc wrote it
NAMES = ["[v2] a<b>c|d", "*café_50%&Ørsted ≤ ß", "данные 中文 ✓ ą", "$x^2$ #{~}\\input", "ok"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    data = {name: ds.load_dataset("moons", rows=150, noise=2, imbalance=3, seed=at) for at, name in enumerate(NAMES)}
    methods = ["knora-u:k=3:voting=soft", "ola", "best", "majority", "ensemble", "knn", "stacking", "oracle"]
    return ds.run_study(data, methods, "local-linear", sizes=5, repeats=3, jobs=1, out=tmp_path_factory.mktemp("out"))


def test_every_export_follows_the_view_and_names_it(results):
    options = ReportOptions.of(results, ["ola", "majority", "best"], "best", "g_mean", "paired")
    [report] = Report.each(results, options)
    means = results.table().pivot_table("g_mean", "dataset", "spec")[list(options.methods)]
    ranks = means.rank(axis="columns", ascending=False).mean()
    tex, page, picture = (
        exports.tables_tex(results, options),
        exports.report_html(results, options),
        exports.ranks_svg(report),
    )
    assert (
        rf"Majority class & {ranks['majority']:.2f} \\" in tex and f"Majority class {ranks['majority']:.2f}<" in picture
    )
    assert rf"\textbf{{{means.loc['ok'].max():.3f} $\pm$" in tex and f"<b>{means.loc['ok'].max():.3f} ±" in page
    assert r"$\downarrow$" in tex and r"\label{tab:g-mean-scores}" in tex
    for text in (
        tex,
        page.partition("</code>")[2],
        exports.with_caption(sections_of(report)["scores"]().tables[0]).to_csv(),
    ):
        assert all(words in text for words in ("G-mean", "plain paired t-test", "Best member"))
        assert "Stacking" not in text and text.count("accuracy") == text.count("chosen by accuracy, not by G-mean") > 0
    assert set(pd.read_csv(io.StringIO(results.csv(options.methods))).method) == set(options.methods)
    assert "G-mean" in "".join(ElementTree.fromstring(picture).itertext())


def test_tables_tex_has_the_scores_and_the_ranks_unless_all_are_asked_for(tmp_path):
    def labels(*more):
        assert cli.main(["report", str(FORMAT_1), f"--out={tmp_path}", *more]) == 0
        return re.findall(r"label{tab:accuracy-(.*?)(?:-\d)?}", (tmp_path / "tables.tex").read_text("utf-8"))

    assert set(labels()) == {"scores", "average-ranks"}
    assert set(labels("--all-tables")) > {"scores", "average-ranks", "win-tie-loss", "mean-number-selected"}


def test_a_shipped_studys_downloads_cover_the_papers_tables():
    blocks = walk(screen(Link("benchmark", {"result": "distant-diversity"})).blocks)
    files = {block.name: block.make for block in blocks if isinstance(block, Download)}
    runs, tex = pd.read_csv(io.StringIO(files["results.csv"]())), files["tables.tex"]()
    assert {"w=0.3", "k=25:w=0"} <= set(runs.params) and "div-acc" in set(runs.method)
    assert all(f"tab:accuracy-{name}" in tex for name in ("table-1", "table-2", "table-3", "table-4", "the-sweep"))
    assert "win-tie-loss" in files["all-tables.tex"]() and "win-tie-loss" not in tex


def test_numbers_are_rounded_once():
    assert [fixed(2)(2.9667), fixed(3)(2.9667), fixed(3, "+")(-1e-5)] == ["2.97", "2.967", "+0.000"]


def test_bars_are_drawn_only_when_the_omnibus_test_finds_a_difference(results):
    [alike] = Report.each(results, ReportOptions.of(results, ["ola", "knn", "stacking"]))
    [unlike] = Report.each(results, ReportOptions.of(results, ["ola", "knn", "majority"], measure="f1"))
    assert "finds no difference" in sections_of(alike)["ranks"]().text and not alike.diagram.cliques
    assert (
        "Ranks" not in sections_of(alike)["tests"]().tables[0].cells
        and "Nemenyi" not in sections_of(alike)["ranks"]().text
    )
    assert unlike.diagram.cliques and "Ranks, Holm" in sections_of(unlike)["tests"]().tables[0].cells


def test_a_method_that_is_clearly_ahead_of_all_others_is_reported(results):
    table = results.table()
    table = pd.concat([table.assign(dataset=table.dataset + str(copy)) for copy in range(4)])
    [pool], [size] = set(table.pool), set(table["size"])
    table.loc[table.spec == "best", "accuracy"] = 1
    report = Report(results, table, pool, size, ReportOptions.of(results, ["best", "ola", "majority"]))
    assert "That is clearly ahead of OLA and Majority class." in sections_of(report)["ranks"]().finding


def test_text_stays_text_in_latex():
    assert latex.escape("[v2] <é_") == r"{[}v2{]} $<$\'{e}\_"


def test_the_tables_compile_and_fit_the_page(results, tmp_path):
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("it needs pdflatex")
    studies = [results, ds.load_results(SHIPPED / "distant-diversity"), ds.load_results(SHIPPED / "pcc-des-sizes")]
    for study in studies:
        (tmp_path / "tables.tex").write_text(exports.tables_tex(study, ReportOptions.of(study), True), "utf-8")
        (tmp_path / "paper.tex").write_text(
            r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
        )
        done = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper"], cwd=tmp_path)
        log = (tmp_path / "paper.log").read_text("latin-1")
        assert done.returncode == 0, log[-1500:]
        assert "multiply" not in log and "Missing character" not in log
        assert study is results or r"Overfull \hbox" not in log  # its names are too long for any page


@pytest.mark.parametrize("name", ["tables.tex", "report.html", "ranks.svg"])
def test_a_report_replaces_its_own_files_but_no_other_and_none_that_was_edited(tmp_path, capsys, name):
    words = ["report", str(FORMAT_1), f"--out={tmp_path}"]
    assert cli.main(words) == 0
    ours = (tmp_path / name).read_bytes()
    for hers in (b"my own", b"", ours.replace(b"rank", b"place"), ours + b"% my remark\n"):
        (tmp_path / name).write_bytes(hers)
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        assert cli.main([*words, "--measure=balanced_accuracy"]) == 2 and name in capsys.readouterr().err
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    (tmp_path / name).write_bytes(ours.replace(b"\n", b"\r\n"))
    assert cli.main([*words, "--measure=balanced_accuracy"]) == 0
    assert "balanced accuracy" in (tmp_path / name).read_text("utf-8")
    assert ElementTree.parse(tmp_path / "ranks.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize("name", ["tables.tex", "results.csv"])
def test_a_study_refuses_before_its_runs_to_replace_a_users_file(tmp_path, name):
    settings = {"pools": "bagged-stumps", "sizes": 3, "jobs": 1, "out": tmp_path}
    ds.run_study(["iris"], ["ola"], repeats=1, **settings)
    (tmp_path / name).write_text("my own")
    with pytest.raises(ds.UserError, match=f"{name}.* Move"):
        ds.run_study(["iris"], ["ola"], repeats=2, **settings)
    assert (tmp_path / name).read_text() == "my own" and ds.load_results(tmp_path).n_done == 1
