// Turning the named layers of a picture on and off. `screens/layers.py` lists them.

const ENTRANCE = { duration: 450, easing: "cubic-bezier(0.2, 0.7, 0.2, 1)" };

export function mayMove() {
  return !matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/**
 * Makes an element part of a layer. With several names, it is there while any of those layers is on.
 * @template {HTMLElement} E @param {string} names With spaces between them. @param {E} target
 */
export function inLayer(names, target) {
  target.dataset.layer = names;
  return target;
}

/**
 * Shows the elements under `root` whose layers are on. Those that were off until now move in.
 * @param {HTMLElement} root
 * @param {string[]} absent These take no room.
 * @param {string[]} [upcoming] These keep their room, so that nothing else moves when they come.
 */
export function showLayers(root, absent, upcoming = []) {
  /** @type {HTMLElement[]} */
  const entered = [];
  for (const part of root.querySelectorAll("[data-layer]")) {
    if (!(part instanceof HTMLElement)) continue;
    const present = (part.dataset.layer ?? "").split(" ").filter((name) => !absent.includes(name));
    const isOn = present.some((name) => !upcoming.includes(name));
    const wasOff = part.matches(".absent, .upcoming");
    part.classList.toggle("absent", present.length === 0);
    part.classList.toggle("upcoming", present.length > 0 && !isOn);
    if (isOn && wasOff && !entered.some((outer) => outer.contains(part))) entered.push(part);
  }
  for (const part of mayMove() ? entered : []) {
    part.animate({ opacity: [0, 1], translate: ["0 0.8em", "0 0"] }, ENTRANCE);
  }
}

/**
 * Covers some canvases with a copy of what they show now, and fades that out. What is drawn on them next so appears
 * gradually, while what stays the same does not flicker.
 * @param {HTMLCanvasElement[]} canvases They lie one on another. @param {string} paper The colour behind them.
 */
export function fadeFrom(canvases, paper) {
  const [{ width, height }, cover] = [canvases[0], document.createElement("canvas")];
  if (!mayMove() || !width || !height) return;
  Object.assign(cover, { width, height });
  Object.assign(cover.style, { background: paper, pointerEvents: "none" });
  for (const canvas of canvases) cover.getContext("2d")?.drawImage(canvas, 0, 0, width, height);
  canvases.at(-1)?.after(cover);
  const fading = cover.animate({ opacity: [1, 0] }, { ...ENTRANCE, easing: "ease-in-out" });
  fading.onfinish = fading.oncancel = () => cover.remove();
}
