// Under the map: finding an instance, and choosing what the map shows.

import { box, button, clamp, dropdown, element, setText, sum } from "../drawing/dom.js";
import { inLayer } from "../drawing/layering.js";
import { disagreements } from "./lookup.js";

/** @import { Actions, Numbers, RenderState } from "../types.js" */
/** @typedef {{element: HTMLElement, update: (state: RenderState) => void}} Tool */

const FINDS = [
  ["fixed", "Fixed", "An instance that the whole pool's vote gets wrong and this method gets right"],
  ["broken", "Broken", "An instance that the whole pool's vote gets right and this method gets wrong"],
  ["disputed", "Disputed", "An instance on which this method, OLA, KNORA-E and DES-P do not all agree"],
  ["missed", "All wrong", "An instance that this method, OLA, KNORA-E, DES-P and the whole pool all get wrong"],
];
const DISAGREEMENT = ["", "Next disagreement", "A test row on which the two methods answer differently"];

/** @param {Actions} actions @param {number} rows @returns {Tool} */
function rowNumber(actions, rows) {
  const input = element("input", { type: "number", min: "0", max: `${rows - 1}` });
  let shown = "";
  input.addEventListener("change", () => {
    if (input.value) input.value = `${clamp(Math.round(input.valueAsNumber), 0, rows - 1)}`;
    else input.value = shown;
    actions.commit({ row: input.value, edit: "" }, 200);
  });
  return {
    element: element("label", { class: "field short" }, element("span", {}, "Test row"), input),
    update({ settings }) {
      if (settings.row !== shown) input.value = settings.row; // otherwise the visitor may be typing
      shown = settings.row;
    },
  };
}

/**
 * Steps through the instances of one kind.
 * @param {Actions} actions @param {string[]} kind @param {(state: RenderState) => Numbers | undefined} find
 * @returns {Tool}
 */
function finder(actions, [, label, title], find) {
  let next = -1;
  const made = button(label, () => actions.commit({ row: `${next}`, edit: "" }), { title });
  return {
    element: made,
    update(state) {
      const found = find(state);
      next = found?.indexOf(1, Number(state.settings.row) + 1) ?? -1;
      if (next < 0) next = found?.indexOf(1) ?? -1;
      made.disabled = next < 0;
      setText(made, `${label} (${found ? sum(found) : "…"})`);
    },
  };
}

/** @param {Actions} actions @param {string} name @param {string} label @param {[string, string][]} options @returns {Tool} */
function setting(actions, name, label, options) {
  const made = dropdown(label, options, (value) => actions.commit({ [name]: value }));
  return {
    element: made.element,
    update({ settings }) {
      made.select.value = settings[name];
      made.element.hidden = name === "member" && settings.paint !== "member";
    },
  };
}

/** @param {Actions} actions @param {number} place @param {[string, string][]} columns @returns {Tool} */
function axis(actions, place, columns) {
  const made = dropdown(["Across", "Up"][place], columns, (value) => actions.send("axis", { place, value }));
  return {
    element: made.element,
    update({ view }) {
      made.select.value = view.axes?.chosen[place] ?? columns[0][0];
    },
  };
}

export class Tools {
  /** @type {Tool[]} */
  #tools = [];
  #built = "";
  #hint = inLayer("hint", element("p", { class: "caption" }));
  #options = box("options");
  #menu = element("details", { class: "popover" }, element("summary", {}, "Map options"), this.#options);
  element = box("tools");

  /** @param {Actions} actions */
  constructor(actions) {
    this.actions = actions;
  }

  /** @param {RenderState} state */
  update(state) {
    const { view, plane } = state;
    const built = [view.scene, view.hidden, view.methods.length, plane.flat, view.axes?.columns.length].join();
    if (built !== this.#built) this.#build(state);
    this.#built = built;
    for (const tool of this.#tools) tool.update(state);
    const how = matchMedia("(hover: none)").matches ? "Tap the map, or drag the star." : "Click to pin the star.";
    setText(this.#hint, `${how} ${plane.caveat}`);
  }

  /** @param {RenderState} state */
  #build({ view, info, plane }) {
    const { actions } = this;
    const unless = (/** @type {string} */ name, /** @type {Tool[]} */ ...tools) =>
      view.hidden.includes(name) ? [] : tools;
    const choice = (/** @type {string} */ name, /** @type {string} */ label) =>
      unless(name, setting(actions, name, label, Object.entries(view.options[name])));
    const instances = unless("row", rowNumber(actions, info.codes.test.length));
    const looks = [];
    if (view.layout === "explore") {
      instances.push(
        ...unless("find", ...FINDS.map((kind) => finder(actions, kind, ({ sides }) => sides[0].score?.found[kind[0]]))),
      );
      looks.push(...choice("show", "Points"), ...(info.colouring ? choice("colour", "Colour by") : []));
      const columns = view.axes?.columns;
      if (columns) looks.push(...unless("axes", axis(actions, 0, columns), axis(actions, 1, columns)));
      if (plane.flat) {
        const members = setting(actions, "member", "Member", Object.entries(info.members));
        looks.push(...choice("paint", "Background"), ...unless("member", members));
      }
    }
    const inView = view.methods[1] ? unless("find", finder(actions, DISAGREEMENT, disagreements)) : [];
    const inMenu = view.layout === "explore" ? [...instances, ...looks] : [];
    if (!inMenu.length) inView.push(...instances);
    this.#tools = [...inView, ...inMenu];
    this.#options.replaceChildren(...inMenu.map((tool) => tool.element));
    this.element.replaceChildren(
      this.#hint,
      ...inView.map((tool) => tool.element),
      ...(inMenu.length ? [this.#menu] : []),
    );
  }
}
