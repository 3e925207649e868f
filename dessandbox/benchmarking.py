"""Running and reporting a study, for Python and for the commands."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dessandbox.data.catalog import dataset_titles, saved_predictions
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.data.tables import from_table
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import FROM_FILE, OWN, FromFile, OwnModels, saved_columns
from dessandbox.experiment.seen import check_unseen
from dessandbox.experiment.setup import DEFAULT_POOL, Setup, shares_for
from dessandbox.experiment.spec import MethodChoice, for_measure, id_of, on_outputs, spec_of
from dessandbox.pool.costs import COSTS
from dessandbox.pool.models import is_collection, is_ensemble
from dessandbox.pool.pool import Pool
from dessandbox.studies.presets import PRESETS
from dessandbox.studies.protocols import HOLDOUT
from dessandbox.studies.results import Results, load_results
from dessandbox.studies.runner import complete, keeping_runs
from dessandbox.studies.study import Inputs, Study

if TYPE_CHECKING:
    from dessandbox.studies.report import ReportOptions

USUAL_METHODS = ("ensemble", "best", "ola", "knora-e", "br-des", "pcc-des", "uwddiv", "random-forest")


def run_study(
    datasets: Iterable[str | Path | Dataset] | Mapping[str, Any] | None = None,
    methods: Iterable[MethodChoice] | None = None,
    pools: Any = None,
    *,
    out: str | Path,
    preset: str | None = None,
    sizes: int | Iterable[int] | None = None,
    protocol: str | None = None,
    repeats: int | None = None,
    folds: int | None = None,
    val_share: float | None = None,
    test_share: float | None = None,
    seed: int | None = None,
    max_rows: int | None = None,
    drop_weak: bool | None = None,
    cross_fit: bool | None = None,
    off: str | Iterable[int] | None = None,
    costs: Mapping[str, float] | str | None = None,
    voting: str | None = None,
    measure: str | None = None,
    against: str | None = None,
    test: str | None = None,
    reading: Mapping[str, Any] | None = None,
    unseen: bool = False,
    jobs: int = -1,
    scheduler: str | None = None,
    on_progress: Callable[[Results], None] = lambda results: None,
) -> Results:
    """Score methods on many splits of many data sets, and write the report, as `dessandbox benchmark` does.

    A folder that holds the study already gets only what it lacks: further methods, data sets, pools or repeats.

    Parameters
    ----------
    datasets : list or dict
        Catalog names, generators such as "moons:imbalance=20", files and `Dataset`s. A dict names your own data:
        each value is a `Dataset`, or a table with its labels and perhaps its groups: {"wards": (frame, "outcome")}.
    methods : list, optional
        Ids with optional parameters, such as "knora-u:k=3", or registered classes or their instances.
    pools : list, optional
        Recipes, and at most one pool of your own: an ensemble, or a list or dict of models, as in
        ["bagged-trees", {"forest": forest, "boost": pipeline}]. Unfitted models are trained anew in each run.
        By default "from-file" if every data set has saved predictions, and otherwise "bagged-trees".
    out : str or path
        The folder for the results.
    preset : str, optional
        A published study, such as "cruz". The other arguments change it.
    sizes : int or list of int, optional
        Every recipe is built at each of these sizes; by default at its own.
    protocol : {"holdout", "cv", "cv-unshuffled"}, default="holdout"
    repeats, folds : int, optional
        By default, holdout is repeated ten times, and cv has five folds five times.
    val_share, test_share, seed, max_rows, drop_weak, cross_fit, off, reading
        As in `Setup`. Test rows that the data names are those of every run, unless `reading={"parts": False}`.
    costs : dict, optional
        As in `Setup`, for your own models or saved predictions. Each run stores every method's mean `cost`.
    voting : {"hard", "soft"}, optional
        For every method that does not state its own. AUC and log loss come from soft votes unless it is "hard".
    measure : str, optional
        A key of `MEASURES`. The report shows it, and static methods such as "best" choose their members by it.
        A folder goes on choosing by the measure that it began with. Every measure is stored.
    against, test : str, optional
        The method that the report tests the others against, and "corrected" or "paired".
    unseen : bool, default=False
        Fitted models that have evidently learned from some of the rows are refused. Pass True if they have not.
    jobs : int, optional
        How many cores to use; all by default.
    scheduler : str, optional
        The address of a Dask scheduler, to use in place of local cores.
    on_progress : callable, optional
        Gets the results so far after each run.

    Returns
    -------
    Results
        Its `table()` has a row for each run and method.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as out:
    ...     results = run_study(["iris"], ["ola", "best"], ["bagged-stumps"], sizes=5, repeats=2, jobs=1, out=out)
    >>> results.table().groupby("spec").f1.size().to_dict()
    {'best': 2, 'ola': 2}
    """
    study = _base_study(preset, None if datasets is not None else Path(out))
    given: dict[str, Any] = {"protocol": protocol, "repeats": repeats, "folds": folds, "seed": seed}
    given |= {"val_share": val_share, "test_share": test_share, "max_rows": max_rows, "measure": measure, "test": test}
    given |= {"drop_weak": drop_weak, "cross_fit": cross_fit, "off": off}
    given |= {"costs": None if costs is None else COSTS.check(costs)}
    given |= {"sizes": None if sizes is None else tuple(_listed(sizes))}
    settings = {name: value for name, value in given.items() if value is not None}
    specs = _voting(study.methods if methods is None else _listed(methods), voting)
    files = Reading.of(reading or {})
    if datasets is not None and pools is None and preset is None:
        datasets = datasets if isinstance(datasets, Mapping) else _listed(datasets)
        study = _with_default_pool(study, datasets.values() if isinstance(datasets, Mapping) else datasets, files)
    study, models = _with_pools(replace(study, methods=specs, **settings), pools)
    if datasets is not None:
        study = with_shares(study, models, val_share, test_share)
    sources = study.datasets if datasets is None else datasets
    return run_and_report(study, sources, models, files, Path(out), against, jobs, scheduler, on_progress, unseen)[0]


def study_of(args: Mapping[str, Any]) -> Study:
    """The study that the options of `dessandbox benchmark` ask for."""
    study = _base_study(args["preset"], None if "datasets" in args else args["out"])
    study = replace(study, **{name: value for name, value in args.items() if name in vars(study)})
    if "datasets" in args:
        if "pools" not in args and not args["preset"]:
            study = _with_default_pool(study, study.datasets, Reading(predictions=args["predictions"] or ()))
        study = with_shares(study, None, args.get("val_share"), args.get("test_share"))
    return replace(study, methods=_voting(study.methods, args["voting"])).checked()


def _with_default_pool(study: Study, sources: Iterable[Any], reading: Reading) -> Study:
    """As in `Setup`, the pool is the saved predictions, if every data set has some."""

    def has_predictions(source: Any) -> bool:
        if isinstance(source, Dataset) and source.as_is:
            return bool(source.marks)
        if isinstance(source, str) and not is_file(source):
            return bool(saved_predictions(id_of(source)))
        return bool(reading.predictions)

    return replace(study, pools=(FROM_FILE,)) if all(map(has_predictions, sources)) else study


def with_shares(study: Study, models: OwnModels | None, val: float | None, test: float | None) -> Study:
    """If the only pool is fitted already, divide all rows between validation and test, as `Setup` does."""
    pool = FromFile() if study.pools == (FROM_FILE,) else models
    if pool and pool.fitted and study.pools == (pool.name,) and study.protocol == HOLDOUT:
        val, test = shares_for(pool, val, test)
        return replace(study, val_share=val, test_share=test)
    return study


def with_file_pool(study: Study, datasets: Iterable[Dataset]) -> Study:
    """Set the size of the pool of saved predictions from the files. This also checks them before any run."""
    sizes = {len(FromFile().models_for(data)) for data in datasets}
    if len(sizes := sizes | set(study.sizes)) > 1:
        raise UserError(f"The pool {FROM_FILE} needs the same size in every file and in sizes; got {sorted(sizes)}.")
    study = study.checked()
    own = zip(study.pools, study.recipe_sizes, strict=False)
    return replace(study, recipe_sizes=tuple(min(sizes) if pool == FROM_FILE else size for pool, size in own))


def _voting(methods: Iterable[MethodChoice], voting: str | None) -> tuple[str, ...]:
    """The methods as text, with `voting` added to those that vote and do not state their own."""
    pairs = ((spec, for_measure(spec, "accuracy", voting).params) for spec in map(spec_of, methods))
    return tuple(str(spec.but(voting=run["voting"]) if "voting" in run else spec) for spec, run in pairs)


def _base_study(preset: str | None, folder: Path | None) -> Study:
    """The study to start from: a preset, else the one stored in `folder`, else the defaults."""
    if preset is None and folder and (folder / "study.json").exists():
        return load_results(folder).study
    if preset is not None and preset not in PRESETS:
        raise UserError(f"There is no preset named {preset!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS[preset] if preset else Study((), USUAL_METHODS, (DEFAULT_POOL,))


def run_and_report(
    study: Study,
    datasets: Any,
    models: OwnModels | None,
    reading: Reading,
    folder: Path,
    against: str | None,
    jobs: int,
    scheduler: str | None,
    on_progress: Callable[[Results], None],
    unseen: bool = False,
) -> "tuple[Results, ReportOptions]":
    """Load the data sets, do the runs that the folder lacks, and write its reports."""
    from dessandbox.studies.exports import check_replaceable, write_reports
    from dessandbox.studies.report import ReportOptions

    inputs = replace(_inputs(datasets, study.seed, reading.with_predictions(saved_columns(models))), models=models)
    study = replace(study, datasets=tuple(inputs.data), reading=reading.to_flags())
    if study.methods == USUAL_METHODS and not any(data.n_features for data in inputs.data.values()):
        study = replace(study, methods=on_outputs(USUAL_METHODS))
    if FROM_FILE in study.pools:
        study = with_file_pool(study, inputs.data.values())
    elif models and models.saved_columns:  # which columns make one member shows only beside the labels
        size = max(len(models.models_for(data)) for data in inputs.data.values())
        study = replace(study, recipe_sizes=(size,) * len(study.pools))
    if models and models.fitted and not unseen:
        for data in inputs.data.values():
            _check_unseen(data, models, study)
    if (folder / "study.json").exists():
        study, inputs = _with_stored_sets(study, inputs, load_results(folder))

    def check(results: Results) -> None:  # fail now, and not after hours of runs
        ReportOptions.of(results, None, against, study.measure).check_recorded(results)
        check_replaceable(results, folder)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # it warns about the runs that Ctrl-C cancels
        results = complete(study, inputs, folder, jobs, scheduler, on_progress, check)
    if (table := results.table()).status.eq("failed").all():
        raise UserError(f"Every run failed. The first error was: {table.error[0]}")
    with keeping_runs():
        write_reports(results, options := ReportOptions.of(results, None, against, study.measure), folder)
    return results, options


def _check_unseen(data: Dataset, models: OwnModels, study: Study) -> None:
    try:
        trial = Setup(data, models, seed=study.seed, max_rows=study.max_rows).trial()
    except UserError:
        return  # the runs on this data set will fail, and record why
    check_unseen(trial, trial.run)


def _with_stored_sets(study: Study, inputs: Inputs, stored: Results) -> tuple[Study, Inputs]:
    """Add the folder's catalog sets and generators, so that the user need not name them again."""
    asked = study.meaning()["datasets"]
    names = zip(stored.study.datasets, stored.study.meaning()["datasets"], strict=True)
    data = dict(inputs.data)
    for name in (name for name, short in names if short not in asked and not stored.datasets[name].get("in_memory")):
        if not is_file(name):
            with suppress(DataError):  # the store reports a missing set if a run needs it
                data[name] = Setup(name, seed=study.seed).all_rows()
    return replace(study, datasets=tuple(data)), replace(inputs, data=data)


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _with_pools(study: Study, pools: Any) -> tuple[Study, OwnModels | None]:
    if pools is None:
        return study, None
    entries = list(pools) if isinstance(pools, list | tuple) else [pools]
    has_pools = any(isinstance(entry, str | Pool) or is_collection(entry) for entry in entries)
    if len(entries) > 1 and not has_pools and not all(map(is_ensemble, entries)):
        entries = [entries]  # one of these models cannot be a pool, so they are the members of one
    own = [OwnModels(entry) for entry in entries if not isinstance(entry, str)]
    if len(own) > 1:
        raise UserError(
            f"pools lists {len(own)} pools of your own models, and a study takes one. To compare them, run a study "
            "for each, or make recipes of them with register_recipe. To use whole models as the members of one pool, "
            "put them in a list of their own: pools=[[first, second]]."
        )
    study = replace(study, pools=tuple(entry if isinstance(entry, str) else OWN for entry in entries))
    if not own:
        return study, None
    if len(entries) > 1 and study.sizes:
        raise UserError("sizes cannot be used with your own models, since their number is fixed.")
    return replace(study, sizes=(), recipe_sizes=(own[0].size,) * len(entries)), own[0]


def _inputs(datasets: Any, seed: int, reading: Reading) -> Inputs:
    if isinstance(datasets, Mapping):
        datasets = [_named(str(name), value, reading) for name, value in datasets.items()]
    data: dict[str, Dataset] = {}
    sources = _listed(datasets)
    for source in sources:
        is_read = not source.as_is if isinstance(source, Dataset) else is_file(source)
        setup = Setup(source, seed=seed, reading=reading.options if is_read else None)
        if setup.data_name in data:
            raise DataError(f"Two data sets are named {setup.data_name}. Rename one of them.")
        rows = setup.all_rows() if isinstance(source, Dataset) else setup.all_rows().announced()
        data[setup.data_name] = replace(rows, parts=None) if reading.parts is False and not setup.is_drawn else rows
    return Inputs(data, in_memory=tuple(source.name for source in sources if isinstance(source, Dataset)))


def _named(name: str, given: Any, reading: Reading) -> Dataset:
    if isinstance(given, tuple) and len(given) in (2, 3):
        return from_table(given[0], given[1], given[2] if given[2:] else None, name, reading).announced()
    if not isinstance(given, Dataset):
        raise DataError(f"{name} must be a Dataset, or a table and its labels; got {type(given).__name__}.")
    return replace(given, name=name)


def is_file(source: Any) -> bool:
    """Whether a data set is given as a path."""
    return isinstance(source, Path) or (isinstance(source, str) and id_of(source) not in dataset_titles())
