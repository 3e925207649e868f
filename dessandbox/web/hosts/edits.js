// What a visitor has changed in a picture, and the server has not yet applied.

/** @typedef {{id: number, do: string} & Record<string, any>} Edit As `screens/edits.py` takes it. */

let lastId = 0;

export class PendingEdits {
  /** @type {Edit[]} */
  pending = [];

  /** @param {(pending: Edit[]) => void} deliver */
  constructor(deliver) {
    this.deliver = deliver;
  }

  /** Returns the edit's id. @param {string} what @param {Record<string, unknown>} [details] */
  send(what, details = {}) {
    lastId = Math.max(Date.now(), lastId + 1);
    this.pending = [...this.pending, { ...details, id: lastId, do: what }];
    // An earlier message may have been overtaken, so all go again. The server does each once.
    this.deliver(this.pending);
    return lastId;
  }

  /** Settings by their names in links. An empty value unsets one. @param {Record<string, string>} settings */
  set(settings) {
    const changes = Object.entries(settings).map(([name, value]) => [name, value || null]);
    return this.send("set", { changes: Object.fromEntries(changes) });
  }

  /** @param {number} seen The id of the last edit that the server has done. */
  settle(seen) {
    this.pending = this.pending.filter(({ id }) => id > seen);
  }
}
