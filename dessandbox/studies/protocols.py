"""How a study splits its rows: repeated holdout, or cross-validation."""

from dataclasses import replace
from typing import Any

import numpy as np

from dessandbox.data.dataset import PARTS, DataError
from dessandbox.data.splitting import Split, partition, rows_of
from dessandbox.experiment.setup import Setup
from dessandbox.params import Param

HOLDOUT, CV, UNSHUFFLED = "holdout", "cv", "cv-unshuffled"
DEFAULT_REPEATS = {HOLDOUT: 10, CV: 5, UNSHUFFLED: 5}
PROTOCOL = Param(
    "protocol",
    "Protocol",
    HOLDOUT,
    "Holdout draws a new random split each time. Cross-validation (cv) tests every row once in each repeat. "
    "Unshuffled folds, as in the PCC-DES authors' code, are the same blocks of the file in every repeat.",
    choices=tuple(DEFAULT_REPEATS),
)
REPEATS = Param(
    "repeats", "Repeats", None, "How many times to repeat the protocol.", low=1, high=1000, app_high=30, auto=True
)
FOLDS = Param("folds", "Folds", 5, "For cv: each fold is the test part once.", low=2, high=100)


def keeps_test_rows(setup: Setup) -> bool:
    """Whether every run, under any protocol, tests on the very rows that the data names as its test rows.

    A drawing's parts are assigned automatically, so they are not a held-out test set. Fitted models without named
    validation rows take those from the named test rows, which can then be divided anew.
    """
    data = setup.dataset()
    named = set() if data.parts is None or data.frame is not None else set(data.parts.unique())
    return "test" in named and ("validation" in named or not setup.has_fitted_models)


def holdout(setup: Setup, first: bool) -> Split:
    """Parts that the data names are the `first` split. Every other split divides the rows anew."""
    return setup.split() if first else _without_parts(setup).split()


def fold_of(setup: Setup, fold: int, folds: int, seed: int | None) -> Split:
    """One fold as the test part, and the setup's share of validation rows from the rest.

    The folds are stratified and shuffled by `seed`. Without one, they are blocks in the rows' own order, and the
    validation rows are drawn with no regard to class.
    """
    data = _without_parts(setup).dataset()
    rows = np.arange(len(data.y))
    if seed is not None:
        test = partition(data.y, [1] * folds, seed, data.groups)[fold]
    elif data.groups is None:
        test = np.array_split(rows, folds)[fold]
    else:
        raise DataError(f"{data.name} has groups, which unshuffled folds would cut. Use the cv protocol.")
    rest, share = np.setdiff1d(rows, test), round(setup.val_share * folds / (folds - 1), 9)
    strata = np.zeros(len(rest)) if seed is None else data.y.iloc[rest]
    groups = None if data.groups is None else data.groups.iloc[rest]
    shares = [1] if setup.has_fitted_models else [1 - share, share]
    *train, val = (rest[at] for at in partition(strata, shares, setup.seed, groups))
    if not (len(test) and len(val)):
        raise DataError(f"{data.name} has too few rows or groups for {folds} folds.")
    return Split.from_rows(data, train[0] if train else rest[:0], val, test)


def _without_parts(setup: Setup) -> Setup:
    data = setup.dataset()
    if data.parts is None:
        return setup
    unseen = np.flatnonzero(data.parts != PARTS[0])
    rows = replace(rows_of(data, unseen) if setup.has_fitted_models else data, parts=None)
    arguments: dict[str, Any] = setup.arguments() | {"data": rows}
    return Setup(**arguments)
