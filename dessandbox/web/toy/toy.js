// The toy example of the PCC-DES paper. An edit is evaluated here at once, and is sent to the server only to update the link.

import { box, element, setText } from "../drawing/dom.js";
import { FittedPicture } from "../drawing/fit.js";
import { inLayer, showLayers } from "../drawing/layering.js";
import { followSlider } from "../drawing/sliding.js";
import { setExplained, term } from "../drawing/terms.js";
import { settingsOf, tableOf, withSettings } from "./linking.js";
import { LossCard } from "./minimizers.js";
import { OutcomeTable } from "./outcomes.js";
import { LOSS_LAYERS, percent, weigh } from "./risks.js";
import { SubsetBars } from "./subsets.js";
import { Tally } from "./tally.js";

/** @import { Host } from "../types.js" */
/** @import { Content } from "./risks.js" */
/** @typedef {Partial<Pick<Content, "rows" | "blend" | "subset" | "hidden">>} Changes */
/**
 * @typedef {object} Actions
 * @property {(changes: Changes) => void} preview Shows changes that are not final yet.
 * @property {(changes: Changes) => void} commit
 * @property {() => void} withdraw Takes back what was previewed.
 * @property {(subset: number | null) => void} pointAt
 */

const HOW =
  "Which classifiers should vote? That depends on what counts as failing. Each row below is a scenario, in which " +
  "they are right (✓) or wrong (✗). Click a cell or drag a weight, and see what each loss picks.";
const NO_WEIGHT = "No row has any weight, so there is nothing to choose. Add a row, or raise a weight.";
const LIST = new Intl.ListFormat("en-GB");

/** The parts for one number of classifiers. @implements {Actions} */
class Example {
  /** @type {number | null} */
  #pointed = null;
  #finding = inLayer("finding", element("p", { class: "best-vote" }));
  #how = inLayer("hint", element("p"));
  #remark = inLayer("notes", element("p", { class: "caption" }));
  #blend = element("input", { type: "range", min: "0", max: "1", step: "0.05" });
  #share = element("b");

  /** @param {Content} content @param {Host["edits"]} edits */
  constructor(content, edits) {
    const { n, losses, blending } = content;
    this.edits = edits;
    this.content = content;
    /** Without what is only previewed. */
    this.committed = content;
    this.weighed = weigh(content);
    /** The settings last sent to the server, or received from it. */
    this.agreed = "";
    this.cards = losses.map((loss) => new LossCard(loss, n, this));
    this.table = new OutcomeTable(content, this);
    this.bars = new SubsetBars(n, this);
    this.tally = new Tally(n);
    this.#blend.ariaLabel = blending.label;
    followSlider(this.#blend, {
      preview: () => this.preview({ blend: this.#blend.valueAsNumber }),
      commit: () => this.commit({ blend: this.#blend.valueAsNumber }),
      withdraw: () => this.withdraw(),
    });
    this.blending = inLayer("blend", box("blending", term(blending.label, blending.help), this.#blend, this.#share));
    const status = { class: "four cards", role: "status", "aria-label": "Minimizers", "aria-atomic": "false" };
    const cards = element("div", status, ...this.cards.map((card, at) => inLayer(LOSS_LAYERS[at], card.element)));
    inLayer("minimizers", cards);
    inLayer("table", this.table.element);
    inLayer("subset", this.bars.element);
    const top = box("overview", box("opening-words", this.#finding, this.#how, this.#remark, this.blending), cards);
    const parts = [top, this.table.element, inLayer("tally", this.tally.element), this.bars.element];
    this.element = element("div", { class: "example", style: `--n:${n}` }, ...parts);
  }

  /** The server's echo of our last edit must not disturb a drag that has begun since. @param {Content} content */
  receive(content) {
    setExplained(this.#how, HOW);
    const said = JSON.stringify(settingsOf(content));
    const isNew = said !== this.agreed;
    this.agreed = said;
    this.committed = content;
    this.preview(isNew ? content : { hidden: content.hidden }, isNew);
  }

  /** @param {Changes} changes */
  preview(changes, isNew = false) {
    const content = { ...this.content, ...changes };
    const weighed = weigh(content);
    Object.assign(this, { content, weighed });
    const missing = content.losses.filter((_, at) => !this.cards[at].show(content, weighed, at));
    const names = LIST.format(missing.map(({ name }) => name.replace(" loss", "")));
    const others = names
      ? `${names} ${missing.length > 1 ? "miss" : "misses"} it.`
      : "Here the others can find it too.";
    const error = percent(Math.min(...weighed.risks[0]));
    const finding = `The task loss finds the best vote, which fails ${error} of the time. ${others}`;
    setText(this.#finding, weighed.isEmpty ? NO_WEIGHT : finding);
    const isPapers = tableOf(content.rows, content.n) === content.paper.table && content.blend === 0;
    setText(this.#remark, isPapers ? content.paper.remark : "");
    this.element.classList.toggle("weightless", weighed.isEmpty);
    this.#blend.valueAsNumber = content.blend;
    setText(this.#share, content.blend.toFixed(2));
    this.table.showRows(content, weighed, isNew);
    this.bars.show(content, weighed);
    this.#showSubset();
    if (changes.hidden || this.table.hasNewRows) this.#showLayers();
  }

  #showLayers() {
    const { hidden } = this.content;
    const losses = LOSS_LAYERS.filter((name) => !hidden.includes(name));
    this.element.style.setProperty("--losses", `${Math.max(losses.length, 1)}`);
    this.element.classList.toggle("without-cards", hidden.includes("minimizers"));
    this.element.classList.toggle("without-table", hidden.includes("table"));
    this.element.classList.toggle("without-weights", hidden.includes("weights"));
    showLayers(this.element, hidden);
  }

  /** @param {Changes} changes */
  commit(changes) {
    this.#pointed = null;
    this.preview(changes);
    this.committed = this.content;
    const settings = settingsOf(this.content);
    this.agreed = JSON.stringify(settings);
    const changed = Object.entries(settings).filter(([name]) => name in changes);
    this.edits.set(Object.fromEntries(changed.map(([name, text]) => [name === "rows" ? "table" : name, text])));
  }

  withdraw() {
    this.preview(this.committed);
  }

  /** @param {number | null} subset */
  pointAt(subset) {
    if (subset === this.#pointed) return;
    this.#pointed = subset;
    this.#showSubset();
  }

  #showSubset() {
    const subset = this.#pointed ?? this.content.subset ?? this.weighed.best[0][0];
    this.table.showSubset(this.content, this.weighed, subset);
    this.bars.mark(subset, this.content.n);
    if (!this.content.hidden.includes("tally")) this.tally.show(this.content, this.weighed, subset);
  }
}

export class ToyExample extends FittedPicture {
  /** @type {Example | undefined} */
  #example;
  element = box("stage toy");

  /** @param {Content} computed @param {Record<string, string>} [linked] Settings that it was not computed for. */
  show(computed, linked = {}) {
    const content = withSettings(computed, linked);
    if (this.#example && this.edits.pending.length) return; // the picture is ahead of this content
    if (this.#example?.content.n !== content.n) {
      this.#example = new Example(content, this.edits);
      this.element.replaceChildren(this.#example.element);
    }
    this.adapt();
    this.#example.receive(content);
  }
}
