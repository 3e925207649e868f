"""What the PCC-DES authors' unshuffled folds do to the paired t-test, and to a file that is sorted by class."""

import numpy as np

import dessandbox as ds
from dessandbox.studies.statistics import t_test
from dessandbox.studies.study import Inputs, Study

PROTOCOLS = ("cv", "cv-unshuffled")
TABLES = 100


def runs(data, protocol, pool="mixed", repeats=5):
    study = Study(("data",), ("best",), (pool,), protocol, repeats).checked()
    for run in study.runs():
        setup = study.setup(run, Inputs({"data": data}))
        yield setup, study.split(setup, run.run)


def gain_of_one_feature(parts):
    """The accuracy of a threshold on the first feature, less that of one on the second."""
    means = parts.raw_train.groupby(parts.y_train).mean().mean()
    first, second = (parts.raw_test > means).eq(parts.y_test, axis="index").mean()
    return first - second


def false_findings():
    """Both features are equally good, so every difference that a test finds is false."""
    for protocol in PROTOCOLS:
        p = []
        for seed in range(TABLES):
            rng = np.random.default_rng(seed)
            y = rng.random(300) < 0.5
            data = ds.Dataset(rng.normal(size=(300, 2)) + 1.5 * y[:, None], y)
            gains = np.array([gain_of_one_feature(parts) for _, parts in runs(data, protocol)])
            p.append([t_test(gains, share) for share in (0, 0.2)])
        paired, corrected = (np.array(p) < 0.05).mean(axis=0)
        print(f"{protocol}: false findings in {paired:.0%} of tables by the paired test, {corrected:.0%} corrected")


def sorted_files():
    for name in ("sonar", "promoters", "ionosphere"):
        data = ds.load_dataset(name)
        changes = (data.y != data.y.shift()).sum() - 1
        for protocol in PROTOCOLS:
            trials = [one.trial(parts) for one, parts in runs(data, protocol, "first-generation:settings=authors", 1)]
            error = np.mean([1 - trial.test.right(trial.y_test).mean() for trial in trials])
            pcc = np.mean([trial.run("pcc-des:intercept=penalised").accuracy for trial in trials])
            print(
                f"{name} (its class changes {changes} times), {protocol}: members' error {error:.3f}, PCC-DES {pcc:.3f}"
            )


if __name__ == "__main__":
    false_findings()
    sorted_files()
