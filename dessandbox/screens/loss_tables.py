"""The Losses page's tables, as HTML."""

from collections.abc import Iterable, Sequence

import numpy as np

from dessandbox.arrays import Floats
from dessandbox.losses import Distribution, bits, loss_table
from dessandbox.screens.blocks import Html

MAX_SHOWN = 2
LOSSES = {
    "task": ("Task", "the majority is wrong", "PCC-DES"),
    "hamming": ("Hamming", "classifiers misjudged", "BR-DES, IBEP"),
    "subset": ("Subset 0/1", "any mistake in the set", "LP-DES, CHADE"),
    "precision": ("Precision", "wrong share of the selected", "PM-DES"),
}


def _subset(vector: Iterable[int]) -> str:
    boxes = "".join(
        f'<i class="{"on" if bit else ""}">{member + 1 if bit else "·"}</i>' for member, bit in enumerate(vector)
    )
    return f'<span class="subset" title="{bits(vector)}">{boxes}</span>'


def _sheet(name: str, header: Sequence[str], rows: Iterable[str]) -> Html:
    head = "".join(f"<th>{title}</th>" for title in header)
    return Html(f'<div class="sheet fit {name}" tabindex="0"><table><tr>{head}</tr>{"".join(rows)}</table></div>')


def _costs(distribution: Distribution, loss: str) -> Floats:
    """How often the vote of each of a loss's minimizers is wrong."""
    return (
        loss_table(distribution.minimizers(loss), distribution.outcomes, "task") @ distribution.probabilities
    ).round(9)


def lowest_costs(distribution: Distribution) -> dict[str, float]:
    return {loss: float(_costs(distribution, loss).min()) for loss in LOSSES}


def minimizers(distribution: Distribution) -> Html:
    """Each loss's minimizers and what they cost."""
    rows = []
    for loss, (name, counts, methods) in LOSSES.items():
        best, costs = distribution.minimizers(loss), _costs(distribution, loss)
        choices = [
            f'<div class="choice">{_subset(h)}<span class="meter"><i style="width:{cost * 5:.2f}rem"></i>'
            f"<b>{cost:.1%}</b></span></div>"
            for h, cost in zip(best, costs, strict=True)
        ]
        if len(best) > MAX_SHOWN:
            more = f"<summary>and {len(best) - MAX_SHOWN} more</summary>{''.join(choices[MAX_SHOWN:])}"
            choices[MAX_SHOWN:] = [f"<details>{more}</details>"]
        rows.append(
            f'<tr class="{"best" if loss == "task" else ""}"><td><b>{name}</b> <span class="note">{methods}</span>'
            f"<small>{counts}</small></td><td>{''.join(choices)}</td></tr>"
        )
    return _sheet("minimizers", ["Loss, and who aims at it", "Its best selection: how often that vote is wrong"], rows)


def arithmetic(distribution: Distribution, subset: Sequence[int]) -> tuple[Html, float]:
    """Row by row, whether the subset's majority is right. Also gives its expected task loss."""
    losses, size = loss_table([subset], distribution.outcomes, "task")[0], sum(subset)
    rows = [
        f"<tr><td>{_subset(y)}</td><td>{p:.3f}</td><td>{np.dot(y, subset)} of {size}</td>"
        + ('<td class="wrong">✗ no</td>' if loss else '<td class="right">✓ yes</td>')
        + f"<td>{p * loss:.3f}</td></tr>"
        for y, p, loss in zip(distribution.outcomes, distribution.probabilities, losses, strict=True)
    ]
    total = float(losses @ distribution.probabilities)
    rows.insert(
        0 if len(rows) > 10 else len(rows),
        f'<tr class="best"><td colspan="4"><b>Expected task loss</b></td><td><b>{total:.3f}</b></td></tr>',
    )
    return _sheet(
        "arithmetic", ["Who is right", "Probability", "Selected and right", "Over half?", "Adds"], rows
    ), total
