// The instance itself, large: a text, or a picture with the selected members' windows lit on it.

import { Canvas } from "../drawing/canvas.js";
import { box, element, setText } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { Brush } from "./brush.js";
import { paintPixels, shownInstance } from "./rows.js";
import { drawWindows } from "./windows.js";

/** @import { Actions, RenderState } from "../types.js" */

/** The type is smaller from each of these numbers of characters on. */
const LENGTHS = [100, 200];

export class ShownInstance {
  /** @type {RenderState | undefined} */
  #state;
  #text = element("p", { class: "large-text", dir: "auto" });
  #ink = element("canvas", { class: "ink" });
  #overlay = new Canvas(() => this.#draw());
  #pad = element("div", { class: "pad", role: "img", "aria-label": "The instance's picture" });
  #frame = box("large-picture", this.#pad);
  element = inLayer("display", box("shown"));

  /** @param {Actions} actions @param {boolean} saved A saved page or a site has no answers for a new picture. */
  constructor(actions, saved) {
    this.saved = saved;
    this.#pad.append(this.#ink, this.#overlay.element);
    this.brush = new Brush(this.#pad, actions, () => this.#draw());
    this.element.append(this.#text, this.#frame, this.brush.element);
  }

  /** @param {RenderState} state */
  update(state) {
    const { display } = state.view;
    this.#state = state;
    this.element.hidden = !display;
    this.#text.hidden = display?.kind !== "text";
    this.#frame.hidden = display?.kind !== "picture";
    this.brush.update(state, display?.kind === "picture" && display.editLength > 0 && !this.saved);
    if (display?.kind === "picture") this.#pad.style.setProperty("--aspect", `${display.width / display.height}`);
    if (display) this.#draw();
  }

  #draw() {
    const state = this.#state;
    const shown = state && (this.brush.drawn ?? shownInstance(state));
    if (typeof shown === "string") {
      setText(this.#text, shown);
      this.#text.dataset.length = `${LENGTHS.filter((length) => shown.length >= length).length}`;
    } else if (state && shown) {
      paintPixels(this.#ink, shown);
      if (this.#overlay.begin()) drawWindows(this.#overlay, state);
    }
  }
}
