// Chooses the layers of the live map.

import { sum } from "../drawing/dom.js";
import { mask, regions, STANDINGS, selectedRegions, surface } from "../map/backdrop.js";
import { cached, classKeys, lines, neighbours, partedRows, radiusFor, rings, rows, star } from "../map/layers.js";
import { differing, disagreements, drawnMembers, isCommitted, MARKS, nearRows, paintOf, standing } from "./lookup.js";

/** @import { Layer } from "../map/map.js" */
/** @import { RenderState, Numbers, Paint, Plane } from "../types.js" */

const [SELECTED, DISAGREEING] = ["#7d5fe0", "#e4465f"];

export class MapLayers {
  /** @type {{key: string, scene: string, layer: Layer} | undefined} */
  #background;
  /** @type {{plane: Plane, look: string, layer: Layer} | undefined} */
  #rows;
  /** @type {WeakMap<Paint, {key: string, layer: Layer}>} A dragged slider shows each background many times. */
  #painted = new WeakMap();
  /** Whether the background still shows earlier settings. It is then drawn faded. */
  waiting = false;

  /** The layers that stay while the pointer moves. @param {RenderState} state @param {Plane} plane @returns {Layer[]} */
  still(state, plane) {
    const { info, settings, sides, member, view, shows } = state;
    const part = settings.show;
    const hasMistakes = part === "test" && member === null && shows("mistakes");
    const coloured = colouredInfo(state, hasMistakes && !sides[1] && shows("scores"));
    const look = [part, ...coloured.classes.map(({ name }) => name)].join("|");
    if (this.#rows?.plane !== plane || this.#rows.look !== look) {
      this.#rows = { plane, look, layer: cached(rowsOf(coloured, plane, part)) };
    }
    this.waiting = false;
    const layers = shows("background") ? this.#backgroundOf(state, plane) : [];
    const boundaries = boundariesOf(state);
    if (boundaries && view.layout === "explore" && shows("all-boundaries")) {
      layers.push(lines(boundaries, "", { width: 1.3, opacity: 0.45 }));
    }
    const sample = view.layout === "explore" && shows("sample") ? sampleOf(state) : undefined;
    if (shows("points")) layers.push(sample ? faded(this.#rows.layer) : this.#rows.layer);
    if (sample) layers.push(sample);
    if (member !== null && !plane.flat) {
      const has = (/** @type {number} */ wanted) => (/** @type {number} */ row) =>
        standingOn(state, row, member) === wanted;
      layers.push(rings(plane.points.test, STANDINGS[1], "accent", has(1), 2.2));
      if (info.codes.test.some((_, row) => has(3)(row))) {
        layers.push(rings(plane.points.test, STANDINGS[3], "soft", has(3), 1));
      }
    } else if (hasMistakes && sides[1]) {
      const [differ, wrong] = [disagreements(state), sides.map(({ score }) => score?.wrong)];
      const onlyRight = (/** @type {number} */ side) => (/** @type {number} */ row) =>
        differ?.[row] && !wrong[side]?.[row];
      layers.push(rings(plane.points.test, "Only ① is right", "accent", onlyRight(0), 2.5));
      layers.push(rings(plane.points.test, "Only ② is right", "ink", onlyRight(1), 1.2));
    } else if (hasMistakes) {
      layers.push(rings(plane.points.test, "Mistake", "wrong", (row) => sides[0].score?.wrong[row]));
    }
    if (view.clusters.length && isCommitted(state) && shows("neighbours") && settings.tab !== "versus") {
      layers.push(lines([view.clusters.map((value) => value ?? Number.NaN)], "Clusters", { dotted: true }));
    }
    return layers;
  }

  /** @param {RenderState} state @param {Plane} plane @returns {Layer[]} */
  moving(state, plane) {
    const { info, sides, settings, probe, pinned, lit, view, shows } = state;
    const layers = [];
    const boundaries = boundariesOf(state);
    const answers = sides.map((side) => side.answer);
    answers.forEach((own, side) => {
      if (!boundaries || view.layout !== "explore" || !shows("boundaries")) return;
      if ((state.step?.side ?? side) !== side) return;
      const drawn = drawnMembers(state, own).map((member) => boundaries[member]);
      const name = sides[1] ? `${MARKS[side]}'s boundaries` : "Selected members' boundaries";
      const look = drawn.length > 3 ? { width: 1.6, opacity: 0.7 } : { width: 2.4 };
      layers.push(lines(drawn, name, { ...look, dotted: side === 1 }));
    });
    if (boundaries && lit !== null) layers.push(lines([boundaries[lit]], "", { width: 4, inked: true }));
    const explained = settings.tab === "versus" ? answers.at(-1) : answers[0];
    if (explained?.lists.rows && shows("neighbours")) {
      const validation = { points: plane.points.validation, codes: info.codes.validation, classes: info.classes };
      layers.push(neighbours(probe.point, nearRows(explained), explained.lists.sizes, explained.rowsName, validation));
    }
    if (shows("fixed-star")) return [...layers, star(pinned.point)];
    return shows("star") ? [...layers, star(pinned.point, true), star(probe.point)] : layers;
  }

  /** @param {RenderState} state @param {Plane} plane @returns {Layer[]} */
  #backgroundOf(state, plane) {
    const { view, sides, settings, member } = state;
    if (!plane.flat || view.layout === "chain" || (view.layout !== "explore" && member === null)) return [];
    const key = [view.scene, ...sides.map(({ spec }) => spec), settings.paint, member].join("|");
    if (this.#background?.key !== key) {
      const paint = paintOf(state, sides[0].spec);
      const last = paint && this.#painted.get(paint);
      const layer = last?.key === key ? last.layer : paint && background(state, paint);
      if (paint && layer) this.#painted.set(paint, { key, layer });
      if (layer) this.#background = { key, scene: view.scene, layer };
      else this.waiting = true;
    }
    if (this.#background?.scene !== view.scene || (this.waiting && state.failure)) return [];
    const { layer } = this.#background;
    return [this.waiting ? faded(layer) : layer];
  }
}

/**
 * The scene's rows, with the column that they are coloured by in place of their classes.
 * @param {RenderState} state @param {boolean} scored Whether each value's name has the method's accuracy on its rows.
 */
function colouredInfo({ info, settings, sides }, scored) {
  if (!info.colouring || settings.colour === "class") return info;
  const scores = new Map(scored ? sides[0].score?.byColour : []);
  const classes = info.colouring.classes.map((style) =>
    scores.has(style.name) ? { ...style, name: `${style.name}: ${scores.get(style.name)}` } : style,
  );
  return { ...info, classes, codes: info.colouring.codes };
}

/** The rows that the member in question learned from. @param {RenderState} state @returns {Layer | undefined} */
function sampleOf({ info, plane, member, get }) {
  /** @type {{part: string, rows: Numbers[]} | undefined} */
  const samples = get("samples");
  if (!samples || member === null) return undefined;
  const [points, codes] = [plane.points[samples.part], info.codes[samples.part]];
  return {
    keys: [{ glyph: "◉", colour: "var(--ink)", name: `The rows that ${info.members[member]} learned from` }],
    draw(canvas, map) {
      const radius = 1.3 * radiusFor(map, points);
      for (const row of samples.rows[member]) {
        const { shape, colour } = info.classes[codes[row]];
        canvas.mark(shape, ...map.pixelOf(points, row), radius, colour);
        canvas.stroke(canvas.colours.ink, 1.1);
      }
    },
  };
}

/** Each member's, on a flat map. @param {RenderState} state @returns {Numbers[] | undefined} */
function boundariesOf({ plane, get }) {
  return plane.flat ? /** @type {any} */ (get("boundaries"))?.lines : undefined;
}

/** @param {RenderState["info"]} info @param {Plane} plane */
function everyRow({ codes, classes }, { points }) {
  const names = ["training", "validation", "test"];
  const joined = (/** @type {Record<string, Numbers>} */ by) =>
    Float32Array.from(names.flatMap((name) => [...by[name]]));
  const parts = Uint8Array.from(names.flatMap((name, part) => Array.from(codes[name], () => part)));
  return partedRows(joined(points), joined(codes), parts, classes);
}

/** @param {RenderState["info"]} info @param {Plane} plane @param {string} part */
function rowsOf(info, plane, part) {
  /** @type {Layer[]} */
  const layers = [{ keys: classKeys(info.classes, part === "test" && !info.few ? "Test rows" : ""), draw() {} }];
  if (part !== "test") {
    const keys = [{ glyph: "○", colour: "var(--soft)", name: `${part[0].toUpperCase()}${part.slice(1)} rows` }];
    layers.push({ ...rows(plane.points[part], info.codes[part], info.classes, { hollow: true }), keys });
  }
  if (part === "test" && info.few) layers.push(everyRow(info, plane));
  else if (part === "test" || !plane.flat) {
    layers.push(rows(plane.points.test, info.codes.test, info.classes, { scale: part === "test" ? 1 : 0.7 }));
  }
  return layers;
}

/** @param {RenderState} state @param {Paint} paint */
function background(state, paint) {
  const { info, settings, member, get, sides } = state;
  const [{ label, selected }, size] = [paint, info.members.length];
  if (member !== null) {
    const standings = Uint8Array.from(label, (_, cell) => standing(paint, cell * size + member));
    return selectedRegions(standings, SELECTED);
  }
  if (settings.paint === "count") {
    const shares = Array.from(label, (_, cell) => sum(selected.subarray(cell * size, (cell + 1) * size)) / size);
    return surface(shares, "Members selected", SELECTED, `${size}`);
  }
  // What trees predict has corners. Where a method selects them does not.
  const square = selected.every((isSelected, at) => !isSelected || info.square[at % size]);
  if (sides[1] && settings.paint === "prediction") {
    const other = paintOf(state, sides[1].spec);
    return other && mask(differing(label, other.label), "They disagree", DISAGREEING, square);
  }
  if (settings.paint !== "departs") return regions(label, info.classes, square);
  /** @type {{label: Numbers} | undefined} */
  const pool = get("votes|cells");
  return pool && mask(differing(label, pool.label), "Overrules the pool", SELECTED, square);
}

/** @param {Layer} layer @returns {Layer} */
function faded(layer) {
  return {
    keys: layer.keys,
    draw(canvas, map) {
      canvas.pen.globalAlpha = 0.3;
      layer.draw(canvas, map);
      canvas.pen.globalAlpha = 1;
    },
  };
}

/** @param {RenderState} state @param {number} row @param {number} member */
function standingOn({ get, sides: [{ spec }], info, view }, row, member) {
  /** @type {Paint | undefined} */
  const block = get(`${view.answers}|${spec}|rows-${Math.floor(row / info.block)}`);
  return block && standing(block, (row % info.block) * info.members.length + member);
}
