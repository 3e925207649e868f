"""The twenty local methods beside DESlib's, fit plus predict. Run: python -m benchmarks.beside_deslib [DATA ...]

Both get one thread and are timed by processor time. The time that the members themselves take to answer is printed
too: from a cold pool, it is the floor for any method. With --cheap, the pool has 41 cheap members of each of several
kinds, and the methods are those that read probabilities.
"""

import sys
import time
import warnings
from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, minmax_scale
from sklearn.utils import resample
from threadpoolctl import threadpool_limits

import dessandbox as ds
from benchmarks.timing import best_time
from tests.peer import DESLIB, deslib_on_current_sklearn

timed = partial(best_time, clock=time.process_time)

CHEAP_MEMBERS = {
    "logistic": LogisticRegression(),
    "LDA": LinearDiscriminantAnalysis(),
    "scaler and logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "naive Bayes": GaussianNB(),
}
READING_PROBABILITIES = ("knop", "meta-des", "a-priori", "a-posteriori", "des-kl", "minimum-difference")


def compare(name: str) -> None:
    parts = ds.split(ds.load_dataset(name))
    X_train, X_val, X_test = (X.to_numpy() for X in (parts.X_train, parts.X_val, parts.X_test))
    y_train, y_val = (np.searchsorted(parts.classes, y) for y in (parts.y_train, parts.y_val))
    bagging = BaggingClassifier(n_estimators=100, random_state=0).fit(X_train, y_train)

    def theirs(id: str) -> None:
        DESLIB[id](bagging, random_state=0).fit(X_val, y_val).predict(X_test)

    def cold(id: str) -> None:
        ds.make_method(id, bagging).fit(X_val, y_val).predict(X_test)

    def together() -> None:
        pool = ds.Pool.from_fitted(bagging)
        val, test = pool.outputs(X_val), pool.outputs(X_test)
        for id in DESLIB:
            ds.make_method(id, pool).fit(val, y_val).predict(test)

    def ask_members(call: str) -> None:
        for X in (X_val.astype(np.float32), X_test.astype(np.float32)):
            for tree in bagging.estimators_:
                getattr(tree, call)(X, check_input=False)

    votes, proba = (1000 * timed(partial(ask_members, call), 7) for call in ("predict", "predict_proba"))
    print(f"{name}: the members alone take {votes:.1f} ms for their votes, and {proba:.1f} ms for probabilities.")
    totals = np.zeros(2)
    for id in DESLIB:
        slow = timed(partial(theirs, id), 1)
        slow = min(slow, timed(partial(theirs, id), 4)) if slow < 0.3 else slow
        fast = timed(partial(cold, id), 5)
        totals += slow, fast
        print(f"{id:20} DESlib {1000 * slow:6.0f} ms, ours {1000 * fast:5.1f} ms: {slow / fast:5.1f} times as fast")
    print(f"All twenty, each from a cold pool: {totals[0] / totals[1]:.1f} times as fast")
    print(f"All twenty, sharing the pool's outputs: {totals[0] / timed(together, 3):.1f} times as fast\n")


def compare_cheap(kind: str) -> None:
    """On vehicle, with 220 validation rows and as many test rows."""
    data = ds.load_dataset("vehicle")
    order = np.random.default_rng(0).permutation(len(data.y))
    X, y = minmax_scale(data.X)[order], np.unique(data.y, return_inverse=True)[1][order]
    X_val, X_test, X_train = np.split(X, [220, 440])
    y_val, _, y_train = np.split(y, [220, 440])
    members = [clone(CHEAP_MEMBERS[kind]).fit(*resample(X_train, y_train, random_state=seed)) for seed in range(41)]

    def ask_members() -> None:
        for rows in (X_val, X_test):
            for member in members:
                member.predict(rows)
                member.predict_proba(rows)

    def theirs(id: str) -> None:
        DESLIB[id](members, random_state=0).fit(X_val, y_val).predict(X_test)

    def ours(id: str) -> None:
        ds.make_method(id, members).fit(X_val, y_val).predict(X_test)

    print(f"{kind}: the members' own predict and predict_proba take {1000 * timed(ask_members):.1f} ms.")
    for id in READING_PROBABILITIES:
        slow, fast = timed(partial(theirs, id)), timed(partial(ours, id))
        print(f"  {id:20} DESlib {1000 * slow:5.0f} ms, ours {1000 * fast:5.1f} ms: {slow / fast:4.1f} times as fast")


if __name__ == "__main__":
    with deslib_on_current_sklearn(), warnings.catch_warnings(action="ignore"), threadpool_limits(1), ds.workers(1):
        if "--cheap" in sys.argv:
            for kind in CHEAP_MEMBERS:
                compare_cheap(kind)
        else:
            for name in sys.argv[1:] or ("spambase", "sonar"):
                compare(name)
