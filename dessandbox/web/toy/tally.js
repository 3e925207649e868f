// How often each number of the selected classifiers is right, and so how often their vote fails.

import { box, count, element, range, setText, sum } from "../drawing/dom.js";
import { bitsOf, percent } from "./risks.js";

/** @import { Content, Weighed } from "./risks.js" */

export class Tally {
  #title = element("p", { class: "title" });
  #failing = element("p", { class: "wrong", role: "status" });
  #columns;

  /** @param {number} n */
  constructor(n) {
    this.#columns = range(n + 1).map((right) => {
      const [share, bar, label] = [element("span"), element("i"), element("b", {}, `${right}`)];
      return { share, bar, label, element: box("tally-column", box("tally-bar", share, bar), label) };
    });
    const bars = box("tally-bars", ...this.#columns.map((column) => column.element));
    this.element = box("tally", this.#title, bars, this.#failing);
  }

  /** @param {Content} content @param {Weighed} weighed @param {number} subset */
  show({ n, losses: [task] }, { chances, risks: [errors] }, subset) {
    const size = sum(bitsOf(subset, n));
    const shares = range(n + 1).map(() => 0);
    const fails = range(n + 1).map(() => false);
    chances.forEach((chance, outcome) => {
      const right = sum(bitsOf(subset & outcome, n));
      shares[right] += chance;
      fails[right] = task.table[subset * 2 ** n + outcome] > 0;
    });
    const tallest = Math.max(...shares) || 1;
    this.#columns.forEach((column, right) => {
      column.element.hidden = right > size;
      column.element.classList.toggle("failing", fails[right]);
      column.bar.style.setProperty("--height", `${shares[right] / tallest}`);
      setText(column.share, percent(shares[right]));
      setText(column.label, `${right} ${fails[right] ? "✗" : "✓"}`);
    });
    setText(this.#title, `How many of the ${count(size, "voter")} are right?`);
    setText(this.#failing, `✗ The vote fails ${percent(errors[subset])} of the time.`);
  }
}
