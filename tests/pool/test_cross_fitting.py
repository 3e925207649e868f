"""No row is ever judged by a fit that saw it, or its group."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds
from dessandbox.pool import outputs
from dessandbox.pool.member import Member
from dessandbox.pool.views import View

RNG = np.random.default_rng(0)
GROUPS = np.repeat(np.arange(150), 2)
# Both rows of a group are nearly the same, and its label is pure noise.
X = RNG.normal(size=(150, 4))[GROUPS] + RNG.normal(size=(300, 4)) / 1000
Y = RNG.permutation(["no", "yes"] * 75)[GROUPS]
MEMORISERS = {"tree": DecisionTreeClassifier(), "nearest": KNeighborsClassifier(1)}


def accuracies(val, y):
    return val.right(y).mean(), (val.classes[val.proba.argmax(axis=2)] == np.asarray(y)[:, None]).mean()


@pytest.mark.parametrize("pool", [*(id for id in ds.RECIPES if id != "patches"), MEMORISERS], ids=str)
def test_members_look_like_chance_on_noise(pool):
    size = 6 if isinstance(pool, str) and pool != "custom" else None
    trial = ds.Setup(ds.Dataset(X, Y, groups=GROUPS), pool, size=size, cross_fit=True, drop_weak=False).trial()
    assert (len(trial.parts.y_train), len(trial.val), len(trial.test)) == (0, 240, 60)
    assert max(accuracies(trial.val, trial.y_val)) < 0.6
    assert trial.cross_validated("ensemble").accuracy < 0.6


def test_that_test_would_see_a_leak():
    trial = ds.Setup(ds.Dataset(X, Y), MEMORISERS, cross_fit=True, reading={"group": False}).trial()
    assert min(accuracies(trial.val, trial.y_val)) > 0.75


def test_parts_of_large_outputs_and_of_the_pool_stay_out_of_fold(monkeypatch):
    monkeypatch.setattr(outputs, "MAX_SHARED_CELLS", 1)
    trial = ds.Setup(ds.Dataset(X, Y, groups=GROUPS), size=9, cross_fit=True, drop_weak=True).trial()
    assert len(trial.pool) < 9
    fewer = trial.without((int(trial.places[0]),))
    assert max(accuracies(fewer.val[:200][20:], trial.y_val[20:200])) < 0.6
    with pytest.raises(ds.UserError, match="learned from these rows"):
        ds.KnoraUnion(trial.pool).fit(trial.parts.X_val, trial.y_val)


def test_a_recipe_that_reads_the_labels_sees_only_its_folds():
    @ds.register_recipe("picky", "Picky")
    def picky(draw):
        best = np.argsort(f_classif(draw.X, draw.y)[1])[:20]
        return [ds.Plan("Bayes", "Bayes", GaussianNB(), view=View(best))] * 2

    wide, y = np.random.default_rng(1).normal(size=(100, 3000)), np.arange(100) % 2
    assert ds.make_method("best", "picky", cross_fit=True).fit(wide, y).right_.mean() < 0.65


def test_a_new_row_gets_the_mean_of_the_five_fits_and_test_rows_are_the_usual_ones():
    plain, crossed = (ds.Setup("wine", [GaussianNB(), GaussianNB()], cross_fit=flag).trial() for flag in (False, True))
    assert plain.parts.y_test.equals(crossed.parts.y_test)
    fits = [fit.member.estimator for fit in crossed.pool.members[0].fits]
    assert sum(fit.class_count_.sum() for fit in fits) == 4 * len(crossed.val)
    expected = np.mean([fit.predict_proba(crossed.parts.raw_test) for fit in fits], axis=0)
    assert crossed.test.proba[:, 0] == pytest.approx(expected)
    assert (crossed.run("random-forest").labels == plain.run("random-forest").labels).all()


def test_each_fit_is_asked_once_about_a_new_row(monkeypatch):
    gate, asked, plain = ds.make_method("gate", "strong", pool_size=2).fit(X[:40], Y[:40]), [], Member._call
    monkeypatch.setattr(Member, "_call", lambda self, *args: asked.append(self.name) or plain(self, *args))
    gate.predict(X[-1:])
    assert asked == 5 * ["Random forest"] + 5 * ["SVM, smooth"]


def test_every_method_works_on_a_cross_fitted_pool_with_a_rare_class():
    data = ds.load_dataset("blobs", rows=150)
    trial = ds.Setup(ds.Dataset(data.X, data.y.mask(data.y.index == 0, "Z")), "mixed", size=5, cross_fit=True).trial()
    assert list(trial.pool.classes) == ["A", "B", "C", "Z"]
    assert min(trial.run(id).accuracy for id in ds.METHODS) > 0.6


def test_a_method_cross_fits_the_strong_pool_on_text_and_gaps():
    data = ds.load_dataset("penguins")
    method = ds.make_method("gate", "strong").fit(data.X[::2], data.y[::2])
    assert (len(method.pool_), len(method.y_)) == (10, 172) and method.score(data.X[1::2], data.y[1::2]) > 0.95
    assert (method.predict(data.X.iloc[:9, ::-1].assign(more=1)) == method.predict(data.X[:9])).all()
    assert len(ds.make_method("best", "strong", pool_size=2, cross_fit=False).fit(data.X, data.y).y_) == 86


def test_a_method_cross_fits_unfitted_models_also_on_documents():
    texts, labels = [f"{word} film {n}" for n in range(15) for word in ("good", "bad")], ["up", "down"] * 15
    models = [make_pipeline(CountVectorizer(), last) for last in (MultinomialNB(), LogisticRegression())]
    assert list(ds.Gate(models, cross_fit=True).fit(texts, labels).predict(["bad one", "good one"])) == ["down", "up"]
    frame = pd.DataFrame(X, columns=list("abcd"))
    method = ds.make_method("ola", MEMORISERS, cross_fit=True).fit(frame, Y, groups=GROUPS)
    assert method.right_.mean() < 0.6 and (method.predict(frame[list("dcba")]) == method.predict(frame)).all()


def test_fitted_models_cannot_be_cross_fitted():
    with pytest.raises(ds.UserError, match="needs a recipe or unfitted models"):
        ds.explore(X, Y, pool=[GaussianNB().fit(X, Y)], cross_fit=True)
