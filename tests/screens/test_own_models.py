"""Every page on a scene that `serve` hosts."""

from urllib.parse import urlencode

import pytest

import dessandbox as ds
from dessandbox.errors import ReadingWarning
from dessandbox.screens.setups import hosted_settings
from tests.own import fitted_pipelines, passengers, pipelines
from tests.screens.test_pages import VIEWS
from tests.tabs import Tab


def of_passengers(**settings):
    with pytest.warns(ReadingWarning, match="Left out 'name'"):
        return ds.explore(*passengers(), method="knora-u:k=5", **settings)


SCENES = {
    "fitted": lambda: of_passengers(pool=fitted_pipelines(), seed=2),
    "unfitted": lambda: of_passengers(pool=pipelines()),
}


@pytest.fixture(scope="module", params=SCENES)
def scene(request):
    return SCENES[request.param]()


def on(scene, view=""):
    page, _, query = view.partition("?")
    return Tab(f"{page}?{urlencode(hosted_settings(scene.cached))}&{query}", scene)


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_opens(scene, view):
    tab = on(scene, view).draw()
    assert tab.complaints == [] and "<b>Cork" not in tab.words


def test_the_app_agrees_with_the_script(scene):
    tab = on(scene)
    assert tab.facts["accuracy"] == scene.compare().accuracy["knora-u:k=5"]
    assert "forest" in tab.frame("info")["members"]
    assert f"Test accuracy: {tab.facts['accuracy']:.1%}" in tab.printed(scene=scene)


def test_the_editor_takes_real_values_and_marks_them(scene):
    tab, encoder = on(scene, "?explore_view=rows&row=0"), scene.parts.encoder
    tab.set("feature", str(encoder.features_of("age")[0]))
    tab.set("value", 4.5)
    tab.set("feature", str(encoder.features_of("sex")[0]))
    other = {"male": "female", "female": "male"}[scene.parts.raw_test.sex.iloc[0]]
    tab.set("value", other)
    assert set(tab.view["changes"]) == {"4.5", other, None}
    row = scene.parts.raw_test.iloc[[0]].assign(age=4.5, sex=other)
    assert tab.facts["prediction"] == scene.cached.method(scene.spec).predict(scene.trial.outputs(row))[0]
    assert f"Prediction: {tab.facts['prediction']}" in tab.printed(scene=scene)
    assert set(tab.press("Undo").view["changes"]) == {None}


def test_other_data_and_lessons_leave_the_models_and_come_back(scene):
    tab = on(scene)
    before = tab.facts["accuracy"]
    assert tab.set("data", "iris").facts["members"] == 30
    assert tab.set("data", "own").facts["accuracy"] == before
    assert not tab.complaints
    assert Tab("?lesson=local-experts", scene).facts["members"] == 30
