"""Screens as one HTML page, which needs no server and makes no request."""

import html
import time
from collections.abc import Sequence

from plotly.offline import get_plotlyjs

from dessandbox import web
from dessandbox.publishing.bundle import Bundle, grid_of, sides_of
from dessandbox.screens.glossary import GLOSSARY
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage.packing import Content, as_base64, pack
from dessandbox.work import time_limit

SECONDS, BYTES = 30, 3 * 10**6  # for the sliders' other values
MAX_COMBINATIONS = 40
NOTEBOOK_SECONDS, NOTEBOOK_HEIGHT = 4, 640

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
<p>{title} is loading. If this stays, the browser or the host does not let its script run.</p>
{scripts}
</body>
</html>
"""


def document(title: str, scripts: str, policy: str, icon: str) -> str:
    style = "".join((web.WEB / "hosts" / name).read_text("utf-8") for name in ("shell.css", "site.css"))
    return DOCUMENT.format(title=html.escape(title), style=style, scripts=scripts, policy=policy, icon=icon)


def start_script(source: str) -> str:
    """`source` is the script's argument that says where the files are."""
    return f"entry.start({source}, {web.as_json(web.style())}, {web.as_json(GLOSSARY)});\n"


def page(title: str, bundle: Bundle, menu: Sequence[Content] = ()) -> str:
    """The page, which opens on the bundle's first screen. Each entry of the `menu` has a label, a page and changes."""
    listed = bundle.store(pack({"screens": bundle.index, "menu": menu}))
    source = web.as_json(
        {"index": listed, "files": {name: as_base64(content) for name, content in bundle.files.items()}}
    )
    charts = "<script>{}</script>".format(get_plotlyjs().replace("</script", "<\\/script")) if bundle.has_charts else ""
    scripts = f'{charts}<script type="module">{web.script("hosts/site.js")}{start_script(source)}</script>'
    return document(title, scripts, "default-src 'none'; script-src 'unsafe-inline'; img-src data:", "data:,")


def add_screens(bundle: Bundle, screens: Sequence[Screen], seconds: float = SECONDS) -> Bundle:
    """Add each method at its own settings, and at as many others as `seconds` and `BYTES` allow."""
    with time_limit(bundle.deadline):
        for made in screens:
            bundle.prepare(made)
    seconds = min(seconds, bundle.deadline - time.monotonic())
    for made in screens:
        grids, sides = [], sides_of(made)
        for side in sides:
            share = 1 / len(screens) / len(sides)
            assert made.staged is not None
            most = bundle.affordable(made.staged, side, share * seconds / 1.5, share * BYTES)  # a large k costs more
            grids.append(grid_of(side, min(most, MAX_COMBINATIONS)))
        bundle.add(made, grids)
    return bundle


def notebook_frame(content: str) -> str:
    """A page inside a frame, which keeps the notebook's style and keys apart from the stage's."""
    size = f"width:100%;height:{NOTEBOOK_HEIGHT}px;border:0"
    return (
        f'<iframe title="DES Sandbox" sandbox="allow-scripts" style="{size}" srcdoc="{html.escape(content)}"></iframe>'
    )
