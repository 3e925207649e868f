// The rows that a member learned from, each as large as it counted.

import { trace } from "../drawing/marks.js";
import { radiusFor } from "../map/layers.js";

/** @import { Layer } from "../map/map.js" */
/** @import { ClassStyle, Numbers } from "../types.js" */

const ENLARGED = 1.15; // so that a difference in size shows
const LEAST_RADIUS = 1.3;
const OUTLINED_FROM = 5; // pixels of radius. Smaller marks seldom hide each other, and outlines take time.

/**
 * @param {{points: Numbers, codes: Numbers}} rows @param {ClassStyle[]} classes
 * @param {ArrayLike<number>} scales Each row's radius over the usual one. It is 0 for a row that was left out.
 * @param {ArrayLike<number> | undefined} wrong These rows get a ring.
 * @returns {Layer}
 */
export function sizedRows({ points, codes }, classes, scales, wrong) {
  return {
    draw(canvas, map) {
      const { pen, colours } = canvas;
      const usual = ENLARGED * radiusFor(map, points);
      const radiusOf = (/** @type {number} */ row) => Math.max(usual * scales[row], LEAST_RADIUS);
      const all = [...codes.keys()];

      for (const row of all.filter((row) => !scales[row])) {
        const [x, y] = map.pixelOf(points, row);
        canvas.fill(colours.soft, 0.4, x - 1, y - 1, 2, 2);
      }

      // The largest go first, so that they hide none of the others.
      const used = all.filter((row) => scales[row]).sort((one, other) => scales[other] - scales[one]);
      for (const row of used) {
        const { shape, colour } = classes[codes[row]];
        canvas.mark(shape, ...map.pixelOf(points, row), radiusOf(row), colour, 0.85);
        if (radiusOf(row) > OUTLINED_FROM) canvas.stroke(colours.paper, 0.8, 0.8);
      }

      pen.beginPath();
      for (const row of used.filter((row) => wrong?.[row])) {
        trace(pen, "circle", ...map.pixelOf(points, row), 1.15 * radiusOf(row) + 1.5);
      }
      canvas.stroke(colours.wrong, 1, 0.85);
    },
  };
}
