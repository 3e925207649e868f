"""What the names of columns suggest. They name a member, and choose among readings that the values leave open."""

import re
from collections.abc import Hashable, Sequence

from dessandbox.arrays import Labels


def member_name(columns: Sequence[Hashable]) -> str:
    """What the names have in common, such as rf for rf_neg and rf_pos, or else the first."""
    names = list(map(str, columns))
    words = [re.findall(r"[^\W_]+", name) for name in names]
    common = "_".join(word for word in words[0] if all(word in others for others in words))
    stems = {name.rstrip("0123456789") for name in names}  # p for p0 and p1
    if len(names) == 1:
        return names[0]
    return common or (stems.pop() if len(stems) == 1 else "") or names[0]


def shared_words(one: Hashable, other: Hashable) -> int:
    first, second = (set(re.findall(r"[^\W\d_]+|\d+", str(name).casefold())) for name in (one, other))
    return len(first & second)


def named_classes(columns: Sequence[Hashable], labels: Labels) -> list[int]:
    """The position of the class in each name, as in net_no and net_yes, if each of several names has its own."""
    codes = [_class_in(str(column), labels) for column in columns]
    return codes if len(set(codes) - {-1}) == len(columns) > 1 else []


def _class_in(name: str, labels: Labels) -> int:
    """If several classes match, the last and longest is taken."""
    found = [(0, 0, -1)]
    for code, label in enumerate(labels.tolist()):
        words = r"[\W_]*".join(map(re.escape, re.split(r"[\s_.]+", str(label))))
        before = r"(?<![^\W_])" if str(label)[:1].isalpha() else r"(?<!\d)"  # p0 and p1
        for match in re.finditer(rf"{before}{words}(?![^\W_])", name, re.IGNORECASE):
            found.append((match.end(), len(match[0]), code))
    return max(found)[2]
