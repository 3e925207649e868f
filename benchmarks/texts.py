"""A verdict on 20,000 texts of 200 words, from a file, within the app's limits. Run: python -m benchmarks.texts"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

import dessandbox as ds
from dessandbox.experiment.memory import encoding_bytes
from dessandbox.server.budget import MB, MOST_AT_ONCE

ROWS, WORDS, VOCABULARY = 20_000, 200, 50_000


def write(path: Path) -> None:
    """Words follow Zipf's law, and each of four topics prefers a few hundred of them."""
    rng = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(rng.choice(letters, length)) for length in rng.integers(2, 10, VOCABULARY)], dtype=object)
    topics = []
    for topic in range(4):
        weights = 1 / np.arange(1, VOCABULARY + 1)
        weights[rng.choice(3000, 300)] *= 2
        drawn = rng.choice(VOCABULARY, (ROWS // 4, WORDS), p=weights / weights.sum())
        topics.append(pd.DataFrame({"text": [" ".join(words[row]) for row in drawn], "label": f"topic {topic}"}))
    pd.concat(topics).sample(frac=1, random_state=0).to_csv(path, index=False)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "texts.csv"
        with ProcessPoolExecutor(1) as other:  # so that writing does not count towards the peak
            other.submit(write, path).result()
        ds.explore("iris", size=3).verdict()  # loads the libraries and compiles the kernels
        before, started = peak_megabytes(), time.process_time()

        def report(step: str) -> None:
            print(f"{step:22} {time.process_time() - started:5.1f} s, {peak_megabytes() - before:4.0f} MB", flush=True)

        print("Processor time and the growth of peak memory, from the start:")
        setup = ds.Setup(path, reading={"types": {"text": "text"}})
        data = setup.dataset()
        report("Reading")
        parts = setup.split(data)
        report("Embedding")
        scene = ds.Scene(setup, data, parts)
        report("Building the pool")
        verdict = scene.verdict()
        report("The verdict")
    print(f"Embedding claims {encoding_bytes(data) / MB:.0f} MB, and the app allows {MOST_AT_ONCE / MB:.0f} MB.")
    print(verdict)


if __name__ == "__main__":
    main()
