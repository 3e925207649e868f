"""The form for a new benchmark."""

from dataclasses import replace

import streamlit as st

from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.splitting import TEST_SHARE, VAL_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment.inputs import OWN, DataFile
from dessandbox.experiment.links import APP_MAX_ROWS, UPLOAD, read_spec
from dessandbox.experiment.setup import MAX_ROWS, Setup
from dessandbox.experiment.spec import DataSpec, PoolSpec, display_name
from dessandbox.experiment.yardsticks import YARDSTICKS
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.params import SEED, Param
from dessandbox.pool.recipes import RECIPES, SIZE
from dessandbox.studies.presets import PRESETS
from dessandbox.studies.protocols import HOLDOUT, PROTOCOL, REPEATS
from dessandbox.studies.study import Study
from dessandbox.ui.controls import method_picker, setup_picker
from dessandbox.ui.session import current, runs, state
from dessandbox.ui.views import text

AS_SET = "Generators and pools have the settings that you gave them on the Data and Pool pages."
CHOSEN_BY = "The best member and other static methods are chosen by it. Every measure is stored."
OWN_STUDY = "Your own"
QUICK = Study(
    ("sonar", "ionosphere", "liver_disorders", "vehicle", "glass"),
    ("knora-e", "knora-u", "ola", "pcc-des", "ensemble"),
    ("bagged-perceptrons",),
)


def render() -> None:
    """Ask for the settings, and start the study."""
    base = PRESETS.get(
        st.segmented_control("Start from", [OWN_STUDY, *PRESETS], default=OWN_STUDY, required=True), QUICK
    )
    names = setup_picker.dataset_names()
    datasets = st.multiselect("Data sets", list(names), base.datasets, names.__getitem__, help=AS_SET)
    methods = st.multiselect(
        "Methods",
        list(dict.fromkeys([*method_picker.names(), *YARDSTICKS, *base.methods])),
        base.methods,
        display_name,
        accept_new_options=True,
        help="To add a method with other settings, type it, such as uwddiv:w=0.5:k=7.",
    )
    with st.container(horizontal=True):
        pools = st.multiselect("Pools", list(dict.fromkeys([*RECIPES, *base.pools])), base.pools, _pool_name)
        sizes = st.multiselect(
            "Pool sizes",
            [10, 30, 50, 100, 200, 300, 400, 500, int(SIZE.top)],
            base.sizes,
            placeholder="The recipe's own",
        )
        at = MEASURE.choices.index(state.get(MEASURE) if base is QUICK else base.measure)
        measure = st.selectbox(MEASURE.label, list(MEASURES), at, lambda id: MEASURES[id].title, help=CHOSEN_BY)
    with st.container(horizontal=True):
        protocol = st.selectbox(
            PROTOCOL.label, PROTOCOL.choices, PROTOCOL.choices.index(base.protocol), help=PROTOCOL.help
        )
        repeats = st.number_input(REPEATS.label, 1, int(REPEATS.top), base.repeats, placeholder="10, or 5 for cv")
        max_rows = st.number_input(
            MAX_ROWS.label,
            int(MAX_ROWS.low),
            int(APP_MAX_ROWS.high),
            base.max_rows or APP_MAX_ROWS.default,
            help=MAX_ROWS.help,
        )
        seed = st.number_input(SEED.label, int(SEED.low), int(SEED.top), state.get(SEED))
        shares = _share(VAL_SHARE, base), _share(TEST_SHARE, base, disabled=protocol != HOLDOUT)
    buttons = st.container(horizontal=True)
    start = buttons.button("Start", type="primary")
    buttons.button("Close", on_click=st.session_state.pop, args=["composing", None])
    if start:
        try:
            setups = [Setup(_source(name), seed=seed) for name in datasets]
            reading = next((one.data.reading.to_flags() for one in setups if isinstance(one.data, DataFile)), ())
            recipes = tuple(str(read_spec(state.get, PoolSpec.parse(id)).short()) for id in pools)
            lists = tuple(one.data_name for one in setups), tuple(methods), recipes
            study = Study(*lists, protocol, repeats, tuple(sizes), seed, max_rows, *shares)
            study = replace(study, measure=measure, test=base.test, reading=reading)
            runs.start(study.checked(), setups)
        except UserError as error:
            text.error(error)
        else:
            st.rerun()


def _pool_name(text: str) -> str:
    id, _, options = text.partition(":")
    return f"{RECIPES[id].name} ({options})" if options else RECIPES[id].name


def _share(param: Param, base: Study, disabled: bool = False) -> float:
    usual = state.get(param) if base is QUICK else getattr(base, param.name)
    share = st.number_input(param.label, param.low, param.high, usual, disabled=disabled)
    return param.default if disabled else round(share, 9)


def _source(name: str) -> DataSpec | DataFile | Dataset:
    supplied = current.supplied()
    if name not in (UPLOAD, OWN):
        return read_spec(state.get, DataSpec(name))
    if (data := supplied.upload if name == UPLOAD else supplied.own_data) is None:
        raise DataError("Upload the file on the Data page first.")
    return data
