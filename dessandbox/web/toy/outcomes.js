// The table of scenarios: who is right, how likely that is, and what one subset loses there under each loss.

import { box, button, element, range, setText, sum } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { followSlider } from "../drawing/sliding.js";
import { setExplained } from "../drawing/terms.js";
import { bitsOf, LOSS_LAYERS, namesOf, percent } from "./risks.js";

/** @import { Content, Row, Weighed } from "./risks.js" */
/** @import { Actions } from "./toy.js" */

const STEPS = 50; // of a weight's slider
const LEAST_SHARE = 1e-9;

/**
 * Its parts stand in the same columns in every line.
 * @param {Node[]} members @param {(Node | string)[]} middle @param {string} [wordsLayer] Of the words beside each value.
 */
function line(members, middle, wordsLayer = "row-losses") {
  const values = LOSS_LAYERS.map(() => element("b"));
  const words = LOSS_LAYERS.map(() => inLayer(wordsLayer, element("span")));
  const cells = values.map((value, at) => inLayer(LOSS_LAYERS[at], box("worked", value, words[at])));
  const made = box("scenario", box("who", ...members, ...middle), inLayer("row-losses", box("four", ...cells)));
  /** @param {number} at @param {string} value @param {string} text @param {string} look */
  const write = (at, value, text, look) => {
    setText(values[at], value);
    setText(words[at], text);
    for (const name of ["lost", "lowest"]) cells[at].classList.toggle(name, name === look);
  };
  return { element: made, write };
}

export class OutcomeTable {
  /** @type {Row[]} */
  #rows = [];
  /** @type {ReturnType<OutcomeTable["newRow"]>[]} */
  #lines = [];
  #subset = 0;
  #top = 1;
  /** Whether the last change added lines to the table. */
  hasNewRows = false;
  #body = box("scenarios");
  #title = inLayer("row-losses", element("p", { class: "title" }));
  #restShare = element("span", { class: "share" });
  #rest = line([], [element("span", { class: "caption" }, "Other scenarios, from the blend"), this.#restShare]);

  /** @param {Content} content @param {Actions} actions */
  constructor({ n, losses }, actions) {
    this.n = n;
    this.actions = actions;
    this.heads = range(n).map((member) =>
      button(`c${member + 1}`, () => actions.commit({ subset: this.#subset ^ (1 << (n - 1 - member)) }), {
        class: "cell",
        "aria-label": `Select c${member + 1}`,
      }),
    );
    this.marginals = range(n).map(() => inLayer("marginals", element("span", { class: "cell" })));
    this.add = button("Add a row", () => {
      const unused = range(2 ** n).findLast((outcome) => this.#rows.every(([own]) => own !== outcome)) ?? 0;
      actions.commit({ rows: [...this.#rows, [unused, this.#top / 10]] });
      this.#body.scrollTop = this.#body.scrollHeight;
    });
    const overall = inLayer("marginals", element("span", { class: "caption" }, "right overall"));
    this.foot = line(this.marginals, [overall, inLayer("weights", this.add)]);
    inLayer("marginals row-losses weights", this.foot.element);
    const labels = ["Weight", "Probability"].map((text) => element("span", { class: "caption" }, text));
    inLayer("weights", labels[0]);
    const heads = losses.map(({ name }, at) =>
      inLayer(LOSS_LAYERS[at], element("span", {}, name.replace(" loss", ""))),
    );
    const names = inLayer("row-losses", box("four names", ...heads));
    const head = box("scenario", box("who", ...this.heads, ...labels), this.#title, names);
    this.element = box("outcomes", head, this.#body, this.#rest.element, this.foot.element);
  }

  /** @param {number} at */
  newRow(at) {
    const { n, actions } = this;
    const withRow = (/** @type {number} */ flipped, weight = this.#rows[at][1]) => ({
      rows: this.#rows.with(at, [this.#rows[at][0] ^ flipped, weight]),
    });
    const cells = range(n).map((member) =>
      button("", () => actions.commit(withRow(1 << (n - 1 - member))), {
        class: "cell",
        "aria-label": `c${member + 1} is right in row ${at + 1}`,
      }),
    );
    const slider = element("input", { type: "range", min: "0", "aria-label": `Weight of row ${at + 1}` });
    followSlider(slider, {
      preview: () => actions.preview(withRow(0, slider.valueAsNumber)),
      commit: () => actions.commit(withRow(0, slider.valueAsNumber)),
      withdraw: () => {
        this.#lines[at].edited = ""; // so that the thumb is put back
        actions.withdraw();
      },
    });
    const typed = element("input", { type: "number", min: "0", step: "any", "aria-label": `Row ${at + 1}'s weight` });
    typed.addEventListener("change", () => {
      if (typed.value && typed.reportValidity()) actions.commit(withRow(0, typed.valueAsNumber));
    });
    typed.addEventListener("blur", () => {
      typed.value = typed.defaultValue; // in place of a weight that was refused
    });
    const share = element("span", { class: "share" });
    const remove = () => {
      if (at === this.#rows.length - 1) this.add.focus(); // this button is about to go
      actions.commit({ rows: this.#rows.toSpliced(at, 1) });
    };
    const removal = button("×", remove, { class: "removal", "aria-label": `Remove row ${at + 1}` });
    for (const editor of [slider, typed, removal]) inLayer("weights", editor);
    const made = line(cells, [slider, typed, share, removal], "working");
    return { ...made, cells, slider, typed, share, edited: "", worked: "" };
  }

  /** @param {Content} content @param {Weighed} weighed @param {boolean} isNew Whether the sliders may change range. */
  showRows({ rows, mostRows, tolerance }, { shares, marginals }, isNew) {
    this.#rows = rows;
    this.hasNewRows = rows.length > this.#lines.length;
    const largest = Math.max(0, ...rows.map(([, weight]) => weight)) || 1;
    if (isNew || largest > this.#top) this.#top = largest === 1 ? 10 : 10 ** Math.ceil(Math.log10(largest));
    for (const gone of this.#lines.splice(rows.length)) gone.element.remove();
    rows.forEach(([outcome, weight], at) => {
      this.#lines[at] ??= this.newRow(at);
      const own = this.#lines[at];
      const { element: made, cells, slider, typed, share } = own;
      if (!made.parentNode) this.#body.append(made);
      setText(share, percent(shares[at]));
      const edited = `${outcome} ${weight} ${this.#top}`;
      if (own.edited === edited) return; // a drag changes one row of hundreds
      own.edited = edited;
      bitsOf(outcome, this.n).forEach((bit, member) => {
        setText(cells[member], bit ? "✓" : "✗");
        cells[member].ariaPressed = `${bit === 1}`;
      });
      Object.assign(slider, { max: this.#top, step: this.#top / STEPS, value: weight });
      slider.ariaValueText = `${weight}`;
      typed.value = typed.defaultValue = `${Number(weight.toPrecision(3))}`;
    });
    this.add.disabled = rows.length >= mostRows;
    marginals.forEach((marginal, member) => {
      setText(this.marginals[member], percent(marginal, 0));
      this.marginals[member].classList.toggle("highest", marginal >= Math.max(...marginals) - tolerance);
    });
  }

  /** @param {Content} content @param {Weighed} weighed @param {number} subset */
  showSubset({ n, rows, losses }, { shares, risks, best }, subset) {
    this.#subset = subset;
    const size = sum(bitsOf(subset, n));
    bitsOf(subset, n).forEach((bit, member) => {
      this.heads[member].ariaPressed = `${bit === 1}`;
    });
    const each = rows.length > 1 ? `each of the ${rows.length} rows` : "each row";
    setExplained(this.#title, `If ${namesOf(subset, n)} ${size > 1 ? "are" : "is"} selected, the loss in ${each} is:`);
    const rest = 1 - sum(shares);
    this.#rest.element.hidden = !(rest > LEAST_SHARE && rest < 1);
    setText(this.#restShare, percent(rest));
    const unlisted = risks.map((own) => own[subset]);
    rows.forEach(([outcome], row) => {
      const [own, lost] = [this.#lines[row], losses.map(({ table }) => table[subset * 2 ** n + outcome])];
      for (const [at, loss] of lost.entries()) unlisted[at] -= shares[row] * loss;
      if (own.worked === `${subset} ${outcome}`) return;
      own.worked = `${subset} ${outcome}`;
      const [right, misjudged] = [subset & outcome, subset ^ outcome].map((set) => sum(bitsOf(set, n)));
      /** @type {Record<string, number>} */
      const counts = { size, right, wrong: size - right, misjudged };
      losses.forEach(({ worked }, at) => {
        const loss = lost[at];
        const words = worked[loss ? 1 : 0].replace(/\{(\w+)\}/g, (_, name) => `${counts[name]}`);
        own.write(at, `${Number(loss.toFixed(2))}`, words, loss ? "lost" : "");
      });
    });
    risks.forEach((own, at) => {
      this.#rest.write(at, Math.abs(unlisted[at] / rest).toFixed(2), "on average", "");
      const isBest = best[at].includes(subset);
      this.foot.write(at, own[subset].toFixed(3), isBest ? "expected ★" : "expected", isBest ? "lowest" : "");
    });
  }
}
