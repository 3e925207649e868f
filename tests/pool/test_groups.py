"""Rows of one group stay on one side of every inner split."""

import numpy as np
import pytest
from sklearn.linear_model import Perceptron

import dessandbox as ds
from dessandbox.experiment.spec import Spec

# The first feature is the group, so a model's rows tell which groups it saw.
GROUPS = np.repeat(np.arange(40), 6)
X = np.column_stack([GROUPS, np.random.default_rng(0).normal(size=240)])
Y = np.arange(240) % 2


def test_a_methods_own_pool():
    method = ds.make_method("ola", "bagged-stumps", pool_size=3).fit(X, Y, groups=[f"g{g}" for g in GROUPS])
    assert not set(method.pool_.training.table.numbers()[:, 0]) & set(method.validation_.X[:, 0])
    assert len(set(method.groups_)) == len(set(method.validation_.X[:, 0]))
    with pytest.raises(ds.UserError, match="one value for each of the 240 rows"):
        method.fit(X, Y, groups=GROUPS[1:])


def test_calibration(monkeypatch):
    fit, score, shared = Perceptron.fit, Perceptron.decision_function, []

    def remembering_fit(self, X, y):
        self.seen = set(X[:, 0])
        return fit(self, X, y)

    monkeypatch.setattr(Perceptron, "fit", remembering_fit)
    outputs = ds.build_pool("bagged-perceptrons", X, Y, 3, groups=GROUPS).outputs([[-1, 0]])
    monkeypatch.setattr(Perceptron, "decision_function", lambda m, X: shared.append(m.seen & {*X[:, 0]}) or score(m, X))
    assert outputs.proba.shape == (1, 3, 2)
    assert len(shared) > 3
    assert not any(shared)


def test_a_trial_passes_groups_to_its_pool_methods_and_sweeps(monkeypatch):
    trial = ds.Trial.build(ds.split(ds.Dataset(X, Y, groups=GROUPS), val_share=0.4), "bagged-stumps", 3)
    assert len(set(trial.pool.training.groups)) == trial.parts.groups_train.nunique()
    learn, sizes = ds.METHODS["ibep-mlknn"].cls._learn, []
    monkeypatch.setattr(
        ds.METHODS["ibep-mlknn"].cls,
        "_learn",
        lambda method: sizes.append({*np.bincount(method.groups_)}) or learn(method),
    )
    trial.run("ibep-mlknn")
    trial.cross_validated(Spec("ibep-mlknn"))
    assert sizes == [{6}] * 6
