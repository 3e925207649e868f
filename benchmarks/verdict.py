"""How often the verdict is wrong. Run: python -m benchmarks.verdict [SEEDS] [KIND ...]

Where selection cannot help, it counts the false answers "helps". On honest tables, it compares the default with a
split by row. The tables are in `tables.py`.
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
from benchmarks.tables import HONEST, LEAKING, tosses
from dessandbox.errors import ReadingWarning

POOLS = ("local-linear", "bagged-trees", "bagged-perceptrons", "mixed")


def explored(make, seed, group=None):
    X, y = make(np.random.default_rng(seed))
    return ds.explore(X, y, pool=POOLS[seed % 4], size=15, seed=seed, reading={"group": group})


def noise(seed):
    rows = (200, 2000)[seed // 4 % 2]
    return explored(lambda rng: (rng.normal(size=(rows, 4)), tosses(rng, rows)), seed)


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


def independent_rows(make, seeds):
    scenes = map(make, seeds)
    answers = pd.DataFrame({id: scene.verdict(measure=id).answer for id in ds.MEASURES} for scene in scenes)
    return f'a false "helps" under any of the measures: {(answers == "helps").any(axis=1).sum()}'


def related_rows(make, seeds):
    verdicts = [explored(make, seed).verdict() for seed in seeds]
    by_row = sum(bool(one.conditions) and one.conditions[1].answer == "helps" for one in verdicts)
    return f'a false "helps": {sum(one.helps for one in verdicts)}, and caught by the test for related rows: {by_row}'


def honest_rows(make, seeds):
    both, damaged = 0, 0
    for seed in seeds:
        scene = explored(make, seed)
        if scene.data.relatives is None:  # so it is split and judged by row
            continue
        ours, by_row = scene.verdict(), explored(make, seed, group=False).verdict()
        both += bool(ours.conditions)
        damaged += not ours.conditions and (abs(ours.score - by_row.score) > 0.03 or ours.answer != by_row.answer)
    return f"both answers: {both}, one answer that differs from a split by row: {damaged}"


def opening_scene(_, seeds):
    return dict(Counter(ds.explore("p2", pool="local-linear", seed=seed).verdict().answer for seed in seeds))


def main(n_seeds="40", *wanted):
    kinds = {"noise": (independent_rows, noise), "class_weights": (independent_rows, class_weights)}
    kinds |= {name: (related_rows, make) for name, make in LEAKING.items()}
    kinds |= {name: (honest_rows, make) for name, make in HONEST.items()}
    kinds["opening_scene"] = opening_scene, None
    print(f"Of {n_seeds} seeds:")
    for name in wanted or kinds:
        count, make = kinds[name]
        print(f"{name}: {count(make, range(int(n_seeds)))}", flush=True)


if __name__ == "__main__":
    with ds.workers(1), warnings.catch_warnings(action="ignore", category=ReadingWarning):
        main(*sys.argv[1:])
