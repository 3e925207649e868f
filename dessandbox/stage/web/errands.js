// What a visitor has done by hand and the server has not yet taken in.

/** @import { Host } from "./types.js" */
/** @typedef {{id: number, do: string} & Record<string, any>} Errand */

export class Errands {
  /** @type {Errand[]} */
  pending = [];
  #last = 0;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
  }

  /** @param {string} what @param {Record<string, unknown>} [details] */
  send(what, details = {}) {
    this.#last = Math.max(Date.now(), this.#last + 1);
    this.pending.push({ ...details, id: this.#last, do: what });
    // An earlier commit may have been overtaken, so all go again. The server does each once.
    this.host.commit(this.#last, { errands: JSON.stringify(this.pending) });
  }

  /** @param {number} seen */
  settle(seen) {
    this.pending = this.pending.filter(({ id }) => id > seen);
  }
}
