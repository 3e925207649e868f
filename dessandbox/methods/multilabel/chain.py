"""A probabilistic classifier chain of logistic regressions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit

from dessandbox.arrays import TOLERANCE, Bools, Floats, Ints
from dessandbox.losses import all_subsets
from dessandbox.methods.multilabel.base import logits
from dessandbox.work import parallel_map


@dataclass(frozen=True, eq=False)
class Chain:
    """Link j predicts whether member `order[j]` is right, from the features and the links before it.

    `models` holds each link's feature coefficients and intercept. `links[i, j]` is what link i being 1 adds
    to the logit of a later link j. Vectors here are in chain order; `to_pool_order` turns them back.
    """

    order: Ints
    models: Floats
    links: Floats

    @classmethod
    def fit(cls, design: Floats, right: Bools, order: Ints, C: float, free_intercept: bool) -> "Chain":
        from dessandbox.logistic import fit_logistic

        d, size = design.shape[1], len(order)
        inputs = np.hstack([design, right[:, order]])

        def fit_link(j: int) -> Floats:
            return fit_logistic(inputs[:, : d + j].copy(), inputs[:, d + j].copy(), C, free_intercept)

        models, links = np.empty((size, d + 1)), np.zeros((size, size))
        for j, weights in enumerate(parallel_map(fit_link, range(size), "Fitting the chain")):
            models[j, :d], models[j, d], links[:j, j] = weights[:d], weights[-1], weights[d:-1]
        return cls(order, models, links)

    def logits(self, design: Floats) -> Floats:
        """Each link's logit before any earlier link is known, shape (instances, links)."""
        return logits(self.models, design)

    def to_pool_order(self, vectors: NDArray[Any]) -> NDArray[Any]:
        return vectors[..., np.argsort(self.order)]

    def search(self, logits: Floats, width: int = 1, epsilon: float = 0) -> Bools:
        """Each instance's likeliest path, as far as a search finds it. By default, the search is greedy.

        Beam search keeps the `width` likeliest prefixes at each link. The ε-approximation keeps a prefix's less likely
        branch only if its probability is at least `epsilon`, so a prefix that loses both is finished greedily.
        """
        instances = np.arange(len(logits))[:, None]
        # For each prefix that is kept: the logits of the later links, and its log probability.
        ahead, scores = logits[:, None, :], np.zeros((len(logits), 1))
        steps = []
        for j in range(len(self.order)):
            signed = ahead[:, :, :1] * [-1, 1]
            branches = scores[:, :, None] + log_expit(signed)
            branches[(signed < [-TOLERANCE, TOLERANCE]) & (np.exp(branches) < epsilon)] = -np.inf
            branches = branches.reshape(len(logits), -1)
            room = min(width, np.isfinite(branches).sum(axis=1).max(initial=1))
            kept = np.argsort(-branches.round(9), axis=1, kind="stable")[:, :room]
            scores = branches[instances, kept]
            ahead = ahead[instances, kept // 2, 1:] + (kept % 2)[:, :, None] * self.links[j, j + 1 :]
            steps.append(kept)
        path, prefix = np.empty(logits.shape, dtype=bool), np.zeros(len(logits), dtype=int)
        for j, kept in reversed(list(enumerate(steps))):
            prefix, path[:, j] = np.divmod(kept[instances[:, 0], prefix], 2)
        return path

    def chances(self, logits: Floats, paths: Bools) -> Floats:
        """Each link's chance of being 1, given the links before it on the path."""
        return expit(logits + paths @ self.links)

    def probability(self, logits: Floats, paths: Bools) -> Floats:
        """The probability of each whole path."""
        chances = self.chances(logits, paths)
        return np.where(paths, chances, 1 - chances).prod(axis=-1)

    def joint(self, logits: Floats, depth: int) -> Floats:
        """The probability of every pattern of the first `depth` links, in the order of `all_subsets`."""
        probabilities = np.ones((len(logits), 1))
        for j in range(depth):
            logit = logits[:, j, None] + all_subsets(j) @ self.links[:j, j]
            branches = probabilities[:, :, None] * expit(np.stack([-logit, logit], axis=2))
            probabilities = branches.reshape(len(logits), -1)
        return probabilities


class Sampler:
    """Draws from a chain. The noise is fixed, so an instance gets the same samples in any batch."""

    def __init__(self, chain: Chain, n_samples: int, rng: np.random.Generator) -> None:
        self.size = len(chain.order)
        self.padding = ((0, 0), (0, -self.size % 4))
        # More samples extend the same list. Infinite noise keeps the padding links at 0.
        self.noise = np.pad(rng.logistic(size=(n_samples, self.size)), self.padding, constant_values=np.inf)
        links = np.pad(chain.links, self.padding[1])
        self.effects = np.ascontiguousarray(all_subsets(4)[:, ::-1] @ links.reshape(-1, 4, len(links)))

    def draw(self, logits: Floats) -> NDArray[np.uint64]:
        """Packed samples, shape (instances, words, samples)."""
        from dessandbox.methods.multilabel.kernel import sample_chain

        return sample_chain(np.ascontiguousarray(np.pad(logits, self.padding)), self.effects, self.noise)

    def unpack(self, words: NDArray[np.uint64]) -> Bools:
        """From shape (words, vectors) to shape (vectors, links)."""
        raw = np.ascontiguousarray(words.T, dtype="<u8").view(np.uint8)
        return np.unpackbits(raw, axis=1, count=self.size, bitorder="little").view(bool)
