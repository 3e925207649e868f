"""A setting described once, for constructors, the command line, widgets, links and docs."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from dessandbox.errors import UserError


@dataclass(frozen=True)
class Param:
    """One setting of a method, pool or data set.

    Parameters
    ----------
    name : str
        Its name in Python, links and commands.
    label : str
        Its name on screen.
    default : int, float, bool, str or None
        None needs `auto`.
    help : str, optional
        What it does, in a sentence or two.
    kind : {int, float, bool, str}, optional
        By default, the type of `default`, and int if that is None.
    low, high : float, default=0 and infinity
        The bounds of what is valid.
    app_high : float, optional
        Where the app's slider ends, and the most that a link may ask for. Give it if large values are costly.
    step : float, optional
        The slider's step. By default, a round number that suits its range.
    choices : tuple of str, optional
        The only valid texts.
    parts : tuple of str, optional
        A valid text joins some of these with "-".
    auto : bool, default=False
        Whether None is valid too, meaning that the value is worked out from the data.
    log : bool, default=False
        Whether the slider is logarithmic.
    leading : bool, default=False
        Whether it is shown beside the picture, and not behind "More settings".

    Examples
    --------
    >>> bar = Param("bar", "Bar", 0.8, "The local accuracy to beat.", high=1)
    >>> bar.kind, bar.step, bar.parse("0.7")
    (<class 'float'>, 0.01, 0.7)
    """

    name: str
    label: str
    default: Any
    help: str = ""
    kind: type = object  # object means that it is inferred from the default
    low: float = 0
    high: float = math.inf
    app_high: float | None = None
    step: float = 0  # 0 means that it is computed from the range
    choices: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    auto: bool = False
    log: bool = False
    leading: bool = False

    def __post_init__(self) -> None:
        if self.kind is object:
            object.__setattr__(self, "kind", _kind_of(self.default))
        if not self.step:
            object.__setattr__(self, "step", self._round_step())

    @classmethod
    def from_default(cls, name: str, default: Any) -> "Param":
        """A setting described by its default alone. A count is valid from 0 up, and any other number anywhere."""
        signed = isinstance(default, float) or (isinstance(default, int) and default < 0)
        return cls(name, name.replace("_", " ").capitalize(), default, low=-math.inf if signed else 0, leading=True)

    def but(self, **fields: Any) -> Self:
        """A copy with other values for some fields. A page makes hundreds, and `dataclasses.replace` is slow."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, **fields)
        return other

    @property
    def numeric(self) -> bool:
        """Whether the values are numbers."""
        return self.kind in (int, float)

    @property
    def link_high(self) -> float:
        """The most that a link may ask for. It is infinite if the setting has no upper bound."""
        return self.high if self.app_high is None else self.app_high

    @property
    def top(self) -> float:
        """Where a slider ends, which is always finite. With no upper bound, that is well past the default."""
        if self.link_high < math.inf:
            return self.link_high
        return max(self.low, 0) + self._reach

    @property
    def bottom(self) -> float:
        """Where a slider starts, which is always finite. With no lower bound, that is 0 or well past the default."""
        if self.low > -math.inf:
            return self.low
        return 0 if self.top > 0 and (self.default or 0) >= 0 else min(self.top, 0) - self._reach

    @property
    def _reach(self) -> float:
        """How far a slider goes where nothing bounds it: five times the default, and at least 20 whole numbers."""
        size = abs(self.default or 0) if self.numeric else 0
        return max(5 * size, 20) if self.kind is int else 5 * size or 1

    def _round_step(self) -> float:
        """The power of ten that gives 100 to 1,000 steps, or 1 for whole numbers that would give fewer."""
        if not self.numeric or self.top <= self.bottom:
            return 1
        span = self.top - self.bottom
        if self.kind is int:
            return 10 ** max(0, math.ceil(math.log10(span)) - 3)
        return 10.0 ** (math.floor(math.log10(span)) - 2)

    @property
    def expected(self) -> str:
        """The valid values, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.parts:
            return f"some of {', '.join(self.parts)}, joined with -"
        if not self.numeric:
            return "true or false" if self.kind is bool else "text"
        noun = "a whole number" if self.kind is int else "a number"
        if self.low > -math.inf:
            noun += f" from {self.low:.10g}" + (f" to {self.high:.10g}" if self.high < math.inf else " up")
        elif self.high < math.inf:
            noun += f" up to {self.high:.10g}"
        return noun + (", or auto" if self.auto else "")

    def check(self, value: Any) -> Any:
        """Return `value` as a plain Python value, or raise a UserError that says what was expected."""
        if value is None and self.auto:
            return None
        if self.numeric:
            valid = isinstance(value, Integral if self.kind is int else Real) and not isinstance(value, bool)
            valid = valid and self.low <= value <= self.high and abs(value) != math.inf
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


def _kind_of(default: Any) -> type:
    if isinstance(default, bool | np.bool_):
        return bool
    if default is None or isinstance(default, Integral):
        return int
    return float if isinstance(default, Real) else str


def as_text(value: Any) -> str:
    """Write a value so that `Param.parse` reads it back."""
    if value is None:
        return "auto"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


SEED = Param("seed", "Seed", 0, "Decides every random draw: the split, the pool and the method.", high=2**32 - 1)
