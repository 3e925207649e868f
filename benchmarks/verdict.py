"""How often the verdict says that selection helps: on labels that are pure noise, and on the opening scene."""

from collections import Counter

import numpy as np

import dessandbox as ds

POOLS = ("local-linear", "bagged-trees", "bagged-perceptrons", "mixed")


def on_noise(seed):
    """Seeds take turns at the pools, at 200 or 600 rows, and at even or uneven classes."""
    rng, rows, rare = np.random.default_rng(seed), (200, 600)[seed // 4 % 2], (0.5, 0.2)[seed // 8 % 2]
    return ds.explore(
        rng.normal(size=(rows, 4)), rng.random(rows) < rare, pool=POOLS[seed % 4], size=15, seed=seed
    ).verdict()


def main():
    print("Noise, 200 seeds:", dict(Counter(on_noise(seed).answer for seed in range(200))))
    opening = (ds.explore("p2", pool="local-linear", seed=seed).verdict() for seed in range(50))
    print("The opening scene, 50 seeds:", dict(Counter(verdict.answer for verdict in opening)))


if __name__ == "__main__":
    main()
