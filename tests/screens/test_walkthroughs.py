"""Each step of "Step through" speaks only of what the browser is sent to draw, in layers that are on by then."""

import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import dessandbox as ds
from dessandbox.experiment.opening import chain_row
from dessandbox.experiment.spec import Spec
from dessandbox.screens.blocks import Chart, walk
from dessandbox.screens.layers import layers_of
from dessandbox.screens.stage.answers import answers
from dessandbox.screens.stage.chain import finding
from dessandbox.screens.stage.frames import frame
from dessandbox.screens.stage.packing import pack
from tests.stages import unpack
from tests.tabs import Tab

VARIANTS = [
    *("knora-e:metric=ptm", "knop:metric=euclidean", "des-kl:metric=ptm", "uwddiv:metric=euclidean", "gate:locality=0"),
    *("gate:locality=1", "des-clustering:knn_below=0.3", "ola:frienemy=true", "chade:inference=beam"),
]
STATIC = {"ensemble", "best", "best-n", "best-ensemble", "greedy", "div-acc", "gate:locality=0"}


@pytest.fixture(scope="module")
def scene():
    return ds.explore("p2:rows=200", pool="local-linear", size=8).cached


def own(ragged, row):
    return np.split(ragged["values"], ragged["lengths"].cumsum(dtype=int))[row]


def steps_and_lists(sent, row):
    texts, layers = ([sent["sentences"][at] for at in own(sent[name], row)] for name in ("stepTexts", "stepLayers"))
    lists = {name: own(ragged, row) for name, ragged in sent["lists"].items()}
    steps = [(text, names.split()) for text, names in zip(texts, layers, strict=True)]
    return steps, {name: values for name, values in lists.items() if len(values)}


def check_against_the_picture(scene, sent, row):
    steps, lists = steps_and_lists(sent, row)
    words, on = " ".join(text for text, _ in steps), set()
    is_search, n_near = "start" in lists, lists.get("near", [0])[0]
    for text, layers in steps:
        on |= set(layers)
        assert set(layers) <= {*layers_of("explore"), *layers_of("diversity")}
        if re.search(r"\bbars?\b", text):
            assert "competence" in on and not is_search
        if re.search("Each (column|stripe)", text):
            assert "evidence" in on
        if "neighbours" in layers:
            assert f" {n_near} validation row" in text
    assert ("neighbours" in on) == (n_near > 0)
    assert ("selection" in on) == (sent["decider"][row] != 2)
    assert ("dashed line" in words) == ("threshold" in lists)
    assert ("outline" in words) == ("overall" in lists)
    assert ("whole sets" in words) == ("candidates" in lists)
    assert ("one member's votes" in words) == is_search
    if "evidence" in on:
        assert ("pale" in words) == ("counted" in lists) and ("purple" in words) == ("columns" in lists)
    if "nearest" in f"{words} {sent['sentences'][sent['rowsName'][row]]}".lower():
        on_the_map = cdist(scene.trial.test.X[[row]], scene.trial.val.X)[0]
        assert on_the_map[lists["rows"][:n_near]] == pytest.approx(np.sort(on_the_map)[:n_near])
    assert sent["sentences"][sent["summary"][row]] in words
    return words


@pytest.mark.parametrize("text", [*ds.METHODS, *VARIANTS])
def test_a_methods_steps_are_true_of_its_picture(scene, text):
    sent = unpack(frame(scene, f"answers|{Spec.parse(text).full()}|rows-0"))
    is_static = text in STATIC or (text == "gate" and not scene.method(Spec("gate")).locality_)
    for row in range(0, len(scene.trial.test), 4):
        words = check_against_the_picture(scene, sent, row)
        assert ("static" in words) == is_static
        assert not (is_static and re.search(r"\blocal\b|near|similar", words, re.IGNORECASE))


def test_a_plug_in_has_steps_without_writing_any(scene):
    class Local(ds.LocalMethod):
        def _judge(self, region):
            return ds.Judgement(region.right.all(axis=1))

    class Bare(ds.Method):
        def _weigh(self, rows):
            return ds.Weighing(rows.votes == 0, rows.proba[:, :, 0])

    for cls, n_steps in ((Local, 4), (Bare, 2)):
        method = cls(scene.pool).fit(scene.parts.X_val, scene.parts.y_val)
        sent = unpack(pack(answers(method, scene.trial.test, scene.classes)))
        check_against_the_picture(scene, sent, 0)
        assert sent["stepTexts"]["lengths"][0] == n_steps


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("uwddiv", "are right on those rows, and disagree on all the other rows."),
        ("uwddiv:w=1", "are right on those rows."),
        ("ldiv-lacc:w=0", "disagree on those rows."),
        ("ldiv-lacc", "are right on those rows, and disagree on the same rows."),
        ("div-lacc", "are right on those rows, and disagree on all the rows."),
        ("wddiv", "are right on those rows, and disagree most on the rows that are least like the star."),
        ("div-acc", "are right on all the validation rows, and disagree on the same rows."),
    ],
)
def test_a_search_says_what_it_looks_for(scene, text, goal):
    steps = scene.trial.fitted(text).explain(scene.trial.test, 0).evidence.walkthrough
    assert any(f"It searches for members that {goal}" in step.text for step in steps)


@pytest.mark.parametrize(
    ("risks", "is_exact", "claim"),
    [
        ([0.36, 0.4, 0.27], True, "not the best vote: its risk is 0.360, and another's is 0.270"),
        ([0.36, 0.4, 0.27], False, "not the best vote"),
        ([0.36, 0.4, 0.36], True, "also the best vote"),
        ([0.36, 0.4, 0.355], False, "none of the others is clearly lower"),
        ([0.36, 0.4, 0.38], False, "none of the others is clearly lower"),
    ],
)
def test_the_likeliest_set_is_called_the_best_vote_only_if_no_subset_is_better(risks, is_exact, claim):
    assert claim in finding(np.array([0.3, 0.1, 0.01]), np.array(risks), is_exact)


@pytest.mark.parametrize("data", ["p2", "moons"])
def test_the_chain_opens_where_the_likeliest_set_fails_and_pcc_des_does_not(data):
    tab = Tab(f"?data={data}").go_to("chains")
    scene, facts = tab.screen.staged, tab.facts
    assert facts["row"] == chain_row(scene) and facts["method_right"]
    assert not scene.outcome(Spec("chade")).right[facts["row"]]
    steps, _ = steps_and_lists(unpack(frame(scene, f"chain|4|0.01|pcc-des|at-{facts['row']}")), 0)
    assert [layers for _, layers in steps] == [["tree"], ["scenarios"], ["candidates"], ["searches"]]
    assert facts["pcc_set_risk"] < facts["beam_set_risk"] and "not the best vote" in steps[-1][0]
    assert Tab(f"?data={data}&row=3").go_to("chains").facts["row"] == 3


@pytest.mark.parametrize(("measure", "has_oracle"), [("accuracy", True), ("log_loss", False)])
def test_the_oracle_is_not_ranked_by_probabilities_that_it_lacks(measure, has_oracle):
    tab = Tab(f"compare?rows=200&size=8&methods=ola&measure={measure}&flatter=true")
    [chart] = [block for block in walk(tab.screen.blocks) if isinstance(block, Chart)]
    assert ("Oracle" in chart.make().layout.yaxis.ticktext) == ("The oracle" in tab.words) == has_oracle


@pytest.mark.parametrize("view", ["scores", "overlap"])
@pytest.mark.parametrize("ks", [range(1, 4), range(1, 46)])
def test_a_chart_of_many_methods_keeps_a_line_for_each_name(view, ks):
    methods = ",".join(f"ola:k={k}" for k in ks)
    tab = Tab(f"compare?rows=200&size=8&compare_view={view}&methods={methods}&flatter=true")
    for chart in (block for block in walk(tab.screen.blocks) if isinstance(block, Chart)):
        layout = chart.make().layout
        assert len(layout.yaxis.ticktext) >= len(ks) and layout.height > 18 * len(layout.yaxis.ticktext)
        assert chart.main == (len(ks) == 3)  # only a main chart is shortened
