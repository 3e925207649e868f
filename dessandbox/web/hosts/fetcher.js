// Gets the frames that a stage lacks from the app's route, and cancels those that it no longer wants.

import { Failures } from "./failures.js";
import { unpack } from "./unpack.js";

/** @import { Store } from "./store.js" */
/** @import { Needs } from "../types.js" */

const MAX_REQUESTS = 5; // browsers open six connections to a host, and the page needs one
const GRACE = 300; // milliseconds before a request is cancelled, which costs its connection
const PREFETCH_BYTES = 60e6;
const PREFETCH_MILLISECONDS = 20_000; // of the server's work, for one screen
const REFUSED = 400; // the status of a frame that cannot be computed as it is asked for
const UNREACHABLE = { error: "This could not be loaded, because the app did not answer.", canRetry: true };

export class Fetcher {
  /** @type {Map<string, {scene: string, key: string, prefetch: boolean, since: number, cancel: AbortController}>} */
  #requests = new Map();
  #failures = new Failures(() => this.arrived());
  /** @type {Needs} */
  #needs = { scene: "", now: [], essential: [], pointer: [], later: [] };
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
    return this.store.get(scene, key) ?? this.failure(scene, key);
  }

  /** @param {string} scene @param {string} key */
  failure(scene, key) {
    return this.#failures.get(`${scene}|${key}`);
  }

  retry() {
    this.#failures.clear();
  }

  /** For a new screen. The cause of a refusal may have passed, as a full memory does. */
  restart() {
    this.retry();
    this.#spent = 0;
  }

  /** @param {Needs} needs */
  want(needs) {
    this.#needs = needs;
    this.#fetchLacking();
  }

  #fetchLacking() {
    const { scene, now, pointer, later } = this.#needs;
    const lacks = (/** @type {string} */ key) =>
      !this.store.get(scene, key) && !this.#failures.holdsBack(`${scene}|${key}`);
    const urgent = now.map((keys) => keys.filter(lacks)).find((keys) => keys.length) ?? [];
    const ahead = [...pointer, ...(this.#spent < 1 && !this.#failures.isPausing ? later : [])].filter(lacks);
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

  /** A slider's frame consists of other frames. Each is kept as if it had come by itself.
   * @param {string} scene @param {string} key @param {import("./store.js").Held} frame */
  #keep(scene, key, frame) {
    const parts = Object.entries(frame.content.frames ?? {});
    const bytes = frame.bytes / (parts.length + 1);
    for (const [partKey, content] of parts) this.store.add(scene, partKey, { content, bytes });
    this.store.add(scene, key, { content: frame.content, bytes });
  }

  /** @param {string} scene @param {string} key @param {boolean} prefetch */
  async #fetch(scene, key, prefetch) {
    const address = `${this.route}?${scene}&${new URLSearchParams({ frame: key })}`;
    if (this.#requests.has(address) || this.#requests.size >= MAX_REQUESTS) return;
    const [name, cancel] = [`${scene}|${key}`, new AbortController()];
    this.#requests.set(address, { scene, key, prefetch, since: performance.now(), cancel });
    try {
      const headers = new Headers(prefetch ? { "X-Prefetch": "1" } : {});
      if (this.secret) headers.set("X-Visitor", this.secret);
      const response = await fetch(address, { headers, signal: cancel.signal });
      if (response.ok) {
        const frame = await unpack(response);
        this.#keep(scene, key, frame);
        this.#failures.delete(name);
        const work = Number(response.headers.get("Server-Timing")?.split("dur=")[1] ?? 0);
        if (prefetch) this.#spent += frame.bytes / PREFETCH_BYTES + work / PREFETCH_MILLISECONDS;
      } else {
        const { error } = await response.json();
        if (typeof error !== "string") throw new Error("This is a proxy's own error page.");
        this.#failures.add(name, { error, canRetry: response.status !== REFUSED }, false);
      }
    } catch {
      if (!cancel.signal.aborted) this.#failures.add(name, UNREACHABLE, true);
    }
    this.#requests.delete(address);
    this.arrived();
  }
}
