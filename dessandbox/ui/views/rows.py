"""Rows in the data's own columns and units."""

from collections.abc import Hashable, Sequence

import pandas as pd
import streamlit as st

from dessandbox.experiment.columns import Segment, as_shown, nearest_rows
from dessandbox.experiment.scene import Instance, Scene
from dessandbox.methods.evidence import Evidence
from dessandbox.methods.words import count
from dessandbox.ui.views.text import chip, escape, note

MAX_COLUMNS, MAX_NEIGHBOURS = 12, 25


def with_neighbours(scene: Scene, instance: Instance, evidence: Evidence, axes: Sequence[Hashable]) -> None:
    """The instance, with what was changed marked, above the validation rows that the method read."""
    changed, (rows, _) = scene.changed_columns(instance), nearest_rows(evidence)
    every = [*changed, *axes, *scene.relevant_columns(), *scene.parts.encoder.unused]
    columns = list(dict.fromkeys(every))[:MAX_COLUMNS]

    def line(name: str, label: object, row: pd.DataFrame, marked: Sequence[Hashable] = ()) -> str:
        cells = [f"<th>{name}</th><td>{'?' if label is None else chip(label, scene.code_of(label))}</td>"]
        for column in columns:
            value = escape(as_shown(row[column].iloc[0])[:30])
            if column in marked:
                before = escape(as_shown(scene.parts.raw_test[column].iloc[instance.row])[:30])
                value = f"<mark>{value}</mark> <s>{before}</s>"
            cells.append(f"<td>{value}</td>")
        return "".join(cells)

    head = "".join(f"<th>{escape(str(name)[:30])}</th>" for name in ("", scene.data.y.name or "class", *columns))
    body = [f'<tr class="best">{line(instance.name, scene.truth(instance), scene.raw_row(instance), changed)}</tr>']
    for place, row in enumerate(rows[:MAX_NEIGHBOURS], start=1):
        body.append(f"<tr>{line(f'Neighbour {place}', scene.trial.y_val[row], scene.parts.raw_val.iloc[[row]])}</tr>")
    st.html(f'<div class="sheet rows" tabindex="0"><table><tr>{head}</tr>{"".join(body)}</table></div>')

    remarks = []
    if not len(rows):
        remarks.append("This method looks at no neighbours.")
    elif len(rows) > MAX_NEIGHBOURS:
        remarks.append(f"The nearest {MAX_NEIGHBOURS} of the {len(rows):,} rows that count.")
    if len(columns) < scene.data.X.shape[1]:
        remarks.append(f"{len(columns)} of {scene.data.X.shape[1]:,} columns, those that say most about the class.")
    if remarks:
        note(" ".join(remarks))


def segment_table(segments: Sequence[Segment]) -> None:
    rows = "".join(
        f"<tr><td>{escape(segment.rule)}<small>{count(segment.rows.sum(), 'test row')}</small></td>"
        f'<td><span class="meter chosen"><i style="width:{segment.share * 7:.2f}rem"></i>'
        f"<b>{segment.share:.0%}</b></span></td></tr>"
        for segment in segments
    )
    st.html(f'<div class="sheet"><table><tr><th>Where</th><th>Chosen for</th></tr>{rows}</table></div>')
