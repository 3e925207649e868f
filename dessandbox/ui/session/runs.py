"""A visitor's own benchmarks: starting, showing and resuming them."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from dessandbox.data.catalog import dataset_titles
from dessandbox.data.dataset import Dataset
from dessandbox.data.reading.settings import Reading
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OWN, DataFile, OwnModels
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import id_of
from dessandbox.methods.measures import MEASURE
from dessandbox.studies import job
from dessandbox.studies.job_index import FileUsed, JobEntry
from dessandbox.studies.study import Inputs, Study
from dessandbox.ui.session import current, state, uploads, visitor


def start(study: Study, setups: Sequence[Setup]) -> None:
    """Start a checked study on the data and own models of `setups`, and make it the one shown."""
    data = {setup.data_name: setup.all_rows() for setup in setups}
    models = next((setup.pool for setup in setups if isinstance(setup.pool, OwnModels)), None)
    files = [setup.data for setup in setups if isinstance(setup.data, DataFile)]
    own_data = current.supplied().own_data
    used = (FileUsed(file.name, file.digest, file.reading.to_json()) for file in files if file != own_data)
    in_memory = tuple(setup.data_name for setup in setups if isinstance(setup.data, Dataset))
    show(job.start(study, Inputs(data, models, in_memory), visitor.id(), next(used, None)))


def repeat(scene: Scene, methods: Sequence[str]) -> None:
    """Compare these methods over many splits, of which the first is the scene's, and go to the Benchmark page."""
    start(Study.of(scene.setup, methods, len(scene.pool), state.get(MEASURE)), [scene.setup])
    state.put(benchmark_view="scores")
    state.go_to("benchmark")
    st.rerun()


def show(id: str) -> None:
    """Have the Benchmark page show these results."""
    st.session_state.pop("composing", None)
    forget_view()
    state.put(result=id)


def forget_view() -> None:
    """Other results have other methods and pools."""
    state.clear("ranked", "against", "study_pool", "test", "benchmark_view")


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
    elif (own := current.supplied().own_data) and own.name == name:
        return Setup(own).all_rows()
    elif id_of(name) in dataset_titles():
        return Setup(name, seed=entry.study.seed).all_rows()
    raise UserError(f"This benchmark ran on {name}, which the server no longer has.")
