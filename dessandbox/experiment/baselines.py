"""What selection is measured against. These select nothing, so they are not in `METHODS`."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from dessandbox.arrays import Floats, Labels, first_best
from dessandbox.data.splitting import Split
from dessandbox.errors import UserError
from dessandbox.methods.measures import MEASURE
from dessandbox.methods.memory import BYTES_PER_NUMBER, Shape
from dessandbox.methods.registry import RESERVED_IDS
from dessandbox.methods.selection import class_shares
from dessandbox.methods.space import METRIC, K, Space
from dessandbox.params import Param
from dessandbox.pool.member import squashed
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.work import report

TREES, TREES_AT_ONCE = 100, 10
FOREST, MAJORITY, GUESS, OWN_ENSEMBLE, ORACLE = "random-forest", "majority", "guess", "own-ensemble", "oracle"


class Scored(Protocol):
    """What a baseline reads of a `Trial`."""

    @property
    def parts(self) -> Split: ...
    @property
    def pool(self) -> Pool: ...
    @property
    def val(self) -> Outputs: ...
    @property
    def test(self) -> Outputs: ...
    @property
    def y_val(self) -> Labels: ...
    @property
    def y_test(self) -> Labels: ...
    @property
    def seed(self) -> int: ...
    @property
    def classes(self) -> Labels: ...
    @property
    def takes_raw(self) -> bool: ...


class Prediction(NamedTuple):
    """A label for each test row, and probabilities with a column for each of `classes`. See `Outcome` for the rest."""

    labels: Labels
    proba: Floats
    classes: Labels
    scores_only: bool = False

    @classmethod
    def without_proba(cls, labels: Labels, classes: Labels) -> "Prediction":
        """Its probabilities are NaN, so it has no AUC or log loss."""
        return cls(labels, np.full((len(labels), len(classes)), np.nan), classes)

    @classmethod
    def likeliest(cls, proba: Floats, classes: Labels) -> "Prediction":
        return cls(classes[first_best(proba)], proba, classes)


@dataclass(frozen=True)
class Baseline:
    name: str
    description: str
    predict: Callable[..., Prediction]
    params: dict[str, Param] = field(default_factory=dict)
    reads_proba: bool = False

    def memory(self, shape: Shape, **params: Any) -> int:
        """About the most bytes that it holds at once."""
        rows = shape.validation_rows + shape.instances
        # The data has about five times as many rows as the test part. Each row needs a few copies of its
        # features, and a leaf in each tree.
        numbers = 5 * shape.instances * (3 * shape.features + TREES_AT_ONCE * (8 + shape.classes))
        if self.reads_proba or params.get("metric") == "ptm":
            numbers += 3 * rows * shape.members * shape.classes  # the probabilities, and two working copies
        return BYTES_PER_NUMBER * numbers


def _oracle(trial: Scored) -> Prediction:
    truth = trial.y_test
    labels = np.where(trial.test.right(truth).any(axis=1), truth, trial.test.labels[:, 0])
    return Prediction.without_proba(labels, trial.classes)


def _majority(trial: Scored) -> Prediction:
    classes, counts = np.unique(seen_rows(trial)[1], return_counts=True)
    return Prediction.likeliest(np.tile(counts / counts.sum(), (len(trial.test), 1)), classes)


def _guess(trial: Scored, measure: str = MEASURE.default) -> Prediction:
    classes, odds = np.unique(seen_rows(trial)[1], return_counts=True)
    if measure == "g_mean":
        odds = np.ones_like(odds)
    elif measure == "f1" and len(classes) == 2 and trial.parts.positive in classes:
        odds = classes == trial.parts.positive
    shares = odds / odds.sum()
    # A separate random stream, since generated labels may have been drawn with the same seed.
    labels = np.random.default_rng(trial.seed).spawn(1)[0].choice(classes, len(trial.test), p=shares)
    return Prediction(labels, np.tile(shares, (len(labels), 1)), classes)


def _knn(trial: Scored, k: int = K.default, metric: str = METRIC.default) -> Prediction:
    classes, codes = np.unique(trial.y_val, return_inverse=True)
    votes = codes[Space(trial.val, metric).nearest(trial.test, min(k, len(codes)))]
    return Prediction.likeliest(class_shares(votes, np.ones(votes.shape), len(classes)), classes)


def _single_svm(trial: Scored) -> Prediction:
    X, model = trial.test.X, SVC().fit(*seen_rows(trial))
    return Prediction(model.predict(X), squashed(model.decision_function(X).reshape(len(X), -1)), model.classes_)


def _random_forest(trial: Scored) -> Prediction:
    from sklearn.ensemble import RandomForestClassifier

    X, y = seen_rows(trial)
    classes, codes = np.unique(y, return_inverse=True)
    # The trees are grown a few at a time and then freed: with many classes, 100 would take gigabytes.
    forest, totals = RandomForestClassifier(random_state=trial.seed, warm_start=True), np.zeros(len(classes))
    test = trial.test.X.astype(np.float32)
    for grown in range(0, TREES, TREES_AT_ONCE):
        report("Growing a random forest to compare with", grown, TREES)
        trees = forest.set_params(n_estimators=grown + TREES_AT_ONCE).fit(X, codes).estimators_
        totals = totals + sum(tree.predict_proba(test, check_input=False) for tree in trees[grown:])
        trees[grown:] = [None] * TREES_AT_ONCE
    return Prediction.likeliest(totals / TREES, classes)


def fitted_forest(trial: Scored) -> Any:
    """The forest whose answers the baseline gives, with all its trees kept."""
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(TREES, oob_score=True, random_state=trial.seed).fit(*seen_rows(trial))


def _own_ensemble(trial: Scored) -> Prediction:
    if trial.pool.ensemble is None:
        raise UserError(
            f"{OWN_ENSEMBLE} needs boosted stumps, or a pool that was given as one ensemble, such as a forest."
        )
    answers = trial.pool.ensemble.outputs(trial.test.table)
    return Prediction(answers.labels[:, 0], answers.proba[:, 0], answers.classes)


def _stacking(trial: Scored) -> Prediction:
    # The last class's probability follows from the others.
    val, test = (rows.proba[:, :, :-1].reshape(len(rows), -1) for rows in (trial.val, trial.test))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LogisticRegression(max_iter=500).fit(val, trial.y_val)
    return Prediction.likeliest(model.predict_proba(test), model.classes_)


def seen_rows(trial: Scored) -> tuple[Any, Labels]:
    """The training and validation rows together, since a model without selection needs no validation rows."""
    parts = trial.parts
    return np.vstack([parts.X_train, parts.X_val]), np.concatenate([parts.y_train, parts.y_val])


BASELINES = {
    ORACLE: Baseline(
        "Oracle",
        "Right whenever any member is. It reads the test labels, so it is not a method. "
        "It has no probabilities, and so no AUC or log loss.",
        _oracle,
    ),
    "knn": Baseline("k-NN", "The labels of the k nearest validation rows vote.", _knn, {"k": K, "metric": METRIC}),
    "single-svm": Baseline(
        "Single SVM", "One RBF SVM with default settings, on the training and validation rows.", _single_svm
    ),
    "stacking": Baseline(
        "Stacking",
        "A logistic regression on the members' probabilities for the validation rows.",
        _stacking,
        reads_proba=True,
    ),
    FOREST: Baseline("Random forest", "100 trees on the training and validation rows.", _random_forest),
    MAJORITY: Baseline("Majority class", "Always answers the most common class.", _majority),
    GUESS: Baseline(
        "Blind guess",
        "Guesses classes by their frequency, or uniformly for G-mean. For two-class F1 it always predicts the rarer.",
        _guess,
        {MEASURE.name: MEASURE},
    ),
    OWN_ENSEMBLE: Baseline(
        "Own ensemble",
        "The ensemble that you gave as the pool, whole and with its own weights. For boosted stumps, it is AdaBoost.",
        _own_ensemble,
    ),
}
RESERVED_IDS.update(BASELINES)
