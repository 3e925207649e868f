// The tabs that say why: a sentence above a picture or a table.

import { box, button, count, element, setText } from "./dom.js";
import { drawPath, drawTradeOff, pathWords } from "./plots.js";
import { drawSearch } from "./search.js";
import { Sheet } from "./sheet.js";
import { rowsTable } from "./table.js";
import { drawWhy } from "./why.js";

/** @import { Actions, Answer, Moment } from "./types.js" */
/** @typedef {(x: number, y: number) => number | undefined} MemberAt */

/** @param {Moment} moment @param {Answer} answer */
function searchWords({ settings }, { lists, selected }) {
  const came = selected.filter((chosen, member) => chosen && !lists.start[member]).length;
  const start = settings["param.start"] === "random" ? "the random start" : "w = 1";
  const tie = lists.tiedEntrants.includes(1) ? " “Tie”: as accurate nearby as one that left." : "";
  return `Compared with ${start}, ${count(came, "member")} came in (+) and ${came} left (−).${tie}`;
}

export class Evidence {
  /** @type {Moment | undefined} */
  #moment;
  /** @type {MemberAt | undefined} */
  #memberAt;
  #built = "";
  #tabs = element("div", { class: "tabs", role: "group", "aria-label": "Views" });
  #summary = element("p", { class: "summary" });
  #sheet = new Sheet(() => this.#draw(), { role: "img", "aria-label": "The evidence for the selection" });
  #picture = box("picture", this.#sheet.canvas);
  #table = element("div", { class: "table", tabindex: "0" });
  #replay = element("input", { type: "range", min: "0", "aria-label": "Replay the swaps" });
  element = box("evidence", this.#tabs, this.#summary, this.#picture, this.#table, this.#replay);

  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
    this.#replay.addEventListener("input", () => this.#draw());
    this.#picture.addEventListener("pointermove", ({ offsetX, offsetY, pointerType }) => {
      if (pointerType !== "touch") actions.pointAt(this.#memberAt?.(offsetX, offsetY) ?? null);
    });
    this.#picture.addEventListener("pointerleave", () => actions.pointAt(null));
  }

  /** @param {Moment} moment */
  update(moment) {
    const { view, settings, answer } = moment;
    const before = this.#moment;
    this.#moment = moment;
    if (view !== before?.view) this.#sheet.readStyle();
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
    this.#replay.hidden = settings.tab !== "path";
    if (!answer) return;
    if (!this.#replay.hidden && (answer.summary !== before?.answer?.summary || before.settings.tab !== "path")) {
      this.#replay.max = `${answer.lists.accuracy.length - 1}`;
      this.#replay.value = this.#replay.max;
    }
    if (settings.tab === "rows") this.#table.replaceChildren(...rowsTable(moment, answer));
    else this.#draw();
  }

  #draw() {
    const [moment, sheet] = [this.#moment, this.#sheet];
    if (!moment?.answer) return;
    const { answer, settings, view } = moment;
    const swaps = this.#replay.valueAsNumber;
    const hasRoom = sheet.begin() && sheet.height > 3 * sheet.em;
    let words = answer.summary;
    this.#memberAt = undefined;
    if (settings.tab === "path") {
      words = pathWords(moment, answer, swaps);
      if (hasRoom) drawPath(sheet, answer, swaps);
    } else if (settings.tab === "trade-off") {
      words =
        "Where the search ends for this instance, for each w. A lower w buys diversity and pays in local accuracy.";
      if (hasRoom) drawTradeOff(sheet, moment, answer);
    } else {
      if (settings.tab === "grid") words = searchWords(moment, answer);
      if (hasRoom) this.#memberAt = (answer.lists.start ? drawSearch : drawWhy)(sheet, moment, answer);
    }
    const committed = view.params.every(([name, value]) => settings[`param.${name}`] === value);
    setText(this.#summary, [words, ...(committed ? view.notes : [])].join(" "));
  }
}
