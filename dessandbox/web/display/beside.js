// The nearest validation rows as pictures or texts, each beside its line of the evidence.

import { box, chip, element } from "../drawing/dom.js";
import { nearRows } from "../stage/lookup.js";
import { shownRow, smallRow } from "./rows.js";

/** @import { Canvas } from "../drawing/canvas.js" */
/** @import { Answer, RenderState } from "../types.js" */
/**
 * What the grid of members by neighbours must leave free, in pixels.
 * @typedef {object} Room
 * @property {number} left
 * @property {number} head For the members' names, above the lines. It is 0 if they do not fit.
 * @property {boolean} [isTurned] Whether the names run upwards, so that the columns can be narrow.
 * @property {number} leastLine
 * @property {number} mostLine
 */

const MOST_NAMED = 6;
const COLUMN_EMS = 5;
const NAME_SIZE = 0.8; // as in display.css
const NAME_EMS = 2.1; // two lines of a name
const [TEXT_SHARE, LEAST_TEXT_SHARE] = [0.6, 0.5]; // of the width
const IN_A_STRIP = { picture: 12, text: 2 };

/** Whether the evidence has rows to show. @param {RenderState} state @param {Answer} answer */
function hasRows({ view }, answer) {
  const isOn = !view.hidden.includes("neighbour-display") && !view.hidden.includes("evidence");
  return Boolean(view.display) && isOn && nearRows(answer).length > 0;
}

/** @param {RenderState} state @param {number} row @param {number} rank */
function neighbour(state, row, rank) {
  const { classes, codes } = state.info;
  const shown = smallRow(shownRow(state, "validation", row), `Neighbour ${rank + 1}`);
  return box("neighbour", shown, chip(classes[codes.validation[row]]));
}

export class NeighbourRows {
  /** It lies over the evidence's canvas. */
  element = box("beside");
  /** It stands above a search's picture, whose rows are columns too narrow for them. */
  strip = box("strip");

  clear() {
    this.element.replaceChildren();
    this.strip.replaceChildren();
  }

  /** Nothing if no rows are to be shown. @param {Canvas} canvas @param {RenderState} state @param {Answer} answer
   * @returns {Room | undefined} */
  room(canvas, state, answer) {
    const { em, width } = canvas;
    const { view, info } = state;
    if (!view.display || !hasRows(state, answer)) return undefined;
    const size = info.members.length;
    const head = size <= MOST_NAMED ? NAME_EMS * em : 0;
    if (view.display.kind === "text") {
      // A column has room for the longest word of a name, which cannot be wrapped.
      const words = head ? info.members.flatMap((name) => name.split(" ")) : [];
      const widest = Math.max(0, ...words.map((word) => canvas.measure(word, NAME_SIZE)));
      const nameLength = Math.min(widest + 4, COLUMN_EMS * em);
      const lines = { leastLine: 1.3 * em, mostLine: 3.4 * em };
      if (head && width - size * nameLength < LEAST_TEXT_SHARE * width) {
        // So narrow a text needs two lines. A lesson's step has no height to spare for that.
        const leastLine = view.layered ? lines.leastLine : 2.15 * em;
        return { ...lines, leastLine, left: width - size * NAME_EMS * em, head: nameLength + 4, isTurned: true };
      }
      const usual = Math.min(((1 - TEXT_SHARE) * width) / size, COLUMN_EMS * em);
      const column = head ? Math.max(usual, nameLength) : usual;
      return { left: width - size * column, head, ...lines };
    }
    const letters = Math.min(Math.max(...info.classes.map(({ name }) => name.length)), 8);
    const picture = 3.2 * Math.min(view.display.width / view.display.height, 2);
    return { left: (picture + 1.6 + 0.6 * letters) * em, head, leastLine: 1.2 * em, mostLine: 3.2 * em };
  }

  /**
   * @param {RenderState} state
   * @param {{row?: number}[]} rows The lines of the evidence. Those of neighbours have a validation row.
   * @param {number[]} members Those of the columns.
   * @param {Room & {top: number, lineHeight: number, pitch: number, em: number}} grid
   */
  place(state, rows, members, { left, head, isTurned, top, lineHeight, pitch, em }) {
    const placed = (/** @type {HTMLElement} */ part, /** @type {number[]} */ ...[x, y, width, height]) => {
      Object.assign(part.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
      return part;
    };
    const first = rows.findIndex(({ row }) => row !== undefined);
    const lines = rows.flatMap(({ row }, at) =>
      row === undefined ? [] : [placed(neighbour(state, row, at - first), 0, top + at * lineHeight, left, lineHeight)],
    );
    const names = (head ? members : []).map((member, at) => {
      const name = state.info.members[member];
      return placed(
        element("span", { class: isTurned ? "column turned" : "column", title: name }, name),
        left + at * pitch,
        top - head,
        pitch,
        head,
      );
    });
    this.element.style.setProperty("--text-lines", `${Math.max(1, Math.floor(lineHeight / (1.05 * em)))}`);
    this.element.replaceChildren(...names, ...lines);
  }

  /** @param {RenderState} state @param {Answer} answer */
  fillStrip(state, answer) {
    const kind = state.view.display?.kind;
    if (!kind || !hasRows(state, answer) || !state.shows("evidence")) return;
    const rows = nearRows(answer).subarray(0, IN_A_STRIP[kind]);
    const title = element("span", { class: "caption" }, "The first columns");
    this.strip.replaceChildren(title, ...Array.from(rows, (row, rank) => neighbour(state, row, rank)));
  }
}
