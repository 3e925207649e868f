"""Taking the stage away as a file."""

import weakref
from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from dessandbox import budget
from dessandbox.errors import UserError
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import Spec
from dessandbox.stage.live import Staging
from dessandbox.stage.page import page
from dessandbox.stage.svg import svg
from dessandbox.ui.controls import method_picker
from dessandbox.ui.session import state
from dessandbox.ui.views import text

SECONDS = 25  # for the sliders' other values; the visitor is waiting
MAX_OTHERS = 5


def offer(scene: Scene, staging: Staging) -> None:
    """Have `button` save this stage. An idle tab must not keep its scene in memory, hence the weak reference."""
    own_name = None if isinstance(scene.setup.data, Spec) else scene.setup.data.name
    st.session_state.savable = (state.run(), weakref.ref(scene), own_name, replace(staging, unused=()))


def button() -> None:
    """Drawn after the page, if that has a stage."""
    run, kept, own_name, staging = st.session_state.pop("savable", (None,) * 4)
    if run is not state.run() or not state.shown("downloads", "Downloads"):
        return

    def download(label: str, name: str, mime: str, make: Callable[[Scene], str]) -> None:
        def content() -> str:
            if (scene := kept()) is None:
                raise UserError("The server has let go of this scene. Reload the page, and save again.")
            try:
                return make(scene)
            finally:
                budget.release()

        st.download_button(label, content, name, mime, key=f"download-{name}", on_click="ignore")

    with st.popover("Save this page", icon=":material/download:"):
        if own_name is not None:
            st.markdown(
                f"**These files hold rows of {text.markdown(own_name)}**: their values, classes and places "
                "on the map. Give them only to people who may see that data."
            )
        others = []
        if staging.layout == "explore":
            names = {id: name for id, name in method_picker.names().items() if id != staging.spec.id}
            others = st.multiselect(
                "More methods for the web page", names, format_func=names.__getitem__, max_selections=MAX_OTHERS
            )
        stagings = [staging, *(replace(staging, spec=Spec(id)) for id in others)]
        with st.container(horizontal=True):
            download("Web page", "stage.html", "text/html", lambda scene: page(scene, stagings, SECONDS))
            download("Picture for slides", "stage.svg", "image/svg+xml", lambda scene: svg(scene, staging))
        text.note("The web page is one live file that needs no server. Making it can take half a minute.")
