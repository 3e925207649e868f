"""The colours and the plain elements of an SVG picture."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement

Box = tuple[float, float, float, float]  # left, top, width, height

INK, SOFT, RIGHT, STAR = "#1f2233", "#5f6478", "#0d7f6b", "#ffcf1f"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add(parent: Element, tag: str, **attributes: Any) -> Element:
    texts = {name: f"{value:.5g}" if isinstance(value, float) else str(value) for name, value in attributes.items()}
    return SubElement(parent, tag, {name.replace("_", "-"): text for name, text in texts.items()})


def write(parent: Element, text: Any, x: float, y: float, size: float = 14, most: int = 90, **style: Any) -> None:
    """One line of text, cut to `most` characters."""
    text = _NOT_XML.sub("", str(text))
    element = add(parent, "text", x=x, y=y, font_size=size, **{"fill": INK} | style)
    element.text = text if len(text) <= most else f"{text[: max(1, most - 1)]}…"
