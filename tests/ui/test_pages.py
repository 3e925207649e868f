import contextlib
import io
import random
from urllib.parse import urlencode

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.data.catalog import CATALOG
from dessandbox.data.generators import GENERATORS
from dessandbox.experiment.links import TAKEN
from tests.ui.apps import (
    checked,
    commit,
    complaints,
    facts,
    open_app,
    piece,
    press,
    stage_controls,
    staged,
    validate_charts,
)

VIEWS = [
    "",
    "?paint=count&show=training",
    "?paint=member&member=1&edit=0:0.2",
    "?paint=departs&show=validation",
    "?explore_view=rows&edit=0:0.2",
    "data?",
    *(f"pool?pool_view={view}" for view in ("members", "chosen", "diversity", "table")),
    *(f"compare?compare_view={view}" for view in ("scores", "matrix", "overlap", "pair", "sweep")),
    *(f"chains?chains_view={view}" for view in ("labels", "member", "tree", "samples", "methods")),
    *(f"diversity?diversity_view={view}" for view in ("path", "trade-off")),
    "diversity?diversity_view=sweep&method=wddiv",
]
WITHOUT_SCENE = [
    "losses",
    "losses?losses_view=all",
    "losses?losses_view=one&preset=independent&classifiers=8&blend=0.5",
    "lessons",
    *(f"benchmark?benchmark_view={view}" for view in ("ranks", "scores", "wins", "gain", "selected")),
    "benchmark?result=pcc-des-sizes&benchmark_view=sizes",
    "benchmark?result=distant-diversity&benchmark_view=tables",
]
SHIPPED = [*GENERATORS, *(name for name, entry in CATALOG.items() if entry.source != "external")]
PARAMETERS = {"families", "overfit", "method.measure", *(name for info in ds.METHODS.values() for name in info.params)}


def opens_cleanly(link):
    app = open_app(link)
    assert complaints(app) == [], link
    validate_charts(app)
    assert set(app.session_state["run"].used) <= TAKEN | PARAMETERS, "a plug-in's parameter could take this name"
    return app


@pytest.mark.parametrize("scene", ["rows=200&size=8", "data=glass&pool=mixed&size=3"])
@pytest.mark.parametrize("view", VIEWS)
def test_every_view_opens(view, scene):
    opens_cleanly(f"{view or '?'}&{scene}")


@pytest.mark.parametrize("link", WITHOUT_SCENE)
def test_pages_without_a_scene_open(link):
    opens_cleanly(link)


@pytest.mark.parametrize("id", ds.METHODS)
def test_explore_shows_what_each_method_computed(id, blobs):
    app = opens_cleanly(f"?data=blobs&rows=200&noise=1&pool=mixed&size=10&method={id}&row=3")
    outcome = blobs.run(id)
    assert piece(app, "score")["text"] == f"{outcome.accuracy:.1%}"
    assert (piece(app, "answers")["selected"] == (outcome.selection.weights[3] > 0)).all()
    assert facts(app)["prediction"] == outcome.labels[3]


def test_the_first_screen_shows_selection_fixing_the_vote():
    shown = facts(open_app())
    assert (shown["pool_right"], shown["method_right"], shown["members"]) == (0, 1, 30)
    assert shown["accuracy"] > shown["pool_accuracy"] + 0.15


def shared_link(app):
    return next(code.value for code in app.code if "?" in code.value and "\n" not in code.value)


def test_a_shared_link_states_every_value_and_restores_the_screen():
    app = open_app("?data=moons&noise=1&seed=3")
    app.button_group(key="set-method").set_value("uwddiv").run()
    commit(app, {"param.w": 0.35})
    query = shared_link(app).partition("?")[2]
    stated = "data=moons rows=1000 imbalance=1 pool=local-linear size=30 method=uwddiv w=0.35 k=13 metric=ptm seed=3"
    assert {*stated.split(), f"row={facts(app)['row']}"} <= set(query.split("&"))
    assert facts(opens_cleanly(f"?{query}")) == facts(app)


@pytest.mark.parametrize(
    "link",
    [
        "?k=0",
        "?k=999999999",
        "?size=100000",
        "?rows=1e9",
        "?noise=nan",
        "?seed=-1",
        "?data=../../etc/passwd",
        "?method=![x](http://example.invalid/x.png)",
        "?method=pcc-des&n_samples=10000000",
        "?method=uwddiv&n_steps=10000000000&w=inf",
        "?row=200",
        "?edit=7:1",
        "?data=iris&axes=0,9",
        "?edit=0:nan",
        "?pool=mixed&families=nope",
        "?lesson=nope",
        "?lesson=voting&step=99",
        "pool?member=30",
        "compare?methods=nope",
        "losses?table=12:1",
        "losses?table=" + "10:1," * 5000,
        "losses?classifiers=40",
        "benchmark?result=folder:../..",
    ],
    ids=lambda link: link[:50],
)
def test_a_bad_value_in_a_link_gives_a_notice_and_a_working_page(link):
    app = open_app(link)
    assert complaints(app)
    assert all("was ignored" in complaint for complaint in complaints(app))
    assert facts(app) or app.get("plotly_chart")


def test_settings_that_cannot_work_give_the_reason_and_leave_the_controls():
    app = open_app("?method=pcc-des&inference=exhaustive")
    assert "at most 12 members" in complaints(app)[0]
    assert not complaints(app.button_group(key="set-inference").set_value("sampled").run())


def test_work_too_large_for_the_server_is_refused_with_what_to_lower(monkeypatch):
    monkeypatch.setattr("dessandbox.budget.MOST_AT_ONCE", 50 * 10**6)
    monkeypatch.setattr("dessandbox.experiment.memory.SURELY_SMALL", 0)
    for link, what in [
        ("pool=subspace-svms&size=999", "This pool"),
        ("pool=bagged-stumps&size=100&method=meta-des", "meta-des"),
    ]:
        [complaint] = complaints(open_app(f"?data=segment&{link}"))
        assert what in complaint and "Lower the members" in complaint


def test_a_link_and_the_address_hold_only_what_their_page_shows():
    app = open_app("benchmark?result=pcc-des-sizes&table=10:1&data=iris&k=3")
    assert "data" not in shared_link(app)
    app.session_state["next_page"] = "explore"
    checked(app.run())
    assert app.query_params.keys() == {"data", "k"}
    assert "result" not in shared_link(app) and "table" not in shared_link(app) and "k=3" in shared_link(app)


def test_a_foreign_origin_makes_the_server_ask_nobody_for_its_address(monkeypatch):
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    monkeypatch.setattr("streamlit.net_util.get_internal_ip", lambda: None)
    monkeypatch.setattr("streamlit.net_util.get_external_ip", lambda: pytest.fail("an outside request"))
    open_app("lessons")
    assert not is_url_from_allowed_origins("http://foreign.invalid")


def test_switching_data_sets_with_an_instance_a_member_and_a_large_k():
    app = open_app("?row=199&paint=member&member=29&k=100&edit=1:0.5")
    checked(app.selectbox(key="set-data").set_value("iris").run())
    assert complaints(app) == []
    assert "so 30 is used" in staged(app)["notes"][0]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("10:-1,01:2", "10 is negative"),
        ("10:,01:2", "10 is empty"),
        ("10:0", "All weights are zero"),
        ("none", "no rows"),
    ],
)
def test_bad_weights_get_a_message_and_stay_in_the_table(table, cause):
    app = open_app(f"losses?table={table}")
    assert cause in complaints(app)[0]
    assert f"table={table}" in shared_link(app)


def test_a_control_without_effect_is_disabled_and_says_why():
    app = open_app("diversity")
    assert stage_controls(app) == ["w", "k", "metric"]
    checked(app.toggle(key="set-weighted").set_value(True).run())
    assert stage_controls(app) == ["w", "metric"] and app.button_group(key="set-region").disabled
    assert sum("No effect" in caption.value for caption in app.caption) == 1


def test_presentation_mode_hides_the_chosen_controls_and_keeps_their_values():
    app = open_app("?present=true&hide=sidebar,k&k=1&data=xor")
    assert not app.sidebar.selectbox
    assert stage_controls(app) == []
    assert "font-size: 19px" in "".join(element.proto.body for element in app.get("html"))
    assert facts(app) == facts(open_app("?k=1&data=xor"))


def printed_by_script(app, **names):
    script = next(code.value for code in app.code if code.value.startswith("import dessandbox"))
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(script, names)
    return printed.getvalue()


@pytest.mark.parametrize(
    "link",
    [
        "?method=pcc-des&edit=0:0.3,1:0.7&seed=2&noise=0.5",
        "?data=penguins&max_rows=200&pool=subspace-svms&size=20&overfit=50&method=meta-des&k=3",
        "diversity?k=5&val_share=0.3",
    ],
)
def test_the_code_reproduces_the_screen(link):
    app = open_app(link)
    printed, shown = printed_by_script(app).splitlines(), facts(app)
    assert printed[:2] == [f"Test accuracy: {shown['accuracy']:.1%}", f"Prediction: {shown['prediction']}"]
    assert len(eval(printed[2].removeprefix("Selected: "))) == shown["selected"]


def test_the_code_of_the_other_pages():
    app = open_app("compare?methods=ola,knn&rows=200")
    assert f"knn {{'accuracy': {facts(app)['knn']}," in printed_by_script(app)
    app = open_app("pool?pool=mixed&families=tree-knn")
    assert f"Mean member: {facts(app)['mean_member']:.1%}" in printed_by_script(app)
    assert "task [(0, 1, 1, 1), (1, 0, 1, 1)]" in printed_by_script(open_app("losses"))
    assert "'mine': 111" in printed_by_script(open_app("data?data=sonar"))


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_over_the_settings(seed):
    """Jump by link to a random scene and view, then move random controls there."""
    rng = random.Random(seed)
    for _ in range(6):
        scene = {"data": rng.choice(SHIPPED), "pool": rng.choice(list(ds.RECIPES)), "size": rng.choice([1, 2, 7])}
        scene |= {"rows": rng.choice([50, 200]), "max_rows": 200, "method": rng.choice(list(ds.METHODS))}
        app = open_app(f"{rng.choice(VIEWS[2:] + ['?'] * 8).replace('member=1', '')}&{urlencode(scene)}")
        for _ in range(4):
            widgets = [*app.slider, *app.toggle, *app.select_slider]
            widget = rng.choice([w for w in widgets if (w.key or "").startswith("set-") and not w.disabled])
            if widget.type == "slider":
                widget.set_value(type(widget.value)(rng.choice([widget.min, min(widget.max, 200)])))
            elif widget.type == "toggle":
                widget.set_value(not widget.value)
            else:
                widget.set_value(rng.choice(widget.options[:6]))
            # A few rows with the least validation share cannot be split or folded, and the app says so.
            assert all("too few" in complaint for complaint in complaints(checked(app.run()))), (scene, widget.key)


def test_a_fault_of_the_program_is_logged_and_not_blamed_on_the_visitor(monkeypatch, caplog):
    monkeypatch.setattr("dessandbox.experiment.scene.Scene.explain", lambda *_: np.zeros(2) + np.zeros(3))
    with pytest.raises(AssertionError, match="not your data or settings"):
        open_app()
    assert "could not be broadcast" in caplog.text


def test_a_new_benchmark_has_the_settings_of_the_data_page(monkeypatch):
    started = []
    monkeypatch.setattr("dessandbox.studies.job.start", lambda *args: started.append(args) or "pcc-des")
    app = open_app("benchmark?data=moons&rows=200&noise=1&imbalance=3&val_share=0.3&seed=5")
    press(app, "New benchmark").multiselect[0].set_value(["moons"]).run()
    press(app, "Start")
    [(study, inputs, *_)] = started
    assert (study.datasets, study.val_share, study.seed) == (("moons:imbalance=3:noise=1:rows=200",), 0.3, 5)
    assert inputs.data[study.datasets[0]].class_counts == {"A": 150, "B": 50}


def test_compare_takes_a_method_with_settings_and_twice(opening):
    app = opens_cleanly("compare?methods=knora-e,knora-e:k=1,knora-e:k=7")
    assert "methods=knora-e,knora-e:k%3D1" in shared_link(app).split("&")
    assert f"knora-e:k=1 {{'accuracy': {opening.run('knora-e:k=1').accuracy}," in printed_by_script(app)
    checked(app.selectbox(key="adding").set_value("ola").run()).number_input(key="adding-ola-k").set_value(3).run()
    assert facts(press(app, "Add it"))["ola:k=3"] == opening.run("ola:k=3").accuracy
    assert "was ignored" in complaints(open_app("compare?methods=ola,pcc-des:n_samples=999999999"))[0]


def test_who_is_selected_and_explore_agree_after_a_change_of_method(opening):
    app = open_app("compare?compare_view=matrix&method=knora-u&k=50")
    checked(app.selectbox(key="set-method").set_value("ola").run())
    assert f"'accuracy': {opening.run('ola').accuracy}," in printed_by_script(app)
    app.session_state["next_page"] = "explore"
    assert facts(checked(app.run()))["accuracy"] == opening.run("ola").accuracy


@pytest.mark.parametrize("inference", ["refined", "exhaustive"])
def test_the_winner_among_the_samples_is_the_methods_selection(inference):
    trial = ds.Setup("p2:rows=200", "local-linear", size=10).trial()
    drawn, found = (trial.run(f"pcc-des:n_samples=30:inference={one}").selection for one in ("sampled", inference))
    row = np.flatnonzero((drawn.n_selected != found.n_selected) & (found.decided_by == "selection"))[0]
    app = open_app(f"chains?chains_view=samples&rows=200&size=10&n_samples=30&inference={inference}&row={row}")
    assert facts(app)["selected"] == found.n_selected[row]


def test_the_code_of_a_sweep_has_the_sweep():
    app = open_app("compare?compare_view=sweep&rows=200")
    assert f"knora-e:k={facts(app)['best_value']} {facts(app)['best_score']:.1%}".replace(
        ":k=7", ""
    ) in printed_by_script(app)


def test_the_papers_example_resets_the_blend():
    app = open_app("losses?preset=clones&blend=0.5")
    assert facts(checked(app.button_group(key="set-preset").set_value("paper").run()))["task_cost"] == 0
