// The pieces that this window holds. The least recently used go first.

import { unpack } from "./unpack.js";

export class Store {
  /** @type {Map<string, {content: any, bytes: number, used: number}>} */
  #entries = new Map();
  #clock = 0;

  /** @param {number} budget In bytes. */
  constructor(budget) {
    this.budget = budget;
  }

  /** @param {string} scene @param {string} key */
  get(scene, key) {
    const entry = this.#entries.get(`${scene}|${key}`);
    if (entry) entry.used = ++this.#clock;
    return entry?.content;
  }

  /** Returns how many bytes the pieces take. @param {string} scene @param {Record<string, string>} pieces */
  async add(scene, pieces) {
    const adding = Object.entries(pieces).map(async ([key, packed]) => {
      const entry = await unpack(packed);
      this.#entries.set(`${scene}|${key}`, { ...entry, used: ++this.#clock });
      return entry.bytes;
    });
    const sizes = await Promise.all(adding);
    let held = 0;
    for (const [key, entry] of [...this.#entries].sort((a, b) => b[1].used - a[1].used)) {
      if (held > this.budget) this.#entries.delete(key);
      held += entry.bytes;
    }
    return sizes.reduce((total, size) => total + size, 0);
  }
}
