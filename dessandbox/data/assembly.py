"""From typed columns to a data set, with a note on every change."""

import pandas as pd

from dessandbox.arrays import Bools
from dessandbox.data.candidates import group_codes
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.display import Display, PictureDisplay, TextDisplay
from dessandbox.data.features import Features, make_features, note_on_left_out
from dessandbox.data.grouping import Grouped, declared_groups, measured_groups
from dessandbox.data.labelling import read_labels
from dessandbox.data.notes import Note, NoteList, rows_in_words
from dessandbox.data.reading import limits
from dessandbox.data.reading.column import VECTOR_KINDS, Column
from dessandbox.data.reading.columns import Columns, listed
from dessandbox.data.reading.fields import Field
from dessandbox.data.reading.identifiers import FREE_TEXT, is_prose
from dessandbox.data.reading.parts import describe_parts, read_parts
from dessandbox.data.reading.settings import Reading
from dessandbox.data.roles import Roles, assign_roles


def assemble(
    table: Columns, name: str, reading: Reading, group: Column | None = None, every_class: bool = False
) -> Dataset:
    """The data set that `reading` makes of a table's columns.

    A `group` given here overrides `reading`. With `every_class`, no class is merged or dropped as too rare.
    """
    roles, notes = assign_roles(table, reading, group), NoteList()
    target = roles.target
    for note in table.notes:
        notes.add(note)
    if target.given is None:
        notes.add(Note(f"The target is {target.name!r}, because {roles.why_target}."))

    as_written = every_class or roles.declared.get(target) == "category"
    least = 1 if every_class else limits.MIN_CLASS_SIZE
    y, kept = read_labels(target, as_written, None if roles.group is None else group_codes(roles.group), least, notes)
    if target.given is None:
        y.index = pd.Index(table.positions[kept])
    labels = target.labels(as_written)
    rare = (labels if target.given is None else target.given)[labels.notna().to_numpy() & ~kept].unique().tolist()
    features = make_features(roles, y, kept, rare, notes)

    if roles.group is not None:
        grouped = declared_groups(roles.group, y, kept, notes)
    elif reading.group is False:
        grouped = Grouped()
    else:
        grouped = measured_groups(table, roles, features, y, kept, notes)
    _describe_columns(roles, features, notes)
    parts = _named_parts(roles.parts, reading, kept, y.index, grouped.groups, notes)

    columns = [column for column in table.columns if column is not target]
    fields = {column.label: features.fields.get(column.label, Field("ignore")) for column in columns}
    untidy = [column for column in columns if not _is_plain(column, fields[column.label])]
    written = {column.label: roles.as_written(column).array[kept] for column in untidy}
    identifiers = [column for column in columns if column.label not in features.X and column.reason != FREE_TEXT]
    return Dataset(
        features.X,
        y,
        name,
        notes.notes,
        grouped.groups,
        notes.precautions,
        parts,
        identifiers=tuple(column.label for column in identifiers),
        as_is=True,
        fields=fields,
        written=pd.DataFrame(written, y.index + 1 if target.given is None else y.index),
        predictions=tuple(column.label for column in roles.predictions),
        marks=roles.marks,
        rare_classes=tuple(rare),
        relatives=grouped.relatives,
        display=_display(roles),
    )


def _display(roles: Roles) -> Display | None:
    """The declared picture, or else the first declared text."""
    if roles.pixels:
        return PictureDisplay(tuple(column.label for column in roles.pixels.columns), roles.pixels.shape)
    texts = [column for column, kind in roles.features.items() if kind == "text"]
    return TextDisplay(texts[0].label) if texts else None


def _describe_columns(roles: Roles, features: Features, notes: NoteList) -> None:
    """List the columns that have no note of their own. Raises a `DataError` if there is nothing to learn from."""
    by_reason: dict[str, list[Column]] = {}
    for column, why in features.left_out.items():
        by_reason.setdefault(why, []).append(column)
    for column in filter(is_prose, by_reason.get(FREE_TEXT, ())):
        types = {other.name: kind for other, kind in roles.declared.items()} | {column.name: "text"}
        if not notes.mentions(column):
            note = note_on_left_out([column], FREE_TEXT)
            note = Note(note.sentence, note.kind, f"Your own models may still read it. {note.remedy}")
            notes.add_precaution(note, column, f"Read {column.name!r} as text", {"types": types})
    for why, columns in by_reason.items():
        if unmentioned := [column for column in columns if not notes.mentions(column)]:
            notes.add(note_on_left_out(unmentioned, why))

    # A user's own models may read a DataFrame's text.
    has_text = FREE_TEXT in by_reason and roles.target.given is not None
    if features.X.shape[1] == 0 and not roles.predictions and not has_text:
        causes = [
            note_on_left_out(sorted(columns, key=is_prose, reverse=True), why) for why, columns in by_reason.items()
        ]
        raise DataError(" ".join(["No feature is left.", *causes]))

    if roles.predictions:
        notes.add(Note(f"Read as predictions, and not as features: {listed(roles.predictions, 30)}."))
    categories = [column for column, kind in roles.features.items() if kind == "category"]
    if unmentioned := [column for column in categories if column.label in features.X and not notes.mentions(column)]:
        notes.add(Note(f"Read as categories: {listed(unmentioned)}."))
    _describe_vectors(roles, features, notes)


def _describe_vectors(roles: Roles, features: Features, notes: NoteList) -> None:
    if roles.pixels:
        (first, *_), (height, width) = roles.pixels
        last = roles.pixels.columns[-1]
        notes.add(Note(f"Read {first.name!r} to {last.name!r} as a picture of {height} by {width}, on one scale."))
    kinds = {column: kind for column, kind in roles.features.items() if column.label in features.X}
    embeddings = [column for column, kind in kinds.items() if kind == "embedding"]
    for column in embeddings:
        width = features.fields[column.label].width
        sentence = f"Read {column.name!r} as your own embedding of {width:,} numbers, which share one scale."
        if gaps := int(features.X[column.label].isna().sum()):
            sentence += f" A missing one becomes the training mean ({rows_in_words(gaps)})."
        notes.add(Note(sentence), column)
    if texts := [column for column, kind in kinds.items() if kind == "text"]:
        used = "your embedding in its place" if embeddings else "its TF-IDF and SVD, learned without the test rows"
        notes.add(Note(f"Read as text: {listed(texts)}. Distances and recipes use {used}. Saved pages show the text."))


def _named_parts(
    column: Column | None, reading: Reading, kept: Bools, index: pd.Index, groups: pd.Series | None, notes: NoteList
) -> pd.Series | None:
    if column is None:
        return None
    if reading.parts is False:
        notes.add(Note(f"{column.name!r} names parts, which you chose not to use, and is not a feature."))
        return None
    parts = read_parts(column)[kept].set_axis(index)
    sentence = describe_parts(parts, blank=int(column.gaps[column.codes][kept].sum()))
    if groups is not None and (crossing := int((parts.groupby(groups.to_numpy()).nunique() > 1).sum())):
        sentence += f" Scores may be inflated, since it puts the rows of {crossing:,} groups in different parts."
    note = Note(sentence, "caution", 'To split at random, give reading={"parts": False}, or --no-parts.')
    notes.add_precaution(note, column, "Split at random", {"parts": False})
    return parts


def _is_plain(column: Column, field: Field) -> bool:
    """Whether it is the same as written and as a feature: a text, an embedding, or a file's column of numbers."""
    return field.kind in VECTOR_KINDS or (column.given is None and field.kind == column.kind == "number")
