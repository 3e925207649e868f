"""The table of settings: each one's type and default, and what resets it.

A setting that concerns only one page, such as its tabs, can be a `Param` in that page's module instead.
A method's and a recipe's own parameters are settings too, under the names that `setting_name` gives them. Links,
lessons, edits, layers and the browser's script all use those names.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import quote

from dessandbox.data.drawing import POINTS
from dessandbox.data.generators import IMBALANCE, NOISE, ROWS
from dessandbox.data.splitting import TEST_SHARE, VAL_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import OPENING_METHOD
from dessandbox.experiment.setup import DROP_WEAK, MAX_ROWS
from dessandbox.experiment.spec import DataSpec, PoolSpec, Spec
from dessandbox.methods.measures import MEASURE, VOTE_SHARES
from dessandbox.methods.registry import METHODS
from dessandbox.params import SEED, Param, as_text
from dessandbox.pool.costs import COSTS
from dessandbox.pool.crossfit import CROSS_FIT
from dessandbox.pool.recipes import CUSTOM, MEMBERS, RECIPES, SIZE
from dessandbox.pool.switches import OFF
from dessandbox.screens.toy import MAX_MEMBERS, MIN_MEMBERS, PRESETS
from dessandbox.studies.study import TEST

UPLOAD = "upload"
Owner = Literal["method", "versus", "pool"]  # the settings whose values have parameters of their own
MAX_OFF_LENGTH = 300
_TAB_SUFFIX = "_view"

# Controls that are no setting, but that `hide` and a step's `show` can name.
HIDEABLE = {
    "sidebar": "Data, pool and Share",
    "navigation": "Page menu",
    "more": "More settings",
    "find": "Find an instance",
    "steps": "Step through",
    "details": "Tables of rows and members",
    "downloads": "Downloads",
    "tools": "Tools",
    "editor": "Instance editor",
    "upload": "Upload",
    "repeat": "Repeat over many splits",
    "new": "New benchmark",
    "region": "Diversity region",
}


@dataclass(frozen=True)
class Setting:
    """A screen may narrow the `param`, where its range or default depends on the scene.

    `reset_by` has names with spaces between them. Besides settings, it can name "options", which are the recipe's,
    and "own", a change to or from the host's own models. `view_only` marks one that changes only what is looked at.
    """

    param: Param
    reset_by: str = ""
    view_only: bool = False


@dataclass(frozen=True)
class _LinkedOff(Param):
    def check(self, value: Any) -> str:
        if len(quote(str(value))) > MAX_OFF_LENGTH:
            raise UserError("A link has no room for more members that are off. Switch some on, or use a smaller pool.")
        return OFF.check(value)


def _choice(name: str, label: str, choices: str) -> Param:
    return Param(name, label, choices.split()[0], choices=tuple(choices.split()))


def tab_setting(page: str) -> str:
    """The name of the setting that holds a page's open tab."""
    return f"{page}{_TAB_SUFFIX}"


def _tabs(page: str, choices: str, reset_by: str = "") -> Setting:
    return Setting(_choice(tab_setting(page), "Tabs", choices), reset_by, view_only=True)


_COLUMNS = "data digest reading"
_ROWS = f"{_COLUMNS} rows noise imbalance max_rows points seed val_share test_share own"
_MEMBERS = "data digest pool size members options drop_weak"
_POOL_HELP = "The pool is the set of classifiers, its members, that a method chooses from."
_ROW_HELP = "The instance, by its position among the test rows."
_FLATTER_HELP = (
    "The methods learned from these very rows, so the scores flatter them. Use this only to see by how much."
)
_BLEND_HELP = "At 1, each classifier is right as often as before, but without regard to the others."
_PRESENT_HELP = "Enlarges the text, and hides the chosen controls."

_TABLE = (
    # The rows and their split
    Setting(Param("data", "Data set", "p2")),
    Setting(Param("file", "File", ""), "data"),
    Setting(Param("digest", "Digest", ""), "data"),
    Setting(Param("reading", "Reading settings", "{}"), "data"),
    *(Setting(param) for param in (ROWS, NOISE, IMBALANCE, POINTS, SEED)),
    Setting(replace(MAX_ROWS, default=5000, low=100, high=20_000, log=True, auto=False), "own"),
    *(Setting(param, "own") for param in (VAL_SHARE, TEST_SHARE)),
    # The pool
    Setting(Param("pool", "Pool", "local-linear", _POOL_HELP), "own"),
    *(Setting(param, "pool own") for param in (replace(SIZE, auto=False, log=True), DROP_WEAK, CROSS_FIT)),
    Setting(MEMBERS),
    Setting(_LinkedOff(OFF.name, OFF.label, OFF.default, OFF.help), _MEMBERS),
    Setting(COSTS, "data digest"),
    Setting(Param("unseen", "These rows are new to my models", False), "data digest pool"),
    # The method, the instance and the map
    Setting(Param("method", "Method", OPENING_METHOD)),
    Setting(Param("versus", "Versus", "")),
    Setting(Param("row", "Test row", 0, _ROW_HELP), _ROWS, view_only=True),
    Setting(Param("edit", "Edits", ""), f"{_ROWS} row", view_only=True),
    Setting(Param("feature", "Change", ""), _ROWS, view_only=True),
    Setting(Param("member", "Member", 0), f"{_ROWS} {_MEMBERS} off", view_only=True),
    Setting(Param("built", "Members so far", 1, low=1), f"{_MEMBERS} off", view_only=True),
    Setting(Param("axes", "Axes", ""), _COLUMNS, view_only=True),
    Setting(_choice("show", "Points", "test validation training"), view_only=True),
    Setting(Param("colour", "Colour by", "class"), _COLUMNS, view_only=True),
    Setting(_choice("paint", "Background", "prediction count member departs"), view_only=True),
    _tabs("explore", "members rows versus"),
    _tabs("diversity", "grid path trade-off sweep"),
    # Scores
    Setting(Param("methods", "Methods", "")),
    Setting(Param("first", "First method", "knora-e")),
    Setting(Param("second", "Second method", "pcc-des")),
    Setting(Param("swept", "Method", "knora-e")),
    Setting(Param("param", "Parameter", ""), "swept"),
    Setting(Param("flatter", "Score on the validation rows", False, _FLATTER_HELP)),
    Setting(Param("on_test", "Show the test rows' curve (not for choosing)", False)),
    Setting(Param("soft", "Soft voting", True, VOTE_SHARES)),
    Setting(MEASURE),
    # The toy example
    _tabs("losses", "best all one"),
    Setting(_choice("preset", "Start from", " ".join(PRESETS))),
    Setting(Param("classifiers", "Classifiers", 4, low=MIN_MEMBERS, high=MAX_MEMBERS)),
    Setting(Param("table", "Table", ""), "preset classifiers"),
    Setting(Param("blend", "Blend to independent", 0.0, _BLEND_HELP, high=1, step=0.05)),
    Setting(Param("subset", "Subset", ""), "preset classifiers", view_only=True),
    # Results of benchmarks
    _tabs("benchmark", "ranks", reset_by="result"),
    Setting(Param("result", "Results", "pcc-des")),
    Setting(Param("study_pool", "Pool", ""), "result"),
    Setting(Param("ranked", "Methods", ""), "result"),
    Setting(Param("against", "Test the others against", ""), "result"),
    Setting(TEST, "result"),
    # Around the page
    Setting(Param("present", "Presentation mode", False, _PRESENT_HELP)),
    Setting(Param("hide", "Controls to hide", "sidebar")),
    Setting(Param("layers", "Layers", ""), view_only=True),
    Setting(Param("lesson", "Lesson", "")),
    Setting(Param("step", "Step", 1, low=1)),
    Setting(Param("revealed", "Revealed", False)),
)
SETTINGS = {setting.param.name: setting for setting in _TABLE}
_CAUSES = {name: setting.reset_by.split() for name, setting in SETTINGS.items() if setting.reset_by}
_RESERVED = frozenset((*SETTINGS, *HIDEABLE, "weighted", "tab"))


def is_view_only(name: str) -> bool:
    """Whether a setting changes only what is looked at."""
    return SETTINGS[name].view_only if name in SETTINGS else name.endswith(_TAB_SUFFIX)


def reset_by(names: Iterable[str]) -> set[str]:
    """The settings that go back to their defaults when these change."""
    changed = set(names)
    return {name for name, causes in _CAUSES.items() if not changed.isdisjoint(causes)}


def setting_name(parameter: str, owner: Owner = "method") -> str:
    """The setting for a parameter of the method, the second method or the recipe. A name that is taken gets a prefix.

    >>> setting_name("k"), setting_name("k", "versus"), setting_name("measure")
    ('k', 'versus.k', 'method.measure')
    """
    is_reserved = parameter in _RESERVED or is_view_only(parameter)
    is_taken_by_method = owner == "versus" or (owner == "pool" and parameter in _method_params())
    return f"{owner}.{parameter}" if is_reserved or is_taken_by_method else parameter


def linked_params(spec: Spec, owner: Owner = "method") -> dict[str, Param]:
    """For each parameter of a method, recipe or generator, the setting that holds it."""
    if isinstance(spec, DataSpec) or (isinstance(spec, PoolSpec) and spec.id == CUSTOM):
        return dict(spec.described)
    linked = {}
    for name, param in spec.described.items():
        setting = setting_name(name, "pool" if isinstance(spec, PoolSpec) else owner)
        linked[name] = param if setting == name else param.but(name=setting)
    return linked


def exact_settings(spec: Spec, owner: Owner = "method") -> dict[str, str | None]:
    """The changes that give a method the parameters which `spec` states, and unset its others."""
    stated = {name: as_text(value) for name, value in spec.items}
    return {setting_name(name, owner): stated.get(name) for name in spec.described}


def _method_params() -> set[str]:
    return set().union(*(info.params for info in METHODS.values()))


def parameters_of(name: str) -> set[str]:
    """The settings that come with some value of this one, such as k with `method`."""
    if name == "method":
        return {setting_name(parameter) for parameter in _method_params()}
    if name == "versus":
        return {setting_name(parameter, "versus") for parameter in _method_params()}
    if name == "pool":
        options = {option.name for id, recipe in RECIPES.items() if id != CUSTOM for option in recipe.options}
        return {MEMBERS.name, *(setting_name(option, "pool") for option in options)}
    if name == "preset":
        return {"classifiers", "blend"}
    return {"rows", "noise", "imbalance", "max_rows", "points"} if name == "data" else set()
