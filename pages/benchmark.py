"""Many splits and data sets, with the statistics that a paper needs."""

import pages  # noqa: F401  # first of all
from pages._benchmark import new_study, own_run, results

from dataclasses import replace
from functools import partial

import streamlit as st

from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.words import count
from dessandbox.studies import exports
from dessandbox.studies.report import SECTIONS, Report, ReportOptions
from dessandbox.studies.results import FORMAT, Results
from dessandbox.studies.study import TEST
from dessandbox.studies.tables import ReportTable
from dessandbox.ui import shell
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import runs, state
from dessandbox.ui.views import charts, text

MOST_IN_A_ROW = 7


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
        titles = {id: one.title + ("" if id in found.recorded else " (not recorded)") for id, one in MEASURES.items()}
        measure = widgets.choice(
            MEASURE.name, MEASURE.label, titles, found.study.measure, label_visibility="collapsed", width=170
        )
    pool, _, size = chosen.rpartition(",")
    picture = st.container(gap="xsmall")
    options = _view(found, measure)
    options.check_recorded(found)
    report = Report(found, table, pool, int(size), options)
    with tabs:
        key = widgets.tabs("benchmark_view", {key: SECTIONS[key] for key in report.sections})
    section = report.sections[key]()
    tables = list(section.tables)
    with picture:
        text.lead(section.text)
        if section.figure is not None:
            charts.chart(section.figure, key, SECTIONS[key])
        elif tables:
            _table(tables.pop(0), measure, titled=len(section.tables) > 1)
        if measure != MEASURE.default or report.caveats:
            text.note(report.about_measure)
    origin(report)
    for note in report.notes[:10]:
        text.warning(note)
    for one in tables:
        _table(one, measure)


def _view(found: Results, measure: str) -> ReportOptions:
    with st.expander("Methods and test"):
        names, usual = {spec: found.name(spec) for spec in found.study.methods}, ReportOptions.of(found).methods
        methods = widgets.several("ranked", "Methods", names, usual) or usual
        with st.container(horizontal=True):
            against = widgets.choice("against", "Test the others against", names, methods[0])
            test = widgets.control(replace(TEST, default=found.study.test))
    return ReportOptions.of(found, methods, against, measure, test)


def _table(table: ReportTable, measure: str, titled: bool = True) -> None:
    if titled:
        st.markdown(f"**{table.title}**")
    too_wide = len(table.cells) == 1 and len(table.cells.columns) > MOST_IN_A_ROW
    st.html(f'<div class="sheet results">{exports.html_table(table.turned("Method") if too_wide else table)}</div>')
    name = exports.slug(measure, table.title.removeprefix(MEASURES[measure].title))
    charts.download("Save as CSV", partial(exports.with_caption, table), name)


def origin(report: Report) -> None:
    found, options = report.results, report.options
    done = f"{found.n_done:,} of {count(found.study.n_runs, 'run')}."
    about = "these results" if found.format == FORMAT else "this study, whose scores may differ under today's rules"
    text.note(f"{done} The command for {about}:" if found.command else done)
    if found.command:
        st.code(found.command, language="bash", wrap_lines=True)
    if state.shown("downloads", "Downloads"):
        files = {
            "results.csv": partial(found.csv, options.methods),
            "tables.tex": partial(exports.tables_tex, found, options),
            "report.html": partial(exports.report_html, found, options),
        }
        if len(report.diagram.ranks):
            files["ranks.svg"] = partial(exports.ranks_svg, report)
        with st.container(horizontal=True):
            for name, make in files.items():
                st.download_button(name, make, name, on_click="ignore", icon=":material/download:")


if __name__ == "__main__":
    shell.hand_over()
