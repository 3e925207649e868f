// The visitor's changes to a stage's settings, from the first preview until a view has them.

import { settingsOf } from "./lookup.js";

/** @import { PendingEdits } from "../hosts/edits.js" */
/** @import { Settings, View } from "../types.js" */

// These stand in for an edit's id, for a value from the link and for one that no edit has sent yet.
const LINKED = 0;
const UNSENT = Number.POSITIVE_INFINITY;

export class Changes {
  /** By the setting's name, each with the id of the edit that sent it. @type {Map<string, {value: string, id: number}>} */
  #changes = new Map();
  #timer = 0;
  #edits;
  #view;

  /** @param {PendingEdits} edits @param {View} view */
  constructor(edits, view) {
    this.#edits = edits;
    this.#view = view;
  }

  /** The view's settings, with the changes. */
  get settings() {
    const settings = settingsOf(this.#view);
    for (const [name, { value }] of this.#changes) settings[name] = value;
    return settings;
  }

  /** The names of the settings that are only previewed so far. */
  get unsent() {
    return [...this.#changes].filter(([, { id }]) => id === UNSENT).map(([name]) => name);
  }

  get isEmpty() {
    return this.#changes.size === 0;
  }

  /** Whether the visitor has chosen a value that the view does not have. */
  get isAheadOfView() {
    const known = settingsOf(this.#view);
    return [...this.#changes].some(([name, { value, id }]) => id !== LINKED && value !== `${known[name]}`);
  }

  /**
   * Moves on to a new view, and drops the changes that it has answered.
   * @param {View} view @param {Settings} linked Settings of a link that the view was not computed for.
   */
  settle(view, linked) {
    const isOtherMethod = view.methods.some(({ id }, side) => id !== this.#view.methods[side]?.id);
    if (isOtherMethod) this.forgetParams();
    this.#view = view;
    const pending = [UNSENT, ...this.#edits.pending.map(({ id }) => id)];
    for (const [name, { id }] of this.#changes) {
      if (!pending.includes(id)) this.#changes.delete(name);
    }
    for (const name of Object.keys(settingsOf(view))) {
      const value = linked[this.#nameInLinks(name)];
      if (value !== undefined && !this.#changes.has(name)) this.#changes.set(name, { value, id: LINKED });
    }
  }

  /** Goes back to the view's own values of the method's parameters. */
  forgetParams() {
    for (const { settingNames } of this.#view.methods) {
      for (const setting of Object.values(settingNames)) this.#changes.delete(setting);
    }
  }

  /** @param {Settings} changes */
  preview(changes) {
    this.cancelSending();
    for (const [name, value] of Object.entries(changes)) this.#changes.set(name, { value, id: UNSENT });
  }

  /** Sends these changes and all that were previewed. @param {Settings} changes @param {number} delay In milliseconds. */
  commit(changes, delay) {
    this.preview(changes);
    if (delay) this.#timer = setTimeout(() => this.#send(), delay);
    else this.#send();
  }

  cancelSending() {
    clearTimeout(this.#timer);
  }

  #send() {
    const unsent = [...this.#changes].filter(([, { id }]) => id === UNSENT);
    const linked = unsent.map(([name, { value }]) => [this.#nameInLinks(name), value]);
    const id = this.#edits.set(Object.fromEntries(linked));
    for (const [, change] of unsent) change.id = id;
  }

  /** @param {string} name */
  #nameInLinks(name) {
    return this.#view.names?.[name] ?? name;
  }
}
