"""A setting described once, for constructors, the command line, widgets, links and docs."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from dessandbox.errors import UserError


@dataclass(frozen=True)
class Param:
    """The name, type, range, default and help of one setting.

    `low` and `high` bound what is valid. `app_high` is where the app's slider ends, and the most that a
    link may ask for. With `auto`, None is valid too, and means that the value is worked out from the data.
    """

    name: str
    label: str
    default: Any
    help: str = ""
    kind: type = int
    low: float = 0
    high: float = math.inf
    app_high: float | None = None
    step: float = 1
    choices: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()  # a value joins some of these with "-"
    auto: bool = False
    log: bool = False
    leading: bool = False  # shown beside the picture, not behind "More settings"

    @property
    def numeric(self) -> bool:
        return self.kind in (int, float)

    @property
    def top(self) -> float:
        """The largest value that the app offers."""
        return self.high if self.app_high is None else self.app_high

    @property
    def expected(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.parts:
            return f"some of {', '.join(self.parts)}, joined with -"
        if not self.numeric:
            return "true or false" if self.kind is bool else "text"
        noun = "a whole number" if self.kind is int else "a number"
        span = f"from {self.low:.10g}" + (f" to {self.high:.10g}" if self.high < math.inf else " up")
        return f"{noun} {span}" + (", or auto" if self.auto else "")

    def check(self, value: Any) -> Any:
        """Return `value` as a plain Python value, or raise a ValueError that says what was expected."""
        if value is None and self.auto:
            return None
        if self.numeric:
            valid = isinstance(value, Integral if self.kind is int else Real) and not isinstance(value, bool)
            valid = valid and self.low <= value <= self.high and value != math.inf
        elif self.kind is bool:
            valid = isinstance(value, bool | np.bool_)
        else:
            valid = isinstance(value, str) and (not self.choices or value in self.choices)
            valid = valid and (not self.parts or set(value.split("-")) <= set(self.parts))
        if not valid:
            raise UserError(f"{self.name} must be {self.expected}; got {str(value)[:40]!r}.")
        return self.kind(value)

    def parse(self, text: str) -> Any:
        """Read a value from a command line or a link."""
        if self.auto and text == "auto":
            return None
        if self.kind is bool:
            return self.check({"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text))
        try:
            value = self.kind(text)
        except ValueError:
            value = text
        return self.check(value)


def as_text(value: Any) -> str:
    """Write a value so that `Param.parse` reads it back."""
    if value is None:
        return "auto"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


SEED = Param("seed", "Seed", 0, "Decides every random draw: the split, the pool and the method.", high=2**32 - 1)
