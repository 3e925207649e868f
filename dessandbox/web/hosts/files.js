// Where a site's or a saved page's screens and frames come from: files beside the script, or the page itself.

import { Failures } from "./failures.js";
import { currentScript, loadScript, request } from "./requests.js";
import { Store } from "./store.js";
import { Archive } from "./unpack.js";

/** @import { Needs } from "../types.js" */
/**
 * @typedef {object} Source
 * @property {string} index The list of screens, packed.
 * @property {string} [base] On a site, the address of its script.
 * @property {Record<string, string>} [files] In a saved page, its files by name.
 */

const MAX_REQUESTS = 4;
const MAX_PREFETCHES = 2; // so that they leave room for what is needed now
const OUTDATED = "The site has been updated since you opened it.";

/** An address is a file's name and a position in it. @param {string} address */
const fileOf = (address) => address.split(":")[0];

export class Files {
  /** The address of each frame that the current screen has. @type {Record<string, string>} */
  frames = {};
  #store = new Store(200e6);
  /** @type {Map<string, Promise<void>>} */
  #loading = new Map();
  /** @type {Set<string>} */
  #loaded = new Set();
  /** @type {Set<string>} Those that have ever failed. The browser's cache may hold a bad copy. */
  #suspect = new Set();
  #failures = new Failures(() => this.arrived());
  #isOutdated = false;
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

  /** A screen. If it cannot be loaded, one that says so. @param {string} address @returns {Promise<any>} */
  async load(address) {
    if (!this.#held(address)) await this.#load(fileOf(address));
    const blocks = [{ type: "failure", error: this.#failures.get(fileOf(address))?.error }];
    return this.#held(address) ?? { blocks, frames: {}, guides: {}, note: "" };
  }

  /** @param {string} scene @param {string} key */
  get(scene, key) {
    return key in this.frames ? (this.#held(this.frames[key]) ?? this.failure(scene, key)) : undefined;
  }

  /** @param {string} _ @param {string} key */
  failure(_, key) {
    return key in this.frames ? this.#failures.get(fileOf(this.frames[key])) : undefined;
  }

  /** Loads what the picture needs now, and then what it may need next. @param {Needs} needs */
  want({ now, pointer, later }) {
    const urgent = this.#lacking([...now.flat(), ...pointer]);
    // Each is prefetched only once, or a full store would evict and reload them for ever.
    const ahead = this.#failures.isPausing ? [] : this.#lacking(later).filter((name) => !this.#loaded.has(name));
    const [names, most] = urgent.length ? [urgent, MAX_REQUESTS] : [ahead, MAX_PREFETCHES];
    for (const name of names) {
      if (!this.#loading.has(name) && this.#loading.size < most) this.#load(name);
    }
  }

  /** Lets what has failed be asked for again. The files of a site that has been replaced are gone, so that reloads. */
  retry() {
    if (this.#isOutdated) location.reload();
    else this.#failures.clear();
  }

  /** Plotly is large, so only a screen with a chart asks for it. */
  async plotly() {
    if (!this.source.base) return Reflect.get(window, "Plotly");
    this.#plotly ??= loadScript(new URL("plotly.js", this.source.base), "Plotly").catch((error) => {
      this.#plotly = undefined;
      throw error;
    });
    return this.#plotly;
  }

  /** @param {string} address */
  #held(address) {
    const [name, position] = address.split(":");
    return this.#store.get("", name)?.at(Number(position));
  }

  /** The files to load for these frames. @param {string[]} keys */
  #lacking(keys) {
    const names = new Set(keys.filter((key) => key in this.frames).map((key) => fileOf(this.frames[key])));
    return [...names].filter((name) => !this.#store.get("", name) && !this.#failures.holdsBack(name));
  }

  /** @param {string} name */
  #load(name) {
    if (!this.#loading.has(name)) {
      const loading = this.#fetch(name).then(() => {
        this.#loading.delete(name);
        this.arrived();
      });
      this.#loading.set(name, loading);
    }
    return this.#loading.get(name);
  }

  /** @param {string} name */
  async #fetch(name) {
    const { base, files } = this.source;
    const cache = this.#suspect.has(name) ? "reload" : "force-cache"; // a file's name changes with its content
    try {
      const archive = await (files
        ? Archive.inflate(files[name])
        : request(new URL(`frames/${name}.bin`, base), cache, Archive.inflate));
      this.#store.add("", name, {
        content: archive,
        get bytes() {
          return archive.bytes;
        },
      });
      this.#loaded.add(name);
      this.#failures.delete(name);
    } catch (error) {
      this.#suspect.add(name);
      if (base) this.#isOutdated ||= `${await currentScript(base).catch(() => base)}` !== base;
      const cause = this.#isOutdated ? OUTDATED : /** @type {Error} */ (error).message;
      this.#failures.add(name, { error: `This could not be loaded. ${cause}`, canRetry: true }, !this.#isOutdated);
    }
  }
}
