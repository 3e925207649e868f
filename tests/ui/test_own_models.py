"""Every page on a scene that `serve` hosts."""

import pytest

import dessandbox as ds
from dessandbox.launcher import Server
from dessandbox.studies import job, job_index
from dessandbox.studies.results import load_results
from tests.own import fitted_pipelines, passengers, pipelines
from tests.servers import wait_for
from tests.ui.apps import checked, complaints, facts, open_app, piece, press, staged, words
from tests.ui.test_pages import VIEWS, opens_cleanly, printed_by_script

SCENES = {
    "fitted": lambda: ds.explore(*passengers(), pool=fitted_pipelines(), method="knora-u:k=5", seed=2),
    "unfitted": lambda: ds.explore(*passengers(), pool=pipelines(), method="knora-u:k=5"),
}


@pytest.fixture(scope="module", params=SCENES)
def own(request):
    return SCENES[request.param]()


@pytest.fixture
def scene(own, monkeypatch):
    monkeypatch.setattr(Server, "start", lambda hosted, *_: monkeypatch.setattr("dessandbox.launcher.hosted", hosted))
    own.serve()
    return own


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_opens(scene, view):
    assert "<b>Cork" not in words(opens_cleanly(view))


def test_the_app_agrees_with_the_script(scene):
    app = open_app()
    assert facts(app)["accuracy"] == scene.compare().accuracy["knora-u:k=5"]
    assert "forest" in piece(app, "cast")["members"]
    assert f"Test accuracy: {facts(app)['accuracy']:.1%}" in printed_by_script(app, scene=scene)


def test_the_editor_takes_real_values_and_marks_them(scene):
    app, encoder = open_app("?explore_view=rows&row=0"), scene.parts.encoder
    checked(app.selectbox(key="set-feature").set_value(str(encoder.features_of("age")[0])).run())
    checked(next(box for box in app.number_input if box.label == "to").set_value(4.5).run())
    checked(app.selectbox(key="set-feature").set_value(str(encoder.features_of("sex")[0])).run())
    other = {"male": "female", "female": "male"}[scene.parts.raw_test.sex.iloc[0]]
    checked(next(box for box in app.selectbox if box.label == "to").set_value(other).run())
    assert set(staged(app)["changes"]) == {"4.5", other, None}
    row = scene.parts.raw_test.iloc[[0]].assign(age=4.5, sex=other)
    assert facts(app)["prediction"] == scene.method(scene.spec).predict(scene.trial.outputs(row))[0]
    assert f"Prediction: {facts(app)['prediction']}" in printed_by_script(app, scene=scene)
    assert set(staged(press(app, "Undo"))["changes"]) == {None}


def test_other_data_and_lessons_leave_the_models_and_come_back(scene):
    app = open_app()
    before = facts(app)["accuracy"]
    assert facts(checked(app.selectbox(key="set-data").set_value("iris").run()))["members"] == 30
    assert facts(checked(app.selectbox(key="set-data").set_value("own").run()))["accuracy"] == before
    assert not complaints(app)
    assert facts(open_app("?lesson=local-experts"))["members"] == 30


def test_repeating_a_comparison_begins_with_the_same_split(scene):
    app = press(open_app("compare?methods=ola"), "Repeat over many splits")
    id = app.session_state["settings"]["result"]
    wait_for(lambda: not job.is_running(id))
    table = load_results(job_index.folder_of(id)).table().query("method == 'ola'")
    assert (len(table), table.accuracy.iloc[0]) == (10, scene.compare(["ola"]).accuracy["ola"])
