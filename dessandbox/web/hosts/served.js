// A student's answers in the app. The server keeps them, and sends them with each part that shows them.

import { drawHomework } from "../homework/homework.js";
import { PendingEdits } from "./edits.js";

/** @import { Block } from "../homework/homework.js" */
/** @import { Answers, Changes, Opening } from "../homework/sheet.js" */
/** @import { Settings } from "../types.js" */

/** @implements {Answers} */
export class ServedAnswers {
  /** @type {Settings} */
  #all = {};
  /** @type {Map<number, () => void>} By the id of the edit that they wait for. */
  #waiting = new Map();
  /** @type {WeakMap<ShadowRoot, {key: string, update: () => void}>} */
  #parts = new WeakMap();

  /** @param {PendingEdits["deliver"]} deliver */
  constructor(deliver) {
    this.edits = new PendingEdits(deliver);
  }

  all() {
    return this.#all;
  }

  /** @param {Changes} changes @param {Opening} [opening] @returns {Promise<void>} */
  change(changes, opening) {
    // As one edit, or a goal that is met on the old screen would be noted again in between.
    const id = opening
      ? this.edits.send("open", { page: opening.page, settings: { ...opening.settings, ...changes } })
      : this.edits.send("set", { changes });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /** @param {ShadowRoot} root @param {string} style @param {{homework: Block, answers: Settings, seen: number}} data */
  show(root, style, { homework, answers, seen }) {
    this.#all = answers;
    let part = this.#parts.get(root);
    if (part?.key !== homework.key || !root.querySelector(".homework")) {
      part = { key: homework.key, update: drawHomework(root, style, homework, this) };
      this.#parts.set(root, part);
    }
    part.update();
    this.edits.settle(seen);
    for (const [id, resolve] of this.#waiting) {
      if (id > seen) continue;
      this.#waiting.delete(id);
      resolve();
    }
  }
}
