"""A hundred visitors at once, on loopback, beside a bare page. Run: python -m benchmarks.classroom [SECONDS [VISITORS]]

A visitor speaks the browser's protocol over a WebSocket, since so many browsers would not fit on two cores.
So a time is from the request to the script's end, without drawing.
"""

import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.latency import APP, BARE, HEADLESS
from tests.servers import ROOT, serve
from tests.visitors import Visitor

VISITORS = min(int(sys.argv[2]), 300) if sys.argv[2:] else 100
PAUSE = (2, 8)  # seconds of looking between two actions
PAGES = ("", "", "diversity", "pool", "compare", "chains", "losses", "data")


def wander(visitor: Visitor, rng: random.Random, seconds: float, pages: tuple[str, ...]) -> list[float]:
    deadline = time.monotonic() + seconds
    time.sleep(rng.uniform(0, PAUSE[1]))
    times = [visitor.run()]
    while time.monotonic() < deadline:
        time.sleep(rng.uniform(*PAUSE))
        if visitor.sliders and rng.random() < 0.7:
            slider = rng.choice(visitor.sliders)
            value = slider.min + slider.step * rng.randrange(min(30, round((slider.max - slider.min) / slider.step)))
            times.append(visitor.run((slider.id, value)))
        else:
            visitor.page = rng.choice(pages)
            times.append(visitor.run())
    return times


def megabytes(process: psutil.Process) -> float:
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total / 1e6


def describe(times: list[float]) -> str:
    return f"median {1000 * np.median(times):.0f} ms, 95th percentile {1000 * np.percentile(times, 95):.0f} ms"


def crowd(address: str, seconds: float, pages: tuple[str, ...]) -> list[float]:
    def visit(number: int) -> tuple[list[float], list[str]]:
        rng = random.Random(number)
        visitor = Visitor(
            address,
            seed=number,
            data=rng.choice(["p2", "moons", "spirals", "blobs", "sonar", "vehicle", "penguins"]),
            pool=rng.choice(["local-linear", "bagged-trees", "bagged-perceptrons", "mixed"]),
        )
        visitor.query += "&method=" + rng.choice(["knora-e", "knora-u", "ola", "meta-des", "uwddiv", "pcc-des"])
        with visitor.socket:
            return wander(visitor, rng, seconds, pages), visitor.faults

    with ThreadPoolExecutor(VISITORS) as visitors:
        results = list(visitors.map(visit, range(VISITORS)))
    times, faults = ([item for result in results for item in result[part]] for part in (0, 1))
    print(f"  {len(times)} actions, {describe(times)}, {len(faults)} errors or foreign settings", *set(faults))
    return times


def one_link(address: str) -> None:
    visitors = [Visitor(address, data="ionosphere", pool="first-generation") for _ in range(VISITORS)]
    with ThreadPoolExecutor(VISITORS) as threads:
        list(threads.map(Visitor.run, visitors))
    print(
        f"{VISITORS} open one link: {sum(v.built for v in visitors)} built the pool, "
        f"{sum(len(v.faults) for v in visitors)} errors"
    )


def beside_a_build(address: str) -> None:
    other = Visitor(address, seed=100)
    other.run()
    values = iter(range(1, 101))
    quiet = [other.run((other.sliders[0].id, next(values))) for _ in range(20)]
    builder = threading.Thread(target=Visitor(address, data="vehicle", pool="subspace-svms").run)
    builder.start()
    busy = []
    while builder.is_alive() and len(busy) < 80:
        time.sleep(0.2)
        busy.append(other.run((other.sliders[0].id, next(values))))
    builder.join()
    print(f"Moving k while another visitor builds 1000 SVMs: {describe(busy)}; alone: {describe(quiet)}")


def main(seconds: float) -> None:
    with serve(*BARE, cwd=ROOT, env=HEADLESS) as (address, _):
        print("Bare page")
        bare = crowd(address, min(seconds, 60), ("",))
    with serve(*APP, env=HEADLESS) as (address, server):
        print("DES Sandbox")
        memory, process = [], psutil.Process(server.pid)
        with ThreadPoolExecutor(1) as background:
            running = background.submit(crowd, address, seconds, PAGES)
            while not running.done():
                memory.append(megabytes(process))
                time.sleep(1)
        ratios = np.percentile(running.result(), [50, 95]) / np.percentile(bare, [50, 95])
        print(f"  {ratios[0]:.1f} and {ratios[1]:.1f} times the bare page's")
        print("  Most memory in each fifth of the run, MB:", *(round(max(part)) for part in np.array_split(memory, 5)))
        one_link(address)
        beside_a_build(address)
        print(f"Memory at the end, with the worker processes: {megabytes(process):.0f} MB")


if __name__ == "__main__":
    main(min(float(sys.argv[1]), 1800) if sys.argv[1:] else 300)
