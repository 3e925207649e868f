"""Does a better search of the chain give a better vote? Run: python -m benchmarks.searches

Five ways to read one chain, on the small shipped sets. Each set's figures are means over its splits.
"""

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

import dessandbox as ds
from dessandbox.methods.multilabel.inspection import Inspection

SETS = ("sonar", "ionosphere", "liver_disorders", "glass", "wine", "vote", "iris", "penguins")
POOLS = ("local-linear", "first-generation")
METHODS = ("chade", "chade:inference=beam", "chade:inference=epsilon", "pcc-des", "pcc-des:inference=refined")
SEEDS = 5


def measure(data: str, pool: str, seed: int) -> pd.DataFrame:
    """Each method's accuracy, and the mean probability and task risk that the chain gives its sets."""
    trial = ds.Setup(data, pool, seed=seed).trial()
    outcomes = [trial.run(method) for method in METHODS]
    inspection = Inspection(outcomes[-1].method, trial.test)
    sets = np.stack([outcome.selection.weights > 0 for outcome in outcomes], axis=1)
    return pd.DataFrame(
        {
            "probability": np.mean([inspection.probabilities(row, own) for row, own in enumerate(sets)], axis=0),
            "risk": np.mean([inspection.risks(row, own) for row, own in enumerate(sets)], axis=0),
            "accuracy": [outcome.accuracy for outcome in outcomes],
        },
        index=METHODS,
    )


if __name__ == "__main__":
    for pool in POOLS:
        by_set = pd.concat({data: sum(measure(data, pool, seed) for seed in range(SEEDS)) / SEEDS for data in SETS})
        table, accuracy = by_set.groupby(level=1, sort=False).mean(), by_set.accuracy.unstack()
        leads = accuracy.rsub(accuracy["pcc-des"], axis="index").round(9)
        table["PCC-DES ahead"], table["behind"] = (leads > 0).sum(), (leads < 0).sum()
        table["Wilcoxon p"] = leads.apply(lambda lead: wilcoxon(lead).pvalue if lead.any() else np.nan)
        print(f"{pool}, {len(SETS)} sets, {SEEDS} splits each\n{table.round(3).to_string()}\n", flush=True)
