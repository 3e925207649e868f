"""The rows: where they come from, their classes and their split."""

import pages  # noqa: F401  # first of all
from pages._data import upload_form

import numpy as np
import pandas as pd
import streamlit as st

from dessandbox.data.catalog import CATALOG, dataset_titles, find_external, how_to_get
from dessandbox.data.dataset import DataError
from dessandbox.data.fetch import fetch_dataset
from dessandbox.data.generators import GENERATORS, IMBALANCE, NOISE, ROWS
from dessandbox.experiment import links, script
from dessandbox.experiment.plane import Plane, default_columns
from dessandbox.experiment.scene import part_of
from dessandbox.figures.pool import class_sizes
from dessandbox.methods.words import count
from dessandbox.stage import maps
from dessandbox.ui import shell
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import charts, stage, text

MAX_POINTS = 2000


def render() -> None:
    name = current.data_id()
    left, right = st.columns([3, 2], gap="medium")
    with right:
        upload = upload_form.render()

    with left:
        if name in CATALOG and CATALOG[name].source == "external" and not find_external(name):
            offer_to_fetch(name)
            return
        setup = current.setup()
        data = current.dataset(setup)
        sizes = f"{count(len(data.y), 'row')}, {count(data.X.shape[1], 'feature')}"
        text.heading(dataset_titles().get(name, data.name), f"{sizes}, {count(data.y.nunique(), 'class', 'classes')}")
    with right, st.container(horizontal=True, gap="medium"):
        params = (ROWS, NOISE, IMBALANCE) if name in GENERATORS else [links.max_rows_param(current.supplied(), name)]
        for param in params:
            widgets.control(param, then=current.forget_rows)

    parts, classes = current.split(setup), np.unique(np.asarray(data.y))
    state.run().code += [
        script.of_setup(setup),
        "data = setup.dataset()\nprint(data.class_counts, *data.notes, sep='\\n')",
    ]
    state.run().facts.update(
        training_rows=len(parts.y_train), validation_rows=len(parts.y_val), test_rows=len(parts.y_test)
    )
    with left:
        part = "training" if len(parts.y_train) else "validation"
        plane, (raw, labels) = (
            Plane(parts, default_columns(parts)),
            (rows[:MAX_POINTS] for rows in part_of(parts, part)),
        )
        rows = maps.rows(plane.project(raw), np.searchsorted(classes, labels), f"{part.capitalize()} row")
        about = f"{count(len(labels), f'{part} row')}. {plane.caveat}"
        stage.picture("map", maps.still_map(plane, classes, rows, about=about))
    with right:
        by_part = {"Training": parts.y_train, "Validation": parts.y_val, "Test": parts.y_test}
        counts = pd.DataFrame({part: y.value_counts().reindex(classes, fill_value=0) for part, y in by_part.items()})
        charts.chart(
            class_sizes(counts, classes.tolist(), min(420, 110 + 40 * len(classes))),
            "classes",
            "Rows by class and part",
            main=False,
        )
        learning = f"Members learn from {count(len(parts.y_train), 'training row')}."
        text.note(
            f"{'Your models are fitted already.' if setup.has_fitted_models else learning} Methods judge them on "
            f"{count(len(parts.y_val), 'validation row')}. Scoring alone uses {count(len(parts.y_test), 'test row')}."
        )
        said = tuple(precaution.sentence for precaution in data.precautions) if upload else ()
        if notes := [note for note in data.notes if not note.startswith(said)]:
            st.markdown("**How the file was read**" if upload else "**Worth knowing**")
            text.bullets(notes)
        if entry := CATALOG.get(name):
            st.caption(f"{text.markdown(entry.credit)}. [Source]({entry.url}). Licence: {entry.licence}.")

    if upload:
        text.note("The first rows, as the file has them")
        st.dataframe(upload.columns().preview(10), hide_index=True)
    else:
        st.dataframe(data.X.iloc[:8, :50].assign(**{str(data.y.name): data.y}), hide_index=True)
        charts.download("Save all rows as CSV", lambda: pd.concat([data.X, data.y], axis="columns"), name)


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
    shell.hand_over()
