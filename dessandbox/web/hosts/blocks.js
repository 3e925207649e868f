// Lays out the blocks of a screen that was computed ahead, as `publishing/serializing.py` writes them.

import { box, button, element } from "../drawing/dom.js";
import { explained } from "../drawing/terms.js";
import { isOwnTable, keepingTable } from "../toy/linking.js";
import { failureMessage } from "./failures.js";
import { copyHeatMaps } from "./heatmaps.js";

/** @import { Settings } from "../types.js" */
/**
 * @typedef {object} Target Where a control leads.
 * @property {string} page
 * @property {Record<string, string | null>} changes
 * @property {boolean} [anew] Whether the other settings are dropped.
 * @property {{note: string, target: Target}} [onceNoted] Where it leads instead, once the visitor's answers have that note.
 */
/**
 * @typedef {object} Site
 * @property {Settings} settings
 * @property {Settings} read Those of the screen that was computed.
 * @property {import("./stored.js").StoredAnswers} answers
 * @property {string} style
 * @property {(target: Target) => boolean} has Whether its screen was computed.
 * @property {(target: Target) => void} go
 * @property {() => void} retry
 * @property {(name: string, value: string) => void} note Keeps one of the student's answers.
 * @property {(view: any) => HTMLElement} picture
 * @property {import("./files.js").Files} files
 */

const AXIS = { automargin: true, gridcolor: "#8883", zerolinecolor: "#8885" };
const TEMPLATE = { layout: { xaxis: AXIS, yaxis: AXIS } };

/** For each chart that lacked Plotly, the function that loads it. @type {(() => void)[]} */
const failedCharts = [];

function retryCharts() {
  for (const load of failedCharts.splice(0)) load();
}

/** @type {Record<string, (block: any, site: Site) => HTMLElement | undefined>} */
const KINDS = {
  html({ html }) {
    const made = box("stHtml");
    made.innerHTML = html; // Python has escaped the user's text
    return made;
  },
  text: ({ kind, text }) => element("p", { class: `message ${kind}` }, text),
  failure: ({ error }, site) => failureMessage(error, () => site.retry()),
  picture: ({ view }, site) => site.picture(view),
  button(block, site) {
    if (!block.disabled && !block.anew && !site.has(block)) return;
    const attributes = { class: block.kind, "data-name": block.label, "data-key": block.key ?? "" };
    const made = button(block.label, () => site.go(block), attributes);
    made.disabled = block.disabled;
    return made;
  },
  control: (block, site) => (block.name.startsWith("answer:") ? answer : control)(block, site),
  homework: (block, site) => site.answers.part(block, site.style),
  chart({ name, alt, main, figure, targets }, site) {
    const { data, layout } = JSON.parse(figure);
    const made = element("div", { class: main ? "chart st-key-fit-" : "chart", role: "img", "aria-label": alt });
    const frame = element("div", { class: `chart-frame st-key-chart-${name}`, style: `height:${layout.height}px` });
    const draw = (/** @type {any} */ plotly) => {
      if (!frame.isConnected) return; // the screen has changed meanwhile
      const font = { ...layout.font, color: getComputedStyle(document.body).color };
      const clear = { paper_bgcolor: "#0000", plot_bgcolor: "#0000", height: undefined, template: TEMPLATE };
      plotly.newPlot(made, data, { ...layout, ...clear, font }, { responsive: true, displayModeBar: false });
      const chart = /** @type {any} */ (made);
      chart.on("plotly_afterplot", () => copyHeatMaps(made));
      chart.on("plotly_click", (/** @type {any} */ { points }) => {
        const target = targets[points[0].customdata];
        if (target && site.has(target)) site.go(target);
      });
    };
    const load = () => {
      frame.replaceChildren(made);
      site.files.plotly().then(draw, ({ message }) => {
        failedCharts.push(load);
        frame.replaceChildren(failureMessage(`The chart could not be loaded. ${message}`, retryCharts));
      });
    };
    load();
    return frame;
  },
  group({ kind, label, key, weights, blocks }, site) {
    const inner = laidOut(blocks, site);
    if (!inner.length && kind !== "stack") return;
    if (kind === "popover" && !inner.some((one) => one.matches(".field"))) return;
    inner.forEach((column, at) => {
      if (weights.length) column.style.flexGrow = weights[at];
    });
    if (!label) return box(`group ${kind} st-key-${key}`, ...inner);
    const summary = element("summary", { "data-name": label }, label);
    return element("details", { class: kind }, summary, box("group stack", ...inner));
  },
};

/** @param {any[]} blocks @param {Site} site @returns {HTMLElement[]} */
export function laidOut(blocks, site) {
  return blocks.flatMap((block) => KINDS[block.type](block, site) ?? []);
}

/** @param {any} block @param {Site} site */
function control({ kind, name, label, labelled, value, placeholder, options }, site) {
  /** @type {(Target & {value: string, label: string})[]} */
  const held = options.filter((/** @type {any} */ option) => option.value === value || site.has(option));
  const hidden = site.settings.present === "true" && site.settings.hide?.split(",").includes(name);
  if (hidden || !held.length) return;
  const names = name === "data" || name === "pool"; // these are named even if there is no choice
  if (held.length < 2) return names ? box("field", ...explained(label), element("b", {}, held[0].label)) : undefined;
  if (kind === "buttons") {
    const buttons = held.map((option) =>
      button(option.label, () => site.go(option), {
        "aria-pressed": `${option.value === value}`,
        "data-name": option.label,
      }),
    );
    const group = element("span", { class: "buttons", role: "group", "aria-label": label }, ...buttons);
    return box("field", ...(labelled ? explained(label) : []), group);
  }
  // A table that was edited here is no longer the preset that the screen was computed for.
  const unset = value === null || (name === "preset" && isOwnTable(site.settings, site.read));
  const entries = held.map((option) => element("option", { value: option.value }, option.label));
  const select = element("select", { "aria-label": label, "data-name": name }, ...entries);
  if (unset) select.append(element("option", { value: "", hidden: "" }, placeholder ?? ""));
  select.value = unset ? "" : value;
  select.addEventListener("change", () => {
    const { changes, ...target } = held[select.selectedIndex];
    site.go({ ...target, changes: name === "classifiers" ? keepingTable(changes, site.settings, site.read) : changes });
  });
  return box("field", ...(labelled ? explained(label) : []), select);
}

/** The question stands above it, in a block of its own. @param {any} block @param {Site} site */
function answer({ kind, name, label, options }, site) {
  const answers = site.answers.all();
  if (kind !== "radio") {
    const field = element("textarea", { "aria-label": label, "data-name": name, maxlength: "2000" });
    field.value = answers[name] ?? "";
    field.addEventListener("input", () => site.note(name, field.value));
    return box("question", field);
  }
  const choices = options.map((/** @type {{value: string}} */ { value }) => {
    const input = element("input", { type: "radio", name, "data-name": value });
    input.checked = answers[name] === value;
    input.disabled = `${name}:shown` in answers;
    input.addEventListener("change", () => site.note(name, value));
    return element("label", {}, input, ` ${value}`);
  });
  const why = `${name}:shown` in answers ? [element("small", {}, "You have seen the answer to this one.")] : [];
  return element("fieldset", { class: "question", "aria-label": label }, ...choices, ...why);
}
