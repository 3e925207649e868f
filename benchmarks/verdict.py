"""How often the verdict says that selection helps: where it cannot, and on the opening scene.

In five kinds of table the labels are noise, or only a straight boundary, which one member has already.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds

POOLS = ("local-linear", "bagged-trees", "bagged-perceptrons", "mixed")
METHODS = ("knora-e", "knora-u", "ola")  # those that gain most from remembering rows


def explored(X, y, seed):
    return ds.explore(X, y, pool=POOLS[seed % 4], size=15, seed=seed)


def tosses(rng, n, seed):
    """Seeds take turns at even and uneven classes."""
    return rng.random(n) < (0.5, 0.2)[seed // 4 % 2]


def noise(seed):
    rng, rows = np.random.default_rng(seed), (200, 600)[seed // 8 % 2]
    return explored(rng.normal(size=(rows, 4)), tosses(rng, rows, seed), seed)


def copies(seed):
    """Each row is there four times."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.arange(800) % 200)
    return explored(rng.normal(size=(200, 4))[rows], tosses(rng, 200, seed)[rows], seed)


def dates(seed):
    """Random walks, and a toss for every ten days."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(1000, 3)).cumsum(axis=0), columns=list("abc"))
    return explored(X.assign(day=pd.date_range("2020", periods=1000)), tosses(rng, 100, seed).repeat(10), seed)


def groups(seed):
    """Four nearly equal rows for each patient, whom only a column's name points out."""
    rng, patient = np.random.default_rng(seed), np.arange(800) // 4
    X = pd.DataFrame(rng.normal(size=(200, 4))[patient] + rng.normal(0, 0.05, (800, 4)), columns=list("abcd"))
    return explored(X.assign(patient_id=[f"P{i}" for i in patient]), tosses(rng, 200, seed)[patient], seed)


def class_weights(seed):
    """A rare class beyond a straight boundary. The members that weigh it up are the least accurate."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1500, 3))
    pool = {
        "line": LogisticRegression(),
        "weighted line": LogisticRegression(class_weight="balanced"),
        "tree": DecisionTreeClassifier(max_depth=3),
        "weighted tree": DecisionTreeClassifier(max_depth=3, class_weight="balanced"),
        "bayes": GaussianNB(),
    }
    y = X[:, 0] + rng.normal(0, 0.8, 1500) > 1.5
    return ds.explore(X, y, pool=pool, seed=seed, val_share=0.35, test_share=0.35)


def main(seeds=40):
    found = {}
    for make in (noise, copies, dates, groups, class_weights):
        helps = [[scene.verdict(METHODS, measure=id).helps for id in ds.MEASURES] for scene in map(make, range(seeds))]
        found[make.__name__] = dict(zip(ds.MEASURES, np.sum(helps, axis=0), strict=True))
    print(f'A false "helps", in {seeds} seeds:', pd.DataFrame(found).T.to_string(), sep="\n")
    print("Noise, with the default methods:", dict(Counter(noise(seed).verdict().answer for seed in range(seeds))))
    opening = (ds.explore("p2", pool="local-linear", seed=seed).verdict() for seed in range(seeds))
    print("The opening scene:", dict(Counter(verdict.answer for verdict in opening)))


if __name__ == "__main__":
    with ds.workers(1):
        main(*map(int, sys.argv[1:]))
