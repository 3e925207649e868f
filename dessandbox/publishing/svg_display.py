"""For the SVG picture: the instance as a picture or a text, above its neighbours and their lines of the evidence."""

import unicodedata
from xml.etree.ElementTree import Element

import numpy as np

from dessandbox.arrays import Floats
from dessandbox.data.display import PictureDisplay, TextDisplay
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.columns import nearest_rows
from dessandbox.experiment.instance import Instance
from dessandbox.figures.theme import ACCENT, colour
from dessandbox.figures.why import member_order
from dessandbox.methods.selection import Explanation
from dessandbox.pool.patches import Window
from dessandbox.publishing.svg_elements import INK, RIGHT, SOFT, Box, add, write
from dessandbox.screens.stage.display import windows

PANEL_WIDTH = 480
LEFT, WIDTH = 20, 450
INSTANCE: Box = (LEFT, 20, WIDTH, 220)
LINES_TOP, LINES_HEIGHT = 300, 300
MAX_NEIGHBOURS, MAX_COLUMNS, MAX_NAMED = 7, 30, 6
GREYS = 16
LETTER_WIDTH = 0.6  # of the type's size


def draw_panel(root: Element, scene: CachedScene, instance: Instance, explained: Explanation) -> None:
    display = scene.display
    if isinstance(display, TextDisplay):
        [text] = display.texts(scene.raw_row(instance))
        add(root, "rect", x=LEFT, y=INSTANCE[1], width=WIDTH, height=INSTANCE[3], rx=8, fill=SOFT, fill_opacity=0.08)
        _paragraph(
            root, text, (LEFT + 14, INSTANCE[1] + 10, WIDTH - 28, INSTANCE[3] - 20), 24 if len(text) < 150 else 16
        )
    else:
        picture = instance_picture(scene, instance)
        box = draw_picture(root, picture, INSTANCE)
        lit = [
            window for window, is_selected in zip(windows(scene) or (), explained.selected, strict=False) if is_selected
        ]
        for window in lit:
            _draw_window(root, picture, box, window, fill=ACCENT, fill_opacity=min(0.2, 1 / len(lit)), stroke_width=2)
    _draw_neighbours(root, scene, explained)


def instance_picture(scene: CachedScene, instance: Instance) -> Floats:
    assert isinstance(scene.display, PictureDisplay)
    return scene.display.pixels(scene.parts.encoder.transform(scene.raw_row(instance)))[0]


def draw_picture(parent: Element, picture: Floats, room: Box, opacity: float = 1, framed: bool = True) -> Box:
    """Draw it as large as fits, in the middle of the room, and return where it lies."""
    height, width = picture.shape
    side = min(room[2] / width, room[3] / height)
    left, top = room[0] + (room[2] - side * width) / 2, room[1] + (room[3] - side * height) / 2
    placed = f"translate({left:.2f} {top:.2f}) scale({side:.4f})"
    group = add(parent, "g", transform=placed, fill=INK, shape_rendering="crispEdges")
    greys = (GREYS * picture).round().astype(int)
    for grey in np.unique(greys[greys > 0]):
        squares = "".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(greys == grey))
        add(group, "path", d=squares, fill_opacity=opacity * grey / GREYS)
    if framed:
        frame = {"fill": "none", "stroke": SOFT, "stroke_opacity": 0.3}
        add(parent, "rect", x=left, y=top, width=side * width, height=side * height, **frame)
    return left, top, side * width, side * height


def draw_tile(parent: Element, picture: Floats, window: Window, room: Box, is_selected: bool) -> None:
    """The whole picture faintly, and a member's window in full."""
    box = draw_picture(parent, picture, room, 0.12, framed=False)
    seen = picture[window.top : window.top + window.height, window.left : window.left + window.width]
    tint = 0.2 if is_selected else 0
    place = _draw_window(parent, picture, box, window, fill=ACCENT, fill_opacity=tint, stroke_opacity=0.4 + 3 * tint)
    draw_picture(parent, seen, place, framed=False)


def _draw_window(parent: Element, picture: Floats, box: Box, window: Window, **style: object) -> Box:
    side = box[2] / picture.shape[1]
    x, y, width, height = (
        box[0] + side * window.left,
        box[1] + side * window.top,
        side * window.width,
        side * window.height,
    )
    add(parent, "rect", x=x, y=y, width=width, height=height, stroke=ACCENT, **style)
    return x, y, width, height


def _wrapped(text: str, letters: int) -> list[str]:
    """Lines of at most so many letters, where a Chinese one counts twice. They end between words if possible."""
    lines, rest = [], " ".join(text.split())
    while rest:
        widths = np.cumsum([2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in rest])
        end = max(1, int(np.searchsorted(widths, letters, side="right")))
        if end < len(rest) and (space := rest.rfind(" ", 0, end + 1)) > 0:
            end = space
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return lines


def _paragraph(parent: Element, text: str, room: Box, size: float, **style: object) -> None:
    """As many lines as fit, in the middle of the room's height."""
    left, top, width, height = room
    pitch = 1.15 * size
    lines, most = _wrapped(text, int(width / size / LETTER_WIDTH)), max(1, int(height / pitch))
    if len(lines) > most:
        lines = [*lines[: most - 1], f"{lines[most - 1]}…"]
    first = top + (height - pitch * len(lines)) / 2 + 0.9 * size
    for number, line in enumerate(lines):
        write(parent, line, left, first + number * pitch, size, len(line), **style)


def _draw_neighbours(root: Element, scene: CachedScene, explained: Explanation) -> None:
    counted = nearest_rows(explained.evidence)[0]
    rows, display, size = counted[:MAX_NEIGHBOURS], scene.display, len(scene.pool)
    if not len(rows):
        return
    members = np.arange(size) if size <= MAX_COLUMNS else member_order(explained)[:MAX_COLUMNS]
    is_text = isinstance(display, TextDisplay)
    row_width, class_width = (220, 56) if is_text else (44, 50)
    grid_left, height = LEFT + row_width + class_width, LINES_HEIGHT / MAX_NEIGHBOURS
    pitch = min((LEFT + WIDTH - grid_left) / len(members), 60)
    which = f" ({len(rows)} of {len(counted):,})" if len(rows) < len(counted) else ""
    write(root, explained.evidence.rows_name + which, LEFT, LINES_TOP - 38, 16, 50, font_weight="bold")

    right = scene.trial.val.right(scene.trial.y_val)
    for line, row in enumerate(rows):
        y, code = LINES_TOP + line * height, scene.codes("validation")[row]
        room = (LEFT, y + 2, row_width - 4, height - 4)
        if isinstance(display, PictureDisplay):
            draw_picture(root, display.pixels(scene.parts.X_val.iloc[[row]])[0], room)
        elif display:
            _paragraph(root, display.texts(scene.parts.raw_val.iloc[[row]])[0], room, 11)
        add(root, "rect", x=LEFT + row_width, y=y + 4, width=3, height=height - 8, fill=colour(code))
        write(root, scene.classes[code], LEFT + row_width + 6, y + height / 2 + 4, 11, 8)
        for column, member in enumerate(members):
            x, is_right = grid_left + column * pitch, right[row, member]
            shade = {"fill": RIGHT, "fill_opacity": 0.85} if is_right else {"fill": SOFT, "fill_opacity": 0.2}
            add(root, "rect", x=x + 1, y=y + 1, width=pitch - 2, height=height - 2, **shade)
            if is_right:
                write(root, "✓", x + pitch / 2, y + height / 2 + 4, min(12, pitch), fill="white", text_anchor="middle")

    end = LINES_TOP + len(rows) * height
    for column, member in enumerate(members):
        x = grid_left + column * pitch
        if len(members) <= MAX_NAMED:
            _paragraph(root, scene.pool.names[member], (x + 1, LINES_TOP - 24, pitch + 6, 22), 8, fill=SOFT)
        if explained.selected[member]:
            frame = {"fill": "none", "stroke": ACCENT, "stroke_width": 2.5}
            add(root, "rect", x=x, y=LINES_TOP, width=pitch, height=end - LINES_TOP, rx=3, **frame)
    columns = "A column is a member" if size <= MAX_COLUMNS else f"{MAX_COLUMNS} of the members"
    write(root, f"{columns}, framed if selected. ✓ right on that row", LEFT, end + 20, 13, fill=SOFT)
