"""The methods that a user asks a study for, as the text that it stores."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dessandbox.errors import UserError
from dessandbox.experiment.entrants import Entrant, entrants_of, is_rival_id, listed_methods, rival_id
from dessandbox.experiment.spec import for_measure, id_of, known_ids
from dessandbox.methods.rival import Rival
from dessandbox.studies.results import Results
from dessandbox.studies.study import Study


@dataclass
class Lineup:
    """The `methods` as text, and by that text the classifiers and the short names that some of them have."""

    methods: list[str] = field(default_factory=list)
    rivals: dict[str, Rival] = field(default_factory=dict)
    short_names: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Any, study: Study, voting: str | None, stored: Results | None) -> "Lineup":
        """From a dict or a list, as in `run_study`. A list may also use the names that the `stored` study has."""
        lineup = cls()
        if isinstance(given, Mapping):
            for entrant in entrants_of(given):
                lineup._add(entrant, study, voting)
            return lineup
        for item in listed_methods(given):
            method = _stored_method(item, stored) if stored and isinstance(item, str) else item
            if stored and isinstance(method, str) and is_rival_id(method) and method in stored.rivals:
                lineup.methods.append(method)  # the store asks for the classifier if a run needs it
            else:
                lineup._add(entrants_of([method])[0], study, voting)
        return lineup

    def _add(self, entrant: Entrant, study: Study, voting: str | None) -> None:
        if isinstance(entrant.runs, Rival):
            text = rival_id(entrant.runs)
            self.rivals[text] = entrant.runs
        else:
            # A method that votes gets `voting`, unless it states its own.
            as_run = for_measure(entrant.runs, "accuracy", voting).params
            text = str(entrant.runs.but(voting=as_run["voting"]) if "voting" in as_run else entrant.runs)
        if entrant.name:
            for other, name in self.short_names.items():
                if study.identity(other) == study.identity(text):
                    raise UserError(f"{name!r} and {entrant.name!r} are the same method. Keep one of them.")
            self.short_names[text] = entrant.name
        self.methods.append(text)


def _stored_method(text: str, stored: Results) -> str:
    """The stored method with this name, unless the text is an id. One from a plug-in must be loaded."""
    if id_of(text) in known_ids():
        return text
    by_title = {title: spec for spec, title in stored.titles().items()}
    spec = by_title.get(text, text)
    id = id_of(spec)
    plugin = stored.plugins.get(f"method {id}") or stored.plugins.get(f"rival {id}")
    if plugin and id not in known_ids():
        how = f"Give --plugin {plugin.file} again, or call load_plugin" if plugin.file else "Register it again"
        raise UserError(f"The study's method {id} comes from code that is not loaded. {how}.")
    return spec
