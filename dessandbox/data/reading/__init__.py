"""Reading users' files: bytes to cells (`formats`), and cells to typed columns (`columns`)."""

from pathlib import Path

import pyarrow as pa

from dessandbox.data.dataset import DataError
from dessandbox.data.reading import limits
from dessandbox.data.reading.columns import Columns, read_columns
from dessandbox.data.reading.formats import read_cells
from dessandbox.data.reading.sheet import FormatOptions


def read_bytes(path: str | Path) -> bytes:
    """A file's content, if it is within the size limit."""
    path = Path(path).expanduser()
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size or limits.MAX_BYTES, limits.MAX_BYTES) + 1)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None


def read_table(content: bytes, options: FormatOptions) -> Columns:
    """A file's typed columns, before a target is chosen."""
    limits.check_bytes(len(content))
    columns = read_columns(read_cells(content, options), options)
    pa.default_memory_pool().release_unused()  # Arrow would keep what the cells took, and NumPy cannot use it
    return columns
