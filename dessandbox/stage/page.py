"""The stage as one HTML page, which needs no server and makes no request."""

import html
import itertools
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import Spec
from dessandbox.methods.words import count
from dessandbox.stage import controls, live, pieces, script
from dessandbox.stage.live import Staging
from dessandbox.stage.packing import Content, pack
from dessandbox.work import report

SECONDS, BYTES = 60, 4 * 10**6  # for the sliders' other values
MAX_STOPS = 11
MAX_COMBINATIONS = 40
NOTEBOOK_SECONDS, NOTEBOOK_HEIGHT = 4, 640

PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1></header>
<noscript>This picture needs JavaScript.</noscript>
<script>{loading}.then((file) => file.start({data}));</script>
</body>
</html>
"""


def page(scene: Scene, stagings: Sequence[Staging], seconds: float = SECONDS) -> str:
    """One page for all of `stagings`, each of which has its own method.

    Every method is whole at its own settings. The controls get as many other values as fit into `seconds` and `BYTES`.
    """
    packed: dict[str, str] = {}
    views = []
    for staging in stagings:
        always = [pieces.cast(), pieces.plane(staging.axes), pieces.table(live.table_columns(scene, staging))]
        if scene.plane.flat:
            always.append(pieces.boundaries())
        packed |= _packed(scene, [*always, *_for_spec(scene, staging, staging.spec)], packed)
        deadline, room = time.monotonic() + seconds / len(stagings), BYTES / len(stagings)
        done, others = [staging.spec], _other_specs(staging)
        for spec in others:
            if time.monotonic() > deadline or room <= 0:
                break
            report("Working out the sliders", len(done) - 1, len(others))
            more = _packed(scene, _for_spec(scene, staging, spec), packed)
            packed |= more
            room -= sum(map(len, more.values()))
            done.append(spec)
        views.append(_view(scene, staging, done))
    title = f"{scene.data.name}: selecting from {count(len(scene.pool), 'member')}"
    return PAGE.format(
        title=html.escape(title),
        style=script.style("file.css"),
        loading=script.loading("file.js"),
        data=script.as_json({"views": views, "pieces": packed}),
    )


def notebook_frame(scene: Scene, staging: Staging) -> str:
    """The page inside a frame, which keeps the notebook's style and keys apart from the stage's."""
    content = html.escape(page(scene, [staging], NOTEBOOK_SECONDS))
    size = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
    return f'<iframe title="DES Sandbox" sandbox="allow-scripts" style="{size}" srcdoc="{content}"></iframe>'


def _packed(scene: Scene, wanted: Sequence[pieces.Piece], held: dict[str, str]) -> dict[str, str]:
    """New pieces stay out of the scene's cache, where they would push out those that visitors are using."""
    return {
        piece.key: piece.packed(scene) if piece.is_ready(scene) else pack(piece.make(scene))
        for piece in wanted
        if piece.key not in held
    }


def _for_spec(scene: Scene, staging: Staging, spec: Spec) -> list[pieces.Piece]:
    pinned = [pieces.votes(staging.instance), pieces.explained(spec, staging.instance)]
    return [pieces.score(spec), *pinned, *live.hovering(scene, spec)]


def _other_specs(staging: Staging) -> list[Spec]:
    """Each control's other values, coarsely first so that any start of the list spans the sliders. Then their mixes."""
    spec = staging.spec.full()
    values = {param.name: _spread(staging.stops(param), spec.params[param.name]) for param in staging.params}
    singles = ([spec.but(**{name: value}) for value in own] for name, own in values.items())
    found = [other for turn in itertools.zip_longest(*singles) for other in turn if other]
    if math.prod(map(len, values.values())) <= MAX_COMBINATIONS:
        found += [spec.but(**dict(zip(values, mix, strict=True))) for mix in itertools.product(*values.values())]
    return [other for other in dict.fromkeys(found) if other != spec]


def _spread(stops: list[Any], first: Any) -> list[Any]:
    """Some of the stops: after `first`, always the one farthest from those taken."""
    taken = [stops.index(first)]
    while len(taken) < min(len(stops), MAX_STOPS):
        taken.append(max(range(len(stops)), key=lambda at: min(abs(at - other) for other in taken)))
    return [stops[at] for at in taken]


def _view(scene: Scene, staging: Staging, done: Sequence[Spec]) -> Content:
    """With controls that stop only at what the page holds."""
    spec = staging.spec.full()
    held = [(p, [stop for stop in staging.stops(p) if spec.but(**{p.name: stop}) in done]) for p in staging.params]
    tabs = {tab: label for tab, label in live.TABS[staging.layout].items() if tab != "sweep"}
    view = live.view(scene, staging if staging.tab in tabs else replace(staging, tab=next(iter(tabs))))
    return view | {
        "scene": "saved",
        "controls": [controls.described(scene, spec, param, stops) for param, stops in held if len(stops) > 1],
        "options": view["options"] | {"tab": tabs},
    }
