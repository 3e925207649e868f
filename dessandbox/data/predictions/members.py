"""Which columns of predictions make one member, and whose probability each is.

What the user declares holds. The values decide the rest, and where they cannot tell, the member gets a question as
its `problem`. A class is read from the true labels only if they show it far beyond chance, so that choosing the
better of two readings cannot make noise look like a model.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from dessandbox.arrays import Floats, Ints, Labels
from dessandbox.data.predictions import evidence, names
from dessandbox.data.predictions.cells import SavedCells, numbers_in, positions
from dessandbox.data.predictions.checks import problem_of
from dessandbox.data.predictions.evidence import MOST, NOISE, SURE
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.predictions.source import Source

LIKELY = 2.0  # standard errors
NEAR_A_HALF = 0.55
MANY_NUMBERS = 5  # different ones, beside two classes


def read_members(rows: pd.DataFrame | SavedCells, y: pd.Series, labels: Labels, marks: Sequence[Mark]) -> list[Source]:
    """The members in the marked columns, in the order of their first columns. `y` has the rows' true labels."""
    rows = SavedCells.of(rows)
    reader = _Reader(rows, positions(y, labels), labels, marks)
    found = reader.undeclared([mark.column for mark in marks if mark.member is None])
    for name in dict.fromkeys(mark.member for mark in marks if mark.member is not None):
        found.append(reader.declared(name, [mark.column for mark in marks if mark.member == name]))
    order = [mark.column for mark in marks]
    found.sort(key=lambda member: min(map(order.index, member.columns)))
    _name(found)
    sources = [reader.source(member) for member in found]
    return [replace(one, problem=one.problem or problem_of(one, rows, reader.truth, labels)) for one in sources]


@dataclass(eq=False)
class _Member:
    """A member while its columns are gathered. `classes` has the class of each of its `numbers` that is known."""

    numbers: list[Hashable] = field(default_factory=list)
    total: int = 1
    label: Hashable = None
    is_confidence: bool = False
    classes: dict[int, int] = field(default_factory=dict)
    name: str = ""
    question: str = ""

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (*([] if self.label is None else [self.label]), *self.numbers)


def _name(members: list[_Member]) -> None:
    """Give each member a name of its own."""
    wanted = [member.name or names.member_name(member.columns) for member in members]
    taken = {member.name for member in members}
    for member, name in zip(members, wanted, strict=True):
        if not member.name:
            member.name = name if wanted.count(name) == 1 else str(member.columns[0])
            while member.name in taken:
                member.name += "'"
            taken.add(member.name)


class _Reader:
    def __init__(self, rows: SavedCells, truth: Ints, labels: Labels, marks: Sequence[Mark]) -> None:
        self.truth, self.labels = truth, labels
        self.stated = {mark.column: mark.of for mark in marks if mark.of is not None}
        self.values = cache(lambda column: numbers_in(rows[column]))
        self.said = {mark.column: rows.positions(mark.column, labels) for mark in marks}

    def undeclared(self, columns: list[Hashable]) -> list[_Member]:
        members = self._sets(columns)
        rest = [column for column in columns if not any(column in member.numbers for member in members)]
        free_labels = [column for column in rest if self._holds_labels(column)]
        members += [self._of_numbers([column]) for column in rest if column not in free_labels]
        for join in (self._join_label, self._join_as_confidence):
            for member in members:
                if member.label is None:
                    join(member, free_labels)
                    free_labels = [column for column in free_labels if column != member.label]
        return [*members, *(_Member(label=column) for column in free_labels)]

    def declared(self, name: str, columns: list[Hashable]) -> _Member:
        summing = [column for member in self._sets(columns) for column in member.numbers]
        with_labels = [column for column in columns if column not in summing and self._holds_labels(column)]
        if len(with_labels) > 1:
            listed = " and ".join(map(repr, with_labels[:2]))
            return _Member(columns, name=name, question=f"Member {name!r} has two columns of labels, {listed}.")
        member = self._of_numbers([column for column in columns if column not in with_labels])
        member.name, member.label = name, next(iter(with_labels), None)
        if member.label is not None and member.numbers:
            member.classes = self._classes_by_label(member, member.label)
            member.is_confidence = self._is_lone(member) and not member.classes
        return member

    def source(self, member: _Member) -> Source:
        source = Source(member.name, member.columns, member.label, total=member.total, problem=member.question)
        if member.question or not member.numbers:
            return source
        if member.is_confidence:
            return replace(source, confidence=member.numbers[0])
        classes = {place: self.labels.tolist()[code] for place, code in self._classes(member).items()}
        classes |= {place: self.stated[column] for place, column in enumerate(member.numbers) if column in self.stated}
        probabilities = {classes[place]: member.numbers[place] for place in sorted(classes)}
        unknown = [column for place, column in enumerate(member.numbers) if place not in classes]
        if unknown:
            return replace(source, probabilities=probabilities, problem=self._question(member, unknown[0]))
        if len(probabilities) < len(classes):
            return replace(source, problem=f"Member {member.name!r} has two columns for one class.")
        return replace(source, probabilities=probabilities)

    def _holds_labels(self, column: Hashable) -> bool:
        """Whether its cells are classes or text, and not numbers of another kind."""
        if column in self.stated:
            return False
        is_label = self.said[column] >= 0
        if is_label.all():
            return True
        values = self.values(column)
        is_number = ~np.isnan(values)
        others = values[is_number & ~is_label]
        if not len(others) or is_number.sum() < is_label.sum():
            return True
        all_fractions = 0 <= values[is_number].min() <= values[is_number].max() <= 1
        many_fractions = (others != others.round()).sum() > (1 - MOST) * is_label.sum()
        are_percent = len(self.labels) == 2 and len(np.unique(others)) >= MANY_NUMBERS  # of which many may be 0 or 1
        return not (all_fractions or many_fractions or are_percent or len(others) > is_label.sum())

    def _sets(self, columns: list[Hashable]) -> list[_Member]:
        """The members whose columns sum to 1, or to 100."""
        if len(columns) < 2:
            return []
        members: list[_Member] = []
        for total in (1, 100):
            taken = {column for member in members for column in member.numbers}
            free = [column for column in columns if column not in taken and _is_within(self.values(column), total)]
            if len(free) > 1:
                for places in evidence.sets_that_sum_to_one(self._table(free) / total, len(self.labels)):
                    members.append(_Member([free[place] for place in places], total))
        return members

    def _of_numbers(self, columns: list[Hashable]) -> _Member:
        """They are percentages if they fill that range, as a score from 0 to 10 does not."""
        if not columns:
            return _Member()
        sums = self._table(columns).sum(axis=1)
        are_percent = not _is_within(sums, 1) and _is_within(sums, 105) and (sums > 50).any() and not (sums < 0).any()
        return _Member(columns, 100 if are_percent else 1)

    def _table(self, columns: Sequence[Hashable]) -> Floats:
        return np.column_stack([self.values(column) for column in columns])

    def _is_lone(self, member: _Member) -> bool:
        return len(member.numbers) == 1 and member.numbers[0] not in self.stated

    def _classes_by_label(self, member: _Member, label: Hashable) -> dict[int, int]:
        return evidence.classes_by_label(self._table(member.numbers), self.said[label], len(self.labels))

    def _join_label(self, member: _Member, candidates: list[Hashable]) -> None:
        """Add the column of labels that follows from the member's probabilities, if there is one."""
        first = member.numbers[0]
        for label in sorted(candidates, key=lambda label: -names.shared_words(label, first)):
            # Two models that are both always right agree too.
            errs = ((self.said[label] >= 0) & (self.said[label] != self.truth)).any()
            if (errs or names.shared_words(label, first)) and (classes := self._classes_by_label(member, label)):
                member.label, member.classes = label, classes
                return

    def _join_as_confidence(self, member: _Member, candidates: list[Hashable]) -> None:
        """Make a lone column the confidence in one of the columns of labels, if it behaves as one."""
        if not self._is_lone(member):
            return
        column = member.numbers[0]
        values = self.values(column) / member.total
        if len(self.labels) == 2:
            # A confidence rises with being right under either label, and a class's probability under only one.
            leads = {label: self._least_lead(values, label) for label in candidates}
            lowest = np.nanmin(values)
            candidates = [label for label in candidates if leads[label] > (-SURE if lowest >= 0.5 - NOISE else SURE)]
            may_be_probability = abs(evidence.lead(values, self.truth == 1)) >= SURE
            # A class's probability seldom comes down to a half without ever crossing it.
            needed = 0 if lowest < NEAR_A_HALF else LIKELY
            if candidates and may_be_probability and max(leads[label] for label in candidates) <= needed:
                member.question = self._question_on_confidence(column, candidates, "or is it a class's probability")
                return
        elif not _is_within(values - 1 / len(self.labels) + evidence.ROUNDING, 1):
            return  # the likeliest class has at least an even share
        fitting = [
            label for label in candidates if not any(self._favours(values, other, label) for other in candidates)
        ]
        closest = max((names.shared_words(label, column) for label in fitting), default=0)
        fitting = [label for label in fitting if names.shared_words(label, column) == closest]
        if len(fitting) == 1:
            member.label, member.is_confidence = fitting[0], True
        elif fitting:
            member.question = self._question_on_confidence(column, fitting, f"or in {fitting[1]!r}")

    def _least_lead(self, values: Floats, label: Hashable) -> float:
        under_each = (self.said[label] == code for code in (0, 1))
        return min(evidence.lead(values[rows], (self.said[label] == self.truth)[rows]) for rows in under_each)

    def _favours(self, values: Floats, label: Hashable, other: Hashable) -> bool:
        """Whether the values are clearly higher where only `label` is right than where only the `other` is."""
        right = self.said[label] == self.truth
        differ = right != (self.said[other] == self.truth)
        return evidence.lead(values[differ], right[differ]) >= SURE

    def _classes(self, member: _Member) -> dict[int, int]:
        """The class of each of the member's columns, by position, as far as it is known."""
        stated = {place: self.stated[column] for place, column in enumerate(member.numbers) if column in self.stated}
        codes = positions(pd.Series(list(stated.values()), dtype=object), self.labels).tolist()
        known = {place: code for place, code in member.classes.items() if code not in codes}
        known |= {place: code for place, code in zip(stated, codes, strict=True) if code >= 0}
        places = [place for place in range(len(member.numbers)) if place not in known and place not in stated]
        free = [code for code in range(len(self.labels)) if code not in known.values()]
        if not places or len(places) > len(free) or len(member.numbers) == 1 < len(self.labels) - 1:
            return known
        values = self._table(member.numbers) / member.total
        scores = np.array([evidence.class_scores(values[:, place], self.truth, len(self.labels)) for place in places])
        pairs = list(zip(*linear_sum_assignment(scores[:, free], maximize=True), strict=True))
        best = {places[row]: free[column] for row, column in pairs}
        sure = {places[row]: free[column] for row, column in pairs if scores[row, free[column]] >= SURE}
        if len(sure) == len(free) - 1:  # the last class goes to the last column
            sure = best
        if named := dict(enumerate(names.named_classes(member.numbers, self.labels))):
            if (known | sure).items() <= named.items():
                return named
            if not known:  # either the names are wrong, or the model is worse than chance
                return {}
        if len(member.numbers) == 1 and sure and self._is_mostly_wrong(values[:, 0], sure[0]):
            return {}
        return known | sure

    def _is_mostly_wrong(self, values: Floats, code: int) -> bool:
        """Whether the values rank the rows as this class's probability would, but have the size of the other's."""
        right = ((values > 0.5) == (self.truth == code))[~np.isnan(values)]
        return bool(right.mean() < 0.5 - SURE * 0.5 / np.sqrt(len(right)))

    def _question(self, member: _Member, column: Hashable) -> str:
        n_columns, n_classes = len(member.numbers), len(self.labels)
        values = self.values(column)
        if not _is_within(values, member.total):
            odd = values[(values < 0) | (values > member.total)][:1].tolist()
            return (
                f"The column {column!r} holds neither the classes {self.labels[:10].tolist()} nor probabilities"
                f"{f', but numbers such as {odd[0]:g}' if odd else ''}. Turn logits into probabilities first."
            )
        if n_columns == 1 < n_classes - 1:
            return (
                f"The column {column!r} holds probabilities, but no other marked columns sum to 1 with it. "
                f"A member needs one column for each class, of which there are {n_classes}."
            )
        first, last = (Mark(column, member.name, label) for label in self.labels[[0, -1]].tolist())
        return (
            f"Whose probability is {column!r}? Its values and the true labels do not settle it. "
            f"Give its class. In a command, that is {last} or {first}."
        )

    @staticmethod
    def _question_on_confidence(column: Hashable, labels: list[Hashable], alternative: str) -> str:
        return (
            f"Is {column!r} the confidence in {labels[0]!r}, {alternative}? Its values do not settle it. Give a "
            "probability its class, or a label and its confidence the same member. In a command, that is "
            f"{Mark(labels[0], 'model')},{Mark(column, 'model')}."
        )


def _is_within(values: Floats, top: float) -> bool:
    """Whether most of the numbers are from 0 to `top`."""
    numbers = values[~np.isnan(values)]
    return len(numbers) > 0 and ((numbers >= -NOISE) & (numbers <= top + NOISE)).mean() >= MOST
