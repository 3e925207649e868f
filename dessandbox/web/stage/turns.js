// A cascade's members from top to bottom in the order of asking, with its confidence after each answer.

import { count } from "../drawing/dom.js";
import { voteStyle } from "../drawing/marks.js";

/** @import { Canvas } from "../drawing/canvas.js" */
/** @import { Answer, RenderState } from "../types.js" */

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer @returns {import("./evidence.js").MemberAt} */
export function drawTurns(canvas, { info, lit, shows }, { lists, competence, selected, votes }) {
  const { pen, colours, em, width } = canvas;
  const turns = Array.from(lists.turns);
  const nLeftOut = info.members.length - turns.length;
  const [top, foot] = [1.3 * em, nLeftOut ? 1.15 * em : 0];
  const lineHeight = Math.min((canvas.height - top - foot) / turns.length, 2.2 * em);
  const bottom = top + turns.length * lineHeight;
  const left = Math.min(0.4 * width, 11 * em);
  const span = width - left - 3 * em;

  canvas.write("In the order of asking", 0, top / 2 - 1, { room: left - 5 });
  turns.forEach((member, turn) => {
    const y = top + turn * lineHeight;
    const middle = y + lineHeight / 2;
    const isAsked = selected[member] === 1;
    if (member === lit) canvas.fill(colours.ink, 0.2, 0, y, width, lineHeight);
    const look = isAsked ? { colour: colours.ink, bold: true } : {};
    canvas.write(`${turn + 1}. ${info.members[member]}`, 0, middle, { room: left - 1.4 * em, ...look });
    if (isAsked) {
      const { shape, colour } = voteStyle(info.classes, votes[member]);
      canvas.mark(shape, left - 0.7 * em, middle, Math.min(5, 0.35 * lineHeight), colour);
    }
    if (!shows("competence")) return;
    if (!competence[member]) {
      canvas.write(isAsked ? "undecided" : "spared", left, middle, { room: span });
      return;
    }
    canvas.fill(colours.accent, 0.75, left, y + 0.15 * lineHeight, span * competence[member], 0.7 * lineHeight);
    canvas.write(`${(100 * competence[member]).toFixed(1)}%`, width, middle, { align: "right", colour: colours.ink });
  });
  if (nLeftOut) canvas.write(`Never asked: ${count(nLeftOut, "other member")}`, 0, bottom + foot / 2, { room: width });

  if (shows("competence")) {
    const threshold = lists.threshold[0];
    const heading = `Confidence so far · it stops at ${Math.round(100 * threshold)}%`;
    canvas.write(heading, left, top / 2 - 1, { room: width - left });
    pen.beginPath();
    pen.moveTo(left + span * threshold, top);
    pen.lineTo(left + span * threshold, bottom);
    canvas.stroke(colours.ink, 1.2, 0.8, [4, 4]);
  }
  return (_, y) => turns[Math.floor((y - top) / lineHeight)];
}
