"""One small table, and the forms in which people save it."""

import csv
import gzip
import io
import re
import uuid
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from scipy.io import savemat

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


def xlsx(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets:
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None if pd.isna(value) else value for value in row])
    book.save(content)
    return content.getvalue()


def zip_of(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def mat(**variables):
    content = io.BytesIO()
    savemat(content, variables, do_compression=True)
    return content.getvalue()


def with_uuids():
    content, ids = io.BytesIO(), pa.array([uuid.UUID(int=255 + n).bytes for n in range(40)], pa.uuid())
    parquet.write_table(pa.Table.from_pandas(CLEAN).append_column("key", ids), content)
    return content.getvalue()


def far_cell():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["CB1000000"] = 1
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
QUOTED = BODY.replace("Le Mans", "'Le Mans'")
TABS = CLEAN.to_csv(index=False, sep="\t", na_rep="?")
FORMS = {
    "doubled tabs": TABS.replace("\tOslo", "\t\tOslo"),
    "doubled tabs in most rows": re.sub("\t(Oslo|Köln)", "\t\t\\1", TABS),
    "full-width digits": CSV.translate({code: code + 0xFEE0 for code in b"0123456789."}),
    "zip": zip_of({"data/drinks.csv": CSV, "__MACOSX/data/._drinks.csv": b"\0", "README.txt": "Drinks"}),
    "zipped xlsx": zip_of({"drinks.xlsx": xlsx(("Data", ROWS))}),
    "json lines": CLEAN.to_json(orient="records", lines=True),
    "parquet with uuids": with_uuids(),
    "orange": TABS.replace("class\n", "drink\nc\tcontinuous\td\tcafé thé\n\t\t\tclass\n"),
    "orange without roles": TABS.replace("class\n", "class\nc\tc\td\td\n\n"),
    "orange with a meta column": CLEAN.assign(note=["a", "b"] * 20)
    .to_csv(index=False)
    .replace("class,note\n", "drink,note\nc,c,d,d,string\n,,,class,meta\n"),
    "arff with tabs": ARFF + QUOTED.replace(",", "\t"),
    "arff with spaces": ARFF + QUOTED.replace(",", " , "),
    "arff with comments": (ARFF + QUOTED).replace("\n", " % it's {so}\n"),
    "arff with last commas": ARFF + QUOTED.replace("\n", ",\n"),
    "arff with a range": ARFF.replace("real", "real [0,9]", 1) + QUOTED,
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
    "full stops": CSV.replace("café", "café.", 3),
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


def said(data, *words):
    return any(all(word in note for word in words) for note in data.notes)
