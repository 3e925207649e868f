"""The setup, method and instance that the visitor's settings name."""

import math
import threading
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

from dessandbox import budget, launcher
from dessandbox.data.dataset import Dataset
from dessandbox.data.splitting import Split
from dessandbox.errors import UserError
from dessandbox.experiment import links, script
from dessandbox.experiment.cache import Cache
from dessandbox.experiment.inputs import FILE_CACHE, DataFile, OwnModels
from dessandbox.experiment.memory import ENCODED_COPIES, encoding_bytes, pool_bytes
from dessandbox.experiment.scene import Instance, Scene
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import PoolSpec, Spec
from dessandbox.params import Param
from dessandbox.pool.designs import Design, read_designs, write_designs
from dessandbox.pool.recipes import CUSTOM, MEMBERS
from dessandbox.pool.switches import read_off, write_off
from dessandbox.ui.lessons import data as lesson_data
from dessandbox.ui.session import state, uploads
from dessandbox.ui.session.shelf import SHELF
from dessandbox.work import workers

EDIT = Param("edit", "Edits", "", kind=str)
PROJECTION = "projection"

_DATA = Cache(100 * 10**6)
_SCENES = Cache(450 * 10**6)
_SWITCHED = Cache(50 * 10**6)  # scenes with members off, kept apart so that they never push out their whole one


def _forget_upload(digest: str) -> None:
    def is_it(data: object) -> bool:
        return isinstance(data, DataFile) and data.digest == digest

    FILE_CACHE.forget(lambda key: key[0] == digest)
    _DATA.forget(lambda key: is_it(key[0]))
    for scenes in (_SCENES, _SWITCHED):
        scenes.forget(lambda setup: is_it(setup.data))


SHELF.on_drop.append(_forget_upload)


def supplied() -> links.Supplied:
    file = lesson_data.linked(state.raw(links.FILE.name), state.raw(links.DIGEST.name)) or uploads.latest()
    return links.Supplied(file, launcher.hosted.scene.setup if launcher.hosted else None)


def data_id() -> str:
    return state.get(links.data_param(supplied()))


def pool() -> PoolSpec | OwnModels:
    return links.read_pool(state.get, supplied())


def setup() -> Setup:
    return links.read_setup(state.get, supplied())


def dataset(setup: Setup) -> Dataset:
    return _DATA.get((setup.data, setup.max_rows, setup.seed), setup.dataset)


def scene() -> Scene:
    wanted = setup()
    every = wanted.switching_off(())
    if launcher.hosted and launcher.hosted.scene.whole.setup == every:
        found = whole = launcher.hosted.scene.whole
    else:
        found = whole = _SCENES.get(every, lambda: _build(every))
    if wanted.off:
        try:
            found = _SWITCHED.get(wanted, lambda: Scene(wanted, whole=whole))
        except UserError as error:
            state.reject("off", str(error))
    state.run().code.append(script.of_trial(found.setup))
    return found


def designs() -> list[Design]:
    """The members of a pool by hand, and for any other pool none."""
    chosen = pool()
    return read_designs(chosen.params[MEMBERS.name]) if isinstance(chosen, Spec) and chosen.id == CUSTOM else []


def prepare_opening_scene() -> None:
    """Start on the first screen's scene in the background, while the server and the browser are still loading."""
    import sklearn.ensemble  # noqa: F401  # here, since two threads must not import at once

    def prepare() -> None:
        opening = links.read_setup(lambda param: param.default, links.Supplied())
        with workers(1):
            _SCENES.get(opening, lambda: _build(opening)).outcome(Spec("random-forest"))

    threading.Thread(target=prepare, daemon=True).start()


def split(setup: Setup) -> Split:
    def divide() -> Split:
        data = dataset(setup)
        budget.claim(encoding_bytes(data), "Encoding these rows", "Lower the rows to use")
        return setup.split(data)

    shares = setup.val_share, setup.test_share, setup.has_fitted_models, setup.cross_fit
    return _DATA.get((setup.data, setup.max_rows, setup.seed, *shares), divide)


def _build(setup: Setup) -> Scene:
    parts = split(setup)
    nbytes = pool_bytes(setup, parts) + ENCODED_COPIES * 8 * (parts.X_val if setup.cross_fit else parts.X_train).size
    budget.claim(nbytes, "This pool", "Lower the members or the rows to use")
    return Scene(setup, dataset(setup), parts)


def free_caches() -> None:
    for cache in (_SCENES, _SWITCHED, _DATA, FILE_CACHE):
        cache.clear()


def method_id() -> str:
    return state.get(links.method_param())


def method(id: str | None = None, **defaults: Any) -> Spec:
    """A method with the current value of each of its parameters."""
    return links.read_spec(state.get, Spec.of(id or method_id(), **defaults))


def row_param(scene: Scene, default: int | None = None) -> Param:
    about = "The instance, by its position among the test rows."
    default = scene.opening_row() if default is None else default
    return Param("row", "Test row", default, about, high=len(scene.trial.test) - 1)


def instance(scene: Scene, default_row: int | None = None) -> Instance:
    row, text = state.get(row_param(scene, default_row)), state.get(EDIT)
    try:
        edits = {int(feature): float(value) for feature, value in (item.split(":") for item in text.split(",") if item)}
        valid = all(0 <= f < len(scene.parts.encoder.names) and math.fabs(v) <= 1e6 for f, v in edits.items())
    except ValueError:
        valid = False
    if not valid:
        state.reject(EDIT.name, "edit must list features of this data set with values, such as 0:0.25,1:0.5.")
        edits = {}
    return Instance(row, tuple(sorted(edits.items())))


def set_instance(row: int, edits: dict[int, float] | None = None) -> None:
    """The digits are enough to give a typed value back as it was typed."""
    state.put(row=int(row), edit=",".join(f"{feature}:{value:.15g}" for feature, value in (edits or {}).items()))
    if not edits:
        state.clear(EDIT.name)


def axes(scene: Scene) -> tuple[Hashable, ...]:
    """The map's two columns, or none for a projection. A link names them by position, as in `axes=0,3`."""
    if scene.plane.flat:
        return scene.plane.columns
    text = state.get(Param("axes", "Axes", _axes_text(scene, scene.plane.columns), kind=str))
    if text == PROJECTION:
        return ()
    by_position = {_axes_text(scene, (column,)): column for column in scene.parts.encoder.columns}
    if len(positions := text.split(",")) == 2 and set(positions) <= by_position.keys():
        return tuple(by_position[position] for position in positions)
    state.reject("axes", f"axes must be {PROJECTION}, or the positions of two columns, such as 0,1.")
    return scene.plane.columns


def set_axes(scene: Scene, columns: tuple[Hashable, ...]) -> None:
    state.put(axes=_axes_text(scene, columns))


def _axes_text(scene: Scene, columns: tuple[Hashable, ...]) -> str:
    return ",".join(str(scene.data.X.columns.get_loc(column)) for column in columns) or PROJECTION


def forget_rows() -> None:
    """Positions mean something else once the rows or the pool change."""
    state.clear("row", EDIT.name, "member", "feature")


def forget_data() -> None:
    forget_rows()
    forget_places()
    state.clear("axes")


def forget_places() -> None:
    """Spots and drawn lines belong to the map that they were put on. The other members stay, on or off."""
    with suppress(UserError):  # a bad value is reported where it is read
        before = read_designs(state.raw(MEMBERS.name) or MEMBERS.default)
        if (kept := [design for design in before if not design.is_placed]) == before:
            return
        state.put(members=write_designs(kept) or MEMBERS.default)
        if state.raw("pool") == CUSTOM:
            off = read_off(state.raw("off"))
            places = [place for place, design in enumerate(kept) if before.index(design) in off]
            state.put(off=write_off(places if len(places) < len(kept) else ()))
            state.clear("member")


def forget_members() -> None:
    state.clear("member", "off")
