"""Guided walks, and the words they use."""

import pages  # noqa: F401  # first of all
from pages._lessons.glossary import GLOSSARY

import streamlit as st

from dessandbox.ui import shell
from dessandbox.ui.lessons.files import load_lessons
from dessandbox.ui.lessons.guide import Place
from dessandbox.ui.views import text


def render() -> None:
    text.heading(
        "Lessons",
        "Each step sets up the live app and asks you to predict what will happen. The answers are computed as you go.",
    )
    lessons, faults = load_lessons()
    for fault in faults:
        text.warning(fault)
    for index, (id, lesson) in enumerate(lessons.items()):
        if index % 3 == 0:
            columns = st.columns(3)
        with columns[index % 3].container(border=True, height="stretch"):
            st.html(f'<p class="brand">{index + 1}. {text.escape(lesson.title)}</p><p>{text.escape(lesson.about)}</p>')
            st.button(
                f"Start: {len(lesson.steps)} steps",
                key=f"start-{id}",
                type="primary",
                on_click=Place(id, lesson, 1).enter,
            )
    st.subheader("Glossary", anchor=False)
    terms = "".join(f"<p><b>{term}.</b> {meaning}</p>" for term, meaning in GLOSSARY.items())
    st.html(f'<div class="glossary">{terms}</div>')


if __name__ == "__main__":
    shell.hand_over()
