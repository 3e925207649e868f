"""What a screen is made of. Costly content is a function, so that only a host that shows it pays for it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape as _escape
from typing import Any, Literal

import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.params import Param

Edit = Mapping[str, Any]  # a change of settings, which `edits.apply` makes


@dataclass(frozen=True)
class Html:
    """Users' text goes in through `escape`. Without a `layer`, it is always shown."""

    html: str
    layer: str = ""


@dataclass(frozen=True)
class Text:
    """A message, a formula in LaTeX, or code in some language with a button that copies it."""

    kind: Literal["error", "warning", "info", "fault", "formula", "python", "bash", "toml", "text"]
    text: str


@dataclass(frozen=True)
class Control:
    """A widget for `param`. It sets that setting, or else sends its `edit` with the new `value` as text.

    `options` are the labels by value. The values of "several" are joined with `joint`, and with `free`, one can
    type others. `unused` disables the control, and says why.
    """

    kind: Literal["toggle", "buttons", "radio", "menu", "several", "slider", "steps", "number", "date", "text", "area"]
    param: Param
    value: Any
    options: Mapping[str, str] = field(default_factory=dict)
    edit: Edit | None = None
    key: str = ""
    labelled: bool = True
    inline: bool = False  # whether the label stands before the widget, and not above it
    width: int | None = None
    placeholder: str | None = None
    joint: str = ","
    free: bool = False
    unused: str = ""


@dataclass(frozen=True)
class Button:
    label: str
    edit: Edit
    kind: Literal["primary", "secondary", "tertiary"] = "secondary"
    help: str | None = None
    icon: str | None = None
    key: str | None = None
    disabled: bool = False


@dataclass(frozen=True)
class Chart:
    """A `main` chart is shortened to fit the first screen.

    A click on a point sends one of the `edits`: that at the position in the point's `customdata`.
    """

    name: str
    alt: str
    make: Callable[[], Figure]
    main: bool = True
    edits: Sequence[Edit] = ()


@dataclass(frozen=True)
class DataTable:
    make: Callable[[], pd.DataFrame]
    formats: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Download:
    """A file named `name`. A table is saved as CSV."""

    label: str
    name: str
    make: Callable[[], pd.DataFrame | str | bytes]


@dataclass(frozen=True)
class Picture:
    """What the browser's script draws: a stage, whose view names its frames, or a picture with all its content.

    `undo` names the subject of its Undo button.
    """

    name: str
    view: Callable[[], dict[str, Any]]
    undo: str = ""


@dataclass(frozen=True)
class Homework:
    """A `part` of a page that shows a student's answers, for the lessons whose questions the `sheets` list."""

    part: str
    key: str
    sheets: list[dict[str, Any]]


@dataclass(frozen=True)
class Slot:
    """A part that only the app can fill, such as the upload form. Its page has a function of this `name`."""

    name: str
    arguments: tuple[Any, ...] = ()


@dataclass
class Group:
    """Blocks side by side, one above another, or out of sight until opened. The blocks of "columns" are groups."""

    kind: Literal["row", "stack", "card", "columns", "popover", "expander"]
    label: str = ""
    key: str | None = None
    align: Literal["top", "center", "bottom"] = "top"
    tight: bool = False
    narrow: bool = False  # as wide as its content, and no wider
    weights: tuple[int, ...] = ()
    blocks: list["Block"] = field(default_factory=list)


Block = Html | Text | Control | Button | Chart | DataTable | Download | Picture | Homework | Slot | Group


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block, also those within groups."""
    for block in blocks:
        yield block
        if isinstance(block, Group):
            yield from walk(block.blocks)


def escape(text: Any) -> str:
    return _escape(str(text))


def heading(title: str, about: str = "") -> Html:
    return Html(f'<div class="heading"><h1>{escape(title)}</h1><p>{escape(about)}</p></div>', "heading")


def lead(text: str) -> Html:
    """The sentence that says what a picture shows."""
    return Html(f'<p class="lead">{escape(text)}</p>', "finding")


def note(text: str) -> Html:
    return Html(f'<p class="note">{escape(text)}</p>', "notes")


def bullets(items: Any) -> Html:
    return Html(f'<ul class="bullets">{"".join(f"<li>{escape(item)}</li>" for item in items)}</ul>')


def numbers(title: str, values: Mapping[str, str]) -> Html:
    """A line of named numbers, of which the first stands out."""
    items = "".join(f"<span>{escape(name)} <b>{escape(value)}</b></span>" for name, value in values.items())
    return Html(f'<div class="figures"><span class="note">{escape(title)}</span>{items}</div>', "scores")


def change(page: str | None = None, /, **changes: Any) -> Edit:
    """The edit that makes these changes, and perhaps opens another page. None unsets a setting."""
    return {"do": "set", "changes": changes, "page": page}
