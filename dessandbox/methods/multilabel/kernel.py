"""Sampling a logistic chain and scoring the samples, compiled.

Vectors are packed into 64-bit words: link j is bit j % 64 of word j // 64. A batch of samples has shape
(instances, words, samples), so that the loops over samples run on adjacent memory.
"""

import numpy as np
from numba import njit

from dessandbox.arrays import Floats, Ints
from dessandbox.methods.bits import Words, popcount

BLOCK = 8  # samples that advance together and share the cache


@njit(nogil=True, cache=True)
def _add(total: Floats, term: Floats) -> None:
    for index in range(len(total)):
        total[index] += term[index]


@njit(nogil=True, cache=True)
def sample_chain(logits: Floats, effects: Floats, noise: Floats) -> Words:
    """A link is 1 where its logit, plus the effects of earlier links, exceeds its logistic noise.

    Links go four at a time: `effects[g, p]` is what pattern p of group g adds to every link. `logits`
    (instances, links) and `noise` (samples, links) are padded to whole groups.
    """
    n_samples, n_links = noise.shape
    words = np.zeros((len(logits), (n_links + 63) // 64, n_samples), np.uint64)
    margins = np.empty((BLOCK, n_links))
    patterns = np.zeros(BLOCK, np.int64)
    for i in range(len(logits)):
        for first in range(0, n_samples, BLOCK):
            size = min(BLOCK, n_samples - first)
            for s in range(size):
                for link in range(n_links):
                    margins[s, link] = logits[i, link] - noise[first + s, link]
            for group in range(n_links // 4):
                start = 4 * group
                for s in range(size):
                    pattern = 0
                    for bit in range(4):
                        pattern |= (margins[s, start + bit] + effects[group, pattern, start + bit] > 0) << bit
                    words[i, start // 64, first + s] |= np.uint64(pattern) << np.uint64(start % 64)
                    patterns[s] = pattern
                for s in range(size):
                    _add(margins[s, start + 4 :], effects[group, patterns[s], start + 4 :])
    return words


@njit(nogil=True, cache=True)
def _add_shared(shared: Words, word: np.uint64, others: Words) -> None:
    for index in range(len(shared)):
        shared[index] += popcount(word & others[index])


@njit(nogil=True, cache=True)
def _settle(shared: Words, own_half: np.uint64, halves: Words, wins: Ints) -> int:
    """Credit both vectors of each pair, and clear `shared` for the next."""
    own = 0
    for index in range(len(shared)):
        own += shared[index] > own_half
        wins[index] += shared[index] > halves[index]
        shared[index] = 0
    return own


@njit(nogil=True, cache=True)
def task_wins(words: Words) -> Ints:
    """For each sample as a selection, the number of samples in which over half of it is right."""
    n_instances, n_words, n_samples = words.shape
    wins = np.zeros((n_instances, n_samples), np.int64)
    shared, halves = np.zeros(n_samples, np.uint64), np.zeros(n_samples, np.uint64)
    for i in range(n_instances):
        for s in range(n_samples):
            size = np.uint64(0)
            for word in range(n_words):
                size += popcount(words[i, word, s])
            halves[s] = size >> np.uint64(1)
            for word in range(n_words):
                _add_shared(shared[:s], words[i, word, s], words[i, word, :s])
            wins[i, s] = _settle(shared[:s], halves[s], halves[:s], wins[i, :s]) + (size > 0)
    return wins


@njit(nogil=True, cache=True)
def frequencies(words: Words, n_links: int) -> Floats:
    """The share of samples in which each link is 1."""
    shares = np.empty((len(words), n_links))
    for i in range(len(words)):
        for link in range(n_links):
            column, shift, total = words[i, link // 64], np.uint64(link % 64), np.uint64(0)
            for s in range(len(column)):
                total += (column[s] >> shift) & np.uint64(1)
            shares[i, link] = total / len(column)
    return shares
