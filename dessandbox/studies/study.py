"""What a benchmark runs: its settings and its protocols."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from dessandbox.data.catalog import dataset_titles
from dessandbox.data.dataset import PARTS, DataError, Dataset
from dessandbox.data.splitting import VAL_SHARE, Split, partition, rows_of
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OWN, DataFile, OwnModels
from dessandbox.experiment.setup import DROP_WEAK, MAX_ROWS, Setup
from dessandbox.experiment.spec import DataSpec, PoolSpec, Spec, id_of, method_spec
from dessandbox.methods.words import count
from dessandbox.params import SEED, Param
from dessandbox.plugins import Origin, origin
from dessandbox.pool.recipes import RECIPES, SIZE, size_of
from dessandbox.pool.switches import read_off

SHARED = ("seed", "max_rows", "val_share", "drop_weak", "off")  # what all of a study's setups have in common
FOLDS = 5
DEFAULT_REPEATS = {"cv": 5, "holdout": 10}
PROTOCOL = Param(
    "protocol",
    "Protocol",
    "holdout",
    "Holdout splits 60/20/20. CV has 5 folds, and splits each training fold 75/25 into pool and validation rows.",
    kind=str,
    choices=("holdout", "cv"),
)
REPEATS = Param("repeats", "Repeats", None, "How often to split anew.", low=1, high=1000, app_high=30, auto=True)
TEST = Param(
    "test",
    "Test",
    "corrected",
    "Runs share rows, which the corrected resampled t-test allows for. The plain paired test does not, "
    "and finds too many differences.",
    kind=str,
    choices=("corrected", "paired"),
)


class Run(NamedTuple):
    """One split of one data set with one pool. All the methods share it."""

    dataset: str
    pool: str
    size: int
    run: int


@dataclass(frozen=True)
class Inputs:
    """What a study's names stand for: each data set, and the user's models if a pool is named "own"."""

    data: Mapping[str, Dataset]
    models: OwnModels | None = None


@dataclass(frozen=True)
class Study:
    """A `Setup` for each data set, pool and size, split many times, with the methods to score.

    Data sets, pools and methods go by name, so that a study can be stored and read without them.
    Without `sizes`, each pool has its size in `recipe_sizes`, which `checked` looks up.
    """

    datasets: tuple[str, ...]
    methods: tuple[str, ...]
    pools: tuple[str, ...]
    protocol: str = PROTOCOL.default
    repeats: int | None = None
    sizes: tuple[int, ...] = ()
    seed: int = 0
    max_rows: int | None = None
    val_share: float = VAL_SHARE.default
    drop_weak: bool | None = None
    test: str = TEST.default
    reading: tuple[str, ...] = ()  # the command's options for reading files
    recipe_sizes: tuple[int, ...] = ()
    off: tuple[int, ...] = ()

    @classmethod
    def of(cls, setup: Setup, methods: Sequence[str], members: int) -> "Study":
        """One setup over many splits, of which the first is its own. Its pool has that many `members`."""
        return cls(
            (setup.data_name,),
            tuple(methods),
            (setup.pool_name,),
            sizes=(setup.size or members + len(setup.off),),
            reading=setup.data.reading.to_flags() if isinstance(setup.data, DataFile) else (),
            **{name: getattr(setup, name) for name in SHARED},
        ).checked()

    @classmethod
    def from_json(cls, settings: Mapping[str, Any]) -> "Study":
        """From stored settings, in which tuples have become lists."""
        values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in settings.items()}
        return cls(**values)

    def has(self, run: Run) -> bool:
        """Whether this is one of the study's runs."""
        if run.dataset not in self.datasets or run.pool not in self.pools:
            return False
        return run.size in self._sizes_of(self.pools.index(run.pool)) and run.run in range(self.n_splits)

    def setup(self, run: Run, inputs: Inputs) -> Setup:
        """The setup of one run. Its data set is sampled already, once for the whole study."""
        shared = {name: getattr(self, name) for name in SHARED}
        shared.update(seed=self.seed_of(run.run), max_rows=None)
        if run.pool == OWN:
            return Setup(inputs.data[run.dataset], inputs.models, **shared)
        return Setup(inputs.data[run.dataset], run.pool, size=run.size, **shared)

    def checked(self) -> "Study":
        """The same study with every setting valid, and nothing listed twice."""
        for name in ("datasets", "methods", "pools"):
            if not getattr(self, name):
                raise UserError(f"A benchmark needs at least one entry in {name}.")
        pools = _once([text if text == OWN else PoolSpec.parse(text) for text in self.pools])
        specs = [pool for pool in pools if isinstance(pool, PoolSpec)]
        recipes = [RECIPES[pool.id] for pool in specs]
        sizes = [size_of(pool.id, size, pool.params) for pool in specs for size in self.sizes or (None,)]
        if len(recipes) < len(pools) and not self.sizes:
            raise UserError(f"There is no pool recipe named {OWN!r}. Choose from {', '.join(RECIPES)}.")
        if self.protocol == "cv" and self.val_share != VAL_SHARE.default:
            raise UserError("The cv protocol has its own shares. Use holdout to set val_share.")
        as_recipes = len(recipes) == len(pools) and all(recipe.drops_weak == self.drop_weak for recipe in recipes)
        return replace(
            self,
            datasets=_once(self.datasets),
            methods=tuple(map(str, _once([method_spec(text) for text in self.methods]))),
            pools=tuple(map(str, pools)),
            repeats=REPEATS.check(self.repeats) or DEFAULT_REPEATS[PROTOCOL.check(self.protocol)],
            sizes=_once([SIZE.check(size) for size in self.sizes]),
            seed=SEED.check(self.seed),
            max_rows=MAX_ROWS.check(self.max_rows),
            val_share=VAL_SHARE.check(self.val_share),
            drop_weak=None if as_recipes or self.drop_weak is None else DROP_WEAK.check(self.drop_weak),
            test=TEST.check(self.test),
            recipe_sizes=() if self.sizes else tuple(sizes),
            off=read_off(self.off),
        )

    def meaning(self) -> dict[str, Any]:
        """The settings in one spelling, whether a default is stated or not."""
        named = dataset_titles()
        return asdict(self) | {
            "datasets": [_short(DataSpec, text) if id_of(text) in named else text for text in self.datasets],
            "methods": [_short(Spec, text) for text in self.methods],
            "pools": [_short(PoolSpec, text) for text in self.pools],
            "sizes": [self._sizes_of(place) for place in range(len(self.pools))],
            "recipe_sizes": None,
        }

    def origins(self) -> dict[str, Origin]:
        """Where the code of each plug-in's method, recipe and data set is now."""
        used = [("method", id_of(text)) for text in self.methods] + [("pool", id_of(text)) for text in self.pools]
        used += [("data", name) for name in self.datasets]
        return {f"{kind} {id}": found for kind, id in used if (found := origin(kind, id))}

    def pool_title(self, pool: str, size: int) -> str:
        """The heading over one pool's results."""
        return f"{pool}, {count(size, 'member')}" + (f", {len(self.off)} off" if self.off else "")

    @property
    def n_splits(self) -> int:
        return (self.repeats or DEFAULT_REPEATS[self.protocol]) * (FOLDS if self.protocol == "cv" else 1)

    def runs(self) -> list[Run]:
        """Split by split, so that a study in progress has results for every data set."""
        return [
            Run(dataset, pool, size, run)
            for run, dataset, (place, pool) in product(range(self.n_splits), self.datasets, enumerate(self.pools))
            for size in self._sizes_of(place)
        ]

    def _sizes_of(self, pool: int) -> tuple[int, ...]:
        return self.sizes or (self.recipe_sizes[pool],)

    def seed_of(self, number: int) -> int:
        """Split 0 has the study's seed, so it is the split that the app and `dessandbox run` show."""
        return (self.seed + 1_000_003 * number) % 2**32

    def split(self, setup: Setup, run: int) -> Split:
        """Parts that the data names are the first holdout split. Every other split divides the rows anew.

        The same parts each time would vary only the pool, and the tests would find differences that are not there.
        """
        data, (repeat, fold) = setup.dataset(), divmod(run, FOLDS)
        if self.protocol == "holdout" and run == 0:
            return setup.split(data)
        if data.parts is not None:
            unseen = np.flatnonzero(data.parts != PARTS[0])
            data = replace(rows_of(data, unseen) if setup.has_fitted_models else data, parts=None)
        if self.protocol == "holdout":
            return setup.split(data)
        test = partition(data.y, [1] * FOLDS, self.seed_of(repeat), data.groups)[fold]
        rest = np.setdiff1d(np.arange(len(data.y)), test)
        groups = None if data.groups is None else data.groups.iloc[rest]
        train, val = (rest[rows] for rows in partition(data.y.iloc[rest], [3, 1], setup.seed, groups))
        if not (len(test) and len(val)):
            raise DataError(f"{data.name} has too few rows or groups for {FOLDS} folds.")
        return Split.from_rows(data, train, val, test)


def _short(kind: type[Spec], text: str) -> str:
    """Text that cannot be read here, such as a missing plug-in's, stands for itself."""
    try:
        return str(kind.parse(text).short())
    except UserError:
        return text


def _once(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(values))
