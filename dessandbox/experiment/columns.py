"""Explanations in the data's own columns and units."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from dessandbox.arrays import Bools, Floats, Ints, ranking
from dessandbox.data.display import shortened
from dessandbox.data.reading.vectors import in_brief
from dessandbox.data.splitting import Split
from dessandbox.methods.evidence import Evidence, Neighbourhood, Search

MIN_SEGMENT = 0.08  # of the rows; a rule for fewer would mostly describe chance


def as_shown(value: Any) -> str:
    """A cell as a person would write it."""
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind == "f":
        return in_brief(value)
    if pd.isna(value) is True:
        return "missing"
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%d")
    if isinstance(value, float | np.floating):
        return np.format_float_positional(value + 0.0, precision=4, fractional=abs(float(value)) >= 1, trim="-")
    return shortened(str(value))


def columns_by_relevance(parts: Split) -> list[Hashable]:
    """The columns, by how much of their variance the classes explain. The test rows play no part."""
    X, y = pd.concat([parts.X_train, parts.X_val]), np.concatenate([parts.y_train, parts.y_val])
    between = X.groupby(pd.factorize(y)[0]).transform("mean").var()
    explained = (between / X.var()).fillna(0).to_numpy()
    columns = parts.encoder.columns
    scores = np.array([explained[parts.encoder.features_of(column)].max() for column in columns])
    return [columns[place] for place in ranking(scores)]


def nearest_rows(evidence: Evidence) -> tuple[Ints, Floats]:
    """The validation rows that the evidence rests on, nearest first, and their distances. There may be none."""
    if isinstance(evidence, Neighbourhood):
        return evidence.rows, evidence.distances
    if isinstance(evidence, Search) and evidence.distances is not None:
        rows = evidence.order[evidence.near[evidence.order] > 0]
        return rows, evidence.distances[rows]
    return np.empty(0, dtype=int), np.empty(0)


@dataclass(frozen=True, eq=False)
class Segment:
    """The test `rows` that meet all the `conditions`, and the `share` of them that a member is chosen for.

    Conditions on pixels or an embedding are left out. The rows must then be described `by_example`.
    """

    conditions: tuple[str, ...]
    rows: Bools
    share: float
    by_example: bool = False

    @property
    def rule(self) -> str:
        return " and ".join(self.conditions) or "All rows"


def segments(parts: Split, credit: Floats) -> list[Segment]:
    """Up to four groups of test rows that differ most in a member's `credit`, the highest share first."""
    X = parts.X_test.to_numpy()
    least = max(3, round(MIN_SEGMENT * len(X)))
    tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=least, random_state=0).fit(X, credit).tree_
    by_example = parts.display is not None or bool(parts.encoder.embeddings)

    def leaves(node: int, conditions: dict[tuple[int, str], str], rows: Bools) -> Iterator[Segment]:
        if tree.children_left[node] < 0:
            yield Segment(tuple(filter(None, conditions.values())), rows, float(credit[rows].mean()), by_example)
            return
        feature = tree.feature[node]
        below = X[:, feature].astype(np.float32) <= tree.threshold[node]  # as the tree compares
        lower, upper = _conditions(parts, feature, rows & below, rows & ~below)
        # A second bound on the same side of a feature replaces the first.
        yield from leaves(tree.children_left[node], conditions | {(feature, "lower"): lower}, rows & below)
        yield from leaves(tree.children_right[node], conditions | {(feature, "upper"): upper}, rows & ~below)

    return sorted(leaves(0, {}, np.ones(len(X), dtype=bool)), key=lambda segment: -segment.share)


def _conditions(parts: Split, feature: int, lower: Bools, upper: Bools) -> tuple[str, str]:
    """The words for the two sides of a split on one encoded feature. They are empty where typical rows say more."""
    encoder = parts.encoder
    column = next(c for c in (*encoder.columns, *encoder.embeddings) if feature in encoder.features_of(c))
    if column in encoder.embeddings or (parts.display and column not in encoder.levels):
        return "", ""
    if column in encoder.levels:
        level = next(text for text in encoder.levels[column] if encoder.encode_value(column, text)[feature])
        return f"{column} is not {level}", f"{column} is {level}"
    values = encoder.tidy(parts.raw_test)[column]
    filled = encoder.overwrite(parts.raw_test, {feature: parts.X_test.iloc[:, feature].to_numpy()})[column]
    cut = _cut_between(filled[lower].max(), filled[upper].min())
    sides = (f"{column} ≤ {cut}", lower), (f"{column} > {cut}", upper)
    below, above = (f"({text} or missing)" if values[rows].isna().any() else text for text, rows in sides)
    return below, above


def _cut_between(low: Any, high: Any) -> str:
    """The roundest value from `low` up to but not including `high`."""
    if not isinstance(low, float | np.floating):
        return as_shown(low)
    low, high = float(low), float(high)
    for digits in range(-12, 16):
        for cut in (round((low + high) / 2, digits), round(low, digits)):
            if low <= cut < high:
                return np.format_float_positional(cut + 0.0, trim="-")
    return repr(low)
