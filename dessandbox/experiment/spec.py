"""Methods, pools and generators as text, such as `uwddiv:w=0.5:k=7`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dessandbox.data.generators import IMBALANCE, NOISE, ROWS
from dessandbox.errors import UserError
from dessandbox.experiment.yardsticks import YARDSTICKS
from dessandbox.methods.registry import METHODS
from dessandbox.params import Param, as_text
from dessandbox.pool.recipes import find_recipe


@dataclass(frozen=True)
class Spec:
    """An id with parameters, in a form that can key a cache or a result."""

    id: str
    items: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, id: str, **params: Any) -> "Spec":
        return cls(id, tuple(sorted(params.items())))

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.items)

    @property
    def params_text(self) -> str:
        return ":".join(f"{name}={as_text(value)}" for name, value in self.items)

    def but(self, **params: Any) -> "Spec":
        return Spec.of(self.id, **(self.params | params))

    def __str__(self) -> str:
        return f"{self.id}:{self.params_text}" if self.items else self.id


def method_spec(text: str) -> Spec:
    """A method or a yardstick."""
    id = text.strip().partition(":")[0]
    if id not in METHODS and id not in YARDSTICKS:
        raise UserError(f"There is no method named {id!r}. Choose from {', '.join([*METHODS, *YARDSTICKS])}.")
    return _parse(text, (METHODS.get(id) or YARDSTICKS[id]).params)


def pool_spec(text: str) -> Spec:
    recipe = find_recipe(text.strip().partition(":")[0])
    return _parse(text, {option.name: option for option in recipe.options})


def generator_spec(text: str) -> Spec:
    return _parse(text, {param.name: param for param in (ROWS, NOISE, IMBALANCE)})


def display_name(id: str) -> str:
    """A method's or yardstick's name. An id from a stored result that is no longer known stands for itself."""
    known = METHODS.get(id) or YARDSTICKS.get(id)
    return known.name if known else id


def _parse(text: str, known: Mapping[str, Param]) -> Spec:
    id, *settings = text.strip().split(":")
    params = {}
    for setting in settings:
        name, _, value = setting.partition("=")
        if name not in known:
            raise UserError(f"{id} has no parameter {name!r}. It has {', '.join(known) or 'none'}.")
        params[name] = known[name].parse(value)
    return Spec.of(id, **params)
