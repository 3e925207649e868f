import pytest

import dessandbox as ds
from dessandbox.lessons.files import find_lesson, read_lesson
from dessandbox.publishing import course, lesson_bundles, scene_bundles
from dessandbox.publishing.serializing import offered_by
from dessandbox.publishing.site import publish

STEP = '[[step]]\ntitle = "Rows"\npage = "data"\nlook = "There are {points}."\n'


def lesson(folder, data):
    (path := folder / "rows.toml").write_text(f'format = 2\ntitle = "Rows"\nabout = "Rows."\ndata = "{data}"\n{STEP}')
    return [str(path)]


def test_publishing_again_replaces_only_what_it_wrote(tmp_path):
    publish(out := tmp_path / "site", lesson(tmp_path, "iris"), n_jobs=1)
    before = set((out / "frames").iterdir())
    (out / "frames" / "mine.txt").write_text("mine")
    publish(out, lesson(tmp_path, "wine"), n_jobs=1)
    assert (out / "frames" / "mine.txt").read_text() == "mine"
    assert any(not path.exists() for path in before)


def test_a_page_of_the_users_is_not_replaced(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(ds.UserError, match=r"index\.html was not written by this command"):
        publish(tmp_path, lesson(tmp_path, "iris"), n_jobs=1)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_it_says_that_a_lessons_own_data_becomes_public(tmp_path):
    data, said = ds.load_dataset("iris"), []
    data.X.assign(**{"class": data.y}).to_csv(tmp_path / "birds.csv", index=False)
    publish(tmp_path / "site", lesson(tmp_path, "birds.csv"), said.append, n_jobs=1)
    assert len(said) == 1 and "birds.csv. Its rows become public" in said[0]


def test_a_step_is_found_under_its_settings_as_the_lesson_writes_them(tmp_path):
    step = 'title = "A"\npage = "explore"\nlook = "See."\nsettings = { pool = "custom", members = "tree-depth3" }'
    (tmp_path / "mine.toml").write_text(f'format = 2\ntitle = "Mine"\nabout = "."\n[[step]]\n{step}', "utf-8")
    index = lesson_bundles.bundle_of_lesson("mine", read_lesson(tmp_path / "mine.toml")).index
    assert (index[0]["read"]["members"], index[0]["stated"]["members"]) == ("tree", "tree-depth3")


def test_goals_that_need_the_app_are_known():
    steps = find_lesson("build-a-pool")[1].steps
    assert [at for at, step in enumerate(steps, start=1) if lesson_bundles.needs_building(step)] == [1, 3, 4]


def test_every_kind_of_screen_in_the_course_can_be_computed(monkeypatch):
    monkeypatch.setattr(course, "METHODS", ("ola",))
    monkeypatch.setattr(scene_bundles, "FEW_STOPS", 1)
    monkeypatch.setattr("dessandbox.publishing.grids.ALWAYS", {})
    links = [link for link in course.links_of_scene("penguins", course.POOLS[0]) if link[0] != "explore"]
    links += [*course.links_without_scene()][::12]
    index = scene_bundles.bundle_of(links, offered_by(links)).index
    assert [entry["page"] for entry in index] == [page for page, _ in links]
