"""Choosing the measure that methods are scored by."""

from dessandbox.experiment.scene import Scene
from dessandbox.methods.measures import MEASURE, MEASURES, VOTE_SHARES
from dessandbox.params import Param
from dessandbox.ui.controls import widgets
from dessandbox.ui.session import state
from dessandbox.ui.views import text

SOFT = Param("soft", "Soft voting", True, VOTE_SHARES)


def picker() -> tuple[str, str | None]:
    """The measure's id, and the voting for methods that state none. It is None unless the visitor chose hard."""
    titles = {id: measure.title for id, measure in MEASURES.items()}
    id = widgets.choice(MEASURE.name, MEASURE.label, titles, width=180, label_visibility="collapsed")
    return id, "hard" if MEASURES[id].reads_proba and not widgets.control(SOFT) else None


def note(scene: Scene) -> None:
    """What the chosen measure is, on this scene."""
    measure = MEASURES[id := state.get(MEASURE)]
    words = [f"{measure.title}: {measure.about}"]
    if id == "f1" and scene.trial.positive is not None:
        words.append(f"The positive class is {scene.trial.positive}.")
    if measure.reads_proba and not state.get(SOFT):
        words.append(VOTE_SHARES)
    if id != MEASURE.default:
        text.note(" ".join(words))
