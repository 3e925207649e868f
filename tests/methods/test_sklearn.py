import subprocess
import sys
import warnings

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import dessandbox as ds


@pytest.mark.parametrize("id", ds.METHODS)
def test_estimator_checks(id):
    quick = {name: 50 for name in ("n_samples", "n_steps") if name in ds.METHODS[id].params}
    results = check_estimator(ds.make_method(id, "bagged-trees", pool_size=3, **quick), on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert len(results) > 50


def test_a_recipe_makes_a_method_fit_for_a_pipeline():
    data = ds.load_dataset("wine")
    pipeline = make_pipeline(StandardScaler(), ds.make_method("knora-u", "bagged-perceptrons", pool_size=10))
    assert cross_val_score(pipeline, data.X, data.y, cv=3).mean() > 0.9
    method = pipeline.fit(data.X, data.y)[-1]
    assert len(method.pool_.training[1]) + len(method.y_) == 178


def test_outputs_can_be_cross_validated(opening):
    method = ds.make_method("knora-e", opening.pool)
    by_rows, by_outputs = (cross_val_score(method, X, opening.y_val) for X in (opening.parts.X_val, opening.val))
    assert (by_rows == by_outputs).all()


def test_fitting_on_the_pools_training_rows_warns(blobs):
    with pytest.warns(UserWarning, match="own training rows"):
        ds.make_method("ola", blobs.pool).fit(blobs.parts.X_train[:50], blobs.parts.y_train[:50])


@pytest.mark.parametrize("name", ["breast_cancer_wisconsin", "vote", "few distinct rows"])
def test_validation_rows_that_happen_to_repeat_training_rows_do_not_warn(name):
    data = ds.load_dataset("vote" if name == "few distinct rows" else name)
    parts = ds.split(ds.Dataset(data.X.iloc[:, :5], data.y) if name == "few distinct rows" else data)
    pool = ds.build_pool("bagged-stumps", parts.X_train, parts.y_train, 3)
    with warnings.catch_warnings(action="error"):
        assert ds.make_method("ola", pool).fit(parts.X_val, parts.y_val).k_ == 7


def test_mistakes_are_named(blobs):
    with pytest.raises(ValueError, match=r"no method named 'knora'.*knora-e"):
        ds.make_method("knora", blobs.pool)
    with pytest.raises(ValueError, match="ola has no parameter 'w'"):
        ds.make_method("ola", blobs.pool, w=1)
    with pytest.raises(ValueError, match="No label in y is a class of the pool"):
        ds.make_method("ola", blobs.pool).fit(blobs.val, np.zeros(len(blobs.val)))
    with pytest.raises(IndexError, match="no row 99"):
        ds.make_method("ola", blobs.pool).fit(blobs.val, blobs.y_val).explain(blobs.test, 99)


def test_the_library_and_its_screens_load_neither_streamlit_nor_numba():
    script = "import sys, dessandbox.screens.pages; print({'streamlit', 'numba'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
