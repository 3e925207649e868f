"""Texts, a user's own embeddings and pictures, from the reader to the winner."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import dessandbox as ds
from dessandbox.cli import main
from dessandbox.data.display import PictureDisplay, TextDisplay, shortened
from dessandbox.errors import ReadingWarning
from dessandbox.files import to_csv
from dessandbox.studies.store import fingerprint
from tests.texts import AS_TEXT, fitted_text_pipelines, reviews, text_pipelines

REVIEWS = reviews()
NEW = ["a great and superb film", "dull, and awful"]


class WordList:
    """A fitted model that is no pipeline, and takes texts."""

    classes_ = np.array(["bad", "good"])

    def predict(self, texts):
        return [("good" if {"fine", "great", "superb"} & set(text.split()) else "bad") for text in texts]


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, pl.Series])
def test_bare_texts_work_with_a_recipe(form):
    scene = ds.explore(form(REVIEWS.review.tolist()), REVIEWS.label, size=3)
    assert scene.display == TextDisplay("text")
    assert scene.compare(["knora-u"]).accuracy.iloc[0] > 0.9


def test_the_winner_takes_texts_in_any_form_after_being_stored():
    scene = ds.explore(REVIEWS, "label", pool="local-linear", size=3, reading=AS_TEXT)
    winner = pickle.loads(pickle.dumps(scene.verdict(["knora-u"]).winner))
    for rows in (NEW, np.array(NEW), pd.Series(NEW, [7, 3]), pd.DataFrame({"other": 1, "review": NEW})):
        assert winner.predict(rows).tolist() == ["good", "bad"]
    assert len(winner.predict(["", None, "🙂"])) == 3
    with pytest.raises(ds.UserError, match="even for one text"):
        winner.predict(NEW[0])


@pytest.mark.parametrize("pool", ["bagged-stumps", fitted_text_pipelines()])
def test_the_embedding_knows_nothing_of_the_test_rows(pool):
    setup = ds.Setup(ds.explore(REVIEWS, "label", size=2, reading=AS_TEXT).data, pool)
    data, parts = setup.dataset(), setup.split()
    X = data.X.copy()
    X.loc[parts.X_test.index, "review"] = [f"quite other words {row}" for row in parts.X_test.index]
    other = setup.split(ds.Dataset(X, data.y, fields=data.fields, as_is=True))
    assert other.X_val.equals(parts.X_val)
    # A text that the split has not met gets the numbers that it would have got.
    assert other.encoder.transform(parts.raw_test).to_numpy() == pytest.approx(parts.X_test.to_numpy(), abs=1e-12)


def test_a_text_stays_as_written(tmp_path):
    frame = REVIEWS.copy()
    frame.loc[:4, "review"] = ["NA", "007", None, 'He said "no",\nand left.', "很好看的电影"]
    frame.to_csv(tmp_path / "reviews.csv", index=False)
    wanted = frame.review.fillna("").tolist()
    assert ds.read_dataset(tmp_path / "reviews.csv", types=AS_TEXT["types"]).X.review.tolist() == wanted
    assert ds.explore(frame, "label", pool=text_pipelines(), reading=AS_TEXT).data.X.review.tolist() == wanted


def test_a_long_text_is_cut_between_words():
    assert shortened("one two three", 13) == "one two three"
    assert shortened("word " * 100, 52) == "word " * 9 + "word…"


def test_undeclared_text_is_left_out_and_the_note_says_how_to_declare_it():
    frame = REVIEWS.assign(stars=np.random.default_rng(0).normal(size=200), code=[f"x{i * 7919}" for i in range(200)])
    with pytest.warns(ReadingWarning, match="--type review=text.*--type code=category"):
        data = ds.explore(frame, "label", size=2).data
    assert list(data.X) == ["stars"] and data.display is None
    assert [precaution.undo for precaution in data.precautions] == [AS_TEXT]


@pytest.mark.filterwarnings("ignore::dessandbox.errors.ReadingWarning")
def test_a_recipe_on_undeclared_text_alone_says_how_to_declare_it():
    with pytest.raises(ds.UserError, match=r"no feature columns.*--type review=text"):
        ds.explore(REVIEWS, "label")


def own_pools():
    earlier = reviews(seed=1).assign(stars=1.0)
    named = make_pipeline(make_column_transformer((TfidfVectorizer(), "review")), LogisticRegression())
    forest = make_pipeline(TfidfVectorizer(), RandomForestClassifier(9, random_state=0))
    yield "unfitted", text_pipelines() | {"named": named}
    yield "unfitted vote", VotingClassifier(list(text_pipelines().items()))
    yield "fitted", fitted_text_pipelines() | {"words": WordList()}
    yield "fitted forest", forest.fit(earlier.review, earlier.label)
    named = pickle.loads(pickle.dumps(named)).fit(earlier[["review", "stars"]], earlier.label)
    yield "fitted, one by name", fitted_text_pipelines() | {"named": named}


@pytest.mark.filterwarnings("ignore::dessandbox.errors.ReadingWarning")
@pytest.mark.parametrize("reading", [AS_TEXT, None])
@pytest.mark.parametrize("pool", [pytest.param(pool, id=name) for name, pool in own_pools()])
def test_text_pipelines_get_the_texts_of_a_table(pool, reading):
    frame = REVIEWS.assign(stars=np.random.default_rng(0).normal(size=200))
    scene = ds.explore(frame, "label", pool=pool, reading=reading)
    scores = scene.compare(["ensemble", "knora-u", *scene.trial.own_ensemble]).accuracy
    assert (scores > 0.9).all()
    assert scene.trial.outputs(pd.DataFrame({"review": NEW, "stars": 0.0})).labels.shape == (2, len(scene.pool))


@pytest.mark.parametrize("settings", [{"pool": fitted_text_pipelines()}, {"pool": text_pipelines(), "cross_fit": True}])
def test_text_pipelines_get_a_verdict_on_bare_texts(settings):
    winner = ds.explore(REVIEWS.review, REVIEWS.label, **settings).verdict(["ola"]).winner
    assert winner.predict(NEW).tolist() == ["good", "bad"]


def test_a_text_pipeline_says_what_it_lacks():
    two = REVIEWS.assign(title=reviews(seed=2).review)
    with pytest.raises(ds.UserError, match="several columns of them: 'review', 'title'"):
        ds.explore(two, "label", pool=text_pipelines(), reading={"types": {"review": "text", "title": "text"}})
    with pytest.raises(ds.UserError, match="no column is read as text"):
        ds.explore("iris", pool=text_pipelines())


def test_a_method_embeds_a_list_of_texts_for_its_recipe():
    method = ds.make_method("knora-u", "local-linear", pool_size=3).fit(REVIEWS.review.tolist(), REVIEWS.label)
    assert method.predict(NEW).tolist() == ["good", "bad"]


@pytest.mark.parametrize("vary", [str, str.upper, lambda text: f"{text} again"])
def test_repeated_texts_stay_together_and_give_no_false_gain(vary):
    once = reviews(120, telling=0)
    frame = pd.concat([once, once, once.assign(review=once.review.map(vary))]).sample(frac=1, random_state=0)
    with pytest.warns(ReadingWarning, match="stay on one side of every split"):
        scene = ds.explore(frame.review.tolist(), frame.label.tolist(), pool="bagged-stumps", size=10)
    origin = frame.index.to_numpy()
    assert set(origin[scene.parts.y_test.index]).isdisjoint(origin[scene.parts.y_val.index])
    assert not scene.verdict(["knora-e"]).helps


@pytest.mark.parametrize("telling", [0, 1, 4])
def test_texts_that_are_all_different_are_not_grouped(telling):
    frame = reviews(600, telling=telling)
    assert ds.explore(frame.review, frame.label, size=2).data.groups is None


def embedded(seed=0):
    """The parts differ much in their spread, so scaling each would change the neighbours."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(["a", "b"], 150)
    vectors = rng.normal(size=(150, 5)) * [1, 0.01, 0.1, 3, 0] + np.outer(labels == "a", [6, 0, 0, 0, 0])
    return pd.DataFrame({"vector": list(vectors.round(6)), "label": labels})


WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "csv": lambda frame, path: frame.assign(vector=frame.vector.map(np.ndarray.tolist)).to_csv(path, index=False),
    "numpy.csv": lambda frame, path: frame.to_csv(path, index=False),
}


@pytest.mark.parametrize("form", ["frame", "polars", *WRITERS])
def test_an_embedding_keeps_its_geometry(form, tmp_path):
    frame = source = embedded()
    if form in WRITERS:
        WRITERS[form](frame, source := tmp_path / f"rows.{form}")
    scene = ds.explore(pl.from_pandas(frame) if form == "polars" else source, "label", size=2)
    encoded = scene.parts.X_test
    ratios = pdist(encoded) / pdist(np.stack(frame.vector[encoded.index]))
    assert ratios == pytest.approx(ratios[0])
    assert scene.verdict(["ola"]).winner.score(frame, frame.label) > 0.95
    assert fingerprint(scene.data) != fingerprint(ds.explore(embedded(1).assign(label=frame.label), "label").data)


def test_an_embedding_stands_for_the_text_beside_it_and_may_have_gaps():
    frame = embedded().assign(review=REVIEWS.review[:150])
    frame.loc[3, "vector"] = None
    scene = ds.explore(frame, "label", size=2, reading=AS_TEXT)
    assert scene.parts.X_val.shape[1] == 5 and scene.display == TextDisplay("review")
    assert np.isfinite(scene.parts.encoder.transform(frame)).all(axis=None)
    with pytest.raises(ds.UserError, match="a list of 5 numbers"):
        scene.parts.encoder.transform(frame[:1].assign(vector=[[1.0, 2.0]]))


def test_copied_embeddings_stay_together():
    once = embedded().assign(label=np.random.default_rng(5).choice(["a", "b"], 150))
    frame = pd.concat([once] * 3, ignore_index=True).sample(frac=1, random_state=0)
    with pytest.warns(ReadingWarning, match="Identical rows"):
        assert ds.explore(frame, "label", size=2).data.groups.nunique() == 150


def test_a_long_embedding_is_exported_whole():
    vector = np.arange(1536) / 7
    assert str(vector.tolist()) in to_csv(pd.DataFrame({"vector": [vector]}))


def test_lists_of_different_lengths_are_left_out():
    frame = embedded().assign(ragged=[[1.0] * (1 + row % 3) for row in range(150)])
    with pytest.warns(ReadingWarning, match="'ragged': its lists differ in length"):
        assert list(ds.explore(frame, "label", size=2).data.X) == ["vector"]
    with pytest.raises(ds.UserError, match="cannot be an embedding"):
        ds.explore(frame, "label", reading={"types": {"ragged": "embedding"}})


@pytest.mark.parametrize("fitted", [False, True])
def test_plain_models_get_an_embeddings_numbers(fitted):
    models, earlier = [LogisticRegression(), GaussianNB()], embedded(1)
    if fitted:
        models = [model.fit(np.stack(earlier.vector), earlier.label) for model in models]
    frame = embedded().assign(age=np.random.default_rng(2).normal(size=150))
    trial = ds.explore(frame, "label", pool=models).trial
    assert (trial.test.right(trial.y_test).mean(axis=0) > 0.9).all()


def pictures():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, [1, 20, 256, 256, 256, 256], (120, 6))).add_prefix("p")
    return frame.assign(label=np.where(frame.p2 + frame.p3 > 255, "light", "dark"))


@pytest.mark.parametrize("setting", ["2x3", (2, 3), "2 × 3:p0"])
def test_a_pictures_pixels_share_one_scale_and_constant_ones_stay(setting):
    scene = ds.explore(pictures(), "label", size=2, reading={"picture": setting})
    parts = scene.parts
    assert scene.display == PictureDisplay(("p0", "p1", "p2", "p3", "p4", "p5"), (2, 3))
    wanted = parts.raw_train.to_numpy().reshape(-1, 2, 3) / parts.raw_train.max(axis=None)
    assert scene.display.pixels(parts.X_train) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("2x2", "Name the first pixel"), ("3x3", "needs 9 columns"), ("2x2:p4", "from 'p4' on"), ("2x3x3", "grey")],
)
def test_a_picture_that_does_not_fit_is_refused(setting, cause):
    with pytest.raises(ds.UserError, match=cause):
        ds.explore(pictures(), "label", reading={"picture": setting})


def test_the_digits_are_pictures():
    parts = ds.split(ds.load_dataset("digits"))
    assert parts.display.pixels(parts.X_test) == pytest.approx(parts.raw_test.to_numpy().reshape(-1, 8, 8) / 16)


@pytest.mark.parametrize(
    ("frame", "flag", "said"),
    [(REVIEWS, "--type=review=text", "Read as text"), (pictures(), "--picture=2x2:p2", "picture of 2 by 2")],
)
def test_the_commands_take_the_declarations(frame, flag, said, tmp_path, capsys):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    main(["run", str(path), flag, "--size=2", "--methods=ola"])
    assert said in "".join(capsys.readouterr())
    study = ["--datasets", str(path), "--size=2", "--methods=ola", "--repeats=1", "--jobs=1"]
    main(["benchmark", "--out", str(tmp_path / "study"), flag, *study])
    assert "ola" in "".join(file.read_text() for file in (tmp_path / "study").glob("*.csv"))


def test_the_note_on_an_undeclared_text_says_that_own_models_still_get_it():
    with pytest.warns(ReadingWarning, match="Left out 'review'.*Your own models may still read it"):
        scene = ds.explore(REVIEWS[["review", "label"]], "label", pool=text_pipelines())
    assert "review" in scene.parts.raw_test


def test_a_stack_of_pictures_is_told_how_to_become_a_table():
    with pytest.raises(ds.UserError, match=r'X.reshape\(300, -1\) with reading={"picture": "6x10"}'):
        ds.explore(np.zeros((300, 6, 10)), np.arange(300) % 2)


def test_a_plain_model_on_texts_is_advised_a_vectorizer():
    with pytest.raises(ds.UserError, match="put a TfidfVectorizer first") as caught:
        ds.explore(REVIEWS.review.tolist(), REVIEWS.label, pool=[LogisticRegression(), GaussianNB()])
    assert "OneHotEncoder" not in str(caught.value)
