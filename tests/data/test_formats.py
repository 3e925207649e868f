import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import dessandbox as ds
from dessandbox import work
from tests.data.tables import ARFF, BODY, CLEAN, CSV, FORMS, QUOTED, ROWS, mat, said, xlsx, zip_of

rng = np.random.default_rng(1)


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


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8", "price town class ✓ ≤50K >50K"),
        ("cp1251", "глубина город почва Тверь сухая мокрая"),
        ("cp1250", "głębokość miasto klasa Łódź sucha mokra"),
        ("cp1254", "ağırlık şehir sınıf İzmir kuru ıslak"),  # noqa: RUF001
        ("gbk", "深度 城市 土壤 北京 干 湿"),
    ],
)
def test_text_is_decoded_and_an_encoding_other_than_utf8_is_named(read, encoding, words):
    size, town, label, place, *classes = words.split()
    table = pd.DataFrame({size: CLEAN.größe, town: place, label: classes * 20})
    data = read(table.to_csv(index=False).encode(encoding))
    assert (data.X.columns[0], data.y.name, data.y.tolist()) == (size, label, classes * 20)
    assert said(data, "The text is read as") == (encoding != "utf-8")


def test_the_whole_file_decides_the_encoding(read):
    assert read("x,class\n" + "1.5,a\n2.5,a\n" * 20_000 + "3.5,≤5\n" * 3).class_counts == {"a": 40_000, "≤5": 3}


def test_the_encoding_can_be_set(read):
    assert set(read(CSV.encode("cp850"), encoding="cp850").y) == {"café", "thé"}
    assert read(CSV.encode("utf-8-sig"), encoding="utf-8").X.columns[0] == "größe"
    with pytest.raises(ds.DataError, match="not utf-8 text"):
        read(CSV.encode("cp850"), encoding="utf-8")
    for name in ("klingon", "hex", "punycode", ""):
        with pytest.raises(ds.DataError, match="no encoding named"):
            read(CSV, encoding=name)


def test_matlab(read):
    X, y = rng.normal(size=(12, 3)), np.array([1, -1] * 6)
    words = np.array(["dry", "wet"] * 6, dtype=object)
    for content, labels in [
        (mat(X=X, Y=y[:, None]), y),
        (mat(fea=sparse.csc_array(X), gnd=y, about="soil"), y),
        (mat(inputs=X.T, kind=words), words),
        (mat(data=np.column_stack([X, y])), y),
    ]:
        data = read(content)
        np.testing.assert_array_equal(data.X, X)
        assert data.y.tolist() == labels.tolist()


def test_one_file_of_a_zip_can_be_named(read):
    content = zip_of({"train.csv": CSV, "test.csv": CLEAN[10:].to_csv(index=False)})
    with pytest.raises(ds.DataError, match=r"several files.*'train.csv', 'test.csv'"):
        read(content)
    assert len(read(content, sheet="test.csv").y) == 30


@pytest.mark.parametrize(
    "make",
    [lambda: CSV + BODY * 2000, lambda: ARFF + QUOTED * 2, lambda: xlsx(("Data", ROWS + ROWS[1:] * 30))],
    ids=["text", "arff", "xlsx"],
)
def test_reading_reports_its_progress_and_can_be_cancelled_midway(read, monkeypatch, make):
    monkeypatch.setattr("dessandbox.data.reading.declared.CELLS_PER_BLOCK", 100)

    def cancel(what, done, total):
        if what == "Reading rows" and 0 < done < total:
            raise InterruptedError

    with work.progress(cancel), pytest.raises(InterruptedError):
        read(make())
