import pytest
from hypothesis import settings

import dessandbox as ds
from dessandbox.experiment.spec import Spec
from dessandbox.experiment.trial import Trial

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(monkeypatch, tmp_path):
    """No test reads or writes the user's own data, cache, lessons or results."""
    monkeypatch.delenv("DESSANDBOX_DATA", raising=False)
    monkeypatch.delenv("DESSANDBOX_LESSONS", raising=False)
    monkeypatch.setenv("DESSANDBOX_RESULTS", str(tmp_path / "results"))
    monkeypatch.setattr("dessandbox.data.catalog.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture(scope="session")
def blobs():
    """Three text classes, and a small pool with and without probabilities."""
    return Trial.build(ds.split(ds.load_dataset("blobs", rows=200, noise=1)), Spec.of("mixed"), 10)


@pytest.fixture(scope="session")
def opening():
    return Trial.build(ds.split(ds.load_dataset("p2")), Spec.of("local-linear"))
