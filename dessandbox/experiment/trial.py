"""One split with one pool, on which methods are scored."""

import time
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.data.splitting import Split, group_indices, partition
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import BASELINES, OWN_ENSEMBLE, Prediction
from dessandbox.experiment.outcome import Outcome, widened
from dessandbox.experiment.rival_training import predict_with
from dessandbox.experiment.spec import PoolSpec, Spec, method_spec
from dessandbox.methods.base import Method
from dessandbox.methods.compiling import compile_kernels
from dessandbox.methods.registry import METHODS, RIVALS, make_method
from dessandbox.methods.rival import Rival
from dessandbox.methods.space import coordinates
from dessandbox.methods.static.base import ByMeasure
from dessandbox.pool.abstentions import NO_VOTE, codes_of, labels_of
from dessandbox.pool.adoption import is_fitted
from dessandbox.pool.building import build_pool, cross_fit_models, cross_fit_recipe, validated
from dessandbox.pool.costs import read_costs
from dessandbox.pool.crossfit import FITTED_ALREADY
from dessandbox.pool.forms import match_form
from dessandbox.pool.member import Member
from dessandbox.pool.models import is_collection
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import find_recipe
from dessandbox.pool.switches import LAST_MEMBER, check_off
from dessandbox.pool.table import Table, raw_table
from dessandbox.pool.training import train_pool
from dessandbox.work import one_blas_thread

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Trial:
    """One split with one pool, on which methods and baselines are scored. Make one with `build` or `of`.

    Attributes
    ----------
    parts : Split
        The rows.
    pool : Pool
        The members. Its `notes` say what was dropped, and which of a user's models get encoded rows.
    val, test : Outputs
        The members' answers, which all methods share. Their `X` is always the encoded rows.
    seed : int
        Every method's `random_state`.
    takes_raw : bool
        Whether the pool, and so a method fitted here, takes rows as written (`parts.raw_test`) or encoded
        (`parts.X_test`). `outputs` takes rows as written in either case.
    built : tuple of Member
        Every member that was built or given, also the weak that were dropped and those that are off.
    came_fitted : bool
        Whether the members were fitted elsewhere, on rows that are not known here.

    Examples
    --------
    >>> import dessandbox as ds
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> trial = Trial.build(ds.split(ds.load_dataset("wine")), [GaussianNB(), DecisionTreeClassifier()])
    >>> trial.run("knora-u:k=5").accuracy > 0.9
    True
    """

    parts: Split
    pool: Pool
    val: Outputs
    test: Outputs
    seed: int = 0
    takes_raw: bool = False
    built: tuple[Member, ...] = ()
    came_fitted: bool = False

    @classmethod
    def build(
        cls,
        parts: Split,
        pool: Any,
        size: int | None = None,
        seed: int = 0,
        drop_weak: bool | None = None,
        cross_fit: bool | None = None,
        costs: Any = None,
    ) -> "Trial":
        """Build, train or adopt a pool, and ask it about the validation and test rows.

        Parameters
        ----------
        parts : Split
            The rows.
        pool : Spec, str, Pool, ensemble, list or dict
            A recipe is built on the encoded training rows. Copies of unfitted models are trained on the raw ones.
            Fitted models get the form that they were fitted on, which is worked out from the training rows; a split
            without any gives them raw rows. A dict's keys name the members.
        size : int, default=None
            How many members a recipe builds. It does not apply to a user's models.
        seed : int, default=0
            For the recipe, the methods, and the models whose `random_state` is unset.
        drop_weak : bool, default=None
            Whether members below chance on the validation rows go. By default, only if the recipe says so.
        cross_fit : bool, default=None
            Whether the members are fitted five times on the training and validation rows together. All of those are
            then validation rows, with out-of-fold outputs. By default, only if the recipe says so.
        costs : dict, default=None
            As in `Pool.with_costs`, for all members before any are dropped. By default, those that the pool has.

        Returns
        -------
        Trial
        """
        source = PoolSpec.parse(pool) if isinstance(pool, str) else pool
        recipe = source.id if isinstance(source, Spec) else None
        if isinstance(source, Pool) and source.saved_columns:
            parts = parts.with_predictions(source.saved_columns)
            source = source.for_rows(parts.raw_val, parts.y_val, parts.classes)
        if cross_fit or (cross_fit is None and recipe is not None and find_recipe(recipe).cross_fits):
            parts = parts.without_training()
            members, val = _cross_fitted(parts, source, size, seed)
            takes_raw = recipe is None
        else:
            members, takes_raw = _fitted(parts, source, size, seed)
            val = members.outputs(raw_table(parts.encoder, parts.raw_val) if takes_raw else Table(parts.X_val))
        if given_costs := read_costs(costs):
            members = members.with_costs(given_costs)
        kept, val = validated(members, val, parts.y_val, recipe, drop_weak)
        test = kept.outputs(raw_table(parts.encoder, parts.raw_test) if takes_raw else Table(parts.X_test))
        return cls(parts, kept, val, test, seed, takes_raw, members.members, recipe is None and is_fitted(source))

    @classmethod
    def of(cls, parts: Split, pool: Any, seed: int = 0) -> "Trial":
        """A trial of a pool that is fitted already, with all its members."""
        return cls.build(parts, Pool.from_fitted(pool), seed=seed)

    @property
    def places(self) -> Ints:
        """Each member's position among those that were `built`."""
        place_of = {member: place for place, member in enumerate(self.built or self.pool.members)}
        return np.array([place_of[member] for member in self.pool.members])

    def without(self, off: tuple[int, ...]) -> "Trial":
        """A trial without the members at these sorted positions. The others are neither refitted nor asked again."""
        if not off:
            return self
        check_off(off, len(self.built or self.pool.members))
        on = ~np.isin(self.places, off)
        if not on.any():
            raise UserError(LAST_MEMBER)
        pool = self.pool.keeping(on)
        return replace(self, pool=pool, val=pool.share_of(self.val, on), test=pool.share_of(self.test, on))

    def on_validation(self) -> "Trial":
        """A trial that tests on the validation rows, to show how optimistic such scores are."""
        old = self.parts
        parts = replace(old, X_test=old.X_val, y_test=old.y_val, raw_test=old.raw_val, groups_test=old.groups_val)
        return replace(self, parts=parts, test=self.val)

    def on_test_rows(self, rows: Bools) -> "Trial":
        """The same trial with only these test rows."""
        names = ("X_test", "y_test", "raw_test", "groups_test", "related_test")
        kept = {name: part[rows] for name in names if (part := getattr(self.parts, name)) is not None}
        return replace(self, parts=replace(self.parts, **kept), test=self.test[np.flatnonzero(rows)])

    @cached_property
    def y_val(self) -> Labels:
        return np.asarray(self.parts.y_val)

    @cached_property
    def y_test(self) -> Labels:
        return np.asarray(self.parts.y_test)

    @property
    def positive(self) -> Any:
        """With two classes, the one that F1 is of: the rarer in the whole data set."""
        return self.parts.positive if len(self.classes) == 2 else None

    @property
    def own_ensemble(self) -> tuple[str, ...]:
        """The id of the baseline for the user's own ensemble, if the pool came from one."""
        return () if self.pool.ensemble is None else (OWN_ENSEMBLE,)

    @property
    def has_features(self) -> bool:
        """Whether the rows hold more than free text and predictions."""
        return bool(self.parts.encoder.names)

    def profiles(self, rows: pd.DataFrame) -> Floats:
        """Raw rows as points in the space of the members' outputs."""
        return coordinates(self.outputs(rows), "ptm")

    @cached_property
    def classes(self) -> Labels:
        """Every class of the rows or the pool, sorted."""
        return np.union1d(self.parts.classes, self.pool.classes)

    def outputs(self, rows: pd.DataFrame) -> Outputs:
        """Ask the members about new rows, given in the data set's own columns."""
        table = raw_table(self.parts.encoder, rows) if self.takes_raw else Table(self.parts.encoder.transform(rows))
        return self.pool.outputs(table)

    def fitted(self, spec: Spec | str, rows: Ints | None = None) -> Method:
        """A method fitted on the validation rows, or on those at the positions `rows`, with their groups."""
        spec = method_spec(spec) if isinstance(spec, str) else spec
        method = make_method(spec.id, self.pool, random_state=self.seed, **spec.params)
        if isinstance(method, ByMeasure):  # the rarer class of the validation rows need not be that of the data set
            method.set_params(positive=self.positive)
        groups = self.parts.groups_val
        if rows is None:
            return method.fit(self.val, self.y_val, groups)
        return method.fit(self.val[rows], self.y_val[rows], None if groups is None else groups.iloc[rows])

    @property
    def folds(self) -> list[Ints]:
        """The positions of the validation rows in each fold of `cross_validated`."""
        return [fold for fold in partition(self.y_val, [1] * FOLDS, self.seed, self.parts.groups_val) if len(fold)]

    def cross_validated(self, spec: Spec | str) -> Outcome:
        """A method's answer for each validation row, when it is fitted on the other folds.

        Choose methods and parameters by this, since it never touches the test rows.
        """
        spec = method_spec(spec) if isinstance(spec, str) else spec
        y, groups, folds = self.y_val, self.parts.groups_val, self.folds
        if len(folds) < 2:
            raise UserError("The validation rows are too few, or all of one group, to cross-validate.")
        shares, soft = np.zeros((2, len(y), len(self.classes)))
        said = np.full(len(y), NO_VOTE)
        costs = np.zeros(len(y))
        for fold in folds:
            method, rows = self.fitted(spec, np.setdiff1d(np.arange(len(y)), fold)), self.val[fold]
            found = self._outcome(method, rows, y[fold])
            shares[fold], soft[fold] = found.shares, found.proba
            costs[fold] = found.costs
            said[fold] = codes_of(found.labels, self.classes)
        labels, units = labels_of(said, self.classes), group_indices(groups, len(y))
        return Outcome(
            labels, y, shares, self.classes, self.positive, units, hard=spec.asks_hard, costs=costs, _soft=soft
        )

    def run(self, spec: Spec | Rival | str) -> Outcome:
        """Fit and score a method, a baseline or a registered rival, such as "uwddiv:w=0.5" or "random-forest"."""
        spec = method_spec(spec) if isinstance(spec, str) else spec
        uses_kernels = isinstance(spec, Spec) and spec.id in METHODS and METHODS[spec.id].cls._uses_kernels
        if self.pool.calibrates or uses_kernels:
            compile_kernels()  # so that compiling is not counted as the method's time
        started = time.perf_counter()
        if isinstance(spec, Rival):
            outcome = self._rival_outcome(spec)
        elif spec.id in RIVALS:
            outcome = self._rival_outcome(RIVALS[spec.id])
        elif spec.id in BASELINES:
            with one_blas_thread():
                prediction = BASELINES[spec.id].predict(self, **spec.params)
            outcome = self._outcome_of(prediction, self._cost_of_baseline(spec))
        else:
            outcome = replace(self._outcome(self.fitted(spec), self.test, self.y_test), hard=spec.asks_hard)
        seconds, groups = time.perf_counter() - started, group_indices(self.parts.groups_test, len(self.test))
        return replace(outcome, groups=groups, seconds=seconds)

    def _rival_outcome(self, rival: Rival) -> Outcome:
        """A rival that gets the pool is taken to ask every member."""
        with one_blas_thread():
            prediction = predict_with(rival, self)
        return self._outcome_of(prediction, float(self.pool.costs.sum()) if rival.pool_param else None)

    def _outcome_of(self, prediction: Prediction, cost: float | None) -> Outcome:
        proba = widened(prediction.proba, prediction.classes, self.classes)
        outcome = Outcome(prediction.labels, self.y_test, proba, self.classes, self.positive)
        costs = None if cost is None else np.full(len(self.test), cost)
        return replace(outcome, costs=costs, scores_only=prediction.scores_only)

    def _cost_of_baseline(self, spec: Spec) -> float | None:
        """The cost of all members, for a baseline that reads their answers. The others have none in these units."""
        if spec.id == OWN_ENSEMBLE:  # it also has the members that were dropped or are off
            return float(replace(self.pool, members=self.built or self.pool.members).costs.sum())
        reads_answers = BASELINES[spec.id].reads_proba or spec.params.get("metric") == "ptm"
        return float(self.pool.costs.sum()) if reads_answers else None

    def _outcome(self, method: Method, rows: Outputs, truth: Labels) -> Outcome:
        selection = method.select(rows)
        shares = widened(selection.proba, selection.classes, self.classes)
        outcome = Outcome(selection.labels, truth, shares, self.classes, self.positive, _soft=rows)
        costs = np.einsum("im,m->i", selection.asked, self.pool.costs)  # `@` would copy the mask as numbers
        return replace(outcome, method=method, selection=selection, costs=costs)


def _fitted(parts: Split, source: Any, size: int | None, seed: int) -> tuple[Pool, bool]:
    """The pool, and whether it takes rows as written."""
    if not isinstance(source, Spec) and is_fitted(source):
        return match_form(Pool.from_fitted(source), parts)
    if not len(parts.y_train):
        raise UserError("This split has no training rows, so it needs models that are fitted already.")
    if not isinstance(source, Spec):
        return train_pool(source, Table(parts.raw_train).encoded_by(parts.encoder), parts.y_train, seed), True
    X, y, groups = parts.X_train, parts.y_train, parts.groups_train
    return build_pool(source.id, X, y, size, seed, groups=groups, encoder=parts.encoder, **source.params), False


def _cross_fitted(parts: Split, source: Any, size: int | None, seed: int) -> tuple[Pool, Outputs]:
    X, y, groups = parts.X_val, np.asarray(parts.y_val), parts.groups_val
    if isinstance(source, Spec):
        return cross_fit_recipe(
            source.id, X, y, size, seed, groups=groups, encoder=parts.encoder, options=source.params
        )
    if is_fitted(source):
        raise UserError(FITTED_ALREADY)
    table = raw_table(parts.encoder, parts.raw_val)
    pool, outputs = cross_fit_models(source, table, y, groups, seed)
    # To serve as a baseline, the user's ensemble is also fitted once on all these rows.
    whole = None if is_collection(source) else train_pool(source, table.given, y, seed).ensemble
    return replace(pool, ensemble=whole), outputs
