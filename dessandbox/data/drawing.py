"""Points that are drawn by hand, and their text, such as `A.train.3kF9aB_A.val.Qx0_B.test.Zz1`.

The text has a group for each class and part. A point is three letters or digits: the number, in base 62, of its place
on a grid of 401 by 401 over the frame, counted row by row from the bottom left.
"""

import re
import string
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats
from dessandbox.data.dataset import PARTS, DataError, Dataset
from dessandbox.data.splitting import Split
from dessandbox.params import Param

DRAWN, DRAWN_TITLE = "drawn", "Drawn by hand"
CLASSES = ("A", "B", "C", "D")
COLUMNS = ["x1", "x2"]
SIDE, STEPS = 10, 400  # the frame goes from 0 to SIDE on both axes
MAX_POINTS = 800
MAX_COPIED = 400  # from a generator, so that there is room for more
SHARES = dict(zip(PARTS, (2, 1, 1), strict=True))  # few points need more validation and test rows than a fifth

_DIGITS = string.digits + string.ascii_uppercase + string.ascii_lowercase
_SHORT = dict(zip(PARTS, ("train", "val", "test"), strict=True))
_GROUP = re.compile(r"([A-D])\.(train|val|test)\.((?:[0-9A-Za-z]{3})+)")


class Point(NamedTuple):
    """`place` is its number on the grid."""

    label: str
    part: str
    place: int


@dataclass(frozen=True)
class Drawing:
    """Points of up to four classes, each in the training, validation or test rows. `str` gives their text.

    Examples
    --------
    >>> drawing = Drawing().adding([[1, 1], [2, 1], [1, 2]], "A").adding([[8, 8.5]], "B", "training")
    >>> str(drawing)
    'A.train.4BM_A.val.4C0_A.test.8M4_B.train.ZYC'
    >>> drawing.dataset().X.iloc[-1].tolist()
    [8.0, 8.5]
    """

    points: tuple[Point, ...] = ()

    def __post_init__(self) -> None:
        if len(self.points) > MAX_POINTS:
            raise DataError(f"A drawing holds at most {MAX_POINTS} points, so that it fits in a link.")
        in_order = sorted(self.points, key=lambda point: (point.label, PARTS.index(point.part)))
        object.__setattr__(self, "points", tuple(in_order))

    @classmethod
    def parse(cls, text: str) -> "Drawing":
        points, parts = [], {short: part for part, short in _SHORT.items()}
        for group in text.split("_") if text else ():
            found = _GROUP.fullmatch(group)
            places = [_number(digits) for digits in re.findall("...", found[3])] if found else []
            if not found or max(places) >= (STEPS + 1) ** 2:
                raise DataError(f"points must be a drawing as the Data page writes it; got {group[:40]!r}.")
            points += [Point(found[1], parts[found[2]], place) for place in places]
        return cls(tuple(points))

    @staticmethod
    def fits(parts: Split) -> bool:
        """Whether a generator's rows lie in the frame as they are."""
        every = np.vstack([parts.raw_train, parts.raw_val, parts.raw_test])
        return bool(every.min() >= 0 and every.max() <= SIDE)

    @classmethod
    def copying(cls, parts: Split) -> "Drawing":
        """A generator's rows in their parts. Unless they lie in the frame, they are moved and scaled to fill it."""
        rows = list(map(parts.part, PARTS))
        every = np.vstack([raw for raw, _ in rows])
        low, high = every.min(axis=0), every.max(axis=0)
        kept, points = min(MAX_COPIED, len(every)), []
        for part, (raw, y) in zip(PARTS, rows, strict=True):
            xy = raw.to_numpy()[: kept * len(y) // len(every)]
            if not cls.fits(parts):
                xy = (xy - (low + high) / 2) * 0.94 * SIDE / (high - low).max() + SIDE / 2
            points += [Point(label, part, place) for label, place in zip(y, _places(xy), strict=False)]
        return cls(tuple(points))

    def __str__(self) -> str:
        groups = groupby(self.points, lambda point: f"{point.label}.{_SHORT[point.part]}.")
        return "_".join(head + "".join(_digits(point.place) for point in points) for head, points in groups)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def coordinates(self) -> Floats:
        """Shape (n_points, 2), in the order of `points`."""
        rows, columns = np.divmod([point.place for point in self.points], STEPS + 1)
        return np.column_stack([columns, rows]) * SIDE / STEPS

    def adding(self, coordinates: Any, label: str, part: str | None = None) -> "Drawing":
        """With more points of one class. One that falls on an old point replaces it, and no other changes its part.

        Without a `part`, each goes to the part that is furthest below its share of the class.
        """
        if label not in CLASSES or part not in (None, *PARTS):
            raise DataError(f"A point's class is one of {', '.join(CLASSES)}, and its part one of {', '.join(PARTS)}.")
        points, places = list(self.points), dict.fromkeys(_places(coordinates))
        old_parts = {point.place: point.part for point in points}
        points = [point for point in points if point.place not in places]
        sizes = Counter(point.part for point in points if point.label == label)
        for place in places:
            chosen = part or old_parts.get(place) or min(PARTS, key=lambda name: sizes[name] / SHARES[name])
            sizes[chosen] += 1
            points.append(Point(label, chosen, place))
        return Drawing(tuple(points))

    def erasing(self, coordinates: Any) -> "Drawing":
        """Without the points at these coordinates."""
        places = set(_places(coordinates))
        return Drawing(tuple(point for point in self.points if point.place not in places))

    def dataset(self) -> Dataset:
        y = pd.Series([point.label for point in self.points], name="class", dtype="str")
        return Dataset(
            pd.DataFrame(self.coordinates, columns=COLUMNS),
            y,
            DRAWN,
            parts=pd.Series([point.part for point in self.points], name="part", dtype="str"),
            frame=pd.DataFrame([[0.0, 0.0], [SIDE, SIDE]], columns=COLUMNS),
            # Colours go by position, so earlier classes are declared even if they have no points.
            declared_classes=CLASSES[: CLASSES.index(y.max()) + 1] if len(y) else (),
            as_is=True,
        )


def _places(coordinates: Any) -> list[int]:
    xy = np.asarray(coordinates, dtype=float).reshape(-1, 2)
    if not ((xy >= 0) & (xy <= SIDE)).all():
        raise DataError(f"A drawn point's coordinates go from 0 to {SIDE}.")
    steps = (xy * STEPS / SIDE).round().astype(int)
    return (steps[:, 1] * (STEPS + 1) + steps[:, 0]).tolist()


def _digits(place: int) -> str:
    return "".join(_DIGITS[place // len(_DIGITS) ** power % len(_DIGITS)] for power in (2, 1, 0))


def _number(digits: Iterable[str]) -> int:
    return sum(_DIGITS.index(digit) * len(_DIGITS) ** power for digit, power in zip(digits, (2, 1, 0), strict=True))


@dataclass(frozen=True)
class _Points(Param):
    def check(self, value: Any) -> str:
        return str(Drawing.parse(super().check(value)))


POINTS = _Points("points", "Points", "", "The points, as the Data page writes them.")
