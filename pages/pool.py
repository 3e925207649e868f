"""The members: how good each is, where, and how alike they are."""

import pandas as pd
import streamlit as st

from dessandbox.figures import maps
from dessandbox.figures.pool import kappa_error, member_accuracies
from dessandbox.methods.words import count
from dessandbox.pool.diversity import kappa, pair_mean
from dessandbox.pool.recipes import RECIPES
from dessandbox.ui import current, display, frame, panels, state, text, widgets
from dessandbox.ui.scene import WHOLE_POOL, Scene

VIEWS = {"members": "Each member", "diversity": "How alike they are", "table": "Table"}


def render() -> None:
    recipe = RECIPES[current.recipe().id]
    text.heading(recipe.name, recipe.description)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view = widgets.tabs("pool_view", VIEWS)
        for option in recipe.options:
            widgets.control(option, then=current.forget_members)
        widgets.control(current.drop_weak_param(), then=current.forget_members)

    scene = current.scene()
    right = scene.trial.val.right(scene.trial.y_val)
    accuracy, vote, oracle = (right.mean(axis=0), scene.flattered(WHOLE_POOL).accuracy, right.any(axis=1).mean())
    levels = {
        "Whole pool's vote": vote,
        "Mean member": accuracy.mean(),
        "Best member": accuracy.max(),
        "Oracle": oracle,
    }
    panels.figures(
        f"{count(len(scene.pool), 'member')} on {len(right):,} validation rows",
        {k: f"{v:.1%}" for k, v in levels.items()},
    )
    text.note(
        " ".join(
            ["The oracle is right wherever at least one member is. No selection can do better.", *scene.pool.notes]
        )
    )
    state.run().facts.update(
        members=len(scene.pool), vote=vote, mean_member=accuracy.mean(), best_member=accuracy.max(), oracle=oracle
    )
    state.run().code.append(
        "right = pool.outputs(parts.X_val).right(parts.y_val)\n"
        'print(f"Mean member: {right.mean():.1%}, oracle: {right.any(axis=1).mean():.1%}")'
    )

    if view == "members":
        left, side = st.columns(2, gap="medium")
        with side:
            member = widgets.member(scene.pool.names, int(accuracy.argmax()))
            member_map(scene, member)
        with left:
            figure = member_accuracies(scene.pool, accuracy, member, {"Vote": vote, "Oracle": oracle}, 560)
            display.chart(figure, "accuracies", "Each member's validation accuracy")
    elif view == "diversity" and len(scene.pool) > 1:
        agreement = kappa(scene.trial.val.votes)
        state.run().facts["kappa"] = pair_mean(agreement)
        text.lead(
            f"Each dot is a pair of members, and their mean kappa is {pair_mean(agreement):.2f}: 1 is clones, 0 is "
            "unrelated. A vote gains most from pairs at the bottom left, which are accurate yet differ."
        )
        display.chart(kappa_error(agreement, accuracy, 520), "kappa-error", "The kappa-error diagram")
    elif view == "diversity":
        text.lead("A pool of one has no pairs to compare.")
    else:
        table = pd.DataFrame(
            {"Member": scene.pool.names, "Family": scene.pool.families, "Validation accuracy": accuracy}
        )
        display.table(table, "pool", {"Validation accuracy": "%.3f"})


def member_map(scene: Scene, member: int) -> None:
    rows, flat = scene.rows("validation"), scene.plane.flat
    wrong = scene.trial.val.labels[:, member] != scene.trial.y_val
    figure = maps.map_figure(
        scene.plane,
        maps.rows_layer(rows, size=7),
        maps.mistakes_layer(rows.points[wrong], "Its mistakes"),
        maps.boundaries_layer([scene.boundary(member)], "Its boundary", 3) if flat else [],
        backdrop=maps.class_backdrop(scene.plane, scene.member_regions(member)) if flat else None,
        height=480,
    )
    display.map_chart(figure, "member", "The validation rows, with one member's mistakes")
    if not flat:
        text.note("This is a projection of the validation rows, so no boundary can be drawn.")


if __name__ == "__main__":
    frame.hand_over()
