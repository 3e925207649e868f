"""Many splits and data sets, with the statistics that a paper needs."""

import pages  # noqa: F401  # first of all
from pages._benchmark import results

import re
from dataclasses import replace
from functools import partial

import streamlit as st

from dessandbox.experiment.spec import display_name
from dessandbox.studies import job
from dessandbox.studies.report import Report, default_methods, html_report, latex
from dessandbox.studies.store import Results
from dessandbox.studies.study import TEST
from dessandbox.ui import shell
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import state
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
MEASURES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy"}


def render() -> None:
    text.heading("Benchmark", "One split proves nothing. Here methods meet on many splits of many data sets.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        id = widgets.choice("result", "Results", results.offered(), then=results.forget_view, width=340)
        pool_place = st.container(width=340)
        if state.shown("new", "New benchmark"):
            st.button("New benchmark", type="primary", on_click=st.session_state.update, args=[{"composing": True}])
            with st.popover("Open saved results"):
                results.opener()
    if st.session_state.get("composing"):
        with st.container(border=True):
            results.new_study()
        return
    running = job.is_running(id)
    found = results.load(id)
    if running:
        watch(id, len(found.records) if found else -1)
    elif job.has_failed(id):
        text.error(f"The benchmark stopped with an error. Its log is {job.folder_of(id) / '.log'}.")
    elif found is None or found.pending:
        text.warning("This benchmark was stopped before its end. Started again with the same settings, it goes on.")
        if job.can_resume(id) and st.button("Resume"):
            job.resume(id)
            st.rerun()
    if found is None or not found.records:
        return

    for name in found.outdated:
        text.warning(f"These scores are from before the plug-in with the {name} was edited.")
    table = found.table()
    pools = {
        f"{pool},{size}": f"{pool}, {size} members"
        for pool, size in table[["pool", "size"]].drop_duplicates().to_numpy()
    }
    with pool_place:
        pool, _, size = widgets.choice("study_pool", "Pool", pools).rpartition(",")
    tabs, options = st.container(), st.container()
    with options, st.expander("Methods, measure and test"):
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
    text.lead(section.text)
    if section.figure is not None:
        charts.chart(section.figure, view, section.title)
    origin(found)
    for note in report.scores.notes[:10]:
        text.warning(note)
    for name, frame_ in section.tables.items():
        st.markdown(f"**{name}**")
        charts.table(frame_.reset_index(), re.sub(r"\W+", "-", name.lower()))


@st.fragment(run_every=2)
def watch(id: str, shown: int) -> None:
    found = results.load(id)
    done, total = (len(found.records), len(found.study.runs())) if found else (-1, 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(
            max(done, 0) / total,
            f"{done} of {total} runs. You can leave this page and come back." if found else "Starting",
        )
        if st.button("Cancel"):
            job.cancel(id)
    if done != shown or not job.is_running(id):
        st.rerun()


def origin(found: Results) -> None:
    runs = f"{len(found.records):,} of {len(found.study.runs()):,} runs."
    text.note(f"{runs} The command for these results:" if found.command else runs)
    if found.command:
        st.code(found.command, language="bash", wrap_lines=True)
    if state.shown("downloads", "Downloads"):
        with st.container(horizontal=True):
            exports = {"results.csv": Results.csv, "tables.tex": latex, "report.html": html_report}
            for name, make in exports.items():
                st.download_button(name, partial(make, found), name, on_click="ignore", icon=":material/download:")


if __name__ == "__main__":
    shell.hand_over()
