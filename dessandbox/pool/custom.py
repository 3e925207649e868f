"""Planning a pool that is built by hand. Each member has its own random numbers, so none depends on another."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from dessandbox.arrays import Bools, Floats, Ints, nearest
from dessandbox.errors import UserError
from dessandbox.params import as_text
from dessandbox.pool.designs import BORROWED, DRAWN, KINDS, Design, read_designs
from dessandbox.pool.generations import rbf_svm
from dessandbox.pool.knn import NeighbourVote
from dessandbox.pool.plan import Draw, Plan, logistic_regression
from dessandbox.pool.planners import local_rows, local_sample, standardised
from dessandbox.pool.views import View

DRAWN_FAMILY = "Drawn line"


class DrawnLine:
    """Predicts `left` to the left of the line from `start` to `end`, and `right` elsewhere.

    A side that is None gets the class that is right on the most training rows, but not the other side's class.
    """

    def __init__(self, start: Floats, end: Floats, left: int | None = None, right: int | None = None) -> None:
        self.start, self.end, self.left, self.right = start, end, left, right

    def fit(self, X: Floats, y: Ints) -> "DrawnLine":
        on_left, codes = self._on_left(X), range(y.max() + 1)
        left, right = (np.bincount(y[rows], minlength=len(codes)) for rows in (on_left, ~on_left))
        choices = product(*(codes if side is None else [side] for side in (self.left, self.right)))
        self.left_, self.right_ = max(choices, key=lambda pair: (pair[0] != pair[1], left[pair[0]] + right[pair[1]]))
        self.classes_ = np.unique([self.left_, self.right_])
        return self

    def predict(self, X: Floats) -> Ints:
        return np.where(self._on_left(X), self.left_, self.right_)

    def _on_left(self, X: Floats) -> Bools:
        along, to = self.end - self.start, X - self.start
        return along[0] * to[:, 1] > along[1] * to[:, 0]


def by_hand(borrow: Callable[[str, Draw, int], list[Plan]], draw: Draw, size: int, members: str) -> list[Plan]:
    """A plan for each member in the text. `borrow` plans a whole recipe of some size."""

    @cache
    def recipe_plans(recipe: str, size: int) -> list[Plan]:
        return borrow(recipe, replace(draw, rng=np.random.default_rng(draw.random_state)), size)

    plans = []
    for design in read_designs(members):
        if design.kind == BORROWED:
            whole = recipe_plans(design[BORROWED], design["of"])
            if design.number > len(whole):
                raise UserError(f"The recipe {design[BORROWED]} has no member number {design.number}.")
            plans.append(whole[design.number - 1])
        elif design.kind == DRAWN:
            plans.append(_drawn(design, draw))
        else:
            own = int.from_bytes(hashlib.sha256(design.text.encode()).digest()[:8])
            seed = None if draw.random_state is None else [draw.random_state, own, design.number]
            plans.append(_trained(design, replace(draw, rng=np.random.default_rng(seed))))
    return plans


def name_of(design: Design) -> str:
    """A name that depends on no other member."""
    if design.kind == DRAWN:
        name = f"Line {_spot(design, 'x', 'y')} to {_spot(design, 'u', 'v')}"
    else:
        kind, stated = KINDS[design.kind], dict(design.words)
        words = [f"{kind.name} at {_spot(design, 'x', 'y')}" if design.is_placed else kind.name]
        named = [param.name for param in kind.settings if param.name in stated or design.kind in ("tree", "knn")]
        words += [f"{setting}={as_text(design[setting])}" for setting in named]
        if design["near"]:
            words.append(f"{design['near']} near rows")
        if design["features"]:
            words.append("1 feature" if design["features"] == 1 else f"{design['features']} features")
        if design["bag"]:
            words.append("bagged")
        name = ", ".join(words)
    return name if design.number == 1 else f"{name} ({design.number})"


def _spot(design: Design, *names: str) -> str:
    return f"({', '.join(as_text(design[name]) for name in names)})"


def _encoded(design: Design, draw: Draw, *names: str) -> Floats:
    """Convert a point from the data's own units to the encoded ones that the members see."""
    if draw.X.shape[1] != 2 or (draw.encoder is not None and len(draw.encoder.numeric) != 2):
        raise UserError(f"{name_of(design)} has a place on a map, so it needs data with two numeric columns only.")
    point = np.array([design[name] for name in names])
    return point if draw.encoder is None else (point - draw.encoder.low) / draw.encoder.span


def _drawn(design: Design, draw: Draw) -> Plan:
    codes = {str(label): code for code, label in enumerate(draw.classes)}
    sides = design["left"], design["right"]
    if unknown := [side for side in sides if side and side not in codes]:
        raise UserError(f"{name_of(design)} says the class {unknown[0][:40]!r}, which no training row has.")
    line = DrawnLine(_encoded(design, draw, "x", "y"), _encoded(design, draw, "u", "v"), *map(codes.get, sides))
    return Plan(name_of(design), DRAWN_FAMILY, line)


def _trained(design: Design, draw: Draw) -> Plan:
    sample = None
    if design.is_placed:
        distances = cdist([_encoded(design, draw, "x", "y")], draw.X)
        sample = nearest(distances, min(design["near"] or local_rows(len(draw.y)), len(draw.y)))[0]
    elif design["near"]:
        sample = local_sample(draw, min(design["near"], len(draw.y)))
    if design["bag"]:
        sample = draw.bootstrap() if sample is None else draw.rng.choice(sample, len(sample))
    features = draw.features(min(design["features"], draw.X.shape[1])) if design["features"] else None
    X = draw.X if sample is None else draw.X[sample]
    X = X if features is None else X[:, features]
    view = standardised(X) if design.kind in ("line", "mlp") else View()
    model = _estimator(design, X, draw.seed())
    return Plan(name_of(design), KINDS[design.kind].name, model, sample, replace(view, features=features))


def _estimator(design: Design, X: Floats, seed: int) -> Any:
    if design.kind in ("stump", "tree"):
        return DecisionTreeClassifier(max_depth=design["depth"] if design.kind == "tree" else 1, random_state=seed)
    if design.kind == "knn":
        return NeighbourVote(design["k"])
    if design.kind == "line":
        return logistic_regression(design["c"])
    if design.kind == "bayes":
        return GaussianNB(var_smoothing=1e-3)
    if design.kind == "svm":
        return rbf_svm(design["c"], design["gamma"] / (X.var() * X.shape[1] or 1)).estimator

    from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
    from sklearn.neural_network import MLPClassifier

    if design.kind == "mlp":
        return MLPClassifier((design["units"],), solver="lbfgs", random_state=seed)
    if design.kind == "forest":
        return RandomForestClassifier(design["trees"], max_depth=design["depth"], random_state=seed)
    tree = DecisionTreeClassifier(max_depth=design["depth"])
    return AdaBoostClassifier(tree, n_estimators=design["trees"], random_state=seed)
