"""The one place where the server holds visitors' files: in memory, bounded in bytes and in time."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from dessandbox.data.dataset import DataError
from dessandbox.experiment.inputs import DataFile
from dessandbox.screens import scenes

BUDGET = 400 * 10**6
HOURS = 12  # for which a file is kept after its last use
IN_USE = 15 * 60  # seconds for which a file cannot be pushed out by another visitor's
FULL = "The server has no room for another file just now. Try again in a few minutes, or with a smaller file."


@dataclass
class _Item:
    file: DataFile
    used: float


class UploadStore:
    """Files by owner and slot. Sessions hold only slots, so the budget covers open sessions too.

    Parameters
    ----------
    on_drop : callable
        Called with a file's digest when its last copy is removed, so that cached results can be dropped too.
    budget : int
        Bytes for all visitors together.
    clock : callable
        Gives the time in seconds.
    """

    def __init__(
        self, on_drop: Callable[[str], None], budget: int = BUDGET, clock: Callable[[], float] = time.time
    ) -> None:
        self.budget, self._clock = budget, clock
        self._on_drop = on_drop
        self._items: dict[tuple[str, str], _Item] = {}  # the least recently used first
        self._lock = threading.RLock()
        self._sweeper: threading.Thread | None = None

    @property
    def nbytes(self) -> int:
        """The size of all files."""
        with self._lock:
            return _size([item.file for item in self._items.values()])

    def put(self, owner: str, slot: str, file: DataFile) -> None:
        """Keep a file. Raises a `DataError`, and drops nothing, if the files in use leave no room."""
        with self._lock:
            same = (item.file.content for item in self._items.values() if item.file.digest == file.digest)
            file = replace(file, content=next(same, file.content))  # a whole class may upload the same file
            others = {key: item for key, item in self._items.items() if key != (owner, slot)}
            idle = [key for key, item in others.items() if self._clock() - item.used > IN_USE and key[0] != owner]
            leaving = []
            while _size([file, *(item.file for item in others.values())]) > self.budget:
                if not idle:
                    raise DataError(FULL)
                leaving.append(idle.pop(0))
                del others[leaving[-1]]
            replaced = self._items.pop((owner, slot), None)
            self._items[owner, slot] = _Item(file, self._clock())
            self._notify_if_gone(replaced)
            for key in leaving:
                self.remove(*key)
            if self._sweeper is None:
                self._sweeper = threading.Thread(target=self._sweep_for_ever, daemon=True)
                self._sweeper.start()

    def get(self, owner: str, slot: str) -> DataFile | None:
        """A file, which then counts as used."""
        with self._lock:
            if (item := self._items.pop((owner, slot), None)) is None:
                return None
            self._items[owner, slot] = _Item(item.file, self._clock())
            return item.file

    def files(self, owner: str) -> dict[str, DataFile]:
        """An owner's files by slot, the least recently used first."""
        with self._lock:
            return {slot: item.file for (whose, slot), item in self._items.items() if whose == owner}

    def remove(self, owner: str, slot: str) -> None:
        """Drop a file, if it is there."""
        with self._lock:
            self._notify_if_gone(self._items.pop((owner, slot), None))

    def sweep(self) -> None:
        """Drop the files whose time is up."""
        with self._lock:
            for key, item in list(self._items.items()):
                if self._clock() - item.used > HOURS * 3600:
                    self.remove(*key)

    def _notify_if_gone(self, gone: _Item | None) -> None:
        if gone and all(item.file.digest != gone.file.digest for item in self._items.values()):
            self._on_drop(gone.file.digest)

    def _sweep_for_ever(self) -> None:
        while True:
            time.sleep(60)
            self.sweep()


def _size(files: list[DataFile]) -> int:
    """Files with the same content share their bytes."""
    return sum({file.digest: len(file.content) for file in files}.values())


STORE = UploadStore(scenes.forget_file)
