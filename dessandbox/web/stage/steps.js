// Step through: one selection in a few steps, each with a sentence and the layers that it turns on.

import { box, button, clamp, count, element, sum } from "../drawing/dom.js";
import { mayMove } from "../drawing/layering.js";
import { setExplained } from "../drawing/terms.js";
import { MARKS } from "./lookup.js";
import { hasPoolVote, margin } from "./vote.js";

/** @import { Answer, RenderState } from "../types.js" */
/** @typedef {Pick<RenderState, "view" | "info" | "probe" | "sides">} Subject */

/**
 * @typedef {object} Step
 * @property {string} text
 * @property {string[]} layers Those that it turns on. It speaks of the first.
 * @property {string} tab The view of the evidence that it needs.
 * @property {number} [side] The method that it is about, if there are two.
 */

const MILLISECONDS_A_LETTER = 55;
/** These are off until a step turns them on. */
const STEPPED = [
  ...["neighbours", "evidence", "competence", "selection", "boundaries"],
  ...["tree", "scenarios", "candidates", "searches", "equation", "vote", "background", "mistakes"],
  ...["reason", "finding", "notes"],
];

/** Such as "A, 18 to 12. That is right." @param {Subject} subject @param {Answer["tally"]} vote */
function outcome({ info, probe }, vote) {
  const truth = probe.row === null ? null : info.codes.test[probe.row];
  const judged = truth === null ? "" : ` That is ${vote.label === truth ? "right" : "wrong"}.`;
  const said = info.classes[vote.label];
  if (!said) return `nothing, since no vote is cast.${judged}`;
  return `${info.classPrefix}${said.name}, ${margin(vote, info)}.${judged}`;
}

/** @param {Subject} subject @param {Answer} answer */
function voteWords(subject, { selected, decider, tally }) {
  const n = sum(selected);
  const chosen = n === 1 ? "The chosen member says" : `The ${count(n, "chosen member")} say`;
  return `${[chosen, "Nobody qualifies, so all vote and say", "k-NN says"][decider]} ${outcome(subject, tally)}`;
}

/** The pool is asked, each method's evidence supplies its steps, and then the chosen vote.
 * @param {Subject} subject @param {Answer[]} answers @returns {Step[]} */
function stepsOf(subject, answers) {
  const { view, info } = subject;
  const tabs = Object.keys(view.options.tab); // with two methods, the first two have their evidence
  const isPair = answers.length > 1;
  const named = (/** @type {number} */ side) => (isPair ? `${MARKS[side]} ${view.methods[side].name}: ` : "");
  const asked = `The pool has ${count(info.members.length, "member")}, and each is asked for the star's class.`;
  const together = hasPoolVote(view) ? ` Together they say ${outcome(subject, answers[0].pool)}` : "";
  const opening = view.layout === "explore" ? [{ text: asked + together, layers: ["tiles"], tab: tabs[0] }] : [];
  const own = answers.flatMap((answer, side) =>
    answer.steps().map(({ text, layers }) => ({
      text: named(side) + text,
      layers,
      tab: tabs.includes(layers[0]) ? layers[0] : tabs[side],
      side: isPair ? side : undefined,
    })),
  );
  const votes = answers.map((answer, side) => named(side) + voteWords(subject, answer));
  const vote = { text: votes.join(" "), layers: ["vote", "background", "mistakes"], tab: own.at(-1)?.tab ?? tabs[0] };
  return [...opening, ...own, vote].filter(({ layers }) => !view.hidden.includes(layers[0]));
}

export class Steps {
  /** The current step's position. Null while it is closed. @type {number | null} */
  #at = null;
  /** @type {Step[]} */
  #steps = [];
  #playing = false;
  #timer = 0;
  #count = element("b");
  #words = element("span");
  #back = button("Previous", () => this.#go(-1));
  #next = button("Next step", () => this.#go(1));
  #pause = button("", () => this.#show(this.#at === this.#last ? 0 : this.#at, !this.#playing));
  start = button("Step through", () => this.#open(), { class: "primary" });
  element = element("div", { class: "steps", role: "group", "aria-label": "Steps of the selection", hidden: "" });

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    const close = () => {
      this.close();
      this.start.focus();
    };
    const buttons = box("row", this.#back, this.#pause, this.#next, button("Close", close));
    this.element.append(element("p", { role: "status" }, this.#count, this.#words), buttons);
    this.element.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) this.#go(step);
      else if (event.key === "Escape") close();
      else return;
      event.preventDefault();
    });
  }

  get isOpen() {
    return this.#at !== null;
  }

  get #last() {
    return this.#steps.length - 1;
  }

  /**
   * The current step, and the layers that are off because no step has turned them on yet.
   * @param {Subject} subject @returns {{step: Step | undefined, upcoming: string[]}}
   */
  position(subject) {
    if (this.#at === null) return { step: undefined, upcoming: [] };
    const answers = subject.sides.flatMap(({ answer }) => answer ?? []);
    if (answers.length === subject.sides.length) this.#steps = stepsOf(subject, answers);
    this.#at = Math.max(0, Math.min(this.#at, this.#last)); // another method may have fewer steps
    const step = this.#steps[this.#at];
    // The second method starts without the first one's layers.
    const isKept = (/** @type {Step} */ { side }) =>
      step.side === undefined || side === undefined || side === step.side;
    const past = this.#steps.slice(0, this.#at + 1).filter(isKept);
    return { step, upcoming: STEPPED.filter((name) => !past.some(({ layers }) => layers.includes(name))) };
  }

  close() {
    if (this.isOpen) this.#show(null, false);
  }

  #open() {
    this.#steps = [];
    this.#show(0, mayMove());
    this.#pause.focus({ preventScroll: true });
    // The words lie in the picture that they speak of, which a phone may not have in view.
    requestAnimationFrame(() => {
      for (const part of [this.element.parentElement, this.element]) part?.scrollIntoView({ block: "nearest" });
    });
  }

  /** @param {number} step */
  #go(step) {
    this.#show(clamp((this.#at ?? 0) + step, 0, this.#last), false);
  }

  /** @param {number | null} at @param {boolean} playing */
  #show(at, playing) {
    [this.#at, this.#playing] = [at, playing && at !== this.#last];
    this.stop();
    this.element.hidden = at === null;
    // Not `disabled`, which would drop the keyboard's focus.
    [this.#back.ariaDisabled, this.#next.ariaDisabled] = [`${at === 0}`, `${at === this.#last}`];
    this.#pause.textContent = this.#playing ? "Pause" : "Play";
    this.changed();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  /** @param {RenderState} state */
  update(state) {
    this.start.hidden = !state.shows("steps");
    if (this.start.hidden) this.close();
    const at = this.#at;
    if (at === null || !state.step) return;
    // The words cover the half of the map that the star is not in.
    this.element.classList.toggle("above", state.probe.point[1] < (state.plane.low[1] + state.plane.high[1]) / 2);
    const { text } = state.step;
    this.#count.textContent = `Step ${at + 1} of ${this.#steps.length}. `;
    setExplained(this.#words, text);
    if (this.#playing) this.#timer ||= setTimeout(() => this.#show(at + 1, true), text.length * MILLISECONDS_A_LETTER);
  }
}
