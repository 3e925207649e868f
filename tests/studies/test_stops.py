"""What stops a benchmark, what does not, and what is kept."""

import errno
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.naive_bayes import GaussianNB

import dessandbox as ds
from dessandbox import cli, files
from dessandbox.server import budget, job, job_index, job_memory
from dessandbox.studies import runner, store
from dessandbox.studies.loading import load_results, parse_results
from dessandbox.studies.results import FORMAT
from dessandbox.studies.runner import complete
from dessandbox.studies.study import Inputs, Study

STUDY = Study(("iris",), ("ola",), ("bagged-stumps",), repeats=4, sizes=(3,)).checked()
IRIS = Inputs({"iris": ds.load_dataset("iris")})
WORDS = ["benchmark", "--datasets=iris", "--methods=ola", "--pool=bagged-stumps", "--size=3", "--repeats=4"]


def last_line(capsys):
    said = capsys.readouterr().err
    assert "Traceback" not in said
    return said.splitlines()[-1]


def fill_the_disk_after(monkeypatch, writes):
    left = [writes]

    def fsync(descriptor):
        left[0] -= 1
        if left[0] < 0:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_full_disk_gives_one_line_and_keeps_the_finished_runs(tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        fill_the_disk_after(patch, 7)
        assert cli.main([*WORDS, "--jobs=1", f"--out={tmp_path}"]) == 2
        assert "No space left on device. The finished runs are kept." in last_line(capsys)
        with pytest.raises(ValueError, match=r"^The server's disk is full[^/]*$"):
            job.start(STUDY, IRIS, "Ann")
    assert len(load_results(tmp_path).records) == 2
    assert not complete(STUDY, IRIS, tmp_path, jobs=1).pending


def test_storing_a_run_only_appends_to_both_files(tmp_path, monkeypatch):
    rewritten, seen, write = [], [], store.write_atomically
    monkeypatch.setattr(store, "write_atomically", lambda *args: rewritten.append(args) or write(*args))

    def look(results):
        assert load_results(tmp_path) == results and (tmp_path / "results.csv").read_bytes() == results.csv().encode()
        seen.append(len(rewritten))

    complete(STUDY, IRIS, tmp_path, jobs=1, on_progress=look)
    assert seen == [3] * 5


@pytest.mark.parametrize(("cut", "left"), [(1, 4), (2, 3), (40, 3)])
def test_a_line_that_a_crash_cut_costs_only_its_run(tmp_path, cut, left):
    complete(STUDY, IRIS, tmp_path, jobs=1)
    whole = {path: path.read_bytes() for path in (tmp_path / "runs.jsonl", tmp_path / "results.csv")}
    for path, content in whole.items():
        path.write_bytes(content[:-cut])
    assert load_results(tmp_path).n_done == left
    complete(STUDY, IRIS, tmp_path, jobs=1, on_progress=lambda results: load_results(tmp_path))
    assert {path: path.read_bytes() for path in whole} == whole


@pytest.mark.parametrize("fault", [MemoryError, OSError, ZeroDivisionError])
def test_a_resume_tries_again_only_what_failed_for_a_passing_cause(tmp_path, monkeypatch, fault):
    study, scored, score = replace(STUDY, methods=("ola", "lca")), [], runner._scores

    def fails_once(trial, spec):
        scored.append(spec.id)
        if len(scored) == 3:
            raise fault
        return score(trial, spec)

    whole = complete(study, IRIS, tmp_path / "whole", jobs=1)
    monkeypatch.setattr(runner, "_scores", fails_once)
    assert list(complete(study, IRIS, tmp_path / "out", jobs=1).table().status).count("failed") == 1
    again, passes = complete(study, IRIS, tmp_path / "out", jobs=1), fault is not ZeroDivisionError
    assert scored[8:] == ["ola"] * passes and (again == whole) == passes and not again.pending
    assert ((tmp_path / "out/results.csv").read_bytes() == whole.csv().encode()) == passes


def test_a_pool_that_lacked_memory_is_built_again(tmp_path, monkeypatch):
    def no_memory(*args, **kwargs):
        raise MemoryError

    settings = {"pools": [[GaussianNB(), GaussianNB(var_smoothing=1)]], "repeats": 2, "jobs": 1, "out": tmp_path}
    with monkeypatch.context() as patch, pytest.raises(ds.UserError, match="Every run failed"):
        patch.setattr(GaussianNB, "fit", no_memory)
        ds.run_study(["iris"], ["ola"], **settings)
    table = ds.run_study(["iris"], ["ola"], **settings).table()
    assert list(table.status) == ["ok"] * 2 and list(table.members) == [2, 2]


def test_a_killed_worker_gives_one_line(tmp_path, capsys):
    plugin = tmp_path / "dies.py"
    plugin.write_text(
        "import os\nimport dessandbox as ds\n"
        "@ds.register('dies', 'Dies')\nclass Dies(ds.LocalMethod):\n"
        "    def _judge(self, region):\n        os._exit(9)\n"
    )
    assert cli.main([*WORDS, "--methods=dies", f"--plugin={plugin}", "--jobs=2", f"--out={tmp_path / 'out'}"]) == 2
    assert "was killed, perhaps for lack of memory. The finished runs are kept." in last_line(capsys)


def lock(monkeypatch, name, while_):
    """As on Windows, where a file that is open cannot be replaced."""
    original = Path.replace

    def replace(draft, path):
        if path.name == name and while_():
            raise PermissionError(errno.EACCES, "Access is denied")
        return original(draft, path)

    monkeypatch.setattr(files, "PATIENCE", 0)
    monkeypatch.setattr(Path, "replace", replace)


@pytest.mark.parametrize("name", ["results.csv", "runs.jsonl"])
def test_a_file_that_is_open_for_a_while_catches_up(tmp_path, monkeypatch, name):
    done = [0]
    lock(monkeypatch, name, lambda: done[-1] < 4)
    results = complete(STUDY, IRIS, tmp_path, jobs=1, on_progress=lambda results: done.append(len(results.records)))
    assert load_results(tmp_path) == results and not results.pending
    assert (tmp_path / "results.csv").read_bytes().decode() == results.csv()


def test_a_csv_that_stays_open_stops_no_run_and_is_named_at_the_end(tmp_path, monkeypatch, capsys):
    lock(monkeypatch, "results.csv", lambda: True)
    assert cli.main([*WORDS, "--jobs=1", f"--out={tmp_path}"]) == 2
    assert "results.csv cannot be replaced" in last_line(capsys)
    assert not load_results(tmp_path).pending


@pytest.mark.parametrize(
    ("change", "told_in_format_1"),
    [({"seed": 1}, False), ({"methods": ("lca",)}, True), ({"sizes": (4,)}, True), ({"repeats": 5}, True)],
)
def test_the_files_of_two_studies_are_refused(tmp_path, change, told_in_format_1):
    complete(STUDY, IRIS, tmp_path / "a", jobs=1)
    other = complete(replace(STUDY, **change), IRIS, tmp_path / "b", jobs=1)
    header = (tmp_path / "a/study.json").read_bytes()
    with pytest.raises(ValueError, match="two different studies"):
        parse_results(header, (tmp_path / "b/runs.jsonl").read_bytes())
    if told_in_format_1:
        old_header = header.replace(f'"format": {FORMAT}'.encode(), b'"format": 1')
        old_runs = [{name: value for name, value in run.items() if name != "study"} for run in other.in_order()]
        with pytest.raises(ValueError, match="two different studies"):
            parse_results(old_header, "\n".join(map(json.dumps, old_runs)).encode())


def test_a_job_that_could_take_too_much_memory_is_refused_with_what_to_lower():
    many = ds.Dataset([[float(row)] for row in range(20_000)], [row % 60 for row in range(20_000)], as_is=True)
    study = Study(("many",), ("meta-des",), ("bagged-stumps",), sizes=(10, 1000)).checked()
    with pytest.raises(ValueError, match=r"META-DES on many could take .* lower the pool size"):
        job.start(study, Inputs({"many": many}), "Ann")
    assert not job_index.owned_by("Ann")


def test_jobs_get_fewer_workers_when_memory_is_short(monkeypatch):
    monkeypatch.setattr(job_memory, "n_workers", lambda: 64)
    workers, taken = job_memory.allot(10**7, 0)
    assert workers > 1 and taken <= job_memory.BUDGET
    assert job_memory.allot(10**7, taken)[0] == job_memory.allot(job_memory.BUDGET // 2, 0)[0] == 1
    assert job_memory.allot(job_memory.BUDGET // 2, taken) is None


def test_a_jobs_memory_counts_for_the_server_before_it_is_taken():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as child:
        budget.reserve(child.pid, 10**12)
        assert budget.resident() > 10**12
        child.communicate(b"\n")
    assert budget.resident() < 10**12
