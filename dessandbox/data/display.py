"""How a row is shown to people: as a picture, or as a text."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats
from dessandbox.errors import UserError

READABLE_LENGTH = 400  # characters


@dataclass(frozen=True)
class PictureDisplay:
    """Each row is a grey picture.

    Attributes
    ----------
    columns : tuple
        The pixels, line by line from the top left. They are encoded on one scale, and constant ones stay.
    shape : (int, int)
        The height and the width.
    """

    columns: tuple[Hashable, ...]
    shape: tuple[int, int]

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "shape", tuple(self.shape))
        if len(self.shape) != 2 or self.shape[0] * self.shape[1] != len(self.columns):
            raise UserError(f"{len(self.columns):,} columns do not make a picture of the shape {self.shape}.")

    def pixels(self, encoded: pd.DataFrame) -> Floats:
        """The pictures of encoded rows, such as `X_test`: shape (rows, height, width), with values from 0 to 1."""
        values = encoded[[str(column) for column in self.columns]].to_numpy(dtype=float)
        return np.clip(values, 0, 1).reshape(len(encoded), *self.shape)


@dataclass(frozen=True)
class TextDisplay:
    """Each row is shown as the text in one `column`, which has the type "text"."""

    column: Hashable

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (self.column,)

    def texts(self, raw: pd.DataFrame, length: int = READABLE_LENGTH) -> list[str]:
        """The texts of raw rows, such as `raw_test`, each cut to `length` characters. They are not escaped."""
        return [shortened(text, length) for text in raw[self.column].astype("str").fillna("")]


Display = PictureDisplay | TextDisplay


def shortened(text: str, length: int = READABLE_LENGTH) -> str:
    """The text, or if it is longer than `length`, its start and an ellipsis. It is cut between words if possible."""
    if len(text) <= length:
        return text
    start = text[: length - 1]
    last_space = start.rfind(" ")
    if last_space > 0.8 * length:
        start = start[:last_space]
    return f"{start.rstrip()}…"
