"""A study's pools: the user's own models, saved predictions, and the shares and sizes that follow from them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from dessandbox.data.catalog import saved_predictions
from dessandbox.data.dataset import Dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import FROM_FILE, OWN, FromFile, OwnModels
from dessandbox.experiment.setup import shares_for
from dessandbox.experiment.spec import id_of
from dessandbox.pool.models import is_collection, is_ensemble
from dessandbox.pool.pool import Pool
from dessandbox.studies.protocols import HOLDOUT
from dessandbox.studies.sources import is_file
from dessandbox.studies.study import Study


def with_pools(study: Study, pools: Any) -> tuple[Study, OwnModels | None]:
    """The study with the `pools` of `run_study`, and the user's own models among them."""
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


def with_default_pool(study: Study, sources: Iterable[Any], reading: Reading) -> Study:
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
    sizes = {len(FromFile().models_for(data)) for data in datasets} | set(study.sizes)
    if len(sizes) > 1:
        raise UserError(f"The pool {FROM_FILE} needs the same size in every file and in sizes; got {sorted(sizes)}.")
    study = study.checked()
    own = zip(study.pools, study.recipe_sizes, strict=False)
    return replace(study, recipe_sizes=tuple(min(sizes) if pool == FROM_FILE else size for pool, size in own))
