"""What a benchmark runs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

from dessandbox.data.catalog import dataset_titles
from dessandbox.data.dataset import Dataset
from dessandbox.data.splitting import TEST_SHARE, VAL_SHARE, Split, three_shares
from dessandbox.errors import UserError
from dessandbox.experiment.entrants import is_rival_id
from dessandbox.experiment.inputs import FROM_FILE, OWN, DataFile, OwnModels
from dessandbox.experiment.setup import DEFAULT_POOL, DROP_WEAK, MAX_ROWS, Setup
from dessandbox.experiment.spec import DataSpec, PoolSpec, Spec, for_measure, id_of, method_spec
from dessandbox.methods.measures import MEASURE
from dessandbox.methods.rival import Rival
from dessandbox.methods.words import count
from dessandbox.params import SEED, Param
from dessandbox.plugins import Origin, origin
from dessandbox.pool.costs import COSTS
from dessandbox.pool.crossfit import CROSS_FIT
from dessandbox.pool.recipes import RECIPES, SIZE, size_of
from dessandbox.pool.switches import read_off
from dessandbox.studies.protocols import (
    CV,
    DEFAULT_REPEATS,
    FOLDS,
    HOLDOUT,
    PROTOCOL,
    REPEATS,
    fold_of,
    holdout,
    keeps_test_rows,
)

# The settings that all of a study's setups share.
SHARED = ("seed", "max_rows", "val_share", "test_share", "drop_weak", "cross_fit", "off", "costs")
FIXED = ("protocol", "folds", *SHARED)  # what decides a run's scores, and so cannot change as a study grows
TEST = Param(
    "test",
    "Test",
    "corrected",
    "Runs share rows, which the corrected resampled t-test allows for. The plain paired test does not, "
    "and finds too many differences.",
    kind=str,
    choices=("corrected", "paired"),
)


class RunKey(NamedTuple):
    """One split of one data set with one pool. All the methods share it."""

    dataset: str
    pool: str
    size: int
    run: int


@dataclass(frozen=True)
class Inputs:
    """What a study needs besides its settings.

    Attributes
    ----------
    data : dict
        The data sets by name. A stored study's may be missing, as long as no new run needs them.
    models : OwnModels or None
        The user's models, if a pool is named "own".
    in_memory : tuple of str
        The data sets that came from Python, so that no command can load them.
    readings : dict
        By data set: the command's options for reading it, if they are not the study's.
    rivals, short_names : dict
        By method: the classifier, for a rival that is not registered, and the name that the user gave it.
    """

    data: Mapping[str, Dataset]
    models: OwnModels | None = None
    in_memory: tuple[str, ...] = ()
    readings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    rivals: Mapping[str, Rival] = field(default_factory=dict)
    short_names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """A `Setup` for each data set, pool and size, split many times, with the methods to score.

    Data sets, pools and methods go by name, so that a study can be stored and read without them.
    Without `sizes`, each pool has its size in `recipe_sizes`, which `checked` looks up.
    Methods are run as `spec` gives them, for the study's `measure`. The `test` is only its reports' default.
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
    test_share: float = TEST_SHARE.default
    folds: int = FOLDS.default
    drop_weak: bool | None = None
    cross_fit: bool | None = None
    measure: str = MEASURE.default
    test: str = TEST.default
    reading: tuple[str, ...] = ()  # the command's options for reading files
    recipe_sizes: tuple[int, ...] = ()
    off: tuple[int, ...] = ()
    costs: str = ""  # of the user's own members, or in a study without any, of the recipes'

    @classmethod
    def of(cls, setup: Setup, methods: Sequence[str], members: int, measure: str = MEASURE.default) -> "Study":
        """A study that repeats one setup, starting with its own split. `members` is the size of its pool."""
        return cls(
            (setup.data_name,),
            tuple(text.replace(f":measure={measure}", "") for text in methods),  # implied by the study
            (setup.pool_name,),
            measure=measure,
            sizes=(setup.size or members + len(setup.off),),
            reading=setup.data.reading.to_flags() if isinstance(setup.data, DataFile) else (),
            **{name: getattr(setup, name) for name in SHARED},
        ).checked()

    @classmethod
    def from_json(cls, settings: Mapping[str, Any]) -> "Study":
        """From stored settings, in which tuples have become lists."""
        values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in settings.items()}
        return cls(**values)

    def has(self, run: RunKey) -> bool:
        """Whether this is one of the study's runs."""
        if run.dataset not in self.datasets or run.pool not in self.pools:
            return False
        return run.size in self.sizes_of(run.pool) and run.run in range(self.n_splits)

    def spec(self, method: str) -> Spec:
        """A method as it is run: unless it says otherwise, it chooses and votes as suits the study's measure."""
        return for_measure(method_spec(method), self.measure)

    def identity(self, method: str) -> str:
        """A key that is equal for all spellings of one method. For a rival or a missing plug-in, it is the text."""
        try:
            return str(self.spec(method).short())
        except UserError:
            return method

    def sample(self, data: Dataset) -> Dataset:
        """The rows that all runs share. Each run's setup adds any columns that only its pool reads."""
        return Setup(data, DEFAULT_POOL, seed=self.seed, max_rows=self.max_rows).dataset()

    def setup(self, run: RunKey, inputs: Inputs) -> Setup:
        """The setup of one run. Its data set is sampled already, once for the whole study."""
        shared = {name: getattr(self, name) for name in SHARED}
        shared.update(seed=self.seed_of(run.run), max_rows=None, test_share=self.tested_share)
        is_fitted = run.pool == FROM_FILE or (run.pool == OWN and inputs.models and inputs.models.fitted)
        if is_fitted:
            shared["val_share"] = round(1 - self.tested_share, 9)  # they need no training rows
        if run.pool in (OWN, FROM_FILE):
            return Setup(inputs.data[run.dataset], inputs.models if run.pool == OWN else FROM_FILE, **shared)
        if OWN in self.pools or FROM_FILE in self.pools:
            del shared["costs"]
        return Setup(inputs.data[run.dataset], run.pool, size=run.size, **shared)

    def checked(self) -> "Study":
        """The same study with every setting valid, and nothing listed twice."""
        for name in ("datasets", "methods", "pools"):
            if not getattr(self, name):
                raise UserError(f"A benchmark needs at least one entry in {name}.")
        pools = once([text if text in (OWN, FROM_FILE) else PoolSpec.parse(text) for text in self.pools])
        recipe_sizes = self._checked_sizes(pools)
        recipes = [RECIPES[pool.id] if isinstance(pool, Spec) else None for pool in pools]
        drops_weak = [recipe is not None and recipe.drops_weak for recipe in recipes]
        cross_fits = [recipe is not None and recipe.cross_fits for recipe in recipes]
        self._check_shares()
        return replace(
            self,
            datasets=once(self.datasets),
            methods=self._checked_methods(),
            pools=tuple(map(str, pools)),
            repeats=REPEATS.check(self.repeats) or DEFAULT_REPEATS[self.protocol],
            sizes=once([SIZE.check(size) for size in self.sizes]),
            seed=SEED.check(self.seed),
            max_rows=MAX_ROWS.check(self.max_rows),
            drop_weak=_unless_usual(DROP_WEAK, self.drop_weak, drops_weak),
            cross_fit=_unless_usual(CROSS_FIT, self.cross_fit, cross_fits),
            measure=MEASURE.check(self.measure),
            test=TEST.check(self.test),
            recipe_sizes=() if self.sizes else recipe_sizes,
            off=read_off(self.off),
            costs=COSTS.check(self.costs),
        )

    def _checked_methods(self) -> tuple[str, ...]:
        """Each method once, in its first spelling."""
        methods: dict[str, str] = {}
        for text in self.methods:
            spelled = text if is_rival_id(text) else str(method_spec(text))
            methods.setdefault(self.identity(text), spelled)
        return tuple(methods.values())

    def _checked_sizes(self, pools: Sequence[str | PoolSpec]) -> tuple[int, ...]:
        """Each pool's size, at each of the study's `sizes` if it has any. Only a recipe can work out its own."""
        known = dict(zip(self.pools, self.recipe_sizes, strict=False))
        if OWN in pools and not (self.sizes or OWN in known):
            raise UserError(f"There is no pool recipe named {OWN!r}. Choose from {', '.join(RECIPES)}.")
        sizes = []
        for pool in pools:
            for size in self.sizes or (None,):
                sizes.append(size_of(pool.id, size, pool.params) if isinstance(pool, Spec) else known.get(pool, 0))
        return tuple(sizes)

    def _check_shares(self) -> None:
        val = VAL_SHARE.check(self.val_share)
        test = TEST_SHARE.check(self.test_share)
        folds = FOLDS.check(self.folds)
        is_holdout = PROTOCOL.check(self.protocol) == HOLDOUT
        if is_holdout and folds != FOLDS.default:
            raise UserError("folds is for the cv protocol. With holdout, set test_share.")
        if not is_holdout and test != TEST_SHARE.default:
            raise UserError("With cv, each fold is the test part once. Set folds in place of test_share.")
        may_be_fitted = self.pools in ((OWN,), (FROM_FILE,))  # fitted models need no training rows
        if not (may_be_fitted and is_holdout):
            three_shares(val, self.tested_share)

    @property
    def tested_share(self) -> float:
        """The share of the rows that a run tests on."""
        return self.test_share if self.protocol == HOLDOUT else 1 / self.folds

    @property
    def in_words(self) -> str:
        """The protocol, for a caption."""
        if self.protocol == HOLDOUT:
            return f"{count(self.n_splits, 'random split')}, testing on {self.test_share:.0%} of the rows."
        order = "" if self.protocol == CV else " unshuffled"
        return f"{self.repeats} × {self.folds}-fold{order} cross-validation."

    def meaning(self) -> dict[str, Any]:
        """The settings in a canonical form, which is the same whether or not defaults are stated."""
        return asdict(self) | {
            "datasets": list(map(short_data_name, self.datasets)),
            "methods": list(map(self.identity, self.methods)),
            "pools": [_shortest(PoolSpec, text) for text in self.pools],
            "sizes": list(map(self.sizes_of, self.pools)),
            "recipe_sizes": None,
        }

    def spelled(self, dataset: str) -> str:
        """A data set's name as this study has it."""
        return next(name for name in self.datasets if short_data_name(name) == short_data_name(dataset))

    def fixed_settings(self) -> list[tuple[str, Any]]:
        """Those of `FIXED` that differ from their defaults, so that a later version's new setting changes nothing."""
        settings = {name: getattr(self, name) for name in FIXED}
        return sorted((name, value) for name, value in settings.items() if value != getattr(Study, name))

    def origins(self) -> dict[str, Origin]:
        """Where the code of each plug-in's method, rival, recipe and data set is now."""
        used = [(kind, id_of(text)) for text in self.methods for kind in ("method", "rival")]
        used += [("pool", id_of(text)) for text in self.pools]
        used += [("data", name) for name in self.datasets]
        return {f"{kind} {id}": found for kind, id in used if (found := origin(kind, id))}

    def pool_title(self, pool: str, size: int) -> str:
        """The heading over one pool's results."""
        return f"{pool}, {count(size, 'member')}" + (f", {len(self.off)} off" if self.off else "")

    @property
    def n_splits(self) -> int:
        return (self.repeats or DEFAULT_REPEATS[self.protocol]) * (1 if self.protocol == HOLDOUT else self.folds)

    @property
    def n_runs(self) -> int:
        return self.n_splits * len(self.datasets) * sum(len(self.sizes_of(pool)) for pool in self.pools)

    def runs(self) -> list[RunKey]:
        """Split by split, so that a study in progress has results for every data set."""
        return [
            RunKey(dataset, pool, size, run)
            for run, dataset, pool in product(range(self.n_splits), self.datasets, self.pools)
            for size in self.sizes_of(pool)
        ]

    def sizes_of(self, pool: str) -> tuple[int, ...]:
        return self.sizes or (self.recipe_sizes[self.pools.index(pool)],)

    def seed_of(self, number: int) -> int:
        """Split 0 has the study's seed, so it is the split that the app and `dessandbox run` show."""
        return (self.seed + 1_000_003 * number) % 2**32

    def split(self, setup: Setup, run: int) -> Split:
        """The rows of the run with this number, whose `setup` it is."""
        if keeps_test_rows(setup):
            return setup.split()
        if self.protocol == HOLDOUT:
            return holdout(setup, first=run == 0)
        repeat, fold = divmod(run, self.folds)
        return fold_of(setup, fold, self.folds, self.seed_of(repeat) if self.protocol == CV else None)


def _unless_usual(param: Param, value: bool | None, usual: list[bool]) -> bool | None:
    """The value, or None if it is what every pool does by default (`usual`)."""
    return None if value is None or set(usual) == {param.check(value)} else bool(value)


def _shortest(kind: type[Spec], text: str) -> str:
    """The spec without its defaults. Text that cannot be parsed, as for a missing plug-in, is returned unchanged."""
    try:
        return str(kind.parse(text).short())
    except UserError:
        return text


def short_data_name(text: str) -> str:
    """A data set's name without a generator's default settings."""
    return _shortest(DataSpec, text) if id_of(text) in dataset_titles() else text


def once(values: Sequence[Any]) -> tuple[Any, ...]:
    """The values without repeats, in their order."""
    return tuple(dict.fromkeys(values))
