// The four losses in words, each with the subsets that minimize it.

import { box, button, element, range, setText } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { term } from "../drawing/terms.js";
import { bitsOf, namesOf, percent } from "./risks.js";

/** @import { Content, Loss, Weighed } from "./risks.js" */
/** @import { Actions } from "./toy.js" */

const MOST_SHOWN = 2;

export class LossCard {
  /** @type {number[]} */
  #best = [];
  #cost = element("p", { class: "cost" });
  #ties = element("p", { class: "caption" });
  #choices;

  /** @param {Loss} loss @param {number} n @param {Actions} actions */
  constructor({ name, counts, picks, formula }, n, actions) {
    this.#choices = range(MOST_SHOWN).map((at) => {
      const made = button("", () => actions.commit({ subset: this.#best[at] }), { class: "minimizer" });
      made.append(...range(n).map(() => element("i")));
      made.addEventListener("pointerenter", () => actions.pointAt(this.#best[at]));
      made.addEventListener("pointerleave", () => actions.pointAt(null));
      return made;
    });
    this.element = box(
      "loss",
      element("p", { class: "named-loss" }, element("b", {}, name), " ", inLayer("notes", term("formula", formula))),
      element("p", {}, counts),
      element("p", { class: "caption" }, inLayer("reason", element("span", {}, picks))),
      box("choices", ...this.#choices, this.#ties),
      this.#cost,
    );
  }

  /**
   * Returns whether one of its minimizers is the best vote.
   * @param {Content} content @param {Weighed} weighed @param {number} at
   */
  show({ n, tolerance }, { best, risks: [errors] }, at) {
    const own = best[at];
    this.#best = own;
    this.#choices.forEach((choice, place) => {
      choice.style.visibility = place < own.length ? "" : "hidden";
      if (place >= own.length) return;
      choice.ariaLabel = namesOf(own[place], n);
      bitsOf(own[place], n).forEach((bit, member) => {
        setText(choice.children[member], bit ? `c${member + 1}` : "·");
        choice.children[member].className = bit ? "on" : "";
      });
    });
    setText(this.#ties, own.length > 1 ? `${own.length} subsets tie.` : "\u00a0");
    const [least, most] = [own[0], own[own.length - 1]].map((subset) => errors[subset]);
    const span = most - least < 0.01 ? percent(least) : `${Math.round(100 * least)}–${percent(most, 0)}`;
    const finds = least <= errors[best[0][0]] + tolerance;
    setText(this.#cost, `${finds ? "✓" : "✗"} Vote fails ${span}`);
    this.#cost.className = finds ? "cost right" : "cost wrong";
    return finds;
  }
}
