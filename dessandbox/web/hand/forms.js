// The settings of a member by hand: of the next one to add, and of the one that is chosen.

import { box, button, dropdown, element } from "../drawing/dom.js";

/**
 * A number from `low` to `high`, or one of `options`.
 * @typedef {{name: string, label: string, value: string, help?: string, low?: number, high?: number, whole?: boolean,
 *   options?: [string, string][]}} Field
 */
/** @typedef {{id: string, name: string, fields: Field[]}} Choice */

/** @param {Field} field @param {(value: string) => void} [change] */
export function control({ label, value, help = "", low, high, whole, options }, change = () => {}) {
  if (options) {
    const made = dropdown(label, options, change);
    made.select.value = value;
    return { input: made.select, element: made.element };
  }
  const bounds = { min: `${low}`, max: `${high}`, step: whole ? "1" : "any", required: "" };
  const input = element("input", { type: "number", value, "aria-label": label, ...bounds });
  input.addEventListener("change", () => input.reportValidity() && change(input.value));
  return { input, element: element("label", { class: "field short", title: help }, element("span", {}, label), input) };
}

/** A dropdown, and the fields of what is chosen in it. */
class Picker {
  /** @type {{name: string, input: HTMLInputElement | HTMLSelectElement}[]} */
  inputs = [];

  /** @param {string} label @param {Choice[]} choices @param {string} first @param {() => void} changed */
  constructor(label, choices, first, changed) {
    const fields = box("fields");
    const fill = () => {
      const made = this.chosen.fields.map((field) => ({ name: field.name, ...control(field) }));
      this.inputs = made;
      fields.replaceChildren(...made.map((own) => own.element));
    };
    const options = choices.map(({ id, name }) => /** @type {[string, string]} */ ([id, name]));
    const { select, element: menu } = dropdown(label, options, () => {
      fill();
      changed();
    });
    select.value = first;
    this.choices = choices;
    this.select = select;
    this.parts = [menu, fields];
    fill();
  }

  get chosen() {
    return this.choices[this.select.selectedIndex];
  }

  /** The fields' values, or undefined if one is invalid. The browser then points at it. */
  read() {
    if (!this.inputs.every(({ input }) => input.reportValidity())) return undefined;
    return Object.fromEntries(this.inputs.map(({ name, input }) => [name, input.value]));
  }
}

export class AddForm {
  /**
   * @param {{kinds: Choice[], samples: Choice[], count: Field}} offer
   * @param {(details: Record<string, unknown>) => void} add @param {() => void} changed
   */
  constructor({ kinds, samples, count }, add, changed) {
    this.kind = new Picker("Kind", kinds, "line", changed);
    this.sample = new Picker("Trains on", samples, "bag", changed);
    const many = control(count);
    const press = () => {
      const details = this.read();
      if (details && many.input.reportValidity()) add({ ...details, count: many.input.value });
    };
    this.element = box(
      "adding",
      box("kit", ...this.kind.parts),
      box("kit", ...this.sample.parts, many.element, button("Add", press, { class: "primary" })),
    );
  }

  /** With `atSpot`, the rows that it trains on are those around the spot, whatever else is chosen. */
  read(atSpot = false) {
    const { id } = this.sample.chosen;
    const settings = this.kind.read();
    const sample = atSpot && id !== "near" ? {} : id === "bag" ? { bag: "true" } : this.sample.read();
    return settings && sample && { kind: this.kind.chosen.id, words: { ...settings, ...sample } };
  }
}
