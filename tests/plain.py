"""The papers' equations, written as plainly as they are printed. The fast code is tested against these."""

from functools import partial
from itertools import permutations

import numpy as np
from scipy.special import expit

TIE = 1e-12


def task_loss(h, y):
    """Equation 1 of PCC-DES."""
    size = np.dot(h, h)
    return 0 if size > 0 and np.dot(h, y) / size > 0.5 else 1


LOSSES = {
    "task": task_loss,
    "hamming": lambda h, y: np.mean(np.array(h) != np.array(y)),
    "subset": lambda h, y: int(list(h) != list(y)),
    "precision": lambda h, y: 1 - np.dot(h, y) / np.dot(h, h) if any(h) else 1,
}


def link_probability(chain, x, earlier):
    """One factor of Equation 7."""
    j = len(earlier)
    return expit(np.dot(chain.models[j, :-1], x) + chain.models[j, -1] + np.dot(chain.links[:j, j], earlier))


def sample_chain(chain, x, uniforms):
    samples = []
    for draws in uniforms:
        y = []
        for u in draws:
            y.append(int(u < link_probability(chain, x, y)))
        samples.append(y)
    return np.array(samples)


def joint_probability(chain, x, y):
    factors = [link_probability(chain, x, y[:j]) for j in range(len(y))]
    return np.prod([p if bit else 1 - p for p, bit in zip(factors, y, strict=True)])


def greedy_path(chain, x, y=()):
    while len(y) < len(chain.order):
        y = (*y, int(link_probability(chain, x, y) > 0.5 + TIE))
    return y


def beam_search(chain, x, width):
    """Kumar, Vembu, Menon and Elkan (2013)."""
    beam = [()]
    for _ in chain.order:
        longer = [(*y, bit) for y in beam for bit in (0, 1)]
        beam = sorted(longer, key=lambda y: -joint_probability(chain, x, y))[:width]
    return beam[0]


def epsilon_approximation(chain, x, epsilon):
    """Dembczyński, Waegeman and Hüllermeier (2012)."""
    probability, queue, childless = partial(joint_probability, chain, x), [()], []
    while queue:
        y = max(queue, key=probability)
        if len(y) == len(chain.order):
            return y
        queue.remove(y)
        children = [(*y, bit) for bit in (0, 1) if probability((*y, bit)) >= epsilon]
        queue += children
        if not children:
            childless.append(y)
    return max((greedy_path(chain, x, y) for y in childless), key=probability)


def sample_risks(samples):
    return np.array([np.mean([task_loss(h, y) for y in samples]) for h in samples])


def best_first(values):
    """Indices from the largest value down, taking the lowest index among ties."""
    left, order = list(range(len(values))), []
    while left:
        best = max(values[i] for i in left)
        order.append(next(i for i in left if values[i] >= best - TIE))
        left.remove(order[-1])
    return order


def row_weights(variant, distances, k):
    """How much each validation row counts for accuracy and for diversity (Equations 3, 5, 7 and 8)."""
    everywhere = np.ones(len(distances))
    inside = np.isin(np.arange(len(distances)), best_first(-distances)[:k]).astype(float)
    if variant == "wddiv":
        zero = distances == 0
        return (zero.astype(float) if zero.any() else 1 / distances), (everywhere if zero.all() else distances)
    return {
        "uwddiv": (inside, 1 - inside),
        "div-lacc": (inside, everywhere),
        "ldiv-lacc": (inside, inside),
        "div-acc": (everywhere, everywhere),
    }[variant]


def local_accuracy(votes, y, ensemble, near):
    return np.mean([np.average(votes[:, a] == y, weights=near) for a in ensemble])


def diversity(votes, ensemble, far):
    if len(ensemble) < 2 or not far.any():
        return 0
    return np.mean([np.average(votes[:, a] != votes[:, b], weights=far) for a, b in permutations(ensemble, 2)])


def swap_search(objective, start, size, swaps):
    inside, outside = sorted(start), [m for m in range(size) if m not in start]
    value = objective(inside)
    for out, into in swaps:
        tried = [*inside[:out], outside[into], *inside[out + 1 :]]
        if (reached := objective(tried)) > value + TIE:
            inside, outside[into], value = tried, inside[out], reached
    return sorted(inside)
