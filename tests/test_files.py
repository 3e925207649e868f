from pathlib import Path

import pytest

from dessandbox import files


@pytest.fixture
def locked(tmp_path, monkeypatch):
    """A file that cannot be replaced for so many attempts, as on Windows while it is open."""

    def lock(attempts):
        refusals, replace = iter(range(attempts)), Path.replace

        def refusing(source, target):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return replace(source, target)

        monkeypatch.setattr(Path, "replace", refusing)
        (tmp_path / "results.csv").write_bytes(b"old")
        return tmp_path / "results.csv"

    return lock


def test_a_file_that_is_open_for_a_moment_is_replaced(locked):
    path = locked(3)
    files.write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_file_that_stays_open_is_named_and_left_whole(locked, monkeypatch):
    monkeypatch.setattr(files, "PATIENCE", 0.1)
    path = locked(10**6)
    with pytest.raises(files.FileInUseError, match=r"results\.csv.*open in another program"):
        files.write_atomically(path, b"new")
    assert path.read_bytes() == b"old"
    assert not list(path.parent.glob(".partial-*"))
