"""The two papers' methods beside their procedures written plainly. Run: python -m benchmarks.kernels"""

import subprocess
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import dessandbox as ds
from benchmarks.timing import best_time
from dessandbox.arrays import chunks
from dessandbox.methods.space import Space
from tests import plain


def madelon_like(
    size: int, features: int, n_val: int, n_test: int
) -> tuple[ds.Pool, ds.Outputs, np.ndarray, np.ndarray]:
    X, y = make_classification(400 + n_val + n_test, features, n_informative=10, flip_y=0.1, random_state=0)
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    pool = ds.build_pool("bagged-trees", X[:400], y[:400], size)
    return pool, pool.outputs(X[400 : 400 + n_val]), y[400 : 400 + n_val], X[400 + n_val :]


def pcc_des() -> None:
    pool, val, y, X = madelon_like(200, 500, 400, 4000)
    method = ds.make_method("pcc-des", pool).fit(val, y)
    test = pool.outputs(X[:1000])
    fast = best_time(lambda: method.select(test)) / len(test)

    right = method.right_.astype(int)
    links = [LogisticRegression(tol=0.01).fit(np.hstack([val.X, right[:, :j]]), right[:, j]) for j in range(200)]
    rng = np.random.default_rng(0)

    def draw() -> np.ndarray:
        drawn: list[int] = []
        for link in links:
            drawn.append(int(rng.random() < link.predict_proba(np.hstack([X[0], drawn])[None])[0, 1]))
        return np.array(drawn)

    samples = [draw() for _ in range(30)]
    slow = 1000 * best_time(draw, 20) + 1000**2 * best_time(lambda: plain.sample_risks(samples)) / 30**2
    print(f"PCC-DES: plain {slow:.1f} s, ours {1000 * fast:.2f} ms an instance: {slow / fast:,.0f} times faster")
    scaling(method, X)


def distant_diversity() -> None:
    pool, val, y, X = madelon_like(1000, 20, 200, 4000)
    method = ds.make_method("uwddiv", pool).fit(val, y)
    test = pool.outputs(X[:200])
    fast = best_time(lambda: method.select(test))

    def recompute() -> None:
        """The objective from scratch at every step, though with NumPy over all pairs and rows at once."""
        search = method.explain(test, 0).evidence

        def objective(ensemble: list[int]) -> float:
            votes, n = val.votes[:, ensemble], len(ensemble)
            disagreeing = (votes[:, :, None] != votes[:, None, :]).sum(axis=(1, 2))
            return 0.9 * search.near @ (votes == y[:, None]).mean(axis=1) + 0.1 * search.far @ disagreeing / (
                n * (n - 1)
            )

        found = plain.swap_search(objective, set(np.flatnonzero(search.start)), len(pool), method.swaps_)
        assert found == np.flatnonzero(method.select(test[0]).weights[0]).tolist()

    slow = 200 * best_time(recompute)
    print(f"Distant diversity: plain {slow:.1f} s, ours {1000 * fast:.0f} ms: {slow / fast:,.0f} times faster")
    scaling(method, X)


def diversity_on_many_rows() -> None:
    """Fitting and selecting beside KNORA-U on the same neighbours, on one thread and by processor time."""
    pool, val, y, X = madelon_like(40, 20, 6000, 6000)
    test = pool.outputs(X)

    def timed(id: str, repeats: int = 3, **params: object) -> float:
        method = ds.make_method(id, pool, **params)
        method.fit(val, y).select(test[0])  # which loads the kernels
        return best_time(lambda: method.fit(val, y).select(test), repeats, time.process_time)

    with ds.workers(1):
        knora = timed("knora-u", k=13, metric="ptm")
        print(f"40 members, 6,000 by 6,000 rows: KNORA-U takes {1000 * knora:.0f} ms")
        for id in ("uwddiv", "div-lacc", "ldiv-lacc", "div-acc"):
            print(f"  {id}: {timed(id) / knora:.1f} times as long")
        space = Space(val, "ptm")
        blocks = [test[part] for part in chunks(len(test), 100)]
        distances = sum(best_time(partial(space.distances, block), 1, time.process_time) for block in blocks)
        print(
            f"  wddiv: {timed('wddiv', 1) / knora:.1f} times as long, and its distances alone {distances / knora:.1f}"
        )


def scaling(method: ds.Method, X: np.ndarray) -> None:
    times, beyond = [], []
    for rows in (np.tile(X, (5, 1))[:2000], np.tile(X, (5, 1))):
        times.append(best_time(partial(method.select, rows), 2))
        tracemalloc.start()
        selection = method.select(rows)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        beyond.append(
            (peak - sum(array.nbytes for array in vars(selection).values() if isinstance(array, np.ndarray))) / 1e6
        )
    print(
        f"  20,000 instances against 2,000: {times[1] / times[0]:.1f} times the time; "
        f"memory beyond the result {beyond[1]:.0f} MB against {beyond[0]:.0f} MB"
    )


def first_screen() -> None:
    script = (
        "import sys; from streamlit.testing.v1 import AppTest; "
        "app = AppTest.from_file('app.py', default_timeout=60).run(); "
        "print('numba' in sys.modules or bool(app.exception))"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    print(f"The first screen loads Numba: {loaded.strip()}")


if __name__ == "__main__":
    pcc_des()
    distant_diversity()
    diversity_on_many_rows()
    first_screen()
