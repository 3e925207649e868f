"""One split with one pool, on which methods are scored."""

import time
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Labels
from dessandbox.data.splitting import Split
from dessandbox.experiment.spec import Spec, method_spec
from dessandbox.experiment.yardsticks import YARDSTICKS
from dessandbox.methods.base import Method
from dessandbox.methods.registry import make_method
from dessandbox.methods.selection import Selection
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import build_pool, find_recipe
from dessandbox.work import one_blas_thread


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

    @property
    def scores(self) -> dict[str, float | None]:
        return {
            "accuracy": self.accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "mean_selected": None if self.selection is None else self.selection.mean_selected,
        }


@dataclass(frozen=True, eq=False)
class Trial:
    """`val` and `test` are the pool's outputs, so that all methods share one asking of the members."""

    parts: Split
    pool: Pool
    val: Outputs
    test: Outputs
    seed: int = 0

    @classmethod
    def build(
        cls, parts: Split, recipe: Spec, size: int | None = None, seed: int = 0, drop_weak: bool | None = None
    ) -> "Trial":
        """Build a pool on the training rows. Whether weak members go is by default the recipe's choice."""
        pool = build_pool(recipe.id, parts.X_train, parts.y_train, size, seed, **recipe.params)
        val = pool.outputs(parts.X_val)
        if find_recipe(recipe.id).drops_weak if drop_weak is None else drop_weak:
            whole, pool = pool, pool.drop_weak(val, parts.y_val)
            val = val.of_members(np.flatnonzero(np.isin(whole.names, pool.names)), pool.id)
        return cls(parts, pool, val, pool.outputs(parts.X_test), seed)

    @classmethod
    def of(cls, parts: Split, pool: Pool, seed: int = 0) -> "Trial":
        return cls(parts, pool, pool.outputs(parts.X_val), pool.outputs(parts.X_test), seed)

    def on_validation(self) -> "Trial":
        """Scores on the very rows that methods learn from. This exists to show how much that flatters."""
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
        return self.pool.outputs(self.parts.encoder.transform(rows))

    def unfitted(self, spec: Spec) -> Method:
        return make_method(spec.id, self.pool, random_state=self.seed, **spec.params)

    def run(self, spec: Spec | str) -> Outcome:
        """Fit and score a method or a yardstick, such as "uwddiv:w=0.5" or "random-forest"."""
        spec = method_spec(spec) if isinstance(spec, str) else spec
        started = time.perf_counter()
        if spec.id in YARDSTICKS:
            with one_blas_thread():
                labels = YARDSTICKS[spec.id].predict(self, **spec.params)
            return Outcome(labels, self.y_test, time.perf_counter() - started)
        method = self.unfitted(spec).fit(self.val, self.y_val)
        selection = method.select(self.test)
        return Outcome(selection.labels, self.y_test, time.perf_counter() - started, method, selection)
