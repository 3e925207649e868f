"""The vote and the members, as HTML: it draws much faster than a chart, and wraps on any screen."""

import numpy as np
import streamlit as st

from dessandbox.arrays import Ints
from dessandbox.experiment.scene import WHOLE_POOL, Instance, Scene
from dessandbox.experiment.spec import Spec
from dessandbox.figures.theme import colour
from dessandbox.figures.why import member_order
from dessandbox.methods.registry import METHODS
from dessandbox.methods.selection import Explanation
from dessandbox.methods.words import count
from dessandbox.ui.session import state
from dessandbox.ui.views.map import thumbnail
from dessandbox.ui.views.text import chip, escape

MAX_TILES = 60


def verdict(scene: Scene, spec: Spec, instance: Instance, *, with_pool: bool = True) -> None:
    """The instance's class, the whole pool's vote, and the method's."""
    explained, pool, truth = (scene.explain(spec, instance), scene.explain(WHOLE_POOL, instance), scene.truth(instance))
    name, n = escape(METHODS[spec.id].name), int(explained.selected.sum())
    who = {
        "selection": f"{name} keeps <b>{count(n, 'member')}</b>, and {'it says' if n == 1 else 'they say'}",
        "pool": f"{name} finds nobody competent, so all {n} vote and say",
        "knn": f"{name} hands this easy instance to k-NN, which says",
    }[explained.decided_by]
    parts = []
    if with_pool:
        known = "is new: its true class is unknown" if truth is None else f"is {chip(truth, scene.code_of(truth))}"
        parts += [
            f'<p class="instance">{instance.name} {known}.</p>',
            _vote(scene, "The whole pool says", pool, truth, True),
        ]
    if spec != WHOLE_POOL or not with_pool:
        counted = spec.params.get("voting") != "soft" and explained.decided_by != "knn"
        counted = counted and not (explained.weights % 1).any()
        parts.append(_vote(scene, who, explained, truth, counted))
    st.html(f'<div class="verdict">{"".join(parts)}</div>')
    state.run().facts.update(
        row=instance.row,
        selected=n,
        prediction=explained.label,
        pool_prediction=pool.label,
        truth=truth,
        method_right=int(explained.label == truth),
        pool_right=int(pool.label == truth),
        members_right=int((pool.classes[pool.votes] == truth).sum()),
    )


def _vote(scene: Scene, who: str, explained: Explanation, truth: object, counted: bool) -> str:
    shares = explained.proba
    amounts = [f"{round(share * explained.weights.sum()):,}" if counted else f"{share:.0%}" for share in shares]
    top = np.argsort(-shares, kind="stable")[:2]
    tally = " to ".join(amounts[c] for c in top)
    if counted and explained.weights.max() > 1:
        tally += " weighted votes"
    tie = ", a tie, which goes to the first class" if explained.tied else ""
    mark = '<b class="right">✓ right</b>' if explained.label == truth else '<b class="wrong">✗ wrong</b>'
    if truth is None:
        mark = ""
    bar = "".join(
        f'<span style="--c:{colour(scene.code_of(label))};flex:{share:.4f}" '
        f'title="{escape(label)}">{escape(label)} ({amount})</span>'
        for label, share, amount in zip(explained.classes, shares, amounts, strict=True)
        if share > 0
    )
    said = chip(explained.label, scene.code_of(explained.label))
    return f'<p class="vote"><span>{who} {said}, {tally}{tie}.</span> {mark}</p><div class="bar">{bar}</div>'


def members(scene: Scene, explained: Explanation, instance: Instance) -> None:
    """Every member by competence, coloured by its vote. A large pool has a dot each, and tiles for the best."""
    order, names = member_order(explained), scene.pool.names
    codes = np.searchsorted(scene.classes, explained.classes)[explained.votes]
    pictured = scene.plane.flat and len(order) <= MAX_TILES
    x, y = scene.plane.share(scene.point(scene.plane.columns, instance)).clip(0, 1)

    def tile(member: int) -> str:
        picture = f'<i><img alt="" src="{thumbnail(scene, member)}"></i>' if pictured else ""
        name, vote = escape(names[member]), escape(scene.classes[codes[member]])
        return (
            f'<div class="tile" style="--c:{colour(codes[member])}" title="{name} votes {vote}">{picture}'
            f"<div><b>{name}</b><span>votes <em>{vote}</em> · {explained.competence[member]:.2g}</span></div></div>"
        )

    def group(title: str, kind: str, own: Ints) -> str:
        if not len(own):
            return ""
        crowded = len(order) > MAX_TILES
        dots = [f'<u style="--c:{colour(codes[m])}" title="{escape(names[m])}"></u>' for m in own if crowded]
        tiles = [tile(m) for m in own[:MAX_TILES] if kind == "selected" or not crowded]
        if tiles and len(own) > MAX_TILES:
            tiles.append(f'<p class="note">and {len(own) - MAX_TILES} more</p>')
        return (
            f'<section class="{kind}"><h4>{title}</h4><div class="dots">{"".join(dots)}</div>'
            f'<div class="tiles">{"".join(tiles)}</div></section>'
        )

    n = int(explained.selected.sum())
    width = 7.4 if max(map(len, names)) <= 10 else 10.5 if max(map(len, names)) <= 20 else 14.5
    measure = f"<small>vote · {escape(explained.evidence.measure.lower())}</small>"
    st.html(
        f'<div class="members{" crowd" if len(order) > 300 else ""}" tabindex="0" '
        f'style="--width:{width}rem;--x:{x:.1%};--y:{y:.1%}">'
        + group(f"Selected: {n} {measure}", "selected", order[:n])
        + group(f"Left out: {len(order) - n}", "left-out", order[n:])
        + "</div>"
    )
