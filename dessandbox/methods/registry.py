"""The one list of methods that widgets, commands, docs and tests read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from dessandbox.errors import UserError
from dessandbox.methods.base import Method
from dessandbox.params import Param
from dessandbox.pool.pool import Pool

FAMILIES = ("Local, many members", "Local, one member", "Multi-label", "Diversity", "Static")
MANY, ONE, MULTILABEL, DIVERSITY, STATIC = FAMILIES

M = TypeVar("M", bound=type[Method])


@dataclass(frozen=True)
class MethodInfo:
    """`description` is two plain sentences, and `rule` a LaTeX formula."""

    id: str
    name: str
    family: str
    reference: str
    description: str
    rule: str
    cls: type[Method]

    @property
    def params(self) -> dict[str, Param]:
        return self.cls.described_params()


METHODS: dict[str, MethodInfo] = {}


def register(id: str, name: str, family: str, *, reference: str, description: str, rule: str) -> Callable[[M], M]:
    def add(cls: M) -> M:
        METHODS[id] = MethodInfo(id, name, family, reference, description, rule, cls)
        cls._id = id
        cls.__doc__ = cls.__doc__ or f"{description}\n\n{reference}"
        return cls

    return add


def by_family() -> list[MethodInfo]:
    return sorted(METHODS.values(), key=lambda info: (FAMILIES.index(info.family), info.name.lower()))


def make_method(id: str, pool: Any = "bagged-trees", **params: Any) -> Method:
    """An unfitted method. `pool` is a `Pool`, anything that `Pool.from_fitted` takes, or a recipe's name."""
    if id not in METHODS:
        raise UserError(f"There is no method named {id!r}. Choose from {', '.join(METHODS)}.")
    info = METHODS[id]
    known = [*info.params, "pool_size", "random_state"]
    if unknown := [name for name in params if name not in known]:
        raise UserError(f"{id} has no parameter {unknown[0]!r}. It has {', '.join(known)}.")
    return info.cls(pool if isinstance(pool, str) else Pool.from_fitted(pool), **params)
