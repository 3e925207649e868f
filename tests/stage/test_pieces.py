"""What is sent to the browser is what the methods computed."""

from collections import Counter

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.experiment.scene import Instance
from dessandbox.experiment.spec import Spec
from dessandbox.params import Param
from dessandbox.stage import controls, live, pieces
from dessandbox.stage.packing import pack, rounded
from tests.stages import unpack


@pytest.fixture(scope="module")
def scene():
    return ds.explore("blobs:rows=200:noise=1", pool="mixed", size=10)


def test_arrays_survive_packing():
    arrays = [
        np.arange(11) % 3 == 0,
        np.array([0, 70_000]),
        np.array([0.1, -np.inf, 0.1]),
        np.float32([1.5]),
        np.array([]),
    ]
    back = unpack(pack({"text": "</script> ✓", "arrays": arrays}))
    assert back["text"] == "</script> ✓"
    assert [array.tolist() for array in back["arrays"]] == [array.tolist() for array in arrays]
    assert rounded([0.85714, 12345.6, 0.00012345, 0, -np.inf]).tolist() == [0.857, 12346, 0.000123, 0, -np.inf]


@pytest.mark.parametrize("text", [*ds.METHODS, "knora-u:voting=soft", "des-kl:knn_below=0.3:frienemy=true"])
def test_a_block_of_rows_holds_each_methods_selection_and_words(scene, text):
    spec, rows = Spec.parse(text), scene.trial.test
    sent, selection = unpack(pieces.explained(spec, 0).packed(scene)), scene.selection(spec)
    assert (sent["selected"] == (selection.weights > 0).ravel()).all()
    assert (scene.classes[sent["label"]] == selection.labels).all()
    assert sent["competence"] == pytest.approx(selection.competence.ravel(), rel=0.006, abs=1e-11)
    for row in (0, len(rows) - 1):
        assert sent["summaries"][sent["summary"][row]] == scene.method(spec).explain(rows, row).evidence.summary
    assert unpack(pack(pieces.score(spec).make(scene)))["accuracy"] == scene.outcome(spec).accuracy


def test_the_background_agrees_with_the_cells_that_the_pointer_shows(scene):
    paint, cells = (unpack(p.packed(scene)) for p in (pieces.paint(Spec("ola")), pieces.explained(Spec("ola"), None)))
    assert (paint["label"] == cells["label"]).all() and (paint["selected"] == cells["selected"]).all()


def test_a_key_names_every_parameter_and_the_nearest_values_come_first(scene):
    staging = live.Staging(Spec.parse("uwddiv:w=0.5:n_steps=5"), Instance(3), scene.plane.columns, "diversity", "grid")
    scores = [piece.key for piece in live.ahead(scene, staging) if piece.key.startswith("score")]
    assert scores[0] == "score|uwddiv:k=13:metric=ptm:n_selected=auto:n_steps=5:start=accurate:voting=hard:w=0.45"
    assert ":k=100:" in scores[-1] and len(set(scores)) == len(scores)


@pytest.mark.parametrize(
    "param",
    [
        *dict.fromkeys(p for info in ds.METHODS.values() for p in info.params.values() if p.numeric),
        *(Param.from_default("own", default) for default in (0, 3, -4, 10**6, 0.0, 1e-7, -2.5, 1e9)),
    ],
    ids=lambda param: f"{param.name}={param.default}",
)
def test_a_slider_has_a_few_valid_stops_with_the_default_among_them(param):
    stops = controls.stops(param, param.default)
    assert param.default in stops and 2 <= len(stops) <= 40
    assert [param.check(stop) for stop in stops] == stops


def test_a_straight_members_boundary_is_one_straight_line():
    scene = ds.explore("p2", pool="local-linear")
    assert {len(scene.boundary(member)) for member in range(len(scene.pool))} <= {0, 3}


def test_a_member_comes_in_by_a_tie_only_in_place_of_an_equal_one_that_left():
    scene = ds.explore("p2", pool="local-linear")
    spec, marked = Spec.parse("uwddiv:w=0.3:metric=euclidean"), 0
    sent = unpack(pieces.explained(spec, 0).packed(scene))["lists"]["tiedEntrants"]["values"].reshape(200, -1)
    for tied, why in zip(sent, scene.method(spec).explain_each(scene.trial.test), strict=True):
        accuracy, start = why.competence.round(9), why.evidence.start
        came, left = Counter(accuracy[why.selected & ~start]), Counter(accuracy[start & ~why.selected])
        assert Counter(accuracy[tied]) == came & left and not (tied & (start | ~why.selected)).any()
        marked += tied.sum()
    assert marked > 0 and not sent[20, [3, 12]].any()


def test_where_a_member_wins_outright_does_not_depend_on_the_order_of_the_pool():
    scene = ds.explore("p2:rows=300", pool="local-linear", size=8)
    models = {name: member.estimator for name, member in zip(scene.pool.names, scene.pool.members, strict=True)}
    rows, labels, found = scene.parts.X_train.to_numpy(), scene.parts.y_train.to_numpy(), []
    for step in (1, -1):
        own = ds.explore(rows, (labels == "B") * 1, pool=dict(list(models.items())[::step]))
        for piece in (pieces.paint(Spec("ola")), pieces.explained(Spec("ola"), None)):
            sent = unpack(piece.packed(own))
            selected, tied = (sent[name].reshape(-1, 8)[:, ::step] for name in ("selected", "inTie"))
            found.append((selected, np.array([selected & ~tied, tied])))
    assert (found[0][0] != found[2][0]).any() and found[0][1].any(axis=(1, 2)).all()
    assert all((standing == found[0][1]).all() for _, standing in found)
