"""Rules for `Selection.credit`, which shares a place among members that tied for it.

A rule takes the mask of selected members and the competences, both (instances, members), and returns the credit.
"""

from collections.abc import Callable

import numpy as np

from dessandbox.arrays import TOLERANCE, Bools, Floats

CreditRule = Callable[[Bools, Floats], Floats]


def is_shared(credit: Floats) -> Bools:
    """The members that tied for a place, so that the order of the pool decided whether they got it."""
    return (credit > TOLERANCE) & (credit < 1 - TOLERANCE)


def outright(chosen: Bools, competence: Floats) -> Floats:
    """Share nothing. For a method that picks whole sets, where equally competent members are not interchangeable."""
    return chosen.astype(float)


def share_last_places(chosen: Bools, competence: Floats, eligible: Bools | None = None) -> Floats:
    """Share the last places among the tied members, for instances where the most competent members were chosen."""
    entered = np.ones_like(chosen) if eligible is None else eligible | chosen
    cut = np.where(chosen, competence, np.inf).min(axis=1, keepdims=True)
    above = entered & (competence > cut + TOLERANCE)
    level = entered & ~above & (competence >= cut - TOLERANCE)
    room = (chosen & level).sum(axis=1, keepdims=True)
    by_order = (chosen == (above | (level & (level.cumsum(axis=1) <= room)))).all(axis=1, keepdims=True)
    return np.where(by_order, above + level * room / np.maximum(level.sum(axis=1, keepdims=True), 1), chosen)


def share_two_stages(shortlist: Bools, eligible: Bools, cost: Floats, chosen: Bools, competence: Floats) -> Floats:
    """For a `shortlist` by competence, of which those with the lowest `cost` are chosen.

    Each member enters the second stage with its share of the first, and those shares fill the places.
    """
    entry = share_last_places(shortlist, competence, eligible)
    places = chosen.sum(axis=1, keepdims=True)
    order = np.argsort(cost, axis=1)
    filled = np.take_along_axis(entry, order, axis=1).cumsum(axis=1).round(9) >= places
    cut = np.take_along_axis(cost, np.take_along_axis(order, filled.argmax(axis=1, keepdims=True), axis=1), axis=1)
    ahead, level = entry * (cost < cut - TOLERANCE), entry * (np.abs(cost - cut) <= TOLERANCE)
    room = places - ahead.sum(axis=1, keepdims=True)
    return np.minimum(ahead + level * room / level.sum(axis=1, keepdims=True), 1)
