"""The app as a server: its routes and middleware, and what holds for the whole process."""

import gc
import importlib
import os
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import psutil
import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware

from dessandbox.screens import scenes
from dessandbox.server import ahead, budget, internals, routes
from dessandbox.server.cookies import VisitorCookie
from dessandbox.work import keep_one_blas_thread

# The library imports these on first use. Two threads that enter one package by different modules can deadlock.
_IMPORTED_AHEAD = "cluster datasets decomposition ensemble kernel_approximation neural_network"
SWITCH_SECONDS = 0.001  # Python's 5 ms would be paid at every read and write, beside any thread that computes


def prepare() -> dict[str, Any]:
    """The arguments of `st.App`."""
    internals.stay_offline()
    MultiPartParser.spool_max_size = 0  # never move an upload to a temporary file; Streamlit limits its size
    for name in _IMPORTED_AHEAD.split():
        importlib.import_module(f"sklearn.{name}")
    if embedded := os.environ.get("DESSANDBOX_EMBEDDED") == "1":
        internals.set_server_option("xsrfCookieSameSite", "none")
        internals.set_server_option("xsrfCookiePartitioned", True)
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    cookie = Middleware(VisitorCookie, base, embedded)
    return {"routes": routes.routes(base), "middleware": [cookie], "lifespan": _lifespan}


@asynccontextmanager
async def _lifespan(app: st.App) -> AsyncIterator[None]:
    st.set_option("client.showErrorDetails", "none")  # Community Cloud overrides the config file
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # or every full collection would walk all that was imported, while all visitors wait
    gc.set_threshold(20_000)
    keep_one_blas_thread()
    send_without_delay()
    budget.start(scenes.forget_all)
    ahead.start()
    yield


def send_without_delay() -> None:
    """Streamlit's socket has Nagle's algorithm on, which holds a response's body back for 40 ms after its headers."""
    for connection in psutil.Process().net_connections("tcp"):
        if connection.status == psutil.CONN_LISTEN and connection.fd >= 0:  # Windows does not give the descriptor
            with socket.fromfd(connection.fd, connection.family, connection.type) as listener:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit this
