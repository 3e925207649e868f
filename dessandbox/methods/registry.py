"""The registry of methods, which the widgets, commands, docs and tests all read."""

import re
from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields
from typing import Any, TypeVar

from dessandbox.errors import UserError
from dessandbox.methods import docstrings
from dessandbox.methods.base import BUILDING, Method
from dessandbox.methods.rival import Rival
from dessandbox.params import Param
from dessandbox.pool.pool import Pool

FAMILIES = ("Local, many members", "Local, one member", "Multi-label", "Diversity", "Cost", "Static", "Plug-in")
MANY, ONE, MULTILABEL, DIVERSITY, COST, STATIC, PLUGIN = FAMILIES

M = TypeVar("M", bound=type[Method])


@dataclass(frozen=True)
class MethodInfo:
    """An entry of `METHODS`: what was given to `register`, and the class. A plug-in's texts may be empty."""

    id: str
    name: str
    family: str
    reference: str
    description: str
    rule: str
    cls: type[Method]
    version: int = 0  # how often this id was registered before

    @property
    def params(self) -> dict[str, Param]:
        """The method's settings, by name."""
        return self.cls.described_params()

    @property
    def built_in(self) -> bool:
        """Whether the method ships with the package."""
        return self.cls.__module__.startswith("dessandbox.methods.")


METHODS: dict[str, MethodInfo] = {}
RIVALS: dict[str, Rival] = {}
RESERVED_IDS: set[str] = set()  # of things that are listed beside the methods, such as baselines


def register(
    id: str,
    name: str | None = None,
    family: str = PLUGIN,
    *,
    reference: str = "",
    description: str | None = None,
    rule: str = "",
) -> Callable[[M], M]:
    """A class decorator that offers a method to the app, the commands and `make_method`.

    Parameters
    ----------
    id : str
        Its name in links and commands: letters, digits, "-", "_" and ".". Registering an id of your own
        again replaces the method.
    name : str, optional
        Its name on screen. By default, the class's.
    family : str, default=PLUGIN
        The group that it is listed in, such as `MANY`, `ONE`, `MULTILABEL`, `DIVERSITY` or `STATIC`.
    reference : str, optional
        The paper that it comes from.
    description : str, optional
        What it does, in a sentence or two. By default, the first paragraph of the class's docstring.
    rule : str, optional
        The rule as a LaTeX formula.

    Raises
    ------
    UserError
        If the id is malformed or taken by a built-in method, or a parameter has a reserved name or an
        invalid default.

    Examples
    --------
    >>> import dessandbox as ds
    >>> @ds.register("always-right")
    ... class AlwaysRight(ds.LocalMethod):
    ...     "Members that are right on every neighbour vote."
    ...     def _judge(self, region):
    ...         return ds.Judgement(region.right.all(axis=1))
    >>> ds.METHODS.pop("always-right").description
    'Members that are right on every neighbour vote.'
    """
    _check_id(id)
    if id in RIVALS:
        raise UserError(f"The id {id!r} belongs to a rival. Give the method another.")

    def add(cls: M) -> M:
        if not (isinstance(cls, type) and issubclass(cls, Method)):
            raise UserError(f"{id} must be a subclass of LocalMethod or Method. For a classifier, use register_rival.")
        first_paragraph = " ".join(docstrings.written(cls)[""].partition("\n\n")[0].split())
        about, version = description or first_paragraph, METHODS[id].version + 1 if id in METHODS else 0
        info = MethodInfo(id, name or cls.__name__, family, reference, about, rule, cls, version)
        if not info.built_in and (id in RESERVED_IDS or (id in METHODS and METHODS[id].built_in)):
            raise UserError(f"The id {id!r} belongs to a built-in method. Give {cls.__name__} another.")
        _check_params(cls)
        docstrings.document(cls, f"{info.name} ({id!r}).", info.description, reference)
        cls._id, METHODS[id] = id, info
        return cls

    return add


def register_rival(id: str, classifier: Any, name: str | None = None) -> None:
    """Offer a scikit-learn classifier as a rival, which commands, studies and the app's lists can name.

    Parameters
    ----------
    id : str
        Its name in links and commands, as in `register`.
    classifier : classifier
        It is trained and scored as `Scene.compare` describes.
    name : str, optional
        Its name in tables and diagrams. By default, its class and settings.

    Examples
    --------
    >>> from sklearn.ensemble import AdaBoostClassifier
    >>> register_rival("adaboost", AdaBoostClassifier(n_estimators=20))
    >>> RIVALS.pop("adaboost").name
    'AdaBoostClassifier (n_estimators=20)'
    """
    _check_id(id)
    if id in METHODS or id in RESERVED_IDS:
        raise UserError(f"The id {id!r} belongs to a method or a baseline. Give the rival another.")
    RIVALS[id] = Rival.of(classifier, name, version=RIVALS[id].version + 1 if id in RIVALS else 0)


def _check_id(id: str) -> None:
    if not isinstance(id, str) or not re.fullmatch(r"\w[\w.-]*", id):
        raise UserError(f'An id is made of letters, digits, "-", "_" and ".", as in "my-rule"; got {id!r}.')


def _check_params(cls: type[Method]) -> None:
    inherited = fields(Method)
    for field in fields(cls):
        if field not in inherited and (field.name in BUILDING or callable(getattr(Method, field.name, None))):
            raise UserError(
                f"{cls.__name__} cannot have a parameter named {field.name!r}: every method uses that name."
            )
        if field.default is MISSING and field.default_factory is MISSING:
            raise UserError(f"In {cls.__name__}, {field.name!r} needs a default, as in `{field.name}: int = 3`.")
    for attribute, param in cls.described_params().items():
        if param.name != attribute:
            raise UserError(f"In {cls.__name__}, {attribute!r} has a Param named {param.name!r}. Give both one name.")
        try:
            param.check(param.default)
        except UserError as error:
            raise UserError(f"In {cls.__name__}, the default of {error}") from None


def by_family() -> list[MethodInfo]:
    """All methods, by family and then by name. Families that plug-ins define come last."""
    places = {family: place for place, family in enumerate(FAMILIES)}
    return sorted(METHODS.values(), key=lambda m: (places.get(m.family, len(places)), m.family, m.name.lower()))


def make_method(id: str, pool: Any = "bagged-trees", **params: Any) -> Method:
    """An unfitted method, by its id.

    Parameters
    ----------
    id : str
        A key of `METHODS`.
    pool : Pool, ensemble, list or dict of classifiers, or str, default="bagged-trees"
        The fitted members, or the name of a recipe that `fit` builds them by. Unfitted models need
        `cross_fit=True`.
    **params
        The method's parameters, which `help(METHODS[id].cls)` lists.

    Examples
    --------
    >>> make_method("knora-u", k=5)
    KnoraUnion(k=5)
    """
    if id not in METHODS:
        raise UserError(f"There is no method named {id!r}. Choose from {', '.join(METHODS)}.")
    info = METHODS[id]
    known = [*info.params, *BUILDING[1:]]
    if unknown := [name for name in params if name not in known]:
        raise UserError(f"{id} has no parameter {unknown[0]!r}. It has {', '.join(known)}.")
    return info.cls(pool if isinstance(pool, str) or params.get("cross_fit") else Pool.from_fitted(pool), **params)
