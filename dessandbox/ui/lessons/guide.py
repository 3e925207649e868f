"""The panel that walks through a lesson beside the live page.

A step's fixed words are only ever filled from the step's own screen, which the session remembers. Only the live line,
and the answer to a goal that is met, quote the screen as the visitor has made it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import streamlit as st

from dessandbox import launcher
from dessandbox.params import Param
from dessandbox.ui.lessons import screens
from dessandbox.ui.lessons.claims import filled, quoted, unfillable
from dessandbox.ui.lessons.files import Lesson, id_of, in_step, load_lessons
from dessandbox.ui.lessons.screens import Screen
from dessandbox.ui.lessons.steps import PLACE, Step
from dessandbox.ui.session import state
from dessandbox.ui.views import text

REVEALED = Param("revealed", "Revealed", False, kind=bool)


@dataclass(frozen=True)
class Place:
    """A step of a lesson, before or after its answer is `revealed`."""

    id: str
    lesson: Lesson
    number: int
    revealed: bool = False

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    @property
    def settings(self) -> dict[str, str]:
        return self.step.settings(self.revealed)

    @property
    def own(self) -> Screen | None:
        """The screen that the words were written for, if this visitor has had it."""
        return st.session_state.get("step-screens", {}).get(self._key)

    @property
    def is_set_up(self) -> bool:
        """Whether the visitor's settings are exactly this screen's."""
        return screens.without_frame(state.chosen()) == screens.without_frame(self.settings)

    @property
    def _key(self) -> tuple[object, ...]:
        return self.step.page, *sorted(self.settings.items())

    def remember(self, screen: Screen) -> None:
        st.session_state.setdefault("step-screens", {})[self._key] = screen

    def enter(self, solved: bool = False) -> None:
        """From a callback: set the screen up, for a goal perhaps with its solution."""
        settings = self.step.settings(self.revealed or solved)
        state.start_over(**settings, lesson=self.id, step=self.number, revealed=self.revealed)
        state.go_to(self.step.page)

    def reveal(self) -> None:
        """From a callback. If the answer needs no screen of its own, what the visitor has made stays."""
        if self.step.then:
            replace(self, revealed=True).enter()
        else:
            state.put(revealed=True)


def place() -> Place | None:
    """Where the visitor is in a lesson, if they are in one. A link needs only `lesson` and perhaps `step`."""
    if (wanted := state.raw("lesson")) is None:
        return None
    library = load_lessons()
    slips = [slips[0] for path, slips in library.unreadable.items() if id_of(path) == wanted]
    if slips and wanted not in library.lessons:
        state.reject("lesson", slips[0])
        return None
    if not (id := state.get(Param("lesson", "Lesson", "", kind=str, choices=tuple(library.lessons)))):
        return None
    lesson = library.lessons[id]
    here = Place(id, lesson, state.get(Param("step", "Step", 1, low=1, high=len(lesson.steps))))
    if state.raw(REVEALED.name) is None:
        here.enter()
    return replace(here, revealed=state.get(REVEALED) and bool(here.step.answer) and not here.step.goal)


@contextmanager
def watching(here: Place | None, page: str) -> Iterator[None]:
    """Goes around the page, to remember the step's own screen.

    A reload or a link may arrive with changes already made. The page then runs once as the step sets it up.
    """
    if here is None or page != here.step.page:
        yield
    elif here.is_set_up:
        yield
        here.remember(Screen.of(state.run()))
    elif here.own is None:
        notices = list(state.run().notices)
        state.run().refused.clear()
        frame = {name: value for name, value in state.chosen().items() if name in screens.FRAME}
        with state.standing_in(frame | here.settings):
            yield
        here.remember(Screen.of(state.run()))
        state.run().notices = notices
        state.hand_on()
        st.rerun()
    elif here.step.goal and (solved := replace(here, revealed=True)).is_set_up:
        yield
        solved.remember(Screen.of(state.run()))
    else:
        yield


def render(here: Place, page: str) -> None:
    """Drawn after the page."""
    st.html(
        f'<p class="note">{text.escape(here.lesson.title)} · '
        f'<span class="step-number">step {here.number} of {len(here.lesson.steps)}</span></p>'
        f'<p class="brand">{text.escape(here.step.title)}</p>'
    )
    done = _body(here, page)
    last = here.number == len(here.lesson.steps)
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Back", disabled=here.number == 1, on_click=Place(here.id, here.lesson, here.number - 1).enter)
        following = finish if last else Place(here.id, here.lesson, here.number + 1).enter
        st.button("Finish" if last else "Next", on_click=following, type="primary" if done else "secondary")
        st.button("Leave", on_click=state.clear, args=PLACE, type="tertiary")
        if here.own and screens.changes(here.own, here.settings, Screen.of(state.run()), state.chosen()):
            st.button("Reset", key="step-reset", on_click=here.enter, type="tertiary")


def _body(here: Place, page: str) -> bool:
    """Returns whether the step has nothing more to ask."""
    step, own, now = here.step, here.own, Screen.of(state.run())
    if page != step.page or own is None:
        _offer_to_return(here, "You left its page.")
        return False
    if slips := screens.untruths(step, here.revealed, own):
        _warn(here, slips[0])
        return True
    start, end = (replace(here, revealed=revealed).own for revealed in (False, True))
    if start and end and (slips := screens.all_slips(step, start, end)):
        _warn(here, slips[0])
        if step.goal and replace(here, revealed=True).is_set_up:
            return True
    changed = screens.changes(own, here.settings, now, state.chosen())
    if unasked := screens.uninvited(step, here.revealed, changed):
        _offer_to_return(here, f"You changed: {', '.join(state.run().controls.get(name, name) for name in unasked)}.")
        return False

    if step.goal:
        return _goal(here, own, now, bool(changed))
    if here.revealed:
        _answer(here, own, bool(changed))
    else:
        _fixed_words(step, step.look, own, bool(changed))
    if changed:
        _live_line(step.live, step.answer if here.revealed else step.look, own, now)
    if here.revealed or not step.question:
        return True
    return _ask(here)


def _offer_to_return(here: Place, why: str) -> None:
    st.info(text.markdown(f"The screen is no longer what this step describes. {why}"))
    st.button("Set the step up again", on_click=here.enter, type="primary")


def _warn(here: Place, slip: str) -> None:
    text.warning(f"This lesson has a slip. {in_step(here.lesson.path, here.number, None, slip)}")


def _fixed_words(step: Step, words: str, own: Screen, changed: bool, lead: str = "") -> None:
    """The style sheet shows their label, also while the stage is ahead of the server."""
    marks = {"before": changed, "pinned": screens.rests_on_instance(step, words, own)}
    classes = " ".join(["step-words", *(mark for mark, applies in marks.items() if applies)])
    opening = f"<b>{text.escape(lead)}.</b> " if lead else ""
    label = "<small>Before your change</small>"
    st.html(f'<p class="{classes}">{label}{opening}{text.escape(filled(words, own.facts))}</p>')


def _live_line(live: str, words: str, own: Screen, now: Screen) -> None:
    """The step's own line, or else the bare numbers that its words quote and that have changed."""
    if not live or unfillable(live, now.facts):
        known = {name: braces for name, braces in quoted(words).items() if not unfillable(braces, now.facts)}
        moved = [name for name, braces in known.items() if filled(braces, now.facts) != filled(braces, own.facts)]
        live = ", ".join(f"{name.replace('_', ' ')} {known[name]}" for name in moved)
    if live and not now.failure:
        st.html(f'<p class="step-live"><b>Now:</b> {text.escape(filled(live, now.facts))}</p>')


def _ask(here: Place) -> bool:
    step, key = here.step, f"guess-{here.id}-{here.number}"
    if step.choices:
        guess = st.radio(f"**{text.markdown(step.question)}**", step.choices, None, text.markdown, key=key)
        st.session_state.setdefault("guesses", {})[key] = guess
    else:
        st.html(f"<p><b>{text.escape(step.question)}</b></p>")
    if step.answer:
        waiting = bool(step.choices) and guess is None
        st.button("Show the answer", on_click=here.reveal, type="primary", disabled=waiting)
    return not step.answer


def _answer(here: Place, own: Screen, changed: bool) -> None:
    step, guess = here.step, st.session_state.get("guesses", {}).get(f"guess-{here.id}-{here.number}")
    mark = '<b class="right">✓</b>' if guess == step.correct else '<b class="wrong">✗</b>'
    said = f"<p>{mark} You said: {text.escape(guess)}</p>" if guess else ""
    st.html(f'<p class="note">{text.escape(step.question)}</p>{said}')
    about_screen = bool(step.choices or step.then or step.claims or quoted(step.answer))
    _fixed_words(step, step.answer, own, changed and about_screen, lead=step.correct)


def _goal(here: Place, own: Screen, now: Screen, changed: bool) -> bool:
    step = here.step
    met = screens.meets_goal(step, now) and not unfillable(step.answer, now.facts)
    _fixed_words(step, step.look, own, changed)
    st.html(f"<p><b>{text.escape(step.task)}</b></p>")
    if met:
        answer = text.escape(filled(step.answer, now.facts))
        st.html(f'<p class="step-live" role="status"><b class="right">✓ Done.</b> {answer}</p>')
        return True
    _live_line(step.live, step.look, own, now)
    st.button("Show me a way", on_click=here.enter, args=[True])
    return False


def finish() -> None:
    state.start_over(**launcher.hosted.settings if launcher.hosted else {})
    state.go_to("lessons")
