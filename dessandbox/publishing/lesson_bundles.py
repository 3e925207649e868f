"""The bundle for a lesson: each step, with the changes that it invites."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from dessandbox.errors import UserError
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.lessons import data as lesson_data
from dessandbox.lessons import guide, homework, rules
from dessandbox.lessons.check import errors_in
from dessandbox.lessons.files import Lesson
from dessandbox.lessons.guide import Position
from dessandbox.lessons.rules import ScreenValues
from dessandbox.lessons.steps import Step
from dessandbox.params import as_text
from dessandbox.publishing import course
from dessandbox.publishing.bundle import Bundle, screen_of
from dessandbox.publishing.grids import Grid, combinations, spread, whole_grid
from dessandbox.publishing.serializing import offered_by
from dessandbox.screens import edits, pages
from dessandbox.screens.blocks import Control, Edit, Text, change, walk
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import is_view_only
from dessandbox.screens.stage.controls import stops

STAGE_STOPS = 6  # the least number of values that a slider of the stage has
OTHER_STOPS = 4  # the number for any other slider, where each value needs a new fit
MAX_CHOICES = 16  # a longer menu is not computed
MAX_COMBINATIONS = 24  # of the settings outside the stage. With more, they change one at a time
BY_HAND = ("members", "points", "off", "table", "edit")  # settings with too many values to compute ahead
NEEDS_BUILDING = "Only the app can check what you make by hand. Here you can see a recorded solution."


def bundle_of_lesson(id: str, lesson: Lesson, hosted: CachedScene | None = None) -> Bundle:
    """`hosted` is the scene whose data a step may name. A lesson that `dessandbox check` rejects is refused."""
    if errors := errors_in(lesson, hosted):
        raise UserError("\n".join(errors))
    bundle = Bundle()
    for number, step in enumerate(lesson.steps, start=1):
        has_answer_screen = step.answer and not step.goal
        for revealed in (False, True) if has_answer_screen else (False,):
            here = Position(id, lesson, number, revealed)
            openings = [here.opening(), here.opening(solved=True)] if step.goal else [here.opening()]
            _add_step(bundle, here, [_opened_by(opening, hosted) for opening in openings])
    if homework.questions_of(lesson):
        link = Link(homework.PAGE, {homework.LESSON.name: id})
        bundle.add(pages.screen(link, fill=partial(homework.fill, lessons={id: lesson})))
    return bundle


def needs_building(step: Step) -> bool:
    """Whether its goal is met by making something by hand, which only the app can judge."""
    return bool(step.goal) and any(step.start.get(name) != step.end.get(name) for name in BY_HAND)


def _opened_by(opening: Edit, hosted: CachedScene | None) -> Screen:
    settings = {name: as_text(value) for name, value in opening["settings"].items() if ":" not in name}
    return screen_of(opening["page"], settings, lesson_data.supplied(settings, hosted))


def _changed(link: Link, changes: Mapping[str, Any]) -> Screen:
    return screen_of(link.page, edits.apply(link, change(**changes)), link.supplied)


def _add_step(bundle: Bundle, here: Position, written: Sequence[Screen]) -> None:
    """`written` are the screens that the lesson's file describes: the step's, and for a goal its solution."""
    step = here.step
    picks = rules.picks_of(step, ScreenValues.of(written[0]))
    variants = list(_variants(here, written))
    for screen, grid in list(variants):
        variants += [(other, grid) for other in _other_picks(step, screen, picks, is_opening=screen is written[0])]
    bundle.offered = offered_by((step.page, screen.link.settings) for screen, _ in variants)
    for screen, grid in variants:
        guides = {value: _guide(here, screen, value) for value in here.note_values}
        judged = _judged_settings(screen, picks) if _meets_goal(step, screen) else ()
        bundle.add(screen, [grid], guides=guides, note=here.note, fixed=judged)


def _variants(here: Position, written: Sequence[Screen]) -> Iterator[tuple[Screen, Grid]]:
    """The written screens and those that the invited changes lead to, each with the grid for its stage's controls."""
    link = written[0].link
    changeable = [name for name in link.params if name not in rules.NOT_OF_PAGE and not is_view_only(name)]
    invited = [name for name in changeable if not rules.uninvited(here.step, here.revealed, [name])]
    grid, setting_of = _stage_grid(written, invited)
    on_stage = {setting_of[parameter]: values for parameter, values in grid.items()}
    for screen in written:
        yield screen, grid
    off_stage = [name for name in invited if name not in on_stage]
    for wanted in (*combinations(on_stage), *_other_changes(written, off_stage)):
        changes = {name: value for name, value in wanted.items() if as_text(value) != link.read[name]}
        if changes and not (screen := _changed(link, changes)).failure:
            yield screen, grid if changes.keys() <= on_stage.keys() else {}


def _stage_grid(written: Sequence[Screen], invited: Sequence[str]) -> tuple[Grid, dict[str, str]]:
    """The grid for the stage's invited controls, including a solution's values, and each parameter's setting."""
    staging, solution = written[0].staging, written[-1].staging
    if staging is None:
        return {}, {}
    parameters = [name for name in staging.spec.described if staging.setting(name) in invited]
    grid = whole_grid(staging, STAGE_STOPS, parameters)
    solved = solution.spec.full().params if solution else {}
    for name, values in grid.items():
        if name in solved and solved[name] not in values:
            values.append(solved[name])
    return grid, {name: staging.setting(name) for name in grid}


def _other_changes(written: Sequence[Screen], names: Sequence[str]) -> list[dict[str, Any]]:
    """The changes to compute for settings that have no control on the stage."""
    grid = {name: values for name in names if len(values := _values(written, name)) > 1}
    if len(combined := combinations(grid)) <= MAX_COMBINATIONS:
        return combined
    return [{name: value} for name, values in grid.items() for value in values]


def _values(written: Sequence[Screen], name: str) -> list[str]:
    """The values to compute for such a setting, starting with the step's own."""
    link = written[0].link
    param = link.params[name]
    usual = {"data": course.DATA[:3], "pool": course.POOLS, "method": course.METHODS}
    values: Sequence[Any] = usual.get(name, param.choices if len(param.choices) <= MAX_CHOICES else ())
    if param.numeric:
        now = param.parse(link.read[name])
        values = [stop for stop in stops(param, now) if stop is not None]
        if link.page != "losses":  # the largest pools and data sets would take most of a site's time
            small = [stop for stop in values if name not in ("size", "rows") or stop <= 3 * now]
            values = spread(small, now, size=OTHER_STOPS)
    elif param.kind is bool:
        values = (False, True)
    stated = [screen.link.read[name] for screen in written if name in screen.link.read]
    return list(dict.fromkeys([*stated, *map(as_text, values)]))


def _other_picks(step: Step, screen: Screen, picks: Sequence[str], is_opening: bool) -> Iterator[Screen]:
    """The screen with each other row, member, subset or number of members so far.

    A picture can show a pick by itself. So after a further change, only those that meet the goal are kept.
    """
    link = screen.link
    for name in picks:
        param = link.params[name]
        has_control = any(isinstance(block, Control) and block.param.name == name for block in walk(screen.blocks))
        for value in param.choices or map(str, range(int(param.low), int(param.high) + 1)):
            if value in ("", link.settings.get(name)):
                continue
            other = _changed(link, {name: value})
            if not other.failure and (is_opening or has_control or _meets_goal(step, other)):
                yield other


def _meets_goal(step: Step, screen: Screen) -> bool:
    return rules.meets_goal(step, ScreenValues.of(screen))


def _judged_settings(screen: Screen, picks: Sequence[str]) -> set[str]:
    """A mark holds only while these stay as they were judged."""
    judged = rules.affecting_results(screen.link.read).union(picks)
    return judged | {"edit"} if "row" in picks else judged


def _guide(here: Position, screen: Screen, note_value: str) -> Screen:
    link = screen.link
    settings = link.settings | ({here.note: note_value} if note_value else {})
    panel = pages.screen(Link(link.page, settings, link.supplied), fill=partial(guide.fill, here, screen))
    if needs_building(here.step):
        panel.blocks.insert(1, Text("info", NEEDS_BUILDING))
    return panel
