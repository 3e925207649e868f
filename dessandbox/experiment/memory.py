"""What a pool or a method may take, known before the work starts."""

import numpy as np

from dessandbox.data.dataset import Dataset
from dessandbox.data.splitting import Split
from dessandbox.experiment.cache import footprint
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import PoolSpec, Spec
from dessandbox.experiment.yardsticks import YARDSTICKS
from dessandbox.methods.memory import BYTES_PER_NUMBER, Shape
from dessandbox.methods.registry import METHODS
from dessandbox.pool.designs import read_designs
from dessandbox.pool.recipes import CUSTOM, MEMBERS, build_pool

PROBE_ROWS, PROBE_MEMBERS = 500, 10
SURELY_SMALL = 100 * 10**6
ENCODED_COPIES = 5  # of the encoded table, at the peak of splitting it, projecting it or training on it
NODE_NUMBERS = 8  # what a tree keeps for a node, besides a number for each class


def encoding_bytes(data: Dataset) -> int:
    """The most that splitting and encoding these rows takes."""
    texts = data.X.select_dtypes(exclude=["number", "bool"])
    width = data.X.shape[1] + sum(min(texts[column].nunique(), len(data.y) // 2) for column in texts)
    return ENCODED_COPIES * BYTES_PER_NUMBER * len(data.y) * width


def pool_bytes(setup: Setup, parts: Split) -> int:
    """About what a recipe's members will hold. A user's own models are there already."""
    if not isinstance(setup.pool, PoolSpec) or setup.size is None:
        return 0
    (rows, features), classes = parts.X_train.shape, parts.y_train.nunique()
    # At worst, a member keeps every row, or is a tree with a leaf for each.
    by_hand = setup.pool.id == CUSTOM
    models = sum(d.n_models for d in read_designs(setup.pool.full().params[MEMBERS.name])) if by_hand else setup.size
    worst = models * rows * BYTES_PER_NUMBER * (features + 2 * (NODE_NUMBERS + classes))
    if worst < SURELY_SMALL or rows <= PROBE_ROWS:
        return worst
    # Members grow at most in proportion to their rows, so a few small ones tell.
    firsts = np.unique(np.asarray(parts.y_train), return_index=True)[1]
    sample = np.union1d(firsts, np.arange(PROBE_ROWS))
    X, y = parts.X_train.iloc[sample], parts.y_train.iloc[sample]
    size = setup.size if by_hand else min(setup.size, PROBE_MEMBERS)  # members by hand are not alike
    probe = build_pool(setup.pool.id, X, y, size, setup.seed, encoder=parts.encoder, **setup.pool.params)
    return int(footprint(probe.members) * setup.size / size * rows / len(sample))


def shape_of(setup: Setup, parts: Split, members: int | None = None) -> Shape:
    """For the methods on this split. A user's own models need their number."""
    sizes = len(parts.y_val), len(parts.y_test), members or setup.size or 1
    return Shape(*sizes, parts.y_val.nunique(), parts.X_val.shape[1])


def method_bytes(spec: Spec, shape: Shape) -> int:
    """The most that a method or a yardstick holds at once."""
    if spec.id in YARDSTICKS:
        return YARDSTICKS[spec.id].memory(shape, **spec.params)
    return METHODS[spec.id].cls.memory(shape, **spec.params)
