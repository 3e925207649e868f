"""What the router and the cascade save. Run: python -m benchmarks.costs [MMLU_FILE]

MMLU_FILE has seven language models' answers to questions of MMLU-Pro (TIGER-AI-Lab), in the columns of `BILLIONS`,
beside `question`, `category` and `answer`. The tables' costs are round figures that we chose, not timings.
"""

import sys
import warnings

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import dessandbox as ds

TABLES = ("spambase", "segment", "vehicle")
TABLE_COSTS = {"tree": 1, "line": 2, "forest": 50}
BILLIONS = {  # of active parameters
    "phi3_mini": 3.8,
    "mathstral_7b": 7,
    "llama31_8b": 8,
    "mixtral": 13,
    "yi_34b": 34,
    "llama31_70b": 70,
    "qwen_110b": 110,
}


def table_scene(name):
    models = {
        "tree": DecisionTreeClassifier(max_depth=4),
        "line": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        "forest": RandomForestClassifier(100),
    }
    return ds.explore(name, pool=models, costs=TABLE_COSTS)


def mmlu_scene(path):
    answers = pd.read_csv(path)[["question", "category", "answer", *BILLIONS]]
    pool = ds.Pool.from_columns(list(BILLIONS))
    return ds.explore(answers, "answer", pool=pool, costs=BILLIONS, reading={"types": {"question": "text"}})


def measure(name, scene):
    table = scene.compare(["best", "router", "cascade"])
    print(f"\n{name}, {len(scene.trial.test):,} test rows")
    for method, row in table.iterrows():
        print(f"  {method}: {row.accuracy:.1%} at {row.cost / table.cost['best']:.0%} of the best member's cost")
    print(" ", scene.cached.saving("accuracy", None), flush=True)


def main(mmlu_file=None):
    measure("sentences", ds.explore("sentences"))
    for name in TABLES:
        measure(name, table_scene(name))
    if mmlu_file:
        measure("MMLU-Pro", mmlu_scene(mmlu_file))


if __name__ == "__main__":
    with ds.workers(1), warnings.catch_warnings(action="ignore", category=UserWarning):
        main(*sys.argv[1:])
