"""The rows: where they come from, their classes and their split."""

import numpy as np
import pandas as pd
import streamlit as st

from dessandbox.data.catalog import CATALOG, find_external, how_to_get
from dessandbox.data.dataset import DataError
from dessandbox.data.fetch import fetch_dataset
from dessandbox.data.generators import GENERATORS, IMBALANCE, NOISE, ROWS
from dessandbox.data.splitting import VAL_SHARE, split
from dessandbox.figures import maps
from dessandbox.figures.plane import Plane
from dessandbox.figures.pool import class_sizes
from dessandbox.pool.outputs import encode
from dessandbox.ui import current, display, frame, script, state, text, upload_form, widgets

MAX_POINTS = 2000


def render() -> None:
    name = state.get(current.DATA)
    top, side = st.columns([3, 2], gap="medium")
    with side:
        upload_form.uploader()
    upload = upload_form.settle_draft()
    if upload:
        upload_form.form(upload)

    with top:
        if name in CATALOG and CATALOG[name].source == "external" and not find_external(name):
            offer_to_fetch(name)
            return
        source = current.source()
        data = source.load()
        title = (GENERATORS.get(name) or CATALOG[name]).title if name != "upload" else data.name
        text.heading(title, f"{len(data.y):,} rows, {data.X.shape[1]:,} features, {data.y.nunique()} classes")
        with st.container(horizontal=True, gap="medium"):
            for param in (ROWS, NOISE, IMBALANCE) if name in GENERATORS else (current.MAX_ROWS,):
                widgets.control(param, then=current.forget_rows)
        if source.upload:
            text.bullets(data.notes)

    parts, classes = split(data, source.seed, state.get(VAL_SHARE)), np.unique(np.asarray(data.y))
    state.run().code += [script.data(source, state.get(VAL_SHARE)), "print(data.class_counts, *data.notes, sep='\\n')"]
    state.run().facts.update(
        training_rows=len(parts.y_train), validation_rows=len(parts.y_val), test_rows=len(parts.y_test)
    )
    left, right = st.columns([3, 2], gap="medium")
    with left:
        plane, labels = Plane(parts), parts.y_train[:MAX_POINTS]
        rows = maps.Rows(
            plane.project(parts.X_train[:MAX_POINTS]), encode(labels, classes, len(labels)), classes, "Training row"
        )
        display.map_chart(
            maps.map_figure(plane, maps.rows_layer(rows), height=560), "rows", "The training rows by class"
        )
        projected = f", in a projection that keeps {plane.kept:.0%} of the variance" * (not plane.flat)
        text.note(f"{len(labels):,} training rows{projected}.")
    with right:
        by_part = {"Training": parts.y_train, "Validation": parts.y_val, "Test": parts.y_test}
        counts = pd.DataFrame({part: y.value_counts().reindex(classes, fill_value=0) for part, y in by_part.items()})
        display.chart(
            class_sizes(counts, classes.tolist(), min(420, 110 + 40 * len(classes))),
            "classes",
            "Rows by class and part",
        )
        text.note(
            f"Members learn from the {len(parts.y_train):,} training rows. Methods judge them on the "
            f"{len(parts.y_val):,} validation rows. The {len(parts.y_test):,} test rows are only for scoring."
        )
        if not source.upload:
            st.markdown("**Worth knowing**")
            text.bullets(data.notes)
        if entry := CATALOG.get(name):
            st.caption(f"{text.markdown(entry.credit)}. [Source]({entry.url}). Licence: {entry.licence}.")

    if not upload:
        st.dataframe(data.X.iloc[:8, :50].assign(**{str(data.y.name): data.y}), hide_index=True)
        display.download("Save all rows as CSV", lambda: pd.concat([data.X, data.y], axis="columns"), name)


def offer_to_fetch(name: str) -> None:
    entry = CATALOG[name]
    text.heading(entry.title, "This set is not ours to ship.")
    text.note(f"{entry.credit}. Licence: {entry.licence}.")
    text.lead(how_to_get(name))
    if entry.fetchable and st.button("Fetch it from its publisher", type="primary"):
        try:
            with st.spinner("Downloading"):
                fetch_dataset(name)
        except DataError as error:
            text.error(error)
        else:
            st.rerun()


if __name__ == "__main__":
    frame.hand_over()
