"""What the picture of a pool being built is drawn from: see `web/growth/`."""

from collections.abc import Hashable

import numpy as np

from dessandbox.arrays import Bools, Floats, Ints
from dessandbox.experiment import geometry
from dessandbox.experiment.cached_scene import CachedScene, cached
from dessandbox.experiment.growth import growth, learning_part, row_usage, running_vote
from dessandbox.methods.words import count
from dessandbox.pool.boosting import vote_weights
from dessandbox.pool.custom import DRAWN_FAMILY
from dessandbox.pool.designs import MAX_MEMBERS
from dessandbox.pool.member import Member
from dessandbox.screens.stage.answers import unsigned
from dessandbox.screens.stage.frames import class_styles, coordinates, extent
from dessandbox.screens.stage.packing import Content, rounded
from dessandbox.work import serial_map

MAX_MARKS = 500_000  # rows times members
LEAST_ROWS, MOST_ROWS = 500, 2000  # that a map draws, if there are so many
USUAL_SIZE, LARGEST_SIZE = 16, 80  # the radius of a row that counts once, and of one that counts 25 times or more


@cached
def pool_growth(scene: CachedScene, axes: tuple[Hashable, ...]) -> Content:
    """Every step at once, so that the slider needs no server. Tables have a row for each member."""
    measured = growth(scene)
    drawn = _drawn_rows(scene, "validation")
    is_weighted = vote_weights(scene.pool.members) is not None
    return {
        "plane": extent(geometry.plane_on(scene, axes)),
        "classes": class_styles(scene.classes),
        "names": scene.pool.names,
        "newest": _newest(scene, axes),
        "vote": _rows(scene, axes, "validation") | {"wrong": ~measured.vote_right[:, drawn]},
        "voteName": "Weighted vote" if is_weighted else "Plain vote",
        "scores": {
            "vote": rounded(measured.vote, 6),
            "oracle": rounded(measured.oracle, 6),
            "member": rounded(measured.member_right.mean(axis=1), 6),
        },
        "cells": _cells(scene) if scene.plane.flat and not scene.pool.saved_columns else None,
    }


def _drawn_rows(scene: CachedScene, part: str) -> Ints:
    """The positions of the part's rows that a map has room for."""
    n_rows = len(scene.codes(part))
    room = int(np.clip(MAX_MARKS // len(scene.pool), LEAST_ROWS, MOST_ROWS))
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:room])


def _rows(scene: CachedScene, axes: tuple[Hashable, ...], part: str) -> Content:
    drawn, codes = _drawn_rows(scene, part), scene.codes(part)
    noun = count(len(codes), f"{part} row")
    return {
        "points": coordinates(geometry.points(scene, axes, part)[drawn]),
        "codes": codes[drawn],
        "about": noun if len(drawn) == len(codes) else f"{len(drawn):,} of the {noun}",
    }


def _cells(scene: CachedScene) -> Content:
    """The regions of each member and of each vote, on a flat map."""
    grid, members = geometry.grid(scene), range(len(scene.pool))
    traced = members if len(members) <= MAX_MEMBERS else ()
    return {
        "member": grid.with_classes(scene.classes).votes.T,
        "vote": unsigned(running_vote(scene, grid), scene.classes),
        "square": geometry.square_members(scene),
        "lines": [coordinates(geometry.boundary(scene, member)) for member in traced],
    }


def _newest(scene: CachedScene, axes: tuple[Hashable, ...]) -> Content:
    """Each member on the rows that it learned from, or where those are unknown, on the validation rows."""
    if row_usage(scene, 0) is None:
        wrong = ~growth(scene).member_right[:, _drawn_rows(scene, "validation")]
        sentences = tuple(_unknown_sentence(scene, member) for member in scene.pool.members)
        return _rows(scene, axes, "validation") | {"sizes": None, "wrong": wrong, "sentences": sentences}
    part = learning_part(scene)
    drawn, mistakes = _drawn_rows(scene, part), _boosted_mistakes(scene)

    def described(at: int) -> tuple[Ints, str, str]:
        member, usage = scene.pool.members[at], row_usage(scene, at)
        assert usage is not None
        sentence = _sentence(scene, member, usage, None if mistakes is None else mistakes[at])
        return _sizes(usage[drawn]), _size_key(usage), sentence

    sizes, keys, sentences = zip(*serial_map(described, range(len(scene.pool)), "Listing the rows"), strict=True)
    return _rows(scene, axes, part) | {
        "sizes": np.array(sizes),
        "usualSize": USUAL_SIZE,
        "sizeKeys": keys,
        "wrong": None if mistakes is None else mistakes[:, drawn],
        "sentences": sentences,
    }


def _boosted_mistakes(scene: CachedScene) -> Bools | None:
    """Where each member is wrong on the training rows, if that decides any member's weights."""
    if all(member.row_weights is None for member in scene.pool.members):
        return None
    return ~scene.trial.outputs(scene.parts.raw_train).right(scene.parts.y_train).T


def _sizes(usage: Floats) -> Ints:
    """Radii that make a mark's area follow its row's usage. Only a row that was left out has 0."""
    radii = np.clip(np.round(USUAL_SIZE * np.sqrt(usage)), 1, LARGEST_SIZE)
    return np.where(usage > 0, radii, 0).astype(np.uint8)


def _size_key(usage: Floats) -> str:
    """What a larger mark means, if there is any."""
    used = usage[usage > 0]
    if np.allclose(used, 1):
        return ""
    return "Larger: drawn more often" if np.allclose(used, used.round()) else "Larger: more weight"


def _unknown_sentence(scene: CachedScene, member: Member) -> str:
    if scene.pool.saved_columns:
        origin = "is a set of saved predictions"
    elif scene.trial.came_fitted:
        origin = "was fitted elsewhere"
    else:
        origin = "was trained inside your ensemble"
    return f"{member.name} {origin}, so we do not know which rows it learned from. These are validation rows."


def _sentence(scene: CachedScene, member: Member, usage: Floats, wrong: Bools | None) -> str:
    """How a member came to be. `wrong` are its mistakes on the training rows."""
    if member.family == DRAWN_FAMILY:
        return f"{member.name} was drawn by hand, so it did not learn its place from these rows."
    if scene.pool.cross_fitted:
        return f"{member.name} is the mean of several fits. Each left out one fold of {_sample(usage, 'row')}."
    if wrong is not None and member.row_weights is not None and member.vote_weight is not None:
        return _boosted_sentence(scene, member, usage, wrong)
    sentence = f"{member.name} learned from {_sample(usage, 'training row')}."
    features, width = member.view.features, scene.parts.X_val.shape[1]
    if features is not None and len(features) < width:
        sentence += f" It sees {len(features):,} of the {width:,} features."
    return sentence


def _sample(usage: Floats, noun: str) -> str:
    """The rows that count, in words that can end a sentence."""
    used, rows = usage[usage > 0], count(len(usage), noun)
    which = f"all {rows}" if len(used) == len(usage) else f"{len(used):,} of the {rows}"
    if np.allclose(used, 1):
        return which
    if not np.allclose(used, used.round()):
        return f"{which}, some with more weight than others"
    return f"a random draw with replacement, which holds {which}, {(used.round() > 1).sum():,} of them more than once"


def _boosted_sentence(scene: CachedScene, member: Member, usage: Floats, wrong: Bools) -> str:
    rows = count(len(usage), "training row")
    if np.allclose(usage, 1):
        start = f"{member.name} learned from all {rows}, with equal weights."
    else:
        start = f"{member.name} learned from all {rows}, with more weight on those that earlier members got wrong."
    if not wrong.any():
        return f"{start} It makes no mistake on them, so boosting ends here."
    error = f"Its own mistakes hold {np.average(wrong, weights=usage):.0%} of the weight"
    if vote_weights(scene.pool.members) is None:
        return f"{start} {error}."
    return f"{start} {error}, and its vote counts {member.vote_weight:.2f}."
