// A canvas that fills its element, is sharp on any screen, and knows the page's colours.

import { element } from "./dom.js";
import { trace } from "./marks.js";

/** @typedef {Record<"ink" | "paper" | "soft" | "line" | "accent" | "right" | "wrong" | "star", string>} Colours */

/** Counts the calls of `matchTheme`, after each of which every canvas reads its style again. */
let theme = 0;

export class Canvas {
  #theme = -1;
  width = 0;
  height = 0;
  /** The font's size in pixels. */
  em = 14;
  family = "sans-serif";
  colours = /** @type {Colours} */ ({});

  /** @param {() => void} redraw Called when the size changes. @param {Record<string, string>} [attributes] */
  constructor(redraw, attributes = {}) {
    this.element = element("canvas", attributes);
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.element.getContext("2d"));
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
      this.readStyle();
      if (this.width && this.height) redraw();
    }).observe(this.element);
  }

  readStyle() {
    this.#theme = theme;
    const style = getComputedStyle(this.element);
    this.em = Number.parseFloat(style.fontSize) || this.em;
    this.family = style.fontFamily;
    for (const name of /** @type {const} */ (["ink", "paper", "soft", "line", "accent", "right", "wrong", "star"])) {
      this.colours[name] = style.getPropertyValue(`--${name}`);
    }
  }

  /** Clears the canvas. Returns false if it has no size yet. */
  begin() {
    const { element: canvas, pen } = this;
    const [width, height] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (!width || !height) return false;
    if (this.#theme !== theme) this.readStyle();
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    pen.setTransform(width / this.width, 0, 0, height / this.height, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    pen.globalAlpha = 1;
    pen.lineJoin = "round";
    pen.lineCap = "round";
    return true;
  }

  /** Runs `draw` on an off-screen canvas, and returns that. @param {() => void} draw */
  offscreen(draw) {
    const { element: shown, pen } = this;
    const own = element("canvas");
    Object.assign(this, { element: own, pen: own.getContext("2d") });
    if (this.begin()) draw();
    Object.assign(this, { element: shown, pen });
    return own;
  }

  /** @param {string} colour @param {number} alpha @param {[number, number, number, number]} rectangle */
  fill(colour, alpha, ...rectangle) {
    this.pen.fillStyle = colour;
    this.pen.globalAlpha = alpha;
    this.pen.fillRect(...rectangle);
    this.pen.globalAlpha = 1;
  }

  /**
   * Begins a path with one shape, and fills it if there is a `colour`. `stroke` can then outline it.
   * @param {string} shape @param {number} x @param {number} y @param {number} radius @param {string} [colour]
   */
  mark(shape, x, y, radius, colour, alpha = 1) {
    this.pen.beginPath();
    trace(this.pen, shape, x, y, radius);
    if (!colour) return;
    Object.assign(this.pen, { fillStyle: colour, globalAlpha: alpha });
    this.pen.fill();
    this.pen.globalAlpha = 1;
  }

  /** Strokes the current path. @param {string} colour @param {number} width @param {number[]} [dashes] */
  stroke(colour, width, alpha = 1, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
    this.pen.setLineDash(dashes);
    this.pen.stroke();
    this.pen.setLineDash([]);
    this.pen.globalAlpha = 1;
  }

  /** @param {string} text */
  measure(text, size = 0.85) {
    this.pen.font = `${size * this.em}px ${this.family}`;
    return this.pen.measureText(text).width;
  }

  /**
   * One line, centred on `y`, and cut to `room` pixels.
   * @param {string} text @param {number} x @param {number} y
   * @param {{align?: CanvasTextAlign, colour?: string, size?: number, bold?: boolean, room?: number}} [options]
   */
  write(text, x, y, { align = "left", colour = this.colours.soft, size = 0.85, bold = false, room } = {}) {
    const { pen } = this;
    pen.font = `${bold ? "600 " : ""}${size * this.em}px ${this.family}`;
    Object.assign(pen, { textAlign: align, textBaseline: "middle", fillStyle: colour });
    const width = room === undefined ? 0 : pen.measureText(text).width;
    const cut = room !== undefined && width > room + 1;
    pen.fillText(cut ? `${text.slice(0, Math.max(1, Math.floor((text.length * room) / width) - 2))}…` : text, x, y);
  }

  /** Reads upwards, centred on (x, y). @param {string} text @param {number} x @param {number} y @param {number} room */
  writeUp(text, x, y, room, size = 0.85) {
    this.pen.save();
    this.pen.translate(x, y);
    this.pen.rotate(-Math.PI / 2);
    this.write(text, 0, 0, { align: "center", room, size });
    this.pen.restore();
  }
}

/** Tells the style sheet whether the page is dark, which the app's theme does not say. @param {HTMLElement} root */
export function matchTheme(root) {
  theme++;
  const [red, green, blue] = (getComputedStyle(root).color.match(/[\d.]+/g) ?? []).map(Number);
  root.classList.toggle("dark", red + green + blue > 1.5 * 255);
}
