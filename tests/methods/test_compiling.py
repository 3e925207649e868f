"""A method's time never includes Numba's."""

import subprocess
import sys

import pytest

# Numba takes this lock both to compile a kernel and to load one from its cache.
SCRIPT = """
import sys, types
from numba.core import event
import dessandbox as ds
import dessandbox.experiment.trial as module

with event.install_recorder("numba:compiler_lock") as recorder:
    module.time = types.SimpleNamespace(perf_counter=lambda: len(recorder.buffer))
    trial = ds.Setup("iris", sys.argv[1], size=5).trial()
    specs = [*sys.argv[2:], *ds.METHODS, "pcc-des:meta_features=rbf:inference=refined", "uwddiv:start=random:w=1"]
    print([spec for spec in specs if trial.run(spec).seconds], len(recorder.buffer) > 0)
"""


@pytest.mark.parametrize(("pool", "first"), [("bagged-stumps", "pcc-des"), ("bagged-perceptrons", "knop")])
def test_kernels_are_ready_before_the_clock_starts(pool, first):
    assert subprocess.check_output([sys.executable, "-c", SCRIPT, pool, first], text=True).strip() == "[] True"
