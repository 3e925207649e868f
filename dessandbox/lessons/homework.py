"""The blocks and the page that show a student's answers. `web/homework/` draws them, since a site has no server."""

from collections.abc import Mapping
from typing import Any, Literal

from dessandbox.lessons import markup
from dessandbox.lessons.files import Lesson
from dessandbox.lessons.hand_in import FORMAT
from dessandbox.params import Param
from dessandbox.screens.blocks import Button, Group, Homework, Html, change, heading, note
from dessandbox.screens.screen import Screen

PAGE = "answers"
LESSON = Param("answers_to", "Lesson", "")
# Only the browser knows whether either applies, so shell.css shows them.
STORAGE_WARNINGS = (
    '<p class="storage framed">In this frame, your browser may lose the answers that you give. '
    '<a href="" target="_blank" rel="noopener">Open the lesson in its own tab</a>.</p>'
    '<p class="storage denied">This page cannot keep answers in your browser. '
    "Press <b>Hand in</b> before you leave, and load that file to continue.</p>"
)
ABOUT_THE_FILE = "Hand in saves a file for your teacher. You can also load it to continue, here or on another computer."


def questions_of(lesson: Lesson) -> list[dict[str, Any]]:
    """The steps that ask for an answer or set a goal."""
    questions = []
    for number, step in enumerate(lesson.steps, start=1):
        if step.goal or step.question:
            kind = "goal" if step.goal else "choice" if step.choices else "open"
            text = markup.to_plain(step.task or step.question)
            questions.append({"step": number, "page": step.page, "kind": kind, "text": text})
    return questions


def block(part: Literal["progress", "list", "form", "load"], lessons: Mapping[str, Lesson]) -> Homework:
    """Only "load" takes more than one lesson."""
    sheets = [
        {"id": id, "title": one.title, "format": FORMAT, "page": one.steps[0].page, "questions": questions_of(one)}
        for id, one in lessons.items()
    ]
    return Homework(part, part if part == "load" else "-".join([part, *lessons]), sheets)


def fill(screen: Screen, lessons: Mapping[str, Lesson]) -> None:
    """The page that Finish leads to."""
    id = screen.link.get(LESSON, choices=tuple(lessons)) or next(iter(lessons))
    lesson = {id: lessons[id]}
    screen.add(Html(heading("Your answers", lessons[id].title).html + STORAGE_WARNINGS))
    left, right = screen.columns(3, 2)
    left.blocks.append(block("list", lesson))
    leaving = Group("row", blocks=[Button("All lessons", change("lessons"))])
    right.blocks += [note(ABOUT_THE_FILE), block("form", lesson), leaving]
