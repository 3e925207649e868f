// Finds a row's picture or text among the frames, and makes the small elements that show one.

import { element } from "../drawing/dom.js";

/** @import { Numbers, Probe, RenderState } from "../types.js" */
/** @typedef {{height: number, width: number}} Shape */
/** @typedef {Shape & {shades: Numbers}} Pixels Line by line, from 0 for blank to `SHADES` for full ink. */
/** @typedef {Pixels | string} Shown */
/** @typedef {{texts?: Record<string, string[]>, pixels?: Record<string, Numbers>, features: Numbers}} DisplayFrame */

export const DISPLAY = "display";
export const SHADES = 255;

/**
 * Nothing while the frame is on its way, or if the rows are neither pictures nor texts.
 * @param {Pick<RenderState, "view" | "get">} state @param {"test" | "validation"} part @param {number} row
 * @returns {Shown | undefined}
 */
export function shownRow({ view: { display }, get }, part, row) {
  /** @type {DisplayFrame | undefined} */
  const frame = display ? get(DISPLAY) : undefined;
  if (display?.kind !== "picture" || !frame?.pixels) return frame?.texts?.[part][row];
  const { height, width } = display;
  return { height, width, shades: frame.pixels[part].subarray(row * height * width, (row + 1) * height * width) };
}

/** The features that an edit sets, each with its value. @param {string} edit @returns {Map<number, number>} */
export function readEdit(edit) {
  const items = edit.split(",").filter(Boolean);
  return new Map(items.map((item) => /** @type {[number, number]} */ (item.split(":").map(Number))));
}

/**
 * A test row's picture after an edit.
 * @param {Pick<RenderState, "view" | "get">} state @param {number} row @param {Map<number, number>} edits
 * @returns {Pixels | undefined}
 */
export function editedPicture(state, row, edits) {
  const [original, frame] = [shownRow(state, "test", row), /** @type {DisplayFrame} */ (state.get(DISPLAY))];
  if (typeof original !== "object") return undefined;
  const clamped = Uint8ClampedArray.from(original.shades, (shade, pixel) => {
    const value = edits.get(frame.features[pixel]);
    return value === undefined ? shade : SHADES * value;
  });
  return { ...original, shades: new Uint8Array(clamped.buffer) };
}

/** @param {RenderState} state @param {Probe} [probe] @returns {Shown | undefined} */
export function shownInstance(state, probe = state.probe) {
  const { view, settings } = state;
  if (probe.row !== null) return shownRow(state, "test", probe.row);
  if (view.display?.kind === "text") return view.display.pinned;
  const [[place]] = probe.places;
  return editedPicture(state, Number(settings.row), readEdit(place.split("@")[1] ?? ""));
}

/** Paints black ink on a clear canvas. The style sheet enlarges it, and inverts it on a dark page.
 * @param {HTMLCanvasElement} canvas @param {Pixels} pixels */
export function paintPixels(canvas, { height, width, shades }) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const image = new ImageData(width, height);
  shades.forEach((shade, pixel) => {
    image.data[4 * pixel + 3] = shade;
  });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** A small picture, or a text whose whole is also its tooltip. @param {Shown | undefined} shown @param {string} name */
export function smallRow(shown, name) {
  if (typeof shown !== "object")
    return element("span", { class: "words", dir: "auto", title: shown ?? "" }, shown ?? "…");
  const canvas = element("canvas", { class: "ink", role: "img", "aria-label": name, title: name });
  paintPixels(canvas, shown);
  return canvas;
}
