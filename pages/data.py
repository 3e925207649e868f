"""The rows: where they come from, their classes and their split."""

import pages  # noqa: F401  # first of all
from pages._data import painting, upload_form

import math

import numpy as np
import pandas as pd
import streamlit as st

from dessandbox.data.catalog import CATALOG, dataset_titles, find_external, how_to_get
from dessandbox.data.dataset import PARTS, DataError, Dataset, UnfinishedDrawingError
from dessandbox.data.fetch import fetch_dataset
from dessandbox.data.generators import GENERATORS, IMBALANCE, NOISE, ROWS
from dessandbox.data.splitting import TEST_SHARE, Split
from dessandbox.experiment import links, script
from dessandbox.experiment.plane import Plane, default_columns
from dessandbox.experiment.scene import part_of
from dessandbox.experiment.setup import Setup
from dessandbox.figures.pool import class_sizes
from dessandbox.methods.words import count
from dessandbox.stage import maps
from dessandbox.stage.pieces import has_few_rows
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
        if setup.is_drawn:
            painting.easel()
    if not setup.is_drawn:
        with right:
            settings(name)

    state.run().code += [
        script.of_setup(setup),
        "data = setup.dataset()\nprint(data.class_counts, *data.notes, sep='\\n')",
    ]
    state.run().facts.update(points=len(data.y), classes=data.y.nunique())
    try:
        parts = current.split(setup)
    except UnfinishedDrawingError as hint:
        state.run().facts.update({f"{part}_rows": int(np.sum(data.parts == part)) for part in PARTS})
        right.info(str(hint), icon=":material/brush:")
        return
    state.run().facts.update({f"{part}_rows": len(part_of(parts, part)[1]) for part in PARTS})
    if not setup.is_drawn:
        with left:
            rows_map(data, parts)
    with right:
        part_sizes(setup, data, parts)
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
        charts.download("Save all rows as CSV", lambda: pd.concat([data.X, data.y, data.parts], axis="columns"), name)


def settings(name: str) -> None:
    with st.container(horizontal=True, gap="medium"):
        params = (ROWS, NOISE, IMBALANCE) if name in GENERATORS else [links.max_rows_param(current.supplied(), name)]
        for param in params:
            widgets.control(param, then=current.forget_rows)
    painting.offer(name)


def rows_map(data: Dataset, parts: Split) -> None:
    plane, classes = Plane(parts, default_columns(parts)), data.classes
    if has_few_rows(parts):
        rows, about = maps.every_row(plane, parts, classes), "Every row."
    else:
        part = "training" if len(parts.y_train) else "validation"
        # Evenly spread, since parts that a file names keep its order, which may go by class.
        raw, labels = (rows[:: math.ceil(len(rows) / MAX_POINTS)] for rows in part_of(parts, part))
        rows = maps.rows(plane.project(raw), np.searchsorted(classes, labels), f"{part.capitalize()} row")
        about = f"{count(len(labels), f'{part} row')}."
    stage.picture("map", maps.still_map(plane, classes, rows, about=f"{about} {plane.caveat}"))


def part_sizes(setup: Setup, data: Dataset, parts: Split) -> None:
    classes = data.classes
    by_part = {"Training": parts.y_train, "Validation": parts.y_val, "Test": parts.y_test}
    counts = pd.DataFrame({part: y.value_counts().reindex(classes, fill_value=0) for part, y in by_part.items()})
    figure = class_sizes(counts, classes.tolist(), min(420, 110 + 40 * len(classes)))
    charts.chart(figure, "classes", "Rows by class and part", main=False)
    learning = f"Members learn from {count(len(parts.y_train), 'training row')}."
    if setup.cross_fit:
        learning = "Members are cross-fitted: each fit lacks a fifth of the validation rows."
    text.note(
        f"{'Your models are fitted already.' if setup.has_fitted_models else learning} Methods judge them on "
        f"{count(len(parts.y_val), 'validation row')}. Scoring alone uses {count(len(parts.y_test), 'test row')}."
    )
    if data.parts is None and not setup.has_fitted_models:
        widgets.control(links.within_reach(TEST_SHARE, setup.val_share), then=current.forget_rows)
    if data.parts is not None:
        text.note("The seed does not move rows out of their named parts. Repeated splits, after the first, do.")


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
