from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dessandbox as ds
from dessandbox.losses import LOSSES, Distribution
from dessandbox.screens import toy
from tests import plain

PAPER = toy.merged(toy.preset("paper", 4))
distributions = st.integers(1, 5).flatmap(
    lambda n: st.dictionaries(st.tuples(*[st.integers(0, 1)] * n), st.integers(1, 9), min_size=1, max_size=8)
)


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("hamming", [(1, 1, 1, 1)]),
        ("subset", [(1, 1, 0, 1)]),
        ("precision", [(1, 0, 0, 0)]),
        ("task", [(0, 1, 1, 1), (1, 0, 1, 1)]),
    ],
)
def test_the_toy_example_has_the_papers_minimizers(loss, expected):
    assert ds.minimizers(PAPER, loss=loss) == expected


@given(distributions, st.sampled_from(LOSSES))
def test_risks_equal_the_equations(weights, loss):
    subsets = product((0, 1), repeat=len(next(iter(weights))))
    expected = [np.average([plain.LOSSES[loss](h, y) for y in weights], weights=[*weights.values()]) for h in subsets]
    assert Distribution.from_weights(weights).risks(loss) == pytest.approx(expected)


@given(distributions, st.sampled_from([0.3, 1.0]))
def test_blending_keeps_the_marginals_and_their_minimizers_and_lemma_1(weights, share):
    original = Distribution.from_weights(weights)
    blended = original.blend(share)
    assert blended.marginals == pytest.approx(original.marginals)
    assert all(blended.minimizers(loss) == original.minimizers(loss) for loss in ("hamming", "precision"))
    assert 1 - blended.risks("precision").min() == pytest.approx(blended.marginals.max())


def test_blending_moves_the_task_minimizer():
    assert Distribution.from_weights(PAPER).blend(1).minimizers("task") == [(1, 1, 0, 1)]


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ({}, "no rows"),
        ({(1, 0): -1, (0, 1): 2}, "10 is negative"),
        ({(1, 0): float("nan")}, "10 is empty"),
        ({(1, 0): 0}, "All weights are zero"),
        ({(1, 0): 1, (1,): 1}, "one length"),
        ({(1, 2): 1}, "0s and 1s"),
    ],
)
def test_bad_weights_are_named(weights, cause):
    with pytest.raises(ValueError, match=cause):
        ds.minimizers(weights)


def test_a_negative_weight_cannot_hide_behind_a_repeated_row():
    assert toy.merged([((1, 0), 2), ((1, 0), -1)]) == {(1, 0): -1}


@pytest.mark.parametrize(("name", "n"), list(product(toy.PRESETS, [2, 5, 8])))
def test_every_preset_survives_a_link(name, n):
    rows = toy.resized(toy.preset(name, n), n)
    assert toy.from_text(toy.to_text(rows)) == rows
    assert Distribution.from_weights(toy.merged(rows)).n_members == n
