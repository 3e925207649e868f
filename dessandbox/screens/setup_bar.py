"""The bar of controls for the data set, the pool and the split, which every page with a scene shares."""

from contextlib import suppress
from typing import Any

from dessandbox.data.catalog import CATALOG, dataset_titles, not_fetched
from dessandbox.data.dataset import PARTS
from dessandbox.data.display import PictureDisplay
from dessandbox.data.drawing import DRAWN
from dessandbox.data.generators import GENERATORS
from dessandbox.data.reading.settings import Reading
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import FROM_FILE, OWN
from dessandbox.params import Param
from dessandbox.pool.patches import PATCHES
from dessandbox.pool.recipes import RECIPES
from dessandbox.screens import setups
from dessandbox.screens.blocks import note
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import UPLOAD

OWN_POOLS = {OWN: "Your models", FROM_FILE: "Saved predictions"}
DATA_MENU_PIXELS = 204  # for the longest title in the catalogue
CROSS_FITTED = (
    "The pool is cross-fitted: a member is drawn as the mean of five fits, and judged on each validation row by the "
    "fit that lacked it."
)


def dataset_names(link: Link) -> dict[str, str]:
    """What can be chosen, the visitor's upload and the host's own data first."""
    upload, hosted, names = link.supplied.upload, link.supplied.hosted, {}
    if upload or link.settings.get("data") == UPLOAD:
        names[UPLOAD] = f"File: {upload.name if upload else link.settings.get('file')}"[:60]
    if hosted and link.supplied.hosted_id == OWN:
        names[OWN] = hosted.data.name[:60]
    absent = not_fetched()
    for name, title in dataset_titles().items():
        if name in GENERATORS:
            title += " (2-D)"
        elif name in absent:
            title += " (to fetch)"
        names[name] = title
    return names


def add(screen: Screen) -> None:
    """Add the bar, into which a page may put more. In a lesson its controls stand aside, in the guide."""
    link = screen.link
    chosen, in_lesson = setups.arguments(link), "lesson" in link.settings
    screen.add(screen.bar)
    if not (in_lesson or link.shows("sidebar")):
        return
    with screen.inside(screen.aside if in_lesson else screen.bar):
        pools = {id: OWN_POOLS.get(id) or RECIPES[id].name for id in link.params["pool"].choices}
        if link.read["pool"] != PATCHES and not _has_pictures(link):
            del pools[PATCHES]
        screen.control("data", "menu", options=dataset_names(link), **_look(in_lesson, DATA_MENU_PIXELS))
        screen.control("pool", "menu", options=pools, **_look(in_lesson, 190))
        if "size" in chosen:
            screen.control("size", "number", **_look(in_lesson, 72))
    with screen.inside(screen.aside if in_lesson else screen.further):
        if chosen.get("cross_fit"):
            screen.add(note(CROSS_FITTED))
        elif not _names_its_parts(link):
            share = within_reach(link.params["val_share"], chosen.get("test_share", 0.01), chosen["val_share"])
            screen.control(share)
        screen.control("seed", "number")


def finish(screen: Screen) -> None:
    """End the bar with its popover, if anything went into that."""
    if screen.further.blocks and screen.link.shows("more"):
        screen.bar.blocks.append(screen.further)


def _has_pictures(link: Link) -> bool:
    id, hosted = link.read["data"], link.supplied.hosted
    if hosted and id == link.supplied.hosted_id:
        return isinstance(hosted.display, PictureDisplay)
    if id != UPLOAD:
        return id in CATALOG and CATALOG[id].picture is not None
    with suppress(UserError):  # the page itself says what is wrong
        return bool(Reading.from_json(link.get("reading")).picture)
    return False


def _look(in_lesson: bool, width: int) -> dict[str, Any]:
    return {} if in_lesson else {"inline": True, "width": width}


def within_reach(share: Param, other: float, now: float) -> Param:
    """A share's slider ends where the `other` share leaves it no more room."""
    return share.but(app_high=max(round(0.99 - other, 9), 2 * share.low, now))


def _names_its_parts(link: Link) -> bool:
    """Whether the rows say which are validation rows, so that no share has a say."""
    if link.read["data"] == UPLOAD:
        with suppress(UserError):  # the page itself says what is wrong
            parts = setups.setup(link).all_rows().parts
            return parts is not None and PARTS[1] in parts.to_numpy()
    return link.read["data"] == DRAWN
