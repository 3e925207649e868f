// A map of a plane. It draws the layers that it is given, and reports gestures in the plane's coordinates.

import { Canvas } from "../drawing/canvas.js";
import { box, clamp, element, setText } from "../drawing/dom.js";
import { fadeFrom, inLayer } from "../drawing/layering.js";
import { explained } from "../drawing/terms.js";

/** @import { Extent, Numbers, Point } from "../types.js" */
/** @typedef {{glyph: string, colour: string, name: string}} Key */
/** @typedef {{draw: (canvas: Canvas, map: PlaneMap) => void, keys?: Key[]}} Layer */

/**
 * "move" is a hovering mouse, "drag" a move with the button down, and "pick" a release or a tap. A finger drags only
 * the handle, and elsewhere scrolls the page. "step" is an arrow key, with the direction as its point. "back" is Escape.
 * @typedef {{type: "move" | "drag" | "pick" | "step", point: Point, touch: boolean} | {type: "leave" | "back"}} Gesture
 */

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
export const TAP_PIXELS = 10;

export class PlaneMap {
  /** @type {Extent | undefined} */
  extent;
  /** @type {Layer[]} */
  #still = [];
  /** @type {Layer[]} */
  #moving = [];
  #keys = "";
  #hasTicks = true;
  /** A map on which nothing can be moved leaves the arrow keys to the page. */
  takesKeys = true;
  #axes = new Canvas(() => this.#drawAxes());
  #under = new Canvas(() => this.draw(this.#still));
  #over = new Canvas(() => this.drawMoving(this.#moving));
  #handle = box("handle");
  #tip = box("tip");
  #legend = inLayer("legend", box("legend"));
  #remark = box("remark");
  area = element("div", { class: "area", role: "application", "aria-label": "Map", tabindex: "0" });
  plot = box("plot", this.#axes.element, this.area);
  element = box("map", this.#legend, this.plot);

  /** @param {(gesture: Gesture) => void} report */
  constructor(report) {
    this.area.append(this.#under.element, this.#over.element, this.#handle, this.#tip, this.#remark);
    this.#listen(report);
  }

  /** Whether the visitor can draw on the map. A press then starts a "drag" at once, also with a finger. */
  get sketching() {
    return this.area.classList.contains("sketching");
  }

  set sketching(on) {
    this.area.classList.toggle("sketching", on);
  }

  /** @param {Extent} extent */
  setExtent(extent, hasTicks = true) {
    [this.extent, this.#hasTicks] = [extent, hasTicks];
    this.#axes.readStyle();
    const { em } = this.#axes;
    const widest = Math.max(0, ...extent.axes[1].ticks.map(([, text]) => this.#axes.measure(text)));
    const left = 1.3 * em + (widest ? Math.min(widest, 6 * em) + 6 : 0);
    const bottom = (extent.axes[0].ticks.length ? 2.3 : 1.3) * em;
    this.area.style.inset = hasTicks ? `0 1px ${Math.round(bottom)}px ${Math.round(left)}px` : "1px";
    this.#drawAxes();
  }

  get width() {
    return this.#under.width;
  }

  get height() {
    return this.#under.height;
  }

  /** From the plane to pixels. @param {number} value */
  x(value) {
    return this.#share(value, 0) * this.width;
  }

  /** @param {number} value */
  y(value) {
    return (1 - this.#share(value, 1)) * this.height;
  }

  /** The pixel of one point in a flat list. @param {ArrayLike<number>} points @returns {Point} */
  pixelOf(points, index = 0) {
    return [this.x(points[2 * index]), this.y(points[2 * index + 1])];
  }

  /** @param {number} value @param {number} axis */
  #share(value, axis) {
    return this.extent ? (value - this.extent.low[axis]) / (this.extent.high[axis] - this.extent.low[axis]) : 0;
  }

  /** Which of `points` is nearest on screen, and how many pixels away. @param {Numbers} points @param {Point} to */
  nearest(points, to) {
    const [x, y] = [this.x(to[0]), this.y(to[1])];
    let [index, least] = [-1, Number.POSITIVE_INFINITY];
    for (let i = 0; 2 * i < points.length; i++) {
      const square = (this.x(points[2 * i]) - x) ** 2 + (this.y(points[2 * i + 1]) - y) ** 2;
      if (square < least) [index, least] = [i, square];
    }
    return { index, pixels: Math.sqrt(least) };
  }

  /** How many pixels a point lies from a line, which breaks at NaN. @param {Numbers} line @param {Point} to */
  distance(line, to) {
    const [x, y] = [this.x(to[0]), this.y(to[1])];
    let least = Number.POSITIVE_INFINITY;
    for (let i = 2; i < line.length; i += 2) {
      const [fromX, fromY] = [this.x(line[i - 2]), this.y(line[i - 1])];
      const [across, down] = [this.x(line[i]) - fromX, this.y(line[i + 1]) - fromY];
      const along = clamp(((x - fromX) * across + (y - fromY) * down) / (across ** 2 + down ** 2), 0, 1);
      const pixels = Math.hypot(fromX + along * across - x, fromY + along * down - y);
      if (pixels < least) least = pixels;
    }
    return least;
  }

  /** The layers that stay while the pointer moves. @param {Layer[]} layers */
  draw(layers) {
    this.#still = layers;
    this.#paint(this.#under, layers);
  }

  /** The layers on top, which are cheap to draw again. @param {Layer[]} layers */
  drawMoving(layers) {
    this.#moving = layers;
    this.#paint(this.#over, layers);
  }

  /** Lets whatever is drawn next appear gradually. */
  fade() {
    fadeFrom([this.#under.element, this.#over.element], this.#under.colours.paper);
  }

  /** Places the handle by which a finger drags the instance, if there is one. @param {Point | undefined} point */
  setHandle(point) {
    this.#handle.style.display = point ? "block" : "none";
    if (!point) return;
    const [left, bottom] = point.map((value, axis) => `${100 * clamp(this.#share(value, axis), 0, 1)}%`);
    Object.assign(this.#handle.style, { left, bottom });
  }

  /** Shows a tooltip beside a point. An empty text hides it. @param {string} text @param {Point} [point] */
  tip(text, point) {
    setText(this.#tip, text);
    if (!text || !point) return;
    const [across, y] = [this.#share(point[0], 0), this.y(point[1])];
    const lift = y < 70 ? "20px" : "calc(-100% - 16px)";
    this.#tip.style.transform = `translate(calc(${across * this.width}px - ${100 * across}%), calc(${y}px + ${lift}))`;
  }

  /** Shows a note in the map's corner. An empty text hides it. @param {string} text */
  remark(text) {
    setText(this.#remark, text);
  }

  /** @param {Canvas} canvas @param {Layer[]} layers */
  #paint(canvas, layers) {
    const keys = [...this.#still, ...this.#moving].flatMap((layer) => layer.keys ?? []);
    if (JSON.stringify(keys) !== this.#keys) {
      this.#keys = JSON.stringify(keys);
      const entry = (/** @type {Key} */ key) =>
        element("span", {}, element("b", { style: `color:${key.colour}` }, key.glyph), ...explained(key.name));
      this.#legend.replaceChildren(...keys.map(entry));
    }
    if (this.extent && this.width && canvas.begin()) for (const layer of layers) layer.draw(canvas, this);
  }

  #drawAxes() {
    const canvas = this.#axes;
    if (!this.extent || !canvas.begin() || !this.#hasTicks) return;
    const [across, up] = this.extent.axes;
    const { offsetLeft: left, offsetWidth: width, offsetHeight: height } = this.area;
    const room = width / across.ticks.length - 4;
    const skip = (/** @type {number} */ pixels, /** @type {number} */ needed) => Math.ceil(needed / pixels);
    across.ticks.forEach(([at, text], i) => {
      const every = skip(room + 4, 2.5 * canvas.em);
      const half = Math.min(canvas.measure(text), room * every) / 2;
      const x = Math.min(left + this.#share(at, 0) * width, canvas.width - half);
      if (i % every === 0) canvas.write(text, x, height + 0.7 * canvas.em, { align: "center", room: room * every });
    });
    up.ticks.forEach(([at, text], i) => {
      const y = Math.max((1 - this.#share(at, 1)) * height, canvas.em / 2);
      if (i % skip(height / up.ticks.length, canvas.em) === 0) {
        canvas.write(text, left - 5, y, { align: "right", room: 6 * canvas.em });
      }
    });
    canvas.write(across.title, left + width / 2, canvas.height - 0.55 * canvas.em, { align: "center", room: width });
    canvas.writeUp(up.title, 0.55 * canvas.em, height / 2, height);
  }

  /** @param {(gesture: Gesture) => void} report */
  #listen(report) {
    const { area } = this;
    /** @type {PointerEvent | undefined} */
    let down;
    let dragging = false;
    const tell = (/** @type {"move" | "drag" | "pick"} */ type, /** @type {PointerEvent} */ event) => {
      if (!this.extent) return;
      const { low, high } = this.extent;
      const { left, bottom, width, height } = area.getBoundingClientRect();
      const [x, y] = [(event.clientX - left) / width, (bottom - event.clientY) / height].map(
        (share, axis) => low[axis] + clamp(share, 0, 1) * (high[axis] - low[axis]),
      );
      report({ type, point: [x, y], touch: event.pointerType === "touch" });
    };
    area.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      down = event;
      dragging = this.sketching || event.pointerType === "mouse" || event.target === this.#handle;
      if (dragging) area.setPointerCapture(event.pointerId);
      if (this.sketching) tell("drag", event);
    });
    area.addEventListener("pointermove", (event) => {
      if (!event.isPrimary) return;
      if (down && dragging) tell("drag", event);
      else if (event.pointerType !== "touch") tell("move", event);
    });
    area.addEventListener("pointerup", (event) => {
      if (!event.isPrimary) return;
      if (down && (dragging || isTap(down, event))) tell("pick", event);
      down = undefined;
    });
    area.addEventListener("pointercancel", () => {
      down = undefined;
      report({ type: "leave" });
    });
    area.addEventListener("pointerleave", (event) => {
      if (event.pointerType !== "touch") report({ type: "leave" });
    });
    area.addEventListener("keydown", (event) => {
      if (!this.takesKeys || event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key in ARROWS) report({ type: "step", point: ARROWS[event.key], touch: false });
      else if (event.key === "Escape") report({ type: "back" });
      else return;
      event.preventDefault();
    });
  }
}

/** @param {PointerEvent} down @param {PointerEvent} up */
function isTap(down, up) {
  return Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) <= TAP_PIXELS;
}
