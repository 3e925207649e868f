import pytest

import dessandbox as ds


@pytest.fixture
def read(tmp_path):
    """Read bytes, text or a DataFrame as a user's file."""

    def read(content, **options):
        if not isinstance(content, str | bytes):
            content = content.to_csv(index=False)
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ds.read_dataset(path, **options)

    return read
