"""What a user declares about a column of predictions."""

from collections.abc import Hashable
from typing import Any, NamedTuple


class Mark(NamedTuple):
    """A column, its `member`, and the class `of` which it is the probability. What is None, the values decide."""

    column: Hashable
    member: str | None = None
    of: Any = None

    def __str__(self) -> str:
        member = "" if self.member is None else f"{self.member}="
        return f"{member}{self.column}{'' if self.of is None else f':{self.of}'}"
