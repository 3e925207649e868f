"""The sections of a report: which it has, and those that show means."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from dessandbox.experiment.baselines import ORACLE
from dessandbox.figures import compare, study
from dessandbox.methods.words import count
from dessandbox.pool.costs import about_cost, cost_text
from dessandbox.studies import papers, significance
from dessandbox.studies.report import TEST_NAMES, Report, Section
from dessandbox.studies.statistics import ALPHA, Scores
from dessandbox.studies.tables import BETTER, MISSING, WORSE, ReportTable, best_in_row, fixed

SECTIONS = {
    "ranks": "Ranks",
    "scores": "Scores",
    "tests": "Tests",
    "wins": "Win, tie, loss",
    "gain": "Gain",
    "selected": "Number selected",
    "cost": "Cost",
    "sizes": "Pool size",
    "tables": "The paper's tables",
}
ARROWS = {1: f" {BETTER}", -1: f" {WORSE}"}


def sections_of(report: Report) -> dict[str, Callable[[], Section]]:
    """By their keys in `SECTIONS`. Each is a function, so that a page computes only the one that it shows."""
    n_ranked = len(report.options.ranked)
    found: dict[str, Callable[[Report], Section]] = {}
    if n_ranked > 0:
        found["ranks"] = significance.ranks
    found["scores"] = scores
    if n_ranked > 1:
        found["tests"] = significance.tests
        if not report.all_named:
            found["wins"] = significance.wins
        found["gain"] = gain
    found["selected"] = selected
    if report.table.cost[report.table.spec.isin(report.options.methods)].notna().any():
        found["cost"] = cost
    if report.all_sizes["size"].nunique() > 1:
        found["sizes"] = sizes
    if papers.in_tables(report.results.study.methods):
        found["tables"] = paper_tables
    return {key: partial(section, report) for key, section in found.items()}


def main_sections(report: Report) -> tuple[str, ...]:
    """The keys of those that a summary shows."""
    return ("scores", "cost", "ranks") if report.has_costs else ("scores", "ranks")


def scores(report: Report) -> Section:
    means, complete = report.shown.means.copy(), report.scores.complete
    is_compared = len(report.options.ranked) > 1
    marks = report.marks.copy() if is_compared else pd.DataFrame()
    tests = []
    if is_compared and not report.all_named:
        tests.append(f"by the {TEST_NAMES[report.options.test]}")
    if len(complete) > 1:
        last_row = f"Mean of {len(complete)}"
        means.loc[last_row] = means.loc[complete.index].mean(skipna=False)
        if is_compared:
            on_complete = Scores(report.scores.runs.loc[complete.index], [], report.scores.sign)
            across = on_complete.against(report.against)
            marks.loc[last_row] = np.sign(across.gain).where(across.wilcoxon_holm < ALPHA, 0)
            tests.append("in the last row, by Wilcoxon's test with Holm's correction")

    text = f"The mean {report.measure.noun} over the runs, and its standard deviation. The best is bold."
    if tests:
        text += f" {BETTER} is better than {report.control} and {WORSE} worse, at p < {ALPHA} {'; '.join(tests)}."
    text += _about_oracle(report)

    spreads = report.shown.deviations.reindex_like(means).map(lambda sd: "" if np.isnan(sd) else f" ± {sd:.3f}")
    arrows = marks.reindex_like(means).map(lambda mark: ARROWS.get(mark, ""))
    cells = (means.map(fixed(3)) + spreads + arrows).where(means.notna(), MISSING)
    table = report.captioned(report.measure.title, text, report.labelled(cells), _best_ranked(report, means))
    return Section(f"{text} {report.about_named_rows}".strip(), [table])


def _best_ranked(report: Report, means: pd.DataFrame) -> pd.DataFrame:
    """Marks each row's best score, among the methods that are ranked."""
    best = best_in_row(means[report.options.ranked], report.scores.sign)
    return best.reindex(columns=means.columns, fill_value=False)


def _about_oracle(report: Report) -> str:
    if ORACLE not in report.names:
        return ""
    if report.measure.reads_proba:
        return f" {report.names[ORACLE]} has no probabilities, and so no {report.measure.noun}."
    return f" {report.names[ORACLE]} reads the test labels, so it is neither ranked nor tested."


def gain(report: Report) -> Section:
    means = report.scores.means
    others = means.drop(columns=report.against)
    gains = report.scores.sign * others.rsub(means[report.against], axis="index")
    gains = gains.rename(columns=report.names)
    pools = report.pool_figures
    axes = pd.DataFrame({"Members' mean error": pools.member_error, "Diversity (1 − kappa)": 1 - pools.kappa})
    text = (
        f"The gain in {report.measure.noun} of {report.control} over each other method, for each data set. "
        f"The members' mean test error is {pools.member_error.mean():.3f} over all data sets."
    )
    cells = pd.concat([axes, gains], axis="columns").map(fixed(3)).rename_axis("Data set")
    table = report.captioned("Pool and gain", text, cells)
    return Section(text, [table], study.gains(axes, gains, f"Gain in {report.measure.noun}"))


def _means_of(report: Report, column: str) -> pd.DataFrame:
    """A column's mean on each data set, for the methods that have it."""
    means = Scores.from_table(report.table, report.options.methods, column).means
    return means.dropna(axis="columns", how="all")


def selected(report: Report) -> Section:
    means = _means_of(report, "mean_selected")
    if means.columns.empty:
        return Section("None of these methods selects members.")
    histograms = {}
    for spec in means:
        by_run = report.table.selected[report.table.spec == spec].dropna()
        histograms[report.names[spec]] = np.hstack(by_run.tolist())
    means.loc["Mean"] = means.mean()
    text = "How many members are selected for a test instance, where selection decides."
    table = report.captioned("Mean number selected", text, report.labelled(means.map(fixed(1))))
    return Section(text, [table], compare.size_histograms(histograms, int(report.table["size"].max())))


def cost(report: Report) -> Section:
    means = _means_of(report, "cost")
    text = about_cost(report.has_costs)
    cells = means.map(cost_text).where(means.notna(), MISSING)
    return Section(text, [report.captioned("Mean cost", text, report.labelled(cells))])


def sizes(report: Report) -> Section:
    methods, measure = report.options.methods, report.options.measure
    by_size = {
        size: Scores.from_table(rows, methods, measure).complete for size, rows in report.all_sizes.groupby("size")
    }
    shared = sorted(set.intersection(*(set(means.index) for means in by_size.values())))
    means = pd.DataFrame({size: of_size.loc[shared].mean() for size, of_size in by_size.items()}).T
    means = means.reindex(columns=list(methods))
    text = (
        f"Mean {report.measure.noun} against the size of the pool, "
        f"over the {count(len(shared), 'data set')} with every size.{_about_oracle(report)}"
    )
    caption = f"{text} Pool: {report.table.pool.iloc[0]}. {report.about_protocol}"
    labelled = report.labelled(means, "Members")
    table = ReportTable("By pool size", caption, labelled.map(fixed(3)), _best_ranked(report, means))
    return Section(text, [table], study.by_pool_size(labelled.dropna(axis="columns", how="all"), report.measure.title))


def paper_tables(report: Report) -> Section:
    tables = [papers.sets_and_pools(report.results.datasets, report.pool_figures)]
    tables += papers.score_tables(report.table, report.options.measure)
    text = f"The distant-diversity paper's tables, with its methods and the {report.measure.noun} measured here."
    return Section(text, [report.captioned(one.title, one.caption, one.cells, one.bold) for one in tables])
