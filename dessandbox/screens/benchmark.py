"""Many splits and data sets, with the statistics that a paper needs."""

from dataclasses import replace
from functools import cached_property, lru_cache, partial

import pandas as pd

from dessandbox.data.catalog import dataset_titles
from dessandbox.experiment.baselines import ORACLE
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.words import count
from dessandbox.pool.recipes import RECIPES
from dessandbox.screens.blocks import Chart, Group, Html, Slot, Text, bullets, escape, heading, lead, note
from dessandbox.screens.results import SHIPPED_NAMES
from dessandbox.screens.screen import Screen
from dessandbox.screens.setup_bar import OWN_POOLS
from dessandbox.studies import exports, papers
from dessandbox.studies.loading import load_results
from dessandbox.studies.presets import SHIPPED
from dessandbox.studies.report import Report
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.results import Results
from dessandbox.studies.sections import SECTIONS, sections_of
from dessandbox.studies.tables import ReportTable

MOST_IN_A_ROW = 7


class _Reports:
    """Caches the table, reports and sections of results that no longer change."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.report = lru_cache(4)(lambda pool, size, options: Report(results, self.table, pool, size, options))
        self.section = lru_cache(8)(lambda report, key: sections_of(report)[key]())

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.results.table()

    @cached_property
    def command(self) -> str | None:
        return self.results.command


@lru_cache(3)  # each holds up to 20 MB
def _shipped(id: str) -> _Reports:
    return _Reports(load_results(SHIPPED / id))


def pool_name(text: str) -> str:
    """A recipe's name with its options. An unknown id is used as the name."""
    id, _, options = text.partition(":")
    name = RECIPES[id].name if id in RECIPES else OWN_POOLS.get(id, id)
    return f"{name} ({options.replace(':', ', ')})" if options else name


def add_header(screen: Screen) -> str:
    """Add the heading and the menu of results, and return the chosen id."""
    link = screen.link
    with screen.group(align="center", tight=True, key="benchmark"):
        screen.add(heading("Benchmark"))
        id = screen.choice("result", link.supplied.results.names(link.settings.get("result", "")), labelled=False)
        screen.add(Slot("tools", (id, link.shows("new"))))
    screen.add(Slot("error"))
    return id


def fill(screen: Screen) -> None:
    id = add_header(screen)
    found = _shipped(id).results if id in SHIPPED_NAMES else screen.link.supplied.results.load(id)
    screen.add(Slot("status", (id, found)))
    if found and found.records:
        _add_results(screen, _shipped(id) if id in SHIPPED_NAMES else _Reports(found))


def _add_results(screen: Screen, reports: _Reports) -> None:
    found = reports.results
    for name in found.outdated:
        screen.add(Text("warning", f"These scores are from before the plug-in with the {name} was edited."))
    runs = reports.table[["pool", "size"]].drop_duplicates().to_numpy()
    pools = {f"{pool},{size}": found.study.pool_title(pool_name(pool), size) for pool, size in runs}
    titles = {id: one.title + ("" if id in found.recorded else " (not recorded)") for id, one in MEASURES.items()}
    tabs, picture = Group("row", narrow=True), Group("stack", tight=True)
    with screen.group(align="center", tight=True):
        screen.add(tabs)
        pool, _, size = screen.choice("study_pool", pools, next(iter(pools)), labelled=False).rpartition(",")
        measure = screen.choice(MEASURE.name, titles, found.study.measure, labelled=False, width=170)
    screen.add(picture)
    options = _add_options(screen, found, measure)
    options.check_recorded(found)
    report = reports.report(pool, int(size), options)
    with screen.inside(tabs):
        key = screen.tabs({key: SECTIONS[key] for key in sections_of(report)})
    section = reports.section(report, key)
    tables = list(section.tables)
    with screen.inside(picture):
        screen.add(lead(section.finding or section.text))
        if (figure := section.figure) is not None:
            screen.add(Chart(key, SECTIONS[key], lambda: figure))
        elif tables:
            _add_table(screen, tables.pop(0), measure, titled=len(section.tables) > 1)
        if measure != MEASURE.default or report.caveats:
            screen.add(note(report.about_measure))
    screen.add(*(Text("warning", text) for text in report.notes[:10]))
    if report.about_names:
        with screen.group("expander", "What the names stand for"):
            screen.add(bullets(report.about_names))
    if section.finding:
        with screen.group("expander", "The statistics behind this"):
            screen.add(note(section.text))
    _add_origin(screen, report, reports.command)
    for one in tables:
        _add_table(screen, one, measure)


def _add_options(screen: Screen, found: Results, measure: str) -> ReportOptions:
    link, usual = screen.link, ReportOptions.of(found).methods
    names = found.titles()
    methods = list(dict.fromkeys(filter(None, link.get("ranked", default=",".join(usual)).split(","))))
    if unknown := [method for method in methods if method not in names]:
        link.reject("ranked", f"ranked has no option {unknown[0][:40]!r}.")
        methods = list(usual)
    with screen.group("expander", "Methods and test"):
        screen.control("ranked", "several", value=",".join(methods), options=names)
        with screen.group():
            controls = {spec: name for spec, name in names.items() if spec != ORACLE}
            first = next((spec for spec in (*methods, *usual) if spec in controls), None)
            against = screen.choice("against", controls, first) if first else None
            link.get("test", default=found.study.test)
            test = screen.control("test")
    return ReportOptions.of_specs(methods or usual, against, measure, test)


def _add_table(screen: Screen, table: ReportTable, measure: str, titled: bool = True) -> None:
    if titled:
        screen.add(Html(f"<b>{escape(table.title)}</b>"))
    too_wide = len(table.cells) == 1 and len(table.cells.columns) > MOST_IN_A_ROW
    named = replace(table, cells=table.cells.rename(dataset_titles()))
    cells = exports.html_table(named.turned("Method") if too_wide else named)
    screen.add(Html(f'<div class="sheet results">{cells}</div>'))
    name = exports.slug(measure, table.title.removeprefix(MEASURES[measure].title))
    screen.download("Save as CSV", f"{name}.csv", partial(exports.with_caption, table))


def _add_origin(screen: Screen, report: Report, command: str | None) -> None:
    found, options = report.results, report.options
    if command:
        about = "this study, whose scores may differ under today's rules" if found.is_closed else "these results"
        with screen.group("expander", "Run it again"):
            screen.add(note(f"The command for {about}:"), Text("bash", command))
    screen.add(note(f"{found.n_done:,} of {count(found.study.n_runs, 'run')}."))
    files = {
        "results.csv": partial(found.csv, options.methods + papers.in_tables(found.study.methods)),
        "tables.tex": partial(exports.tables_tex, found, options),
        "all-tables.tex": partial(exports.tables_tex, found, options, all_tables=True),
        "report.html": partial(exports.report_html, found, options),
    }
    if len(report.diagram.ranks):
        files["ranks.svg"] = partial(exports.ranks_svg, report)
    with screen.group():
        for name, make in files.items():
            screen.download(name, name, make)
