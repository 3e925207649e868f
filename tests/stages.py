"""Standing in for the stage's script, where no browser runs it."""

import base64
import json
import zlib

import numpy as np


def unpack(packed, position=0):
    """As web/hosts/unpack.js does, from bytes or from base64."""
    raw = zlib.decompress(base64.b64decode(packed) if isinstance(packed, str) else packed)
    start = 4 + int.from_bytes(raw[:4], "little")

    def revive(value):
        if value.get("$") == "bits":
            return np.unpackbits(value["bytes"], count=value["length"]).astype(bool)
        if value.get("$") == "table":
            return value["values"][value["index"]]
        return np.frombuffer(raw, value["$"], value["length"], start + value["at"]) if "$" in value else value

    return json.loads(raw[4:start].splitlines()[position], object_hook=revive)
