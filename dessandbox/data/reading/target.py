"""Choosing the column to predict."""

from typing import TYPE_CHECKING

import numpy as np

from dessandbox.data.dataset import DataError
from dessandbox.data.reading.column import NO_VALUE, Column
from dessandbox.data.reading.limits import MAX_CLASSES

if TYPE_CHECKING:
    from dessandbox.data.reading.columns import Columns

USUAL_NAMES = ("class", "target", "label", "classes", "labels")
TELLING_NAMES = ("survived", "outcome", "diagnosis")


def choose_target(table: "Columns") -> tuple[Column, str]:
    """The target, and why it is that one."""
    if table.target is not None:
        return table.target, "the file declares it"
    columns = table.columns
    named = [column for column in columns if column.name.casefold().split(" (")[0] in USUAL_NAMES]
    last = columns[-1]
    problem = objection(last) or "is mostly empty" * bool(last.gaps[last.codes].mean() > 0.5)
    # A "y" may as well be a coordinate, so it needs the file to declare its classes, or the last column to fail.
    hinted = [c for c in columns if c.name.casefold() in TELLING_NAMES + ("y",) * bool(c.declared or problem)]
    telling = [column for column in hinted if not objection(column)]
    ranked = named or telling or [last] * (not problem)
    if len(ranked) == 1:
        rivals = [column for column in (*telling, *[last] * (not named and not problem)) if column is not ranked[0]]
        why = "it is the last column" if ranked == [last] and not (named or telling) else "it has a usual name"
        return ranked[0], why + "".join(f"; {rival.name!r} could be one too" for rival in rivals[:1])
    named = ranked
    cause = "Several columns are named like a target." if named else f"The last column, {last.name!r}, {problem}."
    candidates = named or [column for column in columns if column.kind != "ignore" and not objection(column)]
    if not candidates:
        raise DataError(f"{cause} No other column looks like a class.")
    names = ", ".join(repr(column.name) for column in candidates[:12])
    raise DataError(f"{cause} Choose the column to predict with the target setting. Candidates: {names}.")


def objection(column: Column, insisted: bool = False) -> str:
    """Why the column cannot be a class, or nothing. A user who `insisted` on categories is overruled by limits only."""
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
    if column.kind == "ignore" and not insisted and (not column.is_identifier or distinct > n_rows / 2):
        return f"cannot be a class: {column.reason}"
    return ""
