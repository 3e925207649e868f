"""However a table of saved predictions is stored, it gives the same answers and passes the same checks."""

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=200)
SAID = np.where(RNG.random((200, 3)) < [0.9, 0.7, 0.2], Y[:, None], 1 - Y[:, None])
FEATURES = RNG.normal(size=(200, 2))
POOL = ds.Pool.from_columns({name: name for name in ("good", "fair", "backwards")})


def table(said):
    return pd.DataFrame(said, columns=POOL.names).assign(a=FEATURES[:, 0], b=FEATURES[:, 1])


@pytest.mark.parametrize("labels", [[0, 1], [False, True], [-1.5, 7.0], [2**53, 2**53 + 1], ["no", "yes"]], ids=str)
@pytest.mark.parametrize("stored", [lambda rows: rows, pd.DataFrame.convert_dtypes, lambda rows: rows.astype(object)])
def test_votes_features_and_notes_do_not_depend_on_the_types(labels, stored):
    labels = np.array(labels)
    method = ds.make_method("ola", POOL).fit(stored(table(labels[SAID])), labels[Y])
    assert np.array_equal(method.validation_.votes, SAID)
    assert np.array_equal(method.validation_.X, FEATURES)
    (note,) = method.pool_.notes
    assert "worse than chance: backwards." in str(note)


def test_a_number_that_is_no_class_is_an_abstention():
    said = SAID.astype(float)
    said[:3, 0] = np.nan, 0.5, 2
    votes = POOL.for_rows(table(SAID), Y).outputs(table(said)).votes
    assert votes[:4, 0].tolist() == [-1, -1, -1, SAID[3, 0]]


def test_a_part_of_the_outputs_reads_its_own_rows():
    pool = POOL.for_rows(table(SAID), Y)
    part = pool.outputs(table(SAID)).table[5:9]
    assert np.array_equal(pool.outputs(part).votes, SAID[5:9])


def test_cells_that_were_filled_in_since_the_last_call_are_read():
    rows = table(SAID)
    method = ds.make_method("best", POOL).fit(rows, Y)
    assert np.array_equal(method.predict(rows), SAID[:, 0])
    rows.loc[:, "good"] = 1 - SAID[:, 0]
    assert np.array_equal(method.predict(rows), 1 - SAID[:, 0])
