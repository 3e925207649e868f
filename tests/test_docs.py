"""The examples in the README and the docs run, and their links lead somewhere."""

import re
import shlex

import pytest

import dessandbox as ds
from dessandbox.cli import main
from docs import generate_methods
from tests.servers import ROOT, free_port
from tests.tabs import Tab

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEACHING = (ROOT / "docs" / "teaching.md").read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch, capsys):
    """Blocks marked `console` install or serve, or take hours, and are not run. One that names a file is saved."""
    text, data = page.read_text("utf-8"), ds.load_dataset("penguins")
    monkeypatch.chdir(tmp_path)
    data.X.assign(**{"class": data.y}).to_csv("mine.csv", index=False)
    files = {found[1]: block for block in blocks(text, "python") if (found := re.match(r"# (\w+\.py)\n", block))}
    for name, block in files.items():
        (tmp_path / name).write_text(block, "utf-8")
    script = "\n".join(block for block in blocks(text, "python") if block not in files.values())
    exec(script.replace(".serve(port=8501)", f".serve({free_port()}, wait=False).stop()"), {"__name__": __name__})
    for line in "".join(blocks(text, "bash")).splitlines():
        assert main(shlex.split(line)[1:]) == 0
    capsys.readouterr().out.encode("cp1252")  # as where Windows sends output to a file or a pipe
    for path, anchor in re.findall(r"\]\((?!http)([^)#]+)(?:#([^)]+))?\)", text):
        assert (page.parent / path).exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", (page.parent / path).read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_methods_page_is_up_to_date():
    assert generate_methods.PAGE.read_text("utf-8") == generate_methods.page(), "run python -m docs.generate_methods"


@pytest.mark.parametrize("link", re.findall(r"\(http://localhost:8501/(.*?)\)", TEACHING))
def test_the_class_links_open(link):
    assert Tab(link).draw().complaints == []


def test_the_example_lesson_is_true(tmp_path):
    (tmp_path / "circles.toml").write_text(
        blocks((ROOT / "docs" / "writing-lessons.md").read_text("utf-8"), "toml")[0], "utf-8"
    )
    assert main(["check", str(tmp_path / "circles.toml")]) == 0
