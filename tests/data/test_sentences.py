"""The built-in set `sentences`, which comes with its own pool."""

import json

import pandas as pd
import pytest

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.data.catalog import HERE
from scripts.sentences import choosing

MEMBERS = ["VADER", "DistilBERT", "FLAN-T5 small", "FLAN-T5 base"]
FILE = pd.read_csv(HERE / "bundled" / "sentences.csv.gz")


def test_the_file_is_balanced_and_meets_its_stated_rules():
    assert FILE.groupby(["source", "class"]).size().tolist() == [400] * 6
    assert FILE.sentence.is_unique and FILE.sentence.str.len().max() <= 140
    assert not any(map(choosing.BANNED_WORDS.search, FILE.sentence))
    assert FILE[MEMBERS].stack().between(0, 1).all()


def test_the_filter_drops_what_it_states_and_nothing_else():
    rows = [
        ("films", "1", 2.0, "Hello, Mr Hitchcock"),
        ("films", "2", -2.0, "A classic scrap over a shell."),
        ("tweets", "4", 0.75, "Yay"),
        ("films", "3", 2.0, "hello mr hitchcock!"),
        ("films", "5", 0.5, "So so"),
        ("films", "6", 2.0, "Long " * 30),
        ("films", "7", -2.0, "It SUCKED."),
        ("films", "8", -2.0, "What the f***!"),
        ("tweets", "4001", 2.0, "Made up to test VADER"),
        ("tweets", "3839", -1.0, "The review left this id out"),
    ]
    rated = pd.DataFrame(rows, columns=["source", "id", "rating", "sentence"])
    assert sorted(choosing.choose(rated.assign(**{"class": rated.rating > 0})).id) == ["1", "2", "4"]


def test_picking_it_selects_its_own_pool_which_answers_as_the_file_says():
    scene = ds.explore("sentences")
    assert scene.pool.names == list(scene.data.costs) == MEMBERS
    assert min(scene.data.costs.values()) > 0
    rows = FILE.loc[scene.parts.y_test.index]
    assert rows.sentence.tolist() == scene.parts.raw_test.sentence.tolist()
    assert ((scene.trial.test.labels == "positive") == (rows[MEMBERS] > 0.5)).all(axis=None)
    assert all(name.startswith("sentence") for name in scene.parts.encoder.names)  # not the source, nor an answer


def test_the_default_pool_follows_the_data_and_a_stated_one_stays():
    assert ds.Setup(ds.load_dataset("sentences")).pool_name == "from-file"
    assert ds.Setup("sentences", "bagged-stumps").pool_name == "bagged-stumps"
    assert ds.Setup("iris").pool_name == "bagged-trees"
    assert ds.Setup(**ds.Setup("sentences", off=[1]).arguments()) == ds.Setup("sentences", "from-file", off="1")


def test_the_command_scores_its_own_pool(capsys):
    assert main(["run", "sentences", "--methods", "best", "--max-rows", "400", "--json"]) == 0
    best = ds.explore("sentences", max_rows=400).compare(["best"]).accuracy["best"]
    assert json.loads(capsys.readouterr().out)["results"]["best"]["accuracy"] == best > 0.85


@pytest.mark.parametrize(("datasets", "pool"), [(["sentences"], "from-file"), (["sentences", "iris"], "bagged-trees")])
def test_a_study_takes_saved_predictions_if_every_set_has_them(tmp_path, datasets, pool):
    results = ds.run_study(datasets, ["best"], out=tmp_path / "python", repeats=1, max_rows=200, jobs=1)
    options = ["--methods=best", "--repeats=1", "--max-rows=200", "--jobs=1", f"--out={tmp_path / 'command'}"]
    assert main(["benchmark", "--datasets", ",".join(datasets), *options]) == 0
    assert results.study.pools == (pool,) and results.table().accuracy.notna().all()
    assert ds.load_results(tmp_path / "command").table().accuracy.tolist() == results.table().accuracy.tolist()
