"""Training the gate on the Brier score of its vote, and choosing its two penalties by cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from dessandbox.arrays import Bools, Floats, Ints, first_best
from dessandbox.data.splitting import partition
from dessandbox.methods.gate.records import Records
from dessandbox.work import parallel_map

FOLDS = 3
OWN_PENALTIES = (3, 0.5, 0.08)  # L2 penalties on the members' own scores; the first gives nearly equal weights
RECORD_PENALTY = 0.03  # on the coefficient of overall performance, as a share of the own penalty
LOCALITIES = (0, 0.2, 0.4, 0.6, 0.8, 1)
# A less penalised or more local gate must lower the summed Brier score by this much a step, to guard against chance.
OWN_STEP_COST, LOCAL_STEP_COST = 1, 0.25
STEPS, TRIAL_STEPS = 40, 15  # of L-BFGS, for the gate itself and within cross-validation


def local_penalty(locality: float) -> float:
    """The L2 penalty on the local terms. It falls from 5, for a locality just above 0, to 0.0016 at 1."""
    return 5 ** (1 - 5 * locality) if locality else np.inf


@dataclass(frozen=True, eq=False)
class GateScores:
    """A member's score at a row is its `overall` one, plus its local terms times their `worth`."""

    overall: Floats
    worth: Floats
    solution: Floats  # all parameters, for a warm start

    def at(self, terms: Floats) -> Floats:
        return self.overall + np.einsum("t,tim->im", self.worth, terms)


@dataclass(frozen=True, eq=False)
class Rows:
    """Some validation rows in single precision, which halves the time of a fit. The class axis comes first."""

    ballots: Floats
    truth: Floats
    terms: Floats
    overall: Floats

    @classmethod
    def of(cls, records: Records, ballots: Floats, y: Ints, neighbours: Sequence[Ints], rows: Bools) -> "Rows":
        own = rows if records.known[rows].all() else None
        chosen = ballots if rows.all() else ballots[rows]
        terms = records.terms(chosen, [near[rows] for near in neighbours], own, np.float32)
        truth: Any = np.eye(ballots.shape[2], dtype=np.float32)[:, y[rows]]
        return cls(np.ascontiguousarray(chosen.transpose(2, 0, 1), np.float32), truth, terms, records.overall)

    def error(self, scores: GateScores) -> float:
        """The Brier score of the vote, summed over the rows."""
        vote = np.einsum("cim,im->ci", self.ballots, softmax(scores.at(self.terms), axis=1))
        return float(((vote - self.truth) ** 2).sum())

    def fit(self, own_penalty: float, locality: float, steps: int, start: GateScores | None = None) -> GateScores:
        """Minimise the error plus L2 penalties on the members' own scores and on the coefficients."""
        size, terms = len(self.overall), self.terms.reshape(len(self.terms), -1)
        penalties = [*[own_penalty] * size, RECORD_PENALTY * own_penalty, *[local_penalty(locality)] * len(terms)]
        scale = np.power(penalties, -0.5)  # the search runs in units in which every penalty is 1

        def scores(solution: Floats) -> GateScores:
            return GateScores(solution[:size] + solution[size] * self.overall, solution[size + 1 :], solution)

        def objective(point: Floats) -> tuple[float, Floats]:
            now = scores(point * scale)
            slopes, error = self._local_slopes(now, terms) if locality else self._static_slopes(now)
            by_member, by_term = slopes
            return error + float(point @ point) / 2, np.r_[by_member, by_member @ self.overall, by_term] * scale + point

        first = np.zeros(len(scale)) if start is None else start.solution * np.sqrt(np.where(scale > 0, penalties, 0))
        found = minimize(objective, first, jac=True, method="L-BFGS-B", options={"maxiter": steps, "ftol": 1e-4})
        return scores(found.x * scale)

    def _static_slopes(self, scores: GateScores) -> tuple[tuple[Floats, Floats], float]:
        weights, ballots = softmax(scores.overall), self.ballots.reshape(-1, len(self.overall))
        misses = ballots @ weights.astype(np.float32) - self.truth.ravel()
        pulls = 2 * misses @ ballots
        return (weights * (pulls - weights @ pulls), np.zeros(len(self.terms))), float(misses @ misses)

    def _local_slopes(self, scores: GateScores, terms: Floats) -> tuple[tuple[Floats, Floats], float]:
        weights = (scores.worth.astype(np.float32) @ terms).reshape(self.terms.shape[1:])
        weights += scores.overall.astype(np.float32)
        weights -= weights.max(axis=1, keepdims=True)
        np.exp(np.maximum(weights, -30, out=weights), out=weights)  # subnormal numbers would be slow
        totals = weights.sum(axis=1)
        vote = np.einsum("cim,im->ci", self.ballots, weights) / totals
        misses = vote - self.truth
        pulls = 2 * misses / totals
        slopes = np.einsum("cim,ci->im", self.ballots, pulls)
        slopes -= (vote * pulls).sum(axis=0)[:, None]
        slopes *= weights
        return (slopes.sum(axis=0), terms @ slopes.ravel()), float((misses**2).sum())


def train(
    records: Records,
    ballots: Floats,
    y: Ints,
    neighbours: Sequence[Ints],
    locality: float | None,
    seed: int,
    groups: Ints | None,
) -> tuple[GateScores, float]:
    """The gate's scores, and its locality, which cross-validation chooses unless it is given."""

    def pair(held: Bools) -> list[Rows]:
        """A fold's training and test rows. Test rows are used neither as neighbours nor for overall performance."""
        return [Rows.of(replace(records, known=~held), ballots, y, neighbours, rows) for rows in (~held, held)]

    folds = [np.isin(np.arange(len(y)), fold) for fold in partition(y, [1] * FOLDS, seed, groups)]
    pairs = list(parallel_map(pair, [held for held in folds if 0 < held.sum() < len(y)], "Scoring the members"))
    errors = [sum(test.error(rest.fit(one, 0, TRIAL_STEPS)) for rest, test in pairs) for one in OWN_PENALTIES]
    own_penalty = OWN_PENALTIES[_best_step(errors, OWN_STEP_COST)]
    if locality is None:
        locality = _best_locality(pairs, own_penalty)
    del pairs
    everything = Rows.of(records, ballots, y, neighbours, records.known)
    return everything.fit(own_penalty, locality, STEPS), float(locality)


def _best_locality(pairs: Sequence[Sequence[Rows]], own_penalty: float) -> float:
    """Try increasing localities, each with a warm start from the last, until the held-out error rises."""
    fits: list[GateScores | None] = [None] * len(pairs)
    errors: list[float] = []

    def held_out_error(locality: float, fold: int) -> float:
        rest, test = pairs[fold]
        fits[fold] = scores = rest.fit(own_penalty, locality, TRIAL_STEPS, fits[fold])
        return test.error(scores)

    for locality in LOCALITIES:
        errors.append(sum(parallel_map(partial(held_out_error, locality), range(len(pairs)), "Choosing the locality")))
        if len(errors) > 1 and errors[-1] > errors[-2]:
            break
    return LOCALITIES[_best_step(errors, LOCAL_STEP_COST)]


def _best_step(errors: Sequence[float], cost: float) -> int:
    return int(first_best(-(errors + cost * np.arange(len(errors)))))
