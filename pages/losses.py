"""Table 2 of the PCC-DES paper: four losses, four different selections."""

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.figures.losses import risk_bars
from dessandbox.losses import LOSSES, Distribution, all_subsets, bits
from dessandbox.params import Param
from dessandbox.ui import shell
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import state
from dessandbox.ui.views import charts, text
from pages._losses import editor, tables, toy

BLEND = Param(
    "blend",
    "Blend towards independent errors",
    0.0,
    "At 1, each classifier is right as often as before, but without regard to the others.",
    kind=float,
    high=1,
    step=0.05,
)
VIEWS = {"all": "Every subset", "one": "One subset, row by row"}


def render() -> None:
    text.heading(
        "The loss decides the selection",
        "Even if you knew exactly how classifiers fail on an instance, whom to pick depends on what counts as failing.",
    )
    rows = editor.rows()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        n = editor.controls(rows)
        share = widgets.control(BLEND)

    left, right = st.container(key="toy").columns([2, 3], gap="medium")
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
    with right:
        costs = tables.minimizers(distribution)
        missing = [tables.LOSSES[loss][0] for loss in LOSSES if costs[loss] > costs["task"]]
        text.lead(
            f"The best vote is wrong {costs['task']:.1%} of the time. "
            + (
                f"Aiming at another loss misses it: {', '.join(missing)}."
                if missing
                else "Here every loss has a minimizer that reaches it."
            )
        )
        precision, best = 1 - distribution.risks("precision").min(), distribution.marginals.max()
        text.note(
            "Lemma 1: no subset is more precise than the best single classifier. "
            f"The best of all {2**n} subsets has an expected "
            f"precision of {precision:.3f}, and c{distribution.marginals.argmax() + 1} alone has {best:.3f}."
        )

    subsets = {bits(subset): index for index, subset in enumerate(all_subsets(n))}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view = widgets.tabs("losses_view", VIEWS)
        names = {
            key: f"{key}: {', '.join(f'c{m + 1}' for m, bit in enumerate(key) if bit == '1') or 'nobody'}"
            for key in subsets
        }
        picked = widgets.choice("subset", "Subset", names, bits(distribution.minimizers("task")[0]), width=260)
    if view == "all":
        risks = {tables.LOSSES[loss][0]: distribution.risks(loss) for loss in LOSSES}
        charts.chart(risk_bars(risks, n, subsets[picked]), "risks", "The expected loss of every subset under each loss")
    else:
        state.run().facts["subset_loss"] = tables.arithmetic(distribution, [int(bit) for bit in picked])

    facts = state.run().facts
    for loss in LOSSES:
        facts[f"{loss}_cost"], facts[f"{loss}_size"] = costs[loss], sum(distribution.minimizers(loss)[0])
    facts.update(best_marginal=best, best_precision=precision, first_marginal=distribution.marginals[0])
    weights = dict(zip(map(tuple, distribution.outcomes.tolist()), distribution.probabilities.tolist(), strict=True))
    state.run().code.append(
        f"distribution = {weights!r}\nfor loss in {LOSSES!r}:\n    print(loss, ds.minimizers(distribution, loss))"
    )


if __name__ == "__main__":
    shell.hand_over()
