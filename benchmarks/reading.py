"""Processor time and memory of the file reader at two sizes. Run: python -m benchmarks.reading"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file

# In a process of its own, so that the peak is the reader's. The first read loads the format's libraries.
MEASURE = """
import sys, threading, time, psutil, dessandbox as ds
ds.read_dataset(sys.argv[1])
process, sizes = psutil.Process(), []
def watch():
    while True:
        sizes.append(process.memory_info().rss)
        time.sleep(0.005)
before, started = process.memory_info().rss, time.process_time()
threading.Thread(target=watch, daemon=True).start()
ds.read_dataset(sys.argv[2])
print(time.process_time() - started, (max(sizes) - before) / 1e6)
"""


def write(path: Path, rows: int) -> Path:
    rng = np.random.default_rng(0)
    subject = rng.permutation(rows) // (4 if "near-copies" in path.name else 1)
    numbers = (rng.normal(size=(rows, 18))[subject] + rng.normal(0, 0.02, (rows, 18))).round(4)
    table = pd.DataFrame(numbers).add_prefix("x")
    table["town"], table["class"] = rng.choice(list("abcde"), rows)[subject], rng.choice(["yes", "no"], rows)[subject]
    if path.suffix == ".xlsx":
        table.to_excel(path, index=False)
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".libsvm":
        dump_svmlight_file(numbers, table["class"] == "yes", str(path))
    elif path.suffix == ".arff":
        kinds = ["numeric"] * 18 + ["{a,b,c,d,e}", "{yes,no}"]
        head = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(table, kinds, strict=True))
        path.write_text(f"@relation r\n{head}@data\n{table.to_csv(index=False, header=False)}")
    else:
        table.to_csv(path, index=False, sep=";", decimal=",")
    return path


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for kind in sys.argv[1:] or ("csv", "near-copies.csv", "xlsx", "parquet", "arff", "libsvm"):
            tiny, *files = (write(Path(folder) / f"{rows}.{kind}", rows) for rows in (50, 10_000, 100_000))
            (t1, m1), (t2, m2) = (
                map(float, subprocess.check_output([sys.executable, "-W", "ignore", "-c", MEASURE, tiny, file]).split())
                for file in files
            )
            print(
                f"{kind:15} {t1:.2f} s to {t2:.2f} s ({t2 / t1:.1f} times), "
                f"{m1:.0f} MB to {m2:.0f} MB ({m2 / m1:.1f} times)"
            )


if __name__ == "__main__":
    main()
