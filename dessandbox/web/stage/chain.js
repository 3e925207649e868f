// PCC-DES's chain for one instance, a panel at a time: its tree, its samples as scenarios, the same as candidates,
// and what other searches find.

import { Canvas } from "../drawing/canvas.js";
import { box, button, count, element, range, setText, sum } from "../drawing/dom.js";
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
const FRESH = "The risks are measured on new samples, since the winner looks too good on its own.";
const EXACT = "The risks are exact under the chain.";
const NAMES_HEIGHT = 3.6; // in em

/** @param {number} value */
function chance(value) {
  return value >= 0.001 ? value.toFixed(3) : value >= 1e-6 ? `${Number(value.toPrecision(1))}` : "under 0.000001";
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer */
function drawTree(canvas, { info, upcoming, view }, { lists }) {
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
    // Where a lesson leaves the searches out, the tree keeps the greedy path, which can be read off its branches.
    if (upcoming.includes("searches") || (at > 0 && view.hidden.includes("searches"))) return;
    for (const level of range(depth)) {
      branch(level + 1, lists.leaves[at] >> (depth - level - 1), 2.4 * (at - 1.5));
      canvas.stroke(colour, 2);
    }
    canvas.write(letter, end + (0.5 + 0.8 * at) * em, y(depth, lists.leaves[at]), { colour, bold: true });
  });
  const columns = [end + 6.6 * em, canvas.width - 1];
  const size = Math.min(0.85, (pitch + 1) / em);
  canvas.write("Chance", columns[0], top / 2, { align: "right" });
  const hasSamples = !view.hidden.includes("scenarios");
  if (hasSamples) canvas.write("Drawn", columns[1], top / 2, { align: "right" });
  lists.drawn.forEach((drawn, leaf) => {
    const share = lists.tree[lists.drawn.length - 1 + leaf];
    canvas.write(`${(100 * share).toFixed(1)}%`, columns[0], y(depth, leaf), { align: "right", size });
    if (hasSamples) canvas.write(`${drawn}`, columns[1], y(depth, leaf), { align: "right", size });
  });
}

/** Names the members' columns if there is room, and returns the y below that.
 * @param {Canvas} canvas @param {RenderState} state @param {Answer} answer */
function drawColumns(canvas, { info, lit, view }, { lists: { order } }) {
  const { em, colours } = canvas;
  const { left, pitch } = columnsOf(canvas, order.length);
  const isNamed = pitch >= 0.62 * em && !view.hidden.includes("names");
  const top = (isNamed ? NAMES_HEIGHT : 1.2) * em;
  order.forEach((member, at) => {
    const x = left + at * pitch;
    if (member === lit) canvas.fill(colours.ink, 0.2, x, 0, pitch, canvas.height);
    const name = info.members[member];
    const length = Math.min(canvas.measure(name), top - 4);
    if (isNamed) canvas.writeUp(name, x + pitch / 2, top - 3 - length / 2, top - 4, Math.min(0.85, pitch / em));
  });
  if (!isNamed) canvas.write("Each column is a member", left, top / 2);
  return top;
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer */
function drawScenarios(canvas, state, answer) {
  const { em, colours } = canvas;
  const { order, samples, fails, isWinner } = answer.lists;
  const { left, pitch } = columnsOf(canvas, order.length);
  const top = drawColumns(canvas, state, answer);
  const height = Math.min((canvas.height - top) / fails.length, 1.2 * em);
  const gap = height > 5 ? 1 : 0;
  for (let at = 0; at < order.length; at++) {
    for (let row = 0; row < fails.length; row++) {
      const [colour, alpha] = samples[row * order.length + at] ? [colours.right, 0.85] : [colours.soft, 0.12];
      canvas.fill(colour, alpha, left + at * pitch, top + row * height, pitch - 1, height - gap);
    }
  }
  if (state.upcoming.includes("candidates")) return; // there is no winner yet
  const end = left + order.length * pitch;
  canvas.write("Fails", end + 1.4 * em, top - 0.6 * em, { align: "center", colour: colours.wrong });
  fails.forEach((failed, row) => {
    if (failed) canvas.fill(colours.wrong, 1, end + 0.6 * em, top + row * height, 1.6 * em, Math.max(1, height - gap));
  });
  const source = isWinner.indexOf(1);
  if (source >= 0)
    canvas.write("★", left / 2, top + (source + 0.5) * height, { align: "center", colour: colours.accent });
}

/** @param {Canvas} canvas @param {RenderState} state @param {Answer} answer */
function drawCandidates(canvas, state, answer) {
  const { em, colours } = canvas;
  const { order, scores, candidates } = answer.lists;
  const { left, pitch } = columnsOf(canvas, order.length);
  const top = drawColumns(canvas, state, answer);
  const height = Math.min((canvas.height - top) / scores.length, 3 * em);
  const end = left + order.length * pitch + 2.9 * em;
  canvas.write("Risk", end, top - 0.6 * em, { align: "right" });
  canvas.fill(colours.accent, 0.12, 0, top, end, height);
  canvas.write("★", left / 2, top + height / 2, { align: "center", colour: colours.accent });
  scores.forEach((risk, row) => {
    const y = top + (row + 0.5) * height;
    order.forEach((member, at) => {
      const isIn = candidates[row * state.info.members.length + member];
      const [radius, colour] = isIn ? [Math.min(0.42 * pitch, 0.4 * height), colours.accent] : [1, colours.soft];
      canvas.mark("circle", left + (at + 0.5) * pitch, y, radius, colour, row ? 0.55 : 1);
    });
    canvas.write(risk.toFixed(3), end, y, { align: "right", bold: !row, colour: colours.ink });
  });
}

/** @param {Canvas} canvas @param {number} members */
function columnsOf({ em, width }, members) {
  return { left: 1.1 * em, pitch: Math.min((width - 4 * em) / members, 2.5 * em) };
}

/** What a panel shows. A step's words take its place. @param {string} text */
function about(text) {
  return element("p", { class: "about" }, ...explained(text));
}

/** @param {typeof SEARCHES[number]} search */
function named({ letter, name, colour }) {
  return [element("b", { class: "letter", style: `color:${colour}` }, letter), ...explained(name)];
}

/** The sets that the searches find, and a rival of theirs, each with its risk as a bar. */
class Searches {
  #rival = element("th");
  #rows = [...SEARCHES.map((search) => element("th", {}, ...named(search))), this.#rival].map((label) => {
    const cells = [element("td"), element("td"), inLayer("risks", element("td"))];
    return { cells, row: element("tr", {}, label, ...cells) };
  });
  #basis = inLayer("notes", element("p", { class: "caption" }));

  constructor() {
    const head = ["Set", "Members", "Probability", "Risk"].map((text) => element("th", {}, ...explained(text)));
    inLayer("risks", head[3]);
    const table = element("table", {}, element("tr", {}, ...head), ...this.#rows.map(({ row }) => row));
    this.parts = [table, this.#basis];
  }

  /** @param {Answer} answer */
  update({ lists: { setSizes, probabilities, risks, likeliest, exact } }) {
    setText(this.#rival, exact[0] ? "Best of all subsets" : "Best lone member");
    const meaning =
      "Probability is the chance that exactly these members are right, and risk that their vote is wrong.";
    setText(this.#basis, `${meaning} ${exact[0] ? EXACT : FRESH}`);
    const least = Math.min(...risks);
    this.#rows.forEach(({ cells: [size, probability, risk] }, at) => {
      setText(size, `${setSizes[at]}`);
      setText(probability, chance(probabilities[at]));
      setText(risk, risks[at].toFixed(3));
      probability.classList.toggle("best", probabilities[at] === probabilities[likeliest[0]]);
      risk.classList.toggle("best", risks[at] === least);
      risk.style.setProperty("--share", `${100 * risks[at]}%`);
    });
  }
}

export class Chain {
  /** @type {RenderState | undefined} */
  #state;
  /** The panel that the visitor has opened. @type {string | undefined} */
  #chosen;
  #pictures = [drawTree, drawScenarios, drawCandidates].map((draw, at) => {
    const name = ["The tree of the chain's first links", "The drawn scenarios", "The best candidates"][at];
    return { draw, canvas: new Canvas(() => this.#draw(), { role: "img", "aria-label": name }) };
  });
  #tabs = element("div", { class: "tabs", role: "group", "aria-label": "Panels" });
  #paths = inLayer(
    "searches",
    element("p", { class: "caption paths" }, ...SEARCHES.map((search) => element("span", {}, ...named(search)))),
  );
  #searches = new Searches();
  #advice = inLayer("notes", element("p", { class: "caption advice" }));
  #finding = inLayer("finding", element("p", { class: "finding" }));
  #shown = element("p", { class: "caption" });
  #summary = inLayer("reason", element("p", { class: "summary" }));
  /** By the name of its layer. @type {Record<string, HTMLElement>} */
  #panels = {};

  /** @param {import("../types.js").Actions} actions */
  constructor(actions) {
    const [tree, scenarios, candidates] = this.#pictures.map(({ canvas }) => box("picture", canvas.element));
    const contents = {
      tree: [
        about("The chain predicts member by member: up is right, and down is wrong. These are its first links."),
        tree,
        this.#paths,
      ],
      scenarios: [
        about("Each stripe is a scenario, and its green members are right. Red marks where the best set's vote fails."),
        scenarios,
        this.#shown,
      ],
      candidates: [about("Each row of dots is a set of members that could vote."), candidates],
      searches: [
        about("The first three look for the likeliest set, and PCC-DES for the best vote."),
        ...this.#searches.parts,
      ],
    };
    for (const [name, parts] of Object.entries(contents)) this.#panels[name] = inLayer(name, box("panel", ...parts));
    this.element = box("links", this.#tabs, ...Object.values(this.#panels), this.#summary, this.#finding, this.#advice);
    for (const at of [1, 2]) {
      const { canvas } = this.#pictures[at];
      canvas.element.addEventListener("pointermove", ({ offsetX }) => {
        const order = this.#state?.answer?.lists.order ?? [];
        const { left, pitch } = columnsOf(canvas, order.length);
        actions.pointAt(order[Math.floor((offsetX - left) / pitch)] ?? null);
      });
      canvas.element.addEventListener("pointerleave", () => actions.pointAt(null));
    }
  }

  /** @param {RenderState} state */
  update(state) {
    setExplained(this.#advice, state.view.methods[0].advice);
    this.#arrange(state);
    if (!state.answer) return;
    this.#state = state;
    const { info, lit, answer } = state;
    const { fails, drawn, order } = answer.lists;
    this.#searches.update(answer);
    setText(this.#finding, answer.steps().find(({ layers }) => layers.includes("searches"))?.text ?? "");
    const rows = fails.length < sum(drawn) ? `The first ${fails.length} of ` : "";
    const columns = order.length < info.members.length ? `, for the first ${order.length} members` : "";
    const pointed = lit === null ? "" : ` Pointing at ${info.members[lit]}.`;
    setText(this.#shown, `${rows}${count(sum(drawn), "sample")}${columns}.${pointed}`);
    setExplained(this.#summary, answer.summary);
    this.#draw();
  }

  /** Opens one panel, or all that a lesson's step names. @param {RenderState} state */
  #arrange({ view, settings, step, upcoming }) {
    const names = Object.keys(this.#panels).filter((name) => !view.hidden.includes(name));
    const wanted = step ? step.tab : (this.#chosen ?? settings.tab);
    const open = view.layered && !step ? names : [names.includes(wanted) ? wanted : names[0]];
    if (!this.#tabs.children.length) {
      const choose = (/** @type {string} */ name) => {
        this.#chosen = name;
        if (this.#state) this.update(this.#state);
      };
      this.#tabs.append(...Object.entries(view.options.tab).map(([name, label]) => button(label, () => choose(name))));
    }
    Object.entries(this.#panels).forEach(([name, panel], at) => {
      panel.hidden = !open.includes(name);
      Object.assign(this.#tabs.children[at], { hidden: !names.includes(name), ariaPressed: `${!panel.hidden}` });
    });
    this.#tabs.hidden = step !== undefined || open.length >= names.length;
    this.#paths.hidden = upcoming.includes("searches");
    // These two sentences go with their panels, unless a lesson's step names them.
    this.#summary.hidden = !view.layered && !open.includes("candidates");
    this.#finding.hidden = !view.layered && !open.includes("searches");
    this.element.classList.toggle("stepping", step !== undefined);
  }

  #draw() {
    const state = this.#state;
    for (const { canvas, draw } of this.#pictures)
      if (state?.answer && canvas.begin() && canvas.height > (NAMES_HEIGHT + 1) * canvas.em)
        draw(canvas, state, state.answer);
  }
}
