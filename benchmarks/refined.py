"""Does refining PCC-DES's winner lower its risk on fresh samples? Run: python -m benchmarks.refined"""

import numpy as np

import dessandbox as ds
from dessandbox.experiment.spec import Spec
from dessandbox.methods.multilabel.inspection import Inspection, risk

CASES = [
    ("p2", "local-linear"),
    *((data, pool) for data in ("sonar", "ionosphere") for pool in ("first-generation", "second-generation")),
]
SEEDS = 5


def measure(data: str, pool: str, seed: int) -> list[tuple[float, float, float]]:
    """Risk on own samples, risk on fresh ones and accuracy, for sampled and for refined inference."""
    trial = ds.Trial.build(ds.split(ds.load_dataset(data), seed), Spec(pool), seed=seed)
    outcomes = [trial.run(f"pcc-des:inference={inference}") for inference in ("sampled", "refined")]
    risks = []
    for row in range(len(trial.test)):
        inspection = Inspection(outcomes[0].method, trial.test[row])
        samples = inspection.samples, inspection.fresh_samples()
        risks.append([[risk(o.selection.weights[row] > 0, drawn) for drawn in samples] for o in outcomes])
    return [(*means, outcome.accuracy) for means, outcome in zip(np.mean(risks, axis=0), outcomes, strict=True)]


if __name__ == "__main__":
    print("sampled to refined: own risk, fresh risk, accuracy")
    for data, pool in CASES:
        sampled, refined = np.mean([measure(data, pool, seed) for seed in range(SEEDS)], axis=0)
        print(f"{data}, {pool}:", ", ".join(f"{a:.3f} to {b:.3f}" for a, b in zip(sampled, refined, strict=True)))
