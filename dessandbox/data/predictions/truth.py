"""Telling the true labels from predictions of them, when the target is not given."""

import re
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints
from dessandbox.data.predictions.evidence import (
    SURE,
    agreement,
    classes_by_label,
    graded_as_wrong,
    lead,
    sets_that_sum_to_one,
)
from dessandbox.data.reading.column import Column

MAX_ROWS, MAX_COLUMNS = 2000, 100
MAX_GRADED, MAX_GRADES = 8, 4  # the columns of a set whose grades are looked for, and the values of a grade
MIN_KAPPA = 0.2
CLEAR_GAP = 0.05  # in a share of rows, or of variance
_TRUTH = re.compile(r"\b(true|truth|actual|obs|observed|gold|reference|expected)\b")
_PREDICTION = re.compile(r"\b(pred|preds|predict\w*|y ?hat|ypred|guess|model)\b")


class Lookalikes(NamedTuple):
    """Columns with the same classes that agree far beyond chance, as true labels and their predictions do.

    The `predicted` are marked as predictions, or follow from columns of probabilities. Of the others, the values
    cannot choose among the `truths`. The `contested` could be mistaken for another column that is not known to be
    predicted. The `grades` are further columns, which say whether two of these agree.
    """

    columns: list[Column]
    predicted: list[Column]
    truths: list[Column]
    contested: list[Column]
    grades: list[Column]


def find_lookalikes(
    candidates: Sequence[Column], others: Sequence[Column], marked: Sequence[Column], named: Sequence[Column]
) -> list[Lookalikes]:
    """The sets of lookalikes among the `candidates` for the target and the `marked` predictions.

    The `named` have a name that targets often have.
    """
    if not candidates:
        return []
    rows = np.random.default_rng(0).permutation(len(candidates[0].codes))[:MAX_ROWS]
    every = [*candidates[:MAX_COLUMNS], *(column for column in marked if column.n_values <= MAX_COLUMNS)]
    keys = {column: pd.Series(column.keys).mask(column.gaps).iloc[column.codes[rows]] for column in every}
    few_valued = {column: pd.factorize(keys[column])[0] for column in every if column.n_values <= MAX_GRADES}
    numbers = [column for column in (*others, *marked) if column.kind == "number" and column not in candidates]
    values = np.array([column.numbers()[rows] for column in numbers[:MAX_COLUMNS]]).reshape(-1, len(rows)).T
    next_column = dict(pairwise(others))
    next_values = {
        one: values[:, numbers.index(two)] for one, two in next_column.items() if two in numbers[:MAX_COLUMNS]
    }

    found, free = [], list(candidates[:MAX_COLUMNS])
    while free:
        classes = pd.Index(keys[free[0]].dropna().unique())
        said = {column: classes.get_indexer(keys[column]) for column in every if column in free or column in marked}
        alike = [column for column in said if column is free[0] or _agree(said[free[0]], said[column])]
        free = [column for column in free if column not in alike]
        if len(alike) > 1:
            said = {column: said[column] for column in (*others, *alike) if column in alike}  # in the file's order
            found.append(_judged(said, len(classes), values, marked, named, next_values, few_valued))
    return found


def _agree(first: Ints, second: Ints) -> bool:
    if ((first >= 0) & (second >= 0)).sum() < max(20, (first >= 0).sum() / 4):
        return False
    kappa, errors = agreement(first, second)
    return kappa > MIN_KAPPA and errors > SURE


def _judged(
    said: dict[Column, Ints],
    n_classes: int,
    values: Floats,
    marked: Sequence[Column],
    named: Sequence[Column],
    next_values: dict[Column, Floats],
    few_valued: dict[Column, Ints],
) -> Lookalikes:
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
    matches = {one: np.mean([said[one] == said[other] for other in columns if other is not one]) for one in columns}
    usual = np.median(list(matches.values()))
    scored = [
        column
        for column in columns
        if column in next_values and _is_confidence(next_values[column], column, said, n_classes)
    ]
    signs: list[Callable[[Column], float]] = [
        lambda column: bool(_TRUTH.search(column.words)) - bool(_PREDICTION.search(column.words)),
        lambda column: column not in scored,  # a prediction is followed by its confidence
        lambda column: column in named,
        lambda column: not scored or column in columns[: columns.index(scored[-1])],  # and follows the truth
        lambda column: not column.gaps[column.codes].any(),  # a model may fail to answer
        lambda column: column in (columns[0], columns[-1]),  # predictions stand together
        lambda column: -_explained(said[column], values),  # and are functions of the features
        lambda column: abs(matches[column] - usual),  # and resemble each other
    ]
    truths = undecided = [column for column in columns if column not in predicted]
    for sign in signs:
        scores = list(map(sign, truths))
        truths = [column for column, score in zip(truths, scores, strict=True) if score >= max(scores) - CLEAR_GAP]

    def contests(other: Column, one: Column) -> bool:
        """Agreement alone is no reason to doubt a column, since a strong feature agrees with the target too."""
        return other is not one and (one in scored or bool(_TRUTH.search(other.words)))

    contested = [one for one in undecided if any(contests(other, one) for other in undecided)]
    pairs = list(combinations(list(dict.fromkeys(truths + columns))[:MAX_GRADED], 2))
    grades = [
        column
        for column, codes in few_valued.items()
        if column not in truths
        and any(
            graded_as_wrong(codes, said[one], said[other]).any() for one, other in pairs if column not in (one, other)
        )
    ]
    return Lookalikes(columns, predicted, truths, contested, grades)


def _is_confidence(values: Floats, column: Column, said: dict[Column, Ints], n_classes: int) -> bool:
    """Whether the values could be the likeliest class's probability, and are higher where another column agrees."""
    if ((values < 1 / n_classes) | (values > 1)).any():
        return False
    return any(lead(values, said[column] == codes) > SURE for other, codes in said.items() if other is not column)


def _explained(codes: Ints, values: Floats) -> float:
    """The share of the classes' variance that a linear function of the values' ranks explains."""
    ranks = pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy()
    inputs, classes = np.column_stack([ranks, np.ones(len(codes))]), np.eye(codes.max() + 1)[codes]
    residuals = classes - inputs @ np.linalg.lstsq(inputs, classes)[0]
    return float(1 - residuals.var(axis=0).sum() / classes.var(axis=0).sum())
