"""Whether models that came fitted were trained on rows that they are to be scored on.

Most models record enough of their training rows to tell. One that does not is questioned only if it is far more
accurate on these rows than any model that we train on the others.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from dessandbox import work
from dessandbox.arrays import Bools, Labels
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import FOREST, MAJORITY
from dessandbox.experiment.membership import OVERGROWN, holds_training_rows, is_conclusive
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.records import Record, StoredRows, records_of
from dessandbox.experiment.spec import Spec, display_name
from dessandbox.experiment.trial import Trial
from dessandbox.experiment.winner import Winner, parts_and_rows
from dessandbox.methods.asking import all_answers
from dessandbox.methods.base import Method
from dessandbox.methods.inputs import checked_rows
from dessandbox.pool.member import Member
from dessandbox.pool.models import final_step, steps_of, training_size
from dessandbox.pool.pool import Pool
from dessandbox.pool.spellings import Respelled
from dessandbox.pool.table import Table

HARD = 0.15  # if a new model's error is below this, a near-perfect model is plausible
LEAST_ERRORS = 12  # with fewer errors, an error rate is too uncertain
ADVICE = "Give only rows that the models were not fitted on, or give the models unfitted."
OVERRULE = "If these rows really are new to them, pass unseen=True."


class SeenRowsError(UserError):
    """The pool's members seem to have been fitted on validation or test rows. The `finding` says why."""

    def __init__(self, finding: str) -> None:
        super().__init__(finding)
        self.finding = finding

    def __str__(self) -> str:
        return f"{self.finding} {ADVICE} {OVERRULE}"


def check_unseen(trial: Trial, run: Callable[[Spec], Outcome]) -> None:
    """Raise a `SeenRowsError` if the models have evidently seen the rows. `run` scores a method or a baseline."""
    if finding := seen_rows_finding(trial, run):
        raise SeenRowsError(finding)


def seen_rows_finding(trial: Trial, run: Callable[[Spec], Outcome]) -> str:
    """What shows that the models have seen some of the rows, in words. It is empty if nothing does."""
    # Saved predictions are not checked: their model may have had information that the features lack.
    if not trial.came_fitted or trial.pool.saved_columns:
        return ""
    pool = trial.pool.ensemble or trial.pool  # an ensemble's trees say more together
    table, y = _scored_rows(trial, pool)
    records = _pool_records(pool, table, y)
    have_seen = [any(map(holds_training_rows, parts)) for parts in records]
    if any(have_seen):
        names = [] if len(records) == 1 else [repr(name) for name in np.compress(have_seen, pool.names).tolist()]
        return (
            "The models were fitted on these rows, or on some of them, so their scores would be too high. "
            f"{_listed(names)} a record of the training rows, and it matches this table far beyond chance."
        )
    in_doubt = [not parts or not all(map(is_conclusive, parts)) for parts in records]
    return _too_good(trial, np.broadcast_to(in_doubt, len(trial.pool)), run) if any(in_doubt) else ""


def _listed(names: list[str]) -> str:
    if len(names) < 2:
        return f"{names[0] if names else 'The pool'} keeps"
    return f"{', '.join(names[:3])}{f' and {len(names) - 3} more' if names[3:] else ''} each keep"


def _scored_rows(trial: Trial, pool: Pool) -> tuple[Table, Labels]:
    """The validation and test rows together, as the pool's members take them, and their labels."""
    given = [trial.val.table.given, trial.test.table.given]
    table = Table(pd.concat(given) if isinstance(given[0], pd.DataFrame) else np.concatenate(given))
    table = table.aligned(pool.columns, pool.n_features).encoded_by(pool.encoder)
    return table, np.concatenate([trial.y_val, trial.y_test])


def _model_of(member: Member) -> Any:
    return member.estimator.model if isinstance(member.estimator, Respelled) else member.estimator


def _pool_records(pool: Pool, table: Table, y: Labels) -> list[list[list[Record]]]:
    """By member, and by its part. A pool that we built has its training rows, as one record for all."""
    if pool.training is not None:
        stored = pool.training.table.numbers()
        return [[[StoredRows(stored, len(stored), table.numbers())]]]
    return work.serial_map(lambda member: _records(member, pool, table, y), pool.members, "Checking the models")


def _records(member: Member, pool: Pool, table: Table, y: Labels) -> list[list[Record]]:
    model, classes = _model_of(member), pd.Index(pool.classes[member.codes])
    try:
        X = member.view(table)
        if isinstance(final_step(model), Winner | Method):
            return _selection_records(model, X, y)
        return records_of(model, X, classes.get_indexer(y), len(classes))
    except (TypeError, ValueError):  # a subclass may take rows that its parts cannot
        return []


def _selection_records(model: Any, X: Any, y: Labels) -> list[list[Record]]:
    """One of our methods or winners has seen its validation rows, and whatever its members have."""
    *front, last = steps_of(model)
    for step in front:
        X = step.transform(X)
    method, pool, rows = (
        parts_and_rows(last, X) if isinstance(last, Winner) else (last, last.pool_, checked_rows(last, X))
    )
    table = pool.for_members(pool.table_of(rows))
    records = [part for parts in _pool_records(pool, table, y) for part in parts]
    if isinstance(method, Method):
        stored, asked = method.validation_.X, all_answers(pool, rows, method.encoder_, method.classes_).X
        records.append([StoredRows(stored, len(stored), asked)])
    return records


def _too_good(trial: Trial, in_doubt: Bools, run: Callable[[Spec], Outcome]) -> str:
    """A finding if one of the members `in_doubt`, or the vote of a pool of such, is too accurate to believe."""
    if len(np.unique(trial.y_val)) < 2:
        return ""
    asked = _with_text_shuffled(trial)
    members = list(compress(trial.pool.members, in_doubt))
    accuracies = asked.test.right(trial.y_test).mean(axis=0)[in_doubt]
    errors = {repr(member.name): 1 - accuracy for member, accuracy in zip(members, accuracies, strict=True)}
    if in_doubt.all():
        errors |= {display_name(id): 1 - asked.run(id).accuracy for id in ("ensemble", *trial.own_ensemble)}
    name = min(reversed(errors), key=errors.__getitem__)

    guessing = 1 - run(Spec(MAJORITY)).accuracy
    learned, leaves = np.max([training_size(_model_of(member)) for member in members], axis=0)
    hard, factor = min(HARD, guessing / 2), 4 if learned else 8
    if learned > 2 * (len(trial.parts.y_train) + len(trial.val) + len(trial.test)):
        # With far more training rows a model may really be far better, so only overgrown trees are suspect.
        if leaves < OVERGROWN * learned:
            return ""
        hard, factor = 0.85 * guessing, 8
    bar, fresh = max(hard, factor * errors[name], LEAST_ERRORS / len(trial.test)), []
    for error in _fresh_errors(trial, run):
        if error < bar:
            return ""
        fresh.append(error)
    return (
        f"The models seem to have been fitted on these rows. {name} is right on {1 - errors[name]:.0%} of the test "
        f"rows, where models that learn from the other rows reach {1 - min(fresh):.0%} at best."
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
