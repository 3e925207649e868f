"""Blocks as Streamlit's elements."""

from asyncio import CancelledError
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import streamlit as st

from dessandbox.errors import UserError
from dessandbox.files import to_csv
from dessandbox.screens.blocks import (
    Block,
    Button,
    Chart,
    Control,
    DataTable,
    Download,
    Group,
    Homework,
    Html,
    Picture,
    Slot,
    Text,
    walk,
)
from dessandbox.screens.pages import explained
from dessandbox.server import budget, components, session, widgets
from dessandbox.server.internals import connection_check
from dessandbox.server.markdown import literal
from dessandbox.server.scheduler import Priority

Slots = Mapping[str, Callable[..., None]]


@dataclass(frozen=True)
class Renderer:
    """`slots` fill the slots of those names.

    `remake` gives the blocks anew when a file is asked for, since an idle tab must not keep its scene in memory.
    """

    slots: Slots = field(default_factory=dict)
    remake: Callable[[], Iterable[Block]] = list

    def draw(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            try:
                self._draw(block)
            except Exception as error:
                _text(Text("error" if isinstance(error, UserError) else "fault", explained(error)))

    def _draw(self, block: Block) -> None:
        match block:
            case Html():
                st.html(block.html)
            case Text():
                _text(block)
            case Control():
                widgets.draw(block)
            case Button(label, edit, kind, help, icon, key, disabled):
                icon = icon and f":material/{icon}:"
                st.button(label, key, help, session.send, [edit], type=kind, icon=icon, disabled=disabled)
            case Chart():
                _chart(block)
            case DataTable():
                _table(block.make(), block.formats)
            case Homework():
                components.draw_homework(block)
            case Download():
                self._download(block.label, block.name)
            case Picture():
                components.draw(block)
            case Slot():
                self.slots[block.name](*block.arguments)
            case Group():
                self._group(block)

    def _group(self, group: Group) -> None:
        if group.kind == "columns":
            for column, stack in zip(st.columns(group.weights, gap="medium"), group.blocks, strict=True):
                with column:
                    self.draw(stack.blocks if isinstance(stack, Group) else [stack])
        elif group.kind in ("popover", "expander"):
            if (closed := on_request(group.kind, group.label, group.key)) is not None:
                with closed:
                    self.draw(group.blocks)
        elif group.blocks:
            look: dict[str, Any] = {"border": True, "height": "stretch"} if group.kind == "card" else {}
            look |= {"width": "content" if group.narrow else "stretch", "gap": "xsmall" if group.tight else "small"}
            with st.container(horizontal=group.kind == "row", vertical_alignment=group.align, key=group.key, **look):
                self.draw(group.blocks)

    def _download(self, label: str, name: str) -> None:
        remake, own, is_connected = self.remake, session.current(), connection_check()
        page = own.page

        def stop_if_left(what: str, done: int, total: int) -> None:
            if own.page != page or not is_connected():
                raise CancelledError  # Streamlit would log any other error as a failure

        def content() -> str | bytes:
            with budget.task(Priority.LATER, stop_if_left):
                made = next(one for one in walk(remake()) if isinstance(one, Download) and one.name == name).make()
                return to_csv(made).encode("utf-8-sig") if isinstance(made, pd.DataFrame) else made

        st.download_button(
            label, content, name, key=f"download-{name}", on_click="ignore", type="tertiary", icon=":material/download:"
        )


def on_request(kind: str, label: str, key: str | None = None, **look: Any) -> Any:
    """Add a popover or an expander, and give it only while it is open, so that a closed one costs nothing."""
    container = getattr(st, kind)(label, key=key or f"{kind}-{label}", on_change="rerun", **look)
    return container if container.open else None


def show(*blocks: Block) -> None:
    """For blocks without slots and files."""
    Renderer().draw(blocks)


def _text(block: Text) -> None:
    if block.kind in ("error", "warning", "info"):
        getattr(st, block.kind)(literal(block.text))
    elif block.kind == "fault":
        st.exception(RuntimeError(block.text))  # a new one, so that the page shows no traceback
    elif block.kind == "formula":
        st.latex(block.text)
    else:
        # `disableDataExport` takes away Streamlit's own button, with the CSV export that would run formulas.
        with st.container(width=640, gap=None):
            components.mount({"copy": block.text})
            st.code(block.text, None if block.kind == "text" else block.kind, wrap_lines=True)


def _chart(chart: Chart) -> None:
    """shell.js shortens a main chart to fit the first screen."""
    figure, saving = chart.make(), {"format": "svg", "filename": chart.name}
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": saving,
        "doubleClick": False,
    }
    key, edits = f"chart-{chart.name}", chart.edits  # the callback must not keep the chart, and with it a scene

    def send_clicked() -> None:
        for point in st.session_state[key].selection.points[:1]:
            if point.get("customdata") in range(len(edits)):
                session.send(edits[int(point["customdata"])])

    clicks: dict[str, Any] = {"on_select": send_clicked, "selection_mode": "points"} if edits else {}
    with st.container(key=f"fit-{chart.name}" if chart.main else None, height=figure.layout.height, border=False):
        st.plotly_chart(figure, key=key, config=config, alt=chart.alt, height="stretch", **clicks)


def _table(frame: pd.DataFrame, formats: Mapping[str, str]) -> None:
    columns = {column: st.column_config.NumberColumn(format=form) for column, form in formats.items()}
    height: Any = "content" if len(frame) <= 20 else 420
    st.dataframe(frame, hide_index=True, column_config=columns, placeholder="–", height=height)
