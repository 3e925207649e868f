"""Costs, from the pool to tables, commands and studies."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.pool.costs import read_costs, write_costs
from tests.pool.test_saved import case

COSTS = {"line": 0.5, "bayes": 4, "tree": 20}
FLAGS = ["--target=truth", "--predictions=line=line_yes:yes,bayes=bayes_yes:yes,tree", "--ignore=line_no,bayes_no"]


@pytest.fixture(scope="module")
def made():
    return case(["no", "yes"])


@pytest.fixture
def file(made, tmp_path):
    made.frame.to_csv(tmp_path / "saved.csv", index=False)
    return str(tmp_path / "saved.csv")


def test_a_pool_keeps_its_costs_and_its_outputs(made):
    plain = ds.Pool.from_fitted(made.models)
    priced = plain.with_costs(COSTS)
    assert plain.costs.tolist() == [1, 1, 1] and not plain.has_costs and not priced.with_costs(None).has_costs
    assert priced.costs.tolist() == plain.with_costs(pd.Series(COSTS)).costs.tolist() == [0.5, 4, 20]
    assert priced.has_costs and priced.keeping(np.array([False, True, True])).costs.tolist() == [4, 20]
    assert priced.outputs(outputs := plain.outputs(made.frame)) is outputs


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, None, "dear", "", True, np.True_, [1], pd.NA, 10**400])
def test_a_bad_cost_names_its_member(made, bad):
    with pytest.raises(ds.UserError, match="cost of member 'bayes' must be a number"):
        made.pool.with_costs(COSTS | {"bayes": bad})


@pytest.mark.parametrize(
    ("costs", "words"),
    [
        (COSTS | {"Tree": 1}, "'Tree', but no member has that name. The members are 'line', 'bayes', 'tree'"),
        ({"line": 1, "tree": 2}, "Member 'bayes' has no cost"),
        (dict.fromkeys(COSTS, 0), "Every member costs 0"),
        ("line=1,bayes=2,line=3", "'line' is given two costs"),
        ("line=0,5,bayes=2,tree=3", "member 'line' must be a number .* got '0,5'"),
        ("line=1,bayes,tree=3", "MEMBER=NUMBER.*'bayes'"),
        ([1, 2, 3], "by member"),
    ],
)
def test_costs_must_fit_the_members(made, costs, words):
    with pytest.raises(ds.UserError, match=words):
        ds.explore(made.frame, "truth", pool=made.pool, costs=costs)


def test_any_name_and_number_survive_as_text():
    costs = read_costs({"a,b=c": 1e-7, "50%2C": 0, "FLAN-T5 small": 1 / 3})
    assert read_costs(write_costs(costs)) == costs


def test_listed_columns_get_their_costs_once_their_members_are_known(made):
    pool = ds.Pool.from_columns(list(made.pool.saved_columns))
    assert ds.explore(made.frame, "truth", pool=pool.with_costs(COSTS)).pool.costs.tolist() == [0.5, 4, 20]
    with pytest.raises(ds.UserError, match="'line_no', but no member"):
        ds.explore(made.frame, "truth", pool=pool.with_costs({"line_no": 1}))


@pytest.mark.parametrize("kind", ["saved", "fitted", "unfitted", "cross-fitted"])
def test_a_methods_cost_is_that_of_the_members_that_it_asked(made, kind):
    rows = made.frame if kind == "saved" else made.frame[["a", "b", "c", "truth"]]
    unfitted = {name: type(model)() for name, model in made.models.items()}
    pool = {"saved": made.pool, "fitted": made.models}.get(kind, unfitted)
    scene = ds.explore(rows, "truth", pool=pool, costs=COSTS, cross_fit=kind == "cross-fitted")
    cost = scene.compare(["ola", "best", "ensemble", "lca", "stacking", "knn:metric=ptm", "knn", "oracle"]).cost
    chosen = scene.trial.run("ola").selection.weights > 0
    assert cost["ola"] == pytest.approx((chosen @ list(COSTS.values())).mean()) and cost["best"] in COSTS.values()
    assert (cost[["ensemble", "lca", "stacking", "knn:metric=ptm"]] == 24.5).all()
    assert cost[["knn", "oracle"]].isna().all()
    assert scene.trial.cross_validated("lca").cost == 24.5
    assert ds.Setup(**scene.setup.arguments() | {"data": scene.setup.data}).costs == scene.setup.costs


def test_members_that_are_off_cost_nothing_and_without_costs_each_costs_one(made):
    scene = ds.explore(made.frame, "truth", pool=made.pool, costs=COSTS, off=[1])
    assert scene.compare(["ensemble"]).cost.item() == 20.5
    forest = ds.explore("iris", pool=RandomForestClassifier(5), off=[0])
    assert forest.compare(["ensemble", "best", "own-ensemble"]).cost.tolist() == [4, 1, 5]


def test_run_reports_costs(file, capsys):
    command = ["run", file, *FLAGS, "--methods=ensemble,oracle"]
    assert main([*command, "--costs=line=0.00001,bayes=0.00002,tree=0.0001"]) == 0
    assert " 0.00013\n" in capsys.readouterr().out
    assert main([*command, f"--costs={write_costs(read_costs(COSTS))}", "--json"]) == 0
    assert [one["cost"] for one in json.loads(capsys.readouterr().out)["results"].values()] == [24.5, None]
    assert main([*command, "--costs=line=1,bayes=2"]) == 2
    assert "'tree' has no cost" in capsys.readouterr().err


def test_a_study_stores_costs_and_never_mixes_them(file, tmp_path, capsys):
    out = tmp_path / "study"
    command = ["benchmark", f"--datasets={file}", *FLAGS, "--repeats=2", "--jobs=1", f"--out={out}"]
    assert main([*command, "--methods=ensemble", "--costs=line=1,bayes=2,typo=3"]) == 2
    assert "'typo'" in capsys.readouterr().err and not out.exists()
    assert main([*command, "--methods=ensemble,knn", "--costs=line=0.5,bayes=4,tree=20"]) == 0
    assert "24.5" in capsys.readouterr().out and "24.5" in (out / "tables.tex").read_text()
    assert pd.read_csv(out / "results.csv").cost.fillna(0).tolist() == [24.5, 0] * 2
    assert "--costs bayes=4,line=0.5,tree=20" in ds.load_results(out).command
    assert main([*command, "--methods=best", "--costs=line=1,bayes=4,tree=20"]) == 2
    assert "costs was bayes=4,line=0.5,tree=20 and is now bayes=4,line=1,tree=20" in capsys.readouterr().err
    assert main([*command, "--methods=best"]) == 0
    assert set(ds.load_results(out).table().query("spec == 'best'").cost) <= {0.5, 4, 20}


def test_a_study_prices_own_models_beside_a_recipe_and_notices_a_pools_new_costs(made, tmp_path):
    data, options = {"rows": (made.frame, "truth")}, {"methods": ["ensemble"], "repeats": 1, "jobs": 1}
    table = ds.run_study(data, pools=["bagged-stumps", made.pool], costs=COSTS, out=tmp_path / "a", **options).table()
    assert table.groupby("pool").cost.mean()["own"] == 24.5 and (table.status == "ok").all()
    table = ds.run_study(data, pools=[made.pool.with_costs(COSTS)], out=tmp_path / "b", **options).table()
    assert table.cost.tolist() == [24.5]
    with pytest.raises(ds.UserError, match="other models"):
        ds.run_study(data, pools=[made.pool.with_costs(COSTS | {"tree": 1})], out=tmp_path / "b", **options)


def test_the_sentences_bring_their_models_times_unless_others_are_given():
    setup = ds.Setup("sentences", max_rows=100)
    pool = setup.trial().pool
    assert pool.has_costs and dict(zip(pool.names, pool.costs, strict=True)) == setup.all_rows().costs
    own = dict.fromkeys(pool.names, 2)
    assert ds.Setup("sentences", max_rows=100, costs=own).trial().run("ensemble").cost == 8
