"""What a tab keeps, what its address holds, and how its screens are laid out."""

from queue import SimpleQueue
from urllib.parse import urlencode

import pytest

from dessandbox.lessons.files import load_lessons
from dessandbox.screens import scenes
from dessandbox.screens.blocks import Control, change
from dessandbox.server import ahead, job, job_index, launcher
from dessandbox.studies.loading import load_results
from tests.screens.test_own_models import SCENES
from tests.server.apps import (
    checked,
    complaints,
    field,
    given,
    go_to,
    open_app,
    opened,
    press,
    reloaded,
    send,
    settings,
    shared_query,
    words,
)
from tests.servers import wait_for
from tests.tabs import Tab

SMALL = "rows=200&size=8"


@pytest.mark.parametrize(
    "link",
    [
        *(f"{page}?{SMALL}" for page in ("", "data", "pool", "compare", "chains", "diversity")),
        f"compare?{SMALL}&compare_view=pair",
        f"chains?{SMALL}&chains_view=samples",
        "?data=penguins&size=3&explore_view=rows&method=pcc-des",
        "pool?data=glass&pool=mixed&size=3&pool_view=chosen",
        "losses?losses_view=all",
        "benchmark?",
        "lessons?",
    ],
)
def test_a_page_lays_out_its_screen_with_its_popovers(link):
    app, tab = open_app(link), Tab(link)
    app.session_state["expander-Methods and test"] = True
    opened(app, "More")
    assert complaints(app) == []
    keys = {widget.key for kind in ("selectbox", "number_input", "button_group") for widget in app.get(kind)}
    menus = {one.key or f"set-{one.param.name}" for one in tab.all(Control) if one.kind in ("menu", "number")}
    assert menus <= keys
    assert set(tab.address.partition("?")[2].split("&")) >= set(shared_query(app).split("&")) - {""}


def test_a_shared_link_states_every_value_and_restores_the_screen():
    app = open_app("?data=moons&noise=1&seed=3")
    send(app.selectbox(key="set-method").set_value("uwddiv").run(), change(w=0.35))
    view, query = given(app)["view"], shared_query(app)
    stated = "data=moons rows=1000 imbalance=1 pool=local-linear size=30 method=uwddiv w=0.35 k=13 metric=ptm seed=3"
    assert {*stated.split(), f"row={view['settings']['row']}"} <= set(query.split("&"))
    assert given(open_app(f"?{query}"))["view"] == view


def test_a_link_and_the_address_hold_only_what_their_page_shows():
    app = open_app("benchmark?result=pcc-des-sizes&table=10:1&data=iris&k=3")
    assert "data" not in shared_query(app)
    assert go_to(app, "explore").query_params.keys() == {"data", "k"}
    query = shared_query(app)
    assert "result" not in query and "table" not in query and "k=3" in query


@pytest.mark.parametrize("page", ["benchmark", "losses", "data", "compare"])
def test_a_reload_keeps_what_other_pages_show_but_only_in_that_tab(page):
    app = go_to(open_app("pool?data=moons&rows=100&pool=custom&members=2stump-bag&method=ola&methods=lca"), page)
    address = f"{page}?{urlencode(app.query_params, doseq=True)}"
    other_tab = open_app(address, app)
    assert "members" not in settings(other_tab) or page in ("data", "compare")
    assert "method" not in settings(other_tab) or page == "compare"
    assert settings(reloaded(app, address)) == settings(app) and settings(app)["method"] == "ola"


def test_a_bad_value_gets_a_notice_once_and_a_bad_table_stays_in_the_link():
    app = open_app(f"?{SMALL}&k=0")
    assert "was ignored: k must be" in complaints(app)[0] and not complaints(app.run())
    assert "table=10:0" in shared_query(open_app("losses?table=10:0"))


def test_a_fault_shows_no_detail(monkeypatch):
    monkeypatch.setattr("dessandbox.experiment.cached_scene.CachedScene.explain", lambda *_: 1 / 0)
    with pytest.raises(AssertionError, match="not your data or settings"):
        open_app(f"?{SMALL}")


def test_each_edit_of_a_picture_is_made_once_and_a_refused_one_changes_nothing():
    app, off = open_app("pool?rows=200&size=2"), {"do": "switch", "name": "Line 1", "on": False, "id": 1}
    assert settings(send(app, off))["off"] == "0" and given(app)["undo"]["canUndo"]
    before = settings(app)
    send(app, off, off | {"name": "Line 2", "id": 2})
    assert (settings(app), given(app)["undo"]["message"], given(app)["seen"]) == (before, "One member must stay on.", 2)
    undo = {"do": "undo", "subject": "pool", "id": 3}
    assert settings(send(send(app, undo), off, undo)) == {"rows": "200", "size": "2"}


def test_a_picture_cannot_go_beyond_the_limits_of_links():
    app = send(open_app(f"?{SMALL}"), change(row=4, k=10**9))
    assert settings(app) == {"rows": "200", "size": "8", "row": "4"} and "was ignored" in complaints(app)[0]


def test_the_next_page_starts_from_what_the_last_one_showed():
    app = open_app(f"diversity?{SMALL}&method=uwddiv")
    before, after = given(app)["view"], given(go_to(app, "explore"))["view"]
    assert after["methods"][0]["params"] == before["methods"][0]["params"]
    assert after["settings"]["row"] == before["settings"]["row"]


def test_presentation_mode_enlarges_the_text_and_hides_the_data_and_the_pool():
    app = open_app(f"?{SMALL}&present=true")
    assert "Data set" not in [box.label for box in app.selectbox]
    assert "font-size: 19px" in "".join(part.proto.body for part in app.get("html"))
    assert field(press(app, "Stop presenting"), "Data set").value == "p2"


def test_a_link_that_names_a_lesson_opens_its_step():
    app = open_app("?lesson=local-experts&step=2")
    checked(app.radio[0].set_value("Over 85%").run())
    assert "You said: Over 85%" in words(press(app, "Show the answer"))
    assert "step 1 of" in words(open_app("?lesson=losses")) and not complaints(app)


def test_the_verdict_follows_and_a_method_with_settings_can_be_added():
    scenes.forget_all()
    app = open_app(f"compare?{SMALL}&methods=lca")
    assert "Working out" not in words(app) and 'class="verdict' in words(app)
    opened(app, "With settings").selectbox(key="adding").set_value("ola")
    opened(app, "With settings").number_input(key="adding-ola-k").set_value(3)
    assert settings(press(app, "Add it"))["methods"] == "lca,ola:k=3"  # the value arrives together with the click
    opened(app, "With settings").selectbox(key="adding").set_value("knora-u")
    assert settings(press(app, "Add it"))["methods"] == "lca,ola:k=3,knora-u"


def test_present_now_hides_what_was_chosen_just_before_the_click():
    app = open_app(f"?{SMALL}")
    opened(app, "Share").toggle(key="share-present").set_value(True)
    opened(app, "Share").multiselect(key="share-hide").set_value(["sidebar", "method"])
    assert settings(press(app, "Present now"))["hide"] == "sidebar,method"


@pytest.mark.parametrize("kind", SCENES)
def test_the_app_opens_on_the_hosts_scene_and_repeats_it_from_the_same_split(monkeypatch, kind):
    monkeypatch.setattr(launcher, "hosted", (scene := SCENES[kind]()).cached)
    assert ["k", "5"] in given(open_app())["view"]["methods"][0]["params"]
    id = settings(press(open_app("compare?methods=ola"), "Repeat over many splits"))["result"]
    wait_for(lambda: not job.is_running(id))
    table = load_results(job_index.folder_of(id)).table().query("method == 'ola'")
    assert (len(table), table.accuracy.iloc[0]) == (10, scene.compare(["ola"]).accuracy["ola"])


def test_the_next_step_of_a_lesson_is_worked_out_ahead_and_once(monkeypatch):
    monkeypatch.setattr(ahead, "_steps", queue := SimpleQueue())
    monkeypatch.setattr(ahead, "_asked", set())
    press(open_app("?lesson=voting&step=2"), "Next")
    assert [queue.get() for _ in range(queue.qsize())] == list(load_lessons().lessons["voting"].steps[1:4])
