"""Switching members, and building a pool by hand."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dessandbox.arrays import Floats, Labels
from dessandbox.errors import UserError
from dessandbox.experiment.scene import Scene
from dessandbox.experiment.spec import PoolSpec
from dessandbox.params import Param
from dessandbox.pool.custom import DrawnLine
from dessandbox.pool.designs import BORROWED, DRAWN, MAX_MEMBERS, Design, with_more, write_designs
from dessandbox.pool.recipes import CUSTOM, MEMBERS
from dessandbox.pool.switches import read_off
from dessandbox.stage import hand
from dessandbox.ui.session import current, handiwork, state
from dessandbox.ui.session.handiwork import POOL, Errand
from dessandbox.ui.views import stage

DIGITS = 3  # of a coordinate, counted from the size of the map


def render(scene: Scene, default: int) -> None:
    """`default` is the member to show first."""
    pool, built = scene.setup.pool, len(scene.trial.built)
    member = state.get(Param("member", "Member", default, high=len(scene.pool) - 1))
    tools, designs = state.shown("tools", "Tools"), current.designs()
    small = isinstance(pool, PoolSpec) and not designs and max(built, scene.setup.size or 0) <= MAX_MEMBERS
    content = hand.workbench(scene, current.axes(scene), scene.pool.names[member], designs if tools else ())
    content |= {"tools": tools, "canEdit": tools and small}
    content |= {"canUndo": handiwork.can_undo(POOL), "message": handiwork.refusal()}
    stage.picture("workbench", content, handiwork.errands(POOL, Bench.of(scene, member).do), name="workbench")


@dataclass(frozen=True)
class Bench:
    """What the errands need of the scene on screen. A callback outlives its run, and must not hold the scene itself.

    Errands name members, since one that is sent right after a removal has not seen the new positions.
    """

    places: dict[str, int]
    built: int
    shown: int
    designs: list[Design]
    recipe: dict[str, Any]
    drop_weak: bool
    rows: tuple[Floats, Labels] | None
    low: Floats
    span: Floats

    @classmethod
    def of(cls, scene: Scene, member: int) -> "Bench":
        whole, parts, setup = scene.whole, scene.parts, scene.setup
        X, y = (parts.X_val, parts.y_val) if setup.cross_fit else (parts.X_train, parts.y_train)
        return cls(
            dict(zip(whole.pool.names, whole.trial.places.tolist(), strict=True)),
            len(scene.trial.built),
            int(scene.trial.places[member]),
            current.designs(),
            {BORROWED: setup.pool_name, "of": setup.size},
            setup.drop_weak,
            (X.to_numpy(), np.asarray(y)) if scene.plane.flat else None,
            parts.encoder.low,
            parts.encoder.span,
        )

    def do(self, errand: Errand) -> None:
        if errand["do"] == "edit":
            self._start_by_hand()
        elif "name" in errand and errand["name"] not in self.places:
            return  # the pool has changed under it
        elif self.designs and current.designs():
            self._rework(errand)
        elif errand["do"] in ("choose", "switch", "all-on"):
            off = set(read_off(state.raw("off")))
            place = self.places.get(errand.get("name", ""), self.shown)
            self._put(_switched(off, place, errand), list(self.places.values()), self._shown(place, errand))

    def _start_by_hand(self) -> None:
        members = MEMBERS.check(write_designs(with_more([], Design.of(BORROWED, **self.recipe), self.built)))
        state.put(pool=CUSTOM, members=members, **({"drop_weak": True} if self.drop_weak else {}))
        state.clear("size")

    def _rework(self, errand: Errand) -> None:
        designs, what = current.designs(), errand["do"]
        off = {designs[place] for place in read_off(state.raw("off")) if place < len(designs)}
        place = self.places.get(errand.get("name", ""), self.shown)
        named, shown = self.designs[place], self.designs[self._shown(place, errand)]
        if "name" in errand and named not in designs:
            return
        if what in ("add", "draw"):
            count = hand.COUNT.parse(errand.get("count", "1"))
            designs = with_more(designs, self._line(errand) if what == "draw" else self._trained(errand), count)
            shown = designs[-1]
        elif what == "remove":
            designs.remove(named)
        elif what == "change":
            at = designs.index(named)
            changed = named.but(**named.parsed(errand["words"]))
            if changed != named and changed in designs:
                changed = with_more(designs, changed)[-1]
            designs[at] = shown = changed
            off |= {changed} if named in off else set()
        else:
            off = _switched(off, named, errand)
        if not designs:
            raise UserError("One member must stay on.")
        dropped = set(self.designs) - {self.designs[place] for place in self.places.values()}
        settings = {} if designs == current.designs() else {"members": MEMBERS.check(write_designs(designs))}
        self._put(
            {place for place, design in enumerate(designs) if design in off},
            [place for place, design in enumerate(designs) if design not in dropped],
            designs.index(shown) if shown in designs else None,
            **settings,
        )

    def _shown(self, place: int, errand: Errand) -> int:
        return place if errand["do"] == "choose" else self.shown

    def _put(self, off: set[int], kept: list[int], shown: int | None, **settings: str) -> None:
        """A link names the `shown` member by its position among those that are on."""
        on = [place for place in kept if place not in off]
        # Whether a new member is weak, and so has no position, is not known yet.
        unsure = self.drop_weak and "members" in settings
        if shown is not None and shown in on and not unsure:
            handiwork.put_off(off, kept, member=on.index(shown), **settings)
        else:
            handiwork.put_off(off, kept, **settings)
            state.clear("member")

    def _trained(self, errand: Errand) -> Design:
        plain = Design.of(errand["kind"])
        spot = dict(zip("xy", self._in_own_units(errand["at"]), strict=True)) if "at" in errand else {}
        return plain.but(**plain.parsed(errand["words"]), **spot)

    def _line(self, errand: Errand) -> Design:
        """Its sides start as the two classes that suit the training rows best, and then stay."""
        ends = dict(zip("xyuv", [*self._in_own_units(errand["from"]), *self._in_own_units(errand["to"])], strict=True))
        assert self.rows is not None
        classes, y = np.unique(self.rows[1], return_inverse=True)
        line = DrawnLine(np.array(errand["from"]), np.array(errand["to"])).fit(self.rows[0], y)
        return Design.of(DRAWN, **ends, left=str(classes[line.left_]), right=str(classes[line.right_]))

    def _in_own_units(self, point: list[float]) -> list[float]:
        if self.rows is None or not np.isfinite(self.span).all():
            raise UserError("This map is not two numeric columns that vary, so nothing can be put on it.")
        values = self.low + np.array(point) * self.span
        digits = DIGITS - np.ceil(np.log10(self.span) - 0.05).astype(int)
        return [round(float(value), int(own)) + 0.0 for value, own in zip(values, digits, strict=True)]


def _switched(off: set[Any], member: Any, errand: Errand) -> set[Any]:
    if errand["do"] == "switch":
        return off - {member} if errand["on"] else off | {member}
    return set() if errand["do"] == "all-on" else off
