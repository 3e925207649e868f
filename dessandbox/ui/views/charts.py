"""Charts and tables on a page, each with a way to save it."""

from collections.abc import Callable, Mapping

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from dessandbox.files import to_csv
from dessandbox.ui.session import state


def chart(figure: Figure, name: str, alt: str, *, main: bool = True) -> None:
    """A `main` picture is shortened to fit the first screen; shell.js does that."""
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"format": "svg", "filename": name},
        "doubleClick": False,
    }
    with st.container(key=f"fit-{name}" if main else None, height=figure.layout.height, border=False):
        st.plotly_chart(figure, key=f"chart-{name}", config=config, alt=alt, height="stretch")


def download(label: str, make: Callable[[], pd.DataFrame], name: str) -> None:
    """The file is made only when it is asked for."""
    if state.shown("downloads", "Downloads"):
        st.download_button(
            label,
            lambda: to_csv(make()).encode("utf-8-sig"),
            f"{name}.csv",
            "text/csv",
            key=f"download-{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )


def table(frame: pd.DataFrame, name: str, formats: Mapping[str, str] | None = None) -> None:
    columns = {column: st.column_config.NumberColumn(format=form) for column, form in (formats or {}).items()}
    st.dataframe(
        frame, hide_index=True, column_config=columns, placeholder="–", height="content" if len(frame) <= 20 else 420
    )
    download("Save as CSV", lambda: frame, name)
