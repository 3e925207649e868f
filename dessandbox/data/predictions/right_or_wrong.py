"""Columns that say whether members were right. With the members' answers they give the target away."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats, Ints, Labels
from dessandbox.data.predictions.cells import numbers_in, positions
from dessandbox.data.predictions.evidence import MOST, SURE, agreement, graded_as_wrong, lead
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

    Any coding counts: 0 and 1 either way round, words, TP and FN, a number of right members, a loss or a residual.
    """
    rows = np.flatnonzero(saved.notna().any(axis=1))
    rows = rows[:: len(rows) // MAX_ROWS + 1]
    X, y, saved = X.iloc[rows], y.iloc[rows], saved.iloc[rows]
    if len(rows) < 2 * MIN_ROWS:
        return {}
    truth = positions(y, labels)
    answers = dict(_answers(read_members(saved, y, labels, marks), saved, labels))
    codes = {name: pd.factorize(cells)[0] + 1 for name, cells in X.items()}
    most_values = max(len(answers) + X.shape[1] + 2, min(len(labels) ** 2 + 1, len(rows) // (2 * MIN_ROWS)))
    few_valued = {name: own for name, own in codes.items() if own.max() <= most_values}
    marked = {name: _without_ties(*own) for name, own in answers.items()}
    vote = _vote(answers, len(labels)) if answers else np.full(len(truth), -1)
    unmarked = _unmarked_predictions(X[list(few_valued)], labels, truth, vote)

    found: dict[Hashable, str] = {}
    voters: list[tuple[str, Hashable, Ints]] = [(repr(name), None, said) for name, said in marked.items()]
    voters += [(repr(column), column, said) for column, said in unmarked.items()]
    voters += [("the members' vote", None, vote)]
    for voter, column, said in voters:
        # With classes 0 and 1, a prediction also says whether its grades "were right". The likelier one comes first.
        if column in found:
            continue
        for name, own in few_valued.items():
            if name not in found and _grades(own, said, truth):
                found[name] = f"it says whether {voter} was right"
    others = [said for column, said in unmarked.items() if column not in found]
    for counts in _counts_of_right(marked, others, answers, truth):
        for name, own in few_valued.items():
            if name not in found and _follows(own, counts):
                found[name] = "it follows from how many members were right"
    for name, cells in X.select_dtypes("number").items():
        for member, (votes, proba) in answers.items() if codes[name].max() > 3 else ():
            values = numbers_in(cells)
            if name not in found and any(_is_loss(own, votes, proba, truth) for own in (values, np.abs(values))):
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


def _unmarked_predictions(X: pd.DataFrame, labels: Labels, truth: Ints, vote: Ints) -> dict[Hashable, Ints]:
    """The features that hold classes and agree with the true ones beyond chance.

    Those that best agree with both the truth and the members' `vote` come first.
    """
    said = {name: own for name, cells in X.items() if ((own := positions(cells, labels)) >= 0).mean() > 0.5}
    leads = {name: agreement(own, truth)[1] for name, own in said.items()}
    likely = [name for name in said if leads[name] > SURE]
    likely.sort(key=lambda name: leads[name] + agreement(said[name], vote)[1], reverse=True)
    return {name: said[name] for name in likely[:MAX_UNMARKED]}


def _vote(answers: dict[str, tuple[Ints, Floats]], n_classes: int) -> Ints:
    tally = np.sum([votes[:, None] == np.arange(n_classes) for votes, _ in answers.values()], axis=0)
    return _without_ties(tally.argmax(axis=1), tally)


def _counts_of_right(
    marked: dict[str, Ints], unmarked: list[Ints], answers: dict[str, tuple[Ints, Floats]], truth: Ints
) -> Iterator[Ints]:
    """How many were right in each row, without and with the `unmarked`, or -1 where that is unknown."""
    if not answers:
        return
    is_clear = np.all([marked[name] == votes for name, (votes, _) in answers.items()], axis=0)
    for everyone in ([*marked.values()], [*marked.values(), *unmarked]):
        yield np.where(is_clear, np.sum([said == truth for said in everyone], axis=0), -1)


def _grades(codes: Ints, said: Ints, truth: Ints) -> bool:
    """Whether the column says which answers were right, even imperfectly.

    A topic can mark where a model only guesses. Rows where it does worse than guessing were picked by their answers.
    """
    for own in (codes, codes - 1):  # with a gap as a value, and without
        rows = graded_as_wrong(own, said, truth)
        if agreement(said[rows], truth[rows])[1] < -SURE:
            return True
    return _follows(codes, np.where(said < 0, -1, said == truth))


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
