"""META-DES: a meta-classifier learns what a competent member looks like."""

from functools import reduce

import numpy as np
from scipy.special import expit

from dessandbox.arrays import TOLERANCE, Floats, Ints, chunks
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.local.base import Judgement, LocalMethod, Region
from dessandbox.methods.memory import Needs, Shape, search_needs
from dessandbox.methods.registry import MANY, register
from dessandbox.methods.space import Space
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs
from dessandbox.work import report

TRAINING_CELLS = 2**20  # meta-features that training holds at once

K_PROFILES = Param(
    "k_profiles",
    "Similar output profiles",
    5,
    "How many validation rows with the most similar member probabilities to look at.",
    low=1,
    app_high=50,
)
CONSENSUS = Param(
    "consensus",
    "Consensus limit",
    1.0,
    "The meta-classifier learns only from rows where at most this share of the members vote alike.",
    low=0.5,
    high=1,
    step=0.05,
)


def _binned(values: Floats) -> Ints:
    """The values in whole tenths, from 0 to 10, since multinomial naive Bayes takes counts."""
    return np.floor(10 * (values + TOLERANCE)).astype(np.int8)


@register(
    "meta-des",
    "META-DES",
    MANY,
    reference="Cruz, Sabourin, Cavalcanti and Ren (2015), META-DES: A dynamic ensemble selection framework using "
    "meta-learning.",
    rule=r"E = \{m : P(\text{right} \mid f_1, \dots, f_5 \text{ of } m \text{ at } x) > 1/2\}",
)
class MetaDes(LocalMethod):
    """Describes each member by five kinds of meta-feature, such as its local accuracy and its confidence.
    From these, naive Bayes predicts the chance that the member is right, and members above one half vote.

    Attributes
    ----------
    k_profiles_ : int
        The number of similar profiles used.
    training_rows_ : ndarray of int
        The validation rows that passed the consensus limit.
    log_ratio_ : ndarray of shape (meta-features,)
        What a tenth more of each meta-feature adds to the log odds of being right.
    """

    k_profiles: int = param(K_PROFILES)
    consensus: float = param(CONSENSUS)

    def _needs(self, shape: Shape) -> Needs:
        n_features = sum(min(int(k), shape.validation_rows) for k in (self.k, self.k, self.k_profiles)) + 2
        tables = 4 * shape.answers + shape.validation_rows * (n_features + shape.classes)
        training = min(TRAINING_CELLS, shape.answers * n_features)
        own = Needs(tables + training, shape.members * (n_features / 2 + 6))
        return super()._needs(shape) + own + search_needs(shape, "ptm", int(self.k_profiles))

    def _learn(self) -> None:
        super()._learn()
        others = max(1, len(self.y_) - 1)  # in training, a row is not its own neighbour
        self.k_, self.k_profiles_ = min(self.k_, others), min(int(self.k_profiles), others)
        self.profiles_ = Space(self.validation_, "ptm")
        self.support_ = self._support(self.validation_.proba) * self.validation_.voted
        self.binned_support_ = _binned(self.support_)
        votes = self.validation_.votes
        consensus = np.max([(votes == c).mean(axis=1) for c in range(len(self.classes_))], axis=0)
        kept = np.flatnonzero(consensus <= self.consensus + TOLERANCE)
        self.training_rows_ = kept if len(kept) else np.arange(len(self.y_))
        neighbours = self.space_.index.nearest_others(self.k_)
        similar = self.profiles_.index.nearest_others(self.k_profiles_)
        confidence = _confidence(self.validation_)

        # Multinomial naive Bayes needs only each meta-feature's total over right and over wrong members.
        totals = np.ones((2, 2 * self.k_ + self.k_profiles_ + 2))
        for part in chunks(len(self.training_rows_), TRAINING_CELLS // (totals.shape[1] * len(self.pool_))):
            report("Training the meta-classifier", part.start, len(self.training_rows_))
            rows = self.training_rows_[part]
            features = self._meta_features(confidence[rows], neighbours[rows], similar[rows])
            for label in (0, 1):
                totals[label] += np.einsum("ifm,im->f", features, self.right_[rows] == label, dtype=float)
        wrong, right = np.log(totals / totals.sum(axis=1, keepdims=True))
        share = self.right_[self.training_rows_].mean()
        with np.errstate(divide="ignore"):  # a perfect pool has infinite odds
            self.prior_, self.log_ratio_ = np.log(share) - np.log1p(-share), right - wrong

    def _meta_features(self, confidence: Floats, neighbours: Ints, similar: Ints) -> Ints:
        """Shape (instances, meta-features, members)."""
        right = self.right_[neighbours]
        blocks = [
            np.int8(10) * right,
            self.binned_support_[neighbours],
            _binned(right.mean(axis=1, keepdims=True)),
            np.int8(10) * self.right_[similar],
            _binned(confidence)[:, None, :],
        ]
        return np.concatenate(blocks, axis=1)

    def _judge(self, region: Region) -> Judgement:
        similar = self.profiles_.nearest(region.instances, self.k_profiles_)
        confidence = _confidence(region.instances)
        features = self._meta_features(confidence, region.rows, similar)
        competence = expit(self.prior_ + np.einsum("ifm,f->im", features, self.log_ratio_))
        chosen = region.above(competence, 0.5)

        def summary(i: int) -> str:
            return (
                f"From {features.shape[1]} meta-features a member, naive Bayes gives competences "
                f"{region.span(competence, i)}, "
                f"and puts {words.members(chosen[i])} above 0.5."
            )

        columns = {
            "Support": self.support_[region.rows].mean(axis=1),
            "Local accuracy": region.right.mean(axis=1),
            "On similar profiles": self.right_[similar].mean(axis=1),
            "Confidence": confidence,
        }
        return Judgement(chosen, competence, "Competence", summary, columns=columns)


def _confidence(rows: Outputs) -> Floats:
    """Each member's largest probability. Over a few classes, NumPy's `max` is much slower than going class by class."""
    return reduce(np.maximum, np.moveaxis(rows.proba, 2, 0)) if len(rows.classes) < 16 else rows.proba.max(axis=2)
