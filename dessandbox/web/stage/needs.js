// Which frames a stage wants, and in what order.

import { range } from "../drawing/dom.js";
import { answerFor, paintOf, placeOf, specOf } from "./lookup.js";

/** @import { Needs, Probe, RenderState, Settings, View } from "../types.js" */

/** @param {string} spec @param {string} place */
function explanation(spec, place) {
  return [`votes|${place}`, `answers|${spec}|${place}`];
}

/** The method with each other value of one control, the nearest first. @param {View} view @param {Settings} settings */
function nearbySpecs(view, settings) {
  const found = view.controls.flatMap(({ name, options }) => {
    const here = options.findIndex(({ value }) => value === settings[`param.${name}`]);
    return options.map(({ value }, at) => ({ steps: Math.abs(at - here), changed: { [`param.${name}`]: value } }));
  });
  const others = found.filter(({ steps }) => steps > 0).sort((a, b) => a.steps - b.steps);
  return others.map(({ changed }) => specOf(view, { ...settings, ...changed }));
}

/**
 * @param {View} view @param {Settings} settings @param {RenderState | undefined} state
 * @param {Probe | undefined} pointer An instance under the pointer whose answer has not come. @returns {Needs}
 */
export function needsOf(view, settings, state, pointer) {
  const [spec, pinned] = [specOf(view, settings), placeOf(settings)];
  const held = state && answerFor(state.get, state.cast, spec, state.pinned);
  // The frame of all cells keeps only the ends of a search's path.
  const isWhole = held && !(held.lists.start && held.lists.swaps[0] && !held.lists.steps);
  const first = ["cast", view.plane, ...(isWhole ? [] : explanation(spec, pinned))];
  if (view.layout !== "vote") first.push(`score|${spec}`);
  if (settings.tab === "rows") first.push(view.table);
  if (!state) return { scene: view.scene, now: [first], pointer: [], later: [] };

  const { cast, plane } = state;
  const background = plane.flat && view.layout !== "diversity" ? ["votes|cells"] : [];
  const painted = plane.flat && view.layout === "explore";
  if (painted) background.push("boundaries", ...(paintOf(state) ? [] : [`paint|${spec}`]));
  if (view.layout === "vote") return { scene: view.scene, now: [first, background], pointer: [], later: [] };

  const [block, ...blocks] = range(Math.ceil(cast.codes.test.length / cast.block)).map((n) => `rows-${n}`);
  const nearby = nearbySpecs(view, settings);
  const later = [
    ...view.baselines.map(([, key]) => key),
    ...[block, ...(plane.flat ? ["cells"] : [])].flatMap((place) => explanation(spec, place)),
    ...nearby.flatMap((other) => [...explanation(other, pinned), `score|${other}`]),
    ...(painted ? nearby.map((other) => `paint|${other}`) : plane.flat ? ["boundaries"] : []),
    ...blocks.flatMap((place) => explanation(spec, place)),
  ];
  const pointed = pointer ? explanation(spec, pointer.places[0][0]) : [];
  return { scene: view.scene, now: [first, background], pointer: pointed, later };
}
