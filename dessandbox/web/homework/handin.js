// Writing and reading a hand-in file. docs/teaching.md describes its form.

import { prefixOf, STUDENT } from "./sheet.js";

/** @import { Settings } from "../types.js" */
/** @import { Sheet } from "./sheet.js" */

const MAX_BYTES = 1e6;
const DAMAGED = "It is damaged, or is not a hand-in file.";

/** The file's name and text. @param {Settings} all @param {Sheet} sheet */
export function handInFile(all, sheet) {
  const prefix = prefixOf(sheet);
  const own = Object.entries(all).filter(([name]) => name.startsWith(prefix));
  const answers = Object.fromEntries(own.map(([name, text]) => [name.slice(prefix.length), text]));
  answers.name = all[STUDENT];
  const words = answers.name.slice(0, 60).match(/[\p{L}\p{M}\p{N}_]+/gu) ?? [];
  const content = { format: sheet.format, lesson: sheet.id, title: sheet.title, answers };
  return { name: [sheet.id, ...words, "hand-in.json"].join("-"), text: JSON.stringify(content, null, 1) };
}

/**
 * The file's lesson, and its answers under the names that they are kept by. Throws an error that names the cause.
 * @param {File} file @param {Sheet[]} sheets @returns {Promise<{sheet: Sheet, loaded: Settings}>}
 */
export async function readHandIn(file, sheets) {
  if (file.size > MAX_BYTES) throw new Error("It is too large to be a hand-in file.");
  const content = await new Response(file).json().catch(() => null);
  const answers = content?.answers;
  const isTexts = answers?.constructor === Object && Object.values(answers).every((text) => typeof text === "string");
  if (!isTexts) throw new Error(DAMAGED);
  const sheet = sheets.find(({ id }) => id === content.lesson);
  if (!sheet) throw new Error(`It is for another lesson, “${`${content.title ?? content.lesson}`.slice(0, 80)}”.`);
  if (content.format !== sheet.format) throw new Error("It was saved by another version of DES Sandbox.");
  const named = Object.entries(answers).map(([name, text]) => [
    name === "name" ? STUDENT : prefixOf(sheet) + name,
    text,
  ]);
  return { sheet, loaded: Object.fromEntries(named) };
}
