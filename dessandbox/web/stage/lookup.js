// Finds the data for an instance and a method among the frames. Nothing is computed here.

import { clamp, sum } from "../drawing/dom.js";

/** @import { Answer, SceneInfo, Extent, RenderState, Numbers, Plane, Point, Probe, Settings, View } from "../types.js" */

/** For the first method and the second. */
export const MARKS = ["①", "②"];

/** A method with its parameters, as in a frame's key. @param {View} view @param {Settings} settings */
export function specOf(view, settings, side = 0) {
  const { id, params, settingNames } = view.methods[side];
  return [id, ...params.map(([name]) => `${name}=${settings[settingNames[name]]}`)].join(":");
}

/**
 * The key of one instance's answers for all values of a slider. It is the same wherever that slider stands.
 * @param {View} view @param {string} spec @param {import("../types.js").Control} slider @param {string} place
 */
export function sliderKey(view, spec, { name, options }, place) {
  const values = options.map(({ value }) => value).join(",");
  const others = spec.split(":").filter((part) => !part.startsWith(`${name}=`));
  return `slider|${name}|${values}|${view.answers}|${others.join(":")}|${place}`;
}

/** @param {View} view @param {string} spec */
export function scoreKey(view, spec) {
  return `score|${view.measure.id}|${spec}`;
}

/** @param {View} view @returns {Settings} */
export function settingsOf(view) {
  const params = view.methods.flatMap((method) =>
    method.params.map(([name, value]) => [method.settingNames[name], value]),
  );
  return { ...view.settings, ...Object.fromEntries(params) };
}

/** Whether the first method's parameters are those that the view was made for. @param {RenderState} state */
export function isCommitted({ view, sides }) {
  return sides[0].spec === specOf(view, settingsOf(view));
}

/** @param {Numbers} points @param {number} index @returns {Point} */
export function pointOf(points, index) {
  return [points[2 * index], points[2 * index + 1]];
}

/** @param {number} row @param {Point} point @param {SceneInfo} info @returns {Probe} */
export function rowProbe(row, point, info) {
  /** @type {Probe["places"]} */
  const places = [
    [`at-${row}`, 0],
    [`rows-${Math.floor(row / info.block)}`, row % info.block],
  ];
  return { row, point, places };
}

/**
 * The cell that a point lies in. The instance is its centre, so that what a click pins is what was shown.
 * @param {ArrayLike<number>} point @param {Extent} extent @param {string} row The test row that it is an edit of.
 * @returns {Probe}
 */
export function cellProbe(point, { low, high, side, centres }, row) {
  const [across, up] = [0, 1].map((axis) =>
    clamp(Math.floor((side * (point[axis] - low[axis])) / (high[axis] - low[axis])), 0, side - 1),
  );
  /** @type {Point} */
  const centre = [centres[0][across], centres[1][up]];
  /** @type {Probe["places"]} */
  const places = [
    [placeOf({ row, edit: editFor(centre) }), 0],
    ["cells", up * side + across],
  ];
  return { row: null, point: centre, places };
}

/** The setting that moves a flat map's instance to a point. @param {Point} point */
export function editFor(point) {
  return point.map((value, feature) => `${feature}:${Number(value.toFixed(4))}`).join(",");
}

/** One instance, as in a frame's key. @param {Settings} settings */
export function placeOf({ row, edit }) {
  return edit ? `at-${row}@${edit}` : `at-${row}`;
}

/** @param {View} view @param {Settings} settings @param {SceneInfo} info @param {Plane} plane @returns {Probe} */
export function pinnedProbe(view, settings, info, plane) {
  const { row, edit } = settings;
  const own = clamp(Math.floor(Number(row)) || 0, 0, info.codes.test.length - 1); // a site's link is not checked
  if (!edit) return rowProbe(own, pointOf(plane.points.test, own), info);
  const values = edit.split(",").map((item) => Number(item.split(":")[1]));
  const cell = plane.flat && values.length === 2 ? cellProbe(values, plane, row) : undefined;
  if (cell && editFor(cell.point) === edit) return cell;
  return { row: null, point: view.point, places: [[placeOf(settings), 0]] };
}

/** @type {WeakMap<object, Uint32Array>} */
const startsOf = new WeakMap();

/** @param {{values: Numbers, lengths: Numbers}} ragged @param {number} index */
function listAt(ragged, index) {
  let starts = startsOf.get(ragged);
  if (!starts) {
    starts = new Uint32Array(ragged.lengths.length + 1);
    for (let i = 0; i < ragged.lengths.length; i++) starts[i + 1] = starts[i] + ragged.lengths[i];
    startsOf.set(ragged, starts);
  }
  return ragged.values.subarray(starts[index], starts[index + 1]);
}

/** @param {any} all A frame of answers. @param {number} index */
function stepsAt({ sentences, stepTexts, stepLayers }, index) {
  const layers = listAt(stepLayers, index);
  return Array.from(listAt(stepTexts, index), (text, at) => ({
    text: sentences[text],
    layers: sentences[layers[at]].split(" ").filter(Boolean),
  }));
}

/** The same answer with nobody selected. @param {Answer} answer @returns {Answer} */
export function unselected(answer) {
  return { ...answer, selected: answer.selected.map(() => 0) };
}

/**
 * @param {Pick<RenderState, "view" | "get" | "info">} state @param {string} spec @param {Probe} probe
 * @returns {Answer | undefined}
 */
export function answerFor({ view, get, info }, spec, probe) {
  for (const [place, index] of probe.places) {
    /** @type {any[]} */
    const [all, votes] = [get(`${view.answers}|${spec}|${place}`), get(`votes|${place}`)];
    if (!all || !votes) continue;
    const own = (/** @type {Numbers} */ values, /** @type {unknown[]} */ { length }) =>
      values.subarray(index * length, (index + 1) * length);
    const lists = Object.entries(all.lists).map(([name, ragged]) => [name, listAt(ragged, index)]);
    const pool = own(votes.amounts, info.classes);
    return {
      tally: {
        label: all.label[index],
        amounts: own(all.amounts, info.classes),
        unit: all.unit[index],
        tied: all.tied[index] === 1,
      },
      decider: all.decider[index],
      selected: own(all.selected, info.members),
      inTie: own(all.inTie, info.members),
      competence: own(all.competence, info.members),
      summary: all.sentences[all.summary[index]],
      steps: () => stepsAt(all, index),
      rowsName: all.sentences[all.rowsName[index]],
      closest: all.closest ?? "",
      sumsToOne: all.sumsToOne,
      measure: all.measure,
      lists: Object.fromEntries(lists.filter(([, list]) => list.length)),
      columnNames: all.columnNames ?? [],
      scoreName: all.scoreName ?? "",
      votes: own(votes.votes, info.members),
      pool: {
        label: votes.label[index],
        amounts: pool,
        unit: 1,
        tied: pool.filter((amount) => amount === pool[votes.label[index]]).length > 1,
      },
    };
  }
}

/** The validation rows that count as near, as far as they were sent. @param {Answer} answer */
export function nearRows({ lists }) {
  return lists.rows?.subarray(0, lists.near[0]) ?? new Uint8Array();
}

/** A method's answers for the cells of the map. @param {RenderState} state @param {string} spec @returns {import("../types.js").Paint | undefined} */
export function paintOf({ get, view }, spec) {
  return get(`paint|${spec}`) ?? get(`${view.answers}|${spec}|cells`);
}

/** The test rows on which two methods answer differently. @param {RenderState} state */
export function disagreements({ sides }) {
  const [first, second] = sides.map(({ score }) => score?.labels);
  return first && second && differing(first, second);
}

/** A 1 wherever the labels differ. @param {Numbers} first @param {Numbers} second */
export function differing(first, second) {
  return first.map((label, at) => Number(label !== second[at]));
}

/** One member's column of a table of instances by members. @param {Numbers} table @param {number} member @param {SceneInfo} info */
export function columnOf(table, member, { members }) {
  return Uint16Array.from({ length: table.length / members.length }, (_, i) => table[i * members.length + member]);
}

/** A member's status: 0 if left out, 1 if selected outright, 2 if it lost a tie and 3 if it won one.
 * @param {{selected: Numbers, inTie: Numbers}} table @param {number} at */
export function standing({ selected, inTie }, at) {
  return selected[at] + 2 * inTie[at];
}

/** How many members' boundaries the map has room for. It is 0 until they have come. @param {RenderState} state */
export function mostBoundaries({ get }) {
  /** @type {{most: number} | undefined} */
  const boundaries = get("boundaries");
  return boundaries?.most ?? 0;
}

/**
 * The selected members whose boundaries are drawn. The best are often alike, so they come from all ranks.
 * @param {RenderState} state @param {Answer | undefined} answer
 */
export function drawnMembers(state, answer) {
  if (!answer) return [];
  const [ranked, selected] = [byCompetence(answer), sum(answer.selected)];
  const room = Math.min(selected, mostBoundaries(state));
  return Array.from({ length: room }, (_, at) => ranked[Math.floor((at * selected) / room)]);
}

/** Members by competence, the selected first. @param {Answer} answer */
export function byCompetence({ selected, competence }) {
  return [...selected.keys()].sort((a, b) => selected[b] - selected[a] || competence[b] - competence[a] || a - b);
}
