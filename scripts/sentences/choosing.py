"""Which of the rated sentences go into the set. Only their words and people's ratings decide."""

import csv
import hashlib
import html
import re
import tarfile
import tomllib
from pathlib import Path

import pandas as pd

PACKAGE_SHA256 = "5d7c06e027fc8b99238edb0d53d970cf97066ef97654009890b83703849632f9"
RATINGS = "vaderSentiment-3.3.2/additional_resources/hutto_ICWSM_2014.tar.gz"
# The package also has newspaper editorials, whose rights are unclear.
SOURCES = {"films": "movieReviewSnippets", "products": "amazonReviewSnippets", "tweets": "tweets"}
LEFT_OUT = tomllib.loads((Path(__file__).parent / "left_out.toml").read_text("utf-8"))
BANNED_WORDS = re.compile(rf"\b(?:{'|'.join(LEFT_OUT['words'])})(?!\w)", re.IGNORECASE)

LEAST_RATING = 0.75  # either way, on a scale from -4 to 4
MOST_CHARACTERS = 140
LAST_TWEET = 4000  # the rest are variants of a few sentences, written to test VADER's rules
ROWS_PER_SOURCE_AND_CLASS = 400


def read_ratings(package: Path) -> pd.DataFrame:
    """Every sentence of the three sources, with its id, its mean rating and its class."""
    if hashlib.sha256(package.read_bytes()).hexdigest() != PACKAGE_SHA256:
        raise SystemExit(f"{package} is not the source package of vaderSentiment 3.3.2.")
    tables = []
    with tarfile.open(package) as outer, tarfile.open(fileobj=outer.extractfile(RATINGS)) as inner:
        for source, name in SOURCES.items():
            file = inner.extractfile(f"hutto_ICWSM_2014/{name}_GroundTruth.txt")
            assert file is not None
            table = pd.read_csv(file, sep="\t", names=["id", "rating", "sentence"], quoting=csv.QUOTE_NONE, dtype=str)
            tables.append(table.assign(source=source))
    rated = pd.concat(tables, ignore_index=True)
    rated["rating"] = rated["rating"].astype(float)
    rated["sentence"] = rated["sentence"].map(lambda text: " ".join(html.unescape(text).split()))
    rated["class"] = rated["rating"].map(lambda rating: "positive" if rating > 0 else "negative")
    return rated


def candidates(rated: pd.DataFrame) -> pd.DataFrame:
    """The clear, short sentences without a banned word, each once, in a fixed random order."""
    is_clear = rated["rating"].abs() >= LEAST_RATING
    is_short = rated["sentence"].str.len() <= MOST_CHARACTERS
    is_contrived = (rated["source"] == "tweets") & (pd.to_numeric(rated["id"], errors="coerce") > LAST_TWEET)
    has_banned_word = rated["sentence"].map(lambda text: BANNED_WORDS.search(text) is not None)
    kept = rated[is_clear & is_short & ~is_contrived & ~has_banned_word]

    letters = kept["sentence"].str.lower().str.replace(r"[^a-z]", "", regex=True)
    kept = kept[~letters.duplicated()]

    # By a hash, so that leaving out one sentence moves no other.
    hashes = kept["sentence"].map(lambda text: hashlib.sha256(text.encode()).hexdigest())
    return kept.loc[hashes.sort_values().index]


def choose(rated: pd.DataFrame) -> pd.DataFrame:
    """The first candidates of each source and class that the review did not leave out."""
    table = candidates(rated)
    reviewed_out = [f"{source} {id_}" for source in SOURCES for ids in LEFT_OUT[source].values() for id_ in ids.split()]
    table = table[~(table["source"] + " " + table["id"]).isin(reviewed_out)]
    return table.groupby(["source", "class"]).head(ROWS_PER_SOURCE_AND_CLASS).reset_index(drop=True)
