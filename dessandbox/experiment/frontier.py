"""Score against cost: the members, picking among them at random, and the methods."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from dessandbox.arrays import TOLERANCE, Floats
from dessandbox.data.splitting import group_indices
from dessandbox.experiment.decision import STATIC_RIVALS, Scorer
from dessandbox.experiment.outcome import Outcome, widened
from dessandbox.experiment.spec import Spec, for_measure
from dessandbox.experiment.trial import Trial
from dessandbox.methods.measures import MEASURES
from dessandbox.pool.abstentions import labels_of
from dessandbox.work import serial_map

MEMBER, RANDOM = "member", "random"
COLUMNS = ["method", "settings", "cost", "score"]


class Curve(NamedTuple):
    """The parameter that a method's curve varies, and its values from cheap to dear."""

    param: str
    values: tuple[float, ...]


CURVES = {
    "router": Curve("cost_weight", (0.6, 0.3, 0.2, 0.14, 0.1, 0.06, 0.02, 0.0)),
    "cascade": Curve("confidence", (0.0, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 1.0)),
}


def cost_methods(trial: Trial) -> list[str]:
    """The ids of those that can save anything here. A router needs features to choose by."""
    return [id for id in CURVES if trial.has_features or id != "router"]


def member_outcome(trial: Trial, member: int, measure: str) -> Outcome:
    """One member's own answers for the test rows. Its probabilities are read only if the measure needs them."""
    rows = trial.test
    proba = rows.proba[:, member] if MEASURES[measure].reads_proba else np.zeros((len(rows), len(rows.classes)))
    labels, groups = labels_of(rows.votes[:, member], rows.classes), group_indices(trial.parts.groups_test, len(rows))
    shares = widened(proba, rows.classes, trial.classes)
    return Outcome(labels, trial.y_test, shares, trial.classes, trial.positive, groups)


def member_scores(trial: Trial, measure: str) -> Floats:
    return np.array([member_outcome(trial, member, measure).score(measure) for member in range(len(trial.pool))])


def upper_hull(costs: Floats, merits: Floats) -> list[int]:
    """The members worth picking among at random, from the cheapest to the best. A higher merit is better.

    >>> upper_hull(np.array([1, 5, 10, 20, 30]), np.array([0.6, 0.61, 0.85, 0.9, 0.8]))
    [0, 2, 3]
    """

    def slope(start: int, end: int) -> float:
        return (merits[end] - merits[start]) / (costs[end] - costs[start])

    hull: list[int] = []
    for member in np.lexsort((-merits, costs)).tolist():
        if hull and not merits[member] > merits[hull[-1]] + TOLERANCE:
            continue
        while len(hull) > 1 and slope(hull[-2], hull[-1]) <= slope(hull[-1], member):
            hull.pop()
        hull.append(member)
    return hull


def random_shares(costs: Sequence[float] | Floats, budget: float) -> Floats:
    """How often to pick each member of a hull with these `costs`, so as to spend the `budget` on average.

    >>> random_shares([1, 11, 21], budget=16).tolist()
    [0.0, 0.5, 0.5]
    """
    return np.array([np.interp(budget, costs, only) for only in np.eye(len(costs))])


def frontier(trial: Trial, measure: str, voting: str | None, run: Scorer) -> pd.DataFrame:
    """As `Scene.frontier`. `run` scores a method on the test rows."""
    names, costs, scores = trial.pool.names, trial.pool.costs, member_scores(trial, measure)
    rows = [(MEMBER, *point) for point in zip(names, costs, scores, strict=True)]
    hull = upper_hull(costs, MEASURES[measure].sign * scores)
    rows += [(RANDOM, names[member], costs[member], scores[member]) for member in hull]
    specs = [Spec(id) for id in STATIC_RIVALS]
    for id in cost_methods(trial):
        specs += [Spec.of(id, **{CURVES[id].param: value}) for value in (None, *CURVES[id].values)]
    outcomes = serial_map(lambda spec: run(for_measure(spec, measure, voting)), specs, "Trying settings")
    for spec, outcome in zip(specs, outcomes, strict=True):
        rows.append((spec.id, spec.params_text, outcome.cost, outcome.score(measure)))
    return pd.DataFrame(rows, columns=COLUMNS)
