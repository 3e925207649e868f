"""Which data, which split and which pool: the one value that the app, links, commands and studies share."""

import math
from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from dessandbox.data.catalog import dataset_titles, load_dataset, saved_predictions
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.drawing import DRAWN
from dessandbox.data.generators import GENERATORS
from dessandbox.data.reading.settings import Reading
from dessandbox.data.splitting import TEST_SHARE, VAL_SHARE, Split, split, split_unseen, subsample, three_shares
from dessandbox.data.tables import from_dataset
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import FROM_FILE, DataFile, FromFile, OwnModels, are_fitted, saved_columns
from dessandbox.experiment.spec import DataSpec, PoolSpec, Spec, brief_name, id_of
from dessandbox.experiment.trial import Trial
from dessandbox.params import SEED, Param
from dessandbox.pool.costs import Costs, read_costs, write_costs
from dessandbox.pool.crossfit import CROSS_FIT, FITTED_ALREADY
from dessandbox.pool.recipes import RECIPES, size_of
from dessandbox.pool.switches import read_off, write_off

DEFAULT_POOL = "bagged-trees"
UNSEEN_VAL_SHARE = 0.5
MAX_ROWS = Param("max_rows", "Rows to use", None, "A larger set is subsampled by class.", low=50, auto=True)
DROP_WEAK = Param(
    "drop_weak",
    "Drop weak members",
    False,
    "Leaves out members that do worse than chance on the validation rows.",
    kind=bool,
)


@dataclass(frozen=True, init=False)
class Setup:
    """Everything that decides the rows, their split and the pool. Equal settings make equal setups.

    Parameters
    ----------
    data : str, path or Dataset
        A catalog name, a generator with its settings such as "moons:noise=1", a drawing as
        "drawn:points=...", a file, or a `Dataset`.
    pool : str or models, optional
        A recipe with its options such as "mixed:families=tree-knn" or "custom:members=3stump-bag_knn", or your own
        models: a `Pool`, an ensemble, a list or a dict. Unfitted models are trained on the training rows. With
        fitted ones, the data must be rows that they have not seen, and is divided into validation and test rows only.
        "from-file" is the data's saved predictions: those of "sentences", or the columns that `reading` names as
        `predictions`. It is the default for data that has any, and "bagged-trees" is for all other data.
    size : int, optional
        The number of members; by default the recipe's own.
    drop_weak : bool, optional
        Whether members below chance on the validation rows are left out; by default the recipe's choice.
    cross_fit : bool, optional
        Whether no rows are held out for validation: each member is fitted five times, and methods learn from
        out-of-fold outputs. By default, only the recipe "strong" is cross-fitted.
    off : str or list of int, optional
        The members to switch off, by position from 0 before any weak ones are dropped: [0, 3] or "0,3,7-9".
    costs : dict or str, optional
        What it costs to ask each member about one row, by name: {"small": 1, "large": 20} or "small=1,large=20".
        By default those that come with the pool, or else 1 each.
    seed : int
        Decides every random draw: a generator's points, the sample, the split, the pool and the methods.
    val_share, test_share : float, optional
        The shares of the validation and test rows, 0.2 each by default. With fitted models they sum to 1, and are
        0.5 each by default.
    max_rows : int, optional
        A larger data set is subsampled by class.
    reading : dict, optional
        For a file, or a `Dataset` that you built, arguments of `read_dataset`.

    Examples
    --------
    >>> setup = Setup("moons:noise=1", "bagged-stumps", size=10)
    >>> setup == Setup("moons:noise=1:rows=1000", "bagged-stumps", size=10, val_share=0.2)
    True
    >>> len(setup.trial().pool)
    10
    """

    data: DataSpec | DataFile | Dataset
    pool: PoolSpec | OwnModels
    size: int | None
    drop_weak: bool
    cross_fit: bool
    off: tuple[int, ...]
    costs: Costs
    seed: int
    val_share: float
    test_share: float
    max_rows: int | None

    def __init__(
        self,
        data: str | Path | DataSpec | DataFile | Dataset,
        pool: Any = None,
        *,
        size: int | None = None,
        drop_weak: bool | None = None,
        cross_fit: bool | None = None,
        off: str | Iterable[int] | None = None,
        costs: Mapping[str, float] | str | None = None,
        seed: int = 0,
        val_share: float | None = None,
        test_share: float | None = None,
        max_rows: int | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        pool = None if pool is None else _pool(pool)
        data = _data(data, Reading.of(reading or {}), saved_columns(pool))
        if pool is None:
            pool = _pool(default_pool(data))
        recipe = RECIPES[pool.id] if isinstance(pool, Spec) else None
        if recipe is None and size is not None:
            raise UserError("size is for a recipe. With your own models, the size is the number of models.")
        if drop_weak is None:
            drop_weak = recipe is not None and recipe.drops_weak
        if cross_fit is None:
            cross_fit = recipe is not None and recipe.cross_fits
        if CROSS_FIT.check(cross_fit) and are_fitted(pool):
            raise UserError(FITTED_ALREADY)
        off = read_off(off)
        val_share, test_share = shares_for(pool, val_share, test_share)
        if isinstance(pool, Spec):
            size = size_of(pool.id, size, pool.params)
        self.__dict__.update(
            data=data,
            pool=pool,
            size=size,
            drop_weak=DROP_WEAK.check(drop_weak),
            cross_fit=bool(cross_fit),
            off=off,
            costs=read_costs(costs),
            seed=SEED.check(seed),
            val_share=val_share,
            test_share=test_share,
            max_rows=MAX_ROWS.check(max_rows),
        )

    @property
    def data_name(self) -> str:
        """The data set as a study and a command name it."""
        return str(self.data.short()) if isinstance(self.data, Spec) else self.data.name

    @property
    def pool_name(self) -> str:
        return str(self.pool.short()) if isinstance(self.pool, Spec) else self.pool.name

    @property
    def is_drawn(self) -> bool:
        return isinstance(self.data, Spec) and self.data.id == DRAWN

    @property
    def has_fitted_models(self) -> bool:
        return are_fitted(self.pool)

    def all_rows(self) -> Dataset:
        """The data set before `max_rows` applies."""
        if isinstance(self.data, Dataset):
            return self.data
        if isinstance(self.data, DataFile):
            return self.data.dataset()
        settings = self.data.params | ({"seed": self.seed} if self.data.id in GENERATORS else {})
        return replace(load_dataset(self.data.id, **settings), name=brief_name(self.data_name))

    def dataset(self) -> Dataset:
        """The rows that are used, with the columns that the pool gets."""
        data = self.all_rows()
        data = data if self.max_rows is None else subsample(data, self.max_rows, self.seed)
        return self.pool.rows(data) if isinstance(self.pool, OwnModels) else data

    def split(self, data: Dataset | None = None) -> Split:
        """Split the rows. Pass `dataset()` if you have it already."""
        if self.has_fitted_models:
            return split_unseen(data or self.dataset(), self.seed, self.val_share)
        parts = split(data or self.dataset(), self.seed, self.val_share, self.test_share)
        return parts.without_training() if self.cross_fit else parts

    def trial(self, parts: Split | None = None) -> Trial:
        """Build the pool and ask its members. Pass `split()` if you have it already."""
        pool = self.pool.models_for(self.all_rows()) if isinstance(self.pool, OwnModels) else self.pool
        parts = parts or self.split()
        trial = Trial.build(parts, pool, self.size, self.seed, self.drop_weak, self.cross_fit, self.costs)
        return trial.without(self.off)

    def switching_off(self, off: str | Iterable[int]) -> "Setup":
        """The same setup with these members off, and all others on."""
        other = copy(self)
        other.__dict__["off"] = read_off(off)
        return other

    def arguments(self) -> dict[str, Any]:
        """The arguments that make this setup again, with every default stated."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values |= {name: str(value.full()) for name, value in values.items() if isinstance(value, Spec)}
        if self.pool_name == FROM_FILE:
            values["pool"] = FROM_FILE
        if self.has_fitted_models:
            del values["test_share"]  # it is the rest
        values["off"] = write_off(self.off) or None
        values["costs"] = write_costs(self.costs) or None
        if isinstance(self.data, DataFile):
            values |= {"data": self.data.path, "reading": self.data.reading.options or None}
        return {name: value for name, value in values.items() if value is not None}


def default_pool(data: DataSpec | DataFile | Dataset) -> str:
    """The data's saved predictions if it has any, and otherwise a recipe."""
    if isinstance(data, Dataset):
        has_predictions = bool(data.marks)
    else:
        has_predictions = bool(data.reading.predictions if isinstance(data, DataFile) else saved_predictions(data.id))
    return FROM_FILE if has_predictions else DEFAULT_POOL


def default_val_share(pool: PoolSpec | OwnModels) -> float:
    return UNSEEN_VAL_SHARE if are_fitted(pool) else VAL_SHARE.default


def shares_for(pool: PoolSpec | OwnModels, val: float | None, test: float | None) -> tuple[float, float]:
    """The validation and test shares, checked, and with those that are not given filled in."""
    val, test = (
        None if share is None else param.check(share) for param, share in ((VAL_SHARE, val), (TEST_SHARE, test))
    )
    if not are_fitted(pool):
        _, val, test = three_shares(val or VAL_SHARE.default, test or TEST_SHARE.default)
        return val, test
    if val and test and not math.isclose(val + test, 1):
        raise UserError(f"Fitted models need no training rows, so the two shares must sum to 1; got {val} and {test}.")
    val = val or (round(1 - test, 9) if test else UNSEEN_VAL_SHARE)
    return val, round(1 - val, 9)


def _pool(given: Any) -> PoolSpec | OwnModels:
    if isinstance(given, str | Spec):
        return FromFile() if given == FROM_FILE else PoolSpec.parse(str(given))
    return given if isinstance(given, OwnModels) else OwnModels(given)


def _data(
    given: str | Path | DataSpec | DataFile | Dataset, reading: Reading, predictions: tuple[Hashable, ...]
) -> DataSpec | DataFile | Dataset:
    if isinstance(given, str):
        given = DataSpec.parse(given) if id_of(given) in dataset_titles() else Path(given)
    if isinstance(given, Path):
        if not given.expanduser().exists():
            raise DataError(f"{str(given)!r} is neither a file nor one of {', '.join(dataset_titles())}.")
        return DataFile.open(given, reading.with_predictions(predictions))
    if not isinstance(given, DataSpec | DataFile | Dataset):
        raise DataError(f"data must be a name, a path or a Dataset; got {type(given).__name__}.")
    if isinstance(given, Dataset) and not given.as_is:
        return from_dataset(given, reading.with_predictions(predictions)).announced()
    if reading.options:
        name = given.id if isinstance(given, Spec) else given.name
        raise DataError(f"{name} is not read from a file, and the {next(iter(reading.options))} setting is for files.")
    return given
