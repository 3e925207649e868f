"""A teacher's own lesson: its errors, its data file, and the screen as a step."""

import tomllib

import pytest

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.lessons import check, drafts
from dessandbox.lessons.files import load_lessons, read_lesson
from dessandbox.screens.blocks import Text
from tests.tabs import Tab

GOOD = """format = 2
title = "Lines <b>"
about = "A small lesson."

[[step]]
title = "One line"
page = "explore"
settings = { data = "circles", rows = 200, size = 5, method = "best" }
look = "The best line gets {accuracy:.0%}."
look_claims = ["accuracy < 0.99"]
question = "And OLA?"
choices = ["Less", "More"]
correct = "More"
then = { method = "ola" }
answer = "It has {members} lines."
claims = ["members == 5"]
"""
GOAL = GOOD[: GOOD.index("question")] + 'task = "Get 7."\ngoal = ["members == 7"]\ninvites = ["size"]\n'
GOAL += 'then = { size = 7 }\nanswer = "Done."\n'

# What is typed, in place of what, and a part of the message.
TYPOS = [
    ("[step]", "[[step]]", "[[step]], not [step]"),
    ("[[steps]]", "[[step]]", "Did you mean step?"),
    ("", "format = 2", "format = 1 or format = 2"),
    ("abuot", "about", "Did you mean about?"),
    ('title = "One line', 'title = "One line"', "line 6"),
    ("qestion", "question", "Did you mean question?"),
    ('"Explore"', '"explore"', "Did you mean explore?"),
    ('correct = "more"', 'correct = "More"', "one of the choices"),
    ('"members == 5"', '["members == 5"]', "claims must be a list"),
    ("members = 5", "members == 5", "a claim must be like"),
    ("metod", "method", "no setting metod. Did you mean method?"),
    ('"Best"', '"best"', "Did you mean best?"),
    ('"cirles"', '"circles"', "Did you mean circles?"),
    ('"rings.csv"', '"circles"', "no data file 'rings.csv'"),
    ("size = 0", "size = 5", "size must be a whole number"),
    ("size = [5]", "size = 5", "size cannot be a list"),
    ('method = "ola", k = "many"', 'method = "ola"', "k must be a whole number"),
    ('method = "ola", w = 0.5', 'method = "ola"', "ignores w"),
    ("{acuracy:.0%}", "{accuracy:.0%}", "Did you mean accuracy?"),
    ("{accuracy:0%}", "{accuracy:.0%}", "{accuracy:0%} has a bad format"),
    ("{accuracy:.0%", "{accuracy:.0%}", "has a bad format"),
    ("{method:.0%}", "{accuracy:.0%}", "this is text"),
    ("And {members}?", "And OLA?", "question cannot quote"),
    ("acc < 0.99", "accuracy < 0.99", "names acc, which is no number"),
    ("accuracy > 99", "accuracy < 0.99", "'accuracy > 99' is false: accuracy is 0."),
    ("members == 6", "members == 5", "is false: members is 5"),
]
GOAL_TYPOS = [
    ("format = 1", "format = 2", "needs format = 2"),
    ("members >= 5", "members == 7", "met before the student has done anything"),
    ("size = 6", "size = 7", "then does not meet the goal"),
    ("[]", '["size"]', "then changes size, so invites must list it"),
    ('["size", "sead"]', '["size"]', "Did you mean seed?"),
]


@pytest.fixture
def folder(monkeypatch, tmp_path):
    folder = tmp_path / "lessons"
    folder.mkdir()
    monkeypatch.setenv("DESSANDBOX_LESSONS", str(folder))
    return folder


def write(folder, text, name="mine.toml"):
    (folder / name).write_text(text, "utf-8")
    return str(folder / name)


def test_good_lessons_pass(folder, capsys):
    assert main(["check", write(folder, GOOD), write(folder, GOAL, "goal.toml")]) == 0
    assert capsys.readouterr().out.count("every step runs") == 2


@pytest.mark.parametrize(
    ("lesson", "typed", "meant", "message"),
    [*((GOOD, *typo) for typo in TYPOS), *((GOAL, *typo) for typo in GOAL_TYPOS)],
    ids=[typo[0] for typo in (*TYPOS, *GOAL_TYPOS)],
)
def test_a_typo_is_named_and_never_a_dead_end(folder, capsys, lesson, typed, meant, message):
    assert main(["check", write(folder, lesson.replace(meant, typed, 1))]) == 2
    said = capsys.readouterr().err
    assert message in said and ("mine.toml: " in said or "mine.toml, step 1 (One line): " in said)

    tab = Tab("?lesson=mine")
    if "answer:mine:1" in tab.controls:
        tab.set("answer:mine:1", "More")
    for label in {"Show the answer", "Show me a way"}.intersection(tab.buttons):
        tab.press(label)
    assert "Back to the step" not in tab.buttons
    assert any("mine.toml" in complaint for complaint in tab.complaints)


def test_the_lessons_page_names_the_same_errors_and_works_out_each_screen_once(folder, monkeypatch):
    write(folder, GOOD.replace("members == 5", "members == 6"), "false.toml")
    write(folder, GOOD.replace("question", "qestion"), "typo.toml")
    expected = [error for name in ("typo.toml", "false.toml") for error in check.check_lesson(folder / name)]
    monkeypatch.setattr(check, "screen", None)
    tab = Tab("lessons")
    assert tab.complaints == expected and "Lines &lt;b&gt;" in tab.words
    write(folder, GOOD, "false.toml")
    assert Tab("lessons").complaints == expected[:1]


def test_a_taken_id_keeps_both_lessons_and_says_so(folder):
    write(folder, GOOD, "voting.toml")
    library = load_lessons()
    assert library.lessons["voting"].title.startswith("Why voting works")
    assert library.lessons["voting-2"].title == "Lines <b>"
    assert "voting.toml" in library.notes[0] and "?lesson=voting-2" in library.notes[0]


def write_birds(folder, name="birds.csv"):
    data = ds.load_dataset("penguins")
    data.X.assign(**{'the "kind"': data.y}).iloc[::3].to_csv(folder / name, index=False, sep=";")
    return folder / name


def test_a_data_file_beside_the_lesson_serves_every_visitor(folder):
    reading = {"target": 'the "kind"'}
    setup = ds.Setup(write_birds(folder), "bagged-trees", size=5, reading=reading)
    head = "format = 2\ndata = 'birds.csv'\nreading = { target = 'the \"kind\"' }"
    lesson = GOOD.replace("format = 2", head).replace("< 0.99", "> 0.5")
    write(folder, lesson.replace('data = "circles", rows = 200', 'pool = "bagged-trees"'))
    first = Tab("?lesson=mine")
    for tab in (first, Tab(first.address)):
        assert tab.complaints == []
        assert tab.facts["accuracy"] == setup.trial().run("best").accuracy
        assert str(folder) not in "".join([tab.address, tab.words, *tab.screen.code])


@pytest.mark.parametrize("name", ["../birds.csv", "{outside}", "link.csv"])
def test_a_data_file_must_lie_inside_the_folder(folder, name):
    outside = write_birds(folder.parent)
    (folder / "link.csv").symlink_to(outside)
    write(folder, GOOD.replace('"circles"', repr(name.format(outside=outside))))
    assert "must lie inside the lesson's folder" in check.check_lesson(folder / "mine.toml")[0]


@pytest.mark.parametrize(
    "link", ["?data=moons&rows=200&method=ola&k=3&row=5&present=true&hide=k", "losses?losses_view=one&subset=0111"]
)
@pytest.mark.parametrize("format", [1, 2])
def test_a_screen_as_a_step_opens_that_screen(folder, link, format):
    tab = Tab(link)
    step = next(block.text for block in drafts.draft_of(tab.screen) if isinstance(block, Text))
    assert main(["check", write(folder, f'format = {format}\ntitle = "T"\nabout = "A"\n{step}')]) == 0
    assert Tab("?lesson=mine").facts == tab.facts


def test_a_step_on_an_upload_names_the_file_and_keeps_its_text(folder):
    name, reading = "it's [é].csv", '{"target":"the \\"kind\\"","types":{"a\\nb = 1":"ignore"}}'
    write_birds(folder, name)
    step = drafts.as_step("data", {"data": "upload", "file": name, "digest": "0", "reading": reading})
    assert tomllib.loads(step)["step"][0]["settings"]["data"] == name
    write(folder, f'format = 2\ntitle = "T"\nabout = "A"\n{step}')
    assert read_lesson(folder / "mine.toml").steps[0].start["reading"] == reading
