"""Deciding whether selection helps on this data and pool, and what to keep."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from dessandbox.arrays import TOLERANCE, Floats, first_best
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import FOREST, GUESS, MAJORITY, OWN_ENSEMBLE
from dessandbox.experiment.comparison import central_95, resampled
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.spec import Spec, for_measure
from dessandbox.experiment.trial import Trial
from dessandbox.methods.measures import MEASURES
from dessandbox.methods.registry import METHODS, STATIC
from dessandbox.methods.words import count
from dessandbox.work import serial_map

Scorer = Callable[[Spec], Outcome]
Answer = Literal["helps", "does not help", "too few rows"]

CHAMPION = "champion"
STATIC_RIVALS = ("best", "ensemble", "greedy")
LEAST_ROWS = 20  # or groups; with fewer, bootstrap intervals are too narrow
WORTH_KNOWING = 0.05  # "does not help" requires an interval that rules out a gain of this size


class Contestant(NamedTuple):
    """A method or a model as it was run, with its score on the test rows and on bootstrap samples of them."""

    spec: Spec
    score: float
    draws: Floats


class Gain(NamedTuple):
    """One contestant's lead over another, and the lead's paired 95% interval."""

    gain: float
    low: float
    high: float


class Support(NamedTuple):
    """The test part's effective sample size for a measure (`worth`), and a description of it (`words`)."""

    worth: float
    words: str

    @classmethod
    def of(cls, outcome: Outcome, measure: str) -> "Support":
        rows = len(outcome.truth)
        units = np.arange(rows) if outcome.groups is None else outcome.groups
        worth: float = len(np.unique(units))
        words = count(rows, "test row") + ("" if outcome.groups is None else f" in {count(worth, 'group')}")
        if MEASURES[measure].by_class:
            # The size of a balanced sample whose mean over the classes would have the same variance.
            sizes = np.array([len(np.unique(units[outcome.truth == label])) for label in np.unique(outcome.truth)])
            worth = min(worth, len(sizes) ** 2 / (1 / sizes).sum()) if len(sizes) > 1 else 0
            words += f" ({sizes.min():,} in the rarest class)" if len(sizes) > 1 else " of one class"
        return cls(worth, words)


@dataclass(frozen=True, eq=False)
class Decision:
    """The champion and its rivals on the test rows. `contestants` has them under `CHAMPION` and the rivals' ids."""

    trial: Trial
    measure: str
    candidates: Sequence[Spec]
    contestants: Mapping[str, Contestant]
    support: Support
    voting: str | None = None

    @property
    def rivals(self) -> list[str]:
        return [id for id in self.contestants if id != CHAMPION]

    def gain(self, over: str, of: str = CHAMPION) -> Gain:
        sign, own, other = MEASURES[self.measure].sign, self.contestants[of], self.contestants[over]
        low, high = np.round(central_95(sign * (own.draws - other.draws)), 12).tolist()
        return Gain(sign * (own.score - other.score), low, high)

    @property
    def is_blind(self) -> bool:
        """Whether every G-mean is 0, which happens when each method misses a whole class."""
        return self.measure == "g_mean" and not any(self.contestants[id].score for id in (CHAMPION, *STATIC_RIVALS))

    @property
    def has_intervals(self) -> bool:
        """Whether the test rows can tell contestants apart at all."""
        return self.support.worth >= LEAST_ROWS and not self.is_blind and not np.isnan(self.contestants[CHAMPION].score)

    @property
    def leads_clearly(self) -> bool:
        """Whether the champion's lead has an interval above 0 against every rival but the forest."""
        return all(self.gain(id).low > 0 for id in self.rivals if id != FOREST)

    @cached_property
    def answer(self) -> Answer:
        gains = [self.gain(id) for id in self.rivals if id != FOREST]
        if not self.has_intervals or np.isnan(gains).any():
            return "too few rows"
        if self.leads_clearly:
            return "helps"
        # By the rule of three, fewer rows than this cannot rule out such a gain, even if none is observed.
        most = WORTH_KNOWING if self.support.worth >= 3 / WORTH_KNOWING else -TOLERANCE
        return "does not help" if any(gain.low <= 0 and gain.high <= most for gain in gains) else "too few rows"

    def to_keep(self, answer: Answer, validate: Scorer) -> str:
        """The key of the contestant to keep. Test scores change the choice only where a rival is clearly better."""
        if answer == "helps":
            first = CHAMPION
        elif OWN_ENSEMBLE in self.contestants:
            first = OWN_ENSEMBLE
        else:
            static = [self.contestants[id].spec for id in reversed(STATIC_RIVALS)]
            first = _validates_best(static, validate, self.measure).id
        if not self.has_intervals:
            return first
        better = [id for id in self.rivals if id not in (MAJORITY, GUESS) and self.gain(first, of=id).low > 0]
        # If the table says that the forest clearly beats the champion, nothing with a lower score is kept.
        if FOREST in self.contestants and self.gain(FOREST).high < 0:
            better.append(FOREST)
        return max([first, *better], key=lambda id: MEASURES[self.measure].sign * self.contestants[id].score)


def is_dynamic(spec: Spec) -> bool:
    """Whether a method may pick other members for other instances."""
    return spec.id in METHODS and METHODS[spec.id].family != STATIC and spec.id != "div-acc"


def rivals_of(trial: Trial, measure: str) -> tuple[str, ...]:
    """The ids of all that a verdict scores beside its champion."""
    # Under F1 and G-mean, random guessing scores better than always predicting the majority class.
    blind = (MAJORITY, GUESS) if measure in ("f1", "g_mean") else (MAJORITY,)
    return *trial.own_ensemble, *STATIC_RIVALS, *blind, *([FOREST] if trial.has_features else [])


def decide(
    trial: Trial,
    methods: Iterable[Spec],
    measure: str,
    voting: str | None,
    run: Scorer,
    validate: Scorer,
    with_forest: bool = True,
) -> Decision:
    """Choose among the dynamic `methods` on the validation rows, and score that one and its rivals on the test rows."""
    specs = (for_measure(spec, measure, voting) for spec in methods if is_dynamic(spec))
    candidates = list({str(spec.short()): spec for spec in specs}.values())
    if not candidates:
        raise UserError("A verdict needs a dynamic selection method to judge, such as gate or knora-u.")
    entered = {CHAMPION: _validates_best(candidates, validate, measure)}
    rivals = [id for id in rivals_of(trial, measure) if with_forest or id != FOREST]
    entered |= {id: for_measure(Spec(id), measure, voting) for id in rivals}
    outcomes = [run(spec) for spec in entered.values()]
    results = zip(entered.items(), outcomes, resampled(outcomes, measure), strict=True)
    contestants = {id: Contestant(spec, outcome.score(measure), draws) for (id, spec), outcome, draws in results}
    return Decision(trial, measure, candidates, contestants, Support.of(outcomes[0], measure), voting)


def _validates_best(specs: Sequence[Spec], validate: Scorer, measure: str) -> Spec:
    """The best by cross-validation. One that cannot be validated, as on very few rows, comes last."""

    def merit(spec: Spec) -> Any:
        with suppress(UserError):
            return np.nan_to_num(MEASURES[measure].sign * validate(spec).score(measure), nan=-np.inf)
        return -np.inf

    if len(specs) == 1:
        return specs[0]
    merits = serial_map(merit, specs, "Choosing a method on the validation rows")
    return specs[int(first_best(np.array(merits)))]
