// Going to a lesson's next or last step by an arrow key or a swipe. Both press the guide's own button.

const SWIPE_PIXELS = 60;
/** These always use the arrow keys themselves. */
const OWN_KEYS = "input:not([type=radio], [type=checkbox], [type=range]), textarea, [contenteditable], .steps";
/** These do so for someone who came to them by Tab. */
const CONTROLS = "input, select, [role=slider], [role=radiogroup], [role=grid]";
const OWN_DRAGS = `${CONTROLS}, textarea, [contenteditable], .handle, .sketching, .js-plotly-plot`;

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

/** Whether the visitor has pressed Tab since her last click. */
let isTabbing = false;

function noteClick() {
  isTabbing = false;
}

/** @param {KeyboardEvent} event */
function turnByKey(event) {
  const key = { ArrowLeft: "step-back", ArrowRight: "step-next" }[event.key];
  const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (!key || isModified || event.defaultPrevented) return;
  const reserved = isTabbing ? `${OWN_KEYS}, ${CONTROLS}` : OWN_KEYS;
  if (pathOf(event).some((part) => part.matches(reserved))) return;
  if (!document.querySelector(".st-key-guide")) return;
  if (!event.repeat) pressInGuide(key);
  event.preventDefault();
  event.stopPropagation();
}

/**
 * An answer or a picture can have the focus just because it was clicked. It must not take the arrow as a change.
 * @param {KeyboardEvent} event
 */
function turnBeforeControls(event) {
  if (event.key === "Tab") isTabbing = true;
  if (!isTabbing) turnByKey(event);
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
  addEventListener("pointerdown", noteClick, { capture: true, passive: true });
  addEventListener("keydown", turnBeforeControls, { capture: true });
  addEventListener("keydown", turnByKey);
  addEventListener("touchstart", beginSwipe, { passive: true });
  addEventListener("touchend", endSwipe, { passive: true });
}
