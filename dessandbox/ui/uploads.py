"""A visitor's own file. Its bytes stay in their session, and caches are keyed by their whole digest."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from dessandbox.data.dataset import Dataset
from dessandbox.data.reading.assemble import assemble
from dessandbox.data.reading.columns import Columns, read_columns
from dessandbox.data.reading.formats import read_cells
from dessandbox.data.reading.settings import Reading
from dessandbox.data.reading.sheet import Layout
from dessandbox.params import Param
from dessandbox.ui import state
from dessandbox.ui.cache import Cache

FILE = Param("file", "File", "", kind=str)
DIGEST = Param("digest", "Digest", "", kind=str)
READING = Param("reading", "Reading options", "{}", kind=str)

_LAYOUT = {"separator": str, "decimal": str, "header": bool, "sheet": str}
_OPTIONS = _LAYOUT | {"target": str, "group": str, "types": dict}
_READ = Cache(200 * 10**6)


@dataclass(frozen=True)
class Upload:
    """`reading` holds the arguments of `read_dataset`, as JSON."""

    name: str
    digest: str
    content: bytes = field(compare=False, repr=False)
    reading: str = "{}"

    @classmethod
    def receive(cls, name: str, content: bytes) -> "Upload":
        """If this is the file that the link asks for, it is read in the link's way."""
        upload = cls(name, hashlib.sha256(content).hexdigest(), content)
        return upload.as_linked() if state.raw(DIGEST.name) == upload.digest[:16] else upload

    def as_linked(self) -> "Upload":
        try:
            options = json.loads(state.get(READING))
            valid = all(isinstance(value, _OPTIONS[name]) for name, value in options.items())
        except (ValueError, KeyError, AttributeError, RecursionError):
            valid = False
        if not valid:
            state.reject(READING.name, "reading must be a JSON object of reading options.")
        return replace(self, reading=state.get(READING))

    @property
    def options(self) -> dict[str, Any]:
        return json.loads(self.reading)

    def but(self, **options: Any) -> "Upload":
        kept = {name: value for name, value in (self.options | options).items() if value not in (None, {})}
        return replace(self, reading=json.dumps(kept, sort_keys=True, separators=(",", ":")))

    def columns(self) -> Columns:
        layout = Layout(**{name: value for name, value in self.options.items() if name in _LAYOUT})
        return _READ.get((self.digest, layout), lambda: read_columns(read_cells(self.content, layout), layout))

    def dataset(self) -> Dataset:
        key = self.digest, self.name, self.reading
        return _READ.get(key, lambda: assemble(self.columns(), self.name, Reading.of(self.options)))

    def make_current(self) -> None:
        st.session_state.upload = self
        state.put(data="upload", file=self.name, digest=self.digest[:16], reading=self.reading)
