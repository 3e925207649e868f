"""Choosing the test row that a page opens on."""

import numpy as np

from dessandbox.arrays import Floats, first_best, ranking
from dessandbox.experiment.cached_scene import WHOLE_POOL, CachedScene, cached
from dessandbox.experiment.comparison import fixes_and_breaks
from dessandbox.experiment.geometry import points
from dessandbox.experiment.spec import Spec
from dessandbox.methods.multilabel.inspection import Inspection
from dessandbox.methods.multilabel.pcc import BEAM_WIDTH, PccDes

MAX_INSPECTED = 40  # rows, since a risk takes thousands of samples


@cached
def opening_row(scene: CachedScene) -> int:
    """The test row to open on: one where a handful of members overturn a clear, wrong majority."""
    if scene.setup.off:
        return opening_row(scene.whole)  # the instance stays while members are switched
    knora = scene.adapted(Spec("knora-e"))
    fixed, _ = fixes_and_breaks(scene.outcome(knora), scene.outcome(WHOLE_POOL))
    # Criteria, by priority.
    criteria = [
        20 * fixed,  # selection corrects the vote
        scene.selection(knora).competence.max(axis=1),  # with members that are right on many neighbours
        4 * scene.selection(WHOLE_POOL).proba.max(axis=1),  # against a clear majority
        -3 * _off_centre(scene),  # with room for the neighbours on the map
        -np.abs(np.log(scene.selection(knora).n_selected / 6)),  # by about six members, few enough to follow
    ]
    return int(first_best(np.sum(criteria, axis=0)))


@cached
def contested_row(scene: CachedScene, spec: Spec) -> int:
    """The test row to open a search on: its members agree nearby, and w changes who they are."""
    if scene.setup.off:
        return contested_row(scene.whole, spec)
    spec = scene.adapted(spec)
    mixed, accurate = scene.selection(spec), scene.selection(spec.but(w=0.9))
    swapped = (mixed.weights > accurate.weights).sum(axis=1)
    criteria = [
        10 * (swapped > 0),  # w matters here
        10 * np.average(mixed.competence, axis=1, weights=mixed.weights),  # the members are right nearby
        -3 * _off_centre(scene),
        0.3 * swapped,  # the more swaps, the more there is to see
    ]
    return int(first_best(np.sum(criteria, axis=0)))


@cached
def chain_row(scene: CachedScene) -> int:
    """The test row to open the chain on: the likeliest set votes wrongly, and PCC-DES's, with less risk, rightly."""
    if scene.setup.off:
        return chain_row(scene.whole)
    spec, trial = Spec("pcc-des"), scene.trial
    method = scene.method(spec)
    assert isinstance(method, PccDes)
    inspection, chosen = Inspection(method, trial.test), scene.selection(spec).weights > 0
    likeliest = [inspection.searched("greedy"), inspection.searched("beam", BEAM_WIDTH.default)]
    right = trial.test.right(trial.y_test)
    criteria = [
        10 * scene.outcome(spec).right,
        *(2 * (2 * (sets & right).sum(axis=1) <= sets.sum(axis=1)) for sets in likeliest),  # their majority fails
        -0.1 * _off_centre(scene),
    ]
    merits = np.sum(criteria, axis=0)
    rows = ranking(merits)[:MAX_INSPECTED]
    risks = np.array([inspection.risks(row, np.array([sets[row] for sets in (chosen, *likeliest)])) for row in rows])
    risk_saved = risks[:, 1:].min(axis=1) - risks[:, 0]
    return int(rows[first_best(merits[rows] + risk_saved)])


def _off_centre(scene: CachedScene) -> Floats:
    return np.abs(scene.plane.share(points(scene, scene.plane.columns, "test")) - 0.5).max(axis=1)
