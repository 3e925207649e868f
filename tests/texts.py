"""Made-up reviews, and models that read them."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

TELLING = {"bad": ["dull", "awful", "poor"], "good": ["fine", "great", "superb"]}
AS_TEXT = {"types": {"review": "text"}}


def reviews(rows=200, seed=0, telling=2):
    """Each review has eight words that say nothing, and some that tell its class."""
    rng = np.random.default_rng(seed)
    words = ["".join(letters) for letters in np.random.default_rng(0).choice(list("bcdhjkmnxyz"), (300, 5))]
    labels = rng.choice(list(TELLING), rows)
    texts = [" ".join([*rng.choice(words, 8), *rng.choice(TELLING[label], telling)]) for label in labels]
    return pd.DataFrame({"review": texts, "label": labels})


def text_pipelines():
    return {
        "bayes": make_pipeline(CountVectorizer(), MultinomialNB()),
        "linear": make_pipeline(TfidfVectorizer(), LogisticRegression()),
    }


def fitted_text_pipelines():
    earlier = reviews(seed=1)
    return {name: model.fit(earlier.review, earlier.label) for name, model in text_pipelines().items()}
