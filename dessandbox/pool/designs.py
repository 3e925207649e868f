"""The members of a pool that is built by hand, and their text, such as `3stump-bag_knn-k5_line-x2.5-y-1`.

Entries are joined by "_". An entry is a count, a kind, and words that each start with "-". The text has only
characters that a link carries as they are, and none that has a meaning in a spec or a list of specs.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from dessandbox.errors import UserError
from dessandbox.params import Param, as_text

MAX_LENGTH, MAX_MEMBERS = 1200, 100
MAX_MODELS = 2000  # the trees of forests and of boosting count one each
DRAWN, BORROWED = "drawn", "from"

DEPTH = Param("depth", "Depth", 3, "The most splits on the way to a leaf.", low=1, high=30)
K = Param("k", "Neighbours", 5, "How many training rows vote.", low=1, high=200)
C = Param("c", "C", 10.0, "The larger, the closer the fit to the training rows.", low=0.001, high=1000, log=True)
GAMMA = Param("gamma", "Gamma", 1.0, "The larger, the more the boundary bends.", low=0.01, high=100, log=True)
UNITS = Param("units", "Hidden units", 10, "The size of the one hidden layer.", low=1, high=100)
TREES = Param("trees", "Trees", 20, "How many trees it is made of.", low=1, high=200)

BAG = Param("bag", "A bootstrap sample", False)
FEATURES = Param("features", "Features", 0, "How many random features it sees.", high=10**5)
NEAR = Param("near", "Rows around the spot", 0, "How many of the nearest training rows it learns from.", high=10**6)
X, Y, U, V = (Param(name, name, None, kind=float, low=-math.inf) for name in "xyuv")
LEFT, RIGHT = Param("left", "Left side", ""), Param("right", "Right side", "")
RECIPE = Param(BORROWED, "Recipe", "")
OF = Param("of", "The recipe's size", None, low=1, high=MAX_MEMBERS)
NUMBER = Param("no", "Number", None, low=1, high=10**6)


@dataclass(frozen=True)
class Kind:
    """A kind of classifier, with the settings that it has."""

    name: str
    settings: tuple[Param, ...] = ()


KINDS = {
    "stump": Kind("Stump"),
    "tree": Kind("Tree", (DEPTH,)),
    "knn": Kind("k-NN", (K,)),
    "line": Kind("Line", (C,)),
    "bayes": Kind("Naive Bayes"),
    "svm": Kind("SVM", (C, GAMMA)),
    "mlp": Kind("MLP", (UNITS,)),
    "forest": Kind("Forest", (TREES, replace(DEPTH, default=8))),
    "boosting": Kind("Boosting", (TREES, replace(DEPTH, default=1))),
}
_WORDS = {id: (*kind.settings, BAG, FEATURES, NEAR, X, Y) for id, kind in KINDS.items()}
_WORDS |= {DRAWN: (X, Y, U, V, LEFT, RIGHT), BORROWED: (RECIPE, OF)}


@dataclass(frozen=True)
class Design:
    """One member before it is planned. Make one with `of`.

    Attributes
    ----------
    kind : str
        A key of `KINDS`; "drawn" for a straight line from (x, y) to (u, v); or "from" for a recipe's member.
    words : tuple of (name, value)
        The settings that differ from their defaults. Coordinates are in the data's own units.
    number : int
        Tells apart members that are otherwise the same. For a recipe's member, its place there, from 1.
    """

    kind: str
    words: tuple[tuple[str, Any], ...] = ()
    number: int = 1

    @classmethod
    def of(cls, kind: str, /, **words: Any) -> "Design":
        """A checked design, such as `Design.of("tree", depth=2, bag=True)`."""
        known = _words_of(kind)
        if unknown := words.keys() - known.keys():
            raise UserError(f"{kind} has no setting {min(unknown)[:40]!r}. It has {', '.join(known)}.")
        checked = ((name, param.check(words[name])) for name, param in known.items() if name in words)
        design = cls(kind, tuple((name, value) for name, value in checked if value != known[name].default))
        design._check_whole()
        return design

    def _check_whole(self) -> None:
        given = dict(self.words).keys()
        if self.kind == DRAWN:
            if not given >= {"x", "y", "u", "v"} or (self["x"], self["y"]) == (self["u"], self["v"]):
                raise UserError("A drawn line needs two different points, as in drawn-x0-y0-u1-v2.")
        elif self.kind == BORROWED:
            if len(given) < 2:
                raise UserError("A recipe's members need its name, as in 10from.bagged.trees.")
        elif ("x" in given) != ("y" in given):
            raise UserError("A spot needs both x and y, as in line-x2.5-y-1.")

    def __getitem__(self, name: str) -> Any:
        return dict(self.words).get(name, _words_of(self.kind)[name].default)

    def but(self, **words: Any) -> "Design":
        """The same member with these settings replaced."""
        return replace(self.of(self.kind, **(dict(self.words) | words)), number=self.number)

    def parsed(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """Settings for `but`, from their texts."""
        known = _words_of(self.kind)
        return {name: known[name].parse(text) if name in known else text for name, text in texts.items()}

    @property
    def is_placed(self) -> bool:
        """Whether it has a place on a 2-D map."""
        return "x" in dict(self.words)

    @property
    def n_models(self) -> int:
        return self["trees"] if "trees" in _words_of(self.kind) else 1

    @property
    def text(self) -> str:
        """The design's entry in the text, without its count or number."""
        words = [_word(name, value) for name, value in self.words]
        return "-".join(words if self.kind == BORROWED else [self.kind, *words])


def read_designs(text: str) -> list[Design]:
    """One design for each member.

    >>> [(design.kind, design.number) for design in read_designs("2stump-bag_knn-k3")]
    [('stump', 1), ('stump', 2), ('knn', 1)]
    """
    if len(text) > MAX_LENGTH:
        raise UserError(f"A link has room for {MAX_LENGTH:,} characters of members, and these take {len(text):,}.")
    designs: list[Design] = []
    for entry in text.split("_"):
        count, design, number = _read_entry(entry)
        first = number or _next_number(designs, design)
        designs += [replace(design, number=first + copy) for copy in range(count)]
    if len(designs) > MAX_MEMBERS:
        raise UserError(f"A pool by hand has at most {MAX_MEMBERS} members, and this would have {len(designs)}.")
    if sum(design.n_models for design in designs) > MAX_MODELS:
        raise UserError(f"A pool by hand has at most {MAX_MODELS:,} trees in its forests and boosted members.")
    if twice := [design for design, times in Counter(designs).items() if times > 1]:
        raise UserError(f"Number {twice[0].number} of {twice[0].text} is listed twice.")
    return designs


def write_designs(designs: Iterable[Design]) -> str:
    """The shortest text that `read_designs` turns into these members."""
    runs: list[list[Design]] = []
    for design in designs:
        if runs and design == replace(runs[-1][-1], number=runs[-1][-1].number + 1):
            runs[-1].append(design)
        else:
            runs.append([design])
    entries, before = [], list[Design]()
    for run in runs:
        count = str(len(run)) if len(run) > 1 else ""
        number = "" if run[0].number == _next_number(before, run[0]) else f"-no{run[0].number}"
        entries.append(f"{count}{run[0].text}{number}")
        before += run
    return "_".join(entries)


def with_more(designs: list[Design], design: Design, count: int = 1) -> list[Design]:
    """The designs, with `count` copies of `design` added at the end."""
    first = _next_number(designs, design)
    return [*designs, *(replace(design, number=first + copy) for copy in range(count))]


def _next_number(designs: list[Design], design: Design) -> int:
    alike = (other.number for other in designs if (other.kind, other.words) == (design.kind, design.words))
    return max(alike, default=0) + 1


def _words_of(kind: str) -> dict[str, Param]:
    if kind not in _WORDS:
        raise UserError(f"There is no kind of member named {kind[:40]!r}. Choose from {', '.join(_WORDS)}.")
    return {param.name: param for param in _WORDS[kind]}


def _read_entry(entry: str) -> tuple[int, Design, int | None]:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,2})?([a-z]+)([-.].*)?", entry)):
        raise UserError(f"members must be entries such as 3stump-bag or knn-k5, joined with _; got {entry[:40]!r}.")
    count, kind, rest = int(found[1] or 1), found[2], found[3] or ""
    known, words = _words_of(kind) | {NUMBER.name: NUMBER}, dict[str, Any]()
    # A "-" before a digit is a minus sign.
    for word in filter(None, re.split(r"-(?=[a-z])", kind + rest if kind == BORROWED else rest)):
        value = word.lstrip("abcdefghijklmnopqrstuvwxyz")
        name = word.removesuffix(value)
        if name not in known:
            raise UserError(f"{kind} has no setting {word[:40]!r}. It has {', '.join(known)}.")
        if known[name].kind is str:
            words[name] = unquote(value.removeprefix(".").replace(".", "-").replace("~", "%"))
        else:
            words[name] = known[name].parse(value or ("true" if known[name].kind is bool else ""))
    if kind == BORROWED:
        words.setdefault(OF.name, count)
    number = words.pop(NUMBER.name, None)
    return count, Design.of(kind, **words), number


def _word(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return name
    if isinstance(value, str):
        escaped = re.sub(r"[^A-Za-z0-9-]", lambda found: "".join(f"~{byte:02X}" for byte in found[0].encode()), value)
        return f"{name}.{escaped.replace('-', '.')}"
    return name + as_text(value).replace("+", "")
