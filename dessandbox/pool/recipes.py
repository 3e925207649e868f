"""Ways to build a pool."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.linear_model import Perceptron
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.multiclass import check_classification_targets

from dessandbox.arrays import Floats, nearest
from dessandbox.errors import UserError
from dessandbox.params import Param
from dessandbox.pool.generations import first_generation, rbf_svm, second_generation
from dessandbox.pool.knn import NeighbourVote
from dessandbox.pool.member import View
from dessandbox.pool.plan import Draw, Plan, logistic_regression
from dessandbox.pool.pool import Pool
from dessandbox.pool.table import Table
from dessandbox.work import parallel_map

SIZE = Param("size", "Members", None, "How many classifiers to build.", low=1, app_high=1000, auto=True)
OVERFIT = Param(
    "overfit",
    "Overfitting",
    4.0,
    "Each SVM's gamma times its number of features. The larger it is, the more the SVM memorises its sample.",
    kind=float,
    low=0.1,
    high=100,
    log=True,
)
MIXED_FAMILIES = {"tree": "Tree", "knn": "k-NN", "linear": "Logistic", "bayes": "Naive Bayes", "svm": "SVM"}
FAMILIES = Param(
    "families",
    "Families",
    "-".join(MIXED_FAMILIES),
    "The kinds of classifier to mix.",
    kind=str,
    parts=tuple(MIXED_FAMILIES),
)


def _reciprocal(spread: Floats) -> Floats:
    return 1 / np.where(spread > 1e-12, spread, 1)


def _standardised(X: Floats) -> View:
    return View(offset=X.mean(axis=0), factor=_reciprocal(X.std(axis=0)))


def _local_linear(draw: Draw, size: int) -> list[Plan]:
    n_rows = min(60, max(len(draw.y) // 2, 2))
    plans = []
    for number in range(1, size + 1):
        for _ in range(100):
            centre = draw.X[[draw.rng.integers(len(draw.y))]]
            sample = nearest(cdist(centre, draw.X), n_rows)[0]
            if (np.bincount(draw.y[sample]) >= 3).sum() >= 2:
                break
        model = logistic_regression(100)
        plans.append(Plan(f"Line {number}", "Local line", model, sample, _standardised(draw.X[sample])))
    return plans


def _bagged(family: str, make: Callable[..., Any], draw: Draw, size: int) -> list[Plan]:
    return [
        Plan(f"{family} {number}", family, make(random_state=draw.seed()), draw.bootstrap())
        for number in range(1, size + 1)
    ]


def _mixed(draw: Draw, size: int, families: str) -> list[Plan]:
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
            plan = Plan(f"Logistic, C={C:g}", family, model, view=_standardised(draw.X))
        elif kind == "bayes":
            plan = Plan("Naive Bayes", family, GaussianNB(var_smoothing=1e-3))
        else:
            plan = rbf_svm((1, 10)[level % 2], scale * (1, 4, 0.25)[level % 3])
        plans.append(replace(plan, sample=draw.bootstrap()))
    return plans


def _subspace_svms(draw: Draw, size: int, overfit: float) -> list[Plan]:
    low, high = draw.X.min(axis=0), draw.X.max(axis=0)
    offset, factor = (low + high) / 2, 2 * _reciprocal(high - low)  # to [-1, 1], as in the LIBSVM files
    plans = []
    for number in range(1, size + 1):
        features = draw.features(np.ceil(draw.X.shape[1] / 2))
        view = View(features, offset[features], factor[features])
        svm = rbf_svm(100, overfit / len(features))
        plans.append(replace(svm, name=f"Subspace SVM {number}", sample=draw.bootstrap(), view=view))
    return plans


@dataclass(frozen=True)
class Recipe:
    """`drops_weak` says that the app and the commands follow the build with `Pool.drop_weak`.

    `keeps_rows` says that members hold training rows, as SVMs and k-NN do, so a pool can be very large.
    """

    name: str
    description: str
    plan: Callable[..., list[Plan]]
    size: int
    options: tuple[Param, ...] = ()
    drops_weak: bool = False
    keeps_rows: bool = False


RECIPES = {
    "local-linear": Recipe(
        "Local lines",
        "Each member is a logistic regression fitted on the 60 rows around one random spot: "
        "an expert there, and poor elsewhere.",
        _local_linear,
        30,
    ),
    "bagged-trees": Recipe(
        "Bagged trees",
        "Full decision trees, each grown on a bootstrap sample (rows drawn with replacement). "
        "Their plain vote is already hard to beat.",
        partial(_bagged, "Tree", DecisionTreeClassifier),
        50,
    ),
    "bagged-stumps": Recipe(
        "Bagged stumps",
        "Trees with a single split, each on a bootstrap sample. Weak, and often alike.",
        partial(_bagged, "Stump", partial(DecisionTreeClassifier, max_depth=1)),
        50,
    ),
    "bagged-perceptrons": Recipe(
        "Bagged perceptrons",
        "Unstable linear classifiers, each on a bootstrap sample: the usual pool in studies of selection.",
        partial(_bagged, "Perceptron", Perceptron),
        50,
    ),
    "mixed": Recipe(
        "Mixed families",
        "Trees, k-NN, logistic regression, naive Bayes and SVMs in turn, with varied settings, "
        "each on a bootstrap sample.",
        _mixed,
        30,
        (FAMILIES,),
        keeps_rows=True,
    ),
    "first-generation": Recipe(
        "PCC-DES, first generation",
        "The paper's 40 MLPs, 60 k-NNs, 80 SVMs and 20 trees. Its wide grid of settings leaves many members weak.",
        first_generation,
        200,
        keeps_rows=True,
    ),
    "second-generation": Recipe(
        "PCC-DES, second generation",
        "The paper's stronger pool: 50 bagged trees, 50 subspace trees, 22 boosted models, 24 MLPs and 54 SVMs.",
        second_generation,
        200,
        keeps_rows=True,
    ),
    "subspace-svms": Recipe(
        "Subspace SVMs",
        "The distant-diversity paper's pool: RBF SVMs that overfit, each on a bootstrap sample "
        "and a random half of the features.",
        _subspace_svms,
        1000,
        (OVERFIT,),
        drops_weak=True,
        keeps_rows=True,
    ),
}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise UserError(f"There is no pool recipe named {name!r}. Choose from {', '.join(RECIPES)}.")
    return RECIPES[name]


def build_pool(
    recipe: str, X: Any, y: Any, size: int | None = None, random_state: int | None = 0, **options: Any
) -> Pool:
    """Fit a recipe's members on training rows, on all cores. `size` defaults to the recipe's own."""
    found = find_recipe(recipe)
    if unknown := set(options) - {option.name for option in found.options}:
        raise UserError(f"The recipe {recipe} has no option {min(unknown)!r}.")
    options = {option.name: option.check(options.get(option.name, option.default)) for option in found.options}
    given = Table(X)
    table = Table(given.numbers().copy())  # the pool must not change when the caller's array does
    if np.shape(y) != (len(table),):
        raise UserError(f"y needs one label for each of the {len(table)} rows; got shape {np.shape(y)}.")
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise UserError("A pool needs at least two classes to learn from; y has one class.")
    draw = Draw(table.numbers(), codes, np.random.default_rng(random_state))
    plans = _distinct_names(found.plan(draw, SIZE.check(size) or found.size, **options))
    fit = partial(Plan.fit, table=table, y=codes)
    members = tuple(parallel_map(fit, plans, "Building the pool", processes=True))
    return Pool(members, classes, given.columns, table.width, (table, codes))


def _distinct_names(plans: list[Plan]) -> list[Plan]:
    seen: Counter[str] = Counter()
    named = []
    for plan in plans:
        seen[plan.name] += 1
        named.append(plan if seen[plan.name] == 1 else replace(plan, name=f"{plan.name} ({seen[plan.name]})"))
    return named
