"""Members that each see one small window of a picture."""

import math
from typing import NamedTuple

import numpy as np

from dessandbox.arrays import Ints
from dessandbox.data.display import PictureDisplay
from dessandbox.data.encoding import Encoder
from dessandbox.errors import UserError
from dessandbox.pool.member import Member
from dessandbox.pool.plan import Draw, Plan, logistic_regression
from dessandbox.pool.views import View

PATCHES = "patches"
WINDOW_SHARE = 3 / 8  # of the picture's height and of its width
NEEDS_PICTURES = (
    f"The pool {PATCHES} needs rows that are pictures, as in the data set digits. Declare your own with the reading "
    "setting picture, such as 28x28. build_pool knows of them only through its encoder."
)


class Window(NamedTuple):
    """A rectangle of pixels, from the picture's top left."""

    top: int
    left: int
    height: int
    width: int


def pixel_features(encoder: Encoder | None) -> Ints:
    """The position of each pixel among the encoded features, in the picture's shape."""
    if encoder is None or not isinstance(encoder.display, PictureDisplay):
        raise UserError(NEEDS_PICTURES)
    return encoder.numeric.get_indexer(list(encoder.display.columns)).reshape(encoder.display.shape)


def windows_across(size: int) -> int:
    """How many of a pool's windows lie side by side."""
    return math.ceil(size / math.isqrt(size))


def spread_windows(shape: tuple[int, ...], size: int) -> list[Window]:
    """Windows on an even grid over the picture, line by line."""
    height, width = (max(1, round(WINDOW_SHARE * side)) for side in shape)
    across = windows_across(size)
    tops = _spread(math.ceil(size / across), shape[0] - height)
    lefts = _spread(across, shape[1] - width)
    return [Window(top, left, height, width) for top in tops for left in lefts][:size]


def _spread(count: int, last: int) -> list[int]:
    """Whole numbers at even steps from 0 to `last`. A single one lies in the middle."""
    return [last // 2] if count == 1 else np.linspace(0, last, count).round().astype(int).tolist()


def patches(draw: Draw, size: int) -> list[Plan]:
    features = pixel_features(draw.encoder)
    plans: list[Plan] = []
    taken: set[Window] = set()
    for number, window in enumerate(spread_windows(features.shape, size), start=1):
        seen = features[window.top : window.top + window.height, window.left : window.left + window.width]
        # A small picture has few windows, and a second member on the same rows would be a copy of the first.
        sample = draw.bootstrap() if window in taken else None
        taken.add(window)
        plans.append(Plan(f"Window {number}", "Window", logistic_regression(10), sample, View(seen.ravel())))
    return plans


def window_of(member: Member, features: Ints) -> Window | None:
    """The rectangle that a member sees, if it sees just that. `features` are the `pixel_features`."""
    if not isinstance(member.view, View) or member.view.features is None:
        return None
    lines, columns = np.nonzero(np.isin(features, member.view.features))
    if len(lines) != len(member.view.features):
        return None
    window = Window(int(lines.min()), int(columns.min()), int(np.ptp(lines)) + 1, int(np.ptp(columns)) + 1)
    return window if window.height * window.width == len(lines) else None
