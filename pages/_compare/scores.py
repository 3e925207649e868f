"""The first tab: whether selection helps, and every method's scores."""

from pages._compare import methods

import streamlit as st

from dessandbox.errors import UserError
from dessandbox.experiment import comparison, script
from dessandbox.experiment.decision import STATIC_RIVALS, is_dynamic
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.seen import SeenRowsError
from dessandbox.experiment.spec import for_measure, id_of, method_spec
from dessandbox.experiment.wording import ANSWERS
from dessandbox.figures import compare
from dessandbox.methods.measures import MEASURES
from dessandbox.params import Param
from dessandbox.ui.controls import scoring, widgets
from dessandbox.ui.session import runs, state
from dessandbox.ui.views import charts, text

HEADINGS = {"name": "Method", "mean_selected": "Selected", "fallback": "Fallback", "seconds": "Seconds"}
HEADINGS |= {
    f"{id}{end}": f"{measure.title}{word}"
    for id, measure in MEASURES.items()
    for end, word in (("", ""), ("_low", " from"), ("_high", " to"))
}
FLATTER = Param(
    "flatter",
    "Score on the validation rows",
    False,
    "The methods learned from these very rows, so the scores flatter them. Use this only to see by how much.",
    kind=bool,
)
UNSEEN = Param("unseen", "These rows are new to my models", False, kind=bool)


def render(scene: Scene, measure: str, voting: str | None) -> None:
    ids, flatter = methods.chosen(), state.get(FLATTER)
    beside = (*scene.trial.own_ensemble, *methods.BESIDE)
    texts = {str(for_measure(method_spec(id), measure, voting)): id for id in (*ids, *beside)}
    as_run = methods.run(scene, list(texts), flatter)
    outcomes = {texts[text]: outcome for text, outcome in as_run.items()}
    table = comparison.score_table(outcomes, measure)
    state.run().facts.update({id.replace("-", "_"): found.score(measure) for id, found in outcomes.items()})
    state.run().code.append(script.comparison(as_run, flatter))
    if flatter:
        st.info("These scores are on the rows that the methods learned from. They say nothing about new rows.")
    # The verdict fits every method five times more, so the picture does not wait for it.
    candidates, top = [one for one in outcomes if is_dynamic(method_spec(one)) and not flatter], st.empty()
    if candidates:
        top.html('<p class="verdict">Working out whether selection helps…</p>')
    figure = compare.scores(table, (*beside, *methods.EXTRA), measure)
    charts.chart(figure, "scores", f"Each method's {MEASURES[measure].noun} with its interval")
    text.note(
        "The dashed line is the whole pool's vote. The greedy ensemble is the best static weighting. "
        "The oracle is right whenever any member is: it is a ceiling, not a method."
    )
    scoring.note(scene)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if state.shown("repeat", "Repeat over many splits"):
            about = "One split proves little. This makes the same comparison on ten, against the greedy ensemble."
            if st.button("Repeat over many splits", type="primary", help=about):
                # The first is the control, which should be the rival that selection has to beat.
                runs.repeat(scene, sorted(as_run, key=lambda text: id_of(text) != "greedy"))
        keeping = st.empty()
        trial = scene.trial.on_validation() if flatter else scene.trial
        charts.download("Predictions as CSV", lambda: comparison.prediction_table(trial, outcomes), "predictions")
        widgets.control(FLATTER)
    others = [f"{id}_{end}" for id in MEASURES if id != measure for end in ("low", "high")]
    shown = table.sort_values(measure, ascending=MEASURES[measure].sign < 0).drop(columns=others, errors="ignore")
    shown = shown.rename(columns=HEADINGS)
    formats = dict.fromkeys(shown.columns[1:], "%.3f") | {"Selected": "%.1f", "Fallback": "percent", "Seconds": "%.2f"}
    charts.table(shown, "scores", formats)
    text.note(
        "Selected is the mean number of members. Fallback is the share of instances where nobody qualified and the "
        "whole pool voted. Seconds cover fitting and selecting, and on a method's first use also loading it."
    )
    with top.container():
        judged = candidates and _verdict(scene, candidates, measure, voting)
    if judged and state.shown("downloads", "Downloads"):
        with keeping.popover("Keep the winner"):
            text.note("“Get the code” ends with these lines. They fit the model to keep, and predict new rows.")
            st.code(state.run().code[-1], wrap_lines=True, width=640)


def _verdict(scene: Scene, candidates: list[str], measure: str, voting: str | None) -> bool:
    """Show it, and return whether there is one."""
    unseen = state.get(UNSEEN) and widgets.control(UNSEEN)
    try:
        verdict = scene.verdict(candidates, measure=measure, voting=voting, unseen=unseen)
    except UserError as error:
        text.warning(f"There is no verdict. {error}")
        if isinstance(error, SeenRowsError):
            widgets.control(UNSEEN)
        return False
    st.html(verdict._repr_html_())
    state.run().code.append(script.keeping(candidates, measure=measure, voting=voting, unseen=unseen))
    least = verdict.table.loc[list(STATIC_RIVALS)].min()
    gains = {"least_gain": least.gain, "sure_gain": least.low, "likely_gain": least.high}
    state.run().facts.update(verdict=ANSWERS[verdict.answer], **gains)
    return True
