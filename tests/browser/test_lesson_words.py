"""How much a student has to read on each step of a lesson."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from dessandbox.lessons.files import load_lessons
from tests.browser.driving import settle

MOST_WORDS = 160
LESSONS = {id: lesson for id, lesson in load_lessons().lessons.items() if id != "start"}
SAMPLE = """<p>Two <b>words</b>, ✓ 7.5%</p><p style="width: 1em">on two</p><p hidden>hidden</p><canvas></canvas>
<p style="margin-top: 200vh">below</p><script>document.querySelector("canvas").getContext("2d").fillText("drawn", 9, 20)
</script>"""


@pytest.fixture
def page(visit):
    page = visit(None, 1440, 900, reduced_motion="reduce")
    page.add_init_script(path=Path(__file__).with_name("legibility.js"))
    return page


def press(page, label):
    page.locator(".st-key-guide").get_by_role("button", name=label, exact=True).click()
    settle(page)


def screens_of(page, lesson):
    """Goes through the lesson, and stops before and after each answer. A wrong choice has the longest reply."""
    for number, step in enumerate(lesson.steps, start=1):
        expect(page.locator(".step-number")).to_contain_text(f"{number} of")
        expect(page.locator(".step-words")).to_be_visible()
        settle(page)
        yield f"{number}"
        if step.choices:
            wrong = max((choice for choice in step.choices if choice != step.correct), key=len)
            page.locator(".st-key-guide").get_by_text(wrong, exact=True).click()
            settle(page)
        press(page, "Show me a way" if step.goal else "Show the answer")
        expect(page.locator(".step-words")).to_be_visible()
        settle(page)
        yield f"{number}-answer"
        if number < len(lesson.steps):
            press(page, "Next")


def test_the_count_has_what_is_written_in_the_window(page, tmp_path):
    (tmp_path / "sample.html").write_text(f"<meta charset=utf-8>{SAMPLE}", "utf-8")
    page.goto((tmp_path / "sample.html").as_uri())
    assert sorted(page.evaluate("wordsInView()")) == ["7.5%", "Two", "drawn", "on", "two", "words"]


@pytest.mark.parametrize("id", LESSONS)
def test_no_step_has_too_many_words_in_view(page, address, id):
    page.goto(f"{address}/?lesson={id}")
    words = {name: page.evaluate("wordsInView()") for name in screens_of(page, LESSONS[id])}
    assert {name: len(found) for name, found in words.items() if len(found) > MOST_WORDS} == {}
    if id == "voting":
        assert not {"Hamming", "0/1", "loss"} & {*words["1"], *words["1-answer"]}
