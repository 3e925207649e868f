// PCC-DES's chain for one instance: its tree with four searches, its samples as scenarios, and the same as candidates.

import { Canvas } from "../drawing/canvas.js";
import { box, count, element, range, setText, sum } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { explained, setExplained } from "../drawing/terms.js";

/** @import { Answer, RenderState } from "../types.js" */

/** In the order of `chain.py`'s sets. Each has a letter, so that it is not told by colour alone. */
const SEARCHES = [
  { letter: "g", name: "Greedy (CHADE)", colour: "#d97a06" },
  { letter: "b", name: "Beam search", colour: "#2b8fd6" },
  { letter: "ε", name: "ε-approximation", colour: "#d6549b" },
  { letter: "s", name: "Sampling (PCC-DES)", colour: "#896cec" },
];
const MAX_CANDIDATES = 4;
const FRESH = "These risks are measured on new samples, since the winner looks too good on its own.";

/** @param {number} value */
function chance(value) {
  return value >= 0.001 || value === 0
    ? value.toFixed(3)
    : value >= 1e-6
      ? `${Number(value.toPrecision(1))}`
      : "under 0.000001";
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer */
function drawTree(canvas, { info }, { lists }) {
  const { pen, em, colours } = canvas;
  const depth = Math.log2(lists.drawn.length);
  const [top, end] = [1.4 * em, canvas.width - 9.6 * em];
  const x = (/** @type {number} */ level) => 4 + ((end - 4) * level) / depth;
  // Right branches go up, so the last pattern is on top.
  const y = (/** @type {number} */ level, /** @type {number} */ node) =>
    top + (canvas.height - top) * (1 - (node + 0.5) / 2 ** level);
  const branch = (/** @type {number} */ level, /** @type {number} */ node, shift = 0) => {
    const [from, to, middle] = [y(level - 1, node >> 1) + shift, y(level, node) + shift, (x(level - 1) + x(level)) / 2];
    pen.beginPath();
    pen.moveTo(x(level - 1), from);
    pen.bezierCurveTo(middle, from, middle, to, x(level), to);
  };
  const pitch = (canvas.height - top) / lists.drawn.length;
  for (const level of range(depth).map((at) => at + 1)) {
    const name = info.members[lists.order[level - 1]];
    canvas.write(name, (x(level - 1) + x(level)) / 2, top / 2, {
      align: "center",
      room: x(1) - 8,
      colour: colours.ink,
    });
    for (const node of range(2 ** level)) {
      branch(level, node);
      const width = 0.7 + Math.min(pitch, 16) * Math.sqrt(lists.tree[2 ** level - 1 + node]);
      canvas.stroke(node % 2 ? colours.right : colours.wrong, width, 0.3);
    }
  }
  SEARCHES.forEach(({ letter, colour }, at) => {
    for (const level of range(depth)) {
      branch(level + 1, lists.leaves[at] >> (depth - level - 1), 2.4 * (at - 1.5));
      canvas.stroke(colour, 2);
    }
    canvas.write(letter, end + (0.5 + 0.8 * at) * em, y(depth, lists.leaves[at]), { colour, bold: true });
  });
  const columns = [end + 6.6 * em, canvas.width - 1];
  const size = Math.min(0.85, (pitch + 1) / em);
  canvas.write("Chance", columns[0], top / 2, { align: "right" });
  canvas.write("Drawn", columns[1], top / 2, { align: "right" });
  lists.drawn.forEach((drawn, leaf) => {
    const share = lists.tree[lists.drawn.length - 1 + leaf];
    [`${(100 * share).toFixed(1)}%`, `${drawn}`].forEach((text, at) => {
      canvas.write(text, columns[at], y(depth, leaf), { align: "right", size });
    });
  });
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer */
function drawScenarios(canvas, { info, lit }, { lists }) {
  const { em, colours } = canvas;
  const { order, samples, fails, isWinner } = lists;
  const { left, pitch } = columnsOf(canvas, order.length);
  const top = pitch >= 0.62 * em ? 3.6 * em : 1.2 * em;
  const height = Math.min((canvas.height - top) / fails.length, 1.2 * em);
  const gap = height > 5 ? 1 : 0;
  order.forEach((member, at) => {
    const x = left + at * pitch;
    if (member === lit) canvas.fill(colours.ink, 0.2, x, 0, pitch, canvas.height);
    const name = info.members[member];
    const length = Math.min(canvas.measure(name), top - 4);
    if (top > 2 * em) canvas.writeUp(name, x + pitch / 2, top - 3 - length / 2, top - 4, Math.min(0.85, pitch / em));
    for (let row = 0; row < fails.length; row++) {
      const [colour, alpha] = samples[row * order.length + at] ? [colours.right, 0.85] : [colours.soft, 0.12];
      canvas.fill(colour, alpha, x, top + row * height, pitch - 1, height - gap);
    }
  });
  const end = left + order.length * pitch;
  canvas.write("Fails", canvas.width, top - 0.6 * em, { align: "right", colour: colours.wrong });
  fails.forEach((failed, row) => {
    if (failed) canvas.fill(colours.wrong, 1, end + 0.6 * em, top + row * height, 1.6 * em, Math.max(1, height - gap));
  });
  const source = isWinner.indexOf(1);
  if (source >= 0)
    canvas.write("★", left / 2, top + (source + 0.5) * height, { align: "center", colour: colours.accent });
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer */
function drawCandidates(canvas, { info }, { lists }) {
  const { colours } = canvas;
  const { left, pitch } = columnsOf(canvas, lists.order.length);
  const height = canvas.height / MAX_CANDIDATES;
  lists.scores.subarray(0, MAX_CANDIDATES).forEach((risk, row) => {
    const y = (row + 0.5) * height;
    lists.order.forEach((member, at) => {
      const chosen = lists.candidates[row * info.members.length + member];
      const radius = chosen ? Math.min(0.42 * pitch, 0.4 * height) : 1;
      canvas.mark(
        "circle",
        left + (at + 0.5) * pitch,
        y,
        radius,
        chosen ? colours.accent : colours.soft,
        row ? 0.55 : 1,
      );
    });
    if (!row) canvas.write("★", left / 2, y, { align: "center", colour: colours.accent });
    canvas.write(risk.toFixed(3), canvas.width, y, { align: "right", bold: !row, colour: colours.ink });
  });
}

/** @param {Canvas} canvas @param {number} members */
function columnsOf({ em, width }, members) {
  return { left: 1.1 * em, pitch: Math.min((width - 4 * em) / members, 2.5 * em) };
}

/** @param {string} title @param {string} text */
function heading(title, text) {
  return element("p", {}, element("b", {}, ...explained(title)), " ", ...explained(text));
}

export class Chain {
  /** @type {RenderState | undefined} */
  #state;
  #pictures = [drawTree, drawScenarios, drawCandidates].map((draw, at) => {
    const name = ["The tree of the chain's first links", "The drawn scenarios", "The best candidates"][at];
    return { draw, canvas: new Canvas(() => this.#draw(), { role: "img", "aria-label": name }) };
  });
  #cells = SEARCHES.map(() => range(3).map(() => element("td")));
  #advice = element("p", { class: "caption" });
  #finding = element("p", { class: "finding" });
  #shown = element("p", { class: "caption" });
  #summary = element("p", { class: "summary" });

  /** @param {import("../types.js").Actions} actions */
  constructor(actions) {
    const [tree, scenarios, candidates] = this.#pictures.map(({ canvas }) => box("picture", canvas.element));
    candidates.classList.add("candidates");
    const head = ["Whole sets", "Members", "Probability", "Task risk"].map((text) =>
      element("th", {}, ...explained(text)),
    );
    const rows = SEARCHES.map(({ letter, name, colour }, at) => {
      const label = element("th", {}, element("b", { style: `color:${colour}` }, letter), ...explained(name));
      return element("tr", {}, label, ...this.#cells[at]);
    });
    const searches = element("table", {}, element("tr", {}, ...head), ...rows);
    const treeWords = "asks member by member: up is right, and down is wrong. These are its first links.";
    const scenarioWords = "Green members are right in it. Red marks where the winner's vote fails.";
    const candidateWords = "Dots are selected. The lowest risk wins (★).";
    const ofTheChain = box(
      "half",
      ...[heading("The chain", treeWords), tree].map((part) => inLayer("tree", part)),
      inLayer("searches", searches),
      inLayer("finding", this.#finding),
    );
    const ofTheSamples = box(
      "half",
      ...[heading("Each sample is a scenario.", scenarioWords), scenarios, this.#shown].map((part) =>
        inLayer("scenarios", part),
      ),
      ...[heading("Each is also a candidate.", candidateWords), candidates].map((part) => inLayer("candidates", part)),
      inLayer("reason", this.#summary),
      inLayer("notes", this.#advice),
    );
    this.element = box(
      "links",
      inLayer("tree searches finding", ofTheChain),
      inLayer("scenarios candidates reason", ofTheSamples),
    );
    for (const picture of [scenarios, candidates]) {
      picture.addEventListener("pointermove", ({ offsetX }) => {
        const order = this.#state?.answer?.lists.order ?? [];
        const { left, pitch } = columnsOf(this.#pictures[1].canvas, order.length);
        actions.pointAt(order[Math.floor((offsetX - left) / pitch)] ?? null);
      });
      picture.addEventListener("pointerleave", () => actions.pointAt(null));
    }
  }

  /** @param {RenderState} state */
  update(state) {
    setExplained(this.#advice, state.view.methods[0].advice);
    if (!state.answer) return;
    this.#state = state;
    const { info, lit, answer } = state;
    const { setSizes, probabilities, risks, fails, drawn, order } = answer.lists;
    const [likeliest, safest] = [Math.max(...probabilities), Math.min(...risks.subarray(0, SEARCHES.length))];
    this.#cells.forEach((cells, at) => {
      [`${setSizes[at]}`, chance(probabilities[at]), risks[at].toFixed(3)].forEach((text, column) => {
        setText(cells[column], text);
      });
      cells[1].classList.toggle("best", probabilities[at] === likeliest);
      cells[2].classList.toggle("best", risks[at] === safest);
    });
    const same = probabilities.some((probability, at) => probability === likeliest && risks[at] === safest);
    const optimum = risks.length > SEARCHES.length ? `The exact optimum is ${risks.at(-1)?.toFixed(3)}.` : FRESH;
    const finding = element("b", {}, `Here the likeliest set is ${same ? "also" : "not"} the best vote. `);
    this.#finding.replaceChildren(finding, optimum);
    const rows = fails.length < sum(drawn) ? `The first ${fails.length} of ` : "";
    const columns = order.length < info.members.length ? `, for the first ${order.length} members` : "";
    const named = lit === null ? "" : ` Pointing at ${info.members[lit]}.`;
    setText(this.#shown, `${rows}${count(sum(drawn), "sample")}${columns}.${named}`);
    setExplained(this.#summary, answer.summary);
    this.#draw();
  }

  #draw() {
    const state = this.#state;
    for (const { canvas, draw } of this.#pictures)
      if (state?.answer && canvas.begin()) draw(canvas, state, state.answer);
  }
}
