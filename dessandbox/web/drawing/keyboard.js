// What the keyboard needs in every picture: a focus that outlasts redrawing, and menus that Escape closes.

const POPUPS = "details.popover[open]";

/** What tells an element from others of its kind. @param {Element} target */
function nameOf(target) {
  return target.getAttribute("aria-label") ?? target.getAttribute("data-meaning") ?? target.textContent;
}

/**
 * A panel builds its elements anew when a frame arrives. If one had the focus, the nearest new one of that name gets it.
 * @param {ShadowRoot} root
 */
export function keepFocusIn(root) {
  /** The focused element and its ancestors. @type {HTMLElement[]} */
  let path = [];
  const observer = new MutationObserver(() => {
    const [lost] = path;
    if (lost.isConnected || document.activeElement !== document.body) return;
    const around = path.find((ancestor) => ancestor.isConnected);
    const successor = [...(around?.querySelectorAll(lost.tagName) ?? [])].find((one) => nameOf(one) === nameOf(lost));
    if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
    else observer.disconnect();
  });
  root.addEventListener("focusin", (event) => {
    path = event.composedPath().filter((node) => node instanceof HTMLElement);
    observer.observe(root, { childList: true, subtree: true });
  });
  root.addEventListener("focusout", ({ target }) => {
    // Removing an element can cause this event too, which shows only afterwards.
    queueMicrotask(() => target === path[0] && path[0].isConnected && observer.disconnect());
  });
}

/** Escape, or a press elsewhere, closes each `<details class="popover">`. @param {Document | ShadowRoot} root */
export function closePopoversIn(root) {
  const leaving = new AbortController();
  const opened = () => {
    if (root instanceof ShadowRoot && !root.isConnected) leaving.abort();
    return [...root.querySelectorAll(POPUPS)];
  };
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    for (const popover of event.key === "Escape" ? opened() : []) {
      event.stopPropagation(); // on the map, Escape would also undo a change
      if (popover.matches(":focus-within")) popover.querySelector("summary")?.focus();
      popover.removeAttribute("open");
    }
  };
  const onPress = (/** @type {Event} */ event) => {
    for (const popover of opened()) if (!event.composedPath().includes(popover)) popover.removeAttribute("open");
  };
  addEventListener("keydown", onKey, { capture: true, signal: leaving.signal });
  addEventListener("click", onPress, { capture: true, signal: leaving.signal });
}
