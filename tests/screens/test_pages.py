"""Every page's screen."""

import random
from urllib.parse import urlencode

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.data.catalog import CATALOG
from dessandbox.data.generators import GENERATORS
from dessandbox.screens import scenes
from dessandbox.screens.blocks import Chart, Control, Download, Text, walk
from dessandbox.screens.link import Link
from dessandbox.screens.pages import FAULT, screen
from tests.tabs import Tab, opens_cleanly

VIEWS = [
    "",
    "?paint=count&show=training",
    "?paint=member&member=1&edit=0:0.2",
    "?paint=departs&show=validation",
    "?explore_view=rows&edit=0:0.2",
    "?versus=ola&versus.k=3&explore_view=versus&measure=f1",
    "data?",
    *(f"pool?pool_view={view}" for view in ("members", "building", "chosen", "diversity", "table")),
    *(f"compare?compare_view={view}" for view in ("scores", "matrix", "overlap", "pair", "sweep")),
    *(f"chains?chains_view={view}" for view in ("labels", "member", "tree", "methods")),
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


@pytest.mark.parametrize("scene", ["rows=200&size=8", "data=glass&pool=mixed&size=3"])
@pytest.mark.parametrize("view", VIEWS)
def test_every_view_opens(view, scene):
    opens_cleanly(f"{view or '?'}&{scene}")


@pytest.mark.parametrize("link", WITHOUT_SCENE)
def test_pages_without_a_scene_open(link):
    opens_cleanly(link)


@pytest.mark.parametrize("id", ds.METHODS)
def test_explore_shows_what_each_method_computed(id, blobs):
    tab = opens_cleanly(f"?data=blobs&rows=200&noise=1&pool=mixed&size=10&method={id}&row=3")
    outcome = blobs.run(id)
    assert tab.frame("score|accuracy|{spec}")["text"] == f"{outcome.accuracy:.1%}"
    assert (tab.frame("answers|{spec}|at-3")["selected"] == (outcome.selection.weights[3] > 0)).all()
    assert tab.facts["prediction"] == outcome.labels[3]


def test_the_first_screen_shows_selection_fixing_the_vote():
    shown = Tab().facts
    assert (shown["pool_right"], shown["method_right"], shown["members"]) == (0, 1, 30)
    assert shown["accuracy"] > shown["pool_accuracy"] + 0.15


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
    tab = Tab(link)
    assert tab.complaints
    assert all(complaint.startswith("Ignored") for complaint in tab.complaints)
    assert tab.screen.facts or tab.all(Chart)


def test_settings_that_cannot_work_give_the_reason_and_leave_the_controls():
    tab = Tab("?method=pcc-des&inference=exhaustive")
    assert "at most 12 members" in tab.complaints[0]
    assert not tab.set("inference", "sampled").complaints


@pytest.mark.parametrize("page", ["data", "explore", "pool", "compare", "chains", "diversity"])
def test_no_error_takes_away_the_controls_that_caused_it(page):
    tab = Tab(f"{page}?data=moons&rows=100&imbalance=50")
    assert tab.screen.failure and {"data", "rows", "imbalance"} <= set(tab.controls)
    assert len(tab.controls) == len(set(tab.controls))
    assert not tab.set("imbalance", 2).complaints


def test_switching_data_sets_with_an_instance_a_member_and_a_large_k():
    tab = Tab("?row=199&paint=member&member=29&k=100&edit=1:0.5")
    tab.set("data", "iris")
    assert tab.complaints == []
    assert "so 30 is used" in tab.method["notes"][0]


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
    tab = Tab(f"losses?table={table}")
    assert cause in tab.complaints[0]
    assert tab.link.read["table"] == table


def test_a_control_without_effect_is_gone_or_says_why():
    def on_stage():
        return [control["name"] for control in tab.method["controls"]]

    tab = Tab("diversity?rows=200")
    assert on_stage() == ["w", "k", "metric"] and not tab.control("n_steps").unused
    tab.set("method", "wddiv").put(w=1)
    assert on_stage() == ["w", "metric"] and "No effect" in tab.control("n_steps").unused


def test_presentation_mode_hides_the_chosen_controls_and_keeps_their_values():
    tab = Tab("?present=true&hide=seed,k&k=1&data=xor&seed=2")
    assert tab.method["controls"] == [] and "seed" not in tab.controls
    assert tab.facts == Tab("?k=1&data=xor&seed=2").facts


def test_the_whole_pool_with_soft_voting_shows_what_its_script_prints():
    tab = Tab("?method=ensemble&voting=soft")
    assert tab.frame("score|accuracy|{spec}")["text"] == "52.5%" and "Test accuracy: 52.5%" in tab.printed()
    assert tab.method["name"] == "Whole pool, voting softly"
    name, key = tab.view["baselines"][0]
    assert (name, tab.frame(key)["text"]) == ("Whole pool", "56.0%")


def test_the_forest_and_the_verdict_come_after_the_picture():
    scenes.forget_all()
    settings = {"rows": "100", "size": "5", "methods": "ola"}
    first = screen(Link("compare", settings), wait_for_slow_parts=False)
    assert first.unfinished and "ola" in first.facts and not first.facts.keys() & {"verdict", "random_forest"}
    whole, again = screen(Link("compare", settings)), screen(Link("compare", settings), wait_for_slow_parts=False)
    assert not again.unfinished and again.facts == whole.facts and {"verdict", "random_forest"} <= whole.facts.keys()


@pytest.mark.parametrize("page", ["compare", "chains", "diversity"])
def test_a_page_that_does_not_show_the_members_says_that_some_are_off(page):
    assert "leaves out 2 members of 8" in Tab(f"{page}?rows=200&size=8&off=0,3&methods=ola").words


@pytest.mark.parametrize("view", VIEWS)
def test_every_download_has_a_name_of_its_own_and_content(view):
    files = Tab(f"{view or '?'}&rows=200&size=8").all(Download)
    assert len({file.name for file in files}) == len(files)
    assert all(len(file.make()) for file in files)


@pytest.mark.parametrize(
    "link",
    [
        "?method=pcc-des&edit=0:0.3,1:0.7&seed=2&noise=0.5",
        "?data=penguins&max_rows=200&pool=subspace-svms&size=20&overfit=50&method=meta-des&k=3",
        "diversity?k=5&val_share=0.3",
    ],
)
def test_the_code_reproduces_the_screen(link):
    tab = Tab(link)
    printed, shown = tab.printed().splitlines(), tab.facts
    assert printed[:2] == [f"Test accuracy: {shown['accuracy']:.1%}", f"Prediction: {shown['prediction']}"]
    assert len(eval(printed[2].removeprefix("Selected: "))) == shown["selected"]


def test_the_code_of_the_other_pages():
    tab = Tab("compare?methods=ola,knn&rows=200")
    assert f"knn {{'accuracy': {tab.facts['knn']}," in tab.printed()
    tab = Tab("pool?pool=mixed&families=tree-knn")
    assert f"Mean member: {tab.facts['mean_member']:.1%}" in tab.printed()
    assert "task [(0, 1, 1, 1), (1, 0, 1, 1)]" in Tab("losses").printed()
    assert "'mine': 111" in Tab("data?data=sonar").printed()


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_over_the_settings(seed):
    """Jump by link to a random scene and view, then move random controls there."""
    rng = random.Random(seed)
    for _ in range(6):
        scene = {"data": rng.choice(SHIPPED), "pool": rng.choice(list(ds.RECIPES)), "size": rng.choice([1, 2, 7])}
        scene |= {"data": "digits"} if scene["pool"] == "patches" else {}
        scene |= {"rows": rng.choice([50, 200]), "max_rows": 200, "method": rng.choice(list(ds.METHODS))}
        tab = Tab(f"{rng.choice(VIEWS[2:] + ['?'] * 8).replace('member=1', '')}&{urlencode(scene)}")
        for _ in range(4):
            movable = [one for one in tab.all(Control) if one.kind in ("slider", "toggle", "steps")]
            if not movable:
                assert tab.draw().complaints == [], tab.address
                break
            control = rng.choice(movable)
            param = control.param
            if control.kind == "slider":
                value = param.kind(rng.choice([param.bottom, min(param.top, 200)]))
            else:
                value = not control.value if control.kind == "toggle" else rng.choice(list(control.options)[:6])
            # A few rows with the least validation share cannot be split or folded, and the app says so.
            assert all("too few" in complaint for complaint in tab.set(param.name, value).draw().complaints), (
                tab.address
            )


def test_a_fault_of_the_program_is_logged_and_not_blamed_on_the_visitor(monkeypatch, caplog):
    monkeypatch.setattr("dessandbox.experiment.cached_scene.CachedScene.explain", lambda *_: np.zeros(2) + np.zeros(3))
    made = screen(Link("explore", {}))
    assert made.failure == FAULT and Text("fault", FAULT) in walk(made.blocks)
    assert "could not be broadcast" in caplog.text


def test_compare_takes_a_method_with_settings_and_twice(opening):
    tab = opens_cleanly("compare?methods=knora-e,knora-e:k=1,knora-e:k=7")
    assert tab.settings["methods"] == tab.link.read["methods"] == tab.control("methods").value == "knora-e,knora-e:k=1"
    assert f"knora-e:k=1 {{'accuracy': {opening.run('knora-e:k=1').accuracy}," in tab.printed()
    assert "Ignored" in Tab("compare?methods=ola,pcc-des:n_samples=999999999").complaints[0]


def test_who_is_selected_and_explore_agree_after_a_change_of_method(opening):
    tab = Tab("compare?compare_view=matrix&method=knora-u&k=50")
    tab.set("method", "ola")
    assert f"'accuracy': {opening.run('ola').accuracy}," in tab.printed()
    assert tab.go_to("explore").facts["accuracy"] == opening.run("ola").accuracy


@pytest.mark.parametrize("inference", ["refined", "exhaustive"])
def test_the_winner_among_the_samples_is_the_methods_selection(inference):
    trial = ds.Setup("p2:rows=200", "local-linear", size=10).trial()
    drawn, found = (trial.run(f"pcc-des:n_samples=30:inference={one}").selection for one in ("sampled", inference))
    row = np.flatnonzero((drawn.n_selected != found.n_selected) & (found.decided_by == "selection"))[0]
    tab = Tab(f"chains?chains_view=samples&rows=200&size=10&n_samples=30&inference={inference}&row={row}")
    assert tab.facts["selected"] == found.n_selected[row]


def test_the_code_of_a_sweep_has_the_sweep():
    tab = Tab("compare?compare_view=sweep&rows=200")
    assert f"knora-e:k={tab.facts['best_value']} {tab.facts['best_score']:.1%}".replace(":k=7", "") in tab.printed()


@pytest.mark.parametrize(
    ("measure", "voting"), [("accuracy", None), ("f1", None), ("g_mean", None), ("auc", None), ("log_loss", "hard")]
)
def test_compare_and_its_sweep_have_the_verdicts_numbers(measure, voting):
    link = f"compare?rows=200&size=8&methods=knora-e&measure={measure}&soft={voting is None}"
    scene, shown = ds.explore("p2:rows=200", pool="local-linear", size=8), Tab(link).facts
    verdict = scene.verdict("knora-e", measure=measure, voting=voting)
    assert [shown[id.replace("-", "_")] for id in verdict.table.index] == verdict.table.score.tolist()
    assert shown["knora_e"] == verdict.score
    swept = Tab(f"{link}&compare_view=sweep&on_test=true").facts
    best = scene.compare(f"knora-e:k={swept['best_value']}", measure=measure, voting=voting)
    assert swept["best_score"] == best[measure].item()


def test_the_papers_example_resets_the_blend():
    tab = Tab("losses?preset=clones&blend=0.5")
    assert tab.set("preset", "paper").facts["task_cost"] == 0
