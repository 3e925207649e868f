"""The numbers in a lesson's words, and what a lesson claims of them."""

import math
import operator
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from numbers import Real
from typing import Any

from dessandbox.lessons import markup

Facts = Mapping[str, Any]

_NUMBER = r"\d+(?:\.\d+)?"
_TERM = rf"([A-Za-z_]\w*|-?{_NUMBER})"
_CLAIM = re.compile(rf"{_TERM} *(<=|>=|==|<|>) *{_TERM}(?: *([+-]) *({_NUMBER}))?", re.ASCII)
_COMPARE = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}
# A doubled brace, a quoted number, a set such as {c1, c2}, or else a brace that can only be an error.
_BRACES = re.compile(
    r"(?P<doubled>\{\{|\}\})|\{(?P<name>\w+)(?::(?P<form>\.\d[%f]))?\}|\{[^{}:]*, [^{}:]*\}"
    r"|(?P<stray>\{[^{}]{0,40}\}|\{\S*|[^\s{}]*\}(?!\}))"
)


def is_claim(text: str) -> bool:
    """Whether the text has the form of a claim."""
    return _CLAIM.fullmatch(text.strip()) is not None


def claimed(claim: str) -> list[str]:
    """The names in a claim."""
    left, _, right, *_ = _parts(claim)
    return [term for term in (left, right) if term.isidentifier()]


def holds(claim: str, facts: Facts) -> bool:
    """A claim about a number that is not on the screen does not hold."""
    left, comparison, right, sign, margin = _parts(claim)
    if not all(_is_number(facts.get(name)) for name in claimed(claim)):
        return False
    a, b = (float(facts[term] if term.isidentifier() else term) for term in (left, right))
    return _COMPARE[comparison](round(a, 9), round(b + float(f"{sign or ''}{margin or 0}"), 9))


def unknown_in(claim: str, facts: Facts) -> list[str]:
    """What is wrong with each name in a claim that is no number of this screen."""
    return [
        f"{claim!r} names {name}, which is no number on this screen. "
        + suggest(name, (other for other in facts if _is_number(facts[other])))
        for name in claimed(claim)
        if not _is_number(facts.get(name))
    ]


def with_values(claim: str, facts: Facts) -> str:
    """Such as "accuracy is 0.89", for a claim whose names are all known."""
    return " and ".join(f"{name} is {facts[name]:.4g}" for name in claimed(claim)) or "it names no number"


def quoted(template: str) -> dict[str, str]:
    """The names that the words quote, each with its braces and format."""
    matches = _BRACES.finditer(markup.outside_formulas(template))
    return {match["name"]: match[0] for match in matches if match["name"]}


def unfillable(template: str, facts: Facts) -> list[str]:
    """What is wrong with each pair of braces that this screen cannot fill."""

    def is_known(name: str) -> bool:
        return isinstance(facts.get(name), str) or _is_number(facts.get(name))

    errors = []
    for match in _BRACES.finditer(markup.outside_formulas(template)):
        if match["stray"]:
            errors.append(f"{match[0]} has a bad format. Write {{name}}, {{name:.0%}} or {{name:.2f}}.")
        elif match["name"] and not is_known(match["name"]):
            errors.append(f"{match[0]} is not on this screen. {suggest(match['name'], filter(is_known, facts))}")
        elif match["form"] and not _is_number(facts[match["name"]]):
            errors.append(f"{match[0]} has a bad format: this is text, so write {{{match['name']}}}.")
    return errors


def filled(template: str, facts: Facts) -> str:
    """With each {name} or {name:.0%} replaced. Ask `unfillable` first."""

    def fill(match: re.Match[str]) -> str:
        if match["name"]:
            return format(facts[match["name"]], match["form"] or "")
        return match[0][0] if match["doubled"] else match[0]

    return _BRACES.sub(fill, template)


def rendered(template: str, facts: Facts, lead: str = "") -> str:
    """The text as HTML with its numbers filled in, after the HTML `lead`. Ask `unfillable` first."""
    return markup.to_html(template, lambda words: filled(words, facts), lead)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence with the likely meaning of a mistyped name, or else the choices."""
    known = sorted(known)
    if close := get_close_matches(name.lower(), known, n=1, cutoff=0.7):
        return f"Did you mean {close[0]}?"
    return f"Choose from {', '.join(known)}."


def _parts(claim: str) -> tuple[Any, ...]:
    parsed = _CLAIM.fullmatch(claim.strip())
    assert parsed is not None
    return parsed.groups()


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not math.isnan(value)
