"""A lesson's text as HTML: a safe part of Markdown, with formulas.

The numbers that a text quotes are filled in after it is parsed, so that a class named `*a*` or `<b>` stays text.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

InlineRule = Callable[[StateInline, bool], bool]

_LATEX = LatexToMathML(fancy_error=False)
_FORMULAS = ("math_inline", "math_inline_double", "math_block")
_WORDS = ("text", "code_inline")
# A product such as w*x, or a price such as ${cost}, opens no emphasis and no formula.
_ORDINARY_SIGN = re.compile(r"(?<=[^\W_]|[)}])\*(?=[^\W_]|[({])|\$(?=\{\w+[:}])")
_LINK_TARGET = re.compile(r"https?://|mailto:|[^:]*(?:[/?#]|$)", re.IGNORECASE)  # the last is a relative address
_QUOTED_NUMBER = re.compile(r"\{\w+:\.\d[%f]\}")
_UNSUPPORTED = {
    "html_inline": "HTML",
    "html_block": "HTML",
    "image": "a picture",
    "heading_open": "a heading",
    "table_open": "a table",
    "fence": "a block of code",
    "blockquote_open": "a block quote",
}


def to_html(text: str, fill: Callable[[str], str] = str, lead: str = "") -> str:
    """The text as paragraphs and lists. `fill` completes each piece of plain text, and `lead` is HTML to begin with."""
    html = _PARSER.renderer.render(_parsed(text), _PARSER.options, {"fill": fill}).strip()
    if not lead:
        return html
    if html.startswith("<p>"):
        return f"<p>{lead} {html.removeprefix('<p>')}"
    return f"<p>{lead}</p>{html}"


def to_plain(text: str) -> str:
    """The text on one line and without its marks, for a place that cannot show HTML. Formulas stay in LaTeX."""
    pieces = [token.content if token.type in (*_WORDS, *_FORMULAS) else " " * token.block for token in _leaves(text)]
    return " ".join("".join(pieces).split())


def outside_formulas(text: str) -> str:
    """The pieces of a text in which braces quote a number, one to a line."""
    return "\n".join(token.content for token in _leaves(text) if token.type in _WORDS)


def has_markup(text: str) -> bool:
    """Whether the text has emphasis, code, a link or a formula."""
    kinds = (*_FORMULAS, "em_open", "strong_open", "code_inline", "link_open")
    return any(token.type in kinds for token in _leaves(text))


def formula_errors(text: str) -> list[str]:
    """What is wrong with each formula that cannot be typeset."""
    errors = []
    for latex in (token.content.strip() for token in _leaves(text) if token.type in _FORMULAS):
        if number := _QUOTED_NUMBER.search(latex):
            errors.append(f"a formula cannot quote {number[0]}. End the formula before it.")
            continue
        try:
            _LATEX.convert_with_local_state(latex, displaystyle=False)
        except LatexError as error:
            errors.append(f"the formula ${latex}$ cannot be typeset: {error}")
    return errors


def unsupported(text: str) -> list[str]:
    """The kinds of Markdown in the text that a lesson shows as they were typed."""
    found = []
    for token in _flattened(_FULL_PARSER.parse(text)):
        if token.type in _UNSUPPORTED:
            found.append(_UNSUPPORTED[token.type])
        elif token.type == "link_open" and not _is_allowed(str(token.attrs["href"])):
            found.append(f"the link to {token.attrs['href']}")
    return list(dict.fromkeys(found))


@lru_cache(maxsize=2048)
def _parsed(text: str) -> list[Token]:
    return _PARSER.parse(text)


def _leaves(text: str) -> Iterator[Token]:
    return _flattened(_parsed(text))


def _flattened(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "inline":
            yield from token.children or ()
        else:
            yield token


def _is_allowed(address: str) -> bool:
    return _LINK_TARGET.match(address) is not None


def _ordinary_sign(state: StateInline, silent: bool) -> bool:
    if not _ORDINARY_SIGN.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += state.src[state.pos]
    state.pos += 1
    return True


def _as_typed(rule: InlineRule) -> InlineRule:
    """A rule that finds what `rule` does, and keeps it as text."""

    def keep(state: StateInline, silent: bool) -> bool:
        start = state.pos
        found = rule(state, True)
        if found and not silent:
            state.pending += state.src[start : state.pos]
        return found

    return keep


def _render_words(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    token = tokens[index]
    words = escape(env["fill"](token.content))
    return f"<code>{words}</code>" if token.type == "code_inline" else words


def _render_link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    """A link opens a new tab, so that the student keeps her place in the lesson."""
    address = escape(str(tokens[index].attrs["href"]))
    return f'<a href="{address}" target="_blank" rel="noopener noreferrer">'


def _render_formula(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    """Streamlit removes MathML from HTML, so it goes in an attribute, which `web/hosts/shell.js` unpacks."""
    token = tokens[index]
    latex = token.content.strip()
    try:
        mathml = _LATEX.convert_with_local_state(latex, displaystyle=token.type != "math_inline")
    except LatexError:
        return escape(f"{token.markup}{latex}{token.markup}")
    return f'<span class="formula" data-mathml="{escape(mathml)}">{escape(latex)}</span>'


def _with_formulas(parser: MarkdownIt) -> MarkdownIt:
    # Without spaces inside the dollars or digits beside them, "$5 or $10" is no formula.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    parser.inline.ruler.before("math_inline", "ordinary_sign", _ordinary_sign)
    return parser


def _lesson_parser() -> MarkdownIt:
    parser = _with_formulas(MarkdownIt("zero"))
    parser.enable(["list", "emphasis", "backticks", "escape", "link", "autolink", "image"])
    parser.inline.ruler.at("image", _as_typed(rules_inline.image))
    parser.validateLink = _is_allowed  # type: ignore[method-assign,assignment]
    parser.add_render_rule("link_open", _render_link)
    for kind in _WORDS:
        parser.add_render_rule(kind, _render_words)
    for kind in _FORMULAS:
        parser.add_render_rule(kind, _render_formula)
    return parser


def _full_parser() -> MarkdownIt:
    """It reads all that an author may expect of Markdown. Nothing that it parses is shown."""
    parser = _with_formulas(MarkdownIt("commonmark").enable("table").disable("code"))
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


_PARSER = _lesson_parser()
_FULL_PARSER = _full_parser()
