// The part of a picture that each member sees: on its tile, and lit on the instance when it is selected.

import { box, element, sum } from "../drawing/dom.js";
import { paintPixels, shownInstance } from "./rows.js";

/** @import { Canvas } from "../drawing/canvas.js" */
/** @import { PictureView, RenderState, View } from "../types.js" */

const TINT = 0.42; // the opacity where most selected windows overlap
const MOST_OUTLINED = 8;

/** The view of pictures whose members each see one window. @param {View} view @returns {PictureView | undefined} */
export function windowed({ display }) {
  return display?.kind === "picture" && display.windows ? display : undefined;
}

/** The instance on each member's tile, veiled outside that member's window. */
export class TilePictures {
  /** @type {HTMLCanvasElement[]} */
  #canvases = [];

  /** @param {PictureView} display @param {HTMLElement} grid @param {{tile: HTMLElement}[]} tiles One for each member. */
  constructor({ windows, height, width, across }, grid, tiles) {
    grid.className = "tiles windows";
    grid.style.setProperty("--columns", `${across}`);
    grid.style.setProperty("--lines", `${Math.ceil(grid.children.length / across)}`);
    windows?.forEach(([top, left, ownHeight, ownWidth], member) => {
      const [canvas, frame] = [element("canvas", { class: "ink" }), box("window")];
      const shares = { top: top / height, left: left / width, height: ownHeight / height, width: ownWidth / width };
      for (const [side, share] of Object.entries(shares)) frame.style.setProperty(side, `${100 * share}%`);
      tiles[member].tile.prepend(canvas, frame);
      tiles[member].tile.classList.toggle("low", 2 * top + ownHeight > height); // the vote then stands at the top
      this.#canvases.push(canvas);
    });
  }

  /** @param {RenderState} state */
  update(state) {
    const shown = shownInstance(state);
    if (typeof shown === "object") for (const canvas of this.#canvases) paintPixels(canvas, shown);
  }
}

/** Tints and outlines the selected windows, and veils all but the one that is pointed at.
 * @param {Canvas} canvas It lies over the instance. @param {RenderState} state */
export function drawWindows(canvas, { view, answer, sides, settings, lit, shows }) {
  const display = windowed(view);
  if (!display?.windows || !shows("windows")) return;
  const { pen, colours } = canvas;
  const side = canvas.width / display.width;
  const boxes = display.windows.map(
    ([top, left, height, width]) => /** @type {const} */ ([left * side, top * side, width * side, height * side]),
  );
  const explained = settings.tab === "versus" && shows("selection") ? sides.at(-1)?.answer : answer;
  const selected = boxes.filter((_, member) => explained?.selected[member]);
  const depths = selected.map(([x, y]) =>
    sum(
      selected.map(([left, top, width, height]) =>
        Number(x >= left && x < left + width && y >= top && y < top + height),
      ),
    ),
  );
  const opacity = 1 - (1 - TINT) ** (1 / Math.max(2, ...depths));
  for (const [x, y, width, height] of selected) canvas.fill(colours.accent, opacity, x, y, width, height);

  const outline = (/** @type {(typeof boxes)[0]} */ [x, y, width, height], /** @type {number} */ inset) =>
    pen.roundRect(x + inset, y + inset, width - 2 * inset, height - 2 * inset, 4);
  const isFew = selected.length <= MOST_OUTLINED;
  pen.beginPath();
  for (const own of selected) outline(own, 1);
  canvas.stroke(colours.accent, isFew ? 2 : 1);

  if (lit === null) return;
  pen.beginPath();
  pen.rect(0, 0, canvas.width, canvas.height);
  outline(boxes[lit], 0);
  Object.assign(pen, { fillStyle: colours.paper, globalAlpha: 0.75 });
  pen.fill("evenodd");
  pen.beginPath();
  outline(boxes[lit], 1);
  canvas.stroke(colours.ink, 3);
}
