import json

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

import dessandbox as ds
from dessandbox import cli
from dessandbox.experiment.baselines import BASELINES
from dessandbox.experiment.comparison import interval


def expected(outcome, weights=None):
    y, said, proba, given = outcome.truth, outcome.labels, outcome.proba, {"sample_weight": weights}
    if outcome.positive is None:
        f1 = metrics.f1_score(y, said, average="macro", **given)
        auc = metrics.roc_auc_score(y, proba, multi_class="ovr", **given)
    else:
        f1 = metrics.f1_score(y, said, pos_label=outcome.positive, **given)
        auc = metrics.roc_auc_score(y == outcome.positive, proba[:, outcome.answers.positive], **given)
    return {
        "accuracy": metrics.accuracy_score(y, said, **given),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, said, **given),
        "f1": f1,
        "g_mean": geometric_mean_score(y, said, **given),
        "mcc": metrics.matthews_corrcoef(y, said, **given),
        "auc": auc,
        "log_loss": metrics.log_loss(y, proba.clip(0, 1), **given),
    }


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("data", ["moons:rows=400:noise=2:imbalance=6", "blobs:rows=300:noise=2:imbalance=3", "sonar"])
def test_every_measure_equals_scikit_learns_for_methods_and_baselines(data):
    trial = ds.Setup(data, "mixed", size=7).trial()
    weights = np.random.default_rng(0).integers(1, 4, len(trial.test)).astype(float)
    for spec in ("knora-e", "knora-u:voting=soft", "gate", *(BASELINES.keys() - {"own-ensemble", "oracle"})):
        outcome = trial.run(spec)
        assert {id: outcome.score(id) for id in ds.MEASURES} == pytest.approx(expected(outcome))
        weighted = {id: one.compute(outcome.answers, weights[None])[0] for id, one in ds.MEASURES.items()}
        assert weighted == pytest.approx(expected(outcome, weights))


@pytest.mark.parametrize(("labels", "positive"), [("aab", "b"), ("abb", "a"), ("ab", "b"), ("abc", None)])
def test_the_positive_class_is_the_rarer(labels, positive):
    assert ds.Dataset(np.zeros((len(labels), 1)), list(labels)).positive == positive


def test_a_measure_that_the_rows_do_not_define_is_none():
    same = np.array(["a", "a"])
    scores = ds.Outcome(same, same, np.array([[1.0, 0], [0.6, 0.4]]), np.array(["a", "b"]), "b").scores
    assert (scores["accuracy"], scores["f1"], scores["auc"]) == (1, None, None)


def test_intervals_are_wider_when_rows_come_in_groups():
    right = np.repeat(np.arange(20) < 15, 10)
    rows = right, np.ones(200, dtype=bool), np.eye(2)[right.astype(int)], np.array([False, True]), True
    alone, grouped = (np.ptp(interval(ds.Outcome(*rows, by), "accuracy")) for by in (None, np.arange(200) // 10))
    assert grouped > 2.5 * alone


def test_compare_gives_every_measure_and_soft_voting():
    scene = ds.explore("moons:noise=2:imbalance=4:rows=400", pool="mixed", size=10)
    hard, soft = (scene.compare(["ola", "knn"], measure="log_loss", voting=voting) for voting in ("hard", None))
    assert set(ds.MEASURES) < set(hard) and (soft.log_loss_low < soft.log_loss).all()
    assert soft.log_loss["ola"] < hard.log_loss["ola"] and soft.log_loss["knn"] == hard.log_loss["knn"]


def test_run_prints_every_measure_and_the_positive_class(capsys):
    words = ["run", "moons:imbalance=100", "--size=5", "--methods=ola,majority", "--test-share=0.5", "--json"]
    assert cli.main(words) == 0
    said = json.loads(capsys.readouterr().out)
    assert said["classes"] == {"A": 990, "B": 10} and said["positive"] == "B"
    assert [said["results"]["majority"][id] for id in ("accuracy", "f1", "g_mean", "mcc", "auc")] == [
        0.99,
        0,
        0,
        0,
        0.5,
    ]


def test_too_few_rows_for_an_imbalance_are_refused():
    with pytest.raises(ds.DataError, match="Use 303 rows or more"):
        ds.load_dataset("moons", rows=100, imbalance=100)
