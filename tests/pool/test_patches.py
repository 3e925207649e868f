"""The pool whose members each see one window of a picture."""

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds
from dessandbox.pool.patches import Window, pixel_features, spread_windows
from dessandbox.screens.stage.display import windows

DIGITS = ds.explore("digits", pool="patches", max_rows=400)


def test_a_member_reads_its_window_and_nothing_else():
    X = DIGITS.parts.X_test
    noise = np.random.default_rng(0).random((len(X), 8, 8))
    for member in (0, 9, 23):
        top, left, height, width = windows(DIGITS.cached)[member]
        inside = np.zeros((8, 8), dtype=bool)
        inside[top : top + height, left : left + width] = True

        def votes(kept, member=member):
            changed = np.where(kept, X.to_numpy().reshape(-1, 8, 8), noise).reshape(len(X), -1)
            return DIGITS.pool.predict(pd.DataFrame(changed, columns=X.columns))[:, member]

        assert (height, width) == (3, 3)
        assert (votes(inside) == DIGITS.trial.test.labels[:, member]).all()
        assert (votes(~inside) != DIGITS.trial.test.labels[:, member]).mean() > 0.3


@pytest.mark.parametrize("shape", [(8, 8), (28, 28), (5, 16), (1, 9)])
@pytest.mark.parametrize("size", [1, 2, 7, 24, 100])
def test_windows_lie_within_the_picture_and_enough_of_them_cover_it(shape, size):
    covered = np.zeros(shape, dtype=bool)
    found = spread_windows(shape, size)
    for top, left, height, width in found:
        assert covered[top : top + height, left : left + width].shape == (height, width)
        covered[top : top + height, left : left + width] = True
    assert len(found) == size
    assert covered.all() or size < 24


def test_members_that_share_a_window_learn_from_other_rows():
    scene = ds.explore("digits", pool="patches", size=49, max_rows=100)
    whole = [
        window for window, one in zip(windows(scene.cached), scene.pool.members, strict=True) if one.sample is None
    ]
    assert len(whole) == len(set(whole)) == 36


def test_ones_own_picture_may_stand_among_other_columns_and_be_cross_fitted():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((120, 25)), columns=["age", *(f"p{at}" for at in range(24))])
    frame["label"] = np.where(frame.p23 + rng.normal(0, 0.2, 120) > 0.5, "a", "b")
    scene = ds.explore(frame, "label", pool="patches", size=4, cross_fit=True, reading={"picture": "3x8:p0"})
    assert pixel_features(scene.parts.encoder).tolist() == np.arange(1, 25).reshape(3, 8).tolist()
    assert windows(scene.cached)[-1] == Window(2, 5, 1, 3)
    assert scene.trial.test.right(scene.trial.y_test).mean(axis=0).argmax() == 3


def test_other_pools_have_no_windows_and_other_rows_no_patches():
    assert windows(ds.explore("digits", pool="subspace-svms", size=2, max_rows=100).cached) is None
    with pytest.raises(ds.UserError, match="needs rows that are pictures"):
        ds.explore("iris", pool="patches")
