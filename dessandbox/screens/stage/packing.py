"""The one format in which data goes to the browser. `web/hosts/unpack.js` reads it.

A frame is JSON in which arrays stand as references to the bytes that follow it, all deflated.
"""

import base64
import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dessandbox.arrays import Floats

Content = dict[str, Any]


def pack(content: Content) -> bytes:
    """Arrays arrive flat, in row order. Those of float64 should have few distinct values, as after `rounded`."""
    body = bytearray()

    def stored(values: NDArray[Any]) -> Content:
        body.extend(bytes(-len(body) % 8))  # a typed array must start at a multiple of its item's size
        reference = {"$": values.dtype.name, "at": len(body), "length": values.size}
        body.extend(values.astype(values.dtype.newbyteorder("<")).tobytes())
        return reference

    def reference(values: NDArray[Any]) -> Content:
        if values.dtype == bool:
            return {"$": "bits", "bytes": stored(np.packbits(values)), "length": values.size}
        if values.dtype == np.float64:
            table, index = np.unique(values, return_inverse=True)
            return {"$": "table", "values": stored(table), "index": reference(index)}
        if values.dtype == np.float32:
            return stored(values)
        return stored(values.astype(np.min_scalar_type(values.max(initial=0))))

    head = json.dumps(content, default=reference, separators=(",", ":"), allow_nan=False).encode()
    head += b" " * (-(len(head) + 4) % 8)
    return zlib.compress(len(head).to_bytes(4, "little") + head + body)


def as_base64(packed: bytes) -> str:
    """For a place that takes only text."""
    return base64.b64encode(packed).decode()


def rounded(values: Any, digits: int = 3) -> Floats:
    """To so many significant digits, but never rounding away a part of a whole number."""
    values = np.asarray(values, dtype=float)
    size = np.log10(np.abs(values), where=np.isfinite(values) & (values != 0), out=np.zeros(values.shape))
    scale = 10.0 ** np.clip(digits - 1 - np.floor(size), 0, 12)
    return np.round(values * scale) / scale
