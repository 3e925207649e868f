"""All that the app takes from Streamlit beyond its documented names. tests/server/test_internals.py tries each."""

from collections.abc import Callable

from streamlit import config, net_util, runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

__all__ = [
    "connection_check",
    "forget_upload",
    "is_history_navigation",
    "is_host_allowed",
    "set_server_option",
    "stay_offline",
]


def stay_offline() -> None:
    """Streamlit asks a public service for this machine's address, to print it and to judge a foreign origin."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]  # no setting turns it off


def set_server_option(name: str, value: object) -> None:
    """`st.set_option` takes only the options of a session."""
    config.set_option(f"server.{name}", value)


def is_history_navigation() -> bool:
    """Nothing else tells Back from a page switch, which also changes the address."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def connection_check() -> Callable[[], bool]:
    """A function that tells, in any thread, whether the tab of this run is still open."""
    context = get_script_run_ctx()
    session_id = context.session_id if context else ""
    return lambda: runtime.get_instance().is_active_session(session_id)


def forget_upload(file_id: str) -> None:
    """Streamlit would keep its own copy of every file for as long as the session is open."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)
