import pytest
from hypothesis import settings

import dessandbox as ds
from dessandbox import work
from dessandbox.data.catalog import OWN_DATASETS
from dessandbox.methods.registry import RIVALS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(monkeypatch, tmp_path):
    """No test reads or writes the user's own data, cache, lessons or results."""
    monkeypatch.delenv("DESSANDBOX_DATA", raising=False)
    monkeypatch.delenv("DESSANDBOX_LESSONS", raising=False)
    monkeypatch.setenv("DESSANDBOX_RESULTS", str(tmp_path / "results"))
    monkeypatch.setattr("dessandbox.data.catalog.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture(autouse=True)
def no_lasting_budget(monkeypatch):
    monkeypatch.setattr(work.supervisor, "current", work.supervisor.Supervisor())  # a budget is for the whole process
    monkeypatch.setattr("dessandbox.server.scheduler._crowded_until", 0)


@pytest.fixture(autouse=True)
def no_lasting_plugins():
    before = [(registry, dict(registry)) for registry in (ds.METHODS, ds.RECIPES, OWN_DATASETS, RIVALS)]
    yield
    for registry, entries in before:
        for id in registry.keys() - entries.keys():
            del registry[id]


@pytest.fixture(scope="session")
def blobs():
    """Three text classes, and a small pool with and without probabilities."""
    return ds.Setup("blobs:rows=200:noise=1", "mixed", size=10).trial()


@pytest.fixture(scope="session")
def opening():
    return ds.Setup("p2", "local-linear").trial()
