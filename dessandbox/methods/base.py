"""What all methods share: validation, labels, chunks and the vote."""

import warnings
from collections.abc import Iterator
from dataclasses import Field, dataclass, field, fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from dessandbox.arrays import Floats, Labels, chunks
from dessandbox.data.splitting import partition
from dessandbox.errors import UserError
from dessandbox.methods.selection import Explanation, Selection, Weighing, checked, evidence_for, joined, vote
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs, encode
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import RECIPES, build_pool
from dessandbox.pool.table import Table
from dessandbox.work import one_blas_thread, parallel_map

ROWS_PER_ASKING = 2000
CELLS_PER_CHUNK = 2**18

VOTING = Param(
    "voting",
    "Voting",
    "hard",
    "Hard counts the selected members' votes. Soft averages their probabilities.",
    kind=str,
    choices=("hard", "soft"),
)


def param(described: Param, **changes: Any) -> Any:
    """Declare a method's parameter, for its constructor, widgets, links and docs.

    An annotated attribute with a plain default, such as `n: int = 3`, needs none of this. Use it to give
    a label, a range or help.

    Parameters
    ----------
    described : Param
        The parameter. Its name must be the attribute's.
    **changes
        Fields of `described` to replace, such as `default`.

    Examples
    --------
    >>> class HighBar(Method):
    ...     bar: float = param(Param("bar", "Bar", 0.8, "The local accuracy to beat.", high=1))
    >>> HighBar(bar=0.7).bar
    0.7
    """
    described = replace(described, **changes)
    return field(default=described.default, metadata={"param": described})


def _plain_param(cls: type, plain: Field[Any]) -> Param:
    """A new default for an inherited parameter keeps its description. Otherwise the default says all there is."""
    default: Any = plain.default
    for base in cls.__mro__[1:]:
        if issubclass(base, Method) and (inherited := base.described_params().get(plain.name)):
            return replace(inherited, default=default)
    return Param.from_default(plain.name, float(default) if plain.type in (float, "float") else default)


if TYPE_CHECKING:
    # scikit-learn has no types, and a type checker lets a subclass of an untyped class take any argument.
    class _Classifier:
        def get_params(self, deep: bool = True) -> dict[str, Any]: ...
        def set_params(self, **params: Any) -> Self: ...
        def score(self, X: Any, y: Any, sample_weight: Any = None) -> float: ...
        def __sklearn_tags__(self) -> Any: ...
        def __sklearn_clone__(self) -> Self: ...

else:

    class _Classifier(ClassifierMixin, BaseEstimator):
        pass


@dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
@dataclass(eq=False, repr=False, kw_only=True)
class Method(_Classifier):
    """Turns an instance into weights over a pool's members. A subclass fills `_weigh`.

    `pool` is a fitted `Pool`, and `fit` takes validation rows that its members have not seen. Or it is a
    recipe's name: then `fit` builds `pool_size` members on three quarters of the rows and judges them on
    the rest. Annotated attributes of a subclass are its constructor's arguments.
    """

    pool: Any = field(default="bagged-trees", kw_only=False)
    pool_size: int | None = None
    random_state: Any = 0
    voting: str = param(VOTING)
    _id: ClassVar[str]
    _written_doc: ClassVar[str | None]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dataclass(cls, eq=False, repr=False, kw_only=True)

    @classmethod
    def described_params(cls) -> dict[str, Param]:
        """The parameters that were declared with `param`, or with a number, boolean or text as their default."""
        described: dict[str, Param] = {}
        for f in fields(cls):
            if "param" in f.metadata:
                described[f.name] = f.metadata["param"]
            elif f.name not in ("pool", "pool_size", "random_state") and isinstance(f.default, int | float | str):
                described[f.name] = _plain_param(cls, f)
        return described

    def _learn(self) -> None:
        """Prepare from `validation_` (outputs), `y_` (class indices) and `right_` (rows, members)."""

    def _weigh(self, rows: Outputs) -> Weighing:
        raise NotImplementedError

    def _cells_per_instance(self) -> int:
        """Roughly the size of `_weigh`'s work for one instance, which sets the size of a chunk."""
        return sum(self.right_.shape)

    def fit(self, X: Any, y: Any) -> Self:
        for name, described in self.described_params().items():
            described.check(getattr(self, name))
        seeded = isinstance(self.random_state, int | np.integer)
        self.seed_ = int(self.random_state if seeded else check_random_state(self.random_state).randint(2**31))
        outputs, y = self._build_pool(X, y) if isinstance(self.pool, str) else self._use_pool(X, y)
        unknown = encode(y, self.pool_.classes, len(outputs)) < 0
        self.classes_ = np.union1d(self.pool_.classes, y[unknown]) if unknown.any() else self.pool_.classes
        self.validation_ = outputs.with_classes(self.classes_)
        self.y_ = encode(y, self.classes_, len(outputs))
        self.groups_: Labels | None = None
        self.right_ = self.validation_.votes == self.y_[:, None]
        with one_blas_thread():
            self._learn()
        return self

    def select(self, X: Any) -> Selection:
        """Weigh the members for every instance. `X` is rows, or the pool's outputs for them."""
        rows = self._checked(X)
        with one_blas_thread():
            return joined(self._select_in_chunks(rows), len(rows), len(self.pool_), self.classes_)

    def predict(self, X: Any) -> Labels:
        return self.select(X).labels

    def predict_proba(self, X: Any) -> Floats:
        return self.select(X).proba

    def explain(self, X: Any, index: int = 0) -> Explanation:
        """The selection for the instance at position `index` of `X`, with the evidence for it."""
        rows = self._checked(X)
        if not -len(rows) <= index < len(rows):
            raise IndexError(f"There is no row {index}: X has {len(rows)} rows.")
        row = self._outputs(rows[[index]])
        weighing = checked(self._weigh(row), row, self._title())
        one = vote(weighing, row, self.voting)
        return Explanation(
            weights=one.weights[0],
            competence=one.competence[0],
            proba=one.proba[0],
            decided_by=str(one.decided_by[0]),
            label=one.labels[0],
            tied=bool(one.tied[0]),
            votes=row.votes[0],
            classes=self.classes_,
            evidence=evidence_for(weighing, one),
        )

    @classmethod
    def _title(cls) -> str:
        """The class and its registered id, for error messages."""
        return f"{cls.__name__} ({cls._id})" if "_id" in vars(cls) else cls.__name__

    def _rng(self) -> np.random.Generator:
        """Draw from this in `_learn` only: every instance must meet the same random numbers."""
        return np.random.default_rng(self.seed_)

    def _build_pool(self, X: Any, y: Any) -> tuple[Outputs, Labels]:
        X, y = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(y)
        train, val = partition(y, [0.75, 0.25], self.seed_)
        if not len(val):
            raise UserError("No class has two rows, so none is left to judge the members on.")
        self.pool_ = build_pool(self.pool, X[train], y[train], self.pool_size, self.seed_)
        if RECIPES[self.pool].drops_weak:
            self.pool_ = self.pool_.drop_weak(X[val], y[val])
        return self.pool_.outputs(X[val]), y[val]

    def _use_pool(self, X: Any, y: Any) -> tuple[Outputs, Labels]:
        self.pool_ = Pool.from_fitted(self.pool)
        outputs = self.pool_.outputs(X)
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise UserError(f"{pd.isna(y).sum()} labels in y are missing. Drop those rows first.")
        self.n_features_in_ = outputs.table.width
        self.__dict__.pop("feature_names_in_", None)
        if columns := outputs.table.columns:
            self.feature_names_in_ = np.array(columns, dtype=object)
        if self.pool_.trained_on(outputs.table):
            warnings.warn(
                "These are mostly the pool's own training rows, on which its members look better than "
                "they are. Fit the method on validation rows that the pool has not seen.",
                UserWarning,
                stacklevel=3,
            )
        return outputs, y

    def _checked(self, X: Any) -> Outputs | Table:
        check_is_fitted(self, "right_")
        if isinstance(X, Outputs):
            fitted = tuple(getattr(self, "feature_names_in_", ()))
            if fitted and X.table.columns not in (None, fitted):
                raise UserError("These outputs are for other columns, or another order, than the method was fitted on.")
            return self.pool_.outputs(X)
        if isinstance(self.pool, str):
            return Table(validate_data(self, X, reset=False))
        return Table(X).aligned(getattr(self, "feature_names_in_", None), self.n_features_in_)

    def _outputs(self, rows: Outputs | Table) -> Outputs:
        return self.pool_.outputs(rows).with_classes(self.classes_)

    def _select_in_chunks(self, rows: Outputs | Table) -> Iterator[Selection]:
        for batch in chunks(len(rows), ROWS_PER_ASKING):
            outputs = self._outputs(rows[batch])
            parts = chunks(len(outputs), CELLS_PER_CHUNK // self._cells_per_instance())
            yield from parallel_map(partial(self._select_chunk, outputs), parts, "Selecting")

    def _select_chunk(self, outputs: Outputs, part: slice) -> Selection:
        chunk = outputs[part]
        return vote(checked(self._weigh(chunk), chunk, self._title()), chunk, self.voting)
