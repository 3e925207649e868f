"""The server's work for one move of the pen on a picture. Run: python -m benchmarks.drawing

Each move needs three frames for a new picture. They are timed beside the same frames for a test row.
"""

import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import dessandbox as ds
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.screens.stage.frames import frame

MOVES = 20


def enlarged_digits(factor: int) -> CachedScene:
    digits = ds.load_dataset("digits")
    pictures = np.kron(digits.X.to_numpy().reshape(-1, 8, 8), np.ones((factor, factor)))
    rows = pd.DataFrame(pictures.reshape(len(pictures), -1)).add_prefix("p")
    reading = {"picture": f"{8 * factor}x{8 * factor}", "group": False}
    return ds.explore(rows, digits.y, pool="patches", reading=reading).cached


def milliseconds(scene: CachedScene, places: list[str]) -> float:
    timings = []
    for place in places:
        started = time.process_time()
        for key in (f"point|projection|{place}", f"votes|{place}", f"answers|knora-e|{place}"):
            frame(scene, key)
        timings.append(time.process_time() - started)
    return 1000 * float(np.median(timings))


def main() -> None:
    for factor in (1, 4):
        scene = enlarged_digits(factor)
        stroke = ",".join(f"{pixel}:1" for pixel in range(1, 16 * factor**2))  # a quarter of the picture
        drawn = milliseconds(scene, [f"at-0@0:{move / MOVES},{stroke}" for move in range(MOVES)])
        known = milliseconds(scene, [f"at-{row}" for row in range(MOVES)])
        print(f"{8 * factor} by {8 * factor}: {drawn:.0f} ms a move, {drawn / known:.0f} times a test row's")


if __name__ == "__main__":
    with threadpool_limits(1), ds.workers(1):
        main()
