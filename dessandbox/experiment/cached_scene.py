"""A setup's data, split and pool, with a cache of all that is worked out from them."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from dessandbox.arrays import Ints
from dessandbox.data.dataset import Dataset
from dessandbox.data.display import Display
from dessandbox.data.splitting import Split
from dessandbox.errors import UserError
from dessandbox.experiment.admission import admit_method, admit_second_split, offload_if_small
from dessandbox.experiment.baselines import BASELINES, FOREST, OWN_ENSEMBLE
from dessandbox.experiment.cache import Cache
from dessandbox.experiment.columns import columns_by_relevance
from dessandbox.experiment.frontier import frontier
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.order import OrderEffect
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.plane import Plane, default_columns
from dessandbox.experiment.saving import Saving, assess_saving
from dessandbox.experiment.seen import SeenRowsError, seen_rows_finding
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import MethodChoice, Spec, on_outputs, selecting_spec, spec_of
from dessandbox.experiment.trial import FOLDS, Trial
from dessandbox.experiment.verdict import CANDIDATES, Verdict, judge
from dessandbox.methods.base import Method
from dessandbox.methods.measures import MEASURE
from dessandbox.methods.selection import Explanation, Selection
from dessandbox.pool.outputs import Outputs

P = ParamSpec("P")
T = TypeVar("T")

OPENING_METHOD = "knora-e"
WHOLE_POOL = Spec("ensemble")
WITHOUT_MEMBERS = (FOREST, "single-svm", OWN_ENSEMBLE)  # costly baselines that do not depend on the members
NO_NEW_POINTS = "Saved predictions have no answer at a new point, so there is no background and no editor."
BUDGET = 120 * 10**6


def cached(method: Callable[Concatenate["CachedScene", P], T]) -> Callable[Concatenate["CachedScene", P], T]:
    @wraps(method)
    def get(scene: "CachedScene", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return scene.cache.get((method.__name__, args, *kwargs.items()), lambda: method(scene, *args, **kwargs))

    return get


def cached_outcome(
    method: Callable[Concatenate["CachedScene", Spec, P], Outcome],
) -> Callable[Concatenate["CachedScene", Spec, P], Outcome]:
    """Like `cached`. Equal specs share one outcome, but with `voting=hard` stated its `proba` is the vote shares."""
    remembered = cached(method)

    @wraps(method)
    def get(scene: "CachedScene", spec: Spec, /, *args: P.args, **kwargs: P.kwargs) -> Outcome:
        return remembered(scene, spec, *args, **kwargs).read_as(spec.asks_hard)

    return get


class CachedScene:
    """What screens draw from, and what the public `Scene` asks. Visitors with the same setup share one.

    The attributes are those of `Scene`. With members off, `whole` is the scene with all on, which has their answers.
    """

    def __init__(
        self,
        setup: Setup,
        data: Dataset | None = None,
        parts: Split | None = None,
        whole: "CachedScene | None" = None,
        *,
        method: MethodChoice | None = None,
    ) -> None:
        asked = None if method is None else selecting_spec(method)
        self._whole = (whole or CachedScene(setup.switching_off(()), data, parts)) if setup.off else None
        self.setup = setup
        self.data: Dataset = self._whole.data if self._whole else data or setup.dataset()
        if self._whole:
            self.trial: Trial = self._whole.trial.without(setup.off)
        else:
            build = partial(setup.trial, parts or setup.split(self.data))
            self.trial = offload_if_small(setup, self.data, build, "Building the pool")
        self.spec = asked or self.adapted(Spec(OPENING_METHOD))
        self.on = ~np.isin(self.whole.trial.places, setup.off)
        self.pool, self.parts = self.trial.pool, self.trial.parts
        self.classes = np.union1d(self.data.classes, self.pool.classes)
        self.cache = Cache(BUDGET, shared=(self.trial, self.parts, self.pool, self.trial.val, self.trial.test))
        profiles = None if self.trial.has_features else self.whole.trial.profiles
        self.plane = Plane(self.parts, default_columns(self.parts), 48 if len(self.on) <= 200 else 32, profiles)

    def usable(self, methods: Iterable[str]) -> tuple[str, ...]:
        """These default methods, adapted to the members' outputs if the rows have no features."""
        return tuple(methods) if self.trial.has_features else on_outputs(methods)

    def adapted(self, spec: Spec) -> Spec:
        """`usable` for one method. One that needs features is returned unchanged, and raises an error when run."""
        return next(map(spec_of, self.usable([str(spec)])), spec)

    @property
    def display(self) -> Display | None:
        """How a row is shown: as a picture, as a text, or with None only by its columns."""
        return self.parts.display

    @property
    def whole(self) -> "CachedScene":
        return self._whole or self

    @cached_outcome
    def outcome(self, spec: Spec) -> Outcome:
        """A method's or a baseline's answers for the test rows."""
        if self._whole and spec.id in WITHOUT_MEMBERS:
            return self._whole.outcome(spec)
        return self._run(spec, False)

    @cached_outcome
    def brief_outcome(self, spec: Spec, on_validation: bool) -> Outcome:
        """An outcome without its method and competences, for pages that hold many at once."""
        if spec.id in BASELINES and not on_validation:
            return self.outcome(spec)  # small already, and other pages need it too
        return self._run(spec, on_validation).brief()

    def _tested(self, spec: Spec) -> Outcome:
        """The brief outcome on the test rows."""
        return self.brief_outcome(spec, False)

    def _run(self, spec: Spec, on_validation: bool) -> Outcome:
        trial = self.trial.on_validation() if on_validation else self.trial
        self._admit(spec, len(trial.test))
        if spec.id == FOREST:  # a method's outcome would bring a copy of the pool back
            grow = partial(trial.run, spec)
            return offload_if_small(self.setup, self.data, grow, "Growing a random forest to compare with")
        outcome = trial.run(spec)
        if outcome.selection is None or outcome.method is None:
            return outcome
        effect = OrderEffect.of(outcome.selection, trial.test, trial.y_test, outcome.method.voting)
        return replace(outcome, order_effect=effect)

    @cached
    def seen_rows(self) -> str:
        """What shows that fitted models have seen some of these rows, in words. It is empty if nothing does."""
        return seen_rows_finding(self.trial, self._tested)

    def refuse_seen_rows(self, unseen: bool) -> None:
        """Raise a `SeenRowsError` if there is such a finding, unless the user has declared the rows `unseen`."""
        if not unseen and (finding := self.seen_rows()):
            raise SeenRowsError(finding)

    def _admit(self, spec: Spec, instances: int) -> None:
        admit_method(self.trial, len(self.classes), spec, instances)

    def selection(self, spec: Spec) -> Selection:
        selection = self.outcome(spec).selection
        assert selection is not None, "a baseline selects nobody"
        return selection

    @cached
    def method(self, spec: Spec) -> Method:
        """The method, fitted on the validation rows."""
        self._admit(spec, 1)
        return self.trial.fitted(spec)

    def method_for(self, spec: Spec, instances: int) -> Method:
        """The fitted method, once there is memory to run it on this many instances."""
        method = self.method(spec)
        self._admit(spec, instances)
        return method

    @cached_outcome
    def cross_validated(self, spec: Spec) -> Outcome:
        self._admit(spec, len(self.trial.val) // FOLDS)
        validate = partial(self.trial.cross_validated, spec)
        return offload_if_small(self.setup, self.data, validate, "Cross-validating")

    def verdict(
        self, methods: Iterable[MethodChoice] | None, measure: str, voting: str | None, unseen: bool
    ) -> Verdict:
        """See `Scene.verdict`."""
        if methods is None:
            methods = [str(self.spec), *self.usable(CANDIDATES)]
        given = [methods] if isinstance(methods, str) else methods
        return self._verdict(tuple(str(spec_of(one)) for one in given), measure, voting, unseen)

    @cached
    def _verdict(self, methods: tuple[str, ...], measure: str, voting: str | None, unseen: bool) -> Verdict:
        """The cache's key has the methods as text, since equal specs may differ in stating hard voting."""
        self.refuse_seen_rows(unseen)  # from the cache, so `judge` need not check again
        specs, related = map(spec_of, methods), (self.data, self._resplit)
        run, validate = self._tested, self.cross_validated
        return judge(self.trial, specs, measure, voting, unseen=True, run=run, validate=validate, related=related)

    @cached
    def saving(self, measure: str, voting: str | None) -> Saving:
        """The verdict's part on cost, without the rest."""
        return assess_saving(self.trial, measure, voting, self._tested, self.cross_validated)

    def frontier(self, measure: str, voting: str | None, unseen: bool) -> pd.DataFrame:
        """The table of `Scene.frontier`."""
        self.refuse_seen_rows(unseen)
        return frontier(self.trial, MEASURE.check(measure), voting, self._tested)

    def _resplit(self, groups: pd.Series | None) -> Trial:
        """The same pool on another split of the same rows. It is not kept."""
        parts = self.setup.split(replace(self.data, groups=groups))
        admit_second_split(self.setup, parts)
        return self.setup.trial(parts)

    @cached
    def raw_row(self, instance: Instance) -> pd.DataFrame:
        """The instance in the data's own columns, as a table of one row."""
        row = self.parts.raw_test.iloc[[instance.row]]
        return self.parts.encoder.overwrite(row, dict(instance.edits)) if instance.edits else row

    def changed_columns(self, instance: Instance) -> list[Hashable]:
        encoder, edited = self.parts.encoder, dict(instance.edits).keys()
        editable = (*encoder.text_features.values(), *encoder.columns)
        return [column for column in editable if not edited.isdisjoint(encoder.features_of(column))]

    @cached
    def outputs(self, instance: Instance) -> Outputs:
        if instance.edits and self.pool.saved_columns:
            raise UserError(NO_NEW_POINTS)
        if self._whole:
            return self.pool.share_of(self._whole.outputs(instance), self.on)
        return self.trial.outputs(self.raw_row(instance)) if instance.edits else self.trial.test[instance.row]

    @cached
    def explain(self, spec: Spec, instance: Instance) -> Explanation:
        return self.method(spec).explain(self.outputs(instance))

    def truth(self, instance: Instance) -> Any:
        return None if instance.edits else self.trial.y_test[instance.row]

    def code_of(self, label: Any) -> int:
        return int(np.searchsorted(self.classes, label))

    @cached
    def relevant_columns(self) -> list[Hashable]:
        return columns_by_relevance(self.parts)

    @cached
    def codes(self, part: str) -> Ints:
        """The true classes of a part's rows, as positions in `classes`."""
        return np.searchsorted(self.classes, np.asarray(self.parts.part(part)[1]))
