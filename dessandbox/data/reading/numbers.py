"""Numbers, gaps and dates as people write them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dessandbox.arrays import Bools, Floats

MISSING = ("", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<null>")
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


@dataclass(frozen=True)
class Readings:
    """Cells read with a decimal `point`, and with a decimal `comma`. NaN is where a cell is no such number."""

    point: Floats
    comma: Floats

    @property
    def either(self) -> Floats:
        return np.where(np.isnan(self.point), self.comma, self.point)

    @property
    def lead_of_comma(self) -> int:
        """Positive if more cells make sense only with a decimal comma than only with a point."""
        return int(np.isnan(self.point).sum() - np.isnan(self.comma).sum())

    @property
    def ambiguous(self) -> Bools:
        """Cells such as 1,234."""
        return (self.point < self.comma) | (self.point > self.comma)


def tidy(cells: pa.Array) -> pa.Array:
    """Text without the spaces around it, and with "" for null."""
    return pc.utf8_trim_whitespace(cells.fill_null(""))


def is_missing(cells: pa.Array) -> Bools:
    """Which cells are a usual mark of a gap."""
    return pc.is_in(cells, pa.array(MISSING, cells.type)).to_numpy(zero_copy_only=False)


def is_date(cells: pa.Array) -> Bools:
    """Which cells are a date or a time."""
    return pc.match_substring_regex(cells, _DATE).to_numpy(zero_copy_only=False)


def read_numbers(cells: pa.Array) -> Readings:
    """Text as numbers, with thousands separators, currency signs and units taken off."""
    try:
        point = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        if pc.any(pc.match_substring_regex(cells, "[\uff10-\uff19]")).as_py():
            cells = pa.array([cell.translate(_FULL_WIDTH) for cell in cells.to_pylist()], cells.type)
        cells = pc.replace_substring_regex(pc.replace_substring(cells, "−", "-"), r"^\((.*\d.*)\)$", r"-\1")
        cells = pc.replace_substring_regex(pc.replace_substring_regex(cells, r"^-[$€£¥]\s*", "-"), _ORNAMENTS, "")
        cells = _without_unit(pc.replace_substring_regex(cells, r"^([\d.,]+)-$", r"-\1"))
        point = _read(cells, ".", ",")
    else:
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            return Readings(point, point)
    return Readings(point, _read(cells, ",", "."))


def _without_unit(cells: pa.Array) -> pa.Array:
    """Drops a unit, as in "39.1 mm", if nearly all cells have the same one."""
    units = pc.extract_regex(cells, r"^[+-]?[\d.,]+(?P<unit> ?[^\d\s.,]+)$").drop_null().field("unit").to_pylist()
    if len(set(units)) != 1 or len(units) < max(3, 0.8 * (~is_missing(cells)).sum()):
        return cells
    return pc.replace_substring(cells, units[0], "")


def _read(cells: pa.Array, decimal: str, group: str) -> Floats:
    whole = rf"([1-9]\d{{0,2}}(([{group}]\d\d)*([{group}]\d{{3}})+|({_GROUP_GAPS}\d{{3}})+)|\d+)"
    number = rf"(?i)^[+-]?(({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[+-]?\d+)?|inf|infinity)$"
    valid = pc.if_else(pc.match_substring_regex(cells, number), cells, None)
    digits = pc.replace_substring(pc.replace_substring_regex(valid, f"[{group}]|{_GROUP_GAPS}", ""), decimal, ".")
    return digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
