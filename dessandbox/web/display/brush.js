// Drawing and erasing on the pinned picture, by mouse, finger or keyboard. The strokes are an edit of its pixels.

import { box, button, clamp, element, setText } from "../drawing/dom.js";
import { DISPLAY, editedPicture, readEdit, SHADES, shownRow } from "./rows.js";

/** @import { Actions, Point, RenderState } from "../types.js" */
/** @import { DisplayFrame, Pixels } from "./rows.js" */

const LEAST_RADIUS = 0.85; // in the picture's pixels
const RADIUS_SHARE = 1 / 20; // of its longer side
const LEVELS = 10; // of ink that a stroke can leave, so that the link stays short
const KEY_DELAY = 400; // a run of key presses is one change
const KEYS = "Arrow keys move the pen, Space draws or erases there, and Shift with an arrow does both.";
const FULL = "A link has no room for more changes.";
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Map<number, number>} edits */
function editText(edits) {
  const sorted = [...edits].sort(([one], [other]) => one - other);
  return sorted.map(([feature, value]) => `${feature}:${value}`).join(",");
}

/** @param {Point} point @param {Point} from @param {Point} to */
function distanceToSegment([x, y], from, to) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const along = clamp(((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return Math.hypot(x - from[0] - along * dx, y - from[1] - along * dy);
}

export class Brush {
  /** @type {RenderState | undefined} */
  #state;
  /** The edit so far, while the pen is down. @type {string | undefined} */
  #stroke;
  /** Where the pen is, in the picture's pixels. @type {Point} */
  #at = [0.5, 0.5];
  #isErasing = false;
  #isOn = false;
  #cursor = box("pen");
  #modes = [button("Draw", () => this.#choose(false)), button("Erase", () => this.#choose(true))];
  #message = element("p", { class: "caption", role: "status" });
  #clear = button("Clear", () => this.#finish(this.#changed(() => 0)));
  #undo = button("Undo", () => this.#finish(""), { title: "Go back to the test row" });
  element = box("brush", box("switch", ...this.#modes), this.#clear, this.#undo, this.#message);

  /** @param {HTMLElement} pad It is as large as the picture. @param {Actions} actions @param {() => void} redraw */
  constructor(pad, actions, redraw) {
    this.pad = pad;
    this.actions = actions;
    this.redraw = redraw;
    this.#choose(false);
    pad.append(this.#cursor);
    pad.addEventListener("pointerdown", (event) => {
      if (!this.#isOn || !event.isPrimary || event.button !== 0) return;
      pad.setPointerCapture(event.pointerId);
      this.#at = this.#pointOf(event);
      this.#stroke = this.#edit;
      this.#drag(event);
    });
    pad.addEventListener("pointermove", (event) => event.isPrimary && this.#drag(event));
    pad.addEventListener("lostpointercapture", () => this.#stroke !== undefined && this.#finish(this.#stroke));
    pad.addEventListener("keydown", (event) => this.#isOn && this.#press(event));
  }

  get #edit() {
    return this.#stroke ?? this.#state?.settings.edit ?? "";
  }

  /** The picture under the pen, which is ahead of the answers. Nothing while the pen is up. */
  get drawn() {
    return this.#stroke === undefined ? undefined : this.#picture();
  }

  #picture() {
    return this.#state && editedPicture(this.#state, Number(this.#state.settings.row), readEdit(this.#edit));
  }

  /** @param {RenderState} state @param {boolean} isOn */
  update(state, isOn) {
    this.#state = state;
    this.#undo.ariaDisabled = `${!state.settings.edit}`;
    this.element.hidden = !isOn;
    if (isOn === this.#isOn) return;
    this.#isOn = isOn;
    this.pad.classList.toggle("sketching", isOn);
    this.pad.role = isOn ? "application" : "img";
    this.pad.title = isOn ? KEYS : "";
    if (isOn) this.pad.tabIndex = 0;
    else this.pad.removeAttribute("tabindex");
  }

  /** @param {boolean} isErasing */
  #choose(isErasing) {
    this.#isErasing = isErasing;
    this.#modes.forEach((mode, at) => {
      mode.ariaPressed = `${at === Number(isErasing)}`;
    });
  }

  /** @param {PointerEvent} event @returns {Point} */
  #pointOf({ clientX, clientY }) {
    const { left, top, width } = this.pad.getBoundingClientRect();
    const scale = (this.#picture()?.width ?? 1) / width;
    return [(clientX - left) * scale, (clientY - top) * scale];
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    if (this.#stroke === undefined) return;
    const [before, from] = [this.#stroke, this.#at];
    this.#at = this.#pointOf(event);
    this.#stroke = this.#withLine(from, this.#at);
    if (this.#stroke === before) return;
    this.redraw();
    this.actions.tryEdit(this.#stroke);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [picture, step] = [this.#picture(), ARROWS[event.key]];
    const isDab = event.key === " " || event.key === "Enter";
    if (!picture || event.altKey || event.ctrlKey || event.metaKey) return;
    if (!step && !isDab && event.key !== "Escape") return;
    event.preventDefault();
    const moved = (/** @type {Point} */ [right, down]) =>
      /** @type {Point} */ ([
        clamp(Math.floor(this.#at[0]) + right, 0, picture.width - 1) + 0.5,
        clamp(Math.floor(this.#at[1]) + down, 0, picture.height - 1) + 0.5,
      ]);
    const [from, to] = [moved([0, 0]), moved(step ?? [0, 0])];
    this.#at = to;
    const shares = { left: to[0] / picture.width, top: to[1] / picture.height, width: 1 / picture.width };
    for (const [side, share] of Object.entries(shares)) this.#cursor.style.setProperty(side, `${100 * share}%`);
    if (event.key === "Escape") this.#finish("");
    else if (isDab || event.shiftKey) this.#finish(this.#withLine(from, to), KEY_DELAY);
  }

  /** The edit after a line with soft edges. @param {Point} from @param {Point} to */
  #withLine(from, to) {
    return this.#changed((ink, centre, { height, width }) => {
      const radius = Math.max(LEAST_RADIUS, RADIUS_SHARE * Math.max(height, width));
      const cover = clamp(radius + 0.5 - distanceToSegment(centre, from, to), 0, 1);
      const level = Math.round(LEVELS * (this.#isErasing ? 1 - cover : cover)) / LEVELS;
      return this.#isErasing ? Math.min(ink, level) : Math.max(ink, level);
    });
  }

  /**
   * The edit that gives each pixel its new ink, from 0 to 1. It stays as it is if a link could not hold that.
   * @param {(ink: number, centre: Point, picture: Pixels) => number} newInk
   */
  #changed(newInk) {
    const [state, edits] = [this.#state, readEdit(this.#edit)];
    const original = state && shownRow(state, "test", Number(state.settings.row));
    if (typeof original !== "object" || state?.view.display?.kind !== "picture") return this.#edit;
    const { features } = /** @type {DisplayFrame} */ (state.get(DISPLAY));
    original.shades.forEach((shade, pixel) => {
      const before = edits.get(features[pixel]) ?? shade / SHADES;
      const after = newInk(
        before,
        [(pixel % original.width) + 0.5, Math.floor(pixel / original.width) + 0.5],
        original,
      );
      if (after === shade / SHADES) edits.delete(features[pixel]);
      else if (after !== before) edits.set(features[pixel], after);
    });
    const text = editText(edits);
    const fits = text.length <= state.view.display.editLength;
    setText(this.#message, fits ? "" : FULL);
    return fits ? text : this.#edit;
  }

  /** @param {string} edit */
  #finish(edit, delay = 0) {
    this.#stroke = undefined;
    // The next key press may come before the stage is drawn again.
    if (this.#state) this.#state = { ...this.#state, settings: { ...this.#state.settings, edit } };
    this.actions.tryEdit(undefined);
    this.actions.commit({ edit }, delay);
  }
}
