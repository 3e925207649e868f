"""From a recipe, or a user's unfitted models, to a fitted pool."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from dessandbox.arrays import Ints, Labels
from dessandbox.data.encoding import Encoder
from dessandbox.data.notes import Note
from dessandbox.data.splitting import group_indices
from dessandbox.errors import UserError
from dessandbox.pool.boosting import WeightedVote, vote_weights
from dessandbox.pool.crossfit import cross_fit
from dessandbox.pool.labels import in_own_type
from dessandbox.pool.member import Member, Training
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.plan import Draw, Plan
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import BUILT_IN, distinct_names, find_recipe, size_of
from dessandbox.pool.table import Table
from dessandbox.pool.training import train_pool
from dessandbox.pool.views import View
from dessandbox.work import parallel_map


@dataclass(frozen=True, eq=False)
class _Rows:
    """Checked training rows, with the names and the number of the columns that they came in."""

    table: Table
    y: Labels
    groups: Ints | None
    columns: tuple[str, ...] | None
    width: int

    @classmethod
    def of(cls, X: Any, y: Any, groups: Any) -> "_Rows":
        table = X if isinstance(X, Table) else Table(X)
        if not table.is_finite:
            table = table.encoded_by(table.learn_encoder())
        columns, width = table.columns, table.width
        if table.encoder is None:
            table = Table(table.numbers().copy())  # the pool must not change when the caller's array does
        y = in_own_type(y)
        if np.shape(y) != (len(table),):
            raise UserError(f"y needs one label for each of the {len(table)} rows; got shape {np.shape(y)}.")
        check_classification_targets(y)
        if len(np.unique(y)) < 2:
            raise UserError("A pool needs at least two classes to learn from; y has one class.")
        return cls(table, np.asarray(y), group_indices(groups, len(table)), columns, width)

    def __getitem__(self, at: Ints) -> "_Rows":
        return replace(
            self, table=self.table[at], y=self.y[at], groups=None if self.groups is None else self.groups[at]
        )

    def plan(
        self, recipe: str, size: int | None, options: Mapping[str, Any], seed: int | None, encoder: Encoder | None
    ) -> list[Plan]:
        """A recipe's unfitted members. If the rows came encoded, `encoder` is what encoded them."""
        found = find_recipe(recipe)
        if unknown := set(options) - {option.name for option in found.options}:
            raise UserError(f"The recipe {recipe} has no option {min(unknown)!r}.")
        options = {one.name: one.check(options.get(one.name, one.default)) for one in found.options}
        classes, codes = np.unique(self.y, return_inverse=True)
        encoder = self.table.encoder if isinstance(self.table.encoder, Encoder) else encoder
        draw = Draw(self.table.numbers(), codes, np.random.default_rng(seed), classes, encoder, seed)
        return distinct_names(found.plan(draw, size_of(recipe, size, options), **options))

    def fit(self, plans: list[Plan], classes: Labels) -> Pool:
        """Fit the plans, which refer to the `classes` by index."""
        codes = np.searchsorted(classes, self.y)
        fit = partial(Plan.fit, table=Table(self.table.numbers()), y=codes)
        members = tuple(parallel_map(fit, plans, "Building the pool", processes=True))
        pool = Pool(members, classes, self.columns, self.width, Training(self.table, codes, self.groups))
        weights = vote_weights(members)
        if weights is None:
            return pool
        vote = WeightedVote(members, weights, len(classes))
        whole = Member("Weighted vote", "Weighted vote", vote, vote.classes_, View())
        return replace(pool, ensemble=Pool((whole,), classes, self.columns, self.width, pool.training))


def build_pool(
    recipe: str,
    X: Any,
    y: Any,
    size: int | None = None,
    random_state: int | None = 0,
    *,
    groups: Any = None,
    encoder: Encoder | None = None,
    **options: Any,
) -> Pool:
    """Fit a recipe's members on training rows, on all cores.

    Parameters
    ----------
    recipe : str
        A key of `RECIPES`.
    X : pandas.DataFrame or array-like of shape (n_rows, n_features)
        Complete numbers are used as they are. Rows with text or gaps are imputed, encoded and scaled, and the pool
        does the same to every row that it is asked about.
    y : array-like of shape (n_rows,)
        The labels.
    size : int, default=None
        The number of members; by default the recipe's own.
    random_state : int or None, default=0
        Decides every sample and every member's seed.
    groups : array-like of shape (n_rows,), default=None
        A member whose scores need calibrating is then calibrated on groups that it has not seen.
    encoder : Encoder, default=None
        If `X` is encoded already, what encoded it. Spots and drawn lines are then in the data's own units.
    **options
        The recipe's own settings.

    Returns
    -------
    Pool

    Examples
    --------
    >>> import dessandbox as ds
    >>> parts = ds.split(ds.load_dataset("iris"))
    >>> build_pool("mixed", parts.X_train, parts.y_train, size=4, families="tree-knn")
    Pool(4 members, 3 classes)
    """
    rows = _Rows.of(X, y, groups)
    pool = rows.fit(rows.plan(recipe, size, options, random_state, encoder), np.unique(rows.y))
    asked = size_of(recipe, size, options)
    if recipe in BUILT_IN and len(pool) < asked:
        sentence = f"Boosting ended after {len(pool)} of {asked} rounds: a further stump had nothing to learn."
        return pool.noting(Note(sentence))
    return pool


def cross_fit_recipe(
    recipe: str,
    X: Any,
    y: Any,
    size: int | None,
    seed: int,
    *,
    groups: Any = None,
    encoder: Encoder | None = None,
    options: Mapping[str, Any] | None = None,
) -> tuple[Pool, Outputs]:
    """As `build_pool`, but cross-fitted, and with the pool's out-of-fold outputs for the rows."""
    rows, settings = _Rows.of(X, y, groups), (recipe, size, options or {}, seed, encoder)
    # A built-in recipe is planned once, so that a member keeps its sample or its location in every fold. A user's
    # recipe may learn from the labels while it plans, and boosting does, so they are planned from each fold's rows.
    plans = rows.plan(*settings) if recipe in BUILT_IN else None
    if plans and any(plan.row_weights is not None for plan in plans):
        plans = None

    def fit_on(at: Ints) -> Pool:
        part = rows[at]
        if plans is None:
            return part.fit(part.plan(*settings), np.unique(part.y))
        return part.fit([plan.within(at) for plan in plans], np.unique(rows.y))

    pool, outputs = cross_fit(fit_on, rows.table, rows.y, rows.groups, seed)
    return pool, outputs.with_table(X if isinstance(X, Table) else Table(X).encoded_by(pool.encoder))


def cross_fit_models(models: Any, table: Table, y: Labels, groups: Any, seed: int) -> tuple[Pool, Outputs]:
    """Cross-fit copies of a user's unfitted models on rows as written."""

    def fit_on(at: Ints) -> Pool:
        return train_pool(models, table[at], y[at], seed)

    return cross_fit(fit_on, table, y, group_indices(groups, len(y)), seed)


def validated(pool: Pool, X_val: Any, y_val: Any, recipe: str | None, drop_weak: bool | None) -> tuple[Pool, Outputs]:
    """The pool and its validation outputs, with the labels checked. By default, the recipe decides `drop_weak`."""
    pool = pool.for_rows(X_val, y_val)
    outputs = pool.outputs(X_val)
    pool.check_labels(outputs, y_val)
    if drop_weak is None:
        drop_weak = recipe is not None and find_recipe(recipe).drops_weak
    return pool.without_weak(outputs, y_val) if drop_weak else (pool, outputs)
