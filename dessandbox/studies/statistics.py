"""Comparing methods over many splits and data sets, after Demšar (2006) and Nadeau and Bengio (2003)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from dessandbox.arrays import TOLERANCE, Floats
from dessandbox.methods.words import count

ALPHA = 0.05
MIN_DATASETS = 5
TEST_TO_TRAIN = 0.25  # both protocols test on a fifth of the rows


@dataclass(frozen=True, eq=False)
class Scores:
    """One measure for one pool: `runs` has a row for each data set and run, and a column for each method.

    A method with a failed run on a data set has no scores there at all, and `notes` says so.
    """

    runs: pd.DataFrame
    notes: list[str]

    @classmethod
    def from_table(cls, table: pd.DataFrame, methods: Sequence[str], measure: str = "accuracy") -> "Scores":
        """From the rows of `Results.table()` that belong to one pool and size."""
        table = table[table.spec.isin(methods)]
        runs = table.pivot(index=["dataset", "run"], columns="spec", values=measure).reindex(columns=list(methods))
        notes = []
        for (dataset, spec), failed in table[table.status != "ok"].groupby(["dataset", "spec"]):
            runs.loc[[dataset], spec] = np.nan
            notes.append(
                f"{spec} is left out on {dataset}: {count(len(failed), 'run')} failed ({failed.error.iloc[0]})"
            )
        return cls(runs, notes)

    @property
    def means(self) -> pd.DataFrame:
        return self.runs.groupby("dataset").mean()

    @property
    def deviations(self) -> pd.DataFrame:
        return self.runs.groupby("dataset").std()

    @property
    def complete(self) -> pd.DataFrame:
        """Means for the methods that ran anywhere, on the data sets where all of those ran."""
        return self.means.dropna(axis="columns", how="all").dropna().round(12)

    @property
    def ranks(self) -> pd.Series:
        """Each method's average rank over the `complete` data sets, where 1 is best."""
        return self.complete.rank(axis="columns", ascending=False).mean().dropna().sort_values()

    @property
    def friedman_obstacle(self) -> str:
        """Why there can be no Friedman test, or nothing."""
        n_datasets, n_methods = self.complete.shape
        if n_datasets < MIN_DATASETS:
            return f"There are too few data sets for the Friedman test: it needs {MIN_DATASETS}, and has {n_datasets}."
        if n_methods < 3:
            return "The Friedman test needs three methods or more."
        return "All methods tie on every data set." if (self.complete.nunique(axis="columns") == 1).all() else ""

    @property
    def friedman_p(self) -> float | None:
        return None if self.friedman_obstacle else float(stats.friedmanchisquare(*self.complete.to_numpy().T).pvalue)

    def win_tie_loss(self, against: str, test: str) -> pd.DataFrame:
        """On how many data sets each method is significantly better than `against`, level with it, or worse."""
        others = self.runs.columns.drop(against)
        counts = pd.DataFrame(0, index=others, columns=["wins", "ties", "losses", "not tested"])
        for _, runs in self.runs.groupby("dataset"):
            for method in others:
                gains = (runs[method] - runs[against]).dropna().to_numpy()
                if len(gains) < 2:
                    result = "not tested"
                else:
                    result = "ties" if t_test(gains, test) >= ALPHA else "wins" if gains.mean() > 0 else "losses"
                counts.loc[method, result] += 1
        return counts


def t_test(gains: Floats, test: str) -> float:
    """The two-sided p-value of the "paired" or the "corrected" resampled t-test."""
    if np.ptp(gains) <= TOLERANCE:
        return float(abs(gains[0]) <= TOLERANCE)
    paired = stats.ttest_1samp(gains, 0)
    shrink = np.sqrt(1 + len(gains) * TEST_TO_TRAIN) if test == "corrected" else 1
    return float(2 * stats.t.sf(abs(paired.statistic) / shrink, paired.df))


def critical_difference(n_methods: int, n_datasets: int) -> float:
    """Nemenyi's: two average ranks that differ by more than this differ significantly."""
    q = stats.studentized_range.ppf(1 - ALPHA, n_methods, np.inf) / np.sqrt(2)
    return float(q * np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))


def cliques(ranks: pd.Series, difference: float) -> list[tuple[float, float]]:
    """The longest stretches of sorted ranks within which no two differ significantly."""
    found: list[tuple[float, float]] = []
    for position, low in enumerate(ranks):
        within = ranks.iloc[position:][lambda later, low=low: later - low <= difference]
        if len(within) > 1 and not (found and within.max() <= found[-1][1]):
            found.append((low, within.max()))
    return found
