"""A verdict's text. Apart from the user's names it is plain ASCII, so that any console can print it."""

from html import escape
from typing import NamedTuple

import numpy as np

from dessandbox.arrays import TOLERANCE
from dessandbox.experiment.baselines import FOREST, GUESS, MAJORITY, OWN_ENSEMBLE
from dessandbox.experiment.conditions import Condition
from dessandbox.experiment.decision import CHAMPION, STATIC_RIVALS, Answer, Decision, Gain
from dessandbox.experiment.saving import Saving
from dessandbox.experiment.spec import display_name
from dessandbox.methods.measures import MEASURES

ANSWERS = {
    "helps": "Selection helps here.",
    "does not help": "Selection does not help here.",
    "too few rows": "Too few rows to tell whether selection helps.",
}
CONDITIONAL_ANSWERS = {
    "helps": "For {rows}, {subject} helps{score}.",
    "does not help": "For {rows}, {subject} does not help{score}.",
    "too few rows": "For {rows}, there are too few rows to tell whether {subject} helps{score}.",
}
RIVAL_NAMES = {
    "best": "the best member",
    "ensemble": "the plain vote",
    "greedy": "the best static weighting (greedy)",
    MAJORITY: "always the commonest class",
    GUESS: "a blind guess",
    FOREST: "a random forest",
}


class Wording(NamedTuple):
    """The `headline`, a sentence or two of `context`, a table with its headings, and what is said of cost."""

    headline: str
    context: str
    table: list[list[str]]
    saving: Saving | None = None

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in self.table]
        on_cost = ["", self.saving.headline, self.saving.details] if self.saving else []
        return "\n".join([self.headline, self.context, *([""] if lines else []), *lines, *on_cost])

    def html(self) -> str:
        def line(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(c)}</{tag}>' for c in cells) + "</tr>"

        lines = "".join(line(cells, "td" if place else "th") for place, cells in enumerate(self.table))
        words = f"<p><b>{escape(self.headline)}</b> {escape(self.context)}</p>"
        if self.saving:
            words += f"<p><b>{escape(self.saving.headline)}</b> {escape(self.saving.details)}</p>"
        return f'<div class="verdict">{words}<table>{lines}</table></div>'


def wording(decision: Decision, keep: str, conditions: tuple[Condition, ...]) -> Wording:
    """`keep` is the key of the contestant to keep."""
    measure, rows = MEASURES[decision.measure], decision.support.words
    answer = conditions[0].answer if conditions else decision.answer
    said = _conditional(conditions, decision.measure) if conditions else ANSWERS[answer]
    headline = f"{said} {_advice(decision, answer, keep)}"
    if np.isnan(decision.contestants[CHAMPION].score):
        return Wording(headline, f"{measure.title} is not defined on these {rows}.", [])
    if decision.is_blind:
        return Wording(headline, f"On these {rows} every method misses a whole class, so every G-mean is 0.", [])
    champion, n = _name(decision, CHAMPION), len(decision.candidates)
    context = f"{champion} was the best of {n} selection methods on the validation rows. " if n > 1 else ""
    context += f"The scores are on {rows}" + (", and lower is better." if measure.sign < 0 else ".")
    if conditions and decision.trial.parts.related_test.any():
        context += " The table is for the second case, but the advice is for the first."
    elif conditions:
        context += " The table and the advice are for the first case."
    scores = {id: measure.sign * decision.contestants[id].score for id in STATIC_RIVALS if id in decision.contestants}
    if keep in scores and scores[keep] < max(scores.values()):
        context += " The validation rows chose among the static rivals, since the gaps here may be chance."
    if (
        FOREST in decision.contestants
        and not decision.trial.pool.cross_fitted
        and not len(decision.trial.parts.y_train)
    ):
        context += " The forest was given only the validation rows."
    return Wording(headline, context, _table(decision))


def _conditional(conditions: tuple[Condition, ...], measure: str) -> str:
    sentences = []
    for subject, (rows, answer, score) in zip(("selection", "it"), conditions, strict=True):
        figure = "" if np.isnan(score) else f" ({MEASURES[measure].text(score)})"
        sentences.append(CONDITIONAL_ANSWERS[answer].format(rows=rows, subject=subject, score=figure))
    return " ".join(sentences)


def _advice(decision: Decision, answer: Answer, keep: str) -> str:
    name = _name(decision, keep)
    if keep == "best":
        chosen = decision.trial.fitted(decision.contestants[keep].spec).select(decision.trial.val[0]).weights.argmax()
        name += f", {decision.trial.pool.names[chosen]}"
    if keep == FOREST and answer == "helps":
        return f"Still, keep {name}: it is clearly better."
    return f"For now, keep {name}." if answer == "too few rows" else f"Keep {name}."


def _name(decision: Decision, id: str) -> str:
    if id == OWN_ENSEMBLE and (own := decision.trial.pool.ensemble):
        return "the pool's own weighted vote" if own.training else f"your own {own.names[0]} model"
    return RIVAL_NAMES.get(id) or display_name(str(decision.contestants[id].spec.short()))


def _table(decision: Decision) -> list[list[str]]:
    measure, champion = MEASURES[decision.measure], _name(decision, CHAMPION)
    lead = f"Its lead{' in points' if measure.share else ''} (95% interval)"
    table = [["", measure.title, f"{display_name(decision.contestants[CHAMPION].spec.id)} is", lead]]
    table.append([champion, measure.text(decision.contestants[CHAMPION].score), "", ""])
    for id in decision.rivals:
        gain, name = decision.gain(id), _name(decision, id)
        if id not in (MAJORITY, GUESS) or not gain.low > 0:  # shown only if not clearly beaten
            compared, sizes = _compared(gain, measure.share)
            score = measure.text(decision.contestants[id].score)
            table.append([name[0].upper() + name[1:], score, compared, sizes])
    # On very few rows, an interval would be misleadingly narrow.
    return table if decision.has_intervals else [line[:2] for line in table]


def _compared(gain: Gain, share: bool) -> tuple[str, str]:
    """A lead in words and in figures, which agree even where it rounds to zero."""
    clear = abs(gain.gain) > TOLERANCE and (gain.low > 0 or gain.high < 0)
    sign = "+" if clear else "+z"
    lead, low, high = (f"{100 * size:{sign}.1f}" if share else f"{size:{sign}.3f}" for size in gain)
    side = "better" if gain.gain > 0 else "worse"
    words = f"clearly {side}" if clear else f"{side}, maybe by chance" if float(lead) else "level"
    return words, f"{lead} ({low} to {high})"
