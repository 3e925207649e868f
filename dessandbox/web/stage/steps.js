// Step through: one selection in four phases, each with a sentence that is made from the answer's own evidence.

import { box, button, clamp, count, element, sum } from "../drawing/dom.js";
import { setExplained } from "../drawing/terms.js";
import { margin } from "./vote.js";

/** @import { Answer, RenderState } from "../types.js" */

const POOL_VOTES = 0;
export const EVIDENCE = 1;
export const JUDGING = 2;
const CHOSEN_VOTE = 3;
const MILLISECONDS_A_LETTER = 55;

/** @param {RenderState} state @param {Answer} answer @param {number} phase */
function sentence({ info, probe }, answer, phase) {
  const { pool, tally, selected, decider } = answer;
  const says = (/** @type {Answer["tally"]} */ vote) => {
    const truth = probe.row === null ? null : info.codes.test[probe.row];
    const judged = truth === null ? "" : ` That is ${vote.label === truth ? "right" : "wrong"}.`;
    const said = info.classes[vote.label];
    return said ? `${said.name}, ${margin(vote)}.${judged}` : `nothing, since no vote is cast.${judged}`;
  };
  const voters = [`The ${count(sum(selected), "chosen member")} vote`, "Nobody qualifies, so all vote", "k-NN decides"];
  return [
    `The pool has ${count(info.members.length, "member")}, and each is asked for the star's class. Together they say ${says(pool)}`,
    answer.source,
    `The members are judged. Each bar is one member's score: ${answer.measure}. ${answer.summary}`,
    `${sum(selected) === 1 && !decider ? "The chosen member votes" : voters[decider]}: ${says(tally)}`,
  ][phase];
}

/** As much of an answer as is known at a phase. @param {Answer} answer @param {number | null} phase @returns {Answer} */
export function answerAt(answer, phase) {
  if (phase === null || phase >= JUDGING) return answer;
  const unjudged = { selected: answer.selected.map(() => 0), competence: new Float64Array(answer.selected.length) };
  return { ...answer, ...unjudged, lists: phase === POOL_VOTES ? {} : answer.lists };
}

export class Steps {
  /** Null while it is closed. @type {number | null} */
  phase = null;
  #playing = false;
  #timer = 0;
  #count = element("b");
  #words = element("span");
  #back = button("Previous", () => this.#go(-1));
  #next = button("Next step", () => this.#go(1));
  #pause = button("", () => this.#show(this.phase === CHOSEN_VOTE ? POOL_VOTES : this.phase, !this.#playing));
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

  #open() {
    this.#show(POOL_VOTES, !matchMedia("(prefers-reduced-motion: reduce)").matches);
    this.#pause.focus();
  }

  /** @param {number} step */
  #go(step) {
    this.#show(clamp((this.phase ?? 0) + step, POOL_VOTES, CHOSEN_VOTE), false);
  }

  /** @param {number | null} phase @param {boolean} playing */
  #show(phase, playing) {
    [this.phase, this.#playing] = [phase, playing && phase !== CHOSEN_VOTE];
    this.stop();
    this.element.hidden = phase === null;
    // Not `disabled`, which would drop the keyboard's focus.
    [this.#back.ariaDisabled, this.#next.ariaDisabled] = [`${phase === POOL_VOTES}`, `${phase === CHOSEN_VOTE}`];
    this.#pause.textContent = this.#playing ? "Pause" : "Play";
    this.changed();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  /** @param {RenderState} state */
  update(state) {
    const [phase, { answer }] = [this.phase, state.sides[0]];
    this.start.hidden = state.view.layout === "chain" || state.view.hidden.includes("steps");
    if (phase === null || !answer) return;
    // The words cover the half of the map that the star is not in.
    this.element.classList.toggle("above", state.probe.point[1] < (state.plane.low[1] + state.plane.high[1]) / 2);
    const text = sentence(state, answer, phase);
    this.#count.textContent = `Step ${phase + 1} of 4. `;
    setExplained(this.#words, text);
    if (this.#playing)
      this.#timer ||= setTimeout(() => this.#show(phase + 1, true), text.length * MILLISECONDS_A_LETTER);
  }
}
