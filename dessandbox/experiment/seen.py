"""Whether models that came fitted were evidently trained on the rows that they are to be scored on.

Models do not record their training rows. But one that has memorised these rows is far more accurate on them than
any model that we train on the other rows.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from dessandbox.errors import UserError
from dessandbox.experiment.baselines import FOREST, MAJORITY
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.spec import Spec, display_name
from dessandbox.experiment.trial import Trial
from dessandbox.pool.models import training_size
from dessandbox.pool.spellings import Respelled

HARD = 0.15  # if a new model's error is below this, a near-perfect model is plausible
OVERGROWN = 0.1  # leaves per training row, above which a tree has memorised noise
LEAST_ERRORS = 12  # with fewer errors, an error rate is too uncertain
OVERRULE = (
    "Give only rows that the models were not fitted on, or give the models unfitted. "
    "If these rows really are new to them, ask for verdict(unseen=True)."
)


class SeenRowsError(UserError):
    """The pool's members seem to have been fitted on the validation and test rows."""


def check_unseen(trial: Trial, run: Callable[[Spec], Outcome]) -> None:
    """Raise a `SeenRowsError` if the models have evidently seen the rows. `run` scores a method or a baseline."""
    pool = trial.pool
    # Saved predictions are not checked: their model may have had information that the features lack.
    if not trial.came_fitted or pool.saved_columns:
        return
    if pool.training is not None:
        if pool.trained_on(trial.test.table):
            raise SeenRowsError(f"Most of these rows are the pool's own training rows. {OVERRULE}")
        return
    if len(np.unique(trial.y_val)) < 2:
        return
    asked = _with_text_shuffled(trial)
    errors = dict(zip(map(repr, pool.names), 1 - asked.test.right(trial.y_test).mean(axis=0), strict=True))
    errors |= {display_name(id): 1 - asked.run(id).accuracy for id in ("ensemble", *trial.own_ensemble)}
    name = min(reversed(errors), key=errors.__getitem__)

    guessing = 1 - run(Spec(MAJORITY)).accuracy
    models = (m.estimator.model if isinstance(m.estimator, Respelled) else m.estimator for m in pool.members)
    learned, leaves = np.max(list(map(training_size, models)), axis=0)
    hard, factor = min(HARD, guessing / 2), 4 if learned else 8
    if learned > 2 * (len(trial.parts.y_train) + len(trial.val) + len(trial.test)):
        # With far more training rows a model may really be far better, so only overgrown trees are suspect.
        if leaves < OVERGROWN * learned:
            return
        hard, factor = 0.85 * guessing, 8
    bar, fresh = max(hard, factor * errors[name], LEAST_ERRORS / len(trial.test)), []
    for error in _fresh_errors(trial, run):
        if error < bar:
            return
        fresh.append(error)
    raise SeenRowsError(
        f"The models seem to have been fitted on these rows. {name} is right on {1 - errors[name]:.0%} of the test "
        f"rows, where models that learn from the other rows reach {1 - min(fresh):.0%} at best. {OVERRULE}"
    )


def _fresh_errors(trial: Trial, run: Callable[[Spec], Outcome]) -> Iterator[float]:
    """The test errors of three different models that have not seen the test rows, the slowest last."""
    yield 1 - run(Spec(FOREST)).accuracy
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        line = LogisticRegression(C=100).fit(trial.val.X, trial.y_val)
    yield 1 - line.score(trial.test.X, trial.y_test)
    yield 1 - run(Spec("single-svm")).accuracy


def _with_text_shuffled(trial: Trial) -> Trial:
    """Shuffle the free text, which the members may use but our new models cannot, to make the comparison fair."""
    rows = trial.parts.raw_test.copy()
    text = rows.drop(columns=trial.parts.encoder.columns, errors="ignore").select_dtypes(["object", "string"])
    if text.empty:
        return trial
    rows[text.columns] = text.sample(frac=1, random_state=0).set_axis(rows.index)
    return replace(trial, test=trial.outputs(rows))
