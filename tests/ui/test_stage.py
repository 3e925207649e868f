"""The pages around the stage agree with themselves."""

from tests.ui.apps import checked, commit, complaints, facts, open_app, piece, staged
from tests.ui.test_pages import printed_by_script


def go_to(app, page):
    app.session_state["next_page"] = page
    return checked(app.run())


def test_the_whole_pool_with_soft_voting_shows_what_its_script_prints():
    app = open_app("?method=ensemble&voting=soft")
    assert piece(app, "score")["text"] == "52.5%" and "Test accuracy: 52.5%" in printed_by_script(app)
    assert staged(app)["method"]["name"] == "Whole pool, voting softly"
    assert staged(app)["yardsticks"][0] == ["Whole pool", "56.0%"]


def test_the_distance_is_carried_between_the_pages_even_if_it_was_never_touched():
    for first, second, metric in [("diversity", "explore", "euclidean"), ("explore", "diversity", "ptm")]:
        app = open_app(f"{first}?method=uwddiv&w=0.5&row=5&rows=200")
        before = facts(app)
        assert ["metric", metric] in staged(app)["params"]
        assert ["metric", metric] in staged(go_to(app, second))["params"]
        assert (facts(app)["accuracy"], facts(app)["prediction"]) == (before["accuracy"], before["prediction"])


def test_the_stage_can_change_only_its_own_settings():
    app = commit(open_app("?rows=200"), {"row": 4, "edit": "", "param.k": 3, "data": "iris", "param.nope": 1})
    assert (app.session_state["settings"], complaints(app)) == ({"rows": "200", "row": "4", "k": "3"}, [])
