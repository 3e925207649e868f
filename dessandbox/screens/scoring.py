"""Choosing the measure that methods are scored by."""

from collections.abc import Mapping

from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.outcome import Outcome
from dessandbox.methods.measures import MEASURE, MEASURES, VOTE_SHARES
from dessandbox.screens.blocks import note
from dessandbox.screens.screen import Screen


def add_measure(screen: Screen) -> tuple[str, str | None]:
    """The measure's id, and the voting for methods that state none. That is None unless the visitor chose hard."""
    titles = {id: measure.title for id, measure in MEASURES.items()}
    id = screen.choice(MEASURE.name, titles, width=180, labelled=False)
    return id, "hard" if MEASURES[id].reads_proba and not screen.control("soft") else None


def add_note(screen: Screen, scene: CachedScene, id: str, voting: str | None) -> None:
    """What the measure is, on this scene."""
    words = [f"{MEASURES[id].title}: {MEASURES[id].about}"]
    if id == "f1" and scene.trial.positive is not None:
        words.append(f"The positive class is {scene.trial.positive}.")
    if voting == "hard":
        words.append(VOTE_SHARES)
    if id != MEASURE.default:
        screen.add(note(" ".join(words)))


def add_order_note(screen: Screen, outcomes: Mapping[str, Outcome]) -> None:
    """For each of these methods, by name, whose answers often depend on the order of the members."""
    for name, outcome in outcomes.items():
        if outcome.order_effect and outcome.order_effect.is_large:
            screen.add(note(outcome.order_effect.sentence(name)))
