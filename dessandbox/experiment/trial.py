"""One split with one pool, on which methods are scored."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dessandbox import budget
from dessandbox.arrays import Bools, Ints, Labels
from dessandbox.data.splitting import Split, partition
from dessandbox.errors import UserError
from dessandbox.experiment.spec import PoolSpec, Spec, method_spec
from dessandbox.experiment.yardsticks import YARDSTICKS
from dessandbox.methods.base import LOWER, Method
from dessandbox.methods.memory import Shape
from dessandbox.methods.registry import make_method
from dessandbox.methods.selection import Selection
from dessandbox.pool.adoption import is_fitted
from dessandbox.pool.forms import match_form
from dessandbox.pool.member import Member
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import build_pool, validated
from dessandbox.pool.switches import LAST_MEMBER, check_off
from dessandbox.pool.table import Table
from dessandbox.pool.training import train_pool
from dessandbox.work import one_blas_thread

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Outcome:
    """A method's `labels` for the test rows, beside the `truth`. A yardstick has no method or selection."""

    labels: Labels
    truth: Labels
    seconds: float
    method: Method | None = None
    selection: Selection | None = None

    @property
    def right(self) -> Bools:
        return self.labels == self.truth

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def balanced_accuracy(self) -> float:
        return float(np.mean([self.right[self.truth == label].mean() for label in np.unique(self.truth)]))

    def brief(self) -> "Outcome":
        """Without the method, the competences and the weights' sizes, so that many outcomes take little room."""
        if (whole := self.selection) is None:
            return self
        chosen: Any = whole.weights > 0
        nothing = np.empty((len(whole), 0))
        selection = Selection(chosen, nothing, whole.proba, whole.decided_by, whole.classes)
        return replace(self, method=None, selection=selection)

    @property
    def scores(self) -> dict[str, float | None]:
        return {
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "mean_selected": None if self.selection is None else self.selection.mean_selected,
        }


@dataclass(frozen=True, eq=False)
class Trial:
    """One split with one pool, on which methods and yardsticks are scored. Make one with `build` or `of`.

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

    @classmethod
    def build(
        cls, parts: Split, pool: Any, size: int | None = None, seed: int = 0, drop_weak: bool | None = None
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

        Returns
        -------
        Trial
        """
        source = PoolSpec.parse(pool) if isinstance(pool, str) else pool
        recipe = source.id if isinstance(source, Spec) else None
        if recipe is None and is_fitted(source):
            members, takes_raw = match_form(Pool.from_fitted(source), parts)
        elif not len(parts.y_train):
            raise UserError("This split has no training rows, so it needs models that are fitted already.")
        elif recipe is None:
            members, takes_raw = train_pool(source, parts.raw_train, parts.y_train, seed), True
        else:
            X, y, groups = parts.X_train, parts.y_train, parts.groups_train
            members = build_pool(recipe, X, y, size, seed, groups=groups, encoder=parts.encoder, **source.params)
            takes_raw = False
        if takes_raw:
            val, test = _raw_table(parts, parts.raw_val), _raw_table(parts, parts.raw_test)
        else:
            val, test = Table(parts.X_val), Table(parts.X_test)
        kept, outputs = validated(members, val, parts.y_val, recipe, drop_weak)
        return cls(parts, kept, outputs, kept.outputs(test), seed, takes_raw, members.members)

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
        """With the members at these sorted `places` switched off. The others are neither refitted nor asked again."""
        if not off:
            return self
        check_off(off, len(self.built or self.pool.members))
        on = ~np.isin(self.places, off)
        if not on.any():
            raise UserError(LAST_MEMBER)
        pool = self.pool.keeping(on)
        return replace(self, pool=pool, val=pool.share_of(self.val, on), test=pool.share_of(self.test, on))

    def on_validation(self) -> "Trial":
        """Scores on the very rows that methods learn from. This exists to show how optimistic that is."""
        parts = self.parts
        return replace(
            self, parts=replace(parts, X_test=parts.X_val, y_test=parts.y_val, raw_test=parts.raw_val), test=self.val
        )

    @property
    def y_val(self) -> Labels:
        return np.asarray(self.parts.y_val)

    @property
    def y_test(self) -> Labels:
        return np.asarray(self.parts.y_test)

    def outputs(self, rows: pd.DataFrame) -> Outputs:
        """Ask the members about new rows, given in the data set's own columns."""
        table = _raw_table(self.parts, rows) if self.takes_raw else Table(self.parts.encoder.transform(rows))
        return self.pool.outputs(table)

    def unfitted(self, spec: Spec) -> Method:
        return make_method(spec.id, self.pool, random_state=self.seed, **spec.params)

    def fitted(self, spec: Spec | str, rows: Ints | None = None) -> Method:
        """A method fitted on the validation rows, or on those at the positions `rows`, with their groups."""
        method = self.unfitted(method_spec(spec) if isinstance(spec, str) else spec)
        groups = self.parts.groups_val
        if rows is None:
            return method.fit(self.val, self.y_val, groups)
        return method.fit(self.val[rows], self.y_val[rows], None if groups is None else groups.iloc[rows])

    def cross_validated(self, spec: Spec | str) -> Bools:
        """Whether each validation row comes out right when the method is fitted on the other folds.

        Choose parameters by this, since it never touches the test rows.
        """
        y = self.y_val
        right = np.zeros(len(y), dtype=bool)
        folds = [fold for fold in partition(y, [1] * FOLDS, self.seed, self.parts.groups_val) if len(fold)]
        if len(folds) < 2:
            raise UserError("The validation rows are too few, or all of one group, to cross-validate.")
        for fold in folds:
            rest = np.setdiff1d(np.arange(len(y)), fold)
            right[fold] = self.fitted(spec, rest).predict(self.val[fold]) == y[fold]
        return right

    def run(self, spec: Spec | str) -> Outcome:
        """Fit and score a method or a yardstick, such as "uwddiv:w=0.5" or "random-forest"."""
        spec = method_spec(spec) if isinstance(spec, str) else spec
        started = time.perf_counter()
        if spec.id in YARDSTICKS:
            shape = Shape(
                len(self.val), len(self.test), len(self.pool), len(self.pool.classes), self.parts.X_val.shape[1]
            )
            budget.claim(YARDSTICKS[spec.id].memory(shape, **spec.params), YARDSTICKS[spec.id].name, LOWER)
            with one_blas_thread():
                labels = YARDSTICKS[spec.id].predict(self, **spec.params)
            return Outcome(labels, self.y_test, time.perf_counter() - started)
        method = self.fitted(spec)
        selection = method.select(self.test)
        return Outcome(selection.labels, self.y_test, time.perf_counter() - started, method, selection)


def _raw_table(parts: Split, raw: pd.DataFrame) -> Table:
    """The rows as written, with the split's encoding as their numbers."""
    if absent := [column for column in parts.encoder.inputs if column not in raw.columns]:
        raise UserError(f"The rows lack the column {absent[0]!r}.")
    return Table(raw[parts.encoder.inputs]).encoded_by(parts.encoder)
