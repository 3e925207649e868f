"""The twenty local methods beside DESlib 0.3.7, on the same pool and rows."""

import re

import numpy as np
import pytest
from deslib import static
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import dessandbox as ds
from dessandbox.arrays import top_mask
from dessandbox.experiment.spec import method_spec
from tests.peer import DESLIB, deslib_on_current_sklearn
from tests.servers import ROOT

ONE_MEMBER = [id for id, info in ds.METHODS.items() if info.family == "Local, one member"]


@pytest.fixture(autouse=True)
def _patched():
    with deslib_on_current_sklearn():
        yield


@pytest.fixture(scope="module", params=[2, 3], ids=["two classes", "three classes"])
def case(request):
    """Members with continuous probabilities, since tied output profiles have no agreed order."""
    X, y = make_classification(700, 6, n_informative=5, n_redundant=0, n_classes=request.param, random_state=0)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    rng = np.random.default_rng(0)
    samples = [rng.choice(300, 35) for _ in range(21)]
    return [LogisticRegression().fit(X[s], y[s]) for s in samples], X[300:500], y[300:500], X[500:]


def both(id, case, theirs=None, **ours):
    members, X_val, y_val, _ = case
    peer = DESLIB[id](members, random_state=0, **theirs or {})
    if id in ONE_MEMBER:
        peer.set_params(selection_method="best")
    return ds.make_method(id, members, **ours).fit(X_val, y_val), peer.fit(X_val, y_val)


def their_competence(peer, X):
    distances, region = peer.get_competence_region(X)
    if hasattr(peer, "estimate_competence_from_proba") and peer.needs_proba:
        return peer.estimate_competence_from_proba(probabilities=peer._predict_proba_base(X), neighbors=region)
    return peer.estimate_competence(region, distances=distances, predictions=peer._predict_base(X))


def test_all_twenty_are_compared():
    assert set(DESLIB) == {id for id, info in ds.METHODS.items() if info.family.startswith("Local")} - {"gate"}
    assert len(DESLIB) == 20


@pytest.mark.parametrize("id", DESLIB)
def test_competences_agree(id, case):
    method, peer = both(id, case)
    X = case[3]
    theirs = their_competence(peer, X)
    if id == "des-knn":
        theirs, diversity = theirs
        assert -method.explain(X, 0).evidence.columns["Double faults"] == pytest.approx(diversity[0])
    if id == "des-mi":  # DESlib leaves weights this tiny unnormalised, which scales each instance's competences
        weights = 1 / (1 + np.exp(0.9 * np.bincount(case[2])[case[2][peer.get_competence_region(X)[1]]]))
        theirs = theirs / weights.sum(axis=1, keepdims=True)
    if id == "des-clustering":
        assert -method.faults_ == pytest.approx(peer.diversity_cluster_)
    assert method.select(X).competence == pytest.approx(theirs, abs=1e-6)


def hangs_on_a_tie(id, method, selection, X):
    """Where members that tie at a cut vote differently enough to matter."""
    votes, competence = method.pool_.outputs(X).votes, selection.competence
    if id in ONE_MEMBER:
        best = competence >= competence.max(axis=1, keepdims=True) - 1e-9
        return np.array([len(set(row[tied])) > 1 for row, tied in zip(votes, best, strict=True)])
    if id not in ("des-mi", "des-knn", "des-clustering"):
        return np.zeros(len(X), dtype=bool)
    # DESlib's sort is unstable, so try many orders of the tied members.
    n, size, rng = selection.n_selected[0], votes.shape[1], np.random.default_rng(0)
    faults = id != "des-mi" and np.array(
        [method.explain(X, i).evidence.columns["Double faults"] for i in range(len(X))]
    )
    unsettled = np.zeros(len(X), dtype=bool)
    for _ in range(300):
        chosen = top_mask(competence + 1e-9 * rng.random(size), n if id == "des-mi" else size // 2)
        if id != "des-mi":
            chosen = top_mask(np.where(chosen, 1e-9 * rng.random(size) - faults, -99), n)
        tallies = np.array([(chosen & (votes == c)).sum(axis=1) for c in range(len(selection.classes))])
        unsettled |= tallies.argmax(axis=0) != selection.labels
    return unsettled


def compare_labels(id, method, peer, X):
    selection = method.select(X)
    left_out = selection.tied | hangs_on_a_tie(id, method, selection, X)
    if id in (*ONE_MEMBER, "knora-u", "knop"):  # the others fall back on the whole pool in DESlib too
        left_out |= selection.decided_by == "pool"
    # DESlib makes no selection where the pool is unanimous, so it hands nothing to k-NN there.
    left_out |= (selection.decided_by == "knn") & (np.ptp(method.pool_.outputs(X).votes, axis=1) == 0)
    assert (selection.labels == peer.predict(X))[~left_out].all()
    return left_out.mean()


@pytest.mark.parametrize("id", DESLIB)
def test_labels_agree_where_no_tie_or_fallback_decides(id, case):
    share = compare_labels(id, *both(id, case), case[3])
    # With k = 7 and few neighbours of one class, many members score exactly 1.
    assert share <= (0.65 if id in ("lca", "mla") else 0.25 if id in ONE_MEMBER else 0.08)


@pytest.mark.parametrize("id", ["knora-u", "des-p", "ola"])
@pytest.mark.parametrize(
    ("theirs", "ours"),
    [({"DFP": True}, {"frienemy": True}), ({"with_IH": True, "IH_rate": 0.3}, {"knn_below": 0.3})],
    ids=["frienemy", "hand-off"],
)
def test_options_agree(id, theirs, ours, case):
    method, peer = both(id, case, theirs, **ours)
    assert (method.select(case[3]).weights != both(id, case)[0].select(case[3]).weights).any()
    assert compare_labels(id, method, peer, case[3]) <= 0.5


@pytest.mark.parametrize("id", ["knora-e", "knora-u", "des-p"])
def test_soft_voting_agrees(id, case):
    assert compare_labels(id, *both(id, case, {"voting": "soft"}, voting="soft"), case[3]) <= 0.1


def test_the_manuals_table_has_all_of_deslibs_names_and_only_real_ones_of_ours():
    rows = [
        line.split("|")[1:3] for line in (ROOT / "docs/library.md").read_text("utf-8").splitlines() if "| `" in line
    ]
    classes = DESLIB | {"best": static.SingleBest, "best-n": static.StaticSelection}
    classes |= {"stacking": static.StackedClassifier, "oracle": static.Oracle}
    ids = {cls.__name__: id for id, cls in classes.items()}
    params = {name for cls in classes.values() for name in cls().get_params()}
    listed = []
    for their_cell, our_cell in rows:
        theirs = re.findall("`(.*?)`", their_cell)
        ours = theirs if "The same" in our_cell else re.findall("`(.*?)`", our_cell)
        listed += theirs
        if theirs[0] in ids:
            assert ours == [method_spec(ids[name]).id for name in theirs]
        elif ours == ["ds.workers"]:
            assert callable(ds.workers)
        for name, our_name in zip(theirs, ours, strict=False):
            if name in params and our_name != "ds.workers":
                having = [id for id, cls in classes.items() if name in cls().get_params() and id in ds.METHODS]
                assert all(our_name in ds.make_method(id).get_params() for id in having), name
    assert sorted(listed) == sorted([*ids, *params])
