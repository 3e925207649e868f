// What can be drawn on a map. Points are flat lists of x and y in the plane's coordinates.

import { clamp, range } from "../drawing/dom.js";
import { glyph, trace } from "../drawing/marks.js";
import { scaleKeys } from "./backdrop.js";

/** @import { Layer, PlaneMap } from "./map.js" */
/** @import { Canvas } from "../drawing/canvas.js" */
/** @import { ClassStyle, Numbers, Point } from "../types.js" */

const MAX_CLASS_KEYS = 10;
const MAX_SPOKES = 30;
const PART_KEYS = [
  ["•", "Training"],
  ["○", "Validation"],
  ["⬤", "Test"],
];

/** The radius of a row's mark, which is smaller for many rows and on a small map. @param {PlaneMap} map @param {Numbers} points */
export function radiusFor(map, points) {
  return clamp(Math.sqrt((map.width * map.height) / (points.length / 2)) / 8, 2, 5.5);
}

/** On a small map the star and its neighbours shrink too, or they would cover each other. @param {PlaneMap} map */
function markScale(map) {
  return clamp(Math.min(map.width, map.height) / 300, 0.75, 1);
}

/** @param {ClassStyle[]} classes */
export function classKeys(classes, rows = "") {
  const keys = classes.map(({ name, colour, shape }) => ({ glyph: glyph(shape), colour, name }));
  const shown =
    classes.length <= MAX_CLASS_KEYS ? keys : [{ glyph: "●", colour: "var(--soft)", name: "coloured by class" }];
  return [...(rows ? [{ glyph: "", colour: "", name: `${rows}:` }] : []), ...shown];
}

/** Layers that are drawn once, and then copied for as long as the canvas stays as it is. @param {Layer[]} layers */
export function cached(layers) {
  /** @type {{look: string, picture: HTMLCanvasElement} | undefined} */
  let made;
  return /** @type {Layer} */ ({
    keys: layers.flatMap(({ keys }) => keys ?? []),
    draw(canvas, map) {
      const look = [canvas.element.width, canvas.element.height, map.width, map.height, canvas.colours.paper].join();
      const drawAll = () => {
        for (const layer of layers) layer.draw(canvas, map);
      };
      if (made?.look !== look) made = { look, picture: canvas.offscreen(drawAll) };
      canvas.pen.drawImage(made.picture, 0, 0, canvas.width, canvas.height);
    },
  });
}

/**
 * Rows in their classes' colours and shapes. Hollow ones cannot be chosen.
 * @param {Numbers} points @param {Numbers} codes @param {ClassStyle[]} classes @returns {Layer}
 */
export function rows(points, codes, classes, { hollow = false, scale = 1 } = {}) {
  return {
    draw(canvas, map) {
      const radius = scale * radiusFor(map, points);
      codes.forEach((code, i) => {
        canvas.mark(classes[code].shape, ...map.pixelOf(points, i), radius);
        canvas.stroke(hollow ? classes[code].colour : canvas.colours.paper, 1.5, 0.85);
        canvas.pen.fillStyle = classes[code].colour;
        if (!hollow) canvas.pen.fill();
      });
    },
  };
}

/**
 * Rows of all three parts: small for training, hollow for validation, and large for the test.
 * @param {Numbers} points @param {Numbers} codes @param {Numbers} parts @param {ClassStyle[]} classes @returns {Layer}
 */
export function partedRows(points, codes, parts, classes) {
  const looks = [{ scale: 0.68 }, { hollow: true }, { scale: 1.15 }];
  return {
    keys: PART_KEYS.map(([mark, name]) => ({ glyph: mark, colour: "var(--soft)", name })),
    draw(canvas, map) {
      const radius = radiusFor(map, points);
      looks.forEach((look, part) => {
        const own = points.filter((_, at) => parts[at >> 1] === part);
        const scale = ((look.scale ?? 1) * radius) / radiusFor(map, own);
        const ownCodes = codes.filter((_, row) => parts[row] === part);
        rows(own, ownCodes, classes, { ...look, scale }).draw(canvas, map);
      });
    },
  };
}

/**
 * @param {Numbers} points @param {string} name @param {"wrong" | "accent" | "ink" | "soft"} colour
 * @param {(row: number) => unknown} [isRinged] @returns {Layer}
 */
export function rings(points, name, colour, isRinged = () => true, width = 1.5) {
  return {
    keys: [{ glyph: width > 2 ? "◎" : "○", colour: `var(--${colour})`, name }],
    draw(canvas, map) {
      const radius = radiusFor(map, points) + 3.2;
      canvas.pen.beginPath();
      for (const i of range(points.length / 2).filter(isRinged)) {
        trace(canvas.pen, "circle", ...map.pixelOf(points, i), radius);
      }
      canvas.stroke(canvas.colours[colour], width, 0.9);
    },
  };
}

/** Dots where a member is right, and crosses where it is wrong. @param {Numbers} points @param {Numbers} right */
export function verdicts(points, right) {
  return /** @type {Layer} */ ({
    keys: [
      { glyph: "●", colour: "var(--soft)", name: "Really right" },
      { glyph: "✕", colour: "var(--wrong)", name: "Really wrong" },
    ],
    draw(canvas, map) {
      const { pen } = canvas;
      const radius = 0.85 * radiusFor(map, points);
      for (const [i, isRight] of right.entries()) {
        const [x, y] = map.pixelOf(points, i);
        if (isRight) {
          canvas.mark("circle", x, y, radius, canvas.colours.soft);
          continue;
        }
        pen.beginPath();
        for (const slope of [-1, 1]) {
          pen.moveTo(x - radius, y - slope * radius);
          pen.lineTo(x + radius, y + slope * radius);
        }
        canvas.stroke(canvas.colours.wrong, 2);
      }
    },
  });
}

/** @param {Numbers} points @param {Numbers} shares @param {string} name @param {string} colour @returns {Layer} */
export function shaded(points, shares, name, colour) {
  return {
    keys: scaleKeys(name, colour, "1"),
    draw(canvas, map) {
      const radius = radiusFor(map, points);
      shares.forEach((share, i) => {
        canvas.mark("circle", ...map.pixelOf(points, i), radius, colour, share);
        canvas.stroke(canvas.colours.soft, 0.7, 0.7);
      });
    },
  };
}

/** Lines, each of which breaks at NaN. @param {ArrayLike<number>[]} all @param {string} name @returns {Layer} */
export function lines(all, name, { width = 2, opacity = 0.85, dotted = false, inked = false } = {}) {
  const colour = dotted || inked ? "ink" : "accent";
  return {
    keys: name ? [{ glyph: dotted ? "┅" : "━", colour: `var(--${colour})`, name }] : [],
    draw(canvas, map) {
      canvas.pen.beginPath();
      for (const points of all) {
        for (let i = 0; i < points.length; i += 2) {
          const starts = i === 0 || Number.isNaN(points[i - 2]);
          canvas.pen[starts ? "moveTo" : "lineTo"](map.x(points[i]), map.y(points[i + 1]));
        }
      }
      canvas.stroke(canvas.colours[colour], width, opacity, dotted ? [2, 5] : []);
    },
  };
}

/**
 * The validation rows that a method read: with spokes to the instance, or with `sizes` from 0 to 15 if it weighs them.
 * @param {Point} from @param {Numbers} near @param {Numbers | undefined} sizes @param {string} name
 * @param {{points: Numbers, codes: Numbers, classes: ClassStyle[]}} validation @returns {Layer}
 */
export function neighbours(from, near, sizes, name, { points, codes, classes }) {
  return {
    keys: [{ glyph: "◉", colour: "var(--ink)", name }],
    draw(canvas, map) {
      const { pen, colours } = canvas;
      pen.beginPath();
      for (const row of sizes ? [] : near.subarray(0, MAX_SPOKES)) {
        pen.moveTo(map.x(from[0]), map.y(from[1]));
        pen.lineTo(...map.pixelOf(points, row));
      }
      canvas.stroke(colours.ink, 1.2, 0.55);
      near.forEach((row, place) => {
        const { shape, colour } = classes[codes[row]];
        const radius = sizes ? 1.5 + 0.45 * sizes[place] : near.length > MAX_SPOKES ? 4.5 : 5.8;
        canvas.mark(shape, ...map.pixelOf(points, row), markScale(map) * radius, colour);
        canvas.stroke(colours.ink, sizes ? 0.8 : 1.6);
      });
    },
  };
}

/** The instance. A `faint` star marks the pinned one while the pointer is elsewhere. @param {ArrayLike<number>} point */
export function star(point, faint = false) {
  return /** @type {Layer} */ ({
    keys: [
      faint
        ? { glyph: "☆", colour: "var(--ink)", name: "Pinned" }
        : { glyph: "★", colour: "#dba400", name: "Instance" },
    ],
    draw(canvas, map) {
      const [x, y] = [clamp(map.x(point[0]), 0, map.width), clamp(map.y(point[1]), 0, map.height)];
      canvas.mark("star", x, y, markScale(map) * (faint ? 9 : 13));
      if (faint) return canvas.stroke(canvas.colours.ink, 1.4, 0.7);
      canvas.stroke(canvas.colours.paper, 6, 0.7);
      canvas.pen.fillStyle = canvas.colours.star;
      canvas.pen.fill();
      canvas.stroke("#22243a", 1.6);
    },
  });
}
