// What the pointer is on: an instance, whose answer may still be on its way, and perhaps a member.

/** @import { Probe } from "../types.js" */

export class Pointer {
  /** The instance under it. @type {Probe | undefined} */
  instance;
  /** The one that is being fetched by itself, until the frame of all has come. @type {Probe | undefined} */
  asked;
  /** The member whose tile or column it is on. @type {number | null} */
  member = null;
  /** The member whose line on the map it is on. @type {number | null} */
  crossed = null;
  /** @type {Probe | undefined} */
  #shown;

  forgetMembers() {
    this.member = null;
    this.crossed = null;
  }

  /**
   * The latest instance under the pointer that has its answer. This also chooses the next one to ask for.
   * @param {(probe: Probe) => boolean} hasAnswer
   */
  latestAnswered(hasAnswer) {
    const latestFirst = this.instance ? [this.instance, this.asked, this.#shown] : [];
    this.#shown = latestFirst.find((probe) => probe && hasAnswer(probe));
    if (!this.instance || this.instance === this.#shown) this.asked = undefined;
    else if (!this.asked || this.asked === this.#shown) this.asked = this.instance;
    return this.#shown;
  }
}
