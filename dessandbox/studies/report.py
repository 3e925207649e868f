"""A study's results as sections of words, tables and figures, for the page and for export."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.data.catalog import dataset_titles
from dessandbox.errors import UserError
from dessandbox.experiment.spec import brief_name, id_of
from dessandbox.figures import compare, study
from dessandbox.figures.ranks import RankDiagram
from dessandbox.methods.measures import MEASURE, MEASURES, VOTE_SHARES
from dessandbox.methods.registry import METHODS
from dessandbox.methods.static.base import ByMeasure
from dessandbox.methods.words import count
from dessandbox.pool.costs import about_cost, cost_text
from dessandbox.studies import papers
from dessandbox.studies.protocols import UNSHUFFLED
from dessandbox.studies.results import FORMAT, Results
from dessandbox.studies.statistics import ALPHA, Scores, cliques, critical_difference
from dessandbox.studies.study import TEST
from dessandbox.studies.tables import BETTER, MISSING, WORSE, ReportTable, best_in_row, fixed, p_value

MOST_NAMED = 4
TEST_NAMES = {"corrected": "corrected resampled t-test", "paired": "plain paired t-test"}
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


@dataclass(frozen=True)
class ReportOptions:
    """What a report shows: its methods, the control that they are tested `against`, its measure and its t-test."""

    methods: tuple[str, ...]
    against: str
    measure: str
    test: str

    @classmethod
    def of(
        cls,
        results: Results,
        methods: Sequence[str] | None = None,
        against: str | None = None,
        measure: str | None = None,
        test: str | None = None,
    ) -> "ReportOptions":
        """What is not given is as the study has it. The control is the first method by default."""
        chosen = [_in_study(results, text) for text in methods or papers.ranked(results.study.methods)]
        control = _in_study(results, against) if against else chosen[0]
        measure, test = MEASURE.check(measure or results.study.measure), TEST.check(test or results.study.test)
        return cls(tuple(dict.fromkeys([*chosen, control])), control, measure, test)

    def check_recorded(self, results: Results) -> None:
        """Raise a `UserError` if the results lack the measure."""
        if self.measure not in results.recorded:
            has = " and ".join(MEASURES[id].noun for id in results.recorded)
            raise UserError(
                f"{MEASURES[self.measure].title} is not recorded in these results: they have format 1, which kept "
                f"only {has}. Run their command again into a new folder to get it."
            )


def _in_study(results: Results, text: str) -> str:
    """The study's method that equals `text`, or else the only one with its id and its stated settings."""
    methods = results.study.methods
    if text in methods:
        return text
    shorts = results.study.meaning()["methods"]
    if (short := results.study.identity(text)) in shorts:
        return methods[shorts.index(short)]
    stated = set(text.split(":")) & set(short.split(":"))  # less its defaults
    if len(fits := [one for one in methods if id_of(one) == id_of(text) and stated <= set(one.split(":"))]) != 1:
        raise UserError(f"{text!r} does not name exactly one of the study's methods: {', '.join(methods)}.")
    return fits[0]


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@dataclass(frozen=True)
class Section:
    """One tab of a report. `finding` restates the statistical `text` in plain words."""

    text: str
    tables: Sequence[ReportTable] = ()
    figure: Figure | None = None
    finding: str = ""


class Report:
    """The sections for one pool and size. `table` is the results' own, which the reports of a study share."""

    def __init__(self, results: Results, table: pd.DataFrame, pool: str, size: int, options: ReportOptions) -> None:
        self.results, self.options, self.title = results, options, results.study.pool_title(pool, size)
        self.all_sizes = table[table.pool == pool]
        self.table = self.all_sizes[self.all_sizes["size"] == size]
        self.scores = Scores.from_table(self.table, options.methods, options.measure)
        self.measure = MEASURES[options.measure]
        self.votes_soft = {results.settings(spec).get("voting") for spec in options.methods} - {None} == {"soft"}
        self.control = self.name(options.against)
        self.has_costs = any(
            record.get("has_costs") for run, record in results.records.items() if brief_name(run.pool) == pool
        )
        self.named_tests = results.named_test_sets(pool)
        self.all_named = set(self.named_tests) >= set(self.table.dataset)

    def name(self, spec: str) -> str:
        """A method's name. If all methods use soft voting, the captions say so and the names do not."""
        return self.results.name(spec.replace(":voting=soft", "") if self.votes_soft else spec)

    def _labelled(self, table: pd.DataFrame, rows: str = "Data set") -> pd.DataFrame:
        return table.rename(columns=self.name).rename_axis(index=rows, columns=None)

    @classmethod
    def each(cls, results: Results, options: ReportOptions) -> Iterator["Report"]:
        """One for each pool and size."""
        options.check_recorded(results)
        table = results.table()
        for pool, size in table[["pool", "size"]].drop_duplicates().itertuples(index=False):
            yield cls(results, table, pool, size, options)

    @property
    def sections(self) -> dict[str, Callable[[], Section]]:
        """By their keys in `SECTIONS`."""
        found = {"ranks": self.ranks, "scores": self.means}
        if len(self.options.methods) > 1:
            found |= {"tests": self.tests, "wins": self.wins, "gain": self.gain}
            if self.all_named:
                del found["wins"]
        found["selected"] = self.selected
        if self.table.cost[self.table.spec.isin(self.options.methods)].notna().any():
            found["cost"] = self.cost
        if self.all_sizes["size"].nunique() > 1:
            found["sizes"] = self.sizes
        if papers.in_tables(self.results.study.methods):
            found["tables"] = self.paper_tables
        return found

    @property
    def main_sections(self) -> tuple[str, ...]:
        """The keys of those that a summary shows."""
        return ("scores", "cost", "ranks") if self.has_costs else ("scores", "ranks")

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        notes = []
        if self.named_tests:
            undo = "To split all rows at random, undo the parts on the Data page, or give --no-parts or parts=False."
            notes.append(f"{self._on_named_rows} {undo}")
        if self.results.format < FORMAT and any(id_of(name) not in dataset_titles() for name in self.results.datasets):
            notes.append(
                "An earlier version made these results. It did not keep duplicate rows or rows close in time "
                "together, and used named test rows only in the first holdout split. "
                "On such data, the scores may be too high."
            )
        if retried := sum(bool(self.results.to_retry(run)) for run in self.results.records):
            notes.append(f"In {count(retried, 'run')}, the cause of a failure may be temporary. A resume tries again.")
        if self.results.study.protocol == UNSHUFFLED and not self.all_named:
            notes.append("Every repeat has the same test folds, so the t-tests find too many differences.")
        return notes + self.scores.notes

    @property
    def about_measure(self) -> str:
        """The measure's definition, with each data set's positive class if it matters."""
        text, facts = f"{self.measure.title}: {self.measure.about}", self.results.datasets.items()
        positives = [f"{one['positive']} ({brief_name(name)})" for name, one in facts if one.get("positive")]
        if self.options.measure == "f1" and positives:
            text += f" The positive class is {', '.join(positives)}."
        return " ".join([text, *self.caveats, *([VOTE_SHARES] if self._by_vote_shares else [])])

    @property
    def _by_vote_shares(self) -> list[str]:
        return [
            spec for spec in self.options.methods if self.measure.reads_proba and self.results.reads_vote_shares(spec)
        ]

    @cached_property
    def caveats(self) -> list[str]:
        """Notes on methods that were tuned for another measure than the report's, or that voted hard."""
        chosen_by: dict[str, list[str]] = {}
        for spec in self.options.methods:
            if id_of(spec) in METHODS and issubclass(METHODS[id_of(spec)].cls, ByMeasure):
                chosen_by.setdefault(self.results.settings(spec)["measure"], []).append(self.name(spec))
        found = [
            f"For {_and(names)}, members were chosen by {MEASURES[id].noun if id in MEASURES else 'Brier score'}, "
            f"not by {self.measure.noun}."
            for id, names in chosen_by.items()
            if id != self.options.measure
        ]
        if hard := [self.name(spec) for spec in self._by_vote_shares]:
            found.append(f"For {_and(hard)}, {self.measure.noun} is from the shares of a hard vote.")
        return found

    def _table(self, title: str, about: str, cells: pd.DataFrame, bold: pd.DataFrame | None = None) -> ReportTable:
        return ReportTable(title, f"{about} Pool: {self.title}. {self._protocol}", cells, bold)

    @property
    def _protocol(self) -> str:
        study = self.results.study
        splits = f"{count(study.n_splits, 'run')}." if self.all_named else study.in_words
        votes = "Votes are soft." if self.votes_soft else ""
        return " ".join(filter(None, [splits, self._on_named_rows, votes, *self.caveats]))

    @property
    def _on_named_rows(self) -> str:
        if not self.named_tests:
            return ""
        return (
            f"Every run on {_and(self.named_tests)} is scored on the test rows that the data names. "
            "Such runs cannot show how other test rows would turn out, so no t-test is run on them."
        )

    @cached_property
    def diagram(self) -> RankDiagram:
        """The rank diagram. It has Nemenyi's bars only if the omnibus test finds a difference."""
        ranks, title = self.scores.ranks, f"Average rank by {self.measure.noun}"
        if not self.scores.differ:
            return RankDiagram(ranks.rename(self.name), title)
        difference = critical_difference(len(ranks), len(self.scores.complete))
        title += f" (critical difference {difference:.2f})"
        return RankDiagram(ranks.rename(self.name), title, cliques(ranks, difference))

    def ranks(self) -> Section:
        scores, ranks = self.scores, self.diagram.ranks
        text = f"Average ranks by {self.measure.noun} over {count(len(scores.complete), 'data set')}; 1 is best. "
        if left_out := scores.means.index.difference(scores.complete.index).tolist():
            text += f"Left out, because a method has no score there: {', '.join(left_out)}. "
        if (test := scores.omnibus) is None:
            text += scores.omnibus_obstacle
        else:
            p = "p < 0.001" if test.p < 0.001 else f"p = {p_value(test.p)}"
            text += (
                f"The Friedman test finds {'a' if scores.differ else 'no'} difference "
                f"(Iman and Davenport's F{test.df} = {test.f:.2f}, {p})."
            )
        values = ranks.rename_axis("Method").to_frame("Rank")
        table = self._table("Average ranks", text, values.map(fixed(2)), best_in_row(values.T, -1).T)
        if scores.differ:
            text += " A bar joins methods that the Nemenyi test cannot tell apart."
        return Section(text, [table], self.diagram.figure(), self._finding) if len(ranks) else Section(text, [table])

    @property
    def _finding(self) -> str:
        scores, ranks = self.scores, self.diagram.ranks
        over = f"by {self.measure.noun} over {count(len(scores.complete), 'data set')}"
        if left_out := len(scores.means) - len(scores.complete):
            over += f" ({left_out} more left out, where a method has no score)"
        first = ranks.index[ranks == ranks.min()].tolist()
        if len(first) == len(ranks):
            return f"The methods rank alike {over}." if len(ranks) > 1 else f"Only {first[0]} is ranked {over}."
        text = f"Of these {len(ranks)} methods, {_and(first)} {'rank' if first[1:] else 'ranks'} first {over}."
        if scores.omnibus is None:
            return f"{text} There are too few data sets or methods to test whether this order is chance."
        reach = ranks.min() + critical_difference(len(ranks), len(scores.complete))
        behind = ranks.index[ranks > reach].tolist() if scores.differ else []
        if not behind:
            return f"{text} But the gaps are small enough to be chance."
        close = ranks.index[ranks <= reach].drop(first).tolist()
        names = [_and(group) if len(group) <= MOST_NAMED else f"{len(group)} of them" for group in (behind, close)]
        text += f" That is clearly ahead of {names[0]}"
        text += f", but the lead over {names[1]} may be chance." if close else "."
        return text + (" A bar joins methods that are too close to tell apart." if self.diagram.cliques else "")

    @cached_property
    def _by_dataset(self) -> pd.DataFrame:
        marks = self.scores.by_dataset(self.options.against, self.options.test, self.results.study.tested_share)
        marks.loc[marks.index.isin(self.named_tests)] = np.nan
        return marks

    def means(self) -> Section:
        means, deviations, marks = self.scores.means.copy(), self.scores.deviations, self._by_dataset.copy()
        text = f"The mean {self.measure.noun} over the runs, and its standard deviation. The best is bold."
        compared, by = len(self.options.methods) > 1, []
        if compared and not self.all_named:
            by.append(f"by the {TEST_NAMES[self.options.test]}")
        if len(complete := self.scores.complete) > 1:
            means.loc[last := f"Mean of {len(complete)}"] = complete.mean()
            if compared:
                tests = Scores(self.scores.runs.loc[complete.index], [], self.scores.sign).against(self.options.against)
                marks.loc[last] = np.sign(tests.gain).where(tests.wilcoxon_holm < ALPHA, 0)
                by.append("in the last row, by Wilcoxon's test with Holm's correction")
        if by:
            text += f" {BETTER} is better than {self.control} and {WORSE} worse, at p < {ALPHA} {'; '.join(by)}."
        spreads = deviations.reindex_like(means).map(lambda sd: "" if np.isnan(sd) else f" ± {sd:.3f}")
        arrows = marks.reindex_like(means).map(lambda mark: {1: f" {BETTER}", -1: f" {WORSE}"}.get(mark, ""))
        cells = (means.map(fixed(3)) + spreads + arrows).where(means.notna(), MISSING)
        table = self._table(self.measure.title, text, self._labelled(cells), best_in_row(means, self.scores.sign))
        return Section(f"{text} {self._on_named_rows}".strip(), [table])

    def tests(self) -> Section:
        found = self.scores.against(self.options.against).rename(self.name).rename_axis("Method")
        names = {"sign": "Sign test", "wilcoxon": "Wilcoxon", "ranks": "Ranks"}
        counts = found[["better", "level", "worse"]].map(fixed(0)).agg(" / ".join, axis="columns")
        cells = pd.DataFrame({"Lead": found.gain.map(fixed(3, "+")), "Better / tied / worse": counts})
        bold = pd.DataFrame(False, index=cells.index, columns=cells.columns)
        for test, name in names.items():
            if test != "ranks" or self.scores.differ:
                cells[name], cells[f"{name}, Holm"] = found[test].map(p_value), found[f"{test}_holm"].map(p_value)
                bold[name], bold[f"{name}, Holm"] = False, found[f"{test}_holm"] < ALPHA
        text = (
            f"Each method against {self.control}, by {self.measure.noun} over the data sets: its mean lead, how often "
            f"it is better, and two-sided p-values. Those with Holm's correction are bold if under {ALPHA}."
        )
        if len(self.scores.means) < 6:
            text += " With under six data sets, neither the sign test nor Wilcoxon's can find a difference."
        return Section(text, [self._table("Tests across data sets", text, cells, bold)])

    def wins(self) -> Section:
        found = self._by_dataset.rename(columns=self.name)
        kinds = {"wins": found == 1, "ties": found == 0, "losses": found == -1, "not tested": found.isna()}
        counts = pd.DataFrame({kind: marks.sum() for kind, marks in kinds.items()}).rename_axis("Method")
        generous = ", which finds too many differences" if self.options.test == "paired" else ""
        text = (
            f"On how many data sets each method beats {self.control} in {self.measure.noun}, ties with it or loses, "
            f"at p < {ALPHA} by the {TEST_NAMES[self.options.test]}{generous}. A test needs two splits or more."
        )
        table = self._table("Win, tie, loss", text, counts.astype(str))
        return Section(f"{text} {self._on_named_rows}".strip(), [table], study.win_tie_loss(counts))

    def gain(self) -> Section:
        means, against = self.scores.means, self.options.against
        gains = self.scores.sign * means.drop(columns=against).rsub(means[against], axis="index")
        gains = gains.rename(columns=self.name)
        pools = self._pool_figures
        axes = pd.DataFrame({"Members' mean error": pools.member_error, "Diversity (1 − kappa)": 1 - pools.kappa})
        text = (
            f"The gain in {self.measure.noun} of {self.control} over each other method, for each data set. "
            f"The members' mean test error is {pools.member_error.mean():.3f} over all data sets."
        )
        table = self._table("Pool and gain", text, axes.join(gains).map(fixed(3)).rename_axis("Data set"))
        return Section(text, [table], study.gains(axes, gains, f"Gain in {self.measure.noun}"))

    @property
    def _pool_figures(self) -> pd.DataFrame:
        columns = ["members", "size", "member_error", "kappa", "disagreement"]
        return self.table.drop_duplicates(["dataset", "run"]).groupby("dataset")[columns].mean()

    def selected(self) -> Section:
        means = Scores.from_table(self.table, self.options.methods, "mean_selected").means.dropna(axis=1, how="all")
        sizes = {
            self.name(spec): np.hstack(self.table.selected[self.table.spec == spec].dropna().tolist()) for spec in means
        }
        text = "How many members are selected for a test instance, where selection decides."
        if not sizes:
            return Section("None of these methods selects members.")
        means.loc["Mean"] = means.mean()
        table = self._table("Mean number selected", text, self._labelled(means.map(fixed(1))))
        return Section(text, [table], compare.size_histograms(sizes, int(self.table["size"].max())))

    def cost(self) -> Section:
        means = Scores.from_table(self.table, self.options.methods, "cost").means.dropna(axis=1, how="all")
        text = about_cost(self.has_costs)
        cells = means.map(cost_text).where(means.notna(), MISSING)
        return Section(text, [self._table("Mean cost", text, self._labelled(cells))])

    def sizes(self) -> Section:
        by_size = {
            size: Scores.from_table(rows, self.options.methods, self.options.measure).complete
            for size, rows in self.all_sizes.groupby("size")
        }
        shared = set.intersection(*(set(means.index) for means in by_size.values()))
        means = pd.DataFrame({size: means.loc[sorted(shared)].mean() for size, means in by_size.items()}).T
        means = self._labelled(means, "Members")
        text = (
            f"Mean {self.measure.noun} against the size of the pool, "
            f"over the {count(len(shared), 'data set')} with every size."
        )
        caption = f"{text} Pool: {self.table.pool.iloc[0]}. {self._protocol}"
        table = ReportTable("By pool size", caption, means.map(fixed(3)), best_in_row(means, self.scores.sign))
        return Section(text, [table], study.by_pool_size(means, self.measure.title))

    def paper_tables(self) -> Section:
        tables = [papers.sets_and_pools(self.results.datasets, self._pool_figures)]
        tables += papers.score_tables(self.table, self.options.measure)
        text = f"The distant-diversity paper's tables, with its methods and the {self.measure.noun} measured here."
        return Section(text, [self._table(one.title, one.caption, one.cells, one.bold) for one in tables])
