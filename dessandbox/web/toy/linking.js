// The toy example as the settings of a link, in the form of `screens/toy.py`.

import { bitsOf } from "./risks.js";

/** @import { Settings } from "../types.js" */
/** @import { Content, Row } from "./risks.js" */

/** @param {Row[]} rows @param {number} n */
export function tableOf(rows, n) {
  return rows.map(([outcome, weight]) => `${bitsOf(outcome, n).join("")}:${weight}`).join(",") || "none";
}

/** @param {Content} content */
export function settingsOf({ n, rows, blend, subset }) {
  return { rows: tableOf(rows, n), blend: `${blend}`, subset: subset === null ? "" : bitsOf(subset, n).join("") };
}

/** The inverse of `settingsOf`. A value that does not fit is left out. @param {Content} content @param {Settings} linked */
export function withSettings(content, { table, blend, subset }) {
  const pattern = `[01]{${content.n}}`;
  const fits = (/** @type {string | undefined} */ text, /** @type {string} */ form) =>
    new RegExp(`^(${form})$`).test(text ?? "");
  const rows = (table ?? "").split(",").map((row) => row.split(":"));
  return /** @type {Content} */ ({
    ...content,
    ...(fits(table, `(${pattern}:[\\d.]+(e[-+]?\\d+)?,?)+`) && {
      rows: rows.map(([bits, weight]) => [Number.parseInt(bits, 2), Number(weight) || 0]),
    }),
    ...(table === "none" && { rows: [] }),
    ...(fits(blend, "1(\\.0*)?|0|0?\\.\\d+") && { blend: Number(blend) }),
    ...(fits(subset, pattern) && { subset: Number.parseInt(subset, 2) }),
  });
}

/**
 * A site's controls were computed for a preset, and know nothing of a table that was edited since.
 * This gives whether there is such a table, or a blend.
 * @param {Settings} settings @param {Settings} read Those of the screen that was computed.
 */
export function isOwnTable({ table, blend }, read) {
  return Boolean(table && table !== read.table) || Number(blend) > 0;
}

/**
 * The changes of such a control, with an edited table carried over to a new number of classifiers.
 * @param {Record<string, string | null>} changes @param {Settings} settings @param {Settings} read
 */
export function keepingTable(changes, { table }, read) {
  if (!table || table === read.table) return changes;
  const n = Number(changes.classifiers);
  const resized = table.replace(/[01]+(?=:)/g, (bits) => bits.padEnd(n, bits.at(-1)).slice(0, n));
  return { ...changes, table: resized };
}
