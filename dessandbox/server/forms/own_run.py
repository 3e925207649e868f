"""What the owner of a run can do with it: watch, cancel, resume, share and delete."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile
from dessandbox.methods.words import count
from dessandbox.screens.blocks import Text, note
from dessandbox.server import job, job_index, runs, session, uploads
from dessandbox.server.forms import saved_results
from dessandbox.server.job_index import FileUsed, JobEntry
from dessandbox.server.markdown import literal
from dessandbox.server.renderer import show
from dessandbox.server.results import VisitorResults
from dessandbox.studies.results import Results
from dessandbox.studies.runner import KEPT


def mine(id: str) -> JobEntry | None:
    """The run's entry, if it is this visitor's."""
    entry = job_index.find(id)
    return entry if entry and entry.owner == uploads.owner() else None


def menu(entry: JobEntry) -> None:
    """Sharing and deleting. The button's label says who can see the run."""
    label, icon = ("Shared", ":material/group:") if entry.shared else ("Private", ":material/lock:")
    with st.popover(label, icon=icon, key=f"run-menu-{entry.id}"):
        if entry.shared:
            show(note("Anyone with this page's address can see this run, but cannot stop or change it."))
        else:
            show(note("Only this browser can see this run. Others cannot open it, even with its address."))
        if entry.file:
            show(note(f"It shows the name of {entry.file.name}, its reading settings and the scores, but no rows."))
        if st.session_state.get("deleting") == entry.id:
            show(Text("warning", "Delete this run and all its results? This cannot be undone."))
            with st.container(horizontal=True):
                st.button("Keep it", on_click=_ask, args=[None], type="primary")
                st.button("Delete it for good", on_click=_delete, args=[entry.id], icon=":material/delete:")
            return
        with st.container(horizontal=True):
            label = "Stop sharing" if entry.shared else "Share this run"
            st.button(label, on_click=_share, args=[entry.id, not entry.shared], type="primary")
            st.button("Delete this run", on_click=_ask, args=[entry.id], icon=":material/delete:")


def status(id: str, found: Results | None) -> None:
    """How far a job is, or why it stopped. Only its owner gets the buttons."""
    if job.is_running(id):
        _watch(id, found.n_done if found else -1)
        return
    if found and not found.pending:
        return
    if found and found.is_closed:
        message = f"An earlier version began this benchmark under other rules. {KEPT} To go on, start a new one."
        show(Text("warning", message))
        return
    entry = mine(id)
    with st.container(horizontal=True, vertical_alignment="center"):
        if problem := job.problem(id):
            show(Text("error", problem))
        elif found and found.n_done == found.study.n_runs:
            show(Text("warning", "Some runs failed for a cause that may be temporary, such as a lack of memory."))
        else:
            show(Text("warning", f"This benchmark was stopped before its end. {KEPT}"))
        if entry is None:
            return
        if entry.file and not runs.kept_file(entry.file):
            label = f"To resume, upload {literal(entry.file.name)} again"
            uploads.uploader(label, "again", partial(_receive, entry.file), width=340)
            return
        pressed = st.button("Resume", type="primary")
    if pressed or st.session_state.pop("resume", False):
        with saved_results.showing_errors():
            runs.resume(entry)
        st.rerun()


@st.fragment(run_every=2)
def _watch(id: str, shown: int) -> None:
    visitor = session.current().visitor
    results = VisitorResults(visitor.id, visitor.is_host)
    if not results.may_see(id):
        st.rerun()
    found = results.load(id)
    done, total = (found.n_done, found.study.n_runs) if found else (-1, 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        words = f"{done:,} of {count(total, 'run')}. You can leave this page and come back." if found else "Starting"
        if (ahead := job.ahead_of(id)) is not None:
            words = f"Waiting for its turn, at place {ahead + 1} in the queue. You can leave this page and come back."
        st.progress(max(done, 0) / total, words)
        if mine(id):
            st.button("Cancel", on_click=job.cancel, args=[id])
    if done != shown or not job.is_running(id):
        st.rerun()


def _receive(used: FileUsed, file: DataFile) -> None:
    with saved_results.showing_errors():
        if file.digest != used.digest:
            raise UserError(f"{file.name} does not have the content of the {used.name} that this benchmark ran on.")
        uploads.keep(runs.as_used(file, used))
        saved_results.dismiss()
        st.session_state.resume = True


def _share(id: str, shared: bool) -> None:
    if entry := mine(id):
        with saved_results.showing_errors(), job.storing():
            replace(entry, shared=shared).save()


def _ask(id: str | None) -> None:
    st.session_state.deleting = id


def _delete(id: str) -> None:
    _ask(None)
    with saved_results.showing_errors():
        if mine(id):
            job.delete(id)
        session.put(result=None)
