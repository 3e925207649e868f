// Says why some of the picture is missing, and offers to try again.

import { button, element, setText } from "../drawing/dom.js";

/** @import { Actions, Failure } from "../types.js" */

export class Trouble {
  #words = element("span");

  /** @param {string} name The element's class. @param {Actions} actions */
  constructor(name, actions) {
    this.retry = button("Try again", actions.retry);
    this.element = element("p", { class: name }, this.#words);
  }

  /** @param {Failure | undefined} failure @param {string} otherwise What to say while nothing has failed. */
  show(failure, otherwise = "") {
    setText(this.#words, failure?.error ?? otherwise);
    if (!failure?.canRetry) this.retry.remove();
    else if (!this.retry.isConnected) this.element.append(this.retry);
  }
}
