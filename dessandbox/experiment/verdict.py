"""Does selection help on this data and pool?"""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from dessandbox.data.dataset import Dataset
from dessandbox.experiment.conditions import Condition, Resplit, conditions
from dessandbox.experiment.decision import CHAMPION, Answer, Decision, Scorer, decide
from dessandbox.experiment.saving import Saving, assess_saving
from dessandbox.experiment.seen import check_unseen
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.trial import Trial
from dessandbox.experiment.winner import Winner
from dessandbox.experiment.wording import wording
from dessandbox.methods.measures import MEASURE

CANDIDATES = ("gate", "knora-u", "knora-e", "meta-des", "ola")


class Verdict:
    """Whether selection helps, and what to keep. Print it for the answer in words, with a small table.

    Attributes
    ----------
    answer : {"helps", "does not help", "too few rows"}
        It helps only if the champion's lead has a paired 95% interval above 0 over each of the best member, the plain
        vote, the best static weighting, the commonest class, your own ensemble and, under F1 and G-mean, a blind guess.
        `helps` says so as a boolean. With `conditions`, it is the cautious answer: that for unrelated rows.
    conditions : tuple
        Empty, unless rows are related and no `group` was declared. Then one for unrelated future rows and one for
        related ones, each with its `rows` in words, its `answer` and its `score`.
    champion : str
        The one of `candidates` that did best in cross-validation on the validation rows. The test rows had no say.
    score : float
        The champion's `measure` on the test rows.
    table : pandas.DataFrame
        For each rival, the forest included: its `score`, and the champion's `gain` with its `low` and `high` end.
    winner : Winner
        What to keep, as a fitted scikit-learn classifier: the champion if selection helps, and otherwise your own
        ensemble or the static method that validates best. A rival that is clearly better takes its place.
    saving : Saving or None
        If the members have costs: whether selection `saves` cost, and the `winner` to keep if cost matters.
    """

    def __init__(
        self, decision: Decision, conditions: tuple[Condition, ...], validate: Scorer, saving: Saving | None = None
    ) -> None:
        self.conditions, self.saving = conditions, saving
        self.answer: Answer = conditions[0].answer if conditions else decision.answer
        self._decision, self._keep = decision, decision.to_keep(self.answer, validate)
        self._wording = wording(decision, self._keep, conditions)._replace(saving=saving)
        self.helps = self.answer == "helps"
        self.measure, self.candidates = decision.measure, tuple(map(str, decision.candidates))
        self.champion, self.score = str(decision.contestants[CHAMPION].spec), decision.contestants[CHAMPION].score

    @property
    def table(self) -> pd.DataFrame:
        found = self._decision
        rows = [(found.contestants[id].score, *found.gain(id)) for id in found.rivals]
        return pd.DataFrame(rows, pd.Index(found.rivals, name="rival"), ["score", "gain", "low", "high"])

    @cached_property
    def winner(self) -> Winner:
        return Winner.of(self._decision.trial, self._decision.contestants[self._keep].spec)

    def to_html(self, table: bool = True) -> str:
        """The answer in words, and with `table` the champion's lead over each rival."""
        return (self._wording if table else self._wording._replace(table=[])).html()

    def __repr__(self) -> str:
        return self._wording.text()

    def _repr_html_(self) -> str:
        return self.to_html()


def judge(
    trial: Trial,
    methods: Iterable[Spec],
    measure: str = MEASURE.default,
    voting: str | None = None,
    *,
    unseen: bool = False,
    run: Scorer | None = None,
    validate: Scorer | None = None,
    related: tuple[Dataset, Resplit] | None = None,
) -> Verdict:
    """As `Scene.verdict`. `run` and `validate` stand in for the trial's `run` and `cross_validated`, to use a cache.

    `related` is the data set and a way to split it anew, with which the verdict allows for related rows.
    """
    run, validate = run or trial.run, validate or trial.cross_validated
    if not unseen:
        check_unseen(trial, run)
    decision = decide(trial, methods, measure, voting, run, validate)
    saving = assess_saving(trial, measure, voting, run, validate) if trial.pool.has_costs else None
    return Verdict(decision, conditions(decision, *related) if related else (), validate, saving)
