"""Limiting the linear algebra library, BLAS, to one thread."""

import threading
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  # its BLAS must be loaded to be limited
from threadpoolctl import ThreadpoolController


class _BlasLimit:
    """The limit belongs to the whole process, so only the last thread to leave may lift it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.undo = ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            limit = _controller().limit(limits=1, user_api="blas")  # each time: some builds keep it by thread
            if self.holders == 0:
                self.undo.push(limit)
            self.holders += 1

    def __exit__(self, *error: Any) -> None:
        with self.lock:
            self.holders -= 1
            if self.holders == 0:
                self.undo.close()


_blas_limit = _BlasLimit()


def one_blas_thread() -> AbstractContextManager[None]:
    """Within this block BLAS uses one thread: iterative fits amplify rounding, which differs with their number."""
    return _blas_limit


@cache
def keep_one_blas_thread() -> None:
    """Limit BLAS to one thread for the life of this process. For the server and for workers."""
    _blas_limit.__enter__()


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
