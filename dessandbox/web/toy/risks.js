// Computes expected losses from the tables that Python sends. A subset or an outcome is a number whose highest bit is c1.

import { range, sum } from "../drawing/dom.js";

/** @import { Numbers } from "../types.js" */
/** @typedef {[outcome: number, weight: number]} Row */
/** @typedef {{name: string, counts: string, picks: string, formula: string, worked: string[], table: Numbers}} Loss */
/**
 * @typedef {object} Content As `screens/losses.py` makes it.
 * @property {number} n
 * @property {Row[]} rows
 * @property {number} blend
 * @property {number | null} subset The pinned one. Without it, the task loss's first minimizer is worked through.
 * @property {Loss[]} losses The task loss comes first.
 * @property {number} tolerance
 * @property {number} mostRows
 * @property {string[]} hidden The layers that are off.
 * @property {{label: string, help: string}} blending
 * @property {{table: string, remark: string}} paper The remark is shown while the table is the paper's.
 */
/** @typedef {ReturnType<typeof weigh>} Weighed */

/** The layer of each of the `losses`. */
export const LOSS_LAYERS = ["task-loss", "hamming-loss", "subset-loss", "precision-loss"];

/** A 1 for each classifier that is in the set. @param {number} set @param {number} n */
export function bitsOf(set, n) {
  const bits = [];
  for (let place = n - 1; place >= 0; place--) bits.push((set >> place) & 1);
  return bits;
}

/** @param {number} set @param {number} n */
export function namesOf(set, n) {
  const names = bitsOf(set, n).flatMap((bit, member) => (bit ? [`c${member + 1}`] : []));
  return names.join(", ") || "nobody";
}

/** @param {number} share */
export function percent(share, digits = 1) {
  return `${(100 * share).toFixed(digits)}%`;
}

/**
 * `shares` are the rows' probabilities, and `chances` those of every outcome. For each loss, `risks` has every subset's
 * expected loss, and `best` the minimizers, the best vote first.
 * @param {Content} content
 */
export function weigh({ n, rows, blend, losses, tolerance }) {
  const every = range(2 ** n);
  const largest = Math.max(...rows.map(([, weight]) => weight)); // so that huge weights cannot overflow
  const total = sum(rows.map(([, weight]) => weight / largest));
  const [stated, copies] = [new Float64Array(every.length), new Uint16Array(every.length)];
  const own = rows.map(([, weight]) => weight / largest / total || 0);
  rows.forEach(([outcome], at) => {
    stated[outcome] += own[at];
    copies[outcome]++;
  });
  const bits = every.map((outcome) => bitsOf(outcome, n));
  const marginals = range(n)
    .map((member) => sum(stated.map((chance, outcome) => chance * bits[outcome][member])))
    .map((chance) => Math.min(chance, 1)); // rounding can pass 1, which would give negative chances
  const independent = bits.map((right) => marginals.reduce((p, one, at) => p * (right[at] ? one : 1 - one), 1));
  const chances = stated.map((chance, outcome) => (1 - blend) * chance + blend * independent[outcome]);
  const shares = rows.map(([outcome], at) => (1 - blend) * own[at] + (blend * independent[outcome]) / copies[outcome]);
  const risks = losses.map(({ table }) =>
    every.map((subset) => {
      let risk = 0;
      for (let at = 0; at < every.length; at++) risk += chances[at] * table[subset * every.length + at];
      return risk;
    }),
  );
  const byVote = (/** @type {number} */ a, /** @type {number} */ b) =>
    Math.abs(risks[0][a] - risks[0][b]) > tolerance ? risks[0][a] - risks[0][b] : 0;
  const best = risks.map((values) => {
    const least = Math.min(...values);
    return every.filter((subset) => values[subset] <= least + tolerance).sort(byVote);
  });
  return { shares, chances, marginals, risks, best, isEmpty: !(largest > 0) };
}
