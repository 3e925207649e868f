"""A member with saved predictions may give no answer for a row. It is then wrong there, and casts no vote.

As an index into the classes, no answer is `NO_VOTE`. NumPy would read that as the last class, so indices and labels
are converted only by these functions.
"""

import numpy as np

from dessandbox.arrays import TOLERANCE, Floats, Ints, Labels

NO_VOTE = -1
NO_ANSWER = "no answer"


def labels_of(codes: Ints, classes: Labels) -> Labels:
    """The labels at these indices. No answer is "" among texts and -1 among numbers, or lower if that is a class.

    scikit-learn's metrics accept these values, and count them as wrong.

    >>> labels_of(np.array([1, NO_VOTE]), np.array(["no", "yes"])).tolist()
    ['yes', '']
    """
    if codes.min(initial=0) > NO_VOTE:
        return classes[codes]
    blank = "" if isinstance(classes[0], str) else min(-1, int(classes[0]) - 1)
    return np.append(classes, blank)[codes]


def codes_of(labels: Labels, classes: Labels) -> Ints:
    """The inverse of `labels_of`. No answer sorts before every class."""
    return np.searchsorted(classes, labels, side="right") - 1


def recoded(votes: Ints, places: Ints) -> Ints:
    """The votes as indices into another list of classes, in which their own classes have these `places`."""
    return np.append(places, NO_VOTE).astype(votes.dtype)[votes]


def vote_text(code: int, classes: Labels) -> str:
    return NO_ANSWER if code == NO_VOTE else str(classes[code])


def winners(totals: Floats) -> Ints:
    """The first class with the largest total on the last axis, or `NO_VOTE` where no vote was cast."""
    largest = totals.max(axis=-1, keepdims=True)
    first = (totals >= largest - TOLERANCE).argmax(axis=-1)
    return np.where(largest[..., 0] > TOLERANCE, first, NO_VOTE)
