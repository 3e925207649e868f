"""The gate's fit beside PCC-DES's, on 200 members, and how its memory grows with the validation rows."""

import tracemalloc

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
    main()
