import re
import shlex

import numpy as np
import pytest

import dessandbox as ds
from dessandbox import cli
from dessandbox.pool.designs import KINDS, Design, read_designs, with_more, write_designs
from dessandbox.pool.member import Member
from dessandbox.studies.study import Inputs, Study

DATA = "moons:rows=200:noise=1"


def trial(members, data=DATA, **settings):
    return ds.Setup(data, f"custom:members={members}", **settings).trial()


def answers(made):
    return {name: made.test.proba[:, at].tolist() for at, name in enumerate(made.pool.names)}


def test_the_text_is_stable_and_a_link_carries_it_as_it_is():
    text = "3stump-bag_2knn-k3_line-near20-x2.5-y-1e-05_drawn-x0-y0-u1-v-2-left.A-right.a~20.~5F~C3~A9_4from.mixed-of9"
    designs = read_designs(text)
    assert len(designs) == 11
    assert (designs[5]["y"], designs[6]["right"], designs[7]["from"]) == (-0.00001, "a -_é", "mixed")
    assert write_designs(designs) == text
    assert re.fullmatch(r"[\w.~-]+", text, re.ASCII)
    assert ds.Setup(DATA, "custom:members=knn-k5_knn") == ds.Setup(DATA, "custom:members=2knn")


def test_any_removal_can_be_written_and_read():
    rng = np.random.default_rng(0)
    designs = with_more(read_designs("4stump-bag_3knn_5from.local.linear"), Design.of("stump", bag=True), 2)
    for _ in range(50):
        kept = [designs[at] for at in rng.permutation(len(designs))[: rng.integers(1, len(designs))]]
        assert read_designs(write_designs(kept)) == kept


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "entries such as"),
        ("0stump", "entries such as"),
        ("shrub", "no kind of member named 'shrub'"),
        ("tree-k3", "tree has no setting 'k3'"),
        ("tree-depth0", "depth must be"),
        ("line-x1", "both x and y"),
        ("line-x1e999-y0", "x must be"),
        ("drawn-x1-y1-u1-v1", "two different points"),
        ("101stump", "at most 100 members"),
        ("11forest-trees200", "at most 2,000 trees"),
        ("stump_stump-no1", "listed twice"),
        ("from.custom", "cannot be taken"),
        ("from.nothing", "no pool recipe named"),
        ("_".join(["stump"] * 300), "room for 1,200 characters"),
    ],
)
def test_bad_members_name_their_cause(text, cause):
    with pytest.raises(ds.UserError, match=cause):
        ds.Setup(DATA, f"custom:members={text}")


@pytest.mark.parametrize("data", [DATA, "penguins"])
def test_every_kind_trains_on_every_choice_of_rows(data):
    made = trial("_".join(kind + rows for kind in KINDS for rows in ("", "-bag", "-features1", "-near30")), data)
    assert len(set(made.pool.names)) == 36
    assert made.val.right(made.y_val)[:, ::4].mean(axis=0).min() > 0.7
    assert made.test.proba.sum(axis=2) == pytest.approx(1)
    assert [len(member.sample) for member in made.pool.members[3::4]] == [30] * 9


def test_no_member_depends_on_another():
    before = answers(trial("3tree-bag_mlp_forest-trees3_knn-near9"))
    after = answers(trial("svm-bag_knn-near9_tree-bag_tree-bag-no3_forest-trees3_mlp"))
    assert len(before.keys() & after.keys()) == 5
    assert all(before[name] == after[name] for name in before.keys() & after.keys())
    assert before["Tree, depth=3, bagged"] != before["Tree, depth=3, bagged (2)"]
    assert answers(trial("3tree-bag", seed=1)) != answers(trial("3tree-bag"))


@pytest.mark.parametrize(
    "recipe", ["local-linear", "bagged-perceptrons", "mixed:families=knn-bayes", "first-generation"]
)
def test_a_start_from_a_recipe_has_the_very_same_members(recipe):
    designs = with_more([], Design.of("from", **{"from": recipe, "of": 5}), 5)
    original = answers(ds.Setup(DATA, recipe, size=5, seed=3).trial())
    assert answers(trial(write_designs(designs), seed=3)) == original
    rest = answers(trial(write_designs(designs[2:]), seed=3))
    assert rest == dict(list(original.items())[2:])


@pytest.mark.parametrize("settings", [{}, {"seed": 5, "val_share": 0.5}])
def test_lines_and_spots_are_in_the_datas_own_units(settings):
    made = trial("drawn-x0-y0.5-u1-v0.5-left.C-right.A_drawn-x0-y0.5-u1-v0.5_knn-near5-x1-y-1", "blobs", **settings)
    above = made.parts.raw_test["x2"] > 0.5
    assert (made.test.labels[:, 0] == np.where(above, "C", "A")).all()
    assert set(made.test.labels[above, 1]) == {"A"}
    assert np.abs(made.parts.raw_train.iloc[made.pool.members[2].sample] - [1, -1]).max(axis=None) < 0.4


def test_a_line_needs_a_map_and_its_classes():
    with pytest.raises(ds.UserError, match="two numeric columns"):
        trial("line-x1-y1", "iris")
    with pytest.raises(ds.UserError, match="class 'C', which no training row has"):
        trial("drawn-x0-y0-u1-v1-left.C")
    with pytest.raises(ds.UserError, match="size does not apply"):
        trial("2stump", size=5)


def test_switching_off_asks_nobody_again(monkeypatch):
    whole = ds.Setup(DATA, "mixed", size=6).trial()
    expected = answers(whole)
    monkeypatch.setattr(Member, "_call", None)
    fewer = whole.without((0, 4))
    assert answers(fewer) == {name: expected[name] for name in np.delete(whole.pool.names, [0, 4])}
    assert fewer.run("knora-u").selection.weights.shape[1] == 4


def test_off_counts_members_before_the_weak_are_dropped():
    members = "drawn-x0-y0.25-u1-v0.25-left.B-right.A_stump_knn_line"
    assert trial(members, drop_weak=True, off=[1]).pool.names == ["k-NN, k=5", "Line"]


@pytest.mark.parametrize(
    ("off", "cause"), [("0-2", "last member"), ([3], "from 0 to 2"), ("a", "by position"), (1, "by")]
)
def test_bad_switches_name_their_cause(off, cause):
    with pytest.raises(ds.UserError, match=cause):
        trial("3stump", off=off)


def test_commands_and_studies_carry_members_and_switches(capsys):
    setup = ds.Setup(DATA, "custom:members=3stump-bag_line-x0-y1", off="0,2")
    assert ds.Setup(**setup.arguments()) == setup
    study = Study.of(setup, ["ola"], 2)
    again = study.setup(study.runs()[0], Inputs({setup.data_name: setup.all_rows()}))
    assert answers(again.trial()) == answers(setup.trial())
    assert cli.main(shlex.split(f"run {DATA} --pool {setup.pool} --off 0,2 --methods ola")) == 0
    assert re.search(rf"2 members.*ola +{setup.trial().run('ola').accuracy:.3f}", capsys.readouterr().out, re.DOTALL)
