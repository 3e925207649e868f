// Gets the frames that a stage lacks from the app's route, and cancels those that it no longer wants.

/** @import { Store } from "./store.js" */
/** @import { Needs } from "../types.js" */

const MAX_REQUESTS = 5; // browsers open six connections to a host, and the page needs one
const GRACE = 300; // milliseconds before a request is cancelled, which costs its connection
const RETRY = 2000;
const PREFETCH_BYTES = 60e6;
const PREFETCH_MILLISECONDS = 20_000; // of the server's work, for one screen

export class Fetcher {
  /** @type {Map<string, {scene: string, key: string, prefetch: boolean, since: number, cancel: AbortController}>} */
  #requests = new Map();
  /** @type {Map<string, {error: string}>} The frames that the server refused. */
  #refused = new Map();
  /** @type {Needs} */
  #needs = { scene: "", now: [], pointer: [], later: [] };
  #spent = 0; // the share of what may be prefetched
  #timer = 0;

  /**
   * @param {URL} route @param {string | null} secret The visitor's, if the browser refuses the cookie.
   * @param {Store} store @param {() => void} arrived
   */
  constructor(route, secret, store, arrived) {
    this.secret = secret;
    this.route = route;
    this.store = store;
    this.arrived = arrived;
  }

  get isFetching() {
    return this.#requests.size > 0;
  }

  /** @param {string} scene @param {string} key */
  get(scene, key) {
    return this.store.get(scene, key) ?? (scene === this.#needs.scene ? this.#refused.get(key) : undefined);
  }

  /** For a new screen. The cause of a refusal may have passed, as a full memory does. */
  restart() {
    this.#refused.clear();
    this.#spent = 0;
  }

  /** @param {Needs} needs */
  want(needs) {
    this.#needs = needs;
    this.#fetchLacking();
  }

  #fetchLacking() {
    const { scene, now, pointer, later } = this.#needs;
    const lacks = (/** @type {string} */ key) => !this.get(scene, key);
    const urgent = now.map((keys) => keys.filter(lacks)).find((keys) => keys.length) ?? [];
    const ahead = [...pointer, ...(this.#spent < 1 ? later : [])].filter(lacks);
    for (const request of this.#requests.values()) {
      // A prefetch that has become urgent is asked for anew, since the server keeps prefetches waiting.
      const wanted = request.prefetch
        ? ahead.includes(request.key) && !urgent.includes(request.key)
        : now.flat().includes(request.key);
      if (!(wanted && request.scene === scene) && performance.now() - request.since > GRACE) request.cancel.abort();
    }
    for (const key of urgent.length ? urgent : ahead.slice(0, pointer.filter(lacks).length + 1)) {
      this.#fetch(scene, key, !urgent.length);
    }
    clearTimeout(this.#timer);
    if (this.isFetching) this.#timer = setTimeout(() => this.#fetchLacking(), GRACE);
  }

  /** @param {string} scene @param {string} key @param {boolean} prefetch */
  async #fetch(scene, key, prefetch) {
    const address = `${this.route}?${scene}&${new URLSearchParams({ frame: key })}`;
    if (this.#requests.has(address) || this.#requests.size >= MAX_REQUESTS) return;
    const cancel = new AbortController();
    this.#requests.set(address, { scene, key, prefetch, since: performance.now(), cancel });
    try {
      const headers = new Headers(prefetch ? { "X-Prefetch": "1" } : {});
      if (this.secret) headers.set("X-Visitor", this.secret);
      const response = await fetch(address, { headers, signal: cancel.signal });
      if (response.ok) {
        const bytes = await this.store.add(scene, key, response);
        const work = Number(response.headers.get("Server-Timing")?.split("dur=")[1] ?? 0);
        if (prefetch) this.#spent += bytes / PREFETCH_BYTES + work / PREFETCH_MILLISECONDS;
      } else {
        const refusal = await response.json(); // a proxy's own error page is no JSON, and is retried
        if (scene === this.#needs.scene) this.#refused.set(key, refusal);
      }
    } catch {
      if (!cancel.signal.aborted) await new Promise((resume) => setTimeout(resume, RETRY));
    }
    this.#requests.delete(address);
    this.arrived();
  }
}
