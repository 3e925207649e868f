"""What a user lists to be compared: methods, baselines and classifiers, in a list or under short names in a dict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from dessandbox.digests import digest_of
from dessandbox.errors import UserError
from dessandbox.experiment.spec import Spec, spec_of
from dessandbox.methods.base import Method
from dessandbox.methods.rival import Rival
from dessandbox.plugins import pickled
from dessandbox.pool.models import numbered

DIGEST_MARK = "@"  # no registered id can have it
DIGEST_LENGTH = 8


@dataclass(frozen=True)
class Entrant:
    """What was `given`, what is run for it, and the `name` that it had in a dict."""

    given: Any
    runs: Spec | Rival
    name: str | None = None


def entrants_of(methods: Any) -> list[Entrant]:
    """From a dict, a list, or a single method or classifier."""
    if isinstance(methods, Mapping):
        names = [tidy_name(key) for key in methods]
        if "" in names or len(set(names)) < len(names):
            raise UserError(f"Each method needs a name of its own, which is not empty; got {list(methods)}.")
        return [_entrant(method, name) for name, method in zip(names, methods.values(), strict=True)]
    return [_entrant(method, None) for method in listed_methods(methods)]


def listed_methods(methods: Any) -> list[Any]:
    """Several methods, or a single one, as a list. An ensemble can be iterated, but is one classifier."""
    is_several = isinstance(methods, Iterable) and not isinstance(methods, str) and not hasattr(methods, "fit")
    return list(methods) if is_several else [methods]


def _entrant(given: Any, name: str | None) -> Entrant:
    cls = given if isinstance(given, type) else type(given)
    if issubclass(cls, str | Method):
        return Entrant(given, spec_of(given), name)
    return Entrant(given, Rival.of(given, name), name)


def by_label(entrants: list[Entrant]) -> dict[str, Entrant]:
    """By their names, or else by their ids as given. Rivals that would share a label are numbered."""
    labelled: list[tuple[str, Entrant]] = []
    for entrant in entrants:
        if isinstance(entrant.runs, Rival):
            labelled.append((entrant.runs.name, entrant))
            continue
        label = entrant.name or (entrant.given if isinstance(entrant.given, str) else str(entrant.runs))
        if all(label != earlier or isinstance(other.runs, Rival) for earlier, other in labelled):
            labelled.append((label, entrant))
    labels = numbered([label for label, _ in labelled])
    return {label: entrant for label, (_, entrant) in zip(labels, labelled, strict=True)}


def tidy_name(name: Any) -> str:
    """A name on one line, without characters that a terminal would take as commands."""
    one_line = " ".join(str(name).split())
    return "".join(filter(str.isprintable, one_line))


def rival_id(rival: Rival) -> str:
    """The id of a rival that is not registered, such as SVC@3fa9c1d2. Other settings or code give another id."""
    pickled(rival)  # raises a clear error if it cannot be sent to a worker
    return f"{type(rival.classifier).__name__}{DIGEST_MARK}{digest_of(rival)[:DIGEST_LENGTH]}"


def is_rival_id(text: str) -> bool:
    """Whether a study's method is a classifier that was given in Python, and so must be given again to be run."""
    return DIGEST_MARK in text.partition(":")[0]
