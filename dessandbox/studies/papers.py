"""What the reports of the papers' studies show: which methods they rank, and the distant-diversity paper's tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from dessandbox.experiment.spec import brief_name, display_name
from dessandbox.methods.measures import MEASURES
from dessandbox.studies.presets import AUTHORS_METHODS, PAPER_KS, PAPER_WEIGHTS, PCC_DES_METHODS, PRESETS, distant
from dessandbox.studies.statistics import Scores
from dessandbox.studies.tables import ReportTable, best_in_row, fixed

_PTM = ":k=13:metric=ptm"
_PROPOSED = {"uwddiv:w=0.9": "UwDDiv", "wddiv:w=0.9": "WDDiv"}
_BASELINES = {f"knn{_PTM}": "k-NN", f"knora-e{_PTM}": "KNORA-E", f"knora-u{_PTM}": "KNORA-U"}
_BASELINES |= {id: display_name(id) for id in ("best", "best-n", "single-svm", "best-ensemble")}
# Each table's methods, with the headings of their columns.
TABLES = {
    "Table 2, unweighted: the weight w": {f"uwddiv:w={w}": f"w = {w}" for w in PAPER_WEIGHTS},
    "Table 2, weighted: the weight w": {f"wddiv:w={w}": f"w = {w}" for w in PAPER_WEIGHTS},
    "Table 3: kinds of diversity": {"div-lacc": "Div+LAcc", "ldiv-lacc": "LDiv+LAcc", "div-acc": "Div+Acc"} | _PROPOSED,
    "Table 4: baselines": _PROPOSED | _BASELINES,
}
SWEEP = {distant(k, w): (k, f"w = {w}") for k in PAPER_KS for w in PAPER_WEIGHTS}
_USUAL_DYNAMIC = ("knora-e", "knora-u", "meta-des", "pcc-des")
# A preset runs more methods than its question is about.
_RANKED = {
    PRESETS["pcc-des"].methods: PCC_DES_METHODS,
    PRESETS["gate-held-out"].methods: (*PRESETS["gate-held-out"].methods[:4], "ensemble", "best", *_USUAL_DYNAMIC),
    PRESETS["pcc-des-authors"].methods: AUTHORS_METHODS,
    tuple(spec for spec in PRESETS["distant-diversity"].methods if ":k=" not in spec or _PTM in spec): (
        *(_PROPOSED | _BASELINES),
    ),
}


def usual_methods(methods: tuple[str, ...]) -> tuple[str, ...]:
    """The methods that a study's report opens on."""
    # The sweep over k is left out of the key, so that a study without it opens on the same methods.
    key = tuple(spec for spec in methods if spec not in SWEEP or SWEEP[spec][0] == 13)
    return _RANKED.get(key, methods)


def in_tables(methods: Sequence[str]) -> tuple[str, ...]:
    """The methods of those of the paper's tables for which a study has all the runs."""
    tables = [*map(list, TABLES.values()), list(SWEEP)]
    return tuple(spec for specs in tables if set(specs) <= set(methods) for spec in specs)


def sets_and_pools(datasets: Mapping[str, Mapping[str, Any]], pools: pd.DataFrame) -> ReportTable:
    """The paper's Table 1, from the data sets' facts and the mean figures of their `pools`."""
    facts = pd.DataFrame.from_dict({brief_name(name): one for name, one in datasets.items()}, orient="index")
    facts = facts.loc[pools.index]
    cells = {
        "Rows": facts.rows.map(fixed(0)),
        "Features": facts.features.map(fixed(0)),
        "Class ratio": facts.classes.map(lambda rows: min(rows.values()) / max(rows.values())).map(fixed(2)),
        "Members kept, %": (100 * pools.members / pools["size"]).map(fixed(0)),
        "Disagreement": pools.disagreement.map(fixed(3)),
    }
    caption = "The data sets, the members that beat chance, and how often two of those disagree on the test rows."
    return ReportTable("Table 1: the sets and pools", caption, pd.DataFrame(cells).rename_axis("Data set"))


def score_tables(table: pd.DataFrame, measure: str) -> Iterator[ReportTable]:
    """The paper's Tables 2 to 4 and its sweep over k, as far as one pool's rows of `Results.table()` cover them."""
    noun, sign, present = MEASURES[measure].noun, MEASURES[measure].sign, set(table.spec)
    for title, columns in TABLES.items():
        if columns.keys() <= present:
            means = Scores.from_table(table, list(columns), measure).means.rename(columns=columns)
            means.loc["Mean"] = means.mean(skipna=False)
            cells = means.map(fixed(3)).rename_axis(index="Data set", columns=None)
            caption = f"{title.partition(', ')[2] or title.partition(': ')[2]}".capitalize()
            yield ReportTable(title, f"{caption}. Mean {noun}; the best is bold.", cells, best_in_row(means, sign))
    if SWEEP.keys() <= present:
        means = Scores.from_table(table, list(SWEEP), measure).complete.mean().reindex(list(SWEEP))
        means = means.set_axis(pd.MultiIndex.from_tuples(SWEEP.values())).unstack(sort=False).rename_axis("k")
        caption = f"Unweighted distant diversity by k and w. Mean {noun} over the data sets; the best is bold."
        yield ReportTable("The sweep over k", caption, means.map(fixed(3)), best_in_row(means, sign))
