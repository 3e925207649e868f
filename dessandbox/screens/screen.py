"""A screen, and the ways in which a page's function fills it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pandas as pd

from dessandbox.experiment import script
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.seen import SeenRowsError
from dessandbox.params import Param, as_text
from dessandbox.screens import scenes
from dessandbox.screens.blocks import Block, Control, DataTable, Download, Group, Picture, heading
from dessandbox.screens.layers import without_absent
from dessandbox.screens.link import Link
from dessandbox.screens.settings import SETTINGS, tab_setting
from dessandbox.screens.stage.controls import choice_name, stops
from dessandbox.screens.stage.packing import Content, as_base64, pack
from dessandbox.screens.stage.view import Staging
from dessandbox.work import progress

T = TypeVar("T")


class _NotReady(BaseException):
    """Ends work at its first step. It is no error, and nothing on the way may catch it."""


@dataclass
class Screen:
    """All that a link shows.

    Attributes
    ----------
    link : Link
        With the settings that were read.
    blocks : list of Block
        From top to bottom. Those from `live` on change with the pictures' own controls.
    facts : dict
        The numbers by name, for lessons. A costly one is a function that gives it.
    code : list of str
        The pieces of the script that gives them.
    failure : str
        The error that stopped the page.
    wait_for_slow_parts : bool
        Whether to wait for slow parts, such as the verdict. If one was left out, the screen is `unfinished`.
    staging, staged : Staging and CachedScene, or None
        What its stage shows, if it has one.
    notes : dict
        What to keep among a student's answers.
    bar, further : Group
        The row of controls that chooses the scene, and its popover.
    aside : Group
        The same controls, for a lesson's guide.
    """

    link: Link
    wait_for_slow_parts: bool = True
    blocks: list[Block] = field(default_factory=list)
    live: int | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    code: list[str] = field(default_factory=list)
    failure: str = ""
    unfinished: bool = False
    staging: Staging | None = None
    staged: CachedScene | None = None
    notes: dict[str, str] = field(default_factory=dict)
    bar: Group = field(default_factory=lambda: Group("row", key="setup", align="center"))
    further: Group = field(default_factory=lambda: Group("popover", "More"))
    aside: Group = field(default_factory=lambda: Group("expander", "Data and pool"))
    _open: list[Group] = field(default_factory=list)

    def add(self, *blocks: Block) -> None:
        (self._open[-1].blocks if self._open else self.blocks).extend(blocks)

    @contextmanager
    def inside(self, group: Group) -> Iterator[None]:
        """Add to a group. After an error it stays open, so that the message stands where the content would."""
        self._open.append(group)
        yield
        self._open.pop()

    def group(self, kind: Any = "row", label: str = "", **look: Any) -> Any:
        """Add a group, and within the block add to it."""
        self.add(group := Group(kind, label, **look))
        return self.inside(group)

    def columns(self, *weights: int) -> list[Group]:
        """Add columns, to be filled from `inside`."""
        stacks = [Group("stack") for _ in weights]
        self.add(Group("columns", weights=weights, blocks=[*stacks]))
        return stacks

    def title(self, title: str, about: str = "") -> None:
        """Put the page's heading at the start of the bar."""
        self.bar.blocks.insert(0, heading(title, about))

    def more(self) -> AbstractContextManager[None]:
        """Within this block, add to the bar's popover of further settings. If it is hidden, they are still read."""
        return self.inside(self.further)

    def begin_live(self) -> None:
        self.live = len(self.blocks)

    def drop_absent_layers(self) -> None:
        """Once the screen is filled, take out the blocks of the layers that are off."""
        fixed = without_absent(self.blocks[: self.live], self.link.shows)
        if self.live is None:
            self.blocks = fixed
            return
        self.blocks = fixed + without_absent(self.blocks[self.live :], self.link.shows)
        self.live = len(fixed)

    def scene(self) -> CachedScene:
        """The link's scene. If its models have seen its rows, the page stops here, unless the visitor denies that."""
        found = scenes.scene(self.link)
        if finding := found.seen_rows():
            if not self.link.get("unseen"):
                raise SeenRowsError(finding)
            with self.inside(self.bar):
                self.control("unseen")
        self.code.append(script.of_trial(found.setup))
        return found

    def when_ready(self, compute: Callable[[], T]) -> T | None:
        """A slow result. Without `wait_for_slow_parts`, only if it is there already."""

        def give_up(what: str, done: int, total: int) -> None:
            raise _NotReady

        if self.wait_for_slow_parts:
            return compute()
        try:
            with progress(give_up):
                return compute()
        except _NotReady:
            self.unfinished = True
            return None

    def control(self, setting: str | Param, kind: Any = None, **look: Any) -> Any:
        """Add the widget that suits a setting, and give its value. One that was read before keeps its range."""
        value = self.link.get(self.link.params.get(setting, setting) if isinstance(setting, str) else setting)
        param = self.link.params[setting if isinstance(setting, str) else setting.name]
        if self.link.shows(param.name, param.label):
            self.add(replace(Control(kind, param, value) if kind else control_for(param, value), **look))
        return value

    def choice(
        self, name: str, options: Mapping[str, str], default: str | None = None, kind: str = "menu", **look: Any
    ) -> str:
        """Add a choice among `options`, which map stable ids to labels, and give the chosen id."""
        self.link.get(
            name, choices=tuple(options), default=SETTINGS[name].param.default if default is None else default
        )
        return self.control(name, kind, options=options, **look)

    def tabs(self, options: Mapping[str, str]) -> str:
        """Add the page's tabs. Only the open one is computed."""
        param = Param(tab_setting(self.link.page), "Tabs", next(iter(options)), choices=tuple(options))
        return self.control(param, "buttons", options=options, labelled=False)

    def member(self, names: Sequence[str], default: int = 0) -> int:
        """Add a choice of one member, and give its position."""
        self.link.get("member", default=default, high=len(names) - 1)
        return self.control("member", "menu", options={str(at): name for at, name in enumerate(names)})

    def download(self, label: str, name: str, make: Callable[[], pd.DataFrame | str | bytes]) -> None:
        if self.link.shows("downloads"):
            self.add(Download(label, name, make))

    def table(self, name: str, make: Callable[[], pd.DataFrame], formats: Mapping[str, str] | None = None) -> None:
        self.add(DataTable(make, formats or {}))
        self.download("Save as CSV", f"{name}.csv", make)

    def picture(self, layout: str, make: Callable[[], Content], undo: str = "") -> None:
        """Add a picture with all its content. `web/hosts/pictures.js` has the layouts."""
        self.add(Picture(layout, lambda: {"layout": layout, "content": as_base64(pack(make()))}, undo))


def control_for(param: Param, value: Any) -> Control:
    """The widget that suits a parameter."""
    words = {text: choice_name(text) for text in param.parts or param.choices}
    if param.kind is bool:
        return Control("toggle", param, value)
    if words:
        return Control("several" if param.parts else "buttons", param, value, words, joint="-")
    if param.numeric and (param.log or param.auto):
        return Control("steps", param, value, {text: text for text in map(as_text, stops(param, value, (1, 2, 3, 5)))})
    return Control("slider" if param.numeric else "text", param, value)
