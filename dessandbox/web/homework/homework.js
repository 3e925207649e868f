// The parts of a page that show a student's answers. A site has them only in the browser, so both hosts draw them here.

import { box, button, element, setText } from "../drawing/dom.js";
import { HandIn, loadButton, Status, startAgainButton } from "./actions.js";
import { answered, answerTo, openingOf } from "./sheet.js";

/** @import { Settings } from "../types.js" */
/** @import { Answers, Sheet } from "./sheet.js" */
/** @typedef {{part: string, key: string, sheets: Sheet[]}} Block As `screens/blocks.py` has it. */
/** @typedef {{children: HTMLElement[], show: (all: Settings) => void}} Part */

/** @param {Settings} all @param {Sheet} sheet */
function tally(all, sheet) {
  return `${answered(all, sheet).length} of ${sheet.questions.length} answered`;
}

/** On a lesson's card. @param {Sheet[]} sheets @param {Answers} answers @returns {Part} */
function progress([sheet], answers) {
  const [status, words] = [new Status(), element("span")];
  const bar = element("progress", { max: `${sheet.questions.length}`, "aria-label": "Progress" });
  const next = () => sheet.questions.find((question) => !answerTo(answers.all(), sheet, question));
  const onward = button("Continue", () => answers.change({}, openingOf(sheet, next())));
  const review = button("Your answers", () =>
    answers.change({}, { page: "answers", settings: { answers_to: sheet.id } }),
  );
  const actions = box("actions", onward, review, startAgainButton(sheet, answers, status));
  return {
    children: [box("progress", bar, words), actions, status.element],
    show(all) {
      bar.value = answered(all, sheet).length;
      setText(words, tally(all, sheet));
      actions.hidden = !bar.value;
      onward.hidden = !next();
    },
  };
}

/** It does not say which are right, since she can still change those whose solution she has not seen. @param {Sheet[]} sheets @param {Answers} answers @returns {Part} */
function list([sheet], answers) {
  const total = element("p", { class: "total" });
  const said = sheet.questions.map(() => element("b"));
  const items = sheet.questions.map((question, at) => {
    const opening = button(`Step ${question.step}`, () => answers.change({}, openingOf(sheet, question)));
    return element("li", {}, opening, element("p", {}, question.text, said[at]));
  });
  return {
    children: [total, element("ul", {}, ...items)],
    show(all) {
      const skipped = sheet.questions.filter((question) => !answerTo(all, sheet, question));
      const steps = new Intl.ListFormat("en-GB").format(skipped.map(({ step }) => `${step}`));
      setText(total, `${tally(all, sheet)}.${steps && ` You skipped step${skipped.length > 1 ? "s" : ""} ${steps}.`}`);
      sheet.questions.forEach((question, at) => {
        setText(said[at], answerTo(all, sheet, question) || "Skipped");
        said[at].classList.toggle("skipped", skipped.includes(question));
      });
    },
  };
}

/** @param {Sheet[]} sheets @param {Answers} answers @returns {Part} */
function form([sheet], answers) {
  const status = new Status();
  const handIn = new HandIn(sheet, answers, status);
  const others = [loadButton([sheet], answers, status), startAgainButton(sheet, answers, status, openingOf(sheet))];
  return { children: [handIn.element, box("actions", ...others), status.element], show: (all) => handIn.show(all) };
}

/** @param {Sheet[]} sheets @param {Answers} answers @returns {Part} */
function load(sheets, answers) {
  const status = new Status();
  return { children: [loadButton(sheets, answers, status), status.element], show() {} };
}

/** @type {Record<string, (sheets: Sheet[], answers: Answers) => Part>} */
const PARTS = { progress, list, form, load };

/** Draws the part into `root`, and gives the function that brings it up to date. @param {ShadowRoot} root @param {string} style @param {Block} block @param {Answers} answers */
export function drawHomework(root, style, { part, sheets }, answers) {
  const { children, show } = PARTS[part](sheets, answers);
  root.replaceChildren(element("style", {}, style), box("homework", ...children));
  return () => show(answers.all());
}

/** Whether some page around this one is from another origin. Browsers deny or drop storage there. */
function isInForeignFrame() {
  try {
    for (let frame = /** @type {Window} */ (window); frame !== frame.parent; frame = frame.parent) frame.parent.origin;
    return false;
  } catch {
    return true;
  }
}

/** The style sheet shows the warning that applies. @param {boolean} canStore */
export function warnOfStorage(canStore) {
  const own = canStore ? "kept" : "denied";
  document.documentElement.dataset.storage = isInForeignFrame() ? "framed" : own;
}
