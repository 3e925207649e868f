"""Telling the true labels from predictions of them, when the target is not given."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints
from dessandbox.data.predictions.evidence import SURE, classes_by_label, sets_that_sum_to_one
from dessandbox.data.reading.column import Column

MAX_ROWS, MAX_COLUMNS = 2000, 100
MIN_KAPPA = 0.2
CLEAR_GAP = 0.05  # in a share of rows, or of variance


class Lookalikes(NamedTuple):
    """Columns with the same classes that agree far beyond chance, as true labels and their predictions do.

    The `predicted` are marked as predictions, or follow from columns of probabilities. Of the others, the values
    cannot choose among the `truths`.
    """

    columns: list[Column]
    predicted: list[Column]
    truths: list[Column]


def find_lookalikes(
    candidates: Sequence[Column], others: Sequence[Column], marked: Sequence[Column]
) -> list[Lookalikes]:
    """The sets of lookalikes among the `candidates` for the target and the `marked` predictions."""
    if not candidates:
        return []
    rows = np.random.default_rng(0).permutation(len(candidates[0].codes))[:MAX_ROWS]
    every = [*candidates[:MAX_COLUMNS], *(column for column in marked if column.n_values <= MAX_COLUMNS)]
    keys = {column: pd.Series(column.keys).mask(column.gaps).iloc[column.codes[rows]] for column in every}
    numbers = [column for column in (*others, *marked) if column.kind == "number" and column not in candidates]
    values = np.array([column.numbers()[rows] for column in numbers[:MAX_COLUMNS]]).reshape(-1, len(rows)).T

    found, free = [], list(candidates[:MAX_COLUMNS])
    while free:
        classes = pd.Index(keys[free[0]].dropna().unique())
        said = {column: classes.get_indexer(keys[column]) for column in every if column in free or column in marked}
        alike = [column for column in said if column is free[0] or _agree(said[free[0]], said[column])]
        free = [column for column in free if column not in alike]
        if len(alike) > 1:
            found.append(_judged({column: said[column] for column in alike}, len(classes), values, marked))
    return found


def _agree(first: Ints, second: Ints) -> bool:
    both = (first >= 0) & (second >= 0)
    if both.sum() < max(20, (first >= 0).sum() / 4):
        return False
    shares = (np.bincount(codes[both], minlength=first.max() + 1) / both.sum() for codes in (first, second))
    by_chance = np.dot(*shares)
    excess = (first == second)[both].mean() - by_chance
    return bool(excess > max(MIN_KAPPA * (1 - by_chance), SURE * np.sqrt(by_chance * (1 - by_chance) / both.sum())))


def _judged(said: dict[Column, Ints], n_classes: int, values: Floats, marked: Sequence[Column]) -> Lookalikes:
    columns = list(said)
    fractions = values[:, ~((values < 0) | (values > 1)).any(axis=0)]
    sets = sets_that_sum_to_one(fractions, n_classes) if n_classes > 2 else [[n] for n in range(fractions.shape[1])]
    predicted = [
        column
        for column in columns
        if column in marked or any(classes_by_label(fractions[:, places], said[column], n_classes) for places in sets)
    ]
    if len(predicted) == len(columns):  # the true labels follow from a perfect model's probabilities too
        predicted = [column for column in columns if column in marked]
    agreement = {one: np.mean([said[one] == said[other] for other in columns if other is not one]) for one in columns}
    usual = np.median(list(agreement.values()))
    signs: list[Callable[[Column], float]] = [
        lambda column: not column.gaps[column.codes].any(),  # a model may fail to answer
        lambda column: column in (columns[0], columns[-1]),  # predictions stand together
        lambda column: -_explained(said[column], values),  # and are functions of the features
        lambda column: abs(agreement[column] - usual),  # and resemble each other
    ]
    truths = [column for column in columns if column not in predicted]
    for sign in signs:
        scores = list(map(sign, truths))
        truths = [column for column, score in zip(truths, scores, strict=True) if score >= max(scores) - CLEAR_GAP]
    return Lookalikes(columns, predicted, truths)


def _explained(codes: Ints, values: Floats) -> float:
    """The share of the classes' variance that a linear function of the values' ranks explains."""
    ranks = pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy()
    inputs, classes = np.column_stack([ranks, np.ones(len(codes))]), np.eye(codes.max() + 1)[codes]
    residuals = classes - inputs @ np.linalg.lstsq(inputs, classes)[0]
    return float(1 - residuals.var(axis=0).sum() / classes.var(axis=0).sum())
