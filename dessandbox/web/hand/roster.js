// The pool as a list: a switch, a name and a bar of accuracy for each member.

import { box, button, element, setText } from "../drawing/dom.js";

/** @typedef {{name: string, accuracy: number, text: string, on: boolean}} Listed */
/**
 * @typedef {object} Handlers
 * @property {(name: string | undefined) => void} point
 * @property {(name: string) => void} choose
 * @property {(name: string, on: boolean) => void} turn
 * @property {(name: string) => void} remove
 */

const MOST_IN_ONE_COLUMN = 14;
const SHORT_NAME = 18;

/** @param {string} name @param {Handlers} handlers */
function entry(name, handlers) {
  const on = element("input", { type: "checkbox", "aria-label": name });
  on.addEventListener("change", () => handlers.turn(name, on.checked));
  const score = element("b");
  const choose = button("", () => handlers.choose(name), { class: "name", title: name });
  choose.append(element("span", {}, name), score);
  const remove = button("✕", () => handlers.remove(name), { class: "remove", "aria-label": `Remove ${name}` });
  const row = box("entry", element("label", {}, on), choose, remove);
  row.addEventListener("pointerenter", (event) => event.pointerType !== "touch" && handlers.point(name));
  return { row, on, score, choose, remove };
}

export class Roster {
  /** Entries outlast an update, so that the focus and the scroll stay. @type {Map<string, ReturnType<typeof entry>>} */
  #entries = new Map();
  #chosen = "";
  element = element("div", { class: "roster", role: "group", "aria-label": "Members" });

  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.handlers = handlers;
    this.element.addEventListener("pointerleave", () => handlers.point(undefined));
  }

  /** @param {Listed[]} members @param {string} chosen @param {{switches: boolean, removal: boolean}} may */
  update(members, chosen, may) {
    const before = this.#entries;
    this.#entries = new Map(members.map(({ name }) => [name, before.get(name) ?? entry(name, this.handlers)]));
    for (const [name, { row }] of before) if (!this.#entries.has(name)) row.remove();
    const lone = members.filter(({ on }) => on).length === 1;
    [...this.#entries.values()].forEach((own, place) => {
      const { name, accuracy, text, on } = members[place];
      const there = this.element.children[place] ?? null;
      if (there !== own.row) this.element.insertBefore(own.row, there);
      own.row.classList.toggle("off", !on);
      own.choose.style.setProperty("--share", `${100 * accuracy}%`);
      own.choose.setAttribute("aria-pressed", `${name === chosen}`);
      setText(own.score, text);
      own.on.checked = on;
      own.on.disabled = !may.switches || (on && lone);
      own.on.title = on && lone ? "The last member cannot be switched off." : "On or off";
      own.remove.hidden = !may.removal;
      own.remove.disabled = on && lone;
    });
    const short = members.every(({ name }) => name.length <= SHORT_NAME);
    this.element.classList.toggle("double", short && members.length > MOST_IN_ONE_COLUMN);
    const row = this.#entries.get(chosen)?.row;
    if (row && chosen !== this.#chosen) this.#reveal(row);
    this.#chosen = chosen;
  }

  /** Not `scrollIntoView`, which would move the page too. @param {HTMLElement} row */
  #reveal({ offsetTop, offsetHeight }) {
    const list = this.element;
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
  }
}
