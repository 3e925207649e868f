"""A site marks every answer that the app would."""

from dataclasses import replace

import pytest

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.lessons.files import read_lesson
from dessandbox.publishing import lesson_bundles
from dessandbox.publishing.site import publish
from tests.tabs import Tab

HEAD = 'format = 2\ntitle = "Goal"\nabout = "A goal."\n[[step]]\ntitle = "Find"\nlook = "Look."\ntask = "Find one."\n'
SMALL = 'data = "circles", rows = 100, size = 5'
STEPS = {
    "subset": ("losses", 'subset = "1111"', 'subset = "0111"', "subset_loss < 0.1"),
    "row": ("explore", f'{SMALL}, method = "ensemble", row = 0', "row = 19", "row > 16"),
    "member": ("pool", f'{SMALL}, pool_view = "chosen", member = 0', "member = 4", "member > 2"),
    "built": ("pool", f'{SMALL}, pool_view = "building"', "built = 5", "built > 3"),
}


def write(folder, page, start, then, goal, invites="[]"):
    step = f'page = "{page}"\nsettings = {{ {start} }}\nthen = {{ {then} }}\ngoal = ["{goal}"]\ninvites = {invites}\n'
    (path := folder / "goal.toml").write_text(f'{HEAD}{step}answer = "Yes."\n', "utf-8")
    return path


def marked(path, *names):
    """The values on those of a lesson's screens that earn the mark."""
    bundle = lesson_bundles.bundle_of_lesson("goal", read_lesson(path))
    earning = [bool(content["guides"].get("", {}).get("notes")) for content, _ in bundle._screens]
    entries = [entry for entry, earns in zip(bundle.index, earning, strict=True) if earns]
    assert all(entry["local"].keys().isdisjoint(names) for entry in entries)  # or it would hold for other values
    return {tuple(entry["read"][name] for name in names) for entry in entries}


@pytest.mark.parametrize(("name", "right"), [("row", "17 18 19"), ("member", "3 4"), ("built", "4 5")])
def test_every_right_row_and_member_earns_the_mark(tmp_path, name, right):
    assert marked(write(tmp_path, *STEPS[name]), name) == {(value,) for value in right.split()}


def test_every_right_subset_earns_the_mark(tmp_path):
    subsets = [f"{number:04b}" for number in range(16)]
    right = {(subset,) for subset in subsets if Tab(f"losses?subset={subset}").facts["subset_loss"] < 0.2}
    path = write(tmp_path, "losses", 'subset = "0001"', 'subset = "0111"', "subset_loss < 0.2")
    assert len(right) > 1 and marked(path, "subset") == right


def test_a_row_is_judged_with_each_invited_change(tmp_path):
    start = f'{SMALL}, method = "ola", k = 3, row = 0'
    found = marked(write(tmp_path, "explore", start, "row = 19, k = 5", "row > k + 13", '["k"]'), "row", "k")
    assert {("17", "3"), ("19", "3"), ("19", "5")} <= found
    assert all(int(row) > int(k) + 13 for row, k in found)


def test_a_goal_that_needs_an_edited_table_is_known_to_need_the_app(tmp_path):
    step = read_lesson(write(tmp_path, *STEPS["subset"])).steps[0]
    assert not lesson_bundles.needs_building(step)
    assert lesson_bundles.needs_building(replace(step, end=step.end | {"table": "11:1"}))


def test_a_lesson_that_check_rejects_is_not_published(tmp_path):
    path = write(tmp_path, "losses", 'subset = "1111"', 'subset = "1000"', "subset_loss < 0.1")
    assert main(["check", str(path)]) == 2
    with pytest.raises(ds.UserError, match="then does not meet the goal"):
        publish(tmp_path / "site", [str(path)], n_jobs=1)
    assert not (tmp_path / "site").exists()
