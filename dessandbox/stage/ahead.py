"""One thread that works out the pieces that browsers wish for, whenever no visitor is waiting for anything."""

import logging
import threading
import time
import weakref
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from dessandbox import budget
from dessandbox.errors import UserError
from dessandbox.experiment.scene import Scene
from dessandbox.stage.pieces import Piece
from dessandbox.work import progress, workers

WISH_SECONDS = 10  # a browser that still wants a piece asks again well within this
ALLOWANCE_SECONDS, REFILL = 20, 0.2  # of work ahead for a scene, and how much of a second it earns in each
LONG_REQUEST_SECONDS = 3  # an older request shares the cores, or one long job would stop every visitor's hover
PAUSE_SECONDS = 0.3
MOST_WAIT_SECONDS = 0.5  # for quick pieces on a busy machine

_log = logging.getLogger(__name__)


class _GaveWayError(Exception):
    """Ends a piece's work, to be taken up again later."""


@dataclass
class _Account:
    """What is left of a scene's allowance, and why some of its pieces cannot be made."""

    seconds: float = ALLOWANCE_SECONDS
    updated: float = field(default_factory=time.monotonic)
    failures: dict[str, str] = field(default_factory=dict)

    def left(self) -> float:
        now = time.monotonic()
        self.seconds, self.updated = min(ALLOWANCE_SECONDS, self.seconds + REFILL * (now - self.updated)), now
        return self.seconds


@dataclass
class _Wish:
    scene: "weakref.ref[Scene]"
    needed: list[Piece]
    later: list[Piece]
    expires: float


class Ahead:
    """Pieces that a screen lacks come first. The others give way to requests, and are paid from an allowance."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._wishes: dict[Hashable, _Wish] = {}  # in the order of their turns
        self._requests: dict[object, float] = {}
        self._accounts: weakref.WeakKeyDictionary[Scene, _Account] = weakref.WeakKeyDictionary()
        self._thread: threading.Thread | None = None

    @contextmanager
    def request(self) -> Iterator[None]:
        """Within this block a visitor is waiting."""
        token = object()
        with self._changed:
            self._requests[token] = time.monotonic()
        try:
            yield
        finally:
            with self._changed:
                del self._requests[token]
                self._changed.notify_all()

    def wish(self, visitor: Hashable, scene: Scene, needed: Sequence[Piece], later: Sequence[Piece]) -> None:
        """Replaces what this visitor wished for before."""
        with self._changed:
            expires = time.monotonic() + WISH_SECONDS
            self._wishes[visitor] = _Wish(weakref.ref(scene), list(needed), list(later), expires)
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="ahead", daemon=True)
                self._thread.start()
            self._changed.notify_all()

    def is_spent(self, scene: Scene) -> bool:
        with self._changed:
            return self._account(scene).left() <= 0

    def failure(self, scene: Scene, piece: Piece) -> str | None:
        """Why a piece could not be made. It is told once, since the cause may pass, as a full memory does."""
        with self._changed:
            return self._account(scene).failures.pop(piece.key, None)

    def try_now(self, scene: Scene, pieces: Sequence[Piece], seconds: float) -> None:
        """Make in the caller's thread those pieces that turn out to take under `seconds` of work."""
        worked, deadline = time.thread_time() + seconds, time.monotonic() + MOST_WAIT_SECONDS

        def is_late() -> bool:
            return time.thread_time() > worked or time.monotonic() > deadline

        def hurry(what: str, done: int, total: int) -> None:
            if done < total and is_late():
                raise _GaveWayError

        with self.request(), progress(hurry), workers(1):
            for piece in pieces:
                if not is_late():
                    self._make(scene, piece)

    def _account(self, scene: Scene) -> _Account:
        return self._accounts.setdefault(scene, _Account())

    def _make(self, scene: Scene, piece: Piece) -> bool:
        """Whether the piece is done with."""
        try:
            piece.packed(scene)
            return True
        except _GaveWayError:
            return False
        except UserError as error:
            failure = str(error)
        except Exception:
            _log.exception("The stage's piece %s failed", piece.key)
            failure = "The program or a plug-in failed here. The server's log has the details."
        with self._changed:
            self._account(scene).failures[piece.key] = failure
        return True

    def _is_quiet(self) -> bool:
        return all(time.monotonic() - since > LONG_REQUEST_SECONDS for since in self._requests.values())

    def _take_turn(self) -> tuple[Scene, list[Piece], bool] | None:
        """The next scene, the queue whose first piece to make, and whether a screen lacks it."""
        now = time.monotonic()
        self._wishes = {who: wish for who, wish in self._wishes.items() if wish.expires > now}
        for needed in (True, False) if self._is_quiet() else (True,):
            for who, wish in self._wishes.items():
                scene, queue = wish.scene(), wish.needed if needed else wish.later
                if scene is not None and queue and (needed or queue[0].free or self._account(scene).left() > 0):
                    self._wishes[who] = self._wishes.pop(who)
                    return scene, queue, needed
        return None

    def _work(self) -> None:
        with workers(1):
            while True:
                self._work_once()

    def _work_once(self) -> None:
        with self._changed:
            if (turn := self._take_turn()) is None:
                self._changed.wait(1 if self._wishes else None)
                return
        scene, queue, needed = turn
        piece, started = queue[0], time.thread_time()
        paid = not (needed or piece.free)

        def check(what: str, done: int, total: int) -> None:
            # A pause is short, because the request may be waiting for the very thing that this thread is making.
            with self._changed:
                if done == total:
                    return
                if not (needed or self._changed.wait_for(self._is_quiet, PAUSE_SECONDS)):
                    raise _GaveWayError
                wishes = [wish for wish in self._wishes.values() if wish.expires > time.monotonic()]
                if not any(wish.scene() is scene and piece in (*wish.needed, *wish.later) for wish in wishes):
                    raise _GaveWayError
                if paid and time.thread_time() - started > self._account(scene).left() + 1:
                    raise _GaveWayError

        with progress(check):
            finished = self._make(scene, piece)
        budget.release()
        with self._changed:
            if finished:
                queue.pop(0)
            if paid:
                self._account(scene).seconds -= time.thread_time() - started


AHEAD = Ahead()
