// The stage in a saved page or a notebook, where all the frames are in the file.

import { button, element } from "../drawing/dom.js";
import { startGlossary } from "../drawing/terms.js";
import { Stage } from "../stage/stage.js";
import { PendingEdits } from "./edits.js";
import { Store } from "./store.js";

/** @import { Host, View } from "../types.js" */

/** A method's name, with the settings that tell it from a namesake. @param {View} view @param {View[]} views */
function nameAmong({ methods: [method] }, views) {
  const namesakes = views.map((other) => other.methods[0]).filter(({ name }) => name === method.name);
  const own = method.params.filter(([, value], at) => namesakes.some((other) => other.params[at][1] !== value));
  return [method.name, ...own.map(([name, value]) => `${name} = ${value}`)].join(", ");
}

/** @param {{views: View[], frames: Record<string, string>, glossary: import("../drawing/terms.js").Term[]}} data */
export async function start({ views, frames, glossary }) {
  startGlossary(glossary);
  const store = new Store(Number.POSITIVE_INFINITY);
  await Promise.all(Object.entries(frames).map(([key, packed]) => store.add(views[0].scene, key, packed)));
  /** @type {Host["frames"]} */
  const held = { get: (scene, key) => store.get(scene, key), want() {}, isFetching: false };
  const host = { frames: held, edits: new PendingEdits(() => {}), saved: true };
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
    stage.show(view);
  }

  const methods = element("div", { class: "switch", role: "group", "aria-label": "Method" }, ...buttons);
  if (views.length > 1) document.querySelector("header")?.append(methods);
  document.body.append(stage.element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => stage.show(shown));
  show(shown);
}
