"""Colouring the map by the column that a data set names for it, such as each sentence's source."""

from dataclasses import dataclass

import numpy as np

from dessandbox.arrays import Bools, Ints
from dessandbox.data.dataset import PARTS
from dessandbox.experiment.cached_scene import CachedScene, cached
from dessandbox.figures.theme import colour, symbol
from dessandbox.screens.stage.packing import Content

BY_CLASS = "class"
STYLES = (2, 6, 3, 8, 9, 5)  # places in the palette that do not look like the first two classes


@dataclass(frozen=True, eq=False)
class Colouring:
    """The column's `values`, and for each part its rows' `codes`, which are positions among those."""

    values: list[str]
    codes: dict[str, Ints]

    def style(self, code: int) -> int:
        """A value's place in the palette and among the symbols."""
        return STYLES[code % len(STYLES)]

    def shares(self, of_test_rows: Bools) -> dict[str, float]:
        """For each value that has test rows, the share of them for which this is true."""
        codes = self.codes["test"]
        return {self.values[code]: float(of_test_rows[codes == code].mean()) for code in np.unique(codes)}

    def content(self) -> Content:
        """In the form in which the stage gets the classes."""
        places = map(self.style, range(len(self.values)))
        styles = [
            {"name": name, "colour": colour(place), "shape": symbol(place)}
            for name, place in zip(self.values, places, strict=True)
        ]
        return {"classes": styles, "codes": self.codes}


@cached
def colouring(scene: CachedScene) -> Colouring | None:
    """Nothing for data that names no such column."""
    column, parts = scene.data.colour_by, scene.parts
    if column is None:
        return None
    tables = (parts.unused_train, parts.unused_val, parts.unused_test)
    cells = [table[column].to_numpy(dtype=str) for table in tables]
    values = np.unique(np.concatenate(cells))
    codes = {part: np.searchsorted(values, own) for part, own in zip(PARTS, cells, strict=True)}
    return Colouring(values.tolist(), codes)


def colour_options(scene: CachedScene) -> dict[str, str]:
    """The values of the setting `colour`, each with its label."""
    names = [BY_CLASS] if scene.data.colour_by is None else [BY_CLASS, str(scene.data.colour_by)]
    return {name: name.capitalize() for name in names}
