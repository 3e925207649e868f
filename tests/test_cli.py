import json

import pytest

import dessandbox as ds
from dessandbox.cli import main


def run(capsys, *words):
    try:
        status = main(list(map(str, words)))
    except SystemExit as exit:
        status = exit.code
    return status, *capsys.readouterr()


def test_run_prints_what_the_library_computes(capsys):
    status, out, _ = run(
        capsys, "run", "penguins", "--size", 9, "--seed", 2, "--methods", "uwddiv:w=0.5:k=7,oracle", "--json"
    )
    parts = ds.split(ds.load_dataset("penguins"), seed=2)
    pool = ds.build_pool("bagged-trees", parts.X_train, parts.y_train, 9, random_state=2)
    method = ds.make_method("uwddiv", pool, w=0.5, k=7, random_state=2).fit(parts.X_val, parts.y_val)
    printed = json.loads(out)
    assert status == 0
    assert (printed["rows"], printed["features"], printed["classes"]["Adelie"]) == (344, 7, 152)
    assert printed["results"]["uwddiv"]["accuracy"] == method.score(parts.X_test, parts.y_test)
    assert printed["results"]["uwddiv"]["mean_selected"] == 3
    assert printed["results"]["oracle"]["mean_selected"] is None


def test_the_default_verdict_is_the_same_as_in_python(capsys):
    printed = json.loads(run(capsys, "run", "iris", "--size", 3, "--json")[1])
    verdict = ds.explore("iris", size=3).verdict()
    assert printed["verdict"] == str(verdict) and set(verdict.candidates) <= printed["results"].keys()


def test_one_method_with_two_settings_keeps_both(capsys):
    _, out, _ = run(capsys, "run", "iris", "--size", 3, "--methods", "ola:k=1,ola:k=9", "--json")
    assert list(json.loads(out)["results"]) == ["ola:k=1", "ola:k=9"]


def test_flags_undo_the_safe_defaults_and_set_the_encoding(capsys, tmp_path):
    rows = [f"P{n // 3},{n // 3 + n % 3 / 10},{n // 3 % 2},{('thé', 'café')[n // 3 % 2]}\n" for n in range(90)]
    (tmp_path / "visits.csv").write_text("patient,x,code,class\n" + "".join(rows), "cp850")
    words = "run", tmp_path / "visits.csv", "--size", 3, "--methods", "ola", "--encoding", "cp850"
    _, safe, _ = run(capsys, *words)
    assert "--no-group" in safe and "--type code=number" in safe
    status, undone, _ = run(capsys, *words, "--no-group", "--type", "code=number", "--json")
    assert (status, json.loads(undone)["features"], json.loads(undone)["classes"]) == (0, 2, {"café": 45, "thé": 45})
    assert "one side of every split" not in run(capsys, *words, "--no-group")[1]
    assert run(capsys, *words, "--no-group", "--group", "patient")[0] == 2


def test_run_reads_a_file_and_prints_the_account(capsys, tmp_path):
    data = ds.load_dataset("iris")
    data.X.assign(kind=data.y, spare=[1, 2] * 75).to_csv(tmp_path / "mine.csv", sep=";", decimal=",")
    options = (
        "--target",
        "kind",
        "--ignore",
        "spare",
        "--type",
        "sepal width (cm)=ignore",
        "--methods",
        "ola",
        "--size",
        3,
    )
    status, out, _ = run(capsys, "run", tmp_path / "mine.csv", *options)
    assert status == 0
    assert "150 rows, 3 features" in out
    assert all(words in out for words in ("numbers the rows", "decimal commas", "you chose so", "balanced_accuracy"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run nowhere.csv", "neither a file"),
        ("run iris --methods knora", "no method named 'knora'"),
        ("run iris --methods ola:k=0", "k must be"),
        ("run iris --methods uwddiv:w=2", "w must be a number from 0 to 1"),
        ("run iris --methods ola:w=1", "no parameter 'w'"),
        ("run iris --pool forest", "no pool recipe"),
        ("run iris --size 0", "size must be"),
        ("run iris --seed -1", "seed must be"),
        ("run iris --target x", "is for files"),
        ("run madelon", "DESSANDBOX_DATA"),
        ("fetch colon", "cannot be fetched"),
        ("benchmark --out x", "at least one entry in datasets"),
        ("benchmark --out x --datasets iris --protocol loo", "protocol must be"),
        ("benchmark --out x --datasets iris --pool mixed:families=foo", "families must be"),
        ("benchmark --out x --datasets iris --group g", "is for files"),
        ("benchmark --out x --datasets iris --jobs 0", "jobs must be"),
        ("run p2:noise=9", "noise must be"),
        ("run iris --methods ,", "names no method"),
        ("--port 70000", "port must be"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(capsys, words, cause):
    status, out, err = run(capsys, *words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
