"""A setup and a method as the settings of a link or of a lesson's step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from urllib.parse import quote

from dessandbox.data.catalog import dataset_titles
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.drawing import DRAWN
from dessandbox.data.generators import GENERATORS
from dessandbox.data.reading.settings import Reading
from dessandbox.data.splitting import TEST_SHARE, VAL_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OWN, DataFile, OwnModels, are_fitted
from dessandbox.experiment.setup import DROP_WEAK, MAX_ROWS, Setup, default_val_share
from dessandbox.experiment.spec import DataSpec, PoolSpec, Spec
from dessandbox.methods.registry import METHODS
from dessandbox.params import SEED, Param, as_text
from dessandbox.pool.crossfit import CROSS_FIT
from dessandbox.pool.recipes import CUSTOM, RECIPES, SIZE
from dessandbox.pool.switches import OFF

S = TypeVar("S", bound=Spec)
Getter = Callable[[Param], Any]

UPLOAD = "upload"
OPENING_DATA, OPENING_POOL, OPENING_METHOD = "p2", "local-linear", "knora-e"
FILE = Param("file", "File", "", kind=str)
DIGEST = Param("digest", "Digest", "", kind=str)
READING = Param("reading", "Reading settings", "{}", kind=str)
APP_MAX_ROWS = replace(MAX_ROWS, default=5000, low=100, high=20_000, log=True, auto=False)
MAX_OFF_LENGTH = 300


@dataclass(frozen=True)
class _LinkedOff(Param):
    def check(self, value: Any) -> str:
        if len(quote(str(value))) > MAX_OFF_LENGTH:
            raise UserError("A link has no room for more members that are off. Switch some on, or use a smaller pool.")
        return OFF.check(value)


LINKED_OFF = _LinkedOff(OFF.name, OFF.label, OFF.default)

# Every name that means something in a link. A plug-in's parameter of such a name gets a prefix.
TAKEN = frozenset(
    (
        *(
            "data",
            "rows",
            "noise",
            "imbalance",
            "max_rows",
            "seed",
            "val_share",
            "test_share",
            "file",
            "digest",
            "reading",
        ),
        *(
            "pool",
            "size",
            "drop_weak",
            "cross_fit",
            "method",
            "row",
            "edit",
            "feature",
            "member",
            "axes",
            "show",
            "paint",
        ),
        *("present", "hide", "lesson", "step", "revealed", "sidebar", "navigation", "more", "find", "downloads"),
        *("explore_view", "pool_view", "compare_view", "chains_view", "diversity_view", "losses_view"),
        *("methods", "first", "second", "swept", "param", "on_test", "flatter", "repeat", "weighted", "region"),
        *("members", "off", "points", "tools", "unseen"),
        *("preset", "classifiers", "table", "blend", "subset", "editor", "upload"),
        *("benchmark_view", "result", "study_pool", "ranked", "against", "measure", "test", "new", "soft"),
    )
)


@dataclass(frozen=True)
class Supplied:
    """What a link can name but not carry: the visitor's `upload`, and the `own` setup that the host serves."""

    upload: DataFile | None = None
    own: Setup | None = None

    @property
    def own_data(self) -> DataFile | Dataset | None:
        return None if self.own is None or isinstance(self.own.data, Spec) else self.own.data

    def own_models(self, data: str) -> OwnModels | None:
        """The host's models, which fit only the data set that they came with."""
        if self.own is not None and isinstance(self.own.pool, OwnModels) and data == data_id(self.own):
            return self.own.pool
        return None


def data_param(supplied: Supplied) -> Param:
    choices = (*dataset_titles(), UPLOAD, OWN) if supplied.own_data else (*dataset_titles(), UPLOAD)
    return Param("data", "Data set", OPENING_DATA, kind=str, choices=choices)


def pool_param(supplied: Supplied, data: str) -> Param:
    if supplied.own_models(data):
        return Param("pool", "Pool", OWN, kind=str, choices=(OWN, *RECIPES))
    return Param("pool", "Pool", OPENING_POOL, kind=str, choices=tuple(RECIPES))


def method_param() -> Param:
    return Param("method", "Method", OPENING_METHOD, kind=str, choices=tuple(METHODS))


def size_param(recipe: str) -> Param:
    size = RECIPES[recipe].size
    return replace(SIZE, default=size, app_high=max(size, SIZE.top), auto=False, log=True)


def drop_weak_param(pool: PoolSpec | OwnModels) -> Param:
    return replace(DROP_WEAK, default=isinstance(pool, Spec) and RECIPES[pool.id].drops_weak)


def cross_fit_param(pool: PoolSpec | OwnModels) -> Param:
    return replace(CROSS_FIT, default=isinstance(pool, Spec) and RECIPES[pool.id].cross_fits)


def val_share_param(pool: PoolSpec | OwnModels) -> Param:
    return replace(VAL_SHARE, default=default_val_share(pool))


def within_reach(share: Param, other: float) -> Param:
    """A share's slider ends where the `other` share leaves it no more room."""
    return replace(share, app_high=max(round(0.99 - other, 9), 2 * share.low))


def max_rows_param(supplied: Supplied, data: str) -> Param:
    """The host's own data set is used as the host set it up, so that the app agrees with her script."""
    if supplied.own is not None and data == data_id(supplied.own):
        asked = supplied.own.max_rows
        return replace(APP_MAX_ROWS, default=asked, auto=True, low=MAX_ROWS.low, high=max(asked or 0, 20_000))
    return APP_MAX_ROWS


def linked_params(spec: Spec) -> dict[str, Param]:
    """The parameters of a method, recipe or generator by their own names, each renamed for links if need be."""
    if isinstance(spec, DataSpec) or (isinstance(spec, PoolSpec) and spec.id == CUSTOM):
        return dict(spec.described)
    if isinstance(spec, PoolSpec):
        prefix, taken = "pool", TAKEN.union(*(info.params for info in METHODS.values()))
    else:
        prefix, taken = "method", TAKEN
    return {name: replace(p, name=f"{prefix}.{name}") if name in taken else p for name, p in spec.described.items()}


def read_spec(get: Getter, base: S) -> S:
    """With the link's value for each parameter. Those that `base` states are the defaults."""
    defaults = base.full().params
    return base.but(**{name: get(replace(p, default=defaults[name])) for name, p in linked_params(base).items()})


def read_pool(get: Getter, supplied: Supplied) -> PoolSpec | OwnModels:
    data = get(data_param(supplied))
    id, models = get(pool_param(supplied, data)), supplied.own_models(data)
    return models if models is not None and id == OWN else read_spec(get, PoolSpec(id))


def read_setup(get: Getter, supplied: Supplied) -> Setup:
    """The setup that a link names. `get` gives the checked value of one setting, or its default."""
    id, pool = get(data_param(supplied)), read_pool(get, supplied)
    data: DataSpec | DataFile | Dataset
    if id == UPLOAD:
        data = _linked_upload(get, supplied.upload)
    elif id == OWN and supplied.own_data:
        data = supplied.own_data
    else:
        data = read_spec(get, DataSpec(id))
    fitted = are_fitted(pool)
    return Setup(
        data,
        pool,
        size=get(size_param(pool.id)) if isinstance(pool, Spec) and pool.id != CUSTOM else None,
        drop_weak=get(drop_weak_param(pool)),
        cross_fit=not fitted and get(cross_fit_param(pool)),
        off=get(LINKED_OFF),
        seed=get(SEED),
        val_share=get(val_share_param(pool)),
        test_share=None if fitted else get(TEST_SHARE),
        max_rows=None if id in (*GENERATORS, DRAWN) else get(max_rows_param(supplied, id)),
    )


def _linked_upload(get: Getter, upload: DataFile | None) -> DataFile:
    name, digest, reading = get(FILE), get(DIGEST), get(READING)
    if upload is None or upload.short_digest != digest:
        raise DataError(
            f"This link was made on the uploaded file {name[:100]!r}, and a link does not carry the file. "
            "Upload it on the Data page to go on, or pick another data set."
        )
    try:
        return replace(upload, reading=Reading.from_json(reading))
    except UserError as error:
        raise DataError(f"The link's reading settings cannot be used: {error}") from None


def data_id(setup: Setup) -> str:
    return setup.data.id if isinstance(setup.data, Spec) else OWN


def spec_settings(spec: Spec) -> dict[str, str]:
    """The parameters that differ from their defaults."""
    return {linked_params(spec)[name].name: as_text(value) for name, value in spec.changed}


def setup_settings(setup: Setup) -> dict[str, str]:
    """The shortest link that names the host's own setup."""
    settings = {"data": data_id(setup), "pool": setup.pool.id if isinstance(setup.pool, Spec) else OWN}
    for spec in (setup.data, setup.pool):
        if isinstance(spec, Spec):
            settings |= spec_settings(spec)
    plain = Setup(setup.data, setup.pool, max_rows=setup.max_rows).arguments()
    return settings | {name: as_text(value) for name, value in setup.arguments().items() if value != plain.get(name)}


def upload_settings(upload: DataFile) -> dict[str, str]:
    return {"data": UPLOAD, "file": upload.name, "digest": upload.short_digest, "reading": upload.reading.to_json()}
