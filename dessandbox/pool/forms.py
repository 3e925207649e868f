"""Which form of a split's rows a fitted pool takes: as written, or encoded and scaled.

No model records this, and the wrong form gives wrong answers without an error. Only training rows are consulted.
"""

import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from dessandbox.arrays import Labels
from dessandbox.data.notes import Note
from dessandbox.data.splitting import Split
from dessandbox.errors import UserError
from dessandbox.pool.member import Member
from dessandbox.pool.pool import Pool, new_id
from dessandbox.pool.table import Table
from dessandbox.pool.vector_columns import with_forms
from dessandbox.pool.views import OwnView

ROWS_TO_TRY = 1000
MEMBERS_TO_TRY = 10  # of each ensemble
CLEAR_LEAD = 0.3  # in the score of `_fit`; a model with a smaller lead gets the form that the others get
CLOSE_CALL = Note(
    "Some models fit the raw and the scaled training rows almost equally well, so it is not certain which they were "
    "fitted on. They get the raw rows unless another note says otherwise.",
    remedy="Pass them unfitted to remove the doubt.",
)


def match_form(pool: Pool, parts: Split) -> tuple[Pool, bool]:
    """The pool as it is to be used on this split, and whether it takes the raw rows."""
    pool = with_forms(pool, Table(parts.raw_val).encoded_by(parts.encoder))
    if not len(parts.y_train) or pool.saved_columns:
        return pool, True
    if pool.training is not None:
        return pool, pool.encoder is not None or _built_on_raw(pool, pool.training.table, parts)
    if any(isinstance(member.view, OwnView) and member.view.encoder is not None for member in pool.members):
        return pool, True  # matched before

    sources = dict.fromkeys(member.source for member in pool.members)
    leads = {source: _lead_of_encoded(pool, source, parts) for source in sources}
    overall = np.clip(list(leads.values()), -1, 1).sum()
    encoded = {source for source, lead in leads.items() if (lead if abs(lead) > CLEAR_LEAD else overall) > 0}
    overruled = any(lead != 0 and (lead > 0) != (source in encoded) for source, lead in leads.items())
    unclear = max(abs(overall), *map(abs, leads.values())) < CLEAR_LEAD
    if (overruled or unclear) and not np.array_equal(parts.raw_train, parts.X_train):
        pool = pool.noting(CLOSE_CALL)
    if not encoded:
        return pool, True
    reason = "as X_train has them, since that is the form they fit in the training rows"
    if len(encoded) == len(leads):
        return pool.noting(Note(f"The models get encoded and scaled rows, {reason}.")), False
    names = ", ".join(member.name for member in pool.members if member.source in encoded)
    members = tuple(_encoding_first(m, parts) if m.source in encoded else m for m in pool.members)
    mixed = replace(pool, members=members, columns=None, n_features=None, id=new_id())
    return mixed.noting(Note(f"These models get encoded and scaled rows, {reason}: {names}.")), True


def _built_on_raw(pool: Pool, training: Table, parts: Split) -> bool:
    """A recipe's pool keeps its training rows, so compare their means with those of both forms."""

    def distance(rows: pd.DataFrame) -> float:
        try:
            numbers = Table(rows).aligned(pool.columns, pool.n_features).numbers()
        except UserError:
            return np.inf
        return np.abs(numbers.mean(axis=0) - training.numbers().mean(axis=0)).sum()

    return bool(distance(parts.raw_train) < distance(parts.X_train))


def _lead_of_encoded(pool: Pool, source: int, parts: Split) -> float:
    """How much better one model fits the encoded training rows than the raw ones. Infinite if it takes only one."""
    members = [member for member in pool.members if member.source == source]
    probe = replace(pool, members=tuple(members[-MEMBERS_TO_TRY:]), columns=None, n_features=None)
    y = np.asarray(parts.y_train)[:ROWS_TO_TRY]
    fits = []
    for rows in (parts.raw_train, parts.X_train):
        with suppress(UserError):
            rows = Table(rows).aligned(pool.columns, None).given
        fits.append(_fit(probe, rows.iloc[:ROWS_TO_TRY], y))
    raw, encoded = fits
    return -np.inf if encoded == -np.inf else encoded - raw


def _fit(probe: Pool, rows: pd.DataFrame, y: Labels) -> float:
    """The members' accuracy, minus the distance between their mean probabilities and the true class shares.

    A model matches those shares on its own training rows, which separates the forms even if the accuracies are close.
    """
    with warnings.catch_warnings(action="ignore"):
        try:
            outputs = probe.outputs(rows)
        except UserError:
            return -np.inf
        probe.check_labels(outputs, y)
        fit = outputs.right(y).mean()
        if all(hasattr(member.estimator, "predict_proba") for member in probe.members):
            with suppress(UserError):  # faulty probabilities are reported if a method needs them
                fit -= np.abs(outputs.proba.mean(axis=(0, 1)) - (y[:, None] == outputs.classes).mean(axis=0)).sum()
    return float(fit)


def _encoding_first(member: Member, parts: Split) -> Member:
    assert isinstance(member.view, OwnView)
    return replace(member, view=replace(member.view, encoder=parts.encoder))
