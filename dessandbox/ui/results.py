"""Where the Benchmark page finds results, and its form for a new study."""

import os
import re
from dataclasses import replace
from pathlib import Path

import streamlit as st

from dessandbox.data.catalog import load_dataset
from dessandbox.data.generators import GENERATORS
from dessandbox.experiment.yardsticks import YARDSTICKS
from dessandbox.params import SEED
from dessandbox.pool.recipes import RECIPES, SIZE
from dessandbox.studies import job
from dessandbox.studies.report import label
from dessandbox.studies.store import Results, load_results, parse_results
from dessandbox.studies.study import MAX_ROWS, PRESETS, PROTOCOL, REPEATS, Study, reading_options
from dessandbox.ui import pickers, state, text

SHIPPED = Path(__file__).parents[1] / "results"
SHIPPED_NAMES = {
    "pcc-des": "The PCC-DES study, repeated",
    "pcc-des-sizes": "PCC-DES by pool size",
    "distant-diversity": "The distant-diversity study, repeated",
}
QUICK = Study(
    ("sonar", "ionosphere", "liver_disorders", "vehicle", "glass"),
    ("knora-e", "knora-u", "ola", "pcc-des", "ensemble"),
    ("bagged-perceptrons",),
)


def _root() -> Path:
    return Path(os.environ.get("DESSANDBOX_RESULTS", "."))


def is_job(id: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{24}", id)) and job.folder_of(id).is_dir()


def offered() -> dict[str, str]:
    """Shipped results, folders that the command made, and this visitor's own runs and upload."""
    root = _root()
    folders = sorted(
        path.parent.relative_to(root).as_posix()
        for pattern in ("*/study.json", "results/*/study.json")
        for path in root.glob(pattern)
    )
    jobs = st.session_state.setdefault("jobs", [])
    if is_job(linked := state.raw("result") or "") and linked not in jobs:
        jobs.append(linked)
    names = SHIPPED_NAMES | {f"folder:{name}": f"Folder {name}" for name in folders}
    names |= {id: f"Your run {number}" for number, id in enumerate(jobs, start=1)}
    return names | ({"uploaded": "Your uploaded results"} if "results" in st.session_state else {})


def load(id: str) -> Results | None:
    """`id` is one of `offered()`. A job that is only just starting has nothing yet."""
    if id == "uploaded":
        return st.session_state.results
    if is_job(id):
        return load_results(job.folder_of(id)) if (job.folder_of(id) / "study.json").exists() else None
    return load_results(SHIPPED / id if id in SHIPPED_NAMES else _root() / id.removeprefix("folder:"))


def forget_view() -> None:
    state.clear("ranked", "against", "study_pool", "test", "benchmark_view")


def show(id: str) -> None:
    st.session_state.pop("composing", None)
    forget_view()
    state.put(result=id)


def opener() -> None:
    files = st.file_uploader(
        "study.json and runs.jsonl, from a benchmark's folder", ["json", "jsonl"], accept_multiple_files=True
    )
    by_kind = {Path(file.name).suffix: file.getvalue() for file in files or ()}
    if st.button("Open", disabled=len(by_kind) < 2):
        try:
            st.session_state.results = parse_results(by_kind[".json"], by_kind[".jsonl"])
        except ValueError as error:
            text.error(error)
        else:
            show("uploaded")
            st.rerun()


def new_study() -> None:
    presets = {"Your own": QUICK} | {f"Preset {name}": study for name, study in PRESETS.items()}
    base = presets[st.segmented_control("Start from", list(presets), default="Your own", required=True)]
    upload, names = st.session_state.get("upload"), pickers.dataset_names()
    names |= {"upload": f"File: {upload.name}"} if upload else {}
    datasets = st.multiselect("Data sets", list(names), base.datasets, names.__getitem__)
    methods = st.multiselect(
        "Methods",
        list(dict.fromkeys([*pickers.method_names(), *YARDSTICKS, *base.methods])),
        base.methods,
        label,
        accept_new_options=True,
        help="To add a method with other settings, type it, such as uwddiv:w=0.5:k=7.",
    )
    with st.container(horizontal=True):
        pools = st.multiselect("Pools", list(RECIPES), base.pools, lambda id: RECIPES[id].name)
        sizes = st.multiselect(
            "Pool sizes",
            [10, 30, 50, 100, 200, 300, 400, 500, int(SIZE.top)],
            base.sizes,
            placeholder="The recipe's own",
        )
    with st.container(horizontal=True):
        protocol = st.selectbox(
            PROTOCOL.label, PROTOCOL.choices, PROTOCOL.choices.index(base.protocol), help=PROTOCOL.help
        )
        repeats = st.number_input(REPEATS.label, 1, int(REPEATS.top), None, placeholder="10, or 5 for cv")
        max_rows = st.number_input(MAX_ROWS.label, int(MAX_ROWS.low), 20_000, 5000, help=MAX_ROWS.help)
        seed = st.number_input(SEED.label, int(SEED.low), int(SEED.top), SEED.default)
    buttons = st.container(horizontal=True)
    start = buttons.button("Start", type="primary")
    buttons.button("Close", on_click=st.session_state.pop, args=["composing", None])
    if start:
        try:
            loaded = [
                upload.dataset()
                if upload and name == "upload"
                else load_dataset(name, **({"seed": seed} if name in GENERATORS else {}))
                for name in datasets
            ]
            data = {dataset.name: dataset for dataset in loaded}
            study = Study(tuple(data), tuple(methods), tuple(pools), protocol, repeats, tuple(sizes), seed, max_rows)
            reading = reading_options(upload.options if upload and "upload" in datasets else {})
            show(job.start(replace(study, test=base.test, reading=reading).checked(), data))
        except ValueError as error:
            text.error(error)
        else:
            st.rerun()
