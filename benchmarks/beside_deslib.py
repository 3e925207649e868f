"""The twenty local methods beside DESlib's, fit plus predict. Run: python -m benchmarks.beside_deslib"""

import warnings
from functools import partial

from sklearn.ensemble import BaggingClassifier

import dessandbox as ds
from benchmarks.timing import best_time
from tests.peer import DESLIB, deslib_on_current_sklearn


def main() -> None:
    parts = ds.split(ds.load_dataset("spambase"))
    X_train, X_val, X_test = (X.to_numpy() for X in (parts.X_train, parts.X_val, parts.X_test))
    y_train, y_val = ((y == "spam").to_numpy(int) for y in (parts.y_train, parts.y_val))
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

    totals = [0.0, 0.0]
    for id in DESLIB:
        slow = best_time(partial(theirs, id), 1)
        slow = min(slow, best_time(partial(theirs, id), 6)) if slow < 1 else slow
        fast = best_time(partial(cold, id), 7)
        totals = [totals[0] + slow, totals[1] + fast]
        print(f"{id:20} DESlib {slow:6.3f} s, ours {fast:.3f} s: {slow / fast:5.1f} times faster")
    print(f"All twenty, each from a cold pool: {totals[0] / totals[1]:.1f} times faster")
    print(f"All twenty, sharing the pool's outputs: {totals[0] / best_time(together):.1f} times faster")


if __name__ == "__main__":
    with deslib_on_current_sklearn(), warnings.catch_warnings(action="ignore"):
        main()
