"""The table of pages, in the menu's order. A page also needs its module in `screens/` and its file in `pages/`."""

from dataclasses import dataclass

PAPERS = "The papers' ideas"


@dataclass(frozen=True)
class Page:
    """A page, whose `id` is its address.

    Attributes
    ----------
    title, section : str
        Its name in the menu, and the heading that it stands under, if any.
    has_scene : bool
        Whether it shows a data set and a pool.
    scores : bool
        Whether it scores methods on that scene.
    is_savable : bool
        Whether it can be saved as a web page.
    """

    id: str
    title: str
    section: str = ""
    has_scene: bool = False
    scores: bool = False
    is_savable: bool = False


MENU = (
    Page("explore", "Explore", has_scene=True, scores=True, is_savable=True),
    Page("lessons", "Lessons"),
    Page("data", "Data", has_scene=True),
    Page("pool", "Pool", has_scene=True, scores=True, is_savable=True),
    Page("compare", "Compare", has_scene=True, scores=True, is_savable=True),
    Page("benchmark", "Benchmark"),
    Page("losses", "The loss decides", PAPERS, is_savable=True),
    Page("chains", "Who is right together", PAPERS, has_scene=True, scores=True, is_savable=True),
    Page("diversity", "Agree near, differ far", PAPERS, has_scene=True, scores=True, is_savable=True),
)
PAGES = {page.id: page for page in MENU}
