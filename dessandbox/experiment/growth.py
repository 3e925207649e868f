"""A pool as it stood after each member was added."""

from dataclasses import dataclass

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.experiment.cached_scene import CachedScene, cached
from dessandbox.experiment.inputs import OwnModels
from dessandbox.pool.abstentions import winners
from dessandbox.pool.boosting import vote_weights
from dessandbox.pool.models import is_collection
from dessandbox.pool.outputs import Outputs


@dataclass(frozen=True, eq=False)
class Growth:
    """How the first 1, 2, ... members do on the validation rows.

    Attributes
    ----------
    member_right, vote_right : boolean arrays of shape (members, rows)
        Where the newest member is right, and where the vote so far is.
    oracle : array of shape (members,)
        The share of the rows on which some member so far is right.
    """

    member_right: Bools
    vote_right: Bools
    oracle: Floats

    @property
    def vote(self) -> Floats:
        """The accuracy of the vote so far."""
        return self.vote_right.mean(axis=1)


def running_vote(scene: CachedScene, outputs: Outputs) -> Ints:
    """The vote of the first 1, 2, ... members as indices into the scene's classes, shape (members, rows).

    Boosted members vote with their weights, and any others equally.
    """
    weights = vote_weights(scene.pool.members)
    answers = outputs.with_classes(scene.classes)
    voted = answers.voted
    totals = np.zeros((len(answers), len(scene.classes)))
    labels = np.empty((len(scene.pool), len(answers)), dtype=np.int16)
    for member in range(len(scene.pool)):
        rows = np.flatnonzero(voted[:, member])
        totals[rows, answers.votes[rows, member]] += 1 if weights is None else weights[member]
        labels[member] = winners(totals)
    return labels


@cached
def growth(scene: CachedScene) -> Growth:
    validation = scene.trial.val
    member_right = validation.right(scene.trial.y_val).T
    vote_right = running_vote(scene, validation) == scene.codes("validation")
    oracle = np.logical_or.accumulate(member_right).mean(axis=1)
    return Growth(member_right, vote_right, oracle)


def learning_part(scene: CachedScene) -> str:
    """The part whose rows the members learned from. A cross-fitted pool has them all as validation rows."""
    return "validation" if scene.pool.cross_fitted else "training"


def row_usage(scene: CachedScene, member: int) -> Floats | None:
    """How much each row of the `learning_part` counted for a member, where 1 is usual. None if that is not known."""
    source = scene.setup.pool
    # Models that came fitted learned elsewhere, and a user's ensemble draws its parts' rows by itself.
    if isinstance(source, OwnModels) and (source.fitted or not is_collection(source.models)):
        return None
    return scene.pool.members[member].row_usage(len(scene.codes(learning_part(scene))))
