"""Guided walks, and the words they use."""

import pages  # noqa: F401  # first of all
from pages._lessons.glossary import GLOSSARY

from concurrent.futures import wait

import streamlit as st

from dessandbox.methods.words import count
from dessandbox.ui import shell
from dessandbox.ui.lessons.check import check_once
from dessandbox.ui.lessons.files import FOLDER, Library, load_lessons
from dessandbox.ui.lessons.guide import Place
from dessandbox.ui.views import text
from dessandbox.work import report


def render() -> None:
    text.heading(
        "Lessons",
        "Each step sets up the live app and asks you to predict or to try. The answers are computed as you go.",
    )
    library, warnings = load_lessons(), st.container()
    for index, (id, lesson) in enumerate(library.lessons.items()):
        if index % 3 == 0:
            columns = st.columns(3)
        with columns[index % 3].container(border=True, height="stretch"):
            st.html(f'<p class="brand">{index + 1}. {text.escape(lesson.title)}</p><p>{text.escape(lesson.about)}</p>')
            st.button(
                f"Start: {count(len(lesson.steps), 'step')}",
                key=f"start-{id}",
                type="primary",
                on_click=Place(id, lesson, 1).enter,
            )
    st.subheader("Glossary", anchor=False)
    terms = "".join(f"<p><b>{term}.</b> {meaning}</p>" for term, meaning in GLOSSARY.items())
    st.html(f'<div class="glossary">{terms}</div>')
    with warnings:
        name_slips(library)


def name_slips(library: Library) -> None:
    """Comes last, so that nobody has to wait for a teacher's changed lesson to be run. Tests run ours."""
    for slip in (*library.notes, *(slip for slips in library.unreadable.values() for slip in slips)):
        text.warning(slip)
    own = [lesson for lesson in library.lessons.values() if lesson.path.parent != FOLDER]
    for lesson, check in zip(own, check_once(own), strict=True):
        while wait([check], timeout=0.25).not_done:
            report("Checking the lessons that have changed", 0, 1)
        for slip in check.result()[str(lesson.path)]:
            text.warning(slip)


if __name__ == "__main__":
    shell.hand_over()
