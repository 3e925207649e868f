import dessandbox as ds
from tests.ui.apps import checked, complaints, facts, open_app, words
from tests.ui.test_pages import printed_by_script, shared_link

IRIS = ds.load_dataset("iris")
FILE = IRIS.X.assign(kind=IRIS.y, label=["a", "b", "c"] * 50).to_csv(sep=";", decimal=",").encode()


def upload(app, content=FILE, name="mine.csv"):
    return checked(app.file_uploader[0].set_value((name, content, "text/csv")).run())


def test_an_upload_becomes_current_and_its_target_can_change(tmp_path, monkeypatch):
    app = upload(open_app("data"))
    assert "150 rows, 5 features, 3 classes" in words(app)
    assert "numbers the rows" in words(app)
    checked(app.selectbox(key="reading-target").set_value("kind").run())
    assert "you chose it" in words(app)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_bytes(FILE)
    assert "'setosa': 50" in printed_by_script(app)


def test_a_bad_file_or_choice_leaves_the_work_as_it_was():
    app = upload(open_app("data?data=sonar"), b"\0\1\2" * 50)
    assert "binary file" in complaints(app)[0]
    assert "208 rows" in words(app)
    checked(upload(app).selectbox(key="reading-target").set_value("sepal length (cm)").run())
    assert "is continuous" in complaints(app)[0]
    assert "150 rows" in words(app)


def test_a_file_without_a_clear_target_waits_for_the_choice():
    app = upload(
        open_app("data"), IRIS.X.assign(site=["a", "b"] * 75, kind=IRIS.y).iloc[:, ::-1].to_csv(index=False).encode()
    )
    assert "'kind'" in complaints(app)[0]
    checked(app.selectbox(key="reading-target").set_value("kind").run())
    assert not complaints(app)
    assert "150 rows, 5 features" in words(app)


def test_a_link_names_the_file_but_gives_another_visitor_nothing_of_it():
    owner = upload(open_app("data"))
    checked(owner.selectbox(key="reading-target").set_value("kind").run())
    query = shared_link(owner).partition("?")[2]
    for page in ("", "data", "pool"):
        other = open_app(f"{page}?{query}")
        assert "uploaded file 'mine.csv'" in complaints(other)[0]
        assert "setosa" not in words(other) and not other.get("plotly_chart")
    other = upload(open_app(f"data?{query}"))
    assert facts(other) == facts(owner)
    assert other.selectbox(key="reading-target").value == "kind"


def test_two_files_with_one_name_do_not_share_a_cache_entry():
    upload(open_app("data"))
    assert "149 rows" in words(upload(open_app("data"), FILE.rsplit(b"\n", 2)[0]))
