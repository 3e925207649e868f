"""A plug-in with the hardest rows that the app allows: 20,000 of them, in 100 classes or in two."""

import numpy as np

import dessandbox as ds


def rows(classes: int, features: int = 8) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=20_000)
    return (rng.normal(size=(classes, features))[labels] + rng.normal(size=(20_000, features))).round(3), labels


ds.register_dataset("hundred")(lambda: rows(100))
ds.register_dataset("two")(lambda: rows(2))
