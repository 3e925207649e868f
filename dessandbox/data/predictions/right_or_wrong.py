"""Columns that say whether members were right. With the members' answers they give the target away."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints, Labels
from dessandbox.data.predictions.cells import numbers_in, positions
from dessandbox.data.predictions.evidence import MOST, SURE, lead
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.predictions.members import read_members
from dessandbox.data.predictions.source import Source
from dessandbox.errors import UserError

MAX_ROWS = 5000
MAX_UNMARKED = 30  # models among the features; the most accurate are taken
MIN_ROWS = 5  # that differ from a column's usual value; fewer could match by chance
SLIPS = 0.05  # the share of those rows that may disagree
IN_STEP = 0.99  # a rank correlation


def columns_on_who_was_right(
    X: pd.DataFrame, y: pd.Series, saved: pd.DataFrame, marks: Sequence[Mark], labels: Labels
) -> dict[Hashable, str]:
    """The features in `X` that follow from whether the members in `saved` were right, each with the reason.

    Any coding counts: 0 and 1 either way round, words, a number or share of right members, or a member's loss.
    """
    rows = np.flatnonzero(saved.notna().any(axis=1))
    rows = rows[:: len(rows) // MAX_ROWS + 1]
    X, y, saved = X.iloc[rows], y.iloc[rows], saved.iloc[rows]
    if len(rows) < 2 * MIN_ROWS:
        return {}
    truth = positions(y, labels)
    answers = dict(_answers(read_members(saved, y, labels, marks), saved, labels))
    codes = {name: pd.factorize(cells)[0] + 1 for name, cells in X.items()}
    few_valued = {name: own for name, own in codes.items() if own.max() <= len(answers) + X.shape[1] + 2}
    unmarked = {name: said for name in few_valued if _is_prediction(said := positions(X[name], labels), truth)}
    unmarked = dict(sorted(unmarked.items(), key=lambda item: (item[1] != truth).sum())[:MAX_UNMARKED])

    found: dict[Hashable, str] = {}
    marked = {name: _without_ties(*own) for name, own in answers.items()}
    for reason, outcome in _outcomes(marked, unmarked, answers, truth):
        for name, own in few_valued.items():
            if name not in found and _follows(own, outcome):
                found[name] = reason
    for name, cells in X.select_dtypes("number").items():
        for member, (votes, proba) in answers.items() if codes[name].max() > 3 else ():
            if name not in found and _is_loss(numbers_in(cells), votes, proba, truth):
                found[name] = f"it says how close {member!r} came to the true class"
    return found


def _answers(sources: list[Source], saved: pd.DataFrame, labels: Labels) -> Iterator[tuple[str, tuple[Ints, Floats]]]:
    """The members that can be read. Whether a column tracks who was right does not depend on which class is which."""
    for source in sources:
        if len(labels) == 2 and source.label is None and not source.probabilities:
            source = replace(source, probabilities={labels[1]: source.columns[-1]})
        try:
            yield source.name, replace(source, problem="").answers(saved, labels)
        except UserError:  # it is reported when the pool is made
            continue


def _without_ties(votes: Ints, proba: Floats) -> Ints:
    """Rounding may have made a tie of what was a clear vote."""
    is_tied = (proba == proba.max(axis=1, keepdims=True)).sum(axis=1) > 1
    return np.where(is_tied, -1, votes)


def _is_prediction(said: Ints, truth: Ints) -> bool:
    """Whether a feature holds classes, and agrees with the true ones beyond chance."""
    answered = said >= 0
    if answered.mean() <= 0.5:
        return False
    by_chance = np.bincount(said[answered], minlength=truth.max() + 1)[truth].mean() / answered.sum()
    error = np.sqrt(by_chance * (1 - by_chance) / answered.sum())
    return bool((said == truth)[answered].mean() > by_chance + SURE * error)


def _outcomes(
    marked: dict[str, Ints], unmarked: dict[Hashable, Ints], answers: dict[str, tuple[Ints, Floats]], truth: Ints
) -> Iterator[tuple[str, Ints]]:
    """What a column could record about who was right, as a whole number for each row, or -1 where it is unknown."""
    for name, said in (*marked.items(), *unmarked.items()):
        yield f"it says whether {name!r} was right", np.where(said < 0, -1, said == truth)
    if not answers:
        return
    is_clear = np.all([marked[name] == votes for name, (votes, _) in answers.items()], axis=0)
    for everyone in ([*marked.values()], [*marked.values(), *unmarked.values()]):
        counts = np.sum([said == truth for said in everyone], axis=0)
        yield "it follows from how many members were right", np.where(is_clear, counts, -1)
    shape = next(iter(answers.values()))[1].shape
    tally = np.sum([votes[:, None] == np.arange(shape[1]) for votes, _ in answers.values()], axis=0)
    vote = _without_ties(tally.argmax(axis=1), tally)
    yield "it says whether the members' vote was right", np.where(vote < 0, -1, vote == truth)


def _follows(codes: Ints, outcome: Ints) -> bool:
    """Whether the outcome tells the column's value, but for a few slips. Code 0 is a gap, which may be a value too."""
    for rows in (outcome >= 0, (outcome >= 0) & (codes > 0)):
        if not rows.any():
            continue
        width = codes.max() + 1
        table = np.bincount(outcome[rows] * width + codes[rows], minlength=(outcome.max() + 1) * width)
        table = table.reshape(-1, width)
        unusual = rows.sum() - table.sum(axis=0).max()
        if unusual >= MIN_ROWS and rows.sum() - table.max(axis=1).sum() <= SLIPS * unusual:
            return True
    return False


def _is_loss(values: Floats, votes: Ints, proba: Floats, truth: Ints) -> bool:
    """Whether the values rise or fall with the member's probability of the true class, where it is wrong too."""
    chances = proba[np.arange(len(truth)), truth]
    known = np.isfinite(values) & (votes >= 0)
    wrong = known & (votes != truth)
    if wrong.sum() < MIN_ROWS or min(len(np.unique(chances[wrong])), len(np.unique(values[wrong]))) < 3:
        return False
    if abs(lead(values[known], wrong[known])) < SURE:
        return False
    overall, where_wrong = (
        pd.Series(values[rows]).corr(pd.Series(chances[rows]), "spearman") for rows in (known, wrong)
    )
    return bool(abs(overall) >= IN_STEP and np.sign(overall) * where_wrong >= MOST)
