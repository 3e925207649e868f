"""Reading users' files: bytes to cells (`formats`), cells to typed columns (`columns`), columns to a data set."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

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
    group: str | Literal[False] | None = None,
    types: Mapping[str, str] | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    parts: str | Literal[False] | None = None,
    predictions: Sequence[str] = (),
) -> Dataset:
    """Read a table with a class column.

    Settings left as None are inferred from the file. Columns are given by name or by number from 1.

    Parameters
    ----------
    path : str or Path
        Delimited text, a workbook, Parquet, JSON lines, ARFF, KEEL, Orange, LIBSVM or MATLAB; also zipped or gzipped.
    target : str, optional
        The column to predict.
    group : str or False, optional
        Rows that share its value stay together in every split. By default it is an identifier that repeats, if
        there is one. Copies and stretches of time stay together too. False splits by row.
    types : mapping of str to {"number", "category", "date", "ignore"}, optional
        Columns' types. With any but "ignore", a column is kept even if it would be left out.
    separator : str, optional
        One character, or "comma", "semicolon", "tab", "pipe" or "space".
    decimal : {"point", "comma"}, optional
        The decimal mark.
    header : bool, optional
        Whether the first row names the columns.
    sheet : str, optional
        The sheet of a workbook, or the file within a zip.
    encoding : str, optional
        The encoding of a text file, such as "cp1250".
    parts : str or False, optional
        The column that says train, validation or test for each row. By default it is a column with such values,
        if there is one. False leaves that column out and splits at random.
    predictions : list of str, optional
        Columns that hold models' saved predictions. They are not features, and the pool "from-file" reads them.

    Returns
    -------
    Dataset
        Its `notes` list everything that was done, and its `precautions` the safe defaults that can be undone.
        One warning names what was left out.

    Raises
    ------
    UnclearTargetError
        If several columns could be the target. Its `candidates` names them, likeliest first.
    DataError
        If the file cannot be read safely. The message names the cause, and the setting to give.
    """
    reading = Reading(target, group, tuple((types or {}).items()), separator, decimal, header, sheet, encoding, parts)
    reading = reading.but(predictions=predictions)
    return assemble(read_table(read_bytes(path), reading.layout), Path(path).name, reading).announced()


def read_bytes(path: str | Path) -> bytes:
    """A file's content, if it is within the size limit."""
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
