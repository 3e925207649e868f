"""One name means one method everywhere, and a member's share is of the rows that it really answers."""

import json

import numpy as np
import pandas as pd
import pytest

import dessandbox as ds
from dessandbox import cli
from dessandbox.experiment.spec import Spec, for_measure
from tests.tabs import Tab

DATA, SCENE = "p2:rows=300:imbalance=3", "data=p2&rows=300&imbalance=3&pool=local-linear&size=10"


@pytest.fixture(scope="module")
def scene():
    return ds.explore(DATA, pool="local-linear", size=10)


def test_accuracy_changes_no_method():
    assert all(for_measure(Spec(id), "accuracy") == Spec(id) for id in ds.METHODS)


def test_greedy_is_the_same_alone_and_in_a_comparison(scene):
    alone = ds.Greedy(scene.pool).fit(scene.trial.val, scene.trial.y_val)
    assert (alone.predict(scene.trial.test) == scene.trial.run("greedy").labels).all()
    assert scene.trial.run("greedy").accuracy == scene.compare("greedy").accuracy.item()


@pytest.mark.parametrize("measure", ["accuracy", "balanced_accuracy", "log_loss"])
@pytest.mark.parametrize("id", ["greedy", "best", "knora-u"])
def test_every_page_and_the_command_give_one_score(scene, id, measure, capsys):
    score = scene.compare(id, measure=measure)[measure].item()
    query = f"{SCENE}&measure={measure}&method={id}&methods={id}&first={id}&second=ola"
    for address in (f"explore?{query}", f"compare?{query}&compare_view=pair"):
        assert Tab(address).frame(f"score|{measure}|{{spec}}")["value"] == pytest.approx(score)
    assert Tab(f"compare?{query}").facts[id.replace("-", "_")] == score
    assert f" {ds.MEASURES[measure].text(score)} " in Tab(f"pool?{query}").words
    for view in ("matrix", "overlap"):
        tab = Tab(f"compare?{query}&compare_view={view}")
        assert f"'{measure}': {score}" in tab.printed() and "as set on Explore" not in tab.words
    cli.main(["run", DATA, "--pool=local-linear", "--size=10", f"--methods={id}", f"--measure={measure}", "--json"])
    assert json.loads(capsys.readouterr().out)["results"][id][measure] == score


def test_a_stated_measure_is_kept_under_another(scene):
    score = scene.compare("greedy:measure=accuracy", measure="log_loss").log_loss.item()
    facts = Tab(f"compare?{SCENE}&measure=log_loss&methods=greedy:measure=accuracy").facts
    assert facts["greedy:measure=accuracy"] == score != facts["greedy"]


def quiz(order):
    """Three members whose errors do not depend on the question, so that they often tie."""
    rng, letters = np.random.default_rng(2), np.array(list("ABCD"))
    key = rng.integers(0, 4, 600)
    said = {name: letters[np.where(rng.random(600) < 0.5, key, rng.integers(0, 4, 600))] for name in "abc"}
    rows = pd.DataFrame({"length": rng.random(600), "label": letters[key], **said})
    return ds.explore(rows, "label", pool=ds.Pool.from_columns(list(order)), method="ola")


def test_where_gives_who_answers_and_says_what_the_order_decides():
    forward, backward = quiz("abc"), quiz("cba")
    own, other = (scene.trial.run("ola") for scene in (forward, backward))
    with pytest.warns(UserWarning, match=f"accuracy would be {other.accuracy:.1%}, not {own.accuracy:.1%}"):
        table = forward.where()
    assert table.share.tolist() == (own.selection.weights > 0).mean(axis=0).tolist()
    assert table.ties_lost["a"] == table.ties_won["c"] == 0 < table.ties_won["a"]
    with_order_reversed = (other.selection.weights > 0).mean(axis=0)[-1]
    assert table.share["a"] - table.ties_won["a"] == pytest.approx(with_order_reversed)
    assert forward.compare("ola").by_order.item() == (own.labels != other.labels).mean()

    query = "data=own&method=ola&methods=ola&member=2"
    assert Tab(f"pool?{query}&pool_view=chosen", forward).facts["chosen"] == table.share["c"]
    for address in (f"pool?{query}&pool_view=chosen", f"compare?{query}", f"compare?{query}&compare_view=matrix"):
        assert "The order of the members decides" in Tab(address, forward).words


@pytest.mark.filterwarnings("error")
def test_ties_between_members_that_agree_decide_nothing():
    rows = pd.DataFrame({"length": np.random.default_rng(0).random(200), "label": ["no", "yes"] * 100})
    answers = rows.label.where(rows.length < 0.7, "no")
    scene = ds.explore(rows.assign(a=answers, b=answers), "label", pool=ds.Pool.from_columns(["a", "b"]))
    assert scene.where("ola")[["share", "ties_won", "ties_lost"]].to_numpy().tolist() == [[1, 1, 0], [0, 0, 1]]
