"""The panel that walks through a lesson beside the live page."""

from dataclasses import dataclass

import streamlit as st

from dessandbox import launcher
from dessandbox.experiment.links import OPENING_DATA
from dessandbox.params import Param
from dessandbox.ui.lessons.files import Lesson, Step, filled, holds, load_lessons
from dessandbox.ui.session import state
from dessandbox.ui.views import text

REVEALED = Param("revealed", "Revealed", False, kind=bool)


@dataclass(frozen=True)
class Place:
    id: str
    lesson: Lesson
    number: int

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    def enter(self, revealed: bool = False) -> None:
        settings = {"data": OPENING_DATA} | self.step.settings | (self.step.then if revealed else {})
        state.start_over(**settings | {"lesson": self.id, "step": self.number, "revealed": revealed})
        state.go_to(self.step.page)


def place() -> Place | None:
    """Where the visitor is in a lesson, if they are in one. A link needs only `lesson` and perhaps `step`."""
    if state.raw("lesson") is None:
        return None
    lessons, _ = load_lessons()
    id = state.get(Param("lesson", "Lesson", "", kind=str, choices=tuple(lessons)))
    if not id:
        return None
    here = Place(id, lessons[id], state.get(Param("step", "Step", 1, low=1, high=len(lessons[id].steps))))
    if state.raw(REVEALED.name) is None:
        here.enter()
    return here


def render(here: Place, page: str) -> None:
    """Drawn after the page, whose numbers it quotes."""
    step, facts, revealed = here.step, state.run().facts, state.get(REVEALED)
    st.html(
        f'<p class="note">{text.escape(here.lesson.title)} · step {here.number} of {len(here.lesson.steps)}</p>'
        f'<p class="brand">{text.escape(step.title)}</p>'
    )
    true_here = page == step.page and all(
        holds(claim, facts) for claim in (step.claims if revealed else step.look_claims)
    )
    key = f"guess-{here.id}-{here.number}"
    if not true_here:
        st.info("The screen is no longer what this step describes.")
        st.button("Set the step up again", on_click=here.enter, args=[revealed], type="primary")
    elif revealed:
        guess = st.session_state.get("guesses", {}).get(key)
        mark = '<b class="right">✓</b>' if guess == step.correct else '<b class="wrong">✗</b>'
        said = f"<p>{mark} You said: {text.escape(guess)}</p>" if guess else ""
        st.html(
            f'<p class="note">{text.escape(step.question)}</p>{said}'
            f'<p class="answer"><b>{text.escape(step.correct)}.</b> {text.escape(filled(step.answer, facts))}</p>'
        )
    else:
        st.html(f"<p>{text.escape(filled(step.look, facts))}</p>")
        guess = st.radio(f"**{text.markdown(step.question)}**", step.choices, None, text.markdown, key=key)
        st.session_state.setdefault("guesses", {})[key] = guess
        st.button("Show the answer", on_click=here.enter, args=[True], type="primary", disabled=guess is None)

    last = here.number == len(here.lesson.steps)
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Back", disabled=here.number == 1, on_click=Place(here.id, here.lesson, here.number - 1).enter)
        following = finish if last else Place(here.id, here.lesson, here.number + 1).enter
        st.button("Finish" if last else "Next", on_click=following, type="primary" if revealed else "secondary")
        st.button("Leave", on_click=state.clear, args=["lesson", "step", "revealed"], type="tertiary")


def finish() -> None:
    state.start_over(**launcher.hosted.settings if launcher.hosted else {})
    state.go_to("lessons")
