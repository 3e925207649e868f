"""Saved predictions beside deskit: speed and accuracy. Run: pip install deskit; python -m benchmarks.beside_deskit

With --cpu, both get one thread and are timed by processor time, which a busy machine disturbs less.
"""

import sys
import time
import warnings
from functools import partial
from typing import Any

import deskit
import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

import dessandbox as ds
from benchmarks.timing import best_time
from dessandbox.experiment.spec import method_spec

K, SPLITS, MAX_ROWS = 7, 3, 1000
SIZES = ((20_000, 20), (20_000, 4), (500, 20), (500, 4))
SETS = (
    "sonar ionosphere breast_cancer_wisconsin breast_cancer_diagnostic credit_g promoters kr_vs_kp "
    "liver_disorders spambase vote vehicle glass segment wine"
)
OURS = ("gate", "greedy:measure=brier", "ensemble", "best", "knora-u", "knora-e", "ola", "meta-des")
THEIRS = ("DEWSU", "DEWSI", "DEWSV", "DEWSIV", "DEWST", "LWSEU", "LWSEI", "KNORAU", "KNORAE", "KNORAIU", "OLA")

Answers = dict[str, Any]  # each model's labels, or its probabilities


def table(X: Any, answers: Answers) -> tuple[pd.DataFrame, ds.Pool]:
    """The rows with the answers in columns, and the pool that reads them."""
    columns, members = {f"x{place}": column for place, column in enumerate(X.T)}, dict[str, Any]()
    for name, said in answers.items():
        members[name] = name if said.ndim == 1 else {label: f"{name} {label}" for label in range(said.shape[1])}
        columns |= {name: said} if said.ndim == 1 else dict(zip(members[name].values(), said.T, strict=True))
    return pd.DataFrame(columns), ds.Pool.from_columns(members)


def ours(text: str, pool: ds.Pool, val: Any, y: Any, test: Any) -> Any:
    spec = method_spec(text)
    return ds.make_method(spec.id, pool, **spec.params).fit(val, y).predict(test)


def theirs(router: Any, X_val: Any, y: Any, val: Answers, X_test: Any, test: Answers) -> Any:
    router.fit(X_val, y, val)
    return router.predict(X_test, test)


def speed(clock: Any) -> None:
    """Five members' labels for normal rows. Both choose by accuracy on the same number of exact neighbours."""
    rng = np.random.default_rng(0)
    for n, width in SIZES:
        X_val, X_test = rng.normal(size=(2, n, width))
        y = (X_val.sum(axis=1) > 0).astype(int)
        lines = rng.normal(1, 2, size=(5, width))
        val, test = ({f"m{m}": (X @ line > 0).astype(int) for m, line in enumerate(lines)} for X in (X_val, X_test))
        (val_rows, pool), (test_rows, _) = table(X_val, val), table(X_test, test)
        bound = pool.for_rows(val_rows, y)
        asked = bound, bound.outputs(val_rows), y, bound.outputs(test_rows)
        for id, router in (("ola", deskit.OLA), ("knora-u", deskit.KNORAU)):
            made = router("classification", metric="accuracy", mode="max", k=K, preset="exact")
            works = [
                partial(theirs, made, X_val, y, val, X_test, test),
                partial(ours, id, pool, val_rows, y, test_rows),
                partial(ours, id, *asked),
            ]
            slow, from_frames, from_outputs = (best_time(work, 4 if n > 1000 else 100, clock) for work in works)
            print(
                f"{id:8} {n:6,} rows, {width:2} features: deskit {1000 * slow:6.1f} ms. Ours is "
                f"{slow / from_frames:.2f} times as fast from DataFrames, and {slow / from_outputs:.2f} from outputs. "
                f"{np.mean(works[0]() == works[1]()):.1%} of the labels agree."
            )


def accuracies(name: str, seed: int) -> dict[str, float]:
    """Every method at its defaults, but deskit's score the probabilities by log loss, as its docs advise."""
    parts = ds.Setup(name, seed=seed, max_rows=MAX_ROWS).split()
    X_train, X_val, X_test = (X.to_numpy() for X in (parts.X_train, parts.X_val, parts.X_test))
    y_train, y_val, y_test = (np.searchsorted(parts.classes, y) for y in (parts.y_train, parts.y_val, parts.y_test))
    models = {
        "line": LogisticRegression(max_iter=500),
        "bayes": GaussianNB(),
        "knn": KNeighborsClassifier(),
        "forest": RandomForestClassifier(50, random_state=seed),
        "boosting": HistGradientBoostingClassifier(max_iter=50, random_state=seed),
    }
    models = {name: model.fit(X_train, y_train) for name, model in models.items()}
    val, test = ({name: model.predict_proba(X) for name, model in models.items()} for X in (X_val, X_test))
    (val_rows, pool), (test_rows, _) = table(X_val, val), table(X_test, test)
    labels = {id: ours(id, pool, val_rows, y_val, test_rows) for id in OURS}
    for id in THEIRS:
        scoring = {} if id.startswith("LWSE") else {"metric": "log_loss", "mode": "min"}
        router = getattr(deskit, id)("classification", preset="exact", **scoring)
        labels[f"deskit {id}"] = theirs(router, X_val, y_val, val, X_test, test).argmax(axis=1)
    return {id: 100 * np.mean(said == y_test) for id, said in labels.items()}


def accuracy() -> None:
    by_set = pd.DataFrame(
        [pd.DataFrame([accuracies(name, seed) for seed in range(SPLITS)]).mean() for name in SETS.split()]
    )
    best = by_set.filter(like="deskit").mean().idxmax()
    summary = {
        "accuracy": by_set.mean(),
        f"standard error of the gap to {best}": by_set.sub(by_set[best], axis=0).sem(),
    }
    print(pd.DataFrame(summary).sort_values("accuracy", ascending=False).round(1).to_string())


if __name__ == "__main__":
    by_cpu = "--cpu" in sys.argv
    with threadpool_limits(1 if by_cpu else None), ds.workers(1 if by_cpu else -1):
        speed(time.process_time if by_cpu else time.perf_counter)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        accuracy()
