"""What surrounds every page: style, progress, notices and errors, and taking work away."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st

from dessandbox import budget
from dessandbox.data.dataset import UnfinishedDrawingError
from dessandbox.errors import UserError
from dessandbox.experiment import script
from dessandbox.launcher import app_path, stay_offline
from dessandbox.stage.ahead import AHEAD
from dessandbox.ui.controls import saving
from dessandbox.ui.lessons import drafts
from dessandbox.ui.session import current, state
from dessandbox.ui.views import text
from dessandbox.work import keep_one_blas_thread, progress

STYLE = (Path(__file__).parent / "style.css").read_text("utf-8")
SCRIPT = (Path(__file__).parent / "shell.js").read_text("utf-8")
HIDEABLE = {"sidebar": "Sidebar", "navigation": "Page menu"}
FAULT = "The program or a plug-in failed here, and not your data or settings. The server's log has the details."

_log = logging.getLogger(__name__)


def hand_over() -> None:
    """On a fresh server, a deep link runs the page's file alone. This runs the whole app in its place."""
    # Not runpy, which swaps a module that all visitors' threads share.
    exec(compile(app_path().read_bytes(), app_path(), "exec"), {"__name__": "__main__"})


def prepare_server() -> None:
    """What holds for the whole server, however it was started."""
    stay_offline()
    keep_one_blas_thread()
    budget.start(current.free_caches)
    st.set_option("client.showErrorDetails", "none")  # Community Cloud overrides the config file


def style(sidebar: bool, guide: bool) -> None:
    large = "html { font-size: 19px !important; } .js-plotly-plot text { font-size: 15px !important; }"
    # A sidebar that was drawn once stays, even when it is empty.
    no_sidebar = '[data-testid="stSidebar"], [data-testid="stExpandSidebarButton"] { display: none; }'
    beside_guide = "@media (min-width: 1000px) { .stMain .stMainBlockContainer { padding-left: 20.3rem; } }"
    rules = {large: state.get(state.PRESENT), no_sidebar: not sidebar, beside_guide: guide}
    extra = "".join(rule for rule, applies in rules.items() if applies)
    st.html(f"<style>{STYLE}{extra}</style>")
    st.components.v2.component("shell", js=SCRIPT)(key="shell")


@contextmanager
def working() -> Iterator[None]:
    """Shows errors and progress. Each update also lets Streamlit stop work that a newer click outdates."""
    place = st.container(key="progress").empty()
    due = time.monotonic() + 0.5

    def show(what: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + 0.15
            place.progress(done / total, f"{what}: {done:,} of {total:,}" if total > 1 else what)

    try:
        with AHEAD.request(), progress(show):
            yield
    except UnfinishedDrawingError as hint:
        state.run().failure = str(hint)
        st.info(str(hint), icon=":material/brush:")
        st.button("Go to the Data page", on_click=state.go_to, args=["data"], type="primary")
    except UserError as error:
        state.run().failure = str(error)
        text.error(error)
    except Exception:
        state.run().failure = FAULT
        _log.exception("The page failed")
        st.exception(RuntimeError(FAULT))  # a new one, so that the page shows no traceback
    finally:
        budget.release()
    place.empty()


def link(**changes: str) -> str:
    """The current page with every setting that it read, defaults included."""
    run, chosen = state.run(), st.session_state.settings
    # A page that failed has not read all that its address names.
    unread = {name: chosen[name] for name in st.query_params if run.failure and name in chosen}
    settings = unread | run.used | changes
    stated = {name: value for name, value in settings.items() if value or name in chosen}
    if stated.get("present") == "false":
        stated = {name: value for name, value in stated.items() if name not in ("present", "hide")}
    return f"{st.context.url or ''}?{urlencode(stated, safe=',:')}"


def stop_presenting_button() -> None:
    if state.get(state.PRESENT):
        st.button(
            "Stop presenting", key="stop-presenting", on_click=state.clear, args=["present", "hide"], size="small"
        )


def share_buttons(page: str) -> None:
    """Drawn after the page, when it is known what the page read."""
    run = state.run()
    with st.container(horizontal=True, gap="xsmall"):
        with st.popover("Share", icon=":material/link:"):
            present = st.toggle(state.PRESENT.label, key="share-present", help=state.PRESENT.help)
            changes = {"present": "false"}
            if present:
                options = HIDEABLE | run.controls
                hidden = st.multiselect(state.HIDE.label, list(options), ["sidebar"], format_func=options.__getitem__)
                changes = {"present": "true", "hide": ",".join(hidden) or "nothing"}
                st.button("Present now", on_click=state.put, kwargs=changes, type="primary")
            st.code(link(**changes), language=None, wrap_lines=True, width=520)
            drafts.offer(page)
        if run.code:
            with st.popover("Get the code", icon=":material/code:"):
                st.code(script.whole(run.code), wrap_lines=True, width=640)
        saving.button()
