// A lesson's questions, and where a student's answers to them are kept. `lessons/hand_in.py` describes both.

/** @import { Settings } from "../types.js" */
/** @typedef {{step: number, page: string, kind: "choice" | "goal" | "open", text: string}} Question */
/** @typedef {{id: string, title: string, format: number, page: string, questions: Question[]}} Sheet */
/** @typedef {Record<string, string | null>} Changes Null removes an answer. */
/** @typedef {{page: string, settings: Settings}} Opening A screen to open anew. */
/**
 * A student's answers to all lessons, as the app or a site keeps them.
 * @typedef {object} Answers
 * @property {() => Settings} all
 * @property {(changes: Changes, opening?: Opening) => Promise<void>} change Afterwards `all` is up to date, with other tabs too.
 */

export const STUDENT = "answer:name";

export const isAnswer = (/** @type {string} */ name) => name.startsWith("answer:");

/** @param {Sheet} sheet */
export function prefixOf({ id }) {
  return `answer:${id}:`;
}

/** The names of the answer, and of the note that its solution was shown. @param {Sheet} sheet @param {Question} question */
export function namesFor(sheet, { step }) {
  return [`${prefixOf(sheet)}${step}`, `${prefixOf(sheet)}${step}:shown`];
}

/** The answer that counts, in words. It is empty if she skipped the question. @param {Settings} all @param {Sheet} sheet @param {Question} question */
export function answerTo(all, sheet, question) {
  const [answer, shown] = namesFor(sheet, question).map((name) => all[name]);
  if (question.kind !== "goal") return (shown ?? answer ?? "").trim();
  if (answer) return "Done.";
  return shown === "true" ? "You were shown a way." : "";
}

/** @param {Settings} all @param {Sheet} sheet */
export function answered(all, sheet) {
  return sheet.questions.filter((question) => answerTo(all, sheet, question));
}

/** @param {Sheet} sheet @param {{step: number, page: string}} [question] By default the lesson's start. @returns {Opening} */
export function openingOf(sheet, { step, page } = { step: 1, page: sheet.page }) {
  return { page, settings: { lesson: sheet.id, step: `${step}` } };
}
