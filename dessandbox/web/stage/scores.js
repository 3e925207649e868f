// The numbers beside the sliders: the scores on the test rows, and a search's objective.

import { box, count, dropdown, element, setText, sum } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { explained, setExplained, term } from "../drawing/terms.js";
import { MARKS } from "./lookup.js";

/** @import { Actions, RenderState, Score } from "../types.js" */

/** How many test rows only the first gets right. @param {Score} own @param {Score} other */
function wins(own, other) {
  return sum(own.wrong.map((wrong, row) => Number(!wrong && other.wrong[row])));
}

export class Scores {
  #figures = box("row");
  #built = "";
  /** @type {ReturnType<typeof dropdown> | undefined} */
  #measure;
  #rows = element("span");
  #caption = box("caption", this.#rows);
  element = inLayer("scores", box("scores", this.#figures, this.#caption));

  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
  }

  /** @param {RenderState} state */
  update({ view, sides, info, get }) {
    if (!this.#measure) {
      const choose = (/** @type {string} */ measure) => this.actions.send("set", { changes: { measure } });
      this.#measure = dropdown("Measure", Object.entries(view.options.measure), choose);
      this.#caption.prepend(this.#measure.select);
    }
    const [{ select }, fixed] = [this.#measure, view.hidden.includes("measure")];
    const built = JSON.stringify([view.methods.map(({ name }) => name), view.baselines, view.measure, fixed]);
    if (built !== this.#built) {
      this.#built = built;
      Object.assign(select, { value: view.measure.id, hidden: fixed });
      const own = view.methods.map(({ name, about }, side) => [sides[1] ? `${MARKS[side]} ` : "", term(name, about)]);
      const names = [...own, ...view.baselines.map(([name]) => explained(name))];
      const figure = (/** @type {(Node | string)[]} */ name, /** @type {number} */ at) =>
        box(at < own.length ? "figure own" : "figure", element("span", {}, ...name), element("b"));
      this.#figures.replaceChildren(...names.map(figure));
    }
    const scores = [...sides.map(({ score }) => score), ...view.baselines.map(([, key]) => get(key))];
    this.#figures.querySelectorAll("b").forEach((number, at) => {
      const score = /** @type {Score | undefined} */ (scores[at]);
      setText(number, score?.text ?? "…");
      number.parentElement?.style.setProperty("--share", `${view.measure.share ? (score?.value ?? 0) : 0}`);
    });
    const [first, second] = sides.map(({ score }) => score);
    const rows = `${fixed ? view.options.measure[view.measure.id] : ""} on ${count(info.codes.test.length, "test row")}`;
    const duel = first && second ? `: ① wins ${wins(first, second)}, ② wins ${wins(second, first)}` : "";
    setExplained(this.#rows, rows + duel);
    this.#rows.classList.toggle("duel", duel !== "");
  }
}

export class Equation {
  #numbers = Array.from({ length: 5 }, () => element("b"));
  element = inLayer("equation", box("equation"));

  constructor() {
    const [w, accuracy, rest, diversity, objective] = this.#numbers;
    const part = (/** @type {(Node | string)[]} */ ...parts) => element("span", {}, ...parts);
    this.element.title = "Equation 2 of the paper";
    this.element.append(
      part(w, " × ", accuracy, ...explained(" local accuracy ")),
      part("+ ", rest, " × ", diversity, ...explained(" diversity ")),
      part("= ", objective, ...explained(" objective")),
    );
  }

  /** @param {RenderState} state */
  update({ answer, settings }) {
    const w = Number(settings.w);
    const last = (/** @type {string} */ name) => answer?.lists[name].at(-1)?.toFixed(3) ?? "…";
    [w.toFixed(2), last("accuracy"), (1 - w).toFixed(2), last("diversity"), last("objective")].forEach((text, at) => {
      setText(this.#numbers[at], text);
    });
  }
}
