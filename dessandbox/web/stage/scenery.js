// Chooses the layers of the live map.

import { sum } from "../drawing/dom.js";
import { mask, regions, STANDINGS, selectedRegions, surface } from "../map/backdrop.js";
import { classKeys, kept, lines, neighbours, partedRows, rings, rows, star } from "../map/layers.js";
import { byMerit, nearRows, paintOf, standing } from "./lookup.js";

/** @import { Layer } from "../map/map.js" */
/** @import { RenderState, Numbers, Paint, Plane } from "../types.js" */

const MAX_BOUNDARIES = 12;
const SELECTED = "#7d5fe0";

export class Scenery {
  /** @type {{key: string, scene: string, layer: Layer} | undefined} */
  #background;
  /** @type {{plane: Plane, part: string, layer: Layer} | undefined} */
  #rows;
  /** @type {WeakMap<Paint, Layer>} The predictions' backgrounds, which a slider passes over again and again. */
  #painted = new WeakMap();
  /** Whether the background is another setting's, and so drawn faded. */
  waiting = false;

  /** The layers that stay while the pointer moves. @param {RenderState} state @param {Plane} plane @returns {Layer[]} */
  still(state, plane) {
    const { cast, settings, score, member, view } = state;
    const part = settings.show;
    if (this.#rows?.plane !== plane || this.#rows.part !== part) {
      this.#rows = { plane, part, layer: kept(rowsOf(cast, plane, part)) };
    }
    const layers = [...this.#backgroundOf(state, plane), this.#rows.layer];
    if (member !== null && !plane.flat) {
      const has = (/** @type {number} */ wanted) => (/** @type {number} */ row) =>
        standingOn(state, row, member) === wanted;
      layers.push(rings(plane.points.test, STANDINGS[1], "accent", has(1), 2.2));
      if (cast.codes.test.some((_, row) => has(3)(row))) {
        layers.push(rings(plane.points.test, STANDINGS[3], "soft", has(3), 1));
      }
    } else if (part === "test" && member === null) {
      layers.push(rings(plane.points.test, "Mistake", "wrong", (row) => score?.wrong[row]));
    }
    const committed = view.params.every(([name, value]) => settings[`param.${name}`] === value);
    if (view.clusters.length && committed) {
      layers.push(lines([view.clusters.map((value) => value ?? Number.NaN)], "Clusters", { dotted: true }));
    }
    return layers;
  }

  /** @param {RenderState} state @param {Plane} plane @returns {Layer[]} */
  moving({ cast, answer, probe, pinned, member, get, view }, plane) {
    const layers = [];
    /** @type {Numbers[] | undefined} */
    const boundaries = plane.flat ? /** @type {any} */ (get("boundaries"))?.lines : undefined;
    if (boundaries && member !== null) {
      layers.push(lines([boundaries[member]], "Its boundary", { width: 3.5 }));
    } else if (boundaries && view.layout === "explore") {
      const n = answer ? sum(answer.selected) : 0;
      const drawn = (answer ? byMerit(answer) : []).slice(0, Math.min(n, MAX_BOUNDARIES)).map((m) => boundaries[m]);
      const name = n > MAX_BOUNDARIES ? `${MAX_BOUNDARIES} of the selected` : "Selected members";
      layers.push(lines(drawn, name, n > 3 ? { width: 1.6, opacity: 0.7 } : { width: 2.4 }));
    }
    if (answer?.lists.rows) {
      const validation = { points: plane.points.validation, codes: cast.codes.validation, classes: cast.classes };
      layers.push(neighbours(probe.point, nearRows(answer), answer.lists.sizes, validation));
    }
    return [...layers, ...(probe === pinned ? [] : [star(pinned.point, true)]), star(probe.point)];
  }

  /** @param {RenderState} state @param {Plane} plane @returns {Layer[]} */
  #backgroundOf(state, plane) {
    const { view, spec, settings, member } = state;
    this.waiting = false;
    if (!plane.flat || (view.layout !== "explore" && member === null)) return [];
    const key = [view.scene, spec, settings.paint, member].join("|");
    if (this.#background?.key !== key) {
      const paint = paintOf(state);
      const plain = settings.paint === "prediction" && member === null;
      const layer = paint && ((plain && this.#painted.get(paint)) || background(state, paint));
      if (layer && plain) this.#painted.set(paint, layer);
      if (layer) this.#background = { key, scene: view.scene, layer };
      else this.waiting = true;
    }
    if (this.#background?.scene !== view.scene) return [];
    const { layer } = this.#background;
    return [this.waiting ? faded(layer) : layer];
  }
}

/** @param {RenderState["cast"]} cast @param {Plane} plane */
function everyRow({ codes, classes }, { points }) {
  const names = ["training", "validation", "test"];
  const joined = (/** @type {Record<string, Numbers>} */ by) =>
    Float32Array.from(names.flatMap((name) => [...by[name]]));
  const parts = Uint8Array.from(names.flatMap((name, part) => Array.from(codes[name], () => part)));
  return partedRows(joined(points), joined(codes), parts, classes);
}

/** @param {RenderState["cast"]} cast @param {Plane} plane @param {string} part */
function rowsOf(cast, plane, part) {
  /** @type {Layer[]} */
  const layers = [{ keys: classKeys(cast.classes), draw() {} }];
  if (part !== "test") layers.push(rows(plane.points[part], cast.codes[part], cast.classes, { hollow: true }));
  if (part === "test" && cast.few) layers.push(everyRow(cast, plane));
  else if (part === "test" || !plane.flat) {
    layers.push(rows(plane.points.test, cast.codes.test, cast.classes, { scale: part === "test" ? 1 : 0.7 }));
  }
  return layers;
}

/** @param {RenderState} state @param {Paint} paint */
function background({ cast, settings, member, get }, paint) {
  const [{ label, selected }, size] = [paint, cast.members.length];
  if (member !== null) {
    const standings = Uint8Array.from(label, (_, cell) => standing(paint, cell * size + member));
    return selectedRegions(standings, SELECTED);
  }
  if (settings.paint === "count") {
    const shares = Array.from(label, (_, cell) => sum(selected.subarray(cell * size, (cell + 1) * size)) / size);
    return surface(shares, "Members selected", SELECTED, `${size}`);
  }
  if (settings.paint !== "departs") return regions(label, cast.classes);
  /** @type {{label: Numbers} | undefined} */
  const pool = get("votes|cells");
  const departs = pool && label.map((own, cell) => Number(own !== pool.label[cell]));
  return departs && mask(departs, "Overrules the pool", SELECTED);
}

/** @param {Layer} layer @returns {Layer} */
function faded(layer) {
  return {
    draw(canvas, map) {
      canvas.pen.globalAlpha = 0.3;
      layer.draw(canvas, map);
      canvas.pen.globalAlpha = 1;
    },
  };
}

/** @param {RenderState} state @param {number} row @param {number} member */
function standingOn({ get, spec, cast }, row, member) {
  /** @type {Paint | undefined} */
  const block = get(`answers|${spec}|rows-${Math.floor(row / cast.block)}`);
  return block && standing(block, (row % cast.block) * cast.members.length + member);
}
