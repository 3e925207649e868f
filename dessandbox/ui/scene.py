"""A data set with its split and pool, and everything worked out from them. Visitors share scenes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints, first_best
from dessandbox.data.dataset import Dataset
from dessandbox.experiment.comparison import fixes_and_breaks
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.sweep import cross_validated
from dessandbox.experiment.trial import Outcome, Trial
from dessandbox.figures import maps
from dessandbox.figures.plane import Plane
from dessandbox.methods.base import Method
from dessandbox.methods.selection import Explanation
from dessandbox.pool.outputs import Outputs, encode
from dessandbox.ui.cache import Cache

P = ParamSpec("P")
T = TypeVar("T")

WHOLE_POOL = Spec("ensemble")
BUDGET = 120 * 10**6


@dataclass(frozen=True)
class Instance:
    """A test `row`, perhaps with `edits` to its features, after which its class is unknown."""

    row: int
    edits: tuple[tuple[int, float], ...] = ()

    @property
    def name(self) -> str:
        return "Your point" if self.edits else f"Test row {self.row}"


@dataclass(frozen=True, eq=False)
class Regions:
    """What a method does in each cell of the plane's grid."""

    labels: Ints
    n_selected: Ints
    packed: Any = field(repr=False)

    def selected(self, member: int) -> Bools:
        return self.packed[:, member // 8] & (128 >> member % 8) > 0


def cached(method: Callable[Concatenate["Scene", P], T]) -> Callable[Concatenate["Scene", P], T]:
    @wraps(method)
    def get(scene: "Scene", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return scene.cache.get((method.__name__, args, *kwargs.items()), lambda: method(scene, *args, **kwargs))

    return get


class Scene:
    def __init__(self, data: Dataset, trial: Trial) -> None:
        self.data, self.trial, self.pool = data, trial, trial.pool
        self.classes = np.unique(np.asarray(data.y))
        self.plane = Plane(trial.parts, side=64 if len(trial.pool) <= 60 else 40)
        self.cache = Cache(BUDGET, shared=(trial.pool, trial.val, trial.test))

    @cached
    def outcome(self, spec: Spec) -> Outcome:
        return self.trial.run(spec)

    @cached
    def flattered(self, spec: Spec) -> Outcome:
        return self.trial.on_validation().run(spec)

    @cached
    def method(self, spec: Spec) -> Method:
        return self.trial.unfitted(spec).fit(self.trial.val, self.trial.y_val)

    @cached
    def cross_validated(self, spec: Spec) -> Bools:
        return cross_validated(self.trial, spec)

    @cached
    def outputs(self, instance: Instance) -> Outputs:
        if not instance.edits:
            return self.trial.test[instance.row]
        X = self.trial.test.X[[instance.row]]
        for feature, value in instance.edits:
            X[0, feature] = value
        return self.pool.outputs(X)

    @cached
    def explain(self, spec: Spec, instance: Instance) -> Explanation:
        return self.method(spec).explain(self.outputs(instance))

    def truth(self, instance: Instance) -> Any:
        return None if instance.edits else self.trial.y_test[instance.row]

    def code_of(self, label: Any) -> int:
        return int(np.searchsorted(self.classes, label))

    def point(self, instance: Instance) -> Floats:
        return self.plane.project(self.outputs(instance).X)[0]

    @cached
    def rows(self, part: str) -> maps.Rows:
        parts = self.trial.parts
        X, y = {
            "test": (parts.X_test, parts.y_test),
            "validation": (parts.X_val, parts.y_val),
            "training": (parts.X_train, parts.y_train),
        }[part]
        return maps.Rows(
            self.plane.project(X), encode(y, self.classes, len(y)), self.classes, f"{part.capitalize()} row"
        )

    @cached
    def telling_row(self) -> int:
        """The test row to open on: one where a handful of members overturn a clear, wrong majority."""
        selecting, voting = self.outcome(Spec("knora-e")), self.outcome(WHOLE_POOL)
        assert selecting.selection is not None and voting.selection is not None
        fixed, _ = fixes_and_breaks(selecting, voting)
        handful = np.abs(np.log(selecting.selection.n_selected / 6))
        reach = selecting.selection.competence.max(axis=1)
        majority = voting.selection.proba.max(axis=1)
        return int(first_best(20 * fixed + reach + 4 * majority - handful - 3 * self._off_centre()))

    @cached
    def contested_row(self, spec: Spec) -> int:
        """The test row to open a search on: its members agree nearby, and w changes who they are."""
        mixed, accurate = (self.outcome(one).selection for one in (spec, spec.but(w=0.9)))
        assert mixed is not None and accurate is not None
        swapped = (mixed.weights > accurate.weights).sum(axis=1)
        local_accuracy = np.average(mixed.competence, axis=1, weights=mixed.weights)
        return int(first_best(10 * local_accuracy + 10 * (swapped > 0) + 0.3 * swapped - 3 * self._off_centre()))

    def _off_centre(self) -> Floats:
        return np.abs(self.plane.share(self.rows("test").points) - 0.5).max(axis=1)

    @cached
    def grid(self) -> Outputs:
        return self.pool.outputs(self.plane.grid)

    @cached
    def regions(self, spec: Spec) -> Regions:
        selection = self.method(spec).select(self.grid())
        packed = np.packbits(selection.weights > 0, axis=1)
        return Regions(np.searchsorted(self.classes, selection.labels).astype(np.int16), selection.n_selected, packed)

    @cached
    def backdrop(self, spec: Spec, paint: str, member: int = 0) -> maps.Backdrop | None:
        if not self.plane.flat:
            return None
        regions = self.regions(spec)
        if paint == "count":
            return maps.scale_backdrop(self.plane, regions.n_selected.astype(float), len(self.pool), "Members selected")
        if paint == "member":
            return maps.mask_backdrop(self.plane, regions.selected(member), "Selected here")
        if paint == "departs":
            return maps.mask_backdrop(
                self.plane, regions.labels != self.regions(WHOLE_POOL).labels, "Overrules the pool"
            )
        return maps.class_backdrop(self.plane, regions.labels)

    def member_regions(self, member: int) -> Ints:
        return np.searchsorted(self.classes, self.pool.classes)[self.grid().votes[:, member]]

    @cached
    def thumbnail(self, member: int) -> str:
        return maps.class_backdrop(self.plane, self.member_regions(member), 170, 56).picture

    @cached
    def boundary(self, member: int) -> Floats:
        return self.plane.boundary(self.member_regions(member))
