"""Methods that score a member on every validation row, and average with weights exp(-distance^2)."""

import numpy as np
from scipy.special import betainc, entr, softmax

from dessandbox.arrays import Bools, Floats, chunks
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.local.base import K_FOR_OPTIONS, Judgement, LocalMethod, Region
from dessandbox.methods.memory import Needs, Shape, distance_needs
from dessandbox.methods.registry import MANY, register
from dessandbox.work import parallel_map, report

BLOCK_CELLS = 2**20  # probabilities that are scored at once
GRID_POINTS = 20  # at which RRC compares its beta variables
SUPPORTS_PER_CHUNK = 4000

WOLOSZYNSKI = (
    "Woloszynski and Kurzynski (2009), On a new measure of classifier competence applied to the design of "
    "multiclassifier systems."
)


def _rule(source: str, threshold: str) -> str:
    return rf"\frac{{\sum_v s_{{mv}} e^{{-d_v^2}}}}{{\sum_v e^{{-d_v^2}}}} > {threshold}, \quad s_{{mv}} = {source}"


class PotentialMethod(LocalMethod):
    """Averages competences over all validation rows. A subclass implements `_source`.

    Attributes
    ----------
    source_ : ndarray of shape (validation rows, members)
        Each member's competence on each validation row.
    """

    k: int = param(K_FOR_OPTIONS)
    must_beat_chance = False

    def _source(self, proba: Floats, right: Bools) -> Floats:
        """Some members' competence on each validation row, from their probabilities and where they are right."""
        raise NotImplementedError

    def _needs(self, shape: Shape) -> Needs:
        per_member = shape.validation_rows * shape.classes
        block = min(shape.members * per_member, max(BLOCK_CELLS, per_member))
        # Scoring a block takes up to seven arrays of its size, in RRC's search for distinct cells.
        own = Needs(held=shape.answers + 7 * block, per_instance=2 * shape.validation_rows, proba=True)
        return super()._needs(shape) + own + distance_needs(shape, self.metric)

    def _learn(self) -> None:
        super()._learn()
        proba, size = self.validation_.proba, len(self.pool_)
        self.source_ = np.empty(self.right_.shape)
        for block in chunks(size, BLOCK_CELLS // proba[:, 0].size):
            report("Scoring the members", block.start, size)
            self.source_[:, block] = self._source(proba[:, block], self.right_[:, block])
        self.source_[~self.validation_.voted] = 0 if self.must_beat_chance else -1  # as for a certain, wrong answer

    def _judge(self, region: Region) -> Judgement:
        potential = softmax(-(region.all_distances**2), axis=1)  # cannot underflow to all zeros
        competence = potential @ self.source_
        threshold = 1 / len(self.classes_) if self.must_beat_chance else 0
        chosen = region.above(competence, threshold)

        def summary(i: int) -> str:
            return (
                f"The region is {words.count(len(self.y_), 'validation row')}; "
                f"the {words.closest(self.metric)} carries {potential[i].max():.1%} of the weight. "
                f"Competences run {region.span(competence, i)}, and the threshold of "
                f"{threshold:.2g} lets {words.members(chosen[i])} through."
            )

        return Judgement(chosen, competence, "Competence", summary, row_weights=potential)


@register(
    "rrc",
    "RRC",
    MANY,
    reference="Woloszynski and Kurzynski (2011), A probabilistic model of classifier competence for dynamic "
    "ensemble selection.",
    rule=_rule(r"P(\text{a randomised } m \text{ is right on } v)", "1/C"),
)
class RandomizedReference(PotentialMethod):
    """Scores a member on each validation row by how often a randomised copy of it would be right there.
    Scores are averaged with more weight on nearer rows, and members above 1 / classes vote.
    """

    must_beat_chance = True

    def _needs(self, shape: Shape) -> Needs:
        return super()._needs(shape) + Needs(per_worker=4 * GRID_POINTS * max(SUPPORTS_PER_CHUNK, shape.classes))

    def _source(self, proba: Floats, right: Bools) -> Floats:
        n_rows, size, n_classes = proba.shape
        # With the true class first, equal probabilities give equal scores. Trees give few distinct ones.
        order = (self.y_[:, None] + np.arange(n_classes)) % n_classes
        supports = np.take_along_axis(proba, order[:, None, :], axis=2).reshape(-1, n_classes).clip(0, 1)
        distinct, cell = np.unique(supports.view(f"V{8 * n_classes}").ravel(), return_inverse=True)
        distinct = distinct.view(float).reshape(-1, n_classes)
        parts = parallel_map(
            lambda part: _first_wins(distinct[part]),
            chunks(len(distinct), SUPPORTS_PER_CHUNK // n_classes),
            "Randomising members",
        )
        return np.concatenate(list(parts))[cell].reshape(n_rows, size)


def _first_wins(supports: Floats) -> Floats:
    """The chance that the first of independent beta variables with these means is the largest."""
    n_classes = supports.shape[1]
    a = n_classes * supports[:, :, None]
    cdf = betainc(np.maximum(a, 1e-20), np.maximum(n_classes - a, 1e-20), np.linspace(0, 1, GRID_POINTS))
    others_below = ((cdf[:, 1:, :-1] + cdf[:, 1:, 1:]) / 2).prod(axis=1)
    return (np.diff(cdf[:, 0]) * others_below).sum(axis=1)


@register(
    "des-kl",
    "DES-KL",
    MANY,
    reference="Woloszynski, Kurzynski, Podsiadlo and Stachowiak (2012), A measure of competence based on random "
    "classification for dynamic ensemble selection; in DESlib's form.",
    rule=_rule(r"\pm 1 + H(P_m(\cdot \mid v)) / \log C", "0"),
)
class DesKl(PotentialMethod):
    """Scores a member on each validation row by +1 if right and −1 if wrong, plus the entropy of its probabilities.
    Scores are averaged with more weight on nearer rows, and members above zero vote.
    """

    def _source(self, proba: Floats, right: Bools) -> Floats:
        entropy = entr(proba.clip(0, 1)).sum(axis=2)
        return entropy / np.log(max(2, len(self.classes_))) + 2 * right - 1


@register(
    "exponential",
    "Exponential",
    MANY,
    reference=WOLOSZYNSKI,
    rule=_rule(r"1 - 2^{1 - (C - 1) \, p / (1 - p)}, \; p = P_m(y_v \mid v)", "0"),
)
class Exponential(PotentialMethod):
    """Scores a member on each validation row by an exponential of its odds on the true class.
    Scores are averaged with more weight on nearer rows, and members above zero vote.
    """

    def _source(self, proba: Floats, right: Bools) -> Floats:
        support = self._support(proba).clip(0, 1)
        odds = np.minimum(support / np.maximum(1 - support, 1e-300), 1000)
        return 1 - np.exp2(1 - (len(self.classes_) - 1) * odds)


@register(
    "logarithmic",
    "Logarithmic",
    MANY,
    reference=WOLOSZYNSKI,
    rule=_rule(r"2 \, P_m(y_v \mid v)^{\log 2 / \log C} - 1", "1/C"),
)
class Logarithmic(PotentialMethod):
    """Scores a member on each validation row by a power of its probability for the true class, zero at chance.
    Scores are averaged with more weight on nearer rows, and members above 1 / classes vote.
    """

    must_beat_chance = True

    def _source(self, proba: Floats, right: Bools) -> Floats:
        return 2 * self._support(proba).clip(0, 1) ** (1 / np.log2(max(2, len(self.classes_)))) - 1


@register(
    "minimum-difference",
    "Minimum difference",
    MANY,
    reference="Antosik and Kurzynski (2011), New measures of classifier competence: heuristics and application to "
    "the design of multiple classifier systems.",
    rule=_rule(r"P_m(y_v \mid v) - \max_{c \ne y_v} P_m(c \mid v)", "0"),
)
class MinimumDifference(PotentialMethod):
    """Scores a member on each validation row by how far its probability for the true class leads the best other.
    Scores are averaged with more weight on nearer rows, and members above zero vote.
    """

    def _source(self, proba: Floats, right: Bools) -> Floats:
        rivals = [np.where((self.y_ == c)[:, None], 0, proba[:, :, c]) for c in range(len(self.classes_))]
        return self._support(proba) - np.max(rivals, axis=0)
