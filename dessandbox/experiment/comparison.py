"""Comparing methods on one split."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from dessandbox.arrays import Bools
from dessandbox.experiment.spec import display_name
from dessandbox.experiment.trial import Outcome, Trial
from dessandbox.methods.selection import Selection
from dessandbox.methods.words import count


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


def fixes_and_breaks(outcome: Outcome, baseline: Outcome) -> tuple[Bools, Bools]:
    return outcome.right & ~baseline.right, baseline.right & ~outcome.right


def score_table(outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
    """A row for each method, indexed by the keys of `outcomes`, which are specs as text."""
    rows = {}
    for text, outcome in outcomes.items():
        selection = outcome.selection
        rows[text] = {
            "name": display_name(text),
            "accuracy": outcome.accuracy,
            **dict(zip(("accuracy_low", "accuracy_high"), wilson(outcome.right), strict=True)),
            "balanced_accuracy": outcome.balanced_accuracy,
            **dict(zip(("balanced_accuracy_low", "balanced_accuracy_high"), balanced_interval(outcome), strict=True)),
            "mean_selected": outcome.scores["mean_selected"],
            "fallback": None if selection is None else (selection.decided_by == "pool").mean(),
            "seconds": outcome.seconds,
        }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
    return table.astype({"mean_selected": float, "fallback": float})


def verdict(methods: Mapping[str, Outcome], pool: Outcome, forest: Outcome) -> str:
    """Whether the best of `methods` beats the whole pool, by a sign test that allows for picking the best."""
    id = max(methods, key=lambda id: methods[id].accuracy)
    best, name = methods[id], display_name(id)
    fixed, broken = (int(rows.sum()) for rows in fixes_and_breaks(best, pool))
    scores = f"{name} scores {best.accuracy:.1%} and the whole pool {pool.accuracy:.1%}"
    if fixed <= broken:
        text = f"Selection does not help here. The best method, {scores.replace(' scores', ', scores', 1)}."
    elif binomtest(fixed, fixed + broken).pvalue * len(methods) < 0.05:
        text = f"Selection helps this pool: {scores} ({count(fixed, 'row')} fixed, {broken} broken)."
    else:
        text = (
            f"Selection does not clearly help here: {scores}, "
            f"but {count(fixed, 'row')} fixed and {broken} broken could be luck"
            + (f", given that it is the best of {len(methods)}." if len(methods) > 1 else ".")
        )
    if forest.accuracy >= best.accuracy:
        text += f" A plain random forest does at least as well, at {forest.accuracy:.1%}."
    return text


def overlap(selections: Mapping[str, Selection]) -> pd.DataFrame:
    """For two methods, the members that both select as a share of those that either does; the mean over instances."""
    chosen = [selection.weights > 0 for selection in selections.values()]
    shares = np.ones((len(chosen), len(chosen)))
    for i, j in product(range(len(chosen)), repeat=2):
        if i < j:
            both, either = (chosen[i] & chosen[j]).sum(axis=1), (chosen[i] | chosen[j]).sum(axis=1)
            shares[i, j] = shares[j, i] = np.where(either > 0, both / np.maximum(either, 1), 1).mean()
    return pd.DataFrame(shares, index=list(selections), columns=list(selections))


def prediction_table(trial: Trial, outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
    labels = {id: outcome.labels for id, outcome in outcomes.items()}
    return pd.DataFrame({**_row_names(trial), "true class": trial.y_test, **labels})


def selection_table(trial: Trial, selection: Selection) -> pd.DataFrame:
    weights = dict(zip(trial.pool.names, selection.weights.T, strict=True))
    return pd.DataFrame(
        {**_row_names(trial), "prediction": selection.labels, "decided by": selection.decided_by, **weights}
    )


def _row_names(trial: Trial) -> dict[str, object]:
    return {"test row": np.arange(len(trial.test)), "data row": np.asarray(trial.parts.X_test.index)}
