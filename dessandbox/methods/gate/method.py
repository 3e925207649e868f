"""The gate as a method."""

import numpy as np
from scipy.special import softmax

from dessandbox.arrays import TOLERANCE, Floats
from dessandbox.methods import words
from dessandbox.methods.base import VOTING, Method, param
from dessandbox.methods.evidence import WeightParts
from dessandbox.methods.gate.records import N_TERMS, NEIGHBOURS, Records
from dessandbox.methods.gate.training import FOLDS, train
from dessandbox.methods.memory import Needs, Shape, search_needs
from dessandbox.methods.registry import MANY, register
from dessandbox.methods.selection import Weighing, ballots
from dessandbox.methods.space import Space
from dessandbox.methods.ties import outright
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs

NEGLIGIBLE = 0.1  # of an even share of the weight
LOCALITY = Param(
    "locality",
    "How local",
    None,
    "At 0 the weights are the same everywhere, and at 1 the members' performance nearby counts the most. "
    "By default, cross-validation on the validation rows chooses.",
    kind=float,
    high=1,
    step=0.1,
    auto=True,
    leading=True,
)


@register(
    "gate",
    "Gate",
    MANY,
    reference="DES Sandbox's own. Its relatives are mixtures of experts (Jacobs, Jordan, Nowlan and Hinton, 1991) "
    "and META-DES (Cruz, Sabourin, Cavalcanti and Ren, 2015).",
    rule=r"w_m(x) = \operatorname{softmax}_m \big( a_m + \mathbf{b} \cdot \mathbf{f}_m(x) \big)",
)
class Gate(Method):
    """Learns each member's weight from its overall and its local performance, so as to minimise the vote's error.
    Cross-validation decides how much local performance counts, and members with a negligible weight are left out.

    Attributes
    ----------
    locality_ : float
        How local it is, from 0 to 1.
    scores_ : GateScores
        Each member's `overall` score, and the coefficients (`worth`) of the local terms.

    Notes
    -----
    The weights are a softmax of the members' scores. A score's overall part is a learned constant, and the member's
    Brier score on all validation rows. Its local part uses the member's Brier score on about 2, 6 and 20 neighbours,
    its confidence, and its agreement with the pool. The members are not retrained.

    Training minimises the vote's Brier score, with L2 penalties that three-fold cross-validation chooses. A member
    with under a tenth of an equal share is left out.
    """

    voting: str = param(VOTING, default="soft")
    locality: float | None = param(LOCALITY)

    def _needs(self, shape: Shape) -> Needs:
        # Each fold holds all rows in single precision; making one takes a few tables more.
        folds = shape.answers * ((FOLDS + 1) * (N_TERMS + shape.classes) / 2 + 2 * shape.classes + 6)
        own = Needs(
            held=folds + 12 * NEIGHBOURS * shape.validation_rows,
            per_instance=(N_TERMS + shape.classes + 8) * shape.members + 12 * NEIGHBOURS,
            cells=N_TERMS * shape.members,
        )
        searches = search_needs(shape, "euclidean", NEIGHBOURS) + search_needs(shape, "ptm", NEIGHBOURS)
        return super()._needs(shape) + own + searches

    def _learn(self) -> None:
        # Documents and sparse rows have no features, so their neighbours come from the members' outputs alone.
        metrics = ("euclidean" if self.validation_.table.is_finite else "ptm", "ptm")
        self.spaces_ = [Space(self.validation_, metric) for metric in metrics]
        self._k = max(1, min(NEIGHBOURS, len(self.y_) - 1))
        near = [space.index.nearest_others(self._k, self.groups_) for space in self.spaces_]
        cast = ballots(self.validation_, self.voting)
        self.records_ = Records.of(cast, self.y_)
        self.scores_, self.locality_ = train(
            self.records_, cast, self.y_, near, self.locality, self.seed_, self.groups_
        )

    def _weigh(self, rows: Outputs) -> Weighing:
        overall = softmax(self.scores_.overall)
        shares = np.broadcast_to(overall, (len(rows), rows.n_members))
        if self.locality_:
            near = [space.nearest(rows, self._k) for space in self.spaces_]
            shares = softmax(self.scores_.at(self.records_.terms(ballots(rows, self.voting), near)), axis=1)
        weights = np.where(shares > NEGLIGIBLE / len(overall) + TOLERANCE, shares, 0)

        def evidence(i: int) -> WeightParts:
            return WeightParts(self._summary(weights[i], shares[i] - overall), "Weight", overall, shares[i] - overall)

        return Weighing(weights, shares, evidence, credit=outright)

    def _summary(self, weights: Floats, local: Floats) -> str:
        how = "Cross-validation chose" if self.locality is None else "You set"
        kept = f"It keeps {words.members(weights)}"
        if not self.locality_:
            return f"{how} a locality of 0, so the weights are the same everywhere. {kept}."
        return (
            f"{how} a locality of {self.locality_:g}. Here, local performance moves {local.clip(min=0).sum():.0%} "
            f"of the weight to other members. {kept}."
        )
