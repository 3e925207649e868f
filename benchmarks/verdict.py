"""How often the verdict says that selection helps: where it cannot, and on the opening scene.

In six kinds of table the labels are noise, or only a straight boundary, which one member has already.
"""

import sys
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.errors import ReadingWarning

POOLS = ("local-linear", "bagged-trees", "bagged-perceptrons", "mixed")


def explored(X, y, seed, group=None):
    return ds.explore(X, y, pool=POOLS[seed % 4], size=15, seed=seed, reading={"group": group})


def tosses(rng, n, seed):
    """Seeds take turns at even and uneven classes."""
    return rng.random(n) < (0.5, 0.2)[seed // 4 % 2]


def noise(seed):
    rng, rows = np.random.default_rng(seed), (200, 2000)[seed // 8 % 2]
    return explored(rng.normal(size=(rows, 4)), tosses(rng, rows, seed), seed)


def copies(seed, group=None):
    """Each row is there four times."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.arange(800) % 200)
    return explored(rng.normal(size=(200, 4))[rows], tosses(rng, 200, seed)[rows], seed, group)


def dates(seed, group=None):
    """Random walks, and a toss for every 4 or 20 days. Only the first leaves enough stretches for an interval."""
    rng, (n, days) = np.random.default_rng(seed), ((600, 4), (50, 20))[seed // 8 % 2]
    X = pd.DataFrame(rng.normal(size=(n * days, 3)).cumsum(axis=0), columns=list("abc"))
    X["day"] = pd.date_range("2020", periods=len(X))
    return explored(X, tosses(rng, n, seed).repeat(days), seed, group)


def groups(seed, group=None):
    """Four nearly equal rows for each patient, whom only a column's name points out."""
    rng, patient = np.random.default_rng(seed), np.arange(800) // 4
    X = pd.DataFrame(rng.normal(size=(200, 4))[patient] + rng.normal(0, 0.05, (800, 4)), columns=list("abcd"))
    return explored(X.assign(patient_id=[f"P{i}" for i in patient]), tosses(rng, 200, seed)[patient], seed, group)


def near_copies(seed, group=None):
    """Four visits of each patient, with no identifier. Either one measurement changes, or all do a little."""
    rng, patient = np.random.default_rng(seed), np.arange(800) // 4
    change = ([0.02, 0.02, 0.02, 0.02, 0.02], [0, 0, 0, 0, 0.5])[seed // 8 % 2]
    X = rng.normal(size=(200, 5))[patient] + rng.normal(0, change, (800, 5))
    return explored(X, tosses(rng, 200, seed)[patient], seed, group)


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
    print(f'Of {seeds} seeds, those with a false "helps":')
    for make in (class_weights, noise, copies, near_copies, dates, groups):
        scenes = map(make, range(seeds))
        answers = pd.DataFrame({id: scene.verdict(measure=id).answer for id in ds.MEASURES} for scene in scenes)
        helps = answers == "helps"
        print(f"{make.__name__}: {helps.sum().to_dict()}, under any measure {helps.any(axis=1).sum()}")
        print("  all answers:", answers.stack().value_counts().to_dict(), flush=True)
        if make in (copies, near_copies, dates, groups):
            unguarded = sum(make(seed, group=False).verdict().helps for seed in range(seeds))
            print("  split by row, under accuracy:", unguarded, flush=True)
    opening = (ds.explore("p2", pool="local-linear", seed=seed).verdict() for seed in range(seeds))
    print("The opening scene, where it does help:", dict(Counter(verdict.answer for verdict in opening)))


if __name__ == "__main__":
    with ds.workers(1), warnings.catch_warnings(action="ignore", category=ReadingWarning):
        main(*map(int, sys.argv[1:]))
