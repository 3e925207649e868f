// What a site says when it shows something other than what was asked for.

/** @import { Found } from "./finding.js" */

const MAX_LETTERS = 40;

/**
 * A sentence for each setting that gave way.
 * @param {Found} found @param {Record<string, [string, string]>} labels Each setting's, and that of the screen's own value.
 */
export function replacements({ entry, shown, replaced }, labels) {
  const sentences = [];
  if (replaced.includes("lesson")) sentences.push("That lesson is not included here.");
  if (replaced.includes("edit")) {
    const place = shown.edit ? "the nearest point that has one" : `test row ${shown.row ?? entry.read.row}`;
    sentences.push(`This page has no answer for that point, so the star is on ${place}.`);
  }
  for (const name of replaced.filter((name) => name in labels && name !== "edit" && name !== "lesson")) {
    const [label, own] = labels[name];
    const isOwn = [entry.read[name], entry.stated[name]].includes(shown[name]);
    const value = (isOwn ? own : shown[name]).slice(0, MAX_LETTERS) || "none";
    sentences.push(`This page lacks your choice for “${label}”, so it shows “${value}”.`);
  }
  return sentences;
}
