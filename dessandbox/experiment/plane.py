"""The plane that a map is drawn on: two of the data's columns, or a projection of all."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from contourpy import contour_generator
from scipy.ndimage import gaussian_filter

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.data.encoding import Encoder, as_categories
from dessandbox.data.splitting import Split
from dessandbox.experiment.columns import as_shown, columns_by_relevance

MAX_COLUMNS_TO_PICK_FROM = 12  # with more, any two columns show too little of the data
FEW_VALUES = 10
STRAIGHT_WITHIN = 0.7  # of a cell
JITTER = 0.6  # the share of the gap between two values over which equal rows are scattered


@dataclass(frozen=True, eq=False)
class Axis:
    """`ticks` pair a position on the plane with its label, in the column's own units."""

    title: str
    ticks: list[tuple[float, str]]


class Plane:
    """Places rows on a map.

    Parameters
    ----------
    parts : Split
    columns : two column names, or nothing
        The axes. Without any, they are the first two principal components.
    side : int
        The number of grid cells along each axis.
    profiles : callable, optional
        For rows without features: the members' outputs for raw rows, which are then projected.

    Attributes
    ----------
    flat : bool
        Whether the axes are all that the data has. Then every point is an instance, its position is its
        two encoded features, and regions can be painted.
    axes : two Axis
    low, high : arrays of shape (2,)
        The frame's corners.
    kept : float or None
        The share of the variance that a projection keeps.
    scattered : bool
        Whether an axis has so few values that rows are scattered around theirs.
    """

    def __init__(
        self,
        parts: Split,
        columns: Sequence[Hashable] = (),
        side: int = 48,
        profiles: Callable[[pd.DataFrame], Floats] | None = None,
    ) -> None:
        self._profiles = profiles
        self.encoder, self.columns, self.side = parts.encoder, tuple(columns), side
        self.flat = is_flat(parts) and self.columns == tuple(parts.encoder.numeric)
        seen = pd.concat([parts.X_train, parts.X_val, parts.X_test])
        self.kept: float | None = None
        if self.columns:
            self._gaps = [0.0 if self.flat else _gap(self.encoder, column, seen) for column in self.columns]
        else:
            self._gaps = [0.0, 0.0]
            fitted_on = (parts.X_train if len(parts.X_train) else parts.X_val).to_numpy()
            self._mean, self._basis, self.kept = _principal(profiles(parts.raw_val) if profiles else fitted_on)
        self.scattered = any(self._gaps)
        bounding = (parts.raw_train, parts.raw_val, parts.raw_test) if parts.frame is None else (parts.frame,)
        points = np.vstack([self.project(raw) for raw in bounding])
        margin = 0.03 * np.maximum(np.ptp(points, axis=0), 0.1)
        self.low, self.high = points.min(axis=0) - margin, points.max(axis=0) + margin
        self.axes = [self._axis(place, parts.raw_val) for place in (0, 1)]

    def project(self, rows: pd.DataFrame) -> Floats:
        """The points of raw rows, shape (rows, 2). A missing number is drawn at the median."""
        if self._profiles:
            return (self._profiles(rows) - self._mean) @ self._basis if len(rows) else np.empty((0, 2))
        rows = self.encoder.tidy(rows)
        encoded = self.encoder.transform(rows).to_numpy()
        if not self.columns:
            return (encoded - self._mean) @ self._basis
        points = np.column_stack([self._positions(column, rows, encoded) for column in self.columns])
        # By the row's index, so that a row is in the same place alone, in any batch and after an edit.
        hashes = pd.util.hash_pandas_object(rows.index).to_numpy()
        offsets = np.column_stack([hashes % 1000, hashes // 1000 % 1000]) / 1000 - 0.5
        return points + JITTER * offsets * self._gaps

    def _positions(self, column: Hashable, rows: pd.DataFrame, encoded: Floats) -> Floats:
        if column in self.encoder.levels:
            return pd.Index(list(self.encoder.levels[column])).get_indexer(as_categories(rows[column])).astype(float)
        return encoded[:, self.encoder.features_of(column)[0]]

    def _axis(self, place: int, rows: pd.DataFrame) -> Axis:
        if not self.columns:
            return Axis(f"{('First', 'Second')[place]} principal component", [])
        column, encoder = self.columns[place], self.encoder
        if column in encoder.levels:
            return Axis(str(column), [(float(at), text) for at, text in enumerate(encoder.levels[column])])
        feature, ends = encoder.features_of(column)[0], np.array([self.low[place], self.high[place]])
        if not np.isfinite(span := encoder.span[feature]):
            return Axis(str(column), [(0.0, as_shown(encoder.low[feature]))])
        low, high = encoder.low[feature] + ends * span
        values = _round_values(low, high, least_step=self._gaps[place] * span)
        positions = (values - encoder.low[feature]) / span
        labels = encoder.overwrite(rows.iloc[[0] * len(values)], {feature: positions})[column]
        return Axis(str(column), list(zip(positions.tolist(), map(as_shown, labels), strict=True)))

    @property
    def caveat(self) -> str:
        """A note on what the map does not show."""
        if self.kept is not None:
            of = " of the members' outputs" if self._profiles else ""
            return f"This projection{of} keeps {self.kept:.0%} of the variance, so true neighbours can look far apart."
        scattered = " Rows with equal values are scattered a little." if self.scattered else ""
        shows_all = set(self.columns) == set(self.encoder.columns) and not self.encoder.levels
        shows_all = shows_all and not self.encoder.embeddings
        return (
            scattered.strip()
            if shows_all
            else f"Distances use all columns, so true neighbours can look far apart.{scattered}"
        )

    def share(self, points: Floats) -> Floats:
        """Where points lie in the frame, from 0 to 1 on each axis."""
        return (points - self.low) / (self.high - self.low)

    @property
    def centres(self) -> Floats:
        """The cells' centres along each axis, shape (2, side). They are rounded, so that a link can name one."""
        steps = (np.arange(self.side) + 0.5) / self.side
        return (self.low[:, None] + (self.high - self.low)[:, None] * steps).round(4)

    @property
    def grid(self) -> Floats:
        """Every cell's centre, row by row from the bottom."""
        return np.column_stack([part.ravel() for part in np.meshgrid(*self.centres)])

    def boundary(self, cells: Ints, square: bool = False) -> Floats:
        """The lines between different values, as points with a row of NaN after each line.

        `square` lines follow the cells' edges, as a tree's do. Any others are smoothed.
        """
        lines: list[Floats] = []
        for value in np.unique(cells)[1:]:
            if square:
                lines += self._along_edges(cells == value, closed=False)
            else:
                found = contour_generator(z=self._smoothed(cells == value)).lines(0.5)
                lines += [_straightened(np.asarray(line), self.side) - 1 for line in found]
        return self._joined(lines)

    def outline(self, inside: Bools, square: bool = False) -> Floats:
        """Closed lines round the cells that are `inside`, in the form of `boundary`."""
        if square:
            return self._joined(self._along_edges(inside, closed=True))
        found = contour_generator(z=np.pad(self._smoothed(inside, 0.8), 1)).lines(0.5)
        return self._joined([np.asarray(line) - 2 for line in found])

    def _along_edges(self, inside: Bools, closed: bool) -> list[Floats]:
        # With a cell's value at each of its four corners, the contour has no room to cut a corner off.
        values = inside.reshape(self.side, self.side).astype(float).repeat(2, axis=0).repeat(2, axis=1)
        edges = np.repeat(np.arange(self.side + 1) - 0.5, 2)
        values, edges = (np.pad(values, 1), edges) if closed else (values, edges[1:-1])
        return [_corners(np.asarray(line)) for line in contour_generator(edges, edges, values).lines(0.5)]

    def _smoothed(self, inside: Bools, width: float = 1.3) -> Floats:
        """With one more cell on every side, so that lines reach the frame."""
        # Mirrored about the edge's own value, so that a straight line stays straight up to the frame.
        padded = np.pad(inside.reshape(self.side, self.side).astype(float), 6, mode="reflect", reflect_type="odd")
        return gaussian_filter(padded, width)[5:-5, 5:-5]

    def _joined(self, lines: list[Floats]) -> Floats:
        """Lines that are measured in cells, as points of the plane with a row of NaN after each line."""
        gap = np.full((1, 2), np.nan)
        positions = np.vstack([np.empty((0, 2)), *(piece for line in lines for piece in (line, gap))])
        return self.low + (positions + 0.5) * (self.high - self.low) / self.side


def _corners(line: Floats) -> Floats:
    """The ends of a line along the cells' edges, and the points at which it turns."""
    moves = np.diff(line, axis=0).any(axis=1)
    line = line[np.append(True, moves)]
    is_level = np.diff(line[:, 1]) == 0
    turns = is_level[1:] != is_level[:-1]
    return line[np.concatenate([[True], turns, [True]])]


def _straightened(line: Floats, side: int) -> Floats:
    """A line that is straight up to the grid's resolution becomes its two ends. Any other keeps every second point."""
    inner = line[((line > 2) & (line < side - 1)).all(axis=1)]  # at the frame, smoothing makes the steps larger
    judged = inner if len(inner) > len(line) / 2 else line
    middle = judged.mean(axis=0)
    along, across = np.linalg.svd(judged - middle, full_matrices=False)[2]
    if np.abs((judged - middle) @ across).max() <= STRAIGHT_WITHIN:
        return middle + np.outer((line[[0, -1]] - middle) @ along, along)
    return np.vstack([line[:-1:2], line[-1:]])


def is_flat(parts: Split) -> bool:
    return parts.raw_val.shape[1] == len(parts.encoder.numeric) == 2


def default_columns(parts: Split) -> tuple[Hashable, ...]:
    """The two columns to open a map on, or none for a projection."""
    encoder = parts.encoder
    if is_flat(parts):
        return tuple(encoder.numeric)
    if encoder.embeddings or encoder.display:
        return ()
    ranked = columns_by_relevance(parts)
    smooth = [column for column in ranked if column in encoder.numeric and parts.raw_val[column].nunique() > FEW_VALUES]
    # A projection of 0/1 columns falls into clumps that mean little.
    if len(ranked) <= MAX_COLUMNS_TO_PICK_FROM or (encoder.levels and len(smooth) >= 2):
        return tuple([*dict.fromkeys([*smooth, *ranked]), *ranked][:2])
    return ()


def _principal(X: Floats) -> tuple[Floats, Floats, float]:
    if min(X.shape) < 2 or not X.var(axis=0).any():
        return np.zeros(X.shape[1]), np.eye(X.shape[1], 2), 1.0
    from sklearn.decomposition import PCA

    pca = PCA(2, random_state=0).fit(X)
    return pca.mean_, pca.components_.T, float(pca.explained_variance_ratio_.sum())


def _gap(encoder: Encoder, column: Hashable, encoded: pd.DataFrame) -> float:
    """The least distance between two values of a column that has few, and otherwise 0."""
    if column in encoder.levels:
        return 1.0
    values = np.unique(encoded.iloc[:, encoder.features_of(column)[0]])
    return float(np.diff(values).min()) if 1 < len(values) <= FEW_VALUES else 0.0


def _round_values(low: float, high: float, least_step: float) -> Floats:
    """Up to seven multiples of 1, 2 or 5 times a power of ten."""
    wanted = max((high - low) / 7, least_step * 0.999)
    power = 10.0 ** np.floor(np.log10(wanted))
    step = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= wanted)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
