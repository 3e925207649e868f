"""Tables as LaTeX that needs only booktabs, whatever their text holds."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from dessandbox.studies.tables import BETTER, WORSE, ReportTable

HEADING_LETTERS = 13
LINE_LETTERS = 82  # about what a page has room for in a small font; wider tables are cut into several
TABLES_AT_ONCE = 8  # LaTeX fails if too many floats are pending
PREAMBLE = (
    "% Needs \\usepackage{booktabs}.\n"
    "% pdfLaTeX shows a letter that it lacks by its code; XeLaTeX and LuaLaTeX show the letter if the font has it.\n"
    "\\providecommand{\\anyletter}[2]{\\ifdefined\\Umathcode#1\\else#2\\fi}\n"
)
_COMMANDS = {
    **{"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "|": "textbar"},
    **{"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "\u0131": "i"},
}
_MATH = {"<": "<", ">": ">", "−": "-", "±": r"\pm", "×": r"\times", "≤": r"\le", "≥": r"\ge"}
_MATH |= {BETTER: r"\uparrow", WORSE: r"\downarrow"}
_SPELLED = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # at the start of a row, these would be read as an option
    **{sign: f"\\{name}{{}}" for sign, name in _COMMANDS.items()},
    **{sign: f"${formula}$" for sign, formula in _MATH.items()},
    **{"–": "--", "’": "'", '"': "''"},
}
# Combining marks, with the command that puts each on a letter.
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def escape(text: str) -> str:
    """Text that LaTeX prints as it is."""
    escaped = "".join(map(_letter, unicodedata.normalize("NFC", " ".join(text.split()))))
    return re.sub(r"^-(?=\d)", "$-$", escaped)


def _letter(letter: str) -> str:
    if letter in _SPELLED or (letter.isascii() and letter.isprintable()):
        return _SPELLED.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    code = f"[U+{ord(letter):04X}]"
    return f"\\anyletter{{{letter}}}{{{code}}}" if letter.isprintable() else f"{{{code}}}"


def document(tables: Iterable[tuple[str, ReportTable]]) -> str:
    """Floats with captions, from tables with their labels."""
    floats = [text for label, table in tables for text in _floats(label, table)]
    ends = ("\\clearpage\n" if number % TABLES_AT_ONCE == 0 else "" for number in range(1, len(floats) + 1))
    return "\n".join([PREAMBLE, *(text + end for text, end in zip(floats, ends, strict=True))])


def _floats(label: str, table: ReportTable) -> Iterator[str]:
    flat, bold = table.flat, table.flat_bold.to_numpy()
    cells = [
        [f"\\textbf{{{escape(c)}}}" if b else escape(c) for c, b in zip(*row, strict=True)]
        for row in zip(flat.to_numpy(), bold, strict=True)
    ]
    widths = [max(map(_width, [*_lines(str(name)), *values])) + 2 for name, values in flat.items()]
    for part, columns in enumerate(_side_by_side(widths)):
        heads = [_heading(str(flat.columns[column])) for column in columns]
        rows = [" & ".join(row[column] for column in columns) + r" \\" for row in cells]
        caption = escape(table.caption) + (" (Continued.)" if part else "")
        yield "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
                f"\\caption{{{caption}}}",
                f"\\label{{tab:{label}{f'-{part + 1}' if part else ''}}}",
                r"\smallskip",
                f"\\begin{{tabular}}{{l{'c' * (len(columns) - 1)}}}",
                *(r"\toprule", " & ".join(heads) + r" \\", r"\midrule", *rows, r"\bottomrule"),
                r"\end{tabular}",
                "\\end{table}\n",
            ]
        )


def _width(text: str) -> float:
    """The width of a text in digits. A capital counts as one and a half."""
    return len(text) + 0.5 * sum(map(str.isupper, text))


def _lines(heading: str) -> list[str]:
    """A long heading takes several lines."""
    return textwrap.wrap(heading, HEADING_LETTERS, break_long_words=False, break_on_hyphens=False) or [""]


def _heading(text: str) -> str:
    first, *more = map(escape, _lines(text))
    return "\\shortstack{" + r" \\ ".join([first, *more]) + "}" if more else first


def _side_by_side(widths: list[float]) -> list[list[int]]:
    """Split the columns evenly into the fewest tables that fit the page. Each repeats the column of row names."""
    columns = np.arange(1, len(widths))
    for n_parts in range(1, len(widths)):
        parts = [[0, *some.tolist()] for some in np.array_split(columns, n_parts)]
        if all(len(part) == 2 or sum(widths[column] for column in part) <= LINE_LETTERS for part in parts):
            return parts
    return [[0]]
