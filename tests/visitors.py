"""A visitor who speaks the browser's protocols, since many browsers would not fit on two cores.

Pages come over a WebSocket. Frames come by GET, in the order in which web/stage/needs.js asks for them.
"""

import http.client
import json
import re
import socket
import threading
import time
import urllib.request
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

MAX_REQUESTS = 5
PREFETCH_SECONDS = 20  # of the server's work, for one screen


def _head(packed):
    """A frame without its arrays."""
    raw = zlib.decompress(packed)
    return json.loads(raw[4 : 4 + int.from_bytes(raw[:4], "little")])


class Frames:
    """One window's frames. What is not needed at once is prefetched, one at a time, until the screen changes."""

    def __init__(self, address, cookie, faults):
        self.host, self.cookie, self.faults = urlsplit(address).netloc, cookie, faults
        self.folder, self.held, self.prefetched = "", {}, 0
        self.threads, self.connections = ThreadPoolExecutor(MAX_REQUESTS), threading.local()
        self.prefetching, self.cancelled = None, threading.Event()

    def get(self, scene, key, connection=None, **headers):
        """Gives the seconds of work that it took the server."""
        if (scene, key) in self.held:
            return 0
        own = connection or vars(self.connections).setdefault("own", http.client.HTTPConnection(self.host))
        path = f"/{self.folder}/frame?{scene}&{urlencode({'frame': key})}"
        try:
            own.request("GET", path, headers={"Cookie": self.cookie, **headers})
            response = own.getresponse()
        except ConnectionError:
            if connection:
                raise
            own.close()  # the server closes an idle connection, and a browser then tries once more
            own.request("GET", path, headers={"Cookie": self.cookie, **headers})
            response = own.getresponse()
        body = response.read()
        if response.status != 200:
            self.faults.append(json.loads(body)["error"])
        elif key.startswith("slider|"):
            self.held |= {(scene, part): None for part in _head(body)["frames"]}
        self.held[scene, key] = body if response.status == 200 and key.startswith(("info", "plane")) else None
        return float(response.headers.get("Server-Timing", "=0").partition("=")[2]) / 1000

    def head(self, scene, key):
        return _head(self.held[scene, key])

    def show(self, view, params):
        """Returns when the selection can be drawn."""
        self.cancel()
        scene, row, edit = view["scene"], view["settings"]["row"], view["settings"]["edit"]
        method, score = view["methods"][0], f"score|{view['measure']['id']}"
        pinned = f"at-{row}@{edit}" if edit else f"at-{row}"

        def spec(**changes):
            return ":".join([method["id"], *(f"{name}={value}" for name, value in (params | changes).items())])

        def explanation(spec, place):
            return [f"votes|{place}", f"{view['answers']}|{spec}|{place}"]

        def slider(control):
            name, values = control["name"], ",".join(option["value"] for option in control["options"])
            others = ":".join(part for part in spec().split(":") if not part.startswith(f"{name}="))
            return f"slider|{name}|{values}|{view['answers']}|{others}|{pinned}"

        first = ["info", view["plane"], *explanation(spec(), pinned)]
        first += [f"{score}|{spec()}"] + [view["table"]] * (view["settings"]["tab"] == "rows")
        list(self.threads.map(lambda key: self.get(scene, key), first))
        if not (self.held[scene, "info"] and self.held[scene, view["plane"]]):
            return
        info, flat = self.head(scene, "info"), self.head(scene, view["plane"])["flat"]
        on_rows = view["layout"] == "chain"
        painted = flat and view["layout"] == "explore"
        background = ["votes|cells", "boundaries", f"paint|{spec()}"] * painted
        block, *blocks = (f"rows-{n}" for n in range(-(-info["codes"]["test"]["length"] // info["block"])))
        steps = []
        for control in method["controls"]:
            values = [option["value"] for option in control["options"]]
            here = values.index(params[control["name"]])
            steps += [
                (abs(at - here), spec(**{control["name"]: value})) for at, value in enumerate(values) if at != here
            ]
        nearby = [other for _, other in sorted(steps)]
        later = [slider(control) for control in method["controls"] if control["slider"]]
        later += [key for _, key in view["baselines"]]
        later += [key for place in [block, *["cells"] * (flat and not on_rows)] for key in explanation(spec(), place)]
        later += [key for other in nearby for key in (*explanation(other, pinned), f"{score}|{other}")]
        later += [f"paint|{other}" for other in nearby] if painted else ["boundaries"] * flat
        later += [key for place in blocks for key in explanation(spec(), place)]
        self.prefetching, self.cancelled = http.client.HTTPConnection(self.host), threading.Event()
        arguments = scene, background, later, self.prefetching, self.cancelled
        threading.Thread(target=self._prefetch, args=arguments, daemon=True).start()

    def _prefetch(self, scene, background, later, connection, cancelled):
        spent = 0
        with suppress(OSError, http.client.HTTPException, AttributeError):  # it was cancelled
            for key in background:
                if not cancelled.is_set():
                    self.get(scene, key, connection)
            for key in later:
                if spent < PREFETCH_SECONDS and not cancelled.is_set() and (scene, key) not in self.held:
                    spent += self.get(scene, key, connection, **{"X-Prefetch": "1"})
                    self.prefetched += 1
        connection.close()

    def cancel(self):
        self.cancelled.set()
        with suppress(AttributeError, OSError):
            self.prefetching.sock.shutdown(socket.SHUT_RDWR)


class Visitor:
    """Each action gives the seconds to its picture. `whole` has those to the end, with the forest and the verdict."""

    def __init__(self, address, page="", **settings):
        with urllib.request.urlopen(f"{address}/_stcore/health") as response:
            cookies = response.headers.get_all("Set-Cookie", [])
        cookie = "; ".join(one.partition(";")[0] for one in cookies if one.startswith("dessandbox"))
        self.socket = connect(
            address.replace("http", "ws") + "/_stcore/stream",
            subprotocols=["streamlit"],
            additional_headers={"Cookie": cookie},
            max_size=None,
            open_timeout=60,
            ping_interval=None,
            legacy=True,
        )
        self.own = {name: str(value) for name, value in settings.items()}
        self.query, self.page, self.hashes = urlencode(self.own), page, {}
        self.faults, self.whole, self.built = [], [], False
        self.frames = Frames(address, cookie, self.faults)
        self.widgets, self.stage, self.view = [], None, None  # a widget is its element and the fragment that holds it

    def close(self):
        self.frames.cancel()
        self.socket.close()

    def find(self, kind):
        return [(getattr(element, kind), fragment) for element, fragment in self.widgets if element.HasField(kind)]

    def press(self, label):
        [(button, fragment)] = [found for found in self.find("button") if found[0].label == label]
        return self.run(WidgetState(id=button.id, trigger_value=True), fragment)

    def slide(self, name, value):
        """Move a control of the stage, and release it."""
        started, params = time.perf_counter(), dict(self.view["methods"][0]["params"]) | {name: value}
        self.frames.show(self.view, params)
        edit = {"id": time.time_ns() // 1000, "do": "set", "changes": {name: value}}
        sliding, (id, fragment) = time.perf_counter() - started, self.stage
        return sliding + self.run(WidgetState(id=id, json_value=json.dumps({"edits": [edit]})), fragment)

    def run(self, state=None, fragment=""):
        request = BackMsg()
        rerun = request.rerun_script
        rerun.query_string, rerun.page_name, rerun.fragment_id = self.query, self.page, fragment
        rerun.page_script_hash = self.hashes.get(self.page, "")
        rerun.widget_states.widgets.extend([state] if state else [])
        started, shown, ended = time.perf_counter(), None, False
        self.widgets = [one for one in self.widgets if one[1] != fragment]
        self.socket.send(request.SerializeToString())
        while not ended:
            message = ForwardMsg.FromString(self.socket.recv(300))
            self._read(message)
            ended = message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
            if shown is None and (ended or message.delta.add_block.id.endswith("later-progress")):
                if self.view:
                    self.frames.show(self.view, dict(self.view["methods"][0]["params"]))
                else:
                    self.frames.cancel()
                shown = time.perf_counter() - started
        self.whole.append(time.perf_counter() - started)
        return shown

    def _read(self, message):
        element = message.delta.new_element
        kind = element.WhichOneof("type")
        if message.HasField("navigation"):  # a whole run begins
            self.widgets, self.view = [], None
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        elif message.HasField("navigation"):
            self.hashes = {page.url_pathname: page.page_script_hash for page in message.navigation.app_pages}
            self.page = next(name for name, hash in self.hashes.items() if hash == message.navigation.page_script_hash)
        elif kind in ("exception", "alert"):
            self.faults.append(element.alert.body or element.exception.message)
        elif kind in ("slider", "button", "radio"):
            self.widgets.append((element, message.delta.fragment_id))
        elif kind == "progress":
            self.built |= element.progress.text.startswith("Building")
        elif kind == "bidi_component" and "scene" in (view := json.loads(element.bidi_component.json).get("view", {})):
            self.frames.folder = re.search(r"des/\w+", element.bidi_component.js_content)[0]
            self.stage, self.view = (element.bidi_component.id, message.delta.fragment_id), view
            stated = dict(pair.split("=") for pair in view["scene"].split("&"))
            foreign = [name for name, value in self.own.items() if stated.get(name, value) != value]
            self.faults += [f"{name} is not this visitor's" for name in foreign]
