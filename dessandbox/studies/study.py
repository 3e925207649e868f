"""What a benchmark runs: its settings, its protocols and its presets."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.splitting import Split, partition, split
from dessandbox.errors import UserError
from dessandbox.experiment.spec import method_spec, pool_spec
from dessandbox.params import SEED, Param
from dessandbox.pool.recipes import RECIPES, SIZE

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
MAX_ROWS = Param("max_rows", "Rows to use", None, "Larger sets are subsampled by class.", low=50, auto=True)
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
class Study:
    """Methods and pools are specs as text. Without `sizes`, each pool has its recipe's own size."""

    datasets: tuple[str, ...]
    methods: tuple[str, ...]
    pools: tuple[str, ...]
    protocol: str = PROTOCOL.default
    repeats: int | None = None
    sizes: tuple[int, ...] = ()
    seed: int = 0
    max_rows: int | None = None
    test: str = TEST.default
    reading: tuple[str, ...] = ()  # the command's options for reading files

    def checked(self) -> "Study":
        """The same study with every setting valid and spelled in one way."""
        for name in ("datasets", "methods", "pools"):
            if not getattr(self, name):
                raise UserError(f"A benchmark needs at least one entry in {name}.")
        return replace(
            self,
            datasets=_once(self.datasets),
            methods=_once([str(method_spec(text)) for text in self.methods]),
            pools=_once([str(pool_spec(text)) for text in self.pools]),
            repeats=REPEATS.check(self.repeats) or DEFAULT_REPEATS[PROTOCOL.check(self.protocol)],
            sizes=_once([SIZE.check(size) for size in self.sizes]),
            seed=SEED.check(self.seed),
            max_rows=MAX_ROWS.check(self.max_rows),
            test=TEST.check(self.test),
        )

    @property
    def n_splits(self) -> int:
        return (self.repeats or DEFAULT_REPEATS[self.protocol]) * (FOLDS if self.protocol == "cv" else 1)

    def runs(self) -> list[Run]:
        """Split by split, so that a study in progress has results for every data set."""
        return [
            Run(dataset, pool, size, run)
            for run, dataset, pool in product(range(self.n_splits), self.datasets, self.pools)
            for size in self.sizes or (RECIPES[pool.partition(":")[0]].size,)
        ]

    def seed_of(self, number: int) -> int:
        """Split 0 has the study's seed, so it is the split that the app and `dessandbox run` show."""
        return (self.seed + 1_000_003 * number) % 2**32

    def split(self, data: Dataset, run: int) -> Split:
        if self.protocol == "holdout":
            return split(data, self.seed_of(run))
        repeat, fold = divmod(run, FOLDS)
        test = partition(data.y, [1] * FOLDS, self.seed_of(repeat), data.groups)[fold]
        rest = np.setdiff1d(np.arange(len(data.y)), test)
        groups = None if data.groups is None else data.groups.iloc[rest]
        train, val = (rest[rows] for rows in partition(data.y.iloc[rest], [3, 1], self.seed_of(run), groups))
        if not (len(test) and len(val)):
            raise DataError(f"{data.name} has too few rows or groups for {FOLDS} folds.")
        return Split.from_rows(data, train, val, test)

    def command(self) -> str:
        """The shortest command line that asks for this study."""
        options = [[*self._options(None)]]
        options += [["--preset", name, *self._options(preset.checked())] for name, preset in PRESETS.items()]
        return min(
            (shlex.join(["dessandbox", "benchmark", *words, *self.reading, "--out", "DIR"]) for words in options),
            key=len,
        )

    def _options(self, base: "Study | None") -> list[str]:
        base = base or Study((), (), (), protocol="")
        flags = {"pools": "pool", "sizes": "size", "max_rows": "max-rows"}
        words = []
        for name, value in vars(self).items():
            if value != getattr(base, name) and name != "reading":
                text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
                words += [f"--{flags.get(name, name)}", text if value not in (None, ()) else "auto"]
        return words


def reading_options(options: Mapping[str, Any]) -> tuple[str, ...]:
    """Arguments of `read_dataset`, as a command line spells them."""
    words = [f"--type={column}={kind}" for column, kind in sorted((options.get("types") or {}).items())]
    for name, value in sorted(options.items()):
        if name != "types" and value is not None:
            words.append(f"--{name}={('no', 'yes')[value] if name == 'header' else value}")
    return tuple(words)


def _once(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(values))


PAPER_WEIGHTS = (1, 0.9, 0.7, 0.5, 0.3, 0.1, 0)
_PCC_DES = Study(
    datasets=(
        *("adult", "basehock", "breast_cancer_wisconsin", "colon", "credit_approval", "german_numer"),
        *("heart_statlog", "hepatitis", "horse_colic", "ionosphere", "kr_vs_kp", "madelon", "pcmac"),
        *("promoters", "relathe", "sonar", "spambase", "vote"),
    ),
    methods=(
        *("pcc-des", "br-des", "lp-des", "pm-des", "chade", "best", "ensemble"),
        *("pcc-des:tie=smallest", "pcc-des:inference=refined", "random-forest"),
    ),
    pools=("first-generation", "second-generation"),
    protocol="cv",
    test="paired",
)
PRESETS = {
    "pcc-des": _PCC_DES,
    "pcc-des-sizes": replace(_PCC_DES, methods=_PCC_DES.methods[:7], sizes=(100, 200, 300, 400, 500)),
    "distant-diversity": Study(
        datasets=(
            *("a1a", "australian", "breast_cancer_wisconsin", "pima_diabetes", "german_numer"),
            *("ionosphere", "liver_disorders", "sonar", "splice", "w1a"),
        ),
        methods=(
            *(f"{id}:w={w}" for id in ("uwddiv", "wddiv") for w in PAPER_WEIGHTS),
            *("div-lacc", "ldiv-lacc", "div-acc"),
            *(f"{id}:k=13:metric=ptm" for id in ("knn", "knora-e", "knora-u")),
            *("best", "best-n", "single-svm", "best-ensemble"),
            *("uwddiv:start=random", "wddiv:start=random", "ensemble", "random-forest"),
        ),
        pools=("subspace-svms",),
    ),
}
