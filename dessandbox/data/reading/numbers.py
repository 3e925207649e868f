"""Numbers, gaps and dates as people write them."""

import re
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from dessandbox.arrays import Bools, Floats, Labels

MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>")
LONG_CELL = 50  # characters; a longer cell is a number only if it is plainly written
_ORNAMENTS = r"^[$€£¥]\s*|\s*[$€£¥%]$"
_GROUP_GAPS = "[ '’\u00a0\u202f\u2009]"
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # East Asian forms of the ASCII characters
_MONTH = "(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = (
    r"(?i)^(\d{4}[-/.]\d{1,2}([-/.]\d{1,2})?|\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}|\d{1,2}/\d{4}"
    r"|\d{1,2}:\d\d(:\d\d)?( ?[ap]m)?"
    rf"|([a-z]+,? )?(\d{{1,2}}[a-z.]*[- /]{_MONTH}\.?([- /,]+\d{{2,4}})?|{_MONTH}\.?[- "
    rf"/]\d{{1,4}}[a-z]*(,? \d{{2,4}})?))"
    r"([ T,]+\d{1,2}:\d\d.*)?$"
)


class Notation(NamedTuple):
    """How a column writes its values: with a decimal `comma`, a `unit`, a format of `dates`, or as a `clock`."""

    comma: bool = False
    unit: str = ""
    dates: str = ""
    clock: bool = False


@dataclass(frozen=True)
class Readings:
    """Cells read with a decimal `point`, and with a decimal `comma`. NaN is where a cell is no such number."""

    point: Floats
    comma: Floats
    unit: str = ""

    def values(self, comma: bool = False) -> Floats:
        """With this decimal mark, or where that makes no number, with the other."""
        first, second = (self.comma, self.point) if comma else (self.point, self.comma)
        return np.where(np.isnan(first), second, first)

    @property
    def lead_of_comma(self) -> int:
        """Positive if more cells make sense only with a decimal comma than only with a point."""
        return int(np.isnan(self.point).sum() - np.isnan(self.comma).sum())

    @property
    def ambiguous(self) -> Bools:
        """Cells such as 1,234."""
        return (self.point < self.comma) | (self.point > self.comma)


def is_missing(cells: pa.Array) -> Bools:
    """Which cells are a usual mark of a gap."""
    return pc.is_in(cells, pa.array(MISSING, cells.type)).to_numpy(zero_copy_only=False)


def is_date(cells: pa.Array) -> Bools:
    """Which cells are a date or a time."""
    return pc.match_substring_regex(cells, _DATE).to_numpy(zero_copy_only=False)


def date_format(texts: Labels) -> str:
    """The format that reads the most of these dates, or nothing if they have no year or are not read."""
    sample = texts[:: len(texts) // 300 + 1]
    if not re.search(r"\d{4}|\d+[-/. ]\w+[-/. ]\d\d", sample[0]):
        return ""
    with warnings.catch_warnings(action="ignore"):  # pandas warns if the day cannot be where it was asked for
        guessed = [guess_datetime_format(text, first) for text in sample[:3] for first in ("." in text[:3], True)]
    formats = dict.fromkeys(filter(None, ["ISO8601", *guessed, "%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%d-%b-%y"]))
    shares = {form: pd.notna(read_dates(sample, form)).mean() for form in formats}
    return max(shares, key=shares.__getitem__) if max(shares.values()) > 0.8 else ""


def read_dates(texts: Labels, form: str) -> Any:
    """Dates in this format or in ISO's, in universal time. Any other cell is NaT."""
    own, iso = (pd.to_datetime(texts, format=one, errors="coerce", utc=True) for one in (form or "ISO8601", "ISO8601"))
    return own.as_unit("us").where(own.notna(), iso.as_unit("us")).tz_localize(None).to_numpy()


def read_hours(texts: Labels) -> Floats:
    """Times of day as hours, so 10:30 is 10.5 and 1:30 pm is 13.5. Any other cell is NaN."""
    found = pd.Series(texts, dtype="str").str.extract(r"(?i)^(\d{1,2}):([0-5]\d)(?::([0-5]\d))? ?([ap]m)?$")
    hours, minutes, seconds = found[[0, 1, 2]].astype(float).to_numpy().T
    half = found[3].str.lower()
    hours = np.where(half.isna(), hours, hours % 12 + 12 * (half == "pm"))
    return hours + minutes / 60 + np.nan_to_num(seconds) / 3600


def read_unix_times(values: Floats) -> Any:
    """Seconds since 1970, or milli-, micro- or nanoseconds, as dates from 1980 to 2100. Any other number is NaT."""
    seconds = values / 1000.0 ** np.digitize(values, [1e11, 1e14, 1e17])
    return np.where((seconds > 3.15e8) & (seconds < 4.11e9), seconds * 1e6, np.nan).astype("datetime64[us]")


def read_numbers(cells: pa.Array, unit: str = "") -> Readings:
    """Text as numbers, with thousands separators, currency signs and the known or usual `unit` taken off."""
    try:
        point = pc.if_else(is_missing(cells), None, cells).cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        # Each step below copies the cells, which may be whole documents.
        is_long = pc.greater(pc.utf8_length(cells), LONG_CELL)
        if pc.any(is_long).as_py():
            cells = pc.if_else(pc.and_(is_long, pc.match_substring_regex(cells, r"[^\d\s.,eE+-]")), "text", cells)
        if pc.any(pc.match_substring_regex(cells, "[\uff10-\uff19]")).as_py():
            cells = pa.array([cell.translate(_FULL_WIDTH) for cell in cells.to_pylist()], cells.type)
        cells = pc.replace_substring_regex(pc.replace_substring(cells, "−", "-"), r"^\((.*\d.*)\)$", r"-\1")
        cells = pc.replace_substring_regex(pc.replace_substring_regex(cells, r"^-[$€£¥]\s*", "-"), _ORNAMENTS, "")
        cells = pc.replace_substring_regex(cells, r"^([\d.,]+)-$", r"-\1")
        if unit := unit or _unit(cells):
            cells = pc.utf8_rtrim_whitespace(pc.replace_substring(cells, unit.strip(), ""))
        point = _read(cells, ".", ",")
    else:
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            return Readings(point, point)
    return Readings(point, _read(cells, ",", "."), unit)


def _unit(cells: pa.Array) -> str:
    """The unit, as in "39.1 mm", if nearly all cells have the same one."""
    units = pc.extract_regex(cells, r"^[+-]?[\d.,]+(?P<unit> ?[^\d\s.,]+)$").drop_null().field("unit").to_pylist()
    return units[0] if len(set(units)) == 1 and len(units) >= max(3, 0.8 * (~is_missing(cells)).sum()) else ""


def _read(cells: pa.Array, decimal: str, group: str) -> Floats:
    whole = rf"([1-9]\d{{0,2}}(([{group}]\d\d)*([{group}]\d{{3}})+|({_GROUP_GAPS}\d{{3}})+)|\d+)"
    number = rf"(?i)^[+-]?(({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[+-]?\d+)?|inf|infinity)$"
    valid = pc.if_else(pc.match_substring_regex(cells, number), cells, None)
    digits = pc.replace_substring(pc.replace_substring_regex(valid, f"[{group}]|{_GROUP_GAPS}", ""), decimal, ".")
    return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
