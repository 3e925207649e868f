"""A member's labels and probabilities give the right answer, or a refusal that names the member."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor, StackingClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, cross_val_predict
from sklearn.naive_bayes import GaussianNB

import dessandbox as ds

X, INDEX = make_classification(200, 5, class_sep=1.5, random_state=1)
PLAIN = LogisticRegression().fit(X, INDEX)


class Odd:
    """The plain model, with some of its attributes replaced."""

    def __init__(self, **changes):
        self.classes_, self.predict, self.predict_proba = PLAIN.classes_, PLAIN.predict, PLAIN.predict_proba
        vars(self).update(changes)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"predict": lambda X: PLAIN.predict_proba(X)[:, 1]}, "looks like a probability"),
        ({"predict": PLAIN.predict_proba}, "one label for each"),
        ({"predict": lambda X: PLAIN.predict(X)[1:]}, "one label for each"),
        ({"predict": lambda X: 2 * PLAIN.predict(X) - 1}, "predicts -1, which is not among"),
        ({"predict": lambda X: np.full(len(X), np.nan)}, "predicts nan"),
        ({"predict": lambda X: [None] * len(X)}, "predicts None"),
        ({"predict": lambda X: 1 / 0}, "ZeroDivisionError"),
        ({"predict_proba": lambda X: PLAIN.predict_proba(X)[:, ::-1]}, "order of its classes_"),
        ({"predict_proba": lambda X: PLAIN.predict_proba(X)[:, 1]}, "call for"),
        ({"predict_proba": lambda X: np.full((len(X), 3), 1 / 3)}, "call for"),
        ({"predict_proba": lambda X: np.full((len(X), 2), np.nan)}, "NaN"),
        ({"predict_proba": PLAIN.predict_log_proba}, "negative"),
        ({"classes_": [1, 0]}, "order of its classes_"),
        ({"classes_": [1, 1]}, "distinct"),
        ({"classes_": [[0, 1], [0, 1]]}, "several targets"),
        ({"classes_": [1, 2], "predict": lambda X: PLAIN.predict(X) + 1}, r"classes \[1, 2\], but y has"),
    ],
)
def test_a_faulty_member_is_named(changes, cause):
    with pytest.raises(ds.UserError, match=cause) as caught:
        ds.make_method("ola", {"plain": PLAIN, "odd": Odd(**changes)}, voting="soft").fit(X, INDEX)
    assert "'odd'" in str(caught.value)


def test_unusual_but_sound_members_are_read_rightly():
    backwards = Odd(classes_=[1, 0], predict_proba=lambda X: PLAIN.predict_proba(X)[:, ::-1])
    column = Odd(predict=lambda X: PLAIN.predict(X)[:, None].astype(float))
    wary = FixedThresholdClassifier(LogisticRegression(), threshold=0.01).fit(X, INDEX)
    outputs = ds.Pool.from_fitted([backwards, column, wary]).outputs(X)
    assert ([PLAIN.predict(X), PLAIN.predict(X), wary.predict(X)] == outputs.labels.T).all()
    assert outputs.proba == pytest.approx(np.stack([PLAIN.predict_proba(X)] * 3, axis=1))


@pytest.mark.parametrize("labels", [[1, 2], [-1, 1], ["a", "b"]])
def test_members_and_labels_in_different_codings_are_refused(labels):
    y = np.array(labels)[INDEX]
    forest = RandomForestClassifier(3, random_state=0).fit(X, y)
    with pytest.raises(ds.UserError, match=r"'DecisionTree 1' predicts the classes \[0.0, 1.0\].*forest itself"):
        ds.make_method("ola", forest.estimators_).fit(X, y)
    with pytest.raises(ds.UserError, match="'DecisionTree 1'"):
        ds.Trial.of(ds.split(ds.Dataset(X * 100, y)), RandomForestClassifier(3).fit(X * 100, y).estimators_)
    for pool in (forest, ds.build_pool("bagged-stumps", X, y, 3)):
        with pytest.raises(ds.UserError, match="cross_val_predict"):
            cross_val_predict(ds.make_method("ola", pool), X, y, cv=2, method="predict_proba")
    own_pool = ds.make_method("ola", "bagged-trees", pool_size=3)
    assert (cross_val_predict(own_pool, X, y, cv=2, method="predict_proba").argmax(axis=1) == INDEX).mean() > 0.8


@pytest.mark.parametrize("labels", [[-1, 1], [1, 2], ["a", "b"]])
def test_members_that_their_ensemble_did_not_refit_keep_their_labels(labels):
    y = np.array(labels)[INDEX]
    models = {"line": LogisticRegression().fit(X, y), "bayes": GaussianNB().fit(X, y)}
    voting = VotingClassifier([(name, FrozenEstimator(model)) for name, model in models.items()], voting="soft")
    for ensemble in (voting, StackingClassifier(list(models.items()), cv="prefit")):
        assert ([m.predict(X) for m in models.values()] == ds.Pool.from_fitted(ensemble.fit(X, y)).predict(X).T).all()


def test_a_regressor_and_a_pool_of_one_are_told_what_is_wrong():
    with pytest.raises(ds.UserError, match="regression is not supported"):
        ds.Pool.from_fitted(RandomForestRegressor(2).fit(X, X[:, 0]))
    with pytest.warns(UserWarning, match="nothing to select from"):
        [note] = ds.make_method("ola", [PLAIN]).fit(X, INDEX).pool_.notes
    assert "one member" in note.sentence and note.remedy.startswith("Add more")
    assert (note.kind, note) == ("remark", f"{note.sentence} {note.remedy}")


def test_many_rows_get_their_probabilities_in_bounded_blocks(monkeypatch):
    asked = []
    counting = Odd(predict_proba=lambda X: asked.append(len(X)) or PLAIN.predict_proba(X))
    method = ds.make_method("ensemble", [PLAIN, counting], voting="soft").fit(X, INDEX)
    expected = method.predict_proba(X)
    for module in ("pool.outputs", "methods.memory"):
        monkeypatch.setattr(f"dessandbox.{module}.MAX_SHARED_CELLS", 50 * 2 * 2)
    asked.clear()
    outputs = method.pool_.outputs(X)
    assert outputs[:3].proba.shape == (3, 2, 2)
    assert method.predict_proba(outputs) == pytest.approx(expected)
    assert asked == [3, 50, 50, 50, 50]
