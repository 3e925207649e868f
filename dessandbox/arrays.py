"""Array types, and ranking that does not depend on rounding errors.

Values within `TOLERANCE` are tied, and a tie goes to the lowest index. Everything works along the last axis.
"""

from typing import Any

import narwhals
import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Labels = NDArray[Any]

TOLERANCE = 1e-12


def tied_for_best(values: NDArray[Any]) -> Bools:
    """Mark the largest value and all that tie with it."""
    return values >= values.max(axis=-1, keepdims=True) - TOLERANCE


def first_best(values: NDArray[Any]) -> Ints:
    """The index of the largest value, or of the first that ties with it."""
    return tied_for_best(values).argmax(axis=-1)


def top_mask(values: NDArray[Any], n: int) -> Bools:
    """Mark the `n` largest values: none if `n` is 0 or less, and all if there are no more than `n`."""
    if not 0 < n < values.shape[-1]:
        return np.full(values.shape, n > 0)
    place = values.shape[-1] - n
    cut = np.partition(values, place, axis=-1)[..., place, None]
    mask = values >= cut - TOLERANCE
    crowded = mask.sum(axis=-1) > n
    if crowded.any():
        above = values[crowded] > cut[crowded] + TOLERANCE
        level = mask[crowded] & ~above
        room = n - above.sum(axis=-1, keepdims=True)
        mask[crowded] = above | (level & (level.cumsum(axis=-1) <= room))
    return mask


def ranking(values: NDArray[Any]) -> Ints:
    """Indices from the largest value to the smallest."""
    negated = -values
    order = negated.argsort(axis=-1)  # it need not be stable, since ties are put in order below
    negated.sort(axis=-1)
    is_drop = negated[..., 1:] - negated[..., :-1] > TOLERANCE
    if is_drop.all():
        return order
    level = np.zeros(values.shape, dtype=int)  # tied values share one
    level[..., 1:] = is_drop.cumsum(axis=-1)
    width = values.shape[-1]
    return np.sort(level * width + order, axis=-1) % width


def nearest(distances: Floats, k: int) -> Ints:
    """Indices of the `k` smallest distances in each row, nearest first."""
    closeness = -distances
    cells = np.flatnonzero(top_mask(closeness, k)).reshape(-1, k)  # as positions in the flattened rows
    order = ranking(closeness.take(cells))
    each_row = np.arange(len(cells))[:, None]
    return cells[each_row, order] % distances.shape[1]


def inverse_weights(distances: Floats) -> Floats:
    """Weights in proportion to 1 / distance that sum to 1. Rows at distance zero share all the weight."""
    zero = distances <= TOLERANCE
    weights = np.where(zero.any(axis=-1, keepdims=True), zero, 1 / np.maximum(distances, TOLERANCE))
    return weights / weights.sum(axis=-1, keepdims=True)


def are_numbers(*arrays: NDArray[Any]) -> bool:
    return all(array.dtype.kind in "biuf" for array in arrays)


def places_among(numbers: NDArray[Any], known: NDArray[Any]) -> Ints:
    """Each number's position among the distinct `known` numbers, or -1."""
    if not len(known):
        return np.full(len(numbers), -1)
    order = known.argsort()
    places = order.take(known.searchsorted(numbers, sorter=order), mode="clip")
    places[known[places] != numbers] = -1
    return places


def numbered_groups(values: Any) -> Ints:
    """Each value's group, numbered from 0. A missing value is a group of its own."""
    codes, distinct = pd.factorize(values)
    codes[codes < 0] = len(distinct) + np.arange((codes < 0).sum())
    return codes


def chunks(length: int, size: int) -> list[slice]:
    """Consecutive slices of `size` items, or at least of one, that cover `length`."""
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def as_pandas(given: Any) -> Any:
    """Convert a table or column of polars, Arrow or the like to pandas. Anything else is returned unchanged."""
    if isinstance(given, np.ndarray | pd.DataFrame | pd.Series):
        return given
    found = narwhals.from_native(given, pass_through=True, allow_series=True)
    return found.to_pandas() if isinstance(found, narwhals.DataFrame | narwhals.Series) else given


def plain_labels(y: pd.Series) -> pd.Series:
    """Labels as scikit-learn keeps them: nullable ones in NumPy's type, and intervals, dates and the like as text."""
    kind = pd.api.types.infer_dtype(np.asarray(y), skipna=True)
    if kind in ("integer", "floating", "mixed-integer-float", "boolean"):
        return pd.Series(np.asarray(y), y.index, name=y.name).infer_objects()
    if kind not in ("string", "empty"):
        return y.astype(object).astype("str")
    return y.cat.remove_unused_categories() if isinstance(y.dtype, pd.CategoricalDtype) else y
