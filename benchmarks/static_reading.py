"""Is the distant-diversity paper's w = 1 column a static ensemble? Run: python -m benchmarks.static_reading FOLDER ...

It sets the paper's columns against each other, and then ours, from the shipped study and from any other folders.
This makes a folder with SVMs that overfit more:

    dessandbox benchmark --preset distant-diversity --pool subspace-svms:overfit=16 --size 200 --repeats 3 \\
        --methods uwddiv:w=1,uwddiv:w=0.9,best-ensemble,knn:k=13:metric=ptm --out results/overfit

On splice, that pool matches the paper for Best Ens and w = 1, but not for w = 0.9. Only k-NN gets as high as that.
"""

import sys

import pandas as pd

import dessandbox as ds
from dessandbox.studies.presets import SHIPPED

COLUMNS = {"uwddiv:w=1": "w = 1", "uwddiv:w=0.9": "w = 0.9", "best-ensemble": "Best Ens", "knn:k=13:metric=ptm": "k-NN"}
# Yaşar Sağlam and Street, Tables 2 and 4, in the order of their ten data sets.
PAPER = {
    "w = 1": [0.765, 0.845, 0.977, 0.765, 0.714, 0.933, 0.646, 0.788, 0.566, 0.971],
    "w = 0.9": [0.805, 0.849, 0.973, 0.757, 0.729, 0.937, 0.696, 0.846, 0.777, 0.973],
    "Best Ens": [0.764, 0.850, 0.974, 0.762, 0.712, 0.935, 0.664, 0.779, 0.566, 0.971],
    "k-NN": [0.798, 0.853, 0.976, 0.750, 0.729, 0.934, 0.687, 0.820, 0.771, 0.974],
}


def describe(name, means):
    print(f"{name}: means {means.mean().round(3).to_dict()}")
    for a, b in (("w = 1", "Best Ens"), ("w = 1", "w = 0.9"), ("w = 0.9", "Best Ens"), ("w = 0.9", "k-NN")):
        print(f"  {a} and {b} are {(means[a] - means[b]).abs().mean():.3f} apart on a data set")


if __name__ == "__main__":
    describe("The paper", pd.DataFrame(PAPER))
    for folder in (SHIPPED / "distant-diversity", *sys.argv[1:]):
        means = ds.load_results(folder).table().pivot_table("accuracy", "dataset", "spec")
        describe(folder, means[list(COLUMNS)].rename(columns=COLUMNS))
