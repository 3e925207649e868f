"""Which screens a site holds: some scenes with the main methods, and each lesson with the changes that it invites."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from dessandbox.data.generators import GENERATORS
from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.frontier import CURVES
from dessandbox.experiment.inputs import FROM_FILE
from dessandbox.lessons import data as lesson_data
from dessandbox.lessons import guide, homework, rules
from dessandbox.lessons.check import errors_in
from dessandbox.lessons.files import Lesson
from dessandbox.lessons.guide import Position
from dessandbox.lessons.rules import ScreenValues
from dessandbox.lessons.steps import POSITION, Step
from dessandbox.params import as_text
from dessandbox.pool.switches import write_off
from dessandbox.publishing.bundle import NEEDS_THE_APP, Bundle, sides_of
from dessandbox.publishing.grids import MAX_STOPS, Grid, combinations, spread, whole_grid
from dessandbox.publishing.serializing import Offered
from dessandbox.screens import edits, scenes, toy
from dessandbox.screens.blocks import Control, Edit, Text, change, walk
from dessandbox.screens.explore import own_methods
from dessandbox.screens.link import Link, Settings, Supplied
from dessandbox.screens.pages import screen
from dessandbox.screens.results import SHIPPED_NAMES
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import linked_params
from dessandbox.screens.stage.controls import stops
from dessandbox.screens.stage.view import Staging

DATA = (*GENERATORS, "penguins", "sonar", "ionosphere", "digits", "sentences")
POOLS = ("local-linear", "bagged-trees", "bagged-perceptrons")
# Those whose rows are pictures or texts, each with the one pool that it gets.
SHOWN_DATA = {"digits": "patches", "sentences": FROM_FILE}
CHOOSING = ("knora-e", "ola", "gate")  # for these, such a scene also shows where each member is chosen
ONLY_ON_POOL = ("bagged-stumps", "boosted-stumps")  # these have no stage, which takes most of a site's room
METHODS = ("knora-e", "ensemble", "ola", "knora-u", "br-des", "pcc-des", "uwddiv", "gate")
LIGHT = ("knora-e", "ensemble", "ola", "knora-u")  # quick enough to work out for every cell of every map
# The least number of values that a slider of the stage has: in a lesson and the first scene, and in the other scenes.
MANY_STOPS, FEW_STOPS = 6, 4
RICH = 24  # the most combinations of a lesson's other settings
OF_A_SLIDER = 4  # values in a lesson, where each one needs a new fit
BY_HAND = ("members", "points", "off", "table", "edit")  # settings with too many values to compute ahead
NEEDS_BUILDING = "Only the app can check what you make by hand. Here you can see a recorded solution."


def screen_of(page: str, settings: Settings, supplied: Supplied | None = None) -> Screen:
    """The screen of a link, without the parts that need the app."""
    link = Link(page, dict(settings), supplied or Supplied(), withheld=NEEDS_THE_APP)
    link.read |= {name: settings[name] for name in POSITION if name in settings}
    return screen(link)


def offered_by(links: Iterable[tuple[str, Settings]]) -> Offered:
    offered: dict[str, set[str]] = {}
    for _, settings in links:
        for name, text in settings.items():
            offered.setdefault(name, set()).add(text)
    return offered


def pools_of(data: str) -> tuple[str, ...]:
    return (SHOWN_DATA[data],) if data in SHOWN_DATA else POOLS


def links_of_scene(data: str, pool: str) -> Iterator[tuple[str, Settings]]:
    scene, methods = {"data": data, "pool": pool}, (*METHODS, *own_methods())
    for method, versus in itertools.product(methods, ("", *methods)):
        yield "explore", scene | {"method": method} | ({"versus": versus} if versus else {})
    yield "data", scene
    for method, tab in itertools.product(methods, ("members", "diversity", "table")):
        yield "pool", scene | {"method": method, "pool_view": tab}
    yield "pool", scene | {"pool_view": "building"}
    if data in SHOWN_DATA:
        yield from _links_of_members(scene)
    if pool == POOLS[0]:
        for other, tab in itertools.product(ONLY_ON_POOL, ("members", "building")):
            yield "pool", {"data": data, "pool": other, "pool_view": tab}
    yield "compare", scene | {"compare_view": "scores"}
    if pool == FROM_FILE:
        yield from _links_of_costs(scene)
    for method in methods:
        yield "compare", scene | {"method": method, "compare_view": "matrix"}
    if pool == POOLS[0]:
        yield "diversity", scene
        yield "diversity", scene | {"diversity_view": "sweep"}
        for tab in ("tree", "labels", "methods"):
            yield "chains", scene | {"chains_view": tab}


def _links_of_members(scene: Settings) -> Iterator[tuple[str, Settings]]:
    size = len(scenes.scene(Link("pool", dict(scene))).pool)
    for method in CHOOSING:
        chosen = scene | {"method": method, "pool_view": "chosen"}
        yield "pool", chosen
        for member in range(size):
            yield "pool", chosen | {"member": str(member)}


def _links_of_costs(scene: Settings) -> Iterator[tuple[str, Settings]]:
    """The chart of cost, and what its points open. The points of a curve are values of one screen's slider."""
    yield "compare", scene | {"compare_view": "cost"}
    for method in (*CURVES, "best", "greedy"):
        yield "explore", scene | {"method": method}
    members = range(len(scenes.scene(Link("pool", dict(scene))).pool))
    for others in itertools.combinations(members, len(members) - 1):
        yield "explore", scene | {"method": "best", "off": write_off(others)}


def links_without_scene() -> Iterator[tuple[str, Settings]]:
    yield "losses", {}
    for preset, n in itertools.product(toy.PRESETS, range(toy.MIN_MEMBERS, toy.MAX_MEMBERS + 1)):
        yield "losses", {"preset": preset, "classifiers": str(n)}
    for result, tab in itertools.product(SHIPPED_NAMES, ("ranks", "scores")):
        yield "benchmark", {"result": result, "benchmark_view": tab}


def bundle_of(links: Iterable[tuple[str, Settings]], offered: Offered) -> Bundle:
    bundle = Bundle(offered)
    for page, settings in links:
        made = screen_of(page, settings)
        if made.failure:  # a plug-in may not suit every scene, and its menu then does not offer it
            continue
        first, sides = (settings.get("data"), settings.get("pool")) == (DATA[0], POOLS[0]), sides_of(made)
        light = settings.get("pool") == POOLS[0] and all(side.spec.id in LIGHT for side in sides)
        grids = [_grid_in_scene(side, first) for side in sides]
        for one in (made, *_other_sweeps(made, grids)):
            bundle.add(one, grids, light or (first and page == "diversity"))
    return bundle


def _other_sweeps(made: Screen, grids: Sequence[Grid]) -> list[Screen]:
    """The sweep over w is drawn for the stage's other settings, so each combination of those has its own screen."""
    if made.staging is None or made.staging.tab != "sweep":
        return []
    link = made.link
    others = combinations({name: list(map(as_text, values)) for name, values in grids[0].items() if name != "w"})
    return [screen_of(link.page, link.settings | one) for one in others if not one.items() <= link.read.items()]


def _grid_in_scene(staging: Staging, first: bool) -> Grid:
    """The site opens on the `first` scene, so that one gets the most values."""
    least = (MAX_STOPS if staging.spec.id in LIGHT else MANY_STOPS) if first else FEW_STOPS
    # A switch doubles the work and the size, so only Chains and the first scene's Explore have theirs.
    has_switches = staging.layout == "chain" or (first and staging.layout == "explore")
    return whole_grid(staging, least, [param.name for param in staging.params if param.numeric or has_switches])


def bundle_of_lesson(id: str, lesson: Lesson, host: CachedScene | None = None) -> Bundle:
    """`host` is the scene whose data a step may name. A lesson that `dessandbox check` rejects is refused."""
    if errors := errors_in(lesson, host):
        raise UserError("\n".join(errors))
    bundle = Bundle()
    for number, step in enumerate(lesson.steps, start=1):
        for revealed in (False, True) if step.answer and not step.goal else (False,):
            here = Position(id, lesson, number, revealed)
            openings = [here.opening(), *([here.opening(solved=True)] if step.goal else ())]
            own = [screen_of(step.page, one, lesson_data.supplied(one, host)) for one in map(_linked, openings)]
            _add_step(bundle, here, own)
    if homework.questions_of(lesson):
        link = Link(homework.PAGE, {homework.LESSON.name: id})
        bundle.add(screen(link, fill=partial(homework.fill, lessons={id: lesson})))
    return bundle


def needs_building(step: Step) -> bool:
    """Whether its goal is met by making something by hand, which only the app can judge."""
    return bool(step.goal) and any(step.start.get(name) != step.end.get(name) for name in BY_HAND)


def _linked(opening: Edit) -> Settings:
    return {name: as_text(value) for name, value in opening["settings"].items() if ":" not in name}


def _add_step(bundle: Bundle, here: Position, own: Sequence[Screen]) -> None:
    """`own` are the step's screen, and for a goal its solution."""
    step, link = here.step, own[0].link
    changeable = [name for name in link.params if name not in rules.AROUND | rules.VIEW_ONLY]
    invited = [name for name in changeable if not rules.uninvited(step, here.revealed, [name])]
    grid, on_stage = _grid(own, invited)
    others = {
        name: values for name in invited if name not in on_stage.values() and len(values := _values(own, name)) > 1
    }
    changes = [{on_stage[name]: value for name, value in mix.items()} for mix in combinations(grid)]
    few = len(combinations(others)) <= RICH
    changes += combinations(others) if few else [{name: value} for name, values in others.items() for value in values]
    found = [(made, grid) for made in own]
    for one in changes:
        if one := {name: value for name, value in one.items() if as_text(value) != link.read[name]}:
            made = screen_of(step.page, edits.apply(link, change(**one)), link.supplied)
            found += [] if made.failure else [(made, grid if one.keys() <= set(on_stage.values()) else {})]
    picks = rules.picks_of(step, ScreenValues.of(own[0]))
    found += [(other, sliders) for made, sliders in found for other in _other_picks(step, made, picks, made is own[0])]
    bundle.offered = offered_by((step.page, made.link.settings) for made, _ in found)
    for made, sliders in found:
        guides = {value: _guide(here, made, value) for value in here.note_values}
        for panel in guides.values() if needs_building(step) else ():
            panel.blocks.insert(1, Text("info", NEEDS_BUILDING))
        # A mark holds only for the very settings that were judged.
        judged = {*(made.link.read.keys() - rules.VIEW_ONLY), *picks, *(["edit"] if "row" in picks else [])}
        bundle.add(made, [sliders], True, guides, here.note, judged if _meets_goal(step, made) else ())


def _meets_goal(step: Step, made: Screen) -> bool:
    return rules.meets_goal(step, ScreenValues.of(made))


def _other_picks(step: Step, made: Screen, picks: Sequence[str], is_opening: bool) -> Iterator[Screen]:
    """The screen with each other row, member, subset or number of members so far.

    A picture can show a pick by itself. So after a further change, only those that meet the goal are kept.
    """
    link = made.link
    for name in picks:
        param = link.params[name]
        has_control = any(isinstance(block, Control) and block.param.name == name for block in walk(made.blocks))
        for value in param.choices or map(str, range(int(param.low), int(param.high) + 1)):
            if value in ("", link.settings.get(name)):
                continue
            other = screen_of(link.page, edits.apply(link, change(**{name: value})), link.supplied)
            if not other.failure and (is_opening or has_control or _meets_goal(step, other)):
                yield other


def _grid(own: Sequence[Screen], invited: Sequence[str]) -> tuple[Grid, dict[str, str]]:
    """The grid for the stage's invited controls, including a solution's values, and their names in links."""
    if (staging := own[0].staging) is None:
        return {}, {}
    names = {name: param.name for name, param in linked_params(staging.spec).items() if param.name in invited}
    grid = whole_grid(staging, MANY_STOPS, names)
    solved = own[-1].staging.spec.full().params if own[-1].staging else {}
    grid = {name: list(dict.fromkeys([*values, solved.get(name, values[0])])) for name, values in grid.items()}
    return grid, {name: names[name] for name in grid}


def _values(own: Sequence[Screen], name: str) -> list[object]:
    """The values to compute for a setting that has no control on the stage, starting with the step's own."""
    link = own[0].link
    param, usual = link.params[name], {"data": DATA[:3], "pool": POOLS, "method": METHODS}
    values: Sequence[Any] = usual.get(name, param.choices if len(param.choices) <= 16 else ())
    if param.numeric:
        now = param.parse(link.read[name])
        values = [stop for stop in stops(param, now) if stop is not None]
        if link.page != "losses":  # the largest pools and data sets would take most of a site's time
            small = [stop for stop in values if name not in ("size", "rows") or stop <= 3 * now]
            values = spread(small, now, size=OF_A_SLIDER)
    elif param.kind is bool:
        values = (False, True)
    stated = [made.link.read[name] for made in own if name in made.link.read]
    return list(dict.fromkeys([*stated, *map(as_text, values)]))


def _guide(here: Position, made: Screen, value: str) -> Screen:
    link = made.link
    settings = link.settings | ({here.note: value} if value else {})
    return screen(Link(link.page, settings, link.supplied), fill=partial(guide.fill, here, made))
