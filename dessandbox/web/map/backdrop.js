// Paints a value for each cell of the plane's grid, with rounded edges between the values, or square ones for trees.

import { element } from "../drawing/dom.js";

/** @import { Layer, Key } from "./map.js" */
/** @typedef {[string, number]} Shade A colour as "#rrggbb", and its opacity. */

const TIE_COLOUR = "#64748b";
export const STANDINGS = ["", "Selected here", "Loses a tie", "Wins a tie, by the pool's order"];

/**
 * Each pixel takes the value with the most weight among the nine cells around it, or if `square` that of its own cell.
 * `zoom` is the pixels for a cell.
 * @param {ArrayLike<number>} cells @param {number} side @param {Shade[]} shades
 */
export function painted(cells, side, shades, zoom = 6, square = false) {
  const size = side * zoom;
  const image = new ImageData(size, size);
  const pixels = new Uint32Array(image.data.buffer);
  const channels = (/** @type {Shade} */ [colour, opacity]) => [
    ...[1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16)),
    255 * opacity,
  ];
  const palette = new Uint32Array(Uint8Array.from(shades.flatMap(channels)).buffer);
  const weights = Array.from({ length: zoom }, (_, step) => {
    const offset = (step + 0.5) / zoom - 0.5;
    return [-1, 0, 1].map((cell) => Math.exp(-((cell - offset) ** 2)));
  });
  const around = new Uint16Array(9);
  const totals = new Float32Array(shades.length);
  const inside = (/** @type {number} */ at) => Math.max(0, Math.min(at, side - 1));
  for (let row = 0; row < side; row++) {
    for (let column = 0; column < side; column++) {
      let mixed = false;
      for (let i = 0; i < 9; i++) {
        around[i] = cells[inside(row + Math.floor(i / 3) - 1) * side + inside(column + (i % 3) - 1)];
        mixed ||= !square && around[i] !== around[0];
      }
      for (let up = 0; up < zoom; up++) {
        const start = (size - 1 - row * zoom - up) * size + column * zoom;
        if (!mixed) pixels.fill(palette[around[4]], start, start + zoom);
        for (let across = 0; mixed && across < zoom; across++) {
          pixels[start + across] = palette[strongest(around, weights[up], weights[across], totals)];
        }
      }
    }
  }
  const canvas = element("canvas", { width: `${size}`, height: `${size}` });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

/** @param {Uint16Array} around @param {number[]} up @param {number[]} across @param {Float32Array} totals */
function strongest(around, up, across, totals) {
  let best = around[4];
  for (let i = 0; i < 9; i++) totals[around[i]] = 0;
  for (let i = 0; i < 9; i++) {
    totals[around[i]] += up[(i / 3) | 0] * across[i % 3];
    if (totals[around[i]] > totals[best]) best = around[i];
  }
  return best;
}

/** @param {ArrayLike<number>} cells @param {Shade[]} shades @param {Key[]} keys @returns {Layer} */
function backdrop(cells, shades, keys, square = false) {
  const picture = painted(cells, Math.sqrt(cells.length), shades, square ? 1 : 6, square);
  return {
    keys,
    draw({ pen }, map) {
      pen.imageSmoothingEnabled = !square;
      pen.drawImage(picture, 0, 0, map.width, map.height);
      pen.imageSmoothingEnabled = true;
    },
  };
}

/** @param {ArrayLike<number>} codes @param {import("../types.js").ClassStyle[]} classes */
export function regions(codes, classes, square = false) {
  const shades = classes.map(({ colour }) => /** @type {Shade} */ ([colour, 0.2]));
  return backdrop(codes, shades, [{ glyph: "■", colour: `${classes[0].colour}55`, name: "Predicted class" }], square);
}

/** @param {ArrayLike<number>} inside @param {string} name @param {string} colour */
export function mask(inside, name, colour, square = false) {
  const shades = [0, 0.3].map((opacity) => /** @type {Shade} */ ([colour, opacity]));
  return backdrop(inside, shades, [{ glyph: "■", colour: `${colour}66`, name }], square);
}

/** Where one member is selected, by its `standing` in each cell. @param {Uint8Array} standings @param {string} colour */
export function selectedRegions(standings, colour) {
  /** @type {Shade[]} */
  const shades = [
    [colour, 0],
    [colour, 0.4],
    [TIE_COLOUR, 0.1],
    [TIE_COLOUR, 0.32],
  ];
  const keys = STANDINGS.flatMap((name, at) => {
    const opacity = Math.round(330 * shades[at][1]).toString(16);
    return name && (at === 1 || standings.includes(at)) ? [{ glyph: "■", colour: shades[at][0] + opacity, name }] : [];
  });
  return backdrop(standings, shades, keys);
}

/** The keys of a scale from 0 to `top`. @param {string} name @param {string} colour @param {string} top */
export function scaleKeys(name, colour, top) {
  return [
    { glyph: "", colour, name: `${name}:` },
    { glyph: "■", colour: `${colour}22`, name: "0" },
    { glyph: "■", colour: `${colour}bb`, name: top },
  ];
}

/** Shares from 0 to 1, in ten shades. @param {ArrayLike<number>} shares @param {string} name @param {string} colour */
export function surface(shares, name, colour, top = "1") {
  const levels = Uint8Array.from(shares, (share) => Math.min(10 * share, 9));
  const shades = Array.from({ length: 10 }, (_, level) => /** @type {Shade} */ ([colour, 0.03 + 0.07 * level]));
  return backdrop(levels, shades, scaleKeys(name, colour, top));
}
