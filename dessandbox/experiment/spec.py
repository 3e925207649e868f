"""Methods, pools and data sets as text, such as `uwddiv:w=0.5:k=7`."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from dessandbox.data.drawing import DRAWN, POINTS
from dessandbox.data.generators import GENERATORS, IMBALANCE, NOISE, ROWS
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import BASELINES, FOREST, GUESS
from dessandbox.methods.base import VOTING, Method
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.registry import METHODS, RIVALS
from dessandbox.methods.static.base import ByMeasure
from dessandbox.params import Param, as_text
from dessandbox.pool.recipes import CUSTOM, find_recipe

Items = tuple[tuple[str, Any], ...]
MethodChoice = str | Method | type[Method]

MAX_NAME = 50
ON_FEATURES = (FOREST, "single-svm")


@dataclass(frozen=True)
class Spec:
    """A method's or a baseline's id with the parameters that were stated. It can key a cache or a result.

    Two specs are equal if they select and predict the same, whether a default is stated or not. Stating
    `voting=hard` also has AUC and log loss read the shares of the vote: see `asks_hard`.
    """

    id: str
    items: Items = field(default=(), compare=False)
    changed: Items = field(init=False, repr=False)
    _version: int = field(init=False, repr=False)  # a method that is registered anew is another method

    def __post_init__(self) -> None:
        defaults = self.defaults
        changed = tuple((name, value) for name, value in self.items if (name, value) not in defaults.items())
        object.__setattr__(self, "changed", changed)
        registered = METHODS.get(self.id) or RIVALS.get(self.id)
        object.__setattr__(self, "_version", registered.version if registered else 0)

    @classmethod
    def of(cls, id: str, /, **params: Any) -> Self:
        return cls(id, tuple(sorted(params.items())))

    @classmethod
    def parse(cls, text: str) -> Self:
        id, *settings = text.strip().split(":")
        known, params = cls(id).described, {}
        for setting in settings:
            name, _, value = setting.partition("=")
            if name not in known:
                raise UserError(f"{id} has no parameter {name!r}. It has {', '.join(known) or 'none'}.")
            params[name] = known[name].parse(value)
        return cls.of(id, **params)

    @property
    def described(self) -> Mapping[str, Param]:
        """The descriptions of all its parameters, by name."""
        known = METHODS.get(self.id) or BASELINES.get(self.id)
        return known.params if known else {}

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.items)

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: param.default for name, param in self.described.items()}

    @property
    def params_text(self) -> str:
        return ":".join(f"{name}={as_text(value)}" for name, value in self.items)

    @property
    def asks_hard(self) -> bool:
        """Whether hard voting is stated, and not just the default."""
        return self.id in METHODS and (VOTING.name, "hard") in self.items

    def but(self, /, **params: Any) -> Self:
        return self.of(self.id, **(self.params | params))

    def without_defaults(self) -> Self:
        """Without the parameters that have their default value, even if they were stated."""
        return type(self)(self.id, self.changed)

    def short(self) -> Self:
        """The shortest spec that scores the same."""
        return self.without_defaults().but(voting="hard") if self.asks_hard else self.without_defaults()

    def short_for_any_measure(self) -> Self:
        """As `short`, but a stated measure stays, since `for_measure` would put another in its place."""
        stated = {name: value for name, value in self.items if name == MEASURE.name}
        return self.short().but(**stated)

    def full(self) -> Self:
        """The same, with every default stated."""
        return self.of(self.id, **(self.defaults | self.params))

    def __str__(self) -> str:
        return f"{self.id}:{self.params_text}" if self.items else self.id


class PoolSpec(Spec):
    """A recipe with its options."""

    @property
    def described(self) -> Mapping[str, Param]:
        return {option.name: option for option in find_recipe(self.id).options}


class DataSpec(Spec):
    """A data set that has a name; a generator, with its settings; a drawing, with its points."""

    @property
    def described(self) -> Mapping[str, Param]:
        if self.id == DRAWN:
            return {POINTS.name: POINTS}
        return {param.name: param for param in (ROWS, NOISE, IMBALANCE)} if self.id in GENERATORS else {}


def method_spec(text: str) -> Spec:
    """A method, a baseline or a registered rival."""
    id = id_of(text)
    if id not in known_ids():
        raise UserError(f"There is no method named {id!r}. Choose from {', '.join(known_ids())}.")
    return Spec.parse(text)


def known_ids() -> list[str]:
    return [*METHODS, *BASELINES, *RIVALS]


def spec_of(method: MethodChoice) -> Spec:
    """From text, or from a registered class or an instance of one."""
    if isinstance(method, str):
        return method_spec(method)
    cls = method if isinstance(method, type) else type(method)
    id = next((id for id, info in METHODS.items() if info.cls is cls), None)
    if id is None and not issubclass(cls, Method):
        raise UserError(f"{cls.__name__} is not a selection method. A classifier can be a rival in compare or a study.")
    if id is None:
        raise UserError(f"{cls.__name__} is not a registered method. Give an id, or put @ds.register on its class.")
    params = METHODS[id].params.items()
    return Spec.of(id, **{name: param.check(getattr(method, name)) for name, param in params}).without_defaults()


def selecting_spec(method: MethodChoice) -> Spec:
    """As `spec_of`, but a baseline is refused."""
    spec = spec_of(method)
    if spec.id not in METHODS:
        raise UserError(f"{spec.id} is a baseline and selects no members. It can be compared, but not explored.")
    return spec


def for_measure(spec: Spec, measure: str, voting: str | None = None) -> Spec:
    """The spec as it is run when methods are compared by `measure`. Whatever it states itself stays.

    Static methods choose their members by the measure. Votes are as `voting` says, or else soft for AUC and log loss.
    Under accuracy, every method keeps its defaults.

    >>> [str(for_measure(Spec(id), "f1")) for id in ("best", "greedy", "ola")]
    ['best:measure=f1', 'greedy:measure=f1', 'ola']
    >>> str(for_measure(Spec("best"), "auc")), str(for_measure(Spec("ola"), "auc", "hard"))
    ('best:measure=auc:voting=soft', 'ola:voting=hard')
    """
    usual = "soft" if MEASURES[MEASURE.check(measure)].reads_proba else None
    voting = usual if voting is None else VOTING.check(voting)
    method = METHODS.get(spec.id)
    wanted = {MEASURE.name: measure} if spec.id == GUESS or (method and issubclass(method.cls, ByMeasure)) else {}
    wanted |= {VOTING.name: voting} if method and voting else {}
    return spec.of(spec.id, **(spec.of(spec.id, **wanted).short().params | spec.params))


def on_outputs(methods: Iterable[str]) -> tuple[str, ...]:
    """For rows without features: the methods compare the members' outputs, and those that cannot are left out.

    >>> on_outputs(["ola", "knop", "pcc-des", "best", "random-forest"])
    ('ola:metric=ptm', 'knop', 'best')
    """
    specs = [
        spec.but(metric="ptm").short() if "metric" in spec.described else spec for spec in map(method_spec, methods)
    ]
    return tuple(str(spec) for spec in specs if "meta_features" not in spec.described and spec.id not in ON_FEATURES)


def id_of(text: str) -> str:
    return text.strip().partition(":")[0]


def brief_name(text: str) -> str:
    """A data set's or pool's name for a table. A long custom one becomes its id and a digest, as in drawn-3fa9c1."""
    if id_of(text) not in (DRAWN, CUSTOM) or len(text) <= MAX_NAME:
        return text
    return f"{id_of(text)}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"


def display_name(text: str, name: str | None = None) -> str:
    """A method's or baseline's `name`, with any stated parameters. An unknown id is used as the name."""
    id, _, params = text.strip().partition(":")
    known = METHODS.get(id) or BASELINES.get(id) or RIVALS.get(id)
    name = name or (known.name if known else id)
    return f"{name} ({params.replace(':', ', ')})" if params else name
