// The frames that this window holds. The least recently used go first.

import { unpack } from "./unpack.js";

export class Store {
  /** @type {Map<string, Map<string, {content: any, bytes: number, used: number}>>} By scene, and then by key. */
  #scenes = new Map();
  #clock = 0;
  #bytes = 0;

  /** @param {number} budget In bytes. */
  constructor(budget) {
    this.budget = budget;
  }

  /** @param {string} scene @param {string} key */
  get(scene, key) {
    const entry = this.#scenes.get(scene)?.get(key);
    if (entry) entry.used = ++this.#clock;
    return entry?.content;
  }

  /** Returns how many bytes the frame takes. @param {string} scene @param {string} key @param {Response | string} packed */
  async add(scene, key, packed) {
    const entry = await unpack(packed);
    const frames = this.#scenes.get(scene) ?? new Map();
    this.#scenes.set(scene, frames.set(key, { ...entry, used: ++this.#clock }));
    this.#bytes += entry.bytes;
    if (this.#bytes > this.budget) this.#evict();
    return entry.bytes;
  }

  #evict() {
    const all = [...this.#scenes.values()].flatMap((frames) =>
      Array.from(frames, ([key, entry]) => ({ frames, key, ...entry })),
    );
    this.#bytes = 0;
    for (const { frames, key, bytes } of all.sort((a, b) => b.used - a.used)) {
      if (this.#bytes > 0.8 * this.budget) frames.delete(key);
      else this.#bytes += bytes;
    }
  }
}
