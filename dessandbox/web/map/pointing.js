// What a gesture on the map means: which instance it points at, and which settings pin that instance.

import { answerFor, cellProbe, drawnMembers, editFor, nearRows, pointOf, rowProbe } from "../stage/lookup.js";

/** @import { PlaneMap } from "./map.js" */
/** @import { Extent, RenderState, Numbers, Plane, Point, Probe, Settings } from "../types.js" */

const SNAP_PIXELS = 7;
const TOUCH_SNAP_PIXELS = 14;
const OVER_PIXELS = 5;
const LINE_PIXELS = 4;

/** The test row that a point means, if any. @param {PlaneMap} map @param {Numbers} rows @param {Point} point */
export function rowAt(map, rows, point, touch = false) {
  const { index, pixels } = map.nearest(rows, point);
  return !map.extent?.flat || pixels <= (touch ? TOUCH_SNAP_PIXELS : SNAP_PIXELS) ? index : null;
}

/** @param {RenderState} state @param {Plane} plane @param {PlaneMap} map @param {Point} point @param {boolean} touch */
export function probeAt({ view, settings, info }, plane, map, point, touch) {
  let row = plane.flat && settings.show !== "test" ? null : rowAt(map, plane.points.test, point, touch);
  if (view.rowsOnly) row = map.nearest(plane.points.test, point).index;
  return row === null ? cellProbe(point, plane, settings.row) : rowProbe(row, pointOf(plane.points.test, row), info);
}

/**
 * Words for the validation or training row under the pointer, which is no instance and cannot be pinned.
 * @param {RenderState} state @param {Plane} plane @param {PlaneMap} map @param {Point} point @param {boolean} touch
 */
export function otherRowAt({ settings, info, answer }, plane, map, point, touch) {
  const part = settings.show === "test" ? "validation" : settings.show;
  const { index, pixels } = map.nearest(plane.points[part], point);
  // Under a mouse the neighbours move with the pointer, so only a finger can aim at one.
  const drawn = settings.show !== "test" || (touch && answer && nearRows(answer).includes(index));
  const testRowsDrawn = settings.show === "test" || !plane.flat;
  if (!drawn || pixels > OVER_PIXELS) return "";
  if (testRowsDrawn && map.nearest(plane.points.test, point).pixels <= pixels) return "";
  const { name } = info.classes[info.codes[part][index]];
  return `${part[0].toUpperCase()}${part.slice(1)} row ${index} is ${name}. It cannot be pinned.`;
}

/**
 * The member whose boundary is under the pointer, among those drawn for this instance and for the pinned one.
 * @param {RenderState} state @param {PlaneMap} map @param {Point} point
 */
export function memberAt(state, map, point) {
  const isDrawn = state.view.layout === "explore" && state.shows("boundaries");
  /** @type {{lines: Numbers[]} | undefined} */
  const boundaries = isDrawn ? state.get("boundaries") : undefined;
  const answers = state.sides.flatMap(({ spec, answer }) => [answer, answerFor(state, spec, state.pinned)]);
  let [found, least] = [/** @type {number | null} */ (null), LINE_PIXELS];
  for (const member of boundaries ? new Set(answers.flatMap((answer) => drawnMembers(state, answer))) : []) {
    const pixels = map.distance(boundaries?.lines[member] ?? new Uint8Array(), point);
    if (pixels < least) [found, least] = [member, pixels];
  }
  return found;
}

/** @param {Pick<Probe, "row" | "point">} probe @returns {Settings} */
export function pinning({ row, point }) {
  return row === null ? { edit: editFor(point) } : { row: `${row}`, edit: "" };
}

/**
 * An arrow key moves a flat map's instance by one cell, and otherwise goes to the nearest test row that way.
 * @param {PlaneMap} map @param {Extent} extent @param {Numbers} rows @param {Point} from @param {Point} direction
 * @returns {Settings | undefined}
 */
export function stepping(map, extent, rows, from, direction) {
  const { flat, low, high, side } = extent;
  if (flat) {
    const to = from.map((value, axis) => value + (direction[axis] * (high[axis] - low[axis])) / side);
    return pinning(cellProbe(to, extent, ""));
  }
  let [best, least] = [-1, Number.POSITIVE_INFINITY];
  for (let row = 0; 2 * row < rows.length; row++) {
    const [right, up] = [map.x(rows[2 * row]) - map.x(from[0]), map.y(from[1]) - map.y(rows[2 * row + 1])];
    const along = right * direction[0] + up * direction[1];
    const cost = (right ** 2 + up ** 2) / along; // the distance, stretched for rows that lie off to the side
    if (along > 0.01 && cost < least) [best, least] = [row, cost];
  }
  return best < 0 ? undefined : { row: `${best}`, edit: "" };
}
