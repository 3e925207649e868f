"""Members that read their answers from columns of saved predictions."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints, Labels, plain_labels
from dessandbox.data.predictions.checks import classes_with
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.predictions.source import Source
from dessandbox.errors import UserError
from dessandbox.pool.member import Member, Training
from dessandbox.pool.table import Table
from dessandbox.pool.views import OwnView

# The columns, or for each member its column, its columns, or the column of each class's probability.
Declared = Mapping[str, Any] | Iterable[Hashable]


@dataclass(eq=False, kw_only=True)
class SavedMember(Member):
    """Its `estimator` is the `Source` of its answers, and `labels` are the pool's classes."""

    labels: Labels

    def votes(self, table: Table) -> Ints:
        return self.estimator.votes(table.saved_cells, self.labels)

    def proba(self, table: Table, training: Training | None, votes: Ints | None = None) -> Floats:
        return self.estimator.answers(table.saved_cells, self.labels)[1]


def saved_members(sources: Sequence[Source], labels: Labels) -> tuple[tuple[Member, ...], Labels]:
    """The members and their classes."""
    labels = classes_with(sources, labels)
    members = []
    for source in sources:
        family = "Saved labels" if source.has_labels_only else "Saved probabilities"
        members.append(SavedMember(source.name, family, source, np.arange(len(labels)), OwnView(None), labels=labels))
    return tuple(members), labels


def marks_of(members: Declared) -> tuple[Mark, ...]:
    """The argument of `Pool.from_columns`, column by column."""
    marks: list[Mark] = []
    is_complete = not isinstance(members, str)
    if isinstance(members, Mapping):
        for name, source in members.items():
            if isinstance(source, Mapping):
                own = [Mark(column, str(name), label) for label, column in source.items()]
            else:
                own = [Mark(column, str(name)) for column in (source if isinstance(source, list) else [source])]
            marks += own
            is_complete = is_complete and bool(own)
    else:
        marks = [Mark(column) for column in members]
    if not (is_complete and marks and all(isinstance(mark.column, Hashable) for mark in marks)):
        raise UserError(
            "Give a list of columns, or each member's column of labels, or its column for each class: "
            '{"llm": "llm_answer", "net": {"no": "net_no", "yes": "net_yes"}}.'
        )
    return tuple(dict.fromkeys(marks))


def as_declared(marks: Sequence[Mark]) -> list[Source]:
    """The members before any true labels are known. A column without a class is taken to hold labels."""
    by_member: dict[str, list[Mark]] = {}
    for mark in marks:
        by_member.setdefault(str(mark.column) if mark.member is None else mark.member, []).append(mark)
    sources = []
    for name, own in by_member.items():
        probabilities = {mark.of: mark.column for mark in own if mark.of is not None}
        others = [mark.column for mark in own if mark.of is None]
        source = Source(name, tuple(mark.column for mark in own), next(iter(others), None), probabilities)
        if len(others) > 1:
            problem = f"Member {name!r} has several columns without a class, so it needs rows with true labels."
            source = replace(source, problem=problem)
        sources.append(source)
    return sources


def labels_in(marks: Sequence[Mark], rows: pd.DataFrame) -> pd.Series:
    """The labels that the members predict, which serve as the classes when the true labels are not known."""
    said = (rows.get(mark.column, []) if mark.of is None else [mark.of] for mark in marks)
    labels = plain_labels(pd.Series([label for some in said for label in some]).dropna())
    if labels.nunique() < 2:
        raise UserError("These rows do not show the pool's classes. Give them: Pool.from_columns(..., classes=[...]).")
    if labels.dtype.kind == "f" and (labels % 1).any():
        raise UserError('Without the true labels, a probability needs its class: {"net": {"yes": "net_yes"}}.')
    return labels
