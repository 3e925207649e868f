"""The classes of a table's rows, and which rows have one that can be learned."""

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Ints
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note, NoteList, rows_in_words
from dessandbox.data.reading.column import Column


def read_labels(
    target: Column, as_written: bool, groups: Ints | None, least: int, notes: NoteList
) -> tuple[pd.Series, Bools]:
    """The labels of the rows that are kept, and which those are. A class needs `least` rows, or groups."""
    y = target.labels(as_written)
    if y.isna().any():
        notes.add(_note_on_unlabelled(target, y))
    merged = target.merged_spellings()
    if merged and not as_written and isinstance(y.dtype, pd.CategoricalDtype):
        notes.add(Note(merged, "caution"))

    units = pd.Series(np.arange(len(y)) if groups is None else groups)
    sizes = units.groupby(y, observed=True).nunique()
    rare, common = sizes.index[sizes < least], sizes.index[sizes >= least]
    if len(rare):
        unit = "rows" if groups is None else "groups"
        sentence = (
            f"Dropped {rows_in_words(y.isin(rare).sum())} of classes with under {least} {unit}, "
            f"too rare for the training, validation and test parts: {', '.join(map(repr, rare[:10].tolist()))}."
        )
        notes.add(Note(sentence, "caution"))
    if len(common) < 2:
        each = "rows each" if groups is None else f"groups each, and the group column has {groups.max() + 1} values"
        has_more_spellings = merged or target.n_values < len(target.written)
        hint = " To take every spelling as a class, set its type to category." if has_more_spellings else ""
        raise DataError(
            f"The target {target.name!r} needs two classes with at least {least} {each}; "
            f"{len(common)} of its classes have that many.{hint}"
        )

    kept = y.isin(common).to_numpy(dtype=bool)
    if target.given is not None:
        return _as_given(target, target.given, y, kept), kept
    dtype = "str" if isinstance(y.dtype, pd.CategoricalDtype) else "int64"
    return y[kept].astype(dtype).reset_index(drop=True).rename(target.name), kept


def _note_on_unlabelled(target: Column, y: pd.Series) -> Note:
    sentence = f"Dropped {rows_in_words(y.isna().sum())} without a label."
    marks = set(target.written_at(np.unique(target.codes[y.isna()]))) - {"", "?"}
    if marks:
        words = ", ".join(map(repr, sorted(marks)))
        sentence += f" That includes {words}; to keep it as a class, set the target's type to category."
    return Note(sentence, "caution")


def _as_given(target: Column, given: pd.Series, y: pd.Series, kept: Bools) -> pd.Series:
    """Each class keeps the user's own value for it. Of merged spellings, that is the clean or commonest one."""
    rows = np.flatnonzero(kept)
    is_clean = given.to_numpy(object, na_value=None)[rows] == y.to_numpy(object)[rows]
    frequency = target.counts[target.codes[rows]]
    classes = pd.factorize(y[kept])[0]
    usual_row = pd.Series(frequency + len(y) * is_clean, rows).groupby(classes).idxmax().to_numpy()
    return given.iloc[usual_row[classes]].set_axis(given.index[kept])
