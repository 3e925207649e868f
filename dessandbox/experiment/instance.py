"""The one row that a screen explains."""

from dataclasses import dataclass
from urllib.parse import quote

TEXT_MARK = "t"  # stands before a typed text in a link, which no number starts with


@dataclass(frozen=True)
class Instance:
    """A test `row`, perhaps with `edits` to its encoded features, after which its class is unknown.

    A typed text is an edit of its column's first feature.
    """

    row: int
    edits: tuple[tuple[int, float | str], ...] = ()

    @property
    def edit_text(self) -> str:
        """The edits as a link has them, with digits enough to give a typed value back as it was typed."""
        return ",".join(f"{feature}:{_in_link(value)}" for feature, value in self.edits)

    @property
    def name(self) -> str:
        return "Your point" if self.edits else f"Test row {self.row}"


def _in_link(value: float | str) -> str:
    return TEXT_MARK + quote(value, safe="", errors="replace") if isinstance(value, str) else f"{value:.15g}"
