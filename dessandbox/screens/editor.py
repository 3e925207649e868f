"""Changing the instance, and the map's axes, in the data's own columns."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from dessandbox.data.encoding import as_categories
from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import NO_NEW_POINTS, CachedScene
from dessandbox.experiment.instance import Instance
from dessandbox.params import Param
from dessandbox.screens import scenes, setups
from dessandbox.screens.blocks import Button, Control, Edit, change, note
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage.display import shown_columns

MAX_AXIS_CHOICES = 200


def add_text_editor(screen: Screen, scene: CachedScene, instance: Instance) -> None:
    """A field for the text that the stage shows, if the members and the embedding can take a new one."""
    typable = [column for column in shown_columns(scene) if column in scene.parts.encoder.text_features.values()]
    if typable and not scene.pool.saved_columns and screen.link.shows("editor"):
        screen.add(_text_control(scene, instance, typable[0]))


def add_instance_editor(screen: Screen, scene: CachedScene, instance: Instance) -> None:
    """A column and its value, side by side."""
    if scene.pool.saved_columns:
        screen.add(note(NO_NEW_POINTS))
        return
    encoder, changed = scene.parts.encoder, scene.changed_columns(instance)
    constant = encoder.numeric[encoder.span == float("inf")]
    left_out = {*constant, *shown_columns(scene)}  # a picture is drawn on, and a text has a field of its own
    columns = [c for c in (*scene.relevant_columns(), *encoder.text_features.values()) if c not in left_out]
    by_feature = {str(encoder.features_of(column)[0]): column for column in columns}
    if not screen.link.shows("editor") or not by_feature:
        return
    names = {feature: f"{c} (changed)" if c in changed else str(c) for feature, c in by_feature.items()}
    with screen.group(align="center", tight=True, key="editor"):
        screen.add(note("Change"))
        feature = screen.choice("feature", names, next(iter(names)), labelled=False)
        screen.add(_value_control(scene, instance, by_feature[feature]))
        screen.add(Button("Undo", change(edit=None), disabled=not changed))


def _value_control(scene: CachedScene, instance: Instance, column: Hashable) -> Control:
    encoder, cells = scene.parts.encoder, scene.raw_row(instance)[column]
    if column in encoder.texts:
        return _text_control(scene, instance, column)
    feature, value = encoder.features_of(column)[0], None if cells.isna().all() else cells.iloc[0]
    edit = {"do": "cell", "column": encoder.columns.index(column), "row": instance.row}
    look: dict[str, Any] = {"edit": edit, "key": f"value-{feature}-{cells.dtype.kind}", "labelled": False}
    param = Param("value", "to", 0.0, low=-float("inf"))
    if column in encoder.levels:
        level, levels = as_categories(cells).iloc[0], {text: text for text in encoder.levels[column]}
        return Control("menu", param, level if level in levels else None, levels, placeholder=level, **look)
    if cells.dtype.kind == "b":
        return Control("menu", param, value if value is None else int(value), {"0": "False", "1": "True"}, **look)
    if cells.dtype.kind == "M":
        return Control("date", param, value and value.date(), **look)
    number = value.total_seconds() if isinstance(value, pd.Timedelta) else value
    low, span = encoder.low[feature], encoder.span[feature]
    step = 1.0 if low % 1 == span % 1 == 0 and span > 1 else float(f"{span / 20:.1g}")
    param = Param("value", "to", 0.0, low=-float("inf"), step=step)
    return Control("number", param, number if number is None else float(number), placeholder="missing", **look)


def _text_control(scene: CachedScene, instance: Instance, column: Hashable) -> Control:
    feature = scene.parts.encoder.features_of(column)[0]
    typed = dict(instance.edits).get(feature, "")
    edit = {"do": "text", "feature": feature, "row": instance.row}
    look: dict[str, Any] = {
        "key": f"text-{feature}",
        "labelled": False,
        "placeholder": "Type a sentence of your own, and press Enter",
    }
    return Control("text", Param("text", "Your text", ""), typed, edit=edit, **look)


def _set_text(link: Link, edit: Edit) -> dict[str, Any]:
    """An empty field gives the row its own text back."""
    scene, feature, text = scenes.scene(link), edit["feature"], edit["value"] or ""
    instance = setups.instance(link, scene, edit["row"])
    if len(text) > setups.MAX_TYPED:
        raise UserError(f"A typed text can have {setups.MAX_TYPED} characters, and this one has {len(text):,}.")
    edits = {other: old for other, old in instance.edits if other != feature}
    column = scene.parts.encoder.text_features.get(feature)
    if column is not None and text.strip() and text != scene.parts.raw_test[column].iloc[instance.row]:
        edits[feature] = text
    return {"row": instance.row, "edit": Instance(instance.row, tuple(edits.items())).edit_text or None}


def _set_cell(link: Link, edit: Edit) -> dict[str, Any]:
    scene, new = scenes.scene(link), edit["value"]
    encoder, instance = scene.parts.encoder, setups.instance(link, scene, edit["row"])
    column = encoder.columns[edit["column"]]
    edits = {feature: old for feature, old in instance.edits if feature not in encoder.features_of(column)}
    original = scene.parts.raw_test[column].iloc[[instance.row]]
    if new is not None and column not in encoder.levels:
        kind = original.dtype.kind
        new = pd.Timestamp(new, tz=original.dt.tz) if kind == "M" else float(new)
        new = pd.Timedelta(seconds=new) if kind == "m" else new
    written = as_categories(original) if column in encoder.levels else original.astype(object)
    if new is not None and (pd.isna(written.iloc[0]) or new != written.iloc[0]):
        encoded = encoder.encode_value(column, new).items()
        edits |= {feature: max(-setups.FARTHEST, min(value, setups.FARTHEST)) for feature, value in encoded}
    return {"row": instance.row, "edit": Instance(instance.row, tuple(edits.items())).edit_text or None}


def axis_choices(scene: CachedScene, chosen: tuple[Hashable, ...]) -> dict[str, str]:
    """The columns that can be axes, by their positions in links. Of very many, those that say most about the class."""
    offered = (*scene.relevant_columns()[:MAX_AXIS_CHOICES], *chosen)
    return {setups.PROJECTION: "Projection of all"} | dict(
        zip(setups.columns_text(scene, offered).split(","), map(str, offered), strict=False)
    )


def add_axes(screen: Screen, scene: CachedScene) -> tuple[Hashable, ...]:
    """Any two columns, or the projection. Returns the columns."""
    columns = setups.axes(screen.link, scene)
    if not scene.plane.flat and screen.link.shows("axes"):
        for place, label in enumerate(("Across", "Up")):
            param, value = Param(f"axis-{place}", label, ""), setups.columns_text(scene, columns[place : place + 1])
            screen.add(Control("menu", param, value, axis_choices(scene, columns), {"do": "axis", "place": place}))
    return columns


def _set_axis(link: Link, edit: Edit) -> dict[str, Any]:
    scene, value = scenes.scene(link), edit["value"]
    if value == setups.PROJECTION:
        return {"axes": value}
    others = [position for position in axis_choices(scene, ()) if position not in (setups.PROJECTION, value)] or [value]
    both = [setups.columns_text(scene, (column,)) for column in setups.axes(link, scene)] or [others[0], others[0]]
    both[edit["place"]] = value
    return {"axes": ",".join(both)}


EDITS = {"cell": _set_cell, "text": _set_text, "axis": _set_axis}
