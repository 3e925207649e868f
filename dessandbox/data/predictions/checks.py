"""What is wrong with a member's cells, and what a user should know about how they were read."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Ints, Labels
from dessandbox.data.notes import Note
from dessandbox.data.predictions.cells import SavedCells, gaps_in, numbers_in, positions
from dessandbox.data.predictions.evidence import SURE, class_scores, lead
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.predictions.source import Source
from dessandbox.errors import UserError

MAX_LISTED = 10


def problem_of(source: Source, rows: SavedCells, truth: Ints, labels: Labels) -> str:
    """Why the member cannot be used on these rows, or ""."""
    try:
        if source.has_labels_only:
            votes = source.votes(rows, labels)
        else:
            votes = source.answers(rows, classes_with([source], labels))[0]  # which checks the probabilities too
    except UserError as error:
        return str(error)
    silent = votes < 0
    if not silent.any():
        return ""
    column = _deciding_column(source, rows)
    unparsed = _unparsed(rows[column], silent)
    start = f"Member {source.name!r}, column {column!r}:"
    classes = f"none of the classes {labels[:MAX_LISTED].tolist()}"
    if silent.mean() > 0.5:
        cause = "They are empty. If those are training rows, add a column that says train or test for each row."
        if len(unparsed):
            what = "no number" if source.label is None else classes
            cause = f"In row {unparsed.index[0]}, {unparsed.tolist()[0]!r:.60} is {what}."
        return f"{start} {silent.sum():,} of {len(votes):,} cells hold no answer. {cause}"
    # A failure to answer does not stand in for a class, as the 0 of another coding or the Y for yes does.
    lacks_a_class = not np.isin(truth[truth >= 0], rows.positions(column, labels)).all()
    if source.label is not None and lacks_a_class and len(unparsed):
        usual = unparsed.value_counts().index.tolist()[0]
        is_usual = rows[column].isin([usual]).to_numpy(float)
        if is_usual.sum() >= 5 and class_scores(is_usual, truth, len(labels)).max() >= 2 * SURE:
            return f"{start} {usual!r:.60} is {classes}, but stands for one. Write the classes as the target does."
    return ""


def classes_with(sources: Sequence[Source], labels: Labels) -> Labels:
    """The `labels`, and any further classes of a member that has a column for each of them."""
    for source in sources:
        if len(source.probabilities) > len(labels) > 0:
            keys = pd.Series(list(source.probabilities))
            found = positions(keys, labels)
            further = keys[found < 0].tolist()
            is_same_type = all(isinstance(key, str) == isinstance(labels[0], str) for key in further)
            if len(set(found) - {-1}) == len(labels) and further and is_same_type:
                labels = np.union1d(labels, further)
    return labels


def notes_on(
    sources: Sequence[Source], marks: Sequence[Mark], rows: SavedCells, y: pd.Series, labels: Labels
) -> tuple[Note, ...]:
    """How the undeclared columns were read, who gives no answer how often, and who is worse than chance."""
    truth, undeclared = positions(y, labels), {mark.column for mark in marks if mark.of is None}
    read, silent, backwards = [], [], []
    is_surprising = False
    for source in sources:
        votes = source.votes(rows, labels)
        if undeclared & set(source.columns) - {source.label}:
            roles = [f"{source.role_of(column)} in {column!r}" for column in source.columns]
            read.append(f"{source.name} has {_some(roles, ' and ', 3)}")
            # A lone probability is usually that of the second class.
            is_surprising |= positions(pd.Series(list(source.probabilities), dtype=object), labels).tolist() == [0]
        if (votes < 0).any():
            unparsed = _unparsed(rows[_deciding_column(source, rows)], votes < 0).tolist()
            example = f" (such as {unparsed[0]!r:.30})" if unparsed else ""
            silent.append(f"{source.name} has {(votes < 0).sum():,}{example}")
        if len(labels) == 2 and _is_backwards(source, votes, rows, truth, labels):
            backwards.append(source.name)
    notes = []
    if read:
        notes.append(Note(f"By the columns' values, {_some(read, '; ')}.", "caution" if is_surprising else "remark"))
    if silent:
        sentence = f"An abstention is wrong, and casts no vote. In {len(rows):,} rows, {_some(silent, ', ')}."
        notes.append(Note(sentence, "caution"))
    if backwards:
        sentence = f"Clearly worse than chance: {_some(backwards, ', ')}. Check that the classes are not swapped."
        notes.append(Note(sentence, "caution"))
    return tuple(notes)


def _is_backwards(source: Source, votes: Ints, rows: SavedCells, truth: Ints, labels: Labels) -> bool:
    """Whether it clearly ranks the rows of the second of two classes below those of the first."""
    is_second = truth == 1
    if source.has_labels_only:
        # Most members are cleared by their counts of right and wrong labels, without the slower test.
        counts = np.bincount(2 * (votes + 1) + is_second, minlength=6)[2:]  # the first two are of abstentions
        right_first, wrong_first, wrong_second, right_second = counts.tolist()
        if right_first * right_second >= wrong_first * wrong_second:
            return False
    answered = votes >= 0
    proba = source.answers(rows, labels)[1]
    return lead(proba[answered, 1], is_second[answered]) <= -SURE


def _some(items: list[str], joint: str, most: int = MAX_LISTED) -> str:
    return joint.join([*items[:most], *([f"{len(items) - most} more"] if len(items) > most else [])])


def _deciding_column(source: Source, rows: SavedCells) -> Hashable:
    """The column whose cells leave the member without an answer."""
    if source.label is not None:
        return source.label
    return max(source.columns, key=lambda column: np.isnan(numbers_in(rows[column])).sum())


def _unparsed(cells: pd.Series, silent: Bools) -> pd.Series:
    """The cells that give no answer, though they are not empty."""
    cells = cells[silent]
    return cells[~gaps_in(cells)]
