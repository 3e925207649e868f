"""Inside PCC-DES: its chain, what that learns from, and its rivals."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dessandbox.arrays import Bools
from dessandbox.experiment import geometry, script
from dessandbox.experiment.cached_scene import CachedScene
from dessandbox.experiment.instance import Instance
from dessandbox.experiment.opening import chain_row
from dessandbox.experiment.spec import Spec, for_measure
from dessandbox.figures import chains
from dessandbox.figures.theme import RIGHT
from dessandbox.methods.multilabel.inspection import Inspection, risk
from dessandbox.methods.multilabel.pcc import BEAM_WIDTH, EPSILON, SEARCH, PccDes
from dessandbox.methods.registry import METHODS
from dessandbox.methods.words import count
from dessandbox.pool.diversity import error_correlation, over_pairs, pair_mean
from dessandbox.screens import setups
from dessandbox.screens.blocks import Chart, Group, lead, note, numbers
from dessandbox.screens.link import Link
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage import maps
from dessandbox.screens.stage.view import Staging
from dessandbox.screens.staging import add_stage, note_members_off

TABS = {
    "tree": "The chain, live",
    "labels": "What it learns from",
    "member": "Predicting one member",
    "methods": "Beside four other methods",
}
RIVALS = ("br-des", "lp-des", "pm-des", "chade", "pcc-des")
OUTDONE = {
    "sampled": "PCC-DES picks only among the sets that it drew, and never drew that one. Refined looks further.",
    "refined": "Refining only climbs from the best drawn set, and can stop short of the best of all.",
    "exhaustive": "PCC-DES has the least exact risk under the chain, and these bars only estimate it from samples.",
}


def fill(screen: Screen) -> None:
    link = screen.link
    # A link may name the samples, which are a panel of the live tab.
    live = "samples" if link.settings.get("chains_view") == "samples" else "tree"
    screen.title("Inside PCC-DES", "It learns who is right together, and picks the set least likely to fail.")
    tab = screen.tabs({live if id == "tree" else id: label for id, label in TABS.items()})
    if tab == "labels":
        scene = screen.scene()
        note_members_off(screen, scene)
        _add_labels(screen, scene)
    elif tab == live:
        _add_chain(screen, "scenarios" if live == "samples" else "tree")
    else:
        _add_for_one_instance(screen, tab)


def _pcc(link: Link) -> Spec:
    """CHADE has a setting of the same name, which may have been made on Explore."""
    if link.settings.get(SEARCH.name) in SEARCH.choices:
        return setups.filled(link, for_measure(Spec("pcc-des"), link.get("measure")), but=(SEARCH.name,))
    return setups.method(link, "pcc-des")


def _instance(link: Link, scene: CachedScene) -> Instance:
    """The row that another page merely opened on is not taken over, since it was chosen to show something else."""
    return setups.instance(link, scene, 0 if "row" in link.settings else chain_row(scene), carry=False)


def _add_chain(screen: Screen, panel: str) -> None:
    spec = _pcc(screen.link)
    with screen.more():
        for name in (name for name in ("order", "inference", "tie") if name in screen.link.read):
            screen.control(name)
        searches = screen.control(BEAM_WIDTH), screen.control(replace(EPSILON, low=0.005))
    screen.begin_live()
    scene = screen.scene()
    note_members_off(screen, scene)
    instance = _instance(screen.link, scene)
    add_stage(screen, scene, Staging(spec, instance, (), "chain", searches=searches, tab=panel))
    inspection, explained = _inspect(scene, spec, instance), scene.explain(spec, instance)
    chosen = explained.selected if explained.decided_by == "selection" else np.zeros_like(explained.selected)
    screen.facts.update(
        greedy=lambda: inspection.tree(0)[-1][inspection.leaves(inspection.searched("greedy"))[0]],
        likeliest=lambda: inspection.tree(0)[-1].max(),
        risk=lambda: risk(chosen, inspection.samples(0)),
        fresh_risk=lambda: risk(chosen, inspection.samples(0, fresh=True)),
        optimum=lambda: inspection.optimum(0),
        selected=chosen.sum(),
    )
    sets: dict[str, Callable[[], Bools]] = {"pcc": lambda: chosen[None]}
    sets |= {name: partial(inspection.searched, name, *searches) for name in SEARCH.choices}
    for search, found in sets.items():
        screen.facts[f"{search}_set_risk"] = lambda found=found: inspection.risks(0, found())[0]
        screen.facts[f"{search}_set_probability"] = lambda found=found: inspection.probabilities(0, found())[0]
    screen.facts |= {
        name: lambda name=name: _dependence(scene)[name] for name in ("strength", "correlation", "strong_pairs")
    }


def _add_for_one_instance(screen: Screen, tab: str) -> None:
    link, controls = screen.link, Group("row", align="bottom")
    spec = setups.method(link, "br-des") if tab == "member" else _pcc(link)
    screen.add(controls)
    with screen.inside(controls):
        for name in (name for name in ("meta_features", "C", "inference") if name in link.read):
            screen.control(name)
    scene = screen.scene()
    instance = setups.instance(link, scene) if tab == "member" else _instance(link, scene)
    with screen.inside(controls):
        picked = screen.member(scene.pool.names) if tab == "member" else screen.control("row", "number", width=130)
    note_members_off(screen, scene)
    if tab == "member":
        screen.begin_live()
        _add_one_member(screen, scene, spec, instance, picked)
    else:
        _add_five_answers(screen, scene, spec, instance)
    screen.code.append(script.explanation(scene, spec, instance))


def _inspect(scene: CachedScene, spec: Spec, instance: Instance) -> Inspection:
    method = scene.method(spec)
    assert isinstance(method, PccDes)
    return Inspection(method, scene.outputs(instance))


def _dependence(scene: CachedScene) -> dict[str, float]:
    correlation = error_correlation(scene.trial.val.right(scene.trial.y_val))
    strong = int((np.abs(over_pairs(correlation)) > 0.5).sum())
    return {"strength": pair_mean(np.abs(correlation)), "correlation": pair_mean(correlation), "strong_pairs": strong}


def _tick_names(screen: Screen, scene: CachedScene) -> Sequence[str] | None:
    return scene.pool.names if screen.link.shows("names") else None


def _add_labels(screen: Screen, scene: CachedScene) -> None:
    right, names = scene.trial.val.right(scene.trial.y_val), scene.pool.names
    correlation, ticks = error_correlation(right), _tick_names(screen, scene)
    screen.facts |= _dependence(scene)
    strength, strong = screen.facts["strength"], screen.facts["strong_pairs"]
    left, side = screen.columns(1, 1)
    with screen.inside(left):
        screen.add(
            lead(
                f"Each of the {len(right):,} validation rows gets {count(len(names), 'label')}: "
                "which members are right on it. Selection becomes multi-label prediction."
            )
        )
        screen.add(
            Chart(
                "labels",
                "Which members are right on which validation rows",
                lambda: chains.label_table(right, ticks, 560),
            )
        )
    with screen.inside(side):
        screen.add(
            lead(
                "No two members' errors can be compared here."
                if np.isnan(strength)
                else f"Do members fail together? Their correlation averages {pair_mean(correlation):.2f}, "
                f"or {strength:.2f} without its sign, with {count(strong, 'pair')} beyond ±0.5."
            )
        )
        screen.add(
            Chart(
                "dependence",
                "The correlation of members' errors",
                lambda: chains.dependence(right, correlation, ticks, 560),
            )
        )
    if max(right.shape) > chains.MAX_SIDE:
        screen.add(note(f"The pictures show an even sample of at most {chains.MAX_SIDE} rows and members."))


def _add_one_member(screen: Screen, scene: CachedScene, spec: Spec, instance: Instance, member: int) -> None:
    trial, axes = scene.trial, setups.axes(screen.link, scene)
    plane = geometry.plane_on(scene, axes)
    outcome, right = scene.outcome(spec), trial.test.right(trial.y_test)[:, member]
    assert outcome.selection is not None
    chances = outcome.selection.competence[:, member]
    guessed, points = float(((chances > 0.5) == right).mean()), geometry.points(scene, axes, "test")
    screen.facts.update(guessed=guessed, accuracy=outcome.accuracy)
    left, side = screen.columns(3, 2)
    with screen.inside(left):
        name = "Predicted chance of being right"
        if plane.flat:
            cells = geometry.grid(scene)
            in_cells = scene.method_for(spec, len(cells)).select(cells)
            layers = [
                maps.surface(in_cells.competence[:, member], name, RIGHT),
                maps.right_and_wrong(points, right),
                maps.line(geometry.boundary(scene, member), "Its boundary"),
            ]
        else:
            layers = [maps.shaded_rows(points, chances, name, RIGHT), maps.rings(points[~right], "Really wrong")]
        layers.append(maps.star(geometry.point(scene, axes, instance)))
        movable = "editor" not in screen.link.withheld  # a site has this screen for one instance only
        about, pick = ("Click to move the star.", points) if movable else ("", None)
        content = maps.still_map(plane, scene.classes, *layers, about=about, pick=pick)
        screen.picture("map", lambda: content)
    projected = "" if plane.kept is None else ", in a projection"
    with screen.inside(side):
        screen.add(
            lead(
                f"A meta-learner, a logistic regression, predicts where {scene.pool.names[member]} is right: the "
                f"greener, the likelier. The marks are the test rows{projected}."
            )
        )
        blind = max(right.mean(), 1 - right.mean())
        screen.add(numbers("Good guesses", {"Meta-learner": f"{guessed:.1%}", "Blind": f"{blind:.1%}"}))
        screen.add(numbers("Test accuracy when selecting by them", {"BR-DES": f"{outcome.accuracy:.1%}"}))
        screen.add(lead(f"{instance.name}: a chance of {scene.explain(spec, instance).competence[member]:.2f}."))
        screen.add(
            note(
                "With RBF features, the green can bend round the patches where a member is right. C sets how far."
                if spec.params["meta_features"] == "rbf"
                else "With raw features, the green can only fade in one straight direction, so it cannot follow a "
                "member that is right in patches. Switch to RBF and raise C to let it bend."
            )
        )


def _add_five_answers(screen: Screen, scene: CachedScene, spec: Spec, instance: Instance) -> None:
    drawn, truth = _inspect(scene, spec, instance).samples(0), scene.truth(instance)
    selections, risks, accuracies = {}, [], {}
    ticks = _tick_names(screen, scene)
    for id in RIVALS:
        rival = spec if id == spec.id else setups.filled(screen.link, Spec(id), but=(SEARCH.name,))
        name = METHODS[id].name
        explained = scene.explain(rival, instance)
        mark = "" if truth is None else " ✓" if explained.label == truth else " ✗"
        size = explained.selected.sum() if explained.decided_by == "selection" else "nobody, so all"
        selections[f"{name}: {size}{mark}"] = explained.selected
        risks.append(risk(explained.selected, drawn))
        accuracies[name] = scene.brief_outcome(rival, False).accuracy
        short = id.removesuffix("-des")
        screen.facts.update({f"{short}_risk": risks[-1], f"{short}_accuracy": accuracies[name]})
    screen.add(
        numbers(
            "Accuracy on all test rows", {name: f"{accuracy:.1%}" for name, accuracy in reversed(accuracies.items())}
        )
    )
    screen.add(
        lead(
            f"{instance.name}: what each method selects, "
            f"and how often that majority fails in the chain's {len(drawn):,} samples."
            + ("" if truth is None else " ✓ and ✗ say whether its vote is really right.")
        )
    )
    if risks[-1] > min(risks):
        lowest = METHODS[RIVALS[int(np.argmin(risks))]].name
        screen.add(note(f"{lowest} has less risk than PCC-DES here. {OUTDONE[spec.full().params['inference']]}"))
    screen.add(
        Chart(
            "answers",
            "Five methods' selections and risks",
            lambda: chains.selections_side_by_side(selections, risks, ticks),
        )
    )
    screen.add(
        note(
            "The risk is the chain's opinion, which PCC-DES is fitted to. "
            "Where the chain is wrong, a low risk is no promise."
        )
    )
