"""Dynamic ensemble selection that shows which classifiers it picks, and why."""

from dessandbox.arrays import top_mask
from dessandbox.data.catalog import load_dataset
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading import read_dataset
from dessandbox.data.reading.target import UnclearTargetError
from dessandbox.data.splitting import Split, split, subsample
from dessandbox.errors import UserError
from dessandbox.experiment.trial import Trial
from dessandbox.losses import minimizers
from dessandbox.methods import words
from dessandbox.methods.base import Method, param
from dessandbox.methods.diversity.variants import (
    DistantDiversity,
    GlobalDiversity,
    LocalDiversity,
    StaticDiversity,
    WeightedDistantDiversity,
)
from dessandbox.methods.evidence import Evidence, LabelModel, Neighbourhood
from dessandbox.methods.local.accuracy import DesMi, DesPerformance
from dessandbox.methods.local.base import Judgement, LocalMethod, Region
from dessandbox.methods.local.diverse import DesClustering, DesKnn
from dessandbox.methods.local.knora import Knop, KnoraEliminate, KnoraUnion
from dessandbox.methods.local.meta_des import MetaDes
from dessandbox.methods.local.potential import DesKl, Exponential, Logarithmic, MinimumDifference, RandomizedReference
from dessandbox.methods.local.single import (
    APosteriori,
    APriori,
    LocalClassAccuracy,
    ModifiedLocalAccuracy,
    MultipleClassifierBehaviour,
    OverallLocalAccuracy,
    Rank,
)
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.multilabel.ibep import IbepClr, IbepMlKnn
from dessandbox.methods.multilabel.marginal import BinaryRelevance, PrecisionMinimizer
from dessandbox.methods.multilabel.pcc import Chade, PccDes
from dessandbox.methods.multilabel.powerset import LabelPowerset
from dessandbox.methods.registry import DIVERSITY, MANY, METHODS, MULTILABEL, ONE, PLUGIN, STATIC, make_method, register
from dessandbox.methods.selection import Explanation, Selection, Weighing
from dessandbox.methods.static.best import Best, BestN, WholePool
from dessandbox.methods.static.best_ensemble import BestEnsemble
from dessandbox.params import Param
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import RECIPES, build_pool
from dessandbox.work import progress, workers

__version__ = "0.1.0"

__all__ = [
    "DIVERSITY",
    "MANY",
    "METHODS",
    "MULTILABEL",
    "ONE",
    "PLUGIN",
    "RECIPES",
    "STATIC",
    "APosteriori",
    "APriori",
    "Best",
    "BestEnsemble",
    "BestN",
    "BinaryRelevance",
    "Chade",
    "DataError",
    "Dataset",
    "DesClustering",
    "DesKl",
    "DesKnn",
    "DesMi",
    "DesPerformance",
    "DistantDiversity",
    "Evidence",
    "Explanation",
    "Exponential",
    "GlobalDiversity",
    "IbepClr",
    "IbepMlKnn",
    "Judgement",
    "Knop",
    "KnoraEliminate",
    "KnoraUnion",
    "LabelModel",
    "LabelPowerset",
    "LocalClassAccuracy",
    "LocalDiversity",
    "LocalMethod",
    "Logarithmic",
    "MetaDes",
    "Method",
    "MinimumDifference",
    "ModifiedLocalAccuracy",
    "MultipleClassifierBehaviour",
    "Needs",
    "Neighbourhood",
    "Outputs",
    "OverallLocalAccuracy",
    "Param",
    "PccDes",
    "Pool",
    "PrecisionMinimizer",
    "RandomizedReference",
    "Rank",
    "Region",
    "Selection",
    "Shape",
    "Split",
    "StaticDiversity",
    "Trial",
    "UnclearTargetError",
    "UserError",
    "Weighing",
    "WeightedDistantDiversity",
    "WholePool",
    "build_pool",
    "load_dataset",
    "make_method",
    "minimizers",
    "param",
    "progress",
    "read_dataset",
    "register",
    "split",
    "subsample",
    "top_mask",
    "words",
    "workers",
]
