"""Choosing the data set, the pool and the split."""

from contextlib import suppress
from functools import partial

import streamlit as st

from dessandbox.data.catalog import CATALOG, dataset_titles, find_external
from dessandbox.data.dataset import PARTS
from dessandbox.data.drawing import DRAWN
from dessandbox.data.generators import GENERATORS
from dessandbox.data.splitting import TEST_SHARE
from dessandbox.errors import UserError
from dessandbox.experiment import links
from dessandbox.experiment.inputs import OWN, are_fitted
from dessandbox.experiment.spec import PoolSpec
from dessandbox.params import SEED
from dessandbox.pool.recipes import CUSTOM, RECIPES
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import current, state, uploads

OWN_MODELS = "Your models"


def dataset_names() -> dict[str, str]:
    """What can be chosen, the visitor's upload and the host's own data first."""
    supplied, names = current.supplied(), {}
    if supplied.upload or state.raw("data") == links.UPLOAD:
        names[links.UPLOAD] = f"File: {supplied.upload.name if supplied.upload else state.raw('file')}"[:60]
    if supplied.own_data:
        names[OWN] = supplied.own_data.name[:60]
    for name, title in dataset_titles().items():
        if name in GENERATORS:
            title += " (2-D)"
        elif name in CATALOG and CATALOG[name].source == "external" and not find_external(name):
            title += " (to fetch)"
        names[name] = title
    return names


def render() -> None:
    supplied = links.Supplied(own=current.supplied().own)  # a callback must not hold on to an upload

    def data_changed() -> None:
        current.forget_data()
        state.clear("file", "digest", "reading")
        uploads.dismiss()
        chosen = st.session_state["set-data"]
        if supplied.own_models(chosen) or state.raw("pool") == OWN:
            state.clear("pool", "size", "drop_weak", "cross_fit", "val_share", "test_share", "max_rows", "off")
        if chosen == links.UPLOAD and (upload := uploads.latest()):
            uploads.make_current(upload)

    data = widgets.choice("data", "Data set", dataset_names(), links.OPENING_DATA, then=data_changed)
    pools = links.pool_param(supplied, data)
    widgets.choice(
        "pool",
        "Pool",
        {id: OWN_MODELS if id == OWN else RECIPES[id].name for id in pools.choices},
        pools.default,
        then=partial(_pool_changed, supplied.own_models(data) is not None),
        help="The pool is the set of classifiers, its members, that a method chooses from.",
    )
    pool = current.pool()
    if isinstance(pool, PoolSpec) and pool.id != CUSTOM:
        widgets.whole_number(links.size_param(pool.id), current.forget_members)
    fitted = are_fitted(pool)
    if not fitted and state.get(links.cross_fit_param(pool)):
        st.caption(
            "Cross-fitted (see Pool > More): a member is drawn as the mean of five fits, and judged on each "
            "validation row by the fit that lacked it."
        )
    elif not _names_its_parts(data):
        share = links.within_reach(links.val_share_param(pool), 0.01 if fitted else state.get(TEST_SHARE))
        widgets.control(share, then=current.forget_rows)
    widgets.whole_number(SEED, current.forget_rows)


def _names_its_parts(data: str) -> bool:
    """Whether the rows say which are validation rows, so that no share has a say."""
    if data == links.UPLOAD:
        with suppress(UserError):  # the page itself says what is wrong
            parts = current.setup().all_rows().parts
            return parts is not None and PARTS[1] in parts.to_numpy()
    return data == DRAWN


def _pool_changed(split_may_change: bool) -> None:
    state.clear("size", "drop_weak", "cross_fit", "member", "off")
    if split_may_change:  # fitted models need no training rows
        current.forget_rows()
