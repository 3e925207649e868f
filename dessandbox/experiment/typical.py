"""A few rows that stand for a group, where a rule about pixels or an embedding's parts would mean nothing."""

import numpy as np
from scipy.spatial.distance import cdist

from dessandbox.arrays import Bools, Ints
from dessandbox.data.display import PictureDisplay, TextDisplay
from dessandbox.data.splitting import Split
from dessandbox.experiment.columns import Segment

TYPICAL_PICTURES, TYPICAL_OTHERS = 6, 3
MAX_COMPARED = 500
QUOTED_LENGTH = 80


def typical_rows(parts: Split, group: Bools) -> Ints:
    """The positions of some medoids of a group of test rows: each next one most reduces the distance to the nearest."""
    wanted = TYPICAL_PICTURES if isinstance(parts.display, PictureDisplay) else TYPICAL_OTHERS
    rows = np.flatnonzero(group)
    rows = rows[:: -(-len(rows) // MAX_COMPARED)]
    X = parts.X_test.iloc[rows].to_numpy()
    distances = cdist(X, X)
    to_nearest = np.full(len(rows), np.inf)
    chosen: list[int] = []
    while len(chosen) < wanted and to_nearest.any():
        best = int(np.minimum(distances, to_nearest).sum(axis=1).argmin())
        to_nearest = np.minimum(to_nearest, distances[best])
        chosen.append(best)
    return rows[chosen]


def described(parts: Split, segment: Segment) -> dict[str, object]:
    """The columns of `Scene.where` that say which rows a segment has."""
    conditions = [text.replace(" ≤ ", " <= ") for text in segment.conditions]  # a Windows console cannot print ≤
    if not segment.by_example:
        return {"where": " and ".join(conditions) or segment.rule}
    rows = typical_rows(parts, segment.rows)
    if isinstance(parts.display, TextDisplay):
        examples = ", ".join(f'"{text}"' for text in parts.display.texts(parts.raw_test.iloc[rows], QUOTED_LENGTH))
    else:
        examples = f"test rows {', '.join(map(str, rows))}"
    return {"where": " and ".join([*conditions, f"like {examples}"]), "typical": rows.tolist()}
