"""Frames and screens, gathered into few files: some hosts take no more than 1,000."""

import hashlib
from dataclasses import dataclass

from dessandbox.screens.stage.packing import Archive, Content

# A file is full at either size. The first bounds its download, and the second the time to inflate it.
PACKED_BYTES, UNPACKED_BYTES = 250_000, 4_000_000
# A visitor waits for these groups before she sees anything, so their files are smaller.
SCREENS, OPENING = "screens", "opening"
AWAITED_BYTES = 100_000


@dataclass(frozen=True)
class Stored:
    """Where a content is: in which of the archives, and at which position. `nbytes` is about what it added."""

    archive: int
    position: int
    nbytes: int


class Archives:
    """Writes contents into archives as they come. Those of one group are likely to be wanted together.

    Attributes
    ----------
    files : dict
        The archives that are closed, packed, and named by their content.
    """

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._names: list[str] = []  # by number, and empty while the archive is open
        self._open: dict[str, tuple[int, Archive, list[int]]] = {}  # by group, with its number and its contents' sizes

    def add(self, group: str, content: Content) -> Stored:
        if group not in self._open:
            self._open[group] = len(self._names), Archive(), []
            self._names.append("")
        number, archive, sizes = self._open[group]
        start = archive.end
        position = archive.add(content)
        sizes.append(archive.packed_size(start))
        limit = AWAITED_BYTES if group in (SCREENS, OPENING) else PACKED_BYTES
        if sum(sizes) >= limit or sum(archive.end) >= UNPACKED_BYTES:
            self._close(group)
        return Stored(number, position, sizes[-1])

    def close(self) -> None:
        """Give all that has been added its `address`."""
        for group in list(self._open):
            self._close(group)

    def address(self, stored: Stored) -> str:
        """The file's name and the position, as `web/hosts/files.js` takes them."""
        return f"{self._names[stored.archive]}:{stored.position}"

    def _close(self, group: str) -> None:
        number, archive, _ = self._open.pop(group)
        packed = archive.packed()
        self._names[number] = name_of(packed)
        self.files[self._names[number]] = packed


def name_of(content: bytes) -> str:
    """A name that changes with the content, so that no cache can hold an old file under it."""
    return hashlib.sha256(content).hexdigest()[:20]
