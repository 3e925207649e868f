"""A visitor's own benchmarks: starting and resuming them."""

from collections.abc import Sequence
from dataclasses import replace

from dessandbox.data.catalog import dataset_titles
from dessandbox.data.dataset import Dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OWN, DataFile, OwnModels
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import id_of
from dessandbox.server import job, launcher, uploads
from dessandbox.server.job_index import FileUsed, JobEntry
from dessandbox.studies.study import Inputs, Study


def _hosts_data() -> DataFile | Dataset | None:
    data = launcher.hosted and launcher.hosted.setup.data
    return data if isinstance(data, DataFile | Dataset) else None


def start(study: Study, setups: Sequence[Setup]) -> str:
    """Start a checked study on the data and own models of `setups`, and give its id."""
    data = {setup.data_name: setup.all_rows() for setup in setups}
    models = next(
        (setup.pool for setup in setups if isinstance(setup.pool, OwnModels) and setup.pool.name == OWN), None
    )
    files = [setup.data for setup in setups if isinstance(setup.data, DataFile)]
    used = (FileUsed(file.name, file.digest, file.reading.to_json()) for file in files if file != _hosts_data())
    in_memory = tuple(setup.data_name for setup in setups if isinstance(setup.data, Dataset))
    return job.start(study, Inputs(data, models, in_memory), uploads.owner(), next(used, None))


def kept_file(used: FileUsed) -> DataFile | None:
    """The upload that a run was made on, read as it was then, if the server still has it."""
    file = next((file for file in uploads.kept() if file.digest == used.digest), None)
    return file and as_used(file, used)


def as_used(file: DataFile, used: FileUsed) -> DataFile:
    """The file with the name and the settings that it had in a run."""
    return replace(file, path=used.name, reading=Reading.from_json(used.reading))


def resume(entry: JobEntry) -> None:
    """Go on with a job from its stored settings. Raises a `UserError` if its data or models are gone."""
    models = job.models_of(entry.id)
    if OWN in entry.study.pools and models is None:
        raise UserError("This benchmark ran on models that the server no longer has. Start it again from Compare.")
    job.launch(entry, Inputs({name: _dataset(entry, name) for name in entry.study.datasets}, models))


def _dataset(entry: JobEntry, name: str) -> Dataset:
    if entry.file and entry.file.name == name:
        if file := kept_file(entry.file):
            return file.dataset()
    elif (own := _hosts_data()) and own.name == name:
        return Setup(own).all_rows()
    elif id_of(name) in dataset_titles():
        return Setup(name, seed=entry.study.seed).all_rows()
    raise UserError(f"This benchmark ran on {name}, which the server no longer has.")
