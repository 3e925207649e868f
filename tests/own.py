"""A table with text and gaps, and pipelines for it, as a user would have them."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier


def passengers(n=400, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "name": [f"Person {i}" for i in range(n)],
            "deck": rng.integers(1, 4, n),
            "sex": rng.choice(["female", "male"], n),
            "age": np.where(rng.random(n) < 0.1, np.nan, rng.integers(1, 80, n)),
            "fare": rng.gamma(2, 20, n).round(2),
            "port": rng.choice(["<b>Cork</b>", "Kiel", "Oslo", None], n),
            "alone": rng.random(n) < 0.5,
            "booked": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 300, n), "D"),
        }
    )
    odds = 2 * (frame.sex == "female") + 2 * (frame.age < 15) - frame.deck + 1 + rng.logistic(0, 0.5, n)
    return frame, pd.Series(np.where(odds > 0, "saved", "lost"), name="fate")


def pipelines():
    def pipeline(model):
        numbers = make_pipeline(SimpleImputer(), StandardScaler()), ["deck", "age", "fare"]
        texts = OneHotEncoder(handle_unknown="ignore"), ["sex", "port"]
        return make_pipeline(make_column_transformer(numbers, texts), model)

    return {
        "forest": pipeline(RandomForestClassifier(5, random_state=0)),
        "line": pipeline(LogisticRegression()),
        "stump": pipeline(DecisionTreeClassifier(max_depth=1)),
    }


def fitted_pipelines():
    return {name: model.fit(*passengers(seed=1)) for name, model in pipelines().items()}
