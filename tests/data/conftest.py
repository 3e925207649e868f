import warnings

import pytest

import dessandbox as ds
from dessandbox.errors import ReadingWarning


@pytest.fixture
def read(tmp_path):
    """Read bytes, text or a DataFrame as a user's file."""

    def read(content, **options):
        if not isinstance(content, str | bytes):
            content = content.to_csv(index=False)
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(action="ignore", category=ReadingWarning):
            return ds.read_dataset(path, **options)

    return read
