"""One column of a file, and the values it gives as numbers, as categories or as labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.data.reading.numbers import Notation, read_dates, read_unix_times

KINDS = ("number", "category", "date", "text", "embedding", "ignore")
VECTOR_KINDS = ("text", "embedding")  # each cell is encoded as a vector
USUAL_NAMES = ("class", "target", "label", "classes", "labels", "class label", "class_label", "classlabel")
NO_VALUE = ("", "?", "<null>")  # missing even where a column is taken as written


@dataclass(eq=False)
class Column:
    """A column as its distinct cells: row i holds the cell numbered `codes[i]`.

    Attributes
    ----------
    values, gaps : ndarray
        For each distinct cell, its number (NaN if it is none) and whether it marks a missing value.
    texts : pyarrow.Array or None
        The distinct cells as written, or None if the column was stored as numbers. They stay in Arrow, since Python
        strings for a large table of numbers would take five times the memory.
    declared : bool
        Whether the file declares the column as categorical.
    kind, reason : str
        The inferred type, and if that is "ignore", why.
    is_identifier : bool
        Whether it is ignored because it names rows or people.
    keeps_case : bool
        Whether texts that differ only in upper and lower case are different values.
    given : pandas.Series or None
        The original column, if it comes from a DataFrame.
    vectors : ndarray or None
        If the cells are lists of numbers of one length, a row for each distinct cell.
    """

    name: str
    codes: Ints
    values: Floats
    gaps: Bools
    texts: pa.Array | None = None
    declared: bool = False
    kind: str = "number"
    reason: str = ""
    is_identifier: bool = False
    notation: Notation = field(default_factory=Notation)
    given: pd.Series | None = None
    keeps_case: bool = False
    vectors: Floats | None = None

    @property
    def label(self) -> Hashable:
        return self.name if self.given is None else self.given.name

    @property
    def words(self) -> str:
        """The name in lower case, with spaces between its words: PatientID becomes "patient id"."""
        return re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name)).strip().casefold()

    @property
    def n_values(self) -> int:
        return int((~self.gaps).sum())

    @property
    def written(self) -> Labels:
        """Every distinct cell as text."""
        return self.written_at(np.arange(len(self.values)))

    def written_at(self, cells: Ints | Bools) -> Labels:
        """The text of the distinct cells at these positions, or under this mask."""
        if self.texts is not None:
            return self.texts.take(np.arange(len(self.values))[cells]).to_numpy(zero_copy_only=False)
        return np.array(["" if np.isnan(v) else f"{v:.15g}" for v in self.values[cells]], dtype=object)

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.values))

    @property
    def strays(self) -> Bools:
        """The distinct cells that are neither numbers nor marks of a gap."""
        return np.isnan(self.values) & ~self.gaps

    @property
    def keys(self) -> list[str]:
        """For each distinct cell, a text that is equal for spellings that mean the same: a, A or a.; 1 or 1.0."""
        return [
            self._key_of(text) if np.isnan(value) or _padded(text) else str(value)
            for text, value in zip(self.written, self.values, strict=True)
        ]

    def _key_of(self, text: str) -> str:
        key = " ".join(unicodedata.normalize("NFKC", text).split()).removesuffix(".")
        return key if self.keeps_case else key.casefold()

    @property
    def is_boolean(self) -> bool:
        """Whether it says true or false, in any of their few spellings."""
        return not self.declared and self.n_values < 20 and set(self.keys) == {"true", "false"}

    @property
    def is_padded(self) -> bool:
        """Whether it has codes with leading zeros."""
        return self.texts is not None and any(map(_padded, self.written))

    def read_as(self, kind: str) -> Any:
        """Each distinct cell as a date or as a number."""
        if kind == "date":
            unix = read_unix_times(self.values)
            return np.where(np.isnat(unix), read_dates(self.written, self.notation.dates), unix)
        return np.where(np.isfinite(self.values), self.values, np.nan)

    def numbers(self) -> Floats:
        return self.read_as("number")[self.codes]

    def spellings(self, as_written: bool = False) -> Labels:
        """For each distinct cell, the most common of the spellings that mean the same."""
        written, keys = self.written, self.keys
        if as_written or self.declared:
            return np.array([None if text in NO_VALUE else text for text in written], dtype=object)
        usage: dict[str, Counter[str]] = {}
        for key, text, count in zip(keys, written, self.counts, strict=True):
            usage.setdefault(key, Counter())[" ".join(text.split())] += count
        usual = {key: min(counts, key=lambda text: (-counts[text], text)) for key, counts in usage.items()}
        return np.array([None if gap else usual[key] for key, gap in zip(keys, self.gaps, strict=True)], dtype=object)

    def merged_spellings(self) -> str:
        """A sentence on the spellings that count as another, or "" if none does."""
        pairs = zip(self.written, self.spellings(), strict=True)
        merged = [f"{text[:30]!r} as {usual[:30]!r}" for text, usual in pairs if usual not in (None, text)]
        return f"In {self.name!r}, merged spellings of the same value: {', '.join(merged[:3])}." if merged else ""

    def labels(self, as_written: bool = False) -> pd.Series:
        """Whole numbers if all are such, so that 1, +1 and 1.0 are one class. Otherwise text."""
        values = self.values[~self.gaps]
        whole = not self.strays.any() and (np.abs(values) < 2**53).all() and (values == values.round()).all()
        if whole and (self.texts is None or not (as_written or self.is_padded)):
            return pd.Series(self.numbers()).astype("Int64")
        return pd.Series(pd.Categorical(self.spellings(as_written)).take(self.codes))


def _padded(text: str) -> bool:
    """A code such as 007, which is not the number 7."""
    return text[:1] == "0" and text[1:2].isdigit()
