"""Compare's first tab: whether selection helps, and every method's scores."""

import math
from functools import partial

from dessandbox.errors import UserError
from dessandbox.experiment import comparison, script
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.decision import STATIC_RIVALS, is_dynamic, rivals_of
from dessandbox.experiment.frontier import CURVES
from dessandbox.experiment.spec import display_name, for_measure, id_of, method_spec
from dessandbox.experiment.wording import ANSWERS
from dessandbox.figures import compare
from dessandbox.methods.measures import MEASURES
from dessandbox.methods.registry import RIVALS
from dessandbox.pool.costs import about_cost
from dessandbox.screens import method_lists, scoring
from dessandbox.screens.blocks import Chart, Html, Slot, Text, note
from dessandbox.screens.screen import Screen

HEADINGS = {"name": "Method", "mean_selected": "Selected", "fallback": "Fallback", "seconds": "Seconds"}
HEADINGS |= {"by_order": "By order", "cost": "Cost"}
HEADINGS |= {
    f"{id}{end}": f"{measure.title}{word}"
    for id, measure in MEASURES.items()
    for end, word in (("", ""), ("_low", " from"), ("_high", " to"))
}
BASELINE_LAYERS = {
    "ensemble": "pool-score",
    "random-forest": "forest-score",
    "best": "static-scores",
    "greedy": "static-scores",
    "majority": "extreme-scores",
    "oracle": "extreme-scores",
}
FLATTERED = "These scores are on the rows that the methods learned from. They say nothing about new rows."
ABOUT_CHART = "The dashed line is the whole pool's vote. The greedy ensemble is the best static weighting."
ABOUT_ORACLE = "The oracle is no method: it knows the answers, and picks a member that is right whenever there is one."
ABOUT_TABLE = (
    "Selected is the mean number of members. Fallback is the share of instances where nobody qualified and the "
    "whole pool voted. By order is the share whose class depends on which tied member comes first. "
    "Seconds cover fitting and selecting."
)


def fill(screen: Screen, scene: CachedScene, measure: str, voting: str | None) -> None:
    ids, flatter = method_lists.add_several(screen), screen.link.get("flatter")
    beside = dict.fromkeys((*method_lists.BESIDE, *rivals_of(scene.trial, measure)))
    texts = {str(for_measure(method_spec(id), measure, voting)): id for id in (*ids, *beside)}
    as_run = method_lists.run(screen, scene, list(texts), flatter)
    outcomes = {texts[text]: outcome for text, outcome in as_run.items()}
    # The oracle, and a rival without probabilities, have no AUC or log loss.
    lacking = [id for id in ("oracle", *RIVALS) if id in outcomes and math.isnan(outcomes[id].score(measure))]
    table = comparison.score_table(outcomes, measure)
    screen.facts.update({id.replace("-", "_"): found.score(measure) for id, found in outcomes.items()})
    screen.code.append(script.comparison(as_run, flatter))
    candidates = [text for text in outcomes if is_dynamic(method_spec(text)) and not flatter]
    with screen.group("stack", key="verdict"):
        screen.add(*([Text("info", FLATTERED)] if flatter else ()))
        judged = bool(candidates) and _add_verdict(screen, scene, candidates, measure, voting)
    absent = [id for id, layer in BASELINE_LAYERS.items() if not screen.link.shows(layer)]
    baselines, has_second = (*beside, *method_lists.EXTRA, *RIVALS), screen.link.shows("second-measure")
    charted = table.drop(index=[*absent, *lacking], errors="ignore")
    figure = partial(compare.scores, charted, baselines, measure, has_second)
    alt = f"Each method's {MEASURES[measure].noun} with its interval"
    # With one measure it fits a phone, which the style sheets tell by its key.
    screen.add(Chart("scores" if has_second else "score", alt, figure, main=len(charted) <= compare.FEW_METHODS))
    screen.add(note(f"{ABOUT_CHART} {ABOUT_ORACLE}" if "oracle" in charted.index else ABOUT_CHART))
    scoring.add_note(screen, scene, measure, voting)
    if not flatter:
        scoring.add_order_note(screen, {display_name(id): outcome for id, outcome in outcomes.items()})
    with screen.group(align="center"):
        if screen.link.shows("repeat"):
            # The first is the control, which should be the rival that selection has to beat.
            ran = [text for text in texts if text in as_run or id_of(text) == "random-forest"]
            if scene.pool.has_costs:  # the verdict speaks of these too
                ran += [id for id in scene.usable(CURVES) if id_of(id) not in map(id_of, ran)]
            screen.add(Slot("repeat", (scene, sorted(ran, key=lambda text: id_of(text) != "greedy"), measure)))
        trial = scene.trial.on_validation() if flatter else scene.trial
        screen.download("Predictions as CSV", "predictions.csv", partial(comparison.prediction_table, trial, outcomes))
        screen.control("flatter")
        if judged and screen.link.shows("downloads"):
            with screen.group("popover", "Keep the winner"):
                screen.add(
                    note("“Get the code” ends with these lines. They fit the model to keep, and predict new rows.")
                )
                screen.add(Text("python", screen.code[-1]))
    others = [f"{id}_{end}" for id in MEASURES if id != measure for end in ("low", "high")]
    shown = table.sort_values(measure, ascending=MEASURES[measure].sign < 0).drop(columns=others, errors="ignore")
    shown = shown.rename(columns=HEADINGS)
    formats = dict.fromkeys(shown.columns[1:], "%.3f") | {"Selected": "%.1f", "Seconds": "%.2f", "Cost": "%.4g"}
    formats |= dict.fromkeys(("Fallback", "By order"), "percent")
    screen.table("scores", lambda: shown, formats)
    screen.add(note(f"{ABOUT_TABLE} {about_cost(scene.pool.has_costs)}"))


def _add_verdict(screen: Screen, scene: CachedScene, candidates: list[str], measure: str, voting: str | None) -> bool:
    """Returns whether there is one. It fits every method five times more, so the picture does not wait for it."""
    unseen = bool(scene.seen_rows())  # then the visitor has denied it, or the page would have stopped
    try:
        verdict = screen.when_ready(partial(scene.verdict, candidates, measure, voting, unseen))
    except UserError as error:
        screen.add(Text("warning", f"There is no verdict. {error}"))
        return False
    if verdict is None:
        screen.add(Html('<p class="verdict">Working out whether selection helps…</p>', "verdict"))
        return False
    screen.add(Html(verdict.to_html(table=screen.link.shows("leads")), "verdict"))
    screen.code.append(script.keeping(candidates, measure=measure, voting=voting, unseen=unseen))
    least = verdict.table.loc[list(STATIC_RIVALS)].min()
    screen.facts.update(
        verdict=ANSWERS[verdict.answer], least_gain=least.gain, sure_gain=least.low, likely_gain=least.high
    )
    return True
