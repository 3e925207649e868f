// Shares the window between a page's picture, its settings and a lesson's guide. The style sheets do the rest.

import { button } from "../drawing/dom.js";

const NARROWEST = 900; // below this the columns stack, and the page has to scroll anyway
const LEAST_HEIGHT = 200;
const ROOM_BELOW = 8;
const MOST_UNFOLDED = 2;

const root = document.documentElement;
const guideSize = new ResizeObserver(() => requestAnimationFrame(fitLayout));
/** @type {Element | null} */
let guide = null;
let shown = { step: "", words: "" };

/** On a phone the bar of settings is folded, and this button opens it. */
const fold = button("Settings", toggleSettings, { class: "fold-settings", "aria-expanded": "false" });

function toggleSettings() {
  fold.ariaExpanded = `${fold.ariaExpanded !== "true"}`;
  foldSettings();
  document.querySelector(".st-key-setup")?.scrollIntoView({ block: "nearest" });
}

/** The few controls that a lesson's step shows stay in view, since its words speak of them. */
function foldSettings() {
  const controls = document.querySelectorAll(".st-key-setup > :not(:has(.heading))").length;
  const isFew = controls <= (guide ? MOST_UNFOLDED : 0);
  const state = isFew ? "few" : fold.ariaExpanded === "true" ? "open" : "folded";
  if (root.dataset.settings !== state) root.dataset.settings = state;
}

/** Tells the style sheets which guide there is, and how high. The pictures hear of it through `drawing/fit.js`. */
function followGuide() {
  const found = document.querySelector(".st-key-guide:not([hidden])");
  if (found !== guide) {
    guideSize.disconnect();
    if (found) guideSize.observe(found);
    guide = found;
  }
  const place = guide?.querySelector("[data-place]")?.getAttribute("data-place") ?? (guide ? "beside" : "");
  const height = `${guide?.clientHeight ?? 0}px`;
  if (root.style.getPropertyValue("--guide-height") !== height) root.style.setProperty("--guide-height", height);
  if (place === (root.dataset.guide ?? "")) return;
  if (place) root.dataset.guide = place;
  else delete root.dataset.guide;
  dispatchEvent(new Event("guidechange"));
}

/** New words are read from their start, and a new step's picture from its top. */
function rewindGuide() {
  const step = guide?.querySelector(".step-number")?.textContent ?? "";
  const words = guide?.querySelector(".step-words")?.textContent ?? "";
  if (words !== shown.words) guide?.scrollTo(0, 0);
  if (step && step !== shown.step) (document.querySelector("[data-testid=stMain]") ?? window).scrollTo(0, 0);
  shown = { step, words };
}

/** On a phone, the button that follows a question may lie below the guide's edge. @param {Event} event */
export function showButtonAfterChoice({ target }) {
  if (!(guide && target instanceof HTMLInputElement && target.type === "radio" && guide.contains(target))) return;
  guide.querySelector("[kind=primary], .primary")?.scrollIntoView({ block: "nearest" });
}

/** Shortens each main chart to what is left of the first screen. */
function fitCharts() {
  const scrolled = document.querySelector("[data-testid=stMain]")?.scrollTop ?? scrollY;
  for (const box of document.querySelectorAll("[class*=st-key-fit-]")) {
    const frame = box.parentElement; // Streamlit sizes a container by its wrapper
    if (!(frame instanceof HTMLElement)) continue;
    const left = innerHeight - (frame.getBoundingClientRect().top + scrolled) - ROOM_BELOW;
    const height = `max(${LEAST_HEIGHT}px, ${Math.floor(left)}px - var(--covered))`;
    frame.style.maxHeight = innerWidth < NARROWEST && !guide ? "" : height;
  }
}

/** Call this whenever the page or the window has changed. */
export function fitLayout() {
  // The button takes its colours from the app's theme, which holds only within the app's element.
  if (!fold.isConnected) (document.querySelector(".stApp") ?? document.body).prepend(fold);
  followGuide();
  rewindGuide();
  foldSettings();
  fitCharts();
}
