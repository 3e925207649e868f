"""The settings of one screen, as text, and a record of those that it read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.inputs import OWN, DataFile, OwnModels
from dessandbox.experiment.spec import Spec
from dessandbox.params import Param, as_text
from dessandbox.screens.layers import EXTRA, SURROUNDING, layers_of
from dessandbox.screens.results import OfferedResults
from dessandbox.screens.settings import HIDEABLE, SETTINGS

MAX_SETTINGS, MAX_NAME, MAX_LENGTH = 80, 200, 12_000

Settings = dict[str, str]


@dataclass(frozen=True)
class Supplied:
    """What a link can name but not carry.

    Attributes
    ----------
    upload : DataFile or None
        The visitor's file, or a lesson's.
    hosted : CachedScene or None
        The scene that the host serves from Python.
    results : OfferedResults
        The benchmarks that the visitor may see.
    """

    upload: DataFile | None = None
    hosted: CachedScene | None = None
    results: OfferedResults = field(default_factory=OfferedResults)

    @property
    def hosted_id(self) -> str | None:
        """What links call the host's data set."""
        if self.hosted is None:
            return None
        return self.hosted.setup.data.id if isinstance(self.hosted.setup.data, Spec) else OWN

    def hosted_models(self, data: str) -> OwnModels | None:
        """The host's models, which fit only the data set that they came with."""
        pool = self.hosted.setup.pool if self.hosted and data == self.hosted_id else None
        return pool if isinstance(pool, OwnModels) else None


@dataclass
class Link:
    """A page and settings. A value that cannot be used is dropped from them, with the reason in `refused`.

    Names with a colon, such as `shown:row`, are the visitor's own notes. No address holds them.

    Attributes
    ----------
    withheld : set of str
        The controls that this host cannot offer, by the names that `hide` has for them.
    read : dict
        The value of each setting that was read, defaults included.
    params : dict
        How each was read.
    carried : dict
        Notes to keep when the visitor leaves the page, so that the next shows the same row, w and distance.
    hideable : dict
        The label of each control or other layer that `hide` could name.
    """

    page: str
    settings: Settings
    supplied: Supplied = field(default_factory=Supplied)
    withheld: frozenset[str] = frozenset()
    read: Settings = field(default_factory=dict)
    params: dict[str, Param] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    carried: Settings = field(default_factory=dict)
    hideable: dict[str, str] = field(default_factory=dict)

    def get(self, setting: str | Param, *, carry: bool = False, **narrowed: Any) -> Any:
        """A setting's value. `narrowed` replaces fields of its `Param`, such as `high` or `default`.

        To `carry` it is to start from the value that another page showed, where pages have different defaults.
        """
        param = SETTINGS[setting].param if isinstance(setting, str) else setting
        param = param.but(**narrowed) if narrowed else param
        name, value = param.name, param.default
        if carry and (shown := self.settings.get(f"shown:{name}", as_text(value))) != as_text(value):
            self.settings.setdefault(name, shown)
        if name in self.settings:
            try:
                value = parse(param, self.settings[name])
            except UserError as error:
                self.reject(name, str(error))
        self.read[name], self.params[name] = as_text(value), param
        if carry:
            self.carried[f"shown:{name}"] = self.read[name]
        return value

    def reject(self, name: str, why: str) -> None:
        """Drop a setting."""
        self.refused[name] = why
        self.read.pop(name, None)
        self.settings.pop(name, None)
        self.settings.pop(f"shown:{name}", None)

    @property
    def layers(self) -> list[str] | None:
        """The layers that a lesson's step turns on. None stands for the page's usual ones."""
        return self.get("layers").split(",") if "layers" in self.settings else None

    def shows(self, name: str, label: str = "") -> bool:
        """Whether to draw a layer, such as a control. A teacher can hide any that asks."""
        if name not in EXTRA:
            known = label or HIDEABLE.get(name) or layers_of(self.page).get(name)
            self.hideable[name] = known or SETTINGS[name].param.label
        if (named := self.layers) is None:
            return name not in EXTRA and not self.hides(name)
        return (name in named or name in SURROUNDING) and not self.hides(name)

    def hides(self, name: str) -> bool:
        """Whether the teacher or the host has taken a layer away, whatever a lesson's step says."""
        return (self.get("present") and name in self.get("hide").split(",")) or name in self.withheld

    def absent_layers(self) -> list[str]:
        """Those of the page's layers that are off, other than controls. A picture is sent these."""
        return [name for name in layers_of(self.page) if not self.shows(name)]


def from_address(query: Mapping[str, str]) -> Settings:
    """The settings in an address, which cannot hold a visitor's notes."""
    items = list(query.items())[:MAX_SETTINGS]
    return {name[:MAX_NAME]: text[: MAX_LENGTH + 1] for name, text in items if ":" not in name}


def parse(param: Param, text: str) -> Any:
    """A value within the limits of links."""
    if len(text) > MAX_LENGTH:
        raise UserError(f"{param.name} is too long.")
    if text not in param.choices and (close := get_close_matches(text.lower()[:60], param.choices, n=1)):
        raise UserError(f"{param.name} has no option {text[:40]!r}. Did you mean {close[0]}?")
    return (param if param.app_high is None else param.but(high=param.app_high)).parse(text)
