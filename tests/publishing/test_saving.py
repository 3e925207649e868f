import base64
import html
import re
import zlib
from xml.etree import ElementTree

import pytest

import dessandbox as ds
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.spec import Spec
from dessandbox.publishing.svg import svg
from dessandbox.screens.stage.view import Staging


@pytest.mark.parametrize(
    ("data", "size", "method"), [("moons:rows=100", 5, "knora-u"), ("iris", 70, "wddiv"), ("iris", 4, "ensemble")]
)
def test_a_picture_states_the_methods_vote(tmp_path, data, size, method):
    scene = ds.explore(data, size=size, method=method)
    texts = list(ElementTree.parse(scene.save(tmp_path / "x.svg", row=3)).getroot().itertext())
    selection = scene.cached.selection(scene.spec)
    assert f"Test row 3 is {scene.trial.y_test[3]}." in texts
    assert f"{selection.n_selected[3]} of {size} selected" in texts
    assert any(text.startswith(ds.METHODS[method].name) and f": {selection.labels[3]}," in text for text in texts)


@pytest.mark.parametrize(("size", "tab", "rows"), [(6, "members", "① Nearest"), (70, "versus", "② Most similar")])
def test_a_picture_shows_both_methods_of_versus(size, tab, rows):
    scene, specs = ds.explore("p2:rows=200", pool="local-linear", size=size), (Spec("ola"), Spec("knop"))
    root = ElementTree.fromstring(
        svg(scene.cached, Staging(specs[0], Instance(3), scene.plane.columns, versus=specs[1], tab=tab))
    )
    texts, (first, second) = list(root.itertext()), map(scene.cached.outcome, specs)
    sizes = [outcome.selection.n_selected[3] for outcome in (first, second)]
    assert {"They disagree", f"① {sizes[0]} and ② {sizes[1]} of {size} selected"} <= set(texts)
    assert f"{rows} validation rows (7)" in texts
    assert any(text.startswith(f"② KNOP keeps {sizes[1]} members: {second.labels[3]},") for text in texts)
    assert len(root.findall(".//{*}circle")) == (first.right != second.right).sum() > 0


@pytest.mark.parametrize(
    ("target", "classes", "words"),
    [("Survived", (0, 1), "has Survived = "), ("class", (0, 1), "is class "), ("class", ("cat", "dog"), "is ")],
)
def test_a_vote_names_the_target_unless_the_classes_speak_for_themselves(tmp_path, target, classes, words):
    data = ds.load_dataset("moons", rows=100)
    scene = ds.explore(data.X, data.y.map(dict(zip("AB", classes, strict=True))).rename(target), size=3)
    texts = list(ElementTree.parse(scene.save(tmp_path / "x.svg", row=3)).getroot().itertext())
    assert f"Test row 3 {words}{scene.trial.y_test[3]}." in texts
    said = f"The whole pool: {words.partition(' ')[2]}{scene.trial.run('ensemble').labels[3]}, "
    assert any(text.startswith(said) for text in texts)


def test_a_users_text_stays_text_in_a_picture(tmp_path):
    data = ds.load_dataset("moons", rows=100)
    labels = data.y.map({"A": "<script>a", "B": "&b\x01"})
    scene = ds.explore(data.X.set_axis(["<a>x</a>", "y"], axis=1), labels, size=3)
    root = ElementTree.parse(scene.save(tmp_path / "x.svg")).getroot()
    assert {"<script>a", "&b", "<a>x</a>"} <= set(root.itertext())
    assert {part.tag.split("}")[1] for part in root.iter()} <= {"svg", "rect", "path", "circle", "text"}


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("x.png", {}, ".html or .svg"),
        ("nowhere/x.html", {}, "does not exist"),
        ("x.svg", {"methods": ["ola", "lca"]}, "one method"),
        ("x.html", {"methods": []}, "at least one"),
        ("x.html", {"methods": ["oracle"]}, "baseline"),
        ("x.html", {"row": 30}, "from 0 to 29"),
    ],
)
def test_what_cannot_be_saved_says_why(tmp_path, name, arguments, cause):
    with pytest.raises(ds.UserError, match=cause):
        ds.explore("iris", size=3).save(tmp_path / name, **arguments)
    assert not list(tmp_path.iterdir())


def _held(page):
    """Everything that a saved page holds, as text."""
    frames = re.findall(r'"(eJ[A-Za-z0-9+/=]+)"', page)
    assert frames
    return page + "".join(zlib.decompress(base64.b64decode(frame)).decode("latin-1") for frame in frames)


def test_a_page_or_notebook_holds_no_column_that_the_models_leave_out_unless_asked(tmp_path, monkeypatch):
    monkeypatch.setattr("dessandbox.publishing.grids.MAX_STOPS", 1)
    data = ds.load_dataset("iris")
    rows = data.X.assign(email=[f"person{n}@example.org" for n in range(150)], id=range(770_000, 770_150))
    with pytest.warns(UserWarning, match="Left out 'email'"):
        scene = ds.explore(rows, data.y, size=3)
    for page in (scene.save(tmp_path / "x.html").read_text("utf-8"), html.unescape(scene._repr_html_())):
        assert "sepal" in _held(page) and not re.search(r'@example\.org|"770\d\d\d"', _held(page))
    asked = _held(scene.save(tmp_path / "x.html", include=["email"]).read_text("utf-8"))
    assert "@example.org" in asked and not re.search(r'"770\d\d\d"', asked)
    with pytest.raises(ds.UserError, match="'mail'"):
        scene.save(tmp_path / "x.html", include=["mail"])
