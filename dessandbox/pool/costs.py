"""What it costs to ask each member about one row, in the user's own unit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from dessandbox.errors import UserError
from dessandbox.params import Param, as_text

# Each member's name with its cost, sorted by name. It is empty if no costs were given.
Costs = tuple[tuple[str, float], ...]
NAMES_SHOWN = 10


class CostError(UserError):
    """Costs are no numbers, or are not those of the pool's members."""


def read_costs(given: Any) -> Costs:
    """Costs from a dict, a Series, or text such as "small=1,large=20".

    >>> read_costs("small=1, large=20")
    (('large', 20.0), ('small', 1.0))
    """
    costs: dict[str, float] = {}
    for key, value in _pairs(given):
        name = str(key)
        if name in costs:
            raise CostError(f"Member {name!r} is given two costs.")
        costs[name] = _checked_cost(name, value)
    return tuple(sorted(costs.items()))


def write_costs(costs: Costs) -> str:
    """The text that `read_costs` reads. A comma in a name is written %2C."""
    escapes = str.maketrans({"%": "%25", ",": "%2C"})
    return ",".join(f"{name.translate(escapes)}={as_text(cost)}" for name, cost in costs)


def cost_text(cost: float) -> str:
    """A cost to four significant digits, since its unit may be a dollar or a microsecond.

    >>> cost_text(0.000123456), cost_text(20), cost_text(123456)
    ('0.0001235', '20', '123500')
    """
    return np.format_float_positional(float(cost), precision=4, fractional=False, trim="-")


def about_cost(has_costs: bool) -> str:
    """What a table's costs are."""
    if has_costs:
        return "Cost is the mean cost of the members that were asked about a row."
    return "Cost is the mean number of members that were asked about a row, since no costs were given."


def _checked_cost(name: str, value: Any) -> float:
    """One member's cost as a number."""
    try:
        cost = math.nan if pd.api.types.is_bool(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        cost = math.nan
    if not 0 <= cost < math.inf:
        shown = repr(value) if isinstance(value, str) else value
        raise CostError(f"The cost of member {name!r} must be a number from 0 up, such as 20 or 0.5; got {shown}.")
    return cost


def check_names(costs: Costs, names: Sequence[str]) -> None:
    """Raise a `CostError` unless there are no costs, or exactly one for each of these members."""
    if not costs:
        return
    by_name = dict(costs)
    if unknown := [name for name in by_name if name not in names]:
        listed = ", ".join(map(repr, names[:NAMES_SHOWN])) + (" and more" if len(names) > NAMES_SHOWN else "")
        raise CostError(f"There is a cost for {unknown[0]!r}, but no member has that name. The members are {listed}.")
    # A default of 1 would be far too much or too little in most units.
    if missing := [name for name in names if name not in by_name]:
        raise CostError(f"Member {missing[0]!r} has no cost. Give every member one, or none.")
    if not any(by_name.values()):
        raise CostError(f"Every member costs 0, so there is nothing to save. Give {names[0]!r} or another a cost.")


def _pairs(given: Any) -> list[tuple[Any, Any]]:
    if given is None:
        return []
    if isinstance(given, Mapping | pd.Series):
        return list(given.items())
    if isinstance(given, str):
        return _pairs_in(given)
    if isinstance(given, tuple | list) and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in given):
        return list(given)
    raise CostError('Give the costs by member, as in {"small": 1, "large": 20}.')


def _pairs_in(text: str) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    for item in filter(None, map(str.strip, text.split(","))):
        if "=" in item:
            name, _, cost = item.rpartition("=")
            pairs.append((unquote(name.strip()), cost.strip()))
        elif pairs and item.isdigit():  # the rest of 0,5 or 1,000, which is then refused whole
            name, cost = pairs.pop()
            pairs.append((name, f"{cost},{item}"))
        else:
            raise CostError(f"Write each cost as MEMBER=NUMBER, as in small=1,large=20; got {item[:40]!r}.")
    return pairs


@dataclass(frozen=True)
class _Costs(Param):
    def check(self, value: Any) -> str:
        return write_costs(read_costs(value))


COSTS = _Costs("costs", "Costs", "", "Each member's cost for one row, in your own unit, such as small=1,large=20.")
