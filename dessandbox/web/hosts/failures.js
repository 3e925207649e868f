// The requests that have failed. Each stays known, so that the page can say so, until it succeeds or is tried again.

import { button, element } from "../drawing/dom.js";

/** @import { Failure } from "../types.js" */

const PAUSE = 3000; // milliseconds before a request is repeated unasked

export class Failures {
  /** @type {Map<string, Failure>} */
  #all = new Map();
  /** @type {Set<string>} Those that are not to be repeated now. */
  #held = new Set();
  /** @type {Set<string>} Those of them that will be, after the pause. */
  #pausing = new Set();

  /** @param {() => void} resume Is called when a request may be repeated. */
  constructor(resume) {
    this.resume = resume;
  }

  /** While the connection is in doubt, nothing should be prefetched. */
  get isPausing() {
    return this.#pausing.size > 0;
  }

  /** @param {string} name */
  get(name) {
    return this.#all.get(name);
  }

  /** @param {string} name */
  holdsBack(name) {
    return this.#held.has(name);
  }

  /** @param {string} name @param {Failure} failure @param {boolean} mayPass Whether to repeat it after a pause. */
  add(name, failure, mayPass) {
    this.#all.set(name, failure);
    this.#held.add(name);
    if (!mayPass || this.#pausing.has(name)) return;
    this.#pausing.add(name);
    setTimeout(() => {
      if (!this.#pausing.delete(name)) return;
      this.#held.delete(name);
      this.resume();
    }, PAUSE);
  }

  /** @param {string} name */
  delete(name) {
    for (const names of [this.#all, this.#held, this.#pausing]) names.delete(name);
  }

  clear() {
    for (const names of [this.#all, this.#held, this.#pausing]) names.clear();
  }
}

/** A message in place of what could not be loaded. @param {string} text @param {() => void} retry */
export function failureMessage(text, retry) {
  return element("p", { class: "message error", role: "alert" }, `${text} `, button("Try again", retry));
}
