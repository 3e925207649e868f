import pytest

import dessandbox as ds
from dessandbox.data.drawing import Drawing
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.opening import opening_row
from dessandbox.pool.member import Member
from dessandbox.pool.plan import Plan
from dessandbox.screens.stage.frames import frame
from dessandbox.screens.undo import UndoStack
from tests.stages import unpack
from tests.tabs import Tab

MEMBERS = "2stump-bag_line-x2-y3_drawn-x0-y5-u9-v5"
FEW = Drawing.copying(ds.Setup("moons:rows=50").split())


def test_the_pool_page_gives_what_the_library_and_its_script_do():
    tab = Tab(f"pool?data=drawn&points={FEW}&pool=custom&members={MEMBERS}&off=1&method=ola")
    trial = ds.Setup(f"drawn:points={FEW}", f"custom:members={MEMBERS}", off=[1]).trial()
    expected = {"members": 3, "members_off": 1, "lines_drawn": 1, "experts_placed": 1}
    expected |= {"accuracy": trial.run("ola").accuracy, "oracle": trial.on_validation().run("oracle").accuracy}
    assert expected.items() <= tab.facts.items()
    assert f"'accuracy': {expected['accuracy']}" in tab.printed()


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
    (notice,) = Tab(f"pool?{query}").complaints
    assert "Ignored" in notice
    assert cause in notice


def test_switching_refits_and_asks_nobody(monkeypatch):
    Tab("pool?size=4&seed=81&method=des-knn")
    for owner, name in ((Plan, "fit"), (Member, "_call")):
        monkeypatch.setattr(owner, name, None)
    assert Tab("pool?size=4&seed=81&method=des-knn&off=0,3").facts["members"] == 2


def test_a_scene_with_members_off_keeps_their_places_and_the_instance():
    setup = ds.Setup("moons:rows=100", "local-linear", size=4)
    whole = CachedScene(setup)
    fewer = CachedScene(setup.switching_off([1]), whole=whole)
    assert unpack(frame(fewer, "info"))["inactive"] == [[1, "Line 2"]]
    assert opening_row(fewer) == opening_row(whole)
    moved = Instance(0, ((0, 0.5),))
    assert fewer.outputs(moved).proba.tolist() == whole.outputs(moved).proba[:, [0, 2, 3]].tolist()


@pytest.mark.parametrize("page", ["", "data", "pool", "compare", "chains", "diversity"])
def test_a_drawing_works_on_every_page_and_one_class_gives_a_hint(page):
    assert not Tab(f"{page}?data=drawn&points={FEW}&pool=custom&members={MEMBERS}&off=0").complaints
    tab = Tab(f"{page}?data=drawn&points={Drawing().adding([[1, 1]], 'A')}")
    assert (tab.texts("info"), tab.complaints) == (["Paint points of at least two classes."], [])


def test_a_generator_becomes_a_drawing():
    tab = Tab("data?data=moons&rows=50").press("Edit these points")
    assert tab.settings["points"] == str(FEW)
    assert {"points": 50, "classes": 2, "test_rows": 10}.items() <= tab.facts.items()


def test_what_was_put_on_a_map_waits_there_while_another_data_set_is_shown():
    tab = Tab("pool?rows=200&pool=custom&members=line-x2-y3_2stump-bag&off=2").set("data", "iris")
    assert (tab.settings["members"], tab.facts["members_off"], tab.complaints) == ("2stump-bag", 0, [])
    assert tab.set("data", "p2").settings["members"] == "line-x2-y3_2stump-bag"
    tab.set("data", "iris").send({"do": "add", "kind": "knn", "words": {}}).set("data", "p2")
    assert tab.settings["members"] == "2stump-bag_knn_line-x2-y3"


def test_a_pool_is_built_by_hand_and_each_edit_can_be_taken_back():
    tab, undo, before = Tab("pool?rows=200&size=3"), UndoStack(), []
    for edit, members in [
        ({"do": "switch", "name": "Line 2", "on": False}, 2),
        ({"do": "by-hand"}, 2),
        ({"do": "draw", "from": [0, 0.5], "to": [1, 0.5]}, 3),
        ({"do": "add", "kind": "stump", "words": {}, "count": "2"}, 5),
        ({"do": "all-on"}, 6),
    ]:
        before.append(dict(tab.settings))
        undo.record(edit, before[-1], tab.send(edit).draw().settings)
        assert (tab.facts["members"], tab.complaints) == (members, [])
    settings = tab.settings
    while undo.can_undo("pool", settings):
        settings = undo.undo("pool", settings)
        assert settings == before.pop()
    assert not before


def test_the_last_member_stays_on():
    with pytest.raises(ds.UserError, match="must stay on"):
        Tab("pool?rows=200&size=2&off=0").send({"do": "switch", "name": "Line 2", "on": False})


def test_a_line_that_does_not_fit_the_data_can_be_removed():
    tab = Tab(f"pool?data=iris&pool=custom&members={MEMBERS}")
    assert "two numeric columns" in tab.complaints[0]
    assert tab.press("Remove the spots and drawn lines").facts["members"] == 2
