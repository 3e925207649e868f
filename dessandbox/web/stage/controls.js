// The method's sliders and switches. A slider shows its values while it is dragged, and commits on release.

import { Canvas } from "../drawing/canvas.js";
import { box, button, element, setText } from "../drawing/dom.js";
import { specOf } from "./lookup.js";

/** @import { Actions, Control, RenderState, Score } from "../types.js" */

const KEY_DELAY = 400;
const THUMB_PIXELS = 16;
const LEAST_SPAN = 0.1; // of accuracy, or the curve would blow chance up into a peak
const CURVE = "The curve is the test accuracy at each value. To choose a value, use the cross-validated sweep instead.";

class Slider {
  /** @type {(number | undefined)[]} */
  #curve = [];
  #canvas = new Canvas(() => this.#draw(), { title: CURVE });
  #value = element("b");
  #marks = box("marks");
  #view = {};

  /** @param {Control} control @param {Actions} actions */
  constructor(control, actions) {
    this.control = control;
    const input = element("input", { type: "range", min: "0", "aria-label": control.label });
    this.input = input;
    let [byKey, scrolling] = [false, false];
    const chosen = () => ({ [`param.${control.name}`]: this.control.options[input.valueAsNumber].value });
    const release = () => {
      if (this.moved) actions.commit(chosen(), byKey ? KEY_DELAY : 0);
      this.moved = false;
    };
    this.moved = false;
    input.addEventListener("keydown", () => {
      [byKey, scrolling] = [true, false];
    });
    input.addEventListener("pointerdown", () => {
      [byKey, scrolling] = [false, false];
    });
    // A finger moves the thumb as it lands, before the browser knows that it means to scroll.
    input.addEventListener("pointercancel", () => {
      [this.moved, scrolling] = [false, true];
      actions.withdraw();
    });
    input.addEventListener("touchend", () => {
      scrolling = false;
    });
    input.addEventListener("input", () => {
      if (scrolling) return;
      this.moved = true;
      actions.preview(chosen());
    });
    // A drag that ends where it began fires no change.
    for (const type of ["change", "pointerup"]) input.addEventListener(type, release);
    const head = element(
      "div",
      { class: "head", title: control.help },
      element("span", {}, control.label),
      this.#value,
    );
    const [low, high] = control.ends.map((end) => element("span", { class: "end" }, end));
    const track = box("track", this.#canvas.element, input, this.#marks);
    this.element = box("slider", head, low ? box("between", low, track, high) : track);
  }

  /** @param {RenderState} state @param {Control} control */
  update({ view, settings, get }, control) {
    const name = `param.${control.name}`;
    if (!this.moved) this.control = control;
    const { options } = this.control;
    this.input.max = `${options.length - 1}`;
    this.input.value = `${options.findIndex(({ value }) => value === settings[name])}`;
    const label = options.find(({ value }) => value === settings[name])?.label ?? settings[name];
    this.input.setAttribute("aria-valuetext", label);
    setText(this.#value, label);
    const mark = (/** @type {string} */ text, /** @type {number} */ at) =>
      element(
        "span",
        { style: `left:${(100 * at) / (options.length - 1)}%`, class: 2 * at < options.length ? "early" : "" },
        text,
      );
    this.#marks.replaceChildren(...options.flatMap((option, at) => (option.mark ? [mark(option.mark, at)] : [])));
    this.#curve = options.map(({ value }) => {
      /** @type {Score | undefined} */
      const score = get(`score|${specOf(view, { ...settings, [name]: value })}`);
      return score?.accuracy;
    });
    if (view !== this.#view) this.#canvas.readStyle();
    this.#view = view;
    this.#draw();
  }

  #draw() {
    const [canvas, curve] = [this.#canvas, this.#curve];
    const known = [...curve.keys()].filter((at) => curve[at] !== undefined);
    if (!canvas.begin() || known.length < 2) return;
    const heights = known.map((at) => curve[at] ?? 0);
    const top = Math.max(...heights);
    const span = Math.max(top - Math.min(...heights), LEAST_SPAN);
    const x = (/** @type {number} */ at) =>
      THUMB_PIXELS / 2 + ((canvas.width - THUMB_PIXELS) * at) / (curve.length - 1);
    const y = (/** @type {number} */ at) => 3 + ((canvas.height - 9) * (top - (curve[at] ?? 0))) / span;
    const { pen, colours } = canvas;
    pen.beginPath();
    for (const at of known) pen.lineTo(x(at), y(at));
    canvas.stroke(colours.accent, 1.5, 0.8);
    pen.lineTo(x(known[known.length - 1]), canvas.height);
    pen.lineTo(x(known[0]), canvas.height);
    Object.assign(pen, { fillStyle: colours.accent, globalAlpha: 0.13 });
    pen.fill();
    const here = this.input.valueAsNumber;
    if (known.includes(here)) canvas.fill(colours.accent, 1, x(here) - 1, y(here), 2, canvas.height);
  }
}

class Switch {
  /** @param {Control} control @param {Actions} actions */
  constructor({ name, label, help, options }, actions) {
    this.buttons = options.map((option) =>
      button(option.label, () => actions.commit({ [`param.${name}`]: option.value })),
    );
    const group = element("div", { class: "switch", role: "group", "aria-label": label }, ...this.buttons);
    this.element = box("choice", element("div", { class: "head", title: help }, label), group);
  }

  /** @param {RenderState} state @param {Control} control */
  update({ settings }, { name, options }) {
    options.forEach(({ value }, at) => {
      this.buttons[at].setAttribute("aria-pressed", `${value === settings[`param.${name}`]}`);
    });
  }
}

export class Controls {
  /** @type {(Slider | Switch)[]} */
  #shown = [];
  #names = "";
  #row = box("row");
  #caption = element("p", { class: "caption", title: CURVE }, "Curve: test accuracy (not for choosing)");
  element = box("controls", this.#row, this.#caption);

  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
  }

  /** @param {RenderState} state */
  update(state) {
    const { controls, method } = state.view;
    const names = [method.id, ...controls.map(({ name }) => name)].join();
    if (names !== this.#names) {
      this.#names = names;
      this.#shown = controls.map((control) => new (control.slider ? Slider : Switch)(control, this.actions));
      this.#row.replaceChildren(...this.#shown.map((shown) => shown.element));
      this.#caption.hidden = !controls.some(({ slider }) => slider);
      this.element.style.setProperty("--count", `${controls.length}`);
    }
    controls.forEach((control, at) => {
      this.#shown[at].update(state, control);
    });
  }
}
