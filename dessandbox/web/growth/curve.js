// The accuracy of the vote and of the oracle, over the number of members.

import { Canvas } from "../drawing/canvas.js";
import { box, element, range, setText } from "../drawing/dom.js";
import { trace } from "../drawing/marks.js";
import { explained } from "../drawing/terms.js";

/** @import { Numbers } from "../types.js" */
/** @typedef {{vote: Numbers, oracle: Numbers, member: Numbers}} Scores For each number of members, from 1. */

/** @param {number} share */
export function asPercent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** An entry of the legend, with a place for its value. @param {string} glyph @param {string} colour @param {string} name */
function legendEntry(glyph, colour, name) {
  const value = element("strong");
  const mark = element("b", { style: `color:var(--${colour})` }, glyph);
  return { value, element: element("span", {}, mark, ...explained(name), " ", value) };
}

export class GrowthCurve {
  /** @type {{scores: Scores, built: number, withOracle: boolean} | undefined} */
  #shown;
  #canvas = new Canvas(() => this.#draw(), { role: "img", "aria-label": "Accuracy over the number of members" });
  #entries = {
    vote: legendEntry("━", "accent", "Vote"),
    oracle: legendEntry("┅", "ink", "Oracle"),
    member: legendEntry("•", "soft", "Each alone"),
  };
  element = box(
    "panel curve",
    element("b", {}, "Validation accuracy"),
    box("legend", ...Object.values(this.#entries).map((entry) => entry.element)),
    box("plot", this.#canvas.element),
  );

  /** @param {Scores} scores @param {number} built @param {boolean} withOracle */
  show(scores, built, withOracle) {
    this.#shown = { scores, built, withOracle };
    for (const name of /** @type {const} */ (["vote", "oracle", "member"])) {
      setText(this.#entries[name].value, asPercent(scores[name][built - 1]));
    }
    this.#entries.oracle.element.hidden = !withOracle;
    this.#draw();
  }

  #draw() {
    const canvas = this.#canvas;
    if (!this.#shown || !canvas.begin()) return;
    const { scores, built, withOracle } = this.#shown;
    const { pen, colours } = canvas;
    const pixelOf = this.#drawAxes(scores);
    const soFar = (/** @type {Numbers} */ values) => range(built).map((at) => pixelOf(at + 1, values[at]));

    pen.beginPath();
    for (const pixel of soFar(scores.member)) trace(pen, "circle", ...pixel, scores.member.length > 100 ? 1 : 2);
    Object.assign(pen, { fillStyle: colours.soft, globalAlpha: 0.7 });
    pen.fill();

    const lines = [
      ...(withOracle ? [{ values: scores.oracle, colour: colours.ink, width: 1.8, dashes: [2, 5] }] : []),
      { values: scores.vote, colour: colours.accent, width: 2.5, dashes: [] },
    ];
    for (const { values, colour, width, dashes } of lines) {
      pen.beginPath();
      for (const pixel of soFar(values)) pen.lineTo(...pixel);
      canvas.stroke(colour, width, 1, dashes);
      canvas.mark("circle", ...pixelOf(built, values[built - 1]), 2 + width, colour);
    }
  }

  /** The axes suit the whole pool, so they stay still while it grows. Returns their scale. @param {Scores} scores */
  #drawAxes(scores) {
    const canvas = this.#canvas;
    const { em, pen } = canvas;
    const size = scores.vote.length;
    const [left, right, top, bottom] = [2.8 * em, canvas.width - 0.9 * em, 0.6 * em, canvas.height - 1.5 * em];
    const least = 100 * Math.min(...scores.vote, ...scores.member);
    const step = [2, 5, 10, 20, 25].find((points) => ((bottom - top) * points) / (100 - least) >= 2.2 * em) ?? 50;
    const lowest = Math.min(step * Math.floor(least / step), 100 - step);
    /** @type {(members: number, share: number) => [number, number]} */
    const pixelOf = (members, share) => [
      left + ((right - left) * (members - 1)) / Math.max(size - 1, 1),
      bottom + ((top - bottom) * (100 * share - lowest)) / (100 - lowest),
    ];
    pen.beginPath();
    for (let percent = lowest; percent <= 100; percent += step) {
      const [, y] = pixelOf(1, percent / 100);
      pen.moveTo(left, y);
      pen.lineTo(right, y);
      canvas.write(`${percent}%`, left - 7, y, { align: "right" });
    }
    canvas.stroke(canvas.colours.line, 1);
    const baseline = bottom + 0.9 * em;
    canvas.write("1", left, baseline, { align: "center" });
    canvas.write("Members", (left + right) / 2, baseline, { align: "center" });
    if (size > 1) canvas.write(size.toLocaleString("en"), right + 0.5 * em, baseline, { align: "right" });
    return pixelOf;
  }
}
