"""Which results a visitor may see on the Benchmark page, and opening saved ones."""

import os
import time
from pathlib import Path

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment.inputs import DataFile
from dessandbox.experiment.spec import brief_name
from dessandbox.studies import job_index
from dessandbox.studies.job_index import JobEntry
from dessandbox.studies.presets import SHIPPED
from dessandbox.studies.results import Results, load_results, parse_results
from dessandbox.ui.session import runs, state, uploads, visitor
from dessandbox.ui.session.shelf import SHELF
from dessandbox.ui.views import text

SHIPPED_NAMES = {
    "pcc-des": "The PCC-DES study, repeated",
    "pcc-des-authors": "PCC-DES with its authors' settings",
    "pcc-des-sizes": "PCC-DES by pool size",
    "distant-diversity": "The distant-diversity study, repeated",
    "gate-held-out": "The gate, on data sets held out",
    "gate-development": "The gate, on its development sets",
}
UPLOADED = "uploaded"
FILES = {".json": "study.json", ".jsonl": "runs.jsonl"}
MAX_MEGABYTES = 20  # parsed, results take many times their size


def _root() -> Path | None:
    """The folder that the host offers. Alone on her own machine, she also gets the one that she started from."""
    if offered := os.environ.get("DESSANDBOX_RESULTS"):
        return Path(offered)
    return Path() if visitor.is_host() else None


def may_see(id: str) -> bool:
    """Whether this visitor may see the job with this id."""
    if entry := job_index.find(id):
        return entry.shared or entry.owner == visitor.id()
    return visitor.is_host() and id in job_index.ownerless()


def offered() -> dict[str, str]:
    """Names by id: shipped results, the host's folders, this visitor's own, and a shared run that the link names."""
    names = dict(SHIPPED_NAMES)
    if root := _root():
        headers = [*root.glob("*/study.json"), *root.glob("results/*/study.json")]
        folders = sorted(path.parent.relative_to(root).as_posix() for path in headers)
        names |= {f"folder:{name}": f"Folder {name}" for name in folders}
    if visitor.is_host():
        names |= {id: f"Earlier run {id[:6]}" for id in job_index.ownerless()}
    for number, entry in enumerate(job_index.owned_by(visitor.id()), start=1):
        names[entry.id] = f"Your run {number}: {_about(entry)}"
    if (linked := state.raw("result") or "") not in names and job_index.is_id(linked):
        shared = job_index.find(linked)
        names[linked] = f"Shared run: {_about(shared)}" if shared and shared.shared else "Not available"
    if set(FILES.values()) <= SHELF.files(visitor.id()).keys():
        names[UPLOADED] = "Your uploaded results"
    return names


def _about(entry: JobEntry) -> str:
    first, *others = map(brief_name, entry.study.datasets)
    data = f"{first} and {len(others)} more" if others else first
    return f"{data}, {time.strftime('%d %b', time.localtime(entry.started))}"


def load(id: str) -> Results | None:
    """The results with an id from `offered()`. None for a job that is only just starting."""
    if id == UPLOADED:
        return _parse([SHELF.get(visitor.id(), name) for name in FILES.values()])
    if job_index.is_id(id):
        if not may_see(id):
            raise UserError("There is no such run for this browser. Its owner has not shared it, or has deleted it.")
        folder = job_index.folder_of(id)
    elif id in SHIPPED_NAMES:
        folder = SHIPPED / id
    else:
        folder = (_root() or SHIPPED) / id.removeprefix("folder:")
    if not (folder / "study.json").is_file():
        return None
    found = load_results(folder)
    if not visitor.is_host():  # the command names plug-ins, but where they lie is no visitor's business
        found.plugins = {name: one._replace(file=Path(one.file).name) for name, one in found.plugins.items()}
    return found


def _parse(files: list[DataFile | None]) -> Results:
    header, records = files
    if header is None or records is None:
        raise UserError("The server no longer has these results. Upload them again.")
    return parse_results(header.content, records.content)


def opener() -> None:
    """A picker for a benchmark's two files, which may come together or one after the other."""
    label = "study.json and runs.jsonl, from a benchmark's folder"
    kinds = [suffix.lstrip(".") for suffix in FILES]
    uploads.uploader(label, "saved", _receive, type=kinds, accept_multiple_files=True, max_upload_size=MAX_MEGABYTES)
    held = SHELF.files(visitor.id())
    for name in FILES.values():
        if f"waiting {name}" in held:
            text.note(f"{name} is here. Add the other file.")
    if any(slot.endswith(tuple(FILES)) for slot in held):
        st.button("Remove the uploaded results", on_click=_remove, type="tertiary", icon=":material/delete:")


def _receive(file: DataFile) -> None:
    owner, slots = visitor.id(), [f"waiting {name}" for name in FILES.values()]
    try:
        SHELF.put(owner, f"waiting {FILES[Path(file.name).suffix.lower()]}", file)
        pair = [SHELF.get(owner, slot) for slot in slots]
        if None in pair:
            return
        _parse(pair)
        for name, one in zip(FILES.values(), filter(None, pair), strict=True):
            SHELF.put(owner, name, one)
    except UserError as error:
        complain(error)
    else:
        dismiss()
        runs.show(UPLOADED)
    for slot in slots:
        SHELF.remove(owner, slot)


def _remove() -> None:
    for name in FILES.values():
        SHELF.remove(visitor.id(), name)
        SHELF.remove(visitor.id(), f"waiting {name}")
    if state.raw("result") == UPLOADED:
        runs.forget_view()
        state.clear("result")


def complain(error: UserError) -> None:
    """Keep a refusal on the page until it is dismissed."""
    st.session_state.complaint = str(error)


def dismiss() -> None:
    """Take the refusal off the page."""
    st.session_state.pop("complaint", None)


def complaint() -> None:
    """Show the last refusal."""
    if message := st.session_state.get("complaint"):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.error(message)
            st.button("Dismiss", on_click=dismiss, type="tertiary", icon=":material/close:")
