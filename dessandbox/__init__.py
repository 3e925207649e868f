"""Dynamic ensemble selection that shows which classifiers it picks, and why."""

from dessandbox.arrays import top_mask
from dessandbox.benchmarking import run_study
from dessandbox.data.catalog import load_dataset, register_dataset
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.reading.target import UnclearTargetError
from dessandbox.data.splitting import Split, split, subsample
from dessandbox.data.tables import read_dataset
from dessandbox.errors import UserError
from dessandbox.experiment.outcome import Outcome
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.trial import Trial
from dessandbox.experiment.verdict import Verdict
from dessandbox.exploration import explore
from dessandbox.losses import minimizers
from dessandbox.methods import words
from dessandbox.methods.base import Method, param
from dessandbox.methods.cost.cascade import Cascade
from dessandbox.methods.cost.router import Router
from dessandbox.methods.diversity.variants import (
    DistantDiversity,
    GlobalDiversity,
    LocalDiversity,
    StaticDiversity,
    WeightedDistantDiversity,
)
from dessandbox.methods.evidence import Evidence, LabelModel, Neighbourhood, WeightParts
from dessandbox.methods.gate.method import Gate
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
from dessandbox.methods.measures import MEASURES
from dessandbox.methods.memory import Needs, Shape
from dessandbox.methods.multilabel.ibep import IbepClr, IbepMlKnn
from dessandbox.methods.multilabel.marginal import BinaryRelevance, PrecisionMinimizer
from dessandbox.methods.multilabel.pcc import Chade, PccDes
from dessandbox.methods.multilabel.powerset import LabelPowerset
from dessandbox.methods.registry import (
    DIVERSITY,
    MANY,
    METHODS,
    MULTILABEL,
    ONE,
    PLUGIN,
    STATIC,
    make_method,
    register,
    register_rival,
)
from dessandbox.methods.selection import Explanation, Selection, Weighing
from dessandbox.methods.static.best import Best, BestN, WholePool
from dessandbox.methods.static.best_ensemble import BestEnsemble
from dessandbox.methods.static.greedy import Greedy
from dessandbox.params import Param
from dessandbox.plugins import load_plugin
from dessandbox.pool.building import build_pool
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.plan import Draw, Plan
from dessandbox.pool.pool import Pool
from dessandbox.pool.recipes import RECIPES, register_recipe
from dessandbox.scene import Scene
from dessandbox.studies.loading import load_results
from dessandbox.studies.results import Results
from dessandbox.version import __version__
from dessandbox.work import progress, workers

__all__ = [
    "DIVERSITY",
    "MANY",
    "MEASURES",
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
    "Cascade",
    "Chade",
    "DataError",
    "Dataset",
    "DesClustering",
    "DesKl",
    "DesKnn",
    "DesMi",
    "DesPerformance",
    "DistantDiversity",
    "Draw",
    "Evidence",
    "Explanation",
    "Exponential",
    "Gate",
    "GlobalDiversity",
    "Greedy",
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
    "Outcome",
    "Outputs",
    "OverallLocalAccuracy",
    "Param",
    "PccDes",
    "Plan",
    "Pool",
    "PrecisionMinimizer",
    "RandomizedReference",
    "Rank",
    "Region",
    "Results",
    "Router",
    "Scene",
    "Selection",
    "Setup",
    "Shape",
    "Split",
    "StaticDiversity",
    "Trial",
    "UnclearTargetError",
    "UserError",
    "Verdict",
    "Weighing",
    "WeightParts",
    "WeightedDistantDiversity",
    "WholePool",
    "__version__",
    "build_pool",
    "explore",
    "load_dataset",
    "load_plugin",
    "load_results",
    "make_method",
    "minimizers",
    "param",
    "progress",
    "read_dataset",
    "register",
    "register_dataset",
    "register_recipe",
    "register_rival",
    "run_study",
    "split",
    "subsample",
    "top_mask",
    "words",
    "workers",
]
