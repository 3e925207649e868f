"""The sliders and switches on the stage, and the values at which they stop."""

from collections.abc import Iterable, Sequence
from typing import Any

from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.spec import Spec
from dessandbox.methods.registry import METHODS
from dessandbox.params import Param, as_text
from dessandbox.screens.stage.packing import Content

MAX_LEADING = 3
MAX_STOPS = 32
COUNTS = (*range(21), 22, 25, 30, 35, 40, 50, 60, 70, 80, 90, 100, 150, 200, 300, 500, 1000)
SPELLED = {"ptm": "PTM", "rbf": "RBF", "cv": "CV", "knn": "k-NN", "svm": "SVM"}
MARKS = {"w": {"0.9": "paper"}}
# The ends of the sliders on which the method's own choice is marked.
ENDS = {"locality": ("static", "fully local"), "cost_weight": ("accurate", "cheap"), "confidence": ("cheap", "sure")}


def on_stage(spec: Spec) -> list[Param]:
    """The leading parameters that a slider or a switch can set. Where there is a w, the distance stands beside it."""
    params = spec.described
    leading = [p for p in params.values() if p.leading and (p.numeric or p.kind is bool or 0 < len(p.choices) <= 4)]
    if "w" in params and "metric" in params and params["metric"] not in leading:
        leading.append(params["metric"])
    return leading[:MAX_LEADING]


def stops(param: Param, value: Any, digits: Sequence[int] = (1, 3)) -> list[Any]:
    """The values that a control offers, in order: a few dozen at most, with the default and `value`.

    A logarithmic one has each of the `digits` in every power of ten.
    """
    if not param.numeric:
        return list(param.choices or (False, True))
    inside = {stop for stop in _round_values(param, digits) if param.bottom <= stop <= param.top}
    numbers = sorted((inside | {param.default, value}) - {None})
    return [None, *numbers] if param.auto else numbers


def _round_values(param: Param, digits: Sequence[int]) -> Iterable[Any]:
    if param.log:
        powers = range(0 if param.kind is int else -3, 5)
        return [param.kind(float(f"{digit}e{power}")) for power in powers for digit in digits]
    steps = round((param.top - param.bottom) / param.step)
    if param.kind is int and steps > MAX_STOPS and param.bottom >= 0 and param.top <= COUNTS[-1]:
        return (*COUNTS, int(param.top))
    every = next(n * 10**power for power in range(12) for n in (1, 2, 5) if steps <= MAX_STOPS * n * 10**power)
    return [param.kind(round(param.bottom + n * param.step, 9)) for n in (*range(0, steps, every), steps)]


def choice_name(choice: str) -> str:
    """The same on every page."""
    return SPELLED.get(choice, choice.replace("-", " ").capitalize())


def described(scene: CachedScene, spec: Spec, param: Param, values: Sequence[Any]) -> Content:
    """A control as the browser builds it."""
    name = param.name if METHODS[spec.id].built_in else ""
    words = {"false": "Off", "true": "On"} if param.kind is bool else {one: choice_name(one) for one in param.choices}
    marks = MARKS.get(name, {})
    if name in ENDS:
        # "auto" takes the place of the value that it comes to, so that the slider runs in order.
        chosen = getattr(scene.method(spec.but(**{name: None})), f"{name}_")
        twin = None if spec.params.get(name) == chosen or None not in values else chosen
        values = sorted(set(values) - {twin}, key=lambda value: chosen if value is None else value)
        words, marks = {"auto": as_text(chosen)}, dict.fromkeys(("auto", as_text(chosen)), "chosen")
    options = [
        {"value": text, "label": words.get(text, text), "mark": marks.get(text, "")} for text in map(as_text, values)
    ]
    about = {"name": param.name, "label": param.label, "help": param.help, "ends": ENDS.get(name, ())}
    return about | {"slider": param.numeric, "options": options}
