// The instance's class, the whole pool's vote and the method's.

import { box, button, chip, count, element, setText, sum } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { explained } from "../drawing/terms.js";
import { MARKS } from "./lookup.js";
import { Trouble } from "./trouble.js";

/** @import { Actions, Answer, RenderState, SceneInfo, Tally, View } from "../types.js" */

const [PERCENT, , WEIGHTED_VOTES] = [0, 1, 2];
const LETTER_PIXELS = 7.5;

/** @param {number} value @param {number} unit */
function amount(value, unit) {
  return unit === PERCENT ? `${value}%` : value.toLocaleString("en");
}

/** Such as "18 to 12", or "by 18 to 12" where a class could be taken for a count.
 * @param {Tally} tally @param {SceneInfo} info */
export function margin({ amounts, unit, tied }, { classPrefix }) {
  const top = [...amounts].sort((a, b) => b - a).slice(0, 2);
  const end = `${unit === WEIGHTED_VOTES ? " weighted votes" : ""}${tied ? ", a tie that goes to the first class" : ""}`;
  return (classPrefix ? "by " : "") + top.map((value) => amount(value, unit)).join("\u00a0to\u00a0") + end;
}

/** Whether the whole pool's vote has a line of its own. @param {View} view */
export function hasPoolVote({ layout, methods, hidden }) {
  return layout === "explore" && methods.length === 1 && methods[0].id !== "ensemble" && !hidden.includes("pool-vote");
}

/** One vote: a sentence, whether it is right, and a bar. */
class Line {
  #words = element("span");
  #mark = element("b");
  #bar = element("div", { class: "shares", "aria-hidden": "true" });
  #width = 400;
  element = box("line", element("p", {}, this.#words, " ", this.#mark), this.#bar);

  constructor() {
    new ResizeObserver(([{ contentRect }]) => {
      this.#width = contentRect.width || this.#width; // it is 0 while the line is hidden
    }).observe(this.#bar);
  }

  /** @param {(Node | string)[]} who @param {Tally} tally @param {number | null} truth @param {SceneInfo} info */
  update(who, tally, truth, info) {
    const { classes, classPrefix } = info;
    const { label, amounts, unit } = tally;
    const said = classes[label] ? [classPrefix, chip(classes[label]), `, ${margin(tally, info)}.`] : ["nothing."];
    this.#words.replaceChildren(...who, " ", ...said);
    setText(this.#mark, truth === null ? "" : label === truth ? "✓ right" : "✗ wrong");
    this.#mark.className = label === truth ? "right" : "wrong";
    if (this.#bar.children.length !== classes.length) {
      this.#bar.replaceChildren(...classes.map(({ colour }) => element("span", { style: `--c:${colour}` })));
    }
    const total = sum(amounts) || 1;
    amounts.forEach((value, code) => {
      const part = /** @type {HTMLElement} */ (this.#bar.children[code]);
      const texts = [`${classes[code].name}: ${amount(value, unit)}`, amount(value, unit)];
      const letters = ((this.#width * value) / total - 8) / LETTER_PIXELS;
      setText(part, texts.find((text) => text.length <= letters) ?? "");
      part.title = texts[0];
      part.style.width = `${(100 * value) / total}%`;
    });
  }
}

/** @param {import("../types.js").Method} method @param {Answer} answer @returns {(Node | string)[]} */
function whoSays(method, { selected, decider, lists }) {
  const n = sum(selected);
  if (method.id === "ensemble") return [`The ${method.name.toLowerCase()}${method.name.includes(",") ? "," : ""} says`];
  if (decider === 1) return [`${method.name} finds nobody competent, so all ${n} vote and say`];
  if (decider === 2) return [`${method.name} hands this easy instance to k-NN, which says`];
  return [
    `${method.name} ${lists.turns ? "asks" : "keeps"} `,
    element("b", {}, ...explained(count(n, "member"))),
    n === 1 ? ", and it says" : ", and they say",
  ];
}

export class Vote {
  #instance = element("span");
  #pool = new Line();
  #own = [new Line(), new Line()];
  #status = element("div", { role: "status" });
  #view = {};

  /** @param {Actions} actions @param {HTMLElement} start The button that steps through the selection. */
  constructor(actions, start) {
    this.back = button("", () => actions.commit({ edit: "" }), { class: "back", title: "On the map, press Escape" });
    this.trouble = new Trouble("trouble", actions);
    this.#status.append(
      inLayer("instance", box("instance", this.#instance)),
      inLayer("pool-vote", this.#pool.element),
      ...this.#own.map((line) => inLayer("vote", line.element)),
      this.trouble.element,
    );
    this.element = box("verdict", this.#status, box("row corner", inLayer("instance", this.back), start));
    // It may grow while the pointer moves, but not shrink again, or all below it would shake.
    new ResizeObserver(([{ contentRect }]) => {
      const least = Number.parseFloat(this.element.style.minHeight) || 0;
      requestAnimationFrame(() => {
        this.element.style.minHeight = `${Math.max(least, contentRect.height)}px`;
      });
    }).observe(this.#status);
  }

  /** @param {RenderState} state */
  update(state) {
    const { view, info, probe, pinned, sides, answer, settings, failure } = state;
    if (view !== this.#view) this.element.style.minHeight = "";
    this.#view = view;
    // A screen reader is told of pinned instances, and not of every one that the pointer crosses.
    this.#status.ariaBusy = `${probe !== pinned || !(answer || failure)}`;
    const truth = probe.row === null ? null : info.codes.test[probe.row];
    const is = `${info.classPrefix.includes("=") ? "has" : "is"} `;
    if (truth !== null)
      this.#instance.replaceChildren(
        ...explained(`Test row ${probe.row} ${is}`),
        info.classPrefix,
        chip(info.classes[truth]),
        ".",
      );
    else setText(this.#instance, `${probe === pinned ? "Your" : "This"} point is new: class unknown.`);
    this.back.hidden = !settings.edit || probe !== pinned;
    setText(this.back, `↩ Row ${settings.row}`);
    this.trouble.show(failure);
    this.#pool.element.hidden = !hasPoolVote(view);
    if (answer) this.#pool.update(explained("The whole pool says"), answer.pool, truth, info);
    this.#own.forEach((line, side) => {
      const own = sides[side];
      line.element.hidden = !own || (failure !== undefined && !own.answer);
      if (!own?.answer) return;
      const who = [sides[1] ? `${MARKS[side]} ` : "", ...whoSays(own.method, own.answer)];
      line.update(who, own.answer.tally, truth, info);
    });
  }
}
