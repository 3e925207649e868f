// Following a slider by mouse, finger or keyboard.

/**
 * @typedef {object} SliderActions
 * @property {() => void} preview The slider has a value that is not final yet.
 * @property {(byKey: boolean) => void} commit
 * @property {() => void} withdraw What was previewed was not meant.
 */

/** @param {HTMLInputElement} input @param {SliderActions} actions */
export function followSlider(input, { preview, commit, withdraw }) {
  const state = { isMoving: false };
  let [byKey, isScrolling] = [false, false];
  for (const type of ["keydown", "pointerdown"]) {
    input.addEventListener(type, () => {
      [byKey, isScrolling] = [type === "keydown", false];
    });
  }
  // A finger moves the thumb as it lands, before the browser knows that it means to scroll.
  input.addEventListener("pointercancel", () => {
    [state.isMoving, isScrolling] = [false, true];
    withdraw();
  });
  input.addEventListener("touchend", () => {
    if (isScrolling) withdraw(); // the thumb may have followed the finger
    isScrolling = false;
  });
  input.addEventListener("input", () => {
    if (isScrolling) return;
    state.isMoving = true;
    preview();
  });
  // No change is fired by a drag that ends where it began, nor by a tap beside the track, which acts after pointerup.
  for (const type of ["change", "pointerup", "click"]) {
    input.addEventListener(type, () => {
      if (state.isMoving) commit(byKey);
      state.isMoving = false;
    });
  }
  return state;
}
