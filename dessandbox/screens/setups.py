"""The setup, method and instance that a link names, and the settings that name them."""

import math
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import unquote, urlencode

import pandas as pd

from dessandbox.data.catalog import dataset_titles, saved_predictions
from dessandbox.data.dataset import DataError
from dessandbox.data.drawing import DRAWN
from dessandbox.data.generators import GENERATORS
from dessandbox.data.reading.settings import Reading
from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import NO_NEW_POINTS, CachedScene
from dessandbox.experiment.inputs import OWN, DataFile, FromFile, OwnModels, are_fitted
from dessandbox.experiment.instance import TEXT_MARK, Instance
from dessandbox.experiment.opening import opening_row
from dessandbox.experiment.setup import MAX_ROWS, Setup, default_val_share
from dessandbox.experiment.spec import DataSpec, PoolSpec, Spec, for_measure, id_of, method_spec
from dessandbox.methods.registry import DIVERSITY, METHODS
from dessandbox.params import as_text
from dessandbox.pool.costs import write_costs
from dessandbox.pool.designs import Design, read_designs
from dessandbox.pool.recipes import CUSTOM, MEMBERS, RECIPES, SIZE
from dessandbox.screens.link import Link, Settings, Supplied, parse
from dessandbox.screens.settings import SETTINGS, UPLOAD, linked_params

S = TypeVar("S", bound=Spec)

PROJECTION = "projection"
MAX_TYPED = 800  # characters; a link must hold them, escaped
FARTHEST = 1e6  # an edit's distance from the training rows, in their range


def data_id(link: Link) -> str:
    return link.get("data", choices=(*dataset_titles(), UPLOAD, *([OWN] if link.supplied.hosted_id == OWN else ())))


def predictions(settings: Settings) -> tuple[str, ...]:
    """The columns of saved predictions: those that are marked in an uploaded file, or a built-in set's own."""
    if settings.get("data") != UPLOAD:
        return saved_predictions(settings.get("data", ""))
    with suppress(UserError):  # a bad value is reported where the file is read
        return Reading.from_json(settings.get("reading", "{}")).predictions
    return ()


def has_features(link: Link) -> bool:
    """False where the rows hold only predictions."""
    if link.supplied.hosted and data_id(link) == link.supplied.hosted_id:
        return link.supplied.hosted.trial.has_features
    with suppress(UserError):
        has_marks = data_id(link) == UPLOAD and predictions(link.settings)
        return not has_marks or _upload(link).dataset().n_features > 0
    return True


def pool(link: Link) -> PoolSpec | OwnModels:
    models = link.supplied.hosted_models(data_id(link))
    if not models and predictions(link.settings):
        models = FromFile()
    if models:
        id = link.get("pool", default=models.name, choices=(models.name, *RECIPES))
    else:
        id = link.get("pool", choices=tuple(RECIPES))
    return models if models and id == models.name else filled(link, PoolSpec(id))


def designs(link: Link) -> list[Design]:
    """The members of a pool by hand, and for any other pool none."""
    chosen = pool(link)
    return read_designs(chosen.params[MEMBERS.name]) if isinstance(chosen, Spec) and chosen.id == CUSTOM else []


def arguments(link: Link) -> dict[str, Any]:
    """The arguments of the link's `Setup`, with only the id for its data. Reading them never fails."""
    id, members, hosted = data_id(link), pool(link), link.supplied.hosted
    recipe = RECIPES[members.id] if isinstance(members, Spec) else None
    found = {"data": filled(link, DataSpec(id)), "pool": members, "off": link.get("off"), "seed": link.get("seed")}
    found["drop_weak"] = link.get("drop_weak", default=recipe is not None and recipe.drops_weak)
    found["val_share"] = link.get("val_share", default=default_val_share(members))
    if recipe and link.read["pool"] != CUSTOM:
        found["size"] = link.get("size", default=recipe.size, app_high=max(recipe.size, SIZE.top))
    if not are_fitted(members):
        found["cross_fit"] = link.get("cross_fit", default=recipe is not None and recipe.cross_fits)
        found["test_share"] = link.get("test_share")
    if (costs := _default_costs(link, found)) is not None:
        found["costs"] = link.get("costs", default=costs)
    if id == UPLOAD:
        for name in ("file", "digest", "reading"):
            link.get(name)
    if id not in (*GENERATORS, DRAWN):
        limits: dict[str, Any] = {}
        if hosted and id == link.supplied.hosted_id:  # as the host set it up, so that the app agrees with her script
            most = max(hosted.setup.max_rows or 0, SETTINGS["max_rows"].param.high)
            limits = {"default": hosted.setup.max_rows, "auto": True, "low": MAX_ROWS.low, "high": most}
        found["max_rows"] = link.get("max_rows", **limits)
    return found


def _default_costs(link: Link, found: dict[str, Any]) -> str | None:
    """The host's costs for her own pool. None for any other recipe, so that costs wait for the pool that they name."""
    if link.supplied.hosted and found["data"].id == link.supplied.hosted_id:
        hosted = link.supplied.hosted.setup
        is_same_pool = hosted.pool == found["pool"] and found.get("size", hosted.size) == hosted.size
        if hosted.costs and is_same_pool:
            return write_costs(hosted.costs)
    return "" if isinstance(found["pool"], OwnModels) else None


def setup(link: Link) -> Setup:
    found = arguments(link)
    if found["data"].id == UPLOAD:
        found["data"] = _upload(link)
    elif found["data"].id == OWN and link.supplied.hosted:
        found["data"] = link.supplied.hosted.setup.data
    return Setup(**found)


def _upload(link: Link) -> DataFile:
    upload = link.supplied.upload
    if upload is None or upload.short_digest != link.get("digest"):
        raise DataError(
            f"This link was made on the uploaded file {link.get('file')[:100]!r}, and a link does not carry the file. "
            "Upload it on the Data page to go on, or pick another data set."
        )
    try:
        return replace(upload, reading=Reading.from_json(link.get("reading")))
    except UserError as error:
        raise DataError(f"The link's reading settings cannot be used: {error}") from None


def scene_query(link: Link) -> str:
    """The part of the link that names the scene, with every default stated."""
    fresh = Link(link.page, link.settings, link.supplied)  # it has read nothing else
    arguments(fresh)
    return urlencode(fresh.read, safe=",:")


def filled(link: Link, base: S, carry: tuple[str, ...] = (), but: tuple[str, ...] = ()) -> S:
    """With the link's value for each parameter `but` some. Those that `base` states are the defaults."""
    defaults, values = base.params, {}
    for name, param in linked_params(base).items():
        if name not in but:
            setting = param.but(default=defaults[name]) if name in defaults else param
            values[name] = link.get(setting, carry=name in carry)
    return base.but(**values)


def method_id(link: Link) -> str:
    return link.get("method", choices=tuple(METHODS))


def method(link: Link, id: str | None = None, **defaults: Any) -> Spec:
    """The link's method, or the one with this `id`, with the link's value for each of its parameters.

    Those that the link does not set suit its measure.
    """
    id = id or method_id(link)
    defaults = _defaults_for(link, id) | defaults
    if "metric" in METHODS[id].params and not has_features(link):
        defaults["metric"] = "ptm"
    return filled(link, Spec.of(id, **defaults), ("w", "metric") if METHODS[id].family == DIVERSITY else ())


def versus(link: Link) -> Spec | None:
    """The second method, whose parameters are named like `versus.k`."""
    if not (id := link.get("versus", choices=("", *METHODS))):
        return None
    defaults = Spec.of(id, **_defaults_for(link, id)).full().params
    if not has_features(link):
        defaults = defaults | {"metric": "ptm"}
    settings = linked_params(Spec(id), "versus")
    return Spec.of(id, **{name: link.get(setting, default=defaults[name]) for name, setting in settings.items()})


def _defaults_for(link: Link, id: str) -> dict[str, Any]:
    return for_measure(Spec(id), link.get("measure")).params


def linked_spec(text: str) -> Spec:
    """A method or baseline with settings of its own, within the limits of links."""
    spec = method_spec(text)
    for name, value in spec.items:
        parse(spec.described[name], as_text(value))
    return spec


def instance(link: Link, scene: CachedScene, default: int | None = None, *, carry: bool = True) -> Instance:
    default = opening_row(scene) if default is None else default
    row = link.get("row", carry=carry, default=default, high=len(scene.trial.test) - 1)
    try:
        return Instance(row, read_edits(scene, link.get("edit")))
    except UserError as error:
        link.reject("edit", str(error))
        return Instance(row)


def read_edits(scene: CachedScene, text: str) -> tuple[tuple[int, float | str], ...]:
    """The inverse of `Instance.edit_text`."""
    if text and scene.pool.saved_columns:
        raise UserError(NO_NEW_POINTS)
    try:
        edits = dict(_read_edit(scene, item) for item in text.split(",") if item)
    except ValueError:
        raise UserError("edit must list features of this data set with values, such as 0:0.25,1:0.5.") from None
    return tuple(sorted(edits.items()))


def _read_edit(scene: CachedScene, item: str) -> tuple[int, float | str]:
    position, value = item.split(":")
    feature, encoder = int(position), scene.parts.encoder
    if feature in encoder.text_features and value.startswith(TEXT_MARK):
        if len(typed := unquote(value.removeprefix(TEXT_MARK))) <= MAX_TYPED:
            return feature, typed
    elif 0 <= feature < encoder.n_plain_features and math.fabs(float(value)) <= FARTHEST:
        return feature, float(value)
    raise ValueError(item)


def axes(link: Link, scene: CachedScene) -> tuple[Hashable, ...]:
    """The map's two columns, or none for a projection."""
    if not scene.plane.flat:
        try:
            return read_axes(scene, link.get("axes", default=columns_text(scene, scene.plane.columns)))
        except UserError as error:
            link.reject("axes", str(error))
    return scene.plane.columns


def read_axes(scene: CachedScene, text: str) -> tuple[Hashable, ...]:
    """The inverse of `columns_text`, for a map."""
    by_position = {str(scene.data.X.columns.get_loc(column)): column for column in scene.parts.encoder.columns}
    positions = [] if text == PROJECTION else text.split(",")
    if len(positions) not in (0, 2) or not set(positions) <= by_position.keys():
        raise UserError(f"axes must be {PROJECTION}, or the positions of two columns, such as 0,1.")
    return tuple(by_position[position] for position in positions)


def all_columns(scene: CachedScene) -> pd.Index:
    """The features, and after them the columns that the reader left out."""
    features, unused = scene.data.X.columns, scene.parts.unused_test.columns
    return features.append(unused).unique() if len(unused) else features


def columns_text(scene: CachedScene, columns: tuple[Hashable, ...]) -> str:
    """A link names columns by position, as in `axes=0,3`."""
    return ",".join(map(str, map(all_columns(scene).get_loc, columns))) or PROJECTION


def spec_settings(spec: Spec) -> Settings:
    """The parameters that differ from their defaults."""
    return {linked_params(spec)[name].name: as_text(value) for name, value in spec.changed}


def hosted_settings(scene: CachedScene) -> Settings:
    """The shortest link that opens the host's own scene."""
    hosted = scene.setup
    settings = {"data": str(Supplied(hosted=scene).hosted_id), "pool": id_of(hosted.pool_name)}
    settings["method"] = scene.spec.id
    for spec in (hosted.data, hosted.pool, scene.spec):
        if isinstance(spec, Spec):
            settings |= spec_settings(spec)
    plain = Setup(hosted.data, hosted.pool, max_rows=hosted.max_rows, costs=write_costs(hosted.costs)).arguments()
    return settings | {name: as_text(value) for name, value in hosted.arguments().items() if value != plain.get(name)}


def upload_settings(upload: DataFile) -> Settings:
    return {"data": UPLOAD, "file": upload.name, "digest": upload.short_digest, "reading": upload.reading.to_json()}
