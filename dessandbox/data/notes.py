"""What a user is told about a table or a pool."""

from typing import Any, Literal, NamedTuple

# A caution says that something was left out or may mislead. A sample says that not every row is used.
Kind = Literal["remark", "caution", "sample"]


class Note(str):
    """One of the `notes` of a data set or a pool. As text, it is the sentence followed by the remedy.

    Attributes
    ----------
    kind : {"remark", "caution", "sample"}
        Cautions about a table are repeated in a warning.
    sentence : str
        What was found or done.
    remedy : str
        How to have it otherwise, in Python and in a command. The app has controls in its place.
    """

    kind: Kind
    sentence: str
    remedy: str

    def __new__(cls, sentence: str, kind: Kind = "remark", remedy: str = "") -> "Note":
        note = super().__new__(cls, f"{sentence} {remedy}" if remedy else sentence)
        note.kind, note.sentence, note.remedy = kind, str(sentence), remedy
        return note

    def __reduce__(self) -> tuple[Any, ...]:
        return Note, (self.sentence, self.kind, self.remedy)

    def adding(self, other: "Note") -> "Note":
        """One note that says both."""
        kind = "caution" if other.kind == "caution" else self.kind
        remedy = " ".join(filter(None, [self.remedy, other.remedy]))
        return Note(f"{self.sentence} {other.sentence}", kind, remedy)


class Precaution(NamedTuple):
    """A safe default that the reader applied.

    Attributes
    ----------
    sentence : str
        What was done, and why. One of the data set's notes starts with it.
    label : str
        The words for a button that undoes it.
    undo : dict
        The reading settings that undo it, for `reading.but(**undo)` or `read_dataset`.
    """

    sentence: str
    label: str
    undo: dict[str, Any]


class NoteList:
    """Collects notes, and merges those about the same column into one."""

    def __init__(self) -> None:
        self._notes: dict[object, Note] = {}
        self._buttons: dict[object, tuple[str, dict[str, Any]]] = {}

    def add(self, note: Note, about: object = None) -> None:
        key = object() if about is None else about
        self._notes[key] = self._notes[key].adding(note) if key in self._notes else note

    def add_precaution(self, note: Note, about: object, label: str, undo: dict[str, Any]) -> None:
        """Add a note on a safe default, with the `label` of a button and the reading settings that `undo` it."""
        self.add(note, about)
        self._buttons[about] = label, undo

    def mentions(self, column: object) -> bool:
        return column in self._notes

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(self._notes.values())

    @property
    def precautions(self) -> tuple[Precaution, ...]:
        return tuple(Precaution(self._notes[about].sentence, *button) for about, button in self._buttons.items())


def rows_in_words(n: int) -> str:
    return f"{n:,} row{'' if n == 1 else 's'}"
