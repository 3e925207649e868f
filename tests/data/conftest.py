import warnings

import pytest

import dessandbox as ds
from dessandbox.errors import ReadingWarning


@pytest.fixture
def read(tmp_path):
    """Read bytes, text or a DataFrame as a user's file. The only warning allowed is one that repeats the notes."""

    def read(content, **options):
        if not isinstance(content, str | bytes):
            content = content.to_csv(index=False)
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ReadingWarning)
            data = ds.read_dataset(path, **options)
        assert len(caught) <= 1 and all(str(warning.message).startswith(data.notes) for warning in caught)
        return data

    return read
