"""Table 2 of the PCC-DES paper: four losses, four different selections."""

from functools import partial
from typing import Any

import numpy as np

from dessandbox.arrays import TOLERANCE
from dessandbox.losses import LOSSES, Distribution, all_subsets, bits, loss_table
from dessandbox.screens import toy
from dessandbox.screens.blocks import Button, Edit, heading
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage.packing import Content

SIZES = {str(n): f"{n} classifiers" for n in range(toy.MIN_MEMBERS, toy.MAX_MEMBERS + 1)}
SYMBOLS = "Here h has a 1 for each selected classifier, and y for each that is right."
OWN_TABLE = "Your own table"
RECONSTRUCTED = "This is Table 2 of the PCC-DES paper, which we reconstructed from its text."
# `worked` are the words for a scenario in which the loss is 0, and for any other. The browser fills in the counts.
WORDS = {
    "task": {
        "name": "Task loss",
        "counts": "Fails only when the vote does: half or more of the selected are wrong.",
        "picks": "So it picks a set that outvotes its mistakes:",
        "formula": f"L(h, y) = 1 if h · y ≤ |h| / 2, and otherwise 0. {SYMBOLS} PCC-DES aims at this loss.",
        "worked": ["wins {right} to {wrong}", "fails {right} to {wrong}"],
    },
    "hamming": {
        "name": "Hamming loss",
        "counts": "Counts the misjudged: selected but wrong, or left out but right.",
        "picks": "So it picks all who are right more often than not:",
        "formula": f"L(h, y) = Σ |hᵢ − yᵢ| / n, for n classifiers. {SYMBOLS} BR-DES and IBEP aim at this loss.",
        "worked": ["{misjudged} misjudged"] * 2,
    },
    "subset": {
        "name": "Subset 0/1 loss",
        "counts": "Fails unless the selected are exactly those who are right.",
        "picks": "So it copies the likeliest scenario:",
        "formula": f"L(h, y) = 1 if h ≠ y, and otherwise 0. {SYMBOLS} LP-DES and CHADE aim at this loss.",
        "worked": ["exact match", "no match"],
    },
    "precision": {
        "name": "Precision loss",
        "counts": "Counts the share of the selected who are wrong.",
        "picks": "So no set beats the most accurate one alone:",
        "formula": f"L(h, y) = 1 − h · y / |h|, or 1 if nobody is selected. {SYMBOLS} PM-DES aims at this loss.",
        "worked": ["{wrong} of {size} wrong"] * 2,
    },
}


def fill(screen: Screen) -> None:
    link = screen.link
    screen.begin_live()  # the controls too, since an edit of the table leaves the preset
    rows = _rows(link)
    n, share = len(rows[0][0]) if rows else link.get("classifiers"), link.get("blend")
    preset = None if share else _preset_of(rows)
    with screen.group(align="center"):
        screen.add(heading("The loss decides the selection"))
        menu = partial(screen.control, kind="menu", labelled=False)
        menu("preset", value=preset, options=toy.PRESETS, edit={"do": "preset"}, placeholder=OWN_TABLE, width=240)
        menu("classifiers", value=n, options=SIZES, edit={"do": "resize"}, width=160)
        if link.shows("preset") and "lesson" not in link.settings:  # a lesson has its own Reset
            screen.add(Button("Reset", {"do": "preset", "value": link.read["preset"]}, "tertiary"))
    link.get("losses_view")  # links and lessons name the part to look at, and all three are in view
    subset = link.get("subset", choices=("", *map(bits, all_subsets(n))))
    content = {
        "n": n,
        "rows": [[int(bits(y), 2), weight if 0 <= weight < np.inf else 0] for y, weight in rows],
        "blend": share,
        "subset": int(subset, 2) if subset else None,
        "hidden": [name for name in ("blend", "subset") if not link.shows(name)] + link.absent_layers(),
        "blending": {"label": link.params["blend"].label, "help": link.params["blend"].help},
        "paper": {"table": toy.to_text(toy.preset("paper", n)), "remark": RECONSTRUCTED},
    }
    screen.picture("toy", partial(_with_losses, content))  # before a bad weight is refused, so that it can be changed

    distribution = Distribution.from_weights(toy.merged(rows)).blend(share)
    screen.facts |= _facts(distribution, subset)
    link.read["subset"] = subset or bits(distribution.minimizers("task")[0])
    weights = dict(zip(map(tuple, distribution.outcomes.tolist()), distribution.probabilities.tolist(), strict=True))
    screen.code.append(
        f"distribution = {weights!r}\nfor loss in {LOSSES!r}:\n    print(loss, ds.minimizers(distribution, loss))"
    )


def _with_losses(content: Content) -> Content:
    """Each loss of every subset in every scenario, both in counting order. The browser only weighs them."""
    every = all_subsets(content["n"])
    losses = [words | {"table": loss_table(every, every, loss)} for loss, words in WORDS.items()]
    return content | {"losses": losses, "tolerance": TOLERANCE, "mostRows": toy.MAX_ROWS}


def _facts(distribution: Distribution, subset: str) -> dict[str, Any]:
    def vote_errors(selections: Any) -> Any:
        return loss_table(selections, distribution.outcomes, "task") @ distribution.probabilities

    marginals, best = distribution.marginals, {loss: distribution.minimizers(loss) for loss in LOSSES}
    return {
        **{f"{loss}_cost": float(vote_errors(best[loss]).round(9).min()) for loss in LOSSES},
        **{f"{loss}_size": sum(best[loss][0]) for loss in LOSSES},
        "subset_loss": float(vote_errors([list(map(int, subset)) or best["task"][0]])[0]),
        "best_marginal": marginals.max(),
        "first_marginal": marginals[0],
        "best_precision": 1 - distribution.risks("precision").min(),
    }


def _rows(link: Link) -> toy.Rows:
    """The edited table if there is one, and otherwise the preset."""
    found = toy.resized(toy.preset(link.get("preset"), link.get("classifiers")), link.get("classifiers"))
    try:
        found = toy.from_text(link.get("table")) if link.get("table") else found
    except ValueError as error:
        link.reject("table", str(error))
    link.read["table"] = toy.to_text(found)
    return found


def _preset_of(rows: toy.Rows) -> str | None:
    text = toy.to_text(rows)
    return next((name for name in toy.PRESETS if rows and toy.to_text(toy.preset(name, len(rows[0][0]))) == text), None)


def _choose_preset(link: Link, edit: Edit) -> dict[str, Any]:
    changes = {"preset": edit["value"], "blend": None}
    return changes | {"classifiers": None} if edit["value"] == "paper" else changes


def _resize(link: Link, edit: Edit) -> dict[str, Any]:
    rows, n = _rows(link), int(edit["value"])
    if (preset := _preset_of(rows)) in (None, "paper"):
        return {"classifiers": n, "table": toy.to_text(toy.resized(rows, n))}
    return {"classifiers": n, "preset": preset}


EDITS = {"preset": _choose_preset, "resize": _resize}
