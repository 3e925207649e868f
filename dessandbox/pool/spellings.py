"""Fitted models that know one class under several spellings, such as Yes and yes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.metaestimators import available_if

from dessandbox.arrays import Floats, Labels
from dessandbox.data.predictions.cells import positions
from dessandbox.pool.answers import label_positions
from dessandbox.pool.member import Member
from dessandbox.pool.pool import Pool, new_id


@dataclass(frozen=True, eq=False)
class Respelled:
    """A fitted model whose classes count as these `labels`, some of which are equal."""

    model: Any
    labels: Labels

    @property
    def classes_(self) -> Labels:
        return np.unique(self.labels)

    def predict(self, X: Any) -> Labels:
        said = self.model.predict(X)
        return self.labels[label_positions(type(self.model).__name__, said, np.asarray(self.model.classes_), len(said))]

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: Any) -> Floats:
        return np.asarray(self.model.predict_proba(X)) @ (self.labels[:, None] == self.classes_)


def merge_spellings(pool: Pool, classes: Labels) -> Pool:
    """The pool with the data's `classes` in place of their spellings, if it has several for one of them."""
    found = positions(pd.Series(pool.classes), classes)
    if len(set(found[found >= 0])) == (found >= 0).sum() or not isinstance(classes[0], str):
        return pool
    labels = np.where(found >= 0, classes[found].astype(object), pool.classes.astype(object))
    merged = np.unique(labels)

    def respelled(member: Member) -> Member:
        model = Respelled(member.estimator, labels[member.codes])
        return replace(member, estimator=model, codes=np.searchsorted(merged, model.classes_))

    ensemble = pool.ensemble and merge_spellings(pool.ensemble, classes)
    return replace(pool, members=tuple(map(respelled, pool.members)), classes=merged, ensemble=ensemble, id=new_id())
