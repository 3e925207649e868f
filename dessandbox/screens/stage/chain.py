"""What `web/stage/chain.js` draws of PCC-DES's chain, beyond the method's own answer, and the words for it."""

import numpy as np

from dessandbox.arrays import Floats
from dessandbox.losses import loss_table
from dessandbox.methods.evidence import LabelModel, Step
from dessandbox.methods.multilabel.inspection import Inspection
from dessandbox.methods.multilabel.pcc import SEARCH, PccDes
from dessandbox.methods.selection import Explanation
from dessandbox.methods.words import count
from dessandbox.pool.outputs import Outputs
from dessandbox.screens.stage.answers import OwnPicture
from dessandbox.screens.stage.packing import Content

MAX_SAMPLES, MAX_COLUMNS = 200, 60
SAMPLING_ERROR = 0.02  # about three standard errors of a risk on the fresh samples
TREE = (
    "A chain of models predicts who is right at the star, member by member, each given the ones before. "
    "A branch goes up for right and down for wrong, and a thicker one is likelier."
)


def chain_picture(method: PccDes, rows: Outputs, beam_width: int, epsilon: float) -> OwnPicture:
    """The five sets are those of the three searches, PCC-DES's, and the best that `Inspection.rival` knows."""
    inspection = Inspection(method, rows)
    searched = np.stack([inspection.searched(search, beam_width, epsilon) for search in SEARCH.choices], axis=1)
    columns = method.chain_.order[:MAX_COLUMNS]

    def picture(instance: int, explained: Explanation) -> tuple[Content, list[Step]]:
        evidence, samples, tree = explained.evidence, inspection.samples(instance), inspection.tree(instance)
        assert isinstance(evidence, LabelModel) and evidence.candidates is not None
        chosen = explained.selected if explained.decided_by == "selection" else np.zeros_like(explained.selected)
        sets = np.vstack([searched[instance], chosen, inspection.rival(instance, explained.competence)])
        probabilities, risks = inspection.probabilities(instance, sets), inspection.risks(instance, sets).round(3)
        shown, winner = samples[:MAX_SAMPLES], evidence.candidates[evidence.winner]
        lists = {
            "order": columns,
            "tree": np.concatenate(tree).round(3),
            "drawn": np.bincount(inspection.leaves(samples), minlength=len(tree[-1])),
            "leaves": inspection.leaves(sets),
            "setSizes": sets.sum(axis=1),
            "probabilities": probabilities,
            "risks": risks,
            "likeliest": np.array([probabilities.argmax()]),
            "exact": np.array([inspection.is_exact]),
            "samples": shown[:, columns].ravel(),
            "fails": loss_table(winner[None], shown, "task")[0] > 0,
            "isWinner": (shown == winner).all(axis=1),
        }
        scenarios = (
            f"PCC-DES draws {count(len(samples), 'path')} through the whole chain. "
            "Each stripe here is one such scenario, and its green members are right in it."
        )
        steps = [
            Step(TREE, ("tree",)),
            Step(scenarios, ("scenarios",)),
            Step(f"Each row of dots is a set that could vote, the best on top. {evidence.summary}", ("candidates",)),
            Step(finding(probabilities, risks, inspection.is_exact), ("searches",)),
        ]
        return lists, steps

    return picture


def finding(probabilities: Floats, risks: Floats, is_exact: bool) -> str:
    """Whether the likeliest of some sets is the best vote. With exact risks, the best of all is among them."""
    own, least = risks[probabilities.argmax()], risks.min()
    if own - least > (0 if is_exact else SAMPLING_ERROR):
        return f"The likeliest of these sets is not the best vote: its risk is {own:.3f}, and another's is {least:.3f}."
    if is_exact:
        return f"The likeliest of these sets is also the best vote: no set has a risk under {own:.3f}."
    return f"The likeliest of these sets has a risk of {own:.3f}, and none of the others is clearly lower."
