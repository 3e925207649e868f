import pytest

import dessandbox as ds
from dessandbox.experiment import script
from dessandbox.experiment.spec import Spec, method_spec
from dessandbox.screens import setups
from dessandbox.screens.link import Link, Supplied

SETUPS = [
    ds.Setup("moons:rows=200:noise=1.5:imbalance=2", "mixed:families=tree-knn", size=4, seed=3, val_share=0.3),
    ds.Setup("wine", "subspace-svms:overfit=2", size=5, drop_weak=False, max_rows=120),
    ds.Setup("iris", "local-linear", drop_weak=True),
]


def test_equal_settings_make_equal_keys():
    stated = ds.Setup("p2:rows=1000:noise=0", "subspace-svms:overfit=4", size=1000, drop_weak=True, val_share=0.2)
    assert len({stated, ds.Setup("p2", "subspace-svms"), ds.Setup("p2:noise=1", "subspace-svms")}) == 2
    assert len({method_spec("uwddiv:w=0.9:k=13"), Spec("uwddiv"), Spec.of("uwddiv", w=0.5)}) == 2


def test_a_file_counts_by_its_content_and_how_it_is_read(tmp_path):
    path, iris = tmp_path / "mine.csv", ds.load_dataset("iris")
    iris.X.assign(kind=iris.y).to_csv(path, index=False)
    first = ds.Setup(path, reading={"target": "kind", "types": {}})
    assert first == ds.Setup(str(path), reading={"target": "kind"}) != ds.Setup(path)
    assert first == ds.Setup(**first.arguments())
    path.write_text(path.read_text().replace("5.1", "5.2", 1))
    assert first != ds.Setup(path, reading={"target": "kind"})


@pytest.mark.parametrize("setup", SETUPS)
def test_a_link_and_a_script_give_the_same_setup(setup):
    scene = ds.Scene(setup)
    assert setups.setup(Link("explore", setups.hosted_settings(scene), Supplied(hosted=scene))) == setup
    exec(script.whole([script.of_setup(setup)]), names := {})
    assert names["setup"] == setup


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"data": "irsi"}, "neither a file nor one of"),
        ({"data": "iris:noise=1"}, "iris has no parameter 'noise'"),
        ({"data": "iris", "reading": {"target": "x"}}, "target setting is for files"),
        ({"data": "iris", "pool": "trees"}, "no pool recipe named 'trees'"),
        ({"data": "iris", "val_share": 2}, "val_share must be"),
        ({"data": 7}, "must be a name, a path or a Dataset"),
    ],
)
def test_a_bad_setting_is_named(arguments, cause):
    with pytest.raises(ds.UserError, match=cause):
        ds.Setup(**arguments)
