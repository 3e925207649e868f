// Gathers all that a stage draws from its settings, the pointer and the frames that have come.

import { drawnProbe } from "../display/drawn.js";
import { answerFor, pinnedProbe, scoreKey, specOf, unselected } from "./lookup.js";

/** @import { Failure, Frames, Plane, Point, RenderState, SceneInfo, Score, Settings, View } from "../types.js" */
/**
 * @typedef {object} Sources
 * @property {View} view
 * @property {Settings} settings
 * @property {Frames} frames
 * @property {import("./pointer.js").Pointer} pointer
 * @property {import("./steps.js").Steps} steps
 * @property {Point} lastPoint Where the instance was last drawn. A new drawing stays there until its own place has come.
 * @property {Failure | undefined} failure
 */

/** Nothing until the first frames have come. @param {Sources} sources @returns {RenderState | undefined} */
export function renderState({ view, settings, frames, pointer, steps, lastPoint, failure }) {
  /** @type {RenderState["get"]} */
  const get = (key) => {
    const frame = frames.get(view.scene, key);
    return frame?.error ? undefined : frame;
  };
  /** @type {[SceneInfo | undefined, Plane | undefined]} */
  const [info, plane] = [get("info"), get(view.plane)];
  if (!info || !plane) return undefined;
  const held = { view, get, info };
  const specs = view.methods.map((_, side) => specOf(view, settings, side));

  const isDrawn = view.display?.kind === "picture" && settings.edit && settings.edit !== view.settings.edit;
  const pinned = isDrawn
    ? drawnProbe({ ...held, settings }, settings.edit, lastPoint)
    : pinnedProbe(view, settings, info, plane);
  const hovered = pointer.latestAnswered((probe) => specs.every((spec) => answerFor(held, spec, probe)));
  const probe = hovered ?? pinned;
  const sides = specs.map((spec, side) => {
    const score = /** @type {Score | undefined} */ (get(scoreKey(view, spec)));
    return { method: view.methods[side], spec, answer: answerFor(held, spec, probe), score };
  });
  const member = pointer.member ?? (settings.paint === "member" ? Number(settings.member) : null);
  const lit = pointer.crossed ?? member;

  const { step, upcoming } = steps.position({ view, info, probe, sides });
  if (step) settings.tab = step.tab;
  const other = step?.side === undefined ? undefined : sides[1 - step.side];
  if (other?.answer) other.answer = unselected(other.answer); // a step about one method marks only its members
  const shows = (/** @type {string} */ layer) => !view.hidden.includes(layer) && !upcoming.includes(layer);
  const whole = sides[0].answer;
  const answer = whole && !shows("selection") ? unselected(whole) : whole;
  return { ...held, settings, plane, sides, probe, pinned, answer, shows, step, upcoming, failure, member, lit };
}
