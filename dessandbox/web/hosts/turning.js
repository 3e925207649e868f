// Going to a lesson's next or last step by an arrow key or a swipe. Both press the guide's own button.

const SWIPE_PIXELS = 60;
/** These use the arrow keys, or a sideways drag, themselves. */
const OWN_KEYS = "input, select, textarea, [role=slider], [role=radiogroup], [role=grid], [contenteditable]";
const OWN_DRAGS = `${OWN_KEYS}, .handle, .sketching, .js-plotly-plot`;

/** Returns whether the guide has the button with that key. @param {string} key */
export function pressInGuide(key) {
  const found = document.querySelector(`.st-key-guide :is(.st-key-${key} button, button[data-key=${key}])`);
  if (found instanceof HTMLElement) found.click();
  return found !== null;
}

/** The elements that an event passes, also those within a picture's shadow root. @param {Event} event */
function pathOf(event) {
  return event.composedPath().filter((node) => node instanceof Element);
}

/** @param {Element} part */
function scrollsSideways(part) {
  return part.scrollWidth > part.clientWidth + 1 && ["auto", "scroll"].includes(getComputedStyle(part).overflowX);
}

/** @param {KeyboardEvent} event */
function turnByKey(event) {
  const key = { ArrowLeft: "step-back", ArrowRight: "step-next" }[event.key];
  const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (!key || isModified || event.repeat || event.defaultPrevented) return;
  if (pathOf(event).some((part) => part.matches(OWN_KEYS))) return;
  if (pressInGuide(key)) event.preventDefault();
}

/** Where a finger that may be swiping came down. @type {Touch | undefined} */
let swipeStart;

/** @param {TouchEvent} event */
function beginSwipe(event) {
  const isTaken = pathOf(event).some((part) => part.matches(OWN_DRAGS) || scrollsSideways(part));
  const isZoomed = (visualViewport?.scale ?? 1) > 1.01; // a finger then pans the page
  swipeStart = event.touches.length === 1 && !isTaken && !isZoomed ? event.touches[0] : undefined;
}

/** @param {TouchEvent} event */
function endSwipe({ changedTouches: [end] }) {
  if (!swipeStart) return;
  const across = end.clientX - swipeStart.clientX;
  const down = end.clientY - swipeStart.clientY;
  swipeStart = undefined;
  const isSwipe = Math.abs(across) > Math.max(SWIPE_PIXELS, 2 * Math.abs(down));
  if (isSwipe) pressInGuide(across < 0 ? "step-next" : "step-back");
}

export function startTurning() {
  addEventListener("keydown", turnByKey);
  addEventListener("touchstart", beginSwipe, { passive: true });
  addEventListener("touchend", endSwipe, { passive: true });
}
