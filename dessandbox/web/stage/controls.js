// The method's sliders and switches. A slider shows its values while it is dragged, and commits on release.

import { Canvas } from "../drawing/canvas.js";
import { box, button, element, setText } from "../drawing/dom.js";
import { followSlider } from "../drawing/sliding.js";
import { term } from "../drawing/terms.js";
import { MARKS, scoreKey, specOf } from "./lookup.js";

/** @import { Actions, Control, RenderState, Score } from "../types.js" */

const KEY_DELAY = 400;
const THUMB_PIXELS = 16;
const SCALE_EM = 2.3; // the room for the scale's numbers, as in stage.css
const SCALE_STEP = 0.05;
const LEAST_SPAN = 0.1; // so that small, random differences do not look like a peak
const CURVE = "The curve is the score on the test rows at each value. To choose a value, use Compare's sweep instead.";

class Slider {
  /** @type {(number | null | undefined)[]} */
  curve = [];
  /** The bottom and top of the curve's axis. */
  scale = [0, 1];
  #percent = true;
  #canvas = new Canvas(() => this.draw(), { role: "img", "aria-label": CURVE });
  #value = element("b");
  #marks = box("marks");

  /** @param {Control} control @param {number} side @param {Actions} actions */
  constructor(control, side, actions) {
    this.control = control;
    this.side = side;
    const input = element("input", { type: "range", min: "0", "aria-label": control.label });
    this.input = input;
    const chosen = () => ({ [control.setting]: this.control.options[input.valueAsNumber].value });
    this.sliding = followSlider(input, {
      preview: () => actions.preview(chosen()),
      commit: (byKey) => actions.commit(chosen(), byKey ? KEY_DELAY : 0),
      withdraw: actions.withdraw,
    });
    const head = box("head", term(control.label, `${control.help} ${CURVE}`), this.#value);
    if (control.ends.length) head.append(element("span", { class: "end" }, control.ends.join(" to ")));
    this.element = box("slider", head, box("track", this.#canvas.element, input, this.#marks));
  }

  /** @param {RenderState} state @param {Control} control */
  update({ view, settings, get, shows }, control) {
    const name = control.setting;
    if (!this.sliding.isMoving) this.control = control;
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
    this.curve = options.map(({ value }) => {
      /** @type {Score | undefined} */
      const score = get(scoreKey(view, specOf(view, { ...settings, [name]: value }, this.side)));
      return shows("scores") ? score?.value : undefined;
    });
    this.#percent = view.measure.share;
    this.element.classList.toggle("without-curve", !shows("scores"));
  }

  draw() {
    const [canvas, curve] = [this.#canvas, this.curve];
    const known = [...curve.keys()].filter((at) => Number.isFinite(curve[at]));
    if (!canvas.begin() || !known.length) return;
    const { pen, colours, em } = canvas;
    const [bottom, top] = this.scale;
    const left = SCALE_EM * em + THUMB_PIXELS / 2;
    const x = (/** @type {number} */ at) => left + ((canvas.width - left - THUMB_PIXELS / 2) * at) / (curve.length - 1);
    const y = (/** @type {number} */ value) => 0.4 * em + ((canvas.height - 0.8 * em) * (top - value)) / (top - bottom);
    for (const level of [top, bottom]) {
      const text = this.#percent ? `${Math.round(100 * level)}%` : level.toFixed(2);
      canvas.write(text, left - 5, y(level), { align: "right", size: 0.8 });
      canvas.fill(colours.line, 1, left, y(level), x(curve.length - 1) - left, 1);
    }
    pen.beginPath();
    for (const at of known) pen.lineTo(x(at), y(curve[at] ?? 0));
    canvas.stroke(colours.accent, 1.5, 0.8);
    for (const at of known) {
      canvas.mark("circle", x(at), y(curve[at] ?? 0), at === this.input.valueAsNumber ? 4 : 1.5, colours.accent);
    }
  }
}

class Switch {
  /** @param {Control} control @param {Actions} actions */
  constructor({ setting, label, help, options }, actions) {
    this.name = setting;
    this.buttons = options.map(({ label, value }) => button(label, () => actions.commit({ [this.name]: value })));
    const group = element("div", { class: "switch", role: "group", "aria-label": label }, ...this.buttons);
    this.element = box("choice", box("head", term(label, help)), group);
  }

  /** @param {RenderState} state @param {Control} control */
  update({ settings }, { options }) {
    options.forEach(({ value }, at) => {
      this.buttons[at].setAttribute("aria-pressed", `${value === settings[this.name]}`);
    });
  }
}

export class Controls {
  /** @type {(Slider | Switch)[]} */
  #shown = [];
  #built = "";
  element = box("controls");

  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
  }

  /** @param {RenderState} state */
  update(state) {
    const { methods } = state.view;
    const all = methods.flatMap(({ id, controls }, side) =>
      controls.map((control) => {
        const label = methods[1] ? `${MARKS[side]} ${control.label}` : control.label;
        return { id, side, control: { ...control, label } };
      }),
    );
    const built = all.map(({ id, control }) => [id, control.label]).join();
    if (built !== this.#built) {
      this.#built = built;
      this.#shown = all.map(({ control, side }) =>
        control.slider ? new Slider(control, side, this.actions) : new Switch(control, this.actions),
      );
      this.element.replaceChildren(...this.#shown.map((shown) => shown.element));
      this.element.style.setProperty("--count", `${all.length}`);
    }
    all.forEach(({ control }, at) => {
      this.#shown[at].update(state, control);
    });
    // All curves share one scale, so that their heights can be compared.
    const sliders = this.#shown.filter((shown) => shown instanceof Slider);
    const values = sliders.flatMap(({ curve }) => curve.flatMap((value) => value ?? []));
    const top = Math.ceil(Math.max(...values) / SCALE_STEP - 1e-9) * SCALE_STEP;
    const bottom = Math.min(Math.floor(Math.min(...values) / SCALE_STEP) * SCALE_STEP, top - LEAST_SPAN);
    for (const slider of sliders) {
      slider.scale = [bottom, top];
      slider.draw();
    }
  }
}
