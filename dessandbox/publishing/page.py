"""Screens as one HTML page, which needs no server and makes no request."""

import html
import time
from collections.abc import Sequence

from plotly.offline import get_plotlyjs

from dessandbox import web
from dessandbox.publishing.bundle import Bundle, Packed, sides_of
from dessandbox.publishing.grids import grid_of
from dessandbox.screens.glossary import GLOSSARY
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage.packing import Content, as_base64, pack
from dessandbox.work import time_limit

SECONDS, BYTES = 30, 3 * 10**6  # for the sliders' other values
MAX_COMBINATIONS = 40
NOTEBOOK_SECONDS, NOTEBOOK_HEIGHT = 4, 640

IF_STUCK = "If this stays, its script cannot run here. Download the file, and open it in an up-to-date browser."

DOCUMENT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}; style-src 'unsafe-inline'">
<link rel="icon" href="{icon}">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<p>{title} is loading. {if_stuck}</p>
{scripts}
</body>
</html>
"""


def document(title: str, scripts: str, policy: str, icon: str, if_stuck: str) -> str:
    """`if_stuck` tells a visitor what to do if no script runs."""
    style = "".join((web.WEB / "hosts" / name).read_text("utf-8") for name in ("shell.css", "guide.css", "site.css"))
    parts = {"style": style, "scripts": scripts, "policy": policy, "icon": icon, "if_stuck": if_stuck}
    return DOCUMENT.format(title=html.escape(title), **parts)


def start_call(packed: Packed, menu: Sequence[Content], source: str) -> str:
    """The call that starts `hosts/site.js`. `source` is the property that says where the files are, as script."""
    index = web.as_json(as_base64(pack({"screens": packed.index, "menu": menu})))
    return f"entry.start({{ index: {index}, {source} }}, {web.as_json(web.style())}, {web.as_json(GLOSSARY)})"


def page(title: str, bundle: Bundle, menu: Sequence[Content] = ()) -> str:
    """The page, which opens on the bundle's first screen. Each entry of the `menu` has a label, a page and changes."""
    packed = bundle.packed()
    files = web.as_json({name: as_base64(content) for name, content in packed.files.items()})
    start = start_call(packed, menu, f"files: {files}")
    charts = "<script>{}</script>".format(get_plotlyjs().replace("</script", "<\\/script")) if packed.has_charts else ""
    scripts = f'{charts}<script type="module">{web.script("hosts/site.js")}{start};</script>'
    policy = "default-src 'none'; script-src 'unsafe-inline'; img-src data:"
    return document(title, scripts, policy, "data:,", IF_STUCK)


def add_screens(bundle: Bundle, screens: Sequence[Screen], seconds: float = SECONDS) -> Bundle:
    """Add each method at its own settings, and at as many others as `seconds` and `BYTES` allow."""
    with time_limit(bundle.deadline):
        for screen in screens:
            bundle.prepare(screen)
    seconds = min(seconds, bundle.deadline - time.monotonic())
    for screen in screens:
        grids, sides = [], sides_of(screen)
        for side in sides:
            share = 1 / len(screens) / len(sides)
            assert screen.staged is not None
            most = bundle.affordable(screen.staged, side, share * seconds / 1.5, share * BYTES)  # a large k costs more
            names = ["w"] if side.tab == "sweep" else None  # its chart is drawn for the other settings as they are
            grids.append(grid_of(side, min(most, MAX_COMBINATIONS), names))
        bundle.add(screen, grids)
    return bundle


def notebook_frame(content: str) -> str:
    """A page inside a frame, which keeps the notebook's style and keys apart from the stage's."""
    size = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
    return (
        f'<iframe title="DES Sandbox" sandbox="allow-scripts" style="{size}" srcdoc="{html.escape(content)}"></iframe>'
    )
