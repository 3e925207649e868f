"""Putting words into Streamlit's Markdown so that a user's text stays text."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, addresses, emoji codes and arrows are found after escapes are undone, so these need breaking up.
_FOUND_LATE = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=\S)(?=@)|(?<=[-<>])(?=[->=])", re.I)
_WORD_JOINER = "\u2060"


def literal(text: object) -> str:
    """Text that Markdown shows as it is."""
    flat = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\g<0>", _FOUND_LATE.sub(_WORD_JOINER, flat))
