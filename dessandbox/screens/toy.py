"""Small distributions of who is right, as {outcome: weight}, and their form in a link."""

import math
import re
from itertools import combinations, product

from dessandbox.errors import UserError
from dessandbox.losses import bits

Rows = list[tuple[tuple[int, ...], float]]

MIN_MEMBERS, MAX_MEMBERS, MAX_ROWS = 2, 8, 300
PRESETS = {
    "paper": "The paper's example",
    "independent": "Independent errors",
    "clones": "Clones",
    "experts": "Complementary experts",
}


def preset(name: str, n: int) -> Rows:
    """`n` is the number of members; the paper's example has four."""
    if name == "paper":
        # Our copy of the paper lacks Table 2. This is the one distribution in sevenths, and there is
        # none in coarser steps, that has the four minimizers which its text states.
        return [((1, 1, 0, 1), 3), ((1, 1, 1, 0), 2), ((1, 0, 1, 1), 1), ((0, 0, 1, 1), 1)]
    if name == "clones":
        return [((1,) * n, 0.7), ((0,) * n, 0.3)]
    if name == "independent":
        return [(y, round(0.7 ** sum(y) * 0.3 ** (n - sum(y)), 10)) for y in product((1, 0), repeat=n)]
    # Each is right only somewhat more than half of the time, but they never fail in a majority.
    return [(tuple(int(m in right) for m in range(n)), 1) for right in combinations(range(n), n // 2 + 1 - (n == 2))]


def resized(rows: Rows, n: int) -> Rows:
    """With members dropped from the end, or added as copies of the last."""
    return [((*y, *[y[-1]] * n)[:n], weight) for y, weight in rows]


def merged(rows: Rows) -> dict[tuple[int, ...], float]:
    """Repeated outcomes add up. A bad weight is passed on as it is, so that it cannot cancel out."""
    totals: dict[tuple[int, ...], float] = {}
    for outcome, weight in rows:
        totals[outcome] = totals.get(outcome, 0) + weight
    return totals | {outcome: weight for outcome, weight in rows if not weight >= 0}


def to_text(rows: Rows) -> str:
    return ",".join(f"{bits(y)}:{'' if math.isnan(weight) else f'{weight:.10g}'}" for y, weight in rows) or "none"


def from_text(text: str) -> Rows:
    """The inverse of `to_text`, such as "1101:3,0011:1". An empty weight is NaN."""
    items = [] if text == "none" else [item.partition(":") for item in text.split(",")]
    shape = rf"[01]{{{MIN_MEMBERS},{MAX_MEMBERS}}}"
    if (
        len(items) > MAX_ROWS
        or len({len(y) for y, _, _ in items}) > 1
        or not all(re.fullmatch(shape, y) for y, _, _ in items)
    ):
        raise UserError(f"table must be up to {MAX_ROWS} rows like 1101:3, for {MIN_MEMBERS} to {MAX_MEMBERS} members.")
    return [(tuple(map(int, y)), float(weight or "nan")) for y, _, weight in items]
