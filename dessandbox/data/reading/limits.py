"""The reader's size limits. Each is checked before the memory is allocated."""

from contextvars import ContextVar

from dessandbox import work
from dessandbox.data.dataset import DataError

MAX_BYTES = 500 * 10**6
MAX_ROWS = 1_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 50_000_000
MAX_CLASSES = 100
MIN_CLASS_SIZE = 3  # rows or groups: a class must reach the training, validation and test parts
PEAK_PER_BYTE, PEAK_PER_CELL = 8, 80  # bytes of memory while reading; benchmarks/memory.py checks them
PEAK_PER_BYTE_BEYOND_ASCII = 12  # one emoji makes Python hold the whole text in four bytes a character
NUMBERS_PER_ROW = 30  # that the test for related rows holds for its groupings
SMALLER = "Save fewer rows or columns"

_claim_for_bytes = ContextVar("claim_for_bytes", default=0)  # of the file that is being read


def check_bytes(size: int, peak_per_byte: int = PEAK_PER_BYTE) -> None:
    """Raise a `DataError` if a file of this size is too large."""
    if size > MAX_BYTES:
        raise DataError(f"The file is, or unpacks to, more than the limit of {MAX_BYTES // 10**6} MB.")
    _claim_for_bytes.set(peak_per_byte * size)
    work.supervisor.claim(peak_per_byte * size, "Reading this file", SMALLER)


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
    # This claim replaces that for the bytes, which is the larger one if the cells are long texts.
    nbytes = max(PEAK_PER_CELL * cells, _claim_for_bytes.get())
    work.supervisor.claim(nbytes, "Reading this file", SMALLER)


def claim_for_related_rows(rows: int, numbers: int) -> None:
    """Reserve room for the test's groupings and so many further `numbers`, which can far exceed the table's cells."""
    nbytes = 8 * (NUMBERS_PER_ROW * rows + numbers)
    work.supervisor.claim(nbytes, "Looking for related rows", "Save fewer rows")
