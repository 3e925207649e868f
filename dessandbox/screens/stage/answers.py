"""A method's explanations for many instances, as the columns that the browser looks up."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from dessandbox.arrays import Floats, Ints, Labels
from dessandbox.methods.base import Method
from dessandbox.methods.evidence import (
    MAX_LINES,
    MAX_MARKED,
    Evidence,
    LabelModel,
    Neighbourhood,
    Search,
    Step,
    Turns,
    WeightParts,
)
from dessandbox.methods.selection import Explanation
from dessandbox.methods.ties import is_shared
from dessandbox.methods.words import closest
from dessandbox.pool.abstentions import NO_VOTE, codes_of
from dessandbox.pool.outputs import Outputs
from dessandbox.screens.stage.packing import Content, rounded
from dessandbox.work import report

MAX_CANDIDATES = 6
MIN_RANKED = 30  # a search's picture has at least so many rows in order of distance
DECIDERS = ("selection", "pool", "knn")
PERCENT, VOTES, WEIGHTED_VOTES = range(3)

# For an instance, given its position: further lists, and the steps that take the place of the evidence's own.
OwnPicture = Callable[[int, Explanation], tuple[Content, list[Step]]]


def answers(
    method: Method, rows: Outputs, classes: Labels, *, paths: bool = True, more: OwnPicture | None = None
) -> Content:
    """Everything that the stage shows of `method` for each of `rows`. Without `paths`, a search keeps only its ends."""
    found: list[Content] = []
    for done, explained in enumerate(method.explain_each(rows)):
        found.append(_vote(explained, method.voting) | _evidence(explained, paths))
        further, steps = more(done, explained) if more else ({}, explained.evidence.walkthrough)
        found[-1]["lists"] |= further
        found[-1]["stepTexts"] = [step.text for step in steps]
        found[-1]["stepLayers"] = [" ".join(step.layers) for step in steps]
        if done % 16 == 0 or more:
            report("Explaining", done, len(rows))

    def column(name: str) -> Any:
        return np.array([one[name] for one in found])

    codes = np.searchsorted(classes, method.classes_)
    amounts = np.zeros((len(rows), len(classes)), dtype=int)
    amounts[:, codes] = column("amounts")
    sentences: dict[str, int] = {}  # most instances share theirs, so each is sent once

    def places(texts: Sequence[str]) -> Ints:
        return np.array([sentences.setdefault(text, len(sentences)) for text in texts])

    content = {
        "label": unsigned(codes_of(column("label"), classes), classes),
        "amounts": amounts,
        "inTie": is_shared(column("credit")),
        "competence": rounded(column("competence")),
        **{name: places([one[name] for one in found]) for name in ("summary", "rowsName")},
        **{name: _ragged([places(one[name]) for one in found]) for name in ("stepTexts", "stepLayers")},
        "sentences": list(sentences),
        "sumsToOne": isinstance(explained.evidence, WeightParts),
        "measure": explained.evidence.measure,
        **{name: column(name) for name in ("selected", "unit", "decider", "tied")},
    }
    lists = dict.fromkeys(name for one in found for name in one["lists"])
    content["lists"] = {name: _ragged([one["lists"].get(name) for one in found]) for name in lists}
    return content | _shared(explained.evidence)


def unsigned(codes: Ints, classes: Labels) -> Ints:
    """Class indices as the browser gets them: no answer is the index after the last class."""
    return np.where(codes == NO_VOTE, len(classes), codes).astype(np.min_scalar_type(len(classes)))


def tally(explained: Explanation, voting: str) -> tuple[Ints, int]:
    """How much of the vote each class has, and the unit: votes where they can be counted, and otherwise percent."""
    weights = explained.weights * (explained.votes != NO_VOTE)
    if not explained.answered:
        return np.zeros(len(explained.classes), dtype=int), VOTES
    if voting == "soft" or explained.decided_by == "knn" or (weights % 1).any():
        unit, total = PERCENT, 100
    else:
        unit, total = WEIGHTED_VOTES if weights.max() > 1 else VOTES, weights.sum()
    return (explained.proba * total).round().astype(int), unit


def _vote(explained: Explanation, voting: str) -> Content:
    amounts, unit = tally(explained, voting)
    return {
        "label": explained.label,
        "amounts": amounts,
        "unit": unit,
        "decider": DECIDERS.index(explained.decided_by),
        "tied": explained.tied,
        "selected": explained.selected,
        "credit": explained.credit,
        "competence": explained.competence,
        "summary": explained.evidence.summary,
        "rowsName": explained.evidence.rows_name,
    }


def _evidence(explained: Explanation, paths: bool) -> Content:
    evidence = explained.evidence
    if isinstance(evidence, Neighbourhood):
        return {"lists": _neighbourhood(evidence)}
    if isinstance(evidence, Search):
        return {"lists": _search(evidence, explained.competence, paths)}
    if isinstance(evidence, Turns):
        return {"lists": {"turns": evidence.members, "threshold": np.array([evidence.threshold])}}
    if isinstance(evidence, WeightParts):
        return {"lists": {"overall": evidence.overall} if evidence.local.any() else {}}
    return {"lists": _label_model(evidence) if isinstance(evidence, LabelModel) else {}}


def _neighbourhood(evidence: Neighbourhood) -> Content:
    lists = {"rows": evidence.rows[:MAX_MARKED].copy(), "near": np.array([len(evidence.rows)])}
    if evidence.row_weights is not None and len(evidence.rows):
        lists["sizes"] = _sizes(evidence.row_weights)
    if not (counted := evidence.counted[:MAX_LINES]).all():
        lists["counted"] = counted.flatten()
    if evidence.columns:
        lists["columns"] = np.concatenate(list(evidence.columns.values()), dtype=float)
    return lists


def _search(search: Search, accuracy: Floats, paths: bool) -> Content:
    n_near = 0 if search.distances is None else np.count_nonzero(search.near)
    rows = search.order[: min(max(n_near, MIN_RANKED), MAX_MARKED) if n_near else 0].copy()
    steps = slice(None) if paths else [0, -1]
    broke_tie = search.broke_tie
    lists = {
        "rows": rows,
        "near": np.array([n_near]),
        "start": search.start,
        "tiedEntrants": search.tied_entrants(accuracy),
        "swaps": np.array([len(search.left), broke_tie.sum()]),
        **{name: getattr(search, name)[steps].round(3) for name in ("accuracy", "diversity", "objective")},
    }
    if n_near and np.ptp(search.near[rows[:n_near]]):
        lists["sizes"] = _sizes(search.near[rows[:n_near]])
    if paths:
        lists |= {"steps": search.steps, "left": search.left, "entered": search.entered, "brokeTie": broke_tie}
    return lists


def _label_model(evidence: LabelModel) -> Content:
    if evidence.candidates is None or evidence.scores is None:
        return {} if evidence.threshold is None else {"threshold": np.array([evidence.threshold], dtype=float)}
    best = evidence.best_candidates(MAX_CANDIDATES)
    return {"candidates": evidence.candidates[best].ravel(), "scores": evidence.scores[best].astype(float).round(3)}


def _sizes(weights: Floats) -> Ints:
    """From 0 to 15, so that a mark's area follows its row's weight."""
    return (15 * np.sqrt(weights[:MAX_MARKED] / (weights.max() or 1))).round().astype(int)


def _ragged(lists: Sequence[Any]) -> Content:
    """Lists of any length, end to end. An instance that has none gets an empty one."""
    values = np.concatenate([one for one in lists if one is not None])
    lengths = np.array([0 if one is None else len(one) for one in lists])
    return {"values": rounded(values) if values.dtype.kind == "f" else values, "lengths": lengths}


def _shared(evidence: Evidence) -> Content:
    """What is the same for every instance."""
    if isinstance(evidence, Neighbourhood):
        return {"columnNames": list(evidence.columns), "closest": closest(evidence.metric)}
    if isinstance(evidence, Search):
        return {"closest": closest(evidence.metric)}
    return {"scoreName": evidence.score_name} if isinstance(evidence, LabelModel) else {}


def outlines(evidence: Evidence, points: Floats) -> Floats:
    """A closed line round each cluster of the validation rows at `points`, with a row of NaN after it."""
    pieces = [np.empty((0, 2))]
    if isinstance(evidence, Neighbourhood) and evidence.clusters is not None:
        for cluster in np.unique(evidence.clusters):
            corners = _hull(points[evidence.clusters == cluster])
            pieces += [corners, corners[:1], np.full((1, 2), np.nan)]
    return np.vstack(pieces)


def _hull(points: Floats) -> Floats:
    try:
        return points[ConvexHull(points).vertices]
    except QhullError:  # under three points, or all in a line
        return points
