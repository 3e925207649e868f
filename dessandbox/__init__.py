"""Dynamic ensemble selection that shows which classifiers it picks, and why."""

from dessandbox.data.catalog import load_dataset
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading import read_dataset
from dessandbox.data.reading.target import UnclearTargetError
from dessandbox.data.splitting import Split, split, subsample
from dessandbox.errors import UserError
from dessandbox.experiment.trial import Trial
from dessandbox.losses import minimizers
from dessandbox.methods.base import Method
from dessandbox.methods.registry import METHODS, make_method
from dessandbox.methods.selection import Explanation, Selection
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import RECIPES, build_pool
from dessandbox.work import progress, workers

__version__ = "0.1.0"

__all__ = [
    "METHODS",
    "RECIPES",
    "DataError",
    "Dataset",
    "Explanation",
    "Method",
    "Outputs",
    "Pool",
    "Selection",
    "Split",
    "Trial",
    "UnclearTargetError",
    "UserError",
    "build_pool",
    "load_dataset",
    "make_method",
    "minimizers",
    "progress",
    "read_dataset",
    "split",
    "subsample",
    "workers",
]
