"""The reader's size limits. Each is checked before the memory is allocated."""

from dessandbox import work
from dessandbox.data.dataset import DataError

MAX_BYTES = 500 * 10**6
MAX_ROWS = 1_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_CLASSES = 100
MIN_CLASS_SIZE = 3  # rows or groups: a class must reach the training, validation and test parts
PEAK_PER_BYTE, PEAK_PER_CELL = 8, 80  # bytes of memory while reading; benchmarks/memory.py checks them
SMALLER = "Save fewer rows or columns"


def check_bytes(size: int) -> None:
    """Raise a `DataError` if a file of this size is too large."""
    if size > MAX_BYTES:
        raise DataError(f"The file is, or unpacks to, more than the limit of {MAX_BYTES // 10**6} MB.")
    work.supervisor.claim(PEAK_PER_BYTE * size, "Reading this file", SMALLER)


def check_shape(rows: int, columns: int) -> None:
    """Raise a `DataError` if a table of this shape is too large."""
    if rows > MAX_ROWS:
        raise DataError(f"The file has more than the limit of {MAX_ROWS:,} rows. Save a sample of it.")
    if columns > MAX_COLUMNS:
        raise DataError(f"The file has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    check_cells(rows * columns)


def check_cells(cells: int) -> None:
    """Raise a `DataError` if so many cells are too many."""
    if cells > MAX_CELLS:
        raise DataError(f"The file has more than the limit of {MAX_CELLS:,} cells. Save fewer rows or columns.")
    work.supervisor.claim(PEAK_PER_CELL * cells, "Reading this file", SMALLER)
