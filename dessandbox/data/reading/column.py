"""One column of a file, and the values it gives as numbers, as categories or as labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.data.reading.numbers import Notation, read_dates, read_unix_times

KINDS = ("number", "category", "date", "ignore")
USUAL_NAMES = ("class", "target", "label", "classes", "labels", "class label", "class_label", "classlabel")
NO_VALUE = ("", "?", "<null>")  # missing even where a column is taken as written


@dataclass(eq=False)
class Column:
    """Row i holds the distinct cell `codes[i]`, written `texts`, and worth `values` (NaN if no number).

    A column that was stored as numbers has no `texts`. `kind` is what it seems to be, and `reason` why it
    is ignored. `is_identifier` marks an ignored column that names things. A DataFrame's column is `given`.
    """

    name: str
    codes: Ints
    values: Floats
    gaps: Bools
    texts: Labels | None = None
    declared: bool = False
    kind: str = "number"
    reason: str = ""
    is_identifier: bool = False
    notation: Notation = field(default_factory=Notation)
    given: pd.Series | None = None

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
        if self.texts is not None:
            return self.texts
        return np.array(["" if np.isnan(v) else f"{v:.15g}" for v in self.values], dtype=object)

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
            " ".join(unicodedata.normalize("NFKC", text).split()).casefold().removesuffix(".")
            if np.isnan(value) or _padded(text)
            else str(value)
            for text, value in zip(self.written, self.values, strict=True)
        ]

    @property
    def is_boolean(self) -> bool:
        """Whether it says true or false, in any of their few spellings."""
        return not self.declared and self.n_values < 20 and set(self.keys) == {"true", "false"}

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

    def labels(self, as_written: bool = False) -> pd.Series:
        """Whole numbers if all are such, so that 1, +1 and 1.0 are one class. Otherwise text."""
        values = self.values[~self.gaps]
        whole = not self.strays.any() and (np.abs(values) < 2**53).all() and (values == values.round()).all()
        zero_padded = self.texts is not None and any(map(_padded, self.texts))
        if whole and not zero_padded and not (as_written and self.texts is not None):
            return pd.Series(self.numbers()).astype("Int64")
        return pd.Series(pd.Categorical(self.spellings(as_written)).take(self.codes))


def _padded(text: str) -> bool:
    """A code such as 007, which is not the number 7."""
    return text[:1] == "0" and text[1:2].isdigit()
