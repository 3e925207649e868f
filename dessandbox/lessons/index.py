"""The Lessons page: a card for each lesson, and the glossary."""

from dessandbox.lessons import homework, markup
from dessandbox.lessons.check import errors_in
from dessandbox.lessons.files import FOLDER, Lesson, Library, load_lessons
from dessandbox.lessons.guide import Position
from dessandbox.methods.words import count
from dessandbox.screens.blocks import Button, Group, Html, Text, escape, heading
from dessandbox.screens.glossary import GLOSSARY
from dessandbox.screens.screen import Screen

ABOUT = "Each step sets up the live app and asks you to predict or to try. The answers are computed as you go."
IN_A_ROW = 3


def fill(screen: Screen, library: Library | None = None) -> None:
    library, warnings = library or load_lessons(), Group("stack")
    screen.add(Html(heading("Lessons", ABOUT).html + homework.STORAGE_WARNINGS), warnings)
    with_questions = {id: lesson for id, lesson in library.lessons.items() if homework.questions_of(lesson)}
    for index, (id, lesson) in enumerate(library.lessons.items()):
        if index % IN_A_ROW == 0:
            columns = screen.columns(*[1] * IN_A_ROW)
        columns[index % IN_A_ROW].blocks.append(_card(index + 1, id, lesson))
    if with_questions:
        screen.add(homework.block("load", with_questions))
    terms = "".join(f"<p><b>{term.title}.</b> {term.meaning}</p>" for term in GLOSSARY)
    screen.add(Html(f'<h3>Glossary</h3><div class="glossary">{terms}</div>'))

    # A teacher's lessons are checked after the page is drawn. The tests check the shipped ones.
    added = [lesson for lesson in library.lessons.values() if lesson.path.parent != FOLDER]
    hosted = screen.link.supplied.hosted
    found = screen.when_ready(lambda: [error for lesson in added for error in errors_in(lesson, hosted)])
    unreadable = [error for errors in library.unreadable.values() for error in errors]
    warnings.blocks += [Text("warning", text) for text in (*library.notes, *unreadable, *(found or ()))]


def _card(number: int, id: str, lesson: Lesson) -> Group:
    words = Html(f'<p class="brand">{number}. {escape(lesson.title)}</p>{markup.to_html(lesson.about)}')
    label = f"Start: {count(len(lesson.steps), 'step')}"
    start = Button(label, Position(id, lesson, 1).opening(), "primary", key=f"start-{id}")
    card = Group("card", blocks=[words, start])
    if homework.questions_of(lesson):
        card.blocks.append(homework.block("progress", {id: lesson}))
    return card
