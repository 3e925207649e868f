"""The gate, and the greedy ensemble that it has to match."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import check_grad
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.random_projection import GaussianRandomProjection

import dessandbox as ds
from dessandbox.experiment.instance import Instance
from dessandbox.methods.gate import training
from dessandbox.methods.gate.records import Records
from dessandbox.screens.stage.view import Staging, view


def test_greedy_is_caruanas_forward_selection(opening):
    proba, truth = opening.val.proba, opening.y_val[:, None] == opening.pool.classes
    chosen, path = [], []
    for _ in range(12):
        errors = [((proba[:, [*chosen, m]].mean(axis=1) - truth) ** 2).sum(axis=1).mean() for m in range(30)]
        chosen.append(int(np.argmin(errors)))
        path.append(min(errors))
    method = opening.fitted("greedy:rounds=12:measure=brier")
    counts = np.bincount(chosen[: np.argmin(path) + 1], minlength=30)
    assert method.counts_.tolist() == counts.tolist() and counts.sum() > 1
    assert method.predict_proba(opening.test) == pytest.approx(np.average(opening.test.proba, axis=1, weights=counts))


def test_it_is_local_where_members_are_local_experts(opening):
    chosen, static = opening.run("gate"), opening.run("gate:locality=0")
    assert chosen.method.locality_ > 0 and chosen.accuracy > 0.87 > 0.8 > static.accuracy
    assert np.ptp(static.selection.weights, axis=0).max() == 0
    assert chosen.selection.mean_selected < len(opening.pool) * 0.75
    same = opening.run(f"gate:locality={chosen.method.locality_}")
    assert (same.selection.weights == chosen.selection.weights).all()


def test_it_is_static_where_one_member_is_best_everywhere():
    lines = [LogisticRegression(C=100), *[make_pipeline(GaussianRandomProjection(1), LogisticRegression())] * 3]
    X = np.random.default_rng(0).normal(size=(500, 8))
    method = ds.explore(X, X.sum(axis=1) > 0, pool=lines).cached.trial.fitted("gate")
    assert method.locality_ == 0 and method.select(X).weights[:, 0].min() > 0.8


def test_rows_of_ones_own_group_are_no_neighbours():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(150), 4)
    X, y = rng.normal(size=(150, 3))[groups] + rng.normal(size=(600, 3)) / 100, rng.integers(2, size=150)[groups]
    trial = ds.Setup(ds.Dataset(X, y, groups=groups), size=10, val_share=0.5).trial()
    grouped, fooled = trial.fitted("gate"), ds.Gate(trial.pool).fit(trial.val, trial.y_val)
    assert grouped.scores_.worth[:6].sum() < fooled.scores_.worth[:6].sum() / 4


def test_the_evidence_is_the_weight_in_two_parts(opening):
    why = opening.fitted("gate").explain(opening.test, 3)
    whole = why.evidence.overall + why.evidence.local
    assert why.evidence.overall.sum() == pytest.approx(1) and abs(why.evidence.local).sum() > 0.3
    assert why.weights == pytest.approx(np.where(whole > 0.1 / 30, whole, 0))


@pytest.mark.parametrize("locality", [0, 0.4])
def test_the_gradient(blobs, locality, monkeypatch):
    minimize, slips = training.minimize, []

    def checking(objective, first, **settings):
        point = np.random.default_rng(0).normal(size=len(first)) / 3
        value, slope = (lambda x, at=at: objective(x)[at] for at in (0, 1))
        slips.append(check_grad(value, slope, point, epsilon=2e-3) / np.linalg.norm(slope(point)))
        return minimize(objective, first, **settings)

    monkeypatch.setattr(training, "minimize", checking)
    blobs.fitted(f"gate:locality={locality}")
    assert max(slips) < 0.02


def test_a_rows_terms_never_read_its_own_label_or_a_held_out_rows(blobs):
    method, ballots = blobs.fitted("gate"), blobs.val.proba
    near, y = [space.index.nearest_others(10) for space in method.spaces_], method.y_
    first, held = np.arange(len(y)) == 0, np.arange(len(y)) % 3 == 0

    def terms(labels, known, rows):
        return training.Rows.of(replace(Records.of(ballots, labels), known=known), ballots, labels, near, rows).terms

    everyone = np.ones(len(y), dtype=bool)
    assert terms(y, everyone, first) == pytest.approx(terms((y + first) % 3, everyone, first), abs=1e-6)
    for rows in (held, ~held):
        assert terms(y, ~held, rows) == pytest.approx(terms((y + held) % 3, ~held, rows), abs=1e-6)


def test_the_slider_runs_from_static_to_local_with_the_chosen_value_marked():
    scene = ds.explore("p2", pool="local-linear", method="gate").cached
    [slider] = view(scene, Staging(scene.spec, Instance(0), scene.plane.columns))["methods"][0]["controls"]
    assert [float(option["label"]) for option in slider["options"]] == pytest.approx(np.linspace(0, 1, 11))
    [marked] = [option for option in slider["options"] if option["mark"]]
    assert (marked["value"], float(marked["label"])) == ("auto", scene.method(scene.spec).locality_)
