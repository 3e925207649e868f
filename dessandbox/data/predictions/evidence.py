"""What the values of predictions show. Numbers are NaN, and labels -1, in a row that has none."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls
from scipy.stats import rankdata

from dessandbox.arrays import Bools, Floats, Ints

SURE = 3.0  # standard errors, which chance exceeds in about one column of 400
MOST = 0.9  # the share of rows that decides what a column is; the others are then reported as bad cells
NOISE = 1e-5  # single-precision error, which is not corrected
ROUNDING, MAX_ROUNDING = 0.005, 0.05  # the error allowed in a probability with two decimals, and in a row's sum
SEARCH_ROWS = 500
MIN_SEPARATION = 0.7  # grades with a tenth of their cells wrong reach 0.8


def class_scores(values: Floats, codes: Ints, n_classes: int) -> Floats:
    """For each class, by how many standard errors its rows have higher values than the others (a rank-sum test)."""
    known = np.isfinite(values) & (codes >= 0)
    if known.sum() < 2:
        return np.zeros(n_classes)
    ranks, codes = rankdata(values[known]), codes[known]
    sizes = np.bincount(codes, minlength=n_classes)
    excess = np.bincount(codes, ranks - ranks.mean(), n_classes)
    error = np.sqrt(ranks.var() * sizes * (len(ranks) - sizes) / (len(ranks) - 1))
    return np.divide(excess, error, out=np.zeros(n_classes), where=error > 0)


def lead(values: Floats, marked: Bools) -> float:
    """By how many standard errors the `marked` rows have higher values than the others."""
    return float(class_scores(values, marked.astype(int), 2)[1])


def agreement(first: Ints, second: Ints) -> tuple[float, float]:
    """How far two columns of labels agree beyond chance: as Cohen's kappa, and in standard errors."""
    both = (first >= 0) & (second >= 0)
    if not both.any():
        return 0.0, 0.0
    width = max(first.max(), second.max()) + 1
    one, other = (np.bincount(codes[both], minlength=width) / both.sum() for codes in (first, second))
    by_chance = one @ other
    variance = by_chance + by_chance**2 - (one * other) @ (one + other)
    if variance < NOISE**2:  # one of them is constant
        return 0.0, 0.0
    excess = (first == second)[both].mean() - by_chance
    return float(excess / (1 - by_chance)), float(excess / np.sqrt(variance / both.sum()))


def graded_as_wrong(codes: Ints, said: Ints, truth: Ints) -> Bools:
    """If a column's values separate wrong answers from right ones, the rows that it marks as wrong, or else none."""
    known = (codes >= 0) & (said >= 0) & (truth >= 0)
    wrong, right = known & (said != truth), known & (said == truth)
    if not wrong.any() or not right.any():
        return np.zeros_like(known)
    of_wrong, of_right = (np.bincount(codes[rows], minlength=codes.max() + 1) / rows.sum() for rows in (wrong, right))
    separation = (of_wrong - of_right).clip(0).sum()
    return known & (of_wrong > of_right)[codes] & (separation >= MIN_SEPARATION)


def sum_to_one(values: Floats) -> Bools:
    """The rows whose values sum to 1, but for rounding."""
    width = values.shape[1]
    has_one_decimal = (np.abs(values - values.round(1)) < NOISE).all(axis=1) & (values % 1 > 0).any(axis=1)
    allowed = np.maximum(min(ROUNDING * width, MAX_ROUNDING), has_one_decimal * 0.1 * min((width - 1) // 2, 3))
    return np.abs(values.sum(axis=1) - 1) <= allowed + NOISE


def are_one_member(values: Floats) -> bool:
    """Whether these columns sum to 1. Rows that put all on one class do not count: any two good models agree there."""
    values = values[np.isfinite(values).all(axis=1)]
    fits = sum_to_one(values)
    telling = ~fits | (values.max(axis=1, initial=0) < 1 - 4 * ROUNDING)
    return len(values) > 0 and fits[telling].sum() >= MOST * telling.sum()


def sets_that_sum_to_one(values: Floats, n_classes: int) -> list[list[int]]:
    """The positions of the columns in each such set."""
    free, found = list(range(values.shape[1])), []
    while len(free) > 1:
        first = free.pop(0)
        for others in _likely_partners(values, first, free, n_classes):
            if others and are_one_member(values[:, [first, *others]]):
                found.append([first, *others])
                free = [place for place in free if place not in others]
                break
    return found


def _likely_partners(values: Floats, first: int, free: list[int], n_classes: int) -> Iterator[list[int]]:
    """The columns that follow the `first`, and then those that best make up what it lacks to 1."""
    yield free[: n_classes - 1]
    rows = np.flatnonzero(np.isfinite(values[:, first]))
    sample = np.nan_to_num(values[rows[:: len(rows) // SEARCH_ROWS + 1]]).clip(0, 1)
    lacking, others = 1 - sample[:, first], sample[:, free]
    yield [free[np.abs(others - lacking[:, None]).sum(axis=0).argmin()]]
    if n_classes > 2:
        weights = nnls(others, lacking, maxiter=30 * len(free))[0]
        yield [free[place] for place in sorted(np.argsort(-weights, kind="stable")[: n_classes - 1])]
        yield [free[place] for place in np.flatnonzero(weights > 0.5)]


def classes_by_label(values: Floats, said: Ints, n_classes: int) -> dict[int, int]:
    """If the labels in `said` follow from these probabilities in every row, the class of each column that shows it.

    Of two classes, any threshold will do. Two different models differ in some row, however closely they agree.
    """
    known = np.isfinite(values).all(axis=1) & (said >= 0)
    values, said = values[known], said[known]
    if len(np.unique(said)) < 2:
        return {}
    if n_classes == 2:
        first = values[:, 0]
        for code in (0, 1):
            threshold = first[said != code].max()
            on_both_sides = first[said == code].min() == threshold
            is_rounded = first.min() < threshold < first.max()
            if first[said == code].min() > threshold or (on_both_sides and is_rounded):
                return {0: code}
        return {}
    is_clear = (values == values.max(axis=1, keepdims=True)).sum(axis=1) == 1
    pairs = np.unique(np.column_stack([values.argmax(axis=1), said])[is_clear], axis=0)
    is_one_to_one = len(pairs) == len(set(pairs[:, 0])) == len(set(pairs[:, 1])) > 1
    return dict(pairs.tolist()) if is_one_to_one else {}
