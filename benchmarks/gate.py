"""The gate's time for one new row beside a forest's, its fit beside PCC-DES's, and how its memory grows.

Run: python -m benchmarks.gate
"""

import time
import tracemalloc

from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

import dessandbox as ds
from benchmarks.timing import best_time

ROWS = 1000


def fitting(method, pool, X, y):
    """From the rows, so that asking the members, and for the gate their probabilities, is counted."""
    return lambda: ds.make_method(method, pool).fit(X, y)


def peak(work):
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def one_row():
    """By processor time on one thread."""
    parts = ds.split(ds.load_dataset("breast_cancer_diagnostic"))
    X, y, row = parts.X_train, parts.y_train, parts.X_test[:1]
    with threadpool_limits(1), ds.workers(1):
        gate, forest = ds.make_method("gate", "strong").fit(X, y), RandomForestClassifier(random_state=0).fit(X, y)
        ours = best_time(lambda: gate.predict(row), 7, time.process_time)
        theirs = best_time(lambda: forest.predict(row), 30, time.process_time)
    print(f"One row: gate on strong {1000 * ours:.0f} ms, forest {1000 * theirs:.1f} ms: {ours / theirs:.0f} times.\n")


def main():
    print("| Data | Pool of 200 | Gate, s | PCC-DES, s | Ratio |\n|---|---|---|---|---|")
    for name, recipe in (("p2:rows=5000", "local-linear"), ("spambase", "bagged-trees"), ("segment", "bagged-trees")):
        parts = ds.Setup(name, val_share=0.45).split()
        pool = ds.build_pool(recipe, parts.X_train, parts.y_train, size=200)
        rows = parts.X_val[:ROWS], parts.y_val[:ROWS]
        gate, pcc = (best_time(fitting(method, pool, *rows)) for method in ("gate", "pcc-des"))
        print(f"| {name} | {recipe} | {gate:.2f} | {pcc:.2f} | {gate / pcc:.2f} |")
    parts = ds.Setup("p2:rows=20000", val_share=0.5).split()
    pool = ds.build_pool("local-linear", parts.X_train, parts.y_train, size=200)
    few, many = (peak(fitting("gate", pool, parts.X_val[:n], parts.y_val[:n])) for n in (ROWS, 10 * ROWS))
    print(f"\nPeak memory: {few / 1e6:.0f} MB, and {many / 1e6:.0f} MB at ten times the rows: {many / few:.1f} times.")


if __name__ == "__main__":
    one_row()
    main()
