"""Clicks anywhere on a chart. Streamlit's own selection fires on markers only."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

# "nsewdrag" is Plotly's name for the rectangle over the plot area; a browser test guards it.
SCRIPT = """
export default function ({ data, setTriggerValue }) {
  const listen = (event) => {
    const area = event.target.closest?.(`.st-key-chart-${data} .nsewdrag`);
    if (area?.dataset.subplot !== "xy") return;
    const { left, bottom, width, height } = area.getBoundingClientRect();
    setTriggerValue("click", [(event.clientX - left) / width, (bottom - event.clientY) / height, width, height]);
  };
  document.addEventListener("click", listen, true);
  return () => document.removeEventListener("click", listen, true);
}
"""


@dataclass(frozen=True)
class Click:
    """`x` and `y` run from 0 to 1, from the bottom left of a plot area of `width` by `height` pixels."""

    x: float
    y: float
    width: float
    height: float


def on_click(chart: str, handle: Callable[[Click], None]) -> None:
    key = f"clicks-{chart}"

    def clicked() -> None:
        if values := st.session_state[key].get("click"):
            handle(Click(*map(float, values)))

    st.components.v2.component("chart_clicks", js=SCRIPT)(data=chart, key=key, on_click_change=clicked)
