// The stage in a saved page or a notebook, where all the pieces are in the file.

import { button, element } from "./dom.js";
import { Stage } from "./stage.js";
import { Store } from "./store.js";

/** @import { Host, View } from "./types.js" */

/** A method's name, with the settings that tell it from a namesake. @param {View} view @param {View[]} views */
function nameAmong({ method, params }, views) {
  const namesakes = views.filter((other) => other.method.name === method.name);
  const own = params.filter(([, value], at) => namesakes.some((other) => other.params[at][1] !== value));
  return [method.name, ...own.map(([name, value]) => `${name} = ${value}`)].join(", ");
}

/** @param {{views: View[], pieces: Record<string, string>}} data */
export async function start({ views, pieces }) {
  const store = new Store(Number.POSITIVE_INFINITY);
  await store.add(views[0].scene, pieces);
  /** @type {Host} */
  const host = { get: (scene, key) => store.get(scene, key), commit() {}, want() {}, isFetching: () => false };
  const stage = new Stage(host, views[0]);
  let shown = views[0];
  const buttons = views.map((view) => button(nameAmong(view, views), () => show(view)));

  /** @param {View} view */
  function show(view) {
    shown = view;
    buttons.forEach((made, at) => {
      made.ariaPressed = `${views[at] === view}`;
    });
    stage.forgetParams();
    stage.show(view, 0);
  }

  const methods = element("div", { class: "switch", role: "group", "aria-label": "Method" }, ...buttons);
  if (views.length > 1) document.querySelector("header")?.append(methods);
  document.body.append(stage.element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => stage.show(shown, 0));
  show(shown);
}
