"""Linear members' answers come from their coefficients, and are the models' own to the last digit."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import dessandbox as ds
from dessandbox.pool import linear

X = np.random.default_rng(0).normal(size=(90, 5))
WORDS = np.array(["a", "b", "c", "d"])
MODELS = [
    *(kind() for kind in linear.LINEAR),
    LogisticRegression(fit_intercept=False),
    make_pipeline(StandardScaler(), LogisticRegression()),
    Pipeline([("skipped", "passthrough"), ("none", None), ("last", LogisticRegression())]),
]
FORMS = {
    "array": np.array,
    "by columns": np.asfortranarray,
    "table": lambda X: pd.DataFrame(X, columns=list("vwxyz")),
    "single precision": np.float32,
}


def labels(n_classes):
    return WORDS[X[:, :n_classes].argmax(axis=1)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_the_answers_are_the_models_own(model, n_classes, form):
    model = clone(model).fit(FORMS[form](X), labels(n_classes))
    for rows in (FORMS[form](3 * X), FORMS[form](X[:1])):
        for call in filter(lambda call: hasattr(model, call), linear.CALLS):
            assert np.array_equal(linear.ask(model, call, rows), getattr(model, call)(rows))


def test_complete_numbers_skip_the_models_input_checks(monkeypatch):
    models = [LogisticRegression(C=C).fit(X, labels(4)) for C in (0.01, 1)]
    expected = np.stack([model.predict_proba(X) for model in models], axis=1)
    monkeypatch.setattr("sklearn.linear_model._base.validate_data", None)
    assert np.array_equal(ds.Pool.from_fitted(models).outputs(X).proba, expected)


def test_a_changed_model_answers_for_itself():
    class Contrary(LogisticRegression):
        def decision_function(self, X):
            return -super().decision_function(X)

    patched = LogisticRegression().fit(X, labels(2))
    patched.predict = lambda X: np.full(len(X), "b")
    for model in (Contrary().fit(X, labels(2)), patched, LogisticRegression().fit(X, labels(2)).sparsify()):
        assert np.array_equal(linear.ask(model, "predict", X), model.predict(X))


def test_other_rows_get_the_models_own_checks():
    model = LogisticRegression().fit(X, labels(2))
    assert np.array_equal(linear.ask(model, "predict", sparse.csr_array(X)), model.predict(X))
    with pytest.raises(ValueError, match="NaN"):
        linear.ask(model, "predict", X * np.nan)
    with pytest.raises(ValueError, match="expecting 5 features"):
        linear.ask(model, "predict", X[:, :4])
    table = FORMS["table"](X)
    with pytest.raises(ValueError, match="same order"):
        linear.ask(clone(model).fit(table, labels(2)), "predict", table[list("zyxwv")])
