"""What the multi-label methods made of logistic regressions share."""

import numpy as np

from dessandbox.arrays import Bools, Floats
from dessandbox.methods.base import Method, param
from dessandbox.methods.memory import Needs, Shape
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs
from dessandbox.work import parallel_map

PAPER = "Narassiguin, Elghazel and Aussem (2017), Dynamic Ensemble Selection with Probabilistic Classifier Chains."
CHANCE = "Chance of being right"
RBF_FEATURES = 50

COST = Param(
    "C",
    "Flexibility (C)",
    1.0,
    "The inverse regularisation strength of the meta-learner, the model that predicts which members are right.",
    low=0.001,
    high=10_000,
    log=True,
    leading=True,
)
META_FEATURES = Param(
    "meta_features",
    "Meta-features",
    "raw",
    "Raw features give the meta-learner linear boundaries, and 50 RBF features give it curved ones.",
    choices=("raw", "rbf"),
    leading=True,
)
INTERCEPT = Param(
    "intercept",
    "Intercept",
    "free",
    "Whether the meta-learner's intercept is penalised like its coefficients, as in the PCC-DES authors' code.",
    choices=("free", "penalised"),
)


class MetaLearner(Method):
    """A multi-label method made of logistic regressions.

    Attributes
    ----------
    design_ : ndarray of shape (validation rows, meta-features)
        What the regressions learn from.
    """

    C: float = param(COST)
    meta_features: str = param(META_FEATURES)
    intercept: str = param(INTERCEPT)
    _uses_kernels = True

    @property
    def _penalty(self) -> tuple[float, bool]:
        """C, and whether the intercept is free."""
        return float(self.C), self.intercept == "free"

    def _n_coefficients(self, shape: Shape) -> int:
        """The largest number of coefficients that one regression can have."""
        return 1 + min(RBF_FEATURES if self.meta_features == "rbf" else shape.features, shape.validation_rows)

    def _needs(self, shape: Shape) -> Needs:
        width = self._n_coefficients(shape)
        # The design, and the copies of the rows from which it is made; each fit centres a copy of its own.
        held = 4 * shape.validation_rows * max(width, shape.features)
        own = Needs(held, 3 * width + shape.features + 4 * shape.members, shape.validation_rows * (width + 10))
        return super()._needs(shape) + own

    def _learn(self) -> None:
        X = self.validation_.X
        self.rbf_ = self.basis_ = None
        if self.meta_features == "rbf":
            from sklearn.kernel_approximation import Nystroem

            gamma = 1 / (X.var(axis=0).sum() or 1)
            self.rbf_ = Nystroem(gamma=gamma, n_components=min(RBF_FEATURES, len(X)), random_state=self.seed_).fit(X)
        elif X.shape[1] > len(X):
            # L2 coefficients lie in the span of the rows, so wide data can be projected onto it without loss.
            self.basis_ = np.linalg.qr(X.T)[0]
        self.design_ = self.design(self.validation_)

    def design(self, rows: Outputs) -> Floats:
        """The meta-features of `rows`."""
        if self.rbf_ is not None:
            return np.ascontiguousarray(self.rbf_.transform(rows.X))
        return rows.X.copy() if self.basis_ is None else rows.X @ self.basis_


def fit_marginals(design: Floats, marks: Bools, C: float, free_intercept: bool) -> Floats:
    """A logistic regression for each column of `marks`: coefficients, then the intercept."""
    from dessandbox.logistic import fit_logistic

    targets = list(np.ascontiguousarray(marks.T, dtype=float))
    fits = parallel_map(
        lambda target: fit_logistic(design, target, C, free_intercept), targets, "Learning who is right"
    )
    return np.array(list(fits))


def logits(models: Floats, design: Floats) -> Floats:
    """Each model's log odds, shape (instances, models)."""
    return design @ models[:, :-1].T + models[:, -1]
