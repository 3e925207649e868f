import io

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds
from tests.data.tables import CLEAN, CSV, said

rng = np.random.default_rng(1)


def test_very_long_texts_do_not_hide_the_separator(read):
    words = ["it's", "good,", "bad;", '"plot"', "film.", "and", "so", "on"]
    texts = [" ".join(np.random.default_rng(row).choice(words, 1500)) for row in range(30)]
    data = read(pd.DataFrame({"text": texts, "label": ["a", "b"] * 15}), types={"text": "text"})
    assert data.X.text.tolist() == texts and data.y.tolist() == ["a", "b"] * 15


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
        (np.arange(40.0)[::-1], "numbers the rows"),
        ([*range(22), *range(18)], "numbers the rows"),
        (np.sort(rng.choice(200, 40, replace=False)), "numbers the rows"),
        ([f"S{i:03}" for i in range(40)], "identifiers or free text"),
        ([f'He said "no", then\nleft at {i}' for i in range(40)], "identifiers or free text"),
        ([7] * 40, "constant"),
    ],
)
def test_columns_that_are_no_features_are_left_out(read, values, reason):
    data = read(CLEAN.assign(extra=values).to_csv(index=False))
    assert "extra" not in data.X
    assert said(data, "'extra'", reason)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%m/%d/%Y %H:%M", "%d/%m/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y"])
def test_dates_are_features(read, form):
    days = pd.Timestamp("2024") + pd.to_timedelta(np.arange(40) * 17 % 40 * 9, "D")
    assert read(CLEAN.assign(day=days.strftime(form))).X.day.tolist() == days.tolist()


@pytest.mark.parametrize("name", ["MEMBERNUM", "PolicyNumber", "cardnr"])
def test_long_numbers_under_a_name_for_them_are_identifiers(read, name):
    assert name not in read(CLEAN.assign(**{name: rng.integers(10**8, 10**9, 40)})).X


def test_a_column_that_is_filled_for_one_class_is_pointed_out(read):
    drain = np.where(np.arange(40) < 21, rng.normal(size=40), np.nan)
    assert said(read(CLEAN.assign(drain=drain)), "Whether 'drain' is filled", "97.5%")


@pytest.mark.parametrize("version", [114, 118])
def test_files_of_statistics_programs_are_refused_by_name(read, version):
    content = io.BytesIO()
    CLEAN[["income"]].to_stata(content, version=version)
    for name, start in (("Stata", content.getvalue()), ("SPSS", b"$FL2@(#) SPSS DATA FILE\0")):
        with pytest.raises(ds.DataError, match=f"{name} files.*CSV"):
            read(start)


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


def test_real_ambiguity_names_the_setting(read):
    content = "a;class\n" + "1,250;x\n2,500;y\n750;x\n" * 3
    with pytest.raises(ds.DataError, match=r"'1,250'.*decimal setting"):
        read(content)
    assert [read(content, decimal=mark).X.a[0] for mark in ("comma", "point")] == [1.25, 1250]
    content = "red,kind\n" + "red,x\nblue,y\n" * 4
    with pytest.raises(ds.DataError, match="header setting"):
        read(content)
    assert read(content, header=True, target="kind").X.columns.tolist() == ["red"]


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
    assert read("1,2,3,kind\n" + body, target="kind").y.tolist() == ["x", "y"] * 10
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
