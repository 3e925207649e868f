"""The members: how good each is, where, and how alike they are."""

import pages  # noqa: F401  # first of all

import pandas as pd
import streamlit as st

from dessandbox.experiment import links
from dessandbox.experiment.columns import segments
from dessandbox.experiment.scene import WHOLE_POOL, Scene
from dessandbox.experiment.spec import PoolSpec, display_name
from dessandbox.figures.pool import kappa_error, member_accuracies
from dessandbox.figures.theme import ACCENT
from dessandbox.methods.words import count
from dessandbox.pool.diversity import kappa, pair_mean
from dessandbox.pool.recipes import RECIPES
from dessandbox.stage import maps
from dessandbox.ui import shell
from dessandbox.ui.controls import editor, method_picker, setup_picker, widgets
from dessandbox.ui.session import current, state
from dessandbox.ui.views import charts, stage, text
from dessandbox.ui.views.rows import segment_table

ORACLE = "The oracle is right wherever at least one member is. No selection can do better."
VIEWS = {"members": "Each member", "chosen": "Where it is chosen", "diversity": "How alike they are", "table": "Table"}


def render() -> None:
    pool = current.pool()
    if isinstance(pool, PoolSpec):
        text.heading(RECIPES[pool.id].name, RECIPES[pool.id].description)
    else:
        origin = "as you fitted them" if pool.fitted else "trained on the training rows"
        text.heading(setup_picker.OWN_MODELS, f"Your own classifiers, {origin}.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view = widgets.tabs("pool_view", VIEWS)
        options = links.linked_params(pool).values() if isinstance(pool, PoolSpec) else ()
        for param in (*options, links.drop_weak_param(pool)):
            widgets.control(param, then=current.forget_members)

    scene = current.scene()
    right = scene.trial.val.right(scene.trial.y_val)
    accuracy, vote, oracle = (
        right.mean(axis=0),
        scene.validation_outcome(WHOLE_POOL).accuracy,
        right.any(axis=1).mean(),
    )
    levels = {
        "Whole pool's vote": vote,
        "Mean member": accuracy.mean(),
        "Best member": accuracy.max(),
        "Oracle": oracle,
    }
    text.numbers(
        f"{count(len(scene.pool), 'member')} on {len(right):,} validation rows",
        {k: f"{v:.1%}" for k, v in levels.items()},
    )
    notes = [ORACLE, *scene.pool.notes] if view == "members" else scene.pool.notes
    if notes:
        text.note(" ".join(notes))
    state.run().facts.update(
        members=len(scene.pool), vote=vote, mean_member=accuracy.mean(), best_member=accuracy.max(), oracle=oracle
    )
    state.run().code.append(
        "right = trial.val.right(parts.y_val)\n"
        'print(f"Mean member: {right.mean():.1%}, oracle: {right.any(axis=1).mean():.1%}")'
    )

    if view == "members":
        left, side = st.columns(2, gap="medium")
        with side:
            member = widgets.member(scene.pool.names, int(accuracy.argmax()))
            member_map(scene, member)
        with left:
            figure = member_accuracies(scene.pool, accuracy, member, {"Vote": vote, "Oracle": oracle}, 560)
            charts.chart(figure, "accuracies", "Each member's validation accuracy")
    elif view == "chosen":
        where_chosen(scene)
    elif view == "diversity" and len(scene.pool) > 1:
        agreement = kappa(scene.trial.val.votes)
        state.run().facts["kappa"] = pair_mean(agreement)
        text.lead(
            f"Each dot is a pair of members, and their mean kappa is {pair_mean(agreement):.2f}: 1 is clones, 0 is "
            "unrelated. A vote gains most from pairs at the bottom left, which are accurate yet differ."
        )
        charts.chart(kappa_error(agreement, accuracy, 520), "kappa-error", "The kappa-error diagram")
    elif view == "diversity":
        text.lead("A pool of one has no pairs to compare.")
    else:
        table = pd.DataFrame(
            {"Member": scene.pool.names, "Family": scene.pool.families, "Validation accuracy": accuracy}
        )
        charts.table(table, "pool", {"Validation accuracy": "%.3f"})


def member_map(scene: Scene, member: int) -> None:
    axes = current.axes(scene)
    points, wrong = scene.points(axes, "validation"), scene.trial.val.labels[:, member] != scene.trial.y_val
    layers = [maps.rows(points, scene.codes("validation"), "Validation row"), maps.rings(points[wrong], "Its mistakes")]
    about = "The validation rows. The map cannot show every column, so no boundary can be drawn."
    if scene.plane.flat:
        layers = [
            maps.regions(scene.member_regions(member)),
            *layers,
            maps.line(scene.boundary(member), "Its boundary"),
        ]
        about = "The validation rows, over what the member says."
    stage.picture("map", maps.still_map(scene.plane_on(axes), scene.classes, *layers, about=about))


def where_chosen(scene: Scene) -> None:
    left, side = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True):
            method_picker.dropdown()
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
