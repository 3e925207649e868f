// Turns a map's gestures into strokes, from a mouse, a finger or the keyboard.

import { clamp } from "../drawing/dom.js";
import { PlaneMap, TAP_PIXELS } from "./map.js";

/** @import { Gesture } from "./map.js" */
/** @import { Point } from "../types.js" */

const STEPS = 40;

/** Arrow keys move the `pointer`. Enter is a click there, and Space begins and ends a stroke. */
export class Stroke {
  /** The stroke that is being made. @type {Point[]} */
  path = [];
  /** @type {Point | undefined} */
  pointer;
  map = new PlaneMap((gesture) => this.#follow(gesture));

  /** @param {() => void} moved @param {(path: Point[]) => void} ended */
  constructor(moved, ended) {
    this.moved = moved;
    this.ended = ended;
    this.map.area.addEventListener("keydown", (event) => {
      if (!this.pointer || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      const begins = event.key === " " && !this.path.length;
      this.#follow({ type: begins ? "drag" : "pick", point: this.pointer, touch: false });
    });
  }

  /** @param {Point} from @param {Point} to */
  pixels(from, to) {
    return Math.hypot(this.map.x(to[0]) - this.map.x(from[0]), this.map.y(to[1]) - this.map.y(from[1]));
  }

  /** @param {Point[]} path */
  isTap(path) {
    return this.pixels(path[0], path[path.length - 1]) <= TAP_PIXELS;
  }

  /** @param {Gesture} gesture */
  #follow(gesture) {
    const { extent, sketching } = this.map;
    if (!extent || !sketching) return;
    if (!("point" in gesture)) {
      [this.path, this.pointer] = [[], undefined];
    } else if (gesture.type === "step") {
      const [x, y] = gesture.point.map((direction, axis) => {
        const [low, high] = [extent.low[axis], extent.high[axis]];
        return clamp((this.pointer?.[axis] ?? (low + high) / 2) + (direction * (high - low)) / STEPS, low, high);
      });
      this.pointer = [x, y];
      if (this.path.length) this.path.push(this.pointer);
    } else {
      this.pointer = gesture.point;
      if (gesture.type !== "move") this.path.push(gesture.point);
    }
    this.moved();
    if (gesture.type !== "pick") return;
    const { path } = this;
    this.path = [];
    if (gesture.touch) this.pointer = undefined;
    this.ended(path);
  }
}
