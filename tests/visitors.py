"""A visitor who speaks the browser's protocol over a WebSocket, since many browsers would not fit on two cores."""

import json
import time
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.stages import commit_state

STAGE_SLIDERS = {
    "k": SimpleNamespace(id="param.k", min=1, max=100, step=1),
    "w": SimpleNamespace(id="param.w", min=0, max=1, step=0.05),
}


class Visitor:
    def __init__(self, address: str, page: str = "", **settings: object) -> None:
        url = address.replace("http", "ws") + "/_stcore/stream"
        self.socket = connect(
            url, subprotocols=["streamlit"], max_size=None, open_timeout=60, ping_interval=None, legacy=True
        )
        self.own = {name: str(value) for name, value in settings.items()}
        self.query, self.page = urlencode(self.own), page
        self.sliders: list = []
        self.stage = ""
        self.hashes: dict[str, str] = {}
        self.faults: list[str] = []
        self.built = self.shared = False

    def run(self, slider: tuple[str, float] | None = None) -> float:
        request = BackMsg()
        request.rerun_script.query_string, request.rerun_script.page_name = self.query, self.page
        request.rerun_script.page_script_hash = self.hashes.get(self.page, "")
        if slider and slider[0].startswith("param."):
            request.rerun_script.widget_states.widgets.append(commit_state(self.stage, {slider[0]: f"{slider[1]:g}"}))
        elif slider:
            request.rerun_script.widget_states.widgets.add(id=slider[0]).double_array_value.data.append(slider[1])
        started, self.sliders = time.perf_counter(), []
        self.socket.send(request.SerializeToString())
        while (message := ForwardMsg.FromString(self.socket.recv(300))).WhichOneof("type") != "script_finished":
            self.read(message)
        return time.perf_counter() - started

    def read(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        kind = element.WhichOneof("type")
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        elif message.HasField("navigation"):
            self.hashes[self.page] = message.navigation.page_script_hash
        elif kind in ("exception", "alert"):
            self.faults.append(element.alert.body or element.exception.message)
        elif kind == "slider" and element.slider.id.endswith(("set-blend", "set-noise")):
            self.sliders.append(element.slider)
        elif kind == "bidi_component" and element.bidi_component.component_name == "stage":
            self.stage = element.bidi_component.id
            controls = json.loads(element.bidi_component.json)["view"].get("controls", [])
            self.sliders += [STAGE_SLIDERS[control["name"]] for control in controls if control["name"] in STAGE_SLIDERS]
        elif kind == "progress":
            self.built |= element.progress.text.startswith("Building")
        elif kind == "code" and "?" in element.code.code_text:  # the link under Share
            self.shared = True
            stated = dict(parse_qsl(element.code.code_text.partition("?")[2]))
            self.faults += [
                f"{name} is not this visitor's"
                for name in self.own
                if stated.get(name, self.own[name]) != self.own[name]
            ]
