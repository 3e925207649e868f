// The entry of the app's one component, which `server/components.py` mounts for every picture.

import { button, element } from "../drawing/dom.js";
import { closePopoversIn, keepFocusIn } from "../drawing/keyboard.js";
import { explainTermsIn, startGlossary } from "../drawing/terms.js";
import { warnOfStorage } from "../homework/homework.js";
import { Matrix } from "../stage/matrix.js";
import { Stage } from "../stage/stage.js";
import { PendingEdits } from "./edits.js";
import { Fetcher } from "./fetcher.js";
import { pictureFor } from "./pictures.js";
import { ServedAnswers } from "./served.js";
import { earlierSessions, startShell } from "./shell.js";
import { Store } from "./store.js";
import { shareTheme } from "./theme.js";
import { unpack } from "./unpack.js";

/** @import { Picture } from "./pictures.js" */
/** @typedef {{data: any, parentElement: ShadowRoot, setStateValue: (name: string, value: unknown) => void}} Component */
/** @typedef {{picture: Picture, layout: string, edits: PendingEdits, fetcher: Fetcher, component: Component}} Mount */

const SETTLING = 500; // milliseconds in which the page around a new stage takes its shape

const store = new Store(150e6);
/** @type {WeakMap<ShadowRoot, Mount>} */
const mounts = new WeakMap();
let openedFromMatrix = false;
/** The unseen component of every page. @type {Component | undefined} */
let shell;
const answers = new ServedAnswers((pending) => shell?.setStateValue("edits", pending));

/** @param {import("../drawing/terms.js").Term[]} glossary */
export function start(glossary) {
  startGlossary(glossary);
  startShell();
  document.addEventListener("visibilitychange", refreshAnswers);
}

/** Another tab may have changed the answers that this one shows. */
function refreshAnswers() {
  const idle = document.querySelector("[data-test-script-state=notRunning]");
  const showsAnswers = idle?.querySelector(".st-key-guide, [class*=st-key-homework-]");
  if (showsAnswers && !document.hidden) shell?.setStateValue("returned", Date.now());
}

/** @param {Component} component */
function connectShell(component) {
  const { session, hasCookie, pages } = component.data;
  const base = new URL("../..", import.meta.url).pathname; // this script lies in des/VERSION/
  if (!shell) shareTheme([base, ...pages.map((/** @type {string} */ page) => base + page)]);
  const isNewSession = session !== shell?.data.session;
  shell = component;
  if (!isNewSession) return;
  answers.edits.settle(Number.POSITIVE_INFINITY); // a new session would make them again
  const earlier = earlierSessions(session);
  if (earlier.length) component.setStateValue("earlier", earlier);
  warnOfStorage(hasCookie);
}

/** @param {Component} component @param {string} style @returns {Mount} */
function mount(component, style) {
  const { view } = component.data;
  const edits = new PendingEdits((pending) => {
    openedFromMatrix = picture instanceof Matrix;
    mounts.get(component.parentElement)?.component.setStateValue("edits", pending);
  });
  const arrived = () => picture instanceof Stage && picture.element.isConnected && picture.refresh();
  const fetcher = new Fetcher(new URL("frame", import.meta.url), component.data.secret, store, arrived);
  const host = { edits, frames: fetcher, saved: false };
  /** @type {Picture} */
  const picture = pictureFor(view, host);
  explainTermsIn(component.parentElement);
  keepFocusIn(component.parentElement);
  closePopoversIn(component.parentElement);
  component.parentElement.append(element("style", {}, style), picture.element);
  if (openedFromMatrix && picture instanceof Stage) {
    // On a phone the vote lies below the map, and it is what the tap asked for.
    setTimeout(() => picture.vote.element.scrollIntoView({ block: "nearest" }), SETTLING);
    openedFromMatrix = false;
  }
  return { picture, layout: view.layout, edits, fetcher, component };
}

/** `navigator.clipboard` does not exist on plain http, nor work in a frame. @param {string} text */
function copyButton(text) {
  const made = button("Copy", () => {
    const field = element("textarea", { style: "position:fixed;opacity:0", readonly: "" }, text);
    made.after(field);
    field.select();
    made.textContent = document.execCommand("copy") ? "Copied" : "Select the text to copy it";
    made.focus();
    field.remove();
  });
  return element("div", { class: "stage copy", "aria-live": "polite" }, made);
}

/** @param {Component} component @param {string} style */
export function show(component, style) {
  const { data, parentElement } = component;
  if (data.copy) parentElement.replaceChildren(element("style", {}, style), copyButton(data.copy));
  if (data.session) connectShell(component);
  if (data.homework) answers.show(parentElement, style, data);
  if (!data.view) return;
  const old = mounts.get(parentElement);
  const own = old?.picture.element.isConnected && old.layout === data.view.layout ? old : mount(component, style);
  if (own !== old) old?.picture.remove();
  own.component = component;
  mounts.set(parentElement, own);
  const draw = (/** @type {any} */ view) => {
    if (own.component !== component) return; // a later view has come while this one was unpacked
    own.edits.settle(data.seen);
    own.fetcher.restart();
    own.picture.show(view);
  };
  if (data.view.content) unpack(data.view.content).then(({ content }) => draw({ ...content, ...data.undo }));
  else draw(data.view);
  // Streamlit also cleans up after a view that was overtaken while the script was loading.
  return () => own.component === component && own.picture.remove();
}
