"""Formats whose values have types already: Parquet, JSON lines, MATLAB and LIBSVM."""

import io
import re
import struct
import zlib
from typing import Any

import numpy as np
import pyarrow as pa

from dessandbox.data.dataset import DataError
from dessandbox.data.reading import limits
from dessandbox.data.reading.sheet import Sheet

_JSON_KEY = re.compile(r'"([^"\n]{0,200})"\s*:')
_MAT_HEADER_BYTES, _MAT_COMPRESSED = 128, 15


def read_parquet(content: bytes) -> Sheet:
    """A Parquet file's columns, with any pandas index first."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        meta, schema = file.metadata, file.schema_arrow
        limits.check_shape(meta.num_rows, len(schema))
        limits.check_bytes(sum(meta.row_group(index).total_byte_size for index in range(meta.num_row_groups)))
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        names = [field.name for field in schema if _is_plain(field.type)]
        # Text stays a dictionary: one long value, repeated, would otherwise unpack to any size.
        table = parquet.ParquetFile(io.BytesIO(content), read_dictionary=names).read(names).unify_dictionaries()
        table.validate(full=True)
        # pandas stores its index last, where the class is expected.
        table = table.select(sorted(range(table.num_columns), key=lambda i: table.column_names[i] not in index))
        return _from_arrow(table, schema, "Parquet")
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError(f"The Parquet file is damaged or cut off ({error}).") from None


def read_json_lines(text: str) -> Sheet:
    """One JSON object on each line, whose keys name the columns."""
    from pyarrow import json

    limits.check_shape(text.count("{"), len({match[1] for match in _JSON_KEY.finditer(text)}))
    try:
        table = json.read_json(io.BytesIO(text.encode()))
    except pa.ArrowException as error:
        raise DataError(f"JSON is read as one object on each line, with one type for each key ({error}).") from None
    if table.num_rows < 2:
        raise DataError("This JSON file holds a single object. Save it as CSV, or with one row's object on each line.")
    return _from_arrow(table.select([f.name for f in table.schema if _is_plain(f.type)]), table.schema, "JSON lines")


def _is_plain(kind: pa.DataType) -> bool:
    foreign = isinstance(kind, pa.BaseExtensionType) or pa.types.is_nested(kind) or "binary" in str(kind)
    return _is_uuid(kind) or not foreign


def _is_uuid(kind: pa.DataType) -> bool:
    return kind in (pa.uuid(), pa.binary(16))


def _from_arrow(table: pa.Table, schema: pa.Schema, form: str) -> Sheet:
    columns = [
        pa.array([None if value is None else value.hex() for value in column.cast(pa.binary(16)).to_pylist()], "string")
        if _is_uuid(column.type)
        else column.combine_chunks()
        for column in table.columns
    ]
    notes = [f"Left out {field.name!r}: it holds lists or bytes." for field in schema if not _is_plain(field.type)]
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return Sheet(names, columns, [f"Read as {form}.", *notes])


def read_matlab(content: bytes) -> Sheet:
    """The largest matrix of a .mat file, and every vector with a value for each of its rows."""
    from scipy import io as matlab
    from scipy import sparse

    if content.startswith(b"MATLAB 7.3"):
        raise DataError("MATLAB 7.3 files cannot be read. Save it again with save(..., '-v7').")
    try:
        _check_unpacked(content)
        shapes = {name: shape for name, shape, _ in matlab.whosmat(io.BytesIO(content))}
        if sum(np.prod(shape, dtype=float) for shape in shapes.values()) > limits.MAX_CELLS:
            raise DataError(f"The MATLAB file has more than the limit of {limits.MAX_CELLS:,} cells.")
        loaded = matlab.loadmat(io.BytesIO(content), squeeze_me=True, spmatrix=False)
    except DataError:
        raise
    except Exception as error:  # SciPy has no one error for a damaged file
        raise DataError(f"The MATLAB file is damaged or cut off ({error}).") from None
    arrays = {
        name: np.asarray(v.toarray() if sparse.issparse(v) else v) for name, v in loaded.items() if name in shapes
    }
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
    notes = [f"Read the matrix {main!r} of a MATLAB file."]
    if unused := [name for name in arrays if name != main and name not in vectors]:
        notes.append(f"Left out the variables {unused[:10]}, which have no single value for each row.")
    names = [*(f"x{index + 1}" for index in range(X.shape[1])), *vectors]
    columns = [pa.array(v.astype(float if v.dtype.kind in "biuf" else str).tolist()) for v in vectors.values()]
    columns = [*(pa.array(column.astype(float)) for column in X.T), *columns]
    return Sheet(names, columns, notes, target=len(names) - 1 if len(vectors) == 1 else None)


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


def read_libsvm(text: str) -> Sheet:
    """Lines of a class and then index:value pairs."""
    from sklearn.datasets import load_svmlight_file

    try:
        X, y = load_svmlight_file(io.BytesIO(text.encode()))
    except OverflowError:
        raise DataError(f"The LIBSVM file has an index far past the limit of {limits.MAX_COLUMNS:,} columns.") from None
    except ValueError as error:
        raise DataError(f"The LIBSVM file is damaged or cut off ({error}).") from None
    limits.check_shape(X.shape[0], X.shape[1] + 1)
    names = ["class", *(f"x{index + 1}" for index in range(X.shape[1]))]
    return Sheet(names, [pa.array(y), *map(pa.array, X.toarray(order="F").T)], ["Read as LIBSVM."], target=0)
