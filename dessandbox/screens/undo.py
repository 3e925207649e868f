"""Taking back what was changed by hand, one edit at a time."""

from dataclasses import dataclass, field

from dessandbox.screens import painting, workbench
from dessandbox.screens.blocks import Edit
from dessandbox.screens.link import Settings

MAX_STEPS = 50
# The edits of each picture that has an Undo button, and the settings that say what it shows.
_SUBJECTS = {
    "pool": (workbench.EDITS, ("data", "pool", "size", "members", "off", "drop_weak")),
    "data": (painting.EDITS, ("data", "points")),
}

_State = tuple[str | None, ...]


@dataclass
class UndoStack:
    """Each step has the state that it led to, and the former value of every setting that it changed."""

    steps: list[tuple[_State, dict[str, str | None]]] = field(default_factory=list)

    def record(self, edit: Edit, before: Settings, after: Settings) -> None:
        for subject, (edits, _) in _SUBJECTS.items():
            if edit["do"] in edits and _state(subject, after) != _state(subject, before):
                former = {name: before.get(name) for name in {*before, *after} if before.get(name) != after.get(name)}
                self.steps = [*self.steps[1 - MAX_STEPS :], (_state(subject, after), former)]

    def can_undo(self, subject: str, settings: Settings) -> bool:
        return self._latest(subject, settings) is not None

    def undo(self, subject: str, settings: Settings) -> Settings:
        former = {} if (at := self._latest(subject, settings)) is None else self.steps.pop(at)[1]
        return {name: text for name, text in {**settings, **former}.items() if text is not None}

    def _latest(self, subject: str, settings: Settings) -> int | None:
        """The last step that led to what is set now. After Back or a choice in a menu, that need not be the last."""
        now = _state(subject, settings)
        return max((at for at, (state, _) in enumerate(self.steps) if state == now), default=None)


def _state(subject: str, settings: Settings) -> _State:
    return tuple(map(settings.get, _SUBJECTS[subject][1]))
