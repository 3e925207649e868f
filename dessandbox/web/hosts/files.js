// Where a site's or a saved page's screens and frames come from: files beside the script, or the page itself.

import { element } from "../drawing/dom.js";
import { Store } from "./store.js";

/** @import { Needs } from "../types.js" */
/** @typedef {{base?: string, index?: string, files?: Record<string, string>}} Source */

const MAX_REQUESTS = 4;
const RETRY = 2000;

export class Files {
  /** The file of each frame that the current screen has. @type {Record<string, string>} */
  frames = {};
  #store = new Store(200e6);
  /** @type {Set<string>} */
  #loading = new Set();
  /** @type {Set<string>} */
  #prefetched = new Set();
  /** @type {Promise<any> | undefined} */
  #plotly;

  /** @param {Source} source @param {() => void} arrived */
  constructor(source, arrived) {
    this.source = source;
    this.arrived = arrived;
  }

  get isFetching() {
    return this.#loading.size > 0;
  }

  /** @param {string} name @returns {Promise<any>} */
  async load(name) {
    const { base, files } = this.source;
    if (!this.#store.get("", name)) {
      const response = files ? undefined : await fetch(new URL(`frames/${name}.bin`, base));
      if (response && !response.ok) throw new Error("A file of this site is missing. Reload the page.");
      await this.#store.add("", name, files?.[name] ?? /** @type {Response} */ (response));
    }
    return this.#store.get("", name);
  }

  /** @param {string} _ @param {string} key */
  get(_, key) {
    return this.#store.get("", this.frames[key]);
  }

  /** Loads what the picture needs now, and then prefetches the screen's other frames. @param {Needs} needs */
  want({ now, later }) {
    const lacking = (/** @type {string[]} */ keys) => keys.filter((key) => key in this.frames && !this.get("", key));
    const urgent = lacking(now.flat());
    // Each is prefetched only once, or a full store would evict and reload them for ever.
    const others = Object.keys(this.frames).filter((key) => later.length && !this.#prefetched.has(this.frames[key]));
    for (const key of urgent.length ? urgent : lacking([...later, ...others])) {
      const name = this.frames[key];
      if (this.#loading.has(name) || this.#loading.size >= MAX_REQUESTS) continue;
      this.#loading.add(name);
      this.#prefetched.add(name);
      this.load(name)
        .catch(() => new Promise((resume) => setTimeout(resume, RETRY)))
        .then(() => {
          this.#loading.delete(name);
          this.arrived();
        });
    }
  }

  /** Plotly is large, so only a screen with a chart asks for it. */
  plotly() {
    this.#plotly ??= new Promise((resolve) => {
      const library = () => resolve(/** @type {any} */ (window).Plotly);
      if (!this.source.base) return library();
      const script = element("script", { src: `${new URL("plotly.js", this.source.base)}` });
      script.addEventListener("load", library);
      document.head.append(script);
    });
    return this.#plotly;
  }
}
