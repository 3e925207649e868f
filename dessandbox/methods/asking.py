"""Running a fitted method on many rows: weighing them in chunks, asking the members that are needed, and voting."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from dessandbox.arrays import Bools, Labels, chunks
from dessandbox.data.encoding import Encoder, GapFiller
from dessandbox.methods.selection import Explanation, Selection, Weighing, explanations, vote
from dessandbox.pool.inquiry import AnswersNeeded, DryRun, Inquiry, LazyOutputs, warn_of_empty
from dessandbox.pool.outputs import Outputs
from dessandbox.pool.pool import Pool
from dessandbox.pool.table import Table
from dessandbox.work import one_blas_thread, parallel_map

ROWS_PER_EXPLANATION = 128


@dataclass(frozen=True, eq=False)
class Selector:
    """Applies a method's rule to rows that have been checked.

    Parameters
    ----------
    pool : Pool
        The members.
    encoder : Encoder, GapFiller or None
        How the method's rows become numbers.
    classes : ndarray
        The method's classes, which may be more than the pool's.
    weigh : callable
        The rule: it takes a chunk of rows, and returns a valid `Weighing`.
    voting : {"hard", "soft"}
        How the votes are counted, unless the weighing says so itself.
    batch_size, chunk_size : int
        How many rows the members are asked about at once, and how many of those `weigh` gets at once.
    """

    pool: Pool
    encoder: Encoder | GapFiller | None
    classes: Labels
    weigh: Callable[[Outputs], Weighing]
    voting: str
    batch_size: int
    chunk_size: int

    def select(self, rows: Outputs | Table) -> Iterator[Selection]:
        """The selection for each chunk in turn."""
        # Outputs have all answers, so none can have been left out by mistake.
        reads_cells = isinstance(rows, Table) and bool(self.pool.saved_columns)
        n_empty = np.zeros(len(self.pool), dtype=int)
        n_needed = np.zeros(len(self.pool), dtype=int)
        for batch in chunks(len(rows), self.batch_size):
            inquiry = self._inquiry(rows if len(rows) <= self.batch_size else rows[batch])
            yield from self._select_batch(inquiry)
            if reads_cells:
                n_empty += inquiry.count_empty()
                n_needed += inquiry.asked.sum(axis=0)
        if reads_cells:
            warn_of_empty(self.pool, n_empty, n_needed)

    def explain(self, rows: Outputs | Table) -> Iterator[Explanation]:
        """The explanation for each row in turn."""
        size = min(ROWS_PER_EXPLANATION, self.chunk_size)
        for part in chunks(len(rows), size):
            # An explanation also shows the votes of those left out.
            outputs = all_answers(self.pool, rows[part], self.encoder, self.classes)
            chunk = LazyOutputs(Inquiry.answered(self.pool, outputs), slice(0, len(outputs)))
            weighing = self.weigh(chunk)
            selection = vote(weighing, outputs, self.voting, chunk.asked | weighing.voters())
            yield from explanations(weighing, selection, outputs.votes)

    def needed(self, rows: Table) -> Bools:
        """Who is to be asked about each row, shape (rows, members). No member is called."""
        batches = chunks(len(rows), self.batch_size)
        return np.concatenate([self.dry_run(rows[batch]).needed for batch in batches])

    def dry_run(self, rows: Table) -> DryRun:
        """Select as far as the answers that the rows hold allow."""
        inquiry = DryRun(self.pool, rows, self.encoder, self.classes)
        with one_blas_thread():
            for part in chunks(len(rows), self.chunk_size):
                with suppress(AnswersNeeded):
                    weighing = self.weigh(LazyOutputs(inquiry, part))
                    inquiry.ask(weighing.voters(), part)
        return inquiry

    def _inquiry(self, rows: Outputs | Table) -> Inquiry:
        if isinstance(rows, Outputs):
            return Inquiry.answered(self.pool, all_answers(self.pool, rows, self.encoder, self.classes))
        return Inquiry(self.pool, rows, self.encoder, self.classes)

    def _select_batch(self, inquiry: Inquiry) -> Iterator[Selection]:
        """Weigh all chunks first, so that each member is called once for the batch. Then count the votes."""
        parts = [LazyOutputs(inquiry, part) for part in chunks(len(inquiry.table), self.chunk_size)]

        def weigh(chunk: LazyOutputs) -> Weighing:
            weighing = self.weigh(chunk)
            # The evidence would keep each chunk's working arrays in memory.
            return replace(weighing, evidence=None, voting=weighing.voting or self.voting)

        def count(index: int) -> Selection:
            chunk = parts[index]
            return vote(weighings[index], chunk.so_far(), self.voting, chunk.asked)

        weighings = list(parallel_map(weigh, parts, "Selecting"))
        votings = {weighing.voting for weighing in weighings if weighing.proba is None}
        voters = np.concatenate([weighing.voters() for weighing in weighings])
        inquiry.ask(voters, votes="hard" in votings, proba="soft" in votings)
        yield from parallel_map(count, range(len(parts)), "Counting the votes")


def all_answers(pool: Pool, rows: Outputs | Table, encoder: Encoder | GapFiller | None, classes: Labels) -> Outputs:
    """Every member's answers over a method's `classes`, with the rows encoded by its `encoder`."""
    outputs = pool.outputs(rows)
    if outputs.table.encoder is not encoder:
        outputs = outputs.with_table(outputs.table.encoded_by(encoder))
    return outputs.with_classes(classes)
