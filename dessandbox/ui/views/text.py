"""Putting words on a page so that a user's text stays text."""

import html
import re
from collections.abc import Mapping
from typing import Any

import streamlit as st

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, addresses, emoji codes and arrows are found after escapes are undone, so these need breaking up.
_FOUND_LATE = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[-<>])(?=[->=])", re.I)
_WORD_JOINER = "\u2060"


def markdown(text: Any) -> str:
    """Text that Streamlit's Markdown shows as it is."""
    flat = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\g<0>", _FOUND_LATE.sub(_WORD_JOINER, flat))


def escape(text: Any) -> str:
    return html.escape(str(text))


def lead(text: str) -> None:
    """The sentence that says what a picture shows."""
    st.html(f'<p class="lead">{escape(text)}</p>')


def note(text: str) -> None:
    st.html(f'<p class="note">{escape(text)}</p>')


def bullets(items: Any) -> None:
    st.html(f'<ul class="bullets">{"".join(f"<li>{escape(item)}</li>" for item in items)}</ul>')


def numbers(title: str, values: Mapping[str, str]) -> None:
    """A line of named numbers, of which the first stands out."""
    items = "".join(f"<span>{escape(name)} <b>{escape(value)}</b></span>" for name, value in values.items())
    st.html(f'<div class="figures"><span class="note">{escape(title)}</span>{items}</div>')


def heading(title: str, about: str) -> None:
    st.html(f'<div class="heading"><h1>{escape(title)}</h1><p>{escape(about)}</p></div>')


def error(message: Any) -> None:
    st.error(markdown(message))


def warning(message: Any) -> None:
    st.warning(markdown(message))
