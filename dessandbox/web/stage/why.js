// A column for each member: its competence as a bar, above the evidence that the method keeps.

import { range } from "../drawing/dom.js";
import { voteStyle } from "../drawing/marks.js";
import { byCompetence, nearRows } from "./lookup.js";

/** @import { Canvas } from "../drawing/canvas.js" */
/** @import { Answer, RenderState } from "../types.js" */
/** @typedef {{label: string, row?: number, code?: number, cell: (member: number) => {colour: string, opacity: number, tick?: boolean}}} Line */

const MAX_COLUMNS = 60;
const MAX_NEIGHBOURS = 15; // as in methods/evidence.py
const LEAST_LINE_PIXELS = 6;

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer @returns {{title: string, lines: Line[]}} */
function linesOf({ colours }, { info }, answer) {
  const { lists, columnNames, scoreName } = answer;
  const size = info.members.length;
  /** @type {Line[]} */
  const extra = (lists.columns ? columnNames : []).map((label, at) => {
    const values = lists.columns.subarray(at * size, (at + 1) * size);
    const top = Math.max(1, ...values);
    return { label, cell: (member) => ({ colour: colours.accent, opacity: 0.05 + (0.7 * values[member]) / top }) };
  });
  if (lists.candidates) {
    const lines = Array.from(lists.scores, (score, at) => ({
      label: `${at ? "" : "★ "}${scoreName.toLowerCase()} ${score.toFixed(3)}`,
      cell: (/** @type {number} */ member) =>
        lists.candidates[at * size + member]
          ? { colour: colours.accent, opacity: at ? 0.5 : 0.95 }
          : { colour: colours.soft, opacity: 0.12 },
    }));
    return { title: "The best candidate sets", lines };
  }
  if (lists.overall)
    return { title: "Outlined: the overall part. What a bar gains or lacks is the local part.", lines: [] };
  const near = Array.from(nearRows(answer).subarray(0, MAX_NEIGHBOURS), (row, at) => ({
    label: `${at + 1}`,
    row,
    code: info.codes.validation[row],
    cell(/** @type {number} */ member) {
      const counted = lists.counted?.[at * size + member] ?? 1;
      return info.validationVotes[row * size + member] === info.codes.validation[row]
        ? { colour: colours.right, opacity: counted ? 0.85 : 0.22, tick: true }
        : { colour: colours.soft, opacity: counted ? 0.22 : 0.07 };
    },
  }));
  return { title: near.length ? "Right on neighbour" : "", lines: [...extra, ...near] };
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer
 * @param {import("../display/beside.js").NeighbourRows} rows @returns {import("./evidence.js").MemberAt} */
export function drawWhy(canvas, state, answer, rows) {
  const { pen, colours, em } = canvas;
  const { info } = state;
  const size = info.members.length;
  const members = size <= MAX_COLUMNS ? range(size) : byCompetence(answer).slice(0, MAX_COLUMNS);
  const { title, lines: all } = linesOf(canvas, state, answer);
  const hasBars = !state.view.hidden.includes("competence");
  const worded = all.some(({ code }) => code === undefined);
  const beside = rows.room(canvas, state, answer);
  const left = Math.max((worded ? 6 : 2.6) * em, beside?.left ?? 0);
  const [margin, head] = beside ? [0, beside.head] : [left, 0]; // of the captions, and above the lines
  const pitch = Math.min((canvas.width - left) / members.length, (head ? 5 : 4) * em);
  const gap = pitch > 9 ? 2 : 1;
  const [top, foot] = [1.15 * em, title ? 1.15 * em : 0];
  const room = canvas.height - top - foot - head;
  const roomForLines = hasBars ? 0.75 * room : room - 3;
  const mostLines = Math.max(1, Math.floor(roomForLines / (beside?.leastLine ?? LEAST_LINE_PIXELS)));
  const lines = state.view.hidden.includes("evidence") ? [] : all.slice(0, mostLines);
  const lineHeight = Math.min(roomForLines / lines.length, beside?.mostLine ?? (hasBars ? 1.4 : 2) * em);
  const barsEnd = hasBars ? top + room - lines.length * lineHeight - 3 : top;
  const linesTop = barsEnd + 3 + head;
  const end = linesTop + lines.length * lineHeight;

  members.forEach((member, at) => {
    const column = /** @type {const} */ ([left + at * pitch, top - 1, pitch, end - top + 2]);
    if (member === state.lit) canvas.fill(colours.ink, 0.2, ...column);
    else if (answer.selected[member]) canvas.fill(colours.accent, 0.2, ...column);
  });
  const which = size > MAX_COLUMNS ? `${MAX_COLUMNS} members, the selected first` : "by member, coloured by its vote";
  const { lit } = state;
  const named = lit === null ? which : `${info.members[lit]}: ${answer.competence[lit]}`;
  const look = lit === null ? {} : { colour: colours.ink, bold: true };
  if (state.shows("competence")) {
    canvas.write(`${answer.measure} · ${named}`, margin, top / 2 - 1, { room: canvas.width - margin, ...look });
    drawBars(canvas, state, answer, members, { left, pitch, gap, top, bottom: barsEnd });
  } else {
    canvas.write(lit === null ? "Each column is a member" : info.members[lit], left, top / 2 - 1, look);
  }
  const memberAt = (/** @type {number} */ x) => members[Math.floor((x - left) / pitch)];
  if (!state.shows("evidence")) return memberAt;

  if (beside) rows.place(state, lines, members, { ...beside, left, top: linesTop, lineHeight, pitch, em });
  const labelEvery = Math.ceil((0.8 * em) / lineHeight);
  lines.forEach(({ label, code, cell }, row) => {
    const y = linesTop + row * lineHeight;
    const middle = y + lineHeight / 2;
    const x = left - (code === undefined ? 5 : 1.2 * em);
    const isShown = beside && code !== undefined;
    if (row % labelEvery === 0 && !isShown)
      canvas.write(label, x, middle, { align: "right", room: left - 5, size: 0.8 });
    if (code !== undefined && !isShown) {
      const { shape, colour } = info.classes[code];
      canvas.mark(shape, left - 0.6 * em, middle, Math.min(4, 0.4 * lineHeight), colour);
    }
    pen.beginPath();
    members.forEach((member, at) => {
      const { colour, opacity, tick } = cell(member);
      canvas.fill(colour, opacity, left + at * pitch + gap / 2, y + gap / 2, pitch - gap, lineHeight - gap);
      const [x, arm] = [left + (at + 0.5) * pitch, Math.min(pitch, lineHeight) / 4];
      if (!tick || arm < 2) return;
      pen.moveTo(x - arm, middle);
      pen.lineTo(x - arm / 3, middle + 0.7 * arm);
      pen.lineTo(x + arm, middle - 0.8 * arm);
    });
    canvas.stroke(colours.paper, 1.3);
  });

  if (!hasBars && answer.lists.rows) {
    // The cells cover the tint that marks a selected member's column.
    pen.beginPath();
    members.forEach((member, at) => {
      if (answer.selected[member]) pen.roundRect(left + at * pitch, top + 1, pitch, end - top, 3);
    });
    canvas.stroke(colours.ink, 2);
  }

  const [shown, near] = [lines.filter(({ code }) => code !== undefined).length, answer.lists.near?.[0] ?? 0];
  const { closest } = answer;
  const notes = shown
    ? [
        `✓ right on ${shown < near ? `the ${closest} ${shown} of ${near} rows` : `that neighbour; the ${closest} is on top`}`,
      ]
    : [title];
  if (answer.lists.counted) notes.push("pale: not counted");
  canvas.write(notes.join(" · "), margin, end + foot / 2 + 1, { room: canvas.width - margin });
  return memberAt;
}

/**
 * @param {Canvas} canvas @param {RenderState} state @param {Answer} answer @param {number[]} members
 * @param {{left: number, pitch: number, gap: number, top: number, bottom: number}} place
 */
function drawBars(canvas, { info }, answer, members, { left, pitch, gap, top, bottom }) {
  const { competence, selected, votes, lists } = answer;
  const values = members.map((member) => competence[member]).filter(Number.isFinite);
  const threshold = lists.threshold?.[0];
  const [low, most] = [Math.min(0, ...values), Math.max(0, threshold ?? 0, ...values, ...(lists.overall ?? []))];
  // The scale should not change while the pointer moves, so its top takes one of a few fixed values.
  const tops = answer.sumsToOne ? [0.05, 0.1, 0.25, 0.5, 1] : most > 0.2 ? [1] : [];
  const high = tops.find((one) => one >= most) ?? most;
  const y = (/** @type {number} */ value) =>
    bottom - ((bottom - top) * (Math.max(low, Math.min(value, high)) - low)) / (high - low || 1);
  members.forEach((member, at) => {
    const [from, to] = [y(0), y(competence[member])];
    const [{ colour }, alpha] = [voteStyle(info.classes, votes[member]), selected[member] ? 1 : 0.5];
    canvas.fill(
      colour,
      alpha,
      left + at * pitch + gap,
      Math.min(from - 1, to),
      pitch - 2 * gap,
      Math.abs(to - from) || 1,
    );
  });
  if (lists.overall) {
    canvas.pen.beginPath();
    members.forEach((member, at) => {
      canvas.pen.rect(left + at * pitch + gap, y(0), pitch - 2 * gap, y(lists.overall[member]) - y(0));
    });
    canvas.stroke(canvas.colours.ink, 1.2, 0.9);
  }
  const isFree = (/** @type {number} */ at) => threshold === undefined || Math.abs(y(threshold) - at) > 0.8 * canvas.em;
  if (isFree(top + 5)) canvas.write(`${Number(high.toPrecision(3))}`, left - 5, top + 5, { align: "right", size: 0.8 });
  if (bottom - top > 2 * canvas.em && isFree(bottom - 5)) {
    canvas.write(`${Number(low.toPrecision(2))}`, left - 5, bottom - 5, { align: "right", size: 0.8 });
  }
  if (threshold === undefined) return;
  canvas.pen.beginPath();
  canvas.pen.moveTo(left, y(threshold));
  canvas.pen.lineTo(left + members.length * pitch, y(threshold));
  canvas.stroke(canvas.colours.ink, 1.2, 0.8, [4, 4]);
  canvas.write(`${threshold}`, left - 5, y(threshold), { align: "right", size: 0.8, colour: canvas.colours.ink });
}
