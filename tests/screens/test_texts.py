"""The pages on texts and embeddings, and typing a sentence."""

import numpy as np
import pytest

import dessandbox as ds
from tests.screens.test_own_models import on
from tests.screens.test_pages import VIEWS
from tests.texts import AS_TEXT, fitted_text_pipelines, reviews

REVIEWS = reviews(120)
TYPED = "<b>Great</b>, superb: 100% fine | 好 @ 'x'"


@pytest.fixture(scope="module")
def scene():
    return ds.explore(REVIEWS, "label", pool=fitted_text_pipelines(), reading=AS_TEXT)


@pytest.fixture(scope="module")
def embedded():
    frame = REVIEWS.assign(vector=list(np.random.default_rng(0).normal(size=(120, 4))))
    return ds.explore(frame, "label", size=3, reading=AS_TEXT)


@pytest.mark.parametrize("view", [view for view in VIEWS if "edit=" not in view and "compare_view" not in view])
def test_every_view_opens(scene, embedded, view):
    assert on(scene, view).draw().complaints == []
    assert on(embedded, view).draw().complaints == []


def test_a_typed_sentence_reaches_the_members_the_frames_and_the_script(scene):
    row = int(np.argmax(scene.trial.y_test == "bad"))
    tab = on(scene, f"?row={row}")
    assert tab.facts["prediction"] == "bad"
    tab.set("text", TYPED).draw()
    assert tab.complaints == [] and tab.facts["prediction"] == "good"
    assert tab.frame(f"votes|at-{row}@{tab.view['settings']['edit']}")
    assert "Prediction: good" in tab.printed(scene=scene)
    assert tab.set("text", "").facts["prediction"] == "bad"


@pytest.mark.parametrize("edit", ["0:0.5", "1:tword", pytest.param("0:t" + "a" * 801, id="long")])
def test_a_link_cannot_set_a_part_of_a_text(scene, edit):
    assert "edit must list" in " ".join(on(scene, f"?edit={edit}").complaints)
