"""A visitor's short request beside other visitors' long ones. Run: python -m benchmarks.turns [CASE ...]

Each case times the background of a map alone, starts its long requests on a real server, times the background again
beside them, and abandons them. The target is a ratio of at most 3.
"""

import http.client
import itertools
import select
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil

from benchmarks.latency import HEADLESS
from tests.servers import ROOT, serve
from tests.visitors import Visitor

COMMAND = sys.executable, "-m", "dessandbox", "--plugin", ROOT / "benchmarks" / "hard_data.py", "--port"
HEAD_START = 3  # seconds, of the long requests
GIVE_UP = 15  # seconds, for one background
ROUNDS = 3
BACKGROUND = "paint|pcc-des"
SHORT_SCENE = {"data": "moons", "pool": "bagged-trees", "size": 60}
LARGE_SCENE = {"data": "two", "pool": "bagged-stumps", "size": 100, "max_rows": 20_000}
SLOW_SCORE = "score|accuracy|pcc-des"
SLOW_METHODS = {"methods": "meta-des,pcc-des,rrc"}
SLOW_POOL = {"data": "spambase", "pool": "subspace-svms", "size": 500}

_seeds = itertools.count(1)  # each request has a scene of its own, so nothing comes from a cache


class Client:
    """Makes requests of one server."""

    def __init__(self, address: str) -> None:
        self.address = address
        with closing(Visitor(address)) as visitor:
            visitor.run()
        self.folder = visitor.frames.folder

    def ask(self, key: str, scene: dict[str, object]) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(urlsplit(self.address).netloc, timeout=GIVE_UP)
        connection.request("GET", f"/{self.folder}/frame?{urlencode(scene | {'frame': key})}")
        return connection

    def seconds_for(self, key: str, scene: dict[str, object]) -> float:
        started = time.perf_counter()
        with closing(self.ask(key, scene)) as connection, suppress(TimeoutError):
            response = connection.getresponse()
            assert response.status == 200, response.read()
        return time.perf_counter() - started

    def short_scenes(self) -> list[dict[str, object]]:
        """Scenes whose pools are built already."""
        scenes = [SHORT_SCENE | {"seed": next(_seeds)} for _ in range(ROUNDS)]
        for scene in scenes:
            self.seconds_for("info", scene)
        return scenes

    @contextmanager
    def long_frame(self, key: str, scene: dict[str, object]) -> Iterator[Callable[[], bool]]:
        """Yields a function that says whether the request is still unanswered."""
        with closing(self.ask(key, scene | {"seed": next(_seeds)})) as connection:
            yield lambda: not _has_answer(connection.sock)

    @contextmanager
    def long_page(self, page: str, scene: dict[str, object]) -> Iterator[Callable[[], bool]]:
        def run() -> None:
            with suppress(Exception):  # it is abandoned
                visitor.run()

        with closing(Visitor(self.address, page, seed=next(_seeds), **scene)) as visitor:
            thread = threading.Thread(target=run, daemon=True)
            thread.start()
            yield thread.is_alive


def _has_answer(connection: socket.socket) -> bool:
    return bool(select.select([connection], [], [], 0)[0])


def long_requests(client: Client) -> dict[str, list[AbstractContextManager[Callable[[], bool]]]]:
    return {
        "frame": [client.long_frame(SLOW_SCORE, LARGE_SCENE | {"size": 500})],
        "background": [client.long_frame("paint|pcc-des", {"data": "moons", "pool": "bagged-trees", "size": 1000})],
        "pool": [client.long_page("", SLOW_POOL)],
        "verdict": [client.long_page("compare", LARGE_SCENE | {"methods": "ola,pcc-des"})],
        "compare": [client.long_page("compare", LARGE_SCENE | SLOW_METHODS)],
        "sweep": [client.long_page("diversity", LARGE_SCENE | {"diversity_view": "sweep"})],
        "several": [
            client.long_frame(SLOW_SCORE, LARGE_SCENE | {"size": 500}),
            client.long_page("", SLOW_POOL),
            client.long_page("compare", LARGE_SCENE | SLOW_METHODS),
        ],
    }


def wait_until_idle(server: psutil.Process) -> None:
    while server.cpu_percent(0.5) > 10:
        pass


def main(cases: list[str]) -> None:
    with serve(*COMMAND, env=HEADLESS) as (address, process):
        client, server = Client(address), psutil.Process(process.pid)
        client.seconds_for(BACKGROUND, SHORT_SCENE)  # this compiles
        for case, requests in long_requests(client).items():
            if cases and case not in cases:
                continue
            first_scenes, second_scenes = client.short_scenes(), client.short_scenes()
            wait_until_idle(server)
            alone = [client.seconds_for(BACKGROUND, scene) for scene in first_scenes]
            with ExitStack() as stack:
                is_running = [stack.enter_context(request) for request in requests]
                time.sleep(HEAD_START * len(requests))
                beside = [client.seconds_for(BACKGROUND, scene) for scene in second_scenes]
                remark = "" if all(check() for check in is_running) else " (a long request ended too soon)"
            ratios = np.array(beside) / np.median(alone)
            print(
                f"{case:10}  alone {np.median(alone):.2f} s, beside it {np.median(beside):.2f} s: "
                f"{np.median(ratios):.1f} times, and {ratios.max():.1f} at the most{remark}",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
