"""Deciding which rows stay on one side of every split, and saying so."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from dessandbox import work
from dessandbox.arrays import Bools, Floats
from dessandbox.data.candidates import MIN_GROUPS, Grouping, group_codes, groupings_by, groupings_by_order, is_merged
from dessandbox.data.dataset import Relatives
from dessandbox.data.embedding import COMPONENTS, OwnVectors, hashed_words
from dessandbox.data.features import Features, note_on_left_out
from dessandbox.data.likeness import peak_numbers
from dessandbox.data.notes import Note, NoteList, rows_in_words
from dessandbox.data.reading import limits
from dessandbox.data.reading.column import VECTOR_KINDS, Column
from dessandbox.data.reading.columns import Columns
from dessandbox.data.reading.fields import Field
from dessandbox.data.reading.identifiers import FREE_TEXT, is_prose
from dessandbox.data.related import Finding, find_related
from dessandbox.data.roles import Roles

_SETTLE = 'To split by row, give reading={"group": False}, or --no-group.'


class Grouped(NamedTuple):
    """The `groups` that every split keeps together, and the `relatives` that the verdict allows for."""

    groups: pd.Series | None = None
    relatives: Relatives | None = None


class GroupWording(NamedTuple):
    """How to speak of a grouping: its `name`, its related `rows`, and future rows from `new` and `known` groups."""

    name: str
    rows: str
    new: str
    known: str


def declared_groups(column: Column, y: pd.Series, kept: Bools, notes: NoteList) -> Grouped:
    """The groups in the column that the user named. Nothing is measured."""
    groups = pd.Series(group_codes(column)[kept], y.index, name=column.name)
    sentence = f"Rows with the same {column.name!r} stay on one side of every split ({groups.nunique():,} groups)."
    if is_merged(column):
        sentence += " Each row without a value belongs with the row above, as under merged cells."
    elif alone := int(column.counts[column.gaps].sum()):
        sentence += f" Each row without a value is a group of its own ({rows_in_words(alone)})."
    notes.add(Note(sentence), column)
    return Grouped(groups)


def measured_groups(
    table: Columns, roles: Roles, features: Features, y: pd.Series, kept: Bools, notes: NoteList
) -> Grouped:
    """Test whether rows are related. They are grouped if that matters much."""
    limits.claim_for_related_rows(len(y), peak_numbers(len(y), *_widths(roles, features)))
    # A column that the user made a category is one, and no identifier.
    inputs = [c for c in roles.features if c.label in features.X and roles.declared.get(c) != "category"]
    inputs = [column for column in inputs if roles.features[column] not in VECTOR_KINDS]  # likeness finds their copies
    others = [*roles.ignored, *table.index]
    candidates = (grouping for column in (*others, *inputs) for grouping in groupings_by(column, kept))
    groupings = [*candidates, *groupings_by_order(y)]

    with work.one_blas_thread():  # the search has threads of its own
        finding = _find(roles, features, y, kept, groupings)
    if finding is None:
        return Grouped()

    each = list(dict.fromkeys(map(_words, finding.groupings)))
    words = each[0]._replace(name=" and ".join(one.name for one in each))
    if len(each) > 1:
        rows = f"{words.rows}, and " + ", and ".join(one.rows[0].lower() + one.rows[1:] for one in each[1:]) + ","
        words = GroupWording(words.name, rows, "rows unrelated to these", "more rows related to these")
    groups = pd.Series(finding.groups, y.index, name=words.name)
    relatives = Relatives(groups, words.new, words.known)
    if not finding.is_large:
        return Grouped(None, relatives)

    column = next((c for c in table.columns if c.name == finding.groupings[0].name), None)
    if column in roles.ignored:
        notes.add(note_on_left_out([column], roles.ignored[column]), column)
    sentence = (
        f"{words.rows} stay on one side of every split ({groups.nunique():,} groups). A row's nearest neighbour has "
        f"its class {finding.with_relatives:.0%} of the time, but only {finding.without:.0%} if from another group."
    )
    notes.add_precaution(Note(sentence, "caution", _SETTLE), column or finding, "Split by row", {"group": False})
    return Grouped(groups, relatives)


def _widths(roles: Roles, features: Features) -> tuple[int, int]:
    """The most columns that the test looks at, with vectors spread out, and the most encoded features."""
    fields = features.fields.values()
    columns = len(roles.predictions) + sum(COMPONENTS if field.kind == "text" else field.width or 1 for field in fields)
    categories = sum(len(field.levels) for field in fields if field.kind == "category")
    return columns, columns + categories


def _find(roles: Roles, features: Features, y: pd.Series, kept: Bools, groupings: list[Grouping]) -> Finding | None:
    columns = [c for c, kind in roles.features.items() if c.label in features.X and kind not in VECTOR_KINDS]
    X = features.X[[column.label for column in columns]].set_axis([column.name for column in columns], axis=1)
    pixels = [column.name for column in roles.pixels.columns] if roles.pixels else []
    one_scale: list[Sequence[Hashable]] = [pixels] if pixels else []

    # A member may learn a repeated text by heart, whatever the row's other columns hold. So each is tried alone.
    finding = None
    for vectors in _vectors(roles, features, kept):
        parts = pd.DataFrame(vectors, X.index, copy=False)
        finding = find_related(parts, y, groupings, finding, [list(parts)])

    # A category or a visit's number that differs between relatives outweighs the measurements, though not for a tree.
    measured = {c.name for c in columns if roles.features[c] == "number" and c.n_values >= MIN_GROUPS} | set(pixels)
    if 2 <= len(measured) < X.shape[1]:
        finding = find_related(X.loc[:, X.columns.isin(measured)], y, groupings, finding, one_scale)
    finding = find_related(X, y, groupings, finding, one_scale)
    if finding or not roles.predictions:
        return finding

    answers = pd.DataFrame({column.name: _answers(column)[kept] for column in roles.predictions})
    finding = find_related(answers, y, groupings)
    # Equal features give equal predictions, so beside features these may repeat for no other reason.
    return replace(finding, is_large=False) if finding and features.X.shape[1] else finding


def _vectors(roles: Roles, features: Features, kept: Bools) -> Iterator[Floats]:
    """The vectors of each column of texts or embeddings that members may read."""
    for column, kind in roles.features.items():
        if kind == "text":
            yield hashed_words(features.X[column.label])
        elif kind == "embedding" and column.label in features.X:
            yield OwnVectors(column.name, features.fields[column.label].width)(features.X[column.label])
    # A user's own models get a DataFrame's free text, even if it is not declared.
    for column, why in roles.ignored.items():
        if why == FREE_TEXT and column.given is not None and not roles.predictions and is_prose(column):
            yield hashed_words(pd.Series(column.written[column.codes][kept]))


def _answers(column: Column) -> pd.api.extensions.ExtensionArray:
    kind = "category" if column.strays.any() else "number"
    return Field.of(column, kind).apply(column)[0].array


def _words(grouping: Grouping) -> GroupWording:
    name = grouping.name
    match grouping.kind:
        case "value":
            return GroupWording(name, f"Rows with the same {name!r}", f"new values of {name}", "more rows of these")
        case "start":
            rows = f"Rows whose {name!r} starts alike"
            return GroupWording(f"start of {name}", rows, f"new beginnings of {name}", "more rows of these")
        case "stretch":
            rows = f"Stretches of {name!r}"
            return GroupWording(f"stretches of {name}", rows, f"new stretches of {name}", "rows from among these")
        case "order":
            rows = "Stretches of consecutive rows"
            return GroupWording("stretches of rows", rows, "new stretches of rows", "rows from among these")
        case "copies":
            return GroupWording("copies", "Identical rows", "rows that are no copies of these", "more copies of these")
        case "alike":
            return GroupWording("near copies", "Rows that are very alike", "rows unlike these", "more rows like these")
