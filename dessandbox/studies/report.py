"""A study's results as sections of words, tables and figures, for the page and for export."""

import html
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from dessandbox.experiment.spec import display_name
from dessandbox.figures import compare, study
from dessandbox.files import write_atomically
from dessandbox.methods.words import count
from dessandbox.studies.presets import PAPER_WEIGHTS, PRESETS
from dessandbox.studies.statistics import ALPHA, Scores, cliques, critical_difference
from dessandbox.studies.store import Results

_PTM = ":k=13:metric=ptm"
PAPER_TABLES = {
    "Table 2: the weight w": [f"{id}:w={w}" for id in ("uwddiv", "wddiv") for w in PAPER_WEIGHTS],
    "Table 3: kinds of diversity": ["div-lacc", "ldiv-lacc", "div-acc", "uwddiv:w=0.9", "wddiv:w=0.9"],
    "Table 4: baselines": [
        *("uwddiv:w=0.9", "wddiv:w=0.9", f"knn{_PTM}", f"knora-e{_PTM}", f"knora-u{_PTM}"),
        *("best", "best-n", "single-svm", "best-ensemble"),
    ],
}
# A preset runs a few methods of ours beside the paper's; the ranks are of the paper's.
_RANKED = {
    PRESETS["pcc-des"].methods: list(PRESETS["pcc-des-sizes"].methods),
    PRESETS["distant-diversity"].methods: PAPER_TABLES["Table 4: baselines"],
}


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figure: Figure | None = None


def default_methods(results: Results) -> list[str]:
    methods = results.study.methods
    return _RANKED.get(methods) or [spec for spec in methods if spec != "oracle"] or list(methods)


class Report:
    """The sections for one pool and size. `against` is the method that wins and gains are counted from."""

    def __init__(
        self, table: pd.DataFrame, pool: str, size: int, methods: list[str], against: str, test: str, measure: str
    ) -> None:
        self.all_sizes = table[table.pool == pool]
        self.table = self.all_sizes[self.all_sizes["size"] == size]
        self.methods, self.against, self.test, self.measure = methods, against, test, measure
        self.scores = Scores.from_table(self.table, methods, measure)
        self.measure_name = measure.replace("_", " ")

    @property
    def sections(self) -> dict[str, Callable[[], Section]]:
        found = {
            "ranks": self.ranks,
            "scores": self.means,
            "wins": self.wins,
            "gain": self.gain,
            "selected": self.selected,
        }
        if self.all_sizes["size"].nunique() > 1:
            found["sizes"] = self.sizes
        if any(set(specs) <= set(self.table.spec) for specs in PAPER_TABLES.values()):
            found["tables"] = self.paper_tables
        return found

    def ranks(self) -> Section:
        scores, ranks = self.scores, self.scores.ranks.rename(display_name)
        n_datasets, n_methods = scores.complete.shape
        text = f"Average ranks by {self.measure_name} over {count(n_datasets, 'data set')}; 1 is best. "
        difference = None
        if left_out := scores.means.index.difference(scores.complete.index).tolist():
            text += f"Left out, because a method failed there: {', '.join(left_out)}. "
        if (p := scores.friedman_p) is None:
            text += scores.friedman_obstacle
        else:
            difference = critical_difference(n_methods, n_datasets)
            text += (
                f"The Friedman test finds {'a' if p < ALPHA else 'no'} difference (p = {p:.2g}). A bar joins methods "
                f"that the Nemenyi test cannot tell apart: their ranks are within {difference:.3f}."
            )
        bars = [] if difference is None else cliques(ranks, difference)
        figure = study.rank_diagram(ranks, difference, bars) if len(ranks) else None
        return Section("Ranks", text, {"Average ranks": ranks.round(2).rename_axis("Method").to_frame("Rank")}, figure)

    def means(self) -> Section:
        means, deviations = self.scores.means, self.scores.deviations
        cells = means.map("{:.3f}".format) + deviations.map(lambda sd: "" if np.isnan(sd) else f" ± {sd:.3f}")
        cells = cells.where(means.notna(), "failed")
        if len(complete := self.scores.complete) > 1:
            cells.loc[f"Mean of {len(complete)}"] = complete.mean().map("{:.3f}".format)
        text = f"The mean {self.measure_name} over the splits, and its standard deviation."
        return Section("Scores", text, {"Mean and standard deviation": _labelled(cells.fillna("failed"))})

    def wins(self) -> Section:
        counts = self.scores.win_tie_loss(self.against, self.test).rename(display_name).rename_axis("Method")
        test = (
            "corrected resampled t-test" if self.test == "corrected" else "plain paired t-test, which is too generous"
        )
        text = (
            f"On how many data sets each method beats {display_name(self.against)}, ties with it or loses, "
            f"at p < {ALPHA} by the {test}. A test needs two splits or more."
        )
        return Section("Win, tie, loss", text, {"Win, tie, loss": counts}, study.win_tie_loss(counts))

    def gain(self) -> Section:
        means = self.scores.means
        gains = means.drop(columns=self.against).rsub(means[self.against], axis="index").rename(columns=display_name)
        pools = self.table.drop_duplicates(["dataset", "run"]).groupby("dataset")[["member_error", "kappa"]].mean()
        axes = pd.DataFrame({"Members' mean error": pools.member_error, "Diversity (1 − kappa)": 1 - pools.kappa})
        text = (
            f"The gain of {display_name(self.against)} over each other method, a point for each data set. "
            f"The members' mean test error is {pools.member_error.mean():.3f} over all data sets."
        )
        table = axes.join(gains).round(3).rename_axis("Data set")
        return Section("Gain", text, {"Pool and gain": table}, study.gains(axes, gains))

    def selected(self) -> Section:
        means = Scores.from_table(self.table, self.methods, "mean_selected").means.dropna(axis="columns", how="all")
        sizes = {
            display_name(spec): np.hstack(self.table.selected[self.table.spec == spec].dropna().tolist())
            for spec in means
        }
        means.loc["Mean"] = means.mean()
        text = "How many members are selected for a test instance, where selection decides."
        figure = compare.size_histograms(sizes, int(self.table["size"].max())) if sizes else None
        return Section("Number selected", text, {"Mean number selected": _labelled(means.round(1))}, figure)

    def sizes(self) -> Section:
        by_size = {
            size: Scores.from_table(rows, self.methods, self.measure).complete
            for size, rows in self.all_sizes.groupby("size")
        }
        shared = set.intersection(*(set(means.index) for means in by_size.values()))
        table = pd.DataFrame({size: means.loc[sorted(shared)].mean() for size, means in by_size.items()}).T
        table = _labelled(table.round(3), "Members")
        text = (
            f"Mean {self.measure_name} against the size of the pool, "
            f"over the {count(len(shared), 'data set')} with every size."
        )
        return Section("Pool size", text, {"By pool size": table}, study.by_pool_size(table, self.measure_name))

    def paper_tables(self) -> Section:
        tables = {}
        for title, specs in PAPER_TABLES.items():
            if set(specs) <= set(self.table.spec):
                means = Scores.from_table(self.table, specs, self.measure).means
                means.loc["Mean"] = means.mean(skipna=False)
                tables[title] = means.round(3).rename_axis(index="Data set", columns=None)
        return Section(
            "The paper's tables", "The distant-diversity paper's tables, with the figures measured here.", tables
        )


def _labelled(table: pd.DataFrame, rows: str = "Data set") -> pd.DataFrame:
    return table.rename(columns=display_name).rename_axis(index=rows, columns=None)


def _reports(results: Results) -> Iterator[tuple[str, Report]]:
    table, methods = results.table(), default_methods(results)
    for pool, size in table[["pool", "size"]].drop_duplicates().itertuples(index=False):
        yield (
            results.study.pool_title(pool, size),
            Report(table, pool, size, methods, methods[0], results.study.test, "accuracy"),
        )


def summary(results: Results) -> str:
    parts = []
    for title, report in _reports(results):
        ranks = report.ranks()
        tables = [*report.means().tables.values(), *ranks.tables.values()]
        parts += [title, tables[0].to_string(), ranks.text.partition(" A bar")[0], tables[1].to_string()]
        parts += report.scores.notes
    return "\n\n".join(parts)


def latex(results: Results) -> str:
    parts = ["% Needs \\usepackage{booktabs}."]
    for title, report in _reports(results):
        for section in report.sections.values():
            for name, table in section().tables.items():
                safe = table.reset_index().style.hide().format(escape="latex", precision=3, na_rep="--")
                caption = f"{name}: {title}".replace("_", r"\_")
                parts.append(safe.format_index(escape="latex", axis="columns").to_latex(caption=caption, hrules=True))
    return "\n".join(parts).replace("±", r"$\pm$").replace("−", "$-$")


def html_report(results: Results) -> str:
    """One page that holds its own scripts, so it opens offline."""
    from plotly.offline import get_plotlyjs

    def tag(name: str, text: str) -> str:
        return f"<{name}>{html.escape(text)}</{name}>"

    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    body = [tag("h1", "DES Sandbox benchmark"), tag("code", results.command or "")]
    body.append(tag("p", f"{len(results.records)} of {count(len(results.study.runs()), 'run')}. {versions}."))
    for title, report in _reports(results):
        body += [tag("h2", title), *(tag("p", note) for note in report.scores.notes)]
        for section in (make() for make in report.sections.values()):
            body += [tag("h3", section.title), tag("p", section.text)]
            if section.figure is not None:
                body.append(
                    section.figure.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False})
                )
            body += [tag("h4", name) + table.to_html(border=0, na_rep="-") for name, table in section.tables.items()]
    style = "body{font:15px sans-serif;max-width:75rem;margin:2rem auto}td,th{padding:.2rem .6rem;text-align:right}"
    head = f'<meta charset="utf-8"><title>DES Sandbox benchmark</title><style>{style}</style>'
    return (
        f"<!doctype html><html><head>{head}<script>{get_plotlyjs()}</script></head><body>{''.join(body)}</body></html>"
    )


def write_reports(results: Results, folder: Path) -> None:
    write_atomically(folder / "tables.tex", latex(results).encode())
    write_atomically(folder / "report.html", html_report(results).encode())
