"""How much memory a method may take, known before it starts."""

import math
from dataclasses import dataclass

from dessandbox.neighbours import MAX_COPIED_WIDTH, SEARCH_CELLS
from dessandbox.pool.outputs import MAX_SHARED_CELLS
from dessandbox.work import n_workers

BYTES_PER_NUMBER = 8
ROWS_PER_BATCH = 2000
CELLS_PER_CHUNK = 2**18
OVERHEAD = 2**21  # bytes of small objects, whatever the sizes
DISTANCE_COPIES = 6  # working copies of the distances while finding the nearest, if many of them tie


@dataclass(frozen=True)
class Shape:
    """The sizes that a method's memory depends on.

    Parameters
    ----------
    validation_rows : int
        The rows given to `fit`.
    instances : int
        The rows given to `select`.
    members, classes : int
        The number of the pool's members and classes.
    features : int
        The number of features after encoding.
    """

    validation_rows: int
    instances: int
    members: int
    classes: int
    features: int

    @property
    def answers(self) -> int:
        """Validation rows times members: the size of `right_`."""
        return self.validation_rows * self.members

    def width(self, metric: str) -> int:
        """How many coordinates a row has under `metric`."""
        if metric == "euclidean":
            return self.features
        return self.members if self.classes == 2 else self.members * self.classes


@dataclass(frozen=True)
class Needs:
    """What a method adds to the memory that all methods take, in 8-byte numbers. They can be added with `+`.

    Parameters
    ----------
    held : float
        The most that it holds at once while fitting or afterwards.
    per_instance : float
        What `_weigh` takes for each instance of a chunk.
    per_worker : float
        What each thread takes besides.
    cells : int
        The work of `_weigh` for one instance, which sets the size of a chunk. By default, rows plus members.
    proba : bool
        Whether it reads the members' probabilities.
    """

    held: float = 0
    per_instance: float = 0
    per_worker: float = 0
    cells: int = 0
    proba: bool = False

    def __add__(self, other: "Needs") -> "Needs":
        return Needs(
            self.held + other.held,
            self.per_instance + other.per_instance,
            self.per_worker + other.per_worker,
            self.cells + other.cells,
            self.proba or other.proba,
        )

    def cells_for(self, shape: Shape) -> int:
        """`cells`, or its default."""
        return self.cells or shape.validation_rows + shape.members


def distance_needs(shape: Shape, metric: str) -> Needs:
    """For measuring each instance's distance to every validation row."""
    rows = shape.validation_rows
    if metric == "euclidean":
        return Needs(per_instance=DISTANCE_COPIES * rows, cells=rows)
    # Long output profiles get smaller chunks, so that progress keeps moving. With two classes they are copied.
    cells = rows * math.ceil(shape.width(metric) / 1024)
    copied = shape.members if shape.classes == 2 else 0
    return Needs(held=rows * copied, per_instance=DISTANCE_COPIES * rows + copied, cells=cells, proba=True)


def search_needs(shape: Shape, metric: str, k: int) -> Needs:
    """For finding the `k` validation rows nearest to each instance, or to each other."""
    rows, width = shape.validation_rows, shape.width(metric)
    found = DISTANCE_COPIES * min(k, rows)
    copied = 3 * width if width <= MAX_COPIED_WIDTH else 0  # as points, centred, and in single precision
    pairs = rows * max(rows, shape.instances)
    distances = DISTANCE_COPIES * min(pairs, max(SEARCH_CELLS, rows))
    differences = 2 * min(pairs * width, SEARCH_CELLS)  # of the coordinates, which are not held beside the distances
    block = max(distances, differences)
    return Needs(rows * (copied + 4), found + 2 * width, block, found + rows * width // 2048, metric == "ptm")


def unknown_needs(shape: Shape) -> Needs:
    """An allowance for a plug-in: it reads the probabilities, copies them once, and keeps a few more tables.

    It may also read every distance.
    """
    per_member = shape.classes + 4
    tables = Needs(shape.answers * per_member, shape.members * per_member, cells=shape.members, proba=True)
    return tables + distance_needs(shape, "euclidean")


def rows_per_batch(shape: Shape, needs: Needs) -> int:
    """How many rows the members are asked about at once. Votes take little memory, and probabilities more."""
    rows = max(ROWS_PER_BATCH, CELLS_PER_CHUNK // shape.members)
    return min(rows, max(1, MAX_SHARED_CELLS // (shape.members * shape.classes))) if needs.proba else rows


def rows_per_chunk(shape: Shape, needs: Needs) -> int:
    """How many rows `_weigh` gets at once."""
    return min(ROWS_PER_BATCH, max(1, CELLS_PER_CHUNK // needs.cells_for(shape)))


def peak_bytes(shape: Shape, needs: Needs) -> int:
    """An upper estimate for `fit` and then `select`, with a chunk of instances on every worker."""
    members, classes, workers = shape.members, shape.classes, n_workers()
    rows, longer = shape.validation_rows + shape.instances, max(shape.validation_rows, shape.instances)
    at_once = min(shape.instances, workers * rows_per_chunk(shape, needs))
    batch = min(shape.instances, rows_per_batch(shape, needs))
    # Many instances get their probabilities in blocks, of which two may overlap.
    asked = shape.validation_rows + min(shape.instances, 2 * math.ceil(MAX_SHARED_CELLS / (members * classes)))
    numbers = {
        "votes, of two bytes each, and the table of right answers": rows * members,
        "features and labels": rows * (2 * shape.features + 20),
        "the answers of the members being asked": workers * longer * (shape.features + 6 * classes),
        "probabilities": asked * members * classes if needs.proba else 0,
        "the selection, and its chunks that wait to be joined": (shape.instances + 3 * at_once)
        * 2
        * (members + classes),
        "a batch's weights, and who is asked": batch * (3 * members + classes + shape.features),
        "the vote": at_once * 4 * (members + classes),
        "the method's own": needs.held + at_once * needs.per_instance + workers * needs.per_worker,
    }
    return OVERHEAD + math.ceil(BYTES_PER_NUMBER * sum(numbers.values()))
