"""The form for a new benchmark."""

from dataclasses import replace
from typing import Any

import streamlit as st

from dessandbox.data.catalog import CATALOG, not_fetched, saved_predictions
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.splitting import TEST_SHARE, VAL_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment.baselines import BASELINES
from dessandbox.experiment.inputs import FROM_FILE, OWN, DataFile, FromFile
from dessandbox.experiment.setup import Setup
from dessandbox.experiment.spec import DataSpec, PoolSpec, display_name, on_outputs
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.registry import RIVALS
from dessandbox.methods.words import count
from dessandbox.params import SEED, Param
from dessandbox.pool.recipes import RECIPES, SIZE
from dessandbox.pool.switches import read_off
from dessandbox.screens import setups
from dessandbox.screens.benchmark import pool_name
from dessandbox.screens.blocks import Text, note
from dessandbox.screens.explore import method_names
from dessandbox.screens.link import Link
from dessandbox.screens.results import SHIPPED_NAMES
from dessandbox.screens.settings import SETTINGS, UPLOAD
from dessandbox.screens.setup_bar import dataset_names
from dessandbox.server import runs, session
from dessandbox.server.renderer import show
from dessandbox.studies.pools import with_file_pool, with_shares
from dessandbox.studies.presets import PRESETS
from dessandbox.studies.protocols import HOLDOUT, PROTOCOL, REPEATS
from dessandbox.studies.study import Study

AS_SET = "Generators and pools have the settings that you gave them on the Data and Pool pages."
CHOSEN_BY = "The best member and other static methods are chosen by it. Every measure is stored."
OWN_STUDY = "Your own"
STARTS = SHIPPED_NAMES | {"cruz": "The survey by Cruz and others"}
DATASETS = ("sonar", "ionosphere", "liver_disorders", "vehicle", "glass")
METHODS = ("knora-e", "knora-u", "ola", "pcc-des", "ensemble")
SIZES = (10, 30, 50, 100, 200, 300, 400, 500, int(SIZE.top))
MAX_ROWS = SETTINGS["max_rows"].param


def draw() -> None:
    """Ask for the settings, and start the study."""
    link = session.current().link()
    chosen, names = _as_set(link), dataset_names(link)
    preset = st.selectbox("Start from", [OWN_STUDY, *PRESETS], format_func=lambda id: STARTS.get(id, id), width=420)
    base = PRESETS.get(preset, chosen)
    if preset in PRESETS and (absent := [name for name in base.datasets if name in not_fetched()]):
        base = replace(base, datasets=tuple(name for name in base.datasets if name not in absent))
        titles = ", ".join(CATALOG[name].title for name in absent)
        show(note(f"This leaves out the study's data sets that have yet to be fetched on the Data page: {titles}."))
    datasets = st.multiselect("Data sets", list(names), base.datasets, names.__getitem__, help=AS_SET)
    methods = st.multiselect(
        "Methods",
        list(dict.fromkeys([*method_names(), *BASELINES, *RIVALS, *base.methods])),
        base.methods,
        display_name,
        accept_new_options=True,
        help="To add a method with other settings, type it, such as uwddiv:w=0.5:k=7.",
    )
    with st.container(horizontal=True):
        has_predictions = setups.predictions(link.settings) or any(map(saved_predictions, datasets))
        offered = [*([FROM_FILE] if has_predictions else ()), *RECIPES, *base.pools]
        pools = st.multiselect("Pools", list(dict.fromkeys(offered)), base.pools, pool_name)
        sizes = st.multiselect("Pool sizes", sorted({*SIZES, *base.sizes}), base.sizes, placeholder="The recipe's own")
        at = MEASURE.choices.index(base.measure)
        measure = st.selectbox(MEASURE.label, list(MEASURES), at, lambda id: MEASURES[id].title, help=CHOSEN_BY)
    with st.container(horizontal=True):
        protocol = st.selectbox(
            PROTOCOL.label, PROTOCOL.choices, PROTOCOL.choices.index(base.protocol), help=PROTOCOL.help
        )
        numbers = {
            "repeats": _number(REPEATS, base.repeats, placeholder="10, or 5 for cv"),
            "max_rows": _number(MAX_ROWS, base.max_rows or MAX_ROWS.default),
            "seed": _number(SEED, chosen.seed),
            "val_share": _number(VAL_SHARE, base.val_share),
            "test_share": _number(TEST_SHARE, base.test_share, disabled=protocol != HOLDOUT),
        }
    # What was set for one pool does not carry over to others.
    same_pool = base is chosen and tuple(pools) == chosen.pools
    off = chosen.off if same_pool and tuple(sizes) == chosen.sizes else ()
    members = {name: getattr(chosen, name) for name in ("drop_weak", "cross_fit") if same_pool}
    said = [f"{SETTINGS[name].param.label} {'on' if on else 'off'}" for name, on in members.items() if on is not None]
    if said := [*said, *([f"{count(len(off), 'member')} off"] if off else ())]:
        show(note(f"As set on the Pool page: {', '.join(said)}."))
    buttons = st.container(horizontal=True)
    start = buttons.button("Start", type="primary")
    buttons.button("Close", on_click=st.session_state.pop, args=["composing", None])
    if start:
        try:
            sources = [Setup(_source(link, name), seed=numbers["seed"]) for name in datasets]
            reading = next((one.data.reading.to_flags() for one in sources if isinstance(one.data, DataFile)), ())
            recipes = tuple(
                id if id == FROM_FILE else str(setups.filled(link, PoolSpec.parse(id)).short()) for id in pools
            )
            numbers |= {"max_rows": MAX_ROWS.check(numbers["max_rows"])}
            numbers |= {} if protocol == HOLDOUT else {"test_share": TEST_SHARE.default}
            names_of_data = tuple(one.data_name for one in sources)
            study = Study(names_of_data, tuple(methods), recipes, protocol, sizes=tuple(sizes), **numbers, **members)
            costs = chosen.costs if FROM_FILE in pools else ""
            study = replace(study, measure=measure, test=base.test, reading=reading, off=off, costs=costs)
            if FROM_FILE in pools:
                study = with_shares(study, None, study.val_share, study.test_share)
                study = with_file_pool(study, [one.all_rows() for one in sources])
            session.put(result=runs.start(study.checked(), sources))
        except UserError as error:
            show(Text("error", str(error)))
        else:
            del st.session_state.composing
            st.rerun()


def _as_set(link: Link) -> Study:
    """The study that the form opens on. It has the data set and the pool that the visitor has chosen, if any."""
    chosen, stated = setups.arguments(link), link.settings.keys()
    is_recipe = isinstance(chosen["pool"], PoolSpec)
    has_pool = is_recipe and bool(stated & {"data", "pool", "size", "off", "cross_fit", "drop_weak"})
    study = Study(
        (chosen["data"].id,) if "data" in stated or has_pool else DATASETS,
        METHODS,
        (chosen["pool"].id,) if has_pool else ("bagged-perceptrons",),
        measure=link.get(MEASURE.name),
    )
    names = ["seed", "test_share", "max_rows", *(["val_share", "drop_weak", "cross_fit"] if is_recipe else ())]
    study = replace(study, **{name: chosen[name] for name in names if name in stated and name in chosen})
    if isinstance(chosen["pool"], FromFile):
        methods = METHODS if setups.has_features(link) else on_outputs(METHODS)
        drop_weak = chosen["drop_weak"] or None
        study = replace(study, methods=methods, pools=(FROM_FILE,), off=read_off(chosen["off"]), drop_weak=drop_weak)
        return with_shares(replace(study, costs=chosen["costs"]), None, chosen["val_share"], None)
    sizes = (chosen["size"],) if "size" in stated and "size" in chosen else ()
    return replace(study, sizes=sizes, off=read_off(chosen["off"])) if has_pool else study


def _number(param: Param, value: float | None, **look: Any) -> Any:
    """A number field. It has no bounds, since the widget would silently ignore a bad value; the study checks it."""
    step: Any = 1 if param.kind is int else 0.01
    typed = st.number_input(param.label, value=value, step=step, help=param.help, **look)
    return typed if typed is None else round(typed, 9)


def _source(link: Link, name: str) -> DataSpec | DataFile | Dataset:
    if name == OWN and link.supplied.hosted:
        return link.supplied.hosted.setup.data
    if name != UPLOAD:
        return setups.filled(link, DataSpec(name))
    if link.supplied.upload is None:
        raise DataError("Upload the file on the Data page first.")
    return setups.setup(link).data if link.settings.get("data") == UPLOAD else link.supplied.upload
