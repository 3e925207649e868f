"""How often the verdict is wrong. Run: python -m benchmarks.verdict [SEEDS] [KIND ...]

Where selection cannot help, it counts the false answers "helps". On honest tables, it compares the default with a
split by row. The tables are in `tables.py`. On tables of saved predictions with costs, it counts the claims of a
saving that prove false on many new rows.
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
from dessandbox.experiment.frontier import upper_hull
from dessandbox.experiment.saving import MOST_LOSS

POOLS = ("local-linear", "bagged-trees", "bagged-perceptrons", "mixed")
COSTS = {"small": 1, "medium": 5, "large": 20}
NEW_ROWS = 20_000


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


def priced_rows(rng, n_rows, skills, locality, labels_only):
    """Three members' saved answers. With `locality`, the cheap ones get better as x1 grows."""
    table = pd.DataFrame(rng.uniform(-1, 1, (n_rows, 2)), columns=["x1", "x2"])
    table["label"] = rng.integers(2, size=n_rows)
    shared_noise = rng.normal(size=n_rows)  # so that the members tend to fail together
    for name, skill in zip(COSTS, skills, strict=True):
        local_skill = skill * (1 + locality * table.x1 * (name != "large"))
        score = local_skill * (2 * table.label - 1) + 0.8 * shared_noise + 0.6 * rng.normal(size=n_rows)
        table[name] = (score > 0).astype(int) if labels_only else 1 / (1 + np.exp(-2 * skill * score))
    return table


def judged_saving(seed):
    """Whether a saving is claimed, and whether it holds. The cheap members range from useless to nearly the best."""
    rng = np.random.default_rng(seed)
    skills = (*np.sort(rng.uniform(0.2, 1.25, 2)), 1.3)
    labels_only = seed % 2 == 1
    kind = (skills, rng.choice([0, 0.8]), labels_only)
    table = priced_rows(rng, rng.choice([400, 1200, 3000]), *kind)
    pool = ds.Pool.from_columns({name: name if labels_only else {1: name} for name in COSTS})
    scene = ds.explore(table, "label", pool=pool, costs=COSTS, seed=seed, reading={"group": False})
    saving = scene.cached.saving("accuracy", None)
    if not saving.saves:
        return False, False
    new, costs = priced_rows(rng, NEW_ROWS, *kind), np.array(list(COSTS.values()))
    selection = saving.winner.select(new)
    accuracy, cost = (selection.labels == new.label).mean(), (selection.asked @ costs).mean()
    members = np.array([((new[name] > 0.5) == new.label).mean() for name in COSTS])
    hull = upper_hull(costs, members)
    beats_random = accuracy > np.interp(cost, costs[hull], members[hull])
    return True, beats_random and accuracy >= members.max() - MOST_LOSS and cost < costs[members.argmax()]


def savings(_, seeds):
    claimed, holds = np.array([judged_saving(seed) for seed in seeds]).T
    return f"claims of a saving: {claimed.sum()}, false on {NEW_ROWS:,} new rows: {(claimed & ~holds).sum()}"


def main(n_seeds="40", *wanted):
    kinds = {"noise": (independent_rows, noise), "class_weights": (independent_rows, class_weights)}
    kinds |= {name: (related_rows, make) for name, make in LEAKING.items()}
    kinds |= {name: (honest_rows, make) for name, make in HONEST.items()}
    kinds["opening_scene"] = opening_scene, None
    kinds["savings"] = savings, None
    print(f"Of {n_seeds} seeds:")
    for name in wanted or kinds:
        count, make = kinds[name]
        print(f"{name}: {count(make, range(int(n_seeds)))}", flush=True)


if __name__ == "__main__":
    with ds.workers(1), warnings.catch_warnings(action="ignore", category=ReadingWarning):
        main(*sys.argv[1:])
