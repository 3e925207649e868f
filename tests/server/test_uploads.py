import asyncio
import gc
import weakref
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from starlette.requests import Request

import dessandbox as ds
from dessandbox.data.predictions.marks import Mark
from dessandbox.data.reading import limits
from dessandbox.experiment.cache import footprint
from dessandbox.experiment.inputs import FILE_CACHE, DataFile
from dessandbox.server import application, budget, runs, upload_store
from dessandbox.server.forms.predictions import edited
from dessandbox.studies.study import Inputs
from tests.server.apps import (
    checked,
    complaints,
    go_to,
    open_app,
    opened,
    press,
    script,
    session,
    settings,
    shared_query,
    words,
)
from tests.tabs import printed_by
from tests.texts import reviews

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
    assert "'setosa': 50" in printed_by(script(app))


def test_a_large_file_is_not_read_again_on_each_visit():
    """The cache must hold the columns and the data set of the largest table that the server's memory limit admits."""
    table = pd.DataFrame(np.random.default_rng(0).random((10_000, 49))).add_prefix("x").assign(label=["a", "b"] * 5000)
    file = DataFile.of("large.csv", table.to_csv(index=False).encode())
    bytes_a_cell = (footprint(file.columns()) + footprint(file.dataset())) / table.size
    assert bytes_a_cell * budget.MOST_AT_ONCE / limits.PEAK_PER_CELL < FILE_CACHE.budget


def with_probabilities():
    """Iris with a part for each row, none of them training, and one model's probabilities."""
    proba = 0.1 + 0.7 * pd.get_dummies(IRIS.y).set_axis(["p", "q", "r"], axis=1)
    return IRIS.X.assign(split=["val", "test"] * 75, label=IRIS.y, llm=IRIS.y.shift(9)).join(proba)


def test_a_member_is_marked_column_by_column_in_a_file_without_training_rows():
    app = upload(open_app("data"), with_probabilities().to_csv(index=False).encode())
    assert "mark columns as predictions" in " ".join(complaints(app))
    app.multiselect(key="reading-predictions").set_value(["llm", "p"]).run()
    app.multiselect(key="reading-predictions").select("q").run()
    assert "one column for each class" in " ".join(complaints(app))
    checked(app.multiselect(key="reading-predictions").select("r").run())
    assert "75 validation rows" in words(app) and not complaints(app)
    table = next(frame.value for frame in app.dataframe if "Member" in frame.value)
    assert table.Member.tolist() == ["llm", "p", "p", "p"] and table.Class[1:].tolist() == IRIS.classes.tolist()


def test_a_bad_cell_is_reported_where_its_column_is_marked():
    frame = with_probabilities().drop(columns="split")
    frame.loc[6, "q"] = 7
    app = upload(open_app("data"), frame.to_csv(index=False).encode())
    app.multiselect(key="reading-predictions").set_value(["p", "q", "r"]).run()
    assert "row 7, column 'q': 7 is not between" in " ".join(complaints(app))
    assert "Saved predictions" not in app.selectbox(key="set-pool").options


def test_an_edit_of_the_table_moves_one_column_and_leaves_the_others_as_shown():
    marks, members = {column: Mark(column) for column in "abcd"}, {"a": "a", "b": "a", "c": "c", "d": "d"}
    moved = edited(marks, members, {"b": {"Member": "c"}, "d": {"Class": "yes"}})
    assert list(map(str, moved)) == ["a=a", "c=b", "c=c", "d:yes"]


def test_columns_marked_as_predictions_become_the_pool(tmp_path, monkeypatch):
    content = IRIS.X.assign(label=IRIS.y, llm=IRIS.y.str.upper(), net=IRIS.y.shift(9).bfill()).to_csv(index=False)
    app = upload(open_app("data?pool=bagged-stumps&val_share=0.3"), content.encode())
    assert "Saved predictions" not in app.selectbox(key="set-pool").options
    checked(app.multiselect(key="reading-predictions").set_value(["llm", "net"]).run())
    assert "150 rows, 4 features" in words(app) and "75 validation rows" in words(app) and not complaints(app)
    assert (
        app.selectbox(key="set-pool").value == "from-file"
        and "Saved predictions" in app.selectbox(key="set-pool").options
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text(content)
    assert "Read as predictions" in printed_by(script(app))
    checked(app.selectbox(key="set-pool").set_value("bagged-trees").run())
    assert "150 rows, 4 features" in words(app) and "90 training rows" in words(app)
    checked(app.selectbox(key="set-pool").set_value("from-file").run())
    app.multiselect(key="reading-predictions").set_value(["llm", "net", *IRIS.X]).run()
    assert "150 rows, 4 features" in words(app) and "neither the classes" in " ".join(complaints(app))
    checked(app.multiselect(key="reading-predictions").set_value([]).run())
    assert "Saved predictions" not in app.selectbox(key="set-pool").options and not complaints(app)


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
    assert "Which column of mine.csv" in words(app) and not complaints(app)
    assert app.button(key="candidate-0").label == "kind"
    press(app, "kind")
    assert not complaints(app)
    assert "150 rows, 5 features" in words(app)


def test_the_question_offers_every_candidate():
    wide = pd.DataFrame(np.random.default_rng(0).choice(["a", "b"], (60, 15))).add_prefix("answer ")
    app = upload(open_app("data"), wide.to_csv(index=False).encode())
    others = next(box for box in app.selectbox if box.label == "Another column")
    buttons = [app.button(key=f"candidate-{place}").label for place in range(12)]
    assert sorted(buttons + others.options) == sorted(wide)
    chosen = others.options[-1]
    checked(others.set_value(chosen).run())
    assert app.selectbox(key="reading-target").value == chosen and "60 rows, 14 features" in words(app)


def test_copies_stay_together_until_one_press_undoes_it():
    rows = pd.concat([IRIS.X.assign(label=np.random.default_rng(0).permutation(IRIS.y))] * 2)
    rows = rows.assign(remark=[f"seen on day {day}" for day in range(300)])
    app = upload(open_app("data"), rows.to_csv(index=False).encode())
    assert words(app).count("Identical rows") == words(app).count("identifiers or free text") == 1
    press(app, "Split by row")
    assert "Identical rows" not in words(app) and not complaints(app)


def test_a_link_names_the_file_but_gives_another_visitor_nothing_of_it():
    owner = upload(open_app("data"))
    checked(owner.selectbox(key="reading-target").set_value("kind").run())
    query = shared_query(owner)
    for page in ("", "data", "pool"):
        other = open_app(f"{page}?{query}")
        assert "uploaded file 'mine.csv'" in complaints(other)[0]
        assert "setosa" not in words(other) and not other.get("plotly_chart")
    other = upload(open_app(f"data?{query}"))
    assert shared_query(other) == query and not complaints(other)
    assert other.selectbox(key="reading-target").value == "kind"


def test_two_files_with_one_name_do_not_share_a_cache_entry():
    upload(open_app("data"))
    assert "149 rows" in words(upload(open_app("data"), FILE.rsplit(b"\n", 2)[0]))


def choose(app, name, value):
    return checked(app.selectbox(key=name).set_value(value).run())


def choose_more(app, name, value):
    return choose(opened(app, "Format"), name, value)


def test_each_refusal_has_its_message_changes_nothing_and_can_be_dismissed():
    app = choose(upload(open_app("data")), "reading-target", "kind")
    before = settings(app)
    for name, content, cause in [("a.csv", b"", "is empty"), ("b.csv", b"x,class\n1,a\n2,a\n3,a\n", "one class")]:
        [message] = complaints(upload(app, content, name))
        assert message.startswith(name) and cause in message
        assert (settings(app), app.selectbox(key="reading-target").value) == (before, "kind")
    assert "both the target and the group" in complaints(choose(app, "reading-group", "kind"))[0]
    assert app.selectbox(key="reading-group").value is None
    assert not complaints(press(app, "Dismiss"))
    assert settings(app) == before


def test_a_layout_keeps_the_choices_whose_columns_stay():
    app = choose(upload(open_app("data")), "reading-target", "kind")
    session(app).settings["row"] = "3"
    choose_more(app, "reading-header", True)
    assert (settings(app)["reading"], settings(app)["row"]) == ('{"header":true,"target":"kind"}', "3")
    choose_more(app, "reading-header", False)
    assert "no column 'kind'" not in " ".join(complaints(app))


def test_a_precaution_is_said_and_undone_in_one_step():
    rng = np.random.default_rng(0)
    patient = np.arange(120) // 4
    visits = pd.DataFrame({"patient_id": patient, "x": patient + rng.random(120) / 5, "class": patient % 2})
    app = upload(open_app("data"), visits.to_csv(index=False).encode())
    assert words(app).count("stay on one side") == 1
    assert settings(press(app, "Split by row"))["reading"] == '{"group":false}'
    assert "stay on one side" not in words(app)


def test_a_reload_keeps_the_file_and_the_link_says_how_it_is_read(monkeypatch):
    first = upload(open_app("data"))
    earlier = urlencode(settings(first))
    choose(first, "reading-target", "kind")
    assert open_app(f"data?{earlier}", first).selectbox(key="reading-target").value is None
    started = []
    monkeypatch.setattr("dessandbox.server.job.start", lambda *args: started.append(args) or "pcc-des")
    form = press(open_app(f"benchmark?{earlier}", first), "New benchmark")
    press(form.multiselect[0].set_value(["upload"]).run(), "Start")
    assert started[0][1].data["mine.csv"].y.name == "label"


def test_removing_leaves_nothing_of_the_file_in_memory():
    content = FILE.rsplit(b"\n", 5)[0]
    app = upload(open_app("data"), content)
    link = urlencode(settings(app))
    assert not complaints(open_app(f"pool?{link}&size=3", app))
    digest = DataFile.of("", content).digest
    gc.collect()
    copies = [weakref.ref(o) for o in gc.get_objects() if type(o) is DataFile and o.digest == digest]
    press(app, "Remove")
    gc.collect()
    assert copies and not any(copy() for copy in copies)
    assert "uploaded file 'mine.csv'" in complaints(open_app(f"data?{link}", app))[0]


def test_the_store_keeps_to_its_bytes_and_hours_and_spares_files_in_use():
    now, dropped = [0.0], []
    files = upload_store.UploadStore(dropped.append, 25, lambda: now[0])
    a, b, c = (DataFile.of("f", letter * 10) for letter in (b"a", b"b", b"c"))
    files.put("Ann", "f", a)
    files.put("Bo", "f", b)
    with pytest.raises(ds.DataError, match="no room"):
        files.put("Cy", "f", c)
    now[0] += upload_store.IN_USE + 1
    assert (files.get("Ann", "f"), files.get("Cy", "f")) == (a, None)
    files.put("Cy", "f", c)
    assert (dropped, files.nbytes) == ([b.digest], 20)
    now[0] += upload_store.HOURS * 3600 + 1
    files.sweep()
    assert files.nbytes == 0


def test_thirty_copies_of_one_file_count_once_and_go_with_their_last_owner():
    dropped = []
    files = upload_store.UploadStore(dropped.append, 1500)
    for number in range(30):
        files.put(f"visitor {number}", "f", DataFile.of(f"{number}.csv", bytes(bytearray(1000))))
    kept = [files.get(f"visitor {number}", "f") for number in range(30)]
    assert (files.nbytes, len({id(file.content) for file in kept}), kept[7].name) == (1000, 1, "7.csv")
    for number in range(30):
        assert not dropped
        files.remove(f"visitor {number}", "f")
    assert (dropped, files.nbytes) == ([kept[0].digest], 0)


def test_each_kept_file_can_be_picked_and_removed():
    shorter = FILE.rsplit(b"\n", 2)[0]
    first, second = (DataFile.of("", content).digest for content in (FILE, shorter))
    app = upload(upload(open_app("data")), shorter, "shorter.csv")
    assert "150 rows" in words(checked(app.button(key=f"use-{first}").click().run()))
    checked(app.button(key=f"remove-{second}").click().run())
    assert "150 rows" in words(app) and "shorter.csv" not in words(app)


def test_a_fourth_upload_says_which_file_it_removes():
    app = open_app("data")
    for number in range(4):
        assert not complaints(app)
        upload(app, FILE + b"\n" * number, f"file{number}.csv")
    [message] = complaints(app)
    assert "removed file0.csv" in message
    assert [file.name for file in session(app).visitor.files()] == ["file1.csv", "file2.csv", "file3.csv"]
    assert not complaints(checked(app.run()))


def test_a_large_upload_is_not_written_to_disk(monkeypatch):
    async def receive(request):
        async with request.form() as form:
            return len(await form["file"].read())

    async def body():
        head = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
        return {"type": "http.request", "body": head + b"x" * 3_000_000 + b"\r\n--cut--\r\n"}

    application.prepare()
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: pytest.fail("A temporary file was opened."))
    scope = {"type": "http", "headers": [(b"content-type", b"multipart/form-data; boundary=cut")]}
    assert asyncio.run(receive(Request(scope, body))) == 3_000_000


def test_a_member_of_the_file_that_is_off_stays_off_in_a_new_benchmark(monkeypatch):
    started = []
    monkeypatch.setattr(runs, "start", lambda study, setups: started.append((study, setups)) or "pcc-des")
    said = {"llm": IRIS.y, "net": IRIS.y.shift(9).bfill(), "tree": IRIS.y.shift(20).bfill()}
    app = upload(open_app("data"), IRIS.X.assign(label=IRIS.y, **said).to_csv(index=False).encode())
    checked(app.multiselect(key="reading-predictions").set_value(list(said)).run())
    session(app).settings["off"] = "0"
    assert "1 member off" in words(press(go_to(app, "benchmark"), "New benchmark"))
    press(app, "Start")
    [(study, [setup])] = started
    first = study.setup(study.runs()[0], Inputs({setup.data_name: setup.all_rows()}))
    assert first.trial().pool.names == ["net", "tree"]


def test_a_file_of_texts_is_read_with_one_click():
    app = open_app("data")
    app.file_uploader[0].set_value(("reviews.csv", reviews().to_csv(index=False).encode(), "text/csv")).run()
    assert "No feature is left" in " ".join(complaints(app))
    checked(app.button(key="as-text-0").click().run())
    assert "200 rows, 1 feature, 2 classes" in words(app)
    assert "Saved pages show the text" in words(app)
