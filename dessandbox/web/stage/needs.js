// Which frames a stage wants, and in what order.

import { pointKey } from "../display/drawn.js";
import { DISPLAY } from "../display/rows.js";
import { range } from "../drawing/dom.js";
import { answerFor, paintOf, placeOf, scoreKey, sliderKey, specOf } from "./lookup.js";

/** @import { Failure, Frames, Needs, Probe, RenderState, Settings, View } from "../types.js" */

/** Each method with each other value of one control, the nearest first. @param {View} view @param {Settings} settings */
function nearbySpecs(view, settings) {
  const found = view.methods.flatMap(({ controls }, side) =>
    controls.flatMap(({ setting, options }) => {
      const here = options.findIndex(({ value }) => value === settings[setting]);
      return options.map(({ value }, at) => ({ steps: Math.abs(at - here), side, changed: { [setting]: value } }));
    }),
  );
  const others = found.filter(({ steps }) => steps > 0).sort((a, b) => a.steps - b.steps);
  return others.map(({ changed, side }) => specOf(view, { ...settings, ...changed }, side));
}

/**
 * The keys of the sliders' frames for one instance. While one slider moves, those of the others would change with it.
 * @param {View} view @param {string[]} specs @param {string} place @param {string[]} unsent
 */
function sliderKeys(view, specs, place, unsent) {
  return view.methods.flatMap(({ controls }, side) =>
    controls
      .filter(({ slider, setting }) => slider && unsent.every((moving) => moving === setting))
      .map((slider) => sliderKey(view, specs[side], slider, place)),
  );
}

/**
 * @param {View} view @param {Settings} settings @param {RenderState | undefined} state
 * @param {Probe | undefined} pointer An instance under the pointer whose answer has not come.
 * @param {string[]} unsent The settings that are still moving. Their values need no answers for other instances.
 * @param {boolean} saved A saved page or a site has whole blocks of rows, and no frames of single instances.
 * @returns {Needs}
 */
export function needsOf(view, settings, state, pointer, unsent, saved) {
  const placeFor = (/** @type {Probe} */ { places }) => places[saved ? places.length - 1 : 0][0];
  const specs = view.methods.map((_, side) => specOf(view, settings, side));
  const pinned = state ? placeFor(state.pinned) : placeOf(settings);
  const explaining = (/** @type {string} */ place, of = specs) => [
    `votes|${place}`,
    ...of.map((spec) => `${view.answers}|${spec}|${place}`),
  ];
  const lacking = specs.filter((spec) => {
    const held = state && answerFor(state, spec, state.pinned);
    // The frame of all cells keeps only the ends of a search's path.
    return !held || (view.layout === "diversity" && held.lists.swaps[0] && !held.lists.steps);
  });
  const essential = ["info", view.plane, ...(lacking.length ? explaining(pinned, lacking) : [])];
  const scores = specs.map((spec) => scoreKey(view, spec));
  const located = (/** @type {string} */ place) =>
    view.display?.kind === "picture" && !saved && place.includes("@") ? [pointKey(view, place)] : [];
  const shown = view.display ? [DISPLAY, ...located(pinned)] : [];
  const first = [...essential, ...shown, ...scores, ...(settings.tab === "rows" ? [view.table] : [])];
  if (!state) return { scene: view.scene, now: [first], essential, pointer: [], later: [] };

  const { info, plane } = state;
  const painted = plane.flat && view.layout === "explore";
  const unpainted = specs.filter((spec) => !paintOf(state, spec)).map((spec) => `paint|${spec}`);
  const background = painted ? ["votes|cells", "boundaries", ...unpainted] : [];
  if (view.layout === "explore" && state.shows("sample")) background.unshift("samples");
  const [block, ...blocks] = range(Math.ceil(info.codes.test.length / info.block)).map((n) => `rows-${n}`);
  const nearby = nearbySpecs(view, settings);
  const elsewhere = (/** @type {string} */ place) => (unsent.length ? [] : explaining(place));
  const later = [
    ...sliderKeys(view, specs, pinned, unsent),
    ...view.baselines.map(([, key]) => key),
    ...[block, ...(plane.flat && !view.rowsOnly ? ["cells"] : [])].flatMap(elsewhere),
    ...nearby.flatMap((other) => [...explaining(pinned, [other]), scoreKey(view, other)]),
    ...(painted ? nearby.map((other) => `paint|${other}`) : plane.flat ? ["boundaries"] : []),
    ...blocks.flatMap(elsewhere),
  ];
  return {
    scene: view.scene,
    now: [first, background],
    essential,
    pointer: pointer ? [...located(placeFor(pointer)), ...explaining(placeFor(pointer))] : [],
    later,
  };
}

/**
 * Why the stage lacks something. A final refusal counts only if it leaves no answer, since it may concern a setting
 * that nobody has chosen.
 * @param {Needs} needs @param {Frames} frames @returns {Failure | undefined}
 */
export function failureOf({ scene, now, essential, pointer, later }, frames) {
  const failed = [...now.flat(), ...pointer, ...later].map((key) => frames.failure(scene, key));
  const unanswered = essential.map((key) => frames.get(scene, key)).find((frame) => frame?.error);
  return unanswered ?? failed.find((failure) => failure?.canRetry);
}
