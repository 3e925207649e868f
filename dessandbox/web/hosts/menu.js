// The menu of a site or a saved page. The app has Streamlit's.

import { box, element } from "../drawing/dom.js";

/** @typedef {{button: HTMLElement, section?: string}} Item */

export const PHONE = matchMedia("(max-width: 767px)");
const IN_VIEW_IN_A_LESSON = 3;

/** @param {string} label @param {HTMLElement[]} content */
function popover(label, content) {
  const summary = element("summary", { "data-name": label }, label);
  return element("details", { class: "popover" }, summary, box("group stack", ...content));
}

/**
 * The buttons that are in no section, and after them what `draw` makes of each section.
 * @param {Item[]} items @param {(section: string, buttons: HTMLElement[]) => HTMLElement[]} draw
 */
function bySection(items, draw) {
  const sections = new Set(items.map(({ section }) => section ?? ""));
  return [...sections].flatMap((name) => {
    const buttons = items.filter(({ section }) => (section ?? "") === name).map(({ button }) => button);
    return name ? draw(name, buttons) : buttons;
  });
}

/** @param {string} label @param {Item[]} items */
function folded(label, items) {
  const listed = bySection(items, (section, buttons) => [element("p", { class: "note" }, section), ...buttons]);
  return listed.length ? [popover(label, listed)] : [];
}

/** A phone shows only a button, and a lesson only the first pages. @param {Item[]} items @param {boolean} inLesson */
export function menuOf(items, inLesson) {
  if (PHONE.matches) return folded("Menu", items);
  if (!inLesson) return bySection(items, (section, buttons) => [popover(section, buttons)]);
  const first = items.slice(0, IN_VIEW_IN_A_LESSON).map(({ button }) => button);
  return [...first, ...folded("Pages", items.slice(IN_VIEW_IN_A_LESSON))];
}
