"""The map, the vote and the members as one SVG picture, for slides."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, tostring

import numpy as np

from dessandbox.arrays import Bools, Floats
from dessandbox.experiment import geometry
from dessandbox.experiment.cached_scene import WHOLE_POOL, CachedScene
from dessandbox.experiment.columns import nearest_rows
from dessandbox.experiment.spec import Spec
from dessandbox.figures.theme import ACCENT, GREY, WRONG, colour
from dessandbox.figures.why import member_order
from dessandbox.methods.selection import Explanation
from dessandbox.methods.ties import is_shared
from dessandbox.methods.words import count
from dessandbox.params import as_text
from dessandbox.pool.abstentions import NO_ANSWER, NO_VOTE, recoded
from dessandbox.publishing.svg_display import PANEL_WIDTH, draw_panel, draw_tile, instance_picture
from dessandbox.publishing.svg_elements import INK, RIGHT, SOFT, STAR, Box, add, write
from dessandbox.screens.stage.answers import PERCENT, WEIGHTED_VOTES, tally
from dessandbox.screens.stage.colouring import BY_CLASS, colouring
from dessandbox.screens.stage.controls import on_stage
from dessandbox.screens.stage.display import windows
from dessandbox.screens.stage.frames import class_prefix, has_few_rows
from dessandbox.screens.stage.view import PARTS, Staging, title

Keys = dict[str, Callable[[Element, tuple[float, float]], Any]]  # by its name, what draws a mark at a place

WIDTH, HEIGHT = 1240, 640  # without the legend
MAP: Box = (90, 44, 540, 540)
LEFT, SIDE = 670, 550  # where the vote and the members start, and their width
MAX_SPOKES, MAX_TILES, MAX_BANDS = 30, 60, 5
# Corners and the turn of the first, for each of the theme's symbols. A circle has many.
SHAPES = ((16, 0), (4, 1 / 8), (4, 0), (3, 0), (3, 1 / 2), (5, 0), (6, 0))
VOTE_LETTERS = 58  # that fit beside a vote's mark, in type of full size
MARKS = ("①", "②")
BOUNDARIES: tuple[dict[str, Any], ...] = (
    {"fill": "none", "stroke": ACCENT, "stroke_width": 2},
    {"fill": "none", "stroke": INK, "stroke_width": 2, "stroke_dasharray": "2 5"},
)


@dataclass(frozen=True)
class _Side:
    """A method's answer for the instance. With two methods, each has a `mark`."""

    spec: Spec
    explained: Explanation
    mark: str

    def marked(self, text: object) -> str:
        return f"{self.mark} {text}".lstrip()


def svg(scene: CachedScene, staging: Staging) -> str:
    """The pinned instance, over the chosen background, for the method and any that it is set against."""
    whole = Element("svg", {"font-family": "sans-serif"}, xmlns="http://www.w3.org/2000/svg")
    add(whole, "rect", width="100%", height="100%", fill="white")
    width = WIDTH + PANEL_WIDTH if scene.display else WIDTH
    root = add(whole, "g", transform=f"translate({PANEL_WIDTH})") if scene.display else whole
    marked = zip((staging.spec, staging.versus), MARKS, strict=True) if staging.versus else [(staging.spec, "")]
    sides = [_Side(spec, scene.explain(spec, staging.instance), mark) for spec, mark in marked]
    for line, side in enumerate(reversed(sides)):
        name = side.marked(_method_in_words(scene, side.spec))
        write(root, name, MAP[0], 36 - 19 * line, 16, 70, font_weight="bold")
    keys = _map(root, scene, staging, sides)
    _axes(root, scene, staging)
    keys |= _members(root, scene, staging, sides, _votes(root, scene, staging, sides))
    if scene.display:
        draw_panel(whole, scene, staging.instance, sides[-1 if staging.tab == "versus" else 0].explained)
    height = _legend(root, scene, keys)
    whole.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    return tostring(whole, encoding="unicode")


def _method_in_words(scene: CachedScene, spec: Spec) -> str:
    """The method's name, with the values that it used for its main parameters and for any that were changed."""
    method, values = scene.method(spec), spec.full().params
    names = dict.fromkeys([*(param.name for param in on_stage(spec)), *dict(spec.changed)])
    used = (f"{name} = {as_text(getattr(method, f'{name}_', values[name]))}" for name in names)
    return ", ".join([title(spec), *used])


def _path(pixels: Floats) -> str:
    """A row of NaN ends a line."""
    starts = np.append(True, np.isnan(pixels[:-1, 0]))
    steps = zip(pixels.tolist(), starts.tolist(), strict=False)
    return "".join(f"{'M' if start else 'L'}{x:.1f} {y:.1f}" for (x, y), start in steps if not math.isnan(x))


def _pixels(shares: Floats, box: Box) -> Floats:
    left, top, width, height = box
    return np.column_stack([left + shares[:, 0] * width, top + (1 - shares[:, 1]) * height])


def _polygon(centre: Any, radii: Floats, turn: float = 0) -> str:
    angles = 2 * np.pi * (turn + np.arange(len(radii)) / len(radii))
    return _path(np.add(centre, radii[:, None] * np.column_stack([np.sin(angles), -np.cos(angles)]))) + "Z"


def _mark(parent: Element, centre: Any, code: int, radius: float, **style: Any) -> None:
    if code == NO_VOTE:
        add(parent, "rect", x=centre[0] - radius, y=centre[1] - 1, width=2 * radius, height=2, fill=SOFT, **style)
        return
    corners, turn = SHAPES[code % len(SHAPES)]
    radii = np.full(corners, radius * (1 + 4 / corners**2))  # a shape with few corners looks smaller
    add(parent, "path", d=_polygon(centre, radii, turn), **{"fill": colour(code)} | style)


def _star(parent: Element, centre: Any, radius: float) -> None:
    corners = _polygon(centre, np.tile([radius, 0.47 * radius], 5))
    add(parent, "path", d=corners, fill=STAR, stroke=INK, stroke_width=radius / 10)


def _key(radius: float = 7, code: int = 0, **style: Any) -> Callable[..., None]:
    """A mark for the legend, grey unless it is given a fill. Code 0 is a circle, and 1 a square."""
    style.setdefault("fill", GREY)
    return partial(_mark, code=code, radius=radius, **style)


def _window(parent: Element, box: Box) -> Element:
    """A group that is cut off at the box."""
    left, top, width, height = box
    view = f"{left:.5g} {top:.5g} {width:.5g} {height:.5g}"
    return add(parent, "svg", x=left, y=top, width=width, height=height, viewBox=view)


def _region(
    parent: Element, scene: CachedScene, inside: Bools, box: Box, shade: str, opacity: float, square: bool
) -> None:
    outline = _path(_pixels(scene.plane.share(scene.plane.outline(inside, square)), box))
    add(parent, "path", d=outline, fill=shade, fill_opacity=opacity, fill_rule="evenodd")


def _background(window: Element, scene: CachedScene, staging: Staging) -> Keys:
    selection = scene.method(staging.spec).select(geometry.grid(scene))
    selected = selection.weights > 0
    layers: list[tuple[str, Bools, str, float]] = []  # each with its name, colour and opacity
    if staging.paint == "count":
        sizes = selected.sum(axis=1)
        for band in np.array_split(found := np.unique(sizes), min(len(found), MAX_BANDS)):
            name = f"{' to '.join(map(str, dict.fromkeys(band[[0, -1]])))} selected"
            layers.append((name, np.isin(sizes, band), ACCENT, 0.06 + 0.12 * len(layers)))
    elif staging.paint == "member":
        is_selected, tied = selected[:, staging.member], is_shared(selection.credit)[:, staging.member]
        layers = [
            (f"{scene.pool.names[staging.member]} is selected here", is_selected & ~tied, ACCENT, 0.4),
            ("It wins a tie, by the pool's order", is_selected & tied, SOFT, 0.32),
            ("It loses a tie", ~is_selected & tied, SOFT, 0.1),
        ]
    elif staging.paint == "departs":
        departs = selection.labels != scene.method(WHOLE_POOL).predict(geometry.grid(scene))
        layers = [("Overrules the pool", departs, ACCENT, 0.3)]
    elif staging.versus:
        disagree = selection.labels != scene.method(staging.versus).predict(geometry.grid(scene))
        layers = [("They disagree", disagree, WRONG, 0.25)]
    else:
        for code, label in enumerate(scene.classes):
            layers.append((f"Predicted {label}", selection.labels == label, colour(code), 0.2))
    # What trees predict has corners. Where a method selects them does not.
    only_trees = geometry.square_members(scene)[selected.any(axis=0)].all()
    square = bool(only_trees) and staging.paint not in ("count", "member")
    for _, inside, shade, opacity in layers:
        _region(window, scene, inside, MAP, shade, opacity, square)
    return {name: _key(code=1, fill=shade, opacity=opacity) for name, _, shade, opacity in layers}


def _rings(scene: CachedScene, sides: list[_Side]) -> list[tuple[str, Bools, str, float]]:
    """The kinds of test row to ring, each with its name, colour and line width."""
    right = [scene.outcome(side.spec).right for side in sides]
    if len(sides) == 1:
        return [("Misclassified", ~right[0], WRONG, 1.6)]
    return [
        (f"Only {MARKS[0]} is right", right[0] & ~right[1], ACCENT, 2.5),
        (f"Only {MARKS[1]} is right", right[1] & ~right[0], INK, 1.2),
    ]


def _line_key(parent: Element, at: tuple[float, float], **style: Any) -> None:
    add(parent, "path", d=f"M{at[0] - 8} {at[1]}h16", **style)


def _map(root: Element, scene: CachedScene, staging: Staging, sides: list[_Side]) -> Keys:
    plane, window = geometry.plane_on(scene, staging.axes), _window(root, MAP)
    keys: Keys = {"This instance": partial(_star, radius=9), PARTS[staging.show]: _key(5)}

    def pixels(points: Floats) -> Floats:
        return _pixels(plane.share(points), MAP)

    if plane.flat:
        keys |= _background(window, scene, staging)
        for side, line in zip(sides, BOUNDARIES, strict=False):
            size = side.explained.selected.sum()
            drawn = geometry.drawn_members(scene, member_order(side.explained)[:size])
            for member in drawn:
                add(window, "path", d=_path(pixels(geometry.boundary(scene, member))), **line)
                name = f"Boundaries of {f'{len(drawn)} of ' if len(drawn) < size else ''}the selected members"
                keys[side.marked(name)] = partial(_line_key, **line)
    points = pixels(geometry.points(scene, staging.axes, staging.show))
    radius = float(np.clip(65 / math.sqrt(len(points) or 1), 2, 6))
    for part in ("training", "validation") if staging.show == "test" and has_few_rows(scene.parts) else ():
        keys["Training and validation rows"] = _key(3, opacity=0.6)
        for point, code in zip(pixels(geometry.points(scene, staging.axes, part)), scene.codes(part), strict=True):
            _mark(window, point, code, 0.6 * radius, opacity=0.6)
    codes = scene.codes(staging.show)
    if staging.colour != BY_CLASS and (coloured := colouring(scene)):
        styles = [coloured.style(code) for code in range(len(coloured.values))]
        codes = np.array(styles)[coloured.codes[staging.show]]
        for value, style in zip(coloured.values, styles, strict=True):
            keys[value] = _key(5.5, style, fill=colour(style))
    for point, code in zip(points, codes, strict=True):
        _mark(window, point, code, radius, stroke="white", stroke_width=0.6)
    for name, ringed, shade, width in _rings(scene, sides) if staging.show == "test" else ():
        for x, y in points[ringed]:
            keys[name] = _key(fill="none", stroke=shade, stroke_width=width)
            add(window, "circle", cx=x, cy=y, r=radius + 4, fill="none", stroke=shade, stroke_width=width)
    [star] = pixels(geometry.point(scene, staging.axes, staging.instance)[None])
    shown = sides[-1] if staging.tab == "versus" else sides[0]  # the one whose evidence is open on the stage
    counted = nearest_rows(shown.explained.evidence)[0]
    near = counted[:MAX_SPOKES]
    how_many = f"{len(near)} of {len(counted):,}" if len(near) < len(counted) else len(near)
    near_name = shown.marked(f"{shown.explained.evidence.rows_name} ({how_many})")
    ends = pixels(geometry.points(scene, staging.axes, "validation")[near])
    for point, code in zip(ends, scene.codes("validation")[near], strict=True):
        keys[near_name] = _key(6, stroke=INK, stroke_width=1.6)
        add(window, "path", d=_path(np.array([star, point])), stroke=SOFT)
        _mark(window, point, code, 7, stroke=INK, stroke_width=1.6)
    _star(window, star, 16)
    return keys


def _axes(root: Element, scene: CachedScene, staging: Staging) -> None:
    plane, (left, top, width, height) = geometry.plane_on(scene, staging.axes), MAP
    add(root, "rect", x=left, y=top, width=width, height=height, fill="none", stroke=SOFT, stroke_opacity=0.5)
    across, up = plane.axes
    for at, text in across.ticks:
        x, most = _pixels(plane.share(np.array([[at, 0]])), MAP)[0, 0], int(width / len(across.ticks) / 7)
        write(root, text, x, top + height + 18, 13, most, fill=SOFT, text_anchor="middle")
    for at, text in up.ticks:
        y = _pixels(plane.share(np.array([[0, at]])), MAP)[0, 1]
        write(root, text, left - 6, y + 4, 13, 8, fill=SOFT, text_anchor="end")
    write(root, across.title, left + width / 2, HEIGHT - 14, fill=SOFT, text_anchor="middle")
    write(root, up.title, -(top + height / 2), 20, fill=SOFT, text_anchor="middle", transform="rotate(-90)")


def _legend(root: Element, scene: CachedScene, keys: Keys) -> int:
    """Draw the legend, and return the y at which it ends."""
    classes = [(str(name), _key(5.5, code, fill=colour(code))) for code, name in enumerate(scene.classes)]
    x, y = 20.0, HEIGHT + 10
    for name, draw in [*classes, *keys.items()]:
        width = 40 + 7.5 * min(len(name), 60)
        x, y = (20, y + 24) if x + width > WIDTH else (x, y)
        draw(root, (x + 8, y - 5))
        write(root, name, x + 22, y, most=60)
        x += width
    return y + 16


def _voters(side: _Side) -> str:
    name, explained = side.marked(title(side.spec)), side.explained
    if side.spec.id == WHOLE_POOL.id:
        return name
    return {
        "selection": f"{name} keeps {count(explained.selected.sum(), 'member')}",
        "pool": f"{name} finds nobody competent, so all vote",
        "knn": f"{name} hands over to k-NN",
    }[explained.decided_by]


def _votes(root: Element, scene: CachedScene, staging: Staging, sides: list[_Side]) -> float:
    """Draw the votes, and return the y at which they end."""
    instance, truth, prefix = staging.instance, scene.truth(staging.instance), class_prefix(scene)
    known = f"{'has' if '=' in prefix else 'is'} {prefix}{truth}"
    write(root, f"{instance.name} {'is new' if truth is None else known}.", LEFT, 36, 24, 40, font_weight="bold")
    votes = [(_voters(side), side.explained, side.spec.full().params["voting"]) for side in sides]
    if len(sides) == 1 and staging.spec.id != WHOLE_POOL.id:
        votes.insert(0, ("The whole pool", scene.explain(WHOLE_POOL, instance), "hard"))
    y = 70.0
    for words, vote, voting in votes:
        amounts, unit = tally(vote, voting)
        top = " to ".join(f"{amount:,}{'%' if unit == PERCENT else ''}" for amount in sorted(amounts)[:-3:-1])
        end = (" weighted" if unit == WEIGHTED_VOTES else "") + (", a tie" if vote.tied else "")
        said = f"{prefix}{str(vote.label)[:20]}, {'by ' if prefix else ''}{top}{end}" if vote.answered else NO_ANSWER
        sentence = f"{words}: {said}"
        write(root, sentence, LEFT, y, min(16, 16 * VOTE_LETTERS / len(sentence)), 2 * VOTE_LETTERS)
        if truth is not None:
            mark, shade = ("✓ right", RIGHT) if vote.label == truth else ("✗ wrong", WRONG)
            write(root, mark, LEFT + SIDE, y, 16, fill=shade, font_weight="bold", text_anchor="end")
        shares = vote.proba * vote.answered
        for label, share, end_share in zip(vote.classes, shares, shares.cumsum(), strict=True):
            x = LEFT + SIDE * (end_share - share)
            add(root, "rect", x=x, y=y + 9, width=SIDE * share, height=16, fill=colour(scene.code_of(label)))
        y += 56
    return y


def _members(root: Element, scene: CachedScene, staging: Staging, sides: list[_Side], top: float) -> Keys:
    explained = sides[0].explained
    size, codes = len(scene.pool), recoded(explained.votes, np.searchsorted(scene.classes, explained.classes))
    selected = np.array([side.explained.selected for side in sides])
    by_either = selected.sum(axis=0) > 0
    numbers = " and ".join(side.marked(f"{side.explained.selected.sum():,}") for side in sides)
    write(root, f"{numbers} of {size:,} selected", LEFT, top, 16, fill=ACCENT, font_weight="bold")
    room, tiled = HEIGHT - top - 30, size <= MAX_TILES
    seen = windows(scene)
    picture = instance_picture(scene, staging.instance) if seen else None
    has_pictures = scene.plane.flat or picture is not None
    shape = 1.0 if has_pictures or not tiled else 0.3  # a tile's height over its width
    columns = next(n for n in range(3, size + 4) if math.ceil(size / n) * shape * SIDE / n <= room)
    pitch = SIDE / columns
    for member, (name, code, chosen) in enumerate(zip(scene.pool.names, codes, by_either, strict=True)):
        x, y = LEFT + member % columns * pitch, top + 14 + member // columns * shape * pitch
        if not tiled:
            radius, opacity = (0.4 * pitch, 1) if selected[0, member] else (0.2 * pitch, 0.4)
            _mark(root, (x + pitch / 2, y + pitch / 2), code, radius, opacity=opacity)
            if selected[1:, member].any():
                add(root, "rect", x=x, y=y, width=pitch, height=pitch, fill="none", stroke=INK)
            continue
        width, height = pitch - 7, shape * pitch - 7
        if seen and picture is not None:
            draw_tile(root, picture, seen[member], (x + 2, y + 2, width - 4, height - 17), chosen)
        elif scene.plane.flat:
            box, regions = (x, y, width, height - 15), geometry.member_regions(scene, member)
            window, square = _window(root, box), geometry.square_members(scene)[member]
            for answer in np.unique(regions):
                _region(window, scene, regions == answer, box, colour(answer), 0.65 if chosen else 0.18, square)
        frame = {"stroke": ACCENT, "stroke_width": 2.5} if chosen else {"stroke": SOFT, "stroke_opacity": 0.25}
        add(root, "rect", x=x, y=y, width=width, height=height, rx=3, fill="none", **frame)
        baseline = y + height - 4 if has_pictures else y + height / 2 + 4
        by = "".join(side.mark for side in sides if side.explained.selected[member])
        letters = int((width - 18) / 5.8) - len(by)
        write(root, f"{by} {name}".lstrip(), x + 4, baseline, 11, letters, fill=INK if chosen else SOFT)
        _mark(root, (x + width - 8, baseline - 4), code, 4, opacity=1 if chosen else 0.5)
    if not tiled and len(sides) > 1:
        boxed = _key(code=1, fill="none", stroke=INK)
        return {f"A member's vote, large if {MARKS[0]} selects it": _key(), f"Selected by {MARKS[1]}": boxed}
    if not tiled:
        return {"A member's vote, large if it is selected": _key()}
    framed = _key(code=1, fill="none", stroke=ACCENT, stroke_width=2.5)
    return {"A selected member": framed, "On a member's tile, its vote": _key(4)}
