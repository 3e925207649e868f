"""Table 2 of the PCC-DES paper: four losses, four different selections."""

from collections.abc import Iterable
from typing import Any

from dessandbox.figures.losses import risk_bars
from dessandbox.losses import LOSSES, Distribution, all_subsets, bits
from dessandbox.screens import loss_tables, toy
from dessandbox.screens.blocks import Chart, Edit, Slot, heading, lead, note, numbers
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen

TABS = {"best": "The best", "all": "Every subset", "one": "Row by row"}


def fill(screen: Screen) -> None:
    screen.add(heading("The loss decides the selection", "Whom to pick depends on what counts as failing."))
    rows = _rows(screen.link)
    n, preset = len(rows[0][0]) if rows else 4, _preset_of(rows)
    with screen.group(align="bottom"):
        screen.control("preset", value=preset, options=toy.PRESETS, edit={"do": "preset"})
        screen.control("classifiers", "number", value=n, width=130, edit={"do": "resize"})
        share = screen.control("blend")

    left, right = screen.columns(5, 6)
    with screen.inside(left):
        screen.add(
            note("Each row is one way things can turn out; a tick is a classifier that is right. Edit it, or add rows.")
        )
        screen.add(Slot("editor", (rows, n)))
        distribution = Distribution.from_weights(toy.merged(rows)).blend(share)
        total = sum(weight for _, weight in rows)
        shares = ", ".join(f"{weight / total:.3f}" for _, weight in rows[:8]) + (" …" if len(rows) > 8 else "")
        remarks = []
        if abs(total - 1) > 1e-6:
            remarks.append(f"The weights sum to {total:.6g}, so as probabilities they are {shares}.")
        if preset == "paper":
            remarks.append("This is a reconstruction of the paper's Table 2, from the minimizers that its text states.")
        if share > 0:
            remarks.append(f"All figures are for this table blended {share:.0%} of the way.")
        screen.add(note(" ".join(remarks)))
        screen.add(numbers("P(right)", {f"c{m + 1}": f"{p:.2f}" for m, p in enumerate(distribution.marginals)}))
    costs, precision = loss_tables.lowest_costs(distribution), 1 - distribution.risks("precision").min()
    subsets = {bits(subset): index for index, subset in enumerate(all_subsets(n))}
    with screen.inside(right):
        with screen.group(align="center", tight=True):
            tab = screen.tabs(TABS)
            if tab != "best":
                default = bits(distribution.minimizers("task")[0])
                picked = screen.choice("subset", _subset_names(subsets), default, labelled=False)
        if tab == "best":
            _add_best_selections(screen, distribution, costs, precision)
        elif tab == "all":
            risks = {loss_tables.LOSSES[loss][0]: distribution.risks(loss) for loss in LOSSES}
            screen.add(
                Chart(
                    "risks",
                    "The expected loss of every subset under each loss",
                    lambda: risk_bars(risks, n, subsets[picked]),
                )
            )
        else:
            table, screen.facts["subset_loss"] = loss_tables.arithmetic(distribution, [int(bit) for bit in picked])
            screen.add(table)

    best = distribution.marginals.max()
    facts = screen.facts
    for loss in LOSSES:
        facts[f"{loss}_cost"], facts[f"{loss}_size"] = costs[loss], sum(distribution.minimizers(loss)[0])
    facts.update(best_marginal=best, best_precision=precision, first_marginal=distribution.marginals[0])
    weights = dict(zip(map(tuple, distribution.outcomes.tolist()), distribution.probabilities.tolist(), strict=True))
    screen.code.append(
        f"distribution = {weights!r}\nfor loss in {LOSSES!r}:\n    print(loss, ds.minimizers(distribution, loss))"
    )


def _add_best_selections(screen: Screen, distribution: Distribution, costs: dict[str, float], precision: float) -> None:
    screen.add(loss_tables.minimizers(distribution))
    missing = [loss_tables.LOSSES[loss][0] for loss in LOSSES if costs[loss] > costs["task"]]
    others = "Here every loss has a minimizer that reaches it."
    if missing:
        others = f"Aiming at another loss misses it: {', '.join(missing)}."
    screen.add(lead(f"The best vote is wrong {costs['task']:.1%} of the time. {others}"))
    marginals = distribution.marginals
    screen.add(
        note(
            "Lemma 1: no subset is more precise than the best single classifier. "
            f"The best of all {2**distribution.n_members} subsets has an expected "
            f"precision of {precision:.3f}, and c{marginals.argmax() + 1} alone has {marginals.max():.3f}."
        )
    )


def _subset_names(subsets: Iterable[str]) -> dict[str, str]:
    members = {key: ", ".join(f"c{m + 1}" for m, bit in enumerate(key) if bit == "1") for key in subsets}
    return {key: f"{key}: {names or 'nobody'}" for key, names in members.items()}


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
    return {"preset": edit["value"]} | ({"classifiers": None, "blend": None} if edit["value"] == "paper" else {})


def _resize(link: Link, edit: Edit) -> dict[str, Any]:
    rows, n = _rows(link), int(edit["value"])
    if (preset := _preset_of(rows)) in (None, "paper"):
        return {"classifiers": n, "table": toy.to_text(toy.resized(rows, n))}
    return {"classifiers": n, "preset": preset}


EDITS = {"preset": _choose_preset, "resize": _resize}
