// Makes a picture end where the window does.

import { matchTheme } from "./canvas.js";
import { box } from "./dom.js";

const GAP = 10;
const CHANGES = ["resize", "guidechange"];

/**
 * Keeps `--room` on `target`: the height from its top to the window's bottom, or to a lesson's guide that lies there,
 * with the page scrolled to the top. Its `data-guide` says where the guide stands, as `hosts/layout.js` has found.
 * @param {HTMLElement} target
 */
export function fitToWindow(target) {
  const observer = new ResizeObserver(() => requestAnimationFrame(measure));

  function measure() {
    let top = target.getBoundingClientRect().top;
    for (let node = parentOf(target); node; node = parentOf(node)) {
      top += node.scrollTop;
      observer.observe(node); // whatever appears above the picture changes the size of one of these
    }
    target.style.setProperty("--room", `calc(${Math.floor(innerHeight - top - GAP)}px - var(--covered, 0px))`);
    target.dataset.guide = document.documentElement.dataset.guide ?? "";
  }

  for (const type of CHANGES) addEventListener(type, measure);
  return {
    measure,
    stop() {
      observer.disconnect();
      for (const type of CHANGES) removeEventListener(type, measure);
    },
  };
}

/** The base of the pictures whose whole content comes from Python. A subclass sets `element`. */
export class FittedPicture {
  element = box("stage");
  /** @type {ReturnType<typeof fitToWindow> | undefined} */
  #fit;

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    this.edits = host.edits;
  }

  /** Follows the page's theme and the window's size. */
  adapt() {
    matchTheme(this.element);
    this.#fit ??= fitToWindow(this.element);
    this.#fit.measure();
  }

  remove() {
    this.#fit?.stop();
    this.element.remove();
  }
}

/** @param {Element} node @returns {Element | null} */
function parentOf(node) {
  return node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement;
}
