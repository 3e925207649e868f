"""The stage on a page.

Three components serve it. One brings the script, and never changes, so the browser gets it once. One shows the
stage, and reports what the visitor commits. The courier, in a fragment, fetches pieces and changes nothing.
"""

import hashlib
import uuid
import weakref
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import streamlit as st

from dessandbox.experiment.scene import Scene
from dessandbox.stage import live, script
from dessandbox.stage.ahead import AHEAD
from dessandbox.stage.packing import Content, pack
from dessandbox.stage.pieces import Piece
from dessandbox.ui.session import state

Commit = Callable[[dict[str, str]], None]

QUICK_SECONDS = 0.12  # slower pieces are left to the thread that works ahead
REPLY_BYTES = 1_500_000
MAX_REMEMBERED = 500

# The components start in any order, so they meet at a promise.
_MEETING = """const meeting = (globalThis.desStage ??= {});
meeting.module ??= new Promise((resolve) => { meeting.arrive = resolve; });
"""
_CALL = _MEETING + "export default async (component) => (await meeting.module).%s(component);"


@cache
def _loader() -> str:
    styled = f"{script.loading('app.js')}.then((app) => app.withStyle({script.as_json(script.style())}))"
    return f"{_MEETING}meeting.arrive({styled});\nexport default () => {{}};"


def show(
    scene: Scene, staging: live.Staging, commit: Commit | None = None, *, name: str = "stage", **extra: Any
) -> None:
    """The live stage. `commit` gets the settings that the visitor changed, and `extra` goes into the view."""
    if state.is_standing_in():
        return
    essentials, backdrop = live.essentials(scene, staging), live.backdrop(scene, staging)
    later = live.ahead(scene, staging)
    # A guess at what this browser holds. It asks the courier for whatever it lacks after all.
    sent = st.session_state.setdefault("stage-sent", set())
    if len(sent) > MAX_REMEMBERED:
        sent.clear()
    new = [piece for piece in (*essentials, *backdrop) if (scene.id, piece.key) not in sent]
    packed = {piece.key: piece.packed(scene) for piece in new if piece in essentials}
    AHEAD.try_now(scene, [piece for piece in new if piece in backdrop], QUICK_SECONDS)
    packed |= {piece.key: piece.packed(scene) for piece in new if piece in backdrop and piece.is_ready(scene)}
    view = live.view(scene, staging) | extra | {"plan": [piece.key for piece in later]}
    with st.container(key=f"{name}-frame", gap=None):
        _mount(name, {"view": view, "pieces": packed}, commit)
        _courier(name, weakref.ref(scene), {piece.key: piece for piece in (*later, *backdrop, *essentials)})
    sent.update((scene.id, piece.key) for piece in new)


def picture(
    layout: str, content: Content, commit: Commit | None = None, *, name: str = "map", below: float = 0
) -> None:
    """A layout of `stage.maps` or `stage.hand`. It fills the window's height, but for `below` rem."""
    if state.is_standing_in():
        return
    packed = pack(content)
    key = hashlib.sha256(packed.encode()).hexdigest()
    with st.container(key=f"{name}-frame", gap=None):
        view = {"layout": layout, "scene": "pictures", "content": key, "below": below}
        _mount(name, {"view": view, "pieces": {key: packed}}, commit)


def _mount(name: str, data: Content, commit: Commit | None) -> None:
    def committed() -> None:
        message = st.session_state[name].get("commit")
        if commit and isinstance(message, Mapping):
            st.session_state[f"{name}-seen"] = message["id"]
            commit({str(setting): str(value) for setting, value in message["changes"].items()})

    component = st.components.v2.component
    data = data | {"name": name, "seen": st.session_state.get(f"{name}-seen", 0)}
    component("stage", js=_CALL % "show")(data=data, key=name, on_commit_change=committed)
    with st.container(key=f"{name}-script"):
        component("stage_script", js=_loader())(key=f"{name}-loader")


@st.fragment
def _courier(name: str, kept: "weakref.ref[Scene]", offered: Mapping[str, Piece]) -> None:
    """An idle tab must not keep its scene in memory, hence the weak reference."""
    key = f"{name}-courier"

    def wanted() -> None:
        st.session_state[f"{name}-want"] = st.session_state[key].get("want")

    want = st.session_state.pop(f"{name}-want", None)
    reply = {"id": want["id"], **_reply(name, kept(), offered, want)} if want else {}
    courier = st.components.v2.component("stage_courier", js=_CALL % "deliver")
    courier(data={"name": name, **reply}, key=key, on_want_change=wanted)


def _reply(name: str, scene: Scene | None, offered: Mapping[str, Piece], want: Mapping[str, Any]) -> Content:
    """Only pieces that the page offered are made, whatever is asked for."""
    if scene is None or want["scene"] != scene.id:
        return {"scene": want["scene"], "pieces": {}, "spent": True}
    needed, later = ([offered[key] for key in dict.fromkeys(want[kind]) if key in offered] for kind in ("now", "later"))
    if want["fresh"]:
        # A slider's numbers do not wait for its background.
        AHEAD.try_now(scene, [piece for piece in needed if not piece.key.startswith("paint|")], QUICK_SECONDS)
    packed, room = {}, REPLY_BYTES
    for piece in (*needed, *later):
        if failure := AHEAD.failure(scene, piece):
            packed[piece.key] = pack({"error": failure})
        elif room > 0 and piece.is_ready(scene):
            packed[piece.key] = piece.packed(scene)
            room -= len(packed[piece.key])
    visitor = st.session_state.setdefault("stage-visitor", uuid.uuid4().hex)
    AHEAD.wish(
        (visitor, name), scene, *([piece for piece in queue if piece.key not in packed] for queue in (needed, later))
    )
    spent = AHEAD.is_spent(scene) and not any(piece.free and piece.key not in packed for piece in later)
    return {"scene": scene.id, "pieces": packed, "spent": spent}
