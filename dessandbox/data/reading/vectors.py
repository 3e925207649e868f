"""Cells that hold lists of numbers, such as embeddings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dessandbox.arrays import Floats, Labels

_WRITTEN_LIST = r"^(\[[^\[\]]+\])?$"


def holds_number_lists(kind: pa.DataType) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    return is_list and (pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type))


def read_vectors(cells: pa.Array) -> Floats | None:
    """The cells as the rows of a matrix, or None unless they are lists of numbers of one length.

    A list may be written out as [0.1, 0.2], as in a CSV file. A missing or empty one gives a row of NaN.
    """
    lists = cells if holds_number_lists(cells.type) else _written_lists(cells)
    if lists is None:
        return None
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    is_filled = lengths > 0
    if len(np.unique(lengths[is_filled])) != 1:
        return None
    numbers = lists.flatten().cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    vectors = np.full((len(lists), lengths.max()), np.nan)
    vectors[is_filled] = numbers.reshape(-1, lengths.max())
    vectors[np.isinf(vectors)] = np.nan
    return vectors


def as_cells(vectors: Floats) -> Labels:
    """Each row of the matrix as one cell of a column."""
    return np.fromiter((None if np.isnan(row).all() else row for row in vectors), dtype=object, count=len(vectors))


def in_brief(vector: Floats) -> str:
    """The start of a list of numbers, for people to look at."""
    start = ", ".join(f"{number:.3g}" for number in vector[:3])
    return f"[{start}, … {len(vector):,} numbers]" if len(vector) > 3 else f"[{start}]"


def _written_lists(cells: pa.Array) -> pa.Array | None:
    texts = pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null(""))
    if not pc.all(pc.match_substring_regex(texts, _WRITTEN_LIST)).as_py():
        return None
    inner = pc.utf8_trim(texts, "[], \n")
    inner = pc.if_else(pc.equal(inner, ""), None, inner)
    try:
        return pc.utf8_split_whitespace(pc.replace_substring(inner, ",", " ")).cast(pa.list_(pa.float64()))
    except pa.ArrowInvalid:
        return None
