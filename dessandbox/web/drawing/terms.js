// Terms that explain themselves on hover, tap or focus. `screens/glossary.py` has the words.

import { element } from "./dom.js";

/** @typedef {[title: string, words: string, meaning: string]} Term */

const MARGIN = 8;
const LOOK =
  "position:fixed;z-index:2147483647;width:max-content;max-width:min(22rem,calc(100vw - 16px));box-sizing:border-box;" +
  "padding:0.5em 0.7em;border-radius:0.5em;font-size:0.9rem;line-height:1.35;color:#fff;background:#2b2e42;" +
  "box-shadow:0 0 0 1px #fff5;pointer-events:none;";

/** @type {Term[]} */
let glossary = [];
let anyTerm = /(?!)/g;
const tip = element("div", { role: "tooltip", style: LOOK, hidden: "" });

/** A term that is not in the glossary, such as a method's name. @param {string} text @param {string} meaning */
export function term(text, meaning) {
  return element("dfn", { tabindex: "0", "data-meaning": meaning, "aria-description": meaning }, text);
}

/** The text with each of the glossary's terms marked once. @param {string} text @returns {(Node | string)[]} */
export function explained(text, marked = new Set()) {
  const parts = [];
  let end = 0;
  for (const found of text.matchAll(anyTerm)) {
    const entry = glossary.find((_, at) => found.groups?.[`t${at}`]);
    if (!entry || marked.has(entry)) continue;
    marked.add(entry);
    parts.push(text.slice(end, found.index), term(found[0], `${entry[0]}: ${entry[2]}`));
    end = found.index + found[0].length;
  }
  return [...parts, text.slice(end)];
}

/** Marks the terms in an element's own text and that of its plain children. @param {Element} target */
export function markTerms(target) {
  const [walker, marked] = [document.createTreeWalker(target, NodeFilter.SHOW_TEXT), new Set()];
  /** @type {Text[]} */
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    if (text.parentElement?.closest("dfn, a, button, summary, code, math")) continue;
    text.replaceWith(...explained(text.data, marked));
  }
}

/** Sets an element's text, with its terms marked. @param {Element} target @param {string} text */
export function setExplained(target, text) {
  if (target.textContent !== text) target.replaceChildren(...explained(text));
}

/** Call this once for each page. @param {Term[]} terms */
export function startGlossary(terms) {
  glossary = terms;
  const choices = terms.map(([, words], at) => `(?<t${at}>${words})`);
  anyTerm = new RegExp(`(?<![\\p{L}-])(?:${choices.join("|")})(?![\\p{L}-])`, "giu");
  document.body.append(tip);
  explainTermsIn(window);
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape") tip.hidden = true;
  });
  addEventListener("wheel", () => (tip.hidden = true), { passive: true });
}

/** Focus events within a shadow root never reach the window, so each root needs this too. @param {EventTarget} root */
export function explainTermsIn(root) {
  for (const type of ["pointermove", "click", "focusin", "focusout"]) root.addEventListener(type, showTip, true);
}

/** @param {Event} event */
function showTip(event) {
  const [target] = event.composedPath();
  const found = target instanceof Element && !event.type.endsWith("out") ? target.closest("[data-meaning]") : null;
  tip.hidden = !(found instanceof HTMLElement);
  if (!(found instanceof HTMLElement)) return;
  tip.textContent = found.dataset.meaning ?? "";
  tip.style.fontFamily = getComputedStyle(found).fontFamily;
  const { left, top, bottom } = found.getBoundingClientRect();
  const fitsBelow = bottom + tip.offsetHeight + 2 * MARGIN < innerHeight;
  tip.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - tip.offsetWidth - MARGIN))}px`;
  tip.style.top = `${fitsBelow ? bottom + MARGIN : top - tip.offsetHeight - MARGIN}px`;
}
