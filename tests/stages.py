"""Standing in for the stage's script, where no browser runs it."""

import base64
import json
import time
import zlib

import numpy as np
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.WidgetStates_pb2 import WidgetState


def unpack(packed):
    """As web/unpack.js does."""
    raw = zlib.decompress(base64.b64decode(packed))
    start = 4 + int.from_bytes(raw[:4], "little")

    def revive(value):
        if value.get("$") == "bits":
            return np.unpackbits(value["bytes"], count=value["length"]).astype(bool)
        if value.get("$") == "table":
            return value["values"][value["index"]]
        return np.frombuffer(raw, value["$"], value["length"], start + value["at"]) if "$" in value else value

    return json.loads(raw[4:start], object_hook=revive)


def commit_state(component_id, changes):
    """What the browser sends when a visitor commits settings, such as {"param.k": 3, "row": 5}."""
    event = {"event": "commit", "value": {"id": time.time(), "changes": changes}}
    return WidgetState(id=_make_trigger_id(component_id, "events"), json_trigger_value=json.dumps([event]))
