"""Groups of rows, described in the data's own columns and units."""

from collections.abc import Sequence

import streamlit as st

from dessandbox.experiment.columns import Segment
from dessandbox.methods.words import count
from dessandbox.ui.views.text import escape


def segment_table(segments: Sequence[Segment]) -> None:
    rows = "".join(
        f"<tr><td>{escape(segment.rule)}<small>{count(segment.rows.sum(), 'test row')}</small></td>"
        f'<td><span class="meter chosen"><i style="width:{segment.share * 7:.2f}rem"></i>'
        f"<b>{segment.share:.0%}</b></span></td></tr>"
        for segment in segments
    )
    st.html(f'<div class="sheet"><table><tr><th>Where</th><th>Chosen for</th></tr>{rows}</table></div>')
