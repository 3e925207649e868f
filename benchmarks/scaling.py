"""One worker against two, on local cores and on a loopback Dask cluster. Run: python -m benchmarks.scaling"""

import subprocess
import sys
import tempfile
import time

from distributed import LocalCluster

STUDY = "benchmark --datasets sonar,ionosphere --pool first-generation --methods pcc-des,knora-e --repeats 10"


def seconds(*options: str) -> float:
    """The whole command, start-up and reports included."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = [sys.executable, "-m", "dessandbox", *STUDY.split(), "--out", folder, *options]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started


def on_cluster(workers: int) -> float:
    with LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        return seconds("--scheduler", cluster.scheduler_address)


if __name__ == "__main__":
    for name, measure in {"Local cores": lambda n: seconds("--jobs", str(n)), "Dask": on_cluster}.items():
        one, two = measure(1), measure(2)
        print(f"{name}: {one:.0f} s with one worker, {two:.0f} s with two: {one / two:.2f} times as fast")
