"""The members: how good each is, where, and how alike they are."""

import math

import pandas as pd

from dessandbox.arrays import Floats
from dessandbox.data.dataset import UnfinishedDrawingError
from dessandbox.errors import UserError
from dessandbox.experiment import geometry, script
from dessandbox.experiment.cached_scene import WHOLE_POOL, CachedScene
from dessandbox.experiment.growth import growth, row_usage
from dessandbox.experiment.inputs import FromFile
from dessandbox.experiment.order import member_shares
from dessandbox.experiment.places import member_segments
from dessandbox.experiment.spec import PoolSpec, Spec, display_name, for_measure
from dessandbox.figures.pool import kappa_error, member_accuracies
from dessandbox.figures.theme import ACCENT
from dessandbox.methods.measures import MEASURE, MEASURES
from dessandbox.methods.static.best import Best
from dessandbox.methods.words import count
from dessandbox.pool.boosting import vote_weights
from dessandbox.pool.designs import DRAWN, MAX_MEMBERS
from dessandbox.pool.diversity import kappa, pair_mean
from dessandbox.pool.recipes import CUSTOM, RECIPES
from dessandbox.screens import editor, scoring, setups
from dessandbox.screens.blocks import Button, Chart, Text, lead, note, numbers
from dessandbox.screens.explore import add_method_menu
from dessandbox.screens.screen import Screen
from dessandbox.screens.segments import segment_table
from dessandbox.screens.settings import linked_params
from dessandbox.screens.setup_bar import OWN_POOLS
from dessandbox.screens.stage import hand, maps
from dessandbox.screens.stage.growth import pool_growth
from dessandbox.screens.stage.view import MEASURE_TITLES, title

TABS = {
    "members": "Each member",
    "building": "Watch it being built",
    "chosen": "Where a member is chosen",
    "diversity": "How alike they are",
    "table": "Table",
}


def fill(screen: Screen) -> None:
    tab, spec = _add_header(screen)
    if tab in ("members", "building"):
        screen.begin_live()
    try:
        scene = screen.scene()
    except UserError as error:
        if not isinstance(error, UnfinishedDrawingError) and any(one.is_placed for one in setups.designs(screen.link)):
            screen.add(Button("Remove the spots and drawn lines", {"do": "remove-places"}))
        raise
    accuracy = scene.trial.val.right(scene.trial.y_val).mean(axis=0)
    levels = _measure(screen, scene)
    if spec is not None:
        _add_finding(screen, scene, spec)
        _add_levels(screen, scene, levels)
    if scene.pool.notes:
        screen.add(note(" ".join(scene.pool.notes)))
    if spec is None:
        _add_growth(screen, scene)
    elif tab == "members":
        _add_workbench(screen, scene, int(accuracy.argmax()))
    elif tab == "chosen":
        _add_where_chosen(screen, scene, spec)
    elif tab == "diversity":
        _add_how_alike(screen, scene, accuracy)
    else:
        _add_ranking(screen, scene, accuracy, {name: levels[name] for name in ("Vote", "Oracle")})


def _add_header(screen: Screen) -> tuple[str, Spec | None]:
    """Gives the open tab and the method. While the pool is being built, no method has a part yet."""
    chosen = setups.arguments(screen.link)
    pool = chosen["pool"]
    if isinstance(pool, PoolSpec):
        screen.title(RECIPES[pool.id].name, RECIPES[pool.id].description)
    elif isinstance(pool, FromFile):
        screen.title(OWN_POOLS[pool.name], "Each member reads a model's saved answers. No model is run here.")
    else:
        origin = "as you fitted them" if pool.fitted else "trained here"
        screen.title(OWN_POOLS[pool.name], f"Your own classifiers, {origin}.")
    with screen.group(align="center", tight=True):
        tab = screen.tabs(TABS)
        spec = None if tab == "building" else add_method_menu(screen, width=170, labelled=False)
        with screen.more():
            if spec is not None:
                screen.control(MEASURE.name, "menu", options=MEASURE_TITLES)
            options = linked_params(pool).values() if isinstance(pool, PoolSpec) and pool.id != CUSTOM else ()
            for name in (*(param.name for param in options), "drop_weak", *chosen.keys() & {"cross_fit"}):
                screen.control(name)
    return tab, spec


def _measure(screen: Screen, scene: CachedScene) -> dict[str, float]:
    """The pool's accuracies on the validation rows, which are also published for lessons and as code."""
    right = scene.trial.val.right(scene.trial.y_val)
    vote, oracle = scene.brief_outcome(WHOLE_POOL, True).accuracy, right.any(axis=1).mean()
    mean, best = right.mean(), right.mean(axis=0).max()
    designs = setups.designs(screen.link)
    on = [designs[place] for place in scene.trial.places] if designs else []
    screen.facts.update(
        members=len(scene.pool),
        members_off=int((~scene.on).sum()),
        lines_drawn=sum(design.kind == DRAWN for design in on),
        experts_placed=sum(design.is_placed and design.kind != DRAWN for design in on),
        vote=vote,
        mean_member=mean,
        best_member=best,
        oracle=oracle,
    )
    screen.code.append(
        "right = trial.val.right(parts.y_val)\n"
        'print(f"Mean member: {right.mean():.1%}, oracle: {right.any(axis=1).mean():.1%}")'
    )
    levels = {"Vote": vote, "Mean member": mean, "Best member": best, "Oracle": oracle}
    if vote_weights(scene.pool.members) is not None:
        levels["AdaBoost's weighted vote"] = screen.facts["weighted_vote"] = growth(scene).vote[-1]
    return levels


def _add_levels(screen: Screen, scene: CachedScene, accuracies: dict[str, float]) -> None:
    """The pool's scores on the validation rows, by the link's measure."""
    id = screen.link.get(MEASURE.name)
    measure, rows = MEASURES[id], count(len(scene.trial.val), "validation row")
    levels, heading = accuracies, f"On the {rows}"
    if id != MEASURE.default:
        best = scene.method(for_measure(Spec("best"), id))
        assert isinstance(best, Best)
        levels = {
            "Vote": scene.brief_outcome(for_measure(WHOLE_POOL, id), True).score(id),
            "Mean member": measure.sign * best.competence_.mean(),
            "Best member": measure.sign * best.competence_.max(),
        }
        if not measure.reads_proba:  # the oracle gives no probabilities to score
            levels["Oracle"] = scene.brief_outcome(Spec("oracle"), True).score(id)
        heading = f"{measure.title} on the {rows}"
    screen.add(numbers(heading, {name: measure.text(value) for name, value in levels.items()}))


def _add_finding(screen: Screen, scene: CachedScene, spec: Spec) -> None:
    id = screen.link.get(MEASURE.name)
    try:
        outcome = scene.brief_outcome(spec, False)
    except UserError as error:  # the pool is worth seeing even where this method cannot run on it
        screen.add(Text("warning", str(error)))
        return
    vote = scene.brief_outcome(for_measure(WHOLE_POOL, id), False)
    measure, rows = MEASURES[id], count(len(scene.trial.test), "test row")
    score = outcome.score(id)
    gain = score - vote.score(id)
    size = f"{100 * abs(gain):.1f} points" if measure.share else f"{abs(gain):.3f}"
    against = f"{size} {'above' if gain > 0 else 'below'}" if gain else "the same as"
    scores = (
        f"is right on {score:.1%} of" if id == MEASURE.default else f"scores {measure.text(score)} in {measure.noun} on"
    )
    if math.isnan(gain):
        screen.add(lead(f"{measure.title} is not defined on the {rows}."))
    else:
        screen.add(lead(f"{title(spec)} {scores} the {rows}, {against} the plain vote."))
    screen.facts.update(accuracy=outcome.accuracy, pool_accuracy=vote.accuracy)
    screen.code.append(script.comparison([str(spec.without_defaults())]))


def _add_workbench(screen: Screen, scene: CachedScene, default: int) -> None:
    """`default` is the member to show first."""
    link, setup = screen.link, scene.setup
    name = scene.pool.names[link.get("member", default=default, high=len(scene.pool) - 1)]
    tools, designs, axes = link.shows("tools"), setups.designs(link), setups.axes(link, scene)
    small = isinstance(setup.pool, PoolSpec) and max(len(scene.trial.built), setup.size or 0) <= MAX_MEMBERS
    rights = {"tools": tools, "canEdit": tools and small and not designs}
    shown = rights | {"hidden": link.absent_layers()}
    screen.picture("workbench", lambda: hand.workbench(scene, axes, name, designs if tools else ()) | shown, "pool")


def _add_growth(screen: Screen, scene: CachedScene) -> None:
    link = screen.link
    built, axes = link.get("built", high=len(scene.pool)), setups.axes(link, scene)
    hidden = link.absent_layers() + ([] if link.shows("built") else ["built"])
    screen.picture("growth", lambda: pool_growth(scene, axes) | {"built": built, "hidden": hidden})
    measured, newest = growth(scene), built - 1
    screen.facts.update(
        vote_so_far=measured.vote[newest],
        oracle_so_far=measured.oracle[newest],
        newest_member=measured.member_right[newest].mean(),
    )
    if (usage := row_usage(scene, newest)) is not None:
        screen.facts.update(rows_used=(usage > 0).mean(), heaviest_row=usage.max())


def _add_how_alike(screen: Screen, scene: CachedScene, accuracy: Floats) -> None:
    if len(scene.pool) == 1:
        screen.add(lead("A pool of one has no pairs to compare."))
        return
    agreement = kappa(scene.trial.val.votes)
    screen.facts["kappa"] = pair_mean(agreement)
    screen.add(
        lead(
            f"Each dot is a pair of members, and their mean kappa is {pair_mean(agreement):.2f}: 1 is clones, 0 is "
            "unrelated. A vote gains most from pairs at the bottom left, which are accurate yet differ."
        ),
        Chart("kappa-error", "The kappa-error diagram", lambda: kappa_error(agreement, accuracy, 520)),
    )


def _add_ranking(screen: Screen, scene: CachedScene, accuracy: Floats, levels: dict[str, float]) -> None:
    screen.add(note(hand.ORACLE + " No selection can do better."))
    left, side = screen.columns(1, 1)
    with screen.inside(left):
        about = "Each member's validation accuracy"
        screen.add(Chart("accuracies", about, lambda: member_accuracies(scene.pool, accuracy, levels, 560)))
    with screen.inside(side):
        columns = {"Member": scene.pool.names, "Family": scene.pool.families, "Validation accuracy": accuracy}
        screen.table("pool", lambda: pd.DataFrame(columns), {"Validation accuracy": "%.3f"})


def _add_where_chosen(screen: Screen, scene: CachedScene, spec: Spec) -> None:
    left, side = screen.columns(1, 1)
    with screen.inside(left):
        selection = scene.selection(spec)
        shares = member_shares(selection)
        member = screen.member(scene.pool.names, int(shares.share.argmax()))
        chosen, name = (selection.weights[:, member] > 0).astype(float), scene.pool.names[member]
        tied = int(selection.tie_decided.sum())
        screen.add(lead(f"{display_name(spec.id)} chooses {name} for {chosen.mean():.0%} of the test rows."))
        screen.add(segment_table(scene.parts, member_segments(scene.trial, chosen)))
        if tied:
            screen.add(
                note(
                    f"Members tie on {tied:,} of {count(len(chosen), 'row')}, and the first in the pool wins. This one "
                    f"wins a tie on {shares.ties_won[member]:.0%} of the rows, and loses one on "
                    f"{shares.ties_lost[member]:.0%}."
                )
            )
        scoring.add_order_note(screen, {display_name(spec.id): scene.outcome(spec)})
        screen.add(
            note("The groups come from a two-level tree on these same rows, so small differences can be chance.")
        )
    with screen.inside(side):
        with screen.group():
            axes = editor.add_axes(screen, scene)
        layer = maps.shaded_rows(geometry.points(scene, axes, "test"), chosen, "Chosen", ACCENT)
        about = "The test rows, shaded where the member is chosen."
        screen.picture("map", lambda: maps.still_map(geometry.plane_on(scene, axes), scene.classes, layer, about=about))
    screen.facts.update(chosen=chosen.mean(), tied=tied)
    screen.code.append(
        f"chosen = trial.run({str(spec.full())!r}).selection.weights[:, {member}] > 0\n"
        'print(f"Chosen for {chosen.mean():.0%} of the test rows")'
    )
