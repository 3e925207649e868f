"""The data set, pool, method and instance that the settings name."""

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import streamlit as st

from dessandbox.data.catalog import CATALOG, load_dataset
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.generators import GENERATORS, IMBALANCE, NOISE, ROWS
from dessandbox.data.splitting import VAL_SHARE, split, subsample
from dessandbox.errors import UserError
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.trial import Trial
from dessandbox.methods.registry import METHODS
from dessandbox.params import SEED, Param
from dessandbox.pool.recipes import RECIPES, SIZE
from dessandbox.ui import script, state
from dessandbox.ui.cache import Cache
from dessandbox.ui.scene import Instance, Scene

if TYPE_CHECKING:
    from dessandbox.ui.uploads import Upload

DATA = Param("data", "Data set", "p2", kind=str, choices=(*GENERATORS, *CATALOG, "upload"))
POOL = Param("pool", "Pool", "local-linear", kind=str, choices=tuple(RECIPES))
METHOD = Param("method", "Method", "knora-e", kind=str, choices=tuple(METHODS))
MAX_ROWS = Param(
    "max_rows",
    "Rows to use",
    5000,
    "A larger set is subsampled by class, to keep the app quick.",
    low=100,
    high=20_000,
    log=True,
)
DROP_WEAK = Param(
    "drop_weak",
    "Drop weak members",
    False,
    "Leaves out members that do worse than chance on the validation rows.",
    kind=bool,
)
EDIT = Param("edit", "Edits", "", kind=str)
MAX_KEPT_CELLS = 200 * 10**6
HANDFUL = ("ensemble", "ola", "knora-e", "br-des", "pcc-des", "uwddiv")

_DATA = Cache(100 * 10**6)
_SCENES = Cache(500 * 10**6)


@dataclass(frozen=True)
class Source:
    """Everything that decides the rows. `key` stands for an upload in caches, without its bytes."""

    name: str
    settings: tuple[tuple[str, Any], ...]
    max_rows: int | None
    seed: int
    upload: "Upload | None" = field(compare=False)

    @property
    def key(self) -> tuple[Any, ...]:
        file = self.upload and (self.upload.name, self.upload.digest, self.upload.reading)
        return self.name, self.settings, self.max_rows, self.seed, file

    def whole(self) -> Dataset:
        return self.upload.dataset() if self.upload else load_dataset(self.name, **dict(self.settings))

    def load(self) -> Dataset:
        return _DATA.get(self.key, lambda: subsample(self.whole(), self.max_rows or 10**9, self.seed))


def source() -> Source:
    name, seed = state.get(DATA), state.get(SEED)
    if name in GENERATORS:
        settings = {param.name: state.get(param) for param in (ROWS, NOISE, IMBALANCE)} | {"seed": seed}
        return Source(name, tuple(settings.items()), None, seed, None)
    return Source(name, (), state.get(MAX_ROWS), seed, _upload() if name == "upload" else None)


def _upload() -> "Upload":
    from dessandbox.ui.uploads import DIGEST, FILE, READING

    upload, name, digest = st.session_state.get("upload"), state.get(FILE), state.get(DIGEST)
    state.get(READING)
    if upload is None or upload.digest[:16] != digest:
        raise DataError(
            f"This link was made on the uploaded file {name[:100]!r}, and a link does not carry the file. "
            "Upload it on the Data page to go on, or pick another data set."
        )
    return upload.as_linked()


def size_param() -> Param:
    return replace(SIZE, default=RECIPES[state.get(POOL)].size, auto=False, log=True)


def drop_weak_param() -> Param:
    return replace(DROP_WEAK, default=RECIPES[state.get(POOL)].drops_weak)


def recipe() -> Spec:
    id = state.get(POOL)
    return Spec.of(id, **{option.name: state.get(option) for option in RECIPES[id].options})


def scene() -> Scene:
    rows, spec, val_share = source(), recipe(), state.get(VAL_SHARE)
    size, drop_weak = state.get(size_param()), state.get(drop_weak_param())
    state.run().code += [script.data(rows, val_share), script.pool(spec, size, rows.seed, drop_weak)]

    def build() -> Scene:
        data = rows.load()
        parts = split(data, rows.seed, val_share)
        if RECIPES[spec.id].keeps_rows and size > (most := MAX_KEPT_CELLS // parts.X_train.size):
            raise UserError(
                f"These members each keep a copy of the training rows, and the app has room for {most:,} of them on "
                "this data. Use fewer members or rows, or the command line."
            )
        return Scene(data, Trial.build(parts, spec, size, rows.seed, drop_weak))

    return _SCENES.get((rows.key, val_share, spec, size, drop_weak), build)


def method(id: str | None = None, **defaults: Any) -> Spec:
    """A method with the current value of each of its parameters."""
    id = id or state.get(METHOD)
    params = (replace(p, default=defaults.get(name, p.default)) for name, p in METHODS[id].params.items())
    return Spec.of(id, **{param.name: state.get(param) for param in params})


def row_param(scene: Scene, default: int | None = None) -> Param:
    about = "The instance, by its position among the test rows."
    default = scene.telling_row() if default is None else default
    return Param("row", "Test row", default, about, high=len(scene.trial.test) - 1)


def instance(scene: Scene, default_row: int | None = None) -> Instance:
    row, text = state.get(row_param(scene, default_row)), state.get(EDIT)
    try:
        edits = {int(feature): float(value) for feature, value in (item.split(":") for item in text.split(",") if item)}
        if not all(0 <= f < scene.trial.test.table.width and math.fabs(v) <= 1e6 for f, v in edits.items()):
            raise ValueError
    except ValueError:
        state.reject(EDIT.name, "edit must list features of this data set with values, such as 0:0.25,1:0.5.")
        edits = {}
    return Instance(row, tuple(sorted(edits.items())))


def set_instance(row: int, edits: dict[int, float] | None = None) -> None:
    state.put(row=int(row), edit=",".join(f"{feature}:{value:.4f}" for feature, value in (edits or {}).items()))
    if not edits:
        state.clear(EDIT.name)


def forget_rows() -> None:
    """Positions mean something else once the rows or the pool change."""
    state.clear("row", EDIT.name, "member", "feature")


def forget_members() -> None:
    state.clear("member")
