"""Text that declares its attributes: ARFF, and KEEL's dialect of it."""

import re

import pyarrow as pa

from dessandbox.data.dataset import DataError
from dessandbox.data.reading import limits
from dessandbox.data.reading.delimited import split_rows
from dessandbox.data.reading.grid import as_columns
from dessandbox.data.reading.sheet import Sheet

_DATA = re.compile(r"^[ \t]*@data[ \t]*$", re.I | re.M)
_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(.*)""", re.I | re.M)
_KEEL = re.compile(r"^[ \t]*@(inputs?|outputs?)[ \t]+(.*)", re.I | re.M)


def read_declared(text: str) -> Sheet:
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
    if roles or any("[" in kind for position, (_, kind) in enumerate(attributes) if position not in nominal):
        rows = ((offset + line, cells) for line, cells in split_rows(body, ",") if not "".join(cells).startswith("%"))
        notes = ["Read as KEEL."]
        columns = as_columns((row for row in rows if "".join(row[1]).strip()), names, notes)
        outputs = roles.get("o", [])
        target = names.index(outputs[0]) if len(outputs) == 1 and outputs[0] in names else None
        return Sheet(names, columns, notes, target, nominal, class_is_last=True)
    return Sheet(names, _arff_columns(attributes, body, offset), ["Read as ARFF."], None, nominal, class_is_last=True)


def _arff_columns(attributes: list[tuple[str, str]], body: str, offset: int) -> list[pa.Array]:
    import arff

    # The parser knows no dates, and would round "integer" values.
    numeric = [kind.lower().startswith(("numeric", "real", "integer")) for _, kind in attributes]
    kinds = [
        kind[: kind.rfind("}") + 1] if kind.startswith("{") else "numeric" if number else "string"
        for (_, kind), number in zip(attributes, numeric, strict=True)
    ]
    head = "".join(f"@attribute a{position} {kind}\n" for position, kind in enumerate(kinds))
    try:
        rows = arff.loads(f"@relation r\n{head}@data{body}")["data"]
    except arff.ArffException as error:
        line = error.line - len(kinds) - 1 + offset
        fault = "has a value that its attribute does not allow" if "Value" in type(error).__name__ else "is malformed"
        raise DataError(f"Line {line} of the ARFF file {fault}, or the file is cut off there.") from None
    except (ValueError, IndexError) as error:
        raise DataError(f"The ARFF file is malformed ({error}).") from None
    try:
        return [
            pa.array([row[position] for row in rows], pa.float64() if number else pa.string())
            for position, number in enumerate(numeric)
        ]
    except pa.ArrowException as error:
        raise DataError(f"A value in the ARFF file does not fit its attribute ({error}).") from None
