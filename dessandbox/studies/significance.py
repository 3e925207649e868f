"""The sections of a report that rank and test. None of them has the oracle."""

import pandas as pd

from dessandbox.figures import study
from dessandbox.methods.words import count
from dessandbox.studies.report import TEST_NAMES, Report, Section, joined
from dessandbox.studies.statistics import ALPHA, critical_difference
from dessandbox.studies.tables import best_in_row, fixed, p_value

MOST_NAMED = 4
TESTS_ACROSS = {"sign": "Sign test", "wilcoxon": "Wilcoxon", "ranks": "Ranks"}


def ranks(report: Report) -> Section:
    scores, diagram = report.scores, report.diagram
    text = f"Average ranks by {report.measure.noun} over {count(len(scores.complete), 'data set')}; 1 is best. "
    if left_out := scores.means.index.difference(scores.complete.index).tolist():
        text += f"Left out, because a method has no score there: {', '.join(left_out)}. "
    test = scores.omnibus
    if test is None:
        text += scores.omnibus_obstacle
    else:
        p = "p < 0.001" if test.p < 0.001 else f"p = {p_value(test.p)}"
        found = "a difference" if scores.differ else "no difference"
        text += f"The Friedman test finds {found} (Iman and Davenport's F{test.df} = {test.f:.2f}, {p})."

    values = diagram.ranks.rename_axis("Method").to_frame("Rank")
    table = report.captioned("Average ranks", text, values.map(fixed(2)), best_in_row(values.T, -1).T)
    if values.empty:
        return Section(text, [table])
    if scores.differ:
        text += " A bar joins methods that the Nemenyi test cannot tell apart."
    return Section(text, [table], diagram.figure(), _finding(report))


def _finding(report: Report) -> str:
    """The ranks in plain words."""
    scores, ranks = report.scores, report.diagram.ranks
    over = f"by {report.measure.noun} over {count(len(scores.complete), 'data set')}"
    if left_out := len(scores.means) - len(scores.complete):
        over += f" ({left_out} more left out, where a method has no score)"
    first = ranks.index[ranks == ranks.min()].tolist()
    if len(ranks) == 1:
        return f"Only {first[0]} is ranked {over}."
    if len(first) == len(ranks):
        return f"The methods rank alike {over}."

    text = f"Of these {len(ranks)} methods, {joined(first)} {'rank' if len(first) > 1 else 'ranks'} first {over}."
    if scores.omnibus is None:
        return f"{text} There are too few data sets or methods to test whether this order is chance."
    reach = ranks.min() + critical_difference(len(ranks), len(scores.complete))
    behind = ranks.index[ranks > reach].tolist()
    if not (scores.differ and behind):
        return f"{text} But the gaps are small enough to be chance."

    close = ranks.index[ranks <= reach].drop(first).tolist()
    text += f" That is clearly ahead of {_named_or_counted(behind)}"
    text += f", but the lead over {_named_or_counted(close)} may be chance." if close else "."
    if report.diagram.cliques:
        text += " A bar joins methods that are too close to tell apart."
    return text


def _named_or_counted(names: list[str]) -> str:
    return joined(names) if len(names) <= MOST_NAMED else f"{len(names)} of them"


def tests(report: Report) -> Section:
    found = report.scores.against(report.against).rename(report.names).rename_axis("Method")
    counts = found[["better", "level", "worse"]].map(fixed(0)).agg(" / ".join, axis="columns")
    cells = pd.DataFrame({"Lead": found.gain.map(fixed(3, "+")), "Better / tied / worse": counts})
    bold = pd.DataFrame(False, index=cells.index, columns=cells.columns)
    for test, heading in TESTS_ACROSS.items():
        if test == "ranks" and not report.scores.differ:
            continue
        cells[heading] = found[test].map(p_value)
        bold[heading] = False
        cells[f"{heading}, Holm"] = found[f"{test}_holm"].map(p_value)
        bold[f"{heading}, Holm"] = found[f"{test}_holm"] < ALPHA
    text = (
        f"Each method against {report.control}, by {report.measure.noun} over the data sets: its mean lead, how often "
        f"it is better, and two-sided p-values. Those with Holm's correction are bold if under {ALPHA}."
    )
    if len(report.scores.means) < 6:
        text += " With under six data sets, neither the sign test nor Wilcoxon's can find a difference."
    return Section(text, [report.captioned("Tests across data sets", text, cells, bold)])


def wins(report: Report) -> Section:
    marks = report.marks.rename(columns=report.names)
    kinds = {"wins": marks == 1, "ties": marks == 0, "losses": marks == -1, "not tested": marks.isna()}
    counts = pd.DataFrame({kind: found.sum() for kind, found in kinds.items()}).rename_axis("Method")
    test = TEST_NAMES[report.options.test]
    if report.options.test == "paired":
        test += ", which finds too many differences"
    text = (
        f"On how many data sets each method beats {report.control} in {report.measure.noun}, ties with it or loses, "
        f"at p < {ALPHA} by the {test}. A test needs two splits or more."
    )
    table = report.captioned("Win, tie, loss", text, counts.astype(str))
    return Section(f"{text} {report.about_named_rows}".strip(), [table], study.win_tie_loss(counts))
