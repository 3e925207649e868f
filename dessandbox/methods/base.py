"""The base of every method: its parameters, its public calls, and the hooks that a subclass fills in."""

import copy
from collections.abc import Iterator
from dataclasses import Field, dataclass, field, fields, replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from dessandbox.arrays import Floats, Labels, as_pandas
from dessandbox.data.encoding import Encoder
from dessandbox.errors import UserError
from dessandbox.methods.asking import Selector, all_answers
from dessandbox.methods.inputs import checked_rows, indexed_labels, with_built_pool, with_fitted_pool
from dessandbox.methods.memory import (
    ROWS_PER_BATCH,
    Needs,
    Shape,
    peak_bytes,
    rows_per_batch,
    rows_per_chunk,
    unknown_needs,
)
from dessandbox.methods.selection import Explanation, Selection, Weighing, checked, joined
from dessandbox.params import Param
from dessandbox.pool.crossfit import CROSS_FIT
from dessandbox.pool.labels import in_own_type
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.table import Table, warn_of_unused
from dessandbox.work import one_blas_thread

BUILDING = ("pool", "pool_size", "cross_fit", "random_state")  # arguments that do not belong to the selection rule

VOTING = Param(
    "voting",
    "Voting",
    "hard",
    "Hard counts the selected members' votes. Soft averages their probabilities.",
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


@cache
def _described(cls: type) -> dict[str, Param]:
    described: dict[str, Param] = {}
    for f in fields(cls):
        if "param" in f.metadata:
            described[f.name] = f.metadata["param"]
        elif f.name not in BUILDING and isinstance(f.default, int | float | str):
            described[f.name] = _plain_param(cls, f)
    return described


def _plain_param(cls: type, plain: Field[Any]) -> Param:
    """Describe a parameter from its default alone. An inherited parameter keeps its description."""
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
    """The base of every method: a scikit-learn classifier that weighs a pool's members for each instance.

    A subclass implements `_weigh`. Its annotated attributes are its constructor's arguments.

    Members are asked only about the rows on which they vote. If `_weigh` reads `rows.votes` or `rows.proba`, all are
    asked. To ask one after another, it calls `rows.votes_of(member, some_rows)` or `rows.proba_of`.

    Parameters
    ----------
    pool : Pool, fitted models or str, default="bagged-trees"
        A `Pool`, or anything that `Pool.from_fitted` takes: then `fit` needs rows that the members have not seen.
        Or a recipe's name: then `fit` builds a pool on three quarters of the rows, and judges it on the rest.
    pool_size : int, default=None
        How many members a recipe builds; by default its own number.
    cross_fit : bool, default=None
        Whether `fit` uses five-fold cross-fitting in place of holding rows out. This needs a recipe or unfitted
        models. By default, only the recipe "strong" is cross-fitted.
    random_state : int, RandomState or None, default=0
        The seed for the method's random numbers, and for a recipe's pool.
    voting : {"hard", "soft"}, default="hard"
        Whether the selected members' votes are counted, or their probabilities averaged.

    Attributes
    ----------
    pool_ : Pool
        The members.
    classes_ : ndarray of shape (n_classes,)
        The labels of the pool and of the validation rows, sorted.
    validation_ : Outputs
        The members' answers for the validation rows.
    y_, groups_ : ndarray of shape (n_rows,)
        Those rows' classes and groups as indices. `groups_` is None without groups.
    right_ : ndarray of shape (n_rows, n_members)
        Where each member is right.
    encoder_ : Encoder, GapFiller or None
        How rows become numbers for distances and meta-learners.

    Examples
    --------
    >>> import dessandbox as ds
    >>> data = ds.load_dataset("penguins")  # with text and gaps
    >>> method = ds.make_method("knora-u", "bagged-trees", pool_size=10).fit(data.X, data.y)
    >>> method.select(data.X[:3]).weights.shape
    (3, 10)
    """

    pool: Any = field(default="bagged-trees", kw_only=False)
    pool_size: int | None = None
    cross_fit: bool | None = None
    random_state: Any = 0
    voting: str = param(VOTING)
    _uses_kernels: ClassVar[bool] = False  # whether it calls code that Numba must compile first
    _id: ClassVar[str]
    _written_doc: ClassVar[str | None]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dataclass(cls, eq=False, repr=False, kw_only=True)

    @classmethod
    def described_params(cls) -> dict[str, Param]:
        """The parameters that were declared with `param`, or with a number, boolean or text as their default."""
        kind: type = cls  # mypy considers an estimator's class unhashable
        return dict(_described(kind))

    def __sklearn_clone__(self) -> Self:
        """Keep the pool as it is: a clone of fitted models would be unfitted."""
        bare = copy.copy(self)
        bare.pool = None
        twin = super(Method, bare).__sklearn_clone__()
        twin.pool = self.pool
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def set_params(self, **params: Any) -> Self:
        """Set the method's parameters. Those of the pool's models cannot be set, since they are never refitted."""
        if inner := [name for name in params if name.startswith("pool__")]:
            raise UserError(f"{inner[0]} cannot be set: the pool is fitted already. Try several pools instead.")
        return super().set_params(**params)

    def _learn(self) -> None:
        """Prepare from `validation_` (outputs), `y_` (class indices) and `right_` (rows, members)."""

    def _weigh(self, rows: Outputs) -> Weighing:
        raise UserError(f"{self._title()} needs a method named _weigh, with one leading underscore.")

    def _needs(self, shape: Shape) -> Needs:
        """The memory that this class's own steps take, added to `super()._needs(shape)`. Called before `fit`."""
        return Needs(proba=self.voting == "soft")

    @classmethod
    def memory(cls, shape: Shape, **params: Any) -> int:
        """An upper estimate of the most bytes that `fit` and then `select` hold at once.

        It counts the members' votes, and their probabilities if they are read, but not the members themselves.
        A plug-in gets a general allowance unless it implements `_needs`.

        Parameters
        ----------
        shape : Shape
            The sizes of the rows and the pool.
        **params
            The method's parameters.

        Examples
        --------
        >>> import dessandbox as ds
        >>> large = ds.Shape(validation_rows=5000, instances=5000, members=1000, classes=100, features=10)
        >>> with ds.workers(2):
        ...     print(ds.KnoraUnion.memory(large) < 10**9 < ds.MetaDes.memory(large))
        True
        """
        needs = cls(**params)._all_needs(shape)
        return peak_bytes(shape, needs)

    def _all_needs(self, shape: Shape) -> Needs:
        needs, cls = self._needs(shape), type(self)
        is_known = cls.__module__.startswith("dessandbox.") or "_needs" in vars(cls)
        return needs if is_known else needs + unknown_needs(shape)

    def _fitted_shape(self) -> Shape:
        return Shape(len(self.y_), 0, len(self.pool_), len(self.classes_), self.validation_.table.width)

    def _cells_per_instance(self) -> int:
        """Roughly the size of `_weigh`'s work for one instance."""
        shape = self._fitted_shape()
        return self._all_needs(shape).cells_for(shape)

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn where each member is competent.

        Parameters
        ----------
        X : pandas.DataFrame, array-like of shape (n_rows, n_features) or Outputs
            Rows in the form that the members take. For distances and meta-learners, complete numbers are used as
            they are, and rows with text or gaps are imputed, encoded and scaled. A list of texts is embedded.
            Sparse rows suit the methods that need only the members' outputs.
        y : array-like of shape (n_rows,)
            The labels.
        groups : array-like of shape (n_rows,), default=None
            Rows that share a value stay on one side of every split that the method makes.

        Returns
        -------
        self
        """
        for name, described in self.described_params().items():
            described.check(getattr(self, name))
        seeded = isinstance(self.random_state, int | np.integer)
        self.seed_ = int(self.random_state if seeded else check_random_state(self.random_state).randint(2**31))
        builds = isinstance(self.pool, str) or (self.cross_fit is not None and CROSS_FIT.check(self.cross_fit))
        prepare = with_built_pool if builds else with_fitted_pool
        rows = X if isinstance(X, Outputs) else as_pandas(X)
        self.pool_, outputs, y, self.groups_ = prepare(self, rows, in_own_type(y), groups)
        self.encoder_ = outputs.table.learn_encoder()
        if isinstance(self.encoder_, Encoder) and not isinstance(X, Outputs):
            warn_of_unused(self.encoder_, self.pool_.saved_columns)
        self.classes_, self.y_ = indexed_labels(y, self.pool_.classes, len(outputs))
        self.validation_ = all_answers(self.pool_, outputs, self.encoder_, self.classes_)
        self.right_ = self.validation_.votes == self.y_[:, None]
        with one_blas_thread():
            self._learn()
        if self.voting == "soft" and self.pool_.training is None:
            _ = self.validation_[:ROWS_PER_BATCH].proba  # checking them needs many rows, and select may get few
        return self

    def select(self, X: Any) -> Selection:
        """Weigh the members for every instance, and ask those that are needed. `X` is rows, or the pool's outputs."""
        rows = self._checked(X)
        with one_blas_thread():
            return joined(self._selector().select(rows), len(rows), len(self.pool_), self.classes_)

    def route(self, X: Any) -> pd.DataFrame:
        """Who is to be asked about each row. No member is called.

        A method that `needs_all_answers` names everyone. The cascade asks one member at a time, so it goes by the
        saved answers that `X` holds, up to the first that a row lacks. Fill the empty cells that it marks, and call it
        again until none is left. For a member that gave no answer, write a text that is no class, such as "no answer".

        Returns
        -------
        pandas.DataFrame
            True or false for each row of `X` and each member, by name.

        Examples
        --------
        >>> import dessandbox as ds
        >>> data = ds.load_dataset("iris")
        >>> method = ds.make_method("ola", "bagged-trees", pool_size=10).fit(data.X, data.y)
        >>> method.route(data.X[:3]).sum(axis=1).tolist()
        [1, 1, 1]
        """
        rows = self._checked(X)
        table = rows.table if isinstance(rows, Outputs) else rows
        needed = self._selector().needed(table)
        given = table.given if isinstance(X, Outputs | Table) else X
        index = given.index if isinstance(given, pd.DataFrame | pd.Series) and len(given) == len(table) else None
        return pd.DataFrame(needed, index=index, columns=self.pool_.names)

    @property
    def needs_all_answers(self) -> bool:
        """Whether the fitted method reads every member's answer before it chooses, and so saves no cost."""
        check_is_fitted(self, "right_")
        return self._selector().dry_run(self.validation_.table[:1]).reads_all

    def predict(self, X: Any) -> Labels:
        """The label that the selected members vote for, shape (n_rows,)."""
        rows = self._checked(X)
        with one_blas_thread():
            return np.concatenate([part.labels for part in self._selector().select(rows)])

    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the vote, in the order of `classes_`, shape (n_rows, n_classes)."""
        return self._vote_shares(X)

    def explain(self, X: Any, index: int = 0) -> Explanation:
        """The selection for the instance at position `index` of `X`, with the evidence for it."""
        rows = self._checked(X)
        if not -len(rows) <= index < len(rows):
            raise IndexError(f"There is no row {index}: X has {len(rows)} rows.")
        return next(self._selector().explain(rows[[index]]))

    def explain_each(self, X: Any) -> Iterator[Explanation]:
        """What `explain` gives for each instance of `X` in turn, at a fraction of the cost."""
        rows = self._checked(X)
        yield from self._selector().explain(rows)

    @classmethod
    def _title(cls) -> str:
        """The class and its registered id, for error messages."""
        return f"{cls.__name__} ({cls._id})" if "_id" in vars(cls) else cls.__name__

    def _rng(self) -> np.random.Generator:
        """Use this in `_learn` only, so that an instance gets the same random numbers alone and in a batch."""
        return np.random.default_rng(self.seed_)

    def _checked(self, X: Any) -> Outputs | Table:
        if not hasattr(self, "right_"):  # scikit-learn's check is slow, so it only words the error
            check_is_fitted(self, "right_")
        return checked_rows(self, X)

    def _vote_shares(self, X: Any, voting: str | None = None) -> Floats:
        """`predict_proba`, or with `voting` the same weights under another way of counting."""
        rows = self._checked(X)
        with one_blas_thread():
            return np.concatenate([part.proba for part in self._selector(voting).select(rows)])

    def _selector(self, voting: str | None = None) -> Selector:
        """What applies the fitted method to rows. A `voting` overrules the method's own way of counting."""

        def weigh(chunk: Outputs) -> Weighing:
            weighing = checked(self._weigh(chunk), chunk, self._title())
            return weighing if voting is None else replace(weighing, voting=voting)

        shape = self._fitted_shape()
        needs = self._all_needs(shape)
        if voting == "soft":
            needs += Needs(proba=True)
        batch_size, chunk_size = rows_per_batch(shape, needs), rows_per_chunk(shape, needs)
        return Selector(self.pool_, self.encoder_, self.classes_, weigh, self.voting, batch_size, chunk_size)
