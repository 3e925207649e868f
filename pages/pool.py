"""The members: how good each is, where, and how alike they are."""

import pages  # noqa: F401  # first of all
from pages._pool import workbench

import pandas as pd
import streamlit as st

from dessandbox.arrays import Floats
from dessandbox.data.dataset import UnfinishedDrawingError
from dessandbox.errors import UserError
from dessandbox.experiment import links, script
from dessandbox.experiment.columns import segments
from dessandbox.experiment.scene import WHOLE_POOL, Scene
from dessandbox.experiment.spec import PoolSpec, display_name
from dessandbox.figures.pool import kappa_error, member_accuracies
from dessandbox.figures.theme import ACCENT
from dessandbox.methods.words import count
from dessandbox.pool.designs import DRAWN
from dessandbox.pool.diversity import kappa, pair_mean
from dessandbox.pool.recipes import CUSTOM, RECIPES
from dessandbox.stage import hand, maps
from dessandbox.stage.live import title
from dessandbox.ui import shell
from dessandbox.ui.controls import editor, method_picker, setup_picker, widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import charts, stage, text
from dessandbox.ui.views.rows import segment_table

VIEWS = {"members": "Each member", "chosen": "Where it is chosen", "diversity": "How alike they are", "table": "Table"}


def render() -> None:
    view = header()
    try:
        scene = current.scene()
    except UnfinishedDrawingError:
        raise
    except UserError:
        if any(design.is_placed for design in current.designs()):
            st.button("Remove the spots and drawn lines", on_click=current.forget_places)
        raise
    accuracy = scene.trial.val.right(scene.trial.y_val).mean(axis=0)
    scores = st.container(key="pool-scores")  # filled last, since a slow method must not hold up the picture
    if scene.pool.notes:
        text.note(" ".join(scene.pool.notes))
    levels = measure(scene)

    if view == "members":
        workbench.render(scene, int(accuracy.argmax()))
    elif view == "chosen":
        where_chosen(scene)
    elif view == "diversity":
        how_alike(scene, accuracy)
    else:
        ranking(scene, accuracy, {name: levels[name] for name in ("Vote", "Oracle")})
    with scores:
        numbers(scene, levels)


def header() -> str:
    """Gives the open tab."""
    pool = current.pool()
    if isinstance(pool, PoolSpec):
        text.heading(RECIPES[pool.id].name, RECIPES[pool.id].description)
    else:
        origin = "as you fitted them" if pool.fitted else "trained here"
        text.heading(setup_picker.OWN_MODELS, f"Your own classifiers, {origin}.")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        view = widgets.tabs("pool_view", VIEWS)
        method_picker.dropdown(width=170, label_visibility="collapsed")
        if state.shown("more", "More settings"):
            with st.popover("More", icon=":material/tune:"):
                options = links.linked_params(pool).values() if isinstance(pool, PoolSpec) and pool.id != CUSTOM else ()
                for param in (*options, links.drop_weak_param(pool)):
                    widgets.control(param, then=current.forget_members)
                if isinstance(pool, PoolSpec) or not pool.fitted:
                    widgets.control(links.cross_fit_param(pool))
    return view


def measure(scene: Scene) -> dict[str, float]:
    """The pool's accuracies on the validation rows, which are also published for lessons and as code."""
    right = scene.trial.val.right(scene.trial.y_val)
    vote, oracle = scene.validation_outcome(WHOLE_POOL).accuracy, right.any(axis=1).mean()
    mean, best = right.mean(), right.mean(axis=0).max()
    designs = current.designs()
    on = [designs[place] for place in scene.trial.places] if designs else []
    state.run().facts.update(
        members=len(scene.pool),
        members_off=int((~scene.on).sum()),
        lines_drawn=sum(design.kind == DRAWN for design in on),
        experts_placed=sum(design.is_placed and design.kind != DRAWN for design in on),
        vote=vote,
        mean_member=mean,
        best_member=best,
        oracle=oracle,
    )
    state.run().code.append(
        "right = trial.val.right(parts.y_val)\n"
        'print(f"Mean member: {right.mean():.1%}, oracle: {right.any(axis=1).mean():.1%}")'
    )
    return {"Vote": vote, "Oracle": oracle, "Mean member": mean, "Best": best}


def numbers(scene: Scene, levels: dict[str, float]) -> None:
    spec, pool_accuracy = current.method(), scene.outcome(WHOLE_POOL).accuracy
    tested, problem = {"Vote": pool_accuracy}, None
    try:
        accuracy = scene.outcome(spec).accuracy
    except UserError as error:  # the pool is worth seeing even where this method cannot run on it
        problem = error
    else:
        tested = {title(spec): accuracy} | tested
        state.run().facts.update(accuracy=accuracy, pool_accuracy=pool_accuracy)
        state.run().code.append(script.comparison([str(spec.full())]))
    groups = {f"{len(scene.trial.val):,} validation rows": levels, f"{len(scene.trial.test):,} test rows": tested}
    with st.container(horizontal=True, gap="xsmall"):
        for rows, values in groups.items():
            text.numbers(rows, {name: f"{value:.1%}" for name, value in values.items()})
    if problem:
        text.warning(problem)


def how_alike(scene: Scene, accuracy: Floats) -> None:
    if len(scene.pool) == 1:
        text.lead("A pool of one has no pairs to compare.")
        return
    agreement = kappa(scene.trial.val.votes)
    state.run().facts["kappa"] = pair_mean(agreement)
    text.lead(
        f"Each dot is a pair of members, and their mean kappa is {pair_mean(agreement):.2f}: 1 is clones, 0 is "
        "unrelated. A vote gains most from pairs at the bottom left, which are accurate yet differ."
    )
    charts.chart(kappa_error(agreement, accuracy, 520), "kappa-error", "The kappa-error diagram")


def ranking(scene: Scene, accuracy: Floats, levels: dict[str, float]) -> None:
    text.note(hand.ORACLE + " No selection can do better.")
    left, side = st.columns(2, gap="medium")
    with left:
        figure = member_accuracies(scene.pool, accuracy, levels, 560)
        charts.chart(figure, "accuracies", "Each member's validation accuracy")
    with side:
        columns = {"Member": scene.pool.names, "Family": scene.pool.families, "Validation accuracy": accuracy}
        charts.table(pd.DataFrame(columns), "pool", {"Validation accuracy": "%.3f"})


def where_chosen(scene: Scene) -> None:
    left, side = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True):
            spec = current.method()
            selection = scene.selection(spec)
            member = widgets.member(scene.pool.names, int(selection.credit.mean(axis=0).argmax()))
        credit, name = selection.credit[:, member], scene.pool.names[member]
        tied = int(selection.tie_decided.sum())
        sharing = ", with ties shared" if tied else ""
        text.lead(f"{display_name(spec.id)} chooses {name} for {credit.mean():.0%} of the test rows{sharing}.")
        found = segments(scene.parts, credit)
        segment_table(found)
        if tied:
            text.note(
                f"Members tie on {tied:,} of {count(len(credit), 'row')}. There the method takes the first in the "
                "pool, but these shares split the credit among all who tie."
            )
        text.note("The groups are those of a two-level tree on these same rows, so small differences can be luck.")
    with side:
        with st.container(horizontal=True):
            axes = editor.axes_picker(scene)
        layer = maps.shaded_rows(scene.points(axes, "test"), credit, "Chosen", ACCENT)
        about = "The test rows, shaded where the member is chosen."
        stage.picture("map", maps.still_map(scene.plane_on(axes), scene.classes, layer, about=about))
    state.run().facts.update(chosen=credit.mean(), tied=tied)
    state.run().code.append(
        f"credit = trial.run({str(spec.full())!r}).selection.credit[:, {member}]\n"
        'print(f"Chosen for {credit.mean():.0%} of the test rows")'
    )


if __name__ == "__main__":
    shell.hand_over()
