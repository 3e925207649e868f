// The shapes that stand for classes, so that a class is never told by colour alone.

/** Corners, the turn of the first, the scale that gives a similar area, and the glyph for a legend. */
/** @type {Record<string, [number, number, number, string]>} */
const SHAPES = {
  circle: [0, 0, 1, "●"],
  square: [4, 1 / 8, 1.25, "■"],
  diamond: [4, 0, 1.3, "◆"],
  "triangle-up": [3, 0, 1.45, "▲"],
  "triangle-down": [3, 1 / 2, 1.45, "▼"],
  pentagon: [5, 0, 1.15, "⬟"],
  hexagon: [6, 0, 1.1, "⬢"],
  star: [10, 0, 1, "★"],
};

const NO_ANSWER = { name: "no answer", colour: "#868b9c", shape: "circle" };

/** How a vote looks. The code after the last class means no answer. @param {import("../types.js").ClassStyle[]} classes @param {number} code */
export function voteStyle(classes, code) {
  return classes[code] ?? NO_ANSWER;
}

/** @param {string} shape */
export function glyph(shape) {
  return SHAPES[shape][3];
}

/**
 * Adds a shape to the current path.
 * @param {CanvasRenderingContext2D} pen @param {string} shape @param {number} x @param {number} y @param {number} radius
 */
export function trace(pen, shape, x, y, radius) {
  const [corners, turn, scale] = SHAPES[shape];
  if (!corners) {
    pen.moveTo(x + radius, y);
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    return;
  }
  for (let corner = 0; corner <= corners; corner++) {
    const angle = 2 * Math.PI * (turn + corner / corners);
    const reach = radius * (shape === "star" && corner % 2 ? 0.48 : scale);
    pen[corner ? "lineTo" : "moveTo"](x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
}
