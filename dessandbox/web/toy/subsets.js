// The expected loss of every subset, as a row of bars for each loss. Pointing at a column shows that subset's losses.

import { Canvas } from "../drawing/canvas.js";
import { box, clamp, element, range, sum } from "../drawing/dom.js";
import { bitsOf, namesOf } from "./risks.js";

/** @import { Content, Weighed } from "./risks.js" */
/** @import { Actions } from "./toy.js" */

const ABOUT = "The expected loss of every subset. ★ marks the lowest. Point at one to see its losses above.";
const LABELS = 5.2; // the room for the losses' names, in em

export class SubsetBars {
  /** @type {[Content, Weighed] | undefined} */
  #shown;
  #canvas = new Canvas(() => this.#shown && this.show(...this.#shown));
  #cursor = box("pointed-subset");
  #input = element("input", { type: "range", min: "0", "aria-label": "Subset", style: `left:${LABELS}em` });
  element = box("subsets", element("p", { class: "caption" }, ABOUT));

  /** @param {number} n @param {Actions} actions */
  constructor(n, actions) {
    const input = this.#input;
    const sizeOf = (/** @type {number} */ subset) => sum(bitsOf(subset, n));
    this.order = range(2 ** n).sort((a, b) => sizeOf(a) - sizeOf(b) || b - a);
    this.names = this.order.map((subset) => namesOf(subset, n).replaceAll(",", ""));
    this.bySize = range(n + 1).map((size) => range(2 ** n).filter((place) => sizeOf(this.order[place]) === size));
    input.max = `${this.order.length - 1}`;
    input.addEventListener("input", () => actions.preview({ subset: this.order[input.valueAsNumber] }));
    input.addEventListener("change", () => actions.commit({ subset: this.order[input.valueAsNumber] }));
    // The slider is for the keyboard. The pointer has whole columns, which a slider's stops would not match.
    const columns = element("div", { class: "columns", style: `left:${LABELS}em` }, this.#cursor);
    const under = (/** @type {MouseEvent} */ { clientX }) => {
      const { left, width } = columns.getBoundingClientRect();
      return this.order[clamp(Math.floor(((clientX - left) / width) * 2 ** n), 0, 2 ** n - 1)];
    };
    columns.addEventListener("pointermove", (event) => actions.pointAt(under(event)));
    columns.addEventListener("pointerleave", () => actions.pointAt(null));
    columns.addEventListener("click", (event) => actions.commit({ subset: under(event) }));
    this.element.append(box("bars", this.#canvas.element, input, columns));
  }

  /** @param {number} subset @param {number} n */
  mark(subset, n) {
    const [place, width] = [this.order.indexOf(subset), 100 / this.order.length];
    this.#cursor.style.cssText = `left:${place * width}%;width:${width}%`;
    Object.assign(this.#input, { value: place, ariaValueText: namesOf(subset, n) });
  }

  /** @param {Content} content @param {Weighed} weighed */
  show(content, weighed) {
    this.#shown = [content, weighed];
    const [canvas, { order, names }, { losses }] = [this.#canvas, this, content];
    if (!canvas.begin()) return;
    const { em, colours } = canvas;
    const left = LABELS * em;
    const [pitch, height] = [(canvas.width - left) / order.length, (canvas.height - 1.3 * em) / losses.length];
    losses.forEach(({ name }, at) => {
      const bottom = (at + 1) * height;
      canvas.write(name.replace(" loss", ""), 0, bottom - height / 2, { colour: colours.ink });
      order.forEach((subset, place) => {
        const bar = weighed.risks[at][subset] * (height - 3);
        canvas.fill(colours.soft, 0.45, left + (place + 0.1) * pitch, bottom - bar, 0.8 * pitch, bar);
      });
      canvas.fill(colours.line, 1, left, bottom, canvas.width, 1);
      for (const subset of weighed.best[at]) {
        canvas.mark(
          "star",
          left + (order.indexOf(subset) + 0.5) * pitch,
          bottom - height / 2,
          0.5 * em,
          colours.accent,
        );
      }
    });
    const y = canvas.height - 0.5 * em;
    const fit = names.every((name) => canvas.measure(name) < pitch);
    canvas.write(fit ? "Selected" : "Size", 0, y);
    for (const [size, places] of this.bySize.entries()) {
      const [x, room] = [left + places[0] * pitch, places.length * pitch];
      canvas.fill(colours.line, 1, x, 0, 1, canvas.height);
      if (!fit && room > 0.7 * em) canvas.write(`${size}`, x + room / 2, y, { align: "center" });
      for (const place of fit ? places : [])
        canvas.write(names[place], left + (place + 0.5) * pitch, y, { align: "center" });
    }
  }
}
