"""Columns whose cells become vectors: texts, and a user's own embeddings."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from dessandbox import work
from dessandbox.arrays import Floats, chunks
from dessandbox.data.dataset import DataError
from dessandbox.data.reading.typed import to_arrow
from dessandbox.data.reading.vectors import read_vectors

COMPONENTS = 64
MAX_TERMS = 20_000  # words, and as many runs of characters
MAX_FITTED = 8000  # texts; more would hardly change the components
SHORT_TEXT = 300  # characters on average; such texts share too few words to go by words alone
TEXTS_AT_ONCE = 1000
# A word or a mark. In Chinese, Japanese and Thai, which have no spaces, each character counts as a word.
TOKEN = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|\w+|[^\w\s]"


class TextVectors:
    """TF-IDF and a truncated SVD, learned from the `train` texts alone. Each text becomes a vector of length 1.

    The vectors of the `expected` texts are worked out once and kept, since maps and members ask for them repeatedly.
    """

    def __init__(self, train: pd.Series, expected: pd.Series) -> None:
        from sklearn.decomposition import TruncatedSVD
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_union

        texts = train[train.str.strip() != ""].drop_duplicates()
        if len(texts) < 2:
            raise DataError(f"The column {train.name!r} has fewer than two different texts in the rows to learn from.")
        texts = texts.sample(min(len(texts), MAX_FITTED), random_state=0)
        work.report("Learning the words of the texts", 0, 1)
        settings: dict[str, Any] = {"sublinear_tf": True, "max_features": MAX_TERMS}
        vectorizers = [TfidfVectorizer(token_pattern=TOKEN, **settings)]
        if texts.str.len().mean() <= SHORT_TEXT:
            vectorizers.append(TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), **settings))
        self._tfidf = make_union(*vectorizers)
        terms = self._tfidf.fit_transform(texts.tolist())
        with work.one_blas_thread(), np.errstate(invalid="ignore", divide="ignore"):
            svd = TruncatedSVD(min(COMPONENTS, *terms.shape), random_state=0).fit(terms)
        has_variance = svd.singular_values_ > 1e-6 * svd.singular_values_[0]
        self._components = np.ascontiguousarray(svd.components_[has_variance].T)

        distinct = expected.drop_duplicates()
        self._known, self._known_vectors = pd.Index(_digests(distinct)), self._embedded(distinct)

    def __call__(self, texts: pd.Series) -> Floats:
        places = self._known.get_indexer(_digests(texts))
        vectors, is_new = self._known_vectors[places], places < 0
        vectors[is_new] = self._embedded(texts[is_new])
        return vectors

    def _embedded(self, texts: pd.Series) -> Floats:
        vectors = np.zeros((len(texts), self._components.shape[1]))
        for part in chunks(len(texts), TEXTS_AT_ONCE):
            work.report("Embedding the texts", part.start, len(texts))
            vectors[part] = self._tfidf.transform(texts.iloc[part].tolist()) @ self._components
        return _unit_length(vectors)


class OwnVectors:
    """Reads cells that are lists of `width` numbers. A missing cell gives a row of NaN."""

    def __init__(self, column: Hashable, width: int) -> None:
        self.column, self.width = column, width

    def __call__(self, cells: pd.Series) -> Floats:
        if cells.isna().all():
            return np.full((len(cells), self.width), np.nan)
        vectors = read_vectors(to_arrow(cells))
        if vectors is None or vectors.shape[1] != self.width:
            raise DataError(f"Each cell of the column {self.column!r} must be a list of {self.width:,} numbers.")
        return vectors


class Embedding:
    """A column's vectors, moved into [0, 1]. All parts are divided by one number, which keeps their geometry."""

    def __init__(self, vectors_of: TextVectors | OwnVectors, train: pd.Series) -> None:
        self._vectors_of = vectors_of
        vectors = vectors_of(train)
        vectors = np.where(np.isnan(vectors).all(axis=0), 0, vectors)
        self.width = vectors.shape[1]
        self._mean = np.nanmean(vectors, axis=0)
        self._low = np.nanmin(vectors, axis=0)
        self._span = (np.nanmax(vectors, axis=0) - self._low).max() or np.inf

    def transform(self, cells: pd.Series) -> Floats:
        """The encoded vectors. A missing one becomes the mean of the training rows."""
        vectors = self._vectors_of(cells)
        return (np.where(np.isnan(vectors), self._mean, vectors) - self._low) / self._span


def hashed_words(texts: pd.Series) -> Floats:
    """Vectors that are close for texts with nearly the same words. Nothing is learned, so any rows may be given."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(token_pattern=TOKEN, n_features=2**15, binary=True)
    projection = np.random.default_rng(0).normal(size=(hasher.n_features, COMPONENTS))
    vectors = np.zeros((len(texts), COMPONENTS))
    for part in chunks(len(texts), TEXTS_AT_ONCE):
        work.report("Comparing the texts", part.start, len(texts))
        vectors[part] = hasher.transform(texts.iloc[part].tolist()) @ projection
    return _unit_length(vectors)


def _unit_length(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 1e-9, lengths, np.inf)


def _digests(texts: pd.Series) -> Any:
    return pd.util.hash_pandas_object(texts, index=False, categorize=False).to_numpy()
