"""Score against cost, and what the verdict says of cost."""

import pickle

import numpy as np
import pytest

import dessandbox as ds
from benchmarks.verdict import COSTS, priced_rows
from dessandbox.experiment.decision import Gain
from dessandbox.experiment.saving import _score_in_words
from dessandbox.methods.measures import MEASURES
from dessandbox.screens.blocks import Chart, Slot, Text, walk
from dessandbox.screens.edits import apply
from dessandbox.screens.link import Link
from dessandbox.screens.pages import screen
from tests.tabs import Tab


def scene_of(skills, n_rows=2400, costs=COSTS):
    table = priced_rows(np.random.default_rng(0), n_rows, skills, 0, labels_only=False)
    return ds.explore(table, "label", pool=ds.Pool.from_columns(list(COSTS)), costs=costs)


def test_the_verdict_quotes_the_frontier_and_its_model_is_the_one_that_was_judged():
    scene = ds.explore("sentences")
    verdict, table = scene.verdict(["ola"]), scene.frontier().set_index(["method", "settings"])
    saving, best, own = verdict.saving, table.loc["best", ""], table.loc["cascade", "confidence=auto"]
    assert saving.saves and str(saving).endswith(str(verdict).splitlines()[-1])
    assert (saving.cost_share, saving.gain.gain) == pytest.approx((own.cost / best.cost, own.score - best.score))
    assert table.loc["random"].index.tolist() == ["VADER", "FLAN-T5 small", "FLAN-T5 base"]
    model = pickle.loads(pickle.dumps(saving.winner))
    assert model.score(scene.parts.raw_test, scene.parts.y_test) == pytest.approx(own.score)


@pytest.mark.parametrize(("skills", "n_rows"), [((0.2, 0.2, 2), 2400), ((1.5, 0.5, 0.5), 2400), ((2, 2.5, 4), 200)])
def test_no_saving_is_claimed_for_useless_members_a_cheap_best_one_or_few_rows(skills, n_rows):
    saving = scene_of(skills, n_rows).verdict(["ola"]).saving
    assert not saving.saves and "no saving" in str(saving) and saving.winner.spec == "best"


def test_without_costs_the_verdict_says_nothing_of_them():
    verdict = scene_of((1, 1, 1.3), 200, costs=None).verdict(["ola"])
    assert verdict.saving is None and "cost" not in str(verdict)


def test_each_point_of_the_chart_opens_on_explore_with_its_score():
    settings = {"data": "sentences", "pool": "from-file", "compare_view": "cost", "k": "3"}
    made = screen(Link("compare", dict(settings)))
    [chart] = [block for block in walk(made.blocks) if isinstance(block, Chart)]
    for trace in chart.make().to_dict()["data"][1:]:
        edit = chart.edits[trace["customdata"][-1]]
        opened = screen(Link(edit["page"], apply(Link("compare", dict(settings)), edit)))
        assert opened.facts["accuracy"]() == pytest.approx(trace["y"][-1])


def test_a_loss_that_the_interval_shows_is_called_one():
    saving = ds.explore("sentences", max_rows=400).cached.saving("accuracy", None)
    assert saving.gain.high < -0.02 and str(saving).endswith("That is a loss of over 2 points.")


def test_a_lone_member_gets_no_verdict_but_a_way_back():
    tab = Tab("compare?data=sentences&max_rows=400&off=0,1,3&methods=ola")
    assert "nothing to select from" in tab.all(Text)[0].text and "verdict" not in tab.facts
    assert "off" not in tab.press("Switch all members on").settings and "verdict" in tab.facts


@pytest.mark.parametrize(("data", "has_costs"), [("sentences&max_rows=400", True), ("iris&size=3", False)])
def test_repeating_includes_the_methods_that_save_cost(data, has_costs):
    [repeat] = [slot for slot in Tab(f"compare?data={data}&methods=ola").all(Slot) if slot.name == "repeat"]
    assert ({"router", "cascade"} <= set(repeat.arguments[1])) == has_costs


@pytest.mark.parametrize(
    ("measure", "gain", "words"),
    [
        ("accuracy", (-0.005, -0.016, 0.006), "scores 0.5 points lower (-1.6 to +0.6)"),
        ("log_loss", (-0.036, -0.068, -0.011), "its log loss is 0.036 higher (+0.011 to +0.068), which is worse"),
        ("log_loss", (0.02, -0.01, 0.05), "its log loss is 0.020 lower (-0.050 to +0.010), which is better"),
        ("log_loss", (0, -0.01, 0.02), "scores the same (-0.020 to +0.010)"),
    ],
)
def test_a_difference_and_its_interval_have_one_sign(measure, gain, words):
    assert _score_in_words(Gain(*gain), MEASURES[measure]) == words
