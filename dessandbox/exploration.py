"""One call from a user's table, models and method to a scene."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.data.tables import from_table
from dessandbox.errors import ReadingWarning, UserError, warn
from dessandbox.experiment.inputs import OWN_DATA_NAME, saved_columns
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import MethodChoice
from dessandbox.pool.table import warn_of_unused
from dessandbox.scene import Scene


def explore(
    data: str | Path | Dataset | Setup | pd.DataFrame | Any,
    labels: Any = None,
    *,
    pool: Any = None,
    method: MethodChoice | None = None,
    groups: Any = None,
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
) -> Scene:
    """Split a data set, build or adopt a pool, and get a scene to compare methods on or to open in the app.

    Parameters
    ----------
    data : str, path, Dataset, DataFrame, array or Setup
        A catalog name, a generator such as "moons:noise=1", a file, or a table of pandas, polars or Arrow. A table
        is read as a file is, and one warning says what was left out. A `Setup` says everything but the method.
    labels : array or str, optional
        With a table: each row's class, or the name of the column that holds it. With a file: that name.
    pool : str or models, optional
        A recipe, a `Pool`, an ensemble, or a list or dict of models. Unfitted models are trained on the training
        part, without identifiers. Fitted ones get the rows as you wrote them. Give only rows that they have
        not seen: these are divided into validation and test rows. So do saved predictions: see `Pool.from_columns`.
        By default the data's own saved predictions, such as those of "sentences", and otherwise "bagged-trees".
    method : str or Method
        The method to open on: an id with optional parameters, such as "knora-u:k=3", or a registered class.
        By default KNORA-E, which compares the members' outputs if the rows have no features.
    groups : array or str, optional
        With a table: each row's group, or the name of its column. With a file: that name. A group stays on one
        side of every split.
    reading : dict, optional
        Arguments of `read_dataset`, such as `{"types": {"year": "category"}, "group": False}`, for a file or a table.
    costs : dict, optional
        What it costs to ask each member about one row, by name and in your own unit: `{"small": 1, "large": 20}`.
    size, drop_weak, cross_fit, off, seed, val_share, test_share, max_rows
        As in `Setup`.

    Examples
    --------
    >>> scene = explore("iris", pool="bagged-stumps", method="knora-u")
    >>> list(scene.compare(["knora-u", "best"]).index)
    ['knora-u', 'best']
    """
    if isinstance(data, Setup):
        return Scene(data, method=method)
    is_read = isinstance(data, Dataset)
    if not isinstance(data, str | Path | Dataset):
        settings, reading = Reading.of(reading or {}).with_predictions(saved_columns(pool)), None
        if labels is None and settings.target is None:
            raise DataError("A table needs its labels: explore(frame, labels), or the name of their column.")
        data = from_table(data, settings.target if labels is None else labels, groups, OWN_DATA_NAME, settings)
    else:
        named = {key: name for key, name in (("target", labels), ("group", groups)) if name is not None}
        if named and (is_read or not all(isinstance(name, str) for name in named.values())):
            raise UserError("labels and groups go with a table. For a file, give the names of their columns.")
        reading = {**(reading or {}), **named}
    split: dict[str, Any] = {"seed": seed, "val_share": val_share, "test_share": test_share, "max_rows": max_rows}
    members: dict[str, Any] = {"size": size, "drop_weak": drop_weak, "cross_fit": cross_fit, "off": off}
    setup = Setup(data, pool, reading=reading, costs=costs, **members, **split)
    rows = setup.dataset()
    scene = Scene(setup, rows if is_read else rows.announced(), method=method)
    if not scene.data.fields and not scene.data.identifiers:
        warn_of_unused(scene.parts.encoder)
    notes = scene.pool.notes if scene.data.predictions else ()
    if cautions := [note for note in notes if note.kind == "caution"]:
        warn(" ".join(cautions), ReadingWarning)
    return scene
