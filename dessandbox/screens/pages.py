"""The screen of any link."""

import logging
from collections.abc import Callable

from dessandbox.data.dataset import UnfinishedDrawingError
from dessandbox.errors import UserError
from dessandbox.experiment.seen import ADVICE, SeenRowsError
from dessandbox.screens import benchmark, chains, compare, data, diversity, explore, losses, pool, setup_bar
from dessandbox.screens.blocks import Button, Control, Text, change, walk
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import SCENE_PAGES, SETTINGS

FAULT = "The program or a plug-in failed here, and not your data or settings. The server's log has the details."

_FILLS: dict[str, Callable[[Screen], None]] = {
    module.__name__.rpartition(".")[2]: module.fill
    for module in (explore, data, pool, compare, losses, chains, diversity, benchmark)
}
_log = logging.getLogger(__name__)


def screen(link: Link, wait_for_slow_parts: bool = True, fill: Callable[[Screen], None] | None = None) -> Screen:
    """What a link shows. An error becomes part of the screen, and is its `failure`.

    >>> round(screen(Link("losses", {"preset": "clones"})).facts["task_cost"], 2)
    0.3
    """
    made, with_bar = Screen(link, wait_for_slow_parts), fill is None and link.page in SCENE_PAGES.split()
    try:
        if with_bar:
            setup_bar.add(made)
        (fill or _FILLS[link.page])(made)
    except UnfinishedDrawingError as hint:
        made.failure = str(hint)
        made.add(Text("info", made.failure), Button("Go to the Data page", change("data"), "primary"))
    except SeenRowsError as error:
        made.failure = f"{error.finding} {ADVICE}"
        made.add(Text("error", made.failure))
        made.control("unseen")
    except Exception as error:
        made.failure = explained(error)
        made.add(Text("error" if isinstance(error, UserError) else "fault", made.failure))
        _add_causes(made)
    setup_bar.finish(made)
    if fill is None:
        made.drop_absent_layers()
    return made


def explained(error: Exception) -> str:
    """What to tell a visitor. Any error but a `UserError` is our fault, and goes to the log."""
    if isinstance(error, UserError):
        return str(error)
    _log.error("A screen or frame failed", exc_info=error)
    return FAULT


def _add_causes(made: Screen) -> None:
    """Controls for the settings that may have caused the error, where the page did not get as far as its own."""
    link, shown = (
        made.link,
        {block.param.name for block in walk([*made.blocks, made.further, made.aside]) if isinstance(block, Control)},
    )
    elsewhere = ("data", "pool", "size", "seed", "val_share", "present", "lesson", "step", "revealed")
    with made.group():
        for name, param in list(link.params.items()):
            simple = param.kind is not str or param.choices or param.parts
            view_only = name in SETTINGS and SETTINGS[name].view_only
            changed = name in link.settings and name not in (*shown, *elsewhere)
            if simple and changed and not view_only:
                made.control(param)
