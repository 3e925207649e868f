"""Running a study, on local cores or on a Dask cluster."""

import pickle
from collections.abc import Callable, Generator, Mapping
from contextlib import closing
from pathlib import Path

import numpy as np

from dessandbox.data.dataset import Dataset
from dessandbox.data.splitting import subsample
from dessandbox.errors import UserError
from dessandbox.experiment.spec import Spec, method_spec, pool_spec
from dessandbox.experiment.trial import Trial
from dessandbox.pool.diversity import agreement, kappa, pair_mean
from dessandbox.studies.store import Record, Results, open_store, package_versions
from dessandbox.studies.study import Run, Study
from dessandbox.work import as_finished, one_blas_thread, workers

Finished = Generator[Record, None, None]


def run_study(
    study: Study,
    data: Mapping[str, Dataset],
    folder: str | Path,
    jobs: int = -1,
    scheduler: str | None = None,
    on_progress: Callable[[Results], None] = lambda results: None,
) -> Results:
    """Do the runs that `folder` lacks, storing each as it ends. `data` has each of the study's data sets."""
    study = study.checked()
    if study.max_rows:
        data = {name: subsample(dataset, study.max_rows, study.seed) for name, dataset in data.items()}
    with open_store(Path(folder), study, data) as store:
        on_progress(store.results)
        if pending := store.results.pending:
            finished = (
                _on_cluster(study, data, pending, scheduler) if scheduler else _locally(study, data, pending, jobs)
            )
            with closing(finished):
                for record in finished:
                    store.add(Run(*(record[name] for name in Run._fields)), record)
                    on_progress(store.results)
        return store.results


def do_run(study: Study, data: Dataset, run: Run) -> Record:
    """Score every method on one split. A failure is a result too, recorded with its reason."""
    record: Record = run._asdict()
    specs = [method_spec(text) for text in study.methods]
    results = record["results"] = [{"method": spec.id, "params": spec.params_text} for spec in specs]
    with workers(1), one_blas_thread():
        try:
            trial = Trial.build(study.split(data, run.run), pool_spec(run.pool), run.size, study.seed_of(run.run))
            record |= _pool_figures(trial)
        except Exception as error:
            return record | {"results": [result | _failure(error) for result in results]}
        for spec, result in zip(specs, results, strict=True):
            try:
                result |= _scores(trial, spec)
            except Exception as error:
                result |= _failure(error)
    return record


def _scores(trial: Trial, spec: Spec) -> Record:
    outcome = trial.run(spec)
    scores: Record = {**outcome.scores, "status": "ok"}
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
    return {"status": "failed", "error": f"{type(error).__name__}: {error}"}


def _locally(study: Study, data: Mapping[str, Dataset], runs: list[Run], jobs: int) -> Finished:
    return as_finished(lambda task: do_run(study, *task), [(data[run.dataset], run) for run in runs], jobs)


def _on_cluster(study: Study, data: Mapping[str, Dataset], runs: list[Run], address: str) -> Finished:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise UserError('--scheduler needs Dask. Install the cluster extra: pip install ".[cluster]".') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except OSError:
        raise UserError(f"No Dask scheduler answered at {address}.") from None
    with client:
        # As tasks, the data sets can be sent again when a worker dies; scattered data would be lost.
        sent = {name: client.submit(pickle.loads, pickle.dumps(dataset)) for name, dataset in data.items()}
        versions = package_versions()
        futures = [
            client.submit(_do_remote_run, versions, study, sent[run.dataset], tuple(run), priority=-index)
            for index, run in enumerate(runs)
        ]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()


def _do_remote_run(versions: dict[str, str], study: Study, data: Dataset, run: tuple[str, str, int, int]) -> Record:
    if (own := package_versions()) != versions:
        raise UserError(f"A worker has the package versions {own}, but this command has {versions}.")
    return do_run(study, data, Run(*run))
