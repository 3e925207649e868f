"""The estimates of memory hold, and long steps report their progress."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.experiment.cache import footprint
from dessandbox.experiment.memory import pool_bytes

SHAPES = {
    "many classes": ds.Shape(validation_rows=200, instances=150, members=60, classes=40, features=4),
    "few, wide rows": ds.Shape(validation_rows=40, instances=40, members=9, classes=2, features=10_000),
    "many rows": ds.Shape(validation_rows=900, instances=500, members=9, classes=2, features=30),
}


class Guesser:
    """A quick member. Its probabilities take few values, as a tree's do."""

    def __init__(self, n_classes, rng):
        self.classes_, self.leaves = np.arange(n_classes), rng.dirichlet(np.ones(n_classes), 4)
        self.column = rng.integers(4)

    def predict_proba(self, X):
        return self.leaves[(4 * np.asarray(X)[:, self.column]).astype(int)]

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


class Plugin(ds.LocalMethod):
    def _learn(self):
        super()._learn()
        self.squares_ = self.validation_.proba**2

    def _judge(self, region):
        return ds.Judgement(region.top(region.instances.proba.max(axis=2), 3))


def case(shape):
    rng = np.random.default_rng(0)
    pool = ds.Pool.from_fitted([Guesser(shape.classes, rng) for _ in range(shape.members)])
    X, new = (rng.random((n, shape.features)) for n in (shape.validation_rows, shape.instances))
    return pool, X, rng.integers(shape.classes, size=len(X)), new


def peak(cls, shape, **params):
    def run(pool, X, y, new):
        cls(pool, **params).fit(X, y).select(new)

    run(*case(replace(shape, validation_rows=20, instances=2, members=3)))  # imports and compiles
    given = case(shape)
    tracemalloc.start()
    try:
        run(*given)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("cls", [*(info.cls for info in ds.METHODS.values()), Plugin])
def test_the_estimate_is_above_the_peak_but_not_far(cls, shape):
    with ds.workers(2):
        measured, estimate = peak(cls, shape), cls.memory(shape)
    assert measured <= estimate <= 4 * measured + 50e6  # it allows for chunks in which all distances tie


@pytest.mark.parametrize(
    ("cls", "params"),
    [
        (ds.WholePool, {"voting": "soft"}),
        (ds.ModifiedLocalAccuracy, {"k": 100, "frienemy": True}),
        (ds.DesClustering, {"metric": "ptm"}),
        (ds.IbepMlKnn, {"metric": "ptm", "k": 100}),
        (ds.PccDes, {"inference": "refined", "meta_features": "rbf", "n_samples": 300}),
    ],
)
def test_the_estimate_follows_the_parameters(cls, params):
    shape = SHAPES["many classes"]
    assert peak(cls, shape, **params) <= cls.memory(shape, **params) != cls.memory(shape)


@pytest.mark.parametrize(
    ("recipe", "rows", "features"),
    [("bagged-stumps", 50, 400), ("mixed", 50, 400), ("subspace-svms", 50, 400), ("local-linear", 3000, 100)],
)
def test_a_pools_estimate_is_above_its_size_but_not_far(recipe, rows, features, monkeypatch):
    monkeypatch.setattr("dessandbox.experiment.memory.SURELY_SMALL", 0)
    X = np.random.default_rng(0).random((rows, features))
    setup = ds.Setup(ds.Dataset(X, np.arange(rows) % 2), recipe, size=15, drop_weak=False, max_rows=rows)
    parts = setup.split()
    assert 1 < pool_bytes(setup, parts) / footprint(setup.trial(parts).pool.members) < 3


@pytest.mark.parametrize("cls", [ds.MetaDes, ds.Knop, ds.DesKl, ds.MinimumDifference])
def test_the_probabilities_are_not_copied(cls, monkeypatch):
    monkeypatch.setattr("dessandbox.methods.local.potential.BLOCK_CELLS", 2**15)
    shape = ds.Shape(validation_rows=300, instances=10, members=80, classes=100, features=4)
    with ds.workers(1):
        assert peak(cls, shape) < 1.5 * 8 * shape.answers * shape.classes


@pytest.mark.parametrize("id", ["rrc", "des-kl", "exponential", "logarithmic", "minimum-difference", "ibep-mlknn"])
def test_blocks_change_no_answer(id, blobs, monkeypatch):
    whole = ds.make_method(id, blobs.pool).fit(blobs.val, blobs.y_val).select(blobs.test)
    for name in ("local.potential.BLOCK_CELLS", "multilabel.ibep.CELLS_PER_CHUNK"):
        monkeypatch.setattr(f"dessandbox.methods.{name}", 200)
    monkeypatch.setattr("dessandbox.neighbours.SEARCH_CELLS", 200)
    in_blocks = ds.make_method(id, blobs.pool).fit(blobs.val, blobs.y_val).select(blobs.test)
    assert (in_blocks.weights == whole.weights).all()
    assert in_blocks.competence == pytest.approx(whole.competence)


@pytest.mark.parametrize(
    ("id", "step"),
    [
        ("lp-des", "Learning the patterns"),
        ("best-ensemble", "Trying swaps"),
        ("meta-des", "Finding neighbours"),
        ("meta-des", "Training the meta-classifier"),
        ("ibep-mlknn", "Tuning the threshold"),
        ("ibep-clr", "Ranking pairs"),
        ("br-des", "Learning who is right"),
        ("pcc-des", "Fitting the chain"),
        ("des-kl", "Scoring the members"),
    ],
)
def test_a_long_step_can_be_cancelled_part_way(id, step, blobs, monkeypatch):
    for name in ("local.potential.BLOCK_CELLS", "local.meta_des.TRAINING_CELLS", "multilabel.ibep.CELLS_PER_CHUNK"):
        monkeypatch.setattr(f"dessandbox.methods.{name}", 200)
    monkeypatch.setattr("dessandbox.neighbours.SEARCH_CELLS", 200)
    monkeypatch.setattr("dessandbox.neighbours.QUERIES_PER_SEARCH", 10)

    def cancel(what, done, total):
        if what == step and 2 < done < total:
            raise TimeoutError

    with pytest.raises(TimeoutError), ds.progress(cancel):
        ds.make_method(id, blobs.pool).fit(blobs.val, blobs.y_val)
