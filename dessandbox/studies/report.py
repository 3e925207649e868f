"""One pool's results, with the names, captions and notes that all sections of its report share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.experiment.spec import brief_name, id_of
from dessandbox.figures.ranks import RankDiagram
from dessandbox.methods.measures import MEASURES, VOTE_SHARES
from dessandbox.methods.registry import METHODS
from dessandbox.methods.static.base import ByMeasure
from dessandbox.methods.words import count
from dessandbox.studies.protocols import UNSHUFFLED
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.results import Results
from dessandbox.studies.statistics import Scores, cliques, critical_difference
from dessandbox.studies.tables import ReportTable

TEST_NAMES = {"corrected": "corrected resampled t-test", "paired": "plain paired t-test"}


@dataclass(frozen=True)
class Section:
    """One tab of a report. `finding` restates the statistical `text` in plain words."""

    text: str
    tables: Sequence[ReportTable] = ()
    figure: Figure | None = None
    finding: str = ""


class Report:
    """The results for one pool and size. `table` is the results' own, which the reports of a study share.

    `shown` has the scores of all the chosen methods. `scores` leaves out the oracle, and is what is ranked and tested.
    """

    def __init__(self, results: Results, table: pd.DataFrame, pool: str, size: int, options: ReportOptions) -> None:
        self.results, self.options = results, options
        self.title = results.study.pool_title(pool, size)
        self.measure = MEASURES[options.measure]

        votings = {results.settings(spec).get("voting") for spec in options.methods} - {None}
        self.votes_soft = votings == {"soft"}  # then the captions say so, and the names do not
        self.names = results.titles(options.methods, implied=":voting=soft" if self.votes_soft else "")
        self.control = self.names.get(options.against or "", "")

        self.all_sizes = table[table.pool == pool]
        self.table = self.all_sizes[self.all_sizes["size"] == size]
        self.shown = Scores.from_table(self.table, options.methods, options.measure, self.names)
        self.scores = replace(self.shown, runs=self.shown.runs[options.ranked])

        records = [record for run, record in results.records.items() if brief_name(run.pool) == pool]
        self.has_costs = any(record.get("has_costs") for record in records)
        self.named_tests = results.named_test_sets(pool)
        self.all_named = set(self.named_tests) >= set(self.table.dataset)

    @classmethod
    def each(cls, results: Results, options: ReportOptions) -> Iterator["Report"]:
        """One for each pool and size."""
        options.check_recorded(results)
        table = results.table()
        for pool, size in table[["pool", "size"]].drop_duplicates().itertuples(index=False):
            yield cls(results, table, pool, size, options)

    def labelled(self, table: pd.DataFrame, rows: str = "Data set") -> pd.DataFrame:
        """A table of methods by `rows`, with the methods' names."""
        return table.rename(columns=self.names).rename_axis(index=rows, columns=None)

    def captioned(self, title: str, about: str, cells: pd.DataFrame, bold: pd.DataFrame | None = None) -> ReportTable:
        return ReportTable(title, f"{about} Pool: {self.title}. {self.about_protocol}", cells, bold)

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        notes = []
        if self.named_tests:
            undo = "To split all rows at random, undo the parts on the Data page, or give --no-parts or parts=False."
            notes.append(f"{self.about_named_rows} {undo}")
        notes += self.results.notes
        if retried := sum(bool(self.results.to_retry(run)) for run in self.results.records):
            notes.append(f"In {count(retried, 'run')}, the cause of a failure may be temporary. A resume tries again.")
        if self.results.study.protocol == UNSHUFFLED and not self.all_named:
            notes.append("Every repeat has the same test folds, so the t-tests find too many differences.")
        return notes + self.shown.notes

    @property
    def about_names(self) -> list[str]:
        """What the rivals and the short names stand for, in a sentence each."""
        results, sentences = self.results, []
        for spec, name in self.names.items():
            meaning = results.rivals.get(spec) or results.full_name(spec)
            if spec in results.rivals or (spec in results.short_names and name.lower() != meaning.lower()):
                sentences.append(f"{name} is {meaning}.")
        return sentences

    @property
    def about_measure(self) -> str:
        """The measure's definition, with each data set's positive class if it matters."""
        sentences = [f"{self.measure.title}: {self.measure.about}"]
        datasets = self.results.datasets.items()
        positives = [f"{facts['positive']} ({brief_name(name)})" for name, facts in datasets if facts.get("positive")]
        if self.options.measure == "f1" and positives:
            sentences.append(f"The positive class is {', '.join(positives)}.")
        sentences += self.caveats
        if self._by_vote_shares:
            sentences.append(VOTE_SHARES)
        return " ".join(sentences)

    @property
    def about_protocol(self) -> str:
        study = self.results.study
        splits = f"{count(study.n_splits, 'run')}." if self.all_named else study.in_words
        votes = "Votes are soft." if self.votes_soft else ""
        return " ".join(filter(None, [splits, self.about_named_rows, votes, *self.caveats]))

    @property
    def about_named_rows(self) -> str:
        if not self.named_tests:
            return ""
        return (
            f"Every run on {joined(self.named_tests)} is scored on the test rows that the data names. "
            "Such runs cannot show how other test rows would turn out, so no t-test is run on them."
        )

    @cached_property
    def caveats(self) -> list[str]:
        """Notes on methods that were tuned for another measure than the report's, or that voted hard."""
        chosen_by: dict[str, list[str]] = {}
        for spec, name in self.names.items():
            if id_of(spec) in METHODS and issubclass(METHODS[id_of(spec)].cls, ByMeasure):
                chosen_by.setdefault(self.results.settings(spec)["measure"], []).append(name)
        chosen_by.pop(self.options.measure, None)
        found = []
        for id, names in chosen_by.items():
            noun = MEASURES[id].noun if id in MEASURES else "Brier score"
            found.append(f"For {joined(names)}, members were chosen by {noun}, not by {self.measure.noun}.")
        if hard := self._by_vote_shares:
            found.append(f"For {joined(hard)}, {self.measure.noun} is from the shares of a hard vote.")
        return found

    @property
    def _by_vote_shares(self) -> list[str]:
        """The names of the methods whose measure is read from a hard vote."""
        if not self.measure.reads_proba:
            return []
        return [name for spec, name in self.names.items() if self.results.reads_vote_shares(spec)]

    @cached_property
    def diagram(self) -> RankDiagram:
        """The rank diagram. It has Nemenyi's bars only if the omnibus test finds a difference."""
        ranks = self.scores.ranks.rename(self.names)
        title = f"Average rank by {self.measure.noun}"
        if not self.scores.differ:
            return RankDiagram(ranks, title)
        difference = critical_difference(len(ranks), len(self.scores.complete))
        return RankDiagram(ranks, f"{title} (critical difference {difference:.2f})", cliques(ranks, difference))

    @property
    def against(self) -> str:
        """The control, in a report that has methods to compare."""
        assert self.options.against is not None
        return self.options.against

    @cached_property
    def marks(self) -> pd.DataFrame:
        """The t-tests against the control, as in `Scores.by_dataset`."""
        marks = self.scores.by_dataset(self.against, self.options.test, self.results.study.tested_share)
        marks.loc[marks.index.isin(self.named_tests)] = np.nan
        return marks

    @property
    def pool_figures(self) -> pd.DataFrame:
        """The pool's mean figures on each data set."""
        columns = ["members", "size", "member_error", "kappa", "disagreement"]
        return self.table.drop_duplicates(["dataset", "run"]).groupby("dataset")[columns].mean()


def joined(names: Sequence[str]) -> str:
    """The names as in a sentence: A, B and C."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
