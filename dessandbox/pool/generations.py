"""The two pools of 200 in Section 3.1 of the PCC-DES paper."""

from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from dessandbox.params import Param
from dessandbox.pool.knn import NeighbourVote
from dessandbox.pool.plan import Draw, Plan
from dessandbox.pool.views import View

GAMMAS = (0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 2)
MOMENTA = (0, 0.2, 0.5, 0.9)
CRITERIA = ("gini", "entropy")
SVM_ITERATIONS = 200_000  # a large C on noisy rows can otherwise run for minutes
WIDE, SPARSE = 1000, 0.1  # from this many features, with at most this share non-zero, sparse rows fit faster
SETTINGS = Param(
    "settings",
    "Members' settings",
    "ours",
    "For the settings that the paper does not give: our own choice, or those in its authors' code.",
    choices=("ours", "authors"),
)


def first_generation(draw: Draw, size: int, settings: str) -> list[Plan]:
    authors = settings == "authors"
    costs = [10.0**power for power in range(-5, 3)]
    plans = [_mlp(draw, *values, authors) for values in product((1, 2, 4, 8, 16), MOMENTA, (0.3, 0.6))]
    for k, weighting in product(
        np.linspace(1, len(draw.y), 20), ("equal", "inverse", "gap" if authors else "similarity")
    ):
        plans.append(Plan(f"k-NN, k={round(k)}, {weighting} weights", "k-NN", NeighbourVote(round(k), weighting)))
    for degree, C in product((2, 3), costs):
        svm = SVC(kernel="poly", degree=degree, C=C, gamma="auto" if authors else "scale", max_iter=SVM_ITERATIONS)
        plans.append(Plan(f"SVM, degree {degree}, C={C:g}", "SVM", svm))
    plans += [rbf_svm(C, gamma) for C, gamma in product(costs, GAMMAS)]

    trees: list[tuple[str, str, dict[str, object]]] = [
        (criterion, f"depth {depth}" if depth else "any depth", {"max_depth": depth})
        for criterion, depth in product(CRITERIA, (1, 2, 3, 4, None))
    ]
    shares = {"sqrt": "sqrt", "log2": "log2", "half": 0.5, "all": None}
    trees += [(c, f"{name} features", {"max_features": shares[name]}) for c, name in product(CRITERIA, shares)]
    trees += [("gini", f"leaves of {leaf}", {"min_samples_leaf": leaf}) for leaf in (2, 3)]
    for criterion, words, limits in trees:
        tree = DecisionTreeClassifier(criterion=criterion, random_state=draw.seed(), **limits)
        plans.append(Plan(f"Tree, {criterion}, {words}", "Tree", tree))
    return _resized(plans, draw, size)


def second_generation(draw: Draw, size: int, settings: str) -> list[Plan]:
    from sklearn.ensemble import AdaBoostClassifier

    plans, authors = [], settings == "authors"
    for criterion, number in product(CRITERIA, range(1, 26)):
        tree = DecisionTreeClassifier(criterion=criterion, random_state=draw.seed())
        plans.append(Plan(f"Bagged tree {number}, {criterion}", "Bagged tree", tree, draw.bootstrap()))
    for criterion, number in product(CRITERIA, range(1, 26)):
        tree = DecisionTreeClassifier(criterion=criterion, random_state=draw.seed())
        view = View(draw.features(np.sqrt(draw.X.shape[1])))
        plans.append(Plan(f"Subspace tree {number}, {criterion}", "Subspace tree", tree, view=view))
    for (family, depth, doublings), criterion in product([("Boosted trees", 3, 4), ("Boosted stumps", 1, 7)], CRITERIA):
        seed = draw.seed()  # one seed for a kind makes its members stages of one fit
        for rounds in 2 ** np.arange(1, doublings + 1):
            base = DecisionTreeClassifier(criterion=criterion, max_depth=depth)
            boosted = AdaBoostClassifier(base, n_estimators=int(rounds), random_state=seed)
            plans.append(Plan(f"{family}, {criterion}, {rounds} rounds", family, boosted))
    rate = 0.001 if authors else 0.3
    plans += [_mlp(draw, units, momentum, rate, authors) for units, momentum in product((1, 2, 4, 8, 32, 128), MOMENTA)]
    costs = [10.0**power for power in range(-3, 3)]
    linear = {"kernel": "poly", "degree": 1, "gamma": "auto"} if authors else {"kernel": "linear"}
    plans += [Plan(f"SVM, linear, C={C:g}", "SVM", SVC(C=C, max_iter=SVM_ITERATIONS, **linear)) for C in costs]
    plans += [rbf_svm(C, gamma) for C, gamma in product(costs, GAMMAS)]
    return _resized(plans, draw, size)


def rbf_svm(C: float, gamma: float) -> Plan:
    return Plan(f"SVM, RBF, C={C:g}, gamma={gamma:.3g}", "SVM", SVC(C=C, gamma=gamma, max_iter=SVM_ITERATIONS))


def _mlp(draw: Draw, units: int, momentum: float, rate: float, authors: bool) -> Plan:
    from sklearn.neural_network import MLPClassifier

    solver = "adam" if authors else "sgd"  # momentum acts only with plain gradient descent
    mlp = MLPClassifier((units,), solver=solver, momentum=momentum, learning_rate_init=rate, random_state=draw.seed())
    return Plan(f"MLP, {units} hidden, momentum={momentum:g}, rate={rate:g}", "MLP", mlp)


def _resized(plans: list[Plan], draw: Draw, size: int) -> list[Plan]:
    """`size` plans that keep the families' proportions. A larger pool repeats the list on bootstrap samples."""
    totals = Counter(plan.family for plan in plans)
    places = {family: list(draw.rng.permutation(total)) for family, total in totals.items()}
    turn = [(places[plan.family].pop() + 0.5) / totals[plan.family] for plan in plans]
    order = np.argsort(turn, kind="stable")
    resized, as_sparse = [], draw.X.shape[1] >= WIDE and np.count_nonzero(draw.X) <= SPARSE * draw.X.size
    for start in range(0, size, len(plans)):
        for index in np.sort(order[: size - start]):
            plan = plans[index]
            if start:
                plan = replace(plan, name=f"{plan.name}, resample {start // len(plans)}", sample=draw.bootstrap())
            resized.append(replace(plan, view=replace(plan.view, sparse=as_sparse)))
    return resized
