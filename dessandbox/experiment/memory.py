"""Estimates of the memory that a pool or a method will take, made before the work starts."""

import numpy as np
import pandas as pd

from dessandbox.data.dataset import Dataset
from dessandbox.data.display import TextDisplay
from dessandbox.data.embedding import COMPONENTS, MAX_FITTED, MAX_TERMS
from dessandbox.data.encoding import Encoder
from dessandbox.data.splitting import Split
from dessandbox.experiment.baselines import BASELINES, FOREST
from dessandbox.experiment.cache import footprint
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import PoolSpec, Spec
from dessandbox.methods.memory import BYTES_PER_NUMBER, Shape
from dessandbox.methods.registry import METHODS, RIVALS
from dessandbox.pool.building import build_pool
from dessandbox.pool.crossfit import FOLDS
from dessandbox.pool.designs import read_designs
from dessandbox.pool.recipes import CUSTOM, MEMBERS
from dessandbox.pool.strong import HIDDEN_UNITS

PROBE_ROWS, PROBE_MEMBERS = 500, 10
PROBE_MARGIN = 1.2  # for members that are larger than those that were measured
SURELY_SMALL = 100 * 10**6
ENCODED_COPIES = 5  # of the encoded table, at the peak of splitting it, projecting it or training on it
STRONG_MODELS = 25  # the average size of a member of the strong recipe, in trees
SOLVER_COPIES = 40  # of a network's weights, while L-BFGS fits it
BYTES_PER_CHARACTER = 20  # of the texts that TF-IDF is fitted on
SVD_COPIES = 5  # of the components, while they are found
NODE_NUMBERS = 8  # what a tree keeps for a node, besides a number for each class


def encoding_bytes(data: Dataset) -> int:
    """The most that splitting and encoding these rows takes."""
    width, fitting = data.X.shape[1], 0
    for column, cells in data.X.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]).items():
        field = data.fields.get(column)
        if data.display == TextDisplay(column) or (field and field.kind == "text"):
            width += COMPONENTS
            characters = cells.astype("str").str.len().mean() * min(len(cells), MAX_FITTED)
            fitting += int(BYTES_PER_CHARACTER * characters) + SVD_COPIES * BYTES_PER_NUMBER * MAX_TERMS * COMPONENTS
        elif field and field.kind == "embedding":
            width += field.width
        else:
            width += min(cells.astype("str").nunique(), len(data.y) // 2)
    return fitting + ENCODED_COPIES * BYTES_PER_NUMBER * len(data.y) * width


def pool_bytes(setup: Setup, parts: Split) -> int:
    """An upper estimate of the memory for a recipe's members. A user's own models are loaded already, and count 0."""
    if not isinstance(setup.pool, PoolSpec) or setup.size is None:
        return 0
    solver = BYTES_PER_NUMBER * SOLVER_COPIES * _hidden_units(setup.pool) * parts.X_val.shape[1]
    if not setup.cross_fit:
        return solver + _members_bytes(setup, setup.pool, setup.size, parts.X_train, parts.y_train, parts.encoder)
    parts = parts.without_training()
    one = _members_bytes(setup, setup.pool, setup.size, parts.X_val, parts.y_val, parts.encoder)
    answers = len(parts.y_val) * setup.size * parts.y_val.nunique()
    return solver + FOLDS * one + BYTES_PER_NUMBER * (2 * answers + FOLDS * parts.X_val.size)


def _hidden_units(pool: PoolSpec) -> int:
    """The size of the pool's largest network that is fitted by L-BFGS."""
    if pool.id != CUSTOM:
        return HIDDEN_UNITS if pool.id == "strong" else 0
    designs = read_designs(pool.full().params[MEMBERS.name])
    return max((design["units"] for design in designs if design.kind == "mlp"), default=0)


def _members_bytes(setup: Setup, pool: PoolSpec, size: int, X: pd.DataFrame, y: pd.Series, encoder: Encoder) -> int:
    (rows, features), classes = X.shape, y.nunique()
    # At worst, a member keeps every row, or is a tree with a leaf for each.
    by_hand = pool.id == CUSTOM
    models = size * STRONG_MODELS if pool.id == "strong" else size
    if by_hand:
        models = sum(design.n_models for design in read_designs(pool.full().params[MEMBERS.name]))
    worst = models * rows * BYTES_PER_NUMBER * (features + 2 * (NODE_NUMBERS + classes))
    if worst < SURELY_SMALL:
        return worst

    def measured(n_rows: int) -> float:
        """The pool's size on so many rows, from a few members. Workers return them without any shared arrays."""
        sample = np.union1d(np.unique(np.asarray(y), return_index=True)[1], np.arange(n_rows))
        few = size if by_hand else min(size, PROBE_MEMBERS)  # members by hand are not alike
        probe = build_pool(pool.id, X.iloc[sample], y.iloc[sample], few, setup.seed, encoder=encoder, **pool.params)
        return PROBE_MARGIN * sum(map(footprint, probe.members)) * size / few

    if rows <= PROBE_ROWS:
        return int(measured(rows))
    # Members grow at most linearly with their rows, and some, such as linear models, hardly at all.
    small, large = measured(PROBE_ROWS // 4), measured(PROBE_ROWS)
    return int(large + max(large - small, 0) * (rows - PROBE_ROWS) / (PROBE_ROWS - PROBE_ROWS // 4))


def shape_of(setup: Setup, parts: Split, members: int | None = None) -> Shape:
    """For the methods on this split. A user's own models need their number."""
    parts = parts.without_training() if setup.cross_fit else parts
    sizes = len(parts.y_val), len(parts.y_test), members or setup.size or 1
    return Shape(*sizes, parts.y_val.nunique(), parts.X_val.shape[1])


def method_bytes(spec: Spec, shape: Shape) -> int:
    """The most that a method or a baseline holds at once."""
    if spec.id in RIVALS:  # a user's classifier does not say, so it counts as the forest
        return BASELINES[FOREST].memory(shape)
    if spec.id in BASELINES:
        return BASELINES[spec.id].memory(shape, **spec.params)
    return METHODS[spec.id].cls.memory(shape, **spec.params)
