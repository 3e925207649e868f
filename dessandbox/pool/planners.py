"""Planning the members of the smaller recipes, and of users' recipes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from dessandbox.arrays import Floats, Ints, nearest
from dessandbox.errors import UserError
from dessandbox.pool.generations import rbf_svm
from dessandbox.pool.knn import NeighbourVote
from dessandbox.pool.models import is_collection, kind_of, named_models, seeded_clone
from dessandbox.pool.plan import Draw, Plan, logistic_regression
from dessandbox.pool.views import View

MIXED_FAMILIES = {"tree": "Tree", "knn": "k-NN", "linear": "Logistic", "bayes": "Naive Bayes", "svm": "SVM"}


def _reciprocal(spread: Floats) -> Floats:
    return 1 / np.where(spread > 1e-12, spread, 1)


def standardised(X: Floats) -> View:
    return View(offset=X.mean(axis=0), factor=_reciprocal(X.std(axis=0)))


def local_rows(n_training: int) -> int:
    """How many rows a local expert learns from."""
    return min(60, max(n_training // 2, 2))


def local_sample(draw: Draw, n_rows: int) -> Ints:
    """The rows around a random one, if possible where two classes meet."""
    for _ in range(100):
        centre = draw.X[[draw.rng.integers(len(draw.y))]]
        sample = nearest(cdist(centre, draw.X), n_rows)[0]
        if (np.bincount(draw.y[sample]) >= 3).sum() >= 2:
            break
    return sample


def local_linear(draw: Draw, size: int) -> list[Plan]:
    plans = []
    for number in range(1, size + 1):
        sample = local_sample(draw, local_rows(len(draw.y)))
        model = logistic_regression(100)
        plans.append(Plan(f"Line {number}", "Local line", model, sample, standardised(draw.X[sample])))
    return plans


def bagged(family: str, make: Callable[..., Any], draw: Draw, size: int) -> list[Plan]:
    return [
        Plan(f"{family} {number}", family, make(random_state=draw.seed()), draw.bootstrap())
        for number in range(1, size + 1)
    ]


def mixed(draw: Draw, size: int, families: str) -> list[Plan]:
    chosen = families.split("-")
    scale = float(_reciprocal(np.array(draw.X.var() * draw.X.shape[1])))
    plans = []
    for index in range(size):
        kind, level = chosen[index % len(chosen)], index // len(chosen) % 6
        family = MIXED_FAMILIES[kind]
        if kind == "tree":
            depth = (3, 5, 2, 8, 1, 12)[level]
            tree = DecisionTreeClassifier(max_depth=depth, random_state=draw.seed())
            plan = Plan(f"Tree, depth {depth}", family, tree)
        elif kind == "knn":
            k = (5, 1, 15, 3, 31, 9)[level]
            plan = Plan(f"k-NN, k={k}", family, NeighbourVote(k))
        elif kind == "linear":
            C = (1, 0.01, 100, 0.1, 10, 0.001)[level]
            model = logistic_regression(C)
            plan = Plan(f"Logistic, C={C:g}", family, model, view=standardised(draw.X))
        elif kind == "bayes":
            plan = Plan("Naive Bayes", family, GaussianNB(var_smoothing=1e-3))
        else:
            plan = rbf_svm((1, 10)[level % 2], scale * (1, 4, 0.25)[level % 3])
        plans.append(replace(plan, sample=draw.bootstrap()))
    return plans


def subspace_svms(draw: Draw, size: int, overfit: float) -> list[Plan]:
    low, high = draw.X.min(axis=0), draw.X.max(axis=0)
    offset, factor = (low + high) / 2, 2 * _reciprocal(high - low)  # to [-1, 1], as in the LIBSVM files
    plans = []
    for number in range(1, size + 1):
        features = draw.features(np.ceil(draw.X.shape[1] / 2))
        view = View(features, offset[features], factor[features])
        svm = rbf_svm(100, overfit / len(features))
        plans.append(replace(svm, name=f"Subspace SVM {number}", sample=draw.bootstrap(), view=view))
    return plans


def from_function(
    id: str, function: Callable[..., Any], wanted: list[str], draw: Draw, size: int, **options: Any
) -> list[Plan]:
    """Call a user's recipe with the arguments in `wanted`, and make a seeded plan of each classifier it returns."""
    offered = {"draw": draw, "size": size, **options}
    made = function(**{name: offered[name] for name in wanted})
    if not is_collection(made):
        raise UserError(f"The recipe {id} must return a list or dict of classifiers; got {type(made).__name__}.")
    items = list(made.values() if isinstance(made, dict) else made)
    models = [item.estimator if isinstance(item, Plan) else item for item in items]
    named = named_models(dict(zip(made, models, strict=True)) if isinstance(made, dict) else models)
    plans = []
    for item, (name, model) in zip(items, named, strict=True):
        plan = item if isinstance(item, Plan) else Plan(name, kind_of(model), model)
        plans.append(replace(plan, estimator=seeded_clone(model, draw.seed())))
    return plans
