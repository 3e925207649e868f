// The frames or files that this window holds. The least recently used go first.

/** @typedef {{content: any, readonly bytes: number}} Held */

export class Store {
  /** @type {Map<string, Map<string, {held: Held, used: number}>>} By scene, and then by key. */
  #scenes = new Map();
  #clock = 0;

  /** @param {number} budget In bytes. */
  constructor(budget) {
    this.budget = budget;
  }

  /** @param {string} scene @param {string} key */
  get(scene, key) {
    const entry = this.#scenes.get(scene)?.get(key);
    if (entry) entry.used = ++this.#clock;
    return entry?.held.content;
  }

  /** @param {string} scene @param {string} key @param {Held} held Its size may grow later. */
  add(scene, key, held) {
    const frames = this.#scenes.get(scene) ?? new Map();
    this.#scenes.set(scene, frames.set(key, { held, used: ++this.#clock }));
    let bytes = 0;
    for (const own of this.#scenes.values()) for (const entry of own.values()) bytes += entry.held.bytes;
    if (bytes > this.budget) this.#evict();
  }

  #evict() {
    const all = [...this.#scenes.values()].flatMap((frames) =>
      Array.from(frames, ([key, entry]) => ({ frames, key, ...entry })),
    );
    let kept = 0;
    for (const { frames, key, held } of all.sort((a, b) => b.used - a.used)) {
      if (kept > 0.8 * this.budget) frames.delete(key);
      else kept += held.bytes;
    }
  }
}
