"""Training a rival on one split, and asking it about the test rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.data.reading.identifiers import are_prose
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import Prediction, Scored, seen_rows
from dessandbox.experiment.lent_members import lend_members
from dessandbox.methods.rival import Rival, params_of, parts_of
from dessandbox.pool.models import picked_columns, unfitted_copy
from dessandbox.pool.pool import Pool
from dessandbox.pool.table import Table
from dessandbox.pool.training import train_pool

# Steps that only make sense on a table's own columns, categories or texts.
READERS_OF_RAW_ROWS = {"ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder", "_VectorizerMixin"}

Attempt = Callable[[], Prediction]


def predict_with(rival: Rival, trial: Scored) -> Prediction:
    """A seeded copy's answers for the test rows. If it fails, a `UserError` names it and the first cause."""
    errors = []
    for attempt in _attempts(rival, trial):
        try:
            return attempt()
        except Exception as error:
            cause = error.__cause__ if isinstance(error, UserError) and error.__cause__ else error
            if isinstance(cause, MemoryError):
                raise cause from None
            errors.append(cause)
    first = errors[0]
    reason = " ".join(str(first).split())[:400]
    raise UserError(f"The rival {rival.name!r} failed ({type(first).__name__}: {reason})") from first


def _attempts(rival: Rival, trial: Scored) -> list[Attempt]:
    """The forms of the rows to try, in order.

    A plain classifier gets the encoded rows, as the forest does, unless it cannot work with an array of them.
    A pipeline prepares the rows itself, so it gets them as written, unless it has no step for their text or gaps.
    """
    if rival.pool_param:
        return [partial(_on_pool, rival, trial)]
    encoded, raw = partial(_on_encoded_rows, rival, trial), partial(_on_raw_rows, rival, trial)
    kinds = {cls.__name__ for part in parts_of(rival.classifier) for cls in type(part).__mro__}
    if kinds & READERS_OF_RAW_ROWS:
        return [raw]
    if "Pipeline" not in kinds:
        return [encoded, raw]
    return [raw] if _holds_only_numbers(trial) else [raw, encoded]


def _holds_only_numbers(trial: Scored) -> bool:
    parts = trial.parts
    rows = pd.concat([parts.raw_train, parts.raw_val, parts.raw_test]).drop(columns=parts.encoder.unused)
    return rows.select_dtypes(exclude=["number", "bool"]).shape[1] == 0 and not rows.isna().any(axis=None)


def _on_encoded_rows(rival: Rival, trial: Scored) -> Prediction:
    if not trial.parts.encoder.names:
        raise UserError("The rows have no features, only free text or predictions.")
    X, y = seen_rows(trial)
    trained = train_pool({rival.name: _seeded(rival, trial.seed)}, X, y, trial.seed)
    return _prediction(trained, Table(trial.parts.X_test.to_numpy(copy=True)))


def _on_raw_rows(rival: Rival, trial: Scored) -> Prediction:
    seen = pd.concat([_raw_rows(trial, "train"), _raw_rows(trial, "val")])
    columns = _columns_for(rival, trial, seen)
    table = Table(seen[columns]).encoded_by(trial.parts.encoder)
    y = np.concatenate([trial.parts.y_train, trial.y_val])
    trained = train_pool({rival.name: _seeded(rival, trial.seed)}, table, y, trial.seed)
    return _prediction(trained, Table(_raw_rows(trial, "test")[columns]))


def _raw_rows(trial: Scored, part: str) -> pd.DataFrame:
    """One part's rows as written, also with the columns that have no feature, but without saved predictions."""
    raw, unused = getattr(trial.parts, f"raw_{part}"), getattr(trial.parts, f"unused_{part}")
    rows = raw.copy()
    for column in unused.columns.difference(raw.columns, sort=False):
        rows[column] = unused[column].array
    return rows.drop(columns=list(trial.pool.saved_columns), errors="ignore")


def _columns_for(rival: Rival, trial: Scored, rows: pd.DataFrame) -> list[Any]:
    """The features and any free text. Identifiers and other ignored columns are kept only if the rival names them."""
    encoder = trial.parts.encoder
    wanted = {*encoder.inputs.difference(encoder.unused, sort=False), *picked_columns(rival.classifier)}

    def is_free_text(column: Any) -> bool:
        return are_prose(rows[column].dropna().iloc[:100].astype("str"))

    return [column for column in rows if column in wanted or is_free_text(column)]


def _on_pool(rival: Rival, trial: Scored) -> Prediction:
    """It is fitted on the validation rows, as the methods are. Classes are indices, which DESlib handles best."""
    classes = trial.classes
    model = _seeded(rival, trial.seed)
    model.set_params(**{str(rival.pool_param): lend_members(trial)})
    model.fit(np.array(trial.val.X), np.searchsorted(classes, trial.y_val))
    found = _prediction(Pool.from_fitted({rival.name: model}), Table(np.array(trial.test.X)))
    return found._replace(labels=classes[found.labels], classes=classes[found.classes])


def _seeded(rival: Rival, seed: int) -> Any:
    """A copy in which every unset random state is `seed`, also in a search's candidates and its cross-validation."""
    model = unfitted_copy(rival.classifier)
    for part in parts_of(model):
        if params_of(part, deep=False).get("random_state", seed) is None:
            part.set_params(random_state=seed)
        elif hasattr(part, "get_n_splits") and getattr(part, "random_state", seed) is None:
            part.random_state = seed
    return model


def _prediction(trained: Pool, rows: Table) -> Prediction:
    """From a pool whose only member is the rival. Its labels never pass for probabilities."""
    [member] = trained.members
    outputs = trained.outputs(rows)
    labels = outputs.labels[:, 0]
    if hasattr(member.estimator, "predict_proba") or member.has_scores_only:
        return Prediction(labels, outputs.proba[:, 0], outputs.classes, scores_only=member.has_scores_only)
    return Prediction.without_proba(labels, outputs.classes)
