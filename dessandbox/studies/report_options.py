"""What a report shows, from the names that a user gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from dessandbox.errors import UserError
from dessandbox.experiment.baselines import ORACLE
from dessandbox.experiment.entrants import tidy_name
from dessandbox.experiment.spec import id_of
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.studies import papers
from dessandbox.studies.results import Results
from dessandbox.studies.study import TEST


@dataclass(frozen=True)
class ReportOptions:
    """A report's methods, the control that they are tested `against`, its measure and its t-test.

    The oracle comes last among the `methods`, and is never the control. If it is alone, there is none.
    """

    methods: tuple[str, ...]
    against: str | None
    measure: str
    test: str

    @classmethod
    def of(
        cls,
        results: Results,
        methods: Sequence[str] | None = None,
        against: str | None = None,
        measure: str | None = None,
        test: str | None = None,
    ) -> "ReportOptions":
        """From ids or names. What is not given is as the study has it, and the control is the first method."""
        if methods:
            specs = [_in_study(results, text) for text in _rejoined(methods, results)]
        else:
            specs = list(papers.usual_methods(results.study.methods))
        control = _in_study(results, against) if against else None
        return cls.of_specs(specs, control, measure or results.study.measure, test or results.study.test)

    @classmethod
    def of_specs(cls, methods: Sequence[str], against: str | None, measure: str, test: str) -> "ReportOptions":
        """From methods as the study spells them."""
        if against == ORACLE:
            raise UserError("The oracle reads the test labels, so nothing is tested against it. Choose a method.")
        ranked = [spec for spec in dict.fromkeys([*methods, against]) if spec is not None and spec != ORACLE]
        shown = (*ranked, ORACLE) if ORACLE in methods else tuple(ranked)
        control = against or next(iter(ranked), None)
        return cls(shown, control, MEASURE.check(measure), TEST.check(test))

    @property
    def ranked(self) -> list[str]:
        """The methods that are ranked and tested."""
        return [spec for spec in self.methods if spec != ORACLE]

    def check_recorded(self, results: Results) -> None:
        """Raise a `UserError` if the results lack the measure."""
        if self.measure not in results.recorded:
            has = " and ".join(MEASURES[id].noun for id in results.recorded)
            raise UserError(
                f"{MEASURES[self.measure].title} is not recorded in these results, which have only {has}. "
                "Run their command again into a new folder to get it."
            )


def _rejoined(texts: Sequence[str], results: Results) -> list[str]:
    """A command cuts its list at every comma, also within a name. This puts such names together again."""
    texts = list(texts)
    for title in sorted(results.titles().values(), key=len, reverse=True):
        pieces = [piece.strip() for piece in title.split(",") if piece.strip()]
        for start in range(len(texts)) if pieces else ():
            if texts[start : start + len(pieces)] == pieces:
                texts[start : start + len(pieces)] = [title]
    return texts


def _in_study(results: Results, text: str) -> str:
    """The study's method with this name or spec, or else the only one with its id and its stated settings."""
    study = results.study
    by_title = {title: spec for spec, title in results.titles().items()}
    if tidy_name(text) in by_title:
        return by_title[tidy_name(text)]
    by_identity = {study.identity(spec): spec for spec in study.methods}
    identity = study.identity(text)
    if text in study.methods:
        return text
    if identity in by_identity:
        return by_identity[identity]
    stated = set(text.split(":")) & set(identity.split(":"))  # less its defaults
    fits = [spec for spec in study.methods if id_of(spec) == id_of(text) and stated <= set(spec.split(":"))]
    if len(fits) != 1:
        names = [results.short_names.get(spec, spec) for spec in study.methods]
        raise UserError(f"{text!r} does not name exactly one of the study's methods: {', '.join(names)}.")
    return fits[0]
