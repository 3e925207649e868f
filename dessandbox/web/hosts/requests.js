// Requests to a site's host. One that fails throws an error which says why, in words for the visitor.

import { element } from "../drawing/dom.js";

const PATIENCE = 30_000;
const UNREACHABLE = "Check your connection.";
const ELSEWHERE =
  "This host sends its files from another address, where the page may not read them. " +
  "Put the site on a web host such as GitHub Pages, and link to it or embed it here.";
const SANDBOXED =
  "The frame around this page does not let it read its files. Open it in its own tab, " +
  'or give the frame sandbox="allow-scripts allow-same-origin allow-downloads allow-popups".';

/**
 * @template T
 * @param {URL} address @param {RequestCache} cache @param {(response: Response) => Promise<T>} read
 */
export async function request(address, cache, read) {
  const signal = AbortSignal.timeout(PATIENCE);
  const response = await fetch(address, { cache, signal }).catch(async () => {
    throw new Error(await whyUnanswered(address, signal));
  });
  if (!response.ok) throw new Error(`The host answered with error ${response.status}.`);
  return read(response).catch(() => {
    throw new Error(`A file arrived incomplete. ${UNREACHABLE}`);
  });
}

/** The browser hides why a request failed. One that asks for no content shows whether the host answers at all.
 * @param {URL} address @param {AbortSignal} signal */
async function whyUnanswered(address, signal) {
  const response = await fetch(address, { mode: "no-cors", cache: "no-store", signal }).catch(() => undefined);
  if (response?.type !== "opaque") return UNREACHABLE;
  return window.origin === "null" ? SANDBOXED : ELSEWHERE;
}

/** The address of the script that was published last. The time in the query gets it past every cache. @param {URL | string} base */
export async function currentScript(base) {
  const { script } = await request(new URL(`site.json?${Date.now()}`, base), "no-store", (found) => found.json());
  return new URL(script, base);
}

/** Runs a script that defines the global `name`, and gives its value. @param {URL} address @param {string} name @returns {Promise<any>} */
export async function loadScript(address, name) {
  const script = element("script", { src: `${address}` });
  await new Promise((resolve) => {
    for (const type of ["load", "error"]) script.addEventListener(type, resolve);
    document.head.append(script);
  });
  script.remove();
  if (name in window) return Reflect.get(window, name);
  await request(address, "reload", (response) => response.blob()); // this finds the cause, and replaces a bad copy
  throw new Error(UNREACHABLE);
}
