"""The table of where a member is chosen: each group of test rows by its rule, or by a few typical rows."""

import math

import numpy as np

from dessandbox.arrays import Floats, Ints
from dessandbox.data.display import PictureDisplay, TextDisplay
from dessandbox.data.splitting import Split
from dessandbox.experiment.columns import Segment
from dessandbox.experiment.typical import QUOTED_LENGTH, typical_rows
from dessandbox.methods.words import count
from dessandbox.screens.blocks import Html, escape

THUMBNAIL_PIXELS = 36
_IN_A_LINE = "display:flex;flex-wrap:wrap;gap:6px;margin-bottom:3px"
_QUOTED = "font-size:0.85em;line-height:1.25;overflow-wrap:anywhere"


def segment_table(parts: Split, found: list[Segment]) -> Html:
    rows = "".join(
        f"<tr><td>{_where(parts, segment)}</td>"
        f'<td><span class="meter chosen"><i style="width:{segment.share * 7:.2f}rem"></i>'
        f"<b>{segment.share:.0%}</b></span></td></tr>"
        for segment in found
    )
    heading = "Rows like these" if found[0].by_example else "Where"
    table = f"<table><tr><th>{heading}</th><th>Chosen for</th></tr>{rows}</table>"
    return Html(f'<div class="sheet">{table}</div>', "table")


def _where(parts: Split, segment: Segment) -> str:
    size = count(segment.rows.sum(), "test row")
    if not segment.by_example:
        return f"{escape(segment.rule)}<small>{size}</small>"
    known = f", where {escape(segment.rule)}" if segment.conditions else ""
    return f"{_examples(parts, typical_rows(parts, segment.rows))}<small>{size}{known}</small>"


def _examples(parts: Split, rows: Ints) -> str:
    display = parts.display
    if isinstance(display, PictureDisplay):
        pictures = display.pixels(parts.X_test.iloc[rows])
        names = (f"Test row {row}, of class {parts.y_test.iloc[row]}" for row in rows)
        return f'<div style="{_IN_A_LINE}">{"".join(map(_thumbnail, pictures, names))}</div>'
    if isinstance(display, TextDisplay):
        texts = display.texts(parts.raw_test.iloc[rows], QUOTED_LENGTH)
        return "".join(f'<div style="{_QUOTED}" dir="auto">“{escape(text)}”</div>' for text in texts)
    return f"Test rows {', '.join(map(str, rows))}"


def _thumbnail(picture: Floats, name: str) -> str:
    """Each pixel is a shadow of one square. Streamlit removes inline SVG, and a site's policy refuses inline images."""
    step = math.ceil(max(picture.shape) / THUMBNAIL_PIXELS)
    picture = picture[::step, ::step]
    side = round(THUMBNAIL_PIXELS / max(picture.shape))
    shadows = ",".join(
        f"{(x + 1) * side}px {y * side}px color-mix(in srgb,currentColor {picture[y, x]:.0%},#0000)"
        for y, x in np.argwhere(picture > 0.01)
    )
    height, width = (side * length for length in picture.shape)
    square = f"display:block;width:{side}px;height:{side}px;margin-left:-{side}px;box-shadow:{shadows or 'none'}"
    frame = f"width:{width}px;height:{height}px;outline:1px solid var(--line)"
    about = f'role="img" aria-label="{escape(name)}" title="{escape(name)}"'
    return f'<span {about} style="{frame}"><i style="{square}"></i></span>'
