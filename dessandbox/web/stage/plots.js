// The plane of local accuracy and diversity: a search's path, and where it ends for each w.

import { count } from "../drawing/dom.js";
import { answerFor, specOf } from "./lookup.js";

/** @import { Canvas } from "../drawing/canvas.js" */
/** @import { Answer, RenderState, Point } from "../types.js" */

const LEAST_SPAN = 0.02;
const TIE_COLOUR = "#d97a06";

/** Draws axes round the points and a line through them, and returns their pixels. @param {Canvas} canvas @param {Point[]} points */
function plot(canvas, points) {
  const { em, pen, colours } = canvas;
  const ends = [
    [3.8 * em, canvas.width - 0.5 * em],
    [canvas.height - 2.4 * em, 0.5 * em],
  ];
  const scales = ends.map(([from, to], axis) => {
    const values = points.map((point) => point[axis]);
    const middle = (Math.min(...values) + Math.max(...values)) / 2;
    const span = 1.25 * Math.max(Math.max(...values) - Math.min(...values), LEAST_SPAN);
    const scale = (/** @type {number} */ value) => from + (to - from) * ((value - middle) / span + 0.5);
    const step = [0.01, 0.02, 0.05, 0.1, 0.2].find((size) => span / size <= 6) ?? 0.5;
    pen.beginPath();
    for (let n = Math.max(0, Math.ceil((middle - span / 2) / step)); n * step <= Math.min(1, middle + span / 2); n++) {
      const [at, text] = [scale(n * step), (n * step).toFixed(2)];
      for (const end of ends[1 - axis]) {
        const [x, y] = axis ? [end, at] : [at, end];
        pen[end === ends[1 - axis][0] ? "moveTo" : "lineTo"](x, y);
      }
      if (axis) canvas.write(text, ends[0][0] - 5, at, { align: "right" });
      else canvas.write(text, at, ends[1][0] + 0.7 * em, { align: "center" });
    }
    canvas.stroke(colours.line, 1);
    return scale;
  });
  canvas.write("Local accuracy", (ends[0][0] + ends[0][1]) / 2, canvas.height - 0.6 * em, { align: "center" });
  canvas.writeUp("Diversity", 0.6 * em, ends[1][0] / 2, canvas.height);
  const pixels = points.map(([x, y]) => /** @type {Point} */ ([scales[0](x), scales[1](y)]));
  pen.beginPath();
  for (const pixel of pixels) pen.lineTo(...pixel);
  canvas.stroke(colours.soft, 1.5, 0.7);
  return pixels;
}

/** @param {Canvas} canvas @param {Point} pixel */
function dot(canvas, pixel, tie = false) {
  canvas.mark(tie ? "diamond" : "circle", ...pixel, tie ? 4.5 : 3.5, tie ? TIE_COLOUR : canvas.colours.soft);
}

/** @param {Canvas} canvas @param {Point} pixel */
function ring(canvas, pixel) {
  canvas.mark("circle", ...pixel, 10);
  canvas.stroke(canvas.colours.accent, 3.5);
}

/** Labels a point, on the side that has room. @param {Canvas} canvas @param {string} text @param {Point} pixel */
function tag(canvas, text, [x, y], colour = canvas.colours.soft) {
  const fits = x + 12 + canvas.measure(text) < canvas.width;
  canvas.write(text, fits ? x + 12 : x - 12, fits ? y - 9 : y + 9, { align: fits ? "left" : "right", colour });
}

/** @param {RenderState} state @param {Answer} answer @param {number} swaps How many of them are replayed. */
export function pathWords({ info, settings }, { lists }, swaps) {
  const [kept, ties] = lists.swaps;
  const tried = count(Number(settings.n_steps), "random swap");
  const whole = `Of ${tried}, ${kept} raised the objective and ${ties} of those only broke a tie (◆).`;
  if (!lists.steps) return kept ? `${whole} Pin a point to see each.` : whole;
  const objective = `objective ${lists.objective[swaps].toFixed(3)}.`;
  if (swaps === 0) return `${whole} The start: ${objective}`;
  const [entered, left] = [lists.entered, lists.left].map((list) => info.members[list[swaps - 1]]);
  return `${whole} Step ${lists.steps[swaps - 1]}: ${entered} for ${left}, ${objective}`;
}

/** @param {Canvas} canvas @param {Answer} answer @param {number} swaps */
export function drawPath(canvas, { lists }, swaps) {
  const points = Array.from(lists.accuracy, (accuracy, at) => /** @type {Point} */ ([accuracy, lists.diversity[at]]));
  const pixels = plot(canvas, points);
  pixels.forEach((pixel, at) => {
    dot(canvas, pixel, lists.brokeTie?.[at - 1] === 1);
  });
  tag(canvas, "start", pixels[0]);
  ring(canvas, pixels[swaps]);
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer */
export function drawTradeOff(canvas, state, answer) {
  const { view, settings, probe } = state;
  const now = settings.w;
  const stops = view.methods[0].controls.find(({ name }) => name === "w")?.options.map(({ value }) => value) ?? [now];
  /** @type {Map<string, {point: Point, ws: string[]}>} Values of w that end at one point share it. */
  const ends = new Map();
  for (const w of stops) {
    const found = w === now ? answer : answerFor(state, specOf(view, { ...settings, w }), probe);
    if (!found) continue;
    /** @type {Point} */
    const point = [found.lists.accuracy.at(-1) ?? 0, found.lists.diversity.at(-1) ?? 0];
    ends.set(`${point}`, { point, ws: [...(ends.get(`${point}`)?.ws ?? []), w] });
  }
  const all = [...ends.values()];
  const points = all.map(({ point }) => point);
  const pixels = plot(canvas, points);
  const current = pixels[all.findIndex(({ ws }) => ws.includes(now))];
  const tagged = [current];
  all.forEach(({ ws }, at) => {
    const pixel = pixels[at];
    dot(canvas, pixel);
    const crowded = tagged.some(
      ([x, y]) => Math.abs(x - pixel[0]) < 7 * canvas.em && Math.abs(y - pixel[1]) < canvas.em,
    );
    if (crowded && pixel !== current) return;
    tagged.push(pixel);
    const text = ws.length > 1 ? `w = ${ws[0]} to ${ws.at(-1)}` : `w = ${ws[0]}`;
    tag(canvas, text, pixel, pixel === current ? canvas.colours.accent : undefined);
  });
  if (current) ring(canvas, current);
}
