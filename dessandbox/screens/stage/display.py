"""Rows as pictures or as texts, for `web/display/`."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from dessandbox.data.display import PictureDisplay, TextDisplay
from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import CachedScene, cached
from dessandbox.experiment.instance import Instance
from dessandbox.pool.patches import Window, pixel_features, window_of, windows_across
from dessandbox.screens.link import MAX_LENGTH
from dessandbox.screens.stage.packing import Content

DISPLAY = "display"  # the frame's key
SHADES = 255
EDIT_LENGTH = MAX_LENGTH - 1000  # a frame's key also names the method


def shown_columns(scene: CachedScene) -> tuple[Hashable, ...]:
    """Those that are shown as a picture or a text, and so need no cells in a table."""
    return scene.display.columns if scene.display else ()


@cached
def windows(scene: CachedScene) -> list[Window] | None:
    """The part of the picture that each member sees, if every one sees a rectangle."""
    if not isinstance(scene.display, PictureDisplay):
        return None
    features = pixel_features(scene.parts.encoder)
    found = [window for member in scene.pool.members if (window := window_of(member, features))]
    return found if len(found) == len(scene.pool) else None


def display_frame(scene: CachedScene) -> Content:
    """The test and validation rows, and for pictures each pixel's feature, by which an edit names it."""
    display, parts = scene.display, scene.parts
    if display is None:
        raise UserError("These rows are neither pictures nor texts.")
    if isinstance(display, TextDisplay):
        return {"texts": {"test": display.texts(parts.raw_test), "validation": display.texts(parts.raw_val)}}

    def shades(encoded: pd.DataFrame) -> object:
        return (SHADES * display.pixels(encoded)).round().astype(np.uint8)

    pixels = {"test": shades(parts.X_test), "validation": shades(parts.X_val)}
    return {"pixels": pixels, "features": pixel_features(parts.encoder)}


def display_view(scene: CachedScene, instance: Instance, editable: bool) -> Content | None:
    """What the stage must know before that frame has come, and the pinned text, which may have been typed."""
    display = scene.display
    if display is None:
        return None
    if isinstance(display, TextDisplay):
        return {"kind": "text", "pinned": display.texts(scene.raw_row(instance))[0]}
    height, width = display.shape
    return {
        "kind": "picture",
        "height": height,
        "width": width,
        "windows": windows(scene),
        "across": windows_across(len(scene.on)),
        "editLength": EDIT_LENGTH if editable and not scene.pool.saved_columns else 0,
    }
