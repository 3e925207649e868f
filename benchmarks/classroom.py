"""A lecture hall on loopback, beside a bare page. Run: python -m benchmarks.classroom [SECONDS [PART ...]]

The parts are scenes, lessons and builds; by default all. A visitor speaks the browser's protocols, and asks for frames
as a browser does, ahead of time too. So a time is from the action until all has come that the picture needs.
"""

import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import psutil
from numpy.typing import ArrayLike
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.latency import APP, BARE, HEADLESS
from dessandbox.lessons.files import load_lessons
from tests.servers import ROOT, serve
from tests.visitors import Visitor

WITH_OWN_SCENES, IN_LESSONS = 100, 150
PAUSE = (2, 8)  # seconds of looking between two actions
PAGES = ("", "", "diversity", "pool", "compare", "chains", "losses", "data")
EXPECTED = ("The screen is no longer what", "These scores are on the rows")  # notices, not errors
LESSONS = list(load_lessons().lessons)

Arrival = Callable[[str, int, random.Random], Visitor]
Action = Callable[[Visitor, random.Random], float]


def with_own_scene(address: str, number: int, rng: random.Random) -> Visitor:
    data = rng.choice(["p2", "moons", "spirals", "blobs", "sonar", "vehicle", "penguins"])
    pool = rng.choice(["local-linear", "bagged-trees", "bagged-perceptrons", "mixed"])
    visitor = Visitor(address, seed=number, data=data, pool=pool)
    visitor.query += "&method=" + rng.choice(["knora-e", "knora-u", "ola", "meta-des", "uwddiv", "pcc-des"])
    return visitor


def in_a_lesson(address: str, number: int, rng: random.Random) -> Visitor:
    return Visitor(address, lesson=rng.choice(LESSONS))


def move_a_slider(visitor: Visitor, rng: random.Random) -> float | None:
    """One of the stage's, or the generator's noise. None if the screen has none."""
    controls = (
        [control for control in visitor.view["methods"][0]["controls"] if control["slider"]] if visitor.view else []
    )
    if controls:
        control = rng.choice(controls)
        return visitor.slide(control["name"], rng.choice(control["options"])["value"])
    for slider, _ in visitor.find("slider"):
        if slider.id.endswith(("set-noise", "set-k")):
            value = slider.min + slider.step * rng.randrange(min(30, round((slider.max - slider.min) / slider.step)))
            return visitor.run(WidgetState(id=slider.id, double_array_value={"data": [value]}))
    return None


def wander(visitor: Visitor, rng: random.Random) -> float:
    if rng.random() < 0.7 and (seconds := move_a_slider(visitor, rng)):
        return seconds
    visitor.page = rng.choice(PAGES) if visitor.hashes else ""
    return visitor.run()


def follow(visitor: Visitor, rng: random.Random) -> float:
    """Guess, see the answer and go on. Now and then try a slider, and after the last step start another lesson."""
    buttons = [button.label for button, _ in visitor.find("button") if not button.disabled]
    if starts := [button for button, _ in visitor.find("button") if button.label.startswith("Start")]:
        return visitor.run(WidgetState(id=rng.choice(starts).id, trigger_value=True))
    if visitor.view and rng.random() < 0.3 and (seconds := move_a_slider(visitor, rng)):
        return seconds
    if (radios := visitor.find("radio")) and "Show the answer" not in buttons:
        [(radio, fragment)] = radios
        return visitor.run(WidgetState(id=radio.id, string_value=rng.choice(radio.options)), fragment)
    solved = "Reset" in buttons
    wanted = ["Back to the step", "Show the answer", *(() if solved else ["Show me a way"]), "Next"]
    wanted += ["Finish", "All lessons"]
    return visitor.press(next(label for label in wanted if label in buttons))


def megabytes(process: psutil.Process) -> float:
    total = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total / 1e6


def describe(times: ArrayLike) -> str:
    return f"median {1000 * np.median(times):.0f} ms, 95th percentile {1000 * np.percentile(times, 95):.0f} ms"


def crowd(command: tuple[object, ...], size: int, seconds: float, arrive: Arrival, act: Action) -> ArrayLike:
    """From a cold server."""

    def visit(number: int) -> tuple[list[tuple[float, float]], Visitor]:
        rng, deadline = random.Random(number), time.monotonic() + seconds
        time.sleep(rng.uniform(0, PAUSE[1]))
        with closing(arrive(address, number, rng)) as visitor:
            actions = [(time.monotonic(), visitor.run())]
            while time.monotonic() < deadline:
                time.sleep(rng.uniform(*PAUSE))
                actions.append((time.monotonic(), act(visitor, rng)))
        return actions, visitor

    with serve(*command, cwd=ROOT, env=HEADLESS) as (address, server), ThreadPoolExecutor(size) as threads:
        visits, peak = [threads.submit(visit, number) for number in range(size)], 0.0
        while not all(one.done() for one in visits):
            peak = max(peak, megabytes(psutil.Process(server.pid)))
            time.sleep(1)
    began, times = np.array([action for one in visits for action in one.result()[0]]).T
    visitors, minutes = [one.result()[1] for one in visits], (began - began.min()) // 60
    faults = Counter(fault for visitor in visitors for fault in visitor.faults if not fault.startswith(EXPECTED))
    print(f"  {len(times)} actions, {describe(times)}, {faults.total()} errors, at most {peak:.0f} MB", *faults)
    if command != BARE:
        for minute in range(int(seconds // 60)):
            print(f"  Minute {minute + 1}: {describe(times[minutes == minute])}")
        print(f"  With the forest and the verdict: {describe([time for one in visitors for time in one.whole])}")
        print(f"  {sum(visitor.frames.prefetched for visitor in visitors)} frames were prefetched")
    return times


def hall(title: str, size: int, seconds: float, arrive: Arrival, act: Action) -> None:
    print(f"{size} visitors on a bare page", flush=True)
    bare = crowd(BARE, size, min(seconds, 60), with_own_scene, wander)
    print(f"{size} visitors {title}", flush=True)
    ratios = np.percentile(crowd(APP, size, seconds, arrive, act), [50, 95]) / np.percentile(bare, [50, 95])
    print(f"  {ratios[0]:.1f} and {ratios[1]:.1f} times the bare page's", flush=True)


def one_link(address: str) -> None:
    visitors = [Visitor(address, data="ionosphere", pool="first-generation") for _ in range(WITH_OWN_SCENES)]
    with ThreadPoolExecutor(len(visitors)) as threads:
        list(threads.map(Visitor.run, visitors))
    built, faults = sum(one.built for one in visitors), sum(len(one.faults) for one in visitors)
    print(f"{len(visitors)} open one link: {built} built the pool, {faults} errors")
    for visitor in visitors:
        visitor.close()


def beside_a_build(address: str) -> None:
    other, rng = Visitor(address, seed=100), random.Random(0)
    other.run()
    quiet = [move_a_slider(other, rng) for _ in range(20)]
    other = Visitor(address, seed=101)  # the first one holds many of the values by now
    other.run()
    builder = threading.Thread(target=Visitor(address, data="vehicle", pool="subspace-svms").run)
    builder.start()
    busy = []
    while builder.is_alive() and len(busy) < len(quiet):
        time.sleep(0.2)
        busy.append(move_a_slider(other, rng))
    builder.join()
    print(f"Moving k while another visitor builds 1000 SVMs: {describe(busy)}; alone: {describe(quiet)}")


def main(seconds: float, parts: list[str]) -> None:
    if "scenes" in parts:
        hall("with a scene of their own", WITH_OWN_SCENES, seconds, with_own_scene, wander)
    if "lessons" in parts:
        hall("who follow the lessons", IN_LESSONS, seconds, in_a_lesson, follow)
    if "builds" in parts:
        with serve(*APP, env=HEADLESS) as (address, _):
            one_link(address)
            beside_a_build(address)


if __name__ == "__main__":
    main(min(float(sys.argv[1]), 1800) if sys.argv[1:] else 300, sys.argv[2:] or ["scenes", "lessons", "builds"])
