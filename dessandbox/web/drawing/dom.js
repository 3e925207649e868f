// Building elements. Text only ever goes in as text, so a user's names cannot become markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} name @param {(Node | string)[]} children */
export function box(name, ...children) {
  return element("div", { class: name }, ...children);
}

/** Leaves the page alone if nothing changes. @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** A class's name in its colour. @param {import("../types.js").ClassStyle} style */
export function chip(style) {
  return element("span", { class: "chip", style: `--c:${style.colour}` }, style.name);
}

/** @param {string} label @param {[string, string][]} options @param {(value: string) => void} choose */
export function dropdown(label, options, choose) {
  const entries = options.map(([value, text]) => element("option", { value }, text));
  const select = element("select", { "aria-label": label }, ...entries);
  select.addEventListener("change", () => choose(select.value));
  return { select, element: element("label", { class: "field" }, element("span", {}, label), select) };
}

/** @param {string} text @param {() => void} press @param {Record<string, string>} [attributes] */
export function button(text, press, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, text);
  made.addEventListener("click", press);
  return made;
}

/** @param {number} n @param {string} noun */
export function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {Iterable<number>} values */
export function sum(values) {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** @param {number} length */
export function range(length) {
  return Array.from({ length }, (_, index) => index);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @param {string} name @param {string} text */
export function saveFile(name, text) {
  element("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: name }).click();
}
