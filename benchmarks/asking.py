"""What asking only the selected members saves. Run: python -m benchmarks.asking

OLA predicts with 30 bagged SVMs, on one thread and by processor time.
"""

import time
import warnings
from functools import partial

import numpy as np
from sklearn.ensemble import BaggingClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import dessandbox as ds
from benchmarks.timing import best_time
from tests.peer import DESLIB, deslib_on_current_sklearn

timed = partial(best_time, clock=time.process_time)


def compare(name: str) -> None:
    parts = ds.split(ds.load_dataset(name))
    X_train, X_val, X_test = (X.to_numpy() for X in (parts.X_train, parts.X_val, parts.X_test))
    y_train, y_val = (np.searchsorted(parts.classes, y) for y in (parts.y_train, parts.y_val))
    bagging = BaggingClassifier(SVC(), n_estimators=30, random_state=0).fit(X_train, y_train)
    ours = ds.make_method("ola", bagging).fit(X_val, y_val)
    theirs = DESLIB["ola"](bagging, random_state=0).fit(X_val, y_val)
    for rows, repeats in ((X_test, 3), (X_test[:1], 50)):  # a call for one row is short, so its time is noisy
        fast = timed(partial(ours.predict, rows), repeats)
        everyone = timed(partial(ours.pool_.outputs, rows), repeats)
        deslib = timed(partial(theirs.predict, rows), repeats)
        print(
            f"{name}, {len(rows)} rows: {1000 * fast:.2f} ms, which is {everyone / fast:.1f} times as fast as asking "
            f"all members, and {deslib / fast:.1f} times as fast as DESlib"
        )


if __name__ == "__main__":
    with deslib_on_current_sklearn(), warnings.catch_warnings(action="ignore"), threadpool_limits(1), ds.workers(1):
        for name in ("spambase", "segment"):
            compare(name)
