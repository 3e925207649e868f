"""A visitor who speaks the browser's protocol over a WebSocket, since many browsers would not fit on two cores."""

import time
from urllib.parse import parse_qsl, urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Visitor:
    def __init__(self, address: str, page: str = "", **settings: object) -> None:
        url = address.replace("http", "ws") + "/_stcore/stream"
        self.socket = connect(
            url, subprotocols=["streamlit"], max_size=None, open_timeout=60, ping_interval=None, legacy=True
        )
        self.own = {name: str(value) for name, value in settings.items()}
        self.query, self.page = urlencode(self.own), page
        self.sliders: list = []
        self.faults: list[str] = []
        self.built = self.shared = False

    def run(self, slider: tuple[str, float] | None = None) -> float:
        request = BackMsg()
        request.rerun_script.query_string, request.rerun_script.page_name = self.query, self.page
        if slider:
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
        elif kind in ("exception", "alert"):
            self.faults.append(element.alert.body or element.exception.message)
        elif kind == "slider" and element.slider.id.endswith(("set-k", "set-w", "set-blend", "set-noise")):
            self.sliders.append(element.slider)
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
