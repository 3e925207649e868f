"""Does selection help on this data and pool?"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from dessandbox.arrays import TOLERANCE, Floats, Labels, first_best
from dessandbox.data.encoding import Encoder
from dessandbox.errors import UserError
from dessandbox.experiment.comparison import central_95, resampled
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.spec import Spec, display_name, with_voting
from dessandbox.experiment.trial import Trial
from dessandbox.methods.base import Method
from dessandbox.methods.measures import MEASURE, MEASURES, Measure
from dessandbox.methods.registry import METHODS, STATIC
from dessandbox.methods.selection import Selection
from dessandbox.methods.words import count
from dessandbox.pool.table import raw_table
from dessandbox.work import serial_map

Scorer = Callable[[Spec], Outcome]
Answer = Literal["helps", "does not help", "too few rows"]

CANDIDATES = ("gate", "knora-u", "knora-e", "meta-des", "ola")
STATIC_RIVALS = {"best": "the best member", "ensemble": "the plain vote", "greedy": "the best static weighting"}
FOREST, MAJORITY = "random-forest", "majority"
LEAST_ROWS = 20  # or groups; a bootstrap of fewer is too sure of itself
WORTH_KNOWING = 0.05  # while a gain as large as this is still possible, the rows are too few to say no


class Gain(NamedTuple):
    """The champion's lead over a rival with this `score`, and the lead's paired 95% interval."""

    score: float
    gain: float
    low: float
    high: float


class Support(NamedTuple):
    """How many independent rows the test part is `worth` to a measure, and that part in `words`."""

    worth: float
    words: str

    @classmethod
    def of(cls, outcome: Outcome, measure: str) -> "Support":
        rows = len(outcome.truth)
        units = np.arange(rows) if outcome.groups is None else outcome.groups
        worth: float = len(np.unique(units))
        words = count(rows, "test row") + ("" if outcome.groups is None else f" in {count(worth, 'group')}")
        if MEASURES[measure].by_class:
            # A mean over classes is as uncertain as that many even rows would make it.
            sizes = np.array([len(np.unique(units[outcome.truth == label])) for label in np.unique(outcome.truth)])
            worth = min(worth, len(sizes) ** 2 / (1 / sizes).sum()) if len(sizes) > 1 else 0
            words += f" ({sizes.min():,} in the rarest class)" if len(sizes) > 1 else " of one class"
        return cls(worth, words)


@dataclass(frozen=True, eq=False)
class Winner:
    """A fitted method that takes rows in the data's own columns. `joblib.dump` keeps it, with its pool.

    Attributes
    ----------
    spec : str
        The method's id and parameters.
    method : Method
    """

    spec: str
    method: Method = field(repr=False)
    _encoder: Encoder = field(repr=False)
    _takes_raw: bool = field(repr=False)

    @property
    def classes_(self) -> Labels:
        return self.method.classes_

    def select(self, rows: pd.DataFrame) -> Selection:
        """Who votes on each row. Further columns, such as the target, are ignored."""
        table = raw_table(self._encoder, pd.DataFrame([rows]) if isinstance(rows, pd.Series) else rows)
        return self.method.select(self.method.pool_.outputs(table) if self._takes_raw else table.numbers())

    def predict(self, rows: pd.DataFrame) -> Labels:
        """A label for each row."""
        return self.select(rows).labels

    def predict_proba(self, rows: pd.DataFrame) -> Floats:
        """Each class's share of the vote, in the order of `classes_`."""
        return self.select(rows).proba


@dataclass(frozen=True, eq=False)
class Verdict:
    """Whether selection helps. Its `str()` is the answer in words.

    Attributes
    ----------
    answer : {"helps", "does not help", "too few rows"}
        It helps only if the champion's lead over the best member, the plain vote, the best static weighting and
        the commonest class has a paired 95% interval above 0 each time. `helps` says the same as a boolean.
    champion : str
        The one of `candidates` that did best in cross-validation on the validation rows. The test rows had no say.
    table : pandas.DataFrame
        For each rival, the forest included: its `score`, and the champion's `gain` with its `low` and `high` end.
    winner : Winner
        What to keep: the champion if selection helps, and otherwise the static method that validates best.
    """

    champion: str
    candidates: tuple[str, ...]
    measure: str
    score: float
    _gains: Mapping[str, Gain]
    _support: Support
    _trial: Trial
    _static: Sequence[Spec]

    @property
    def helps(self) -> bool:
        return self.answer == "helps"

    @property
    def answer(self) -> Answer:
        plain = [gain for id, gain in self._gains.items() if id != FOREST]
        if self._support.worth < LEAST_ROWS or np.isnan(plain).any() or self._is_blind:
            return "too few rows"
        if all(gain.low > 0 for gain in plain):
            return "helps"
        # Even with no row fixed, fewer rows than this leave room for such a gain, by the rule of three.
        most = WORTH_KNOWING if self._support.worth >= 3 / WORTH_KNOWING else -TOLERANCE
        return "does not help" if any(gain.low <= 0 and gain.high <= most for gain in plain) else "too few rows"

    @property
    def _is_blind(self) -> bool:
        """One missed class makes a G-mean 0, however good the rest."""
        scores = [self.score, *(self._gains[id].score for id in STATIC_RIVALS)]
        return self.measure == "g_mean" and not any(scores)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self._gains.values(), index=pd.Index(self._gains, name="rival"))

    @cached_property
    def winner(self) -> Winner:
        spec = (
            Spec.parse(self.champion)
            if self.helps
            else _champion(self._static, self._trial.cross_validated, self.measure)
        )
        return Winner(str(spec), self._trial.fitted(spec), self._trial.parts.encoder, self._trial.takes_raw)

    def __str__(self) -> str:
        measure, rows = MEASURES[self.measure], self._support.words
        opening = {
            "helps": "Selection helps here.",
            "does not help": "Selection does not help here, so a static ensemble will do.",
            "too few rows": "Too few rows to tell whether selection helps.",
        }[self.answer]
        if np.isnan(self.score):
            return f"{opening} {measure.title} is not defined on these {rows}."
        if self._is_blind:
            return f"{opening} On these {rows} every method misses a whole class, so every G-mean is 0."
        chosen = f", the best of {len(self.candidates)} on the validation rows," if self.candidates[1:] else ""
        score = _score(measure, self.score) + ("" if self.measure == MEASURE.default else f" in {measure.noun}")
        score += " (lower is better)" if measure.sign < 0 else ""
        rivals = dict(STATIC_RIVALS)
        if self._gains[MAJORITY].low <= 0:
            rivals[MAJORITY] = "always saying the commonest class"
        if self._support.worth < LEAST_ROWS:  # an interval would look surer than it is
            beside = ", ".join(f"{name} {_score(measure, self._gains[id].score)}" for id, name in rivals.items())
            return (
                f"{opening} On {rows}, {display_name(self.champion)} scores {score}, {beside}. {self._forest(measure)}"
            )
        (name, gain), *others = ((name, self._gains[id]) for id, name in rivals.items())
        unit = " points" if measure.share else ""
        *leads, last = [
            f"{_lead(measure, gain, unit)} {name} (95% interval of its lead: {_interval(measure, gain)})",
            *(f"{_lead(measure, gain)} {name} ({_interval(measure, gain)})" for name, gain in others),
        ]
        return (
            f"{opening} {display_name(self.champion)}{chosen} scores {score} on {rows}: {', '.join(leads)} and {last}. "
            f"{self._forest(measure)}"
        )

    __repr__ = __str__

    def _forest(self, measure: Measure) -> str:
        forest = self._gains[FOREST]
        trained = self._trial.pool.cross_fitted or len(self._trial.parts.y_train)
        name = "A plain random forest" if trained else "A random forest, given only the validation rows,"
        if self._support.worth < LEAST_ROWS:
            return f"{name} scores {_score(measure, forest.score)}."
        clear = forest.high < 0 or forest.low > 0
        how = "within luck of that" if not clear else "clearly better" if forest.gain < 0 else "clearly worse"
        own = forest._replace(low=-forest.high, high=-forest.low)
        return (
            f"{name} scores {_score(measure, forest.score)}, which is {how} (its own lead: {_interval(measure, own)})."
        )


def _score(measure: Measure, value: float) -> str:
    return f"{value:.1%}" if measure.share else f"{value:.3f}"


def _difference(measure: Measure, value: float, sign: str = "") -> str:
    return (f"{100 * value:{sign}z.1f}" if measure.share else f"{value:{sign}z.3f}").replace("-", "−")


def _lead(measure: Measure, gain: Gain, unit: str = "") -> str:
    if abs(gain.gain) <= TOLERANCE:
        return "level with"
    return f"{_difference(measure, abs(gain.gain))}{unit} {'ahead of' if gain.gain > 0 else 'behind'}"


def _interval(measure: Measure, gain: Gain) -> str:
    return f"{_difference(measure, gain.low, '+')} to {_difference(measure, gain.high, '+')}"


def is_dynamic(spec: Spec) -> bool:
    """Whether a method may pick other members for other instances."""
    return spec.id in METHODS and METHODS[spec.id].family != STATIC and spec.id != "div-acc"


def judge(
    trial: Trial,
    methods: Iterable[Spec],
    measure: str = MEASURE.default,
    run: Scorer | None = None,
    validate: Scorer | None = None,
) -> Verdict:
    """Choose among the dynamic `methods` on the validation rows, and test that one against plain rivals.

    `run` and `validate` stand in for the trial's `run` and `cross_validated`, where their results are remembered.
    """
    run, validate = run or trial.run, validate or trial.cross_validated
    # Shares of a hard vote would lose by their coarseness alone.
    voting = "soft" if MEASURES[MEASURE.check(measure)].reads_proba else None
    candidates = list(dict.fromkeys(with_voting(spec, voting) for spec in methods if is_dynamic(spec)))
    if not candidates:
        raise UserError("A verdict needs a dynamic selection method to judge, such as gate or knora-u.")
    champion = _champion(candidates, validate, measure)
    rivals = {id: with_voting(Spec(id), voting) for id in (*STATIC_RIVALS, MAJORITY, FOREST)}
    outcome = run(champion)
    own = resampled(outcome, measure)
    gains = {id: _gain(outcome, own, run(spec), measure) for id, spec in rivals.items()}
    static, names = [rivals[id] for id in reversed(STATIC_RIVALS)], tuple(map(str, candidates))
    return Verdict(
        str(champion), names, measure, outcome.score(measure), gains, Support.of(outcome, measure), trial, static
    )


def _champion(specs: Sequence[Spec], validate: Scorer, measure: str) -> Spec:
    """The best by cross-validation. One that cannot be validated, as on very few rows, comes last."""

    def merit(spec: Spec) -> Any:
        with suppress(UserError):
            return np.nan_to_num(MEASURES[measure].sign * validate(spec).score(measure), nan=-np.inf)
        return -np.inf

    if len(specs) == 1:
        return specs[0]
    merits = serial_map(merit, specs, "Choosing a method on the validation rows")
    return specs[int(first_best(np.array(merits)))]


def _gain(outcome: Outcome, draws: Floats, rival: Outcome, measure: str) -> Gain:
    """Both are scored on the same bootstrap samples, of which the champion's scores are `draws`."""
    sign = MEASURES[measure].sign
    low, high = np.round(central_95(sign * (draws - resampled(rival, measure))), 12).tolist()
    return Gain(rival.score(measure), sign * (outcome.score(measure) - rival.score(measure)), low, high)
