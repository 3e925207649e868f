"""Comparing methods on one split."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from dessandbox.arrays import Bools, Floats, chunks
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.spec import display_name
from dessandbox.experiment.trial import Trial
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.selection import Selection
from dessandbox.pool.models import numbered

DRAWS = 1000


def wilson(right: Bools) -> tuple[float, float]:
    """The 95% interval of an accuracy."""
    return _wilson(int(right.sum()), len(right))


@lru_cache(10_000)
def _wilson(hits: int, n: int) -> tuple[float, float]:
    low, high = binomtest(hits, n).proportion_ci(method="wilson")
    return float(low), float(high)


def balanced_interval(outcome: Outcome) -> tuple[float, float]:
    """The classes' Wilson intervals, combined by square-and-add (Newcombe, 1998)."""
    by_class = [outcome.right[outcome.truth == label] for label in np.unique(outcome.truth)]
    gaps = np.array([np.subtract(wilson(right), right.mean()) for right in by_class])
    below, above = np.linalg.norm(gaps, axis=0) / len(by_class)
    return outcome.balanced_accuracy - below, outcome.balanced_accuracy + above


def resampled(outcomes: Sequence[Outcome], measure: str) -> Floats:
    """The measure on the same bootstrap samples of the rows, or of their groups, shape (outcomes, draws)."""
    units = np.arange(len(outcomes[0].truth)) if outcomes[0].groups is None else outcomes[0].groups
    n, rng, values = units.max() + 1, np.random.default_rng(0), []
    answers = [outcome.answers_for(measure) for outcome in outcomes]
    for part in chunks(DRAWS, 2**20 // len(units)):
        weights = rng.multinomial(n, np.full(n, 1 / n), part.stop - part.start)[:, units].astype(float)
        values.append([MEASURES[measure].compute(one, weights) for one in answers])
    return np.concatenate(values, axis=1)


def interval(outcome: Outcome, measure: str) -> tuple[float, float]:
    """A measure's 95% interval: Wilson's for the two accuracies of independent rows, and otherwise a bootstrap's."""
    if np.isnan(outcome.score(measure)):
        return np.nan, np.nan
    if outcome.groups is None and measure in ("accuracy", "balanced_accuracy"):
        return wilson(outcome.right) if measure == "accuracy" else balanced_interval(outcome)
    return central_95(resampled([outcome], measure)[0])


def central_95(values: Floats) -> tuple[float, float]:
    """The percentile interval of bootstrap values, leaving out draws in which the measure is not defined."""
    values = values[~np.isnan(values)]
    low, high = np.quantile(values, [0.025, 0.975]) if len(values) else (np.nan, np.nan)
    return float(low), float(high)


def fixes_and_breaks(outcome: Outcome, baseline: Outcome) -> tuple[Bools, Bools]:
    return outcome.right & ~baseline.right, baseline.right & ~outcome.right


def score_table(outcomes: Mapping[str, Outcome], measure: str = MEASURE.default) -> pd.DataFrame:
    """A row for each method, indexed by the keys of `outcomes`, which are specs as text.

    It has every measure, and intervals for the two accuracies and for `measure`.
    """
    rows, bounded = {}, ("accuracy", "balanced_accuracy", MEASURE.check(measure))
    for text, outcome in outcomes.items():
        row: dict[str, float | None] = {}
        for id, score in outcome.scores.items():
            row[id] = score
            if id in bounded:
                row[f"{id}_low"], row[f"{id}_high"] = interval(outcome, id)
        fallback = None if outcome.selection is None else (outcome.selection.decided_by == "pool").mean()
        by_order = None if outcome.order_effect is None else outcome.order_effect.changed
        rows[text] = row | {"fallback": fallback, "by_order": by_order, "seconds": outcome.seconds}
    table = pd.DataFrame.from_dict(rows, orient="index", dtype=float).rename_axis("method")
    table.insert(0, "name", table.index.map(display_name))
    return table


def overlap(selections: Mapping[str, Selection]) -> pd.DataFrame:
    """For two methods, the members that both select as a share of those that either does; the mean over instances."""
    chosen = [selection.weights > 0 for selection in selections.values()]
    shares = np.ones((len(chosen), len(chosen)))
    for i, j in combinations(range(len(chosen)), 2):
        both, either = (chosen[i] & chosen[j]).sum(axis=1), (chosen[i] | chosen[j]).sum(axis=1)
        shares[i, j] = shares[j, i] = np.where(either > 0, both / np.maximum(either, 1), 1).mean()
    return pd.DataFrame(shares, index=list(selections), columns=list(selections))


def prediction_table(trial: Trial, outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
    return _by_test_row(trial, {"true class": trial.y_test}, {id: outcome.labels for id, outcome in outcomes.items()})


def selection_table(trial: Trial, selection: Selection) -> pd.DataFrame:
    weights = dict(zip(trial.pool.names, selection.weights.T, strict=True))
    return _by_test_row(trial, {"prediction": selection.labels, "decided by": selection.decided_by}, weights)


def _by_test_row(trial: Trial, ours: Mapping[str, object], named: Mapping[str, object]) -> pd.DataFrame:
    """A row for each test row. A column in `named` gets a number if its name clashes with one of `ours`."""
    ours = {"test row": np.arange(len(trial.test)), "data row": np.asarray(trial.parts.X_test.index), **ours}
    headings = numbered([*ours, *named])[len(ours) :]
    return pd.DataFrame(ours | dict(zip(headings, named.values(), strict=True)))
