"""The router, which asks one member."""

import numpy as np

from dessandbox.arrays import Floats, Ints
from dessandbox.methods.base import param
from dessandbox.methods.cost.base import CostMethod, cheapest_as_good
from dessandbox.methods.evidence import Neighbourhood
from dessandbox.methods.memory import Needs, Shape, search_needs
from dessandbox.methods.registry import COST, register
from dessandbox.methods.selection import Weighing
from dessandbox.methods.space import METRIC, K, Space
from dessandbox.methods.ties import outright
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs

PRIOR_ROWS = 10  # a member's overall accuracy counts as this many further neighbours
COST_WEIGHT = Param(
    "cost_weight",
    "Weight of cost",
    None,
    "How much chance of being right you would give up to save the dearest member's whole cost. "
    "By default, cross-validation on the validation rows chooses.",
    kind=float,
    app_high=0.6,
    step=0.02,
    auto=True,
    leading=True,
)
TRIED_WEIGHTS = np.linspace(0, COST_WEIGHT.top, 61).round(2)


@register(
    "router",
    "Router",
    COST,
    reference="After Hu and others (2024), RouterBench: a benchmark for multi-LLM routing system.",
    rule=r"E = \{\arg\max_m \hat{P}(m \text{ is right} \mid x) - \lambda \, c_m / \max_j c_j\}",
)
class Router(CostMethod):
    """Estimates each member's chance of being right from the neighbours, and subtracts a charge for its cost.
    It asks only the member that then scores highest.

    The default `cost_weight` is the cheapest that matches the best member's accuracy when each validation row is
    left out in turn, with its group. If none does, it is the most accurate.

    Attributes
    ----------
    cost_weight_ : float
        The weight that is used.
    k_ : int
        The number of neighbours that is used.
    """

    cost_weight: float | None = param(COST_WEIGHT)
    k: int = param(K, default=50, leading=False)
    metric: str = param(METRIC)

    def _needs(self, shape: Shape) -> Needs:
        neighbours = min(self.k, shape.validation_rows)
        own = Needs(held=5 * shape.answers + 4 * neighbours * shape.validation_rows, per_instance=5 * shape.members)
        return super()._needs(shape) + own + search_needs(shape, self.metric, self.k)

    def _learn(self) -> None:
        super()._learn()
        self.k_ = min(self.k, len(self.y_))
        self.space_ = Space(self.validation_, self.metric)
        self.cost_weight_ = self._validated_weight() if self.cost_weight is None else float(self.cost_weight)

    def _validated_weight(self) -> float:
        n_rows = len(self.y_)
        if n_rows < 2 or not np.ptp(self.relative_costs_):
            return 0.0
        neighbours = self.space_.index.nearest_others(min(self.k_, n_rows - 1), self.groups_)
        overall = (self.right_.sum(axis=0) - self.right_) / (n_rows - 1)
        chances = self._chances(neighbours, overall)
        accuracies, costs = np.empty((2, len(TRIED_WEIGHTS)))
        for place, weight in enumerate(TRIED_WEIGHTS):
            asked = self._first_best(chances - weight * self.relative_costs_)
            accuracies[place] = self.right_[np.arange(n_rows), asked].mean()
            costs[place] = self.relative_costs_[asked].mean()
        return float(TRIED_WEIGHTS[cheapest_as_good(accuracies, costs, self.accuracy_.max())])

    def _chances(self, neighbours: Ints, overall: Floats) -> Floats:
        """Each member's accuracy on the neighbours, drawn towards its `overall` one, shape (rows, members)."""
        hits = np.zeros((len(neighbours), len(self.pool_)))
        for column in neighbours.T:
            hits += self.right_[column]
        return (hits + PRIOR_ROWS * overall) / (neighbours.shape[1] + PRIOR_ROWS)

    def _weigh(self, rows: Outputs) -> Weighing:
        neighbours = self.space_.nearest(rows, self.k_)
        chances = self._chances(neighbours, self.accuracy_)
        scores = chances - self.cost_weight_ * self.relative_costs_
        asked = self._first_best(scores)
        weights = asked[:, None] == np.arange(rows.n_members)
        distances: list[Floats] = []  # only an explanation needs them

        def evidence(i: int) -> Neighbourhood:
            if not distances:
                distances.extend(self.space_.distances(rows, neighbours))
            right = self.right_[neighbours[i]]
            columns = {"Chance": chances[i], "Cost": self.relative_costs_}
            summary = self._summary(int(asked[i]), chances[i])
            found = (neighbours[i], distances[i], right, np.ones_like(right))
            return Neighbourhood(summary, "Chance less cost", *found, columns=columns, metric=self.metric)

        return Weighing(weights, scores, evidence, credit=outright)

    def _summary(self, asked: int, chances: Floats) -> str:
        names, likeliest = self.pool_.names, int(self._first_best(chances))
        choice = f"It picks {names[asked]}, whose chance of being right here is {chances[asked]:.0%}."
        if likeliest == asked:
            return f"{choice} Nobody has a better one."
        return f"{choice} That of {names[likeliest]} is {chances[likeliest]:.0%}, which is not worth the extra cost."
