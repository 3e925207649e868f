"""What fitted models record of their training rows, beside a table's rows in the same form.

k-NN and SVMs store rows. A tree counts the training rows in each leaf, and puts each threshold halfway between two of
them. Boosting libraries take their thresholds from the training values too. A TF-IDF vectorizer counts the texts
that had each word. `membership.py` decides from these records whether the table holds training rows.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils import _safe_indexing

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.pool.models import library_of, steps_of, width_of

MAX_PARTS = 60  # of one ensemble; more trees add little evidence, and a set of them must fit 63 bits
MIN_PARTS = 5
ROWS_TIMES_PARTS = 300_000
MAX_COMPARISONS = 2 * 10**8
MAX_TEXTS = 1000  # of the table, whose words are looked up
STORED_ROWS = ("_fit_X", "support_vectors_", "X_train_", "X_")  # k-NN, SVMs, Gaussian processes, label propagation
WRAPPED = ("estimator_", "base_estimator_")

Rows = Any  # an array, or a sparse array in CSR form


@dataclass(frozen=True, eq=False)
class StoredRows:
    """Some or all of a model's `n_training` training rows, and the table's `rows`."""

    stored: Rows
    n_training: int
    rows: Rows


@dataclass(frozen=True, eq=False)
class Leaves:
    """One tree's count of training rows in each leaf, and the leaf of each of the table's `rows`.

    Attributes
    ----------
    counts : array of shape (leaves,)
    leaf_of_row : array of shape (rows,)
        A position in `counts`, or -1 for a row that cannot be one of the leaf's training rows.
    rows : array or sparse array
    tree : sklearn.tree._tree.Tree, optional
        For its thresholds.
    """

    counts: Floats
    leaf_of_row: Ints
    rows: Rows
    tree: Any = None


@dataclass(frozen=True, eq=False)
class Thresholds:
    """A boosting model's `thresholds` and their `features`. Each is a training value, or halfway between two."""

    features: Ints
    thresholds: Floats
    rows: Rows


@dataclass(frozen=True, eq=False)
class WordCounts:
    """For each distinct word of the table, its count of training texts, and the first of the table's texts with it."""

    counts: Ints
    first_text: Ints


Record = StoredRows | Leaves | Thresholds | WordCounts


def records_of(model: Any, X: Any, y: Ints, n_classes: int) -> list[list[Record]]:
    """A fitted model's records, in a list for each part that may have had training rows of its own.

    `X` is the table as the model takes it, and `y` has each row's position among the model's `n_classes` classes.
    """
    *front, model = steps_of(model)
    words: list[Record] = []
    for step in front:
        if step is front[-1]:
            words += _word_records(step, X, model)
        X = step.transform(X)
    if hasattr(X, "shape") and width_of(model) not in (None, X.shape[-1]):
        return []  # a subclass that changes the rows itself
    if hasattr(model, "named_estimators_"):
        return [found for part in model.estimators_ for found in records_of(part, X, y, n_classes)]
    if own := [*_own_records(model, X, y, n_classes), *words]:
        return [own]
    together = [
        record for part, rows in _parts(model, X) for found in records_of(part, rows, y, n_classes) for record in found
    ]
    if _is_bagged_trees(model):
        together = _without_impossible_rows(together, model.estimators_samples_)
    return [together] if together else []


def _word_records(step: Any, X: Any, model: Any) -> Iterator[WordCounts]:
    """The records of the TF-IDF vectorizers in the `step` just before a linear or naive Bayes `model`.

    A vectorizer is often fitted on more texts than its model, so a word counts only if the model has learned it too.
    """
    learned = getattr(model, "feature_count_", getattr(model, "coef_", None))
    if learned is None or not isinstance(step, TfidfVectorizer | ColumnTransformer):
        return
    is_learned = np.ravel(abs(learned).sum(axis=0)) > 0
    if isinstance(step, TfidfVectorizer):
        yield from _words(step, X, is_learned)
        return
    for name, part, column in step.transformers_:
        if isinstance(part, TfidfVectorizer):
            yield from _words(part, _safe_indexing(X, column, axis=1), is_learned[step.output_indices_[name]])


def _words(vectorizer: TfidfVectorizer, texts: Any, is_learned: Bools) -> Iterator[WordCounts]:
    """Recover each word's count of training texts from its idf, taking the rarest words to have had one text.

    That is wrong after `min_df`, or in a small closed vocabulary. The counts then come out as no whole numbers, or
    skip 2, and there is no record.
    """
    if not vectorizer.use_idf or len(is_learned) != len(vectorizer.idf_) or not np.isfinite(vectorizer.idf_).all():
        return
    smoothing = int(vectorizer.smooth_idf)
    recovered = (1 + smoothing) * np.exp(vectorizer.idf_.max() - vectorizer.idf_) - smoothing
    counts = np.round(recovered).astype(int)
    if not np.allclose(recovered, counts, rtol=1e-4) or 2 not in counts:
        return
    counts = np.append(counts * is_learned, 0)  # the last is for unknown words
    analyze = vectorizer.build_analyzer()
    first_text: dict[str, int] = {}
    for place, text in enumerate(islice(texts, MAX_TEXTS)):
        for word in analyze(text):
            first_text.setdefault(word, place)
    columns = [vectorizer.vocabulary_.get(word, -1) for word in first_text]
    yield WordCounts(counts[columns], np.array(list(first_text.values())))


def _is_bagged_trees(model: Any) -> bool:
    records_samples = hasattr(type(model), "estimators_samples_") and library_of(model).isdisjoint({"imblearn"})
    return records_samples and hasattr(model.estimators_[0], "tree_")


def _without_impossible_rows(trees: list[Any], samples: list[Ints]) -> list[Record]:
    """Rule out more rows, by each tree's sample: a row can be a training row only if no tree of that one rules it out.

    Sets of trees are kept as the bits of a number.
    """
    bits = 1 << np.arange(len(trees))
    trees_of_training_row = np.zeros(max(sample.max() for sample in samples) + 1, dtype=int)
    for bit, sample in zip(bits, samples, strict=False):
        trees_of_training_row[sample] |= bit
    ruled_out_by = np.column_stack([tree.leaf_of_row < 0 for tree in trees]) @ bits
    candidates = np.unique(trees_of_training_row)
    patterns, pattern_of_row = np.unique(ruled_out_by, return_inverse=True)
    if len(candidates) * len(patterns) > MAX_COMPARISONS:
        return trees
    possible = np.array([np.bitwise_or.reduce(candidates[candidates & pattern == 0]) for pattern in patterns])
    return [
        replace(tree, leaf_of_row=np.where(possible[pattern_of_row] & bit, tree.leaf_of_row, -1))
        for bit, tree in zip(bits, trees, strict=True)
    ]


def _parts(model: Any, X: Any) -> Iterator[tuple[Any, Any]]:
    """The fitted models inside an ensemble or a wrapper, each with the rows as it gets them."""
    if "sklearn" not in library_of(model):
        return
    if hasattr(model, "estimators_"):
        parts = model.estimators_.ravel() if isinstance(model.estimators_, np.ndarray) else model.estimators_
        subsets = getattr(model, "estimators_features_", None)
        for place, part in enumerate(parts[: _most_parts(X)]):
            yield part, X if subsets is None else _as_rows(X, None)[:, subsets[place]]
    elif hasattr(model, "calibrated_classifiers_"):
        for calibrated in model.calibrated_classifiers_:
            yield calibrated.estimator, X
    elif inner := next((name for name in WRAPPED if hasattr(model, name)), None):
        selects_features = hasattr(model, "get_support")
        yield getattr(model, inner), model.transform(X) if selects_features else X


def _own_records(model: Any, X: Any, y: Ints, n_classes: int) -> Iterator[Record]:
    libraries = library_of(model)
    if "lightgbm" in libraries:
        yield from _lightgbm_records(model, X)
    elif "xgboost" in libraries:
        yield from _xgboost_records(model, X)
    elif not any(cls.__module__.startswith("sklearn.") for cls in type(model).__mro__ if "fit" in vars(cls)):
        return  # a user's own class may use these attribute names for anything
    elif hasattr(model, "tree_"):
        yield _tree_leaves(model.tree_, _as_rows(X, np.float32), y, n_classes)
    elif hasattr(model, "_predictors"):
        yield from _histogram_records(model, X)
    elif name := next((name for name in STORED_ROWS if hasattr(model, name)), None):
        stored = _as_rows(getattr(model, name))
        if stored.size and getattr(model, "metric", None) != "precomputed":
            yield StoredRows(stored, getattr(model, "shape_fit_", stored.shape)[0], _as_rows(X))


def _as_rows(X: Any, dtype: type | None = np.float64) -> Rows:
    return sparse.csr_matrix(X, dtype=dtype) if sparse.issparse(X) else np.asarray(X, dtype=dtype)


def _most_parts(X: Any) -> int:
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    return int(np.clip(ROWS_TIMES_PARTS // n_rows, MIN_PARTS, MAX_PARTS))


def _tree_leaves(tree: Any, rows: Rows, y: Ints, n_classes: int) -> Leaves:
    leaves = np.flatnonzero(tree.children_left < 0)
    node_of_row = tree.apply(rows)
    leaf_of_row = np.searchsorted(leaves, node_of_row)
    if tree.max_n_classes == n_classes:
        has_class = (y >= 0) & (tree.value[node_of_row, 0, y] > 0)
        leaf_of_row[~has_class] = -1
    return Leaves(tree.n_node_samples[leaves], leaf_of_row, rows, tree)


def _histogram_records(model: Any, X: Any) -> Iterator[Record]:
    """scikit-learn's HistGradientBoostingClassifier has no `apply`, so a tree is made to predict its leaf."""
    rows = model._preprocess_X(X, reset=False)
    edges = model._bin_mapper.bin_thresholds_
    yield Thresholds(np.repeat(np.arange(len(edges)), list(map(len, edges))), np.concatenate(edges), rows)
    categories = model._bin_mapper.make_known_categories_bitsets()
    trees = [tree for one_round in model._predictors for tree in one_round]
    for tree in trees[: _most_parts(X)]:
        nodes = tree.nodes.copy()
        is_leaf = nodes["is_leaf"].astype(bool)
        nodes["value"][is_leaf] = np.arange(is_leaf.sum())
        numbering = type(tree)(nodes, tree.binned_left_cat_bitsets, tree.raw_left_cat_bitsets)
        yield Leaves(nodes["count"][is_leaf], numbering.predict(rows, *categories, 1).astype(int), rows)


def _lightgbm_records(model: Any, X: Any) -> Iterator[Record]:
    booster, rows = model.booster_, _as_table(X)
    rounds = max(1, _most_parts(X) // booster.num_model_per_iteration())
    leaf_of_row = booster.predict(X, pred_leaf=True, num_iteration=rounds).reshape(rows.shape[0], -1)
    lines = booster.model_to_string(num_iteration=rounds).splitlines()

    def of_each_tree(key: str) -> list[Floats]:
        return [np.array(line.removeprefix(key).split(), dtype=float) for line in lines if line.startswith(key)]

    features, thresholds = (np.concatenate(of_each_tree(key)) for key in ("split_feature=", "threshold="))
    yield Thresholds(features.astype(int), thresholds, rows)
    for place, counts in enumerate(of_each_tree("leaf_count=")):
        if len(counts) > 1:
            yield Leaves(counts, leaf_of_row[:, place], rows)


def _xgboost_records(model: Any, X: Any) -> Iterator[Record]:
    """XGBoost records the sum of a leaf's second derivatives. Divided by their mean there, that is its count."""
    learner = json.loads(model.get_booster().save_raw("json"))["learner"]
    booster, objective = learner["gradient_booster"], learner["objective"]["name"]
    if booster["name"] != "gbtree" or objective not in ("binary:logistic", "multi:softprob"):
        return
    rows = _as_table(X)
    children, features, thresholds = (
        np.concatenate([tree[key] for tree in booster["model"]["trees"]])
        for key in ("left_children", "split_indices", "split_conditions")
    )
    yield Thresholds(features[children >= 0], thresholds[children >= 0].astype(np.float32), _as_rows(rows, np.float32))
    leaf_of_row = model.apply(X).reshape(rows.shape[0], -1).astype(int)
    starts = booster["model"]["iteration_indptr"]
    # The first round is skipped, since the model cannot be asked for its answers before that one.
    for round_number in range(1, len(starts) - 1):
        places = range(starts[round_number], starts[round_number + 1])
        if places.start > _most_parts(X) or places.stop > leaf_of_row.shape[1]:
            return
        margins = model.predict(X, output_margin=True, iteration_range=(0, round_number))
        proba = expit(margins)[:, None] if margins.ndim == 1 else softmax(margins, axis=1)
        hessians = proba * (1 - proba) * margins.ndim  # it doubles them for several classes
        for place in places:
            tree, of_row = booster["model"]["trees"][place], hessians[:, booster["model"]["tree_info"][place]]
            leaves = np.flatnonzero(np.array(tree["left_children"]) < 0)
            leaf = np.searchsorted(leaves, leaf_of_row[:, place])
            n_rows = np.bincount(leaf, minlength=len(leaves))
            total = np.bincount(leaf, of_row, len(leaves))
            mean = np.where(total > 0, total / n_rows.clip(1), of_row.mean())
            yield Leaves(np.round(np.array(tree["sum_hessian"])[leaves] / mean).clip(1), leaf, rows)


def _as_table(X: Any) -> Rows:
    """Boosting libraries take categories as they are, so these become their codes."""
    if hasattr(X, "select_dtypes"):
        X = X.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
    return _as_rows(X)
