"""Where on the test rows each member answers."""

import numpy as np
import pandas as pd

from dessandbox.arrays import Floats
from dessandbox.data.dataset import Dataset
from dessandbox.data.splitting import Split
from dessandbox.experiment.columns import Segment, segments
from dessandbox.experiment.order import member_shares
from dessandbox.experiment.trial import Trial
from dessandbox.experiment.typical import described
from dessandbox.methods.selection import Selection


def member_segments(trial: Trial, credit: Floats) -> list[Segment]:
    """Groups of test rows that differ in a member's `credit`: by their features, or without any, by the votes."""
    if trial.has_features:
        return segments(trial.parts, credit)
    votes = pd.DataFrame(trial.test.labels, columns=[f"the vote of {name}" for name in trial.pool.names])
    rows = np.arange(len(votes))
    return segments(Split.from_rows(Dataset(votes.astype("category"), credit), rows, rows, rows), credit)


def places_table(trial: Trial, selection: Selection, member: str | None) -> pd.DataFrame:
    """The table of `Scene.where`: all places of one `member`, or with None the best place of each."""
    shares = member_shares(selection)
    found = []
    for index, name in enumerate(trial.pool.names):
        if member not in (None, name):
            continue
        is_selected = selection.weights[:, index] > 0
        places = member_segments(trial, is_selected.astype(float))
        for segment in places if member else places[:1]:
            sizes = {"rows": segment.rows.sum(), "share_there": segment.share}
            found.append({"member": name, **shares.iloc[index], **described(trial.parts, segment), **sizes})
    return pd.DataFrame(found).set_index("member")
