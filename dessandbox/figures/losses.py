"""The expected loss of every subset."""

from collections.abc import Mapping

import numpy as np
from plotly.graph_objects import Figure

from dessandbox.arrays import Floats, tied_for_best
from dessandbox.figures.theme import ACCENT, GREY, axis, faded, figure, key, named_ticks
from dessandbox.losses import all_subsets, bits


def risk_bars(risks: Mapping[str, Floats], n_members: int, picked: int) -> Figure:
    """A row of bars for each loss, with a star on every minimizer and a frame on the `picked` subset."""
    subsets = all_subsets(n_members)
    order = np.argsort(subsets.sum(axis=1), kind="stable")
    names = [bits(subset) for subset in subsets[order]]
    traces, layout = [key("★ minimizer", ACCENT)], {}
    for number, (loss, values) in enumerate(risks.items(), start=1):
        best, suffix = tied_for_best(-values)[order], str(number).removeprefix("1")
        text = ["★" if star else "" for star in best]
        if len(names) <= 32:
            text = [f"{star} {value:.2f}" for star, value in zip(text, values[order], strict=True)]
        traces.append(
            {
                "type": "bar",
                "y": values[order],
                "yaxis": f"y{suffix}",
                "marker": {"color": np.where(best, ACCENT, faded(GREY, 0.4)).tolist()},
                "text": text,
                "textposition": "outside",
                "constraintext": "none",
                "cliponaxis": False,
                "hovertext": [f"{name}: {value:.3f}" for name, value in zip(names, values[order], strict=True)],
                "hoverinfo": "text",
                "showlegend": False,
            }
        )
        domain = [1 - number / len(risks), 1 - (number - 0.94) / len(risks)]
        layout[f"yaxis{suffix}"] = axis(domain=domain, range=[0, 1.35], tickvals=[0.5], ticktext=[loss], showgrid=False)
    place = int(np.flatnonzero(order == picked)[0])
    frame = {"type": "rect", "x0": place - 0.5, "x1": place + 0.5, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        traces,
        400,
        xaxis=axis(
            "Subset (1 = selected), smallest first",
            anchor=f"y{len(risks)}",
            range=[-0.5, len(names) - 0.5],
            **named_ticks(names, 64),
        ),
        shapes=[frame | {"line": {"color": GREY, "dash": "dot", "width": 1.5}}],
        **layout,
    )
