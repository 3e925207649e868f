"""PCC-DES and CHADE: two ways to read one classifier chain."""

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints, ranking, tied_for_best
from dessandbox.errors import UserError
from dessandbox.losses import all_subsets, loss_table
from dessandbox.methods import words
from dessandbox.methods.base import param
from dessandbox.methods.evidence import LabelModel
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.multilabel.base import CHANCE, PAPER, MetaLearner
from dessandbox.methods.multilabel.chain import Chain, Sampler
from dessandbox.methods.multilabel.inference import MAX_EXHAUSTIVE, exact_risks, refine
from dessandbox.methods.registry import MULTILABEL, register
from dessandbox.methods.selection import Weighing
from dessandbox.methods.ties import outright
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs

ORDER = Param(
    "order",
    "Chain order",
    "pool",
    "The order of the chain's links: as in the pool, by validation accuracy, or at random.",
    choices=("pool", "best-first", "worst-first", "random"),
)
N_SAMPLES = Param(
    "n_samples",
    "Samples",
    1000,
    "How many vectors of right and wrong members to draw from the chain.",
    low=1,
    app_high=3000,
    log=True,
)
INFERENCE = Param(
    "inference",
    "Inference",
    "sampled",
    "Sampled picks among the drawn vectors, as in the paper. Refined then adds, removes and swaps members. "
    f"Exhaustive is exact, for up to {MAX_EXHAUSTIVE} members.",
    choices=("sampled", "refined", "exhaustive"),
)
SEARCH = Param(
    "inference",
    "Inference",
    "greedy",
    "How to look for the likeliest set: greedily as in CHADE's paper, by beam search, or by the ε-approximation.",
    choices=("greedy", "beam", "epsilon"),
)
BEAM_WIDTH = Param(
    "beam_width", "Beam width", 4, "For beam search: how many paths are kept. 1 is greedy.", low=1, app_high=64
)
EPSILON = Param(
    "epsilon",
    "Least probability (ε)",
    0.01,
    "For the ε-approximation: paths less likely than this are dropped. 0.5 is greedy, and 0 is exact.",
    high=0.5,
    step=0.005,
)
LEAST_EPSILON = 0.001  # for a pool that is too large to search exactly
TIE = Param(
    "tie",
    "Among equal risks",
    "first",
    "Take the first candidate, the last as the authors' code does, or the one with the fewest members.",
    choices=("first", "last", "smallest"),
)
ALWAYS_RIGHT = Param(
    "always_right",
    "Faultless members",
    "drawn",
    "A member that is right on every validation row is in every draw. By mistake, the authors' code leaves it out.",
    choices=("drawn", "left-out"),
)


class ChainMethod(MetaLearner):
    """Fits a classifier chain over the members.

    Attributes
    ----------
    chain_ : Chain
        The chain's order and its logistic regressions.
    """

    order: str = param(ORDER)

    def _needs(self, shape: Shape) -> Needs:
        size, width = shape.members, self._n_coefficients(shape)
        inputs = shape.validation_rows * (width + size)
        # While fitting, the links are held as they arrive and in their table; each fit copies its inputs twice.
        own = Needs(held=1.25 * inputs + 2 * size * (size + width), per_instance=3 * size, per_worker=2 * inputs)
        return super()._needs(shape) + own

    def _learn(self) -> None:
        super()._learn()
        accuracy = self.right_.mean(axis=0)
        order = {
            "pool": np.arange(len(accuracy)),
            "best-first": ranking(accuracy),
            "worst-first": ranking(-accuracy),
            "random": self._rng().spawn(1)[0].permutation(len(accuracy)),
        }[self.order]
        self.chain_ = Chain.fit(self.design_, self.right_, order, *self._penalty)


@register(
    "chade",
    "CHADE",
    MULTILABEL,
    reference="Pinto, Soares and Mendes-Moreira (2016), CHADE: Metalearning with Classifier Chains for "
    "Dynamic Combination of Classifiers.",
    rule=r"h_j = [\, P(y_j = 1 \mid x, h_1, \dots, h_{j-1}) > 1/2 \,]",
)
class Chade(ChainMethod):
    """A classifier chain predicts for each member in turn whether it is right, given the earlier predictions.
    Greedy search, beam search or the ε-approximation looks for the likeliest set, which aims at the subset 0/1 loss.
    """

    inference: str = param(SEARCH)
    beam_width: int = param(BEAM_WIDTH)
    epsilon: float = param(EPSILON)

    def _limits(self, members: int) -> tuple[int, float]:
        return search_limits(self.inference, int(self.beam_width), float(self.epsilon), members)

    def _learn(self) -> None:
        self._limits(len(self.pool_))  # raises before the chain is fitted, if the search would be too large
        super()._learn()

    def _needs(self, shape: Shape) -> Needs:
        cells = shape.members * self._limits(shape.members)[0]
        return super()._needs(shape) + Needs(per_instance=4 * cells, cells=cells)

    def _weigh(self, rows: Outputs) -> Weighing:
        chain, logits = self.chain_, self.chain_.logits(self.design(rows))
        path = chain.search(logits, *self._limits(len(self.pool_)))
        how = {
            "greedy": "Taking the likelier branch at each link of the chain",
            "beam": f"Keeping the {words.count(self.beam_width, 'likeliest path')} at each link of the chain",
            "epsilon": f"Following every branch of the chain that has a probability of at least {self.epsilon:g}",
        }[self.inference]

        def evidence(i: int) -> LabelModel:
            probability = chain.probability(logits[i], path[i])
            summary = (
                f"{how} marks {words.members(path[i])} as right. That whole path has probability {probability:.2g}."
            )
            return LabelModel(summary, "Chance along the path", threshold=0.5 if self.inference == "greedy" else None)

        return Weighing(chain.to_pool_order(path), chain.to_pool_order(chain.chances(logits, path)), evidence)


def search_limits(inference: str, beam_width: int, epsilon: float, members: int) -> tuple[int, float]:
    """The `width` and `epsilon` for `Chain.search`."""
    if inference != "epsilon":
        return min(beam_width if inference == "beam" else 1, 2**members), 0
    if epsilon < LEAST_EPSILON and members > MAX_EXHAUSTIVE:
        raise UserError(
            f"An epsilon under {LEAST_EPSILON} can try nearly every subset, so it takes at most {MAX_EXHAUSTIVE} "
            f"members; this pool has {members}. Raise epsilon, or use a smaller pool."
        )
    return min(2**members, int(1 / epsilon) + 1) if epsilon else 2**members, epsilon


@register(
    "pcc-des",
    "PCC-DES",
    MULTILABEL,
    reference=PAPER,
    rule=r"E = \arg\min_{\mathbf{h} \in S} \frac{1}{|S|} \sum_{\mathbf{y} \in S} "
    r"\left[ \frac{\mathbf{h} \cdot \mathbf{y}}{\mathbf{h} \cdot \mathbf{h}} \le \frac12 \right]",
)
class PccDes(ChainMethod):
    """Learns which members tend to be right together, and draws many scenarios of who is right here.
    It selects the drawn set whose majority fails in the fewest scenarios, which aims at the task loss itself.

    Attributes
    ----------
    sampler_ : Sampler
        Draws from the chain, with noise that was fixed in `fit`.
    """

    n_samples: int = param(N_SAMPLES)
    inference: str = param(INFERENCE)
    tie: str = param(TIE)
    always_right: str = param(ALWAYS_RIGHT)

    def _learn(self) -> None:
        if self.inference == "exhaustive" and len(self.pool_) > MAX_EXHAUSTIVE:
            raise UserError(
                f"Exhaustive inference tries every subset, so it takes at most {MAX_EXHAUSTIVE} members; "
                f"this pool has {len(self.pool_)}. Use a smaller pool, or sampled or refined inference."
            )
        super()._learn()
        if self.always_right == "left-out":
            self.chain_.models[self.right_.all(axis=0)[self.chain_.order], -1] *= -1  # sure to be wrong instead
        self.sampler_ = Sampler(self.chain_, int(self.n_samples), self._rng())

    def _needs(self, shape: Shape) -> Needs:
        size, n_samples = shape.members, int(self.n_samples)
        sampler = Needs(held=2 * n_samples * (size + 3) + 5 * (size + 3) ** 2)  # the noise, and the links' effects
        if self.inference == "exhaustive":
            subsets = 2 ** min(size, MAX_EXHAUSTIVE)  # a larger pool is refused
            table = subsets * (2 * min(size, MAX_EXHAUSTIVE) + 1)  # of each subset's leads
            inference = Needs(per_instance=3 * table, per_worker=table, cells=8 * subsets)
        else:
            inference = Needs(per_instance=n_samples * (size / 50 + 7), cells=16 * n_samples)
        if self.inference == "refined":  # its time grows with the square of the pool, so chunks shrink
            inference += Needs(per_worker=2 * size * (size + n_samples), cells=n_samples * size**2 // 2**12)
        return super()._needs(shape) + sampler + inference

    def _weigh(self, rows: Outputs) -> Weighing:
        logits = self.chain_.logits(self.design(rows))
        return self._weigh_exactly(logits) if self.inference == "exhaustive" else self._weigh_samples(logits)

    def _weigh_samples(self, logits: Floats) -> Weighing:
        from dessandbox.methods.multilabel.kernel import frequencies, task_wins

        chain, sampler = self.chain_, self.sampler_
        packed = sampler.draw(logits)
        risks = 1 - task_wins(packed) / self.n_samples
        winners = best_candidate(risks, np.bitwise_count(packed).sum(axis=1, dtype=int), self.tie)
        chosen = chain.to_pool_order(sampler.unpack(packed[np.arange(len(packed)), :, winners].T))

        def samples(i: int) -> Bools:
            return chain.to_pool_order(sampler.unpack(packed[i]))

        if self.inference == "refined":
            chosen = np.array([refine(selection, samples(i)) for i, selection in enumerate(chosen)])

        def evidence(i: int) -> LabelModel:
            drawn, winner = samples(i), int(winners[i])
            summary = (
                f"Of {words.count(len(drawn), 'drawn set')}, the best has {words.members(drawn[winner])}. Its majority "
                f"fails in {round(risks[i, winner] * len(drawn))} of the same {words.count(len(drawn), 'scenario')}: "
                f"a risk of {risks[i, winner]:.3f}.{self._tie_note(drawn, risks[i])}"
            )
            if self.inference == "refined":
                risk = loss_table(chosen[[i]], drawn, "task").mean()
                summary += f" Refining it gives {words.members(chosen[i])} and a risk of {risk:.3f}."
            return LabelModel(summary, CHANCE, None, drawn, risks[i], "Risk", winner)

        return Weighing(chosen, chain.to_pool_order(frequencies(packed, sampler.size)), evidence, credit=outright)

    def _weigh_exactly(self, logits: Floats) -> Weighing:
        subsets = self.chain_.to_pool_order(all_subsets(len(self.pool_)).astype(bool))
        joint = self.chain_.joint(logits, len(self.pool_))
        risks = exact_risks(joint)
        winners = best_candidate(risks, subsets.sum(axis=1), self.tie)

        def evidence(i: int) -> LabelModel:
            summary = (
                f"Of all {len(subsets):,} subsets, the best has {words.members(subsets[winners[i]])}. Under the "
                f"chain, its majority fails with probability {risks[i].min():.3f}.{self._tie_note(subsets, risks[i])}"
            )
            return LabelModel(summary, CHANCE, None, subsets, risks[i], "Risk", int(winners[i]))

        return Weighing(subsets[winners], joint @ subsets, evidence, credit=outright)

    def _tie_note(self, candidates: Bools, risks: Floats) -> str:
        tied = len(np.unique(candidates[tied_for_best(-risks)], axis=0))
        return f" {tied} sets tie, and the {self.tie} is taken." if tied > 1 else ""


def best_candidate(risks: Floats, sizes: Ints, tie: str) -> Ints:
    tied = tied_for_best(-risks)
    if tie == "last":
        return tied.shape[-1] - 1 - tied[..., ::-1].argmax(axis=-1)
    return tied.argmax(axis=-1) if tie == "first" else np.where(tied, sizes, np.inf).argmin(axis=-1)
