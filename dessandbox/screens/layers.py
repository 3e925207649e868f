"""The named layers of each page. A lesson's step turns some on, and presentation mode can hide some.

A control is a layer too, under the name of its setting. `Link.shows` says whether a layer is on.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from dessandbox.screens.blocks import Block, Chart, DataTable, Group, Html, Picture

_OF_EVERY_PAGE = {
    "heading": "Heading",
    "finding": "Finding",
    "scores": "Scores",
    "chart": "Charts",
    "table": "Tables",
    "notes": "Notes",
}
_OF_THE_STAGE = {
    "map": "Map",
    "ticks": "The map's axes",
    "legend": "Legend",
    "hint": "Hint under the map",
    "points": "Rows on the map",
    "mistakes": "Rings round mistakes",
    "star": "Star",
    "fixed-star": "A star that does not follow the pointer",
    "neighbours": "Neighbours",
    "instance": "The instance's class",
    "display": "The instance as a picture or a text",
    "windows": "The selected members' windows on the picture",
    "neighbour-display": "The neighbours as pictures or texts",
    "vote": "The method's vote",
    "selection": "Who is selected",
    "evidence": "Evidence",
    "competence": "Bars of competence",
    "reason": "Reason for the selection",
}
_OF_EXPLORE = {
    "background": "The map's background",
    "boundaries": "Selected members' boundaries",
    "all-boundaries": "All members' boundaries",
    "sample": "The rows that a member learned from",
    "pool-vote": "The whole pool's vote",
    "tiles": "Tiles",
    "pool-score": "The whole pool's score",
    "knn-score": "k-NN's score",
    "forest-score": "The forest's score",
}
_OF_THE_CHAIN = {
    "tree": "The chain's tree",
    "searches": "Four searches",
    "risks": "The searches' risks",
    "names": "The members' names",
    "scenarios": "Drawn scenarios",
    "candidates": "Best candidates",
}
_OF_THE_WORKBENCH = {
    "list": "List of members",
    "new-member": "Form for a new member",
    "ticks": "The map's axes",
    "map": "Map",
    "points": "Rows on the map",
    "background": "The map's background",
    "boundaries": "Members' boundaries",
    "mistakes": "Rings round mistakes",
    "missed": "Rings where nobody is right",
    "hint": "Hint under the map",
}
_OF_THE_GROWING_POOL = {"vote": "The vote so far", "curve": "The vote's curve", "oracle": "The oracle's curve"}
_OF_THE_TOY_EXAMPLE = {
    "hint": "How to use the table",
    "task-loss": "Task loss",
    "hamming-loss": "Hamming loss",
    "subset-loss": "Subset 0/1 loss",
    "precision-loss": "Precision loss",
    "minimizers": "What each loss picks",
    "reason": "Why it picks those",
    "row-losses": "The loss in each row",
    "working": "How each row's loss comes about",
    "marginals": "How often each is right",
    "weights": "The rows' weights",
    "tally": "How many voters are right",
}
_OF_THE_COMPARISON = {
    "verdict": "Verdict",
    "leads": "The verdict's table",
    "static-scores": "Scores of the best member and weighting",
    "extreme-scores": "Scores of the oracle and the commonest class",
    "second-measure": "The chart's second measure",
}
_BY_PAGE = {
    "explore": _OF_THE_STAGE | _OF_EXPLORE,
    "diversity": _OF_THE_STAGE | {"equation": "Equation"},
    "chains": _OF_THE_STAGE | _OF_THE_CHAIN,
    "compare": _OF_THE_STAGE | _OF_EXPLORE | _OF_THE_COMPARISON,
    "pool": _OF_THE_WORKBENCH | _OF_THE_GROWING_POOL,
    "losses": _OF_THE_TOY_EXAMPLE,
}

# These are off unless a step names them.
EXTRA = frozenset({"tally", "all-boundaries", "sample", "fixed-star"})
# These surround a step's picture, so it need not name them. The popover "more" holds only controls that are on.
SURROUNDING = frozenset({"navigation", "sidebar", "more"})
# A step's name for the setting that holds its page's open tab.
TABS = "tabs"


def layers_of(page: str) -> dict[str, str]:
    """The label of each layer of a page that is no control, by its name."""
    return _OF_EVERY_PAGE | _BY_PAGE.get(page, {})


def without_absent(blocks: Iterable[Block], shows: Callable[[str], bool]) -> list[Block]:
    """The blocks whose layers are on. A popover or an expander goes with the last of its blocks."""
    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Group):
            inner = without_absent(block.blocks, shows)
            if inner or block.kind not in ("popover", "expander"):
                kept.append(replace(block, blocks=inner))
        elif not (layer := _layer_of(block)) or shows(layer):
            kept.append(block)
    return kept


def _layer_of(block: Block) -> str:
    """Nothing for a block that is always there, such as an error or a picture with layers of its own."""
    match block:
        case Html():
            return block.layer
        case Chart() | Picture(name="map" | "matrix"):
            return "chart"
        case DataTable():
            return "table"
    return ""
