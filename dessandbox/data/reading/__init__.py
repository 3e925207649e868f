"""Reading users' files: bytes to cells (`formats`), cells to typed columns (`columns`), columns to a data set."""

from collections.abc import Mapping
from pathlib import Path

from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading import limits
from dessandbox.data.reading.assemble import assemble
from dessandbox.data.reading.columns import Columns, read_columns
from dessandbox.data.reading.formats import read_cells
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.sheet import Layout


def read_dataset(
    path: str | Path,
    target: str | None = None,
    *,
    group: str | None = None,
    types: Mapping[str, str] | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read a table with a class column. The result's `notes` list everything that was done to it.

    Columns go by name or by number from 1. `types` maps a column to "number", "category" or "ignore".
    Rows that share a value of `group` stay together in every split. What is left as None is worked out
    from the file; where that cannot be done safely, a `DataError` names the setting to give.
    """
    reading = Reading(target, group, tuple((types or {}).items()), separator, decimal, header, sheet)
    return assemble(read_table(read_bytes(path), reading.layout), Path(path).name, reading)


def read_bytes(path: str | Path) -> bytes:
    path = Path(path).expanduser()
    try:
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size or limits.MAX_BYTES, limits.MAX_BYTES) + 1)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}.") from None


def read_table(content: bytes, layout: Layout) -> Columns:
    """A file's typed columns, before a target is chosen."""
    return read_columns(read_cells(content, layout), layout)
