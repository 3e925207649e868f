"""Does selection help on this data and pool?"""

from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from dessandbox.errors import UserError
from dessandbox.experiment.decision import CHAMPION, Answer, Decision, Scorer, decide
from dessandbox.experiment.seen import check_unseen
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.trial import Trial
from dessandbox.experiment.winner import Winner
from dessandbox.experiment.wording import wording
from dessandbox.methods.measures import MEASURE

CANDIDATES = ("gate", "knora-u", "knora-e", "meta-des", "ola")


class RelatedRowsError(UserError):
    """Selection's lead may be due to named parts that separate related rows."""


class Verdict:
    """Whether selection helps, and what to keep. Print it for the answer in words, with a small table.

    Attributes
    ----------
    answer : {"helps", "does not help", "too few rows"}
        It helps only if the champion's lead has a paired 95% interval above 0 over each of the best member, the plain
        vote, the best static weighting, the commonest class, your own ensemble and, under F1 and G-mean, a blind guess.
        `helps` says so as a boolean.
    champion : str
        The one of `candidates` that did best in cross-validation on the validation rows. The test rows had no say.
    score : float
        The champion's `measure` on the test rows.
    table : pandas.DataFrame
        For each rival, the forest included: its `score`, and the champion's `gain` with its `low` and `high` end.
    winner : Winner
        What to keep, as a fitted scikit-learn classifier: the champion if selection helps, and otherwise your own
        ensemble or the static method that validates best. A rival that is clearly better takes its place.
    """

    def __init__(self, decision: Decision, keep: str) -> None:
        self._decision, self._keep, self._wording = decision, keep, wording(decision, keep)
        self.answer: Answer = decision.answer
        self.helps = self.answer == "helps"
        self.measure, self.candidates = decision.measure, tuple(map(str, decision.candidates))
        self.champion, self.score = str(decision.entries[CHAMPION].spec), decision.entries[CHAMPION].score

    @property
    def table(self) -> pd.DataFrame:
        found = self._decision
        rows = [(found.entries[id].score, *found.gain(id)) for id in found.rivals]
        return pd.DataFrame(rows, pd.Index(found.rivals, name="rival"), ["score", "gain", "low", "high"])

    @cached_property
    def winner(self) -> Winner:
        return Winner.of(self._decision.trial, self._decision.entries[self._keep].spec)

    def __repr__(self) -> str:
        return self._wording.text()

    def _repr_html_(self) -> str:
        return self._wording.html()


def judge(
    trial: Trial,
    methods: Iterable[Spec],
    measure: str = MEASURE.default,
    voting: str | None = None,
    *,
    unseen: bool = False,
    run: Scorer | None = None,
    validate: Scorer | None = None,
) -> Verdict:
    """As `Scene.verdict`. `run` and `validate` stand in for the trial's `run` and `cross_validated`, to use a cache."""
    run, validate = run or trial.run, validate or trial.cross_validated
    if not unseen:
        check_unseen(trial, run)
    decision = decide(trial, methods, measure, voting, run, validate)
    if decision.answer == "helps":
        _check_without_related_rows(decision, voting)
    return Verdict(decision, decision.to_keep(validate))


def _check_without_related_rows(decision: Decision, voting: str | None) -> None:
    """Named parts can separate related rows. Selection must then also help on the test rows that have no relative."""
    trial, apart = decision.trial, ~decision.related
    if apart.all():
        return
    if apart.any():
        rest, champion = trial.on_test_rows(apart), decision.entries[CHAMPION].spec
        if decide(rest, [champion], decision.measure, voting, rest.run, rest.cross_validated).answer == "helps":
            return
    raise RelatedRowsError(
        f"{(~apart).sum():,} of the {len(apart):,} named test rows have related rows, such as copies, in the other "
        "parts. Selection seems to help, but the remaining test rows do not confirm it. "
        'Split at random, with reading={"parts": False} or --no-parts. If the rows are not related, turn grouping off, '
        'with reading={"group": False} or --no-group.'
    )
