"""Choosing the column to predict, or asking for it."""

import re
from collections.abc import Sequence

import numpy as np

from dessandbox.data.dataset import DataError
from dessandbox.data.predictions.truth import Lookalikes, find_lookalikes
from dessandbox.data.reading.column import NO_VALUE, USUAL_NAMES, Column
from dessandbox.data.reading.columns import Columns, listed
from dessandbox.data.reading.limits import MAX_CLASSES, MIN_CLASS_SIZE

SUGGESTIVE_NAMES = ("survived", "outcome", "diagnosis", "y")  # features have these names too
_HINT = re.compile(
    r"\b(class|target|label|type|category|species|status|result|outcome|diagnosis|attrition|churn|default|fraud)\b"
)


class UnclearTargetError(DataError):
    """Several columns could be the target.

    Attributes
    ----------
    candidates : tuple of str
        Every column that could be given as `target`, likeliest first.
    """

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = tuple(candidates)


def choose_target(table: Columns, predictions: Sequence[Column] = ()) -> tuple[Column, str]:
    """The target, and why it is that one. The columns that are marked as `predictions` are not in the `table`."""
    if table.target is not None:
        return table.target, "the file declares it"
    usable = [c for c in table.columns if c.kind in ("number", "category")] or table.columns
    first, last = usable[0], usable[-1]
    usual = [column for column in table.columns if column.name.casefold().split(" (")[0] in USUAL_NAMES]
    candidates = [column for column in dict.fromkeys(usual + usable) if not why_not_target(column)]
    is_coordinate = any(column.words == "x" for column in usable)
    suggestive = [c for c in candidates if c.words in SUGGESTIVE_NAMES and not (c.words == "y" and is_coordinate)]
    lookalikes = find_lookalikes(candidates, usable, predictions, usual + suggestive)
    predicted = {column for alike in lookalikes for column in alike.predicted}
    conventional = table.class_is_last and last.declared and last in candidates and last not in predicted

    named = [column for column in usual if column in candidates]
    if named or not conventional:
        named += [column for column in suggestive if column in (first, last)]
    plausible = [column for column in candidates if _is_plausible(column)] or candidates
    # Whole numbers of five or more values are mostly ratings or counts, unless they stand where a class would.
    serious = [
        c
        for c in plausible
        if c.kind == "category" or c.n_values < 5 or c is last or c in suggestive or (c is first and c.n_values < 10)
    ]

    cause = "Several columns could be the target."
    choice = None
    if len(named) == 1:
        choice = named[0], "it is named as one"
    elif named:
        cause = "Several columns are named like a target."
    elif usual or not candidates:
        refused = usual[0] if usual else last
        cause = f"The column {refused.name!r} {why_not_target(refused)}."
    elif conventional and suggestive in ([], [last]):
        choice = last, "the format puts the class last"
    elif len(plausible) == 1:
        choice = plausible[0], "no other column looks like a class"
    elif serious in ([first], [last]):
        choice = serious[0], "no other column is nearly as likely"
    if choice:
        doubt = _doubt(choice[0], lookalikes)
        if not doubt:
            return choice
        cause = f"The column {choice[0].name!r} {doubt}."
    if not candidates:
        raise DataError(f"{cause} No other column looks like a class.")

    def likelihood(c: Column) -> tuple[bool, ...]:
        by_name = c in named, c is last and conventional, c in suggestive, bool(_HINT.fullmatch(c.words))
        by_place = c in likely and c in (first, last), c in likely, bool(_HINT.search(c.words))
        return *by_name, *by_place, c.kind == "category", c is last

    likely = set(serious)
    ranked = sorted(candidates, key=likelihood, reverse=True)
    for alike in lookalikes:
        if alike.predicted or alike.contested or alike.grades or not any(column in named for column in alike.columns):
            ranked = _truth_first(ranked, alike)
    raise UnclearTargetError(
        f"{cause} Choose the column to predict with the target setting. Candidates: {listed(ranked, 200)}.",
        [column.name for column in ranked],
    )


def _doubt(column: Column, lookalikes: Sequence[Lookalikes]) -> str:
    """Why the column may not hold the true labels, or ""."""
    for alike in lookalikes:
        if column in alike.predicted:
            return "looks like a prediction"
        if column in alike.grades:
            return "seems to say whether a prediction was right"
        if column in alike.contested:
            return "has nearly the same labels as another, so one of them may be a prediction"
    return ""


def _truth_first(ranked: list[Column], alike: Lookalikes) -> list[Column]:
    """Move the likeliest true labels before their lookalikes, and before all columns if one surely predicts them."""
    if not alike.truths:
        return ranked
    truth = max(alike.truths, key=lambda column: bool(_HINT.search(column.words)))
    place = 0 if alike.predicted or alike.grades else min(ranked.index(column) for column in alike.columns)
    others = [column for column in ranked if column is not truth]
    return [*others[:place], truth, *others[place:]]


def _is_plausible(column: Column) -> bool:
    """Mostly filled, with words or whole numbers, and two values common enough to learn."""
    counts, numbers = column.counts[~column.gaps], column.values[np.isfinite(column.values)]
    whole = column.kind == "category" or (numbers == numbers.round()).all()
    return bool(whole and 2 * counts.sum() >= len(column.codes) and (counts >= MIN_CLASS_SIZE).sum() >= 2)


def why_not_target(column: Column, insisted: bool = False) -> str:
    """Why the column cannot be the target, or "". If the user `insisted` that it is a category, only limits apply."""
    present = ~column.gaps
    n_rows = column.counts[present].sum()
    values = column.values[present & ~column.strays]
    numeric = not column.declared and column.counts[column.strays].sum() <= n_rows / 10
    distinct = len(np.unique(values)) if numeric else len({*column.spellings()} - {None})
    if numeric and not insisted:
        whole = (values == values.round()).all()
        labelled = column.name.casefold() in USUAL_NAMES and n_rows >= 5 * distinct
        if distinct > max(2, n_rows / 2) or (distinct > 5 and not whole) or (distinct > 20 and not labelled):
            return (
                f"is continuous ({distinct:,} different numbers), and a classifier needs classes; "
                "if they are classes, set the column's type to category"
            )
    if distinct > MAX_CLASSES:
        return f"has {distinct:,} classes, and the limit is {MAX_CLASSES}"
    if distinct < 2 and not insisted:
        if not distinct:
            return "is empty"
        others = set(column.written) - {*NO_VALUE, *column.spellings()}
        hint = f"; to take {min(others)!r} as another, set its type to category" if others else ""
        return f"has only one class{hint}"
    if column.kind in ("ignore", "date") and not insisted and (not column.is_identifier or distinct > n_rows / 2):
        return f"cannot be a class: {column.reason or 'it holds dates'}"
    return ""
