"""Scoring parameter values without touching the test rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools
from dessandbox.data.splitting import partition
from dessandbox.errors import UserError
from dessandbox.experiment.comparison import wilson
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.trial import Trial
from dessandbox.params import Param

FOLDS = 5


def cross_validated(trial: Trial, spec: Spec) -> Bools:
    """Whether each validation row comes out right when the method is fitted on the other folds."""
    y = trial.y_val
    right = np.zeros(len(y), dtype=bool)
    folds = [fold for fold in partition(y, [1] * FOLDS, trial.seed, trial.parts.groups_val) if len(fold)]
    if len(folds) < 2:
        raise UserError("The validation rows are too few, or all of one group, to cross-validate.")
    for fold in folds:
        rest = np.setdiff1d(np.arange(len(y)), fold)
        right[fold] = trial.fitted(spec, rest).predict(trial.val[fold]) == y[fold]
    return right


def curve(values: Iterable[Any], hits: Iterable[Bools]) -> pd.DataFrame:
    """Accuracy with its 95% interval, for each value."""
    rows = [(value, right.mean(), *wilson(right)) for value, right in zip(values, hits, strict=True)]
    return pd.DataFrame(rows, columns=["value", "accuracy", "low", "high"])


def ladder(param: Param, most: float = np.inf) -> list[Any]:
    """About ten round values that span a numeric parameter's range, up to `most`."""
    top = min(param.top, most)
    if param.kind is float and not param.log:
        return np.linspace(param.bottom, top, 11).round(6).tolist()
    if param.kind is float:
        return [value for power in range(-3, 5) if param.low <= (value := 10.0**power) <= top]
    steps = (0, 1, 3, 10, 30, 100, 300, 1000, 3000) if param.top > 500 else (1, 3, 5, 7, 9, 13, 19, 25, 35, 51, 75, 99)
    return [value for value in steps if param.low <= value <= top]
