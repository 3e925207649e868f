"""What a scene asks of a server before costly work: a turn, memory, and perhaps a worker. A script gets all at once."""

from collections.abc import Callable
from typing import TypeVar

from dessandbox import work
from dessandbox.data.dataset import Dataset
from dessandbox.data.splitting import Split
from dessandbox.experiment.memory import method_bytes, pool_bytes
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import Spec, display_name
from dessandbox.experiment.trial import Trial
from dessandbox.methods.memory import Shape

T = TypeVar("T")

SMALL = 150_000  # rows times members and features


def admit_method(trial: Trial, n_classes: int, spec: Spec, instances: int) -> None:
    """Wait for a turn, and for the memory to run the method on this many instances."""
    name = display_name(spec.id)
    work.report(f"Running {name}", 0, 1)
    n_features = trial.parts.X_val.shape[1]
    shape = Shape(len(trial.val), instances, len(trial.pool), n_classes, n_features)
    work.supervisor.claim(method_bytes(spec, shape), name, "Lower the members, the rows to use or the validation share")


def admit_second_split(setup: Setup, parts: Split) -> None:
    """Wait for the memory to build the pool once more, on these parts."""
    work.supervisor.claim(pool_bytes(setup, parts), "A second split", "Lower the members or the rows to use")


def offload_if_small(setup: Setup, data: Dataset, function: Callable[[], T], what: str) -> T:
    """Call `function`. A busy server may do so in a worker, where it cannot be stopped, so only for a small scene."""
    n_rows, n_features = data.X.shape
    is_small = setup.size is not None and not setup.cross_fit and n_rows * (setup.size + n_features) <= SMALL
    return work.supervisor.run(function, what) if is_small else function()
