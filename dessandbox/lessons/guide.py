"""The panel that walks through a lesson beside the live page.

The numbers in a step's text come from the screen that the step sets up. Only the live line, and the answer to a goal
that is met, quote the screen as the student has changed it.
"""

from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlencode

from dessandbox.lessons import homework, markup, rules
from dessandbox.lessons.check import values_of
from dessandbox.lessons.claims import filled, quoted, rendered, unfillable
from dessandbox.lessons.files import Lesson, id_of, in_step, load_lessons
from dessandbox.lessons.hand_in import SHOWN, prefix
from dessandbox.lessons.rules import ScreenValues
from dessandbox.lessons.steps import POSITION, Step
from dessandbox.params import Param
from dessandbox.screens.blocks import Button, Control, Edit, Html, Text, change, escape, note
from dessandbox.screens.link import Link, Settings
from dessandbox.screens.pages import PAGES
from dessandbox.screens.screen import Screen
from dessandbox.screens.settings import reset_by, tab_setting
from dessandbox.screens.setups import hosted_settings


@dataclass(frozen=True)
class Position:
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
    def answer_note(self) -> str:
        """The name of the note that holds the visitor's answer, or the link on which she met the goal."""
        return f"{prefix(self.id)}{self.number}"

    @property
    def shown_note(self) -> str:
        """The name of the note which says that the step's answer or solution has been shown."""
        return f"{self.answer_note}:{SHOWN}"

    @property
    def note(self) -> str:
        """The name of the note that the guide's words depend on, if any.

        For a goal it is "true" once the solution was shown, and "false" once the student has met it without help.
        """
        if self.step.goal:
            return self.shown_note
        return self.answer_note if self.step.choices else ""

    @property
    def note_values(self) -> list[str]:
        return ["", *(["true", "false"] if self.step.goal else self.step.choices)]

    def opening(self, solved: bool = False) -> Edit:
        """The edit that sets the screen up, for a goal perhaps with its solution."""
        position = {"lesson": self.id, "step": self.number, "revealed": self.revealed}
        position |= {self.note: True} if solved else {}
        return {
            "do": "open",
            "settings": self.step.settings(self.revealed or solved) | position,
            "page": self.step.page,
        }


def position(link: Link) -> Position | None:
    """Where the visitor is in a lesson, if they are in one. A link needs only `lesson` and perhaps `step`.

    The link is given the step's layers. They belong to the step's own page, and end with the lesson.
    """
    here, linked = _position(link), link.settings.pop("layers", None)
    if here and link.page == here.step.page:
        is_solution = bool(here.step.goal) and linked == here.step.end.get("layers")
        if (layers := here.step.settings(here.revealed or is_solution).get("layers")) is not None:
            link.settings["layers"] = layers
    return here


def _position(link: Link) -> Position | None:
    if (wanted := link.settings.get("lesson")) is None:
        return None
    library = load_lessons()
    errors = [errors[0] for path, errors in library.unreadable.items() if id_of(path) == wanted]
    if errors and wanted not in library.lessons:
        link.reject("lesson", errors[0])
        return None
    if not (id := link.get("lesson", choices=tuple(library.lessons))):
        return None
    here = Position(id, library.lessons[id], link.get("step", high=len(library.lessons[id].steps)))
    return replace(here, revealed=link.get("revealed") and bool(here.step.answer) and not here.step.goal)


def fill(here: Position, page: Screen, panel: Screen) -> None:
    """Fill the `panel` for what the visitor sees on the `page`."""
    hosted = page.link.supplied.hosted
    has_questions = bool(homework.questions_of(here.lesson))
    titles = _titles(here, page.link, has_questions)
    panel.add(Html(homework.STORAGE_WARNINGS + titles if has_questions else titles))
    done, changed = False, []
    if page.link.page != here.step.page:
        _offer_to_return(panel, here, "You left its page.")
    elif page.unfinished or not (written := panel.when_ready(lambda: values_of(here.step, here.revealed, hosted))):
        panel.add(note("Computing this step's numbers…"))
    else:
        now = ScreenValues.in_step(here.step, page)
        changed = rules.changes(written, here.settings, now, page.link.settings)
        done = _add_body(panel, here, written, now, changed, page.link.hideable)
    _add_buttons(panel, here, done, bool(changed))
    if has_questions:
        with panel.group("expander", "Your answers"):
            panel.add(homework.block("form", {here.id: here.lesson}))


def _add_buttons(panel: Screen, here: Position, done: bool, changed: bool) -> None:
    """`web/hosts/turning.js` finds them by their keys."""
    hosted = panel.link.supplied.hosted
    outside = hosted_settings(hosted) if hosted else {}
    if further := here.step.leads_to:
        opening = {"do": "open", "settings": outside, "page": further}
        panel.add(Button(f"See more: {PAGES[further].title}", opening, "tertiary", key="step-further"))
    with panel.group(tight=True, align="center", key="step-buttons"):
        panel.add(_dots(here))
        if changed:
            panel.add(Button("Reset", here.opening(), "tertiary", key="step-reset"))
        panel.add(Button("Leave", change(**dict.fromkeys(POSITION)), "tertiary", key="step-leave"))
        back = _turning_to(max(here.number - 1, 1), here, panel.link)
        panel.add(Button("Back", back, key="step-back", disabled=here.number == 1))
        kind: Literal["primary", "secondary"] = "primary" if done else "secondary"
        if here.number < len(here.lesson.steps):
            panel.add(Button("Next", _turning_to(here.number + 1, here, panel.link), kind, key="step-next"))
        else:
            panel.add(Button("Finish", _finishing(here, outside), kind, key="step-finish"))


def _turning_to(number: int, here: Position, link: Link) -> Edit:
    """The edit that opens another step. A question whose answer the visitor has seen opens on that answer.

    A site's guides are computed ahead, so the edit also says where to go `once_noted` that she has seen it.
    """
    there = Position(here.id, here.lesson, number)
    if not there.step.choices:
        return there.opening()
    on_answer = replace(there, revealed=True).opening()
    if there.shown_note in link.settings:
        return on_answer
    return {**there.opening(), "once_noted": (there.shown_note, on_answer)}


def _finishing(here: Position, outside: Settings) -> Edit:
    """`outside` are the settings that hold after the lesson."""
    if not homework.questions_of(here.lesson):
        return {"do": "open", "settings": outside, "page": "lessons"}
    return {"do": "open", "settings": outside | {homework.LESSON.name: here.id}, "page": homework.PAGE}


def _titles(here: Position, link: Link, has_questions: bool) -> str:
    """The head of the guide. Without questions it is short, so on a wide screen a stage's panels fit under it."""
    fits_above = not has_questions and link.page in ("explore", "diversity") and "layers" in link.settings
    place = "above" if fits_above else "beside"
    lesson = "" if fits_above else f'<p class="note step-lesson">{escape(here.lesson.title)}</p>'
    return f'{lesson}<p class="brand" data-place="{place}">{escape(here.step.title)}</p>'


def _dots(here: Position) -> Html:
    """A dot for each step, and the same in words for screen readers."""
    steps = len(here.lesson.steps)
    kinds = [*["passed"] * (here.number - 1), "current", *["coming"] * (steps - here.number)]
    dots = "".join(f'<i class="{kind}"></i>' for kind in kinds)
    words = f"step {here.number} of {steps}"
    return Html(f'<div class="step-dots" title="{words}"><span class="step-number">{words}</span>{dots}</div>')


def _add_body(
    panel: Screen, here: Position, written: ScreenValues, now: ScreenValues, changed: list[str], labels: dict[str, str]
) -> bool:
    """Returns whether the step has nothing more to ask."""
    step, hosted = here.step, panel.link.supplied.hosted
    solved = bool(step.goal) and rules.of_page(panel.link.settings) == step.settings(True)
    errors = rules.false_claims(step, here.revealed, written)
    is_text_false = bool(errors)
    has_seen_both_screens = here.revealed or solved or step.start == step.end
    if not is_text_false and has_seen_both_screens:
        errors = rules.all_errors(step, values_of(step, False, hosted), values_of(step, True, hosted))
    if errors:
        first = in_step(here.lesson.path, here.number, None, errors[0])
        panel.add(Text("warning", f"This lesson has an error. {first}"))
        if is_text_false or solved:
            return True
    if unasked := rules.uninvited(step, here.revealed, changed):
        _offer_to_return(panel, here, f"You changed: {', '.join(labels.get(name, name) for name in unasked)}.")
        return False
    if step.goal:
        return _add_goal(panel, here, written, now, bool(changed))
    if here.revealed:
        _add_answer(panel, here, written, bool(changed))
    else:
        panel.add(_fixed_words(step, step.look, written, bool(changed)))
    if changed:
        _add_live_line(panel, step, step.answer if here.revealed else step.look, written, now)
    return here.revealed or not step.question or _ask(panel, here)


def _offer_to_return(panel: Screen, here: Position, why: str) -> None:
    """Add a button back to the step. It keeps the changes that the step invites, such as a pool that was built."""
    stated, chosen = here.settings, rules.of_page(panel.link.settings)
    differing = [name for name in {*stated, *chosen} if stated.get(name) != chosen.get(name)]
    undone = {*rules.uninvited(here.step, here.revealed, differing), tab_setting(here.step.page)}
    undone |= (reset_by(undone) & stated.keys()) | (stated.keys() - chosen.keys())
    panel.add(
        Text("info", f"The screen is no longer what this step describes. {why}"),
        Button("Back to the step", change(here.step.page, **{name: stated.get(name) for name in undone}), "primary"),
    )


def _fixed_words(step: Step, words: str, written: ScreenValues, changed: bool, lead: str = "") -> Html:
    """A step's text. The style sheet shows its label after a change, even before the server knows of that."""
    marks = {"before": changed, "pinned": rules.rests_on_instance(step, words, written)}
    if rules.stays_true(step, written):
        marks = {"steady": True}
    classes = " ".join(["step-words", *(mark for mark, applies in marks.items() if applies)])
    text = rendered(words, written.facts, f"<b>{escape(lead)}.</b>" if lead else "")
    return Html(f'<div class="{classes}"><small>Before your change</small>{text}</div>')


def _add_live_line(panel: Screen, step: Step, words: str, written: ScreenValues, now: ScreenValues) -> None:
    """Add the step's `live` line. Without one, list the quoted numbers that have changed."""
    if not (live := step.live) or unfillable(live, now.facts):
        known = {name: braces for name, braces in quoted(words).items() if not unfillable(braces, now.facts)}
        moved = [name for name, braces in known.items() if filled(braces, now.facts) != filled(braces, written.facts)]
        live = ", ".join(f"{name.replace('_', ' ')} {known[name]}" for name in moved)
    if live and not now.failure:
        pinned = " pinned" if rules.rests_on_instance(step, live, written) else ""
        text = rendered(live, now.facts, "<b>Now:</b>")
        panel.add(Html(f'<div class="step-live{pinned}">{text}</div>'))


def _ask(panel: Screen, here: Position) -> bool:
    step, guess = here.step, _guess(panel, here)
    panel.add(_prompt(step.question), _answer_field(panel, here))
    if step.answer:
        # If the answer needs no screen of its written, what the visitor has made stays.
        reveal = replace(here, revealed=True).opening() if step.then else change(revealed=True)
        panel.add(Button("Show the answer", reveal, "primary", disabled=bool(step.choices) and guess is None))
    return not step.answer


def _prompt(text: str) -> Html:
    """A question or a task."""
    return Html(f'<div class="step-prompt">{markup.to_html(text)}</div>')


def _answer_field(panel: Screen, here: Position) -> Control:
    """Its label is for screen readers. A widget's label cannot show a formula, so the question stands above it."""
    param = Param(here.answer_note, markup.to_plain(here.step.question), "")
    key = f"guess-{here.id}-{here.number}"
    if here.step.choices:
        final = "You have seen the answer to this one." if here.shown_note in panel.link.settings else ""
        choices = {choice: choice for choice in here.step.choices}
        return Control("radio", param, _guess(panel, here), choices, key=key, labelled=False, unused=final)
    return Control("area", param, panel.link.settings.get(here.answer_note, ""), key=key, labelled=False)


def _guess(panel: Screen, here: Position) -> str | None:
    guess = panel.link.settings.get(here.answer_note)
    return guess if guess in here.step.choices else None


def _add_answer(panel: Screen, here: Position, written: ScreenValues, changed: bool) -> None:
    step, guess = here.step, _guess(panel, here)
    mark = '<b class="right">✓</b>' if guess == step.correct else '<b class="wrong">✗</b>'
    said = f"<p>{mark} You said: {escape(guess)}</p>" if guess else ""
    if guess and here.shown_note not in panel.link.settings:  # the first answer counts, whatever an older tab picks
        panel.notes[here.shown_note] = guess
    about_screen = bool(step.choices or step.then or step.claims or quoted(step.answer))
    if step.choices:
        panel.add(Html(f'<div class="note">{markup.to_html(step.question)}</div>{said}'))
    else:
        panel.add(_prompt(step.question), _answer_field(panel, here))
    panel.add(_fixed_words(step, step.answer, written, changed and about_screen, lead=step.correct))


def _add_goal(panel: Screen, here: Position, written: ScreenValues, now: ScreenValues, changed: bool) -> bool:
    step, settings = here.step, panel.link.settings
    shown = settings.get(here.note)
    panel.add(_fixed_words(step, step.look, written, changed), _prompt(step.task))
    if rules.meets_goal(step, now) and not unfillable(step.answer, now.facts):
        mark = "<b>Shown.</b>" if shown == "true" else '<b class="right">✓ Done.</b>'
        panel.add(Html(f'<div class="step-live" role="status">{rendered(step.answer, now.facts, mark)}</div>'))
        if shown is None:
            panel.notes[here.note] = "false"
        if shown != "true":
            stated = {name: text for name, text in rules.of_page(settings).items() if name in now.read}
            panel.notes[here.answer_note] = f"{step.page}?{urlencode(stated, safe=',:')}"
        return True
    _add_live_line(panel, step, step.look, written, now)
    earlier = Html('<p><b class="right">✓ Done.</b> You met this goal earlier.</p>')
    panel.add(earlier if shown == "false" else Button("Show me a way", here.opening(solved=True)))
    return shown == "false"
