// The tabs that explain a selection: a sentence above a picture or a table.

import { NeighbourRows } from "../display/beside.js";
import { Canvas } from "../drawing/canvas.js";
import { box, button, count, element } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { setExplained } from "../drawing/terms.js";
import { isCommitted, unselected } from "./lookup.js";
import { drawPath, drawTradeOff, pathWords } from "./plots.js";
import { drawSearch } from "./search.js";
import { rowsTable } from "./table.js";
import { drawTurns } from "./turns.js";
import { drawWhy } from "./why.js";

/** @import { Actions, Answer, RenderState } from "../types.js" */
/** @typedef {(x: number, y: number) => number | undefined} MemberAt */

/** @param {RenderState} state @param {Answer} answer */
function searchWords({ settings }, { lists, selected }) {
  const came = selected.filter((chosen, member) => chosen && !lists.start[member]).length;
  const start = settings.start === "random" ? "the random start" : "w = 1";
  const tie = lists.tiedEntrants.includes(1) ? " “Tie”: as accurate nearby as one that left." : "";
  return `Compared with ${start}, ${count(came, "member")} came in (+) and ${came} left (−).${tie}`;
}

export class Evidence {
  /** @type {RenderState | undefined} */
  #state;
  /** @type {MemberAt | undefined} */
  #memberAt;
  #built = "";
  #tabs = element("div", { class: "tabs", role: "group", "aria-label": "Views" });
  #summary = inLayer("reason", element("p", { class: "summary" }));
  #canvas = new Canvas(() => this.#draw(), { role: "img", "aria-label": "The evidence for the selection" });
  #rows = new NeighbourRows();
  #picture = inLayer("evidence competence", box("picture", this.#canvas.element, this.#rows.element));
  #table = inLayer("evidence", element("div", { class: "table", tabindex: "0" }));
  #replay = inLayer("evidence", element("input", { type: "range", min: "0", "aria-label": "Replay the swaps" }));
  element = box("evidence", this.#tabs, this.#summary, this.#rows.strip, this.#picture, this.#table, this.#replay);

  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
    this.#replay.addEventListener("input", () => this.#draw());
    this.#picture.addEventListener("pointermove", ({ clientX, clientY, pointerType }) => {
      const { left, top } = this.#picture.getBoundingClientRect();
      if (pointerType !== "touch") actions.pointAt(this.#memberAt?.(clientX - left, clientY - top) ?? null);
    });
    this.#picture.addEventListener("pointerleave", () => actions.pointAt(null));
  }

  /** @param {RenderState} state */
  update(state) {
    const { view, settings, answer } = state;
    const before = this.#state;
    this.#state = state;
    const tabs = Object.entries(view.options.tab);
    if (`${tabs}` !== this.#built) {
      this.#built = `${tabs}`;
      this.#tabs.replaceChildren(...tabs.map(([tab, label]) => button(label, () => this.actions.commit({ tab }))));
    }
    this.#tabs.hidden = tabs.length < 2 || view.hidden.includes("tab");
    tabs.forEach(([tab], at) => {
      this.#tabs.children[at].ariaPressed = `${tab === settings.tab}`;
    });
    this.#table.hidden = settings.tab !== "rows";
    this.#picture.hidden = settings.tab === "rows" || settings.tab === "sweep";
    this.#summary.hidden = this.#picture.hidden;
    this.#rows.strip.hidden = this.#picture.hidden;
    this.#replay.hidden = settings.tab !== "path";
    if (!answer) return;
    if (
      !this.#replay.hidden &&
      answer.lists.accuracy &&
      (answer.summary !== before?.answer?.summary || before.settings.tab !== "path")
    ) {
      this.#replay.max = `${answer.lists.accuracy.length - 1}`;
      this.#replay.value = this.#replay.max;
    }
    if (settings.tab === "rows") this.#table.replaceChildren(...rowsTable(state, answer));
    else this.#draw();
  }

  #draw() {
    const [state, canvas] = [this.#state, this.#canvas];
    if (!state?.answer) return;
    const { settings, sides } = state;
    const second = settings.tab === "versus" ? sides[1] : undefined;
    const whole = (second ?? sides[0]).answer;
    if (!whole) return;
    // A search's picture is of the members that it selects, so it cannot do without them.
    const answer = whole.lists.start || state.shows("selection") ? whole : unselected(whole);
    const swaps = this.#replay.valueAsNumber;
    const hasRoom = canvas.begin() && canvas.height > 3 * canvas.em;
    let words = answer.summary;
    this.#memberAt = undefined;
    this.#rows.clear();
    if (settings.tab === "path") {
      words = pathWords(state, answer, swaps);
      if (hasRoom) drawPath(canvas, answer, swaps);
    } else if (settings.tab === "trade-off") {
      words = "Where the search ends for this instance, for each w. A lower w trades local accuracy for diversity.";
      if (hasRoom) drawTradeOff(canvas, state, answer);
    } else {
      if (settings.tab === "grid") words = searchWords(state, answer);
      if (answer.lists.start) this.#rows.fillStrip(state, answer);
      const draw = answer.lists.start ? drawSearch : answer.lists.turns ? drawTurns : drawWhy;
      if (hasRoom) this.#memberAt = draw(canvas, state, answer, this.#rows);
    }
    const notes = isCommitted(state) ? (second ?? sides[0]).method.notes : [];
    setExplained(this.#summary, [words, ...notes].join(" "));
  }
}
