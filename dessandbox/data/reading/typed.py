"""Formats whose values have types already: DataFrames, Parquet, JSON lines and LIBSVM."""

import io
import re
from contextlib import suppress

import pandas as pd
import pyarrow as pa

from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note
from dessandbox.data.reading import limits
from dessandbox.data.reading.sheet import Sheet
from dessandbox.data.reading.vectors import holds_number_lists

_JSON_KEY = re.compile(r'"([^"\n]{0,200})"\s*:')


def to_arrow(cells: pd.Series) -> pa.Array:
    """A DataFrame's column.

    Durations become seconds. Mixed or unusual values become text, but lists of numbers stay.
    """
    with suppress(pa.ArrowException, TypeError, OverflowError):
        array = pa.table([cells.dt.total_seconds() if cells.dtype.kind == "m" else cells], [""])[0]
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if _is_plain(kind) and not _is_uuid(kind):
            return array.combine_chunks()
    return pa.array(cells.map(str, na_action="ignore").astype(object), pa.string(), from_pandas=True)


def read_parquet(content: bytes) -> Sheet:
    """A Parquet file's columns, with any pandas index first."""
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        meta, schema = file.metadata, file.schema_arrow
        limits.check_shape(meta.num_rows, len(schema))
        groups = [meta.row_group(index) for index in range(meta.num_row_groups)]
        limits.check_bytes(sum(group.total_byte_size for group in groups))
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        names = [field.name for field in schema if _is_plain(field.type)]
        # A list's numbers are cells too, and may be far more than the file's size suggests.
        stored = [group.column(place) for group in groups for place in range(meta.num_columns)]
        limits.check_cells(sum(part.num_values for part in stored if part.path_in_schema.split(".")[0] in names))
        # Text stays a dictionary: one long value, repeated, would otherwise unpack to any size.
        flat = [field.name for field in schema if field.name in names and not holds_number_lists(field.type)]
        table = parquet.ParquetFile(io.BytesIO(content), read_dictionary=flat).read(names).unify_dictionaries()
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
    return _is_uuid(kind) or holds_number_lists(kind) or not foreign


def _is_uuid(kind: pa.DataType) -> bool:
    return kind in (pa.uuid(), pa.binary(16))


def _from_arrow(table: pa.Table, schema: pa.Schema, form: str) -> Sheet:
    columns = [
        pa.array([None if value is None else value.hex() for value in column.cast(pa.binary(16)).to_pylist()], "string")
        if _is_uuid(column.type)
        else column.combine_chunks()
        for column in table.columns
    ]
    nested = [field.name for field in schema if not _is_plain(field.type)]
    notes = [
        Note(f"Left out {name!r}: it holds bytes, records or lists of something other than numbers.", "caution")
        for name in nested
    ]
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return Sheet(names, columns, [Note(f"Read as {form}."), *notes])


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
    return Sheet(names, [pa.array(y), *map(pa.array, X.toarray(order="F").T)], [Note("Read as LIBSVM.")], target=0)
