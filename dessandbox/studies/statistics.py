"""Comparing methods over many splits and data sets, after Demšar (2006) and Nadeau and Bengio (2003)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from dessandbox.arrays import TOLERANCE, Floats
from dessandbox.experiment.baselines import ORACLE
from dessandbox.methods.measures import MEASURES
from dessandbox.methods.words import count

ALPHA = 0.05
MIN_DATASETS = 5
MAX_ENUMERATED = 13  # data sets; SciPy also tries every choice of signs for so few, but takes seconds if there are ties
DIGITS = 12  # means are rounded to this many decimals, so that floating-point error breaks no ties


class Omnibus(NamedTuple):
    """Iman and Davenport's F, with its degrees of freedom."""

    f: float
    df: tuple[int, int]
    p: float


@dataclass(frozen=True, eq=False)
class Scores:
    """One measure for one pool: `runs` has a row for each data set and run, and a column for each method.

    A method with a failed run on a data set has no scores there at all, and `notes` says so.
    `sign` is -1 if lower is better.
    """

    runs: pd.DataFrame
    notes: list[str]
    sign: int = 1

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        methods: Sequence[str],
        measure: str = "accuracy",
        names: Mapping[str, str] | None = None,
    ) -> "Scores":
        """From the rows of `Results.table()` that belong to one pool and size. The notes use the methods' `names`."""
        names = names or {spec: spec for spec in methods}
        table = table[table.spec.isin(methods)]
        # While a method is being added to a study, all are compared on the runs that it has.
        table = table[table.groupby(["dataset", "run"]).spec.transform("size") == table.spec.nunique()]
        runs = table.pivot(index=["dataset", "run"], columns="spec", values=measure).reindex(columns=list(methods))
        notes = []
        for (dataset, spec), failed in table[table.status != "ok"].groupby(["dataset", "spec"]):
            runs.loc[[dataset], spec] = np.nan
            cause = f"{count(len(failed), 'run')} failed ({failed.error.iloc[0]})"
            notes.append(f"{names[spec]} is left out on {dataset}: {cause}")
        if measure not in MEASURES:
            return cls(runs, notes)
        scored = table[(table.status == "ok") & (table.spec != ORACLE)]
        return cls(runs, notes + _notes_on_gaps(scored, measure, names), MEASURES[measure].sign)

    @cached_property
    def means(self) -> pd.DataFrame:
        return self.runs.groupby("dataset").mean()

    @property
    def deviations(self) -> pd.DataFrame:
        return self.runs.groupby("dataset").std()

    @cached_property
    def complete(self) -> pd.DataFrame:
        """Means for the methods that ran anywhere, on the data sets where all of those ran."""
        return self.means.dropna(axis="columns", how="all").dropna().round(DIGITS)

    @cached_property
    def ranks(self) -> pd.Series:
        """Each method's average rank over the `complete` data sets, where 1 is best."""
        return self.complete.rank(axis="columns", ascending=self.sign < 0).mean().dropna().sort_values(kind="stable")

    @property
    def omnibus_obstacle(self) -> str:
        """Why the Friedman test cannot be run, or an empty string if it can."""
        n_datasets, n_methods = self.complete.shape
        if n_datasets < MIN_DATASETS:
            return f"There are too few data sets for the Friedman test: it needs {MIN_DATASETS}, and has {n_datasets}."
        if n_methods < 3:
            return "The Friedman test needs three methods or more. Two are compared under Tests."
        return "All methods tie on every data set." if (self.complete.nunique(axis="columns") == 1).all() else ""

    @property
    def omnibus(self) -> Omnibus | None:
        return None if self.omnibus_obstacle else iman_davenport(self.ranks.to_numpy(), len(self.complete))

    @property
    def differ(self) -> bool:
        """Whether the omnibus test finds a difference. Post-hoc tests of the ranks are valid only then."""
        return self.omnibus is not None and self.omnibus.p < ALPHA

    def against(self, control: str) -> pd.DataFrame:
        """Each other method against the `control`, over the data sets on which both ran.

        `gain` is positive where the method is the better. The p-values are two-sided, and each `_holm` column is
        adjusted for the number of methods. Those of the ranks are NaN unless the methods `differ`.
        """
        rows = {}
        for method in self.means.columns.drop(control):
            gains = (self.sign * (self.means[method] - self.means[control])).dropna().round(DIGITS).to_numpy()
            counts = {"better": (gains > 0).sum(), "level": (gains == 0).sum(), "worse": (gains < 0).sum()}
            tests = {"sign": sign_test(gains), "wilcoxon": wilcoxon(gains), "gain": gains.mean()} if len(gains) else {}
            rows[method] = counts | tests
        columns = ["gain", "better", "level", "worse", "sign", "wilcoxon"]
        table = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=columns).astype(float)
        table["ranks"] = np.nan
        if self.differ and control in self.ranks:
            z = (self.ranks - self.ranks[control]).drop(control) / rank_error(len(self.ranks), len(self.complete))
            table["ranks"] = z.abs().map(lambda size: 2 * stats.norm.sf(size))
        return table.assign(**{f"{test}_holm": holm(table[test]) for test in ("sign", "wilcoxon", "ranks")})

    def by_dataset(self, control: str, test: str, tested_share: float) -> pd.DataFrame:
        """1 where a method is significantly better than the `control`, -1 where worse, and otherwise 0.

        It is NaN where there are under two runs to test on.
        """
        found = pd.DataFrame(np.nan, index=self.means.index, columns=self.runs.columns.drop(control))
        for dataset, runs in self.runs.groupby("dataset"):
            for method in found:
                gains = self.sign * (runs[method] - runs[control]).dropna().to_numpy()
                if len(gains) > 1:
                    significant = t_test(gains, tested_share if test == "corrected" else 0) < ALPHA
                    found.loc[dataset, method] = np.sign(gains.mean()) if significant else 0
        return found


def _notes_on_gaps(scored: pd.DataFrame, measure: str, names: Mapping[str, str]) -> list[str]:
    """Why runs that did not fail lack the measure."""
    noun, notes = MEASURES[measure].noun, []
    gaps = scored[scored[measure].isna()]
    for spec in gaps.spec.unique() if MEASURES[measure].reads_proba else ():
        # Log loss is defined on any rows, so a method that never has it gives no probabilities.
        if scored.loc[scored.spec == spec, [measure, "log_loss"]].isna().all(axis=None):
            notes.append(f"{names[spec]} gives no probabilities, so it has no {noun} and is not ranked by it.")
            gaps = gaps[gaps.spec != spec]
    for dataset, rows in gaps.groupby("dataset"):
        notes.append(
            f"On {dataset}, {noun} is not defined in {count(rows.run.nunique(), 'run')}, "
            "as happens when the test rows lack a class. The means are over the other runs."
        )
    return notes


def t_test(gains: Floats, tested_share: float) -> float:
    """The two-sided p-value of the corrected resampled t-test. With a share of 0, it is the plain paired test."""
    if np.ptp(gains) <= TOLERANCE:
        # Scores are discrete, so gains can be equal by chance. With no variance, the sign test is used instead.
        return 1.0 if abs(gains[0]) <= TOLERANCE else sign_test(gains)
    variance = gains.var(ddof=1) * (1 / len(gains) + tested_share / (1 - tested_share))
    return float(2 * stats.t.sf(abs(gains.mean()) / np.sqrt(variance), len(gains) - 1))


def wilcoxon(gains: Floats) -> float:
    """The signed-ranks test. The ranks of ties are split between the two sides."""
    if len(gains) > MAX_ENUMERATED and gains.any():
        return float(stats.wilcoxon(gains, zero_method="zsplit").pvalue)
    ranks, sums = np.sign(gains) * stats.rankdata(np.abs(gains)), np.zeros(1)
    for rank in ranks[ranks != 0]:
        sums = np.concatenate([sums + rank, sums - rank])
    return float((np.abs(sums) >= abs(ranks.sum())).mean())


def sign_test(gains: Floats) -> float:
    """Ties are split between the two sides, and an odd one is left out."""
    wins, losses = (int(side.sum() + (gains == 0).sum() // 2) for side in (gains > 0, gains < 0))
    return float(stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def holm(p: pd.Series) -> pd.Series:
    """Holm's adjusted p-values."""
    rising = p.dropna().sort_values()
    return (rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def iman_davenport(ranks: Floats, n_datasets: int) -> Omnibus:
    """From the average ranks. As in Demšar's worked example, and unlike SciPy's, ties get no correction."""
    k = len(ranks)
    chi2 = ((ranks - (k + 1) / 2) ** 2).sum() * 2 / rank_error(k, n_datasets) ** 2
    rest, df = n_datasets * (k - 1) - chi2, (k - 1, (k - 1) * (n_datasets - 1))
    f = (n_datasets - 1) * chi2 / rest if rest > 1e-9 else np.inf  # infinite if all data sets agree
    return Omnibus(float(f), df, float(stats.f.sf(f, *df)))


def rank_error(n_methods: int, n_datasets: int) -> float:
    """The standard error of the difference of two average ranks."""
    return float(np.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets)))


def critical_difference(n_methods: int, n_datasets: int) -> float:
    """Nemenyi's: two average ranks that differ by more than this differ significantly."""
    q = stats.studentized_range.ppf(1 - ALPHA, n_methods, np.inf) / np.sqrt(2)
    return float(q * rank_error(n_methods, n_datasets))


def cliques(ranks: pd.Series, difference: float) -> list[tuple[float, float]]:
    """The longest stretches of sorted ranks within which no two differ significantly."""
    found: list[tuple[float, float]] = []
    for position, low in enumerate(ranks):
        within = ranks.iloc[position:][lambda later, low=low: later - low <= difference]
        if len(within) > 1 and not (found and within.max() <= found[-1][1]):
            found.append((low, within.max()))
    return found
