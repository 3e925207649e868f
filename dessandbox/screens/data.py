"""The rows: where they come from, their classes and their split."""

import math
from functools import partial

import numpy as np
import pandas as pd

from dessandbox.data.catalog import CATALOG, dataset_titles, how_to_get, not_fetched
from dessandbox.data.dataset import PARTS, Dataset, UnfinishedDrawingError
from dessandbox.data.drawing import DRAWN
from dessandbox.data.generators import GENERATORS
from dessandbox.data.splitting import Split
from dessandbox.experiment import script
from dessandbox.experiment.inputs import DataFile
from dessandbox.experiment.plane import Plane, default_columns
from dessandbox.experiment.setup import Setup
from dessandbox.figures.pool import class_sizes
from dessandbox.methods.words import count
from dessandbox.screens import painting, scenes, setups
from dessandbox.screens.blocks import (
    Button,
    Chart,
    DataTable,
    Html,
    Slot,
    Text,
    bullets,
    change,
    escape,
    heading,
    lead,
    note,
)
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import UPLOAD
from dessandbox.screens.setup_bar import within_reach
from dessandbox.screens.stage import hand, maps
from dessandbox.screens.stage.frames import has_few_rows
from dessandbox.screens.stage.packing import Content

MAX_POINTS = 2000


def fill(screen: Screen) -> None:
    link = screen.link
    left, right = screen.columns(3, 2)
    name = setups.arguments(link)["data"].id
    with screen.inside(right):
        screen.add(Slot("upload", (link.shows("upload"),)))
        if name != DRAWN:
            _add_settings(screen, name)  # first, so that they stay when they cause an error
    with screen.inside(left):
        if name in not_fetched():
            _offer_to_fetch(screen, name)
            return
        setup = setups.setup(link)
        data = scenes.dataset(setup)
        sizes = (
            count(len(data.y), "row"),
            count(data.n_features, "feature"),
            count(data.y.nunique(), "class", "classes"),
        )
        screen.add(heading(dataset_titles().get(name, data.name), ", ".join(sizes)))
        if name in GENERATORS and link.shows("tools"):
            _offer_to_draw(screen)
        screen.code += [
            script.of_setup(setup),
            "data = setup.dataset()\nprint(data.class_counts, *data.notes, sep='\\n')",
        ]
        screen.facts.update(points=len(data.y), classes=data.y.nunique())
        if setup.is_drawn:
            painter = hand.data_painter(painting.drawing(link)) | {"tools": link.shows("tools")}
            screen.picture("painter", lambda: painter, "data")
        try:
            parts = scenes.split(setup)
        except UnfinishedDrawingError as hint:
            screen.facts.update({f"{part}_rows": int(np.sum(data.parts == part)) for part in PARTS})
            right.blocks.append(Text("info", str(hint)))
            return
        screen.facts.update({f"{part}_rows": len(parts.part(part)[1]) for part in PARTS})
        if not setup.is_drawn and parts.encoder.names:
            screen.picture("map", partial(_rows_map, data, parts))
    with screen.inside(right):
        _add_part_sizes(screen, setup, data, parts)
        _add_notes(screen, name, data)
    if not link.shows("details"):
        return
    if name == UPLOAD and isinstance(file := setup.data, DataFile):
        screen.add(note("The first rows, as the file has them"), DataTable(lambda: file.columns().preview()))
    else:
        screen.add(DataTable(lambda: data.X.iloc[:8, :50].assign(**{str(data.y.name): data.y})))
        screen.download("Save all rows as CSV", f"{name}.csv", lambda: pd.concat([data.X, data.y, data.parts], axis=1))


def _add_settings(screen: Screen, name: str) -> None:
    with screen.group():
        for setting in ("rows", "noise", "imbalance") if name in GENERATORS else ("max_rows",):
            screen.control(setting)


def _offer_to_draw(screen: Screen) -> None:
    """Above the map, so that on a phone the canvas takes its place in view."""
    about = "Paint more points on these, or erase some."
    with screen.group(align="center"):
        screen.add(Button("Draw by hand", change(data=DRAWN), help="Paint a data set of your own.", icon="brush"))
        screen.add(Button("Edit these points", {"do": "copy-points"}, "tertiary", about))


def _rows_map(data: Dataset, parts: Split) -> Content:
    plane, classes = Plane(parts, default_columns(parts)), data.classes
    if has_few_rows(parts):
        rows, about = maps.every_row(plane, parts, classes), "Every row."
    else:
        part = "training" if len(parts.y_train) else "validation"
        # Evenly spread, since parts that a file names keep its order, which may go by class.
        raw, labels = (rows[:: math.ceil(len(rows) / MAX_POINTS)] for rows in parts.part(part))
        rows = maps.rows(plane.project(raw), np.searchsorted(classes, labels), f"{part.capitalize()} row")
        about = f"{count(len(labels), f'{part} row')}."
    return maps.still_map(plane, classes, rows, about=f"{about} {plane.caveat}")


def _add_part_sizes(screen: Screen, setup: Setup, data: Dataset, parts: Split) -> None:
    classes = data.classes
    by_part = {"Training": parts.y_train, "Validation": parts.y_val, "Test": parts.y_test}
    counts = pd.DataFrame({part: y.value_counts().reindex(classes, fill_value=0) for part, y in by_part.items()})
    figure = partial(class_sizes, counts, classes.tolist(), min(420, 110 + 40 * len(classes)))
    learning = f"Members learn from {count(len(parts.y_train), 'training row')}."
    if setup.cross_fit:
        learning = "Members are cross-fitted: each is trained five times, leaving out a fifth of the validation rows."
    screen.add(
        Chart("classes", "Rows by class and part", figure, main=False),
        note(
            f"{'The models are fitted already.' if setup.has_fitted_models else learning} Methods judge them on "
            f"{count(len(parts.y_val), 'validation row')}. Scores come from {count(len(parts.y_test), 'test row')}."
        ),
    )
    if data.parts is not None:
        screen.add(note("The seed does not move rows out of their named parts."))
    elif not setup.has_fitted_models:
        screen.control(within_reach(screen.link.params["test_share"], setup.val_share, screen.link.get("test_share")))


def _add_notes(screen: Screen, name: str, data: Dataset) -> None:
    said = tuple(precaution.sentence for precaution in data.precautions) if name == UPLOAD else ()  # by the form
    # The page has its own controls in place of the notes' remedies.
    if notes := [text.sentence for text in data.notes if text.sentence not in said]:
        screen.add(Html(f"<b>{'How the file was read' if name == UPLOAD else 'Worth knowing'}</b>"), bullets(notes))
    if entry := CATALOG.get(name):
        source = f'<a href="{escape(entry.url)}" target="_blank" rel="noreferrer">Source</a>'
        screen.add(Html(f'<p class="note">{escape(entry.credit)}. {source}. Licence: {escape(entry.licence)}.</p>'))


def _offer_to_fetch(screen: Screen, name: str) -> None:
    entry = CATALOG[name]
    screen.add(heading(entry.title, "This data set is not included, and must be downloaded."))
    screen.add(note(f"{entry.credit}. Licence: {entry.licence}."), lead(how_to_get(name)))
    if entry.fetchable:
        screen.add(Slot("fetch", (name,)))
