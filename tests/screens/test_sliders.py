"""A slider's frame holds the very frames that its values have by themselves."""

import itertools

import pytest

import dessandbox as ds
from dessandbox.experiment.spec import Spec
from dessandbox.params import as_text
from dessandbox.screens.stage import controls, sliders
from dessandbox.screens.stage.frames import content, frame
from dessandbox.screens.stage.packing import pack
from tests.stages import unpack

SLIDERS = [(id, param) for id in ds.METHODS for param in controls.on_stage(Spec(id)) if param.numeric]


@pytest.fixture(scope="module")
def scene():
    return ds.explore("blobs:rows=200:noise=1", pool="mixed", size=10).cached


def set_pace(monkeypatch, seconds):
    """Each frame seems to take this long."""
    monkeypatch.setattr(sliders, "thread_time", itertools.count(0, seconds).__next__)


def assert_same_frames(scene, kind, spec, name, values, place):
    """The keys are spelled as web/stage/lookup.js does."""

    def spelled(params):
        return ":".join([spec.id, *(f"{name}={as_text(value)}" for name, value in params.items())])

    params = spec.full().params
    others = {other: value for other, value in params.items() if other != name}
    sent = content(scene, f"slider|{name}|{','.join(map(as_text, values))}|{kind}|{spelled(others)}|{place}")["frames"]
    keys = [f"{kind}|{spelled(params | {name: value})}|{place}" for value in values]
    assert list(sent) == [f"votes|{place}", *keys]
    assert [pack(one) for one in sent.values()] == [frame(scene, key) for key in sent]


@pytest.mark.parametrize(("id", "param"), SLIDERS, ids=[f"{id}-{param.name}" for id, param in SLIDERS])
def test_every_methods_slider(scene, monkeypatch, id, param):
    set_pace(monkeypatch, 0)
    stops = controls.stops(param, param.default)
    assert_same_frames(scene, "answers", Spec(id), param.name, [stops[0], stops[len(stops) // 2], stops[-1]], "at-5")


@pytest.mark.parametrize(
    ("kind", "id", "name"), [("search", "uwddiv", "w"), ("search", "uwddiv", "k"), ("chain|4|0.01", "pcc-des", "C")]
)
def test_whole_sliders_of_the_other_pages_at_a_point_between_the_rows(scene, monkeypatch, kind, id, name):
    set_pace(monkeypatch, 0)
    param = Spec(id).described[name]
    assert_same_frames(scene, kind, Spec(id), name, controls.stops(param, param.default), "at-5@0:0.25,1:0.5")


@pytest.mark.parametrize(("seconds", "n_frames"), [(0.009, 31), (0.04, 4), (1, 1)])
def test_a_slider_ends_early_if_its_values_are_slow(scene, monkeypatch, seconds, n_frames):
    set_pace(monkeypatch, seconds)
    values = ",".join(map(str, range(1, 31)))
    assert len(unpack(frame(scene, f"slider|k|{values}|answers|ola|at-5"))["frames"]) == n_frames


@pytest.mark.parametrize(
    "key",
    [
        *(f"slider|k|{values}|answers|ola|at-0" for values in ("", "0", "1,99999", "a", ",".join(["1"] * 65))),
        *(f"slider|k|1|answers|ola|{place}" for place in ("cells", "rows-0", "at-999")),
        *("slider|w|1|answers|ola|at-0", "slider|k|1|nope|ola|at-0", "slider|k|1|answers|knn|at-0", "slider|k|1"),
        "slider|n_samples|10000000|answers|pcc-des|at-0",
    ],
)
def test_a_key_that_is_malformed_or_beyond_the_limits_of_links_is_refused(scene, monkeypatch, key):
    set_pace(monkeypatch, 0)
    with pytest.raises(ds.UserError):
        frame(scene, key)
