"""Text that declares its attributes: ARFF, and KEEL's dialect of it."""

import re
from itertools import pairwise, takewhile

import pyarrow as pa

from dessandbox import work
from dessandbox.data.dataset import DataError
from dessandbox.data.notes import Note
from dessandbox.data.reading import limits
from dessandbox.data.reading.delimited import split_rows
from dessandbox.data.reading.grid import CELLS_PER_BLOCK, as_columns
from dessandbox.data.reading.sheet import Sheet

_DATA = re.compile(r"^[ \t]*@data[ \t]*(%.*)?$", re.I | re.M)
_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)""", re.I | re.M)
_KEEL = re.compile(r"^[ \t]*@(inputs?|outputs?)[ \t]+(.*)", re.I | re.M)
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{},]|[^\s{},%]+""")
_UNTIDY = re.compile(r"[\s%]|,$")


def read_declared(text: str) -> Sheet:
    """The attributes of an ARFF or KEEL file, as columns."""
    start = _DATA.search(text)
    if start is None:
        raise DataError("The file declares attributes but has no @data line. Is it cut off?")
    head, body = text[: start.start()], text[start.end() :]
    attributes = [(name.strip("'\""), kind.strip()) for name, kind in _ATTRIBUTE.findall(head)]
    names = [name for name, _ in attributes]
    if not names:
        raise DataError("The file declares no attributes before its @data line.")
    limits.check_shape(sum(1 for _ in re.finditer(r"\n[ \t]*[^%\s]", body)), len(names))
    nominal = {position for position, (_, kind) in enumerate(attributes) if kind.startswith("{")}
    roles = {role.lower()[0]: re.split(r"\s*,\s*", listed.strip()) for role, listed in _KEEL.findall(head)}
    offset = head.count("\n")
    # KEEL gives ranges and never quotes a value. ARFF allows a range too.
    ranges = any("[" in kind for position, (_, kind) in enumerate(attributes) if position not in nominal)
    if roles or (ranges and not re.search(r"""['"%{\t]""", body) and ("<null>" in body or " " in body)):
        rows = ((offset + line, cells) for line, cells in split_rows(body, ",") if not "".join(cells).startswith("%"))
        notes = [Note("Read as KEEL.")]
        columns, _ = as_columns((row for row in rows if "".join(row[1]).strip()), names, notes)
        outputs = roles.get("o", [])
        target = names.index(outputs[0]) if len(outputs) == 1 and outputs[0] in names else None
        return Sheet(names, columns, notes, target, nominal, class_is_last=True)
    columns = _arff_columns(attributes, body, offset)
    return Sheet(names, columns, [Note("Read as ARFF.")], None, nominal, class_is_last=True)


def _arff_columns(attributes: list[tuple[str, str]], body: str, offset: int) -> list[pa.Array]:
    import arff

    # The parser knows no dates, and would round "integer" values.
    numeric = [kind.lower().startswith(("numeric", "real", "integer")) for _, kind in attributes]
    kinds = [
        _levels(kind) if kind.startswith("{") else "numeric" if number else "string"
        for (_, kind), number in zip(attributes, numeric, strict=True)
    ]
    head = "".join(f"@attribute a{position} {kind}\n" for position, kind in enumerate(kinds))
    types = [pa.float64() if number else pa.string() for number in numeric]
    lines, step = body.split("\n"), max(1, CELLS_PER_BLOCK // len(kinds))
    blocks = []
    for start in range(0, len(lines), step):
        work.report("Reading rows", start, len(lines))
        block = "\n".join(map(_tidy_row, lines[start : start + step]))
        try:
            rows = arff.loads(f"@relation r\n{head}@data\n{block}")["data"]
            blocks.append([pa.array([row[position] for row in rows], kind) for position, kind in enumerate(types)])
        except arff.ArffException as error:
            line = error.line - len(kinds) - 2 + start + offset
            unknown = "Value" in type(error).__name__
            fault = "has a value that its attribute does not allow" if unknown else "is malformed"
            raise DataError(f"Line {line} of the ARFF file {fault}, or the file is cut off there.") from None
        except (ValueError, IndexError, pa.ArrowException) as error:
            raise DataError(f"The ARFF file is malformed ({error}).") from None
    return [pa.concat_arrays(parts) for parts in zip(*blocks, strict=True)]


def _levels(kind: str) -> str:
    tokens = takewhile(lambda token: token != "}", _TOKEN.findall(kind)[1:])
    return "{" + ",".join(token for token in tokens if token != ",") + "}"


def _tidy_row(line: str) -> str:
    """The parser wants bare commas, but ARFF also allows tabs, spaces, a last comma and a comment."""
    if not _UNTIDY.search(line):
        return line
    tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
    if tokens[:1] == ["{"]:
        return "".join(token if token in "{," else f" {token}" for token in tokens)
    cells = []
    for before, token in pairwise([",", *tokens]):
        if token != ",":
            cells.append(token)
        elif before == ",":
            cells.append("?")
    return ",".join(cells)
