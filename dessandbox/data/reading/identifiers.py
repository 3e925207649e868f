"""Columns that name rows or people. A name may suggest one, but the values must agree."""

import re
from collections.abc import Iterable

import numpy as np

from dessandbox.arrays import Floats, Labels
from dessandbox.data.reading import limits
from dessandbox.data.reading.column import Column

ROW_NUMBERS = "it numbers the rows"
IDENTIFIER = "it is an identifier"
PERSONAL = "it holds personal details"
FREE_TEXT = "it holds identifiers or free text"

FEW_VALUES = 5  # fewer identify nobody
MANY_VALUES = 20  # a category seldom has more
ROWS_PER_CATEGORY = 20  # a value with this many rows can be learned from
MAX_CATEGORIES = 100  # unless each has enough rows

PERSON_NAME = re.compile(
    r"(patient|pid|subject|subj|speaker|person|participant|user|customer|writer) ?(id|no|nr|num|number|name|code)?"
    r"|(member|client|employee|student|account) ?(id|no|nr|num|number)"
    r"|(.* )?(ssn|mrn|passport|(social security|medical record|nhs|insurance|licen[cs]e)(?= ?n))( ?(no|nr|num|number))?"
)
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid)|id .*|(row|record|case|sample|serial) ?(no|nr|num|number|name|index)"
    r"|index|idx|row|rownames|unnamed \d+"
)
_PERSONAL_TEXT_NAME = re.compile(
    r"((first|last|full|given|family|middle|maiden|sur|fore|nick|f|l) ?)?name|street( name)?"
    r"|(doctor|physician|nurse|mother|father|owner|contact|member|client|employee|student)( s)? ?name"
    r"|(.* )?(surname|(first|last|full) ?name|e ?mail|address)( line)? ?\d?"
)
_LONG_NUMBER_NAME = re.compile(
    r"(.* )?((tele|cell)?phone|tel|mobile|cell|fax|contact|iban|(credit )?card) ?\d?|.*(num|number|nr| no|key|code)"
)


def why_identifier(column: Column, is_unnamed_first: bool) -> str:
    """Why a column of numbers or categories cannot be a feature, or "" if it can."""
    present = ~column.gaps
    n_rows, n_values = int(column.counts[present].sum()), column.n_values
    if n_values < FEW_VALUES:
        return ""
    if column.kind == "number":
        numbers = column.numbers()
        numbers = numbers[~np.isnan(numbers)]
        if (numbers != numbers.round()).any():
            return ""
        if _count_rows(numbers, n_values):
            return ROW_NUMBERS
    examples = column.written_at(np.flatnonzero(present)[:100])
    if column.kind == "category" and (_PERSONAL_TEXT_NAME.fullmatch(column.words) or _are_emails(examples)):
        return PERSONAL

    hardly_repeats = n_values > n_rows / 2
    has_many_values = hardly_repeats or n_values >= MANY_VALUES
    has_rare_values = hardly_repeats or (has_many_values and n_rows < ROWS_PER_CATEGORY * n_values)
    if PERSON_NAME.fullmatch(column.words) and has_many_values:
        return IDENTIFIER
    if (_ID_NAME.fullmatch(column.words) or is_unnamed_first) and has_rare_values:
        return IDENTIFIER
    if _LONG_NUMBER_NAME.fullmatch(column.words) and has_rare_values and _are_long_numbers(examples):
        return IDENTIFIER
    if column.kind == "category" and not column.declared and _is_free_text(column, n_rows):
        return FREE_TEXT
    return ""


def is_prose(column: Column) -> bool:
    return column.texts is not None and are_prose(column.written_at(np.flatnonzero(column.strays)[:100]))


def are_prose(examples: Iterable[str]) -> bool:
    """Whether most of these texts have several words, or are written in a script that may have no spaces."""
    has_words = [len(text.split()) >= 3 or len(re.findall(r"[^\x00-\u0dff]", text)) >= 6 for text in examples]
    return sum(has_words) > len(has_words) / 2


def _count_rows(numbers: Floats, n_values: int) -> bool:
    """Whether they go up or down by one from row to row. Some rows may be gone, and the count may start again."""
    steps = np.diff(numbers)
    if len(steps) < FEW_VALUES:
        return False
    if n_values == len(numbers) >= MANY_VALUES and (steps > 0).all():
        return bool(steps.min() == 1 and steps.mean() <= 10)
    by_one = max((steps == 1).mean(), (steps == -1).mean())
    is_cycle = n_values <= 60 and len(numbers) > 3 * n_values  # hours, weeks or years
    return bool(by_one >= 0.85 and not is_cycle)


def _is_free_text(column: Column, n_rows: int) -> bool:
    """Whether it has too many different texts for each to get a feature of its own."""
    n_texts = len({text.casefold() for text in column.written_at(~column.gaps)})
    if n_texts <= MAX_CATEGORIES:
        return n_texts > max(FEW_VALUES, n_rows / 2)
    return n_rows < ROWS_PER_CATEGORY * n_texts or n_rows * n_texts > limits.MAX_CELLS / 10


def _are_emails(texts: Labels) -> bool:
    return bool(np.mean([bool(re.fullmatch(r"\S+@\S+\.\w+", text[:254])) for text in texts]) > 0.5)


def _are_long_numbers(texts: Labels) -> bool:
    return bool(np.median([sum(map(str.isdigit, text)) for text in texts]) >= 7)
