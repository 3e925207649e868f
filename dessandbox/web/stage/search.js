// A search's members by the validation rows: their votes, from the near rows to the distant ones.

import { range } from "../drawing/dom.js";
import { voteStyle } from "../drawing/marks.js";
import { byCompetence } from "./lookup.js";

/** @import { Canvas } from "../drawing/canvas.js" */
/** @import { Answer, SceneInfo, RenderState } from "../types.js" */

const MAX_DISTANT = 240;
const MAX_LINES = 120;

/** The rows that were sent in order of distance, and then the others, or an even sample, by class. */
function columnsOf(/** @type {SceneInfo} */ { codes }, /** @type {Answer} */ { lists }) {
  const ranked = new Set(lists.rows);
  const others = range(codes.validation.length).filter((row) => !ranked.has(row));
  const every = Math.ceil(others.length / MAX_DISTANT);
  const sample = others.filter((_, at) => at % every === 0).sort((a, b) => codes.validation[a] - codes.validation[b]);
  return { rows: [...ranked, ...sample], ranked: ranked.size, others: others.length };
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer @returns {import("./evidence.js").MemberAt} */
export function drawSearch(canvas, state, answer) {
  const { pen, colours, em } = canvas;
  const { info } = state;
  const { selected, lists } = answer;
  const size = info.members.length;
  const order = byCompetence(answer);
  const chosen = order.filter((member) => selected[member]);
  const groups = [chosen.filter((m) => lists.start[m]), chosen.filter((m) => !lists.start[m])];
  const members = [...groups.flat(), ...order.filter((m) => lists.start[m] && !selected[m])].slice(0, MAX_LINES);
  const { rows, ranked, others } = columnsOf(info, answer);

  const left = Math.min(7.5 * em, 0.3 * canvas.width);
  const width = canvas.width - left - 2;
  // Ranked rows get room by the square root of their rank, so that the few near ones can be seen.
  const rankedShare = others ? Math.sqrt(ranked / rows.length) : 1;
  const edges = range(rows.length + 1).map((at) => {
    const distant = rankedShare + ((1 - rankedShare) * (at - ranked)) / (rows.length - ranked);
    return Math.round(left + width * (at <= ranked ? rankedShare * Math.sqrt(at / (ranked || 1)) : distant));
  });
  const [top, bottom] = [1.2 * em, canvas.height - 1.2 * em];
  const strip = Math.min(2 * em, 0.16 * (bottom - top));
  const truthTop = top + strip + 2;
  const first = truthTop + 0.8 * em + 3;
  // There is room for half of the members to be swapped, so that the lines seldom change their height.
  const pitch = Math.min(
    (bottom - first) / Math.max(members.length, Math.min(1.5 * chosen.length, MAX_LINES)),
    1.6 * em,
  );

  /** Paints runs of one class at once. @param {(row: number) => number} codeOf @param {number} y @param {number} height @param {number} opacity */
  function band(codeOf, y, height, opacity) {
    let start = 0;
    for (let at = 1; at <= rows.length; at++) {
      const code = codeOf(rows[start]);
      if (at < rows.length && codeOf(rows[at]) === code) continue;
      canvas.fill(voteStyle(info.classes, code).colour, opacity, edges[start], y, edges[at] - edges[start], height);
      start = at;
    }
  }

  const label = (/** @type {string} */ text, /** @type {number} */ y, colour = colours.soft, size = 0.8) =>
    canvas.write(text, left - 6, y, { align: "right", room: left - 6, colour, size });
  const tally = new Uint16Array(info.classes.length + 1);
  rows.forEach((row, at) => {
    tally.fill(0);
    for (const member of chosen) tally[info.validationVotes[row * size + member]]++;
    const agreeing = tally.reduce((total, n) => total + n * n, 0);
    const share = (chosen.length ** 2 - agreeing) / Math.max(1, chosen.length * (chosen.length - 1));
    const height = strip * Math.min(1, share / (info.classes.length > 2 ? 1 : 0.6));
    canvas.fill(colours.soft, 0.5, edges[at], top + strip - height, edges[at + 1] - edges[at], height);
  });
  label("Disagreement", top + strip / 2);
  band((row) => info.codes.validation[row], truthTop, 0.8 * em, 1);
  label("True class", truthTop + 0.4 * em, colours.ink);
  members.forEach((member, line) => {
    const y = Math.round(first + line * pitch);
    const height = Math.max(1, Math.round(first + (line + 1) * pitch) - y - (pitch > 5 ? 1 : 0));
    band((row) => info.validationVotes[row * size + member], y, height, selected[member] ? 0.85 : 0.25);
    const sign = selected[member] ? (lists.start[member] ? "" : "+ ") : "− ";
    const name = `${sign}${info.members[member]}${lists.tiedEntrants[member] ? " (tie)" : ""}`;
    const colour = member === state.lit ? colours.ink : sign === "+ " ? colours.accent : colours.soft;
    if (pitch >= 8) label(name, y + height / 2, colour, Math.min(0.8, (pitch + 1) / em));
  });
  if (pitch < 8) {
    let line = 0;
    for (const [n, name] of [
      [groups[0].length, "stayed"],
      [groups[1].length, "came in"],
      [members.length - chosen.length, "left"],
    ]) {
      if (Number(n) * pitch >= 9) label(`${n} ${name}`, first + (line + Number(n) / 2) * pitch);
      line += Number(n);
    }
  }

  const near = lists.near[0];
  const end = first + members.length * pitch;
  if (near > 0 && near <= ranked && !lists.sizes) {
    pen.beginPath();
    pen.rect(left, top - 1, edges[near] - left, end - top + 2);
    canvas.stroke(colours.accent, 2.5);
    canvas.write(`${near} ${answer.closest}`, left, top / 2 - 1, { colour: colours.accent, bold: true });
    canvas.write("distant", canvas.width - 2, top / 2 - 1, { align: "right" });
  }
  const under = end + 0.7 * em;
  if (ranked) canvas.write(`The ${answer.closest} first`, left, under, { room: edges[ranked] - left });
  if (others) {
    const rest = ranked ? `${others} more, by class` : "The validation rows, by class";
    canvas.write(rest, canvas.width - 2, under, { align: "right", room: canvas.width - edges[ranked] });
  }
  return (_, y) => members[Math.floor((y - first) / pitch)];
}
