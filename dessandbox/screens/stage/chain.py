"""What `web/stage/chain.js` draws of PCC-DES's chain, beyond the method's own answer."""

import numpy as np

from dessandbox.losses import loss_table
from dessandbox.methods.evidence import LabelModel
from dessandbox.methods.multilabel.inspection import Inspection
from dessandbox.methods.multilabel.pcc import SEARCH, PccDes
from dessandbox.methods.selection import Explanation
from dessandbox.pool.outputs import Outputs
from dessandbox.screens.stage.answers import MoreLists
from dessandbox.screens.stage.packing import Content

MAX_SAMPLES, MAX_COLUMNS = 200, 60


def chain_lists(method: PccDes, rows: Outputs, beam_width: int, epsilon: float) -> MoreLists:
    """The four sets are those of the three searches, and then PCC-DES's."""
    inspection = Inspection(method, rows)
    searched = np.stack([inspection.searched(search, beam_width, epsilon) for search in SEARCH.choices], axis=1)
    columns = method.chain_.order[:MAX_COLUMNS]

    def lists(instance: int, explained: Explanation) -> Content:
        evidence, samples, tree = explained.evidence, inspection.samples(instance), inspection.tree(instance)
        assert isinstance(evidence, LabelModel) and evidence.candidates is not None
        chosen = explained.selected if explained.decided_by == "selection" else np.zeros_like(explained.selected)
        sets, shown, optimum = (
            np.vstack([searched[instance], chosen]),
            samples[:MAX_SAMPLES],
            inspection.optimum(instance),
        )
        winner = evidence.candidates[evidence.winner]
        return {
            "order": columns,
            "tree": np.concatenate(tree).round(3),
            "drawn": np.bincount(inspection.leaves(samples), minlength=len(tree[-1])),
            "leaves": inspection.leaves(sets),
            "setSizes": sets.sum(axis=1),
            "probabilities": inspection.probabilities(instance, sets),
            "risks": np.append(inspection.risks(instance, sets), [] if optimum is None else [optimum]).round(3),
            "samples": shown[:, columns].ravel(),
            "fails": loss_table(winner[None], shown, "task")[0] > 0,
            "isWinner": (shown == winner).all(axis=1),
        }

    return lists
