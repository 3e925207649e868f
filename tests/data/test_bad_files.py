import gzip
import io
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import savemat

import dessandbox as ds
from dessandbox.data.assembly import assemble
from dessandbox.data.reading import limits
from dessandbox.data.reading.columns import read_columns
from dessandbox.data.reading.formats import read_cells
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.sheet import FormatOptions
from tests.data.tables import ARFF, CLEAN, CSV, FORMS, far_cell, mat, zip_of


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (" \n\n", "empty"),
        ("a,b,class\n", "only one row"),
        ("class\nx\ny\n", "one column"),
        (CSV.replace("thé", "café"), "one class"),
        (CSV[:-12], "Line 41 has"),
        (CSV.replace("Oslo", "Oslo,Norway", 1), "cells, but the table has 4"),
        (CSV.replace("Oslo", '"Oslo', 1), "left open"),
        (pickle.dumps(CLEAN), "binary"),
        (bytes(range(256)) * 4, "binary"),
        (FORMS["gzip"][:-20], "cut off"),
        (FORMS["xlsx"][:-200], "xlsx file is damaged"),
        (FORMS["zip"][:-30], "cut off"),
        (zip_of({"inner.zip": FORMS["zip"]}), "another zip"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "workbook is damaged"),
        (mat(X=np.eye(9))[:-9], "MATLAB file is damaged"),
        (mat(about="soil"), "no matrix"),
        (b"MATLAB 7.3 MAT-file" + bytes(600), "'-v7'"),
        (CLEAN.to_json(orient="records"), "JSON is read as"),
        (CLEAN.to_json(), "JSON file holds"),
        (FORMS["parquet"][:-20], "cut off"),
        (FORMS["arff"][:-12], "Line 47 of the ARFF"),
        (ARFF.removesuffix("@data\n"), "no @data"),
        ("1 1:2\n0 2:1\n1 1:3 2:", "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 28 else "",
)
def test_a_bad_file_gets_a_plain_message(read, content, cause):
    with pytest.raises(ds.DataError, match=cause):
        read(content)


def test_a_file_that_crashes_the_matlab_parser_is_refused(read):
    content = io.BytesIO()
    savemat(content, {"X": np.eye(9)})
    damaged = bytearray(content.getvalue())
    damaged[176] = 0  # the type of the matrix's values
    with pytest.raises(ds.DataError, match="MATLAB file is damaged"):
        read(bytes(damaged))


def test_a_missing_file_gets_a_plain_message(tmp_path):
    with pytest.raises(ds.DataError, match="cannot be read"):
        ds.read_dataset(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "1 2000000000:1\n0 1:1\n", "limit is 20,000"),
        (lambda: "1 99999999999:1\n0 1:1\n", "limit of 20,000"),
        (lambda: "1 19000:1\n0 1:1\n" * 2000, "50,000,000 cells"),
        (lambda: ("1," * 30_000 + "x\n") * 3, "limit is 20,000"),
        (lambda: gzip.compress(b"0" * 10**7) * 300, "unpacks to"),
        (lambda: zip_of({"table.csv": b" " * 6 * 10**7}), "unpacks to"),
        (lambda: mat(X=np.zeros((7000, 1000))), "unpacks to"),
        (lambda: mat(X=sparse.csc_array((100_000, 1000))), "50,000,000 cells"),
        (lambda: "".join(f'{{"key{i}": 1}}\n' for i in range(9000)), "50,000,000 cells"),
        (far_cell, "reaches row 1,000,000 and column 80"),
        (lambda: "x,class\n" + "".join(f"{i % 7},c{i % 101}\n" for i in range(505)), "101 classes"),
    ],
)
def test_past_a_limit_the_reader_refuses_before_allocating(read, monkeypatch, make, cause):
    monkeypatch.setattr(limits, "MAX_BYTES", 50 * 10**6)
    content = make()
    tracemalloc.start()
    with pytest.raises(ds.DataError, match=cause):
        read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * 10**6


def test_the_limits_on_rows_and_on_encoded_cells(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 180)
    with pytest.raises(ds.DataError, match="With a column for each category"):
        read(CSV)
    monkeypatch.setattr(limits, "MAX_ROWS", 39)
    with pytest.raises(ds.DataError, match="limit of 39 rows"):
        read(CSV)


PIECES = [
    b"",
    b",",
    b";",
    b'"',
    b"'",
    b"\n",
    b"\r",
    b" ",
    b"\0",
    b"\xff",
    b"?",
    b"1e999",
    b"-",
    b":",
    b"{",
    b"}",
    b"%",
    b"@data\n",
]


@settings(max_examples=400)
@given(
    st.sampled_from([*FORMS.values(), "+1 1:0.5 3:2\n-1 2:1\n" * 5]),
    st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 3, 50, 10**6]), st.sampled_from(PIECES)), max_size=4),
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_fuzzed_files_read_or_raise_a_data_error(content, edits):
    content = content.encode() if isinstance(content, str) else content
    for place, length, piece in edits:
        start = int(place**2 * len(content))
        content = content[:start] + piece + content[start + length :]
    try:
        parts = ds.split(
            assemble(read_columns(read_cells(content, FormatOptions()), FormatOptions()), "fuzz", Reading())
        )
    except ds.DataError:
        return
    assert np.isfinite(parts.X_train.to_numpy()).all()
