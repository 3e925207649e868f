"""The script and style in `web/`, as one text that needs no server and no build step."""

import json
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

WEB = Path(__file__).parent / "web"
IMPORT = re.compile(r'^(?:import .*|\}) from "\./([\w-]+\.js)";$', re.MULTILINE)

# Each module becomes a blob, whose address takes the place of its name in the modules that import it.
LOADER = """(() => {
  const addresses = {};
  for (const [name, source] of %s) {
    const linked = source.replace(/ from "\\.\\/([\\w-]+\\.js)";/g, (_, other) => ` from "${addresses[other]}";`);
    addresses[name] = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
  }
  return import(addresses[%s]);
})()"""


def as_json(value: object) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


@cache
def loading(entry: str) -> str:
    """A JavaScript expression: a promise of the module named `entry`."""
    sources: dict[str, str] = {}
    wanted = [entry]
    while wanted:
        if (name := wanted.pop()) not in sources:
            sources[name] = (WEB / name).read_text("utf-8")
            wanted += IMPORT.findall(sources[name])
    order = TopologicalSorter({name: IMPORT.findall(source) for name, source in sources.items()}).static_order()
    return LOADER % (as_json([(name, sources[name]) for name in order]), as_json(entry))


@cache
def style(*more: str) -> str:
    """The stage's style, and after it that of any `more` files."""
    return "".join((WEB / name).read_text("utf-8") for name in ("stage.css", "hand.css", *more))
