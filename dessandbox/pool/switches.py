"""Which members are switched off, by their positions from 0, and the text for that, such as `0,3,7-9`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from numbers import Integral
from typing import Any

from dessandbox.errors import UserError
from dessandbox.params import Param

LAST_MEMBER = "The last member cannot be switched off."


def read_off(given: str | Iterable[int] | None) -> tuple[int, ...]:
    """Sorted positions, from their text or from whole numbers.

    >>> read_off("7-9,0"), write_off([0, 7, 8, 9])
    ((0, 7, 8, 9), '0,7-9')
    """
    refusal = UserError(f"off must list members by position from 0, such as 0,3,7-9; got {str(given)[:40]!r}.")
    if not isinstance(given, str):
        if given is not None and not isinstance(given, Iterable):
            raise refusal
        listed = [] if given is None else list(given)
        if not all(isinstance(at, Integral) and not isinstance(at, bool) and at >= 0 for at in listed):
            raise refusal
        return tuple(sorted(set(map(int, listed))))
    positions: set[int] = set()
    for item in filter(None, given.split(",")):
        found = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", item.strip())
        if not found or int(found[2] or found[1]) < int(found[1]):
            raise refusal
        positions.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return tuple(sorted(positions))


def write_off(positions: Iterable[int]) -> str:
    """The text that `read_off` reads."""
    runs = [[at for _, at in run] for _, run in groupby(enumerate(sorted(positions)), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def check_off(off: tuple[int, ...], size: int) -> None:
    """Raise a `UserError` unless a pool of this size has these members, and at least one stays on."""
    if off and off[-1] >= size:
        raise UserError(f"off names member {off[-1]}, but this pool's go from 0 to {size - 1}.")
    if len(off) == size:
        raise UserError(LAST_MEMBER)


@dataclass(frozen=True)
class _Off(Param):
    def check(self, value: Any) -> str:
        return write_off(read_off(value))


OFF = _Off("off", "Switched off", "", "Members to leave out, by position from 0, such as 0,3,7-9.")
