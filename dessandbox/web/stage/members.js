// The pool's members, each in a fixed place, coloured by its vote and highlighted when it is selected.

import { TilePictures, windowed } from "../display/windows.js";
import { Canvas } from "../drawing/canvas.js";
import { box, button, clamp, count, element, range, setText, sum } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { glyph, trace, voteStyle } from "../drawing/marks.js";
import { setExplained } from "../drawing/terms.js";
import { painted } from "../map/backdrop.js";
import { columnOf, MARKS, standing } from "./lookup.js";

/** @import { Actions, RenderState, Numbers } from "../types.js" */

const MAX_NAMED = 12;
const MAX_LETTERS = 20;
const [MAP_LETTERS, MARK_LETTERS] = [6, 6]; // the width, in letters, of a tile's small map and of its marks ①②
const MAX_PICTURED = 60;
const MAX_LISTED = 36;
const LEAST_GRID_COLUMNS = 25;

/** @typedef {{point: (member: number | null) => void, choose: (member: number) => void, switchOn: (slot: number) => void}} Handlers */

/** The slot of each member that is on. Those that are off keep theirs. @param {RenderState["info"]} info */
function slotsOf({ members, inactive }) {
  const taken = new Set(inactive.map(([slot]) => slot));
  return range(members.length + inactive.length).filter((slot) => !taken.has(slot));
}

/** A button for each member, with a small map of its predictions if the plane is flat. */
class Tiles {
  element = box("tiles");

  /** @param {RenderState} state @param {Numbers | undefined} cells The members' votes on the grid. @param {Handlers} handlers */
  constructor({ view, info, plane, sides }, cells, handlers) {
    const { members, classes } = info;
    const size = members.length + info.inactive.length;
    const display = windowed(view);
    const named = !display && (!plane.flat || size <= MAX_NAMED);
    const columns = Math.max(Math.ceil(size / Math.max(3, Math.ceil(size / 15))), 10);
    const names = [...members, ...info.inactive.map(([, name]) => name)];
    const letters = Math.min(Math.max(...names.map(({ length }) => length)), MAX_LETTERS);
    const extra = (plane.flat ? MAP_LETTERS : 0) + (sides[1] ? MARK_LETTERS : 0);
    this.element.classList.add(named ? "named" : "square");
    this.element.style.setProperty("--columns", `${columns}`);
    this.element.style.setProperty("--letters", `${letters + extra}`);
    this.tiles = members.map((name, member) => {
      const vote = element("em");
      const tile = element("button", {
        type: "button",
        class: "tile",
        "aria-label": name,
        title: name,
        tabindex: member ? "-1" : "0",
      });
      if (cells) {
        const shades = classes.map(({ colour }) => /** @type {[string, number]} */ ([colour, 0.62]));
        tile.append(painted(columnOf(cells, member, info), plane.side, shades, 2, info.square[member] === 1));
      }
      if (named) tile.append(element("span", {}, name));
      tile.append(vote);
      tile.addEventListener("pointerenter", (event) => event.pointerType !== "touch" && handlers.point(member));
      tile.addEventListener("focus", () => tile.matches(":focus-visible") && handlers.point(member));
      tile.addEventListener("blur", () => handlers.point(null));
      tile.addEventListener("click", () => handlers.choose(member));
      tile.addEventListener("keydown", (event) => {
        const across = getComputedStyle(this.element).gridTemplateColumns.split(" ").length;
        const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
        if (!step) return;
        event.preventDefault();
        this.tiles[member + step]?.tile.focus();
      });
      return { tile, vote, code: -1 };
    });
    const all = this.tiles.map(({ tile }) => tile);
    for (const [slot, name] of info.inactive) {
      const about = `${name} is off`;
      const tile = button("", () => handlers.switchOn(slot), {
        class: "tile inactive",
        "aria-label": about,
        title: about,
      });
      tile.append(named ? element("span", {}, name) : "off");
      all.splice(slot, 0, tile);
    }
    this.element.append(...all);
    this.pictures = display && new TilePictures(display, this.element, this.tiles);
  }

  /** @param {RenderState} state */
  update(state) {
    const { answer, sides, shows, info, plane, probe, lit: pointed } = state;
    if (!answer) return;
    this.pictures?.update(state);
    const [x, y] = probe.point.map(
      (value, axis) => 100 * clamp((value - plane.low[axis]) / (plane.high[axis] - plane.low[axis]), 0, 1),
    );
    this.element.classList.toggle("east", x > 50); // moves the vote's label away from the instance's dot
    this.element.classList.toggle("unjudged", !shows("selection"));
    this.element.classList.toggle("unasked", !shows("vote") && !shows("pool-vote"));
    const second = shows("selection") ? sides[1]?.answer : undefined;
    this.tiles.forEach((own, member) => {
      const by = [answer, second].flatMap((one, side) => (one?.selected[member] ? [MARKS[side]] : [])).join("");
      if (by) own.tile.style.setProperty("--at", `auto auto ${y}% ${x}%`);
      own.tile.classList.toggle("selected", by !== "");
      if (own.tile.dataset.by !== (second ? by : "")) own.tile.dataset.by = second ? by : "";
      own.tile.classList.toggle("pointed", member === pointed);
      if (own.code === answer.votes[member]) return;
      own.code = answer.votes[member];
      const { name, shape, colour } = voteStyle(info.classes, own.code);
      const mark = info.classes.every((one) => one.name.length <= 3) ? name : glyph(shape);
      own.vote.textContent = info.classes[own.code] ? mark : "–";
      own.tile.style.setProperty("--c", colour);
    });
  }
}

/** A mark for each member of a large pool. */
class MarkGrid {
  /** @type {RenderState | undefined} */
  #state;
  #canvas = new Canvas(() => this.#draw(), {
    role: "img",
    "aria-label": "A mark for each member, large if it is selected",
  });
  element = box("crowd", this.#canvas.element);

  /** @param {RenderState["info"]} info @param {Handlers} handlers */
  constructor(info, handlers) {
    const size = info.members.length + info.inactive.length;
    this.size = size;
    this.element.style.setProperty("--lines", `${Math.ceil(size / LEAST_GRID_COLUMNS)}`);
    this.slots = slotsOf(info);
    const at = (/** @type {MouseEvent} */ { offsetX, offsetY }) => {
      const { columns, pitch } = this.#grid();
      const slot = Math.floor(offsetY / pitch) * columns + Math.min(Math.floor(offsetX / pitch), columns - 1);
      return { slot, member: this.slots.includes(slot) ? this.slots.indexOf(slot) : null };
    };
    this.element.addEventListener(
      "pointermove",
      (event) => event.pointerType !== "touch" && handlers.point(at(event).member),
    );
    this.element.addEventListener("click", (event) => {
      const { slot, member } = at(event);
      if (member !== null) handlers.choose(member);
      else if (slot >= 0 && slot < size) handlers.switchOn(slot);
    });
  }

  #grid() {
    const { width, height } = this.#canvas;
    let columns = LEAST_GRID_COLUMNS;
    while ((Math.ceil(this.size / columns) * width) / columns > height) columns++;
    return { columns, pitch: width / columns };
  }

  /** @param {RenderState} state */
  update(state) {
    if (state.answer) this.#state = state;
    this.#draw();
  }

  #draw() {
    const canvas = this.#canvas;
    if (!this.#state?.answer || !canvas.begin()) return;
    const { answer, sides, info, lit: pointed } = this.#state;
    const { columns, pitch } = this.#grid();
    const centre = (/** @type {number} */ slot) =>
      /** @type {[number, number]} */ ([((slot % columns) + 0.5) * pitch, (Math.floor(slot / columns) + 0.5) * pitch]);
    canvas.pen.beginPath();
    for (const [slot] of info.inactive) trace(canvas.pen, "circle", ...centre(slot), 0.3 * pitch);
    canvas.stroke(canvas.colours.soft, 1);
    const few = sum(answer.selected) <= this.size / 10; // few marks are hard to find, so they are drawn larger
    const radius = (few ? 0.55 : 0.42) * pitch;
    answer.votes.forEach((code, member) => {
      const [x, y] = centre(this.slots[member]);
      const { colour, shape } = voteStyle(info.classes, code);
      if (!answer.selected[member]) {
        canvas.fill(colour, 0.3, x - 0.2 * pitch, y - 0.2 * pitch, 0.4 * pitch, 0.4 * pitch);
        return;
      }
      canvas.mark(shape, x, y, radius, colour);
      if (few) canvas.stroke(canvas.colours.ink, 1);
    });
    canvas.pen.beginPath();
    sides[1]?.answer?.selected.forEach((chosen, member) => {
      if (chosen) trace(canvas.pen, "square", ...centre(this.slots[member]), 0.5 * pitch);
    });
    canvas.stroke(canvas.colours.ink, 1);
    if (pointed === null) return;
    canvas.mark("circle", ...centre(this.slots[pointed]), 0.5 * pitch + 2);
    canvas.stroke(canvas.colours.ink, 2);
  }
}

export class Members {
  /** @type {Tiles | MarkGrid | undefined} */
  #shown;
  #built = "";
  /** @type {RenderState | undefined} */
  #state;
  #heading = element("b");
  #detail = inLayer("hint", element("span"));
  #place = box("place");
  #switching = false;
  #switch = button("On/off", () => {
    this.#switching = !this.#switching;
    if (this.#state) this.update(this.#state);
  });
  element = inLayer("tiles", box("members", box("heading", this.#heading, this.#detail, this.#switch), this.#place));

  /** @param {Actions} actions */
  constructor(actions) {
    /** @type {Handlers} */
    this.handlers = {
      point: actions.pointAt,
      switchOn: (slot) => {
        const name = this.#state?.info.inactive.find(([own]) => own === slot)?.[1];
        if (name && this.#state?.view.switches) actions.send("switch", { name, on: true });
      },
      choose: (member) => {
        const info = this.#state?.info;
        if (this.#switching && info) {
          return info.members.length > 1 && actions.send("switch", { name: info.members[member], on: false });
        }
        if (this.#state?.view.layout !== "explore") return actions.pointAt(member);
        const { settings, shows } = this.#state;
        if (!shows("background") && !shows("sample")) return actions.pointAt(member);
        const again = settings.paint === "member" && settings.member === `${member}` && !shows("sample");
        actions.commit(again ? { paint: "prediction" } : { paint: "member", member: `${member}` });
      },
    };
    this.#place.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && actions.pointAt(null));
  }

  /** @param {RenderState} state */
  update(state) {
    this.#state = state;
    const { view, info, plane, answer, sides, shows, lit: member, get } = state;
    const size = info.members.length;
    this.#switch.hidden = !view.switches;
    this.#switch.setAttribute("aria-pressed", `${this.#switching}`);
    /** @type {{votes: Numbers} | undefined} */
    const cells = plane.flat ? get("votes|cells") : undefined;
    const built = `${view.scene}|${cells !== undefined}|${sides.length}`;
    // New tiles under a pressed button would swallow its click.
    if (built !== this.#built && !(this.#built.startsWith(`${view.scene}|`) && this.#place.matches(":active"))) {
      this.#built = built;
      const few = size + info.inactive.length <= (plane.flat || windowed(view) ? MAX_PICTURED : MAX_LISTED);
      this.#shown = few ? new Tiles(state, cells?.votes, this.handlers) : new MarkGrid(info, this.handlers);
      this.#place.replaceChildren(this.#shown.element);
    }
    this.#shown?.update(state);
    if (!answer) return;
    const numbers = sides.map((side, at) => `${sides[1] ? `${MARKS[at]} ` : ""}${sum(side.answer?.selected ?? [])}`);
    const spokenOf = numbers.filter((_, side) => (state.step?.side ?? side) === side);
    const judged = shows("selection");
    setText(
      this.#heading,
      judged ? `${spokenOf.join(" and ")} of ${size.toLocaleString("en")} selected` : count(size, "member"),
    );
    if (this.#switching && (member === null || size === 1)) {
      setText(this.#detail, size > 1 ? "Click a member to switch it off or on" : "The last member stays on");
    } else if (member === null) {
      const crowd = `Each mark is a member, large if selected${sides[1] ? " by ①, and boxed by ②" : ""}`;
      const tiles = plane.flat
        ? "A tile is a member: its map, and its vote at the dot"
        : windowed(view)
          ? "Each member's window and vote"
          : "A tile is a member, with its vote";
      setExplained(this.#detail, this.#shown instanceof MarkGrid ? crowd : tiles);
    } else {
      const how = ["would vote", "votes", "lost a tie, and would vote", "won a tie, and votes"];
      const said = info.classes[answer.votes[member]];
      const votes = said ? `${how[standing(answer, member)]} ${info.classPrefix}${said.name}` : "gives no answer";
      setText(this.#detail, `${info.members[member]} ${votes}`);
    }
  }
}
