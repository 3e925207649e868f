"""Running a study, on local cores or on a Dask cluster."""

import pickle
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from dessandbox.errors import UserError
from dessandbox.experiment.inputs import FROM_FILE, OWN
from dessandbox.experiment.spec import Spec, id_of
from dessandbox.experiment.trial import Trial
from dessandbox.files import FileInUseError
from dessandbox.methods.rival import Rival
from dessandbox.plugins import PLUGIN_MODULE, Additions, pickled
from dessandbox.pool.costs import CostError
from dessandbox.pool.diversity import agreement, kappa, pair_mean
from dessandbox.studies.protocols import keeps_test_rows
from dessandbox.studies.results import Record, Results
from dessandbox.studies.store import open_store, package_versions
from dessandbox.studies.study import Inputs, RunKey, Study
from dessandbox.work import as_finished, one_blas_thread, workers

Task = tuple[RunKey, tuple[str, ...]]  # a run, and the methods to score in it
Finished = Generator[Record, None, None]

# Failures that a resume tries again. Threads and GPU libraries report a lack of memory as a RuntimeError.
TRANSIENT = (MemoryError, OSError, RuntimeError)
KEPT = "The finished runs are kept."
WORKER_KILLED = "A worker was killed, perhaps for lack of memory."
_RESUME = "Start the same benchmark again to go on."


class StorageError(UserError):
    """Results could not be written. Those written before are intact."""


class WorkerKilledError(UserError):
    """A process ended in the middle of a run."""


@contextmanager
def keeping_runs() -> Iterator[None]:
    """Within this block, a full disk or a killed worker raises one line that says that the finished runs are kept."""
    try:
        yield
    except BrokenExecutor:
        raise WorkerKilledError(f"{WORKER_KILLED} {KEPT} {_RESUME} Lower --jobs to use less memory.") from None
    except FileInUseError as error:
        raise StorageError(f"{error} {KEPT}") from None
    except OSError as error:
        raise StorageError(f"The results cannot be written: {error.strerror or error}. {KEPT} {_RESUME}") from None


def complete(
    study: Study,
    inputs: Inputs,
    folder: str | Path,
    jobs: int = -1,
    scheduler: str | None = None,
    on_progress: Callable[[Results], None] = lambda results: None,
    on_start: Callable[[Results], None] = lambda results: None,
) -> Results:
    """Do the runs and score the methods that `folder` lacks, storing each run as it ends."""
    study = study.checked()
    data = {name: study.sample(inputs.data[name]) for name in study.datasets if name in inputs.data}
    if study.costs:
        _check_costs(study, replace(inputs, data=data))
    with keeping_runs(), open_store(Path(folder), study, replace(inputs, data=data)) as store:
        results, study = store.results, store.results.study  # merged with the stored study
        by_name = {}  # a worker gets only the data set of its run
        for asked, rows in data.items():
            name = study.spelled(asked)
            by_name[name] = replace(inputs, data={name: rows})
        on_start(results)
        on_progress(results)
        if tasks := [(run, results.to_retry(run) + results.lacking(run)) for run in results.pending]:
            loaded, additions = [(by_name[run.dataset], run, methods) for run, methods in tasks], Additions.here()
            if scheduler:
                finished = _on_cluster(study, by_name, tasks, scheduler)
            else:
                finished = as_finished(lambda task: do_run(study, additions, *task), loaded, jobs)
            with closing(finished):
                for record in finished:
                    store.add(record)
                    on_progress(results)
        return results


def _check_costs(study: Study, inputs: Inputs) -> None:
    """Refuse costs that do not fit the members, before a folder stores them. Each file may name other members."""
    for run in study.runs():
        is_here = run.dataset in inputs.data and (run.pool != OWN or inputs.models)
        if is_here and run.run == 0 and (run.dataset == study.datasets[0] or run.pool == FROM_FILE):
            try:
                setup = study.setup(run, inputs)
                if setup.costs:
                    setup.trial()
            except CostError:
                raise
            except UserError:
                continue  # the run will fail, and record why


def do_run(study: Study, additions: Additions, inputs: Inputs, run: RunKey, methods: tuple[str, ...]) -> Record:
    """Score methods on one split. A failure is a result too, recorded with its reason."""
    additions.install()
    record: Record = run._asdict()
    specs = [inputs.rivals.get(text) or study.spec(text) for text in methods]
    results = record["results"] = [{"method": id_of(text), "params": text.partition(":")[2]} for text in methods]
    with workers(1), one_blas_thread():
        try:
            setup = study.setup(run, inputs)
            record |= {"named_test_rows": True} if keeps_test_rows(setup) else {}
            trial = setup.trial(study.split(setup, run.run))
            record |= _pool_figures(trial)
            record |= {"has_costs": True} if trial.pool.has_costs else {}
        except Exception as error:
            return record | {"results": [result | _failure(error) for result in results]}
        for spec, result in zip(specs, results, strict=True):
            try:
                result |= _scores(trial, spec)
            except Exception as error:
                result |= _failure(error)
    return record


def _scores(trial: Trial, spec: Spec | Rival) -> Record:
    outcome = trial.run(spec)
    scores: Record = {**outcome.scores, "status": "ok", "confusion": outcome.answers.confusion.tolist()}
    if outcome.selection is not None:
        scores["selected"] = np.array(outcome.selection.size_counts).tolist()
    return scores


def _pool_figures(trial: Trial) -> Record:
    votes, pairs = trial.test.votes, len(trial.pool) > 1
    return {
        "members": len(trial.pool),
        "member_error": 1 - float(trial.test.right(trial.y_test).mean()),
        "kappa": round(pair_mean(kappa(votes)), 10) if pairs else None,
        "disagreement": round(1 - pair_mean(agreement(votes)), 10) if pairs else None,
    }


def _failure(error: Exception) -> Record:
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__", "").startswith(PLUGIN_MODULE)]
    where = f" ({Path(own[-1][0].f_code.co_filename).name}, line {own[-1][1]})" if own else ""
    failure = {"status": "failed", "error": f"{type(error).__name__}: {error}{where}"}
    return failure | {"retry": True} if _is_transient(error) else failure


def _is_transient(error: BaseException | None) -> bool:
    return error is not None and (isinstance(error, TRANSIENT) or _is_transient(error.__cause__))


def _on_cluster(study: Study, inputs: Mapping[str, Inputs], tasks: list[Task], address: str) -> Finished:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise UserError('--scheduler needs Dask. Install the cluster extra: pip install ".[cluster]".') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except OSError:
        raise UserError(f"No Dask scheduler answered at {address}.") from None
    with client:
        # As tasks, the data sets can be sent again when a worker dies; scattered data would be lost.
        sent = {name: client.submit(pickle.loads, pickled(own)) for name, own in inputs.items()}
        versions, additions = package_versions(), Additions.here()
        futures = [
            client.submit(
                _do_remote_run, versions, study, additions, sent[run.dataset], tuple(run), methods, priority=-index
            )
            for index, (run, methods) in enumerate(tasks)
        ]
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except KilledWorker as error:
                raise BrokenExecutor from error


def _do_remote_run(
    versions: dict[str, str],
    study: Study,
    additions: Additions,
    inputs: Inputs,
    run: tuple[str, str, int, int],
    methods: tuple[str, ...],
) -> Record:
    if (own := package_versions()) != versions:
        raise UserError(f"A worker has the package versions {own}, but this command has {versions}.")
    return do_run(study, additions, inputs, RunKey(*run), methods)
