"""The one test for related rows. It reads no names, and changes nothing.

A row's nearest neighbour often has its class. If the nearest row *from another group* has it less often, then a method
that looks at neighbours gains from relatives, such as a patient's other visits. The size of that drop is the effect.
"""

import hashlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm

from dessandbox import work
from dessandbox.arrays import Floats, Ints
from dessandbox.data.candidates import MIN_GROUPS, Grouping
from dessandbox.data.likeness import Likeness, Neighbours, joined, relatives_before_gaps
from dessandbox.data.reading.limits import MIN_CLASS_SIZE

QUERIES = 3000  # rows whose neighbours are looked at
SMALL, LARGE = 0.02, 0.25  # effects, as shares of what lies above chance
FALSE_ALARMS = 0.005  # the chance that noise passes for an effect, over all the groupings that are tried
MAX_SHARE = 0.1  # of the rows; a larger group would unbalance the split, and is a usual value rather than a subject
CLUMPED = 0.15  # the share of the nearest neighbours that are nearer than chance would put them
MOST_JOINED = 3  # groupings


@dataclass(frozen=True, eq=False)
class Finding:
    """Rows that seem related.

    Attributes
    ----------
    groupings : list of Grouping
        Those that it takes to remove the effect.
    groups : array of int
        Each row's group, with all of them joined. It is one group if relatives show, but nothing parts them.
    is_large : bool
        Whether a split by row would inflate the scores much.
    with_relatives, without : float
        How often a row's nearest neighbour has its class, and how often the nearest from another group has.
    """

    groupings: list[Grouping]
    groups: Ints
    is_large: bool
    with_relatives: float
    without: float


class Effect(NamedTuple):
    """A grouping, its `groups` when joined with the earlier ones, each asked row's `drop`, and the effect's `size`."""

    grouping: Grouping
    groups: Ints
    drop: Floats
    size: float


def find_related(
    X: pd.DataFrame,
    y: pd.Series,
    groupings: Sequence[Grouping],
    earlier: Finding | None = None,
    one_scale: Sequence[Sequence[Hashable]] = (),
) -> Finding | None:
    """The finest groups that remove what nearest neighbours gain from relatives, or None if they gain nothing.

    Copies and near copies in `X` are tried beside the given `groupings`. An `earlier` finding is built on.
    For `one_scale`, see `Likeness`.
    """
    if X.shape[1] == 0 or len(X) < 2 * MIN_GROUPS or (earlier and not earlier.groups.any()):
        return earlier
    labels = pd.factorize(y)[0]
    X = X.reset_index(drop=True)
    test = _Test(X, labels, one_scale, len(groupings))
    candidates = [*test.alike(), *((grouping, 1.0) for grouping in groupings)]

    alone = np.arange(len(X))
    groups: Ints = alone if earlier is None else earlier.groups[test.order]
    chosen: list[Grouping] = []
    size = 0.0
    while len(chosen) < MOST_JOINED and (effect := test.finest_effect(candidates, groups)):
        groups = effect.groups
        chosen.append(effect.grouping)
        # A feature explains these two as well as relatives would, so they leave the split alone.
        if not (_is_ordinary_category(effect.grouping, X, labels) or _follows_feature(effect.grouping, X)):
            size += effect.size
    is_grouped = size >= LARGE or (earlier is not None and earlier.is_large)
    if not is_grouped and test.fades_to_chance(groups):
        # No grouping parts these relatives, so every row may have one anywhere.
        everyone = np.zeros(len(X), dtype=int)
        return Finding([Grouping("alike", "", everyone)], everyone, False, test.mean(test.agreement(alone)), np.nan)
    if not chosen:
        return earlier
    if size >= LARGE and any(grouping.kind == "alike" for grouping in chosen):
        groups = test.completed(groups)

    needed = _needed([*(earlier.groupings if earlier else ()), *chosen])
    agreement = test.mean(test.agreement(alone)), test.mean(test.agreement(groups))
    found = Finding(needed, pd.factorize(test.unshuffled(groups))[0], size >= LARGE, *agreement)
    return replace(earlier, groupings=needed, groups=found.groups) if earlier and earlier.is_large else found


class _Test:
    """The neighbours of the first rows of a shuffled table, and what each grouping takes from them.

    A `Grouping` keeps the table's own order of rows. All other arrays are in the shuffled `order`.
    """

    def __init__(
        self, X: pd.DataFrame, labels: Ints, one_scale: Sequence[Sequence[Hashable]], n_groupings: int
    ) -> None:
        # Ties between neighbours go to the first, and the file's own order may go by class.
        self.order = np.random.default_rng(0).permutation(len(X))
        self.labels = labels = labels[self.order]
        self.likeness = likeness = Likeness(X, self.order, labels, one_scale)
        self.neighbours: Neighbours | None = None  # of all rows, once near copies seem to matter
        self._searched: dict[bytes, Ints] = {}
        self.asked = np.arange(min(len(labels), QUERIES))
        self.near = self.likeness.index.nearest_others(self.likeness.n_nearest + 1, of=self.asked)
        self.distances = likeness.index.distances_to(likeness.index.points[self.asked], self.near)

        classes = labels[self.asked]
        # Classes count alike, but a very rare one would only add noise.
        self.weights = 1 / np.maximum(np.bincount(classes), 20)[classes]
        self.weights /= self.weights.sum()
        self.above_chance = 1 - self.mean(np.bincount(labels)[classes] / len(labels))
        self.standard_errors = max(3.0, norm.isf(FALSE_ALARMS / (n_groupings + 1)))

    def unshuffled(self, groups: Ints) -> Ints:
        in_own_order = np.empty_like(groups)
        in_own_order[self.order] = groups
        return in_own_order

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values)

    def noise(self, values: Floats, groups: Ints | None = None) -> float:
        """How far chance could move the mean of these values. The rows of one of the `groups` move together."""
        errors = self.weights * (values - self.mean(values))
        units = self.asked if groups is None else groups[self.asked]
        return self.standard_errors * float(np.linalg.norm(np.bincount(units, errors)))

    def counts(self, drop: Floats, groups: Ints | None = None, share: float = 1) -> bool:
        """Whether this `share` of a drop is beyond chance, and large enough to matter."""
        return share * self.mean(drop) > max(SMALL * self.above_chance, self.noise(drop, groups))

    def agreement(self, groups: Ints) -> Floats:
        """For each asked row, 1 if its nearest neighbour from another group has its class, and otherwise 0."""
        strangers = self.near[:, 0].copy()
        related = np.flatnonzero(groups[strangers] == groups[self.asked])
        is_stranger = groups[self.near[related]] != groups[related, None]
        strangers[related] = self.near[related, is_stranger.argmax(axis=1)]
        if len(surrounded := related[~is_stranger.any(axis=1)]):
            strangers[surrounded] = self._farther_strangers(groups, surrounded)
        return (self.labels[strangers] == self.labels[self.asked]).astype(float)

    def alike(self) -> Iterator[tuple[Grouping, float]]:
        """Groupings by copies and near copies, each with the share of its relatives that chance does not explain."""
        copies = self.likeness.copies
        n_copies = np.minimum(np.bincount(copies)[copies[self.asked]] - 1, self.near.shape[1])
        if n_copies.any() and self.counts(self._drop(_without_large_groups(copies))):
            yield Grouping("copies", "", self.unshuffled(copies)), self._beyond_chance(n_copies)

        # Grouping every row is costly, so the asked rows must show first that it could matter.
        counts = relatives_before_gaps(self.distances)
        shares = [self._beyond_chance(count) if self._drops_after(count) else 0 for count in counts]
        if any(share and self._drops_after(count, share) for count, share in zip(counts, shares, strict=True)):
            most = int(np.quantile(np.maximum(*counts), 0.95))
            self.neighbours = self.likeness.neighbours(min(2 * most + 2, self.near.shape[1]))
            finer = _without_large_groups(copies)
            for groups, share in zip(self.neighbours.near_copies(), shares, strict=True):
                finer = joined(finer, _without_large_groups(groups))
                yield Grouping("alike", "", self.unshuffled(finer)), share

    def finest_effect(self, candidates: Sequence[tuple[Grouping, float]], groups: Ints) -> Effect | None:
        """Of the groupings that remove about as much as any from what `groups` leave, the one with the most groups."""
        before, effects = self.agreement(groups), []
        is_grouped = groups.max() + 1 < len(groups)
        for done, (grouping, share) in enumerate(candidates):
            work.report("Looking for related rows", done, len(candidates))
            own = _without_large_groups(grouping.groups[self.order])
            together = joined(groups, own) if is_grouped else own
            if is_grouped and not _is_balanced(together):
                continue
            drop = before - self.agreement(together)
            if not self.counts(drop, groups, share) or not _keeps_every_class(self.labels, together):
                continue
            if grouping.kind not in ("copies", "alike"):
                # Groups that follow the classes hide more rows of a row's own class, related or not.
                drop = self.agreement(joined(groups, self._shuffled_within_classes(own))) - before + drop
            if self.counts(drop, groups, share):
                effects.append(Effect(grouping, together, drop, share * self.mean(drop) / self.above_chance))
        if not effects:
            return None
        largest = max(effects, key=lambda effect: effect.size)

        def is_as_good(effect: Effect) -> bool:
            margin = self.noise(largest.drop - effect.drop, effect.groups) / self.above_chance
            # Shorter stretches surely leave more rows at an edge, and likeness finds only a part of a subject's rows.
            is_stretch = effect.grouping.kind in ("stretch", "order")
            if is_stretch or (effect.grouping.kind == "alike" and largest.grouping.by_code):
                margin /= self.standard_errors
            return effect.size >= largest.size - margin

        def fineness(effect: Effect) -> int:
            """Codes say exactly who belongs together, so a grouping without them must be twice as fine."""
            return (effect.groups.max() + 1) * (2 if effect.grouping.by_code else 1)

        return max(filter(is_as_good, effects), key=fineness)

    def fades_to_chance(self, groups: Ints) -> bool:
        """Whether rows come in clumps that share a class beyond these `groups`, and rows a little farther share none.

        Subjects whose rows overlap look like this. A pattern that could be learned reaches farther.
        """
        chance, classes = 1 - self.above_chance, self.labels[self.asked]
        lead = self.agreement(groups) - chance
        if not self.counts(lead) or self.mean(lead) < LARGE * self.above_chance:
            return False
        farther = self.near[:, : max(len(self.labels) // 40, 10)][:, -5:]
        if self.mean((self.labels[farther] == classes[:, None]).mean(axis=1)) - chance > LARGE * self.mean(lead):
            return False
        return self._beyond_chance(np.full(len(self.asked), min(3, self.near.shape[1]))) > CLUMPED

    def completed(self, groups: Ints) -> Ints:
        """Join the smaller groups to their neighbours, if that removes more. Near copies have no sharp edge."""
        assert self.neighbours is not None
        completed = self.neighbours.completed(groups)
        drop = self.agreement(groups) - self.agreement(completed)
        return completed if _is_balanced(completed) and self.mean(drop) > SMALL * self.above_chance else groups

    def _farther_strangers(self, groups: Ints, surrounded: Ints) -> Ints:
        """The nearest stranger of the rows whose `near` ones are all relatives. Joining often gives the same groups."""
        key = hashlib.sha256(pd.factorize(groups)[0].tobytes()).digest()
        if key not in self._searched:
            self._searched[key] = self.likeness.index.nearest_others(1, groups, surrounded)[:, 0]
        return self._searched[key]

    def _drop(self, groups: Ints) -> Floats:
        return (self.labels[self.near[:, 0]] == self.labels[self.asked]) - self.agreement(groups)

    def _drops_after(self, n_relatives: Ints, share: float = 1) -> bool:
        """Whether the neighbour after this many has a row's class clearly less often than the first has."""
        classes = self.labels[self.asked]
        # The gap at the edge of a whole class says nothing.
        skipped = np.where(2 * n_relatives > np.bincount(self.labels)[classes], 0, n_relatives)
        first, later = self.labels[self.near[:, 0]], self.labels[self.near[self.asked, skipped]]
        drop = (first == classes).astype(float) - (later == classes)
        return self.counts(drop, share=share)

    def _beyond_chance(self, n_relatives: Ints) -> float:
        rows = np.flatnonzero(n_relatives)[:500]
        return 1 - self.likeness.by_chance(rows, self.distances[rows, n_relatives[rows] - 1], n_relatives[rows])

    def _shuffled_within_classes(self, groups: Ints) -> Ints:
        shuffled = np.empty_like(groups)
        at_random = np.lexsort((np.random.default_rng(0).random(len(groups)), self.labels))
        shuffled[np.argsort(self.labels, kind="stable")] = groups[at_random]
        return shuffled


def _without_large_groups(groups: Ints) -> Ints:
    """The groups, with each row of a group that would unbalance the split on its own."""
    if _is_balanced(groups):
        return groups
    is_large = np.bincount(groups)[groups] > MAX_SHARE * len(groups)
    return pd.factorize(np.where(is_large, -1 - np.arange(len(groups)), groups))[0]


def _is_balanced(groups: Ints) -> bool:
    return bool(np.bincount(groups).max() <= MAX_SHARE * len(groups))


def _keeps_every_class(labels: Ints, groups: Ints) -> bool:
    """Whether the classes that have enough groups to reach every part hold nearly all rows."""
    pairs = np.unique(groups.astype(np.int64) * (labels.max() + 1) + labels)
    has_enough = np.bincount(pairs % (labels.max() + 1)) >= MIN_CLASS_SIZE
    return bool(has_enough.sum() >= 2 and has_enough[labels].mean() >= 1 - MAX_SHARE)


def _needed(groupings: list[Grouping]) -> list[Grouping]:
    """The groupings without those that add next to nothing to a later one."""
    needed: list[Grouping] = []
    for later in groupings:
        needed = [one for one in needed if joined(one.groups, later.groups).max() < 0.95 * later.groups.max()]
        needed.append(later)
    return needed


def _is_ordinary_category(grouping: Grouping, X: pd.DataFrame, labels: Ints) -> bool:
    """Whether it is a feature that only shifts the classes' odds, as a diagnosis code does.

    The rows of one subject, in contrast, have nearly all the same class, or are alike in other features.
    """
    if grouping.kind != "value" or grouping.name not in X:
        return False
    others = X.drop(columns=grouping.name).select_dtypes(["number", "bool"]).iloc[:, :20].astype(float)
    others = others.rank().fillna(0)
    alike = np.mean([_explained(cells.to_numpy(), grouping.groups) for _, cells in others.items()] or [0])
    same_class = _explained((labels == np.bincount(labels).argmax()).astype(float), grouping.groups)
    return bool(alike < 0.1 and same_class < 0.9)


def _follows_feature(grouping: Grouping, X: pd.DataFrame) -> bool:
    """Whether it goes by the order of the rows, and these are sorted by a feature."""
    if grouping.kind != "order":
        return False
    for _, cells in X.items():
        codes = pd.factorize(cells, sort=cells.dtype.kind in "iuf")[0]
        if (np.diff(codes) >= 0).all() or (np.diff(codes) <= 0).all():
            return True
    return False


def _explained(values: Floats, groups: Ints) -> float:
    """The share of the variance that lies between groups, adjusted so that chance gives 0."""
    sizes = np.bincount(groups)
    means = (np.bincount(groups, values) / sizes)[groups]
    within = ((values - means) ** 2).sum() / max(len(values) - len(sizes), 1)
    return 1 - within / values.var(ddof=1) if np.ptp(values) else 0.0
