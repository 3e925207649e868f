import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import fields, replace
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest

import dessandbox as ds
from dessandbox import arguments, cli
from dessandbox.benchmarking import study_of
from dessandbox.studies import exports
from dessandbox.studies.loading import load_results
from dessandbox.studies.presets import PRESETS, SHIPPED
from dessandbox.studies.presets import command as stated_command
from dessandbox.studies.report_options import ReportOptions
from dessandbox.studies.runner import complete
from dessandbox.studies.store import open_store
from dessandbox.studies.study import SHARED, Inputs, Study
from tests.servers import free_port, wait_for
from tests.test_plugins import EXAMPLE

STUDY = Study(("iris",), ("ola:k=3", "ola", "oracle"), ("bagged-stumps",), repeats=2, sizes=(3,))
IRIS = {"iris": ds.load_dataset("iris")}
WORDS = shlex.split(
    "benchmark --datasets sonar,wine --methods pcc-des,uwddiv:w=0.5,knn --pool mixed --protocol cv --repeats 3"
)


def command(folder, *more):
    words = [sys.executable, "-m", "dessandbox", *WORDS, "--out", folder, *more]
    # A test run that was started in the background would hand down its deafness to Ctrl-C.
    hearing = partial(signal.signal, signal.SIGINT, signal.default_int_handler) if os.name == "posix" else None
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=hearing)


def stored(folder):
    return len(load_results(folder).records) if (folder / "study.json").exists() else 0


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert cli.main([*WORDS, "--out", str(folder), "--jobs", "1"]) == 0
    return folder


def test_the_results_file(unbroken):
    table = pd.read_csv(unbroken / "results.csv")
    released = "dataset,pool,size,run,method,params,accuracy,balanced_accuracy,mean_selected,status,error"
    assert ",".join(table) == f"{released},f1,g_mean,mcc,auc,log_loss,cost,name"
    assert table[list(ds.MEASURES)].notna().all(axis=None)
    assert len(table) == 2 * 15 * 3
    assert set(table.status) == {"ok"}
    assert set(table.params.dropna()) == {"w=0.5"}
    assert table[table.method == "knn"].mean_selected.isna().all()
    header = json.loads((unbroken / "study.json").read_text())
    assert (header["format"], len(header["datasets"]["sonar"]["digest"])) == (3, 64)
    assert "scikit-learn" in header["versions"]


def test_exports(unbroken):
    page = (unbroken / "report.html").read_text("utf-8")
    body = page.partition("</head>")[2]
    assert "too few data sets" in body
    assert "Plotly.newPlot" in body
    assert "src=" not in body
    assert r"\pm" in (unbroken / "tables.tex").read_text()


def test_cv_tests_every_row_once_a_repeat_and_keeps_groups_whole():
    data = replace(IRIS["iris"], groups=pd.Series(np.arange(150) // 2))
    study = replace(STUDY, protocol="cv")
    splits = [study.split(study.setup(run, Inputs({"iris": data})), run.run) for run in study.runs()]
    for repeat in (splits[:5], splits[5:]):
        assert sorted(row for parts in repeat for row in parts.y_test.index) == list(range(150))
    assert set(splits[0].y_test.index) != set(splits[5].y_test.index)
    for parts in splits:
        train, val, test = (set(y.index // 2) for y in (parts.y_train, parts.y_val, parts.y_test))
        assert len(train | val | test) == len(train) + len(val) + len(test) == 75
        assert len(val) / len(train | val) == pytest.approx(0.25, abs=0.06)
    assert [replace(STUDY, protocol=p, repeats=None).n_splits for p in ("cv", "holdout")] == [25, 10]


@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_benchmark_resumes_to_the_same_results(tmp_path, unbroken, stop):
    with command(tmp_path, "--jobs", "2") as process:
        wait_for(lambda: stored(tmp_path) >= 2)
        workers = psutil.Process(process.pid).children()
        process.send_signal(getattr(signal, stop))
        said = process.stderr.read()
    assert stored(tmp_path) < 30
    assert stop == "SIGKILL" or (process.returncode == 130 and "Traceback" not in said)
    wait_for(lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers))
    assert cli.main([*WORDS, "--out", str(tmp_path), "--jobs", "1"]) == 0
    for name in ("results.csv", "runs.jsonl"):
        assert (tmp_path / name).read_bytes() == (unbroken / name).read_bytes()


def test_a_cluster_that_loses_a_worker_gives_the_local_results_and_runs_plugins(tmp_path, unbroken):
    from distributed import Client

    port, out = free_port(), tmp_path / "out"
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def dask(*words):
            folder = tmp_path / str(time.monotonic_ns())  # no shared disk
            folder.mkdir()
            loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *loopback], cwd=folder, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", str(port))
        workers = [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        process = stack.enter_context(command(out, "--scheduler", address))
        wait_for(lambda: stored(out) >= 3)
        workers[0].kill()
        assert stored(out) < 30
        assert process.wait(120) == 0, process.stderr.read()
        (tmp_path / "mine.py").write_text(EXAMPLE)
        own = "--plugin", tmp_path / "mine.py", "--methods", "top-few", "--pool", "depths", "--repeats", "1"
        assert stack.enter_context(command(tmp_path / "own", "--scheduler", address, *own)).wait(120) == 0
    assert set(load_results(tmp_path / "own").table().status) == {"ok"}
    assert (out / "runs.jsonl").read_bytes() == (unbroken / "runs.jsonl").read_bytes()


def test_nothing_else_mixes_into_a_folder(tmp_path):
    complete(STUDY, Inputs(IRIS), tmp_path, jobs=1)
    before = {path: path.read_bytes() for path in tmp_path.glob("[!.]*")}
    changed = {"iris": replace(IRIS["iris"], X=IRIS["iris"].X + 1e-9)}
    for study, data, cause in [
        (replace(STUDY, seed=1), IRIS, "other settings: seed"),
        (STUDY, changed, "other data: iris"),
    ]:
        with pytest.raises(ValueError, match=cause):
            complete(study, Inputs(data), tmp_path, jobs=1)
    with (
        open_store(tmp_path, STUDY.checked(), Inputs(IRIS)),
        pytest.raises(ValueError, match="Another benchmark is running"),
    ):
        complete(STUDY, Inputs(IRIS), tmp_path, jobs=1)
    assert {path: path.read_bytes() for path in tmp_path.glob("[!.]*")} == before


def test_a_folder_with_other_files_or_versions_is_refused(tmp_path, monkeypatch):
    with open_store(tmp_path / "begun", STUDY.checked(), Inputs(IRIS)):
        monkeypatch.setattr("dessandbox.studies.store.__version__", "99")
    with pytest.raises(ValueError, match="other package versions"):
        complete(STUDY, Inputs(IRIS), tmp_path / "begun")
    with pytest.raises(ValueError, match="Choose an empty folder"):
        complete(STUDY, Inputs(IRIS), tmp_path)


def test_a_failing_method_is_recorded_and_the_rest_goes_on(tmp_path):
    study = replace(STUDY, methods=("pcc-des:inference=exhaustive", "ola"), sizes=(3, 13))
    results = complete(study, Inputs(IRIS), tmp_path, jobs=1)
    failed = results.table().query("status == 'failed'")
    assert failed[["size", "method"]].drop_duplicates().to_numpy().tolist() == [[13, "pcc-des"]]
    assert "at most 12 members" in failed.error.iloc[0]
    assert "is left out on iris" in exports.summary(results, ReportOptions.of(results))
    assert "is left out on iris" in exports.report_html(results, ReportOptions.of(results))


def test_a_data_sets_name_stays_text_in_every_export(tmp_path):
    name = "=<img src=x>_&.csv"
    results = complete(replace(STUDY, datasets=(name,)), Inputs({name: IRIS["iris"]}), tmp_path, jobs=1)
    assert "<img" not in exports.report_html(results, ReportOptions.of(results)).partition("</head>")[2]
    assert r"\_\&.csv" in exports.tables_tex(results, ReportOptions.of(results))
    assert f"\n'{name}," in results.csv()


@pytest.mark.parametrize(
    "study",
    [
        STUDY,
        *PRESETS.values(),
        replace(PRESETS["pcc-des"], repeats=2, max_rows=500),
        replace(STUDY, val_share=0.3, drop_weak=True),
        replace(STUDY, protocol="cv", folds=3, cross_fit=True, measure="mcc"),
    ],
)
def test_the_stated_command_asks_for_the_same_study(study):
    args = arguments.parser().parse_args(shlex.split(stated_command(study.checked()))[1:])
    assert study_of(vars(args)) == study.checked()


def test_only_a_presets_own_study_is_shown_with_its_command():
    cruz = PRESETS["cruz"]
    assert "--preset cruz" in stated_command(replace(cruz, datasets=("sonar",), repeats=2).checked())
    for own in (replace(cruz, methods=("ola", "best")), replace(cruz, datasets=("mine.csv",))):
        assert "--preset" not in stated_command(own.checked())


@pytest.mark.parametrize("name", sorted(folder.name for folder in SHIPPED.iterdir()))
def test_shipped_results_are_whole_and_have_every_measure(name):
    results = load_results(SHIPPED / name)
    assert not results.pending and results.recorded == list(ds.MEASURES)
    assert set(results.table().status) == {"ok"}
    assert set(results.study.methods) == set(PRESETS[name].checked().methods)
    tables = exports.tables_tex(results, ReportOptions.of(results))
    assert ("tab:accuracy-the-sweep-over-k" in tables) == ("Class ratio" in tables) == (name == "distant-diversity")


def test_damaged_or_newer_results_are_refused(tmp_path):
    for content, cause in [("{", "damaged"), ('{"format": 4}', "format 4")]:
        (tmp_path / "study.json").write_text(content)
        with pytest.raises(ValueError, match=cause):
            load_results(tmp_path)


def test_the_stated_command_keeps_the_way_a_file_was_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    IRIS["iris"].X.assign(kind=IRIS["iris"].y, site=np.arange(150) % 10).to_csv("mine.csv", index=False)
    words = "benchmark --datasets mine.csv,xor:noise=1 --target kind --group site --methods ola --size 2 --repeats 1"
    assert cli.main([*words.split(), "--ignore", "petal width (cm)", "--jobs", "1", "--out", "first"]) == 0
    assert cli.main([*shlex.split(load_results("first").command)[1:], "--jobs", "1"]) == 0
    assert load_results("DIR") == load_results("first")


def test_a_study_of_a_setup_keeps_every_setting_and_begins_with_its_split(tmp_path):
    setup = ds.Setup(
        "xor:rows=300:noise=2:imbalance=2",
        "local-linear",
        size=9,
        drop_weak=True,
        seed=4,
        val_share=0.35,
        test_share=0.3,
        max_rows=250,
    )
    study, trial = Study.of(setup, ["ola"], 9), setup.trial()
    assert len(trial.pool) < 9
    assert cli.main([*shlex.split(stated_command(study))[1:-1], str(tmp_path), "--jobs", "1"]) == 0
    first = load_results(tmp_path).table().iloc[0]
    assert (first.accuracy, first.members) == (trial.run("ola").accuracy, len(trial.pool))
    assert {field.name for field in fields(ds.Setup)} == {"data", "pool", "size", *SHARED}


def test_a_study_resumes_whether_defaults_are_stated_or_not(tmp_path):
    plain = "benchmark --datasets xor --methods ola --pool mixed --repeats 1 --jobs 1"
    stated = plain.replace("xor", "xor:noise=0").replace("ola", "ola:k=7,ola").replace("mixed", "mixed --size 30")
    assert cli.main([*plain.split(), "--out", str(tmp_path)]) == 0
    before = load_results(tmp_path)
    (tmp_path / "runs.jsonl").unlink()
    assert cli.main([*stated.split(), "--drop-weak", "false", "--out", str(tmp_path)]) == 0
    assert load_results(tmp_path) == before
