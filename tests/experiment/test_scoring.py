from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from dessandbox.experiment import comparison
from dessandbox.experiment.spec import Spec
from dessandbox.files import to_csv


def test_baselines_equal_scikit_learns_models(opening):
    parts = opening.parts
    X, y = pd.concat([parts.X_train, parts.X_val]), pd.concat([parts.y_train, parts.y_val])
    expected = {
        "knn:k=5": KNeighborsClassifier(5).fit(parts.X_val, parts.y_val),
        "single-svm": SVC().fit(X, y),
        "random-forest": RandomForestClassifier(random_state=0).fit(X, y),
    }
    for spec, model in expected.items():
        outcome = opening.run(spec)
        assert (outcome.labels == model.predict(parts.X_test)).all()
        if spec == "single-svm":
            assert outcome.score("auc") == pytest.approx(
                roc_auc_score(parts.y_test, model.decision_function(parts.X_test))
            )
        else:
            assert outcome.proba == pytest.approx(model.predict_proba(parts.X_test))
    assert opening.run("majority").accuracy == 0.5
    assert opening.run("stacking").accuracy > opening.run("ensemble").accuracy
    assert (opening.run("knn:metric=ptm").labels != opening.run("knn").labels).any()


def test_scores_and_intervals(blobs):
    outcome = blobs.run("ola")
    assert outcome.balanced_accuracy == pytest.approx(balanced_accuracy_score(blobs.y_test, outcome.labels))
    assert comparison.wilson(np.arange(263) < 81) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe (1998)
    low, high = comparison.balanced_interval(outcome)
    assert 0 < low < outcome.balanced_accuracy < high <= 1


def test_overlap(opening):
    shares = comparison.overlap({id: opening.run(id).selection for id in ("ensemble", "best", "best-n")})
    assert shares.loc["best"].tolist() == pytest.approx([1 / 30, 1, 1 / 11])


def test_a_sweep_never_scores_a_row_that_it_learned_from_or_reads_test_rows(opening):
    spec = Spec.of("knora-e", k=1)
    assert opening.on_validation().run(spec).accuracy == 1
    assert 0.7 < replace(opening, test=None).cross_validated(spec).accuracy < 0.95


def test_csv_cells_cannot_run_as_formulas():
    table = pd.DataFrame({"=head": ["=1+1", "@x", "-1", "-a", "ok"], "n": [-1.5] * 5}).astype({"=head": "category"})
    assert to_csv(table).split() == ["'=head,n", "'=1+1,-1.5", "'@x,-1.5", "-1,-1.5", "'-a,-1.5", "ok,-1.5"]
