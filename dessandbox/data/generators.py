"""Problems with two features, on which every boundary can be drawn."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints
from dessandbox.data.dataset import PARTS, DataError, Dataset
from dessandbox.data.notes import Note
from dessandbox.params import SEED, Param

ROWS = Param("rows", "Rows", 1000, "How many points to draw.", low=50, high=10**6, app_high=5000, step=50)
NOISE = Param(
    "noise",
    "Noise",
    0.0,
    "Moves each point at random. At 1, the standard deviation is a quarter of the feature's.",
    kind=float,
    high=4,
    step=0.1,
)
IMBALANCE = Param(
    "imbalance",
    "Imbalance",
    1.0,
    "How many times as many rows the first class has as each other class.",
    kind=float,
    low=1,
    high=100,
    log=True,
)

Sampler = Callable[[np.random.Generator, int, int], Floats]
CLASS_NAMES = np.array(["A", "B", "C"])


def p2_class(points: Floats) -> Ints:
    """The class changes across each of the four curves of Valentini (2005)."""
    x, y = points.T
    curves = [2 * np.sin(x) + 5, (x - 2) ** 2 + 1, -0.1 * x**2 + 0.6 * np.sin(4 * x) + 8, (x - 10) ** 2 / 2 + 7.902]
    return (y > np.array(curves)).sum(axis=0) % 2


def _p2(rng: np.random.Generator, label: int, n: int) -> Floats:
    points = np.empty((0, 2))
    while len(points) < n:
        drawn = rng.uniform(0, 10, (2 * n, 2))
        points = np.vstack([points, drawn[p2_class(drawn) == label]])
    return points[:n]


def _polar(radius: Floats, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _moons(rng: np.random.Generator, label: int, n: int) -> Floats:
    arc = _polar(rng.uniform(0.8, 1.2, n), rng.uniform(0, np.pi, n))
    return np.array([1, 0.5]) - arc if label else arc


def _circles(rng: np.random.Generator, label: int, n: int) -> Floats:
    radius = rng.uniform(0.7, 1, n) if label == 0 else 0.6 * np.sqrt(rng.random(n))
    return _polar(radius, rng.uniform(0, 2 * np.pi, n))


def _xor(rng: np.random.Generator, label: int, n: int) -> Floats:
    return rng.random((n, 2)) * rng.choice([-1, 1], (n, 1)) * [1, -1 if label else 1]


def _spirals(rng: np.random.Generator, label: int, n: int) -> Floats:
    along = np.sqrt(rng.uniform(0.02, 1, n))
    return _polar(along + rng.uniform(-0.08, 0.08, n), 3 * np.pi * along + np.pi * label)


def _blobs(rng: np.random.Generator, label: int, n: int) -> Floats:
    angle = 2 * np.pi * label / 3
    return rng.normal([np.sin(angle), np.cos(angle)], 0.5, (n, 2))


@dataclass(frozen=True)
class Generator:
    title: str
    note: str
    sampler: Sampler
    n_classes: int = 2


GENERATORS = {
    "p2": Generator("P2", "Four curves cut a square into regions of two classes (Valentini, 2005).", _p2),
    "moons": Generator("Moons", "Two half rings that hook into each other.", _moons),
    "circles": Generator("Circles", "A disc inside a ring. No straight line does well.", _circles),
    "xor": Generator("XOR", "Opposite quarters share a class. Neither feature tells anything alone.", _xor),
    "spirals": Generator("Spirals", "Two arms that wind one and a half times.", _spirals),
    "blobs": Generator("Three blobs", "Three Gaussian classes that overlap a little.", _blobs, 3),
}


def generate(
    name: str,
    rows: int = ROWS.default,
    noise: float = NOISE.default,
    imbalance: float = IMBALANCE.default,
    seed: int = 0,
) -> Dataset:
    generator = GENERATORS[name]
    rows, noise, imbalance = ROWS.check(rows), NOISE.check(noise), IMBALANCE.check(imbalance)
    rng = np.random.default_rng(SEED.check(seed))
    others = generator.n_classes - 1
    minority = round(rows / (imbalance + others))
    if minority < len(PARTS):
        raise DataError(
            f"At an imbalance of {imbalance:g}, {rows:,} rows leave a rare class too few to reach every part of "
            f"a split. Use {math.ceil(len(PARTS) * (imbalance + others)):,} rows or more."
        )
    counts = [rows - others * minority] + [minority] * others
    points = np.vstack([generator.sampler(rng, label, n) for label, n in enumerate(counts)])
    points += rng.normal(size=points.shape) * noise * points.std(axis=0) / 4
    order = rng.permutation(rows)
    labels = np.repeat(CLASS_NAMES[: len(counts)], counts)
    X = pd.DataFrame(points[order], columns=["x1", "x2"])
    return Dataset(X, pd.Series(labels[order], name="class"), name, (Note(generator.note),), as_is=True)
