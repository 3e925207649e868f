// Which frames a stage wants, and in what order.

import { range } from "../drawing/dom.js";
import { answerFor, paintOf, placeOf, scoreKey, specOf } from "./lookup.js";

/** @import { Needs, Probe, RenderState, Settings, View } from "../types.js" */

/** Each method with each other value of one control, the nearest first. @param {View} view @param {Settings} settings */
function nearbySpecs(view, settings) {
  const found = view.methods.flatMap(({ controls }, side) =>
    controls.flatMap(({ name, options }) => {
      const setting = `${side ? "versus" : "param"}.${name}`;
      const here = options.findIndex(({ value }) => value === settings[setting]);
      return options.map(({ value }, at) => ({ steps: Math.abs(at - here), side, changed: { [setting]: value } }));
    }),
  );
  const others = found.filter(({ steps }) => steps > 0).sort((a, b) => a.steps - b.steps);
  return others.map(({ changed, side }) => specOf(view, { ...settings, ...changed }, side));
}

/**
 * @param {View} view @param {Settings} settings @param {RenderState | undefined} state
 * @param {Probe | undefined} pointer An instance under the pointer whose answer has not come.
 * @param {boolean} dragging A value that is only passed over needs no answers for other instances. @returns {Needs}
 */
export function needsOf(view, settings, state, pointer, dragging) {
  const [specs, pinned] = [view.methods.map((_, side) => specOf(view, settings, side)), placeOf(settings)];
  const explaining = (/** @type {string} */ place, of = specs) => [
    `votes|${place}`,
    ...of.map((spec) => `${view.answers}|${spec}|${place}`),
  ];
  const lacking = specs.filter((spec) => {
    const held = state && answerFor(state, spec, state.pinned);
    // The frame of all cells keeps only the ends of a search's path.
    return !held || (held.lists.start && held.lists.swaps[0] && !held.lists.steps);
  });
  const first = ["info", view.plane, ...(lacking.length ? explaining(pinned, lacking) : [])];
  first.push(...specs.map((spec) => scoreKey(view, spec)), ...(settings.tab === "rows" ? [view.table] : []));
  if (!state) return { scene: view.scene, now: [first], pointer: [], later: [] };

  const { info, plane } = state;
  const painted = plane.flat && view.layout === "explore";
  const unpainted = specs.filter((spec) => !paintOf(state, spec)).map((spec) => `paint|${spec}`);
  const background = painted ? ["votes|cells", "boundaries", ...unpainted] : [];
  const [block, ...blocks] = range(Math.ceil(info.codes.test.length / info.block)).map((n) => `rows-${n}`);
  const nearby = nearbySpecs(view, settings);
  const elsewhere = (/** @type {string} */ place) => (dragging ? [] : explaining(place));
  const later = [
    ...view.baselines.map(([, key]) => key),
    ...[block, ...(plane.flat && !view.rowsOnly ? ["cells"] : [])].flatMap(elsewhere),
    ...nearby.flatMap((other) => [...explaining(pinned, [other]), scoreKey(view, other)]),
    ...(painted ? nearby.map((other) => `paint|${other}`) : plane.flat ? ["boundaries"] : []),
    ...blocks.flatMap(elsewhere),
  ];
  return {
    scene: view.scene,
    now: [first, background],
    pointer: pointer ? explaining(pointer.places[0][0]) : [],
    later,
  };
}
