"""Finding what would let a model score without learning: related rows, and columns that hold the answer."""

import re
from collections.abc import Hashable, Iterator
from itertools import chain

import numpy as np
import pandas as pd

from dessandbox import work
from dessandbox.arrays import Floats, Ints
from dessandbox.data.reading.column import Column
from dessandbox.data.reading.columns import ID_NAME, PERSON_NAME, read_column
from dessandbox.data.reading.limits import MIN_CLASS_SIZE
from dessandbox.data.reading.typed import to_arrow

MANY_VALUES = 20  # an ordinary category seldom has more
ALIKE = 0.9  # the share of the variance that groups must explain for their rows to count as alike
SHARED_CLASS = 0.3  # the share of the classes' variance that a group must explain if it is not a feature
MIN_ROWS_FOR_COPY = 20  # in fewer rows, a feature may match the classes by chance


def repeats(column: Column) -> bool:
    """Whether a value has over 1.05 rows on average, which is more than typing errors would explain."""
    return bool(column.n_values and column.counts[~column.gaps].mean() > 1.05)


def is_merged(column: Column) -> bool:
    """Whether each value stands only on the first of its rows, as a spreadsheet's merged cells are exported."""
    gaps = column.gaps[column.codes]
    if gaps[0] or gaps.mean() < 0.2 or repeats(column):
        return False
    return bool(np.bincount(np.cumsum(~gaps)).max() <= len(gaps) / 3)


def group_codes(column: Column) -> Ints:
    """Each row's group, numbered from 0. A row without a value is a group of its own, unless cells were merged."""
    codes, distinct = pd.factorize(column.labels().ffill() if is_merged(column) else column.labels())
    codes[codes < 0] = len(distinct) + np.arange((codes < 0).sum())
    return codes


def find_group(columns: list[Column], y: pd.Series) -> Column | None:
    """The column, if any, that says which rows belong together, and leaves enough groups to split."""
    labels = pd.factorize(y)[0]
    suspects = [
        column
        for column in columns
        if (column.is_identifier or (column.n_values >= MANY_VALUES and _may_be_codes(column)))
        and (repeats(column) or is_merged(column) or (_names_people(column) and column.counts[~column.gaps].max() > 1))
    ]
    measured = [column for column in columns if column.kind == "number" and column.n_values > 1][:20]
    suspects = sorted(
        suspects, key=lambda column: (not _names_people(column), column.kind == "number", column.n_values)
    )[:20]
    for done, column in enumerate(suspects):
        work.report("Looking for related rows", done, len(suspects))
        groups = group_codes(column)
        if not can_split(labels, groups):
            continue
        if _names_people(column) or (ID_NAME.fullmatch(column.words) and column.n_values >= MANY_VALUES):
            return column
        same_class = _class_explained(labels, groups) >= ALIKE
        # An identifier is left out anyway, so either test is enough. A feature would be lost, so it must pass both.
        if same_class and column.is_identifier:
            return column
        others = [other for other in measured if other is not column]
        if (same_class or column.is_identifier) and len(others) > 1 and _alike(others, groups):
            # Rows are alike at nearby values of a measurement too, but not at nearby codes.
            bands = np.unique(column.numbers(), return_inverse=True)[1] // 4
            if column.kind != "number" or not _alike(others, bands, ALIKE / 2):
                return column
    return None


def find_hidden_group(columns: list[Column], unnamed_index: tuple[Column, ...], y: pd.Series) -> Column | None:
    """An index without a name, or the start of an identifier, if its rows share their class far beyond chance."""
    labels = pd.factorize(y)[0]
    for column in chain(unnamed_index, *map(_prefixes, columns)):
        if column.n_values < MANY_VALUES or not repeats(column):
            continue
        groups = group_codes(column)
        explained = _class_explained(labels, groups)
        if (np.diff(groups) == 1).mean() > 0.5:  # stacked tables that are each sorted by class agree by position
            explained -= max(_class_explained(labels, groups // 4), 0)
        by_chance = 5 * np.sqrt(2 / (len(groups) - groups.max()))  # five standard errors
        if explained >= np.clip(by_chance, SHARED_CLASS, ALIKE) and can_split(labels, groups):
            return column
    return None


def _prefixes(column: Column) -> Iterator[Column]:
    """P007 of P007_v3: an identifier up to the end of its first number, and without its last part."""
    if column.is_identifier and column.texts is not None:
        for pattern in (r"^(\D*\d+)\D.*$", r"^(.+)[-_./: ][^-_./: ]+$"):
            texts = pd.Series(column.written, dtype="str")
            if texts[~column.gaps].str.match(pattern).mean() > 0.9:
                starts = texts.str.replace(pattern, r"\1", regex=True).iloc[column.codes]
                yield read_column(f"start of {column.name}", to_arrow(starts))[0]


def _class_explained(labels: Ints, groups: Ints) -> float:
    common = np.argsort(-np.bincount(labels[labels >= 0]))[:5]
    return float(np.mean([_explained(np.where(labels < 0, np.nan, labels == label), groups) for label in common]))


def _may_be_codes(column: Column) -> bool:
    numbers = column.values[~column.gaps]
    return column.kind == "category" or (column.kind == "number" and bool((numbers == numbers.round()).all()))


def _alike(measured: list[Column], groups: Ints, share: float = ALIKE) -> bool:
    return bool(np.mean([_explained(column.numbers(), groups) for column in measured]) >= share)


def _names_people(column: Column) -> bool:
    if not column.is_identifier or not PERSON_NAME.fullmatch(column.words):
        return False
    return column.words != "subject" or bool(re.search(r"\d", "".join(column.written[:50])))  # not a school subject


def can_split(labels: Ints, groups: Ints) -> bool:
    """Whether splitting by these groups keeps two classes and most rows, and no group has over half of them."""
    labels, groups = labels[labels >= 0], groups[labels >= 0]
    n_groups = pd.Series(groups).groupby(labels).nunique()
    staying = n_groups.index[n_groups >= MIN_CLASS_SIZE]
    kept = np.isin(labels, staying)
    return bool(len(staying) >= 2 and kept.mean() > 0.5 and 2 * np.bincount(groups[kept]).max() <= kept.sum())


def _explained(values: Floats, groups: Ints) -> float:
    """The share of the variance that lies between groups, adjusted so that chance gives 0."""
    known = ~np.isnan(values)
    values, groups = values[known] / max(np.abs(values[known]).max(initial=0), 1), groups[known]  # squares stay finite
    sizes = np.bincount(groups)
    freedom = len(values) - np.count_nonzero(sizes)
    if freedom < 10 or not np.ptp(values):  # too few repeats to tell
        return 0.0
    means = np.bincount(groups, values)[groups] / sizes[groups]
    return 1 - ((values - means) ** 2).sum() / freedom / values.var(ddof=1)


def copies_of_target(X: pd.DataFrame, y: pd.Series) -> list[Hashable]:
    """Columns whose values match the classes one to one, apart from a few typing errors."""
    labels, classes = pd.factorize(y)

    def is_copy(codes: Ints, labels: Ints) -> bool:
        if len(codes) < max(MIN_ROWS_FOR_COPY, len(y) / 2) or len(np.unique(codes)) != len(classes):
            return False
        return len(np.unique(labels)) == len(np.unique(codes * len(classes) + labels)) == len(classes)

    found = []
    for name, column in X.items():
        if column.iloc[:1000].nunique() > len(classes) + 10:
            continue
        codes = pd.factorize(column)[0]
        rare = np.bincount(codes + 1)[codes + 1] < MIN_CLASS_SIZE
        sound = ~rare if rare.mean() <= 0.01 else np.ones(len(codes), dtype=bool)
        # A gap may stand for one of the classes, or be a cell that nobody filled in.
        if any(is_copy(codes[rows], labels[rows]) for rows in (sound, sound & (codes >= 0))):
            found.append(name)
    return found


def leaking_columns(X: pd.DataFrame, y: pd.Series) -> list[Hashable]:
    """Columns that, when the rows are sorted by them, leave the classes almost perfectly sorted too."""
    rows = np.random.default_rng(0).permutation(len(y))[:2000]
    labels = pd.factorize(y)[0][rows]
    by_chance = len(rows) * (1 - ((np.bincount(labels) / len(rows)) ** 2).sum())
    found = []
    for name, column in X.iloc[rows].items():
        categorical = column.dtype.kind in "bOU"
        values = pd.factorize(column, sort=not categorical)[0]
        order = np.argsort(values, kind="stable")
        changes = np.diff(labels[order]) != 0
        allowed = (changes & (np.diff(values[order]) != 0)).sum() if categorical else labels.max()
        if changes.sum() - allowed <= 0.04 * by_chance and allowed < len(rows) / 4:
            found.append(name)
    return found[:20]


def leaking_gaps(X: pd.DataFrame, y: pd.Series) -> dict[Hashable, float]:
    """Columns whose missing values predict the class, each with the accuracy of that prediction."""
    labels, gaps = pd.factorize(y)[0], X.isna()
    baseline, found = np.bincount(labels).max() / len(y), {}
    for name, gap in gaps.loc[:, gaps.any()].items():
        share = sum(np.bincount(labels[rows], minlength=1).max() for rows in (gap.to_numpy(), ~gap.to_numpy())) / len(y)
        if 1 - share <= 0.2 * (1 - baseline):
            found[name] = share
    return found
