"""The stage as one HTML page, which needs no server and makes no request."""

import html
import itertools
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dessandbox import web
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import Spec
from dessandbox.methods.words import count
from dessandbox.screens.glossary import GLOSSARY
from dessandbox.screens.stage import controls, frames
from dessandbox.screens.stage.packing import Content, as_base64
from dessandbox.screens.stage.view import Staging, view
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
  content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{title}</h1></header>
<noscript>This picture needs JavaScript.</noscript>
<script type="module">{script}entry.start({data});</script>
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
        shown = view(scene, staging)
        always = ["cast", shown["plane"], shown["table"], *(key for _, key in shown["baselines"])]
        always += ["boundaries"] if scene.plane.flat else []
        always += _for_spec(scene, staging, staging.versus) if staging.versus else []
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
        style=web.style("hosts/file.css"),
        script=web.script("hosts/file.js"),
        data=web.as_json({"views": views, "frames": packed, "glossary": GLOSSARY}),
    )


def notebook_frame(scene: Scene, staging: Staging) -> str:
    """The page inside a frame, which keeps the notebook's style and keys apart from the stage's."""
    content = html.escape(page(scene, [staging], NOTEBOOK_SECONDS))
    size = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
    return f'<iframe title="DES Sandbox" sandbox="allow-scripts" style="{size}" srcdoc="{content}"></iframe>'


def _packed(scene: Scene, keys: Sequence[str], held: dict[str, str]) -> dict[str, str]:
    return {key: as_base64(frames.frame(scene, key)) for key in keys if key not in held}


def _for_spec(scene: Scene, staging: Staging, spec: Spec) -> list[str]:
    cells = [frames.CELLS] if scene.plane.flat and staging.layout != "chain" else []
    places = [frames.place_of(staging.instance), *frames.blocks(scene), *cells]
    explanations = (key for place in places for key in (f"votes|{place}", f"{staging.answers}|{spec.full()}|{place}"))
    return [f"score|{staging.measure}|{spec.full()}", *explanations]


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
    shown = view(scene, replace(staging, tab="grid" if staging.tab == "sweep" else staging.tab))
    first, *others = shown["methods"]
    own = [controls.described(scene, spec, param, stops) for param, stops in held if len(stops) > 1]
    tabs = {tab: label for tab, label in shown["options"]["tab"].items() if tab != "sweep"}
    return shown | {
        "scene": "saved",
        "methods": [first | {"controls": own}, *(other | {"controls": []} for other in others)],
        "options": shown["options"] | {"tab": tabs},
        "hidden": [*shown["hidden"], "measure"],
    }
