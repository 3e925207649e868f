"""Ways to build a pool."""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from sklearn.linear_model import Perceptron
from sklearn.tree import DecisionTreeClassifier

from dessandbox.errors import UserError
from dessandbox.params import Param
from dessandbox.pool.boosting import boosted_stumps
from dessandbox.pool.custom import by_hand
from dessandbox.pool.designs import BORROWED, read_designs, write_designs
from dessandbox.pool.generations import SETTINGS, first_generation, second_generation
from dessandbox.pool.patches import PATCHES, patches
from dessandbox.pool.plan import Draw, Plan
from dessandbox.pool.planners import MIXED_FAMILIES, bagged, from_function, local_linear, mixed, subspace_svms
from dessandbox.pool.strong import strong

F = TypeVar("F", bound=Callable[..., Any])

SIZE = Param("size", "Members", None, "How many classifiers to build.", low=1, app_high=1000, auto=True)
OVERFIT = Param(
    "overfit",
    "Overfitting",
    4.0,
    "Each SVM's gamma times its number of features. The larger it is, the more the SVM memorises its sample.",
    low=0.1,
    high=100,
    log=True,
)
FAMILIES = Param(
    "families", "Families", "-".join(MIXED_FAMILIES), "The kinds of classifier to mix.", parts=tuple(MIXED_FAMILIES)
)
CUSTOM = "custom"


@dataclass(frozen=True)
class _Members(Param):
    def check(self, value: Any) -> str:
        designs = read_designs(super().check(value))
        for text in {design[BORROWED] for design in designs if design.kind == BORROWED}:
            _borrowed_recipe(text)
        return write_designs(designs)


MEMBERS = _Members("members", "Members", "3stump-bag", "Entries such as `3stump-bag` or `knn-k5`, joined with `_`.")


def _borrowed_recipe(text: str) -> tuple["Recipe", dict[str, Any]]:
    """The recipe that some members of a pool by hand come from, with its options."""
    id, *settings = text.split(":")
    recipe, stated = find_recipe(id), dict(setting.partition("=")[::2] for setting in settings)
    if id == CUSTOM or stated.keys() - {option.name for option in recipe.options}:
        raise UserError(f"Members cannot be taken from {text[:40]!r}.")
    return recipe, {o.name: o.parse(stated[o.name]) if o.name in stated else o.default for o in recipe.options}


def _borrow(text: str, draw: Draw, size: int) -> list[Plan]:
    recipe, options = _borrowed_recipe(text)
    return distinct_names(recipe.plan(draw, size, **options))


@dataclass(frozen=True)
class Recipe:
    """`drops_weak` and `cross_fits` say what a `Setup`, or a method that builds its own pool, does by default."""

    name: str
    description: str
    plan: Callable[..., list[Plan]]
    size: int
    options: tuple[Param, ...] = ()
    drops_weak: bool = False
    cross_fits: bool = False


RECIPES = {
    "local-linear": Recipe(
        "Local lines",
        "Each member is a logistic regression fitted on the 60 rows around one random spot: "
        "it is good there, and poor elsewhere.",
        local_linear,
        30,
    ),
    "bagged-trees": Recipe(
        "Bagged trees",
        "Full decision trees, each grown on a bootstrap sample (rows drawn with replacement). "
        "Their plain vote is already hard to beat.",
        partial(bagged, "Tree", DecisionTreeClassifier),
        50,
    ),
    "bagged-stumps": Recipe(
        "Bagged stumps",
        "Trees with a single split, each on a bootstrap sample. Weak, and often alike.",
        partial(bagged, "Stump", partial(DecisionTreeClassifier, max_depth=1)),
        50,
    ),
    "boosted-stumps": Recipe(
        "Boosted stumps",
        "AdaBoost: trees with a single split, each trained with more weight on the rows that earlier ones got wrong.",
        boosted_stumps,
        50,
    ),
    "bagged-perceptrons": Recipe(
        "Bagged perceptrons",
        "Unstable linear classifiers, each on a bootstrap sample: the usual pool in studies of selection.",
        partial(bagged, "Perceptron", Perceptron),
        50,
    ),
    "mixed": Recipe(
        "Mixed families",
        "Trees, k-NN, logistic regression, naive Bayes and SVMs in turn, with varied settings, "
        "each on a bootstrap sample.",
        mixed,
        30,
        (FAMILIES,),
    ),
    "strong": Recipe(
        "Strong models",
        "Ten good models of different kinds: forests, boosting, SVMs, a neural network, k-NN and linear ones. "
        "It is the pool to use for the best predictions.",
        strong,
        10,
        cross_fits=True,
    ),
    "first-generation": Recipe(
        "PCC-DES, first generation",
        "The paper's 40 MLPs, 60 k-NNs, 80 SVMs and 20 trees. Its wide grid of settings leaves many members weak.",
        first_generation,
        200,
        (SETTINGS,),
    ),
    "second-generation": Recipe(
        "PCC-DES, second generation",
        "The paper's stronger pool: 50 bagged trees, 50 subspace trees, 22 boosted models, 24 MLPs and 54 SVMs.",
        second_generation,
        200,
        (SETTINGS,),
    ),
    "subspace-svms": Recipe(
        "Subspace SVMs",
        "The distant-diversity paper's pool: RBF SVMs that overfit, each on a bootstrap sample "
        "and a random half of the features.",
        subspace_svms,
        1000,
        (OVERFIT,),
        drops_weak=True,
    ),
    PATCHES: Recipe(
        "Patches of a picture",
        "Each member is a logistic regression that sees only one small window of the picture.",
        patches,
        24,
    ),
    CUSTOM: Recipe(
        "By hand",
        "The members that you add, place on the map or draw.",
        partial(by_hand, _borrow),
        len(read_designs(MEMBERS.default)),
        (MEMBERS,),
    ),
}
BUILT_IN = frozenset(RECIPES)
RESERVED = ("recipe", "X", "y", "size", "random_state", "groups", "encoder", "draw")


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise UserError(f"There is no pool recipe named {name!r}. Choose from {', '.join(RECIPES)}.")
    return RECIPES[name]


def size_of(recipe: str, size: int | None, options: Mapping[str, Any]) -> int:
    """The `size` that was asked for, or else the recipe's own. A pool by hand has the members that it lists."""
    if recipe != CUSTOM:
        return SIZE.check(size) or find_recipe(recipe).size
    listed = len(read_designs(options.get(MEMBERS.name, MEMBERS.default)))
    if size not in (None, listed):
        raise UserError(f"size does not apply to the {CUSTOM} pool, which has the members that it lists ({listed}).")
    return listed


def register_recipe(
    id: str, name: str, description: str = "", size: int = 10, options: Sequence[Param] = ()
) -> Callable[[F], F]:
    """Add a function that returns unfitted classifiers to `RECIPES`.

    The function returns a list, or a dict whose keys name the members. Each is trained on all the encoded training
    rows, with classes as 0, 1, ..., and gets a seed if its `random_state` is unset. To train a member on some rows
    only, return a `Plan` for it. The function takes whichever it needs of `size`, its options by name, and `draw`,
    a `Draw` with the training rows and random numbers.

    Parameters
    ----------
    id : str
        For `build_pool`, commands and links: letters, digits, "-" and "_".
    name, description : str
        What the app shows. The description defaults to the function's docstring.
    size : int, default=10
        The `size` that the function gets unless another is asked for.
    options : sequence of Param, default=()
        Further settings, which get widgets and a place in links.

    Examples
    --------
    >>> @register_recipe("depths", "Trees by depth", size=3)
    ... def depths(size):
    ...     return {f"Depth {d}": DecisionTreeClassifier(max_depth=d) for d in range(1, size + 1)}
    >>> from dessandbox import build_pool
    >>> build_pool("depths", [[0], [1], [2], [3]], ["a", "a", "b", "b"]).names
    ['Depth 1', 'Depth 2', 'Depth 3']
    >>> del RECIPES["depths"]
    """
    if id in BUILT_IN or not re.fullmatch(r"[\w-]+", id):
        raise UserError(f"A recipe needs an id of its own, made of letters, digits, - and _; got {id!r}.")
    if taken := [option.name for option in options if option.name in RESERVED]:
        raise UserError(f"The recipe {id} cannot have an option named {taken[0]!r}: build_pool uses that name.")

    def add(function: F) -> F:
        offered = ["draw", "size", *(option.name for option in options)]
        takes = inspect.signature(function).parameters
        takes_all = any(argument.kind is argument.VAR_KEYWORD for argument in takes.values())
        wanted = [argument for argument in offered if takes_all or argument in takes]
        try:
            inspect.signature(function).bind(**dict.fromkeys(wanted))
        except TypeError as error:
            raise UserError(f"The function of the recipe {id} may take {', '.join(offered)} ({error}).") from None
        plan = partial(from_function, id, function, wanted)
        text = description or inspect.getdoc(function) or name
        RECIPES[id] = Recipe(name, text, plan, SIZE.check(size), tuple(options))
        return function

    return add


def distinct_names(plans: list[Plan]) -> list[Plan]:
    """The plans, with a number on each name that has come before."""
    seen: Counter[str] = Counter()
    named = []
    for plan in plans:
        name = plan.name
        while name in seen:
            seen[plan.name] += 1
            name = f"{plan.name} ({seen[plan.name]})"
        seen[name] = 1
        named.append(replace(plan, name=name))
    return named
