"""Whether a table holds some of a model's training rows, judged by what the model records.

New rows also agree with a record by chance, above all where columns are discrete or rows repeat. Each test therefore
estimates that chance from how often the table's own rows and values repeat, and asks for clearly more.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.experiment.records import Leaves, Record, Rows, StoredRows, Thresholds, WordCounts

SIGNIFICANCE = 1e-5  # small, since a pool has many members to test
MARGIN = 1.5  # on an estimate of chance, which is rough
MAX_FEATURES = 20  # whose thresholds are tested
MAX_CHANCE = 0.1  # a threshold that new rows match more often than this says too little
MANY_ONE_ROW_LEAVES = 100
OVERGROWN = 0.1  # leaves per training row, above which a tree has memorised noise


def holds_training_rows(records: Sequence[Record]) -> bool:
    """Whether the table holds training rows of the model that made these records."""
    if any(_matches_stored_rows(record) for record in records if isinstance(record, StoredRows)):
        return True
    if any(_supplies_thresholds(record) for record in records if isinstance(record, Thresholds)):
        return True
    if any(_lacks_new_words(record) for record in records if isinstance(record, WordCounts)):
        return True
    trees = [record for record in records if isinstance(record, Leaves)]
    if not trees:
        return False
    repeats = max((_Repeats.of(tree.rows) for tree in trees[:3]), key=lambda found: found.pairs)
    return (
        _fills_every_leaf(trees, repeats) or _fills_leaves_exactly(trees, repeats) or _sets_thresholds(trees, repeats)
    )


def is_conclusive(records: Sequence[Record]) -> bool:
    """Whether finding no training rows in these records settles the matter.

    Large leaves say nothing of single rows. Overgrown trees do not show a small sample of their training rows, though
    they know it by heart.
    """
    trees = [record for record in records if isinstance(record, Leaves)]
    if not trees:
        return any(isinstance(record, StoredRows) for record in records)
    is_overgrown = any(len(tree.counts) >= OVERGROWN * tree.counts.sum() for tree in trees)
    return not is_overgrown and sum((tree.counts == 1).sum() for tree in trees) >= MANY_ONE_ROW_LEAVES


@dataclass(frozen=True)
class _Repeats:
    """Of a table's `rows`, how many are `singles` without a copy, and how many `pairs` of equal rows there are."""

    rows: int
    singles: int
    pairs: int

    @classmethod
    def of(cls, rows: Rows) -> "_Repeats":
        counts = np.unique(_digests(rows, _column_scales(rows)), return_counts=True)[1]
        return cls(rows.shape[0], int((counts == 1).sum()), int((counts == 2).sum()))

    def share_with_copy(self, n_training: float) -> float:
        """The share of the single training rows that have a copy in the table by chance, after Good and Turing."""
        ratio = n_training / self.rows
        pairs = self.pairs + 2 * np.sqrt(self.pairs)  # at the most
        with_copy = 2 * pairs * ratio
        single_in_training = n_training - 2 * pairs * ratio**2
        return with_copy / max(single_in_training, with_copy, 1)


def _column_scales(rows: Rows) -> Floats:
    largest = (
        abs(rows).max(axis=0).toarray().ravel() if sparse.issparse(rows) else np.abs(np.nan_to_num(rows)).max(axis=0)
    )
    return np.where(largest > 0, largest, 1)


def _digests(rows: Rows, scales: Floats) -> Ints:
    """A number for each row. Values are rounded, since a pipeline's `transform` may differ slightly from its fit."""
    weights = np.random.default_rng(0).integers(1, 2**62, rows.shape[1])
    scaled = rows @ sparse.diags_array(1 / scales) if sparse.issparse(rows) else rows / scales
    values = scaled.data if sparse.issparse(rows) else scaled
    values[...] = np.round(np.nan_to_num(values, nan=-np.pi).clip(-1e6, 1e6) * 99_991)
    return scaled.astype(np.int64) @ weights


def _beyond_chance(found: float, by_chance: float) -> bool:
    return bool(stats.poisson.sf(found - 1, MARGIN * by_chance) < SIGNIFICANCE)


def _matches_stored_rows(record: StoredRows) -> bool:
    """Whether too many rows occur once in the table and once among the stored rows.

    Chance divides a pair of equal rows between the two as often as the pairs within each of them suggest.
    """
    scales = _column_scales(record.stored)
    stored, table = _digests(record.stored, scales), _digests(record.rows, scales)
    distinct, codes = np.unique(np.concatenate([stored, table]), return_inverse=True)
    in_stored = np.bincount(codes[: len(stored)], minlength=len(distinct))
    in_table = np.bincount(codes[len(stored) :], minlength=len(distinct))
    divided = ((in_stored == 1) & (in_table == 1)).sum()
    stored_pairs = ((in_stored == 2) & (in_table == 0)).sum()
    # Copies may have been removed before fitting, so a single stored row can stand for several.
    table_pairs = ((in_stored <= 1) & (in_table == 2)).sum()
    from_both = 2 * np.sqrt((stored_pairs + 1) * (table_pairs + 1))
    from_table = 2 * table_pairs * record.n_training / len(table)
    return _beyond_chance(divided, max(from_both, from_table))


def _lacks_new_words(record: WordCounts) -> bool:
    """Whether the table has hardly any of the unknown words that its rare words predict.

    For new texts from any distribution, the numbers of their words that 0, 1 and 2 training texts had obey
    n1² ≤ 2 n0 n2 on average. Training texts have many words of the second kind, and none of the first.
    """
    words_with = np.bincount(record.counts, minlength=3)[:3]
    if not words_with[1]:
        return False
    # The rare words of one text count once, since a copy of a training text brings them all.
    independent = len(np.unique(record.first_text[record.counts == 1])) / words_with[1]
    unknown, one, two = words_with * independent
    fewest_unknown = (one - np.sqrt(one)) ** 2 / (2 * (two + np.sqrt(two) + 1))
    return bool(unknown < fewest_unknown / 10 and stats.poisson.cdf(unknown, fewest_unknown / MARGIN) < SIGNIFICANCE)


def _supplies_thresholds(record: Thresholds) -> bool:
    """Whether the table's values match too many thresholds, in most of the columns that are fine enough to tell.

    One column is not enough, since new rows may share it with old ones, as a patient's visits share a birth weight.
    """
    features, counts = np.unique(record.features, return_counts=True)
    verdicts = []
    for feature in features[np.argsort(-counts)[:MAX_FEATURES]]:
        column = record.rows[:, [feature]]
        column = (column.toarray() if sparse.issparse(column) else column).ravel().astype(float)
        is_match, chance = _value_matches(np.unique(record.thresholds[record.features == feature]), column)
        telling = chance < MAX_CHANCE
        if telling.sum() >= 10:
            verdicts.append(_beyond_chance(is_match[telling].sum(), chance[telling].sum()))
    return sum(verdicts) > max(len(verdicts) / 2, 1)


def _value_matches(thresholds: Floats, column: Floats) -> tuple[Bools, Floats]:
    """Whether each threshold is a value that occurs once, or halfway between two such, and the chance of that."""
    distinct, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    is_single = counts == 1
    if is_single.sum() < 10:
        return np.zeros(0, dtype=bool), np.zeros(0)
    thresholds = thresholds[(thresholds > distinct[0]) & (thresholds < distinct[-1])]
    place = np.searchsorted(distinct, thresholds)
    below, above = distinct[place - 1], distinct[place]
    is_halfway = np.abs(below / 2 + above / 2 - thresholds) <= 4 * np.spacing(np.abs(thresholds), dtype=float)
    is_match = is_single[place] & ((above == thresholds) | (is_halfway & is_single[place - 1]))
    # New values match because values repeat, or because all of them lie on a grid.
    shared_value = 2 * ((counts == 2).sum() + 1) / is_single.sum()
    return is_match, shared_value + 2 * np.diff(distinct).min() / (above - below)


def _table_counts(tree: Leaves) -> Ints:
    return np.bincount(tree.leaf_of_row[tree.leaf_of_row >= 0], minlength=len(tree.counts))


def _fills_every_leaf(trees: Sequence[Leaves], repeats: _Repeats) -> bool:
    """Whether hardly a leaf has fewer of the table's rows than it had training rows, as when the table holds all."""
    short, exact, by_chance = 0, 0, 0.0
    for tree in trees:
        found, n_training = _table_counts(tree), tree.counts.sum()
        short += (found < tree.counts).sum()
        exact += (found == tree.counts).sum()
        # Given its training count, a leaf's count of new rows is negative binomial.
        chances = stats.nbinom.cdf(tree.counts - 1, tree.counts, n_training / (n_training + repeats.rows))
        by_chance += chances.sum() * (1 - repeats.share_with_copy(n_training))
    if repeats.singles < repeats.rows / 2:
        by_chance = 0  # a few patterns that repeat can fill every leaf by themselves
    # Where chance just fills many leaves, it also leaves some short.
    by_chance = max(by_chance, exact / 5)
    # Similar trees have the same leaves, so they count as fewer than they are.
    return bool(by_chance / np.sqrt(len(trees)) > 10 and short < by_chance / 20)


def _fills_leaves_exactly(trees: Sequence[Leaves], repeats: _Repeats) -> bool:
    """Whether too many one-row leaves hold exactly one of the table's rows.

    For new rows from any distribution, the numbers of leaves with 0, 1 and 2 of them obey n1² ≤ 2 n0 n2 on average.
    """
    leaves_with = np.zeros(3)
    alone = np.zeros(repeats.rows, dtype=bool)
    with_copy = 0.0
    for tree in trees:
        found, is_one_row = _table_counts(tree), tree.counts == 1
        leaves_with += np.bincount(found[is_one_row], minlength=3)[:3]
        alone |= (tree.leaf_of_row >= 0) & (is_one_row & (found == 1))[tree.leaf_of_row]
        with_copy += is_one_row.sum() * repeats.share_with_copy(tree.counts.sum())
    if leaves_with[1] <= with_copy:
        return False
    # A row that is alone in many trees counts once.
    independent = alone.sum() / leaves_with[1]
    none, one, two = (leaves_with + np.array([with_copy, -with_copy, 0])) * independent
    fewest_with_two = max(one - np.sqrt(one), 0) ** 2 / (2 * (none + np.sqrt(none) + 1))
    return bool(stats.gamma.sf(fewest_with_two, two + 1) < 1e-3)  # Poisson's distribution, for a fractional count


def _sets_thresholds(trees: Sequence[Leaves], repeats: _Repeats) -> bool:
    """Whether too many thresholds lie exactly halfway between the table's nearest rows on either side."""
    found = [_threshold_matches(tree, repeats) for tree in trees if tree.tree is not None]
    if not found:
        return False
    feature, threshold, is_match, chance = np.concatenate(found, axis=1)
    first = np.unique(np.column_stack([feature, threshold]), axis=0, return_index=True)[1]  # trees share thresholds
    return _beyond_chance(is_match[first].sum(), chance[first].sum())


def _threshold_matches(leaves: Leaves, repeats: _Repeats) -> Floats:
    """A column for each split: its feature, its threshold, whether the table matches it, and the chance of that."""
    tree = leaves.tree
    splits = np.flatnonzero((tree.children_left >= 0) & np.isfinite(tree.threshold))
    features = np.unique(tree.feature[splits])
    columns = leaves.rows[:, features]
    columns = columns.toarray() if sparse.issparse(columns) else columns

    row, node = tree.decision_path(leaves.rows).nonzero()
    at_split = np.isin(node, splits)
    row, node = row[at_split], node[at_split]
    values = columns[row, np.searchsorted(features, tree.feature[node])].astype(float)
    below, above = np.full(tree.node_count, -np.inf), np.full(tree.node_count, np.inf)
    is_below, is_above = values <= tree.threshold[node], values > tree.threshold[node]
    np.maximum.at(below, node[is_below], values[is_below])
    np.minimum.at(above, node[is_above], values[is_above])

    is_match, chance = np.zeros((2, tree.node_count))
    for feature, column in zip(features, columns.T, strict=True):
        distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        singles = distinct[counts == 1]
        shared_value = 2 * (counts == 2).sum() / max(len(singles), 1)
        if len(singles) < 10 or shared_value > 0.3:
            continue  # the column is too coarse to tell rows apart
        own = splits[tree.feature[splits] == feature]
        chance[own] = repeats.share_with_copy(tree.n_node_samples[0]) ** 2
        own = own[np.isin(below[own], singles) & np.isin(above[own], singles)]
        is_match[own] = below[own] / 2 + above[own] / 2 == tree.threshold[own]
        # New values match by being the training rows' own, or by lying equally many steps from the threshold.
        step = np.diff(distinct).min()
        chance[own] += shared_value**2 + step / (above[own] - below[own])
    return np.array([tree.feature, tree.threshold, is_match, chance])[:, splits]
