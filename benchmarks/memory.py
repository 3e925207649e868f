"""The most that links and uploads can ask of one server, under a memory cap. Run: python -m benchmarks.memory

The server is killed if it and its workers pass the cap. Work that is still going after a while is abandoned, as by
closing the tab, and must then stop.
"""

import gzip
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.classroom import megabytes
from benchmarks.latency import HEADLESS
from tests.browser.driving import CHROMIUM, settle, watch
from tests.servers import ROOT, serve
from tests.visitors import Visitor

CAP_MB, PATIENCE = 3000, 45
LARGEST = {"max_rows": 20_000, "size": 1000}
LINKS = [
    ("", {"data": "hundred", "pool": "bagged-trees"}),
    ("", {"data": "hundred", "pool": "subspace-svms"}),
    ("", {"data": "hundred", "pool": "bagged-stumps", "method": "meta-des"}),
    ("", {"data": "hundred", "pool": "bagged-stumps"}),
    ("pool", {"data": "hundred", "pool": "bagged-stumps", "pool_view": "diversity"}),
    ("", {"data": "two", "pool": "bagged-stumps", "method": "lp-des", "val_share": 0.7}),
    ("compare", {"data": "two", "pool": "bagged-stumps", "val_share": 0.7, "methods": "knora-e,knora-u,knop,rrc,mcb"}),
    ("diversity", {"data": "two", "pool": "local-linear", "diversity_view": "sweep"}),
]


class Monitor(threading.Thread):
    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self.process, self.peak = psutil.Process(pid), 0.0
        self.start()

    def run(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while self.peak < CAP_MB:
                self.peak = max(self.peak, megabytes(self.process))
                time.sleep(0.05)
            self.process.kill()

    def report(self, what: str) -> None:
        print(f"{self.peak:6,.0f} MB  {what}", flush=True)
        if self.peak >= CAP_MB:
            sys.exit("The server passed the cap.")
        self.peak = 0

    def seconds_until_idle(self) -> float:
        started = time.monotonic()
        while self.process.cpu_percent(1) > 10 and time.monotonic() - started < PATIENCE:
            pass
        return time.monotonic() - started


def visit(address: str, page: str, settings: dict[str, object]) -> str:
    visitor, started = Visitor(address, page, **LARGEST, **settings), time.monotonic()
    closing = threading.Timer(PATIENCE, visitor.close)
    closing.start()
    try:
        visitor.run()
    except Exception:
        return "abandoned"
    finally:
        closing.cancel()
        visitor.close()
    said = re.sub(r"\\|\s+", lambda found: " " if found[0].isspace() else "", " ".join(visitor.faults))
    return f"{said[:110] or 'shown'}, after {time.monotonic() - started:.0f} s"


def files() -> dict[str, bytes]:
    def table(rows: int, columns: int, most: int) -> bytes:
        cells = np.random.default_rng(0).integers(most, size=(1000, columns)).astype(str)
        block = "".join(f"{','.join(row)},{'ab'[i % 2]}\n" for i, row in enumerate(cells))
        return (",".join(f"x{c}" for c in range(columns)) + ",class\n" + block * (rows // 1000)).encode()

    return {
        "8 million cells.csv": table(400_000, 20, 10**4),
        "24 million cells.csv": table(240_000, 100, 10),
        "400 MB.csv.gz": gzip.compress(table(1000, 5, 1) * 33_000),
    }


def main() -> None:
    command = sys.executable, "-m", "dessandbox", "--plugin", ROOT / "benchmarks" / "hard_data.py", "--port"
    with serve(*command, env=HEADLESS) as (address, server):
        monitor = Monitor(server.pid)
        for page, settings in LINKS:
            result = visit(address, page, settings)
            if result == "abandoned":
                result += f", and stopped within {monitor.seconds_until_idle():.0f} s"
            monitor.report(f"/{page} {' '.join(map(str, settings.values()))}: {result}")
        with ThreadPoolExecutor(len(LINKS)) as threads:
            list(threads.map(lambda link: visit(address, link[0], link[1] | {"seed": 1}), LINKS))
        monitor.report("all of those at once, with another seed")
        with sync_playwright() as playwright:
            page = watch(playwright.chromium.launch(executable_path=CHROMIUM).new_page())
            page.set_default_timeout(300_000)
            page.goto(f"{address}/data")
            for name, content in files().items():
                settle(page)
                page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})
                said = page.locator(".heading, [data-testid=stAlert]").filter(has_text=name.split()[0]).first
                monitor.report(f"{name}: {' '.join(said.inner_text().split())[:110]}")


if __name__ == "__main__":
    main()
