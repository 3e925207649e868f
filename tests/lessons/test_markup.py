"""Bold, lists, links and formulas in a lesson's text, and what must stay text."""

import re
from html import escape, unescape
from pathlib import Path

import pytest

from dessandbox.cli import main
from dessandbox.lessons import markup
from dessandbox.lessons.check import check_lesson, warnings_in
from dessandbox.lessons.claims import rendered
from dessandbox.lessons.files import FOLDER, read_lesson
from dessandbox.screens.blocks import Homework
from tests.tabs import Tab

LESSON = """format = 2
title = "Mine"
about = "On **votes**."

[[step]]
title = "Votes"
page = "losses"
look = '''{look}'''
question = 'Is $p^{{2}}$ *small*?'
choices = ["Yes", "{choice}"]
correct = "Yes"
answer = "- It is.\\n- It fails **{{task_cost:.0%}}** of the time."
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv("DESSANDBOX_LESSONS", str(tmp_path))

    def write(look, choice="No"):
        path = tmp_path / "mine.toml"
        path.write_text(LESSON.format(look=look, choice=choice), "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    "text, html",
    [
        ("**{k}** of *them*, `k={k}`", "<p><strong>7</strong> of <em>them</em>, <code>k=7</code></p>"),
        ("Two:\n- a\n- b", "<p>Two:</p><ul><li>a</li><li>b</li></ul>"),
        ("1. a\n2. b", "<ol><li>a</li><li>b</li></ol>"),
        ("a\n\nb", "<p>a</p><p>b</p>"),
        (r"\*a\* and \$b\$", "<p>*a* and $b$</p>"),
    ],
)
def test_markdown_is_rendered(text, html):
    assert rendered(text, {"k": 7}).replace("\n", "") == html


@pytest.mark.parametrize("address", ["https://example.org/a_b_c", "mailto:a@example.org", "?lesson=voting&step=2"])
def test_a_link_opens_a_new_tab(address):
    link = f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">here</a>'
    assert rendered(f"[here]({address})", {}) == f"<p>{link}</p>"


@pytest.mark.parametrize("text", [r"$\frac{k}{n_{i}}$", r"a $$\frac{k}{n_{i}}$$ b", "$$\n\\frac{k}{n_{i}}\n$$"])
def test_braces_in_a_formula_are_latex(text, write):
    mathml = unescape(re.search('data-mathml="(.*?)"', rendered(text, {"k": 7}))[1])
    assert "<mfrac><mi>k</mi>" in mathml
    assert ('display="block"' in mathml) == ("$$" in text)
    assert check_lesson(write(text)) == []


def test_a_formula_cannot_carry_html():
    mathml = unescape(re.search('data-mathml="(.*?)"', rendered(r"$\text{<img src=x>} < 1$", {}))[1])
    assert "<img" not in mathml and "&lt;img" in mathml


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 or $10, so $5-$10.",
        "w*accuracy + (1-w)*diversity, 2*3*4 and 2 * 3 * 4",
        "pool_accuracy and n_samples_drawn, ____",
        "a < b > c & d &amp; e",
        "# of rows [1] (see below)",
        r"C:\data\birds.csv",
        "One line,\nand another.",
        '<script>alert(1)</script> <img src="https://example.org/a.png">',
        '![a bird](https://example.org/a.png "Bird")',
        "[here](javascript:alert(1)) [or](data:text/html,a) <javascript:alert(1)>",
    ],
)
def test_other_text_is_shown_as_typed(text):
    assert rendered(text, {}) == f"<p>{escape(text)}</p>"


def test_quoted_prices_are_no_formula():
    assert rendered("${low}-${high:.2f}", {"low": 1, "high": 2}) == "<p>$1-$2.00</p>"


@pytest.mark.parametrize("name", ["**a**", "<b>a</b>", "$a$", "![a](https://example.org/a.png)", "- a", "{k}", "`"])
def test_a_quoted_name_stays_text(name):
    shown = escape(name)
    assert rendered("{truth} or **{truth}**", {"truth": name}) == f"<p>{shown} or <strong>{shown}</strong></p>"


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("format1/*.toml")), ids=lambda path: path.stem)
def test_the_text_of_older_lessons_is_unchanged(path):
    lesson = read_lesson(path)
    for text in (text for step in lesson.steps for text in (step.look, step.question, step.answer)):
        assert markup.to_html(text) == f"<p>{escape(text)}</p>"
    assert warnings_in(lesson) == []


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.toml")), ids=lambda path: path.stem)
def test_all_of_our_lessons_can_be_rendered(path):
    assert warnings_in(read_lesson(path)) == []


@pytest.mark.parametrize(
    "look, cause",
    [(r"$\frak{a$", "cannot be typeset"), (r"$\nosuch$", "nosuch"), ("$1 - {task_cost:.2f}$", "cannot quote")],
)
def test_a_broken_formula_is_an_error_and_the_step_still_runs(look, cause, write):
    (error,) = check_lesson(write(look))
    assert error.startswith("mine.toml, step 1 (Votes): in look, ") and cause in error
    assert "Show the answer" in Tab("?lesson=mine").buttons


@pytest.mark.parametrize(
    "look, choice, warning",
    [
        ("<b>a</b>", "No", "in look, HTML is shown as it was typed."),
        ("![a](https://example.org/a.png)", "No", "in look, a picture is shown"),
        ("# Votes", "No", "in look, a heading is shown"),
        ("a | b\n--|--\n1 | 2", "No", "in look, a table is shown"),
        ("[a](file:///a.txt)", "No", "in look, the link to file:///a.txt is shown"),
        ("Look.", "**No**", "in choices, Markdown is shown"),
    ],
)
def test_check_warns_of_what_stays_text(look, choice, warning, write, capsys):
    assert not main(["check", str(write(look, choice))])
    assert f"mine.toml, step 1 (Votes): {warning}" in capsys.readouterr().out


def test_the_guide_renders_each_part_of_a_step(write):
    write("A **vote**.")
    assert "On <strong>votes</strong>." in Tab("lessons").words
    tab = Tab("?lesson=mine")
    assert "A <strong>vote</strong>." in tab.words and "<em>small</em>?" in tab.words
    assert tab.control("answer:mine:1").param.label == "Is p^{2} small?"
    answered = tab.set("answer:mine:1", "Yes").press("Show the answer")
    assert "<li>It fails <strong>0%</strong> of the time.</li>" in answered.words
    assert answered.press("Finish").all(Homework)[0].sheets[0]["questions"][0]["text"] == "Is p^{2} small?"
