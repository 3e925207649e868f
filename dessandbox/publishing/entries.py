"""What a bundle's index says of a screen, so that `web/hosts/finding.js` can tell which settings it shows."""

from collections.abc import Mapping

from dessandbox.methods.registry import METHODS
from dessandbox.params import as_text
from dessandbox.screens import diversity
from dessandbox.screens.blocks import Control, walk
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import SETTINGS
from dessandbox.screens.stage.controls import choice_name
from dessandbox.screens.stage.packing import Content

# The values that a setting can take: a list of them, the whole numbers below a count, or a regular expression.
Domain = list[str] | int | str

_NUMBER = r"\d*\.?\d+(e[-+]?\d+)?"
_PRESENTATION = ("present", "hide")


def local_settings(screen: Screen, pictures: Mapping[str, Content]) -> dict[str, Domain]:
    """The settings that a screen's picture shows by itself, other than a method's parameters."""
    link = screen.link
    local: dict[str, Domain] = {}
    if "stage" in pictures:
        local = _of_the_stage(screen, pictures["stage"])
    if "workbench" in pictures:
        local = {"member": int(link.params["member"].high) + 1}
    if "growth" in pictures:
        local = {"built": [str(built) for built in range(1, int(link.params["built"].high) + 1)]}
    if "toy" in pictures:
        subsets = link.params["subset"].choices
        row = rf"[01]{{{len(subsets[-1])}}}:{_NUMBER}"
        local = {"table": rf"|none|{row}(,{row})*", "blend": r"1(\.0*)?|0|0?\.\d+", "subset": list(subsets)}
        local["losses_view"] = list(link.params["losses_view"].choices)
    if link.page == "diversity" and link.read.get("method") == diversity.REGION.default:
        # It stands in for any method that is no diversity search.
        local["method"] = [id for id in METHODS if id == diversity.REGION.default or id not in diversity.REGIONS]
    return local


def _of_the_stage(screen: Screen, view: Content) -> dict[str, Domain]:
    assert screen.staged is not None
    read, options = screen.link.read, view["options"]
    # The browser knows the map's cells, so it moves any edit to one that has an answer.
    local: dict[str, Domain] = {"row": len(screen.staged.trial.test), "edit": ".*"}
    if tab := view.get("names", {}).get("tab"):
        # The sweep is a chart beside the stage, so it has a screen of its own.
        is_sweep = view["settings"]["tab"] == "sweep"
        local[tab] = [name for name in options["tab"] if (name == "sweep") == is_sweep]
    if "show" in read:
        local |= {"show": list(options["show"]), "paint": list(options["paint"]), "member": len(screen.staged.pool)}
    if "colour" in read:
        local["colour"] = list(options["colour"])
    return local


def entry_of(screen: Screen, local: Mapping[str, Domain]) -> Content:
    """A screen's entry in the index, without the place where it is stored."""
    link = screen.link
    read = {"lesson": ""} | {name: text for name, text in link.read.items() if name not in _PRESENTATION}
    stated = {name: link.settings[name] for name in read if name in link.settings}
    defaults = {name: as_text(link.params[name].default) if name in link.params else "" for name in stated}
    departing = {name: text for name, text in defaults.items() if text != read[name]}
    return {"page": link.page, "read": read, "stated": stated, "defaults": departing, "local": dict(local)}


def labels_of(screen: Screen, pictures: Mapping[str, Content]) -> dict[str, list[str]]:
    """For each setting, its label and the words for the screen's own value. A notice names them."""
    link = screen.link
    controls = [block for block in walk([*screen.blocks, screen.aside]) if isinstance(block, Control)]
    options = {control.param.name: control.options for control in controls}
    if view := pictures.get("stage"):
        options |= {view.get("names", {}).get(name, name): titles for name, titles in view["options"].items()}
    params = {name: setting.param for name, setting in SETTINGS.items()} | link.params
    labels = {}
    for name, text in link.read.items():
        if param := params.get(name):
            plain = choice_name(text) if text in param.choices else text
            labels[name] = [param.label, options.get(name, {}).get(text, plain)]
    return labels
