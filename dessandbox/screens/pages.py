"""The table of pages, and the screen of any link.

To add a page, write a module with a `fill(screen)` and give it an entry in `PAGES`. The app's menu, its addresses,
lessons and the site all follow that table.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from dessandbox.data.dataset import UnfinishedDrawingError
from dessandbox.errors import UserError
from dessandbox.experiment.seen import ADVICE, SeenRowsError
from dessandbox.screens import benchmark, chains, compare, data, diversity, explore, losses, pool, setup_bar
from dessandbox.screens.blocks import Button, Control, Text, change, walk
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import is_view_only

Fill = Callable[[Screen], None]

FAULT = "The program or a plug-in failed here, and not your data or settings. The server's log has the details."
PAPERS = "The papers' ideas"
# The bar of settings, Share and a lesson's guide have the controls for these.
_CONTROLLED_ELSEWHERE = ("data", "pool", "size", "seed", "val_share", "present", "lesson", "step", "revealed")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Page:
    """A page of the app and the site.

    Attributes
    ----------
    title : str
        Its name in the menu.
    fill : callable or None
        Adds its blocks to a screen. The pages about lessons have none, since `lessons/` fills them.
    section : str
        The heading that it stands under in the menu, if any.
    has_scene : bool
        Whether it shows a data set and a pool, and so has the bar that chooses them.
    is_savable : bool
        Whether it can be saved as a web page.
    """

    title: str
    fill: Fill | None = None
    section: str = ""
    has_scene: bool = False
    is_savable: bool = False
    in_menu: bool = True


_OF_THE_PAPERS = {
    "losses": Page("The loss decides", losses.fill, PAPERS, is_savable=True),
    "chains": Page("Who is right together", chains.fill, PAPERS, has_scene=True, is_savable=True),
    "diversity": Page("Agree near, differ far", diversity.fill, PAPERS, has_scene=True, is_savable=True),
}
_fill_explore = partial(explore.fill, further_pages={id: page.title for id, page in _OF_THE_PAPERS.items()})

# By address, in the menu's order.
PAGES = {
    "explore": Page("Explore", _fill_explore, has_scene=True, is_savable=True),
    "lessons": Page("Lessons"),
    "data": Page("Data", data.fill, has_scene=True),
    "pool": Page("Pool", pool.fill, has_scene=True, is_savable=True),
    "compare": Page("Compare", compare.fill, has_scene=True, is_savable=True),
    "benchmark": Page("Benchmark", benchmark.fill),
    **_OF_THE_PAPERS,
    "answers": Page("Your answers", in_menu=False),
}


def screen(link: Link, wait_for_slow_parts: bool = True, fill: Fill | None = None) -> Screen:
    """What a link shows, or what another `fill` makes of it. An error becomes part of the screen, as its `failure`.

    >>> round(screen(Link("losses", {"preset": "clones"})).facts["task_cost"], 2)
    0.3
    """
    result = Screen(link, wait_for_slow_parts)
    try:
        (fill or _fill_page)(result)
    except UnfinishedDrawingError as hint:
        result.failure = str(hint)
        result.add(Text("info", result.failure), Button("Go to the Data page", change("data"), "primary"))
    except SeenRowsError as error:
        result.failure = f"{error.finding} {ADVICE}"
        result.add(Text("error", result.failure))
        result.control("unseen")
    except Exception as error:
        result.failure = explained(error)
        result.add(Text("error" if isinstance(error, UserError) else "fault", result.failure))
        _add_causes(result)
    setup_bar.finish(result)
    if fill is None:
        result.drop_absent_layers()
    return result


def _fill_page(screen: Screen) -> None:
    page = PAGES[screen.link.page]
    assert page.fill is not None
    if page.has_scene:
        setup_bar.add(screen)
    page.fill(screen)


def explained(error: Exception) -> str:
    """What to tell a visitor. Any error but a `UserError` is our fault, and goes to the log."""
    if isinstance(error, UserError):
        return str(error)
    _log.error("A screen or frame failed", exc_info=error)
    return FAULT


def _add_causes(failed: Screen) -> None:
    """Controls for the settings that may have caused the error, where the page did not get as far as its own."""
    link = failed.link
    blocks = walk([*failed.blocks, failed.further, failed.aside])
    controlled = {block.param.name for block in blocks if isinstance(block, Control)}.union(_CONTROLLED_ELSEWHERE)
    with failed.group():
        for name, param in list(link.params.items()):
            is_free_text = param.kind is str and not (param.choices or param.parts)
            if name in link.settings and name not in controlled and not is_free_text and not is_view_only(name):
                failed.control(param)
