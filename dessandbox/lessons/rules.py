"""Checking that a step's text is true of its screens, and finding how a student's screen differs from them."""

from collections import UserDict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from dessandbox.lessons.claims import Facts, claimed, holds, quoted, suggest, unfillable, unknown_in, with_values
from dessandbox.lessons.steps import POSITION, Step, setting_names
from dessandbox.methods.registry import METHODS
from dessandbox.screens import pages
from dessandbox.screens.explore import ACCURACY_ON, CHOSEN_ON
from dessandbox.screens.layers import TABS, layers_of
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import HIDEABLE, SETTINGS, is_view_only, parameters_of, reset_by, tab_setting

NOT_OF_PAGE = frozenset((*POSITION, "present", "hide"))  # these cannot affect a step's text
# The facts by what they depend on. Any other may depend on the instance.
_OF_ALL_ROWS = {"accuracy", "pool_accuracy", "knn_accuracy", "forest_accuracy", "fixed", "broken", "members"}
_OF_ALL_ROWS |= {"versus_accuracy", "wins", "losses", "members_off", "guessed", "best_accuracy", "oracle"}
_OF_ALL_ROWS |= {"pcc_accuracy", "br_accuracy", "lp_accuracy", "pm_accuracy", "chade_accuracy"}
_OF_THE_POOL_SO_FAR = {"built", "vote_so_far", "oracle_so_far", "newest_member", "rows_used", "heaviest_row"}
_OF_A_MEMBER = {"member", "chosen", "guessed"}


class _LazyFacts(UserDict[str, Any]):
    """A costly fact is worked out only if a lesson names it."""

    def __getitem__(self, name: str) -> Any:
        value = self.data[name]
        return value() if callable(value) else value


@dataclass(frozen=True)
class ScreenValues:
    """What a screen `read`, defaults included, the values that it `refused` and why, and its `facts`.

    The facts have the settings too, so that a step's words can quote them.
    """

    read: dict[str, str]
    refused: dict[str, str]
    facts: Facts
    failure: str

    @classmethod
    def of(cls, screen: Screen) -> "ScreenValues":
        link = screen.link
        settings = {name: typed_value(text) for name, text in of_page(link.read).items()}
        if (method := link.read.get("method")) in METHODS:
            settings["method"] = METHODS[method].name
        return cls(dict(link.read), dict(link.refused), _LazyFacts(settings | screen.facts), screen.failure)

    @classmethod
    def in_step(cls, step: Step, screen: Screen) -> "ScreenValues":
        """The values of a student's screen. A goal's numbers come from the step's tab, whichever tab she has open."""
        link, tab = screen.link, tab_setting(step.page)
        if not step.goal or tab not in link.params:
            return cls.of(screen)
        first, last = (stated.get(tab, link.params[tab].default) for stated in (step.start, step.end))
        if link.read[tab] in (first, last):
            return cls.of(screen)
        on_tab = pages.screen(Link(link.page, link.settings | {tab: first}, link.supplied, link.withheld))
        both = replace(link, read=on_tab.link.read | link.read, refused=on_tab.link.refused | link.refused)
        return cls.of(Screen(both, facts=screen.facts | on_tab.facts, failure=screen.failure or on_tab.failure))


def typed_value(text: str) -> Any:
    """A setting as a number or truth value, if that spells the same text."""
    if text in ("true", "false"):
        return text == "true"
    for kind in (int, float):
        with suppress(ValueError):
            if str(kind(text)) == text and text[-1].isdigit():
                return kind(text)
    return text


def of_page(settings: Mapping[str, str]) -> dict[str, str]:
    """The settings that can affect a step's text."""
    return {name: text for name, text in settings.items() if name not in NOT_OF_PAGE and ":" not in name}


def affecting_results(names: Iterable[str]) -> set[str]:
    """Those of the settings that change more than what is looked at."""
    return {name for name in names if not is_view_only(name)}


def changes(
    written: ScreenValues, stated: Mapping[str, str], now: ScreenValues, chosen: Mapping[str, str]
) -> list[str]:
    """The settings in which the screen `now` departs from the one that a step was `written` for.

    `stated` and `chosen` are the settings behind the two. A default that merely followed another change is left out.
    """
    differing = [name for name, text in of_page(written.read).items() if now.read.get(name, text) != text]
    return [name for name in differing if chosen.get(name) != stated.get(name)] or differing


def uninvited(step: Step, revealed: bool, changed: Iterable[str]) -> list[str]:
    """Those of the changes that the step does not invite."""
    free = step.free_at_end if revealed else step.free_at_start
    invited = free.union(step.invites, *map(_dependent_settings, step.invites))
    return [name for name in changed if name not in invited and not is_view_only(name)]


def rests_on_instance(step: Step, words: str, screen: ScreenValues) -> bool:
    """Whether the text may describe the pinned instance, and so does not apply while the pointer is on another."""
    numbers = _of_the_instance(quoted(words)) - affecting_results(screen.read)
    return bool(numbers or {"row", "edit"} & step.end.keys())


def stays_true(step: Step, screen: ScreenValues) -> bool:
    """Whether the step only explains its layers, in words that none of the changes which it invites can outdate."""
    if "layers" not in step.start or step.question or step.goal or rests_on_instance(step, step.look, screen):
        return False
    numbers = {*quoted(step.look), *(name for claim in step.look_claims for name in claimed(claim))}
    changeable = numbers if step.invites else _of_the_instance(numbers)  # the instance can always be changed
    return not changeable


def picks_of(step: Step, screen: ScreenValues) -> list[str]:
    """Of the settings that a picture shows by itself, those that the step invites by name or that decide its goal."""
    numbers = {name for claim in step.goal for name in claimed(claim)} - affecting_results(screen.read)
    of_a_member = {name for name in numbers if name in _OF_A_MEMBER or name.startswith(CHOSEN_ON)}
    numbers_by_setting = {
        "row": _of_the_instance(numbers),
        "member": of_a_member,
        "subset": numbers & {"subset_loss"},
        "built": numbers & _OF_THE_POOL_SO_FAR,
    }
    picks = [name for name, dependent in numbers_by_setting.items() if dependent or name in step.invites]
    return [name for name in picks if name in screen.read]


def _of_the_instance(numbers: Iterable[str]) -> set[str]:
    """Those that may depend on the instance, and are not about all test rows."""
    return {name for name in numbers if name not in _OF_ALL_ROWS and not name.startswith((ACCURACY_ON, CHOSEN_ON))}


def _dependent_settings(name: str) -> set[str]:
    """The settings that belong to this one, or that its control resets."""
    return parameters_of(name) | reset_by([name])


def _unknown(names: Iterable[str], read: Iterable[str]) -> list[str]:
    """An error for each name that is no setting. A page may have `read` settings of its own."""
    known = {*setting_names(), *read}
    return [f"there is no setting {name}. {suggest(name, known)}" for name in names if name not in known]


def false_claims(step: Step, revealed: bool, screen: ScreenValues) -> list[str]:
    """Why the step's words cannot be shown with this, its own screen."""
    if errors := _unusable_settings(step, revealed, screen):
        return errors
    if screen.failure:
        return [f"the page fails: {screen.failure}"]
    return _unfillable_texts(step, revealed, screen.facts) + _failed_claims(step, revealed, screen)


def _unusable_settings(step: Step, revealed: bool, screen: ScreenValues) -> list[str]:
    stated = step.end if revealed else step.start
    errors = _unknown(stated, [*screen.read, *screen.refused])
    errors += [why for name, why in screen.refused.items() if name in stated]
    if not errors and "method" in stated and screen.read.get("method") not in (None, stated["method"]):
        errors.append(f"the {step.page} page cannot show the method {stated['method']}.")
    return errors


def _unfillable_texts(step: Step, revealed: bool, facts: Facts) -> list[str]:
    key, words = ("answer", step.answer) if revealed else ("look", step.look)
    errors = [f"in {key}, {error}" for error in unfillable(words, facts)]
    if step.goal or revealed or not step.answer:
        errors += [f"in live, {error}" for error in unfillable(step.live, facts)]
    without_numbers = {"title": [step.title], "question": [step.question], "task": [step.task], "choices": step.choices}
    for key, texts in without_numbers.items():
        if any(unfillable(text, {}) for text in texts):
            errors.append(f"{key} cannot quote a number in braces. Put it in look.")
    return errors


def _failed_claims(step: Step, revealed: bool, screen: ScreenValues) -> list[str]:
    errors = []
    for claim in (step.claims or step.goal) if revealed else step.look_claims:
        if unknown := unknown_in(claim, screen.facts):
            errors += unknown
        elif not holds(claim, screen.facts):
            verdict = f"then does not meet the goal {claim!r}" if step.goal and revealed else f"{claim!r} is false"
            errors.append(f"{verdict}: {with_values(claim, screen.facts)}.")
    if step.goal and not revealed:
        errors += [error for claim in step.goal for error in unknown_in(claim, screen.facts)]
        if meets_goal(step, screen):
            errors.append("the goal is met before the student has done anything.")
    return errors


def meets_goal(step: Step, screen: ScreenValues) -> bool:
    """Whether the step has a goal, and all of it holds."""
    return bool(step.goal) and not screen.failure and all(holds(claim, screen.facts) for claim in step.goal)


def all_errors(step: Step, start: ScreenValues, end: ScreenValues) -> list[str]:
    """All that is wrong with a step, given both of its screens."""
    found = false_claims(step, False, start) + false_claims(step, True, end)
    found += _unknown_layers(step, start) + _unknown_layers(step, end)
    if not any(screen.failure or screen.refused for screen in (start, end)):
        found += _ignored(step, start, end)
    return list(dict.fromkeys(found))


def _unknown_layers(step: Step, screen: ScreenValues) -> list[str]:
    if screen.failure:  # it did not get as far as its controls
        return []
    layers = {*layers_of(step.page), TABS}
    view_only = {tab_setting(step.page), *filter(is_view_only, SETTINGS)}  # other settings decide if they are read
    known = {*layers, *of_page(screen.read), *view_only, *HIDEABLE, *step.invites}
    errors = []
    for name in screen.read.get("layers", "").split(","):
        if name and name not in known:
            hint = suggest(name, known if get_close_matches(name.lower(), known, cutoff=0.7) else layers)
            errors.append(f"the {step.page} page has no layer or control {name} to show. {hint}")
    return errors


def _ignored(step: Step, start: ScreenValues, end: ScreenValues) -> list[str]:
    """The step's settings and invitations that have no effect on either of its screens."""
    read = {*start.read, *end.read}
    unread = [name for name in step.start if name not in read] + [name for name in step.then if name not in end.read]
    unread += [name for name in step.invites if name not in read]
    errors = _unknown(step.invites, read)
    errors += [
        f"the {step.page} page ignores {name} here: with the step's other settings, it has no such control."
        for name in dict.fromkeys(unread)
        if not _unknown([name], read)
    ]
    if step.goal:
        needed = uninvited(step, False, changes(start, step.start, end, step.end))
        errors += [f"then changes {name}, so invites must list it." for name in needed]
    return errors
