"""Many splits and data sets, with the statistics that a paper needs."""

import pages  # noqa: F401  # first of all
from pages._benchmark import new_study, own_run, results

import re
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from dessandbox.experiment.spec import display_name
from dessandbox.methods.words import count
from dessandbox.studies.report import Report, default_methods, html_report, latex
from dessandbox.studies.store import Results
from dessandbox.studies.study import TEST
from dessandbox.ui import shell
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import runs, state
from dessandbox.ui.views import charts, text

VIEWS = {
    "ranks": "Ranks",
    "scores": "Scores",
    "wins": "Win, tie, loss",
    "gain": "Gain",
    "selected": "Number selected",
    "sizes": "Pool size",
    "tables": "The paper's tables",
}
ROW_HEIGHT = 22  # pixels; the papers' 18 data sets then fit a screen 720 high
MOST_IN_A_ROW = 7
MEASURES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy"}


def render() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(width="content"):
            text.heading("Benchmark", "")
        id = widgets.choice("result", "Results", results.offered(), then=_chosen, label_visibility="collapsed")
        if entry := own_run.mine(id):
            own_run.menu(entry)
        if state.shown("new", "New benchmark"):
            with st.popover("Open saved results"):
                results.opener()
            about = "One split proves nothing. Here methods meet on many splits of many data sets."
            st.button("New benchmark", type="primary", help=about, on_click=_compose)
    results.complaint()
    if st.session_state.get("composing"):
        with st.container(border=True):
            new_study.render()
        return
    found = results.load(id)
    own_run.status(id, found)
    if found and found.records:
        show(found)


def _compose() -> None:
    st.session_state.composing = True


def _chosen() -> None:
    st.session_state.pop("composing", None)
    results.dismiss()
    runs.forget_view()


def show(found: Results) -> None:
    for name in found.outdated:
        text.warning(f"These scores are from before the plug-in with the {name} was edited.")
    table = found.table()
    pools = {
        f"{pool},{size}": found.study.pool_title(pool, size)
        for pool, size in table[["pool", "size"]].drop_duplicates().to_numpy()
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        tabs = st.container(width="content")
        chosen = widgets.choice("study_pool", "Pool", pools, label_visibility="collapsed")
    pool, _, size = chosen.rpartition(",")
    picture = st.container(gap="xsmall")
    with st.expander("Methods, measure and test"):
        names = {spec: display_name(spec) for spec in found.study.methods}
        methods = widgets.several("ranked", "Methods", names, default_methods(found)) or default_methods(found)
        with st.container(horizontal=True):
            against = widgets.choice("against", "Count wins and gains from", names, methods[0])
            measure = widgets.choice("measure", "Measure", MEASURES)
            test = widgets.control(replace(TEST, default=found.study.test))
    report = Report(table, pool, int(size), list(dict.fromkeys([*methods, against])), against, test, measure)
    with tabs:
        view = widgets.tabs("benchmark_view", {view: VIEWS[view] for view in report.sections})
    section = report.sections[view]()
    tables = list(section.tables.items())
    with picture:
        text.lead(section.text)
        if section.figure is not None:
            charts.chart(section.figure, view, section.title)
        elif tables:
            _table(*tables.pop(0), titled=len(section.tables) > 1)
    origin(found)
    for note in report.scores.notes[:10]:
        text.warning(note)
    for name, table in tables:
        _table(name, table)


def _table(name: str, table: pd.DataFrame, titled: bool = True) -> None:
    if titled:
        st.markdown(f"**{name}**")
    if len(table) == 1 and len(table.columns) > MOST_IN_A_ROW:  # it would run off the screen
        table = table.T.rename_axis(index="Method", columns=None)
    table = table.reset_index()
    st.dataframe(table, hide_index=True, placeholder="–", height="content", row_height=ROW_HEIGHT)
    charts.download("Save as CSV", lambda: table, re.sub(r"\W+", "-", name.lower()))


def origin(found: Results) -> None:
    done = f"{len(found.records):,} of {count(len(found.study.runs()), 'run')}."
    text.note(f"{done} The command for these results:" if found.command else done)
    if found.command:
        st.code(found.command, language="bash", wrap_lines=True)
    if state.shown("downloads", "Downloads"):
        with st.container(horizontal=True):
            exports = {"results.csv": Results.csv, "tables.tex": latex, "report.html": html_report}
            for name, make in exports.items():
                st.download_button(name, partial(make, found), name, on_click="ignore", icon=":material/download:")


if __name__ == "__main__":
    shell.hand_over()
