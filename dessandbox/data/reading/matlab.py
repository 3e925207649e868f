"""MATLAB's .mat files, up to version 7."""

import io
import struct
import zlib
from typing import Any

import numpy as np
import pyarrow as pa
from joblib.externals.loky import ProcessPoolExecutor
from scipy import sparse
from scipy.io import loadmat, whosmat

from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note
from dessandbox.data.reading import limits
from dessandbox.data.reading.sheet import Sheet

_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15


def read_matlab(content: bytes) -> Sheet:
    """The largest matrix of a .mat file, and every vector with a value for each of its rows."""
    arrays = _load(content)
    matrices = [name for name, array in arrays.items() if array.ndim == 2 and array.dtype.kind in "biuf"]
    if not matrices:
        raise DataError(f"The MATLAB file has no matrix of numbers. Its variables are {list(arrays)[:10]}.")
    main = max(matrices, key=lambda name: arrays[name].size)
    X = arrays[main]
    vectors = {name: array.ravel() for name, array in arrays.items() if _is_vector(array)}
    lengths = {len(vector) for vector in vectors.values()}
    # A vector as long as a row may as well name the features, but then its values all differ.
    if len(X) not in lengths and any(len(set(v)) < len(v) == X.shape[1] for v in vectors.values()):
        X = X.T
    vectors = {name: vector for name, vector in vectors.items() if len(vector) == len(X)}
    limits.check_shape(len(X), X.shape[1] + len(vectors))
    notes = [Note(f"Read the matrix {main!r} of a MATLAB file.")]
    if unused := [name for name in arrays if name != main and name not in vectors]:
        notes.append(Note(f"Left out the variables {unused[:10]}, which have no single value for each row.", "caution"))
    names = [*(f"x{index + 1}" for index in range(X.shape[1])), *vectors]
    columns = [pa.array(v.astype(float if v.dtype.kind in "biuf" else str).tolist()) for v in vectors.values()]
    columns = [*(pa.array(column.astype(float)) for column in X.T), *columns]
    return Sheet(names, columns, notes, target=len(names) - 1 if len(vectors) == 1 else None)


def _load(content: bytes) -> dict[str, Any]:
    if content.startswith(b"MATLAB 7.3"):
        raise DataError("MATLAB 7.3 files cannot be read. Save it again with save(..., '-v7').")
    try:
        _check_unpacked(content)
        # In a process of its own, since a damaged file can crash SciPy's parser, and the server with it.
        with ProcessPoolExecutor(1) as child:
            shapes = {name: shape for name, shape, _ in child.submit(whosmat, io.BytesIO(content)).result()}
            if sum(np.prod(shape, dtype=float) for shape in shapes.values()) > limits.MAX_CELLS:
                raise DataError(f"The MATLAB file has more than the limit of {limits.MAX_CELLS:,} cells.")
            loaded = child.submit(loadmat, io.BytesIO(content), squeeze_me=True, spmatrix=False).result()
        return {name: _dense(value) for name, value in loaded.items() if name in shapes}
    except DataError:
        raise
    except Exception as error:  # SciPy has no one error for a damaged file
        raise DataError("The MATLAB file is damaged or cut off.") from error


def _dense(value: Any) -> Any:
    if not sparse.issparse(value):
        return np.asarray(value)
    value.check_format(full_check=True)
    return value.toarray()


def _is_vector(array: Any) -> bool:
    if array.dtype == object:
        return array.ndim == 1 and all(isinstance(value, str) for value in array)
    return array.ndim in (1, 2) and array.size == max(array.shape) and array.dtype.kind in "biufU"


def _check_unpacked(content: bytes) -> None:
    """A .mat file is a header and then variables, each after its type and length, and most often compressed."""
    order = "<" if content[_MAT_HEADER_BYTES - 2 : _MAT_HEADER_BYTES] == b"IM" else ">"
    start, size = _MAT_HEADER_BYTES, 0
    while start + 8 <= len(content):
        kind, length = struct.unpack_from(f"{order}II", content, start)
        start += 8
        if kind == _MAT_COMPRESSED:
            stream = zlib.decompressobj()
            for offset in range(start, min(start + length, len(content)), 2**13):
                size += len(stream.decompress(content[offset : min(offset + 2**13, start + length)]))
                limits.check_bytes(size)
        start += length
