// The numbers above the picture: the test accuracy, and a search's objective.

import { box, count, element, setText, sum } from "../drawing/dom.js";

/** @import { RenderState } from "../types.js" */

/** @param {string} name @param {string} value */
function figure(name, value) {
  return box("figure", element("span", { title: name }, name), element("b", {}, value));
}

export class Scores {
  element = box("scores");

  /** @param {RenderState} state */
  update({ view, score, cast, get }) {
    const rows = `Accuracy on ${count(cast.codes.test.length, "test row")}`;
    const [fixed, broken] = ["fixed", "broken"].map((kind) => (score ? sum(score.found[kind]) : "…"));
    const own = figure(view.layout === "explore" ? view.method.name : "Test accuracy", score?.text ?? "…");
    const beside = view.baselines.map(([name, key]) => figure(name, /** @type {any} */ (get(key))?.text ?? "…"));
    const figures = box("row", own, ...beside);
    const caption = view.layout === "explore" ? `${rows}. It fixes ${fixed} and breaks ${broken}.` : "";
    this.element.replaceChildren(figures, element("p", { class: "caption" }, caption));
  }
}

export class Equation {
  #numbers = Array.from({ length: 5 }, () => element("b"));
  element = box("equation");

  constructor() {
    const [w, accuracy, rest, diversity, objective] = this.#numbers;
    const term = (/** @type {(Node | string)[]} */ ...parts) => element("span", {}, ...parts);
    this.element.title = "Equation 2 of the paper";
    this.element.append(
      term(w, " × ", accuracy, " local accuracy "),
      term("+ ", rest, " × ", diversity, " diversity "),
      term("= ", objective, " objective"),
    );
  }

  /** @param {RenderState} state */
  update({ answer, settings }) {
    const w = Number(settings["param.w"]);
    const last = (/** @type {string} */ name) => answer?.lists[name].at(-1)?.toFixed(3) ?? "…";
    [w.toFixed(2), last("accuracy"), (1 - w).toFixed(2), last("diversity"), last("objective")].forEach((text, at) => {
      setText(this.#numbers[at], text);
    });
  }
}
