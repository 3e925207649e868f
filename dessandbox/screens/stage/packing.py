"""The one format in which data goes to the browser. `web/hosts/unpack.js` reads it.

An archive is lines of JSON in which arrays stand as references to the bytes that follow, all deflated. The app sends
each frame as an archive of one line, and a site's file holds many.
"""

import base64
import hashlib
import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dessandbox.arrays import Floats

Content = dict[str, Any]


class Archive:
    """Contents, one a line. An array that several of them have is stored once.

    Arrays arrive flat, in row order. Those of float64 should have few distinct values, as after `rounded`.
    """

    def __init__(self) -> None:
        self._head, self._body = bytearray(), bytearray()
        self._lines = 0
        self._starts: dict[bytes, int] = {}  # of the arrays in the body, by their digests

    @property
    def end(self) -> tuple[int, int]:
        """The bytes of JSON and of arrays so far."""
        return len(self._head), len(self._body)

    def add(self, content: Content) -> int:
        """Add a content, and give its position."""
        line = json.dumps(content, default=self._reference, separators=(",", ":"), allow_nan=False)
        self._head += line.encode() + b"\n"
        self._lines += 1
        return self._lines - 1

    def packed_size(self, since: tuple[int, int]) -> int:
        """A quick estimate of the packed size of all that was added `since` an earlier `end`."""
        return len(zlib.compress(self._head[since[0] :] + self._body[since[1] :], level=1))

    def packed(self) -> bytes:
        head = self._head + b" " * (-(len(self._head) + 4) % 8)
        return zlib.compress(len(head).to_bytes(4, "little") + head + self._body)

    def _reference(self, values: NDArray[Any]) -> Content:
        if values.dtype == bool:
            return {"$": "bits", "bytes": self._stored(np.packbits(values)), "length": values.size}
        if values.dtype == np.float64:
            table, index = np.unique(values, return_inverse=True)
            return {"$": "table", "values": self._stored(table), "index": self._reference(index)}
        if values.dtype == np.float32:
            return self._stored(values)
        return self._stored(values.astype(np.min_scalar_type(values.max(initial=0))))

    def _stored(self, values: NDArray[Any]) -> Content:
        raw = values.astype(values.dtype.newbyteorder("<")).tobytes()
        digest = hashlib.sha256(raw).digest()
        if digest not in self._starts:
            self._body += bytes(-len(self._body) % 8)  # a typed array must start at a multiple of its item's size
            self._starts[digest] = len(self._body)
            self._body += raw
        return {"$": values.dtype.name, "at": self._starts[digest], "length": values.size}


def pack(content: Content) -> bytes:
    """An archive of this content alone."""
    archive = Archive()
    archive.add(content)
    return archive.packed()


def as_base64(packed: bytes) -> str:
    """For a place that takes only text."""
    return base64.b64encode(packed).decode()


def rounded(values: Any, digits: int = 3) -> Floats:
    """To so many significant digits, but never rounding away a part of a whole number."""
    values = np.asarray(values, dtype=float)
    size = np.log10(np.abs(values), where=np.isfinite(values) & (values != 0), out=np.zeros(values.shape))
    scale = 10.0 ** np.clip(digits - 1 - np.floor(size), 0, 12)
    return np.round(values * scale) / scale
