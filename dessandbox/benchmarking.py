"""Running and reporting a study, for Python and for the commands."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from dessandbox.data.dataset import Dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.errors import UserError, warn
from dessandbox.experiment.inputs import FROM_FILE, OwnModels
from dessandbox.experiment.seen import check_unseen
from dessandbox.experiment.setup import DEFAULT_POOL, Setup
from dessandbox.experiment.spec import on_outputs
from dessandbox.pool.costs import COSTS
from dessandbox.studies.lineup import Lineup
from dessandbox.studies.loading import stored_in
from dessandbox.studies.pools import with_default_pool, with_file_pool, with_pools, with_shares
from dessandbox.studies.presets import PRESETS
from dessandbox.studies.results import Results
from dessandbox.studies.runner import complete, keeping_runs
from dessandbox.studies.sources import listed, load_inputs
from dessandbox.studies.study import Inputs, Study

if TYPE_CHECKING:
    from dessandbox.studies.report_options import ReportOptions

USUAL_METHODS = ("ensemble", "best", "ola", "knora-e", "br-des", "pcc-des", "uwddiv", "random-forest")


def run_study(
    datasets: Iterable[str | Path | Dataset] | Mapping[str, Any] | None = None,
    methods: Iterable[Any] | Mapping[str, Any] | None = None,
    pools: Any = None,
    *,
    out: str | Path | None = None,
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
    against: Any = None,
    test: str | None = None,
    reading: Mapping[str, Any] | None = None,
    unseen: bool = False,
    jobs: int = -1,
    scheduler: str | None = None,
    on_progress: Callable[[Results], None] = lambda results: None,
) -> Results:
    """Score methods on many splits of many data sets, and write the report, as `dessandbox benchmark` does.

    A folder that holds the study already gets only what it lacks: further methods, data sets, pools or repeats.
    What you do not state stays as the folder has it. It stores no rows or models, so give again those that the new
    runs need.

    Parameters
    ----------
    datasets : list or dict
        Catalog names, generators such as "moons:imbalance=20", files and `Dataset`s. A dict names them, and also takes
        a table with its labels and perhaps its groups: {"iris": "iris", "wards": (frame, "outcome")}.
    methods : list or dict, optional
        Ids with optional parameters, such as "knora-u:k=3", registered classes or their instances, and scikit-learn
        classifiers, which are trained in each run as `Scene.compare` describes. A dict gives them the names that
        tables and diagrams use: {"Ours": "knora-e:k=3", "AdaBoost": AdaBoostClassifier()}. A failure is recorded,
        and the rest goes on. A classifier that has only ever failed leaves the study unless it is given again.
    pools : list, optional
        Recipes, and at most one pool of your own: an ensemble, or a list or dict of models, as in
        ["bagged-trees", {"forest": forest, "boost": pipeline}]. Unfitted models are trained anew in each run.
        By default "from-file" if every data set has saved predictions, and otherwise "bagged-trees".
    out : str or path, optional
        The folder for the results and the report. Without one, the results are only returned.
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
        The id or name of the method that the report tests the others against, and "corrected" or "paired".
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
    >>> from sklearn.naive_bayes import GaussianNB
    >>> results = run_study(["iris"], {"Ours": "ola", "Bayes": GaussianNB()}, ["bagged-stumps"], repeats=2, jobs=1)
    >>> results.table().groupby("name").f1.size().to_dict()
    {'Bayes': 2, 'Ours': 2}
    """
    stored = None if out is None else stored_in(Path(out))
    given: dict[str, Any] = {
        "protocol": protocol,
        "repeats": repeats,
        "folds": folds,
        "seed": seed,
        "val_share": val_share,
        "test_share": test_share,
        "max_rows": max_rows,
        "measure": measure,
        "test": test,
        "drop_weak": drop_weak,
        "cross_fit": cross_fit,
        "off": off,
        "costs": None if costs is None else COSTS.check(costs),
        "sizes": None if sizes is None else tuple(listed(sizes)),
    }
    study = replace(_base_study(preset, stored), **{name: value for name, value in given.items() if value is not None})
    lineup = Lineup.of(study.methods if methods is None else methods, study, voting, stored)
    study = replace(study, methods=tuple(lineup.methods))
    if against is not None and not isinstance(against, str):
        [against] = Lineup.of([against], study, voting, stored).methods

    files = Reading.of(reading or {})
    study, models = with_pools(study, pools)
    if datasets is not None:
        datasets = datasets if isinstance(datasets, Mapping) else listed(datasets)
        if pools is None and preset is None and stored is None:
            study = with_default_pool(study, datasets.values() if isinstance(datasets, Mapping) else datasets, files)
        if stored is None or preset or val_share or test_share:
            study = with_shares(study, models, val_share, test_share)
    elif preset is not None:
        datasets = study.datasets
    study, inputs = with_data(study, datasets, models, files, stored)
    inputs = replace(inputs, rivals=lineup.rivals, short_names=lineup.short_names)
    if models and models.fitted and not unseen:
        for data in inputs.data.values():
            _check_unseen(data, models, study)

    with TemporaryDirectory() if out is None else nullcontext(out) as folder:
        results, _ = run_and_report(study, inputs, Path(folder), against, jobs, scheduler, on_progress, out is not None)
    _warn_of_failures(results)
    return results


def study_of(args: Mapping[str, Any], stored: Results | None = None) -> Study:
    """The study that the options of `dessandbox benchmark` ask for, in a folder that may hold a `stored` one."""
    study = _base_study(args["preset"], stored)
    study = replace(study, **{name: value for name, value in args.items() if name in vars(study)})
    if "datasets" in args:
        val_share, test_share = args.get("val_share"), args.get("test_share")
        if "pools" not in args and not args["preset"] and stored is None:
            study = with_default_pool(study, study.datasets, Reading(predictions=args["predictions"] or ()))
        if stored is None or args["preset"] or val_share or test_share:
            study = with_shares(study, None, val_share, test_share)
    lineup = Lineup.of(study.methods, study, args["voting"], stored)
    return replace(study, methods=tuple(lineup.methods)).checked()


def _base_study(preset: str | None, stored: Results | None) -> Study:
    """The study to start from: a preset, else the stored one, else the defaults."""
    if preset is None:
        return stored.study if stored else Study((), USUAL_METHODS, (DEFAULT_POOL,))
    if preset not in PRESETS:
        raise UserError(f"There is no preset named {preset!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS[preset]


def with_data(
    study: Study, datasets: Any, models: OwnModels | None, reading: Reading, stored: Results | None
) -> tuple[Study, Inputs]:
    """Load the data sets, and set what depends on them. Without any `datasets`, they are the stored study's."""
    inputs = load_inputs(datasets, study.seed, reading, models, stored)
    loaded = list(inputs.data.values())
    names = study.datasets if datasets is None else tuple(inputs.data)
    study = replace(study, datasets=names, reading=reading.to_flags())
    if not loaded:
        return study, inputs
    if study.methods == USUAL_METHODS and not any(data.n_features for data in loaded):
        study = replace(study, methods=on_outputs(USUAL_METHODS))
    if FROM_FILE in study.pools:
        study = with_file_pool(study, loaded)
    elif models and models.saved_columns:  # which columns make one member shows only beside the labels
        size = max(len(models.models_for(data)) for data in loaded)
        study = replace(study, recipe_sizes=(size,) * len(study.pools))
    return study, inputs


def run_and_report(
    study: Study,
    inputs: Inputs,
    folder: Path,
    against: str | None,
    jobs: int,
    scheduler: str | None,
    on_progress: Callable[[Results], None],
    with_reports: bool = True,
) -> "tuple[Results, ReportOptions]":
    """Do the runs that the folder lacks, and write its reports."""
    from dessandbox.studies.exports import check_replaceable, write_reports
    from dessandbox.studies.report_options import ReportOptions

    def check(results: Results) -> None:  # fail now, and not after hours of runs
        ReportOptions.of(results, None, against, study.measure).check_recorded(results)
        check_replaceable(results, folder)

    results = complete(study, inputs, folder, jobs, scheduler, on_progress, check)
    table = results.table()
    if table.status.eq("failed").all():
        raise UserError(f"Every run failed. The first error was: {table.error[0]}")
    options = ReportOptions.of(results, None, against, study.measure)
    if with_reports:
        with keeping_runs():
            write_reports(results, options, folder)
    return results, options


def _check_unseen(data: Dataset, models: OwnModels, study: Study) -> None:
    try:
        trial = Setup(data, models, seed=study.seed, max_rows=study.max_rows).trial()
    except UserError:
        return  # the runs on this data set will fail, and record why
    check_unseen(trial, trial.run)


def _warn_of_failures(results: Results) -> None:
    """A script shows no report, so its user might not notice them."""
    for name, runs in results.table().groupby("name", sort=False):
        errors = runs.error[runs.status == "failed"]
        if len(errors):
            warn(f"{name} failed in {len(errors)} of {len(runs)} runs. The first error was: {errors.iloc[0]}")
