"""Table 2 of the PCC-DES paper: four losses, four different selections."""

import pages  # noqa: F401  # first of all
from pages._losses import editor, tables, toy

from collections.abc import Iterable

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.figures.losses import risk_bars
from dessandbox.losses import LOSSES, Distribution, all_subsets, bits
from dessandbox.params import Param
from dessandbox.ui import shell
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import state
from dessandbox.ui.views import charts, text

BLEND = Param(
    "blend",
    "Blend to independent",
    0.0,
    "At 1, each classifier is right as often as before, but without regard to the others.",
    kind=float,
    high=1,
    step=0.05,
)
VIEWS = {"best": "The best", "all": "Every subset", "one": "Row by row"}


def render() -> None:
    text.heading("The loss decides the selection", "Whom to pick depends on what counts as failing.")
    rows = editor.rows()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        n = editor.controls(rows)
        share = widgets.control(BLEND)

    left, right = st.columns([5, 6], gap="medium")
    with left:
        text.note(
            "Each row is one way things can turn out; a tick is a classifier that is right. Edit it, or add rows."
        )
        editor.editor(rows, n)
        try:
            distribution = Distribution.from_weights(toy.merged(rows)).blend(share)
        except UserError as error:
            text.error(error)
            return
        total = sum(weight for _, weight in rows)
        shares = ", ".join(f"{weight / total:.3f}" for _, weight in rows[:8]) + (" …" if len(rows) > 8 else "")
        remarks = []
        if abs(total - 1) > 1e-6:
            remarks.append(f"The weights sum to {total:.6g}, so as probabilities they are {shares}.")
        if editor.preset_of(rows) == "paper":
            remarks.append("This is a reconstruction of the paper's Table 2, from the minimizers that its text states.")
        if share > 0:
            remarks.append(f"All figures are for this table blended {share:.0%} of the way.")
        text.note(" ".join(remarks))
        text.numbers("P(right)", {f"c{m + 1}": f"{p:.2f}" for m, p in enumerate(distribution.marginals)})
    costs, precision = tables.lowest_costs(distribution), 1 - distribution.risks("precision").min()
    subsets = {bits(subset): index for index, subset in enumerate(all_subsets(n))}
    with right:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            view = widgets.tabs("losses_view", VIEWS)
            if view != "best":
                default = bits(distribution.minimizers("task")[0])
                picked = widgets.choice(
                    "subset", "Subset", _subset_names(subsets), default, label_visibility="collapsed"
                )
        if view == "best":
            best_selections(distribution, costs, precision)
        elif view == "all":
            risks = {tables.LOSSES[loss][0]: distribution.risks(loss) for loss in LOSSES}
            charts.chart(
                risk_bars(risks, n, subsets[picked]), "risks", "The expected loss of every subset under each loss"
            )
        else:
            state.run().facts["subset_loss"] = tables.arithmetic(distribution, [int(bit) for bit in picked])

    best = distribution.marginals.max()
    facts = state.run().facts
    for loss in LOSSES:
        facts[f"{loss}_cost"], facts[f"{loss}_size"] = costs[loss], sum(distribution.minimizers(loss)[0])
    facts.update(best_marginal=best, best_precision=precision, first_marginal=distribution.marginals[0])
    weights = dict(zip(map(tuple, distribution.outcomes.tolist()), distribution.probabilities.tolist(), strict=True))
    state.run().code.append(
        f"distribution = {weights!r}\nfor loss in {LOSSES!r}:\n    print(loss, ds.minimizers(distribution, loss))"
    )


def best_selections(distribution: Distribution, costs: dict[str, float], precision: float) -> None:
    tables.minimizers(distribution)
    missing = [tables.LOSSES[loss][0] for loss in LOSSES if costs[loss] > costs["task"]]
    others = "Here every loss has a minimizer that reaches it."
    if missing:
        others = f"Aiming at another loss misses it: {', '.join(missing)}."
    text.lead(f"The best vote is wrong {costs['task']:.1%} of the time. {others}")
    marginals = distribution.marginals
    text.note(
        "Lemma 1: no subset is more precise than the best single classifier. "
        f"The best of all {2**distribution.n_members} subsets has an expected "
        f"precision of {precision:.3f}, and c{marginals.argmax() + 1} alone has {marginals.max():.3f}."
    )


def _subset_names(subsets: Iterable[str]) -> dict[str, str]:
    members = {key: ", ".join(f"c{m + 1}" for m, bit in enumerate(key) if bit == "1") for key in subsets}
    return {key: f"{key}: {names or 'nobody'}" for key, names in members.items()}


if __name__ == "__main__":
    shell.hand_over()
