"""Where rows are related, the answer depends on whether future rows will be related to them too."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from dessandbox.data.dataset import Dataset, Relatives
from dessandbox.experiment.decision import CHAMPION, Answer, Decision, decide
from dessandbox.experiment.trial import Trial

# Splits the same rows by other groups, or with None by row, and builds the same pool on that split.
Resplit = Callable[[pd.Series | None], Trial]


class Condition(NamedTuple):
    """Some future `rows`, in words, with the `answer` for them and the champion's `score`."""

    rows: str
    answer: Answer
    score: float

    @classmethod
    def of(cls, rows: str, decision: Decision | None) -> "Condition":
        if decision is None:
            return cls(rows, "too few rows", np.nan)
        return cls(rows, decision.answer, decision.contestants[CHAMPION].score)


def conditions(decision: Decision, data: Dataset, resplit: Resplit) -> tuple[Condition, ...]:
    """The answers for unrelated and for related future rows, or none if the `decision` holds for both."""
    relatives = data.relatives or _declared(data)
    if relatives is None:
        return ()
    if not decision.trial.parts.related_test.any():
        if data.relatives is None or data.groups is None or data.parts is not None:
            return ()
        by_row = _decide_again(decision, resplit(None))
        return Condition.of(relatives.new, decision), Condition.of(relatives.known, by_row)

    # The split separates relatives, because their effect is small or because the parts are named.
    matters_much = data.relatives is not None and data.groups is not None
    if decision.answer != "helps" and not matters_much:
        return ()
    apart = ~decision.trial.parts.related_test
    if data.parts is None and apart.mean() < 0.5 and relatives.groups.nunique() > 1:
        unrelated = _decide_again(decision, resplit(relatives.groups))
        is_confirmed = unrelated.leads_clearly  # few groups will do, since the test rows have shown it already
    elif apart.any():
        unrelated = _decide_again(decision, decision.trial.on_test_rows(apart), same_champion=True)
        is_confirmed = unrelated.answer == "helps"
    else:
        return Condition.of(relatives.new, None), Condition.of(relatives.known, decision)
    if is_confirmed and not matters_much:
        return ()
    return Condition.of(relatives.new, unrelated), Condition.of(relatives.known, decision)


def _declared(data: Dataset) -> Relatives | None:
    if data.groups is None:
        return None
    return Relatives(data.groups, f"new values of {data.groups.name or 'the group'}", "more rows of these")


def _decide_again(decision: Decision, trial: Trial, same_champion: bool = False) -> Decision:
    methods = [decision.contestants[CHAMPION].spec] if same_champion else decision.candidates
    return decide(
        trial, methods, decision.measure, decision.voting, trial.run, trial.cross_validated, with_forest=False
    )
