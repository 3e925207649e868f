// The script that a site's pages name. It asks the host for the current site, so an old copy of a page still works.

import { element } from "../drawing/dom.js";
import { failureMessage } from "./failures.js";
import { currentScript, loadScript } from "./requests.js";

const FROM_DISK =
  "A browser does not run this site from a folder. Put the folder on a web host. To try it on this computer, run " +
  "“python -m http.server --bind 127.0.0.1” in the folder and open http://localhost:8000. For one file that needs no " +
  "host, use Save this page in the app.";
const TOO_OLD = "This browser is too old for DES Sandbox. It needs Safari 16.5, Firefox 121, Chrome 112 or later.";

/** @param {HTMLElement} message It replaces the page's only paragraph. */
function say(message) {
  document.querySelector("p")?.replaceWith(message);
}

export async function start() {
  const base = /** @type {HTMLScriptElement} */ (document.querySelector("script[src*='site.js']")).src;
  const obstacle = location.protocol === "file:" ? FROM_DISK : "DecompressionStream" in window ? "" : TOO_OLD;
  if (obstacle) return say(element("p", { class: "message warning", role: "alert" }, obstacle));
  try {
    const script = await currentScript(base);
    const startSite = await loadScript(script, "startSite");
    await startSite(`${script}`);
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    say(failureMessage(`DES Sandbox could not be loaded. ${message}`, () => location.reload()));
  }
}
