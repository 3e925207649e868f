"""Asking members only about the rows for which a method needs them, and recording who was asked."""

import threading
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dessandbox.arrays import Bools, Floats, Ints, Labels
from dessandbox.data.encoding import Encoder, GapFiller
from dessandbox.errors import warn
from dessandbox.pool.abstentions import NO_VOTE
from dessandbox.pool.outputs import Ask, Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.saved import SavedMember
from dessandbox.pool.table import Table

MANY_EMPTY = 0.05  # of the answers that are needed from one member


class AnswersNeeded(Exception):
    """A method cannot go on without answers that a `DryRun` does not have."""


class Inquiry:
    """A batch of rows, and the members' answers for them so far. No member is asked the same question twice.

    Parameters
    ----------
    pool : Pool
        The members.
    rows : Table
        The rows.
    encoder : Encoder, GapFiller or None
        The method's, which makes the numbers of `table`.
    classes : ndarray
        The method's classes, which may be more than the pool's.

    Attributes
    ----------
    asked : boolean ndarray of shape (rows, members)
        Whose answers were read. It is the same whether they were known already or not.
    reads_all : bool
        Whether the method read all answers at once.
    """

    def __init__(self, pool: Pool, rows: Table, encoder: Encoder | GapFiller | None, classes: Labels) -> None:
        self.pool, self.classes = pool, classes
        self._rows = pool.table_of(rows)
        self.table = self._rows if self._rows.encoder is encoder else self._rows.encoded_by(encoder)
        self.asked = np.zeros((len(rows), len(pool)), dtype=bool)
        self.reads_all = False
        self.known: Outputs | None = None
        self._votes = np.zeros(self.asked.shape, dtype=np.int16)
        self._has_votes, self._has_proba = np.zeros((2, *self.asked.shape), dtype=bool)
        # Chunks are weighed in threads, and a user's model need not be safe to call from two at once.
        self._lock = threading.Lock()

    @classmethod
    def answered(cls, pool: Pool, outputs: Outputs) -> "Inquiry":
        """For rows whose answers are known. It only records who would have been asked."""
        inquiry = cls(pool, outputs.table, outputs.table.encoder, outputs.classes)
        inquiry.known = outputs
        return inquiry

    def ask_all(self) -> Outputs:
        """Every member's answers for every row."""
        with self._lock:
            if not self.reads_all:
                self.reads_all = True
                self.asked[:] = True
            if self.known is None:
                self.known = self.pool.outputs(self._rows).with_table(self.table).with_classes(self.classes)
            return self.known

    def ask(self, wanted: Bools, part: slice = slice(None), *, votes: bool = False, proba: bool = False) -> None:
        """Get the `votes` or the `proba` of the `wanted` members, a mask for the rows in `part`."""
        with self._lock:
            self.asked[part] |= wanted
            if self.known is not None:
                return
            if votes or self.pool.saved_columns:  # only a vote shows that a saved prediction abstains
                questions = _open_questions(wanted, self._has_votes, part)
                self.pool.fill_votes(self._votes, self._for_members, questions, self.classes)
            if proba:
                questions = _open_questions(wanted, self._has_proba, part)
                self.pool.fill_proba(self._proba, self._for_members, questions, self.classes)

    def answers(self, part: slice, table: Table) -> Outputs:
        """The answers so far for the rows in `part`, which are in `table`. Those not asked for are 0."""
        return Outputs(table, self._votes[part], self.classes, self.pool.id, lambda *_: self._proba[part])

    def count_empty(self) -> Ints:
        """For each member with saved predictions, how many of the answers that were read are empty cells."""
        votes = self._votes if self.known is None else self.known.votes
        unanswered = self.asked & (votes == NO_VOTE)
        return (unanswered & self._not_held if unanswered.any() else unanswered).sum(axis=0)

    @cached_property
    def _not_held(self) -> Bools:
        """Where the rows hold no saved answer, shape (rows, members)."""
        rows, not_held = self._rows.given, np.ones(self.asked.shape, dtype=bool)
        for place, member in enumerate(self.pool.members):
            if isinstance(member, SavedMember) and isinstance(rows, pd.DataFrame):
                not_held[:, place] = member.estimator.is_empty(rows)
        return not_held

    @cached_property
    def _for_members(self) -> Table:
        return self.pool.for_members(self._rows)

    @cached_property
    def _proba(self) -> Floats:
        return np.zeros((*self.asked.shape, len(self.classes)))


class DryRun(Inquiry):
    """An inquiry that calls nobody. It reads the saved answers that the rows hold, up to the first that each lacks.

    Attributes
    ----------
    needed : boolean ndarray of shape (rows, members)
        Whose answers the method needs, as far as those that the rows hold can tell.
    """

    def __init__(self, pool: Pool, rows: Table, encoder: Encoder | GapFiller | None, classes: Labels) -> None:
        super().__init__(pool, rows, encoder, classes)
        self.needed = np.zeros(self.asked.shape, dtype=bool)
        self._is_waiting = np.zeros(len(self.asked), dtype=bool)

    def ask_all(self) -> Outputs:
        self.reads_all = True
        self.needed[:] = True
        raise AnswersNeeded

    def ask(self, wanted: Bools, part: slice = slice(None), *, votes: bool = False, proba: bool = False) -> None:
        lacking = wanted & self._not_held[part]
        # A row that waits for an answer gets no further question, since that may depend on the answer.
        self.needed[part] |= wanted & ~self._is_waiting[part, None]
        self._is_waiting[part] |= lacking.any(axis=1)
        if self._is_waiting[part].all():
            raise AnswersNeeded
        # Abstentions stand in for the lacking answers, so that the method can go on with the other rows.
        self._votes[part][lacking] = NO_VOTE
        if proba:
            self._proba[part][lacking] = 1 / len(self.classes)
        if (held := wanted & ~lacking).any():
            super().ask(held, part, votes=votes, proba=proba)


def warn_of_empty(pool: Pool, n_empty: Ints, n_needed: Ints) -> None:
    """Warn of the members for which many of the saved answers that a method needed were empty."""
    members = np.flatnonzero(n_empty > MANY_EMPTY * n_needed)
    if len(members):
        counts = ", ".join(f"{n_empty[at]:,} of {n_needed[at]:,} from {pool.names[at]!r}" for at in members[:5])
        warn(
            f"Answers that the method needs are empty: {counts}. They count as abstentions, so the predictions may "
            "be worse. Fill the empty cells that route(rows) marks, until none is left. Where a member was asked "
            'and gave no answer, write a text that is no class, such as "no answer".'
        )


class LazyOutputs(Outputs):
    """A chunk of an inquiry's rows, as `Method._weigh` gets them.

    Reading `votes` or `proba` asks every member. `votes_of` and `proba_of` ask one, and nothing else asks any.
    """

    def __init__(self, inquiry: Inquiry, part: slice) -> None:
        self.inquiry, self._part = inquiry, part
        self.classes, self.pool_id = inquiry.classes, inquiry.pool.id
        self._is_whole = part.stop - part.start == len(inquiry.table)
        self._known: Outputs | None = None

    def __len__(self) -> int:
        return self._part.stop - self._part.start

    # Outputs that are made from these, as for a method within a method, have all answers.
    def part(self, rows: Any, table: Table) -> Outputs:
        return self._all().part(rows, table)

    def with_table(self, table: Table) -> Outputs:
        return self._all().with_table(table)

    def with_classes(self, classes: Labels) -> Outputs:
        return self._all().with_classes(classes)

    def of_members(self, kept: Bools, pool_id: str, ask: Ask) -> Outputs:
        return self._all().of_members(kept, pool_id, ask)

    @cached_property
    def table(self) -> Table:  # type: ignore[override]
        return self.inquiry.table if self._is_whole else self.inquiry.table[self._part]

    @property
    def n_members(self) -> int:
        return len(self.inquiry.pool)

    @property
    def votes(self) -> Ints:  # type: ignore[override]
        return self._all().votes

    @property
    def proba(self) -> Floats:
        return self._all().proba

    @property
    def asked(self) -> Bools:
        """Whose answers were read so far, shape (n_rows, n_members)."""
        return self.inquiry.asked[self._part]

    def votes_of(self, member: int, rows: Any = slice(None)) -> Ints:
        self.inquiry.ask(self._mask(member, rows), self._part, votes=True)
        return self.so_far().votes_of(member, rows)

    def proba_of(self, member: int, rows: Any = slice(None)) -> Floats:
        self.inquiry.ask(self._mask(member, rows), self._part, proba=True)
        return self.so_far().proba_of(member, rows)

    def so_far(self) -> Outputs:
        """The answers that the inquiry has. Reading them asks nobody, and only those that were asked for are valid."""
        known = self.inquiry.known
        if known is None:
            return self.inquiry.answers(self._part, self.table)
        if self._known is None:
            self._known = known if self._is_whole else known.part(self._part, self.table)
        return self._known

    def _all(self) -> Outputs:
        self.inquiry.ask_all()
        return self.so_far()

    def _mask(self, member: int, rows: Any) -> Bools:
        wanted = np.zeros((len(self), self.n_members), dtype=bool)
        wanted[rows, member] = True
        return wanted


def _open_questions(wanted: Bools, is_known: Bools, part: slice) -> dict[int, Ints | None]:
    """For each member, the wanted rows that are not known yet, or None for all rows. They are then marked as known."""
    new = wanted & ~is_known[part]
    is_known[part] |= wanted
    by_member = np.ascontiguousarray(new.T)
    counts = np.count_nonzero(by_member, axis=1).tolist()
    first = part.start or 0
    return {
        member: None if count == len(is_known) else first + np.flatnonzero(by_member[member])
        for member, count in enumerate(counts)
        if count
    }
