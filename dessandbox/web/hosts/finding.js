// Finds the screen for some settings, among those that were computed ahead. `publishing/entries.py` describes them.
// Any settings lead to a screen: where none shows them all, the least important ones give way.

import { cellProbe, editFor } from "../stage/lookup.js";

/** @import { Plane, Settings, View } from "../types.js" */
/** @typedef {string[] | number | string} Domain A list, the whole numbers below a count, or a regular expression. */
/**
 * @typedef {object} StoredScreen
 * @property {string} page
 * @property {Settings} read The value of each setting that the screen read.
 * @property {Settings} stated Those that its link names, as they are written there.
 * @property {Settings} defaults For those that are not at their defaults.
 * @property {Record<string, Domain>} local Those that its picture shows by itself, with the values that it can show.
 * @property {string} file
 */
/**
 * @typedef {object} Found
 * @property {StoredScreen} entry
 * @property {Settings} shown The settings of its link, all of which it shows.
 * @property {string[]} replaced The settings that were asked for, and that it shows with another value.
 */

/** What it costs to give up a setting. Each outweighs all those after it. @type {Record<string, number>} */
const COSTS = { step: 1e9, revealed: 1e8, chosen: 1e6, data: 1e5, pool: 1e4, method: 3e3, versus: 1e3, table: 3e2 };
const [OTHER_PAGE, OTHER_TAB, OTHER_SETTING] = [1e7, 1e2, 1];
/** For one that the picture shows by itself: if it lacks the value, and if the words around it are for another. */
const [OTHER_STOP, OTHER_WORDS] = [1e-2, 1e-4];

const asNumber = (/** @type {string} */ text) =>
  /^-?(0|[1-9]\d*|(?=\.))(\.\d+)?$/.test(text) ? Number(text) : Number.NaN;

/** From 0 to 1. It is 1 unless both are numbers. @param {string} one @param {string} other */
function distance(one, other) {
  const gap = Math.abs(asNumber(one) - asNumber(other));
  return Number.isFinite(gap) ? gap / (1 + gap) : 1;
}

const isSame = (/** @type {string} */ one, /** @type {string} */ other) => one === other || distance(one, other) === 0;

/** What the settings ask of a screen. One that they leave out should be at its default.
 * @param {StoredScreen} entry @param {Settings} settings @param {string} name */
function wanted({ read, defaults }, settings, name) {
  return settings[name] ?? defaults[name] ?? read[name];
}

/** The settings in which a screen, as it was computed, is not what is asked for. @param {StoredScreen} entry @param {Settings} settings */
export function differences(entry, settings) {
  return Object.keys(entry.read).filter((name) => {
    const value = wanted(entry, settings, name);
    return value !== entry.stated[name] && !isSame(value, entry.read[name]);
  });
}

/** The value that a screen shows when it is asked for this one. @param {StoredScreen} entry @param {string} name @param {string} value */
function nearestValue({ read, stated, local }, name, value) {
  const [domain, own] = [local[name], stated[name] ?? read[name] ?? ""];
  if (domain === undefined) return own;
  if (typeof domain === "string") return new RegExp(`^(${domain})$`).test(value) ? value : own;
  if (typeof domain === "number") return /^\d+$/.test(value) && Number(value) < domain ? `${Number(value)}` : own;
  if (domain.includes(value)) return value;
  return domain.reduce((best, other) => (distance(other, value) < distance(best, value) ? other : best), own);
}

/** @param {StoredScreen} entry @param {string} page @param {Settings} settings @param {string[]} chosen */
function costOf(entry, page, settings, chosen) {
  let total = entry.page === page ? 0 : OTHER_PAGE;
  for (const name of differences(entry, settings)) {
    const value = wanted(entry, settings, name);
    const shown = nearestValue(entry, name, value);
    const isLocal = name in entry.local;
    const cost = COSTS[name] ?? (name.endsWith("_view") ? OTHER_TAB : isLocal ? OTHER_STOP : OTHER_SETTING);
    if (isSame(shown, value)) total += OTHER_WORDS;
    else
      total += Math.max(cost, chosen.includes(name) && !isLocal ? COSTS.chosen : 0) * (1 + distance(shown, value) / 2);
  }
  return total;
}

/** The first of the entries that cost least. @param {StoredScreen[]} entries @param {string} page @param {Settings} settings @param {string[]} chosen */
function cheapest(entries, page, settings, chosen) {
  const costs = entries.map((entry) => costOf(entry, page, settings, chosen));
  return entries[costs.indexOf(costs.reduce((least, cost) => Math.min(least, cost)))];
}

/** The screens of the lesson, or else those of no lesson, or else all. @param {StoredScreen[]} entries @param {string} lesson */
function ofLesson(entries, lesson) {
  const groups = [lesson, ""].map((id) => entries.filter(({ read }) => read.lesson === id));
  return groups.find((group) => group.length) ?? entries;
}

/** A link that only names a step opens it as the lesson does. @param {StoredScreen[]} entries @param {Settings} asked */
function withOpening(entries, asked) {
  if (!entries[0].read.lesson || "revealed" in asked) return asked;
  const gap = (/** @type {StoredScreen} */ { read }) => distance(read.step, asked.step ?? "1");
  const opening = entries.reduce((best, entry) => (gap(entry) < gap(best) ? entry : best));
  return { ...opening.stated, ...asked };
}

/** @param {StoredScreen} entry @param {Settings} asked @returns {Found} */
function shownOn(entry, asked) {
  const names = Object.keys({ ...entry.read, ...entry.local }).filter(
    (name) => name in asked || name in entry.defaults,
  );
  const values = names.map((name) => [name, nearestValue(entry, name, wanted(entry, asked, name))]);
  /** @type {Settings} */
  const shown = Object.fromEntries(values);
  const isKept = (/** @type {string} */ name) =>
    isSame(shown[name], asked[name]) || (shown[name] === entry.stated[name] && asked[name] === entry.read[name]);
  return { entry, shown, replaced: names.filter((name) => name in asked && !isKept(name)) };
}

/**
 * The screen that comes nearest to the settings, above all to those that were just `chosen`.
 * @param {StoredScreen[]} entries @param {string} page @param {Settings} settings @param {string[]} [chosen] @returns {Found}
 */
export function nearest(entries, page, settings, chosen = []) {
  const candidates = ofLesson(entries, settings.lesson ?? "");
  const asked = withOpening(candidates, settings);
  const first = shownOn(cheapest(candidates, page, asked, chosen), asked);
  if (!first.replaced.length) return first;
  // Once a slider is at its nearest stop, another screen may have the words for that value.
  return shownOn(cheapest(candidates, first.entry.page, { ...asked, ...first.shown }, chosen), asked);
}

/** Whether some screen shows all these settings. @param {StoredScreen[]} entries @param {string} page @param {Settings} settings */
export function exists(entries, page, settings) {
  const shows = (/** @type {StoredScreen} */ entry, /** @type {string} */ name) => {
    const value = wanted(entry, settings, name);
    return isSame(nearestValue(entry, name, value), value);
  };
  return entries.some(
    (entry) =>
      entry.page === page &&
      entry.read.lesson === (settings.lesson ?? "") &&
      differences(entry, settings).every((name) => shows(entry, name)),
  );
}

/**
 * The nearest instance that a stage has answers for, to one that is an edit of a test row.
 * @param {Settings} shown @param {View} view @param {Plane} plane @returns {{row: string, edit: string}}
 */
export function nearestInstance({ row: asked, edit }, view, plane) {
  const row = asked ?? view.settings.row;
  const point = edit
    .match(/^0:([^,]+),1:([^,]+)$/)
    ?.slice(1)
    .map(Number);
  if (!plane.flat || !point?.every(Number.isFinite)) return { row, edit: "" };
  if (!view.rowsOnly) return { row, edit: editFor(cellProbe(point, plane, row).point) };
  const rows = plane.points.test;
  const gap = (/** @type {number} */ at) =>
    Math.hypot(...point.map((value, axis) => (rows[2 * at + axis] - value) / (plane.high[axis] - plane.low[axis])));
  let best = 0;
  for (let at = 1; 2 * at < rows.length; at++) if (gap(at) < gap(best)) best = at;
  return { row: `${best}`, edit: "" };
}
