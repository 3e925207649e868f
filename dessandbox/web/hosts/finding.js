// Finds the screen for some settings, among those that `publishing/bundle.py` has computed.

/** @import { Settings } from "../types.js" */
/**
 * @typedef {object} Entry
 * @property {string} page
 * @property {Settings} read The value of each setting that the screen read.
 * @property {Settings} stated Those that its link names, as they are written there.
 * @property {string[]} changed Those that are not at their defaults.
 * @property {Record<string, string[] | null>} local Those that its picture shows by itself, with their values.
 * @property {string} file
 */

/** The settings in which a screen is not what is asked for. @param {Entry} entry @param {Settings} settings */
export function differences({ read, stated, changed }, settings) {
  return Object.keys(read).filter((name) =>
    name in settings ? ![read[name], stated[name]].includes(settings[name]) : changed.includes(name),
  );
}

/** The first entry with the lowest finite cost. @param {Entry[]} entries @param {(entry: Entry) => number} cost */
function cheapest(entries, cost) {
  const costs = entries.map(cost);
  const least = Math.min(...costs);
  return Number.isFinite(least) ? entries[costs.indexOf(least)] : undefined;
}

/** The screen that shows these settings, if there is one. @param {Entry[]} entries @param {string} page @param {Settings} settings */
export function exactly(entries, page, settings) {
  const [lesson, step] = [settings.lesson ?? "", settings.step];
  const near = entries.filter(
    ({ page: own, read }) => own === page && read.lesson === lesson && (!lesson || read.step === step),
  );
  return cheapest(near, (entry) => {
    const differing = differences(entry, settings);
    return differing.every((name) => name in entry.local) ? differing.length : Number.POSITIVE_INFINITY;
  });
}

/**
 * The screen that matches most of the settings, above all those that were just `chosen`.
 * @param {Entry[]} entries @param {string} page @param {Settings} settings @param {string[]} chosen
 */
export function nearest(entries, page, settings, chosen) {
  /** @type {Record<string, number>} */
  const weights = { ...Object.fromEntries(chosen.map((name) => [name, 10])), lesson: 1e5, step: 1e4, revealed: 1e3 };
  const cost = (/** @type {Entry} */ entry) =>
    conflicts(entry, { lesson: "", ...settings }).reduce(
      (total, name) => total + (weights[name] ?? { data: 3, pool: 2, method: 1.5 }[name] ?? 1),
      entry.page === page ? 0 : 100,
    );
  return /** @type {Entry} */ (cheapest(entries, cost));
}

/** The settings that were asked for, and that a screen cannot show. @param {Entry} entry @param {Settings} settings */
export function conflicts(entry, settings) {
  const shows = (/** @type {string} */ name) =>
    name in entry.local && (entry.local[name]?.includes(settings[name]) ?? true);
  return differences(entry, settings).filter((name) => name in settings && !shows(name));
}
