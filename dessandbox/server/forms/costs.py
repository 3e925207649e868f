"""A field for the cost of each member of a file's saved predictions."""

from collections.abc import Mapping
from contextlib import suppress

import streamlit as st

from dessandbox.data.predictions.source import Source
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile, members_in
from dessandbox.params import as_text
from dessandbox.pool.costs import CostError, check_names, read_costs, write_costs
from dessandbox.screens.blocks import Text, note
from dessandbox.server import session
from dessandbox.server.markdown import literal
from dessandbox.server.renderer import show

ABOUT = "Each member's cost for one row, in your own unit, such as cents or milliseconds."
REFUSAL = "costs-refusal"


def draw(file: DataFile) -> None:
    """The fields, which show the link's costs, and why the last entry was refused."""
    names = [member.name for member in _members(file)]
    if not names:
        return
    given = _given(session.current().settings.get("costs", ""))
    keys = {name: f"cost-{place}" for place, name in enumerate(names)}

    def changed() -> None:
        try:
            session.put(costs=_setting({name: st.session_state[key].strip() or 1 for name, key in keys.items()}))
        except CostError as error:
            st.session_state[REFUSAL] = f"{error} Nothing has changed."

    show(note(ABOUT))
    with st.container(horizontal=True, gap="xsmall"):
        for name, key in keys.items():
            st.session_state[key] = as_text(given.get(name, 1))
            st.text_input(literal(f"Cost of {name}"), key=key, on_change=changed, width=150)
    if refusal := st.session_state.pop(REFUSAL, None):
        show(Text("error", refusal))


def carried_over(setting: str, before: DataFile, after: DataFile) -> str | None:
    """The costs after a change in how the file is read. A cost stays with its columns, and a new member costs 1."""
    given = _given(setting)
    by_column = {column: given.get(member.name, 1) for member in _members(before) for column in member.columns}
    costs = {}
    for member in _members(after):
        known = [by_column[column] for column in member.columns if column in by_column]
        costs[member.name] = given.get(member.name, known[0] if known else 1)
    with suppress(CostError):  # only free members are left
        return _setting(costs)
    return None


def _setting(by_name: Mapping[str, object]) -> str | None:
    """The link's text for these costs, or None while all are 1."""
    costs = read_costs(by_name)
    check_names(costs, list(by_name))
    return write_costs(costs) if any(cost != 1 for _, cost in costs) else None


def _given(setting: str) -> dict[str, float]:
    with suppress(CostError):  # the page reports a link's bad value
        return dict(read_costs(setting))
    return {}


def _members(file: DataFile) -> list[Source]:
    with suppress(UserError):  # the form or the page says why the file does not read
        return members_in(file.dataset()) if file.reading.predictions else []
    return []
