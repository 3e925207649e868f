"""The browser's script and style, each as one text that needs no build step."""

import json
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

WEB = Path(__file__).parent.resolve()
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function|class|const) (\w+))", re.MULTILINE)


def as_json(value: object) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


@cache
def script(entry: str) -> str:
    """The module at `entry` and all that it imports, each in a scope of its own. Its exports are named `entry`."""
    sources, imports, wanted = {}, dict[Path, list[Path]](), [WEB / entry]
    while wanted:
        if (path := wanted.pop()) not in sources:
            sources[path] = path.read_text("utf-8")
            imports[path] = [(path.parent / name).resolve() for _, name in _IMPORT.findall(sources[path])]
            wanted += imports[path]
    scopes = []
    for path in TopologicalSorter(imports).static_order():
        linked = _IMPORT.sub(lambda found: f"const {found[1]} = modules.{Path(found[2]).stem};", sources[path])
        exports = ", ".join(_EXPORT.findall(linked))
        scopes.append(f"modules.{path.stem} = (() => {{\n{_EXPORT.sub('', linked)}return {{ {exports} }};\n}})();\n")
    return f"const modules = {{}};\n{''.join(scopes)}const entry = modules.{Path(entry).stem};\n"


@cache
def style(*more: str) -> str:
    """The pictures' style, and after it that of any `more` files."""
    names = (
        "stage/stage.css",
        "stage/chain.css",
        "stage/layers.css",
        "display/display.css",
        "hand/hand.css",
        "growth/growth.css",
        "toy/toy.css",
        "homework/homework.css",
        *more,
    )
    return "".join((WEB / name).read_text("utf-8") for name in names)
