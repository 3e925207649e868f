import pytest

import dessandbox as ds
from dessandbox.data.drawing import Drawing
from dessandbox.experiment import script
from dessandbox.experiment.scene import Instance, Scene
from dessandbox.pool.member import Member
from dessandbox.pool.plan import Plan
from dessandbox.stage import pieces
from tests.ui.apps import checked, complaints, facts, open_app, press

MEMBERS = "2stump-bag_line-x2-y3_drawn-x0-y5-u9-v5"
FEW = Drawing.copying(ds.Setup("moons:rows=50").split())


def settings(app):
    return app.session_state["settings"]


def test_the_pool_page_gives_what_the_library_and_its_script_do(capsys):
    app = open_app(f"pool?data=drawn&points={FEW}&pool=custom&members={MEMBERS}&off=1&method=ola")
    trial = ds.Setup(f"drawn:points={FEW}", f"custom:members={MEMBERS}", off=[1]).trial()
    expected = {"members": 3, "members_off": 1, "lines_drawn": 1, "experts_placed": 1}
    expected |= {"accuracy": trial.run("ola").accuracy, "oracle": trial.on_validation().run("oracle").accuracy}
    assert expected.items() <= facts(app).items()
    exec(script.whole(app.session_state["run"].code), {})
    assert f"'accuracy': {expected['accuracy']}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("pool=custom&members=shrub", "no kind of member"),
        ("pool=custom&members=" + "_".join(["knn"] * 400), "room for 1,200"),
        ("size=3&off=3", "from 0 to 2"),
        ("size=3&off=0-2", "last member"),
        ("size=3&off=" + ",".join(map(str, range(0, 400, 2))), "no room"),
        ("data=drawn&points=A.train.0", "must be a drawing"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_value_is_ignored_with_a_notice(query, cause):
    (notice,) = complaints(open_app(f"pool?{query}"))
    assert "was ignored" in notice
    assert cause in notice


def test_switching_refits_and_asks_nobody(monkeypatch):
    open_app("pool?size=4&seed=81&method=des-knn")
    for owner, name in ((Plan, "fit"), (Member, "_call")):
        monkeypatch.setattr(owner, name, None)
    assert facts(open_app("pool?size=4&seed=81&method=des-knn&off=0,3"))["members"] == 2


def test_a_scene_with_members_off_keeps_their_places_and_the_instance():
    setup = ds.Setup("moons:rows=100", "local-linear", size=4)
    whole = Scene(setup)
    fewer = Scene(setup.switching_off([1]), whole=whole)
    assert pieces.cast().make(fewer)["resting"] == [(1, "Line 2")]
    assert fewer.opening_row() == whole.opening_row()
    moved = Instance(0, ((0, 0.5),))
    assert fewer.outputs(moved).proba.tolist() == whole.outputs(moved).proba[:, [0, 2, 3]].tolist()


@pytest.mark.parametrize("page", ["", "data", "pool", "compare", "chains", "diversity"])
def test_a_drawing_works_on_every_page_and_one_class_gives_a_hint(page):
    assert not complaints(open_app(f"{page}?data=drawn&points={FEW}&pool=custom&members={MEMBERS}&off=0"))
    app = open_app(f"{page}?data=drawn&points={Drawing().adding([[1, 1]], 'A')}")
    assert ([hint.value for hint in app.info], complaints(app)) == (["Paint points of at least two classes."], [])


def test_a_generator_becomes_a_drawing():
    app = press(open_app("data?data=moons&rows=50"), "Draw by hand")
    assert settings(app)["points"] == str(FEW)
    assert {"points": 50, "classes": 2, "test_rows": 10}.items() <= facts(app).items()


def test_another_data_set_drops_only_what_was_on_the_map():
    app = open_app("pool?pool=custom&members=line-x2-y3_2stump-bag&off=2")
    checked(app.selectbox(key="set-data").set_value("iris").run())
    assert (settings(app)["members"], settings(app)["off"], complaints(app)) == ("2stump-bag", "1", [])


def test_a_line_that_does_not_fit_the_data_can_be_removed():
    app = open_app(f"pool?data=iris&pool=custom&members={MEMBERS}")
    assert "two numeric columns" in complaints(app)[0]
    assert facts(press(app, "Remove the spots and drawn lines"))["members"] == 2
