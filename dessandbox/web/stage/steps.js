// Step through: one selection in a few steps, each with a sentence and the layers that it turns on.

import { box, button, clamp, count, element, sum } from "../drawing/dom.js";
import { mayMove } from "../drawing/layering.js";
import { setExplained } from "../drawing/terms.js";
import { margin } from "./vote.js";

/** @import { Answer, RenderState } from "../types.js" */
/** @typedef {{text: string, layers: string[]}} Step Its layers are off before it, and stay on after it. */
/** @typedef {Pick<RenderState, "view" | "info" | "probe" | "sides" | "settings">} Subject */

const MILLISECONDS_A_LETTER = 55;

/** @param {Subject} subject @param {Answer} answer @returns {Step[]} */
function stepsOf({ info, probe }, answer) {
  const { pool, tally, selected, decider } = answer;
  const says = (/** @type {Answer["tally"]} */ vote) => {
    const truth = probe.row === null ? null : info.codes.test[probe.row];
    const judged = truth === null ? "" : ` That is ${vote.label === truth ? "right" : "wrong"}.`;
    const said = info.classes[vote.label];
    return said ? `${said.name}, ${margin(vote)}.${judged}` : `nothing, since no vote is cast.${judged}`;
  };
  const voters = [`The ${count(sum(selected), "chosen member")} vote`, "Nobody qualifies, so all vote", "k-NN decides"];
  return [
    {
      text: `The pool has ${count(info.members.length, "member")}, and each is asked for the star's class. Together they say ${says(pool)}`,
      layers: ["tiles", "pool-vote"],
    },
    { text: answer.source, layers: ["neighbours", "evidence"] },
    {
      text: `The members are judged. Each bar is one member's score: ${answer.measure}. ${answer.summary}`,
      layers: ["competence", "selection", "boundaries", "equation"],
    },
    {
      text: `${sum(selected) === 1 && !decider ? "The chosen member votes" : voters[decider]}: ${says(tally)}`,
      layers: ["vote", "background", "mistakes", "reason"],
    },
  ];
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
      this.#show(null, false);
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

  /** The layers that are off because their step has not come yet. @param {Subject} subject @returns {string[]} */
  upcoming(subject) {
    if (this.#at === null) return [];
    const { answer } = subject.sides[0];
    if (answer) this.#steps = stepsOf(subject, answer);
    this.#at = clamp(this.#at, 0, this.#last); // another method may have fewer steps
    return this.#steps.slice(this.#at + 1).flatMap(({ layers }) => layers);
  }

  #open() {
    this.#steps = [];
    this.#show(0, mayMove());
    this.#pause.focus();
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
    this.start.hidden = state.view.layout === "chain" || !state.shows("steps");
    if (this.start.hidden && this.isOpen) this.#show(null, false);
    const at = this.#at;
    if (at === null || !state.answer) return;
    // The words cover the half of the map that the star is not in.
    this.element.classList.toggle("above", state.probe.point[1] < (state.plane.low[1] + state.plane.high[1]) / 2);
    const { text } = this.#steps[at];
    this.#count.textContent = `Step ${at + 1} of ${this.#steps.length}. `;
    setExplained(this.#words, text);
    if (this.#playing) this.#timer ||= setTimeout(() => this.#show(at + 1, true), text.length * MILLISECONDS_A_LETTER);
  }
}
