"""A report's table. Its numbers become text here, once, and the page and every export show that text."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from dessandbox.arrays import TOLERANCE

MISSING = "–"
BETTER, WORSE = "↑", "↓"


@dataclass(frozen=True, eq=False)
class ReportTable:
    """`cells` are text, under named rows and columns, and `bold` marks the winners among them.

    The `caption` says all that is needed to read the table away from its report.
    """

    title: str
    caption: str
    cells: pd.DataFrame
    bold: pd.DataFrame | None = None

    @property
    def flat(self) -> pd.DataFrame:
        """The cells, with the rows' names as their first column."""
        return self.cells.rename_axis(columns=None).reset_index(allow_duplicates=True).astype(str)

    @property
    def flat_bold(self) -> pd.DataFrame:
        """Which cells of `flat` are bold."""
        marks = pd.DataFrame(False, index=self.flat.index, columns=self.flat.columns)
        if self.bold is not None:
            marks.iloc[:, 1:] = self.bold.to_numpy(dtype=bool)
        return marks

    def turned(self, rows: str) -> "ReportTable":
        """With rows for columns, which are then called `rows`."""
        bold = None if self.bold is None else self.bold.T
        return ReportTable(self.title, self.caption, self.cells.T.rename_axis(index=rows), bold)


def fixed(digits: int, sign: str = "") -> Callable[[float], str]:
    """Writes a number with this many decimals."""
    return lambda value: MISSING if pd.isna(value) else f"{value:{sign}z.{digits}f}"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else fixed(3)(p)


def best_in_row(values: pd.DataFrame, sign: int) -> pd.DataFrame:
    """Marks each row's highest value, or with a `sign` of -1 its lowest, and all that tie with it."""
    return (sign * values).ge((sign * values).max(axis="columns") - TOLERANCE, axis="index")
