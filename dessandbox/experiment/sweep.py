"""A measure over a parameter's values."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.experiment.comparison import interval
from dessandbox.experiment.outcome import Outcome
from dessandbox.params import Param


def curve(values: Iterable[Any], outcomes: Iterable[Outcome], measure: str) -> pd.DataFrame:
    """A measure with its 95% interval, for each value."""
    pairs = zip(values, outcomes, strict=True)
    rows = [(value, outcome.score(measure), *interval(outcome, measure)) for value, outcome in pairs]
    return pd.DataFrame(rows, columns=["value", measure, "low", "high"])


def ladder(param: Param, most: float = np.inf) -> list[Any]:
    """About ten round values that span a numeric parameter's range, up to `most`."""
    top = min(param.top, most)
    if param.kind is float and not param.log:
        return np.linspace(param.bottom, top, 11).round(6).tolist()
    if param.kind is float:
        return [value for power in range(-3, 5) if param.low <= (value := 10.0**power) <= top]
    steps = (0, 1, 3, 10, 30, 100, 300, 1000, 3000) if param.top > 500 else (1, 3, 5, 7, 9, 13, 19, 25, 35, 51, 75, 99)
    return [value for value in steps if param.low <= value <= top]
