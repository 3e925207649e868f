"""Many splits and data sets, with the statistics that a paper needs."""

from functools import partial

from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.words import count
from dessandbox.screens.blocks import Chart, Group, Html, Slot, Text, escape, heading, lead, note
from dessandbox.screens.screen import Screen
from dessandbox.studies import exports
from dessandbox.studies.report import SECTIONS, Report, ReportOptions
from dessandbox.studies.results import FORMAT, Results
from dessandbox.studies.tables import ReportTable

MOST_IN_A_ROW = 7


def add_header(screen: Screen) -> str:
    """Gives the id of the chosen results."""
    link = screen.link
    with screen.group(align="center", tight=True, key="benchmark"):
        screen.add(heading("Benchmark"))
        id = screen.choice("result", link.supplied.results.names(link.settings.get("result", "")), labelled=False)
        screen.add(Slot("tools", (id, link.shows("new"))))
    screen.add(Slot("complaint"))
    return id


def fill(screen: Screen) -> None:
    id = add_header(screen)
    found = screen.link.supplied.results.load(id)
    screen.add(Slot("status", (id, found)))
    if found and found.records:
        _add_results(screen, found)


def _add_results(screen: Screen, found: Results) -> None:
    for name in found.outdated:
        screen.add(Text("warning", f"These scores are from before the plug-in with the {name} was edited."))
    table = found.table()
    runs = table[["pool", "size"]].drop_duplicates().to_numpy()
    pools = {f"{pool},{size}": found.study.pool_title(pool, size) for pool, size in runs}
    titles = {id: one.title + ("" if id in found.recorded else " (not recorded)") for id, one in MEASURES.items()}
    tabs, picture = Group("row", narrow=True), Group("stack", tight=True)
    with screen.group(align="center", tight=True):
        screen.add(tabs)
        pool, _, size = screen.choice("study_pool", pools, next(iter(pools)), labelled=False).rpartition(",")
        measure = screen.choice(MEASURE.name, titles, found.study.measure, labelled=False, width=170)
    screen.add(picture)
    options = _add_options(screen, found, measure)
    options.check_recorded(found)
    report = Report(found, table, pool, int(size), options)
    with screen.inside(tabs):
        key = screen.tabs({key: SECTIONS[key] for key in report.sections})
    section = report.sections[key]()
    tables = list(section.tables)
    with screen.inside(picture):
        screen.add(lead(section.text))
        if (figure := section.figure) is not None:
            screen.add(Chart(key, SECTIONS[key], lambda: figure))
        elif tables:
            _add_table(screen, tables.pop(0), measure, titled=len(section.tables) > 1)
        if measure != MEASURE.default or report.caveats:
            screen.add(note(report.about_measure))
    _add_origin(screen, report)
    screen.add(*(Text("warning", text) for text in report.notes[:10]))
    for one in tables:
        _add_table(screen, one, measure)


def _add_options(screen: Screen, found: Results, measure: str) -> ReportOptions:
    link, usual = screen.link, ReportOptions.of(found).methods
    names = {spec: found.name(spec) for spec in found.study.methods}
    methods = list(dict.fromkeys(filter(None, link.get("ranked", default=",".join(usual)).split(","))))
    if unknown := [method for method in methods if method not in names]:
        link.reject("ranked", f"ranked has no option {unknown[0][:40]!r}.")
        methods = list(usual)
    with screen.group("expander", "Methods and test"):
        screen.control("ranked", "several", value=",".join(methods), options=names)
        with screen.group():
            against = screen.choice("against", names, (methods or usual)[0])
            link.get("test", default=found.study.test)
            test = screen.control("test")
    return ReportOptions.of(found, methods or usual, against, measure, test)


def _add_table(screen: Screen, table: ReportTable, measure: str, titled: bool = True) -> None:
    if titled:
        screen.add(Html(f"<b>{escape(table.title)}</b>"))
    too_wide = len(table.cells) == 1 and len(table.cells.columns) > MOST_IN_A_ROW
    cells = exports.html_table(table.turned("Method") if too_wide else table)
    screen.add(Html(f'<div class="sheet results">{cells}</div>'))
    name = exports.slug(measure, table.title.removeprefix(MEASURES[measure].title))
    screen.download("Save as CSV", f"{name}.csv", partial(exports.with_caption, table))


def _add_origin(screen: Screen, report: Report) -> None:
    found, options = report.results, report.options
    done = f"{found.n_done:,} of {count(found.study.n_runs, 'run')}."
    about = "these results" if found.format == FORMAT else "this study, whose scores may differ under today's rules"
    screen.add(note(f"{done} The command for {about}:" if found.command else done))
    if found.command:
        screen.add(Text("bash", found.command))
    files = {
        "results.csv": partial(found.csv, options.methods),
        "tables.tex": partial(exports.tables_tex, found, options),
        "report.html": partial(exports.report_html, found, options),
    }
    if len(report.diagram.ranks):
        files["ranks.svg"] = partial(exports.ranks_svg, report)
    with screen.group():
        for name, make in files.items():
            screen.download(name, name, make)
