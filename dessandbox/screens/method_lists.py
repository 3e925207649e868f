"""Choosing methods to compare. Each is a spec as text, so it can have settings of its own, and come twice."""

from collections.abc import Sequence

from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.spec import Spec, display_name, for_measure, id_of, method_spec, on_outputs
from dessandbox.methods.registry import METHODS, RIVALS
from dessandbox.methods.words import count
from dessandbox.screens import setups
from dessandbox.screens.blocks import Button, Slot, bullets, change
from dessandbox.screens.explore import method_names, plugin_methods
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import SETTINGS
from dessandbox.work import serial_map

DEFAULT = ("ola", "knora-e", "knora-u", "meta-des", "br-des", "pcc-des", "uwddiv", "gate")
BESIDE = ("ensemble", "best", "greedy", "random-forest", "majority", "oracle")
EXTRA = ("knn", "single-svm", "stacking")
MAX_METHODS = 60


def add_several(screen: Screen) -> list[str]:
    texts = _read(screen.link, "methods", (*plugin_methods(), *_usable(screen.link, DEFAULT), *RIVALS))
    offered = [*(id for id in method_names() if id not in BESIDE), *EXTRA, *RIVALS]
    names = {text: display_name(text) for text in (*offered, *texts)}
    with screen.group(align="bottom"):
        screen.control("methods", "several", options=names, free=True, labelled=False)
        if screen.link.shows("methods"):
            with screen.group("popover", "With settings"):
                screen.add(Slot("method_form", (texts,)))
            screen.add(Button("All", change(methods=",".join(offered)), help="Run every method"))
    return texts


def add_one(screen: Screen, name: str) -> Spec:
    """A method that selects, so not a baseline."""
    link = screen.link
    text = next(iter(_read(link, name, _usable(link, [SETTINGS[name].param.default]) or ["gate"])), "")
    if id_of(text) not in METHODS:
        link.reject(name, f"{name} must be a method that selects members; got {text[:40]!r}.")
        text = link.get(name)
    screen.control(
        name, "menu", value=text, options=method_names() | {text: display_name(text)}, free=True, inline=True, width=220
    )
    return for_measure(method_spec(text), link.get("measure"))


def run(screen: Screen, scene: CachedScene, texts: Sequence[str], on_validation: bool = False) -> dict[str, Outcome]:
    """Those that cannot run are left out, with their reasons. The forest is slow, and may come later."""

    def attempt(text: str) -> Outcome | None:
        try:
            if id_of(text) == "random-forest":
                return screen.when_ready(lambda: scene.brief_outcome(method_spec(text), on_validation))
            return scene.brief_outcome(method_spec(text), on_validation)
        except UserError as error:
            left_out.append(f"{display_name(text)} is left out. {error}")
            return None

    left_out: list[str] = []
    outcomes = serial_map(attempt, texts, "Running methods")
    if left_out:
        with screen.group("expander", f"{count(len(left_out), 'method')} could not run", key="left-out"):
            screen.add(bullets(left_out))
    return {text: outcome for text, outcome in zip(texts, outcomes, strict=True) if outcome}


def _usable(link: Link, texts: Sequence[str]) -> Sequence[str]:
    return texts if setups.has_features(link) else on_outputs(texts)


def _read(link: Link, name: str, default: Sequence[str]) -> list[str]:
    """Each in its shortest spelling and once. One that the app cannot take is dropped, with a notice."""
    texts, specs = [text for text in link.get(name, default=",".join(default)).split(",") if text][:MAX_METHODS], []
    for text in texts:
        try:
            specs.append(setups.linked_spec(text).short_for_any_measure())
        except UserError as error:
            link.reject(name, str(error)[:150])
    kept = list(dict.fromkeys(map(str, specs)))
    if kept and kept != texts:
        link.settings[name] = ",".join(kept)
    return kept if kept or not texts else _read(link, name, default)
