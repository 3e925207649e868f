"""What is sent to the browser is what the methods computed."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

import dessandbox as ds
from dessandbox.experiment import geometry
from dessandbox.experiment.spec import Spec
from dessandbox.params import Param
from dessandbox.screens.stage import controls
from dessandbox.screens.stage.frames import frame
from dessandbox.screens.stage.packing import pack, rounded
from tests import plain
from tests.stages import unpack


@pytest.fixture(scope="module")
def scene():
    return ds.explore("blobs:rows=200:noise=1", pool="mixed", size=10).cached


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
    sent, selection = unpack(frame(scene, f"answers|{spec.full()}|rows-0")), scene.selection(spec)
    assert (sent["selected"] == (selection.weights > 0).ravel()).all()
    assert (scene.classes[sent["label"]] == selection.labels).all()
    assert sent["competence"] == pytest.approx(selection.competence.ravel(), rel=0.006, abs=1e-11)
    for row in (0, len(rows) - 1):
        assert sent["sentences"][sent["summary"][row]] == scene.method(spec).explain(rows, row).evidence.summary
    assert unpack(frame(scene, f"score|accuracy|{spec.full()}"))["value"] == scene.outcome(spec).accuracy


def test_the_background_agrees_with_the_cells_that_the_pointer_shows(scene):
    paint, cells = (unpack(frame(scene, key)) for key in ("paint|ola", "answers|ola|cells"))
    assert (paint["label"] == cells["label"]).all() and (paint["selected"] == cells["selected"]).all()


@pytest.mark.parametrize("method", ["knora-e", "uwddiv", "pcc-des"])
def test_a_cell_shows_what_a_click_on_its_centre_computes(scene, method):
    cells, members = unpack(frame(scene, f"answers|{method}|cells")), len(scene.pool)
    for cell in range(0, len(scene.plane.grid), 191):
        x, y = scene.plane.grid[cell]
        clicked = unpack(frame(scene, f"answers|{method}|at-0@0:{x},1:{y}"))
        assert (clicked["selected"] == cells["selected"].reshape(-1, members)[cell]).all()
        assert clicked["label"][0] == cells["label"][cell]


def test_only_the_page_that_draws_a_searchs_path_is_sent_it(scene):
    ends, whole = (unpack(frame(scene, f"{kind}|uwddiv:w=0.3|at-5"))["lists"] for kind in ("answers", "search"))
    path = whole["objective"]["values"]
    assert len(path) == whole["swaps"]["values"][0] + 1 > 2 and "steps" not in ends
    assert ends["objective"]["values"].tolist() == [path[0], path[-1]]


def test_the_chains_frame_holds_what_chade_and_pcc_des_select_and_each_sets_exact_risk():
    scene, row = ds.explore("p2:rows=200", pool="local-linear", size=7).cached, 11
    specs = ["chade", "chade:inference=beam:beam_width=2", "chade:inference=epsilon:epsilon=0.05", "pcc-des"]
    methods = [scene.trial.fitted(f"{spec}:order=best-first") for spec in specs]
    chain, x = methods[0].chain_, methods[0].design(scene.trial.test)[row]
    joint = {y: plain.joint_probability(chain, x, y) for y in product((0, 1), repeat=7)}
    risks = {h: sum(p * plain.task_loss(h, y) for y, p in joint.items()) for h in joint}
    explained = [method.explain(scene.trial.test, row) for method in methods]
    sets = [tuple(one.selected[chain.order] * (one.decided_by == "selection")) for one in explained]
    lists = unpack(frame(scene, "chain|2|0.05|pcc-des:order=best-first|rows-0"))["lists"]
    sent = {name: np.split(one["values"], one["lengths"].cumsum(dtype=int))[row] for name, one in lists.items()}

    assert len(set(sets)) > 1 and sent["setSizes"][:4].tolist() == list(map(sum, sets))
    assert sent["leaves"][:4].tolist() == [np.dot(h[:4], [8, 4, 2, 1]) for h in sets]
    assert sent["probabilities"][:4] == pytest.approx([joint[h] for h in sets], rel=0.006)
    assert sent["risks"] == pytest.approx([*map(risks.get, sets), min(risks.values())], abs=0.0006)
    assert sent["tree"][-16:] == pytest.approx(np.reshape([*joint.values()], (16, -1)).sum(axis=1), abs=0.0006)
    drawn = explained[-1].evidence.candidates[:, chain.order]
    assert sent["drawn"].tolist() == np.bincount(drawn[:, :4] @ [8, 4, 2, 1], minlength=16).tolist()
    assert (sent["samples"] == drawn[:200].ravel()).all()
    assert sent["fails"].tolist() == [plain.task_loss(np.array(sets[-1], int), y) for y in drawn[:200]]


BAD_KEYS = [
    *("", "|", "nope", "info|1", "plane", "plane|0", "plane|0,99", "table|", "table|99", "table|-1"),
    *("votes|", "votes|nope-0", "votes|rows-9", "votes|rows-", "votes|at-999", "votes|at-0@0:nan", "votes|at-0@9:1"),
    *(f"score|accuracy|{spec}" for spec in ("", "nope", "oracle", "ola:k", "ola:k=0", "ola:k=99999", "ola:w=1")),
    *("score|ola", "score|nope|ola", "baseline|nope|knn", "chain|4|0.01|ola|at-0", "chain|4|0.01|pcc-des|cells"),
    *("chain|0|0.01|pcc-des|at-0", "chain|99999|0.01|pcc-des|at-0", "chain|4|nan|pcc-des|at-0"),
    *("answers|pcc-des:n_samples=10000000|at-0", "paint|uwddiv:n_steps=1000000000", "baseline|f1|knn:k=nan"),
]


@pytest.mark.parametrize("key", BAD_KEYS)
def test_a_key_that_is_malformed_or_beyond_the_limits_of_links_is_refused(scene, key):
    with pytest.raises(ds.UserError):
        frame(scene, key)


@pytest.mark.parametrize("key", ["boundaries", "votes|cells", "paint|ola", "answers|ola|cells"])
def test_only_a_flat_map_has_cells(key):
    with pytest.raises(ds.UserError, match="two numeric columns"):
        frame(ds.explore("iris", size=2).cached, key)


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
    scene = ds.explore("p2", pool="local-linear").cached
    assert {len(geometry.boundary(scene, member)) for member in range(len(scene.pool))} <= {0, 3}


def test_a_member_comes_in_by_a_tie_only_in_place_of_an_equal_one_that_left():
    scene = ds.explore("p2", pool="local-linear").cached
    spec, marked = Spec.parse("uwddiv:w=0.3:metric=euclidean"), 0
    sent = unpack(frame(scene, f"answers|{spec.full()}|rows-0"))["lists"]["tiedEntrants"]["values"].reshape(200, -1)
    for tied, why in zip(sent, scene.method(spec).explain_each(scene.trial.test), strict=True):
        accuracy, start = why.competence.round(9), why.evidence.start
        came, left = Counter(accuracy[why.selected & ~start]), Counter(accuracy[start & ~why.selected])
        assert Counter(accuracy[tied]) == came & left and not (tied & (start | ~why.selected)).any()
        marked += tied.sum()
    assert marked > 0 and not sent[20, [3, 12]].any()


def test_where_a_member_wins_outright_does_not_depend_on_the_order_of_the_pool():
    scene = ds.explore("p2:rows=300", pool="local-linear", size=8).cached
    models = {name: member.estimator for name, member in zip(scene.pool.names, scene.pool.members, strict=True)}
    rows, labels, found = scene.parts.X_train.to_numpy(), scene.parts.y_train.to_numpy(), []
    for step in (1, -1):
        own = ds.explore(rows, (labels == "B") * 1, pool=dict(list(models.items())[::step])).cached
        for key in ("paint|ola", "answers|ola|cells"):
            sent = unpack(frame(own, key))
            selected, tied = (sent[name].reshape(-1, 8)[:, ::step] for name in ("selected", "inTie"))
            found.append((selected, np.array([selected & ~tied, tied])))
    assert (found[0][0] != found[2][0]).any() and found[0][1].any(axis=(1, 2)).all()
    assert all((standing == found[0][1]).all() for _, standing in found)
