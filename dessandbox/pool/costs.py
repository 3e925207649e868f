"""What it costs to ask each member about one row, in the user's own unit."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from dessandbox.errors import UserError

# Each member's name with its cost, sorted by name. It is empty if no costs were given.
Costs = tuple[tuple[str, float], ...]
NAMES_SHOWN = 10


def read_costs(given: Any) -> Costs:
    """Costs from a dict, a Series, or text such as "small=1,large=20".

    >>> read_costs("small=1, large=20")
    (('large', 20.0), ('small', 1.0))
    """
    costs: dict[str, float] = {}
    for key, value in _pairs(given):
        name = str(key)
        if name in costs:
            raise UserError(f"Member {name!r} is given two costs.")
        costs[name] = checked_cost(name, value)
    return tuple(sorted(costs.items()))


def checked_cost(name: str, value: Any) -> float:
    """One member's cost as a number."""
    try:
        cost = math.nan if pd.api.types.is_bool(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        cost = math.nan
    if not 0 <= cost < math.inf:
        shown = repr(value) if isinstance(value, str) else value
        raise UserError(f"The cost of member {name!r} must be a number from 0 up, such as 20 or 0.5; got {shown}.")
    return cost


def check_names(costs: Costs, names: Sequence[str]) -> None:
    """Raise a `UserError` unless there are no costs, or exactly one for each of these members."""
    if not costs:
        return
    by_name = dict(costs)
    if unknown := [name for name in by_name if name not in names]:
        listed = ", ".join(map(repr, names[:NAMES_SHOWN])) + (" and more" if len(names) > NAMES_SHOWN else "")
        raise UserError(f"There is a cost for {unknown[0]!r}, but no member has that name. The members are {listed}.")
    # A default of 1 would be far too much or too little in most units.
    if missing := [name for name in names if name not in by_name]:
        raise UserError(f"Member {missing[0]!r} has no cost. Give every member one, or none.")
    if not any(by_name.values()):
        raise UserError(f"Every member costs 0, so there is nothing to save. Give {names[0]!r} or another a cost.")


def _pairs(given: Any) -> list[tuple[Any, Any]]:
    if given is None:
        return []
    if isinstance(given, Mapping | pd.Series):
        return list(given.items())
    if isinstance(given, str):
        return [_pair(part) for part in given.split(",") if part.strip()]
    if isinstance(given, tuple | list) and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in given):
        return list(given)
    raise UserError('Give the costs by member, as in {"small": 1, "large": 20}.')


def _pair(text: str) -> tuple[str, str]:
    name, equals, cost = text.rpartition("=")
    if not equals:
        raise UserError(f"Write each cost as MEMBER=NUMBER, as in small=0.5,large=20; got {text.strip()!r}.")
    return name.strip(), cost.strip()
