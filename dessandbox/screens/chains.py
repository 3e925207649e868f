"""Inside PCC-DES, in five steps."""

from functools import partial

import numpy as np

from dessandbox.experiment import script
from dessandbox.experiment.scene import Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.figures import chains
from dessandbox.figures.theme import RIGHT
from dessandbox.methods.evidence import LabelModel
from dessandbox.methods.multilabel.inference import MAX_EXHAUSTIVE
from dessandbox.methods.multilabel.inspection import FRESH_SAMPLES, Inspection, risk
from dessandbox.methods.multilabel.pcc import PccDes
from dessandbox.methods.registry import METHODS
from dessandbox.methods.words import count
from dessandbox.pool.diversity import error_correlation, over_pairs, pair_mean
from dessandbox.screens import setups
from dessandbox.screens.blocks import Chart, Group, heading, lead, note, numbers
from dessandbox.screens.screen import Screen
from dessandbox.screens.stage import maps
from dessandbox.screens.staging import note_members_off

TABS = {
    "labels": "1 · Who is right",
    "member": "2 · Predict one member",
    "tree": "3 · Chain them",
    "samples": "4 · Sample and score",
    "methods": "5 · Five answers",
}
CONTROLS = {
    "labels": (),
    "member": ("meta_features", "C"),
    "tree": ("meta_features", "C", "order"),
    "samples": ("meta_features", "C", "n_samples", "inference"),
    "methods": ("meta_features", "C", "inference"),
}
RIVALS = ("br-des", "lp-des", "pm-des", "chade", "pcc-des")
OUTDONE = {
    "sampled": "PCC-DES picks only among the sets that it drew, and never drew that one. Refined looks further.",
    "refined": "Refining only climbs from the best drawn set, and can stop short of the best of all.",
    "exhaustive": "PCC-DES has the least exact risk under the chain, and these bars only estimate it from samples.",
}


def fill(screen: Screen) -> None:
    screen.add(
        heading(
            "Inside PCC-DES",
            "It learns which members are right together, and picks the set whose majority is least likely to fail.",
        )
    )
    link, tab = screen.link, screen.tabs(TABS)
    spec = setups.method(link, "br-des" if tab == "member" else "pcc-des") if CONTROLS[tab] else Spec("pcc-des")
    controls = Group("row")
    screen.add(controls)
    with screen.inside(controls):
        for name in CONTROLS[tab]:
            screen.control(name)
    scene = screen.scene()
    note_members_off(screen, scene)
    if tab == "labels":
        _add_labels(screen, scene)
        return
    instance = setups.instance(link, scene)
    with screen.inside(controls):
        if tab == "member":
            member = screen.member(scene.pool.names)
        else:
            screen.control("row", "number", width=130)
    if tab == "member":
        screen.begin_live()
        _add_one_member(screen, scene, spec, instance, member)
    elif tab == "methods":
        _add_five_answers(screen, scene, spec, instance)
    elif tab == "samples":
        _add_samples(screen, scene, spec, instance)
    else:
        spec = spec.but(inference="sampled")  # the tree is the same for every inference
        _add_tree(screen, scene, spec, instance)
    screen.code.append(script.explanation(scene, spec, instance))


def _inspect(scene: Scene, spec: Spec, instance: Instance) -> Inspection:
    method = scene.method(spec)
    assert isinstance(method, PccDes)
    return Inspection(method, scene.outputs(instance))


def _add_labels(screen: Screen, scene: Scene) -> None:
    right, names = scene.trial.val.right(scene.trial.y_val), scene.pool.names
    correlation = error_correlation(right)
    strength, strong = pair_mean(np.abs(correlation)), (np.abs(over_pairs(correlation)) > 0.5).sum()
    screen.facts.update(strength=strength, correlation=pair_mean(correlation), strong_pairs=strong)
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
                lambda: chains.label_table(right, names, 560),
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
                lambda: chains.dependence(right, correlation, names, 560),
            )
        )
    if max(right.shape) > chains.MAX_SIDE:
        screen.add(note(f"The pictures show an even sample of at most {chains.MAX_SIDE} rows and members."))


def _add_one_member(screen: Screen, scene: Scene, spec: Spec, instance: Instance, member: int) -> None:
    trial, axes = scene.trial, setups.axes(screen.link, scene)
    plane = scene.plane_on(axes)
    outcome, right = scene.outcome(spec), trial.test.right(trial.y_test)[:, member]
    assert outcome.selection is not None
    chances = outcome.selection.competence[:, member]
    guessed, points = float(((chances > 0.5) == right).mean()), scene.points(axes, "test")
    screen.facts.update(guessed=guessed, accuracy=outcome.accuracy)
    left, side = screen.columns(3, 2)
    with screen.inside(left):
        name = "Predicted chance of being right"
        if plane.flat:
            layers = [
                maps.surface(
                    scene.method_for(spec, len(scene.grid())).select(scene.grid()).competence[:, member], name, RIGHT
                ),
                maps.right_and_wrong(points, right),
                maps.line(scene.boundary(member), "Its boundary"),
            ]
        else:
            layers = [maps.shaded_rows(points, chances, name, RIGHT), maps.rings(points[~right], "Really wrong")]
        layers.append(maps.star(scene.point(axes, instance)))
        content = maps.still_map(plane, scene.classes, *layers, about="Click to move the star.", pick=points)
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


def _add_tree(screen: Screen, scene: Scene, spec: Spec, instance: Instance) -> None:
    found = _inspect(scene, spec, instance).tree(4)
    greedy, likeliest = found.probabilities[-1][found.greedy[-1]], found.probabilities[-1].max()
    screen.facts.update(greedy=greedy, likeliest=likeliest)
    screen.add(
        lead(
            f"{instance.name}: each link predicts one member, knowing how the earlier ones did. "
            "CHADE takes the likelier branch "
            f"every time; over these {len(found.members)} links its path has probability {greedy:.3f}"
            + (", the most of any." if greedy >= likeliest else f", and misses the likeliest, at {likeliest:.3f}.")
            + " PCC-DES draws paths at random: the wider a branch, the more samples took it."
        )
    )
    screen.add(
        Chart(
            "tree", "The probability tree of the first links", lambda: chains.probability_tree(found, scene.pool.names)
        )
    )


def _add_samples(screen: Screen, scene: Scene, spec: Spec, instance: Instance) -> None:
    inspection, explained = _inspect(scene, spec, instance), scene.explain(spec, instance)
    drawn = scene.explain(spec.but(inference="sampled"), instance).evidence
    assert isinstance(drawn, LabelModel) and drawn.scores is not None
    candidates, risks, winner = inspection.samples, drawn.scores, drawn.winner
    if explained.decided_by == "selection" and (explained.selected != candidates[winner]).any():
        # Refined and exhaustive inference can select a set that was never drawn.
        risks, winner = np.append(risks, risk(explained.selected, candidates)), len(candidates)
        candidates = np.vstack([candidates, explained.selected])
    settling = scene.cache.get(("settling", spec.but(inference="sampled"), instance), inspection.settling)
    optimum = inspection.exact_optimum() if len(scene.pool) <= MAX_EXHAUSTIVE else None
    fresh_risk = risk(candidates[winner], inspection.fresh_samples())
    screen.facts.update(risk=risks[winner], fresh_risk=fresh_risk, optimum=optimum, selected=candidates[winner].sum())
    screen.add(
        lead(
            f"{instance.name}: each sample is a scenario of who is right, "
            f"and also a candidate selection. {explained.evidence.summary}"
        )
    )
    left, side = screen.columns(3, 2)
    with screen.inside(left):
        figure = partial(chains.samples_and_risks, candidates, risks, winner, scene.pool.names)
        screen.add(Chart("samples", "The sampled vectors and their risks", figure))
    with screen.inside(side):
        screen.add(
            Chart(
                "settling",
                "The winner's risk and size as samples are added",
                lambda: chains.settling(settling, optimum),
            )
        )
    screen.control("tie")
    screen.add(
        note(
            f"On {FRESH_SAMPLES:,} fresh samples, the winner's risk is {fresh_risk:.3f}. "
            + (
                f"With {MAX_EXHAUSTIVE} members or fewer, the exact optimum shows too."
                if optimum is None
                else f"The exact optimum over all subsets is {optimum:.3f}."
            )
        )
    )


def _add_five_answers(screen: Screen, scene: Scene, spec: Spec, instance: Instance) -> None:
    drawn, truth = _inspect(scene, spec, instance).samples, scene.truth(instance)
    selections, risks, accuracies = {}, [], {}
    for id in RIVALS:
        rival, name = setups.method(screen.link, id), METHODS[id].name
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
        screen.add(note(f"{lowest} has less risk than PCC-DES here. {OUTDONE[spec.params['inference']]}"))
    screen.add(
        Chart(
            "answers",
            "Five methods' selections and risks",
            lambda: chains.selections_side_by_side(selections, risks, scene.pool.names),
        )
    )
    screen.add(
        note(
            "The risk is the chain's opinion, which PCC-DES is fitted to. "
            "Where the chain is wrong, a low risk is no promise."
        )
    )
