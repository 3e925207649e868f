import os
import stat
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


def test_a_file_is_drafted_beside_its_target_and_has_the_usual_rights(tmp_path, monkeypatch):
    drafts, replace = [], Path.replace
    monkeypatch.setattr(Path, "replace", lambda draft, path: drafts.append(draft) or replace(draft, path))
    files.write_atomically(tmp_path / "ours", b"new")
    (tmp_path / "plain").write_bytes(b"new")
    assert [draft.parent for draft in drafts] == [tmp_path]
    assert len({stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}) == 1


def test_an_append_that_fails_leaves_no_part(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    files.append_durably(tmp_path / "runs", b"one\n")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        files.append_durably(tmp_path / "runs", b"two\n")
    assert (tmp_path / "runs").read_bytes() == b"one\n"
