// Asks the app for the pieces that a stage lacks, one request at a time.

/** @import { Store } from "./store.js" */

const SOONEST = 120;
const LATEST = 3000;
const LOST_AFTER = 8000;
const QUIET_AFTER_INPUT = 1000;
const BYTES_AHEAD = 60e6;

// A request carries the values of all the page's widgets. One sent during a run would set them back.
let lastInput = Number.NEGATIVE_INFINITY;
for (const type of ["pointerup", "keydown", "popstate"]) {
  const note = (/** @type {Event} */ event) => {
    const onStage = event.composedPath().some((node) => node instanceof Element && node.matches(".stage"));
    if (!onStage) lastInput = performance.now();
  };
  addEventListener(type, note, true);
}

function appIsBusy() {
  const running = document.querySelector('[data-test-script-state]:not([data-test-script-state="notRunning"])');
  return running !== null || performance.now() - lastInput < QUIET_AFTER_INPUT;
}

export class Courier {
  /** @type {((want: object) => void) | undefined} */
  send;
  onArrival = () => {};
  #wish = { scene: "", now: /** @type {string[]} */ ([]), later: /** @type {string[]} */ ([]) };
  /** @type {Set<string>} */
  #asked = new Set();
  #awaited = 0;
  #heldUntil = 0;
  #due = 0;
  #pause = SOONEST;
  #room = BYTES_AHEAD;
  #timer = 0;

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
  }

  get isFetching() {
    return this.#wish.now.length > 0 || (this.#room > 0 && this.#wish.later.length > 0);
  }

  /** The app has answered a change, so there is a new plan. */
  restart() {
    this.#asked.clear();
    this.#heldUntil = 0;
    this.#due = 0;
    this.#pause = SOONEST;
    this.#room = BYTES_AHEAD;
  }

  /** Until the next `restart` or reply. */
  hold() {
    this.#heldUntil = performance.now() + LOST_AFTER;
  }

  stop() {
    this.want("", [], []);
  }

  /** @param {string} scene @param {string[]} now @param {string[]} later */
  want(scene, now, later) {
    this.#wish = { scene, now, later };
    this.#ask();
  }

  /** @param {{id: number, scene: string, pieces: Record<string, string>, spent: boolean}} reply */
  async receive(reply) {
    if (reply.id !== this.#awaited) return;
    this.#awaited = 0;
    const bytes = await this.store.add(reply.scene, reply.pieces);
    this.#room = reply.spent && reply.scene === this.#wish.scene ? 0 : this.#room - bytes;
    this.#pause = bytes ? 2 * SOONEST : Math.min(1.5 * this.#pause, LATEST);
    this.#due = performance.now() + this.#pause;
    this.#heldUntil = 0;
    this.onArrival();
  }

  #ask() {
    clearTimeout(this.#timer);
    if (!this.isFetching) return;
    const { scene, now, later } = this.#wish;
    const fresh = now.some((key) => !this.#asked.has(key));
    const time = performance.now();
    if (this.send && time >= this.#heldUntil && (fresh || time >= this.#due) && !appIsBusy()) {
      for (const key of now) this.#asked.add(key);
      this.#awaited = Date.now() + Math.random();
      this.hold();
      this.send({ id: this.#awaited, scene, now, later: this.#room > 0 ? later : [], fresh });
    }
    this.#timer = setTimeout(() => this.#ask(), fresh ? 8 : 50);
  }
}
