import csv
import gzip
import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dessandbox as ds
from dessandbox.data.reading import limits
from dessandbox.data.reading.assemble import assemble
from dessandbox.data.reading.columns import read_columns
from dessandbox.data.reading.formats import read_cells
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.sheet import Layout

rng = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "größe": rng.normal(5, 2, 40).round(2),
        "income": rng.uniform(500, 2_000_000, 40).round(1),
        "town": rng.choice(["Köln", "Le Mans", "Oslo"], 40),
        "class": ["café"] * 22 + ["thé"] * 18,
    }
)
CLEAN.loc[3, "größe"] = np.nan
CSV = CLEAN.to_csv(index=False)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ds.read_dataset(path, **options)

    return read


def xlsx(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets:
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None if pd.isna(value) else value for value in row])
    book.save(content)
    return content.getvalue()


def with_income(form, **options):
    return CLEAN.assign(income=CLEAN.income.map(form)).to_csv(index=False, **options)


ROWS = [CLEAN.columns.tolist(), *CLEAN.to_numpy().tolist()]
DECLARED = (
    "@relation r\n@attribute größe real{}\n@attribute income real\n@attribute "
    "town {{{}}}\n@attribute class {{café, thé}}\n"
)
ARFF = DECLARED.format("", "Köln, 'Le Mans', Oslo") + "@data\n"
BODY = CLEAN.to_csv(index=False, header=False, na_rep="?")
FORMS = {
    "clean": CSV,
    "semicolons": CLEAN.to_csv(index=False, sep=";"),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "pipes": CLEAN.to_csv(index=False, sep="|"),
    "spaces": CLEAN.to_csv(index=False, sep=" ", na_rep="NA").replace(" ", "   "),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "decimal commas without a header": CLEAN.to_csv(index=False, sep=";", decimal=",", header=False),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "thousands": with_income("{:,}".format),
    "european thousands": with_income(lambda v: f"{v:,}".translate(str.maketrans(",.", ".,")), sep=";", decimal=","),
    "spaced thousands": with_income(lambda v: f"{v:,}".replace(",", "\u00a0")),
    "currency": with_income("${:,}".format),
    "units": with_income("{} kr".format),
    "decomposed accents": CSV.replace("café", "cafe\u0301", 2),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "windows-1252": CSV.encode("cp1252"),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "empty rows": "\n" + CSV.replace("\n", "\n,,,\n\n", 5),
    "title": "Drinks, by town\nExported 2026\n\n" + CSV,
    "padded title": "Drinks,,,\nBy:,someone,,\n" + CSV,
    "excel's hint": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "footer": CSV + "\nSource: our survey\n",
    "no header": CLEAN.to_csv(index=False, header=False),
    "row numbers": CLEAN.to_csv(),
    "row numbers without a header": CLEAN.to_csv(header=False),
    "R's row names": CLEAN.to_csv(index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "repeated names": CSV.replace("income", "größe"),
    "stray spaces": CSV.replace(",", " , "),
    "trailing separators": CSV.replace("\n", ",\n"),
    "label case": CSV.replace("café", "Café ", 3).replace("thé", "THÉ", 2),
    **{f"missing as {mark}": CLEAN.to_csv(index=False, na_rep=mark) for mark in ("?", "NA", "N/A", "inf", "oops")},
    "gzip": gzip.compress(CSV.encode()),
    "xlsx": xlsx(("Data", ROWS)),
    "xlsx with a cover and a title": xlsx(
        ("Read me", [["Hello"]]), ("Data", [["Drinks"], [], *([None, *r] for r in ROWS)])
    ),
    "parquet": CLEAN.to_parquet(),
    "parquet with an index": CLEAN.set_axis(np.arange(40) ** 2).astype({"class": "category"}).to_parquet(),
    "arff": "% a remark\n" + ARFF + BODY.replace("Le Mans", "'Le Mans'"),
    "arff with cr": (ARFF + BODY.replace("Le Mans", "'Le Mans'")).replace("\n", "\r"),
    "keel": DECLARED.format(" [0.0, 9.9]", "Köln, Le Mans, Oslo")
    + "@outputs class\n@data\n"
    + BODY.replace("?", "<null>"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, form):
    data = read(FORMS[form], target=str(4 + form.startswith("row")) if form.endswith("header") else None)
    assert data.y.tolist() == CLEAN["class"].tolist()
    assert data.X.shape == (40, 3)
    np.testing.assert_array_equal(data.X.iloc[:, :2], CLEAN.iloc[:, :2])
    assert data.X.iloc[:, 2].tolist() == CLEAN.town.tolist()


def test_sparse_formats(read):
    libsvm = read("+1 1:0.5 3:2\n-1 2:1\n" * 3 + "-1\n")
    head = "@relation r\n@attribute Y {1,-1}\n" + "".join(f"@attribute x{i} numeric\n" for i in (1, 2, 3))
    arff = read(head + "@data\n" + "{1 0.5, 3 2}\n{0 -1, 2 1}\n" * 3 + "{0 -1}\n% the end\n")
    for data in (libsvm, arff):
        assert data.y.tolist() == [1, -1] * 3 + [-1]
        assert data.X.to_numpy().tolist() == [[0.5, 0, 2], [0, 1, 0]] * 3 + [[0, 0, 0]]


def said(data, *words):
    return any(all(word in note for word in words) for note in data.notes)


def test_choosing_the_target(read):
    assert read(CLEAN.iloc[:, ::-1].to_csv(index=False)).y.name == "class"
    assert read(CSV, target="TOWN").y.name == read(CSV, target="3").y.name == "town"
    with pytest.raises(ds.DataError, match="'income' is continuous"):
        read(CSV, target="income")
    with pytest.raises(ds.DataError, match=r"no column 'nope'.*'größe'"):
        read(CSV, target="nope")
    with pytest.raises(ds.DataError, match="Several columns"):
        read(CSV.replace("town", "label"))


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (np.arange(40) + 1, "numbers the rows"),
        (np.arange(40.0)[::-1] * 10, "numbers the rows"),
        ([*range(22), *range(18)], "numbers the rows"),
        (np.sort(rng.choice(200, 40, replace=False)), "numbers the rows"),
        (rng.permutation(40), "numbers the rows"),
        ([f"S{i:03}" for i in range(40)], "identifiers or free text"),
        ([f'He said "no", then\nleft at {i}' for i in range(40)], "identifiers or free text"),
        ([7] * 40, "constant"),
        (["2024-01-05", "2024-02-11"] * 20, "dates"),
        (["5/1/2024 10:30", "11/2/2024 9:00"] * 20, "dates"),
        (["5 Jan 2024", "March 3, 2024"] * 20, "dates"),
    ],
)
def test_columns_that_are_no_features_are_left_out(read, values, reason):
    data = read(CLEAN.assign(extra=values).to_csv(index=False))
    assert "extra" not in data.X
    assert said(data, "'extra'", reason)


def test_types_can_be_set(read):
    content = CLEAN.assign(n=np.arange(40), code=[1, 2] * 20).to_csv(index=False)
    data = read(content, types={"n": "number", "code": "category", "town": "ignore"})
    assert data.X.columns.tolist() == ["größe", "income", "n", "code"]
    assert data.X.code.tolist()[:2] == ["1", "2"]
    with pytest.raises(ds.DataError, match="'town' holds no numbers"):
        read(content, types={"town": "number"})


def test_a_word_that_recurs_among_a_few_numbers_is_a_category(read):
    assert set(read(CLEAN.assign(doors=["2", "3", "4", "5more"] * 10).to_csv(index=False)).X.doors) == {
        "2",
        "3",
        "4",
        "5more",
    }


@pytest.mark.parametrize("leak", [[1.5] * 11 + [1.7] * 11 + [9] * 18, ["a", "b"] * 11 + ["c"] * 18])
def test_a_column_that_gives_away_the_target_is_pointed_out(read, leak):
    assert said(read(CLEAN.assign(leak=leak).to_csv(index=False)), "'leak' alone gives away")
    assert not said(read(CSV), "gives away")


def test_unlabelled_rows_and_rare_classes_are_dropped_and_counted(read):
    content = CLEAN.assign(**{"class": ["None"] * 20 + ["b"] * 13 + ["NA"] * 4 + ["", "rare", "rare"]}).to_csv(
        index=False
    )
    data = read(content)
    assert data.class_counts == {"None": 20, "b": 13}
    assert said(data, "Dropped 5 rows without a label", "'NA'", "type to category")
    assert said(data, "Dropped 2 rows", "'rare'")
    assert read(content, types={"class": "category"}).class_counts == {"NA": 4, "None": 20, "b": 13}


def test_a_repeating_identifier_is_suggested_and_kept_together_as_a_group(read):
    content = CLEAN.assign(patient_id=np.arange(40) // 2 * 37 % 101).to_csv(index=False)
    assert said(read(content, group=False), "'patient_id' repeat", "group")
    data = read(content, group="patient_id")
    parts = ds.split(data)
    assert "patient_id" not in data.X
    assert not set(parts.y_train.index // 2) & set(parts.y_test.index // 2)


def test_real_ambiguity_names_the_setting(read):
    content = "a;class\n" + "1,250;x\n2,500;y\n750;x\n" * 3
    with pytest.raises(ds.DataError, match=r"'1,250'.*decimal setting"):
        read(content)
    assert [read(content, decimal=mark).X.a[0] for mark in ("comma", "point")] == [1.25, 1250]
    content = "red,kind\n" + "red,x\nblue,y\n" * 4
    with pytest.raises(ds.DataError, match="header setting"):
        read(content)
    assert read(content, header=True, target="kind").X.columns.tolist() == ["red"]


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
        (FORMS["xlsx"][:-200], "damaged xlsx"),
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


def test_a_missing_file_gets_a_plain_message(tmp_path):
    with pytest.raises(ds.DataError, match="cannot be read"):
        ds.read_dataset(tmp_path / "absent.csv")


def zipped(size):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * size)
    return content.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "1 2000000000:1\n0 1:1\n", "limit is 20,000"),
        (lambda: "1 99999999999:1\n0 1:1\n", "limit of 20,000"),
        (lambda: "1 19000:1\n0 1:1\n" * 2000, "50,000,000 cells"),
        (lambda: ("1," * 30_000 + "x\n") * 3, "limit is 20,000"),
        (lambda: gzip.compress(b"0" * 10**7) * 300, "unpacks to"),
        (lambda: zipped(6 * 10**7), "unpacks to"),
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
        parts = ds.split(assemble(read_columns(read_cells(content, Layout()), Layout()), "fuzz", Reading()))
    except ds.DataError:
        return
    assert np.isfinite(parts.X_train.to_numpy()).all()


def test_one_stray_comma_does_not_rescale_a_column(read):
    table = CLEAN.assign(größe=np.arange(40) * 7 % 40 * 0.01 + 6.111, income=["2,5", *[3, 4, 5] * 13])
    with pytest.raises(ds.DataError, match="decimal setting"):
        read(table.to_csv(index=False, float_format="%.3f"))
    assert read(table.to_csv(index=False, float_format="%.3f"), decimal="point").X.größe[0] == 6.111


@pytest.mark.parametrize("separator", [" ", ","])
def test_numpys_header(read, separator):
    content = io.BytesIO()
    rows = np.column_stack([np.arange(40) % 2, np.arange(40) % 3, CLEAN.income])
    np.savetxt(content, rows, "%g", separator, header=separator.join(["class", "site", "size"]))
    data = read(content.getvalue())
    assert (data.X.columns.tolist(), data.class_counts) == (["site", "size"], {"0": 20, "1": 20})


def test_numbered_names_are_a_header_and_an_outlier_is_not(read):
    body = "".join(f"{i % 5},{i % 3},{i % 7},{'xy'[i % 2]}\n" for i in range(20))
    assert read("1,2,3,kind\n" + body, target="kind").X.columns.tolist() == ["1", "2", "3"]
    assert len(read("900,1000,5,x\n" + body, target="4").y) == 21


def test_features_that_only_resemble_counters_are_kept(read):
    n = np.arange(200)
    table = pd.DataFrame({"income": np.sort(rng.choice(10**6, 200)), "hour": n % 24, "year": 2000 + n % 20})
    table = table.assign(NO=n * 7 % 31 // 2, zone=[f"C{i % 25}" for i in n], label=rng.integers(2, size=200))
    assert read(table.to_csv(index=False)).X.shape[1] == 5


def test_sparse_shuffled_row_numbers_of_a_sorted_file_are_left_out(read):
    table = CLEAN.assign(obs=np.arange(40) ** 2).sample(frac=1, random_state=0)
    assert said(data := read(table.to_csv(index=False)), "Left out 'obs'")
    assert "obs" not in data.X


def test_labels_are_neither_split_nor_merged_wrongly(read):
    def counts(labels):
        return read(CLEAN.assign(**{"class": labels}).to_csv(index=False)).class_counts

    assert counts(["0", "0", "1", "1", "0.0", "1.0"] * 6 + ["0", "1", "0", "unknown"]) == {"0": 20, "1": 19}
    assert counts(["0", "1", "0", "."] * 10) == {"0": 20, "1": 10}
    with pytest.raises(ds.DataError, match="type to category"):
        counts(["AA", "Aa"] * 20)
    with pytest.raises(ds.DataError, match="to take 'NA' as another"):
        counts(["EU", "NA"] * 20)
    arff = "@relation r\n@attribute x real\n@attribute c {a,A,NA}\n@data\n" + "1,a\n2,A\n3,NA\n" * 3
    assert read(arff).class_counts == {"A": 3, "NA": 3, "a": 3}
