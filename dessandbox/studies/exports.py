"""A study's report as files. Each follows one `ReportOptions`, and names it."""

import hashlib
import html
import re
from pathlib import Path

import pandas as pd

from dessandbox.errors import UserError
from dessandbox.files import write_atomically
from dessandbox.methods.measures import MEASURES
from dessandbox.methods.words import count
from dessandbox.studies import latex, significance
from dessandbox.studies.formats import is_earlier_report
from dessandbox.studies.report import TEST_NAMES, Report
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.results import Results
from dessandbox.studies.sections import SECTIONS, main_sections, sections_of
from dessandbox.studies.tables import BETTER, WORSE, ReportTable

STYLE = "body{font:15px sans-serif;max-width:75rem;margin:2rem auto}td,th{padding:.2rem .6rem;text-align:right}"
WIDER_FONT = 1.25  # the page lacks the app's font, so the rank diagram needs more room for its names
_NO_ARROWS = str.maketrans({BETTER: "(+)", WORSE: "(-)"})  # Windows-1252 has none


def slug(*words: str) -> str:
    """Words as a file name or a LaTeX label."""
    return re.sub(r"[^a-z0-9]+", "-", " ".join(words).lower()).strip("-")


def described(results: Results, options: ReportOptions) -> str:
    """The options in words."""
    names = results.titles(options.methods)
    is_tested = any(not record.get("named_test_rows") for record in results.records.values())
    return (
        f"Measure: {MEASURES[options.measure].noun}. Methods: {'; '.join(names.values())}. "
        f"Control: {names[options.against] if options.against else 'none'}. "
        f"Test within a data set: {TEST_NAMES[options.test] if is_tested else 'none'}."
    )


def with_caption(table: ReportTable) -> pd.DataFrame:
    """The table for a CSV file, with its caption in a last column."""
    flat = table.flat
    flat.insert(len(flat.columns), "About", [table.caption, *[""] * len(flat)][: len(flat)], allow_duplicates=True)
    return flat


def summary(results: Results, options: ReportOptions) -> str:
    """The main tables as plain text."""
    parts = []
    for report in Report.each(results, options):
        parts += [report.title, *_explanations(report)]
        sections = sections_of(report)
        keys = (*main_sections(report), "tests") if len(results.datasets) > 1 else main_sections(report)
        tables = [table for key in keys if key in sections for table in sections[key]().tables]
        for table in tables:
            about = table.caption.rpartition(" Pool: ")[0]
            cells = table.cells.map(lambda cell: cell.translate(_NO_ARROWS))
            parts += [about.translate(_NO_ARROWS), cells.to_string()]
        parts += report.notes
    return "\n\n".join(parts)


def _explanations(report: Report) -> list[str]:
    return [report.about_measure, *report.about_names]


def tables_tex(results: Results, options: ReportOptions, all_tables: bool = False) -> str:
    """Each pool's scores and ranks, and the paper's tables if the study has them. Or else `all_tables`."""
    reports = list(Report.each(results, options))
    labelled, remarks = [], [described(results, options)]
    for number, report in enumerate(reports, start=1):
        pool = str(number) if len(reports) > 1 else ""
        remarks += [*_explanations(report), *report.notes]
        for key, make in sections_of(report).items():
            if all_tables or key in (*main_sections(report), "tables"):
                for table in make().tables:
                    title = table.title.removeprefix(report.measure.title) or "scores"
                    labelled.append((slug(options.measure, title, pool), table))
    comments = "".join(f"% {latex.escape(text)}\n" for text in dict.fromkeys(remarks))
    return comments + latex.document(labelled)


def report_html(results: Results, options: ReportOptions) -> str:
    """One page that holds its own scripts, so it opens offline."""
    from plotly.offline import get_plotlyjs

    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    body = [
        _tag("h1", "DES Sandbox benchmark"),
        _tag("code", results.command or ""),
        _tag("p", described(results, options)),
    ]
    body.append(_tag("p", f"{results.n_done} of {count(results.study.n_runs, 'run')}. {versions}."))
    for report in Report.each(results, options):
        body += [_tag("h2", report.title), *(_tag("p", note) for note in (*_explanations(report), *report.notes))]
        for key, make in sections_of(report).items():
            section = make()
            body += [_tag("h3", SECTIONS[key]), _tag("p", section.text)]
            if section.figure is not None:
                if key == "ranks":
                    margin = section.figure.layout.margin
                    margin.update(l=WIDER_FONT * margin.l, r=WIDER_FONT * margin.r)
                body.append(
                    section.figure.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False})
                )
            body += [_tag("h4", table.title) + html_table(table) for table in section.tables]
    head = f'<meta charset="utf-8"><title>DES Sandbox benchmark</title><style>{STYLE}</style>'
    return (
        f"<!doctype html><html><head>{head}<script>{get_plotlyjs()}</script></head><body>{''.join(body)}</body></html>"
    )


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>"


def html_table(table: ReportTable) -> str:
    rows = ["".join(_tag("th", str(name)) for name in table.flat.columns)]
    for cells, marks in zip(table.flat.to_numpy(), table.flat_bold.to_numpy(), strict=True):
        pairs = zip(cells, marks, strict=True)
        rows.append("".join(f"<td>{_tag('b', cell)}</td>" if bold else _tag("td", cell) for cell, bold in pairs))
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def ranks_svg(report: Report) -> str:
    return report.diagram.svg(significance.ranks(report).tables[0].caption)


def write_reports(results: Results, options: ReportOptions, folder: Path, all_tables: bool = False) -> list[str]:
    """Write the tables, the report, and a rank diagram for each pool. Returns the files' names."""
    files = {"tables.tex": tables_tex(results, options, all_tables), "report.html": report_html(results, options)}
    for number, report in enumerate(Report.each(results, options), start=1):
        if len(report.diagram.ranks):
            files[_ranks_name(number)] = ranks_svg(report)
    check_replaceable(results, folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_atomically(folder / name, _with_checksum(text.encode(), name))
    return list(files)


def check_replaceable(results: Results, folder: Path) -> None:
    """Raise a `UserError` if a report would replace a file that we did not write, or that was edited since."""
    study = results.study
    diagrams = map(_ranks_name, range(1, 1 + sum(len(study.sizes_of(pool)) for pool in study.pools)))
    for name in ("tables.tex", "report.html", *diagrams):
        if (folder / name).exists() and not _is_ours(folder / name):
            raise UserError(
                f"{folder / name} was not written by this version of DES Sandbox, or has been edited since. "
                "No report was written. Move or delete that file, or choose another folder."
            )


def _ranks_name(number: int) -> str:
    return "ranks.svg" if number == 1 else f"ranks-{number}.svg"


def _with_checksum(content: bytes, name: str) -> bytes:
    content = content.replace(b"\r\n", b"\n")
    remark = f"DES Sandbox replaces this file unless it was edited. {hashlib.sha256(content).hexdigest()[:16]}"
    return content + (f"\n% {remark}\n" if name.endswith(".tex") else f"\n<!-- {remark} -->\n").encode()


def _is_ours(path: Path) -> bool:
    content = path.read_bytes().replace(b"\r\n", b"\n")  # Git changes line endings on Windows
    if content == _with_checksum(content.rsplit(b"\n", 2)[0], path.name):
        return True
    return b"DES Sandbox replaces" not in content and is_earlier_report(path, content)
