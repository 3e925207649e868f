"""Timing that the benchmarks share."""

import time
from collections.abc import Callable


def best_time(work: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.perf_counter) -> float:
    """The least of several timings, in seconds: noise only ever adds."""
    timings = []
    for _ in range(repeats):
        started = clock()
        work()
        timings.append(clock() - started)
    return min(timings)
